use galsort_io::{Kind, NullPolicy, Query, limits};

use crate::support::*;

const CLEAN: &str = "id,g,r\n1,18.5,-17.25\n2,19,0.5\n3,,16\n";

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let full = CLEAN.replace(",,", ",nan,");
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        CLEAN.to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace('\n', "\n\n  \n,,\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace("18.5", "\"18,5\"").replace("-17.25", "\"-17,25\"").replace("0.5", "\"0,5\""),
        CLEAN.to_uppercase(),
        CLEAN.replace('-', "\u{2212}"),
        CLEAN.replace("18.5", "1.85D+01").replace(",,", ",N/A,"),
        format!("\"{}\"", CLEAN.trim_end().replace(',', "\",\"").replace('\n', "\"\n\"")),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Galaxies of field 4\n\n{CLEAN}"),
        format!("Galaxies,,\n,,\n{CLEAN}"),
        format!("# it's a \"comment\n{CLEAN}# the end"),
        format!("#{CLEAN}"),
        format!("Galaxy,Magnitudes,\n{CLEAN}"),
        CLEAN.replace("r\n", "r\n,-,-\n"),
        CLEAN.replace("r\n", "r\n,mag,mag\n"),
        CLEAN.replace("r\n", "r\n,mag,\n--,----,---\n").replace(',', "\t"),
        full.replace(',', "   "),
        full.replace(',', " \t").replace('\n', " \n "),
        format!("# A survey of some galaxies\n# {}", full.replace(',', " ")),
        format!("A survey of some galaxies\n{}", full.replace(',', " ").replace('.', ",")),
    ];
    for bytes in variants.map(String::into_bytes).into_iter().chain([utf16, gzip(CLEAN.as_bytes())])
    {
        let (catalogue, shown) = (table(&bytes), String::from_utf8_lossy(&bytes));
        assert_eq!(names(&catalogue).join(" ").to_lowercase(), "id g r", "{shown}");
        assert_eq!(
            [values(&catalogue, "g"), values(&catalogue, "r")],
            ["18.5 19 NaN", "-17.25 0.5 16"],
            "{shown}"
        );
        assert_eq!(
            [carried(&catalogue, "id"), carried(&catalogue, "r")],
            ["1|2|3", "-17.25|0.5|16.0"],
            "{shown}"
        );
    }
}

#[test]
fn a_file_with_no_header_has_numbered_columns_and_loses_no_row() {
    for text in ["NGC1 1.5 2\nNGC2 2.5 3\n", "#  1) name\n#  2) mass\nNGC1,1.5,2\nNGC2,2.5,3\n"] {
        assert_eq!(names(&table(text)), ["col1", "col2", "col3"]);
        assert_eq!(values(&table(text), "col2"), "1.5 2.5");
    }
    assert_eq!(values(&table("1\n2\n"), "col1"), "1 2");
    for text in ["1,inf,5\n2,3,6\n", "1,#DIV/0!,5\n2,3,6\n", "Galaxies,,\n1,2,5\n2,3,6\n"] {
        assert_eq!(values(&table(text), "col1"), "1 2", "{text}");
    }
    assert_eq!(names(&table("id,3727,5007\n1,2,5\n2,3,6\n")), ["id", "3727", "5007"]);
    assert_eq!(values(&table("NGC1,,\nNGC2,2.5,3\nNGC3,1,2\n"), "col2"), "NaN 2.5 1");
    assert_eq!(values(&table("NGC1,nan,nan\nNGC2,2.5,3\nNGC3,1,2\n"), "col2"), "NaN 2.5 1");
    assert_eq!(values(&table("name,x,y\nNGC1,,\nNGC2,2.5,3\nNGC3,1,2\n"), "x"), "NaN 2.5 1");
}

#[test]
fn doubtful_files_are_refused_with_the_line_and_the_cause() {
    let cases = [
        ("", "the file is empty"),
        ("# x\n", "holds no table"),
        ("n,x\n1,2\n2,3\nTotal,5\n", "line 4: this looks like a row of totals"),
        ("x;y\n1.234;4\n", "its point may mark thousands"),
        (
            "x,y\n1,2\n3,4\n5",
            "line 4: the row has 1 cells but the table has 2 columns; the file seems to be cut short",
        ),
        ("x y\n1 2\n3\n5 6\n", "line 3: the row has 1 cells"),
        ("x,y\r\n1,2\r\n3,4,5\r\n6,7\r\n", "line 3: the row has 3 cells"),
        ("x,y\n1,2\n3,\"4\n5,6\n", "line 3: a quote opens and never closes"),
        ("x,y\n1,2\n12 mag,4\n", "line 3: \"12 mag\" in column \"x\" is not a number"),
        ("x;y\n1,5;2\n1.234;4\n", "\"1.234\" in column \"x\" is not a clear number"),
        ("x,y\n\"1,234\",2\n", "\"1,234\" in column \"x\" is not a number"),
        ("PK\x03\x04\0\0", "not FITS, Parquet, VOTable or UTF-8 text"),
        ("x,x\n1,2\n", "fits several columns"),
    ];
    for (text, words) in cases {
        assert_refused(open(text).and_then(|catalogue| try_values(&catalogue, "x")), words);
    }
    assert_refused(table(b"name,x\nCaf\xe9,1\n").read(&["name"]), "save the file as UTF-8");
    let packed = gzip(CLEAN.as_bytes());
    assert_refused(open(&packed[..packed.len() - 9]), "cannot read table");
}

#[test]
fn short_rows_are_padded_with_a_notice() {
    let selection = table("a,b,c\n1\n4,5,6\n").select(&query(&["b"])).unwrap();
    assert!(lines(selection.notices()).contains("the first at line 2"));
    assert_eq!(format!("{:?}", selection.collect().unwrap().values), "[[NaN, 5.0]]");
}

