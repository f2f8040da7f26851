//! Published and independently computed figures, on GAMA and VIPERS.

use galsort::fem::{FisherEm, Variant};
use galsort::io::{Catalogue, Query};
use galsort::math::{Matrix, Silent, median};
use galsort_testkit::{assert_close, gaussian, real_data, rows};

use crate::support::{Folder, agreement, csv};

const GAMA: &str = "catalogues/gama_turner2019/gal.txt";
const VIPERS: &str = "catalogues/vipers_w4/restframe_kcorrect.csv";
const VIPERS_SAMPLE: &str = "zspec > 0.4 || zflg > 10";

fn gama_features() -> Vec<String> {
    (2..=6).map(|column| format!("col{column}")).collect()
}

fn vipers_features() -> Vec<String> {
    let colours = "FUV NUV u g r z B V J H Ks".split(' ').map(|band| format!("M_{band} - M_i"));
    colours.chain(["zspec".to_owned()]).collect()
}

fn arguments(file: &str, features: &[String]) -> String {
    let features: String = features.iter().map(|feature| format!(" -f '{feature}'")).collect();
    format!("'{}'{features} --scale none --no-report", real_data(file).display())
}

/// The GAMA sample of Turner et al. 2019, as the arguments of a fit.
pub(crate) fn gama() -> String {
    arguments(GAMA, &gama_features())
}

/// The VIPERS sample and features of Siudek et al. 2018, as the arguments of a fit.
pub(crate) fn vipers() -> String {
    format!("{} --where '{VIPERS_SAMPLE}'", arguments(VIPERS, &vipers_features()))
}

fn matrix(file: &str, features: &[String], filter: &str) -> Matrix {
    let values = features.iter().map(|feature| feature.parse().unwrap()).collect();
    let query = Query { values, filter: Some(filter.parse().unwrap()), ..Query::default() };
    let table =
        Catalogue::open(&[real_data(file)]).unwrap().select(&query).unwrap().collect().unwrap();
    let kept: Vec<usize> = (0..table.rows()).filter(|&i| table.passes[i] == Some(true)).collect();
    Matrix::from_fn(kept.len(), features.len(), |i, j| table.values[j][kept[i]])
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn gama_has_the_inertias_of_turners_sample() {
    let folder = Folder::new();
    folder.run(&format!("kmeans {} -k 2..6 --starts 100", gama()));
    let summary = folder.json("galsort-out/summary.json");
    let inertias: Vec<f64> =
        (0..5).map(|i| summary["kmeans"][i]["inertia"].as_f64().unwrap()).collect();
    assert_close(&inertias, &[21674.41, 17256.95, 15103.52, 13328.50, 12146.88], 1e-4);
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn no_peers_map_of_gama_is_better_on_both_held_out_errors() {
    let folder = Folder::new();
    folder.run(&format!("som {} --size 100x100 --holdout 0.2", gama()));
    let summary = folder.json("galsort-out/summary.json");
    assert_eq!(summary["rows"]["fitted"], 5870);
    let [quantization, topographic] = ["quantization_error", "topographic_error"]
        .map(|key| summary["som"]["holdout"][key].as_f64().unwrap());
    println!("held-out errors: {quantization:.3}, {topographic:.3}");
    // somoclu, XPySom and MiniSom.
    for peer in [(0.384, 0.099), (0.374, 0.102), (0.539, 0.004)] {
        assert!(quantization < peer.0 || topographic < peer.1, "{quantization}, {topographic}");
    }
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn three_cycles_of_each_model_match_an_independent_numpy_implementation() {
    // From five bins of NUV - i, in the order of `Variant::all`.
    const EXPECTED: [f64; 12] = [
        122127.55276316,
        117445.83705671,
        110778.56957209,
        106907.03393374,
        15681.02237694,
        14277.01690058,
        -2722.66430458,
        -5179.43138461,
        15404.78207474,
        14163.31904321,
        -3717.85029703,
        -6153.09597992,
    ];
    let data = matrix(VIPERS, &vipers_features(), VIPERS_SAMPLE);
    let bin = |row: &[f64]| {
        [1.5005, 2.5005, 3.5005, 4.5005].iter().filter(|&&edge| row[1] >= edge).count() as u16
    };
    let start = [data.iter().map(bin).collect()];
    let fit = |variant| {
        FisherEm { max_iterations: 3, ..FisherEm::new(5, variant) }.fit_from(
            &rows(&data),
            &start,
            &Silent,
        )
    };
    let found: Vec<f64> = Variant::all()
        .into_iter()
        .map(|variant| fit(variant).unwrap().record.log_likelihood)
        .collect();
    println!(
        "largest relative difference: {:e}",
        found.iter().zip(EXPECTED).map(|(a, b)| (a / b - 1.0).abs()).fold(0.0, f64::max)
    );
    assert_close(&found, &EXPECTED, 1e-8);
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn twelve_classes_of_vipers_include_the_broad_line_agn() {
    let folder = Folder::new();
    folder.run(&format!("fem {} -k 12 --model DBk --carry zflg --carry zspec", vipers()));
    let summary = folder.json("galsort-out/summary.json");
    let fit = &summary["fem"][0];
    assert!(
        summary["rows"]["used"] == 14_847
            && fit["converged"] == true
            && fit["log_likelihood"].as_f64() >= Some(215_300.0)
    );
    let [classes, flags, redshifts] =
        ["fem_class", "zflg", "zspec"].map(|name| folder.column("galsort-out/labels.csv", name));
    let describe = |class: i32| {
        let members: Vec<usize> =
            (0..classes.len()).filter(|&i| classes[i] == f64::from(class)).collect();
        let active =
            members.iter().filter(|&&i| flags[i] > 10.0).count() as f64 / members.len() as f64;
        (
            active,
            median(&mut members.iter().map(|&i| redshifts[i]).collect::<Vec<_>>()),
            members.len(),
        )
    };
    let agn = (1..=12).map(describe).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    println!(
        "log-likelihood {}; AGN share, median redshift and size: {agn:?}",
        fit["log_likelihood"]
    );
    assert!(agn.0 >= 0.6 && agn.1 > 1.5);
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn most_galaxies_keep_their_class_with_a_fifth_of_the_entries_hidden() {
    // A unit Gaussian is under this a fifth of the time.
    const FIFTH: f64 = -0.841_621;
    let samples = [
        (matrix(GAMA, &gama_features(), "1"), 0.87),
        (matrix(VIPERS, &vipers_features(), VIPERS_SAMPLE), 0.94),
    ];
    for (data, least) in samples {
        let (folder, draws) = (Folder::new(), gaussian(data.rows(), data.columns(), 1));
        folder.write("t.csv", csv(&data));
        let hidden =
            |i: usize, j: usize| if draws[(i, j)] < FIFTH { f64::NAN } else { data[(i, j)] };
        folder.write("hidden.csv", csv(&Matrix::from_fn(data.rows(), data.columns(), hidden)));
        let features: String =
            ('a'..).take(data.columns()).map(|name| format!(" -f {name}")).collect();
        folder.run(&format!("kmeans t.csv {features} -k 5 --no-report"));
        folder.run("assign galsort-out/kmeans.model hidden.csv --gaps -o assigned.csv");
        folder.run(&format!("kmeans hidden.csv {features} -k 5 --gaps --no-report -o refit"));
        let classes = |table: &str| folder.column(table, "kmeans_class");
        let kept = ["assigned.csv", "refit/labels.csv"]
            .map(|table| agreement(&classes(table), &classes("galsort-out/labels.csv")));
        println!("kept when assigned, and when refitted: {kept:?}");
        assert!(kept[0] >= least);
    }
}
