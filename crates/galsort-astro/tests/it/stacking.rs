use galsort_astro::{
    Combine, Error, FluxUnit, Grid, Index, Medium, Spectrum, StackSettings, Stacked, measure, stack,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{assert_close, axis, cases, deviation, normals, on_threads, spectrum};

const GRID: Grid = Grid { range: [3800.0, 4700.0], step: 3.0 };
const METHODS: [Combine; 3] = [Combine::Mean, Combine::Median, Combine::Weighted];

fn settings(combine: Combine) -> StackSettings {
    StackSettings { grid: GRID, combine, ..StackSettings::default() }
}

fn run(spectra: &[(Spectrum, f64)], settings: &StackSettings) -> Stacked<Error> {
    stack(spectra.len(), |i| Ok(spectra[i].clone()), settings, &galsort_math::Silent).unwrap()
}

fn flat(level: f64, sigma: f64) -> (Spectrum, f64) {
    (spectrum(&GRID.centres().unwrap(), |_| level).with_sigma(vec![sigma; 301]).unwrap(), 0.0)
}

/// Galaxies whose breaks differ, so that all the pixels on one side of the break move together.
fn population(count: usize, seed: u64) -> Vec<(Spectrum, f64)> {
    let mut normal = normals(seed);
    let mut galaxy = || {
        let blue = 0.7 + 0.1 * normal();
        let flux = |w| if w < 3975.0 { blue } else { 1.0 } + 0.02 * normal();
        spectrum(&GRID.centres().unwrap(), flux).with_sigma(vec![0.02; 301]).unwrap()
    };
    (0..count).map(|_| (galaxy(), 0.0)).collect()
}

proptest! {
    #![proptest_config(cases(10))]

    #[test]
    fn a_stack_of_copies_is_the_original(flux in vec(0.1..50.0, 301), redshifts in vec(0.0..2.0_f64, 2..12)) {
        let observe = |&z: &f64| {
            let axis = GRID.centres().unwrap().iter().map(|w| w * (1.0 + z)).collect();
            let flux = flux.iter().map(|f| f / (1.0 + z)).collect();
            let spectrum = Spectrum::new(axis, flux, Medium::Vacuum, FluxUnit::STANDARD).unwrap();
            (spectrum.with_sigma(vec![1.0; 301]).unwrap(), z)
        };
        let copies: Vec<_> = redshifts.iter().map(observe).collect();
        for combine in METHODS {
            let stack = run(&copies, &settings(combine)).stack.unwrap();
            prop_assert_eq!(stack.counts, vec![copies.len() as u32; 301]);
            for (i, &expected) in flux.iter().enumerate() {
                assert_close(stack.spectrum.flux()[i], expected, 1e-8);
                assert_close(stack.spectrum.variance().unwrap()[i], 0.0, 1e-15);
            }
        }
    }
}

#[test]
fn each_method_gives_its_own_average() {
    let spectra = [flat(1.0, 1.0), flat(2.0, 1.0), flat(4.0, 0.5), flat(13.0, 1.0)];
    for (combine, expected) in METHODS.into_iter().zip([5.0, 3.0, 32.0 / 7.0]) {
        let raw = run(&spectra, &StackSettings { normalise: false, ..settings(combine) });
        assert_close(raw.stack.unwrap().spectrum.flux()[7], expected, 1e-12);
        assert_close(
            run(&spectra, &settings(combine)).stack.unwrap().spectrum.flux()[7],
            5.0,
            1e-12,
        );
    }
}

#[test]
fn bootstrap_errors_agree_with_monte_carlo() {
    for combine in METHODS {
        let settings = StackSettings { bootstrap: 40, ..settings(combine) };
        let one = |seed| {
            run(&population(40, seed), &StackSettings { seed, ..settings }).stack.unwrap().spectrum
        };
        let stacks: Vec<_> = (0..200).map(one).collect();
        let pixel = |stack: &Spectrum| (stack.flux()[20], stack.variance().unwrap()[20]);
        let index = |stack: &Spectrum| {
            (measure(stack, Index::D4000n).value, measure(stack, Index::D4000n).error.powi(2))
        };
        for quantity in [pixel, index] {
            let (values, variances): (Vec<_>, Vec<_>) = stacks.iter().map(quantity).unzip();
            assert_close(
                (variances.iter().sum::<f64>() / 200.0).sqrt() / deviation(&values),
                1.0,
                0.15,
            );
        }
    }
}

#[test]
fn unusable_spectra_are_listed_and_the_rest_go_on() {
    let short = (spectrum(&axis(4001.0, 4700.0, 3.0), |_| 1.0), 0.0);
    let spectra = [
        flat(1.0, 1.0),
        (flat(1.0, 1.0).0, 0.5),
        flat(-1.0, 1.0),
        (flat(1.0, 1.0).0, f64::NAN),
        short,
    ];
    let Stacked { stack, rejected } = run(&spectra, &settings(Combine::Mean));
    assert!(matches!(
        rejected[..],
        [(1, Error::Coverage { .. }), (2, Error::Normalisation { .. }), (3, Error::Setting { .. })]
    ));
    let stack = stack.unwrap();
    assert_eq!((stack.spectra, stack.counts[0], stack.counts[300]), (2, 1, 2));
    assert!(stack.spectrum.variance().unwrap()[0].is_nan(), "one spectrum has no bootstrap error");
    let weighted = run(&spectra[4..], &settings(Combine::Weighted));
    assert_eq!((weighted.stack, weighted.rejected), (None, vec![(0, Error::NoVariance)]));
}

#[test]
fn counts_do_not_pass_for_calibrated_flux() {
    let counts =
        Spectrum::new(GRID.centres().unwrap(), vec![900.0; 301], Medium::Vacuum, FluxUnit::Counts)
            .unwrap();
    let spectra = [flat(2.0, 1.0), (counts, 0.0)];
    let mixed = run(&spectra, &settings(Combine::Mean)).stack.unwrap().spectrum;
    assert_eq!((mixed.unit(), mixed.flux()[5]), (FluxUnit::Relative, 1.0));
    let raw = StackSettings { normalise: false, ..settings(Combine::Mean) };
    assert_eq!(
        stack::<Error>(2, |i| Ok(spectra[i].clone()), &raw, &galsort_math::Silent).unwrap_err(),
        Error::MixedUnits
    );
}

#[test]
fn the_seed_alone_decides_the_result() {
    let spectra = population(600, 1);
    for combine in METHODS {
        let with = |threads, seed| {
            on_threads(threads, || {
                run(&spectra, &StackSettings { seed, ..settings(combine) }).stack
            })
        };
        assert!(with(1, 7) == with(3, 7) && with(1, 7) != with(1, 8));
    }
}
