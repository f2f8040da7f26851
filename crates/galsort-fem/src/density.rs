//! Each class's ln(pi_k N(y; m_k, C_k)), as a polynomial in the centred features.

use std::f64::consts::TAU;

use galsort_math::{
    Block, Error, Matrix, Polynomials, Rows, Terms, complete_basis, dot, product, symmetric_eigen,
    whitener,
};

use crate::FemParameters;
use crate::variant::Shape;

#[derive(Clone, Debug)]
pub(crate) struct Density {
    /// The mixture's mean. Squares are only formed of offsets from it.
    pub(crate) origin: Vec<f64>,
    /// A rotation that makes every class's covariance diagonal, if there is one. It cuts the terms
    /// from p^2 / 2 to 2p.
    rotation: Option<Polynomials>,
    scores: Polynomials,
}

/// The working memory for one block of rows.
pub(crate) struct Blocks {
    pub(crate) centred: Block,
    rotated: Block,
    /// A column per class.
    pub(crate) scores: Block,
}

impl Blocks {
    pub(crate) fn new(parameters: &FemParameters) -> Self {
        let features = Block::new(parameters.kept.len());
        Self {
            centred: features.clone(),
            rotated: features,
            scores: Block::new(parameters.classes()),
        }
    }
}

impl Density {
    pub(crate) fn new(parameters: &FemParameters) -> Result<Self, Error> {
        let origin = parameters.mean();
        let (k, p) = (parameters.classes(), origin.len());
        let means = Matrix::from_fn(k, p, |class, j| parameters.means[(class, j)] - origin[j]);
        if parameters.variant.shape == Shape::Full && parameters.variant.inside_per_class {
            let rows = (0..k).map(|class| full_coefficients(parameters, class, means.row(class)));
            let rows = rows.collect::<Result<Vec<_>, _>>()?;
            let scores = Polynomials::new(Terms::quadratic(p), k, |class, term| rows[class][term]);
            return Ok(Self { origin, rotation: None, scores });
        }
        let (basis, variances) = common_basis(parameters)?;
        let means = product(means.view(), basis.view().transpose());
        let constant = |class: usize| {
            let along = means.row(class).iter().zip(variances.row(class));
            parameters.proportions[class].ln()
                - 0.5 * along.map(|(m, v)| (TAU * v).ln() + m * m / v).sum::<f64>()
        };
        let scores = Polynomials::new(Terms::diagonal(p), k, |class, term| match term {
            0 => constant(class),
            _ if term <= p => means[(class, term - 1)] / variances[(class, term - 1)],
            _ => -0.5 / variances[(class, term - 1 - p)],
        });
        let loading =
            |axis: usize, term: usize| if term == 0 { 0.0 } else { basis[(axis, term - 1)] };
        Ok(Self { origin, rotation: Some(Polynomials::new(Terms::linear(p), p, loading)), scores })
    }

    /// Loads at most a block of rows, and scores them.
    pub(crate) fn score(&self, rows: Rows<'_>, kept: &[usize], blocks: &mut Blocks) {
        blocks.centred.load(rows, kept, &self.origin);
        match &self.rotation {
            None => self.scores.evaluate(&blocks.centred, &mut blocks.scores),
            Some(rotation) => {
                rotation.evaluate(&blocks.centred, &mut blocks.rotated);
                self.scores.evaluate(&blocks.rotated, &mut blocks.scores);
            }
        }
    }
}

/// The log-determinant of the covariance that `whiten` whitens.
pub(crate) fn log_determinant(whiten: &Matrix) -> f64 {
    -2.0 * (0..whiten.rows()).map(|i| whiten[(i, i)].ln()).sum::<f64>()
}

fn full_coefficients(
    parameters: &FemParameters,
    class: usize,
    mean: &[f64],
) -> Result<Vec<f64>, Error> {
    let (p, d, beta) = (mean.len(), parameters.axes.rows(), parameters.outside[class]);
    let whiten =
        whitener(&parameters.inside[class]).ok_or(Error::Singular("a class's covariance"))?;
    let precision =
        parameters.embed(&product(whiten.view().transpose(), whiten.view()), beta.recip());
    let linear: Vec<f64> = precision.iter().map(|row| dot(row, mean)).collect();
    let log_volume = p as f64 * TAU.ln() + log_determinant(&whiten) + (p - d) as f64 * beta.ln();
    let mut coefficients =
        vec![parameters.proportions[class].ln() - 0.5 * (log_volume + dot(&linear, mean))];
    coefficients.extend(linear);
    for i in 0..p {
        coefficients.extend((0..=i).map(|j| if i == j { -0.5 } else { -1.0 } * precision[(i, j)]));
    }
    Ok(coefficients)
}

/// Orthonormal rows along which every class is diagonal, and each class's variances along them.
fn common_basis(parameters: &FemParameters) -> Result<(Matrix, Matrix), Error> {
    let (k, p, d) = (parameters.classes(), parameters.kept.len(), parameters.axes.rows());
    let shared = (parameters.variant.shape == Shape::Full && d > 0)
        .then(|| symmetric_eigen(&parameters.inside[0]))
        .transpose()?;
    if shared.as_ref().is_some_and(|eigen| eigen.values.iter().any(|&value| value <= 0.0)) {
        return Err(Error::Singular("the shared covariance"));
    }
    let variances = Matrix::from_fn(k, p, |class, i| match &shared {
        _ if i >= d => parameters.outside[class],
        Some(eigen) => eigen.values[i],
        None => parameters.inside[class][(i, i)],
    });
    let turned = shared.map(|eigen| product(eigen.vectors.view(), parameters.axes.view()));
    Ok((complete_basis(turned.as_ref().unwrap_or(&parameters.axes)), variances))
}
