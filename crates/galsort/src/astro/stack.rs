//! `galsort stack`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use galsort_astro::{Index, Measurement, Stack, StackSettings, Stacked, measure, stack};
use galsort_io::{Format, MAX_REPLICATES, OutputDir, write_stack};
use galsort_math::Monitor;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::groups::{Grouping, SEPARATOR, file_stem, natural_order};
use super::report::{OK, filtered};
use super::spectra::{Loader, SpectrumTable};
use super::tables::Columns;
use super::{GroupBy, Report, SpectrumColumns, SpectrumRow, StepError};
use crate::{Input, Result};

/// Stacks the spectra of each group of rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StackStep {
    /// Where the spectra are.
    pub spectra: SpectrumColumns,
    /// What makes a group. With nothing, there is one group, `all`.
    pub by: Vec<GroupBy>,
    /// How to stack.
    pub method: StackSettings,
}

/// One entry of the `stacks` in `summary.json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StackSummary {
    /// The group's name.
    pub group: String,
    /// How many spectra were stacked.
    pub spectra: usize,
    /// The 4000 Å break, if the stack covers it.
    pub d4000n: Option<f64>,
    /// Its bootstrap error.
    pub d4000n_error: Option<f64>,
    /// The stack's file, relative to the output folder, unless no spectrum was usable.
    pub file: Option<String>,
}

/// The stack of one group.
#[derive(Debug, Clone)]
pub struct GroupStack {
    /// Its name, size and file.
    pub summary: StackSummary,
    /// Its flux, errors and counts. Its bootstrap replicates are only in the file.
    pub stack: Option<Stack>,
    /// In the order of [`Index::ALL`]; empty without a stack.
    pub indices: Vec<Measurement>,
}

/// What stacking gives.
#[derive(Debug, Clone)]
pub struct Stacks {
    /// In the natural order of their names.
    pub groups: Vec<GroupStack>,
    /// What became of the rows.
    pub report: Report,
}

impl Stacks {
    /// The value of `stacks` in `summary.json`.
    pub fn summaries(&self) -> Vec<StackSummary> {
        self.groups.iter().map(|group| group.summary.clone()).collect()
    }
}

impl StackStep {
    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<()> {
        check_method(&self.method)?;
        Ok(self.by.iter().try_for_each(GroupBy::check)?)
    }

    /// Writes what [`stack_rows`] does, and `summary.json`, to a folder.
    pub fn run(&self, input: &Input, folder: &Path, monitor: &dyn Monitor) -> Result<Stacks> {
        self.check()?;
        let mut query = input.query();
        let mut grouping = Grouping::add_to(&self.by, &mut query);
        let table = SpectrumTable::open(input, &self.spectra, query)?;
        grouping.find_sentinels(&table.catalogue, &table.selection)?;
        let mut output = OutputDir::begin(folder, &table.inputs_at(folder)?)?;
        output.stage("summary.json")?;
        let notices = table.selection.notices().iter().chain(&grouping.notices);
        let mut work = Work { report: Report::with_notices(notices), ..Work::default() };
        for batch in table.selection.scan() {
            let batch = batch?;
            let names = grouping.names(&batch)?;
            for (i, listed) in table.rows(&batch)?.into_iter().enumerate() {
                let parts: Option<Vec<&str>> =
                    names.iter().map(|column| column[i].as_deref()).collect();
                let group = parts.map(|parts| {
                    if parts.is_empty() { "all".to_owned() } else { parts.join(SEPARATOR) }
                });
                match (filtered(batch.passes[i]), listed, group) {
                    // Rows that the user did not ask for are counted, but not listed.
                    (Some(reason), ..) => work.report.count(reason),
                    (.., None) => work.report.count("in no group"),
                    (_, Err(reason), Some(group)) => {
                        work.leave_out(batch.first_row + i as u64, None, &group, reason.to_owned())
                    }
                    (_, Ok(row), Some(group)) => work.groups.entry(group).or_default().push(row),
                }
            }
        }
        let stacks = work.run(&self.method, &mut output, monitor)?;
        let rows =
            serde_json::json!({ "read": stacks.report.rows.read, "used": stacks.report.rows.used });
        output.write(
            "summary.json",
            format!("{:#}\n", serde_json::json!({ "rows": rows, "stacks": stacks.summaries() })),
        )?;
        output.commit()?;
        Ok(stacks)
    }
}

/// Stacks spectra, each given with the name of its group, such as its class.
///
/// It stages `stacks/GROUP.fits` for each group, `stacks.csv` with their indices, and `left_out.csv` with each
/// spectrum that could not be used and why.
pub fn stack_rows(
    rows: impl IntoIterator<Item = (SpectrumRow, String)>,
    method: &StackSettings,
    output: &mut OutputDir,
    monitor: &dyn Monitor,
) -> Result<Stacks> {
    check_method(method)?;
    let mut work = Work::default();
    rows.into_iter().for_each(|(row, group)| work.groups.entry(group).or_default().push(row));
    work.run(method, output, monitor)
}

