//! Labels: their markup and their width.

use std::sync::LazyLock;

pub(crate) const FONT: &[u8] = include_bytes!("../font/DejaVuSans-subset.ttf");
/// The size of a sub- or superscript, relative to its line.
pub(crate) const SCRIPT_SIZE: f64 = 0.72;

/// Protects text, such as a column's name, from being read as `_{sub}` or `^{super}` scripts.
pub fn verbatim(text: &str) -> String {
    text.replace('\\', "\\\\").replace('{', "\\{").replace('}', "\\}")
}

/// A stretch of a label on one baseline.
pub(crate) struct Run {
    pub text: String,
    /// How far the baseline drops, in font sizes.
    pub drop: f64,
}

pub(crate) fn runs(label: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut run = Run { text: String::new(), drop: 0.0 };
    let mut letters = label.chars().peekable();
    while let Some(letter) = letters.next() {
        let drop = match letter {
            '_' if letters.next_if_eq(&'{').is_some() => 0.22,
            '^' if letters.next_if_eq(&'{').is_some() => -0.38,
            '}' if run.drop != 0.0 => 0.0,
            _ => {
                let escaped =
                    if letter == '\\' { letters.next_if(|c| "\\{}".contains(*c)) } else { None };
                run.text.push(escaped.unwrap_or(letter));
                continue;
            }
        };
        runs.push(std::mem::replace(&mut run, Run { text: String::new(), drop }));
    }
    runs.push(run);
    runs.retain(|run| !run.text.is_empty());
    runs
}

/// The width of a label at a font size.
pub(crate) fn width(label: &str, size: f64) -> f64 {
    static FACE: LazyLock<Option<ttf_parser::Face<'static>>> =
        LazyLock::new(|| ttf_parser::Face::parse(FONT, 0).ok());
    let advance = |letter| {
        let face = FACE.as_ref()?;
        Some(
            f64::from(face.glyph_hor_advance(face.glyph_index(letter)?)?)
                / f64::from(face.units_per_em()),
        )
    };
    let of_run = |run: &Run| {
        let scale = if run.drop == 0.0 { 1.0 } else { SCRIPT_SIZE };
        scale * run.text.chars().map(|letter| advance(letter).unwrap_or(1.0)).sum::<f64>()
    };
    size * runs(label).iter().map(of_run).sum::<f64>()
}

/// Breaks text at spaces into lines no wider than `room`.
pub(crate) fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(line, size) + width(word, size) + size / 3.0 <= room => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
