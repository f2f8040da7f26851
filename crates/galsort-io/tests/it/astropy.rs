//! Real tables, with astropy as the oracle.

use std::path::{Path, PathBuf};
use std::process::Command;

use galsort_io::arrow_array::ArrayRef;
use galsort_io::arrow_array::cast::AsArray;
use galsort_io::arrow_array::types::Float64Type;
use galsort_io::arrow_schema::DataType;
use galsort_io::{
    Catalogue, Expression, Format, Notice, NullPolicy, Query, Summary, unit_of, write_table,
};
use serde::Deserialize;
use serde_json::Value;

use crate::support::*;

#[derive(Deserialize)]
struct Table {
    rows: usize,
    columns: Vec<Column>,
}

#[derive(Deserialize)]
struct Column {
    name: String,
    unit: Option<String>,
    /// `None` for vectors of varying length.
    values: Option<Vec<Value>>,
}

fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("GALSORT_DATA").expect("GALSORT_DATA is not set")).join(path)
}

fn oracle(command: &str, paths: &[PathBuf]) -> Vec<Table> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/astropy_oracle.py");
    let python = std::env::var_os("GALSORT_PYTHON").expect("GALSORT_PYTHON is not set");
    let output = Command::new(python).arg(script).arg(command).args(paths).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

