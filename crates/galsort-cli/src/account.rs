//! What a run found, in a few lines.

use galsort::summary::{ClassEvidence, Evidence};
use galsort::{Method, Model, Outcome, Summary};

use crate::layout::{aligned, columns, table, wrapped};
use crate::terminal;

pub(crate) fn of_run(outcome: &Outcome) -> String {
    let Outcome { summary, models, labels, report, .. } = outcome;
    let rows = &summary.rows.counts;
    let mut parts = vec![format!(
        "Classified {} of {} rows by {} features.",
        rows.used,
        rows.read,
        summary.features.len()
    )];
    for model in models {
        parts.extend(match &model.method {
            Method::KMeans(_) => kmeans(outcome, model),
            Method::Som { .. } => som(summary),
            Method::Fem { .. } => fem(outcome, model),
        });
    }
    parts.extend(comparisons(summary).into_iter().chain(stacks(summary)));
    let shown = |path: &std::path::Path| terminal::plain(&path.display().to_string());
    let mut files =
        format!("Labels: {}\nTables: {}", shown(labels), shown(&labels.with_file_name("tables")));
    files.extend(report.as_ref().map(|report| format!("\nReport: {}", shown(report))));
    parts.push(files);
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
    parts.extend(model.method.classes().map(|_| format!("\n{}", classes(model, None, None))));
    parts.join("\n")
}

fn kmeans(outcome: &Outcome, model: &Model) -> Option<String> {
    let summary = &outcome.summary;
    let (fits, selected) = (&summary.kmeans, summary.selected.kmeans.as_ref()?);
    let fit = fits.iter().find(|fit| fit.k == selected.k)?;
    let heading = format!("k-means: {} classes, inertia {:.2}", fit.k, fit.record.inertia);
    let mut sweep = vec![
        ("k", fits.iter().map(|fit| marked(fit.k, fit.k == selected.k)).collect()),
        ("inertia", aligned(&fits.iter().map(|fit| fit.record.inertia).collect::<Vec<_>>())),
        ("silhouette", fits.iter().map(|fit| fixed(fit.silhouette, 3)).collect()),
        ("held out", fits.iter().map(|fit| fixed(fit.holdout_silhouette, 3)).collect()),
        ("stability", fits.iter().map(|fit| fixed(fit.stability, 3)).collect()),
    ];
    sweep.retain(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()));
    Some(fit_account(&heading, outcome, model, &selected.evidence, Some(table(sweep))))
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
    let mut text = heading + &errors("training rows", som.quality);
    text.extend(som.holdout.map(|quality| errors("held-out rows", quality)));
    for label in &som.labels {
        let patches = label.classes.iter().map(|class| class.patches.len().to_string());
        text += &format!(
            "\n  {}: {} of rows are in their cell's commonest class; patches per class: {}",
            terminal::plain(&label.labelling),
            percent(label.purity),
            patches.collect::<Vec<_>>().join(", ")
        );
    }
    text.extend(som.coverage.as_ref().map(|second| {
        format!(
            "\n  second catalogue: {} of {} rows are in {} cells that training never reached; the same population would give about {}",
            percent(second.uncovered_rows as f64 / second.rows as f64),
            second.rows,
            second.uncovered_cells.len(),
            percent(second.expected_uncovered)
        )
    }));
    Some(text)
}

fn fem(outcome: &Outcome, model: &Model) -> Option<String> {
    let summary = &outcome.summary;
    let selected = summary.selected.fem.as_ref()?;
    let fits: Vec<_> = summary.fem.iter().filter(|fit| fit.model == selected.model).collect();
    let fit = fits.iter().find(|fit| fit.k == selected.k)?;
    let heading = format!(
        "Fisher-EM: model {} with {} classes, log-likelihood {:.1}, BIC {:.1}",
        fit.model, fit.k, fit.record.log_likelihood, fit.bic
    );
    let sweep = table(vec![
        ("K", fits.iter().map(|fit| marked(fit.k, fit.k == selected.k)).collect()),
        (
            "axes",
            fits.iter()
                .map(|fit| {
                    fit.failure
                        .as_ref()
                        .map_or(fit.marks.dimension.to_string(), |_| "failed".to_owned())
                })
                .collect(),
        ),
        ("BIC", fits.iter().map(|fit| fixed(Some(fit.bic), 1)).collect()),
        ("ICL", fits.iter().map(|fit| fixed(Some(fit.icl), 1)).collect()),
    ]);
    Some(fit_account(
        &heading,
        outcome,
        model,
        &selected.evidence,
        (fits.len() > 1).then_some(sweep),
    ))
}

