//! Units, as spectrum files spell them.

use galsort_astro::FluxUnit;

/// A flux unit as FITS and astropy spell it; `None` for a relative one.
pub(super) fn unit_name(unit: FluxUnit) -> Option<String> {
    let scale = |size: f64| match format!("{size:e} ") {
        _ if size == 1.0 => String::new(),
        text if text.starts_with("1e") => text.replacen("1e", "10**", 1),
        text => text,
    };
    match unit {
        FluxUnit::PerWavelength(size) => Some(format!("{}erg/(s cm2 Angstrom)", scale(size))),
        FluxUnit::PerFrequency(size) => Some(format!("{}erg/(s cm2 Hz)", scale(size))),
        FluxUnit::Counts => Some("count".into()),
        FluxUnit::Relative => None,
    }
}

/// The size in Å of a unit of length.
pub(super) fn length(name: &str) -> Option<f64> {
    Some(match name.trim().to_lowercase().as_str() {
        "a" | "aa" | "å" | "ang" | "angstrom" | "angstroms" | "0.1nm" | "0.1 nm" => 1.0,
        "nm" | "nanometer" | "nanometers" | "nanometre" | "nanometres" => 10.0,
        "um" | "µm" | "μm" | "micron" | "microns" | "micrometer" | "micrometre" => 1e4,
        "m" => 1e10,
        _ => return None,
    })
}

/// Reads a flux unit by its words, since files get the exponents wrong: SDSS writes `1.0E-17 erg/cm/s/Ang`.
pub(super) fn flux(text: &str) -> Option<FluxUnit> {
    let text = text.trim().replace("0.1nm", "Angstrom").replace("0.1 nm", "Angstrom");
    let first_word =
        text.find(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E')).unwrap_or(text.len());
    // The "e" of "erg" is no exponent.
    let (factor, rest) = text.split_at(text[..first_word].trim_end_matches(['e', 'E']).len());
    // A factor among the words may multiply the unit or the values; a unit's own exponents have one digit.
    let is_factor = |pair: &[u8]| matches!(pair, [b'0'..=b'9', b'0'..=b'9' | b'e' | b'E']);
    let scale = scale(factor).filter(|_| !rest.as_bytes().windows(2).any(is_factor));
    let words: Vec<&str> =
        rest.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let has = |names: &[&str]| {
        words.iter().any(|word| names.iter().any(|name| word.eq_ignore_ascii_case(name)))
    };
    let janskys = |size: f64| Some(FluxUnit::PerFrequency(scale? * size * 1e-23));
    let power = match words[..] {
        ["MJy"] => return janskys(1e6),
        ["Jy" | "jy" | "JY"] => return janskys(1.0),
        ["mJy"] => return janskys(1e-3),
        ["uJy" | "µJy" | "μJy"] => return janskys(1e-6),
        ["nJy"] => return janskys(1e-9),
        _ if has(&["flam"]) => return scale.map(FluxUnit::PerWavelength),
        _ if has(&["fnu"]) => return scale.map(FluxUnit::PerFrequency),
        _ if has(&["count", "counts", "ct", "adu", "dn", "electron", "electrons"]) => {
            return Some(FluxUnit::Counts);
        }
        _ if has(&["erg", "ergs"]) && has(&["cm"]) => scale?,
        _ if has(&["W"]) && has(&["m"]) => scale? * 1e3,
        [] => return scale.map(|_| FluxUnit::Relative),
        _ => {
            return has(&["relative", "arbitrary", "normalized", "normalised", "none"])
                .then_some(FluxUnit::Relative);
        }
    };
    match words.iter().filter(|word| **word != "m").find_map(|word| length(word)) {
        Some(angstroms) => Some(FluxUnit::PerWavelength(power / angstroms)),
        None => has(&["Hz"]).then_some(FluxUnit::PerFrequency(power)),
    }
}

/// A leading factor: nothing, `1e-17`, `10**-17`, `10^(-17)` or `10-17`.
fn scale(text: &str) -> Option<f64> {
    let text = text.replace(['(', ')', '{', '}', ' '], "").replace("**", "^");
    let text = text.trim_matches('*').trim_end_matches('.');
    let number = match text.strip_prefix("10") {
        Some(exponent) if exponent.starts_with(['^', '-', '+']) => {
            format!("1e{}", exponent.trim_start_matches('^')).parse().ok()
        }
        _ if text.is_empty() => Some(1.0),
        _ => text.parse().ok(),
    };
    number.filter(|number: &f64| number.is_normal() && *number > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_spellings_that_surveys_use() {
        let standard = [
            "1E-17 erg/cm^2/s/Ang",
            "1.0E-17 erg/cm/s/Ang",
            "10**-17 erg/(s cm2 Angstrom)",
            "10^(-17)erg.s-1.cm-2.AA-1",
        ];
        for text in standard {
            assert_eq!(flux(text), Some(FluxUnit::STANDARD), "{text}");
        }
        assert_eq!(flux("erg/cm**2/s/Angstrom"), Some(FluxUnit::PerWavelength(1.0)));
        assert_eq!(flux("W m-2 nm-1"), Some(FluxUnit::PerWavelength(100.0)));
        assert_eq!(flux("erg / (Hz s cm2)"), Some(FluxUnit::PerFrequency(1.0)));
        assert_eq!(flux("Jy"), Some(FluxUnit::PerFrequency(1e-23)));
        assert_eq!(flux("electrons/s"), Some(FluxUnit::Counts));
        assert_eq!(flux("normalised at 5500"), Some(FluxUnit::Relative));
        assert_eq!(flux(""), Some(FluxUnit::Relative));
        assert_eq!([flux("mag"), flux("erg/s/cm2"), flux("0 Jy")], [None; 3]);
    }

    #[test]
    fn a_written_unit_is_read_back() {
        for size in [1e-17, 2.5e-17, 1.0, 10.0, 100.0] {
            for unit in [FluxUnit::PerWavelength(size), FluxUnit::PerFrequency(size)] {
                assert_eq!(flux(&unit_name(unit).unwrap()), Some(unit));
            }
        }
    }

    #[test]
    fn a_factor_is_never_dropped() {
        assert_eq!(flux("10^3 Jy"), Some(FluxUnit::PerFrequency(1e3 * 1e-23)));
        assert_eq!(flux("erg.s-1.cm-2.(0.1nm)**-1"), Some(FluxUnit::PerWavelength(1.0)));
        for text in
            ["erg/s/cm2/A x 1e-17", "erg/s/cm2/A * 10^17", "2x10^-17 erg/s/cm2/A", "Jy 1E-6"]
        {
            assert_eq!(flux(text), None, "{text}");
        }
    }
}
