//! A FITS file as arrays of numbers: the rows of images, and whole table fields however long their vectors.

use super::Source;
use super::cell::{Cell, Encoding};
use super::form::binary_form;
use super::header::Hdu;
use crate::table::Pick;
use crate::{Result, cells};

/// Every HDU of a file, whose data is known to be all there.
pub(crate) struct FitsFile {
    pub source: Source,
    pub hdus: Vec<Hdu>,
}

/// A numeric field of a binary table.
pub(crate) struct Field<'a> {
    pub name: &'a str,
    /// Its number in keywords such as TUNITn.
    pub number: u64,
    /// The values in each row.
    pub length: usize,
    bytes: usize,
    cell: Cell,
}

/// The numeric fields of a binary table, with its data.
pub(crate) struct Fields<'a> {
    pub list: Vec<Field<'a>>,
    source: &'a Source,
    data: Vec<u8>,
    row_bytes: usize,
}

impl Hdu {
    /// The length of a row and the number of rows in the first plane, if this is an image with any pixels.
    pub(crate) fn image_shape(&self) -> Option<(usize, usize)> {
        let axes = self
            .count("NAXIS")
            .filter(|_| matches!(self.text("XTENSION"), None | Some("IMAGE")))?;
        let length = |axis: u64| self.count(&format!("NAXIS{axis}")).filter(|&length| length > 0);
        let lengths: Vec<u64> = (1..=axes).map(length).collect::<Option<_>>()?;
        Some((*lengths.first()? as usize, lengths.get(1).map_or(1, |&rows| rows as usize)))
    }
}

impl FitsFile {
    pub(crate) fn open(source: Source) -> Result<Self> {
        let hdus = super::header::all(&source).collect::<Result<_>>()?;
        Ok(Self { source, hdus })
    }

    /// The first HDU with one of these names, in any case.
    pub(crate) fn named(&self, names: &[&str]) -> Option<&Hdu> {
        let wanted = |found: &str| names.iter().any(|name| found.eq_ignore_ascii_case(name));
        self.hdus.iter().find(|hdu| hdu.text("EXTNAME").is_some_and(wanted))
    }

    /// The physical values in one row of an image, counting from 0; NaN where it is blank.
    pub(crate) fn image_row(&self, hdu: &Hdu, row: usize) -> Result<Vec<f64>> {
        let shape =
            hdu.image_shape().filter(|&(_, rows)| row < rows && hdu.count("GCOUNT") != Some(0));
        let (length, _) = shape
            .ok_or_else(|| self.source.malformed(format!("an image lacks its row {}", row + 1)))?;
        let (size, encoding) = match hdu.integer("BITPIX") {
            Some(-32) => (4, Encoding::Float32),
            Some(-64) => (8, Encoding::Float64),
            Some(bits @ (8 | 16 | 32 | 64)) => {
                (bits as usize / 8, Encoding::Integer(bits as usize / 8, hdu.integer("BLANK")))
            }
            _ => return Err(self.source.malformed("an image has no valid BITPIX")),
        };
        let (scale, zero) = (hdu.real("BSCALE").unwrap_or(1.0), hdu.real("BZERO").unwrap_or(0.0));
        let data =
            self.source.bytes(hdu.data_start + (row * length * size) as u64, length * size)?;
        decode(&self.source, &Cell { offset: 0, encoding, scale, zero }, &data, size)
    }

    pub(crate) fn fields<'a>(&'a self, hdu: &'a Hdu) -> Result<Fields<'a>> {
        let damaged = || {
            self.source.malformed("a table's columns do not fill its rows; its header is damaged")
        };
        let count = |keyword| hdu.count(keyword).ok_or_else(damaged);
        let (mut list, mut offset) = (Vec::new(), 0_usize);
        for number in 1..=count("TFIELDS")? {
            let form = binary_form(hdu, number).ok_or_else(damaged)?;
            let numeric = |(encoding, _): &(Encoding, _)| {
                !matches!(encoding, Encoding::Text(_) | Encoding::Bit(_))
            };
            if let Some((encoding, length)) =
                form.values.ok().filter(numeric).filter(|_| form.bytes > 0)
            {
                let real = |keyword: &str| hdu.real(&format!("{keyword}{number}"));
                let cell = Cell {
                    offset,
                    encoding,
                    scale: real("TSCAL").unwrap_or(1.0),
                    zero: real("TZERO").unwrap_or(0.0),
                };
                let name = hdu.text(&format!("TTYPE{number}")).unwrap_or_default();
                list.push(Field {
                    name,
                    number,
                    length: length.unwrap_or(1),
                    bytes: form.bytes,
                    cell,
                });
            }
            offset = offset.saturating_add(form.bytes);
        }
        if offset == 0 || offset as u64 != count("NAXIS1")? {
            return Err(damaged());
        }
        let data =
            self.source.bytes(hdu.data_start, offset.saturating_mul(count("NAXIS2")? as usize))?;
        Ok(Fields { list, source: &self.source, data, row_bytes: offset })
    }
}

impl Fields<'_> {
    /// All the values of a field, row after row.
    pub(crate) fn numbers(&self, field: &Field) -> Result<Vec<f64>> {
        if field.length == 1 {
            return decode(self.source, &field.cell, &self.data, self.row_bytes);
        }
        let vectors = self
            .data
            .chunks_exact(self.row_bytes)
            .map(|row| &row[field.cell.offset..][..field.bytes]);
        let packed = vectors.collect::<Vec<_>>().concat();
        decode(
            self.source,
            &Cell { offset: 0, ..field.cell.clone() },
            &packed,
            field.bytes / field.length,
        )
    }
}

fn decode(source: &Source, cell: &Cell, data: &[u8], stride: usize) -> Result<Vec<f64>> {
    let array = cell
        .decode(data, stride, Pick::Number(0))
        .map_err(|bad| bad.after(&source.path, 0, "of numbers"))?;
    Ok(cells::numbers(&array).to_vec())
}