#[test]
fn ids_come_out_as_they_went_in() {
    for ids in [
        ["007", "8"],
        ["4.0100764e8", "4.010089e8"],
        ["9007199254740993", "-1"],
        ["18446744073709551615", "1"],
        ["+5", "NA"],
        ["#1", "#2"],
        ["-0", "1"],
    ] {
        let catalogue = table(format!("id,x\n{},1\n{},2\n", ids[0], ids[1]));
        let batch = catalogue
            .select(&Query { id: Some("id".into()), ..query(&["x"]) })
            .unwrap()
            .collect()
            .unwrap();
        assert_eq!(texts(batch.carried.column(0)), ids.map(|id| Some(id.to_owned())));
    }
}

#[test]
fn the_whole_column_decides_its_type_and_chunks_do_not_show() {
    let rows: String = (0..150_000).map(|i| format!("{i},\"a\"\"\r\nb\",{i},{i}\r\n")).collect();
    let catalogue = table(format!("a,b,c,d\r\n{rows}150000,x,0.5,word\r\n"));
    let kinds: Vec<_> = catalogue
        .inspect(&NullPolicy::default())
        .unwrap()
        .columns
        .iter()
        .map(|column| column.kind)
        .collect();
    assert_eq!(kinds, [Kind::Integer, Kind::Text, Kind::Float64, Kind::Text]);
    assert_refused(try_values(&catalogue, "d"), "line 300002");
    // Read again; from memory; from disk; moved from memory to disk; and read again once the disk is full.
    let (none, some, all) = (0, 1 << 20, usize::MAX);
    for (cache_bytes, spill_bytes) in
        [(none, none), (all, all), (none, all), (some, all), (none, some)]
    {
        let selection = catalogue
            .select(&Query { cache_bytes, spill_bytes, carry: vec!["b".into()], ..query(&["a"]) })
            .unwrap();
        let batches: Vec<_> = selection.scan().map(Result::unwrap).collect();
        assert_eq!(
            batches.iter().map(|batch| batch.first_row).collect::<Vec<_>>(),
            [0, 65_536, 131_072]
        );
        assert!(
            batches
                .iter()
                .flat_map(|batch| batch.values[0].clone())
                .eq((0..=150_000).map(f64::from))
        );
        assert!(
            texts(batches[1].carried.column(0))
                .iter()
                .all(|text| text.as_deref() == Some("a\"\r\nb"))
        );
    }
}

#[test]
fn a_number_ends_only_where_its_cell_does() {
    let catalogue = table("x,y\n1.5D+03,2 \n-inf,\"3\"\n1e2,NaN\r\n4,5");
    assert_eq!(
        [values(&catalogue, "x"), values(&catalogue, "y")],
        ["1500 -inf 100 4", "2 3 NaN 5"]
    );
    assert_refused(try_values(&table("x,y\n1,2\n3,4\n5e,6\n"), "x"), "\"5e\"");
    assert_eq!(values(&table("sep=.\nx.y\n1.2\n3.4\n"), "x"), "1 3");
}

#[test]
fn a_file_that_changes_between_passes_is_an_error_unless_it_was_kept() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "x\n1\n2\n").unwrap();
    let catalogue = galsort_io::Catalogue::open(&[&file]).unwrap();
    let [read_again, kept] = [0, 1 << 20].map(|spill_bytes| {
        catalogue.select(&Query { cache_bytes: 0, spill_bytes, ..query(&["x"]) }).unwrap()
    });
    std::fs::write(&file, "x\n1\n").unwrap();
    assert_refused(read_again.collect(), "changed while it was being read");
    assert_eq!(kept.collect().unwrap().values, [[1.0, 2.0]]);
}

#[test]
fn ecsv_has_units_types_and_vectors() {
    let catalogue = table(ECSV);
    assert_eq!(catalogue.column("g").unwrap().unit.as_deref(), Some("mag"));
    assert_eq!(values(&catalogue, "g == 0.1"), "1 NaN");
    assert_eq!([values(&catalogue, "v[1]"), carried(&catalogue, "name")], ["2 NaN", "007|a b"]);
    assert!(lines(&catalogue.notices()).contains("skipped w"));
    assert_refused(open(ECSV.replace("name g", "g name")), "does not match its ECSV header");
}

pub(crate) const ECSV: &str = "# %ECSV 1.0\n# ---\n# datatype:\n# - {name: name, datatype: string}\n\
    # - {name: g, unit: mag, datatype: float32}\n# - {name: v, datatype: string, subtype: 'int64[2]'}\n\
    # - {name: w, datatype: string, subtype: 'int64[null]'}\n# meta: !!omap\n# - {a: !astropy.units.Unit {unit: m}}\n\
    name g v w\n007 0.1 [1,2] [1]\n\"a b\" \"\" [3,null] []\n";

#[test]
fn limits_are_refused() {
    assert_refused(open("1,".repeat(limits::COLUMNS) + "1\n"), "limit of 100000 columns");
    assert_refused(
        open("x".repeat(limits::HEADER_BYTES + 1)),
        "bytes up to the end of the first row",
    );
    let endless = format!("x,y\n1,2\n3,\"{}", "z".repeat(limits::ROW_BYTES + (2 << 20)));
    assert_refused(try_values(&table(endless), "x"), "line 3: the row exceeds the limit");
    let member = {
        let mut packed = Vec::new();
        let zeros = vec![b'0'; 8 << 20];
        std::io::copy(
            &mut flate2::read::GzEncoder::new(&zeros[..], flate2::Compression::best()),
            &mut packed,
        )
        .unwrap();
        packed
    };
    assert_refused(open(member.repeat(40)), "decompressed bytes");
}
