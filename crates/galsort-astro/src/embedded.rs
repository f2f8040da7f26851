//! The data files in `data/`, whose layouts `data/regenerate.py` gives.

pub(crate) const FILTERS: &str = include_str!("../data/filters.txt");

pub(crate) fn kcorrect() -> Vec<f64> {
    floats(include_bytes!("../data/kcorrect.f32"))
}

pub(crate) fn sdss_composites() -> Vec<f64> {
    floats(include_bytes!("../data/sdss_composites.f32"))
}

fn floats(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word).into()).collect()
}
