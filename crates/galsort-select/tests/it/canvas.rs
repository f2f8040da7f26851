use galsort_select::{Canvas, Coverage, Partition, Patch};
use galsort_som::{Grid, Lattice};

#[test]
fn patches_bridge_empty_cells_and_wrap_on_a_torus() {
    // Along one line of cells: 0, empty, 0 (with a stray 1), 1, 1, 0.
    let cells = [0, 2, 2, 2, 3, 4, 5];
    let labels = Partition::from_labels(vec![0, 0, 0, 1, 1, 1, 0]);
    let on =
        |torus| Canvas::new(Grid::new(6, 1, Lattice::Rectangular, torus).unwrap(), &cells).unwrap();
    let flat = on(false).label(&labels).unwrap();
    assert_eq!(flat.majority, [Some(0), None, Some(0), Some(1), Some(1), Some(0)]);
    assert_eq!(flat.patches[0], [Patch { cells: 2, rows: 3 }, Patch { cells: 1, rows: 1 }]);
    assert_eq!((flat.purity, flat.pair_purity), (6.0 / 7.0, 1.0 / 3.0));
    assert_eq!(flat.coherence, [0.75, 2.0 / 3.0]);
    assert_eq!(on(true).label(&labels).unwrap().patches[0], [Patch { cells: 3, rows: 4 }]);

    let painted = on(false).paint(&[0.0, 1.0, 2.0, 6.0, 0.0, 0.0, 0.0]).unwrap();
    assert_eq!((painted[2].mean, painted[2].median, painted[1].rows), (3.0, 2.0, 0));
    assert_eq!(on(false).counts(), [1, 0, 3, 1, 1, 1]);
}

#[test]
fn coverage_finds_the_cells_that_training_never_reached() {
    let found = Coverage::of(&[3, 0, 1, 0], &[2, 5, 0, 0]).unwrap();
    assert_eq!((found.rows, found.uncovered_rows, found.uncovered_cells), (7, 5, vec![1]));
    assert_eq!((found.training_reached, found.expected_uncovered), (0.75, 0.25));
}
