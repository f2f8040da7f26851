//! A paper's statements, each beside our result and the test that decides between them.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Agrees,
    Differs,
    Untestable,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Claim {
    pub(super) what: String,
    pub(super) paper: String,
    pub(super) ours: String,
    /// When we count it as agreement.
    pub(super) test: String,
    pub(super) verdict: Verdict,
    pub(super) value: Option<f64>,
    /// How far `--check` lets the value move, since sums round differently on other processors.
    pub(super) drift: f64,
}

/// At most three decimals.
pub(super) fn short(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

impl Claim {
    /// A number that the paper states.
    pub(super) fn number(what: impl Into<String>, paper: f64, ours: f64, within: f64) -> Self {
        let test = if within > 0.0 { format!("within {within}") } else { "equal".to_owned() };
        Self::judged(
            what,
            &paper.to_string(),
            ours,
            &test,
            (ours - paper).abs() <= within,
            within / 4.0,
        )
    }

    /// A statement in words, which we take to mean that our number lies in a range.
    pub(super) fn between(
        what: impl Into<String>,
        paper: &str,
        ours: f64,
        [low, high]: [f64; 2],
        drift: f64,
    ) -> Self {
        let test = match (low.is_finite(), high.is_finite()) {
            (true, true) => format!("from {low} to {high}"),
            (true, false) => format!("at least {low}"),
            _ => format!("at most {high}"),
        };
        Self::judged(what, paper, ours, &test, (low..=high).contains(&ours), drift)
    }

    /// A name that the paper states. Ours may have a remark in brackets after it.
    pub(super) fn named(what: impl Into<String>, paper: &str, ours: &str) -> Self {
        let agrees = ours.split(" (").next() == Some(paper);
        Self {
            ours: ours.to_owned(),
            ..Self::judged(what, paper, f64::NAN, "the same", agrees, 0.0)
        }
    }

    pub(super) fn untestable(what: impl Into<String>, paper: &str, why: impl Into<String>) -> Self {
        Self {
            ours: why.into(),
            verdict: Verdict::Untestable,
            ..Self::judged(what, paper, f64::NAN, "", false, 0.0)
        }
    }

    fn judged(
        what: impl Into<String>,
        paper: &str,
        ours: f64,
        test: &str,
        agrees: bool,
        drift: f64,
    ) -> Self {
        Self {
            what: what.into(),
            paper: paper.to_owned(),
            ours: short(ours).to_string(),
            test: test.to_owned(),
            verdict: if agrees { Verdict::Agrees } else { Verdict::Differs },
            value: ours.is_finite().then(|| (ours * 1e5).round() / 1e5),
            drift,
        }
    }
}

/// A line for each way in which new results depart from the committed ones.
pub(super) fn changes(committed: &[Claim], found: &[Claim]) -> Vec<String> {
    if !committed.iter().map(|claim| &claim.what).eq(found.iter().map(|claim| &claim.what)) {
        return vec!["the index lists other statements than the code tests".to_owned()];
    }
    let has_changed = |(old, new): &(&Claim, &Claim)| {
        let moved = old
            .value
            .zip(new.value)
            .map_or(old.ours != new.ours, |(a, b)| (a - b).abs() > new.drift);
        moved || old.verdict != new.verdict
    };
    let line = |(old, new): (&Claim, &Claim)| {
        format!(
            "{}: was {} ({:?}), is {} ({:?})",
            old.what, old.ours, old.verdict, new.ours, new.verdict
        )
    };
    committed.iter().zip(found).filter(has_changed).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_allows_drift_and_nothing_else() {
        let claims =
            |value, name| [Claim::number("x", 1.0, value, 0.4), Claim::named("model", "DBk", name)];
        let count = |old, new, name| changes(&claims(old, "DB"), &claims(new, name)).len();
        assert_eq!(count(1.0, 1.05, "DB"), 0);
        assert_eq!(count(1.0, 1.2, "DB"), 1, "moved");
        assert_eq!(count(1.39, 1.41, "DB"), 1, "another verdict");
        assert_eq!(count(2.0, f64::NAN, "DkB"), 2, "lost, and renamed");
        assert_eq!(changes(&claims(1.0, "DB"), &[]).len(), 1);
    }
}
