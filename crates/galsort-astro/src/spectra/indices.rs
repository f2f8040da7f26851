//! The 4000 Å break, equivalent widths and line ratios.

use serde::Serialize;

use super::resample::{WHOLE, touching};
use super::spectrum::scatter;
use super::wavelength::edges;
use super::{FluxUnit, Medium, Spectrum};

/// The least fraction of a continuum band that good pixels must cover. A line's own band must be whole.
const CONTINUUM_COVERAGE: f64 = 0.75;

/// A quantity that [`measure`] takes from a spectrum. Equivalent widths are in Å, and negative for emission.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Index {
    /// Mean f_ν over 4000-4100 Å divided by that over 3850-3950 Å (Balogh et al. 1999).
    D4000n,
    /// The equivalent width of \[OII\] 3727.
    EwOii,
    /// The absorption index Hδ_A (Worthey & Ottaviani 1997).
    HdeltaA,
    /// The Lick absorption index Hβ (Trager et al. 1998).
    LickHbeta,
    /// The equivalent width of Hβ, in a band for emission.
    EwHbeta,
    /// The equivalent width of \[OIII\] 5007.
    EwOiii,
    /// The equivalent width of Hα.
    EwHalpha,
    /// The equivalent width of \[NII\] 6584.
    EwNii,
    /// log10 of the flux of \[OIII\] 5007 over that of Hβ: the y of both BPT diagrams.
    LogOiiiHbeta,
    /// log10 of the flux of \[NII\] 6584 over that of Hα: the x of the classic BPT diagram.
    LogNiiHalpha,
    /// log10 of the equivalent width of \[OII\] over that of Hβ: the x of the blue BPT diagram.
    LogEwOiiHbeta,
}

impl Index {
    /// Every index.
    pub const ALL: [Self; 11] = [
        Self::D4000n,
        Self::EwOii,
        Self::HdeltaA,
        Self::LickHbeta,
        Self::EwHbeta,
        Self::EwOiii,
        Self::EwHalpha,
        Self::EwNii,
        Self::LogOiiiHbeta,
        Self::LogNiiHalpha,
        Self::LogEwOiiHbeta,
    ];

    /// Its name as a table column.
    pub fn name(self) -> &'static str {
        match self {
            Self::D4000n => "d4000n",
            Self::EwOii => "ew_oii",
            Self::HdeltaA => "hdelta_a",
            Self::LickHbeta => "lick_hbeta",
            Self::EwHbeta => "ew_hbeta",
            Self::EwOiii => "ew_oiii",
            Self::EwHalpha => "ew_halpha",
            Self::EwNii => "ew_nii",
            Self::LogOiiiHbeta => "log_oiii_hbeta",
            Self::LogNiiHalpha => "log_nii_halpha",
            Self::LogEwOiiHbeta => "log_ew_oii_hbeta",
        }
    }

    /// Whether it is an equivalent width, and so in Å.
    pub fn is_width(self) -> bool {
        !matches!(
            self,
            Self::D4000n | Self::LogOiiiHbeta | Self::LogNiiHalpha | Self::LogEwOiiHbeta
        )
    }
}

/// The blue continuum, the feature, and the red continuum.
struct Bands(Medium, [[f64; 2]; 3]);

const OII: Bands = Bands(Medium::Air, [[3696.3, 3716.3], [3716.3, 3738.3], [3738.3, 3758.3]]);
const HDELTA_A: Bands =
    Bands(Medium::Air, [[4041.6, 4079.75], [4083.5, 4122.25], [4128.5, 4161.0]]);
const LICK_HBETA: Bands =
    Bands(Medium::Air, [[4827.875, 4847.875], [4847.875, 4876.625], [4876.625, 4891.625]]);
const HBETA: Bands = Bands(Medium::Vacuum, [[4798.9, 4838.9], [4852.7, 4872.7], [4885.6, 4925.6]]);
const OIII: Bands = Bands(Medium::Vacuum, [[4978.2, 4998.2], [4998.2, 5018.2], [5018.2, 5038.2]]);
const HALPHA: Bands = Bands(Medium::Vacuum, [[6483.0, 6513.0], [6554.6, 6574.6], [6623.0, 6653.0]]);
const NII: Bands = Bands(Medium::Vacuum, [[6483.0, 6513.0], [6575.3, 6595.3], [6623.0, 6653.0]]);

