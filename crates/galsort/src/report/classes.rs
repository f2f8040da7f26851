//! The classifications that the reader can step through.

use std::borrow::Cow;

use galsort_plot::Colour;
use galsort_select::{Distribution, FlowLevel, Partition};
use rayon::prelude::*;
use serde::Serialize;

use super::{Heading, Run};
use crate::figures::{MOST_FLOW_CLASSES, class_colours, lineage_colours};
use crate::{Quantity, Result, Sample};

/// A labelling of the sample, or one level of a sweep.
pub(super) struct Classes<'a> {
    name: String,
    /// `kmeans` or `fem`, if it is a fit.
    method: Option<&'static str>,
    names: Cow<'a, [String]>,
    colours: Vec<Colour>,
    level: Option<&'a FlowLevel>,
    pub(super) partition: &'a Partition,
}

#[derive(Serialize)]
pub(super) struct View<'a> {
    name: &'a str,
    method: Option<&'static str>,
    classes: Vec<Class<'a>>,
}

#[derive(Serialize)]
struct Class<'a> {
    name: &'a str,
    colour: String,
    lettering: String,
    rows: u64,
    /// Its share of the weight, if the rows have weights.
    weight: Option<f64>,
    /// Its rows from each class of the fit before.
    from: &'a [u64],
    /// The places of the quartiles of each tabulated quantity.
    quartiles: Vec<[f32; 3]>,
}

/// The sample's labellings, in their order, then the fits that were not selected, if their classes are few.
pub(super) fn partitions<'a>(run: &Run<'a>) -> Vec<Classes<'a>> {
    let mut all: Vec<Classes<'a>> = (run.sample.labellings.iter())
        .map(|labelling| Classes {
            name: labelling.name.clone(),
            method: None,
            names: Cow::Borrowed(&labelling.classes),
            colours: class_colours(&labelling.classes),
            level: None,
            partition: &labelling.partition,
        })
        .collect();
    for (method, fits) in [("fem", &run.sample.fem), ("kmeans", &run.sample.kmeans)] {
        let Some(evidence) = run.summary.evidence(method) else { continue };
        let (selected, column) = (evidence.classes.len(), format!("{method}_class"));
        let palette = lineage_colours(&evidence.flow, selected);
        for (partition, level) in fits.iter().zip(&evidence.flow.levels) {
            let (k, few) = (level.k, level.k <= MOST_FLOW_CLASSES);
            if k == selected {
                if let Some(own) = all.iter_mut().find(|classes| classes.name == column) {
                    (own.method, own.level) = (Some(method), few.then_some(level));
                }
            } else if few {
                all.push(Classes {
                    name: format!("{method} k={k}"),
                    method: Some(method),
                    names: (1..=k).map(|class| class.to_string()).collect(),
                    colours: level.classes.iter().map(|class| palette[class.lineage]).collect(),
                    level: Some(level),
                    partition,
                });
            }
        }
    }
    all
}

pub(super) fn views<'a>(
    all: &'a [Classes<'a>],
    sample: &Sample,
    quantities: &[&Quantity],
    headings: &[Heading<'_>],
) -> Result<Vec<View<'a>>> {
    let view = |Classes { name, method, names, colours, level, partition }: &'a Classes<'a>| {
        let columns = quantities.iter().map(|q| sample.by_class(partition, &q.values));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let quartiles = |d: &Distribution, heading: &Heading<'_>| {
            [d.lower_quartile, d.median, d.upper_quartile].map(|q| heading.place(q))
        };
        let shares = sample.weights.as_ref().map(|_| sample.shares(partition));
        let class = |(i, rows): (usize, u64)| Class {
            name: &names[i],
            colour: colours[i].to_string(),
            lettering: colours[i].lettering().to_string(),
            rows,
            weight: shares.as_ref().map(|shares| shares[i]),
            from: level.map_or(&[][..], |level| &level.classes[i].from),
            quartiles: columns.iter().zip(headings).map(|(c, h)| quartiles(&c[i], h)).collect(),
        };
        let classes = partition.sizes().into_iter().enumerate().map(class).collect();
        Ok(View { name, method: *method, classes })
    };
    all.par_iter().map(view).collect()
}
