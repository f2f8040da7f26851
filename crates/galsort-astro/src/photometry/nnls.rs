//! Non-negative least squares in five unknowns (Lawson & Hanson 1974, ch. 23), on the stack.
//!
//! A general solver spends longer setting up than this takes to finish.

use std::array::from_fn;

use super::templates::{COUNT, Mix, dot};

/// A gradient or pivot this small, beside its natural size, is rounding error.
const TOLERANCE: f64 = 1e-12;

/// The x ≥ 0 that minimises |Ax - b|², given `gram` = AᵀA and `target` = Aᵀb.
pub(super) fn solve(gram: &[Mix; COUNT], target: &Mix) -> Mix {
    // The templates' brightnesses differ by orders of magnitude; scaling makes their gradients comparable.
    let scale: Mix = from_fn(|i| if gram[i][i] > 0.0 { gram[i][i].sqrt().recip() } else { 0.0 });
    let gram: [Mix; COUNT] = from_fn(|i| from_fn(|j| gram[i][j] * scale[i] * scale[j]));
    let target: Mix = from_fn(|i| target[i] * scale[i]);
    let negligible = TOLERANCE * target.iter().fold(0.0, |largest, value| value.abs().max(largest));

    let mut x = [0.0; COUNT];
    let mut free = Factor::default();
    // The method ends by itself; the bound only stops rounding error from cycling it.
    for _ in 0..6 * COUNT {
        let (mut steepest, mut entering) = (negligible, None);
        for i in 0..COUNT {
            let gradient = target[i] - dot(&gram[i], &x);
            if x[i] == 0.0 && gradient > steepest {
                (steepest, entering) = (gradient, Some(i));
            }
        }
        if !entering.is_some_and(|i| free.push(i, &gram, &target)) {
            break;
        }
        loop {
            let trial = free.solution();
            let reach = |i: usize| if x[i] > 0.0 { x[i] / (x[i] - trial[i]) } else { 0.0 };
            let blocked =
                free.members().iter().filter(|&&i| trial[i] <= 0.0).map(|&i| (reach(i), i));
            let Some((step, leaving)) = blocked.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                x = trial;
                break;
            };
            x = from_fn(|i| x[i] + step * (trial[i] - x[i]));
            x[leaving] = 0.0;
            for &i in std::mem::take(&mut free).members() {
                if !(x[i] > 0.0 && free.push(i, &gram, &target)) {
                    x[i] = 0.0;
                }
            }
        }
    }
    from_fn(|i| x[i] * scale[i])
}

/// LDLᵀ of the free unknowns' normal equations, grown one unknown at a time.
#[derive(Default)]
struct Factor {
    len: usize,
    order: [usize; COUNT],
    lower: [Mix; COUNT],
    inverse_pivot: Mix,
    /// L⁻¹ target.
    forward: Mix,
}

impl Factor {
    fn members(&self) -> &[usize] {
        &self.order[..self.len]
    }

    /// Frees an unknown, unless its column depends on those already free.
    fn push(&mut self, unknown: usize, gram: &[Mix; COUNT], target: &Mix) -> bool {
        let (mut unscaled, mut row) = ([0.0; COUNT], [0.0; COUNT]);
        for (k, &member) in self.members().iter().enumerate() {
            unscaled[k] = gram[unknown][member] - dot(&self.lower[k], &unscaled);
            row[k] = unscaled[k] * self.inverse_pivot[k];
        }
        let pivot = gram[unknown][unknown] - dot(&row, &unscaled);
        let independent = pivot > TOLERANCE && self.len < COUNT;
        if independent {
            self.order[self.len] = unknown;
            self.lower[self.len] = row;
            self.inverse_pivot[self.len] = pivot.recip();
            self.forward[self.len] = target[unknown] - dot(&row, &self.forward);
            self.len += 1;
        }
        independent
    }

    fn solution(&self) -> Mix {
        let mut pending: Mix = from_fn(|k| self.forward[k] * self.inverse_pivot[k]);
        let mut x = [0.0; COUNT];
        for (k, &member) in self.members().iter().enumerate().rev() {
            x[member] = pending[k];
            pending = from_fn(|j| pending[j] - self.lower[k][j] * x[member]);
        }
        x
    }
}

#[cfg(test)]
mod tests {
    use rand_distr::{Distribution, StandardNormal};

    use super::*;

    #[test]
    fn solutions_meet_the_optimality_conditions() {
        let mut random = galsort_math::stream(1, 0);
        let mut normal = || -> f64 { StandardNormal.sample(&mut random) };
        for case in 0..4000 {
            // From fewer rows than unknowns to more, with columns that are nearly parallel in half the cases.
            let common = if case % 2 == 0 { 0.0 } else { 30.0 };
            let rows: Vec<(Mix, f64)> = (0..1 + case % 9)
                .map(|_| (from_fn(|_| common + normal()), common + normal()))
                .collect();
            let gram = from_fn(|i| from_fn(|j| rows.iter().map(|(a, _)| a[i] * a[j]).sum()));
            let target = from_fn(|i| rows.iter().map(|(a, b)| a[i] * b).sum());
            let x = solve(&gram, &target);
            for i in 0..COUNT {
                let gradient = (target[i] - dot(&gram[i], &x)) / (1.0 + common * common);
                assert!(
                    x[i] >= 0.0 && gradient < 1e-7 && (x[i] == 0.0 || gradient > -1e-7),
                    "case {case}: {x:?}"
                );
            }
        }
    }
}
