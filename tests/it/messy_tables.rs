//! Sentinels, gaps, errors, and files as people save them, on simulated rows.

use galsort::math::Matrix;
use galsort_testkit::{blobs, gaussian};

use crate::support::{Folder, agreement, csv};

const LABELS: &str = "galsort-out/labels.csv";

#[test]
fn a_row_that_cannot_be_used_stays_in_the_labels_with_its_reason() {
    let folder = Folder::new();
    folder.write(
        "t.csv",
        "g,r,z,w\n18,17,1,1\n99,99,1,1\n19,17,0,1\n18,16,,1\n17,17,1,1\n18,17,1,-1\n19,15,1,1\n",
    );
    let (_, notices) =
        folder.run("kmeans t.csv -f 1/(g-r) --where z>0 --weight w -k 2 --no-report");
    let expected = "row,status,kmeans_class\n1,ok,1\n2,missing 1/(g-r),\n3,fails the condition,\n\
        4,a value in the condition is missing,\n5,infinite 1/(g-r),\n6,the weight is missing or negative,\n7,ok,2\n";
    assert_eq!(folder.text(LABELS).replace('"', ""), expected);
    assert!(
        notices.contains("g: 99 is a sentinel")
            && notices.contains("1 of 7 rows left out: missing"),
        "{notices}"
    );
    let rows = &folder.json("galsort-out/summary.json")["rows"];
    assert!(
        rows["read"] == 7 && rows["used"] == 2 && rows["left_out"].as_object().unwrap().len() == 5
    );
    assert!(folder.text("galsort-out/recipe.toml").contains("g = [99.0]"));
}

#[test]
fn assign_applies_the_models_sentinels_and_finds_new_ones() {
    let folder = Folder::new();
    folder.write("fit.csv", "x\n1\n2\n99\n8\n");
    // Beside 70, a 99 would pass for a measurement.
    folder.write("new.csv", "x\n70\n99\n-9999\n");
    folder.run("kmeans fit.csv -f x -k 2 --no-report");
    folder.run("assign galsort-out/kmeans.model new.csv -o out.csv");
    assert_eq!(
        folder.text("out.csv").replace('"', ""),
        "row,status,kmeans_class\n1,ok,1\n2,missing x,\n3,missing x,\n"
    );
}

#[test]
fn one_table_saved_in_many_ways_gives_the_same_labels() {
    let folder = Folder::with_blobs();
    let clean = folder.text("t.csv");
    let labels = |table: &str| {
        folder.run(&format!(
            "som {table} -f a -f b-c --id id --size 5x4 --epochs 3 --format csv --no-report"
        ));
        folder.text(LABELS).to_lowercase()
    };
    let expected = labels("t.csv");
    for (i, text) in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t"),
        format!("# {}", clean.replace(',', "   ")),
        clean.replace(',', " , ").replace('\n', "\n\n").to_uppercase(),
        format!("My galaxies,,,\n,,,\n{clean},,,\n"),
    ]
    .iter()
    .enumerate()
    {
        folder.write("saved.txt", text);
        assert!(labels("saved.txt") == expected, "way {i}");
    }
    for format in ["ecsv", "fits", "parquet"] {
        folder.run(&format!("kmeans t.csv -f a -k 2 --id id --carry a --carry b --carry c --format {format} -o copy --no-report"));
        assert!(labels(&format!("copy/labels.{format}")) == expected, "{format}");
    }
    let lines: Vec<&str> = clean.lines().collect();
    folder.write("1.csv", lines[..200].join("\n"));
    folder.write("2.csv", [&lines[..1], &lines[200..]].concat().join("\n"));
    let cut = |keep: [usize; 3]| {
        lines
            .iter()
            .map(|line| keep.map(|i| line.split(',').nth(i).unwrap()).join(",") + "\n")
            .collect::<String>()
    };
    folder.write("left.csv", cut([0, 1, 2]));
    folder.write("right.csv", cut([0, 3, 2]));
    assert!(
        labels("1.csv 2.csv") == expected
            && labels("left.csv --join right.csv --on id") == expected
    );
}

