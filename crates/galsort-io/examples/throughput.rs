//! Times the table side of a streaming run: `throughput IN OUT ID EXPR...`.
//!
//! It finds the sentinels, scans the expressions, and writes each row's id, status, class and first value.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use galsort_io::arrow_array::{ArrayRef, Float32Array, Int32Array, StringArray};
use galsort_io::arrow_schema::{DataType, Schema};
use galsort_io::{AtomicFile, Catalogue, Format, Query, TableWriter, field};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, output, id, features @ ..] = &arguments[..] else {
        return Err("usage: throughput IN OUT ID EXPR...".into());
    };
    let start = Instant::now();
    let catalogue = Catalogue::open(&[input])?;
    let values = features.iter().map(|feature| feature.parse()).collect::<Result<_, _>>()?;
    let selection =
        catalogue.select(&Query { values, id: Some(id.clone()), ..Query::default() })?;
    let first_pass = start.elapsed();

    let mut fields = selection.carried_schema().fields().to_vec();
    let added =
        [("status", DataType::Utf8), ("class", DataType::Int32), ("value", DataType::Float32)];
    fields.extend(added.map(|(name, data_type)| field(name, data_type, None).into()));
    let file = AtomicFile::new(Path::new(output), catalogue.files())?;
    let mut writer = TableWriter::create(
        file.path(),
        Format::of_path(Path::new(output))?,
        &Schema::new(fields),
    )?;
    let mut writing = Duration::ZERO;
    for batch in selection.scan() {
        let (batch, began) = (batch?, Instant::now());
        let first = batch.values.first().ok_or("give at least one expression")?;
        let columns: [ArrayRef; 4] = [
            batch.carried.column(0).clone(),
            Arc::new(StringArray::new_repeated("ok", batch.rows())),
            Arc::new(Int32Array::from_iter_values(first.iter().map(|value| (value * 1e3) as i32))),
            Arc::new(Float32Array::from_iter_values(first.iter().map(|&value| value as f32))),
        ];
        writer.write(&columns)?;
        writing += began.elapsed();
    }
    let scan = start.elapsed() - first_pass - writing;
    writer.finish()?;
    file.commit()?;
    let total = start.elapsed();
    let write = total - first_pass - scan;
    println!(
        "{} rows: first pass {first_pass:.2?}, scan {scan:.2?}, write {write:.2?}, total {total:.2?}",
        selection.rows()
    );
    Ok(())
}
