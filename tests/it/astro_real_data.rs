//! The astronomy commands on survey data, against other programs' results.

use std::collections::HashMap;

use galsort_testkit::real_data;

use crate::support::Folder;

fn path(file: &str) -> String {
    real_data(file).display().to_string()
}

fn sdss() -> String {
    format!("'{}' --spectrum file --redshift z", path("spectra/sdss_catalogue.csv"))
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn sdss_stacks_have_the_expected_breaks_and_atlas_types() {
    let folder = Folder::new();
    folder.run(&format!("stack {} --by sample -o out", sdss()));
    let stacks = &folder.json("out/summary.json")["stacks"];
    for (i, (group, spectra, d4000n, tolerance)) in
        [("passive", 149, 1.88, 0.02), ("starforming", 100, 1.32, 0.01)].into_iter().enumerate()
    {
        assert!(stacks[i]["group"] == group && stacks[i]["spectra"] == spectra, "{stacks}");
        assert!((stacks[i]["d4000n"].as_f64().unwrap() - d4000n).abs() <= tolerance, "{stacks}");
    }
    let top_three = |group: &str| -> Vec<String> {
        let atlas = path("spectra/kennicutt1992");
        let (printed, _) = folder.run(&format!(
            "match out/stacks/{group}.fits --templates '{atlas}' --range 3800..5500"
        ));
        printed.lines().skip(2).take(3).map(str::to_owned).collect()
    };
    let (passive, star_forming) = (top_three("passive"), top_three("starforming"));
    assert!(
        (passive[0].contains("(E") || passive[0].contains("(S0"))
            && passive.concat().contains("NGC 3379"),
        "{passive:?}"
    );
    assert!(star_forming.concat().contains("NGC 2798"), "{star_forming:?}");
}

/// Spearman's coefficient of pairs, with tied values sharing their mean rank.
fn rank_correlation(pairs: &[[f64; 2]]) -> f64 {
    let centred_rank = |side: usize, value: f64| {
        pairs.iter().map(|other| value.total_cmp(&other[side]) as i8 as f64).sum::<f64>()
    };
    let ranks: Vec<[f64; 2]> =
        pairs.iter().map(|pair| [0, 1].map(|side| centred_rank(side, pair[side]))).collect();
    let product = |a: usize, b: usize| ranks.iter().map(|rank| rank[a] * rank[b]).sum::<f64>();
    product(0, 1) / (product(0, 0) * product(1, 1)).sqrt()
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn equivalent_widths_rank_like_the_sdss_pipelines() {
    let folder = Folder::new();
    folder.run(&format!("measure {} -o indices.csv", sdss()));
    let lines = [
        ("ew_halpha", &["halpha_ew"][..], 0.93),
        ("ew_oii", &["oii3726_ew", "oii3729_ew"], 0.93),
        ("ew_oiii", &["oiii5007_ew"], 0.88),
    ];
    for (ours, theirs, least) in lines {
        let theirs: Vec<_> = theirs
            .iter()
            .map(|name| folder.column(&path("spectra/sdss_catalogue.csv"), name))
            .collect();
        let pair =
            |(row, width): (usize, f64)| [-width, theirs.iter().map(|column| column[row]).sum()];
        let pairs: Vec<_> = folder
            .column("indices.csv", ours)
            .into_iter()
            .enumerate()
            .map(pair)
            .filter(|pair| pair[0].is_finite())
            .collect();
        assert!(
            pairs.len() >= 245 && rank_correlation(&pairs) > least,
            "{ours}: {} of {}",
            rank_correlation(&pairs),
            pairs.len()
        );
    }
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn vipers_magnitudes_agree_with_kcorrect_and_feed_fisher_em() {
    let (folder, photometry) =
        (Folder::new(), path("catalogues/vipers_w4/W4_PHOT-SPEC_MATCH_PDR.txt"));
    let filters = ["megacam_u", "megacam_g", "megacam_r", "megacam_i", "megacam_z", "wircam_Ks"];
    let bands: String = (4..)
        .zip(filters)
        .map(|(n, filter)| format!(" -b {filter}=col{},col{}", 2 * n, 2 * n + 1))
        .collect();
    folder.run(&format!(
        "restframe '{photometry}' --id col1 --carry col6 --redshift col5 {bands} -o rest.fits"
    ));

    let oracle = path("catalogues/vipers_w4/restframe_kcorrect.csv");
    let rows: HashMap<u64, usize> =
        folder.column(&photometry, "col1").into_iter().map(|id| id as u64).zip(0..).collect();
    let rows: Vec<usize> =
        folder.column(&oracle, "num").into_iter().map(|id| rows[&(id as u64)]).collect();
    for name in "M_FUV M_NUV M_u M_g M_r M_i M_z M_B M_V M_J M_H M_Ks M_Ujohnson logmstar logssfr"
        .split(' ')
    {
        let (found, expected) = (folder.column("rest.fits", name), folder.column(&oracle, name));
        let close = rows
            .iter()
            .zip(expected)
            .filter(|&(&row, expected)| (found[row] - expected).abs() <= 0.01)
            .count();
        assert!(100 * close >= 99 * rows.len(), "{name}: {close} of {}", rows.len());
    }

    let colours: String =
        "FUV NUV u g r z B V J H Ks".split(' ').map(|band| format!(" -f M_{band}-M_i")).collect();
    let secure = "(floor(col6) == 3 || floor(col6) == 4) && redshift > 0.4 || floor(col6) == 13 || floor(col6) == 14";
    folder.run(&format!("fem rest.fits {colours} -f redshift --where '{secure}' -k 12 --model DBk --starts 2 --no-report -o fem"));
    assert_eq!(folder.json("fem/summary.json")["rows"]["used"], 14_847);
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn early_types_lie_where_the_paper_has_them_in_theta_and_phi() {
    let folder = Folder::new();
    folder.run(&format!(
        "pca {} --templates '{}' -o out",
        sdss(),
        path("spectra/kinney_calzetti1996")
    ));
    let angles =
        |table: &str| folder.column(table, "theta").into_iter().zip(folder.column(table, "phi"));
    assert!(angles("out/angles.csv").take(149).all(|(theta, phi)| theta < 1.6 && phi < 0.0));
    // By file name: bulge, elliptical, s0, sa, sb, and then sc and the six starbursts.
    let blue: Vec<bool> = angles("out/template_angles.csv").map(|(_, phi)| phi > 0.1).collect();
    assert_eq!(blue, [[false; 5].as_slice(), &[true; 7]].concat());
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn a_folder_of_spectra_is_classified_by_its_own_colours_and_stacked() {
    let (folder, spectra) = (Folder::new(), path("spectra/sdss"));
    let colours = "-f log10(SPECTROFLUX[2]/SPECTROFLUX[1]) -f log10(SPECTROFLUX[1]/SPECTROFLUX[0])";
    folder.run(&format!(
        "kmeans '{spectra}' {colours} -k 2 --id name --carry file --no-report -o classes"
    ));
    folder.run("stack classes/labels.csv --spectrum file --by kmeans_class -o out");
    let breaks = folder.column("out/stacks.csv", "d4000n");
    assert!(breaks[0] > 1.7 && breaks[1] < 1.4, "{breaks:?}");
    assert_eq!(folder.json("out/summary.json")["rows"]["used"], 249);
}
