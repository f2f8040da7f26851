//! Choosing the number of classes, and the evidence for them. Rows are simulated, except in the
//! tests that need real data.

use std::fmt::Write;

use galsort::math::{Matrix, Silent, median};
use galsort::{Recipe, SAMPLE_ROWS};
use galsort_testkit::{assert_close, blobs, gaussian, real_data};
use serde_json::{Value, json};

use crate::support::{Folder, csv};

const TABLE: &str = "t.csv -f a -f b -f c --id id --no-report";

/// What a command printed, with its wrapped lines joined, and its summary.
fn run(folder: &Folder, line: &str) -> (String, Value) {
    let (account, _) = folder.run(&format!("{line} -o out"));
    (account.replace("\n    ", " "), folder.json("out/summary.json"))
}

fn each(list: &Value, key: &str) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|entry| entry[key].as_f64().unwrap()).collect()
}

fn comparison<'a>(summary: &'a Value, first: &str, second: &str) -> &'a Value {
    let mut all = summary["comparisons"].as_array().unwrap().iter();
    all.find(|pair| pair["first"] == first && pair["second"] == second).expect(second)
}

/// Three blobs, with the truth as text in `kind`.
fn named_blobs() -> Folder {
    let (folder, mut text) = (Folder::with_blobs(), String::new());
    let kinds = ["kind"].into_iter().chain(["E", "S0", "Sp"].into_iter().cycle());
    folder
        .text("t.csv")
        .lines()
        .zip(kinds)
        .for_each(|(line, kind)| writeln!(text, "{line},{kind}").unwrap());
    folder.write("t.csv", text);
    folder
}

#[test]
fn a_sweep_finds_the_blobs_says_why_and_saves_every_k() {
    let folder = Folder::with_blobs();
    for (method, reason) in
        [("kmeans", "Chose k = 3: it has the best silhouette"), ("fem", "Chose DBk with K = 3")]
    {
        let (account, summary) = run(&folder, &format!("{method} {TABLE} -k 2..5 --starts 5"));
        assert!(
            account.contains(reason) && account.contains("into 3 groups: [1] [2] [3]"),
            "{account}"
        );
        let selected = &summary["selected"][method];
        assert_eq!(selected["separated_groups"], json!([[1], [2], [3]]));
        assert!(selected["k"] == 3 && selected["at_edge"] == false);
        assert_eq!(each(&selected["classes"], "jaccard"), [1.0; 3]);
        assert_eq!(each(&selected["flow"][1]["classes"], "lineage"), [1.0, 2.0, 3.0]);
        assert_eq!(
            folder.column(&format!("out/tables/{method}_flow.csv"), "rows").iter().sum::<f64>(),
            1800.0
        );
        assert_eq!(
            folder.bytes(&format!("out/models/{method}-k3.model")),
            folder.bytes(&format!("out/{method}.model"))
        );

        folder.run(&format!("assign out/models/{method}-k5.model t.csv -o five.csv"));
        let (account, summary) =
            run(&folder, &format!("{method} {TABLE} -k 2..5 --starts 5 --select 5"));
        assert!(
            account.contains("5 was selected by hand")
                && folder.bytes("five.csv") == folder.bytes("out/labels.csv")
        );
        assert_eq!(summary["selected"][method]["separated_groups"].as_array().unwrap().len(), 3);
        assert!(run(&folder, &format!("{method} {TABLE} -k 2..3")).0.contains("edge of the range"));
    }
}

#[test]
fn one_gaussian_is_called_what_it_is() {
    let folder = Folder::new();
    folder.write("t.csv", csv(&gaussian(1500, 3, 1)));
    let (account, summary) = run(&folder, &format!("fem {TABLE} -k 2..3 --starts 2 --bootstrap 0"));
    assert!(
        summary["null_model"]["preferred"] == true
            && summary["selected"]["fem"]["bootstrap"].is_null()
    );
    assert!(account.contains("One Gaussian is a better model"), "{account}");
    let (account, summary) = run(&folder, &format!("kmeans {TABLE} -k 4 --holdout 0.3"));
    assert!(
        account.contains("No density gap found") && account.contains("not stable"),
        "{account}"
    );
    assert_eq!(summary["selected"]["kmeans"]["separated_groups"], json!([[1, 2, 3, 4]]));
    let [own, held] =
        ["silhouette", "holdout_silhouette"].map(|key| each(&summary["kmeans"], key)[0]);
    assert!(own != held && (own - held).abs() < 0.03);
}

