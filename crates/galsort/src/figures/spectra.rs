//! Panels of stacked spectra, and of their templates.

use std::path::PathBuf;

use galsort_plot::{Axis, Colour, Dash, Key, Layer, Panel, Ramp, verbatim};
use galsort_select::Distribution;
use serde_json::json;

use super::colours::keys;
use super::source::is_shown;
use super::tables::record;
use super::{Sheet, Source, problem};
use crate::astro::{
    GroupStack, LINES, MatchSettings, SEPARATOR, Spectrum, load_templates, match_templates,
    sdss_composites,
};
use crate::{ClassCounts, Result};

const SIZE: [f64; 2] = [860.0, 210.0];

/// One stack of a class.
struct Part<'a> {
    /// What divides it from the class's other stacks; empty if nothing does.
    bin: &'a str,
    group: &'a GroupStack,
    spectrum: &'a Spectrum,
}

/// Each class that is shown and has a stack.
fn by_class<'a>(
    only: Option<&ClassCounts>,
    source: &Source<'a>,
) -> Result<Vec<(Key, Vec<Part<'a>>)>> {
    let (step, stacks) = source
        .recipe
        .stack
        .as_ref()
        .zip(source.stacks)
        .ok_or_else(|| problem("the run has no stacks"))?;
    let labelling = source.classes(step.column(source.recipe))?;
    let parts = |class: &str| {
        let part = |group: &'a GroupStack| {
            let rest = group.summary.group.strip_prefix(class)?;
            let bin = if rest.is_empty() { rest } else { rest.strip_prefix(SEPARATOR)? };
            Some(Part { bin, group, spectrum: &group.stack.as_ref()?.spectrum })
        };
        stacks.groups.iter().filter_map(part).collect::<Vec<_>>()
    };
    let shown = keys(&labelling)
        .into_iter()
        .zip(&labelling.classes)
        .enumerate()
        .filter(|(i, _)| is_shown(only, *i));
    Ok(shown
        .map(|(_, (key, class))| (key, parts(class)))
        .filter(|(_, parts)| !parts.is_empty())
        .collect())
}

impl Part<'_> {
    fn label(&self) -> String {
        let count = self.group.summary.spectra;
        let spectra = format!("{count} spectr{}", if count == 1 { "um" } else { "a" });
        if self.bin.is_empty() {
            spectra
        } else {
            format!("{} ({spectra})", verbatim(&self.bin.replace("<=", " ≤ ").replace('<', " < ")))
        }
    }
}

fn fullest<'a, 'b>(parts: &'b [Part<'a>]) -> &'b Part<'a> {
    parts.iter().max_by_key(|part| part.group.summary.spectra).unwrap_or(&parts[0])
}

/// The median that a spectrum is divided by: over the window of Siudek et al. 2018, Fig. 8, or else over all of it.
fn level(wavelength: &[f64], flux: &[f64]) -> f64 {
    let within = wavelength
        .iter()
        .zip(flux)
        .filter(|(wavelength, _)| (3600.0..4500.0).contains(*wavelength));
    let median = Distribution::of(within.map(|(_, flux)| *flux)).median;
    if median > 0.0 { median } else { Distribution::of(flux.iter().copied()).median.abs() }
}

fn trace(wavelength: &[f64], flux: &[f64], level: f64, colour: Colour) -> Layer {
    let points = wavelength.iter().zip(flux).map(|(&x, &y)| [x, y / level]).collect();
    Layer::Line { points, colour, width: 0.8, dash: Dash::Solid }
}

/// Puts the lines' names behind traces, with room above the continuum. Strong emission may leave the frame.
fn framed(traces: Vec<Layer>, range: Option<[f64; 2]>) -> Panel {
    let points = traces
        .iter()
        .flat_map(|layer| if let Layer::Line { points, .. } = layer { &points[..] } else { &[] });
    let shown = points
        .filter(|[x, y]| y.is_finite() && range.is_none_or(|[low, high]| (low..=high).contains(x)));
    let mut flux: Vec<f64> = shown.map(|[_, y]| *y).collect();
    let top = if flux.is_empty() { 1.0 } else { 1.55 * galsort_math::quantile(&mut flux, 0.98) };
    let x = Axis { range, ..Axis::new("rest wavelength [Å]") };
    let mut panel = Panel::new(x, Axis::new("f_{λ} (normalised)").between(0.0, top));
    let rule = |line: &crate::astro::Line| Layer::Rule {
        vertical: true,
        at: line.vacuum,
        label: line.name.to_owned(),
        dash: Dash::Dotted,
    };
    panel.layers.extend(LINES.iter().map(rule).chain(traces));
    panel
}

