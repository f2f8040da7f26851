//! Laying the sample's labellings, and a second catalogue, on the map.

use galsort_io::Selection;
use galsort_math::RowSource;
use galsort_select::{Canvas, Coverage, LabelMap};
use galsort_som::SomModel;

use super::context::Context;
use super::training::scan;
use crate::summary::{MapClass, MapLabel};
use crate::{Labelling, MapSample, Result, RowCounts};

/// `hits` are the training rows in each cell, and `second` selects the features of another catalogue.
pub(super) fn run(
    map: &SomModel,
    hits: &[u64],
    second: Option<&Selection>,
    context: &mut Context<'_>,
) -> Result<()> {
    let cells: Vec<u32> =
        map.predict(context.training.rows.sample())?.iter().map(|found| found.index).collect();
    let canvas = Canvas::new(map.grid(), &cells)?;
    let counts = second.map(|selection| count_rows(map, selection, context)).transpose()?;
    let labellings = &context.sample.labellings;
    let labels = labellings.iter().map(|labelling| canvas.label(&labelling.partition));
    let labels: Vec<LabelMap> = labels.collect::<Result<_, _>>()?;
    if let Some(som) = &mut context.summary.som {
        som.labels = labellings.iter().zip(&labels).map(summarise).collect();
        som.coverage = counts.as_ref().map(|counts| Coverage::of(hits, counts)).transpose()?;
    }
    context.sample.map =
        Some(MapSample { cells, canvas, labels, coverage: counts.unwrap_or_default() });
    Ok(())
}

fn summarise((labelling, map): (&Labelling, &LabelMap)) -> MapLabel {
    let class = |(i, class): (usize, &String)| MapClass {
        class: class.clone(),
        coherence: map.coherence[i],
        patches: map.patches[i].clone(),
    };
    MapLabel {
        labelling: labelling.name.clone(),
        purity: map.purity,
        pair_purity: map.pair_purity,
        classes: labelling.classes.iter().enumerate().map(class).collect(),
    }
}

/// The rows of a selection in each cell, streamed.
fn count_rows(
    map: &SomModel,
    selection: &Selection,
    context: &mut Context<'_>,
) -> Result<Vec<u64>> {
    let (observer, preprocessing) = (context.observer, context.preprocessing);
    let (words, mut counts) = (preprocessing.features.statuses(), RowCounts::default());
    let mut hits = vec![0; map.grid().cells()];
    scan(selection, "placing the second catalogue", observer, |batch| {
        let (statuses, found) = preprocessing.judge(batch, |rows| Ok(map.predict(rows)?))?;
        found.iter().flatten().for_each(|found| hits[found.index as usize] += 1);
        counts.count(&statuses, &words);
        Ok(())
    })?;
    counts.require_some()?;
    let notices = selection.notices().iter().map(ToString::to_string).chain(counts.lines());
    notices.for_each(|notice| context.notice(format!("second catalogue: {notice}")));
    Ok(hits)
}