#[test]
fn a_failed_fit_keeps_its_row_with_its_reason() {
    let (folder, rows) = (Folder::new(), Vec::from_iter((0..120).map(|i| i % 12)));
    folder.write("t.csv", csv(&gaussian(12, 3, 1).select_rows(&rows)));
    for (method, figure) in [("kmeans", "inertia"), ("fem", "bic")] {
        let (_, summary) = run(&folder, &format!("{method} {TABLE} -k 2,13"));
        let failed = &summary[method][1];
        assert!(
            failed["failure"].as_str().unwrap().contains("distinct rows")
                && failed[figure].is_null()
        );
        assert!(summary["selected"][method]["k"] == 2 && failed["converged"] == false);
        assert!(folder.text(&format!("out/tables/{method}_sweep.csv")).contains("distinct rows"));
        folder.refuses(&format!("{method} {TABLE} -k 2,13 --select 13"), 1, "distinct rows");
    }
}

#[test]
fn groups_act_as_a_column_and_travel_with_the_model() {
    let folder = named_blobs();
    for method in ["kmeans", "fem"] {
        let options = "-k 3 --order-by a+b/2 --group red=1..2 --compare kind";
        let (_, summary) = run(&folder, &format!("{method} {TABLE} {options}"));
        let labels = folder.text("out/labels.csv");
        let groups: Vec<&str> =
            labels.lines().take(4).map(|line| line.rsplit(',').next().unwrap()).collect();
        assert_eq!(groups, [&format!("{method}_group"), "red", "red", ""]);
        let pair = comparison(&summary, &format!("{method}_group"), "kind");
        assert_eq!(pair["table"]["counts"], json!([[200, 200, 0]]));
        folder.run(&format!("assign out/{method}.model t.csv -o again.csv"));
        assert_eq!(folder.text("again.csv"), labels);
    }
}

#[test]
fn classes_are_described_and_compared_on_the_rows_that_were_fitted() {
    let folder = named_blobs();
    folder.run("fem t.csv -f a -f b -k 3 --no-report -o other");
    let rows = "--where id>30 --holdout 0.2 -k 3 --order-by a+b/2";
    let evidence = "--describe id/2 --compare kind --compare id:0,301,999 --compare-model other/fem.model --without c --without B,c";
    let (account, summary) = run(&folder, &format!("kmeans {TABLE} {rows} {evidence}"));
    let rand =
        |second| comparison(&summary, "kmeans_class", second)["adjusted_rand"].as_f64().unwrap();
    assert_eq!(["kind", "other/fem.model:fem_class", "kmeans without c"].map(rand), [1.0; 3]);
    assert!(
        rand("id").abs() < 0.02
            && rand("kmeans without B, c") < 0.7
            && account.contains("kmeans without c")
    );
    assert_eq!(comparison(&summary, "kmeans_class", "kind")["matching"], json!([1, 2, 3]));

    let [class, held] =
        ["kmeans_class", "held_out"].map(|name| folder.column("out/labels.csv", name));
    let fitted = || (0..600).filter(|&i| class[i] == 2.0 && held[i] == 0.0);
    let (b, table) = (folder.column("t.csv", "b"), &summary["class_tables"][0]);
    let expected = [
        median(&mut Vec::from_iter(fitted().map(|i| b[i]))),
        median(&mut Vec::from_iter(fitted().map(|i| (i + 1) as f64 / 2.0))),
    ];
    assert_close(
        &[1, 3].map(|column| each(&table["columns"][column]["by_class"], "median")[1]),
        &expected,
        1e-12,
    );
    assert_eq!(table["rows"][1], fitted().count());

    let first = folder.listing("out");
    folder.run("run out/recipe.toml --threads 3");
    assert!(first == folder.listing("out"));
}

#[test]
fn a_map_shows_labels_and_what_a_second_catalogue_adds() {
    let folder = named_blobs();
    // Halfway between two blobs, where the map has cells but training has no rows.
    folder.write("second.csv", "a,b,c\n5,5,0\n5,5,0\n10,0,0\n,1,1\n");
    let (_, summary) = run(
        &folder,
        &format!("som {TABLE} --size 9x9 --compare kind --describe id --coverage second.csv"),
    );
    let (label, coverage) = (&summary["som"]["labels"][0], &summary["som"]["coverage"]);
    assert!(label["labelling"] == "kind" && label["purity"] == 1.0);
    assert_eq!(each(&label["classes"], "coherence"), [1.0; 3]);
    assert!(coverage["rows"] == 3 && coverage["uncovered_rows"] == 2, "{coverage}");
    assert!(summary["notices"].to_string().contains("second catalogue: 1 of 4 rows left out"));
    let [rows, means] =
        ["rows", "mean(id)"].map(|name| folder.column("out/tables/som_cells.csv", name));
    let total =
        rows.iter().zip(means).filter(|(rows, _)| **rows > 0.0).map(|(rows, mean)| rows * mean);
    assert_close(&[total.sum()], &[300.0 * 601.0], 1e-12);
}

