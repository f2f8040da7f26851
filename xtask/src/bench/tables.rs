//! `assign`, from file to file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use galsort::io::arrow_array::{ArrayRef, Float64Array, Int64Array};
use galsort::io::arrow_schema::{DataType, Schema};
use galsort::io::{Format, TableWriter, field};
use galsort::math::Silent;
use galsort::{Assign, Input, Method, Recipe};

use super::inputs::{gama, resampled, save};
use super::{Timing, Workload};

const FEATURES: [&str; 5] = ["a", "b", "c", "d", "e"];

pub(super) const WORKLOADS: &[Workload] = &[
    Workload {
        name: "S10a",
        title: "assign 10M rows x 5 to a 100x100 map, FITS to FITS",
        target: 3.0,
        prepare: |folder| prepare(folder, Format::Fits),
        ours: |folder| assign(folder, Format::Fits),
        peers: &[("search.py", "astropy+faiss")],
    },
    Workload {
        name: "S10b",
        title: "the same, Parquet to Parquet",
        target: 3.0,
        prepare: |folder| prepare(folder, Format::Parquet),
        ours: |folder| assign(folder, Format::Parquet),
        peers: &[("search.py", "pyarrow+faiss")],
    },
];

fn named(folder: &Path, name: &str, format: Format) -> PathBuf {
    folder.join(name).with_extension(format.extension())
}

fn write_table(path: &Path, format: Format, batches: i64) -> Result<()> {
    const BATCH_ROWS: i64 = 10_000;
    let features = FEATURES.map(|name| field(name, DataType::Float64, None));
    let schema = Schema::new([&[field("id", DataType::Int64, None)], &features[..]].concat());
    let (real, mut writer) = (gama()?, TableWriter::create(path, format, &schema)?);
    for batch in 0..batches {
        let rows = resampled(&real, BATCH_ROWS as usize, (batches + batch) as u64)?;
        let mut columns: Vec<ArrayRef> = vec![Arc::new(Int64Array::from_iter_values(
            batch * BATCH_ROWS..(batch + 1) * BATCH_ROWS,
        ))];
        let column = |j: usize| {
            Arc::new(Float64Array::from_iter_values(rows.iter().map(|row| row[j]))) as ArrayRef
        };
        columns.extend((0..FEATURES.len()).map(column));
        writer.write(&columns)?;
    }
    Ok(writer.finish()?)
}

fn prepare(folder: &Path, format: Format) -> Result<()> {
    write_table(&named(folder, "large", format), format, 1000)?;
    write_table(&named(folder, "small", format), format, 1)?;
    let text = format!(
        "input.id = 'id'\nfeatures = {{ values = {FEATURES:?}, scale = 'none' }}\nsom.size = '100x100'\noutput.report = false"
    );
    let mut recipe = Recipe::parse(&text, "the benchmark's recipe".as_ref())?;
    (recipe.input.tables, recipe.output.dir) =
        (vec![named(folder, "small", format)], folder.join("fit"));
    for model in recipe.run(&Silent)?.models {
        if let Method::Som { map, .. } = model.method {
            save(folder, "codebook", map.codebook())?;
        }
    }
    Ok(())
}

fn assign(folder: &Path, format: Format) -> Result<Timing> {
    let input = Input { tables: vec![named(folder, "large", format)], ..Input::default() };
    let (assign, output) = (
        Assign { model: folder.join("fit/som.model"), input, gaps: false },
        named(folder, "labels", format),
    );
    let work = || {
        let counts = assign.run(&output, &Silent)?;
        std::fs::remove_file(&output)?;
        Ok(counts)
    };
    Timing::of(1, work, |counts| Ok(format!("{} rows", counts.used)))
}
