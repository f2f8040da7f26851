//! A choice and its evidence, in plain words.

use galsort_select::{KMeansChoices, KMeansRule};

use crate::summary::{
    Evidence, FemSummary, KMeansSummary, NullSummary, SelectedFem, SelectedKMeans,
};

const AT_EDGE: &str = "That choice is at the edge of the range, so try a wider one.";

pub(super) fn of_kmeans(selected: &SelectedKMeans, fits: &[KMeansSummary]) -> Vec<String> {
    let KMeansChoices { default: k, rule, silhouette, stability, elbow, gap } = selected.choices;
    let figure = |k: Option<usize>, of: fn(&KMeansSummary) -> Option<f64>| {
        fits.iter().find(|fit| Some(fit.k) == k).and_then(of).unwrap_or(f64::NAN)
    };
    let (best, stable) =
        (figure(silhouette, |fit| fit.silhouette), figure(Some(k), |fit| fit.stability));
    let reason = match rule {
        KMeansRule::OnlyFit => "it is the only one that could be fitted".to_owned(),
        KMeansRule::ClearSilhouette => {
            format!("it has the best silhouette, {best:.2}, and from 0.5 classes lie clearly apart")
        }
        KMeansRule::LargestStable => format!(
            "it is the largest at which independent starts agree (stability {stable:.2}), and no k has a silhouette of 0.5"
        ),
        KMeansRule::BestSilhouette => format!(
            "it has the best silhouette, but that is only {best:.2}, and no k was shown to be stable"
        ),
        KMeansRule::Smallest => "it is the smallest, and no measure could be had".to_owned(),
    };
    let mut lines = Vec::new();
    if fits.len() > 1 {
        lines.push(match selected.k {
            own if selected.overruled => {
                format!("k = {own} was selected by hand. galsort would choose {k}: {reason}.")
            }
            _ => format!("Chose k = {k}: {reason}."),
        });
        lines.extend(selected.at_edge.then(|| AT_EDGE.to_owned()));
        let measures = [
            ("silhouette", silhouette),
            ("stability", stability),
            ("elbow", elbow),
            ("gap statistic", gap),
        ];
        let picks: Vec<String> =
            measures.iter().filter_map(|&(measure, k)| Some(format!("{measure} {}", k?))).collect();
        lines.extend(
            (!picks.is_empty()).then(|| format!("Each measure alone picks: {}.", picks.join(", "))),
        );
    }
    lines.extend(of_classes(&selected.evidence));
    let dbscan = &selected.dbscan;
    if dbscan.rows > 0 {
        let share = |rows: u64| 100.0 * rows as f64 / dbscan.rows as f64;
        lines.push(format!(
            "DBSCAN puts {:.0}% of {} rows in its largest cluster, {:.0}% in others, and {:.0}% in none.",
            share(dbscan.sizes.iter().take(1).sum()),
            dbscan.rows,
            share(dbscan.sizes.iter().skip(1).sum()),
            share(dbscan.noise)
        ));
    }
    lines
}

/// `chosen` is the selected fit's place in `fits`.
pub(super) fn of_fem(
    selected: &SelectedFem,
    fits: &[FemSummary],
    chosen: usize,
    null: &NullSummary,
) -> Vec<String> {
    let (SelectedFem { model, k, criterion, choices, .. }, fit) = (selected, &fits[chosen]);
    let mut lines = Vec::new();
    if fits.len() > 1 {
        lines.push(if selected.overruled {
            format!("K = {k} was selected by hand, and {model} has the best {criterion} there.")
        } else {
            format!(
                "Chose {model} with K = {k}: it has the best {criterion} of {} fits.",
                fits.len()
            )
        });
        lines.extend((selected.at_edge && !selected.overruled).then(|| AT_EDGE.to_owned()));
        let picks: Vec<String> = choices
            .iter()
            .map(|c| format!("{} {} with K = {}", c.criterion, c.model, c.k))
            .collect();
        lines.push(format!("Each criterion alone picks: {}.", picks.join(", ")));
        let own = criterion.of(&fit.record);
        let passed_over = fits.iter().filter(|other| criterion.of(&other.record) > own).count();
        if passed_over > 0 && !selected.overruled {
            lines.push(format!(
                "{passed_over} with a higher {criterion} were passed over: they have an empty or collapsed class, or did not converge."
            ));
        }
    }
    if fits
        .iter()
        .any(|other| other.failure.is_none() && other.marks.dimension != fit.marks.dimension)
    {
        let until = fits.iter().find(|other| other.marks.saturated);
        let until = until.map_or("Throughout".to_owned(), |other| format!("Up to K = {}", other.k));
        lines.push(format!(
            "{until}, each class adds an axis to the subspace, which alone can raise the criteria."
        ));
    }
    lines.push(if null.preferred {
        format!(
            "One Gaussian is a better model than any mixture tried, by {:.1} in BIC: the data give no support to these classes.",
            -null.margin
        )
    } else {
        format!(
            "The best mixture beats one Gaussian by {:.1} in BIC, which shows only that the data are not Gaussian.",
            null.margin
        )
    });
    if fit.marks.on_rounding {
        lines.push("A class is hardly wider than the rounding of the values, which inflates the likelihood; set a floor such as the measurement error.".to_owned());
    }
    if fit.record.floored {
        lines.push(
            "A class rests on the variance floor, so the likelihood depends on that floor."
                .to_owned(),
        );
    }
    lines.extend(of_classes(&selected.evidence));
    lines.push(format!(
        "{:.1}% of the rows are secure members of their class.",
        100.0 * selected.secure
    ));
    lines
}

fn of_classes(evidence: &Evidence) -> Vec<String> {
    if evidence.classes.len() < 2 {
        return Vec::new();
    }
    let numbers = |classes: &[usize]| {
        classes.iter().map(|class| (class + 1).to_string()).collect::<Vec<_>>().join(", ")
    };
    let mut lines = vec![match (&evidence.separation.groups[..], evidence.deepest_valley) {
        ([], _) => {
            "There are too many classes to look for density gaps between them all.".to_owned()
        }
        (_, None) => "There are too few complete rows to look for density gaps.".to_owned(),
        ([_], Some(valley)) => format!(
            "No density gap found: the classes may be slices of a continuum. The deepest valley across it keeps {:.0}% of the density beside it; a gap needs significantly under 50%.",
            100.0 * valley
        ),
        (groups, Some(valley)) => format!(
            "Density gaps part the classes into {} groups: {}. The deepest keeps {:.0}% of the density beside it.",
            groups.len(),
            groups
                .iter()
                .map(|group| format!("[{}]", numbers(group)))
                .collect::<Vec<_>>()
                .join(" "),
            100.0 * valley
        ),
    }];
    if let Some(bootstrap) = &evidence.bootstrap {
        let weak: Vec<usize> =
            (0..bootstrap.jaccard.len()).filter(|&c| bootstrap.jaccard[c] < 0.75).collect();
        let trial = format!("In {} resamples of {} rows", bootstrap.resamples, bootstrap.rows);
        lines.push(match weak[..] {
            [] => format!("{trial}, every class is stable (Jaccard 0.75 or more)."),
            [_] => format!("{trial}, class {} is not stable (Jaccard under 0.75).", numbers(&weak)),
            _ => {
                format!("{trial}, classes {} are not stable (Jaccard under 0.75).", numbers(&weak))
            }
        });
    }
    lines
}