#[test]
fn evidence_for_many_rows_comes_from_a_sample_that_keeps_its_columns_in_step() {
    let (folder, data) = (Folder::new(), blobs(SAMPLE_ROWS + 9000, 2, 2, 12.0, 1));
    folder.write("t.csv", csv(&data));
    let text = "input = { tables = ['t.csv'], where = 'id > 1000' }\nfeatures.values = ['a', 'b']\n\
        kmeans = { k = 2, starts = 2 }\noutput = { report = false, memory = '1M' }\n\
        evidence = { bootstrap = 1, describe = ['2 * a'], compare = ['id / 2 == floor(id / 2)'] }";
    folder.write("r.toml", text);
    let outcome = Recipe::open(&folder.path("r.toml")).unwrap().run(&Silent).unwrap();
    let (summary, sample) = (outcome.summary, outcome.sample);
    let halves: Vec<f64> = sample.described[0].values.iter().map(|value| value / 2.0).collect();
    assert_eq!((halves.len(), summary.comparisons[0].agreement.adjusted_rand), (SAMPLE_ROWS, 1.0));
    assert_close(&halves, &sample.features[0].values, 1e-12);
    let scaled = sample.scaled(&outcome.models[0].preprocessing.scaling).unwrap();
    assert!(outcome.models[0].method.partition(scaled.rows()).unwrap() == sample.kmeans[0]);
    assert!(summary.kmeans[0].silhouette_error > Some(0.0));
    assert!(
        summary
            .notices
            .iter()
            .any(|notice| notice.starts_with("silhouettes come from a seeded sample"))
    );
}

#[test]
fn spectra_are_stacked_by_class_group_and_bin() {
    let (folder, templates) = (Folder::new(), galsort::astro::sdss_composites());
    for (name, template) in [("early", 0), ("late", 4)] {
        let (spectrum, mut text) = (&templates[template].spectrum, "wave_vac,flux\n".to_owned());
        for (wavelength, flux) in spectrum.wavelength().iter().zip(spectrum.flux()).take(2900) {
            writeln!(text, "{wavelength},{flux}").unwrap();
        }
        folder.write(&format!("survey/{name}.csv"), text);
    }
    let (data, mut list) = (blobs(60, 2, 2, 12.0, 1), "id,a,b,path\n".to_owned());
    for (i, row) in data.iter().enumerate() {
        let path = if i == 59 { "" } else { ["early.csv", "late.csv"][i % 2] };
        writeln!(list, "{i},{},{},{path}", row[0], row[1]).unwrap();
    }
    folder.write("survey/list.csv", list);
    let stacks = |settings: &str| {
        let fit = "input = { tables = ['survey/list.csv'], where = 'id > 3' }\nfeatures.values = ['a', 'b']\n\
            fem = { k = 2, groups.red = 1 }\noutput.report = false\n[stack]\nspectrum = 'path'\nredshift = '0'";
        folder.write("r.toml", format!("{fit}\nmethod.bootstrap = 0\n{settings}"));
        let (_, summary) = run(&folder, "run r.toml");
        let line =
            |stack: &Value| format!("{}: {}", stack["group"].as_str().unwrap(), stack["spectra"]);
        (summary["stacks"].as_array().unwrap().iter().map(line).collect::<Vec<_>>(), summary)
    };
    let (groups, summary) = stacks("secure = true");
    assert_eq!(groups, ["1: 28", "2: 27"]);
    let breaks = each(&summary["stacks"], "d4000n");
    assert!(
        breaks[0] > 1.7 && breaks[1] < 1.3 && folder.path("out/stacks/1.fits").exists(),
        "{breaks:?}"
    );
    assert!(
        summary["notices"].to_string().contains("1 classified rows left out: no spectrum is named")
    );
    let (groups, _) = stacks("of = 'fem_group'\nby = [{ value = 'id', edges = [0, 10, 20] }]");
    assert_eq!(groups, ["red, 0<=id<10: 3", "red, 10<=id<20: 5"]);
}

