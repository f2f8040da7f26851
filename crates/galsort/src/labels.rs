//! The labels table: one row for each row of the catalogue, streamed. A fit and `assign` share it.

use std::path::Path;
use std::sync::Arc;

use galsort_io::arrow_array::types::{ArrowPrimitiveType, Float64Type, Int32Type};
use galsort_io::arrow_array::{ArrayRef, BooleanArray, Int64Array, PrimitiveArray, StringArray};
use galsort_io::arrow_schema::{Field, Schema};
use galsort_io::{Batch, Format, Selection, TableWriter};
use galsort_math::{Monitor, Rows, Scaling};

use crate::features::Screen;
use crate::{Features, Method, Model, Result, RowCounts, Status};

/// Models that share their features, and how to label rows with them.
pub(crate) struct Labeller<'a> {
    pub(crate) features: &'a Features,
    pub(crate) scaling: &'a Scaling,
    pub(crate) models: &'a [Model],
    /// Whether rows are named by their number, for want of an id.
    pub(crate) numbered: bool,
    /// For each usable row, whether it was kept out of the fit; empty if none was.
    pub(crate) held_out: &'a [bool],
}

type Columns = Vec<(&'static str, ArrayRef)>;

impl Labeller<'_> {
    /// Writes the labels of a selection of the features' query, and shows `visit` each batch.
    pub(crate) fn write(
        &self,
        selection: &Selection,
        path: &Path,
        format: Format,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Batch) + Send,
    ) -> Result<RowCounts> {
        monitor.begin("labelling rows", selection.rows());
        let (words, mut counts, mut batches) =
            (self.features.statuses(), RowCounts::default(), selection.scan());
        let mut next = || -> Result<Option<_>> {
            monitor.check()?;
            let batch = batches.next().transpose()?.inspect(|batch| visit(batch));
            batch.map(|batch| self.label(&batch, &words, &mut counts)).transpose()
        };
        let mut current = next()?;
        let fields = current.iter().flatten().map(|(field, _)| field.clone()).collect::<Vec<_>>();
        if current.is_some() {
            let mut writer = TableWriter::create(path, format, &Schema::new(fields))?;
            while let Some(columns) = current {
                let arrays: Vec<ArrayRef> = columns.into_iter().map(|(_, array)| array).collect();
                let (written, labelled) = rayon::join(|| writer.write(&arrays), &mut next);
                written?;
                monitor.advance(arrays[0].len() as u64);
                current = labelled?;
            }
            writer.finish()?;
        }
        counts.require_some()?;
        Ok(counts)
    }

    fn label(
        &self,
        batch: &Batch,
        words: &[String],
        counts: &mut RowCounts,
    ) -> Result<Vec<(Field, ArrayRef)>> {
        let Screen { statuses, mut usable } = Screen::new(self.features, batch);
        usable.scale(self.scaling, !self.features.errors.is_empty());
        let usable = usable.into_dataset()?;
        let (rows, spread) = (usable.rows(), Spread(&statuses));
        let status = StringArray::from_iter_values(
            statuses.iter().map(|status| &words[usize::from(status.0)]),
        );
        let mut own: Columns = vec![("status", Arc::new(status))];
        if !self.held_out.is_empty() {
            own.push((
                "held_out",
                spread.flags(self.held_out.iter().skip(counts.used as usize).copied()),
            ));
        }
        if self.features.gaps {
            let measured =
                |row: galsort_math::Row<'_>| (0..rows.features()).filter(|&j| row.has(j)).count();
            own.push(("features_used", spread.integers(rows.iter().map(measured))));
        }
        for model in self.models {
            own.extend(model_columns(model, rows, &spread)?);
        }
        counts.count(&statuses, words);

        let numbers = (batch.first_row as i64 + 1..).take(batch.rows());
        let number = self
            .numbered
            .then(|| ("row", Arc::new(Int64Array::from_iter_values(numbers)) as ArrayRef));
        let named = |(name, array): (&str, ArrayRef)| {
            (Field::new(name, array.data_type().clone(), true), array)
        };
        let carried = batch.carried.schema_ref().fields().iter().map(|field| Field::clone(field));
        let carried = carried.zip(batch.carried.columns().iter().cloned());
        let mut columns: Vec<_> = number.into_iter().map(named).chain(carried).collect();
        let (first_carried, first_own) = (usize::from(self.numbered), columns.len());
        columns.extend(own.into_iter().map(named));
        // The names of the labels are promised, so an input column that has one gives way.
        for i in first_carried..first_own {
            while (0..columns.len()).any(|j| j != i && columns[j].0.name() == columns[i].0.name()) {
                let renamed = format!("input_{}", columns[i].0.name());
                columns[i].0.set_name(renamed);
            }
        }
        Ok(columns)
    }
}