pub(super) fn stacks(
    only: Option<&ClassCounts>,
    together: bool,
    range: Option<[f64; 2]>,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<()> {
    let classes = by_class(only, source)?;
    let mut bins: Vec<&str> =
        by_class(None, source)?.iter().flat_map(|(_, parts)| parts).map(|part| part.bin).collect();
    bins.sort_by(|a, b| crate::astro::natural_order(a, b));
    bins.dedup();
    let mut add = |title: String, parts: Vec<(&Part<'_>, Key)>| {
        let mut traces = Vec::new();
        for (Part { group, spectrum, .. }, key) in &parts {
            let good = spectrum.flux().iter().zip(spectrum.good());
            let flux: Vec<f64> =
                good.map(|(&flux, &good)| if good { flux } else { f64::NAN }).collect();
            traces.push(trace(
                spectrum.wavelength(),
                &flux,
                level(spectrum.wavelength(), &flux),
                key.colour,
            ));
            let line = record(json!(group.summary));
            if !sheet.table.contains(&line) {
                sheet.table.push(line);
            }
        }
        let legend = parts.into_iter().map(|(_, key)| key).collect();
        sheet.panels.push(Panel { legend, ..framed(traces, range).titled(title) });
    };
    if together {
        let named = |(key, parts)| {
            let (Key { label, colour, .. }, part): (&Key, _) = (key, fullest(parts));
            (part, Key::line(format!("{label}: {}", part.label()), *colour, Dash::Solid))
        };
        add(
            "all classes".to_owned(),
            classes.iter().map(|(key, parts)| named((key, &parts[..]))).collect(),
        );
    } else {
        for (key, parts) in &classes {
            let colour = |part: &Part<'_>| match bins.iter().position(|&bin| bin == part.bin) {
                Some(i) if bins.len() > 1 => {
                    Ramp::Sequential.at(0.8 * i as f64 / (bins.len() - 1) as f64)
                }
                _ => key.colour,
            };
            let keyed =
                parts.iter().map(|part| (part, Key::line(part.label(), colour(part), Dash::Solid)));
            add(format!("class {}", key.label), keyed.collect());
        }
    }
    sheet.size = Some(SIZE);
    Ok(())
}

pub(super) fn matches(
    only: Option<&ClassCounts>,
    templates: &[PathBuf],
    method: &MatchSettings,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Result<()> {
    let (own, notices) = load_templates(templates)?;
    sheet.notices.extend(notices);
    let templates = if own.is_empty() { sdss_composites() } else { own };
    for (key, parts) in by_class(only, source)? {
        let part = fullest(&parts);
        let found = match_templates(part.spectrum, &[0.0], &templates, method)?;
        let name = |rank: usize| {
            found.ranked.get(rank).map_or("none", |fit| &templates[fit.template].name)
        };
        sheet.table.extend(found.ranked.iter().take(5).enumerate().map(|(rank, fit)| {
            record(json!({
                "class": key.label, "stack": part.group.summary.group, "rank": rank + 1, "template": name(rank),
                "reduced_chi2": fit.reduced_chi_square, "residual": fit.residual,
            }))
        }));
        let (best, level) = (&found.best, level(&found.best.wavelength, &found.best.flux));
        let traces = [(&best.flux, Colour::INK), (&best.model, Colour::RED)]
            .map(|(flux, colour)| trace(&best.wavelength, flux, level, colour));
        let legend = vec![
            Key::line(part.label(), Colour::INK, Dash::Solid),
            Key::line(
                format!("{}; runner-up {}", verbatim(name(0)), verbatim(name(1))),
                Colour::RED,
                Dash::Solid,
            ),
        ];
        sheet.panels.push(Panel {
            legend,
            ..framed(traces.into(), method.range).titled(format!("class {}", key.label))
        });
    }
    sheet.size = Some(SIZE);
    Ok(())
}
