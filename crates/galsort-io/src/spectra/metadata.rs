//! What a spectrum file says besides its spectra, as the columns of a catalogue.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use fitsio_pure::value::Value;

use super::file::Contents;
use super::{SpectrumFile, Survey};
use crate::read::{self, FitsFile};
use crate::table::Pick;
use crate::{Column, Kind, Result, cells};

/// A column, with a cell for each spectrum in the file, or one cell for them all.
pub(super) type Entry = (Column, Vec<Option<String>>);

/// The columns kept from SDSS's table of lines, which has a row for each line.
const LINE_COLUMNS: [&str; 4] = ["LINEAREA", "LINEAREA_ERR", "LINEEW", "LINEEW_ERR"];
/// Keywords, less any number, that describe the file and not the galaxy.
const STRUCTURAL: [&str; 19] = [
    "SIMPLE", "XTENSION", "BITPIX", "NAXIS", "EXTEND", "EXTNAME", "PCOUNT", "GCOUNT", "TFIELDS",
    "TTYPE", "TFORM", "TUNIT", "TNULL", "TDIM", "TDISP", "TUCD", "TUTYP", "CHECKSUM", "DATASUM",
];

impl SpectrumFile {
    /// The file's tables of a row per spectrum, then its header keywords. Only the `wanted` table columns get cells.
    pub(super) fn metadata(&self, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Entry>> {
        let Contents::Fits(fits, at) = &self.contents else { return Ok(Vec::new()) };
        let mut entries = Vec::new();
        for (index, hdu) in fits.hdus.iter().enumerate().filter(|(_, hdu)| hdu.is_table()) {
            let of_targets = match self.survey() {
                Survey::Desi => matches!(hdu.text("EXTNAME"), Some("FIBERMAP" | "SCORES")),
                _ => index != *at,
            };
            if hdu.text("EXTNAME") == Some("SPZLINE") {
                entries.extend(lines(fits, index)?);
            } else if of_targets && hdu.count("NAXIS2") == Some(self.count() as u64) {
                entries.extend(table(fits, index, wanted)?);
            }
        }
        let cards = self.headers().flat_map(|hdu| hdu.cards());
        let telling =
            |name: &str| !STRUCTURAL.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()));
        for (name, value) in cards.filter(|(name, _)| telling(name)) {
            let (kind, cell) = match value {
                Value::Logical(value) => (Kind::Boolean, value.to_string()),
                Value::Integer(value) => (Kind::Integer, value.to_string()),
                Value::Float(value) => (Kind::Float64, value.to_string()),
                Value::String(text) => (Kind::Text, text.trim().to_owned()),
                _ => continue,
            };
            entries.push((
                Column { name: name.to_owned(), kind: Some(kind), unit: None },
                vec![Some(cell)],
            ));
        }
        Ok(entries)
    }
}

fn table(fits: &FitsFile, hdu: usize, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Entry>> {
    let (table, _) = read::open(fits.source.clone(), Some(&hdu.to_string()))?;
    let mut entries: Vec<Entry> =
        table.columns().list.iter().map(|column| (column.clone(), Vec::new())).collect();
    let picked: Vec<usize> = (0..entries.len()).filter(|&i| wanted(&entries[i].0.name)).collect();
    for chunk in table.scan(picked.iter().map(|&i| Pick::Stored(i)).collect())? {
        for (&i, array) in picked.iter().zip(chunk?.arrays) {
            let (column, cells) = &mut entries[i];
            let texts = cells::convert(&array, Kind::Text)
                .map_err(|bad| bad.after(&fits.source.path, 0, &column.name))?;
            let texts = texts.as_string::<i32>();
            cells.extend(
                (0..texts.len())
                    .map(|row| texts.is_valid(row).then(|| texts.value(row).trim().to_owned())),
            );
        }
    }
    Ok(entries)
}

/// A column for each line and quantity, such as `O_III_5007_LINEEW` for the `LINEEW` of `[O_III] 5007`.
fn lines(fits: &FitsFile, hdu: usize) -> Result<Vec<Entry>> {
    let columns = table(fits, hdu, &|name| name == "LINENAME" || LINE_COLUMNS.contains(&name))?;
    let Some((_, names)) = columns.iter().find(|(column, _)| column.name == "LINENAME") else {
        return Ok(Vec::new());
    };
    let mut entries = Vec::new();
    for (row, line) in names.iter().enumerate() {
        let line = line.as_deref().unwrap_or_default().replace(['[', ']'], "").replace(' ', "_");
        for (column, cells) in
            columns.iter().filter(|(column, _)| LINE_COLUMNS.contains(&column.name.as_str()))
        {
            entries.push((
                Column { name: format!("{line}_{}", column.name), ..column.clone() },
                vec![cells[row].clone()],
            ));
        }
    }
    Ok(entries)
}
