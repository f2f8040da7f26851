//! The density-gap test: whether the rows thin out between two classes.

use galsort_math::{Dataset, Matrix, Moments, Rows, dot, weighted_median, whitener};
use rayon::prelude::*;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use super::rounding::{dithered, rounding_steps};
use crate::sample::{Purpose, is_placed, stream_for};
use crate::{Error, Partition, from_one};

/// Rows are counted in windows this wide, at evenly spaced positions from one median (0) to the other (1).
const WINDOW: f64 = 0.25;
const POSITIONS: usize = 21;
/// A gap's valley is under this share of the lower peak, and this many Poisson errors under it.
const DEEP: f64 = 0.5;
const SIGNIFICANT: f64 = 3.0;
/// With fewer rows per feature than this, a Fisher axis can part any two sets of rows.
const ROWS_PER_FEATURE: usize = 5;

/// Which classes are parted by gaps in density, and which are slices of a continuum.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Separation {
    /// Every pair of classes.
    pub pairs: Vec<ClassPair>,
    /// The sets of classes that pairs without a gap join. A single set means that no gap was
    /// found, which is not proof of one population: Gaussians 3 sigma apart show none.
    #[serde(rename = "separated_groups", serialize_with = "from_one")]
    pub groups: Vec<Vec<usize>>,
}

/// Two classes, seen along the Fisher axis that best parts them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassPair {
    /// The lower class.
    #[serde(serialize_with = "from_one")]
    pub first: usize,
    /// The higher class.
    #[serde(serialize_with = "from_one")]
    pub second: usize,
    /// Whether there is a gap between them.
    pub verdict: Verdict,
    /// The density in the deepest valley over that at the lower of its peaks: 0 is empty, 1 no dip.
    pub valley: f64,
    /// That dip, in Poisson errors.
    pub significance: f64,
    /// The area shared by two Gaussians of their means and mean width: 0.05 at 3.9 sigma apart.
    pub overlap: f64,
    /// The weight of rows in each of 21 windows, from the first class's median to the second's.
    #[serde(skip)]
    pub profile: Vec<f64>,
}

/// What the density-gap test says of two classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The valley is under half of the lower peak, by more than 3 Poisson errors.
    Gap,
    /// It is not.
    NoGap,
    /// There are too few rows to tell, even if the valley were empty.
    TooFewRows,
}

impl Separation {
    /// Tests every pair of classes, on the rows that have every feature. Rounded values are spread
    /// over their step first, since the space between two whole numbers is no gap.
    pub fn of(rows: Rows<'_>, partition: &Partition) -> Result<Self, Error> {
        partition.check_rows(rows.len())?;
        let (steps, mut stream) = (rounding_steps(rows), stream_for(Purpose::Dither, 0, 0));
        let class = |mut members: Vec<usize>| {
            members.retain(|&i| is_placed(rows.row(i)));
            let rows = dithered(rows, &members, &steps, &mut stream)?;
            let moments = (!members.is_empty()).then(|| Moments::of(&rows.rows())).transpose()?;
            Ok(Class { rows, moments })
        };
        let classes: Vec<Class> =
            partition.members().into_iter().map(class).collect::<Result<_, Error>>()?;
        let indices: Vec<(usize, usize)> =
            (0..classes.len()).flat_map(|a| (a + 1..classes.len()).map(move |b| (a, b))).collect();
        let pairs: Vec<ClassPair> =
            indices.into_par_iter().map(|(a, b)| ClassPair::new(&classes, a, b)).collect();
        let sizes: Vec<usize> = classes.iter().map(|class| class.rows.rows().len()).collect();
        Ok(Self { groups: groups(&pairs, &sizes), pairs })
    }

    /// The pairs that a class is in, each with the other class.
    pub fn pairs_of(&self, class: usize) -> impl Iterator<Item = (usize, &ClassPair)> {
        let own = self.pairs.iter().filter(move |pair| pair.first == class || pair.second == class);
        own.map(move |pair| (pair.first + pair.second - class, pair))
    }

    /// The deepest valley that every route between some two classes must cross, on the scale of
    /// [`ClassPair::valley`]: how near the classes come to falling into groups. `None` if no pair
    /// could be tested.
    pub fn deepest_valley(&self) -> Option<f64> {
        let mut tested: Vec<&ClassPair> =
            self.pairs.iter().filter(|pair| pair.verdict != Verdict::TooFewRows).collect();
        tested.sort_by(|a, b| b.valley.total_cmp(&a.valley));
        let mut sets = Sets::new(self.groups.iter().map(Vec::len).sum());
        tested.retain(|pair| sets.join(pair));
        tested.last().map(|pair| pair.valley)
    }
}

struct Class {
    rows: Dataset,
    moments: Option<Moments>,
}

