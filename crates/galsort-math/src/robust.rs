/// Turns a median absolute deviation into the standard deviation of a Gaussian.
pub const NMAD_FACTOR: f64 = 1.482_602_218_505_602;

/// The quantile `share` (0 to 1), interpolated linearly as NumPy does. NaNs are skipped, and the
/// answer is NaN if nothing else is left. Reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let values = numbers_first(values);
    if values.is_empty() {
        return f64::NAN;
    }
    let position = share.clamp(0.0, 1.0) * (values.len() - 1) as f64;
    let (_, &mut below, rest) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let fraction = position.fract();
    if fraction == 0.0 {
        return below;
    }
    let above = rest.iter().copied().fold(f64::INFINITY, f64::min);
    if above == below { below } else { below * (1.0 - fraction) + above * fraction }
}

/// The median, on the terms of [`quantile`].
pub fn median(values: &mut [f64]) -> f64 {
    quantile(values, 0.5)
}

/// The normalised median absolute deviation. Overwrites `values` with their deviations.
pub fn nmad(values: &mut [f64]) -> f64 {
    let middle = median(values);
    values.iter_mut().for_each(|value| *value = (*value - middle).abs());
    NMAD_FACTOR * median(values)
}

/// The median of (value, weight) pairs, equal to that of repeated values when the weights are
/// whole numbers; NaN if nothing has weight. Reorders `pairs`.
pub fn weighted_median(pairs: &mut Vec<(f64, f64)>) -> f64 {
    pairs.retain(|&(value, weight)| !value.is_nan() && weight > 0.0);
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let half = pairs.iter().map(|pair| pair.1).sum::<f64>() / 2.0;
    // Rescaled weights no longer add up exactly, and must still find an even split.
    let slack = half * 1e-12;
    let mut below = 0.0;
    for (i, &(value, weight)) in pairs.iter().enumerate() {
        below += weight;
        if below > half + slack {
            return value;
        } else if below >= half - slack {
            return pairs.get(i + 1).map_or(value, |next| value * 0.5 + next.0 * 0.5);
        }
    }
    f64::NAN
}

/// The classes by descending weighted median, given each row's class, value and weight. Classes with
/// no value come last, and rows of no such class are ignored.
pub fn order_by_median(
    classes: usize,
    rows: impl IntoIterator<Item = (u16, f64, f64)>,
) -> Vec<usize> {
    let mut members = vec![Vec::new(); classes];
    for (class, value, weight) in rows {
        members
            .get_mut(usize::from(class))
            .into_iter()
            .for_each(|pairs| pairs.push((value, weight)));
    }
    let medians: Vec<f64> =
        members.iter_mut().map(|pairs| weighted_median(pairs).max(f64::NEG_INFINITY)).collect();
    let mut order: Vec<usize> = (0..classes).collect();
    order.sort_by(|&a, &b| medians[b].total_cmp(&medians[a]));
    order
}

fn numbers_first(values: &mut [f64]) -> &mut [f64] {
    let mut numbers = 0;
    for i in 0..values.len() {
        if !values[i].is_nan() {
            values.swap(numbers, i);
            numbers += 1;
        }
    }
    &mut values[..numbers]
}
