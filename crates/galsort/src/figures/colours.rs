//! The colours of classes, which the figures and the report share.

use galsort_plot::{Colour, Key, class_colour, verbatim};
use galsort_select::Flow;

use crate::Labelling;

/// Lineages are told apart only in fits of at most this many classes.
pub(crate) const MOST_FLOW_CLASSES: usize = 40;

/// The colour of each class, in every figure. A class that is named for a colour gets that colour.
pub fn class_colours(classes: &[String]) -> Vec<Colour> {
    let named = |name: &String| match name.to_lowercase().as_str() {
        "red" | "quiescent" | "passive" => Some(Colour::RED),
        "green" | "green valley" => Some(Colour::GREEN),
        "blue" | "star-forming" | "star forming" => Some(Colour::BLUE),
        _ => None,
    };
    let taken: Vec<Colour> = classes.iter().filter_map(named).collect();
    let mut spare = (0..classes.len())
        .map(|i| class_colour(i, classes.len()))
        .filter(|colour| !taken.contains(colour));
    let distinct = taken.iter().enumerate().all(|(i, colour)| !taken[..i].contains(colour));
    let colour = |(i, name)| match distinct {
        true => named(name).or_else(|| spare.next()).unwrap_or(Colour::GREY),
        false => class_colour(i, classes.len()),
    };
    classes.iter().enumerate().map(colour).collect()
}

/// A legend of classes.
pub(super) fn keys(labelling: &Labelling) -> Vec<Key> {
    let keys = labelling.classes.iter().zip(class_colours(&labelling.classes));
    keys.map(|(name, colour)| Key::patch(verbatim(name), colour)).collect()
}

/// The colour of each lineage in the fits of up to [`MOST_FLOW_CLASSES`]. The selected classes keep theirs, and each
/// other lineage takes the spare colour that is least like those before it.
pub(crate) fn lineage_colours(flow: &Flow, selected: usize) -> Vec<Colour> {
    let mut colours: Vec<Colour> = (0..selected).map(|i| class_colour(i, selected)).collect();
    let shown = flow.levels.iter().filter(|level| level.k <= MOST_FLOW_CLASSES);
    let last = shown.flat_map(|level| &level.classes).map(|class| class.lineage).max();
    let distance = |a: Colour, b: Colour| -> u32 {
        a.0.iter().zip(b.0).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    while Some(colours.len()) <= last {
        // Pale colours come last in the palette, and are offered only when the strong ones run out.
        let offered = (colours.len() + 4).max(13);
        let spare = (0..offered).map(|i| class_colour(i, offered));
        let best = spare.max_by_key(|&spare| colours.iter().map(|&c| distance(c, spare)).min());
        colours.push(best.unwrap_or(Colour::GREY));
    }
    colours
}
