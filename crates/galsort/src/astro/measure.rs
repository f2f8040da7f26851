//! `galsort measure`.

use std::path::Path;

use galsort_astro::{Index, Measurement, measure};
use galsort_math::Monitor;
use serde::{Deserialize, Serialize};

use super::spectra::{Loader, SpectrumTable, each, status};
use super::tables::{Columns, TableFile};
use super::{Report, SpectrumColumns};
use crate::{Input, Result};

/// Measures every [`Index`] on each row's spectrum.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MeasureStep {
    /// Where the spectra are.
    pub spectra: SpectrumColumns,
}

impl MeasureStep {
    /// Writes `status`, and each index with its `_error`, for each row.
    pub fn run(&self, input: &Input, output: &Path, monitor: &dyn Monitor) -> Result<Report> {
        let table = SpectrumTable::open(input, &self.spectra, input.query())?;
        let mut file = TableFile::new(output, &table.inputs_at(output)?)?;
        let (mut report, loader) =
            (Report::with_notices(table.selection.notices()), Loader::default());
        monitor.begin("measuring spectra", table.selection.rows());
        for batch in table.selection.scan() {
            let batch = batch?;
            let indices = |row: &_| {
                let (observed, redshift) = loader.load(row)?;
                let rest = observed.rest_frame(redshift)?;
                Ok(Index::ALL.map(|index| measure(&rest, index)))
            };
            let results = each(&table.rows(&batch)?, indices, monitor)?;
            let mut columns = Columns::after(&batch.carried);
            columns.statuses(results.iter().map(status), &mut report);
            let rows: Vec<&[Measurement]> =
                results.iter().map(|row| row.as_ref().map_or(&[][..], |row| row)).collect();
            columns.indices(&rows);
            file.append(&columns)?;
        }
        loader.tell(&mut report);
        file.commit(&report)?;
        Ok(report)
    }
}
