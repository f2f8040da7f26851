//! From a table to labels, models and back, on simulated rows.

use galsort::math::Matrix;
use galsort::{Model, Recipe};
use galsort_testkit::{assert_close, blobs, gaussian, repeated};

use crate::support::{Folder, csv};

const TABLE: &str = "t.csv -f a -f b -f c --id id --no-report";
const METHODS: [(&str, &str); 3] = [
    ("kmeans", "-k 3 --starts 4"),
    ("som", "--size 7x4 --grid hex --torus --epochs 5"),
    ("fem", "-k 3 --starts 2"),
];

#[test]
fn the_demo_runs_all_three_models_on_real_galaxies() {
    let folder = Folder::new();
    let (account, _) = folder.run("demo");
    assert!(
        ["k-means", "Self-organising map", "Fisher-EM"]
            .iter()
            .all(|method| account.contains(method)),
        "{account}"
    );
    let summary = folder.json("galsort-demo/summary.json");
    assert!(summary["rows"]["read"] == 10_000 && summary["rows"]["used"].as_u64() > Some(9_800));
    let model = Model::open(&folder.path("galsort-demo/kmeans.model")).unwrap();
    let u_minus_r: Vec<f64> = model.centres().iter().map(|centre| centre[0]).collect();
    assert!(u_minus_r[0] > 2.2 && u_minus_r[u_minus_r.len() - 1] < 2.0, "{u_minus_r:?}");
}

#[test]
fn blobs_are_found_and_numbered_by_descending_median() {
    let folder = Folder::with_blobs();
    for method in ["kmeans", "fem"] {
        for (order, classes) in [("a+b/2", [1.0, 2.0, 3.0]), ("c+b/2", [3.0, 2.0, 1.0])] {
            folder.run(&format!("{method} {TABLE} -k 3 --order-by {order}"));
            assert_eq!(
                folder.column("galsort-out/labels.csv", &format!("{method}_class")),
                classes.repeat(200)
            );
        }
    }
    let heading = "id,status,fem_class,fem_probability,fem_second_class,fem_second_probability,fem_secure\n1,ok,3,";
    assert!(folder.text("galsort-out/labels.csv").starts_with(heading));
}

#[test]
fn threads_change_no_byte_and_assign_repeats_the_labels() {
    let folder = Folder::new();
    folder.write("t.csv", csv(&blobs(9000, 3, 3, 2.0, 1)));
    for (method, options) in METHODS {
        for threads in [1, 2, 7] {
            folder.run(&format!("{method} {TABLE} {options} --threads {threads} -o {threads}"));
        }
        assert!(
            folder.listing("1") == folder.listing("2")
                && folder.listing("1") == folder.listing("7"),
            "{method}"
        );
        folder.run(&format!("assign 1/{method}.model t.csv -o again.csv"));
        assert!(folder.bytes("again.csv") == folder.bytes("1/labels.csv"), "{method}");
    }
}

#[test]
fn a_model_survives_save_and_load_and_describes_itself() {
    let folder = Folder::with_blobs();
    for (method, options) in METHODS {
        folder.run(&format!(
            "{method} {TABLE} {options} --null a=-5 --scale robust --gaps --where id>3"
        ));
        let mut recipe = Recipe::open(&folder.path("galsort-out/recipe.toml")).unwrap();
        recipe.output.dir = folder.path("again");
        let fitted = recipe.run(&galsort::math::Silent).unwrap().models.remove(0);
        let file = format!("galsort-out/{method}.model");
        assert_eq!(Model::open(&folder.path(&file)).unwrap(), fitted);
        let described: serde_json::Value =
            serde_json::from_str(&folder.run(&format!("inspect {file} --json")).0).unwrap();
        assert!(described["method"] == method && described["nulls"]["columns"]["a"][0] == -5.0);
        assert!(folder.run(&format!("inspect {file}")).0.contains("Features: a, b, c"));
    }
}

#[test]
fn the_written_recipe_repeats_the_run_in_place_and_elsewhere() {
    let folder = Folder::with_blobs();
    for (method, options) in METHODS {
        folder.run(&format!(
            "{method} {TABLE} {options} --seed 5 --holdout 0.25 --weight id -o runs/a"
        ));
        let first = folder.listing("runs/a");
        folder.run("run runs/a/recipe.toml");
        folder.run("run runs/a/recipe.toml -o runs/b");
        assert!(first == folder.listing("runs/a") && first == folder.listing("runs/b"), "{method}");
    }
    let rows = &folder.json("runs/a/summary.json")["rows"];
    assert!(rows["used"] == 600 && rows["fitted"] == 450 && rows["held_out"] == 150);
    assert_eq!(folder.column("runs/a/labels.csv", "held_out").iter().sum::<f64>(), 150.0);

    let edited = folder.text("runs/a/recipe.toml").replace("seed = 5", "seed = 6 # mine");
    folder.write("runs/a/recipe.toml", &edited);
    folder.run("run runs/a/recipe.toml");
    assert_eq!(folder.text("runs/a/recipe.toml"), edited);
    assert!(folder.text("runs/a/recipe-resolved.toml").contains("seed = 6\n"));
}

