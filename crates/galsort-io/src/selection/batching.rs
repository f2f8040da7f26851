//! Regrouping chunks of any size into batches of one size.

use arrow_array::ArrayRef;

use crate::table::{Chunk, Chunks};
use crate::{Error, Result};

/// The chunks that make up one batch.
pub(super) struct Group {
    pub first_row: u64,
    pub rows: usize,
    pub chunks: Vec<Chunk>,
}

fn slice(chunk: &Chunk, offset: usize, rows: usize) -> Chunk {
    Chunk {
        rows,
        arrays: chunk.arrays.iter().map(|array: &ArrayRef| array.slice(offset, rows)).collect(),
    }
}

/// Groups of `size` rows, the last one shorter. Ends with `changed()` unless there are `total` rows in all.
pub(super) fn groups<'a>(
    mut chunks: Chunks<'a>,
    size: usize,
    total: u64,
    changed: impl Fn() -> Error + Send + 'a,
) -> impl Iterator<Item = Result<Group>> + Send + 'a {
    let (mut first_row, mut rest) = (0, None);
    let mut next = move || {
        let mut group = Group { first_row, rows: 0, chunks: Vec::new() };
        while group.rows < size {
            let Some(chunk) = rest.take().map(Ok).or_else(|| chunks.next()) else { break };
            let mut chunk: Chunk = chunk?;
            let room = size - group.rows;
            if chunk.rows > room {
                (rest, chunk) =
                    (Some(slice(&chunk, room, chunk.rows - room)), slice(&chunk, 0, room));
            }
            group.rows += chunk.rows;
            group.chunks.push(chunk);
        }
        first_row += group.rows as u64;
        if first_row > total || group.rows < size && first_row < total {
            return Err(changed());
        }
        Ok((group.rows > 0).then_some(group))
    };
    std::iter::from_fn(move || next().transpose())
}
