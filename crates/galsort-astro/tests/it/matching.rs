use galsort_astro::{
    Error, MatchSettings, Resolution, Spectrum, Template, Weighting, match_templates,
    sdss_composites,
};
use proptest::prelude::*;

use crate::support::{assert_close, axis, cases, line, noisy, normals, spectrum};

/// A template as a survey would see it: redshifted, three times as bright, with noise and a gap.
fn observed(template: &Spectrum, z: f64, seed: u64) -> Spectrum {
    let axis = axis(4800.0, 7000.0, 2.5);
    let mut flux = template
        .resample(&axis.iter().map(|w| w / (1.0 + z)).collect::<Vec<_>>())
        .unwrap()
        .flux
        .into_iter();
    let clean = spectrum(&axis, |w| {
        3.0 * flux.next().unwrap() + if (5560.0..5600.0).contains(&w) { f64::NAN } else { 0.0 }
    });
    let clean = clean
        .with_sigma(vec![0.1; axis.len()])
        .unwrap()
        .with_resolution(Resolution::Power(1800.0))
        .unwrap();
    noisy(&clean, &mut normals(seed))
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn a_planted_template_and_redshift_are_recovered_in_any_order(
        order in Just(vec![0, 1, 2, 3, 4, 5]).prop_shuffle(),
        redshifts in Just(axis(0.1, 0.3, 0.01)).prop_shuffle(),
        planted in (0..6_usize, 0..20_usize),
        seed: u64,
    ) {
        let library = sdss_composites();
        let templates: Vec<_> = order.iter().map(|&i: &usize| library[i].clone()).collect();
        let (template, z) = (planted.0, redshifts[planted.1]);
        let spectrum = observed(&templates[template].spectrum, z, seed);
        let matches = match_templates(&spectrum, &redshifts, &templates, &MatchSettings::default()).unwrap();
        let best = matches.ranked[0];
        prop_assert_eq!((best.template, best.redshift, matches.ranked.len()), (template, z, 6 * redshifts.len()));
        assert_close(best.scale / (1.0 + z), 3.0, 0.02);
        assert_close(best.reduced_chi_square, 1.0, 0.5);
        prop_assert!(matches.ranked.iter().filter(|fit| fit.redshift == z).all(|fit| fit.pixels == best.pixels));
        prop_assert_eq!(matches.best.model.len(), best.pixels);
    }
}

fn emission(last: f64, fwhm: f64) -> Template {
    let spectrum =
        spectrum(&axis(4000.0, last, 1.0), |w| 1.0 + 50.0 * line(w, 4500.0, fwhm / 2.35482));
    Template {
        name: String::new(),
        spectrum: spectrum.with_resolution(Resolution::Fwhm(fwhm)).unwrap(),
    }
}

#[test]
fn the_sharper_side_is_smoothed_to_the_blunter() {
    let settings = MatchSettings { resolution: 0.0, ..MatchSettings::default() };
    for (data, template) in [(4.0, 20.0), (20.0, 4.0)] {
        let matches = match_templates(
            &emission(5000.0, data).spectrum,
            &[0.0],
            &[emission(5000.0, template)],
            &settings,
        );
        let matches = matches.unwrap();
        assert_eq!(matches.resolution, 20.0);
        assert_close(matches.ranked[0].residual, 0.0, 1e-4);
    }
}

#[test]
fn a_scrap_of_overlap_never_wins() {
    let (data, settings) = (emission(5000.0, 4.0).spectrum, MatchSettings::default());
    let matches = match_templates(
        &data,
        &[0.24, 0.001],
        &[emission(4100.0, 4.0), emission(5000.0, 4.0)],
        &settings,
    );
    let ranked = matches.unwrap().ranked;
    assert_eq!((ranked[0].template, ranked[0].redshift), (1, 0.001));
    assert!(ranked[1..].iter().all(|fit| fit.pixels == 0 && fit.reduced_chi_square.is_nan()));
    assert_eq!(
        match_templates(&data, &[3.0], &sdss_composites(), &settings),
        Err(Error::NoOverlap)
    );
    let by_errors = MatchSettings { weighting: Weighting::Errors, ..settings };
    assert_eq!(
        match_templates(&data, &[0.0], &sdss_composites(), &by_errors),
        Err(Error::NoVariance)
    );
}

#[test]
fn a_redshift_cannot_win_by_losing_a_line() {
    let template = |strength: f64, last| {
        spectrum(&axis(3000.0, last, 1.0), |w| {
            1.0 + strength * line(w, 5000.0, 3.0) + 5.0 * line(w, 4400.0, 3.0)
        })
    };
    let observed = spectrum(&axis(4000.0, 6000.0, 1.0), |w| {
        1.0 + 300.0 * line(w / 1.1, 5000.0, 3.0) + 5.0 * line(w / 1.1, 4400.0, 3.0)
    });
    // At z = 0 this template ends before the strong line, which it could never fit.
    let templates = [Template { name: String::new(), spectrum: template(0.0, 5300.0) }];
    let matches =
        match_templates(&observed, &[0.0, 0.1], &templates, &MatchSettings::default()).unwrap();
    assert!(matches.same_pixels && matches.ranked[0].redshift == 0.1, "{:?}", matches.ranked);
}