#[test]
fn counts_fit_like_repeated_rows_and_other_weights_have_no_unit() {
    let (folder, data) = (Folder::new(), blobs(300, 3, 3, 4.0, 1));
    let (weights, copies) = repeated(&data, 1);
    folder.write(
        "t.csv",
        csv(&Matrix::from_fn(300, 4, |i, j| if j < 3 { data[(i, j)] } else { weights[i] })),
    );
    folder.write("copies.csv", csv(&copies));
    let bic = |table: &str| {
        folder.run(&format!("fem {table} -f a -f b -f c -k 3 --no-report"));
        folder.json("galsort-out/summary.json")["fem"][0]["bic"].as_f64().unwrap()
    };
    assert_close(&[bic("t.csv --weight d --weight-counts")], &[bic("copies.csv")], 1e-9);
    assert_close(&[bic("t.csv --weight d*1000")], &[bic("t.csv --weight d")], 1e-9);
    assert!((bic("t.csv --weight d") / bic("copies.csv") - 0.5).abs() < 0.1);
}

#[test]
fn weights_describe_classes_and_cells_as_repeated_rows_do() {
    let (folder, data) = (Folder::new(), galsort_testkit::blobs(300, 3, 3, 10.0, 1));
    let (weights, copies) = repeated(&data, 1);
    let weighted = Matrix::from_fn(300, 4, |i, j| if j < 3 { data[(i, j)] } else { weights[i] });
    folder.write("t.csv", csv(&weighted));
    folder.write("copies.csv", csv(&copies));
    let classes = (&["share", "mean", "median", "nmad"][..], "kmeans -k 3", "class_table");
    let cells = (&["mean(a)", "median(b)"][..], "som --size 1x1", "som_cells");
    for (columns, command, table) in [classes, cells] {
        let (account, _) =
            folder.run(&format!("{command} t.csv -f a -f b -f c --weight d/7 -o weighted"));
        assert_eq!(account.contains("by weight"), table == "class_table", "{account}");
        folder.run(&format!("{command} copies.csv -f a -f b -f c -o copies"));
        for column in columns {
            let of = |run| folder.column(&format!("{run}/tables/{table}.csv"), column);
            assert_close(&of("weighted"), &of("copies"), 1e-9);
        }
    }
}

#[test]
fn every_option_of_a_model_has_an_effect() {
    let folder = Folder::new();
    let tilt = gaussian(4, 4, 2);
    folder
        .write("t.csv", csv(&galsort::math::product(blobs(400, 4, 4, 2.5, 1).view(), tilt.view())));
    let cases: [(&str, &[&str]); 4] = [
        (
            "kmeans -k 7",
            &[
                "--starts 1",
                "--max-iterations 1",
                "--tolerance 0.1",
                "--scale robust",
                "--scale none",
                "--weight id",
                "--holdout 0.5",
                "--where id>9",
                "--order-by b",
            ],
        ),
        (
            "som --size 6x4",
            &[
                "--grid hex",
                "--torus",
                "--epochs 3",
                "--rule online",
                "--start random",
                "--sigma 3,2",
            ],
        ),
        ("som --size 6x4 --rule online", &["--rate 0.2,0.1", "--seed 1"]),
        (
            "fem -k 3 --starts 2",
            &[
                "--model AB",
                "--f-step svd",
                "--dimension 1",
                "--guard always",
                "--max-iterations 2",
                "--tolerance 0.1",
                "--floor 0.5",
                "--secure 0.99,0.01",
            ],
        ),
    ];
    for (command, options) in cases {
        let labels = |option: &str| {
            folder.run(&format!("{command} {TABLE} -f d {option}"));
            folder.bytes("galsort-out/labels.csv")
        };
        let usual = labels("");
        options.iter().for_each(|option| assert!(labels(option) != usual, "{command} {option}"));
    }
}

#[test]
fn fisher_em_says_which_features_it_drops() {
    let folder = Folder::with_blobs();
    let (_, notices) = folder.run(&format!("fem {TABLE} -f a-b -f 0*a+1 -k 3"));
    assert!(notices.contains("drops a-b") && notices.contains("drops 0*a+1"), "{notices}");
}
