//! Stacked spectra, binned to what a screen can show.

use serde::Serialize;

use super::{Budget, Packed};
use crate::astro::{StackSummary, Stacks};

const BYTES: usize = 600_000;
const MOST_POINTS: usize = 700;

/// Its lists of `f32` are empty if the group has no stack, or if the page has no room for it.
#[derive(Serialize)]
pub(super) struct Trace<'a> {
    #[serde(flatten)]
    summary: &'a StackSummary,
    wavelength: Packed,
    /// Over its peak, and NaN where no pixel is good.
    flux: Packed,
}

pub(super) fn traces(stacks: &Stacks) -> Vec<Trace<'_>> {
    let mut budget = Budget(BYTES);
    let mut traces = Vec::new();
    for group in &stacks.groups {
        let (mut wavelength, mut flux) = (Packed(Vec::new()), Packed(Vec::new()));
        let stack = group.stack.as_ref().filter(|_| budget.take(Packed::cost(8 * MOST_POINTS)));
        if let Some(spectrum) = stack.map(|stack| &stack.spectrum) {
            let binned = |values: &[f64]| {
                let width = values.len().div_ceil(MOST_POINTS).max(1);
                Packed::of(values.chunks(width).zip(spectrum.good().chunks(width)).map(mean))
            };
            let good = spectrum.flux().iter().zip(spectrum.good()).filter(|(_, good)| **good);
            let peak = good.fold(f64::MIN_POSITIVE, |peak, (flux, _)| peak.max(flux.abs()));
            let relative: Vec<f64> = spectrum.flux().iter().map(|flux| flux / peak).collect();
            (wavelength, flux) = (binned(spectrum.wavelength()), binned(&relative));
        }
        traces.push(Trace { summary: &group.summary, wavelength, flux });
    }
    traces
}

fn mean((values, good): (&[f64], &[bool])) -> [u8; 4] {
    let kept = values.iter().zip(good).filter(|(_, good)| **good).map(|(value, _)| value);
    ((kept.clone().sum::<f64>() / kept.count() as f64) as f32).to_le_bytes()
}
