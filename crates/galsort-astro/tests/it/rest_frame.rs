use galsort_astro::{
    Band, Brightness, Error, Filter, RestFrame, RestFrameFitter, RestFrameSettings, Unfitted,
};

use crate::support::{assert_close, on_threads};

const OBSERVED: [&str; 6] = ["sdss_u", "sdss_g", "sdss_r", "sdss_i", "sdss_z", "2mass_Ks"];
const REST: [&str; 4] = ["galex_NUV", "bessell_V", "sdss_r", "2mass_J"];
/// Mixes of the templates as kcorrect 5.1.9 sees them: redshift, observed and absolute magnitudes, log mass.
const KCORRECT: [(f64, [f64; 6], [f64; 4], f64); 4] = [
    (
        0.1,
        [20.4615, 18.7408, 17.7803, 17.4040, 17.0967, 16.5430],
        [-14.7893, -20.3596, -20.6406, -21.5778],
        10.418,
    ),
    (
        0.4,
        [22.8014, 22.6342, 21.9775, 21.5685, 21.2430, 20.1659],
        [-18.5517, -19.7815, -20.0295, -20.9609],
        10.092,
    ),
    (
        0.7,
        [22.2039, 22.2678, 22.1198, 21.8709, 21.8157, 21.9132],
        [-20.3343, -20.7013, -20.8408, -20.6476],
        9.467,
    ),
    (
        1.1,
        [22.5468, 22.5322, 22.6701, 22.6942, 22.7202, 22.6968],
        [-21.0084, -20.6318, -20.7213, -21.0165],
        9.786,
    ),
];

fn filters(names: &[&str]) -> Vec<Filter> {
    names.iter().map(|name| Filter::built_in(name).unwrap()).collect()
}

fn fit(rows: &[(f64, [f64; 6], [f64; 6])], brightness: Brightness) -> RestFrame {
    let settings = RestFrameSettings { brightness, ..RestFrameSettings::default() };
    let columns: Vec<(Vec<f64>, Vec<f64>)> =
        (0..6).map(|b| rows.iter().map(|row| (row.1[b], row.2[b])).unzip()).collect();
    let bands: Vec<_> = columns.iter().map(|(values, errors)| Band { values, errors }).collect();
    let redshifts: Vec<_> = rows.iter().map(|row| row.0).collect();
    RestFrameFitter::new(&filters(&OBSERVED), &filters(&REST), settings)
        .unwrap()
        .fit(&redshifts, &bands)
        .unwrap()
}

#[test]
fn recovers_galaxies_made_by_kcorrect() {
    let result =
        fit(&KCORRECT.map(|(z, observed, ..)| (z, observed, [0.02; 6])), Brightness::Magnitudes);
    for (row, (_, _, absolute, log_mass)) in KCORRECT.into_iter().enumerate() {
        for (column, expected) in result.magnitudes.iter().zip(absolute) {
            assert_close(column[row], expected, 0.01);
        }
        let fit = result.fits[row].unwrap();
        assert_close(fit.log_mass, log_mass, 0.02);
        assert!(fit.chi_square < 0.05 && fit.bands == 6 && fit.anchored, "{fit:?}");
    }
}

#[test]
fn fluxes_give_what_magnitudes_give() {
    let (z, magnitudes, ..) = KCORRECT[1];
    let fluxes = magnitudes.map(|m| 10_f64.powf(-0.4 * (m - 22.5)));
    let errors = fluxes.map(|flux| 0.1 * flux * 0.4 * 10_f64.ln());
    let from_fluxes = fit(&[(z, fluxes, errors)], Brightness::Fluxes { zero_point: 22.5 });
    let from_magnitudes = fit(&[(z, magnitudes, [0.1; 6])], Brightness::Magnitudes);
    for (a, b) in from_fluxes.magnitudes.iter().zip(&from_magnitudes.magnitudes) {
        assert_close(a[0], b[0], 1e-8);
    }
}

#[test]
fn a_band_follows_its_anchor_where_the_templates_cannot() {
    let (z, mut magnitudes, absolute, _) = KCORRECT[0];
    magnitudes[2] -= 0.5;
    let result =
        fit(&[(z, magnitudes, [0.02; 6]), (z, magnitudes, [0.4; 6])], Brightness::Magnitudes);
    assert_close(result.magnitudes[1][0], absolute[1] - 0.5, 0.03);
    assert!(!result.fits[1].unwrap().anchored && result.magnitudes[1][1] > absolute[1] - 0.25);
}

#[test]
fn missing_bands_are_skipped_and_hopeless_rows_say_why() {
    let (z, m, ..) = KCORRECT[1];
    let without_u = |u| (z, [u, m[1], m[2], m[3], m[4], m[5]], [0.02; 6]);
    let two_bands = (z, m, [0.1, 0.1, -99.0, f64::NAN, 99.0, -1.0]);
    let rows = [
        without_u(f64::NAN),
        without_u(99.0),
        without_u(-99.0),
        two_bands,
        (0.0, m, [0.1; 6]),
        (f64::NAN, m, [0.1; 6]),
    ];
    let result = fit(&rows, Brightness::Magnitudes);
    assert_eq!(result.fits[0].unwrap().bands, 5);
    assert_eq!(result.fits[1..3], [result.fits[0]; 2]);
    assert_eq!(
        result.fits[3..],
        [Err(Unfitted::TooFewBands), Err(Unfitted::Redshift), Err(Unfitted::Redshift)]
    );
    assert!(result.magnitudes.iter().all(|column| column[3..].iter().all(|value| value.is_nan())));
    let dark = fit(&[(7.0, [-1.0; 6], [1.0; 6])], Brightness::Fluxes { zero_point: 22.5 });
    assert_eq!(dark.fits, [Err(Unfitted::NoLight)]);
}

#[test]
fn rows_keep_their_order_on_any_thread_count() {
    let rows: Vec<_> =
        (1..5000).map(|i| (f64::from(i) / 4000.0, KCORRECT[i as usize % 4].1, [0.05; 6])).collect();
    let [one, three] =
        [1, 3].map(|threads| on_threads(threads, || fit(&rows, Brightness::Magnitudes)));
    assert_eq!(one.magnitudes, three.magnitudes);
    assert_eq!(one.fits[4500], fit(&rows[4500..4501], Brightness::Magnitudes).fits[0]);
}

#[test]
fn every_built_in_filter_works_and_a_curve_in_microns_is_refused() {
    let new = |rest: &[Filter]| {
        RestFrameFitter::new(&filters(&OBSERVED), rest, RestFrameSettings::default())
    };
    new(&filters(&Filter::built_in_names().collect::<Vec<_>>())).unwrap();
    let microns = Filter::new("mine", vec![2.3, 2.2, 2.0], vec![0.0, 1.0, 0.0]).unwrap();
    assert_eq!(new(&[microns]).unwrap_err(), Error::FilterCurve { name: "mine".into() });
    assert!(Filter::built_in("sdss_q").unwrap_err().to_string().contains("sdss_u, sdss_g"));
}
