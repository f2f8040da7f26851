//! The Fisher-EM step of a run.

use galsort_fem::{FemFit, FemModel, Membership};
use galsort_math::RowSource;
use galsort_select::{
    Bootstrap, Criterion, FemSweep, Partition, is_at_edge, share_over, subspace_importance,
};

use super::context::Context;
use super::evidence::Chosen;
use super::findings;
use crate::store::Store;
use crate::summary::{FemChoice, FemSummary, MembershipCut, NullSummary, SelectedFem};
use crate::{Error, FemStep, Groups, Method, Model, Result};

/// The cuts on the best class's probability that every run reports.
const CUTS: [f64; 7] = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/// Fits each model and K, and returns the fit that labels the rows.
pub(super) fn run(step: &FemStep, context: &mut Context<'_>) -> Result<Model> {
    let (all, observer, counts) = (&context.training.rows, context.observer, step.k.list());
    let complete = complete_rows(context)?;
    let rows = complete.as_ref().unwrap_or(all);
    let sweep = sweep(step, rows, context)?;
    let method =
        |mixture: FemModel| Method::Fem { mixture: Box::new(mixture), secure: step.secure };

    let mut levels = Vec::new();
    for index in counts.iter().filter_map(|&k| sweep.best(step.criterion, Some(k)).ok()) {
        let mixture = &sweep.trials[index].fitted()?.model;
        levels.push(Partition::of_fem(mixture, all.sample())?);
        if counts.len() > 1 {
            let model = context.model(method(mixture.clone()), Groups::default());
            context.save(&format!("models/fem-k{}.model", mixture.classes()), &model)?;
        }
    }

    let index = sweep.best(step.criterion, step.select)?;
    let (fit, settings) = (sweep.trials[index].fitted()?, &sweep.trials[index].settings);
    tell_about_chosen(fit, context.summary.fem[index].collapsed_starts, context);
    let model = context.model(method(fit.model.clone()), step.groups.clone());
    let chosen = Chosen {
        model: &model,
        sizes: &fit.record.sizes,
        levels: &levels,
        resample: &|bootstrap: Bootstrap| {
            Ok(bootstrap.fem(settings, &fit.model, rows.sample(), observer)?)
        },
        refit_steps: step.starts,
        refit: &|features| {
            let fewer = rows.sample().select_features(features)?;
            Ok(method(settings.fit(&fewer.rows(), observer)?.model))
        },
    };
    let mut evidence = chosen.examine(context)?;
    let members = fit.model.classify(all.sample())?;
    for class in &mut evidence.classes {
        class.secure = Some(step.secure.share(members_of(class.class, &members)));
    }
    let shares = subspace_importance(fit.model.parameters());
    evidence.importance.iter_mut().zip(shares).for_each(|(own, share)| own.subspace = Some(share));

    let choice = |criterion: Criterion| -> Result<FemChoice> {
        let best = &sweep.trials[sweep.best(criterion, None)?].settings;
        Ok(FemChoice { criterion, model: best.variant, k: best.k })
    };
    let cut = |over: f64| MembershipCut {
        over,
        share: share_over(over, &members),
        by_class: (0..settings.k)
            .map(|class| share_over(over, members_of(class, &members)))
            .collect(),
    };
    let mut selected = SelectedFem {
        model: settings.variant,
        k: settings.k,
        criterion: step.criterion,
        overruled: step.select.is_some(),
        at_edge: is_at_edge(choice(step.criterion)?.k, counts),
        choices: vec![choice(Criterion::Aic)?, choice(Criterion::Bic)?, choice(Criterion::Icl)?],
        secure: step.secure.share(&members),
        membership: CUTS.map(cut).to_vec(),
        evidence,
    };
    let margin = sweep.margin_over_null()?;
    let null = NullSummary { model: sweep.null_model.clone(), margin, preferred: margin <= 0.0 };
    selected.evidence.findings = findings::of_fem(&selected, &context.summary.fem, index, &null);
    (context.summary.selected.fem, context.summary.null_model) = (Some(selected), Some(null));
    (context.sample.fem, context.sample.memberships) = (levels, members);
    Ok(model)
}

fn members_of(class: usize, members: &[Membership]) -> impl Iterator<Item = &Membership> {
    members.iter().filter(move |member| usize::from(member.class) == class)
}

/// The rows that have every feature, without their errors; `None` if the run's rows are so already.
fn complete_rows(context: &mut Context<'_>) -> Result<Option<Store>> {
    let all = &context.training.rows;
    if all.sample().precision().is_none() {
        return Ok(None);
    }
    let rows = all.complete_rows(context.room, context.recipe.seed)?;
    if rows.row_count() == 0 {
        return Err(Error::Settings(
            "Fisher-EM is fitted to rows that have every feature, and there are none",
        ));
    }
    if rows.row_count() < all.row_count() {
        context.notice(format!(
            "Fisher-EM is fitted to the {} rows that have every feature; it classifies the other {} from those that they have",
            rows.row_count(),
            all.row_count() - rows.row_count()
        ));
    }
    if !context.recipe.features.errors.is_empty() {
        context.notice("Fisher-EM does not use the errors");
    }
    Ok(Some(rows))
}

/// Runs the sweep, puts each fit's classes in the order of their numbers, and records them all.
fn sweep(step: &FemStep, rows: &Store, context: &mut Context<'_>) -> Result<FemSweep> {
    let (counts, variants) = (step.k.list(), step.model.list());
    context.observer.begin("Fisher-EM", (counts.len() * variants.len() * step.starts) as u64);
    let settings = step.settings(counts[0], variants[0], context.recipe.seed);
    let mut sweep = FemSweep::run(&settings, counts, variants, rows, context.observer)?;
    // If every fit failed, that is one error, and not a list of notices.
    sweep.best(step.criterion, None)?;
    for trial in &mut sweep.trials {
        if let Ok(fit) = &mut trial.fit {
            let members = fit.model.classify(context.training.rows.sample())?;
            let order = context.class_order(trial.settings.k, members.iter().map(|m| m.class));
            *fit = fit.clone().reordered(&order)?;
        }
        let summary = FemSummary::from(&*trial);
        let FemSummary { model, k, record, .. } = &summary;
        let news = match &summary.failure {
            Some(failure) => Some(format!("failed: {failure}")),
            None if record.sizes.contains(&0) => Some("has a class without members".to_owned()),
            None if !record.converged => {
                Some(format!("had not converged after {} iterations", record.iterations))
            }
            None => None,
        };
        news.into_iter().for_each(|news| context.notice(format!("{model} with K = {k} {news}")));
        context.summary.fem.push(summary);
    }
    Ok(sweep)
}

fn tell_about_chosen(fit: &FemFit, collapsed: usize, context: &mut Context<'_>) {
    let mixture = fit.model.parameters();
    if collapsed > 0 {
        let (variant, k, starts) = (mixture.variant, mixture.classes(), fit.starts.len());
        context.notice(format!("{variant} with K = {k}: {collapsed} of {starts} starts collapsed"));
    }
    let features = context.recipe.features.values.iter().enumerate();
    for (_, feature) in features.filter(|(j, _)| !mixture.kept.contains(j)) {
        context.notice(format!(
            "Fisher-EM drops {feature}: it is constant, or follows from earlier features"
        ));
    }
}
