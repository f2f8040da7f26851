//! Reading what the classes are described by and compared with, for the run's sample of rows.

use std::collections::BTreeSet;
use std::path::Path;

use galsort_io::{Catalogue, Query, Selection};
use galsort_math::{RowSource, Rows, Silent};
use galsort_select::Partition;
use rayon::prelude::*;

use super::context::Context;
use super::evidence::labellings;
use super::training::scan;
use crate::astro::{GroupBy, Grouping, natural_order};
use crate::{Error, Input, Labelling, Model, Quantity, Result};

/// The most distinct values of a column that is taken as a classification.
const MOST_VALUES: usize = 200;

/// Fills the sample's quantities, and returns the labellings to compare with.
pub(super) fn read(
    catalogue: &Catalogue,
    selection: &Selection,
    context: &mut Context<'_>,
) -> Result<Vec<Labelling>> {
    let (recipe, training) = (context.recipe, context.training);
    let (step, scaling) = (&recipe.evidence, &training.scaling);
    let feature = |(j, name): (usize, &String)| {
        let rows = training.rows.sample().iter();
        let unscaled = |value: f64| value * scaling.unit[j] + scaling.offset[j];
        let values = rows.map(|row| if row.has(j) { unscaled(row.values[j]) } else { f64::NAN });
        Quantity {
            name: name.clone(),
            unit: selection.unit(j).map(str::to_owned),
            values: values.collect(),
        }
    };
    context.sample.features =
        context.summary.features.par_iter().enumerate().map(feature).collect();
    context.sample.weights = training.rows.sample().weights().map(<[f64]>::to_vec);
    let described = recipe.described();
    let input = Input { id: None, filter: None, carry: Vec::new(), ..recipe.input.clone() };
    let mut query = Query { values: described.iter().copied().cloned().collect(), ..input.query() };
    let mut grouping = Grouping::add_to(&step.compare, &mut query);
    let mut others = Vec::new();
    if !described.is_empty() || !step.compare.is_empty() {
        let extra = catalogue.select(&query)?;
        grouping.find_sentinels(catalogue, &extra)?;
        context.pass_on(extra.notices());
        context.pass_on(&grouping.notices);
        let (mut values, mut names) =
            (vec![Vec::new(); described.len()], vec![Vec::new(); step.compare.len()]);
        scan(&extra, "reading columns", context.observer, |batch| {
            let rows = training.sampled_in(batch);
            for (values, all) in values.iter_mut().zip(&batch.values) {
                values.extend(rows.clone().map(|i| all[i]));
            }
            for (names, mut all) in names.iter_mut().zip(grouping.names(batch)?) {
                names.extend(rows.clone().map(|i| all[i].take()));
            }
            Ok(())
        })?;
        for (j, (value, values)) in described.iter().zip(values).enumerate() {
            let unit = extra.unit(j).map(str::to_owned);
            context.sample.described.push(Quantity { name: value.to_string(), unit, values });
        }
        for (by, names) in step.compare.iter().zip(names) {
            others.push(from_names(by, &names)?);
        }
    }
    for path in &step.compare_models {
        others.extend(from_model(path, &input, catalogue, context)?);
    }
    Ok(others)
}

fn from_names(by: &GroupBy, names: &[Option<String>]) -> Result<Labelling> {
    let name = by.value.to_string();
    let distinct: BTreeSet<&String> = names.iter().flatten().collect();
    if !(1..=MOST_VALUES).contains(&distinct.len()) {
        return Err(Error::NotClasses { name, values: distinct.len(), most: MOST_VALUES });
    }
    let mut classes: Vec<String> = distinct.into_iter().cloned().collect();
    classes.sort_by(|a, b| natural_order(a, b));
    let label = |name: &Option<String>| {
        let class = classes.iter().position(|class| Some(class) == name.as_ref());
        class.map_or(Partition::NONE, |class| class as u16)
    };
    let partition = Partition::new(names.iter().map(label).collect(), classes.len())?;
    Ok(Labelling { name, classes, partition })
}

fn from_model(
    path: &Path,
    input: &Input,
    catalogue: &Catalogue,
    context: &mut Context<'_>,
) -> Result<Vec<Labelling>> {
    let model = Model::open(path)?;
    let selection = model.preprocessing.select(input, catalogue, &Silent)?;
    context.pass_on(selection.notices());
    let mut labels = Vec::new();
    scan(&selection, "reading columns", context.observer, |batch| {
        let classify = |rows: Rows<'_>| Ok(model.method.partition(rows)?.labels().to_vec());
        let (_, all) = model.preprocessing.judge(batch, classify)?;
        labels
            .extend(context.training.sampled_in(batch).map(|i| all[i].unwrap_or(Partition::NONE)));
        Ok(())
    })?;
    // Every run's models have the same names, so the folder tells them apart.
    let whole = path.canonicalize().map_err(Error::reading(path))?;
    let parts: Vec<_> = whole.iter().map(|part| part.to_string_lossy()).collect();
    let prefix =
        format!("{}:{}", parts[parts.len().saturating_sub(2)..].join("/"), model.method.name());
    labellings(&prefix, &model, Partition::new(labels, model.method.classes().unwrap_or_default())?)
}