impl ClassPair {
    fn new(classes: &[Class], first: usize, second: usize) -> Self {
        let both = [&classes[first], &classes[second]];
        let untested = Self {
            first,
            second,
            verdict: Verdict::TooFewRows,
            valley: f64::NAN,
            significance: f64::NAN,
            overlap: f64::NAN,
            profile: Vec::new(),
        };
        let [Some(a), Some(b)] = both.map(|class| class.moments.as_ref()) else { return untested };
        let axis = fisher_axis(a, b);
        let width = |class: &Moments| {
            let turned: Vec<f64> = class.covariance.iter().map(|row| dot(row, &axis)).collect();
            dot(&turned, &axis).max(0.0).sqrt()
        };
        let apart = (dot(&b.mean, &axis) - dot(&a.mean, &axis)).abs() / (width(a) + width(b));
        let overlap = if apart.is_nan() { 1.0 } else { 2.0 * Normal::standard().sf(apart) };

        let mut projected = both.map(|class| -> Vec<(f64, f64)> {
            class.rows.rows().iter().map(|row| (dot(row.values, &axis), row.weight)).collect()
        });
        let [from, to] = projected.each_mut().map(weighted_median);
        let mut windows = [Count::default(); POSITIONS];
        for &(value, weight) in projected.iter().flatten() {
            // Classes with the same median fill every window alike.
            let at = (from != to).then(|| (value - from) / (to - from));
            for (i, window) in windows.iter_mut().enumerate() {
                if at
                    .is_none_or(|at| (at - i as f64 / (POSITIONS - 1) as f64).abs() <= WINDOW / 2.0)
                {
                    window.weight += weight;
                    window.variance += weight * weight;
                }
            }
        }
        let (low, peak) = deepest_dip(&windows);
        let valley = if peak.weight > 0.0 { low.weight / peak.weight } else { 1.0 };
        let significance = peak.excess_over(low);
        let enough = projected.iter().map(Vec::len).sum::<usize>() >= ROWS_PER_FEATURE * axis.len();
        let verdict = if !(enough && peak.excess_over(Count::default()) > SIGNIFICANT) {
            Verdict::TooFewRows
        } else if valley < DEEP && significance > SIGNIFICANT {
            Verdict::Gap
        } else {
            Verdict::NoGap
        };
        let profile = windows.iter().map(|window| window.weight).collect();
        Self { verdict, valley, significance, overlap, profile, ..untested }
    }
}

/// W^-1 (m_b - m_a), where W is the pooled covariance.
fn fisher_axis(a: &Moments, b: &Moments) -> Vec<f64> {
    let offset: Vec<f64> = b.mean.iter().zip(&a.mean).map(|(b, a)| b - a).collect();
    let mut pooled = Matrix::zeros(offset.len(), offset.len());
    for class in [a, b] {
        pooled.add_scaled(class.weight / (a.weight + b.weight), &class.covariance);
    }
    // A slight ridge lets features be constant or dependent.
    for (j, offset) in offset.iter().enumerate() {
        let spread = pooled[(j, j)] + offset * offset;
        pooled[(j, j)] += if spread > 0.0 { 1e-9 * spread } else { 1.0 };
    }
    let Some(whiten) = whitener(&pooled) else { return offset };
    let whitened: Vec<f64> = whiten.iter().map(|row| dot(row, &offset)).collect();
    let entry = |j: usize| whiten.iter().zip(&whitened).map(|(row, along)| row[j] * along).sum();
    (0..offset.len()).map(entry).collect()
}

/// The rows in a window.
#[derive(Clone, Copy, Default)]
struct Count {
    weight: f64,
    variance: f64,
}

impl Count {
    fn excess_over(self, other: Self) -> f64 {
        let error = (self.variance + other.variance).sqrt();
        if error > 0.0 { (self.weight - other.weight) / error } else { 0.0 }
    }
}

/// The emptiest window, and the lower of the highest on its two sides.
fn deepest_dip(windows: &[Count; POSITIONS]) -> (Count, Count) {
    let lower = |a: Count, b: Count| if b.weight < a.weight { b } else { a };
    let highest = |side: &[Count]| {
        side.iter().copied().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap_or_default()
    };
    let emptiest = (0..POSITIONS).min_by(|&a, &b| windows[a].weight.total_cmp(&windows[b].weight));
    let at = emptiest.unwrap_or_default();
    (windows[at], lower(highest(&windows[..=at]), highest(&windows[at..])))
}

fn groups(pairs: &[ClassPair], sizes: &[usize]) -> Vec<Vec<usize>> {
    let mut sets = Sets::new(sizes.len());
    for pair in pairs.iter().filter(|pair| pair.verdict == Verdict::NoGap) {
        sets.join(pair);
    }
    // A class of a few strays can show a gap with no other, and would bridge them all. So of its
    // untested pairs with larger classes, only the closest joins it.
    let smaller = |p: &ClassPair| if sizes[p.first] < sizes[p.second] { p.first } else { p.second };
    let mut closest: Vec<Option<&ClassPair>> = vec![None; sizes.len()];
    for pair in pairs.iter().filter(|pair| pair.verdict == Verdict::TooFewRows) {
        let best = &mut closest[smaller(pair)];
        if best.is_none_or(|best| pair.overlap > best.overlap) {
            *best = Some(pair);
        }
    }
    for pair in closest.into_iter().flatten() {
        sets.join(pair);
    }
    let members = |set: usize| (0..sizes.len()).filter(|&class| sets.0[class] == set).collect();
    (0..sizes.len()).filter(|&class| sets.0[class] == class).map(members).collect()
}

/// For each class, the lowest class that it has been joined to.
struct Sets(Vec<usize>);

impl Sets {
    fn new(classes: usize) -> Self {
        Self((0..classes).collect())
    }

    /// Returns whether the two were apart until now.
    fn join(&mut self, pair: &ClassPair) -> bool {
        let (a, b) = (self.0[pair.first], self.0[pair.second]);
        if a != b {
            self.0.iter_mut().filter(|set| **set == a.max(b)).for_each(|set| *set = a.min(b));
        }
        a != b
    }
}
