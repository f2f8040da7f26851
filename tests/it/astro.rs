//! The astronomy commands, on simulated galaxies.

use std::fmt::Write;

use galsort::astro::{SpectrumRow, StackSettings, sdss_composites, stack_rows};
use galsort::io::OutputDir;
use galsort::math::Silent;

use crate::support::Folder;

/// A folder whose `survey/list.csv` names six simulated spectra: an early and a late type at three redshifts each.
fn survey() -> Folder {
    let (folder, templates) = (Folder::new(), sdss_composites());
    let mut list = "id,path,class,z\n".to_owned();
    for (id, (template, class)) in (1..).zip([(0, 10), (4, 2)].repeat(3)) {
        let (spectrum, z) = (&templates[template].spectrum, f64::from(id) / 10.0);
        let mut text = "wave_vac,flux,error\n".to_owned();
        for (wavelength, flux) in spectrum.wavelength().iter().zip(spectrum.flux()).take(2900) {
            writeln!(text, "{},{},0.1", wavelength * (1.0 + z), flux * f64::from(id)).unwrap();
        }
        folder.write(&format!("survey/spectra/{id}.csv"), text);
        writeln!(list, "{id},spectra/{id}.csv,{class},{z}").unwrap();
    }
    folder.write("survey/list.csv", list);
    folder
}

const LIST: &str = "survey/list.csv --spectrum path --redshift z";

fn groups(folder: &Folder, output: &str) -> Vec<String> {
    let summary = folder.json(&format!("{output}/summary.json"));
    summary["stacks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stack| format!("{}: {}", stack["group"].as_str().unwrap(), stack["spectra"]))
        .collect()
}

#[test]
fn stacks_can_be_measured_and_matched() {
    let folder = survey();
    folder.run(&format!("stack {LIST} --by class -o out"));
    assert_eq!(groups(&folder, "out"), ["2: 3", "10: 3"]);
    folder.run(&format!("measure {LIST} -o single.fits"));
    folder.run("measure out/stacks.csv --spectrum file -o stacked.csv");
    let [single, stacked] =
        ["single.fits", "stacked.csv"].map(|table| folder.column(table, "d4000n"));
    assert!(
        (stacked[0] - single[1]).abs() < 0.003 && (stacked[1] - single[0]).abs() < 0.003,
        "{stacked:?} {single:?}"
    );
    assert_eq!(
        folder.json("out/summary.json")["stacks"][1]["d4000n"].as_f64().unwrap() as f32,
        stacked[1] as f32
    );
    assert!(folder.column("single.fits", "ew_halpha")[1] < -30.0);

    let (printed, _) = folder.run("match out/stacks/2.fits out/stacks/10.fits -o ranked.csv");
    let best: Vec<_> = printed.split("\n\n").map(|one| one.lines().nth(2).unwrap()).collect();
    assert!(best[0].contains("late type") && best[1].contains("early type"), "{printed}");
    assert_eq!(folder.column("ranked.csv", "rank"), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].repeat(2));
}

#[test]
fn groups_are_bins_expressions_or_both() {
    let folder = survey();
    let (_, notices) = folder.run(&format!("stack {LIST} --by z:0.1,0.3,0.6 --by class -o out"));
    assert_eq!(
        groups(&folder, "out"),
        ["0.1<=z<0.3, 2: 1", "0.1<=z<0.3, 10: 1", "0.3<=z<0.6, 2: 1", "0.3<=z<0.6, 10: 2"]
    );
    assert!(notices.contains("1 of 6 rows left out: in no group"), "{notices}");
    folder.run(&format!("stack {LIST} --by 'floor(id / 3) * 0.1 * 3' --where 'id < 6' -o out"));
    assert_eq!(groups(&folder, "out"), ["0: 2", "0.3: 3"]);
    assert_eq!(folder.listing("out/stacks").len(), 2, "the earlier stacks are gone");
}

#[test]
fn paths_are_relative_to_the_table_that_holds_them() {
    let folder = survey();
    folder.write("run/labels.csv", "id,kind\n1,../Odd\n2,../odd\n3,../Odd\n");
    folder.run("stack run/labels.csv --join survey/list.csv --on id --spectrum path --redshift z --by kind -o out");
    assert_eq!(groups(&folder, "out"), ["../Odd: 2", "../odd: 1"]);
    assert_eq!(
        folder.listing("out/stacks").into_iter().map(|file| file.0).collect::<Vec<_>>(),
        ["_Odd.fits", "_odd_2.fits"]
    );
    folder.write("more.csv", "path,z\nsurvey/spectra/1.csv,0.1\n");
    folder.run(&format!("stack more.csv {LIST} -o out"));
    assert_eq!(groups(&folder, "out"), ["all: 7"]);
}

