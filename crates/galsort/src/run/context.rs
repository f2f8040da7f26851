//! What the steps of a run share.

use galsort_io::{Notice, OutputDir};
use galsort_math::{RowSource, order_by_median};
use galsort_select::Agreement;

use super::training::Training;
use crate::store::Room;
use crate::summary::Comparison;
use crate::{
    Groups, Labelling, Method, Model, Observer, Preprocessing, Recipe, Result, Sample, Summary,
};

pub(crate) struct Context<'a> {
    pub(crate) recipe: &'a Recipe,
    pub(crate) training: &'a Training,
    pub(crate) preprocessing: &'a Preprocessing,
    pub(crate) room: Room<'a>,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) output: &'a mut OutputDir,
    pub(crate) summary: Summary,
    pub(crate) sample: Sample,
}

impl Context<'_> {
    /// Tells the user now, and keeps the line in the summary.
    pub(crate) fn notice(&mut self, notice: impl ToString) {
        let notice = notice.to_string();
        self.observer.notice(&notice);
        self.summary.notices.push(notice);
    }

    /// Passes on those of a table's notices that the user has not had yet.
    pub(crate) fn pass_on(&mut self, notices: &[Notice]) {
        for notice in notices.iter().map(Notice::to_string) {
            if !self.summary.notices.contains(&notice) {
                self.notice(notice);
            }
        }
    }

    /// A fit together with the run's preprocessing.
    pub(crate) fn model(&self, method: Method, groups: Groups) -> Model {
        Model { preprocessing: self.preprocessing.clone(), method, groups }
    }

    /// Stages a model file.
    pub(crate) fn save(&mut self, name: &str, model: &Model) -> Result<()> {
        Ok(self.output.write(name, model.to_bytes()?)?)
    }

    /// Records how far two labellings of the sample agree.
    pub(crate) fn compare(
        &mut self,
        first: &Labelling,
        second: &Labelling,
        same_sweep: bool,
    ) -> Result<()> {
        self.summary.comparisons.push(Comparison {
            first: first.name.clone(),
            second: second.name.clone(),
            first_classes: first.classes.clone(),
            second_classes: second.classes.clone(),
            same_sweep,
            agreement: Agreement::of(&first.partition, &second.partition)?,
        });
        Ok(())
    }

    /// The classes in the order of their numbers, given the class of each row of the sample: by
    /// descending median of the ordering value, with those that have none last.
    pub(crate) fn class_order(
        &self,
        classes: usize,
        labels: impl IntoIterator<Item = u16>,
    ) -> Vec<usize> {
        let rows =
            labels.into_iter().zip(&self.training.order).zip(self.training.rows.sample().iter());
        order_by_median(classes, rows.map(|((class, &value), row)| (class, value, row.weight)))
    }
}
