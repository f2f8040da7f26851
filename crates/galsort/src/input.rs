//! Which tables a run reads, and how.

use std::path::{Component, Path, PathBuf};

use galsort_io::{Catalogue, Expression, NullPolicy, Query};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::demo::{SAMPLE_CSV, SAMPLE_TABLE};

/// The tables of a run: the `[input]` section of a recipe.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    /// Tables whose rows follow one another. `file.fits[2]` picks an HDU.
    pub tables: Vec<PathBuf>,
    /// The column that names each row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The condition that a row must meet to be used.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub filter: Option<Expression>,
    /// Columns to copy into the output.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub carry: Vec<String>,
    /// Tables whose columns are added, in this order.
    #[serde(rename = "join", skip_serializing_if = "Vec::is_empty")]
    pub joins: Vec<Join>,
    /// The numbers that mean "missing", and whether to detect more.
    pub nulls: NullPolicy,
}

/// A table whose columns are added to the rows that have the same key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Join {
    /// The table.
    pub table: PathBuf,
    /// The key column.
    pub on: String,
    /// The key's name in this table, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

impl Input {
    /// Opens, concatenates and joins the tables.
    ///
    /// The catalogue holds its [notices](Catalogue::notices); those of a selection from it include them.
    pub fn open(&self) -> Result<Catalogue> {
        self.join_to(match &self.tables[..] {
            [table] if table == SAMPLE_TABLE => Catalogue::from_bytes(SAMPLE_TABLE, SAMPLE_CSV)?,
            tables => Catalogue::open(tables)?,
        })
    }

    pub(crate) fn join_to(&self, mut catalogue: Catalogue) -> Result<Catalogue> {
        for join in &self.joins {
            catalogue = catalogue.join(
                Catalogue::open(&[&join.table])?,
                &join.on,
                join.key.as_ref().unwrap_or(&join.on),
            )?;
        }
        Ok(catalogue)
    }

    /// A query with this input's id, filter, carried columns and nulls, and no values yet.
    pub fn query(&self) -> Query {
        let Self { id, filter, carry, nulls, .. } = self.clone();
        Query { id, filter, carry, nulls, ..Query::default() }
    }

    /// Makes paths that are relative to the folder `from` relative to the folder `to`. Either may be
    /// `""`, the working directory. Absolute paths stay as they are.
    pub fn rebase(&mut self, from: &Path, to: &Path) {
        for path in self.tables.iter_mut().chain(self.joins.iter_mut().map(|join| &mut join.table))
        {
            *path = rebased(path, from, to);
        }
    }
}

/// A path that is relative to the folder `from`, made relative to the folder `to`.
pub(crate) fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    if path == SAMPLE_TABLE {
        return path.to_owned();
    }
    let whole = from.join(path);
    let (Some(folder), Some(name), false) = (whole.parent(), whole.file_name(), path.is_absolute())
    else {
        return whole;
    };
    let folder = real_folder(folder);
    pathdiff::diff_paths(&folder, real_folder(to)).unwrap_or(folder).join(name)
}

/// The folder without links or `..`, which would make a relative path lead elsewhere. It need not exist yet.
fn real_folder(folder: &Path) -> PathBuf {
    let mut real = std::env::current_dir().unwrap_or_default();
    for part in folder.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    real
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rebased_recipe_section_opens_the_same_tables() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.csv"), "id,x\n1,-5\n2,3\n").unwrap();
        std::fs::write(folder.path().join("b.csv"), "key,y\n2,7\n").unwrap();
        let text = "tables = ['a.csv']\nwhere = 'y > 0'\nnulls.columns.x = [-5]\njoin = [{ table = 'b.csv', on = 'id', key = 'key' }]";
        let mut input: Input = toml::from_str(text).unwrap();

        let out = folder.path().join("runs/first");
        input.rebase(folder.path(), &out);
        assert_eq!(input.tables, [Path::new("../../a.csv")]);
        assert_eq!(toml::from_str::<Input>(&toml::to_string(&input).unwrap()).unwrap(), input);

        input.rebase(&out, Path::new(""));
        let query = Query { values: vec!["missing(x)".parse().unwrap()], ..input.query() };
        let rows = input.open().unwrap().select(&query).unwrap().collect().unwrap();
        assert_eq!((rows.passes, rows.values), (vec![None, Some(true)], vec![vec![1.0, 0.0]]));
    }
}