fn model_columns(model: &Model, rows: Rows<'_>, spread: &Spread<'_>) -> Result<Columns> {
    let class = |class: u16| usize::from(class) + 1;
    let group = |name: &'static str, classes: &mut dyn Iterator<Item = u16>| {
        (!model.groups.is_empty()).then(|| {
            let names = spread.over(classes).map(|class| model.groups.of(class?.into()));
            (name, Arc::new(names.collect::<StringArray>()) as ArrayRef)
        })
    };
    Ok(match &model.method {
        Method::KMeans(centres) => {
            let classes = centres.predict(rows)?;
            let mut columns =
                vec![("kmeans_class", spread.integers(classes.iter().copied().map(class)))];
            columns.extend(group("kmeans_group", &mut classes.into_iter()));
            columns
        }
        Method::Som { map, .. } => {
            let (found, grid) = (map.predict(rows)?, map.grid());
            let cells = || found.iter().map(|found| found.index as usize);
            vec![
                ("som_cell", spread.integers(cells())),
                ("som_x", spread.integers(cells().map(|cell| grid.coordinates(cell).0))),
                ("som_y", spread.integers(cells().map(|cell| grid.coordinates(cell).1))),
                (
                    "som_distance",
                    spread.numbers::<Float64Type>(found.iter().map(|found| found.distance)),
                ),
            ]
        }
        Method::Fem { mixture, secure } => {
            let members = mixture.classify(rows)?;
            let mut columns = vec![
                ("fem_class", spread.integers(members.iter().map(|m| class(m.class)))),
                (
                    "fem_probability",
                    spread.numbers::<Float64Type>(members.iter().map(|m| m.probability)),
                ),
                (
                    "fem_second_class",
                    spread.integers(members.iter().map(|m| class(m.second_class))),
                ),
                (
                    "fem_second_probability",
                    spread.numbers::<Float64Type>(members.iter().map(|m| m.second_probability)),
                ),
                ("fem_secure", spread.flags(members.iter().map(|m| secure.holds(m)))),
            ];
            columns.extend(group("fem_group", &mut members.iter().map(|m| m.class)));
            columns
        }
    })
}

/// Spreads one value per usable row over all rows, with nulls between.
struct Spread<'a>(&'a [Status]);

impl Spread<'_> {
    fn over<T>(&self, mut values: impl Iterator<Item = T>) -> impl Iterator<Item = Option<T>> {
        self.0.iter().map(move |&status| if status == Status::OK { values.next() } else { None })
    }

    fn numbers<T: ArrowPrimitiveType>(
        &self,
        values: impl ExactSizeIterator<Item = T::Native>,
    ) -> ArrayRef {
        if values.len() == self.0.len() {
            return Arc::new(PrimitiveArray::<T>::from_iter_values(values));
        }
        Arc::new(self.over(values).collect::<PrimitiveArray<T>>())
    }

    fn integers(&self, values: impl ExactSizeIterator<Item = usize>) -> ArrayRef {
        self.numbers::<Int32Type>(values.map(|value| value as i32))
    }

    fn flags(&self, values: impl Iterator<Item = bool>) -> ArrayRef {
        Arc::new(self.over(values).collect::<BooleanArray>())
    }
}