/// Our values in the oracle's notation.
fn as_json(array: &ArrayRef) -> Vec<Value> {
    match array.data_type() {
        DataType::Boolean => array.as_boolean().iter().map(Value::from).collect(),
        float if float.is_floating() => {
            let numbers = arrow_cast::cast(array, &DataType::Float64).unwrap();
            numbers
                .as_primitive::<Float64Type>()
                .iter()
                .map(|x| x.filter(|x| !x.is_nan()).map(f64::to_bits).into())
                .collect()
        }
        _ => texts(array).into_iter().map(Value::from).collect(),
    }
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn every_sample_table_gives_astropys_values() {
    let paths: Vec<_> = ["formats/fits", "formats/ascii", "formats/votable", "catalogues"]
        .iter()
        .flat_map(|folder| files(&data(folder)))
        .collect();
    let (expected, mut compared, mut skipped, mut differences) =
        (oracle("read", &paths), 0, Vec::new(), Vec::new());
    assert!(paths.len() >= 29 && expected.len() == paths.len());
    for (path, expected) in paths.iter().zip(expected) {
        let catalogue = Catalogue::open(&[path]).unwrap();
        let ours = catalogue.read(&names(&catalogue)).unwrap();
        let notices = catalogue.notices();
        let is_skipped = |column: &Column| {
            let stem = column.name.split('[').next().unwrap().to_owned();
            notices.iter().any(|notice| matches!(notice, Notice::SkippedColumns { names, .. } if names.contains(&stem)))
        };
        let (left_out, read): (Vec<_>, Vec<_>) = expected.columns.into_iter().partition(is_skipped);
        skipped.extend(left_out.into_iter().map(|column| column.name));
        assert_eq!((ours.num_rows(), ours.num_columns()), (expected.rows, read.len()), "{path:?}");
        for ((field, array), column) in ours.schema().fields().iter().zip(ours.columns()).zip(read)
        {
            // Astropy counts unnamed columns of a CSV from 0.
            assert!(
                *field.name() == column.name || column.name == "col0",
                "{path:?}: {} {}",
                field.name(),
                column.name
            );
            let (found, values) = (as_json(array), column.values.unwrap());
            for row in (0..values.len()).filter(|&row| found[row] != values[row]) {
                differences.push(format!(
                    "{path:?} {} row {row}: {} is not {}",
                    column.name, found[row], values[row]
                ));
            }
            assert!(
                unit_of(field).is_some() || column.unit.is_none_or(|unit| unit.trim().is_empty()),
                "{path:?} {}",
                column.name
            );
            compared += values.len();
        }
    }
    // Astropy reads an empty integer cell in a VOTable older than 1.3 as 0. It is missing.
    differences
        .retain(|line| !(line.contains("gemini.xml") && line.ends_with("null is not \"0\"")));
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(
        skipped
            .iter()
            .all(|name| name == "var" || name.starts_with("v_") || name.starts_with("f_string")),
        "{skipped:?}"
    );
    println!("{compared} values in {} tables are equal; skipped {skipped:?}", paths.len());
}

fn inspect(paths: &[PathBuf]) -> Summary {
    Catalogue::open(paths).unwrap().inspect(&NullPolicy::default()).unwrap()
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn real_sentinels_are_found_and_real_values_survive() {
    let sentinels = |summary: &Summary, name: &str| {
        summary.columns.iter().find(|column| column.name == name).unwrap().sentinels.clone()
    };
    let nsa = inspect(&files(&data("catalogues/nsa_clusters")));
    assert_eq!(
        (nsa.rows, sentinels(&nsa, "D4000"), sentinels(&nsa, "O2EW")),
        (3947, vec![-9999.0], vec![-9999.0])
    );
    assert!(nsa.notices.contains(&Notice::ZeroSpike { column: "D4000".into(), rows: 397 }));
    assert_eq!(sentinels(&inspect(&files(&data("catalogues/lcs_galaxy_zoo"))), "logSFR"), [-99.0]);

    let survivors = [
        ("sami_dr3/InputCatGAMADR3.csv", "col1", 99.0),
        ("sami_dr3/InputCatGAMADR3.csv", "col1", 999.0),
        ("vipers_w4/restframe_kcorrect.csv", "logssfr", -9.99),
    ];
    for (file, column, value) in survivors {
        assert!(
            try_values(&Catalogue::open(&[data("catalogues").join(file)]).unwrap(), column)
                .unwrap()
                .contains(&value)
        );
    }
    let flagged = files(&data("catalogues"))
        .into_iter()
        .flat_map(|path| inspect(&[path]).columns)
        .filter(|column| !column.sentinels.is_empty());
    println!("{} columns have sentinels", flagged.count());
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn one_table_saved_in_every_way_gives_the_same_numbers() {
    let (folder, original) =
        (tempfile::tempdir().unwrap(), data("catalogues/gama_turner2019/gal.txt"));
    oracle("resave", &[original.clone(), folder.path().to_owned()]);
    let read = |path: &Path| {
        let values = (1..=6).map(|i| Expression::column(&format!("col{i}"))).collect();
        Catalogue::open(&[path])
            .unwrap()
            .select(&Query { values, id: Some("col1".into()), ..Query::default() })
            .unwrap()
            .collect()
            .unwrap()
    };
    let mut expected = read(&original);
    for row in 0..expected.rows() {
        if expected.values[0][row] % 7.0 == 0.0 {
            expected.values[2][row] = f64::NAN;
        }
    }
    let saved = files(folder.path());
    assert_eq!(saved.len(), 21);
    for path in saved {
        let found = read(&path);
        assert!(format!("{:?}", found.values) == format!("{:?}", expected.values), "{path:?}");
        assert!(found.carried.column(0) == expected.carried.column(0), "{path:?}");
    }
    for name in ["a.ecsv", "a.fits", "a.parquet", "binary2.xml"] {
        assert_eq!(
            Catalogue::open(&[folder.path().join(name)])
                .unwrap()
                .column("col2")
                .unwrap()
                .unit
                .as_deref(),
            Some("mag")
        );
    }
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn what_we_write_opens_in_astropy_with_units_and_nulls() {
    let (folder, sample) = (tempfile::tempdir().unwrap(), crate::writing::sample());
    for format in crate::writing::FORMATS {
        let path = folder.path().join("table").with_extension(format.extension());
        write_table(&path, format, &sample).unwrap();
        let read = oracle("read", &[path]).remove(0);
        assert_eq!(read.columns.len(), sample.num_columns());
        for ((field, array), column) in
            sample.schema().fields().iter().zip(sample.columns()).zip(read.columns)
        {
            assert_eq!(
                (&column.name, column.unit.as_deref()),
                (field.name(), unit_of(field).filter(|_| format != Format::Csv))
            );
            let expected = match (format, field.name().as_str()) {
                // Astropy reads a Parquet column of integers with nulls as floats.
                (Format::Parquet, "class") => {
                    as_json(&arrow_cast::cast(array, &DataType::Float64).unwrap())
                }
                // It guesses no booleans in a CSV.
                (Format::Csv, "secure") => ["True", "False", "True"].map(Value::from).to_vec(),
                _ => as_json(array),
            };
            assert_eq!(column.values.unwrap(), expected, "{format:?} {}", column.name);
        }
    }
}
