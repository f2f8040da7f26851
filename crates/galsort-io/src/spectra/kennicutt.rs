//! The names and redshifts of the galaxies in the atlas of Kennicutt 1992 (ApJS 79, 255).

use galsort_astro::LIGHT_KM_S;

/// The image has one more row, which is the night sky.
pub(super) const GALAXIES: usize = 55;

pub(super) const CAVEAT: &str = "the atlas holds no names, so ours are model-labelled: 9 are confirmed, 46 are inferred from order and velocity, and the types are recalled";

/// The name, with the type, and the redshift of the galaxy in a row.
pub(super) fn galaxy(row: usize) -> Option<(String, f64)> {
    let mut cells = include_str!("kennicutt1992.csv")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .nth(row)?
        .split(',');
    let (name, kind, velocity) = (cells.next()?, cells.next()?, cells.next()?.parse::<f64>().ok()?);
    Some((format!("{name} ({kind})"), velocity / LIGHT_KM_S))
}
