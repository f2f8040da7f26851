//! What a run found, in a few lines.

use galsort::{Method, Model, Outcome, Summary};

use crate::layout::{aligned, table};
use crate::terminal;

pub(crate) fn of_run(outcome: &Outcome) -> String {
    let Outcome { summary, models, labels } = outcome;
    let rows = &summary.rows.counts;
    let mut parts = vec![format!(
        "Classified {} of {} rows by {} features.",
        rows.used,
        rows.read,
        summary.features.len()
    )];
    for model in models {
        parts.extend(match &model.method {
            Method::KMeans(_) => kmeans(summary, model),
            Method::Som { .. } => som(summary),
            Method::Fem { .. } => fem(summary, model),
        });
    }
    parts.push(format!("Labels: {}", terminal::plain(&labels.display().to_string())));
    parts.join("\n\n")
}

/// A model's kind and size, and its classes.
pub(crate) fn of_model(model: &Model) -> String {
    let features = &model.preprocessing.features.values;
    let listed =
        terminal::plain(&features.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "));
    let kind = match &model.method {
        Method::KMeans(kmeans) => format!("k-means with {} classes", kmeans.classes()),
        Method::Fem { mixture, .. } => format!(
            "Fisher-EM, model {} with {} classes",
            mixture.parameters().variant,
            mixture.classes()
        ),
        Method::Som { map, hits } => {
            let (grid, rows) = (map.grid(), hits.iter().sum::<u64>());
            format!(
                "A self-organising map of {}x{} cells, trained on {rows} rows",
                grid.width(),
                grid.height()
            )
        }
    };
    let mut parts = vec![kind, format!("Features: {listed}")];
    parts.extend(
        model
            .preprocessing
            .filter
            .iter()
            .map(|filter| format!("Fitted where: {}", terminal::plain(filter.text()))),
    );
    parts.extend(model.method.classes().map(|_| format!("\n{}", classes(model, None))));
    parts.join("\n")
}

fn kmeans(summary: &Summary, model: &Model) -> Option<String> {
    let fits = &summary.kmeans;
    let fit = fits.iter().find(|fit| Some(fit.k) == model.method.classes())?;
    let mut text = format!(
        "k-means: {} classes, inertia {:.2}\n{}",
        fit.k,
        fit.record.inertia,
        classes(model, Some(&fit.record.sizes))
    );
    if fits.len() > 1 {
        let inertias: Vec<f64> = fits.iter().map(|fit| fit.record.inertia).collect();
        text += "\n\n";
        text += &table(vec![
            ("k", fits.iter().map(|fit| fit.k.to_string()).collect()),
            ("inertia", aligned(&inertias)),
        ]);
    }
    Some(text)
}

fn som(summary: &Summary) -> Option<String> {
    let som = summary.som.as_ref()?;
    let errors = |rows: &str, quality: galsort::som::Quality| {
        format!(
            "\n  {rows}: quantization error {:.3}, topographic error {:.3}",
            quality.quantization_error, quality.topographic_error
        )
    };
    let heading = format!(
        "Self-organising map: {}x{} cells, {} of them empty",
        som.width, som.height, som.empty_cells
    );
    Some(
        heading
            + &errors("training rows", som.quality)
            + &som.holdout.map_or(String::new(), |quality| errors("held-out rows", quality)),
    )
}

fn fem(summary: &Summary, model: &Model) -> Option<String> {
    let selected = summary.selected.fem.as_ref()?;
    let fit = summary.fem.iter().find(|fit| (fit.model, fit.k) == (selected.model, selected.k))?;
    let figures = format!("log-likelihood {:.1}, BIC {:.1}", fit.record.log_likelihood, fit.bic);
    Some(format!(
        "Fisher-EM: model {} with {} classes, {figures}\n{}",
        fit.model,
        fit.k,
        classes(model, Some(&fit.record.sizes))
    ))
}

/// Each class's size, and its centre in the features' own units.
fn classes(model: &Model, sizes: Option<&[u64]>) -> String {
    let centres = model.centres();
    let mut columns = vec![("class", (1..=centres.len()).map(|class| class.to_string()).collect())];
    if let Some(sizes) = sizes {
        let share =
            |&size: &u64| format!("{:.1}%", 100.0 * size as f64 / sizes.iter().sum::<u64>() as f64);
        columns.push(("rows", sizes.iter().map(u64::to_string).collect()));
        columns.push(("share", sizes.iter().map(share).collect()));
    }
    for (j, feature) in model.preprocessing.features.values.iter().enumerate() {
        columns.push((
            feature.text(),
            aligned(&centres.iter().map(|centre| centre[j]).collect::<Vec<_>>()),
        ));
    }
    table(columns)
}
