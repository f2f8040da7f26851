//! The options that say which tables to read, and how.

use std::path::PathBuf;

use galsort::io::{Expression, NullPolicy};
use galsort::{Input, Join};

use crate::failure::{Failure, Result};

/// Tables, joins and missing values.
#[derive(Debug, clap::Args)]
pub(crate) struct SourceArgs {
    /// FITS, CSV, text, ECSV, Parquet or VOTable; several are concatenated; FILE.fits[2] picks an HDU
    #[arg(value_name = "TABLE", required = true)]
    pub tables: Vec<PathBuf>,
    /// Add the columns of another table, matched by --on (repeatable)
    #[arg(long, value_name = "TABLE", requires = "on", help_heading = "Input")]
    join: Vec<PathBuf>,
    /// The key of the joins, or KEY=OTHER if the joined table names it differently; once, or once per --join
    #[arg(long, value_name = "KEY", requires = "join", help_heading = "Input")]
    on: Vec<String>,
    /// Read a number as missing: VALUE in all columns, or COLUMN=VALUE in one (repeatable)
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = "Input")]
    null: Vec<String>,
    /// Do not look for sentinels, such as -99
    #[arg(long, help_heading = "Input")]
    no_sentinels: bool,
}

impl SourceArgs {
    pub(crate) fn into_input(self) -> Result<Input> {
        if self.on.len() > 1 && self.on.len() != self.join.len() {
            return Err(Failure::Usage(
                "give --on once for all joins, or once for each --join".to_owned(),
            ));
        }
        let join = |(table, on): (PathBuf, &String)| match on.split_once('=') {
            Some((on, key)) => {
                Join { table, on: on.trim().to_owned(), key: Some(key.trim().to_owned()) }
            }
            None => Join { table, on: on.clone(), key: None },
        };
        let joins = self.join.into_iter().zip(self.on.iter().cycle()).map(join).collect();
        let mut nulls = NullPolicy { detect: !self.no_sentinels, ..NullPolicy::default() };
        self.null
            .iter()
            .try_for_each(|null| nulls.declare(null))
            .map_err(|error| Failure::Usage(error.to_string()))?;
        Ok(Input { tables: self.tables, joins, nulls, ..Input::default() })
    }
}

/// The input of a command that writes one row for each row that it reads.
#[derive(Debug, clap::Args)]
pub(crate) struct TableArgs {
    #[command(flatten)]
    source: SourceArgs,
    /// The column that names each row
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    id: Option<String>,
    /// Use only the rows that meet a condition, such as "z > 0.4 && flag == 4"
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true, help_heading = "Input")]
    filter: Option<Expression>,
    /// Copy an input column into the output (repeatable)
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    carry: Vec<String>,
}

impl TableArgs {
    pub(crate) fn into_input(self) -> Result<Input> {
        Ok(Input {
            id: self.id,
            filter: self.filter,
            carry: self.carry,
            ..self.source.into_input()?
        })
    }
}
