//! The tables about the cells of a map.

use galsort_io::OutputDir;
use galsort_som::Grid;
use rayon::prelude::*;

use super::Table;
use crate::{MapSample, Quantity, Result, Sample};

pub(super) fn write(
    grid: Grid,
    hits: &[u64],
    placed: &MapSample,
    sample: &Sample,
    output: &mut OutputDir,
) -> Result<()> {
    let mut cells = Table::of(0..grid.cells())
        .count("cell", |&cell| cell)
        .count("x", |&cell| grid.coordinates(cell).0)
        .count("y", |&cell| grid.coordinates(cell).1)
        .count("rows", |&cell| hits[cell] as usize);
    if !placed.coverage.is_empty() {
        cells = cells.count("second_rows", |&cell| placed.coverage[cell] as usize);
    }
    let quantities: Vec<_> = sample.quantities().collect();
    let painted: Vec<_> =
        quantities.par_iter().map(|q| sample.by_cell(placed, &q.values)).collect();
    for (Quantity { name, .. }, painted) in quantities.into_iter().zip(painted) {
        let painted = painted?;
        if !cells.columns.has(&format!("mean({name})")) {
            cells = cells
                .number(&format!("mean({name})"), |&cell| painted[cell].mean)
                .number(&format!("median({name})"), |&cell| painted[cell].median);
        }
    }
    cells.write("som_cells", output)?;

    let (mut shares, mut patches) = (Vec::new(), Vec::new());
    for (labelling, map) in sample.labellings.iter().zip(&placed.labels) {
        for (cell, classes) in map.cells.iter().enumerate() {
            let total: u64 = classes.iter().map(|(_, rows)| rows).sum();
            shares
                .extend(classes.iter().map(|&(class, rows)| (labelling, cell, class, rows, total)));
        }
        for (class, own) in labelling.classes.iter().zip(&map.patches) {
            patches.extend(own.iter().map(|&patch| (&labelling.name, class, patch)));
        }
    }
    Table::of(shares)
        .word("labelling", |&(labelling, ..)| &labelling.name)
        .count("cell", |&(_, cell, ..)| cell)
        .word("class", |&(labelling, _, class, ..)| &labelling.classes[class])
        .count("rows", |&(.., rows, _)| rows as usize)
        .number("share", |&(.., rows, total)| rows as f64 / total as f64)
        .write("som_shares", output)?;
    Table::of(patches)
        .word("labelling", |&(labelling, ..)| labelling)
        .word("class", |&(_, class, _)| class)
        .count("cells", |(.., patch)| patch.cells)
        .count("rows", |(.., patch)| patch.rows as usize)
        .write("som_patches", output)
}
