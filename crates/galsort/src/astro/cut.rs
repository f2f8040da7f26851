//! `galsort cut`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use galsort_astro::{Cosmology, Cut, Diagram};
use galsort_io::arrow_array::BooleanArray;
use galsort_io::{Expression, Query};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::report::{OK, filtered};
use super::tables::{Columns, TableFile};
use super::{Report, StepError};
use crate::{Input, Result};

/// Classifies each row by a published cut, or by the user's own green valley.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CutStep {
    /// The name of a [`Cut`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The user's own lines, instead of a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valley: Option<Valley>,
    /// The horizontal quantity, for a cut that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<Expression>,
    /// The vertical quantity.
    pub y: Expression,
    /// Needed if the cut evolves. Otherwise it marks the rows that are outside the cut's range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redshift: Option<Expression>,
    /// Raises every boundary by this much.
    #[serde(default)]
    pub offset: f64,
    /// For a cut that moves with look-back time.
    #[serde(default)]
    pub cosmology: Cosmology,
}

/// The edges of a green valley, each as `[slope, intercept]`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Valley {
    /// Between blue and green.
    pub lower: [f64; 2],
    /// Between green and red.
    pub upper: [f64; 2],
}

/// Where one row lies.
struct Placed {
    class: &'static str,
    distance: Option<f64>,
    flagged: bool,
}

impl CutStep {
    /// Checks that the cut is given what it needs, and nothing that it would ignore. Returns the cut, if it is named.
    pub fn check(&self) -> Result<Option<&'static Cut>> {
        self.cosmology.check()?;
        let cut = match (&self.name, self.valley) {
            (Some(name), None) => Some(Cut::named(name)?),
            (None, Some(_)) => None,
            _ => return Err(StepError::CutOrValley.into()),
        };
        let mut numbers = self
            .valley
            .iter()
            .flat_map(|valley| [valley.lower, valley.upper])
            .flatten()
            .chain([self.offset]);
        if !numbers.all(f64::is_finite) {
            return Err(StepError::Setting {
                name: "the offset and the lines",
                expected: "finite",
            }
            .into());
        }
        let (name, x) =
            cut.map_or(("of your own lines", Some("their abscissa")), |cut| (cut.name, cut.x));
        let needs = |what| Err(StepError::CutNeeds { cut: name, what }.into());
        let ignores = |what| Err(StepError::CutIgnores { cut: name, what }.into());
        match (x, &self.x, &self.redshift) {
            (Some(x), None, _) => needs(format!("x, which is {x}")),
            (None, Some(_), _) => ignores("x"),
            (.., None) if cut.is_some_and(|cut| cut.evolves) => needs("a redshift".into()),
            (.., Some(_)) if cut.is_none_or(|cut| cut.redshifts.is_none()) => ignores("a redshift"),
            _ if self.cosmology != Cosmology::default()
                && !cut.is_some_and(Cut::uses_cosmology) =>
            {
                ignores("a cosmology")
            }
            _ => Ok(cut),
        }
    }

    /// The boundaries that this step applies at a redshift, for drawing; `None` outside the cut's range.
    pub fn diagram(&self, redshift: Option<f64>) -> Result<Option<Diagram>> {
        Ok(self.diagram_of(self.check()?, redshift))
    }

    fn diagram_of(&self, cut: Option<&Cut>, redshift: Option<f64>) -> Option<Diagram> {
        let own = self.valley.map(|valley| Diagram::green_valley(valley.lower, valley.upper));
        Some(own.or_else(|| cut?.diagram(redshift, &self.cosmology))?.raised(self.offset))
    }

    /// Writes `status` and `cut_class` for each row, and `cut_distance` or a flag if the cut has one.
    ///
    /// Returns the size of each class.
    pub fn run(
        &self,
        input: &Input,
        output: &Path,
    ) -> Result<(BTreeMap<&'static str, u64>, Report)> {
        let cut = self.check()?;
        let catalogue = input.open()?;
        let mut file = TableFile::new(output, catalogue.files())?;
        let values = [&self.y].into_iter().chain(&self.x).chain(&self.redshift).cloned().collect();
        let selection = catalogue.select(&Query { values, ..input.query() })?;
        let mut report = Report::with_notices(selection.notices());
        report.notices.extend(cut.into_iter().flat_map(|cut| self.caveats(cut)));

        let example = self.diagram_of(cut, cut.and_then(|cut| cut.redshifts).map(|range| range[0]));
        let (has_ridge, flag) =
            example.map_or((false, None), |diagram| (diagram.ridge.is_some(), diagram.flag));
        let mut sizes = BTreeMap::new();
        for batch in selection.scan() {
            let batch = batch?;
            let place = |row: usize| -> Result<Placed, &str> {
                filtered(batch.passes[row]).map_or(Ok(()), Err)?;
                let (x, y) =
                    (self.x.as_ref().map_or(0.0, |_| batch.values[1][row]), batch.values[0][row]);
                let redshift =
                    self.redshift.as_ref().and(batch.values.last()).map(|column| column[row]);
                let diagram = self.diagram_of(cut, redshift).ok_or(match redshift {
                    Some(z) if z.is_nan() => "redshift missing",
                    _ => "outside the cut's redshift range",
                })?;
                let class = diagram.classify(x, y).ok_or("x or y missing")?;
                Ok(Placed {
                    class,
                    distance: diagram.distance(x, y),
                    flagged: diagram.is_flagged(x, y),
                })
            };
            let rows: Vec<_> = (0..batch.rows()).into_par_iter().map(place).collect();
            rows.iter().flatten().for_each(|placed| *sizes.entry(placed.class).or_default() += 1);
            let placed = || rows.iter().map(|row| row.as_ref().ok());
            let mut columns = Columns::after(&batch.carried);
            columns.statuses(
                rows.iter().map(|row| row.as_ref().err().copied().unwrap_or(OK)),
                &mut report,
            );
            columns.texts("cut_class", placed().map(|row| Some(row?.class)));
            if has_ridge {
                columns.numbers(
                    "cut_distance",
                    None,
                    placed().map(|row| row.and_then(|row| row.distance).unwrap_or(f64::NAN)),
                );
            }
            if let Some(flag) = &flag {
                let flags: BooleanArray = placed().map(|row| Some(row?.flagged)).collect();
                columns.add(&format!("cut_{}", flag.label), None, Arc::new(flags));
            }
            file.append(&columns)?;
        }
        file.commit(&report)?;
        Ok((sizes, report))
    }

    fn caveats(&self, cut: &Cut) -> impl Iterator<Item = String> {
        let unchecked = cut.redshifts.filter(|_| self.redshift.is_none());
        let caveats = [
            cut.unverified.map(|what| format!("we could not verify {what}")),
            unchecked.map(|[low, high]| format!("it holds for redshifts {low} to {high}, which is not checked without a redshift")),
        ];
        caveats.into_iter().flatten().map(|caveat| format!("{}: {caveat}", cut.name))
    }
}