fn fit_account(
    heading: &str,
    outcome: &Outcome,
    model: &Model,
    evidence: &Evidence,
    sweep: Option<String>,
) -> String {
    let findings: Vec<String> = evidence.findings.iter().map(|finding| wrapped(finding)).collect();
    let opening = format!("{heading}\n{}", findings.join("\n"));
    let sample = &outcome.sample;
    let own = sample.labelling(&format!("{}_class", model.method.name()));
    let weights = own.filter(|_| sample.weights.is_some()).map(|own| sample.shares(&own.partition));
    let parts =
        [opening, classes(model, Some(&evidence.classes), weights)].into_iter().chain(sweep);
    parts.collect::<Vec<_>>().join("\n\n")
}

fn comparisons(summary: &Summary) -> Option<String> {
    let mut lines = vec![
        ["Agreement of", "with", "rows", "adjusted Rand", "matched"].map(String::from).to_vec(),
    ];
    for pair in summary.comparisons.iter().filter(|pair| !pair.same_sweep) {
        let found = &pair.agreement;
        let (rand, matched) = (fixed(Some(found.adjusted_rand), 3), percent(found.matched));
        lines.push(vec![
            pair.first.clone(),
            pair.second.clone(),
            found.rows.to_string(),
            rand,
            matched,
        ]);
    }
    (lines.len() > 1).then(|| columns(&lines, |column| column > 1))
}

fn stacks(summary: &Summary) -> Option<String> {
    let mut lines = vec![["Stack", "spectra", "D4000n"].map(String::from).to_vec()];
    for stack in &summary.stacks {
        lines.push(vec![stack.group.clone(), stack.spectra.to_string(), fixed(stack.d4000n, 3)]);
    }
    (lines.len() > 1).then(|| columns(&lines, |column| column > 0))
}

fn marked(k: usize, selected: bool) -> String {
    if selected { format!("> {k}") } else { k.to_string() }
}

fn fixed(value: Option<f64>, decimals: usize) -> String {
    value
        .filter(|value| value.is_finite())
        .map_or(String::new(), |value| format!("{value:.decimals$}"))
}

fn percent(share: f64) -> String {
    if share.is_finite() { format!("{:.1}%", 100.0 * share) } else { "none".to_owned() }
}

/// Each class's size, its share of the weight if there are weights, and its centre in the features' own units.
fn classes(model: &Model, evidence: Option<&[ClassEvidence]>, weights: Option<Vec<f64>>) -> String {
    let centres = model.centres();
    let mut columns = vec![("class", (1..=centres.len()).map(|class| class.to_string()).collect())];
    if !model.groups.is_empty() {
        let group = |class| model.groups.of(class).unwrap_or_default().to_owned();
        columns.push(("group", (0..centres.len()).map(group).collect()));
    }
    if let Some(classes) = evidence {
        let total = classes.iter().map(|class| class.rows).sum::<u64>() as f64;
        columns.push(("rows", classes.iter().map(|class| class.rows.to_string()).collect()));
        columns.push((
            "share",
            classes.iter().map(|class| percent(class.rows as f64 / total)).collect(),
        ));
        columns
            .extend(weights.map(|shares| ("by weight", shares.into_iter().map(percent).collect())));
        if classes.iter().any(|class| class.jaccard.is_some()) {
            columns
                .push(("Jaccard", classes.iter().map(|class| fixed(class.jaccard, 3)).collect()));
        }
    }
    for (j, feature) in model.preprocessing.features.values.iter().enumerate() {
        columns.push((
            feature.text(),
            aligned(&centres.iter().map(|centre| centre[j]).collect::<Vec<_>>()),
        ));
    }
    table(columns)
}
