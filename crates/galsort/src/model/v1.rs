//! Version 1 of the model file. bincode does not describe itself, so once released these types never
//! change: they hold only plain values, and a new field means a new version beside this one.

use galsort_fem::{FemModel, FemParameters};
use galsort_io::{Expression, NullPolicy};
use galsort_kmeans::KMeansModel;
use galsort_math::{Error as MathError, Matrix, Scale, Scaling};
use galsort_som::{Grid, Lattice, SomModel};
use serde::{Deserialize, Serialize};

use super::{Groups, Method, Model, Preprocessing};
use crate::recipe::require;
use crate::{Error, Features, Result, Secure};

#[derive(Serialize, Deserialize)]
pub(super) struct ModelFileV1 {
    features: Vec<String>,
    errors: Vec<(String, String)>,
    gaps: bool,
    scale: ScaleV1,
    offset: Vec<f64>,
    unit: Vec<f64>,
    detect_nulls: bool,
    nulls: Vec<f64>,
    column_nulls: Vec<(String, Vec<f64>)>,
    id: Option<String>,
    filter: Option<String>,
    method: MethodV1,
    /// Each name with its class numbers, from 1, as in `1,2,5`.
    groups: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
enum ScaleV1 {
    Zscore,
    Robust,
    None,
}

/// Matrices are stored row after row.
#[derive(Serialize, Deserialize)]
enum MethodV1 {
    KMeans {
        centres: Vec<f64>,
    },
    Som {
        width: usize,
        height: usize,
        hexagonal: bool,
        torus: bool,
        codebook: Vec<f64>,
        hits: Vec<u64>,
    },
    Fem(FemV1),
}

#[derive(Serialize, Deserialize)]
struct FemV1 {
    variant: String,
    kept: Vec<usize>,
    proportions: Vec<f64>,
    means: Vec<f64>,
    axes: Vec<f64>,
    inside: Vec<Vec<f64>>,
    outside: Vec<f64>,
    secure: [f64; 2],
}

impl From<&Model> for ModelFileV1 {
    fn from(model: &Model) -> Self {
        let Preprocessing { features, scaling, nulls, id, filter } = model.preprocessing.clone();
        Self {
            features: features.values.into_iter().map(String::from).collect(),
            errors: features
                .errors
                .into_iter()
                .map(|(column, error)| (column, error.into()))
                .collect(),
            gaps: features.gaps,
            scale: match features.scale {
                Scale::Zscore => ScaleV1::Zscore,
                Scale::Robust => ScaleV1::Robust,
                Scale::None => ScaleV1::None,
            },
            offset: scaling.offset,
            unit: scaling.unit,
            detect_nulls: nulls.detect,
            nulls: nulls.all,
            column_nulls: nulls.columns.into_iter().collect(),
            id,
            filter: filter.map(String::from),
            method: MethodV1::from(&model.method),
            groups: model
                .groups
                .0
                .iter()
                .map(|(name, classes)| (name.clone(), classes.to_string()))
                .collect(),
        }
    }
}

impl From<&Method> for MethodV1 {
    fn from(method: &Method) -> Self {
        match method {
            Method::KMeans(model) => Self::KMeans { centres: model.centres().values().to_vec() },
            Method::Som { map, hits } => Self::Som {
                width: map.grid().width(),
                height: map.grid().height(),
                hexagonal: map.grid().lattice() == Lattice::Hexagonal,
                torus: map.grid().is_torus(),
                codebook: map.codebook().values().to_vec(),
                hits: hits.clone(),
            },
            Method::Fem { mixture, secure } => {
                let parameters = mixture.parameters();
                Self::Fem(FemV1 {
                    variant: parameters.variant.to_string(),
                    kept: parameters.kept.clone(),
                    proportions: parameters.proportions.clone(),
                    means: parameters.means.values().to_vec(),
                    axes: parameters.axes.values().to_vec(),
                    inside: parameters.inside.iter().map(|sigma| sigma.values().to_vec()).collect(),
                    outside: parameters.outside.clone(),
                    secure: [secure.first, secure.second],
                })
            }
        }
    }
}

impl TryFrom<ModelFileV1> for Model {
    type Error = Error;

    fn try_from(stored: ModelFileV1) -> Result<Self> {
        let errors = stored.errors.into_iter().map(|(column, error)| Ok((column, error.parse()?)));
        let features = Features {
            values: stored.features.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
            errors: errors.collect::<Result<_>>()?,
            gaps: stored.gaps,
            scale: match stored.scale {
                ScaleV1::Zscore => Scale::Zscore,
                ScaleV1::Robust => Scale::Robust,
                ScaleV1::None => Scale::None,
            },
            ..Features::default()
        };
        features.check()?;
        let (p, scaling) =
            (features.values.len(), Scaling { offset: stored.offset, unit: stored.unit });
        let usable = scaling
            .offset
            .iter()
            .zip(&scaling.unit)
            .filter(|(o, u)| o.is_finite() && u.is_normal());
        require(
            [usable.count(), scaling.offset.len(), scaling.unit.len()] == [p; 3],
            "its scaling is not valid",
        )?;
        let nulls = NullPolicy {
            detect: stored.detect_nulls,
            all: stored.nulls,
            columns: stored.column_nulls.into_iter().collect(),
        };
        let filter = stored.filter.as_deref().map(Expression::parse).transpose()?;
        let preprocessing = Preprocessing { features, scaling, nulls, id: stored.id, filter };
        let method = stored.method.into_method(p)?;
        let groups = stored.groups.into_iter().map(|(name, classes)| Ok((name, classes.parse()?)));
        let groups = Groups(groups.collect::<Result<_>>()?);
        groups.check(method.classes())?;
        Ok(Self { preprocessing, method, groups })
    }
}

impl MethodV1 {
    fn into_method(self, features: usize) -> Result<Method> {
        Ok(match self {
            Self::KMeans { centres } => {
                Method::KMeans(KMeansModel::new(matrix(centres, features)?)?)
            }
            Self::Som { width, height, hexagonal, torus, codebook, hits } => {
                let lattice = if hexagonal { Lattice::Hexagonal } else { Lattice::Rectangular };
                let grid = Grid::new(width, height, lattice, torus)?;
                MathError::check_shape("hit counts", grid.cells(), hits.len())?;
                Method::Som { map: SomModel::new(grid, &matrix(codebook, features)?)?, hits }
            }
            Self::Fem(FemV1 {
                variant,
                kept,
                proportions,
                means,
                axes,
                inside,
                outside,
                secure: [first, second],
            }) => {
                let (means, axes) = (matrix(means, kept.len())?, matrix(axes, kept.len())?);
                let inside = inside
                    .into_iter()
                    .map(|sigma| matrix(sigma, axes.rows()))
                    .collect::<Result<_, _>>()?;
                let variant = variant.parse()?;
                let parameters = FemParameters {
                    variant,
                    features,
                    kept,
                    proportions,
                    means,
                    axes,
                    inside,
                    outside,
                };
                Method::Fem {
                    mixture: Box::new(FemModel::new(parameters)?),
                    secure: Secure { first, second },
                }
            }
        })
    }
}

fn matrix(values: Vec<f64>, columns: usize) -> Result<Matrix, MathError> {
    Matrix::new(values.len() / columns.max(1), columns, values)
}
