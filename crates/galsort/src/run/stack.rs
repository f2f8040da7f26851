//! Stacking spectra by class. Every classified row takes part, not only the sample.

use std::collections::BTreeMap;

use galsort_fem::Membership;
use galsort_io::Selection;
use galsort_math::Rows;

use super::context::Context;
use crate::astro::{Grouping, SEPARATOR, SpectrumTable, StackSettings, Stacks, stack_rows};
use crate::{ClassStacks, Error, Input, Method, Model, Preprocessing, Result};

/// A `[stack]` section whose columns have been found.
pub(super) struct Stacker<'a> {
    step: &'a ClassStacks,
    pub(super) table: SpectrumTable,
    /// What divides the classes further.
    grouping: Grouping<'a>,
}

impl<'a> Stacker<'a> {
    pub(super) fn open(step: &'a ClassStacks, input: &Input) -> Result<Self> {
        let mut query = input.query();
        let mut grouping = Grouping::add_to(&step.by, &mut query);
        let table = SpectrumTable::open(input, &step.spectra(), query)?;
        grouping.find_sentinels(&table.catalogue, &table.selection)?;
        Ok(Self { step, table, grouping })
    }

    /// `features` is the selection that the models were fitted to.
    pub(super) fn run(
        &self,
        models: &[Model],
        features: &Selection,
        context: &mut Context<'_>,
    ) -> Result<Stacks> {
        let Self { step, table, grouping } = self;
        let column = step.column(context.recipe);
        let model = models.iter().find(|model| column.starts_with(model.method.name()));
        let model = model.ok_or(Error::Settings("there are no classes to stack"))?;
        // The run's own features, with their weights, so that the labels' rows are the ones used.
        let judge = Preprocessing {
            features: context.recipe.features.clone(),
            ..model.preprocessing.clone()
        };
        let mut classes = features.scan().flat_map(|batch| {
            let names = |rows: Rows<'_>| self.names(model, column, rows);
            match batch.map_err(Error::from).and_then(|batch| judge.judge(&batch, names)) {
                Ok((_, names)) => names.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        });

        let (mut rows, mut left_out) = (Vec::new(), BTreeMap::<&str, u64>::new());
        for batch in table.selection.scan() {
            context.observer.check()?;
            let batch = batch?;
            let bins = grouping.names(&batch)?;
            for ((i, listed), class) in
                table.rows(&batch)?.into_iter().enumerate().zip(&mut classes)
            {
                let Some(class) = class? else { continue };
                let group = class.and_then(|class| {
                    let parts =
                        [Some(class)].into_iter().chain(bins.iter().map(|bin| bin[i].clone()));
                    Ok(parts.collect::<Option<Vec<_>>>().ok_or("in no bin")?.join(SEPARATOR))
                });
                match group.and_then(|group| Ok((listed?, group))) {
                    Ok(row) => rows.push(row),
                    Err(reason) => *left_out.entry(reason).or_default() += 1,
                }
            }
        }
        context.pass_on(table.selection.notices());
        context.pass_on(&grouping.notices);
        for (reason, count) in left_out {
            context.notice(format!("stacks: {count} classified rows left out: {reason}"));
        }
        let method = StackSettings { seed: step.method.seed ^ context.recipe.seed, ..step.method };
        let stacks = stack_rows(rows, &method, context.output, context.observer)?;
        stacks
            .report
            .lines()
            .into_iter()
            .for_each(|line| context.notice(format!("stacks: {line}")));
        context.summary.stacks = stacks.summaries();
        Ok(stacks)
    }

    /// Each row's class or group, or why it is in no stack.
    fn names(
        &self,
        model: &Model,
        column: &str,
        rows: Rows<'_>,
    ) -> Result<Vec<Result<String, &'static str>>> {
        let name = |class: u16| match usize::from(class) {
            class if column.ends_with("_class") => Ok((class + 1).to_string()),
            class => model.groups.of(class).map(str::to_owned).ok_or("in no group"),
        };
        Ok(match &model.method {
            Method::Fem { mixture, secure } if self.step.secure => {
                let of_member = |member: &Membership| match secure.holds(member) {
                    true => name(member.class),
                    false => Err("not a secure member"),
                };
                mixture.classify(rows)?.iter().map(of_member).collect()
            }
            method => method.partition(rows)?.labels().iter().copied().map(name).collect(),
        })
    }
}
