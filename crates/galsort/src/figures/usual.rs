//! The figures that follow from what ran. They are written as a recipe would write them.

use galsort_io::Expression;

use super::{FigureSpec, Measure, Members, Mixture, PanelSpec, Profile, Scatter, Source};

/// A figure with a panel for each feature or class shows at most this many.
const MOST_PANELS: usize = 12;
/// Beyond this many classes, colours and ribbons tell nothing apart.
const MOST_CLASSES: usize = 30;

pub(super) fn figures(source: &Source<'_>) -> Vec<FigureSpec> {
    let mut figures = Vec::new();
    for (method, title) in [(Mixture::Fem, "Fisher-EM"), (Mixture::KMeans, "k-means")] {
        figures.extend(of_classes(method, title, source).unwrap_or_default());
    }
    if source.sample.map.is_some() {
        figures.extend(of_map(source));
    }
    if source.stacks.is_some() {
        let caption = "The stack of each class in the rest frame, divided by its median over 3600-4500 Å. \
                       Where classes are binned, the fullest bin is shown.";
        let panel = PanelSpec::Stacks { only: None, together: true, range: None };
        figures.push(figure("stacks", "Stacked spectra", caption, vec![panel]));
    }
    figures
}

fn figure(name: &str, title: &str, caption: &str, panels: Vec<PanelSpec>) -> FigureSpec {
    FigureSpec {
        name: name.to_owned(),
        title: title.to_owned(),
        caption: caption.to_owned(),
        panels,
        ..FigureSpec::default()
    }
}

fn of_classes(method: Mixture, title: &str, source: &Source<'_>) -> Option<Vec<FigureSpec>> {
    let (name, recipe) = (method.name(), source.recipe);
    let evidence = source.summary.evidence(name)?;
    let mut ranked: Vec<_> = recipe.features.values.iter().zip(&evidence.importance).collect();
    ranked.sort_by(|a, b| b.1.explained.max(0.0).total_cmp(&a.1.explained.max(0.0)));
    let ranked: Vec<Expression> = ranked.into_iter().map(|(feature, _)| feature.clone()).collect();
    let (classes, k) = (format!("{name}_class"), evidence.classes.len());

    let mut figures = Vec::new();
    let mut add = |end: &str, heading: &str, caption: &str, panel| {
        figures.push(figure(
            &format!("{name}-{end}"),
            &format!("{title}: {heading}"),
            caption,
            vec![panel],
        ));
    };
    if let ([x, y @ ..], true) = (&ranked[..ranked.len().min(5)], ranked.len() > 1) {
        let caption = "The rows, coloured by class, in the features that tell the classes apart best. \
                       Numbers stand at the classes' medians.";
        let scatter = Scatter {
            x: x.clone(),
            y: y.to_vec(),
            classes: Some(classes.clone()),
            scaled: false,
            cuts: Vec::new(),
        };
        add("classes", "the classes", caption, PanelSpec::Scatter(scatter));
    }
    let described = recipe
        .evidence
        .describe
        .iter()
        .filter(|value| !ranked.contains(value))
        .take(MOST_PANELS / 2);
    let y = ranked
        .iter()
        .take(MOST_PANELS - described.clone().count())
        .chain(described)
        .cloned()
        .collect();
    let profile = Profile {
        y,
        members: Members { of: classes, only: None, secure: false },
        lines: Default::default(),
    };
    let caption = "The median and quartiles of each class. The features that tell the classes apart best come first.";
    add("profiles", "what sets the classes apart", caption, PanelSpec::Profile(profile));

    let (fits, measures) = match method {
        Mixture::Fem => (source.summary.fem.len(), vec![Measure::Bic, Measure::Icl]),
        Mixture::KMeans => {
            let fits = &source.summary.kmeans;
            let measured = [
                (Measure::Inertia, true),
                (Measure::Silhouette, fits.iter().any(|fit| fit.silhouette.is_some())),
                (Measure::Stability, fits.iter().any(|fit| fit.stability.is_some())),
                (Measure::Gap, fits.iter().any(|fit| fit.gap.is_some())),
            ];
            (
                fits.len(),
                measured.into_iter().filter(|(_, has)| *has).map(|(measure, _)| measure).collect(),
            )
        }
    };
    if fits > 1 {
        let caption =
            "How each number of classes scores. The ring marks the fit that labelled the rows.";
        add("sweep", "how many classes", caption, PanelSpec::Sweep { measures });
    }
    let levels = &evidence.flow.levels;
    if levels.len() > 1 && levels.iter().all(|level| level.k <= MOST_CLASSES) {
        let caption = "Where the rows go as classes are added. A class that runs straight through does not \
                       depend on the number chosen.";
        add("flow", "the flow between numbers of classes", caption, PanelSpec::Flow { method });
    }
    if method == Mixture::Fem && (2..=MOST_CLASSES).contains(&k) {
        let caption = "The probability with which each class holds its members. The dashed line is the least \
                       for a secure member.";
        add("membership", "how sure the members are", caption, PanelSpec::Membership {});
    }
    Some(figures)
}

fn of_map(source: &Source<'_>) -> Vec<FigureSpec> {
    let recipe = source.recipe;
    let first =
        |values: &[Expression]| values.iter().take(MOST_PANELS).cloned().collect::<Vec<_>>();
    let mut figures = vec![
        figure(
            "som-planes",
            "The map: its features",
            "The value that each cell stands for, in each feature, or in the first twelve.",
            vec![PanelSpec::Planes { features: first(&recipe.features.values), scaled: false }],
        ),
        figure(
            "som-quality",
            "The map: its rows and its training",
            "Rows in each cell (grey if none); distances between cells, whose ridges part populations; and the \
             mean distance from a row to its cell and the share of rows at a fold, epoch by epoch.",
            vec![PanelSpec::Hits {}, PanelSpec::Distances {}, PanelSpec::Learning {}],
        ),
    ];
    let few =
        source.sample.labellings.iter().filter(|labelling| labelling.classes.len() <= MOST_CLASSES);
    let classes: Vec<_> = few.map(|labelling| labelling.name.clone()).take(MOST_PANELS).collect();
    if !classes.is_empty() {
        let caption = "A pie in each cell gives the shares of the classes among its rows.";
        let pies = figure(
            "som-classes",
            "The map: the classes on it",
            caption,
            vec![PanelSpec::Pies { classes }],
        );
        figures.push(FigureSpec { columns: Some(2), ..pies });
    }
    if !recipe.evidence.describe.is_empty() {
        let caption =
            "The median of each described quantity over the rows in each cell (grey if none).";
        let paint = PanelSpec::Paint { values: first(&recipe.evidence.describe) };
        figures.push(figure(
            "som-painted",
            "The map: other quantities on it",
            caption,
            vec![paint],
        ));
    }
    figures
}