fn check_method(method: &StackSettings) -> Result<()> {
    if method.bootstrap > MAX_REPLICATES {
        return Err(StepError::Setting {
            name: "the number of bootstrap replicates",
            expected: "at most 990",
        }
        .into());
    }
    Ok(method.check()?)
}

#[derive(Default)]
struct Work {
    groups: HashMap<String, Vec<SpectrumRow>>,
    left_out: Vec<LeftOut>,
    report: Report,
}

struct LeftOut {
    row: u64,
    file: Option<String>,
    group: String,
    reason: String,
}

impl Work {
    fn leave_out(&mut self, row: u64, path: Option<&Path>, group: &str, reason: String) {
        self.report.count(&reason);
        self.left_out.push(LeftOut {
            row,
            file: path.map(|path| path.display().to_string()),
            group: group.to_owned(),
            reason,
        });
    }

    /// Groups are stacked one after another, so that only one holds its bootstrap sums at a time.
    fn run(
        mut self,
        method: &StackSettings,
        output: &mut OutputDir,
        monitor: &dyn Monitor,
    ) -> Result<Stacks> {
        let mut groups: Vec<_> = self.groups.drain().collect();
        groups.sort_by(|a, b| natural_order(&a.0, &b.0));
        let (listing, left_out) = (output.stage("stacks.csv")?, output.stage("left_out.csv")?);
        monitor.begin("stacking spectra", groups.iter().map(|(_, rows)| rows.len() as u64).sum());
        let (mut taken, loader, mut stacks) = (HashSet::new(), Loader::default(), Vec::new());
        for (group, rows) in groups {
            let file = format!("stacks/{}.fits", file_stem(&group, &mut taken));
            let staged = output.stage(&file)?;
            let Stacked { stack, rejected } =
                stack(rows.len(), |i| loader.load(&rows[i]), method, monitor)?;
            (rejected.len()..rows.len()).for_each(|_| self.report.count(OK));
            for (i, reason) in rejected {
                self.leave_out(rows[i].row, Some(&rows[i].path), &group, reason.to_string());
            }
            stack.iter().try_for_each(|stack| write_stack(&staged, stack))?;
            stacks.push(GroupStack::new(group, file, stack));
        }
        self.report.rows.require_some()?;
        loader.tell(&mut self.report);
        listing_of(&stacks).write(&listing, Format::Csv)?;
        self.left_out.sort_by_key(|entry| entry.row);
        let mut columns = Columns::default();
        columns.counts("row", self.left_out.iter().map(|entry| Some(entry.row as usize + 1)));
        columns.texts("file", self.left_out.iter().map(|entry| entry.file.as_ref()));
        columns.texts("group", self.left_out.iter().map(|entry| Some(&entry.group)));
        columns.texts("reason", self.left_out.iter().map(|entry| Some(&entry.reason)));
        columns.write(&left_out, Format::Csv)?;
        Ok(Stacks { groups: stacks, report: self.report })
    }
}

impl GroupStack {
    fn new(group: String, file: String, stack: Option<Stack>) -> Self {
        let all = |stack: &Stack| {
            Index::ALL.par_iter().map(|&index| measure(&stack.spectrum, index)).collect()
        };
        let indices: Vec<Measurement> = stack.as_ref().map(all).unwrap_or_default();
        let d4000n = Index::ALL
            .iter()
            .zip(&indices)
            .find(|(index, _)| **index == Index::D4000n)
            .map(|(_, found)| found);
        let known = |value: &f64| value.is_finite();
        let summary = StackSummary {
            group,
            spectra: stack.as_ref().map_or(0, |stack| stack.spectra),
            d4000n: d4000n.map(|found| found.value).filter(known),
            d4000n_error: d4000n.map(|found| found.error).filter(known),
            file: stack.as_ref().map(|_| file),
        };
        Self {
            summary,
            indices,
            stack: stack
                .map(|stack| Stack { spectrum: stack.spectrum.without_replicates(), ..stack }),
        }
    }
}

fn listing_of(stacks: &[GroupStack]) -> Columns {
    let mut columns = Columns::default();
    columns.texts("group", stacks.iter().map(|one| Some(&one.summary.group)));
    columns.texts("file", stacks.iter().map(|one| one.summary.file.as_ref()));
    columns.counts("spectra", stacks.iter().map(|one| Some(one.summary.spectra)));
    columns.indices(&stacks.iter().map(|one| one.indices.as_slice()).collect::<Vec<_>>());
    columns
}
