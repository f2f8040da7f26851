use crate::Rows;

/// The rows in a [`Block`]: few enough for a model's working set to stay in the first cache.
pub const BLOCK_ROWS: usize = 128;

/// One column of a block. The padding keeps columns from competing for the same cache sets.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Column(pub(super) [f64; BLOCK_ROWS], [f64; 8]);

/// [`BLOCK_ROWS`] rows stored column by column, so that a vector holds one feature of many rows.
#[derive(Clone, Debug)]
pub struct Block {
    /// A column of ones, which makes constant and linear terms products too, then the real ones.
    pub(super) columns: Vec<Column>,
}

impl Block {
    /// A block of zeros.
    pub fn new(columns: usize) -> Self {
        let mut columns = vec![Column([0.0; BLOCK_ROWS], [0.0; 8]); columns + 1];
        columns[0].0.fill(1.0);
        Self { columns }
    }

    /// One column.
    pub fn column(&self, j: usize) -> &[f64; BLOCK_ROWS] {
        &self.columns[j + 1].0
    }

    /// One column.
    pub fn column_mut(&mut self, j: usize) -> &mut [f64; BLOCK_ROWS] {
        &mut self.columns[j + 1].0
    }

    /// Loads the given features of at most a block of rows, less `origin` (one entry per column).
    /// Missing entries and absent rows become 0.
    pub fn load(&mut self, rows: Rows<'_>, features: &[usize], origin: &[f64]) {
        let (stride, len) = (rows.features(), rows.len().min(BLOCK_ROWS));
        for ((column, &feature), origin) in self.columns[1..].iter_mut().zip(features).zip(origin) {
            assert!(feature < stride, "feature {feature} of {stride}");
            for (slot, row) in column.0.iter_mut().zip(rows.values().chunks_exact(stride)) {
                *slot = row[feature] - origin;
            }
            column.0[len..].fill(0.0);
            let precision = rows.precision().unwrap_or_default().chunks_exact(stride);
            for (slot, _) in column.0.iter_mut().zip(precision).filter(|(_, p)| p[feature] == 0.0) {
                *slot = 0.0;
            }
        }
    }

    /// Loads the rows' weights into the first column. Absent rows get weight 0.
    pub fn load_weights(&mut self, rows: Rows<'_>) {
        let (present, absent) = self.column_mut(0).split_at_mut(rows.len().min(BLOCK_ROWS));
        match rows.weights() {
            Some(weights) => present.copy_from_slice(&weights[..present.len()]),
            None => present.fill(1.0),
        }
        absent.fill(0.0);
    }
}
