//! What astropy adds to the files that it writes: a YAML header, and masks kept as columns of their own.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use serde::Deserialize;

use crate::column::{Columns, vector_name};
use crate::table::{Chunk, Chunks, Pick, Table};
use crate::{Error, Kind, Notice, Result};

/// The header of an ECSV file, which astropy also stores in Parquet files.
#[derive(Debug, Deserialize)]
pub(super) struct Header {
    pub delimiter: Option<String>,
    pub datatype: Vec<Description>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Description {
    pub name: String,
    pub datatype: String,
    pub subtype: Option<String>,
    pub unit: Option<String>,
}

impl Header {
    pub(super) fn parse(yaml: &str) -> Result<Self, String> {
        // The rest is free-form metadata, with tags that only Python knows.
        let mut wanted = false;
        let in_wanted_section = |line: &&str| {
            if line.starts_with(|c: char| c.is_alphabetic()) {
                wanted = line.starts_with("datatype") || line.starts_with("delimiter");
            }
            wanted
        };
        let yaml = yaml.lines().filter(in_wanted_section).collect::<Vec<_>>().join("\n");
        serde_saphyr::from_str(&yaml)
            .map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned())
    }
}

/// A table whose columns are missing wherever their `NAME.mask` is true.
pub(super) struct Masked {
    table: Arc<dyn Table>,
    /// From a column to its mask.
    masks: HashMap<usize, usize>,
}

impl Masked {
    pub(super) fn wrap(table: Arc<dyn Table>) -> Arc<dyn Table> {
        let columns = || table.columns().list.iter().enumerate();
        let masked: HashMap<String, usize> = (columns()
            .filter(|(_, column)| column.kind == Some(Kind::Boolean)))
        .filter_map(|(i, column)| {
            let (stem, element) = column.name.split_at(vector_name(&column.name).len());
            Some((format!("{}{element}", stem.strip_suffix(".mask")?), i))
        })
        .collect();
        let masks: HashMap<_, _> =
            columns().filter_map(|(i, column)| Some((i, *masked.get(&column.name)?))).collect();
        if masks.is_empty() { table } else { Arc::new(Self { table, masks }) }
    }
}

impl Table for Masked {
    fn columns(&self) -> &Columns {
        self.table.columns()
    }

    fn rows(&self) -> Option<u64> {
        self.table.rows()
    }

    fn scans_quickly(&self) -> bool {
        self.table.scans_quickly()
    }

    fn scan(&self, picks: Vec<Pick>) -> Result<Chunks<'_>> {
        let (positions, masks): (Vec<usize>, Vec<Pick>) = picks
            .iter()
            .enumerate()
            .filter_map(|(i, pick)| Some((i, Pick::Stored(*self.masks.get(&pick.column())?))))
            .unzip();
        let path = &self.columns().table;
        Ok(Box::new(self.table.scan([&picks[..], &masks].concat())?.map(move |chunk| {
            let Chunk { rows, mut arrays } = chunk?;
            for (mask, &i) in arrays.split_off(picks.len()).iter().zip(&positions) {
                let masked = arrow_select::nullif::nullif(&arrays[i], mask.as_boolean());
                arrays[i] =
                    picks[i].restore(masked.map_err(|error| Error::malformed(path, error))?);
            }
            Ok(Chunk { rows, arrays })
        })))
    }

    fn notices(&self) -> Vec<Notice> {
        self.table.notices()
    }
}