#[test]
fn rows_with_gaps_are_classified_from_what_they_have() {
    let (folder, mut data) = (Folder::new(), blobs(600, 3, 3, 12.0, 1));
    // Any two of the three features tell these blobs apart.
    (0..400).for_each(|i| data[(i, i / 3 % 3)] = f64::NAN);
    data.row_mut(599).fill(f64::NAN);
    folder.write("t.csv", csv(&data));
    let table = "t.csv -f a -f b -f c --id id --order-by id-3*floor(id/3)+0*a --no-report";
    for method in ["kmeans", "fem"] {
        folder.run(&format!("{method} {table} -k 3 --gaps"));
        assert_eq!(
            folder.column(LABELS, &format!("{method}_class"))[..599],
            [2.0, 1.0, 3.0].repeat(200)[..599]
        );
        assert_eq!(folder.column(LABELS, "features_used")[398..402], [2.0, 2.0, 3.0, 3.0]);
        assert!(folder.text(LABELS).contains("\n600,\"every feature is missing\","));

        folder.run(&format!("{method} {table} -k 3 -o strict"));
        assert_eq!(folder.json("strict/summary.json")["rows"]["used"], 199);
        folder.run(&format!("assign strict/{method}.model t.csv --gaps -o later.csv"));
        assert_eq!(
            folder.column("later.csv", &format!("{method}_class"))[..599],
            [2.0, 1.0, 3.0].repeat(200)[..599]
        );
    }
    folder.run(&format!(
        "som {} --size 3x1 --sigma 1,0.1 --gaps",
        table.split(" --order").next().unwrap()
    ));
    let cells = folder.column(LABELS, "som_cell");
    assert!(cells[..599] == cells[..3].repeat(200)[..599] && cells[..3].iter().sum::<f64>() == 3.0);
}

#[test]
fn errors_keep_noisy_measurements_from_deciding() {
    // Two blobs, apart in both a and b. One of the two is very noisy in each row, as c and d say.
    let (folder, noise) = (Folder::new(), gaussian(800, 2, 1));
    let error = |i: usize, j: usize| if i / 2 % 2 == j { 8.0 } else { 0.3 };
    let entry = |i: usize, j: usize| {
        if j < 2 { 4.0 * (i % 2) as f64 + error(i, j) * noise[(i, j)] } else { error(i, j - 2) }
    };
    folder.write("t.csv", csv(&Matrix::from_fn(800, 4, entry)));
    let right = |options: &str| {
        folder.run(&format!("kmeans t.csv -f a -f b -k 2 --order-by a+b --no-report {options}"));
        agreement(&folder.column(LABELS, "kmeans_class"), &[2.0, 1.0].repeat(400))
    };
    assert!(right("") < 0.8 && right("--error a=c --error b=d") == 1.0);

    // A one-cell map sits at the weighted mean, and its distance is the root of chi-square in any scaling.
    folder.run("som t.csv -f a-b --size 1x1 --error a=c --error b=d --no-report");
    let colour: Vec<f64> = (0..800).map(|i| entry(i, 0) - entry(i, 1)).collect();
    let mean = colour.iter().sum::<f64>() / 800.0;
    let chi: Vec<f64> = colour.iter().map(|x| (x - mean).abs() / 8f64.hypot(0.3)).collect();
    galsort_testkit::assert_close(&folder.column(LABELS, "som_distance"), &chi, 1e-5);
}

#[test]
fn ids_and_carried_text_stay_as_they_were() {
    let folder = Folder::new();
    folder.write("t.csv", "id,status,x\n007,=1+1,1\n1237648720693755918,b,5\n");
    folder.run("kmeans t.csv -f x -k 2 --id id --carry status --no-report");
    assert_eq!(
        folder.text(LABELS),
        "id,input_status,status,kmeans_class\n007,\"'=1+1\",ok,2\n1237648720693755918,b,ok,1\n"
    );
}

#[test]
fn a_sentinel_is_no_class_to_compare_with() {
    let folder = Folder::new();
    let rows = (0..60).map(|i| format!("{},{}\n", i % 7, ["0.0", "1.5", "-9.0"][i % 3]));
    folder.write("t.csv", "a,type\n".to_owned() + &rows.collect::<String>());
    let compared = |options: &str| {
        let (_, notes) = folder.run(&format!("kmeans t.csv -f a -k 2 --compare type {options}"));
        let summary = folder.json("galsort-out/summary.json");
        (summary["comparisons"][0]["rows"].as_u64().unwrap(), notes.contains("-9 is a sentinel"))
    };
    assert_eq!(compared("--no-report"), (40, true));
    assert_eq!(compared("--no-report --no-sentinels"), (60, false));
}
