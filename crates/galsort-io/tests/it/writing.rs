use std::sync::Arc;

use galsort_io::arrow_array::*;
use galsort_io::arrow_schema::{DataType, Schema};
use galsort_io::{Format, Query, TableWriter, field, unit_of};
use proptest::prelude::*;

use crate::support::*;

pub(crate) const FORMATS: [Format; 4] = [Format::Csv, Format::Ecsv, Format::Fits, Format::Parquet];

fn batch(columns: Vec<(&str, Option<&str>, ArrayRef)>) -> RecordBatch {
    let fields: Vec<_> = columns
        .iter()
        .map(|(name, unit, array)| field(name, array.data_type().clone(), *unit))
        .collect();
    RecordBatch::try_new(
        Arc::new(Schema::new(fields)),
        columns.into_iter().map(|column| column.2).collect(),
    )
    .unwrap()
}

/// Every type, with a row in which all but the long ids are missing.
pub(crate) fn sample() -> RecordBatch {
    batch(vec![
        ("id", None, Arc::new(Int64Array::from(vec![9007199254740993, -1, 3]))),
        ("big", None, Arc::new(UInt64Array::from(vec![u64::MAX - 1, 0, 5]))),
        ("class", None, Arc::new(UInt8Array::from(vec![Some(255), None, Some(1)]))),
        ("g - r", Some("mag"), Arc::new(Float32Array::from(vec![Some(-0.125), None, Some(3.5)]))),
        (
            "it's: #1",
            Some("km / s"),
            Arc::new(Float64Array::from(vec![Some(1.0 / 3.0), None, Some(f64::INFINITY)])),
        ),
        ("name", None, Arc::new(StringArray::from(vec![Some("007"), None, Some("a \"b\", c")]))),
        ("secure", None, Arc::new(BooleanArray::from(vec![true, false, true]))),
    ])
}

/// As text, with NaN counted as a null.
pub(crate) fn cells(array: &ArrayRef) -> Vec<Option<String>> {
    texts(array).into_iter().map(|cell| cell.filter(|cell| cell != "NaN")).collect()
}

#[test]
fn every_format_gives_back_values_nulls_and_units() {
    let sample = sample();
    for format in FORMATS {
        let catalogue = table(written(&sample, format));
        assert_eq!(catalogue.format(), format);
        let read = catalogue.read(&names(&catalogue)).unwrap();
        for (i, field) in sample.schema().fields().iter().enumerate() {
            assert_eq!(read.schema().field(i).name(), field.name());
            assert_eq!(
                unit_of(read.schema().field(i)),
                unit_of(field).filter(|_| format != Format::Csv)
            );
            assert_eq!(cells(read.column(i)), cells(sample.column(i)), "{format:?}");
        }
        let empty = table(written(&sample.slice(0, 0), format));
        assert_eq!(
            (names(&empty), empty.read(&["id"]).unwrap().num_rows()),
            (names(&catalogue), 0)
        );
    }
}

#[test]
fn bytes_depend_on_neither_batches_nor_threads() {
    let rows = 400_000;
    let whole = batch(vec![
        ("name", None, Arc::new(StringArray::from_iter_values((0..rows).map(|i| format!("g{i}"))))),
        (
            "x",
            None,
            Arc::new(Float64Array::from_iter(
                (0..rows).map(|i| (i % 100_000 > 0).then_some(i as f64 / 7.0)),
            )),
        ),
        ("n", None, Arc::new(Int32Array::from_iter_values((0..rows).map(|i| i as i32 % 5)))),
    ]);
    for format in FORMATS {
        let file = tempfile::NamedTempFile::new().unwrap();
        rayon::ThreadPoolBuilder::new().num_threads(7).build().unwrap().install(|| {
            let mut writer = TableWriter::create(file.path(), format, whole.schema_ref()).unwrap();
            (0..rows).step_by(33_333).for_each(|start| {
                writer.write(whole.slice(start, 33_333.min(rows - start)).columns()).unwrap()
            });
            writer.finish().unwrap();
        });
        let bytes = std::fs::read(&file).unwrap();
        assert!(bytes == written(&whole, format), "{format:?}");
        let streamed = Query {
            cache_bytes: 0,
            id: Some("name".into()),
            nulls: no_detection(),
            ..query(&["x"])
        };
        let read = table(bytes).select(&streamed).unwrap().collect().unwrap();
        assert!(read.carried.column(0) == whole.column(0), "{format:?}");
        assert!(read.values[0].iter().enumerate().all(|(i, &x)| if i % 100_000 > 0 {
            x == i as f64 / 7.0
        } else {
            x.is_nan()
        }));
    }
}