/// A value and its 1σ error.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Measurement {
    /// NaN if its bands are not covered, its continuum is not positive, or a ratio's lines are not both in emission.
    pub value: f64,
    /// NaN if the value is, or if the spectrum has no errors.
    pub error: f64,
}

/// Measures an index on a spectrum that is in its [rest frame](Spectrum::rest_frame).
///
/// The error is the scatter over a stack's bootstrap replicates, or else is propagated from the pixels' variances.
pub fn measure(spectrum: &Spectrum, index: Index) -> Measurement {
    if matches!(spectrum.unit(), FluxUnit::PerFrequency(_) | FluxUnit::Counts) {
        let mut density = spectrum.clone();
        density.make_density(1.0);
        return measure(&density, index);
    }
    let edges = edges(spectrum.wavelength());
    let on = |flux| {
        Gauge { spectrum, edges: &edges, flux }
            .index(index)
            .filter(|estimate| estimate.value.is_finite())
    };
    let Some(estimate) = on(spectrum.flux()) else {
        return Measurement { value: f64::NAN, error: f64::NAN };
    };
    let value = estimate.value;
    let error = match (spectrum.replicates(), spectrum.variance()) {
        ([], None) => f64::NAN,
        ([], Some(variance)) => estimate.sigma(variance),
        (replicates, _) => scatter(replicates.iter().filter_map(|flux| Some(on(flux)?.value))),
    };
    Measurement { value, error }
}

/// A value with its derivatives by the pixels' fluxes, so that pixels shared between bands are counted rightly.
struct Estimate {
    value: f64,
    /// A pixel may appear more than once; its entries add.
    gradient: Vec<(usize, f64)>,
}

impl Estimate {
    /// The chain rule: `value` depends on each of the `parts` with the given derivative.
    fn chain<const N: usize>(value: f64, parts: [(&Self, f64); N]) -> Self {
        let scaled = parts
            .iter()
            .flat_map(|(part, by)| part.gradient.iter().map(move |&(i, slope)| (i, slope * by)));
        Self { value, gradient: scaled.collect() }
    }

    fn sigma(mut self, variance: &[f64]) -> f64 {
        self.gradient.sort_by_key(|entry| entry.0);
        let pixels = self.gradient.chunk_by(|a, b| a.0 == b.0);
        pixels
            .map(|same| same.iter().map(|entry| entry.1).sum::<f64>().powi(2) * variance[same[0].0])
            .sum::<f64>()
            .sqrt()
    }
}

/// What is summed over a line's band. Both are negative for emission.
#[derive(Clone, Copy)]
enum Deficit {
    /// 1 - f / continuum.
    Width,
    /// continuum - f.
    Flux,
}

/// Measures one flux array on a spectrum's pixels.
struct Gauge<'a> {
    spectrum: &'a Spectrum,
    edges: &'a [f64],
    flux: &'a [f64],
}

