//! A model's parameters, for people and for other programs.

use galsort_math::Matrix;
use serde_json::{Value, json};

use super::{Method, Model};

impl Model {
    /// Each class's centre, or each cell's, in the features' own units. A feature that Fisher-EM
    /// dropped is NaN.
    pub fn centres(&self) -> Vec<Vec<f64>> {
        let scaling = &self.preprocessing.scaling;
        let unscaled =
            |centres: &Matrix| centres.iter().map(|centre| scaling.invert(centre)).collect();
        match &self.method {
            Method::KMeans(model) => unscaled(model.centres()),
            Method::Som { map, .. } => unscaled(map.codebook()),
            Method::Fem { mixture, .. } => {
                let galsort_fem::FemParameters { kept, means, features, .. } = mixture.parameters();
                let mean =
                    |k: usize, j: usize| kept.binary_search(&j).map_or(f64::NAN, |j| means[(k, j)]);
                unscaled(&Matrix::from_fn(means.rows(), *features, mean))
            }
        }
    }

    /// Everything in the model. `centres` are in the features' own units, and the rest in scaled ones.
    pub fn to_json(&self) -> Value {
        let rows = |matrix: &Matrix| json!(matrix.iter().collect::<Vec<_>>());
        let parameters = match &self.method {
            Method::KMeans(model) => {
                json!({ "k": model.classes(), "centres": rows(model.centres()) })
            }
            Method::Som { map, hits } => json!({
                "width": map.grid().width(),
                "height": map.grid().height(),
                "grid": map.grid().lattice(),
                "torus": map.grid().is_torus(),
                "codebook": rows(map.codebook()),
                "hits": hits,
            }),
            Method::Fem { mixture, secure } => {
                let parameters = mixture.parameters();
                json!({
                    "model": parameters.variant,
                    "k": mixture.classes(),
                    "kept": parameters.kept,
                    "proportions": parameters.proportions,
                    "means": rows(&parameters.means),
                    "axes": rows(&parameters.axes),
                    "sigma": parameters.inside.iter().map(rows).collect::<Vec<_>>(),
                    "beta": parameters.outside,
                    "secure": secure,
                })
            }
        };
        let super::Preprocessing { features, scaling, nulls, id, filter } = &self.preprocessing;
        json!({
            "method": self.method.name(),
            "features": features.values,
            "errors": features.errors,
            "gaps": features.gaps,
            "scale": features.scale,
            "scaling": scaling,
            "nulls": nulls,
            "id": id,
            "fitted_where": filter,
            "centres": self.centres(),
            "groups": self.groups,
            "parameters": parameters,
        })
    }
}
