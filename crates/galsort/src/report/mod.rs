//! `report.html`: one page that works offline.
//!
//! The run goes into the page as JSON, and the scripts in `page/` lay it out. They set users' words only as text
//! nodes, so nothing here is escaped as HTML. Each part that can grow has a [`Budget`].

mod classes;
mod facts;
mod map;
mod members;
mod stacks;

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use galsort_plot::ColourBar;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use crate::astro::Stacks;
use crate::figures::RunFigure;
use crate::{Quantity, Recipe, Result, Sample, Summary};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/style.css");
const SCRIPT: &str = concat!(
    include_str!("page/common.js"),
    include_str!("page/answer.js"),
    include_str!("page/flow.js"),
    include_str!("page/plane.js"),
    include_str!("page/map.js"),
    include_str!("page/members.js"),
    include_str!("page/evidence.js"),
    include_str!("page/methods.js"),
    include_str!("page/main.js"),
);

/// The most quantities in the tables of classes and members.
const MOST_QUANTITIES: usize = 16;
const FIGURE_BYTES: usize = 2_800_000;

/// A finished run.
pub(crate) struct Run<'a> {
    pub(crate) recipe: &'a Recipe,
    pub(crate) summary: &'a Summary,
    pub(crate) sample: &'a Sample,
    /// The id of each row of the sample.
    pub(crate) ids: &'a [String],
    pub(crate) stacks: Option<&'a Stacks>,
    pub(crate) figures: &'a [RunFigure],
    /// The files that were read, whose folders the page must not name.
    pub(crate) inputs: &'a [&'a PathBuf],
    /// The name of the labels table.
    pub(crate) labels: &'a str,
}

/// What the scripts know as `run`. Classes count from 0, except inside `facts`, which follows `summary.json`.
#[derive(Serialize)]
struct Data<'a> {
    facts: serde_json::Value,
    quantities: Vec<Heading<'a>>,
    views: Vec<classes::View<'a>>,
    members: members::Members<'a>,
    map: Option<map::Map<'a>>,
    stacks: Vec<stacks::Trace<'a>>,
    figures: Vec<Caption<'a>>,
}

/// A quantity's name, and the range of its values but for far outliers.
#[derive(Serialize)]
struct Heading<'a> {
    name: &'a str,
    unit: Option<&'a str>,
    range: [f64; 2],
}

#[derive(Serialize)]
struct Caption<'a> {
    name: &'a str,
    title: &'a str,
    caption: &'a str,
    /// Whether it is in the next of the page's templates. Otherwise it was too large.
    embedded: bool,
}

/// The bytes that a part of the page may still take. Together they keep it under 10 MB.
struct Budget(usize);

/// Little-endian numbers, as base64.
struct Packed(Vec<u8>);

impl Run<'_> {
    pub(crate) fn page(&self) -> Result<String> {
        let (quantities, partitions) = (self.tabulated(), classes::partitions(self));
        let headings: Vec<_> = quantities.par_iter().map(|q| Heading::of(q, &q.values)).collect();
        let (views, map) = rayon::join(
            || classes::views(&partitions, self.sample, &quantities, &headings),
            || map::Map::of(self, &partitions),
        );
        let (figures, templates) = self.figures();
        let data = Data {
            facts: facts::of(self),
            views: views?,
            members: members::Members::of(self, &partitions, &quantities, &headings),
            quantities: headings,
            map: map?,
            stacks: self.stacks.map(stacks::traces).unwrap_or_default(),
            figures,
        };
        let json = serde_json::to_string(&data).expect("every key is a string");
        // Only `<` can end a script element, and JSON has it only inside strings.
        let json = json.replace('<', "\\u003c");
        let content =
            format!("{templates}<script type=\"application/json\" id=\"run\">{json}</script>");
        // The run goes in last, so that its words are never taken for markers.
        let page = PAGE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", SCRIPT);
        Ok(page.replace("<!--RUN-->", &content))
    }

    /// The features and described quantities; of many features, those that tell the classes apart best.
    fn tabulated(&self) -> Vec<&Quantity> {
        let Sample { features, described, .. } = self.sample;
        let evidence = self.summary.evidence("fem").or(self.summary.evidence("kmeans"));
        let explained = |j: usize| evidence.map_or(0.0, |e| e.importance[j].explained.max(0.0));
        let mut best: Vec<usize> = (0..features.len()).collect();
        best.sort_by(|&a, &b| explained(b).total_cmp(&explained(a)));
        best.truncate(MOST_QUANTITIES - described.len().min(MOST_QUANTITIES / 2));
        best.sort_unstable();
        best.into_iter().map(|j| &features[j]).chain(described).take(MOST_QUANTITIES).collect()
    }

    fn figures(&self) -> (Vec<Caption<'_>>, String) {
        let (mut budget, mut captions, mut templates) =
            (Budget(FIGURE_BYTES), Vec::new(), String::new());
        for RunFigure { name, title, caption, svg, .. } in self.figures {
            // The page draws its own flow.
            if name.ends_with("-flow") && self.recipe.figure.iter().all(|own| own.name != *name) {
                continue;
            }
            let embedded = svg.len() <= FIGURE_BYTES / 2 && budget.take(svg.len());
            if embedded {
                templates.extend(["<template>", svg, "</template>\n"]);
            }
            captions.push(Caption { name, title, caption, embedded });
        }
        (captions, templates)
    }
}

impl<'a> Heading<'a> {
    fn of(Quantity { name, unit, .. }: &'a Quantity, values: &[f64]) -> Self {
        let range = ColourBar::spanning("", values, map::RAMP).range;
        Self { name, unit: unit.as_deref(), range }
    }

    /// Where a value lies in the range, from 0 to 1. Values are stored so, since a luminosity in erg/s
    /// would overflow an `f32`, and a Julian date would lose its hours.
    fn place(&self, value: f64) -> f32 {
        let [low, high] = self.range;
        ((value - low) / (high - low)) as f32
    }
}

impl Budget {
    /// Spends `bytes`, if that many are left.
    fn take(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|left| self.0 = left).is_some()
    }
}

impl Packed {
    fn of<const N: usize>(numbers: impl Iterator<Item = [u8; N]>) -> Self {
        Self(numbers.flatten().collect())
    }

    /// What so many bytes take in the page.
    fn cost(bytes: usize) -> usize {
        bytes.div_ceil(3) * 4
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}