#[test]
fn a_bad_file_is_listed_and_the_rest_go_on() {
    let folder = survey();
    folder.write("survey/spectra/2.csv", "wave,flux\n4000,1\n4002,1\n4001,1\n");
    std::fs::remove_file(folder.path("survey/spectra/3.csv")).unwrap();
    folder.run(&format!("stack {LIST} --null z=0.6 -o out"));
    assert_eq!(groups(&folder, "out"), ["all: 3"]);
    assert_eq!(folder.column("out/left_out.csv", "row"), [2.0, 3.0, 6.0]);
    let listed = folder.text("out/left_out.csv");
    assert!(
        ["pixel 3", "cannot read", "redshift missing"].iter().all(|reason| listed.contains(reason)),
        "{listed}"
    );
    folder.run(&format!("measure {LIST} --id id -o indices.csv"));
    assert_eq!(
        folder
            .column("indices.csv", "d4000n")
            .iter()
            .map(|value| value.is_nan())
            .collect::<Vec<_>>(),
        [false, true, true, false, false, false]
    );
    folder.run(&format!("match {LIST} --id id -o ranked.csv"));
    assert_eq!(folder.column("ranked.csv", "id")[5..9], [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn every_stack_option_has_an_effect_and_threads_have_none() {
    let folder = survey();
    let stack = |options: &str| {
        folder.run(&format!("stack {LIST} {options} -o out"));
        folder.bytes("out/stacks/all.fits")
    };
    let plain = stack("--threads 1");
    assert!(plain == stack("--threads 3"));
    for option in [
        "--combine median",
        "--combine weighted",
        "--window 5000..5500",
        "--no-normalise",
        "--range 3800..5000",
        "--step 3",
        "--bootstrap 0",
        "--seed 1",
    ] {
        assert!(plain != stack(option), "{option}");
    }
}

#[test]
fn a_search_finds_the_redshift_among_the_users_templates() {
    let folder = survey();
    folder.run(&format!("stack {LIST} --by class -o out"));
    let (printed, _) = folder.run("match survey/spectra/2.csv --templates out/stacks --search 0.15..0.25 --search-step 0.005 -o all.csv");
    assert!(printed.lines().nth(2).unwrap().ends_with("0.2000  2"), "{printed}");
    assert_eq!(folder.column("all.csv", "trial_redshift").len(), 2 * 21);
}

#[test]
fn the_angles_separate_early_from_late_types() {
    let folder = survey();
    folder.run(&format!("stack {LIST} --by class -o stacks"));
    folder.write(
        "survey/list.csv",
        folder.text("survey/list.csv") + "7,spectra/2.csv,2,0.201\n8,none.csv,2,0.1\n",
    );
    folder.run(&format!("pca {LIST} --templates stacks/stacks -o out"));
    let (phi, templates) =
        (folder.column("out/angles.csv", "phi"), folder.column("out/template_angles.csv", "phi"));
    assert!(phi[0] < 0.0 && phi[1] > 0.0 && phi[7].is_nan(), "{phi:?}");
    assert!(
        (templates[0] - phi[0]).abs() < 0.01 && (templates[1] - phi[1]).abs() < 0.03,
        "{templates:?} {phi:?}"
    );
    assert_eq!(folder.column("out/eigenspectra.csv", "e3").len(), 901);
}

#[test]
fn spectra_are_never_overwritten_and_mistakes_are_named() {
    let folder = survey();
    folder.run(&format!("stack {LIST} -o out"));
    folder.refuses(
        &format!("measure {LIST} --where 'id > 1' -o survey/spectra/1.csv"),
        1,
        "is an input",
    );
    folder.refuses(
        "match out/stacks --templates survey/spectra -o survey/spectra/1.csv",
        1,
        "is an input",
    );
    folder.refuses("stack out/stacks -o out", 1, "is an input");
    folder.refuses("stack survey/spectra", 1, "states no redshift");
    folder.refuses("stack survey/list.csv --redshift z", 1, "name the column of their paths");
    folder.refuses(&format!("stack {LIST} --by z:0.3,0.1"), 2, "rising");
    folder.refuses(&format!("stack {LIST} --range 5000..6000"), 2, "normalisation window");
    folder.refuses(&format!("stack {LIST} --step 0"), 2, "pixel size");
    folder.refuses(&format!("match {LIST} --range 100..200"), 1, "no template shares");
    folder.refuses(&format!("pca {LIST} --components 7"), 1, "7 components");
}

#[test]
fn a_cut_classifies_marks_and_lists() {
    let folder = Folder::new();
    folder
        .write("t.csv", "id,x,y,z\na,1,1.5,0.7\nb,1,1.5,0.2\nc,1,1.5,2.5\nd,,1.5,0.7\ne,1,1.5,\n");
    folder.run("cut t.csv --id id --cut uvj-williams09 -x x -y y --redshift z -o uvj.csv");
    let expected = "id,status,cut_class\na,ok,quiescent\nb,ok,star-forming\nc,outside the cut's redshift range,\nd,x or y missing,\ne,redshift missing,\n";
    assert_eq!(folder.text("uvj.csv").replace('"', ""), expected);
    let (sizes, _) =
        folder.run("cut t.csv --lower -1,2 --upper 0,1.4 --offset 0.2 -x x -y y -o own.csv");
    assert_eq!(sizes.trim(), "4  green");
    folder.run(
        "cut t.csv --cut main-sequence-whitaker12 -x 10.5*x -y y --redshift z -o sequence.csv",
    );
    assert!((folder.column("sequence.csv", "cut_distance")[0] - (1.5 - 1.0849)).abs() < 1e-9);
    let (_, notices) = folder.run("cut t.csv --cut nuvrk-davidzon16 -x x -y y -o nuvrk.csv");
    assert!(notices.contains("could not verify") && notices.contains("not checked"), "{notices}");

    folder.refuses("cut t.csv --cut uvj-williams09 -x x -y y -o o.csv", 2, "needs a redshift");
    folder.refuses("cut t.csv --cut green-nuvr-salim14 -x x -y y -o o.csv", 2, "does not use x");
    folder.refuses(
        "cut t.csv --cut bpt-blue -x x -y y --h0 60 -o o.csv",
        2,
        "does not use a cosmology",
    );
    folder.refuses("cut t.csv --cut uvj -x x -y y -o o.csv", 2, "uvj-williams09");
    let (list, _) = folder.run("cut --list");
    assert!(
        list.contains("Moutard") && list.contains("0.2 to 1.5") && list.contains("unverified"),
        "{list}"
    );
}

#[test]
fn rest_frame_magnitudes_follow_the_cosmology_and_the_users_curves() {
    let folder = Folder::new();
    folder.write(
        "t.csv",
        "z,u,g,r,i\n0.0001,19,17.5,16.7,16.3\n0.1,99,17.5,16.7,16.3\n-1,19,17.5,16.7,16.3\n",
    );
    folder.write("box.txt", "5500 0\n5600 1\n6800 1\n6900 0\n");
    let bands = "t.csv --redshift z -b sdss_u=u,0.05 -b sdss_g=g,0.02 -b sdss_i=i,0.02";
    let (_, notices) = folder.run(&format!("restframe {bands} -b sdss_r=r,0.02 -o a.fits"));
    assert!(
        notices.contains("1 of 3 rows are fitted without")
            && notices.contains("1 of 3 rows left out"),
        "{notices}"
    );
    // So near, there is no K-correction, and the distance is cz / H0.
    let expected = 16.7 - 5.0 * (29.979_245_8_f64 / 70.0).log10() - 25.0;
    assert!((folder.column("a.fits", "M_r")[0] - expected).abs() < 0.001);
    assert_eq!(folder.column("a.fits", "bands")[..2], [4.0, 3.0]);
    folder
        .run(&format!("restframe {bands} -b box.txt=r,0.02 --rest box=box.txt --h0 700 -o b.csv"));
    assert!((folder.column("b.csv", "M_box")[0] - (expected + 5.0)).abs() < 0.001);

    folder.refuses(&format!("restframe {bands} -b sdss_q=r,0.1 -o c.csv"), 2, "no built-in filter");
    folder.refuses("restframe t.csv --redshift z -b sdss_u=u,0.05 -o c.csv", 2, "at least 3");
    assert!(folder.run("restframe --list").0.contains("sdss_u sdss_g"));
}

#[test]
fn a_program_can_stack_by_its_own_labels() {
    let folder = survey();
    let row = |id: u8| {
        let path = folder.path(&format!("survey/spectra/{id}.csv"));
        (
            SpectrumRow { row: id.into(), path, redshift: Some(f64::from(id) / 10.0) },
            if id.is_multiple_of(2) { "2" } else { "10" }.to_owned(),
        )
    };
    let mut output =
        OutputDir::begin(&folder.path("own"), &[folder.path("survey/list.csv")]).unwrap();
    let stacks =
        stack_rows((1..=7).map(row), &StackSettings::default(), &mut output, &Silent).unwrap();
    output.commit().unwrap();
    assert_eq!((stacks.report.rows.read, stacks.report.rows.used), (7, 6));
    folder.run(&format!("stack {LIST} --by class -o out"));
    assert!(folder.listing("own/stacks") == folder.listing("out/stacks"));
}
