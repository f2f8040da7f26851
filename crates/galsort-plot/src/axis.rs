//! Axes: their ranges and ticks.

/// Where an axis is marked.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Ticks {
    /// At round numbers.
    #[default]
    Round,
    /// At whole numbers.
    Whole,
    /// At these positions, with these names.
    Named(Vec<(f64, String)>),
    /// Nowhere.
    None,
}

/// One axis of a panel.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Axis {
    /// The quantity, with its unit.
    pub label: String,
    /// The two ends. Without them the axis spans what is drawn.
    pub range: Option<[f64; 2]>,
    /// Where it is marked.
    pub ticks: Ticks,
}

impl Axis {
    /// An axis that spans what is drawn.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// An axis marked only at whole numbers.
    pub fn whole(label: impl Into<String>) -> Self {
        Self { ticks: Ticks::Whole, ..Self::new(label) }
    }

    /// An axis with no label and no ticks.
    pub fn bare() -> Self {
        Self { ticks: Ticks::None, ..Self::default() }
    }

    /// Fixes the two ends.
    pub fn between(mut self, low: f64, high: f64) -> Self {
        self.range = Some([low, high]);
        self
    }
}

impl Ticks {
    /// At most about `most` marks within `range`.
    pub fn marks(&self, range: [f64; 2], most: f64) -> Vec<(f64, String)> {
        let (low, high) = (range[0].min(range[1]), range[0].max(range[1]));
        let least_step = match self {
            Self::None => return Vec::new(),
            Self::Named(named) => {
                return named.iter().filter(|(at, _)| (low..=high).contains(at)).cloned().collect();
            }
            Self::Whole => 1.0,
            Self::Round => f64::MIN_POSITIVE,
        };
        let rough = ((high - low) / most.max(2.0)).max(least_step);
        let decade = 10f64.powf(rough.log10().floor());
        let step =
            decade * [1.0, 2.0, 5.0].into_iter().find(|m| m * decade >= rough).unwrap_or(10.0);
        let first = (low / step - 1e-9).ceil();
        let values = (0..100)
            .map(|i| (first + f64::from(i)) * step)
            .take_while(|v| *v <= high + step * 1e-9);
        values.map(|value| (value, tick_label(value, step, low.abs().max(high.abs())))).collect()
    }
}

fn tick_label(value: f64, step: f64, largest: f64) -> String {
    let decimals = |step: f64| (-(step.log10() + 1e-9).floor()).clamp(0.0, 15.0) as usize;
    let text = if value == 0.0 {
        "0".to_owned()
    } else if (1e-3..1e6).contains(&largest) {
        format!("{value:.*}", decimals(step))
    } else {
        let power = largest.log10().floor();
        let unit = 10f64.powf(power);
        format!("{:.*}×10^{{{power}}}", decimals(step / unit), value / unit)
    };
    text.replace('-', "−")
}

/// The least and greatest finite value.
pub(crate) fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.fold(None, |range, v| {
        Some(range.map_or([v, v], |[low, high]: [f64; 2]| [low.min(v), high.max(v)]))
    })
}

/// The extent of `values`, cut short where a few far outliers would squeeze the rest into a corner.
pub(crate) fn bulk(values: &[f64]) -> Option<[f64; 2]> {
    let [least, greatest] = extent(values.iter().copied())?;
    let stride = values.len() / 4096 + 1;
    let mut sample: Vec<f64> =
        values.iter().step_by(stride).copied().filter(|v| v.is_finite()).collect();
    let tail = sample.len() / 200;
    if tail == 0 {
        return Some([least, greatest]);
    }
    let top = sample.len() - 1 - tail;
    let low = *sample.select_nth_unstable_by(tail, f64::total_cmp).1;
    let high = *sample.select_nth_unstable_by(top, f64::total_cmp).1;
    let reach = if high > low { 0.2 * (high - low) } else { f64::INFINITY };
    Some([least.max(low - reach), greatest.min(high + reach)])
}

/// The range, opened up if its ends coincide.
pub(crate) fn widened([low, high]: [f64; 2]) -> [f64; 2] {
    let span = (high - low).abs();
    if !span.is_finite() {
        [0.0, 1.0]
    } else if span > 1e-12 * low.abs().max(1e-280) {
        [low, high]
    } else {
        let half = (0.05 * low.abs()).max(0.5);
        [low - half, low + half]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(ticks: Ticks, range: [f64; 2]) -> Vec<String> {
        ticks.marks(range, 5.0).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_fall_on_round_numbers() {
        assert_eq!(labels(Ticks::Round, [-0.25, 0.61]), ["−0.2", "0", "0.2", "0.4", "0.6"]);
        assert_eq!(labels(Ticks::Whole, [1.8, 3.2]), ["2", "3"]);
        assert_eq!(labels(Ticks::Round, [0.0, 4e7])[1], "1×10^{7}");
    }

    #[test]
    fn one_far_outlier_does_not_set_the_range() {
        let mut values: Vec<f64> = (0..1000).map(f64::from).collect();
        assert_eq!(bulk(&values), Some([0.0, 999.0]));
        values.push(1e9);
        assert!(bulk(&values).unwrap()[1] < 1300.0);
    }
}
