use galsort_astro::{FluxUnit, Index, Medium, Spectrum, measure, vacuum_to_air};
use proptest::prelude::*;

use crate::support::{assert_close, axis, cases, deviation, line, noisy, normals, spectrum};

/// A sloping continuum with lines of known equivalent width.
fn galaxy(step: f64) -> Spectrum {
    let lines = [
        (3728.5, 30.0),
        (4102.9, -4.0),
        (4862.7, 10.0),
        (5008.2, 20.0),
        (6564.6, 40.0),
        (6585.3, 8.0),
    ];
    let flux = |w: f64| {
        w / 1000.0 * (1.0 + lines.iter().map(|&(at, width)| width * line(w, at, 2.0)).sum::<f64>())
    };
    spectrum(&axis(3600.0, 6700.0, step), flux)
}

#[test]
fn planted_lines_are_measured_in_air_and_in_vacuum() {
    let vacuum = galaxy(0.9);
    let in_air = vacuum.wavelength().iter().map(|&w| vacuum_to_air(w)).collect();
    let air =
        Spectrum::new(in_air, vacuum.flux().to_vec(), Medium::Air, FluxUnit::Relative).unwrap();
    let expected = [
        (Index::EwOii, -30.0),
        (Index::HdeltaA, 4.0),
        (Index::LickHbeta, -10.0),
        (Index::EwHbeta, -10.0),
        (Index::EwOiii, -20.0),
        (Index::EwHalpha, -40.0),
        (Index::EwNii, -8.0),
        (Index::LogOiiiHbeta, (2.0_f64 * 5008.2 / 4862.7).log10()),
        (Index::LogNiiHalpha, (0.2_f64 * 6585.3 / 6564.6).log10()),
        (Index::LogEwOiiHbeta, 3.0_f64.log10()),
    ];
    for (index, expected) in expected {
        for spectrum in [&vacuum, &air] {
            assert_close(measure(spectrum, index).value / expected, 1.0, 1e-3);
            assert!(measure(spectrum, index).error.is_nan());
        }
    }
}

#[test]
fn the_break_is_a_ratio_of_flux_per_frequency() {
    let (axis, step) = (axis(3800.0, 4200.0, 1.3), |w: f64| if w > 3975.0 { 1.7 } else { 1.0 });
    let per_hertz = axis.iter().map(|&w| step(w)).collect();
    let per_hertz =
        Spectrum::new(axis.clone(), per_hertz, Medium::Air, FluxUnit::PerFrequency(1e-23)).unwrap();
    for spectrum in [spectrum(&axis, |w| step(w) / (w * w)), per_hertz] {
        assert_close(measure(&spectrum, Index::D4000n).value, 1.7, 1e-12);
    }
}

#[test]
fn gaps_and_absorption_give_no_number_rather_than_a_wrong_one() {
    let whole = galaxy(1.0);
    let without = |low, high| {
        whole.clone().masked(whole.wavelength().iter().map(|w| (low..high).contains(w)).collect())
    };
    assert!(measure(&without(6564.0, 6565.0).unwrap(), Index::EwHalpha).value.is_nan());
    assert_close(measure(&without(6483.0, 6488.0).unwrap(), Index::EwHalpha).value, -40.0, 0.01);
    assert!(measure(&without(0.0, 3900.0).unwrap(), Index::D4000n).value.is_nan());
    let absorbed =
        spectrum(whole.wavelength(), |w| 1.0 - line(w, 4862.7, 2.0) - line(w, 5008.2, 2.0));
    assert!(measure(&absorbed, Index::LogOiiiHbeta).value.is_nan());
}

proptest! {
    #![proptest_config(cases(3))]

    #[test]
    fn propagated_errors_agree_with_monte_carlo(step in 2.0..7.0, seed: u64) {
        let clean = galaxy(step);
        let clean = clean.clone().with_variance(clean.flux().iter().map(|flux| 0.003 * flux.abs()).collect()).unwrap();
        let mut normal = normals(seed);
        let draws: Vec<_> = (0..2000).map(|_| noisy(&clean, &mut normal)).collect();
        for index in Index::ALL {
            let values: Vec<_> = draws.iter().map(|draw| measure(draw, index).value).collect();
            assert_close(deviation(&values) / measure(&clean, index).error, 1.0, 0.06);
        }
    }
}
