use galsort_astro::{Error, FluxUnit, Medium, Spectrum, air_to_vacuum, vacuum_to_air};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{assert_close, axis, cases, deviation, noisy, normals, spectrum};

fn uneven(first: f64, steps: &[f64]) -> Vec<f64> {
    steps.iter().scan(first, |at, step| Some(std::mem::replace(at, *at + step))).collect()
}

fn widths(centres: &[f64]) -> impl Iterator<Item = f64> {
    let last = centres.len() - 1;
    let span =
        move |low: usize, high: usize| (centres[high] - centres[low]).abs() / (high - low) as f64;
    (0..=last).map(move |i| span(i.saturating_sub(1), last.min(i + 1)))
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn flux_is_conserved_on_uneven_grids_in_either_direction(
        pixels in vec((0.05..6.0, -5.0..20.0_f64, prop::bool::weighted(0.1)), 2..80),
        steps in vec(0.05..15.0, 2..150),
        falling in any::<[bool; 2]>(),
    ) {
        let mut old = uneven(4000.0, &pixels.iter().map(|pixel| pixel.0).collect::<Vec<_>>());
        let mut new = [vec![3900.0], uneven(3995.0, &steps), vec![7000.0]].concat();
        for (grid, _) in [&mut old, &mut new].into_iter().zip(falling).filter(|pair| pair.1) {
            grid.reverse();
        }
        let (flux, bad): (Vec<_>, Vec<_>) = pixels.iter().map(|pixel| (pixel.1, pixel.2)).unzip();
        let before: f64 = widths(&old).zip(&pixels).filter(|(_, pixel)| !pixel.2).map(|(w, pixel)| w * pixel.1).sum();
        let input = Spectrum::new(old, flux, Medium::Vacuum, FluxUnit::Relative).unwrap().masked(bad).unwrap();
        let output = input.resample(&new).unwrap();
        let covered = widths(&new).enumerate().filter(|&(i, _)| output.coverage[i] > 0.0);
        assert_close(covered.map(|(i, w)| w * output.coverage[i] * output.flux[i]).sum(), before, 1e-8);
    }

    #[test]
    fn air_and_vacuum_round_trip(wavelength in 500.0..50000.0) {
        assert_close(air_to_vacuum(vacuum_to_air(wavelength)), wavelength, 1e-8);
        assert_close(vacuum_to_air(air_to_vacuum(wavelength)), wavelength, 1e-8);
    }
}

proptest! {
    #![proptest_config(cases(5))]

    #[test]
    fn propagated_errors_agree_with_monte_carlo(variance in vec(0.1..9.0, 60), steps in vec(0.3..7.0, 8), seed: u64) {
        let clean = spectrum(&axis(4000.0, 4059.0, 1.0), |_| 10.0).with_variance(variance).unwrap();
        let (grid, mut normal) = (uneven(4004.0, &steps), normals(seed));
        let draws: Vec<_> = (0..4000).map(|_| noisy(&clean, &mut normal).resample(&grid).unwrap().flux).collect();
        for (i, variance) in clean.resample(&grid).unwrap().variance.unwrap().into_iter().enumerate() {
            assert_close(deviation(&draws.iter().map(|flux| flux[i]).collect::<Vec<_>>()) / variance.sqrt(), 1.0, 0.05);
        }
    }
}

#[test]
fn known_lines_land_on_their_air_wavelengths() {
    assert_close(vacuum_to_air(6564.61), 6562.80, 0.006);
    assert_close(air_to_vacuum(3933.66), 3934.78, 0.01);
}

#[test]
fn a_bad_axis_is_refused_by_pixel() {
    let new = |axis: Vec<f64>| {
        Spectrum::new(axis.clone(), axis, Medium::Air, FluxUnit::Relative).unwrap_err()
    };
    assert_eq!(new(vec![1.0, 2.0, 4.0, 3.0]), Error::Axis { pixel: 4, wavelength: 3.0 });
    assert_eq!(new(vec![2.0, 2.0]), Error::Axis { pixel: 2, wavelength: 2.0 });
    assert_eq!(new(vec![2.0]), Error::TooFewPixels { found: 1 });
}

#[test]
fn each_kind_of_error_becomes_a_variance_and_a_mask() {
    let flat = || spectrum(&[3.0, 2.0, 1.0], |_| 1.0);
    for with in [
        flat().with_sigma(vec![2.0, -1.0, 0.0]),
        flat().with_inverse_variance(vec![0.25, 0.0, f64::NAN]),
    ] {
        let with = with.unwrap();
        assert_eq!(
            (with.good(), with.variance().unwrap()[2]),
            ([false, false, true].as_slice(), 4.0)
        );
    }
    assert_eq!(flat().with_sigma(vec![0.0; 3]).unwrap(), flat());
    assert_eq!(flat().with_inverse_variance(vec![0.0; 3]).unwrap().good(), [false; 3]);
}

#[test]
fn the_rest_frame_keeps_the_integral_and_converts_units() {
    let jansky = Spectrum::new(
        vec![6000.0, 6001.0],
        vec![1.0; 2],
        Medium::Vacuum,
        FluxUnit::PerFrequency(1e-23),
    );
    let rest = jansky.unwrap().with_sigma(vec![0.1; 2]).unwrap().rest_frame(1.0).unwrap();
    assert_eq!((rest.wavelength(), rest.unit()), ([3000.0, 3000.5].as_slice(), FluxUnit::STANDARD));
    assert_close(rest.flux()[0], 2.0 * 8.327_568e4, 0.1);
    assert_close(rest.variance().unwrap()[0].sqrt() / rest.flux()[0], 0.1, 1e-12);
    assert!(rest.rest_frame(-99.0).is_err());
}
