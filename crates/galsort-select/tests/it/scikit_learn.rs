use std::io::Write;
use std::process::{Command, Stdio};

use galsort_kmeans::Silent;
use galsort_select::{Agreement, Dbscan, Partition, silhouettes};
use galsort_testkit::{assert_close, blobs, rows};

use crate::{in_turn, kmeans_classes};

#[test]
#[ignore = "needs GALSORT_PYTHON"]
fn measures_agree_with_scikit_learn() {
    let python = std::env::var_os("GALSORT_PYTHON").expect("GALSORT_PYTHON is not set");
    let data = blobs(3000, 3, 4, 3.0, 1);
    // One pair of related partitions, and one of unrelated ones, for a p-value that is not 0.
    for (second, radius, min_rows) in [(in_turn(3000, 4), 0.3, 5), (in_turn(3000, 7), 0.55, 20)] {
        let first = kmeans_classes(&data, 5);
        let mut oracle = Command::new(&python)
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scikit_learn_oracle.py"))
            .args([radius.to_string(), min_rows.to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut input = oracle.stdin.take().unwrap();
        for ((a, b), row) in first.labels().iter().zip(second.labels()).zip(data.iter()) {
            writeln!(input, "{a} {b} {} {} {}", row[0], row[1], row[2]).unwrap();
        }
        drop(input);
        let printed = String::from_utf8(oracle.wait_with_output().unwrap().stdout).unwrap();
        let numbers: Vec<f64> =
            printed.split_whitespace().map(|word| word.parse().unwrap()).collect();
        let (measures, clusters) = numbers.split_at(6);

        let scores = silhouettes(rows(&data), &[&first, &second], 3000, 0, &Silent).unwrap();
        let mut ours: Vec<f64> = scores.into_iter().map(|score| score.unwrap().mean).collect();
        let found = Agreement::of(&first, &second).unwrap();
        ours.extend([
            found.adjusted_rand,
            found.normalised_mutual_information,
            found.cramers_v,
            found.p_value,
        ]);
        assert_close(&ours, measures, 1e-9);

        let (ours, _) =
            Dbscan { radius: Some(radius), min_rows }.fit(rows(&data), &Silent).unwrap();
        let label = |&cluster: &f64| if cluster < 0.0 { Partition::NONE } else { cluster as u16 };
        assert!(ours.classes() > 1);
        assert_eq!(ours.labels(), clusters.iter().map(label).collect::<Vec<_>>());
    }
}
