//! `galsort restframe`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use galsort_astro::{Band, Filter, RestFrame, RestFrameFitter, RestFrameSettings, TemplateFit};
use galsort_io::arrow_array::{BooleanArray, Float32Array};
use galsort_io::{Batch, Expression, Query, SpectrumFile};
use serde::{Deserialize, Serialize};

use super::Report;
use super::report::{OK, filtered};
use super::tables::{Columns, TableFile};
use crate::input::rebased;
use crate::{Input, Result};

/// Derives rest-frame magnitudes, stellar mass and specific star formation rate from photometry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestFrameStep {
    /// Each row's redshift.
    pub redshift: Expression,
    /// At least three observed bands.
    pub bands: Vec<ObservedBand>,
    /// The bands to derive; by default those of [`RestBand::standard`].
    #[serde(default = "RestBand::standard")]
    pub rest: Vec<RestBand>,
    /// How to fit.
    #[serde(default)]
    pub fit: RestFrameSettings,
}

/// A band that the catalogue has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObservedBand {
    /// The name of a built-in filter or, if it has a dot or a folder in it, the path of a curve.
    pub filter: String,
    /// The AB magnitude or flux, corrected for the Galaxy's dust.
    pub value: Expression,
    /// Its 1σ error.
    pub error: Expression,
}

/// A band to derive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RestBand {
    /// Its column is `M_` and this.
    pub name: String,
    /// As for [`ObservedBand::filter`].
    pub filter: String,
}

impl RestBand {
    /// The twelve bands of Siudek et al. 2018, and Johnson U for the UVJ diagram.
    pub fn standard() -> Vec<Self> {
        let filters = "galex_FUV galex_NUV sdss_u sdss_g sdss_r sdss_i sdss_z bessell_B bessell_V 2mass_J 2mass_H 2mass_Ks";
        let names =
            filters.split(' ').filter_map(|filter| Some((filter.split_once('_')?.1, filter)));
        // FITS ignores case, so U needs a name that differs from u in more than that.
        names
            .chain([("Ujohnson", "bessell_U")])
            .map(|(name, filter)| Self { name: name.into(), filter: filter.into() })
            .collect()
    }
}

fn is_path(filter: &str) -> bool {
    filter.contains(['.', '/', '\\'])
}

fn load_filter(filter: &str) -> Result<Filter> {
    Ok(if is_path(filter) {
        SpectrumFile::read_filter(Path::new(filter))?
    } else {
        Filter::built_in(filter)?
    })
}

impl RestFrameStep {
    /// Checks that every setting is in range, and that the built-in filters exist.
    pub fn check(&self) -> Result<()> {
        self.filters()
            .filter(|name| !is_path(name))
            .try_for_each(|name| Filter::built_in(name).map(drop))?;
        Ok(self.fit.check(self.bands.len())?)
    }

    fn filters(&self) -> impl Iterator<Item = &String> + Clone {
        self.bands.iter().map(|band| &band.filter).chain(self.rest.iter().map(|band| &band.filter))
    }

    /// Moves the paths of filter curves, like [`Input::rebase`].
    pub fn rebase(&mut self, from: &Path, to: &Path) {
        let filters = self
            .bands
            .iter_mut()
            .map(|band| &mut band.filter)
            .chain(self.rest.iter_mut().map(|band| &mut band.filter));
        for filter in filters.filter(|filter| is_path(filter)) {
            *filter = rebased(Path::new(filter), from, to).display().to_string();
        }
    }

    /// Writes `status`, `redshift`, each `M_` band, `logmstar`, `logssfr`, `chi2`, `bands` and `anchored` for each row.
    pub fn run(&self, input: &Input, output: &Path) -> Result<Report> {
        let names = self.filters();
        let filters = names.clone().map(|name| load_filter(name)).collect::<Result<Vec<_>>>()?;
        let (observed, rest) = filters.split_at(self.bands.len());
        let fitter = RestFrameFitter::new(observed, rest, self.fit)?;
        let catalogue = input.open()?;
        let curves = names.filter(|name| is_path(name)).map(PathBuf::from);
        let mut file = TableFile::new(
            output,
            &catalogue.files().iter().cloned().chain(curves).collect::<Vec<_>>(),
        )?;
        let photometry = self.bands.iter().flat_map(|band| [&band.value, &band.error]);
        let values = [&self.redshift].into_iter().chain(photometry).cloned().collect();
        let selection = catalogue.select(&Query { values, ..input.query() })?;
        let mut report = Report::with_notices(selection.notices());
        let (mut incomplete, mut unanchored) = (0, 0);
        for batch in selection.scan() {
            let batch = batch?;
            let wanted = |(z, passes): (&f64, &Option<bool>)| {
                if *passes == Some(true) { *z } else { f64::NAN }
            };
            let redshifts: Vec<f64> =
                batch.values[0].iter().zip(&batch.passes).map(wanted).collect();
            let bands: Vec<_> = batch.values[1..]
                .chunks(2)
                .map(|pair| Band { values: &pair[0], errors: &pair[1] })
                .collect();
            let result = fitter.fit(&redshifts, &bands)?;
            incomplete +=
                result.fits.iter().flatten().filter(|fit| fit.bands < bands.len()).count();
            unanchored += result.fits.iter().flatten().filter(|fit| !fit.anchored).count();
            file.append(&self.columns(&batch, &result, &mut report))?;
        }
        for (rows, what) in [
            (incomplete, "are fitted without some of their bands"),
            (unanchored, "have no band precise enough to anchor on"),
        ] {
            report
                .notices
                .extend((rows > 0).then(|| format!("{rows} of {} rows {what}", report.rows.read)));
        }
        file.commit(&report)?;
        Ok(report)
    }

    fn columns(&self, batch: &Batch, result: &RestFrame, report: &mut Report) -> Columns {
        let mut columns = Columns::after(&batch.carried);
        let status = |(fit, passes): (&Result<_, galsort_astro::Unfitted>, &Option<bool>)| {
            filtered(*passes).or(fit.err().map(|why| why.reason())).unwrap_or(OK)
        };
        columns.statuses(result.fits.iter().zip(&batch.passes).map(status), report);
        if !(columns.has("redshift") && self.redshift.as_column() == Some("redshift")) {
            columns.numbers("redshift", None, batch.values[0].iter().copied());
        }
        // Single precision is a thousand times finer than the templates, and halves the file.
        let single = |value: f64| if value.is_finite() { value as f32 } else { f32::NAN };
        for (band, magnitudes) in self.rest.iter().zip(&result.magnitudes) {
            let array = Float32Array::from_iter_values(magnitudes.iter().copied().map(single));
            columns.add(&format!("M_{}", band.name), Some("mag"), Arc::new(array));
        }
        let fits = || result.fits.iter().map(|fit| fit.ok());
        let column = |part: fn(TemplateFit) -> f64| {
            Arc::new(Float32Array::from_iter_values(
                fits().map(|fit| single(fit.map_or(f64::NAN, part))),
            ))
        };
        columns.add("logmstar", None, column(|fit| fit.log_mass));
        columns.add("logssfr", None, column(|fit| fit.log_ssfr));
        columns.add("chi2", None, column(|fit| fit.chi_square));
        columns.counts("bands", fits().map(|fit| Some(fit?.bands)));
        columns.add(
            "anchored",
            None,
            Arc::new(fits().map(|fit| Some(fit?.anchored)).collect::<BooleanArray>()),
        );
        columns
    }
}
