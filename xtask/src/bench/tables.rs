//! `assign`, from file to file.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use galsort::io::arrow_array::{ArrayRef, Float64Array, Int64Array};
use galsort::io::arrow_schema::{DataType, Schema};
use galsort::io::{Format, TableWriter, field};
use galsort::math::{Matrix, Silent};
use galsort::{Assign, Input, Method, Recipe};

use super::inputs::{gama, resampled, save, survey_like};
use super::timing::{Timing, last_line};
use super::workload::Workload;

const BATCH_ROWS: usize = 10_000;

/// A table, and the side of the map that its rows are assigned to.
#[derive(Clone, Copy)]
struct Case {
    extension: &'static str,
    rows: usize,
    features: usize,
    side: usize,
}

pub(super) fn workloads() -> Vec<Workload> {
    let large = |extension| Case { extension, rows: 10_000_000, features: 5, side: 100 };
    let mut workloads =
        vec![large("fits").workload("S10a", 3.0), large("parquet").workload("S10b", 3.0)];
    let shapes =
        [("base", 100_000, 13), ("n1k", 1000, 13), ("n5M", 5_000_000, 5), ("p200", 100_000, 200)];
    for extension in ["fits", "parquet", "csv", "ecsv", "vot"] {
        // astropy would take minutes over the larger VOTables.
        for &(name, rows, features) in &shapes[..if extension == "vot" { 2 } else { 4 }] {
            let case = Case { extension, rows, features, side: 32 };
            workloads.push(case.workload(&format!("wide/{extension}/{name}"), 1.0));
        }
    }
    workloads
}

impl Case {
    fn workload(self, name: &str, target: f64) -> Workload {
        let Self { extension, rows, features, side } = self;
        let title = format!(
            "assign {rows} rows x {features} to a {side}x{side} map, from a .{extension} file to a file"
        );
        let workload =
            Workload::new(name, &title, move |folder| self.prepare(folder), through_crates);
        Workload { command: Some(through_command), ..workload }
            .against(target, &["tables.py reader+faiss"])
    }

    fn prepare(self, folder: &Path) -> Result<()> {
        let Self { extension, rows, features, side } = self;
        let real = if features == 5 { gama()? } else { survey_like(BATCH_ROWS, features)? };
        let names = Vec::from_iter((0..features).map(|j| format!("x{j}")));
        let batch = |first: usize| resampled(&real, BATCH_ROWS.min(rows - first), 1 + first as u64);
        let (table, batches) = (
            folder.join("table").with_extension(extension),
            (0..rows).step_by(BATCH_ROWS).map(batch),
        );
        if extension == "vot" {
            write_votable(&table, &names, batches)
        } else {
            write_table(&table, &names, batches)
        }?;

        let training = folder.join("training.fits");
        write_table(&training, &names, [resampled(&real, BATCH_ROWS, 0)])?;
        let text = format!(
            "input.id = 'id'\nfeatures = {{ values = {names:?}, scale = 'none' }}\nsom.size = '{side}x{side}'\noutput.report = false"
        );
        let mut recipe = Recipe::parse(&text, "the benchmark's recipe".as_ref())?;
        (recipe.input.tables, recipe.output.dir) = (vec![training], folder.join("fit"));
        for model in recipe.run(&Silent)?.models {
            if let Method::Som { map, .. } = model.method {
                save(folder, "codebook", map.codebook())?;
            }
        }
        Ok(())
    }
}

fn write_table(
    path: &Path,
    names: &[String],
    batches: impl IntoIterator<Item = Result<Matrix>>,
) -> Result<()> {
    let features = Vec::from_iter(names.iter().map(|name| field(name, DataType::Float64, None)));
    let schema = Schema::new([&[field("id", DataType::Int64, None)], &features[..]].concat());
    let (mut writer, mut ids) = (TableWriter::create(path, Format::of_path(path)?, &schema)?, 0..);
    for rows in batches {
        let rows = rows?;
        let ids = Int64Array::from_iter_values(Vec::from_iter(ids.by_ref().take(rows.rows())));
        let column = |j: usize| Float64Array::from_iter_values(rows.iter().map(|row| row[j]));
        let mut columns: Vec<ArrayRef> = vec![Arc::new(ids)];
        columns.extend((0..names.len()).map(|j| Arc::new(column(j)) as ArrayRef));
        writer.write(&columns)?;
    }
    Ok(writer.finish()?)
}

/// galsort reads this format, but has no writer for it.
fn write_votable(
    path: &Path,
    names: &[String],
    batches: impl Iterator<Item = Result<Matrix>>,
) -> Result<()> {
    let (mut file, mut ids) = (BufWriter::new(File::create(path)?), 0..);
    let fields: String =
        names.iter().map(|name| format!(r#"<FIELD name="{name}" datatype="double"/>"#)).collect();
    writeln!(file, r#"<?xml version="1.0"?><VOTABLE version="1.4"><RESOURCE><TABLE>"#)?;
    writeln!(file, r#"<FIELD name="id" datatype="long"/>{fields}<DATA><TABLEDATA>"#)?;
    for rows in batches {
        for (row, id) in rows?.iter().zip(&mut ids) {
            let cells: String = row.iter().map(|value| format!("<TD>{value}</TD>")).collect();
            writeln!(file, "<TR><TD>{id}</TD>{cells}</TR>")?;
        }
    }
    writeln!(file, "</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>")?;
    Ok(file.flush()?)
}

/// The model, the table, and the labels: in the table's format, or CSV for a VOTable.
fn files(folder: &Path) -> Result<[PathBuf; 3]> {
    let mut paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let table = paths.find(|path| path.file_stem().is_some_and(|stem| stem == "table"));
    let table = table.context("the table is missing")?;
    let labels = folder
        .join("labels")
        .with_extension(Format::of_path(&table).unwrap_or_default().extension());
    Ok([folder.join("fit/som.model"), table, labels])
}

fn through_crates(folder: &Path) -> Result<Timing> {
    let [model, table, labels] = files(folder)?;
    let assign =
        Assign { model, input: Input { tables: vec![table], ..Input::default() }, gaps: false };
    let work = || {
        let counts = assign.run(&labels, &Silent)?;
        fs::remove_file(&labels)?;
        Ok(counts)
    };
    Timing::of(1, work, |counts| Ok(format!("{} rows", counts.used)))
}

fn through_command(folder: &Path) -> Result<Timing> {
    let [model, table, labels] = files(folder)?;
    let mut command = Command::new(std::env::var("GALSORT")?);
    command.arg("assign").args([&model, &table]).arg("-o").arg(&labels);
    let work = || {
        last_line(&mut command)?;
        Ok(fs::remove_file(&labels)?)
    };
    let timing = Timing::of(1, work, |()| Ok("with the start of the process".to_owned()))?;
    Ok(Timing { peak_mb: None, ..timing })
}
