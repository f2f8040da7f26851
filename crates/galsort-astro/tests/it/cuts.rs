use galsort_astro::{Cosmology, Cut, Diagram};

use crate::support::assert_close;

fn diagram(name: &str, redshift: Option<f64>) -> Option<Diagram> {
    Cut::named(name).unwrap().diagram(redshift, &Cosmology::default())
}

#[test]
fn points_either_side_of_each_boundary_get_their_classes() {
    // The cut, a redshift, a point on a boundary worked out from the published formula, and the classes below and above.
    let boundaries = [
        ("uvj-williams09", 0.2, 1.0, 1.57, "star-forming", "quiescent"),
        ("uvj-williams09", 0.5, 1.0, 1.47, "star-forming", "quiescent"),
        ("uvj-williams09", 1.5, 1.0, 1.37, "star-forming", "quiescent"),
        ("uvj-williams09", 0.7, 0.2, 1.3, "star-forming", "quiescent"),
        ("uvj-whitaker11", 3.0, 0.2, 1.2, "star-forming", "quiescent"),
        ("uvj-whitaker11", 1.7, 1.55, 1.954, "star-forming", "star-forming"),
        ("uvj-muzzin13", 0.9, 1.0, 1.57, "star-forming", "quiescent"),
        ("nuvrk-davidzon16", 0.7, 1.0, 4.57, "green", "quiescent"),
        ("nuvrk-davidzon16", 0.7, 0.0, 3.15, "star-forming", "green"),
        ("nuvrk-moutard16", 0.7, 1.0, 4.835, "green", "quiescent"),
        ("nuvrk-moutard16", 0.7, 0.0, 2.739, "star-forming", "green"),
        ("nuvrj-ilbert13", 2.0, 1.0, 4.0, "star-forming", "quiescent"),
        ("green-schawinski14", 0.03, 10.0, 1.75, "blue", "green"),
        ("green-schawinski14", 0.03, 10.0, 2.26, "green", "red"),
        ("green-nuvr-salim14", 0.1, 0.0, 5.0, "green", "red"),
        ("green-ssfr-salim14", 0.1, 0.0, -10.8, "green", "blue"),
        ("green-ssfr-holwerda22", 0.1, 0.0, -12.0, "red", "green"),
        ("bpt-blue", 0.7, 0.42, 0.63, "star-forming/seyfert", "seyfert"),
        ("bpt-blue", 0.7, 0.0, 0.3, "star-forming", "star-forming/seyfert"),
        ("bpt-blue", 0.7, 1.0, 0.55, "liner", "seyfert"),
        ("bpt-blue", 0.7, 0.82, -0.25, "star-forming", "liner"),
        ("bpt-classic", 0.1, -0.56, 0.3, "star-forming", "composite"),
        ("bpt-classic", 0.1, -0.14, 0.19, "composite", "agn"),
        ("bpt-classic", 0.1, 0.6, -3.0, "agn", "agn"),
        ("main-sequence-whitaker12", 0.7, 10.5, 2.0849, "above 4x", "above 10x"),
    ];
    for (name, z, x, y, below, above) in boundaries {
        let cut = diagram(name, Some(z)).unwrap();
        assert_eq!(
            [y - 0.002, y + 0.002].map(|y| cut.classify(x, y).unwrap()),
            [below, above],
            "{name} at {x}, {y}"
        );
    }
}

#[test]
fn nothing_is_guessed() {
    assert!(diagram("uvj-williams09", Some(2.1)).is_none());
    assert!(diagram("uvj-williams09", Some(f64::NAN)).is_none());
    assert!(diagram("uvj-williams09", None).is_none());
    assert!(diagram("green-schawinski14", Some(0.5)).is_none());
    assert_eq!(diagram("bpt-classic", None).unwrap().classify(f64::NAN, 0.0), None);
}

#[test]
fn distance_flag_and_offset() {
    let sequence = diagram("main-sequence-whitaker12", Some(0.7)).unwrap();
    assert_close(sequence.distance(11.5, 2.0).unwrap(), 2.0 - 0.609 - 1.0849, 1e-12);
    let blue = diagram("bpt-blue", None).unwrap();
    assert_eq!(
        [-0.45, -0.43, 0.02, 0.04].map(|y| blue.is_flagged(0.6, y)),
        [false, true, true, false]
    );
    let valley = Diagram::green_valley([0.1, 0.5], [0.2, -0.4]).raised(0.4);
    assert_eq!(
        [1.89, 1.91, 2.01].map(|y| valley.classify(10.0, y).unwrap()),
        ["blue", "green", "red"]
    );
}

#[test]
fn outlines_are_the_sides_of_the_box() {
    let sides = diagram("uvj-williams09", Some(0.7)).unwrap().outlines([0.0, 2.5], [0.0, 2.5]);
    let corners =
        [[[0.0, 1.3], [0.807, 1.3]], [[0.807, 1.3], [1.6, 1.998]], [[1.6, 1.998], [1.6, 2.5]]];
    assert_eq!(sides.len(), 3);
    for (side, ends) in sides.iter().zip(corners) {
        for (found, expected) in
            [side[0], side[side.len() - 1]].as_flattened().iter().zip(ends.as_flattened())
        {
            assert_close(*found, *expected, 0.005);
        }
    }
}