#[test]
fn the_criterion_and_the_cross_check_follow_their_options() {
    let (folder, data) = (Folder::new(), blobs(3000, 3, 2, 1.4, 1));
    folder.write(
        "t.csv",
        csv(&Matrix::from_fn(3000, 3, |i, j| {
            data[(i, j)] + 30.0 * f64::from(j == 2 && i % 5 == 0 && i % 2 == 0)
        })),
    );
    let k = |criterion: &str| {
        let options =
            format!("-k 2..3 --scale none --starts 2 --bootstrap 0 --criterion {criterion}");
        run(&folder, &format!("fem {TABLE} {options}")).1["selected"]["fem"]["k"].clone()
    };
    assert_eq!([k("bic"), k("icl")], [3, 2]);
    let noise = |options: &str| {
        let (_, summary) =
            run(&folder, &format!("kmeans {TABLE} -k 2 --starts 2 --bootstrap 0 {options}"));
        summary["selected"]["kmeans"]["dbscan"]["noise"].clone()
    };
    assert_eq!([noise("--dbscan-radius 99"), noise("--dbscan-min-rows 3001")], [0, 3000]);
}

#[test]
fn the_manuals_recipe_sections_are_valid() {
    let page = include_str!("../../docs/choosing-k.md");
    let sections = page.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
    let text = format!("features.values = ['M_FUV', 'M_NUV', 'M_u', 'zspec']\n{sections}");
    Recipe::parse(&text, "the manual".as_ref()).unwrap().check().unwrap();
}

#[test]
fn mistakes_in_the_evidence_are_named() {
    let folder = named_blobs();
    folder.run(&format!("som {TABLE} --size 3x3 -o map"));
    for (options, code, words) in [
        ("-k 2..3 --group red=1", 2, "single k, or select one"),
        ("-k 3 --group red=4", 2, "does not have"),
        ("-k 3 --group red=1,2 --group blue=2", 2, "in two groups"),
        ("-k 3 --group red=1 --group red=2", 2, "named twice"),
        ("--without d", 2, "no feature is d"),
        ("--without a,b,c", 2, "must keep a feature"),
        ("--dbscan-radius 0", 2, "over 0"),
        ("--describe knid", 1, "kind"),
        ("--compare id", 1, "600 distinct values"),
        ("--compare-model map/som.model", 1, "a map has no classes"),
    ] {
        folder.refuses(&format!("kmeans {TABLE} {options}"), code, words);
    }
    for (section, words) in [
        ("coverage.tables = ['t.csv']", "add a [som] section"),
        ("stack = { spectrum = 'kind', of = 'fem_class' }", "whichever the run makes"),
        ("stack = { spectrum = 'kind', secure = true }", "only Fisher-EM"),
    ] {
        folder.write(
            "r.toml",
            format!("input.tables = ['t.csv']\nfeatures.values = ['a']\nkmeans.k = 2\n{section}"),
        );
        folder.refuses("run r.toml", 1, words);
    }
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn gama_has_turners_six_classes_and_no_density_gap() {
    let (account, summary) = run(&Folder::new(), &format!("kmeans {}", crate::real_data::gama()));
    assert!(
        account.contains("Chose k = 6") && account.contains("No density gap found"),
        "{account}"
    );
    assert_close(
        &each(&summary["kmeans"], "silhouette")[..5],
        &[0.400, 0.263, 0.235, 0.240, 0.230],
        0.002,
    );
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn sdss_colour_classes_stack_into_a_strong_and_a_weak_break() {
    let folder = Folder::new();
    let recipe = format!(
        "input.tables = ['{}']\nkmeans.k = 2\noutput.report = false\nstack = {{ spectrum = 'file', redshift = 'z' }}\n\
        features.values = ['log10(spectroflux_r / spectroflux_g)', 'log10(spectroflux_i / spectroflux_r)']",
        real_data("spectra/sdss_catalogue.csv").display()
    );
    folder.write("r.toml", recipe);
    let (_, summary) = run(&folder, "run r.toml");
    assert_eq!(each(&summary["stacks"], "spectra").iter().sum::<f64>(), 249.0);
    let breaks = each(&summary["stacks"], "d4000n");
    assert!(breaks[0] > breaks[1] + 0.2, "{breaks:?}");
}