#[test]
fn parquet_from_other_writers_has_vectors_categories_and_bytes() {
    let vectors = [Some([Some(1.0), None]), None, Some([Some(3.0), Some(4.0)])];
    let columns = batch(vec![
        (
            "v",
            Some("mag"),
            Arc::new(FixedSizeListArray::from_iter_primitive::<types::Float32Type, _, _>(
                vectors, 2,
            )),
        ),
        (
            "kind",
            None,
            Arc::new(DictionaryArray::<types::Int8Type>::from_iter([Some("a"), None, Some("b")])),
        ),
        ("bytes", None, Arc::new(BinaryArray::from_vec(vec![b"\xff", b"id", b""]))),
        ("date", None, Arc::new(Date32Array::from(vec![1, 2, 3]))),
    ]);
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), columns.schema(), None).unwrap();
    writer.write(&columns).unwrap();
    let catalogue = table(writer.into_inner().unwrap());
    let read = ["v[0]", "v[1]", "kind", "bytes"].map(|name| carried(&catalogue, name));
    assert_eq!(read, ["1.0|~|3.0", "~|~|4.0", "a|~|b", "\u{fffd}|id|~"]);
    assert_eq!(catalogue.column("v[1]").unwrap().unit.as_deref(), Some("mag"));
    assert!(lines(&catalogue.notices()).contains("skipped date"));
}

#[test]
fn a_spreadsheet_runs_no_cell_of_a_csv() {
    let cells = StringArray::from(vec!["=1+1", "@x", "-2+3", "+A1", "-2.5", "'=y", "'plain"]);
    let csv = written(&batch(vec![("=name", None, Arc::new(cells))]), Format::Csv);
    assert_eq!(
        String::from_utf8_lossy(&csv),
        "\"'=name\"\n\"'=1+1\"\n\"'@x\"\n\"'-2+3\"\n\"'+A1\"\n-2.5\n\"''=y\"\n'plain\n"
    );
    assert_eq!(carried(&table(csv), "=name"), "=1+1|@x|-2+3|+A1|-2.5|'=y|'plain");
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let create = |names: &[&str]| {
        let fields: Vec<_> = names.iter().map(|name| field(name, DataType::Int32, None)).collect();
        TableWriter::create(file.path(), Format::Fits, &Schema::new(fields))
    };
    for name in ["x".repeat(69), "'".repeat(35), "a\nEND".to_owned(), "\u{3b1}".to_owned()] {
        assert_refused(create(&[&name]).map(drop), "write ECSV or Parquet");
    }
    assert_refused(create(&["a", "a"]).map(drop), "already has a column");
    assert_refused(
        create(&["a"]).unwrap().write(&[Arc::new(Int32Array::from(vec![i32::MIN]))]),
        "marks a null",
    );
    assert_refused(
        create(&["a"]).unwrap().write(&[Arc::new(Float64Array::from(vec![0.5]))]),
        "declared as Int32",
    );
    assert_refused(Format::of_path("labels.xlsx".as_ref()), "use csv, ecsv, fits or parquet");
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn any_text_and_any_number_survive(rows in prop::collection::vec((prop::option::of("[a1 ,;|\t\r\n\"'#=.é-]{0,5}[a1'\"=-]"), prop::option::of(any::<f64>())), 1..6)) {
        let (ids, numbers): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let table_in = batch(vec![("id", None, Arc::new(StringArray::from(ids.clone()))), ("x", None, Arc::new(Float64Array::from(numbers.clone())))]);
        for format in FORMATS {
            let exact = Query { id: Some("id".into()), nulls: no_detection(), ..query(&["x"]) };
            let bytes = written(&table_in, format);
            let read = table(&bytes).select(&exact).unwrap().collect().unwrap();
            prop_assert_eq!(&texts(read.carried.column(0)), &ids, "{}", String::from_utf8_lossy(&bytes));
            prop_assert_eq!(&read.values[0].iter().map(|x| (!x.is_nan()).then_some(*x)).collect::<Vec<_>>(), &numbers);
        }
    }
}
