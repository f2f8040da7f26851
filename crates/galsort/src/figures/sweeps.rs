//! Panels of the choice among fits, and of how sure the chosen one is.

use galsort_plot::{
    Axis, Colour, Dash, Key, Layer, Panel, Shape, Stream, class_colour, flow_panel,
};
use galsort_select::{Contingency, FlowClass};
use serde_json::json;

use super::tables::record;
use super::{Measure, Mixture, Sheet, Source, lineage_colours, problem};
use crate::Result;
use crate::summary::{FemSummary, KMeansSummary};

pub(super) fn measure(measure: Measure, source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let panel = match measure {
        Measure::Inertia => of_kmeans("inertia", |fit| Some(fit.record.inertia), source, sheet),
        Measure::Stability => of_kmeans("stability", |fit| fit.stability, source, sheet),
        Measure::Gap => {
            of_kmeans("gap statistic", |fit| fit.gap.map(|gap| gap.value), source, sheet)
        }
        Measure::Silhouette => {
            let mut panel = of_kmeans("silhouette", |fit| fit.silhouette, source, sheet);
            let tested = source
                .summary
                .kmeans
                .iter()
                .filter_map(|fit| Some([fit.k as f64, fit.holdout_silhouette?]));
            let points: Vec<_> = tested.collect();
            if !points.is_empty() {
                let line = |[k, value]: &[f64; 2]| {
                    record(
                        json!({"measure": "held-out silhouette", "k": *k as u64, "value": value}),
                    )
                };
                sheet.table.extend(points.iter().map(line));
                panel.layers.push(Layer::Line {
                    points,
                    colour: Colour::RED,
                    width: 1.5,
                    dash: Dash::Dashed,
                });
                sheet.key(Key::line("held-out rows", Colour::RED, Dash::Dashed));
            }
            panel
        }
        Measure::Aic => of_fem("AIC", |fit| fit.aic, source, sheet),
        Measure::Bic => of_fem("BIC", |fit| fit.bic, source, sheet),
        Measure::Icl => of_fem("ICL", |fit| fit.icl, source, sheet),
    };
    sheet.panels.push(panel);
    Ok(())
}

fn curve(panel: &mut Panel, points: Vec<[f64; 2]>, colour: Colour, selected: Option<usize>) {
    let chosen = points.iter().filter(|[k, _]| Some(*k as usize) == selected).copied().collect();
    panel.layers.push(Layer::line(points.clone(), colour));
    panel.layers.push(Layer::Markers { points, colour, shape: Shape::Dot });
    panel.layers.push(Layer::Markers { points: chosen, colour: Colour::INK, shape: Shape::Ring });
}

fn of_kmeans(
    name: &str,
    of: fn(&KMeansSummary) -> Option<f64>,
    source: &Source<'_>,
    sheet: &mut Sheet,
) -> Panel {
    let fits = &source.summary.kmeans;
    sheet.table.extend(
        fits.iter().map(|fit| record(json!({"measure": name, "k": fit.k, "value": of(fit)}))),
    );
    let mut panel = Panel::new(Axis::whole("number of classes, k"), Axis::new(name));
    let points = fits.iter().map(|fit| [fit.k as f64, of(fit).unwrap_or(f64::NAN)]).collect();
    curve(
        &mut panel,
        points,
        Colour::BLUE,
        source.summary.selected.kmeans.as_ref().map(|selected| selected.k),
    );
    panel
}

fn of_fem(name: &str, of: fn(&FemSummary) -> f64, source: &Source<'_>, sheet: &mut Sheet) -> Panel {
    let (fits, selected) = (&source.summary.fem, source.summary.selected.fem.as_ref());
    let line = |fit: &FemSummary| {
        record(json!({"measure": name, "model": fit.model, "k": fit.k, "value": of(fit)}))
    };
    sheet.table.extend(fits.iter().map(line));
    let mut panel = Panel::new(
        Axis::whole("number of classes, K"),
        Axis::new(format!("{name} (larger is better)")),
    );
    let models =
        source.recipe.fem.as_ref().map(|step| step.model.list().to_vec()).unwrap_or_default();
    for (i, &model) in models.iter().enumerate() {
        let points = fits
            .iter()
            .filter(|fit| fit.model == model)
            .map(|fit| [fit.k as f64, of(fit)])
            .collect();
        let colour = class_colour(i, models.len());
        curve(
            &mut panel,
            points,
            colour,
            selected.filter(|chosen| chosen.model == model).map(|chosen| chosen.k),
        );
        sheet.key(Key::line(model.to_string(), colour, Dash::Solid));
    }
    if let Some(single) = source.summary.null_model.as_ref().filter(|_| name == "BIC") {
        let points = fits.iter().map(|fit| [fit.k as f64, single.model.bic]).collect();
        panel.layers.push(Layer::Line {
            points,
            colour: Colour::INK,
            width: 1.0,
            dash: Dash::Dashed,
        });
        sheet.key(Key::line("one Gaussian", Colour::INK, Dash::Dashed));
        sheet.table.push(record(
            json!({"measure": name, "model": "one Gaussian", "k": 1, "value": single.model.bic}),
        ));
    }
    if let Some(k) = fits.iter().filter(|fit| fit.marks.saturated).map(|fit| fit.k).min() {
        panel.layers.insert(
            0,
            Layer::Rule { vertical: true, at: k as f64, label: String::new(), dash: Dash::Dotted },
        );
        sheet.key(Key::line("the subspace stops growing", Colour::GREY, Dash::Dotted));
    }
    panel
}

