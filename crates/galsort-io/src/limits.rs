//! Limits on input, far above real use, so that a wrong or damaged file is refused quickly.

/// Columns in one table, counting each element of a vector.
pub const COLUMNS: usize = 100_000;
/// Elements in a vector column. A longer one, such as a spectrum, is skipped.
pub const VECTOR_LENGTH: usize = 1_000;
/// Bytes in one row of a table, or in one element of a VOTable.
pub const ROW_BYTES: usize = 4 << 20;
/// Bytes in a FITS or ECSV header, or before the first row of a text table.
pub const HEADER_BYTES: usize = 8 << 20;
/// A gzip file may always expand to this many bytes...
pub const GZIP_BYTES: u64 = 256 << 20;
/// ...and beyond that to this many times its own size.
pub const GZIP_RATIO: u64 = 200;
/// Brackets, calls and signs nested in one expression.
pub const EXPRESSION_DEPTH: usize = 64;
/// Bytes in one expression.
pub const EXPRESSION_BYTES: usize = 65_536;
