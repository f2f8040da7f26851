//! What the steps of a run share.

use galsort_io::OutputDir;
use galsort_math::{RowSource, weighted_median};

use super::training::Training;
use crate::store::Room;
use crate::{Method, Model, Observer, Preprocessing, Recipe, Result, Summary};

pub(crate) struct Context<'a> {
    pub(crate) recipe: &'a Recipe,
    pub(crate) training: &'a Training,
    pub(crate) preprocessing: &'a Preprocessing,
    pub(crate) room: Room<'a>,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) output: &'a mut OutputDir,
    pub(crate) summary: Summary,
}

impl Context<'_> {
    /// Tells the user now, and keeps the line in the summary.
    pub(crate) fn notice(&mut self, notice: impl ToString) {
        let notice = notice.to_string();
        self.observer.notice(&notice);
        self.summary.notices.push(notice);
    }

    /// Stages a model file.
    pub(crate) fn save(&mut self, name: &str, method: &Method) -> Result<Model> {
        let model = Model { preprocessing: self.preprocessing.clone(), method: method.clone() };
        self.output.write(name, model.to_bytes()?)?;
        Ok(model)
    }

    /// The classes in the order of their numbers, given the class of each row of the sample: by
    /// descending median of the ordering value, with those that have none last.
    pub(crate) fn class_order(
        &self,
        classes: usize,
        labels: impl IntoIterator<Item = u16>,
    ) -> Vec<usize> {
        let mut members = vec![Vec::new(); classes];
        for ((label, &value), row) in
            labels.into_iter().zip(&self.training.order).zip(self.training.rows.sample().iter())
        {
            members[usize::from(label)].push((value, row.weight));
        }
        let medians: Vec<f64> =
            members.iter_mut().map(|pairs| weighted_median(pairs).max(f64::NEG_INFINITY)).collect();
        let mut order: Vec<usize> = (0..classes).collect();
        order.sort_by(|&a, &b| medians[b].total_cmp(&medians[a]));
        order
    }
}