impl Gauge<'_> {
    fn index(&self, index: Index) -> Option<Estimate> {
        match index {
            Index::D4000n => self.d4000n(),
            Index::EwOii => self.line(&OII, Deficit::Width),
            Index::HdeltaA => self.line(&HDELTA_A, Deficit::Width),
            Index::LickHbeta => self.line(&LICK_HBETA, Deficit::Width),
            Index::EwHbeta => self.line(&HBETA, Deficit::Width),
            Index::EwOiii => self.line(&OIII, Deficit::Width),
            Index::EwHalpha => self.line(&HALPHA, Deficit::Width),
            Index::EwNii => self.line(&NII, Deficit::Width),
            Index::LogOiiiHbeta => self.log_ratio(&OIII, &HBETA, Deficit::Flux),
            Index::LogNiiHalpha => self.log_ratio(&NII, &HALPHA, Deficit::Flux),
            Index::LogEwOiiHbeta => self.log_ratio(&OII, &HBETA, Deficit::Width),
        }
    }

    /// The good pixels in a band, each with the part of it that lies inside, if they cover enough of the band.
    fn pieces(&self, medium: Medium, band: [f64; 2], coverage: f64) -> Option<Vec<Piece>> {
        let [low, high] = band.map(|edge| medium.convert(edge, self.spectrum.medium()));
        let piece = |pixel: usize| {
            let (start, end) = (self.edges[pixel].max(low), self.edges[pixel + 1].min(high));
            Piece { pixel, width: end - start, middle: 0.5 * (start + end) }
        };
        let pieces: Vec<_> = touching(self.edges, [low, high])
            .filter(|&i| self.spectrum.good()[i])
            .map(piece)
            .collect();
        (pieces.iter().map(|piece| piece.width).sum::<f64>() >= coverage * (high - low))
            .then_some(pieces)
    }

    /// The mean of flux × λ^`power` over a continuum band, and the mean wavelength of what was averaged.
    fn continuum(&self, medium: Medium, band: [f64; 2], power: i32) -> Option<(Estimate, f64)> {
        let pieces = self.pieces(medium, band, CONTINUUM_COVERAGE)?;
        let width: f64 = pieces.iter().map(|piece| piece.width).sum();
        let slope = |piece: &Piece| {
            (piece.pixel, piece.width / width * self.spectrum.wavelength()[piece.pixel].powi(power))
        };
        let gradient: Vec<_> = pieces.iter().map(slope).collect();
        let value = gradient.iter().map(|&(pixel, slope)| slope * self.flux[pixel]).sum();
        let middle = pieces.iter().map(|piece| piece.width * piece.middle).sum::<f64>() / width;
        (value > 0.0).then_some((Estimate { value, gradient }, middle))
    }

    fn d4000n(&self) -> Option<Estimate> {
        let (blue, _) = self.continuum(Medium::Air, [3850.0, 3950.0], 2)?;
        let (red, _) = self.continuum(Medium::Air, [4000.0, 4100.0], 2)?;
        let ratio = red.value / blue.value;
        Some(Estimate::chain(ratio, [(&red, 1.0 / blue.value), (&blue, -ratio / blue.value)]))
    }

    /// The integral of a deficit below the straight line through the two continuum bands.
    fn line(
        &self,
        &Bands(medium, [blue, feature, red]): &Bands,
        deficit: Deficit,
    ) -> Option<Estimate> {
        let ((blue, start), (red, end)) =
            (self.continuum(medium, blue, 0)?, self.continuum(medium, red, 0)?);
        let mut direct = Estimate { value: 0.0, gradient: Vec::new() };
        let (mut by_blue, mut by_red) = (0.0, 0.0);
        for Piece { pixel, width, middle } in self.pieces(medium, feature, WHOLE)? {
            let along = (middle - start) / (end - start);
            let (flux, level) = (self.flux[pixel], blue.value + along * (red.value - blue.value));
            let (value, by_flux, by_level) = match deficit {
                Deficit::Width => (1.0 - flux / level, -1.0 / level, flux / (level * level)),
                Deficit::Flux => (level - flux, -1.0, 1.0),
            };
            direct.value += width * value;
            direct.gradient.push((pixel, width * by_flux));
            by_blue += width * by_level * (1.0 - along);
            by_red += width * by_level * along;
        }
        Some(Estimate::chain(direct.value, [(&direct, 1.0), (&blue, by_blue), (&red, by_red)]))
    }

    fn log_ratio(&self, top: &Bands, bottom: &Bands, deficit: Deficit) -> Option<Estimate> {
        let emission = |bands| self.line(bands, deficit).filter(|line| line.value < 0.0);
        let (top, bottom) = (emission(top)?, emission(bottom)?);
        let slope = |line: &Estimate| std::f64::consts::LOG10_E / line.value;
        Some(Estimate::chain(
            (top.value / bottom.value).log10(),
            [(&top, slope(&top)), (&bottom, -slope(&bottom))],
        ))
    }
}

/// The part of a pixel that lies in a band.
struct Piece {
    pixel: usize,
    width: f64,
    middle: f64,
}