pub(super) fn flow(method: Mixture, source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    let (levels, mut streams) = (source.levels(method), Vec::new());
    for (step, pair) in levels.windows(2).enumerate() {
        for (from, counts) in Contingency::of(&pair[0], &pair[1])?.counts.iter().enumerate() {
            for (to, &rows) in counts.iter().enumerate().filter(|(_, rows)| **rows > 0) {
                streams.push(Stream { step, from, to, rows: rows as f64 });
                let (from_k, to_k) = (pair[0].classes(), pair[1].classes());
                let line = json!({"from_k": from_k, "from_class": from + 1, "to_k": to_k, "to_class": to + 1, "rows": rows});
                sheet.table.push(record(line));
            }
        }
    }
    let sizes: Vec<Vec<f64>> = levels
        .iter()
        .map(|level| level.sizes().iter().map(|&rows| rows as f64).collect())
        .collect();
    let evidence = source.summary.evidence(method.name());
    let evidence = evidence.ok_or_else(|| problem("the run does not fit that method"))?;
    let palette = lineage_colours(&evidence.flow, evidence.classes.len());
    let colour = |class: &FlowClass| palette.get(class.lineage).copied().unwrap_or(Colour::GREY);
    let fitted = evidence.flow.levels.iter().filter(|level| level.k > 1);
    let fitted = fitted.map(|level| level.classes.iter().map(colour).collect());
    let colours: Vec<_> = [vec![Colour::GREY]].into_iter().chain(fitted).collect();
    sheet.panels.push(flow_panel(&sizes, &colours, &streams));
    sheet.size = Some([(80.0 * levels.len() as f64).clamp(440.0, 2000.0), 440.0]);
    Ok(())
}

pub(super) fn membership(source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    const BINS: usize = 25;
    let fit = source.recipe.fem.as_ref().zip(source.summary.selected.fem.as_ref());
    let (step, selected) = fit.ok_or_else(|| problem("the run has no Fisher-EM fit"))?;
    let mut counts = vec![[[0.0; BINS]; 2]; selected.k];
    for member in &source.sample.memberships {
        let ([all, secure], bin) =
            (&mut counts[usize::from(member.class)], (member.probability * BINS as f64) as usize);
        all[bin.min(BINS - 1)] += 1.0;
        secure[bin.min(BINS - 1)] += f64::from(step.secure.holds(member));
    }
    // Most members are all but certain, so on a linear axis the doubtful ones would vanish.
    let height = |rows: f64| (rows.log10() + 0.3).max(0.0);
    let ticks = galsort_plot::Ticks::Named(
        (0..7).map(|power| (f64::from(power) + 0.3, format!("10^{{{power}}}"))).collect(),
    );
    let top =
        counts.iter().flat_map(|[all, _]| all).fold(1.0, |top: f64, &rows| top.max(height(rows)));
    let y = Axis { ticks, ..Axis::new("rows").between(0.0, 1.08 * top) };
    let (dark, light) =
        (Colour::BLUE.towards(Colour::INK, 0.5), Colour::BLUE.towards(Colour::WHITE, 0.55));
    for (class, [all, secure]) in (1..).zip(counts) {
        let title = format!(
            "{class}: {} of {} secure",
            secure.iter().sum::<f64>(),
            all.iter().sum::<f64>()
        );
        let panel = Panel::new(Axis::new("probability of the class").between(0.0, 1.0), y.clone())
            .with(Layer::histogram([0.0, 1.0], &all.map(height), dark))
            .with(Layer::histogram([0.0, 1.0], &secure.map(height), light))
            .with(Layer::Rule {
                vertical: true,
                at: step.secure.first,
                label: String::new(),
                dash: Dash::Dashed,
            });
        sheet.panels.push(panel.titled(title));
        sheet.table.extend((0..BINS).filter(|&bin| all[bin] > 0.0).map(|bin| {
            let from = bin as f64 / BINS as f64;
            record(json!({"class": class, "probability_from": from, "rows": all[bin] as u64, "secure": secure[bin] as u64}))
        }));
    }
    sheet.legend.extend([Key::patch("all members", dark), Key::patch("secure members", light)]);
    sheet.size = Some([190.0, 130.0]);
    Ok(())
}
