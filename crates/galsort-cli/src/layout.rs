//! Numbers and columns, set for a terminal.

use crate::terminal;

/// Lines of cells as aligned columns. `is_number(column)` says which are set to the right.
pub(crate) fn columns(lines: &[Vec<String>], is_number: impl Fn(usize) -> bool) -> String {
    let lines: Vec<Vec<String>> =
        lines.iter().map(|line| line.iter().map(|cell| terminal::plain(cell)).collect()).collect();
    let width = |i: usize| {
        lines.iter().filter_map(|line| line.get(i)).map(|cell| cell.chars().count()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).map(|width| width.min(60)).collect();
    let set = |line: &Vec<String>| {
        let padded = line.iter().zip(&widths).enumerate().map(|(i, (cell, &width))| {
            if is_number(i) { format!("{cell:>width$}  ") } else { format!("{cell:<width$}  ") }
        });
        padded.collect::<String>().trim_end().to_owned()
    };
    lines.iter().map(set).collect::<Vec<_>>().join("\n")
}

/// A column of numbers, all with the decimals that give the largest four significant figures.
pub(crate) fn aligned(values: &[f64]) -> Vec<String> {
    let largest = values.iter().fold(0.0f64, |largest, value| largest.max(value.abs()));
    let decimals = (3.0 - largest.max(1.0).log10().floor()).max(0.0) as usize;
    let show = |value: &f64| match value {
        _ if value.is_nan() => String::new(),
        _ if largest == 0.0 || (1e-2..1e9).contains(&largest) => format!("{value:.decimals$}"),
        _ => format!("{value:.3e}"),
    };
    values.iter().map(show).collect()
}

/// Columns, each a heading and its cells, as right-aligned lines.
pub(crate) fn table(table: Vec<(&str, Vec<String>)>) -> String {
    let rows = table.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
    let heading = table.iter().map(|(heading, _)| format!(" {heading}")).collect();
    let line = |i: usize| {
        table.iter().map(|(_, cells)| cells.get(i).cloned().unwrap_or_default()).collect()
    };
    columns(&std::iter::once(heading).chain((0..rows).map(line)).collect::<Vec<_>>(), |_| true)
}

/// A sentence as indented lines of at most 100 characters.
pub(crate) fn wrapped(sentence: &str) -> String {
    let mut lines = vec![" ".to_owned()];
    for word in sentence.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < 100 => *line += &format!(" {word}"),
            _ => lines.push(format!("    {word}")),
        }
    }
    lines.join("\n")
}
