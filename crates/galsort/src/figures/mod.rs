//! The figures of a run: those that follow from what ran, and those that the recipe describes.

mod angles;
mod check;
mod classes;
mod colours;
mod map;
mod source;
mod spec;
mod spectra;
mod sweeps;
mod tables;
mod usual;

use galsort_io::OutputDir;
use galsort_plot::{Figure, Format, Key, Panel, verbatim};
use rayon::prelude::*;

pub use self::colours::class_colours;
pub(crate) use self::colours::{MOST_FLOW_CLASSES, lineage_colours};
pub(crate) use self::source::Source;
pub use self::spec::{
    FigureSettings, FigureSpec, Measure, Medians, Members, Mixture, PanelSpec, Profile, Scatter,
};
pub use self::tables::{Record, record, write_table};
use crate::{Error, Result};

/// One figure of a run.
#[derive(Debug, Clone, PartialEq)]
pub struct RunFigure {
    /// The name of its files in `figures/`.
    pub name: String,
    /// Its heading, as plain text.
    pub title: String,
    /// What it shows, as plain text.
    pub caption: String,
    /// The figure, which can be changed and rendered again.
    pub figure: Figure,
    /// The figure as SVG. It has no ids, scripts or links, so it can stand inline in a page.
    pub svg: String,
    /// The numbers that summarise it. None belongs to a single row of the catalogue, unless a class has only one.
    pub table: Vec<Record>,
    /// What the user should be told about the files that it read.
    pub notices: Vec<String>,
}

/// What the panels of a figure add up to.
#[derive(Default)]
struct Sheet {
    panels: Vec<Panel>,
    legend: Vec<Key>,
    table: Vec<Record>,
    /// What the user should be told about the panels' own inputs.
    notices: Vec<String>,
    /// The size that the panels would like.
    size: Option<[f64; 2]>,
}

impl Sheet {
    fn key(&mut self, key: Key) {
        if !self.legend.contains(&key) {
            self.legend.push(key);
        }
    }
}

/// Draws every figure, and stages its files in `figures/`.
pub(crate) fn write(source: &Source<'_>, output: &mut OutputDir) -> Result<Vec<RunFigure>> {
    let recipe = source.recipe;
    let mut specs = if recipe.figures.usual { usual::figures(source) } else { Vec::new() };
    specs.retain(|usual| {
        !recipe.figure.iter().any(|own| own.name.eq_ignore_ascii_case(&usual.name))
    });
    specs.extend(recipe.figure.iter().cloned());

    let render = |spec: &FigureSpec| {
        let drawn = draw(spec, source)?;
        let file = |&format: &Format| match format {
            Format::Svg => Ok(drawn.svg.clone().into_bytes()),
            _ => drawn.figure.render(format),
        };
        let files = recipe.figures.formats.par_iter().map(file).collect::<Result<Vec<_>, _>>()?;
        Ok((drawn, files))
    };
    let (details, drawn) = rayon::join(
        || tables::write_details(&specs, source, output),
        || specs.par_iter().map(render).collect::<Vec<Result<_>>>(),
    );
    let mut figures = Vec::new();
    for drawn in drawn {
        let (figure, files) = drawn?;
        for (format, bytes) in recipe.figures.formats.iter().zip(files) {
            output.write(&format!("figures/{}.{}", figure.name, format.extension()), bytes)?;
        }
        if !figure.table.is_empty() {
            write_table(&figure.table, &output.stage(&format!("figures/{}.csv", figure.name))?)?;
        }
        figures.push(figure);
    }
    details.map(|()| figures)
}

fn draw(spec: &FigureSpec, source: &Source<'_>) -> Result<RunFigure> {
    let mut sheet = Sheet::default();
    for panel in &spec.panels {
        add(panel, source, &mut sheet).map_err(|error| match error {
            Error::Figure { problem, .. } => Error::Figure { name: spec.name.clone(), problem },
            other => other,
        })?;
    }
    let columns = spec.columns.unwrap_or(match sheet.panels.len() {
        4 => 2,
        0..=9 => 3,
        _ => 4,
    });
    if sheet.panels.iter().any(|panel| panel.legend == sheet.legend) {
        sheet.legend.clear();
    }
    let settings = &source.recipe.figures;
    let mut figure = Figure::grid(sheet.panels, columns)
        .titled(verbatim(&spec.title))
        .keyed(sheet.legend)
        .sharing_axes();
    figure.panel_size =
        spec.size.map(|size| size.map(f64::from)).or(sheet.size).unwrap_or(figure.panel_size);
    (figure.stamp, figure.watermark) = (verbatim(&settings.stamp), verbatim(&settings.watermark));
    let FigureSpec { name, title, caption, .. } = spec.clone();
    Ok(RunFigure {
        name,
        title,
        caption,
        svg: figure.svg(),
        figure,
        table: sheet.table,
        notices: sheet.notices,
    })
}

fn add(panel: &PanelSpec, source: &Source<'_>, sheet: &mut Sheet) -> Result<()> {
    match panel {
        PanelSpec::Scatter(spec) => classes::scatter(spec, source, sheet),
        PanelSpec::Medians(spec) => classes::medians(spec, source, sheet),
        PanelSpec::Profile(spec) => classes::profile(spec, source, sheet),
        PanelSpec::Cube { axes, members } => classes::cube(axes, members, source, sheet),
        PanelSpec::Sweep { measures } => {
            measures.iter().try_for_each(|&measure| sweeps::measure(measure, source, sheet))
        }
        PanelSpec::Flow { method } => sweeps::flow(*method, source, sheet),
        PanelSpec::Membership {} => sweeps::membership(source, sheet),
        PanelSpec::Planes { features, scaled } => map::planes(features, *scaled, source, sheet),
        PanelSpec::Paint { values } => {
            values.iter().try_for_each(|value| map::paint(value, source, sheet))
        }
        PanelSpec::Hits {} => map::hits(source, sheet),
        PanelSpec::Distances {} => map::distances(source, sheet),
        PanelSpec::Learning {} => map::learning(source, sheet),
        PanelSpec::Pies { classes } => {
            classes.iter().try_for_each(|name| map::pies(name, source, sheet))
        }
        PanelSpec::Stacks { only, together, range } => {
            spectra::stacks(only.as_ref(), *together, *range, source, sheet)
        }
        PanelSpec::Matches { only, templates, method } => {
            spectra::matches(only.as_ref(), templates, method, source, sheet)
        }
        PanelSpec::Angles { classes, colour } => angles::angles(classes, colour, source, sheet),
    }
}

/// Why a figure cannot be drawn. [`draw`] adds its name.
fn problem(problem: impl Into<String>) -> Error {
    Error::Figure { name: String::new(), problem: problem.into() }
}
