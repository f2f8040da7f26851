use super::brute_force_nearest;
use crate::simd::{Isa, Kernel, TILE, Tile, Tiled};
use crate::{Matrix, Rows};

/// The tiles of rows that are compared with a centre at once.
const WAYS: usize = 4;
const GROUP: usize = WAYS * TILE;

type Group = [Tiled; WAYS];

/// A single-precision copy of some rows, laid out to find their nearest of a few centres.
///
/// Where rounding could have changed the winner, the row is done again in double precision. So
/// the labels are exactly those of [`brute_force_nearest`].
#[derive(Clone, Debug)]
pub struct Panel {
    origin: Vec<f64>,
    /// Group by group, one entry per feature.
    values: Vec<Group>,
    /// Like `values`; empty if the rows have no precisions.
    precision: Vec<Group>,
    /// Each row's squared distance from the origin, which sets its rounding error.
    norms: Vec<Group>,
}

impl Panel {
    /// Copies the rows.
    pub fn new(rows: Rows<'_>) -> Self {
        // Any point among the rows serves: a poor one only sends more of them the slow way.
        let origin: Vec<f64> = (0..rows.features())
            .map(|j| {
                let measured = rows.iter().filter(|row| row.has(j)).take(9);
                let middle =
                    crate::median(&mut measured.map(|row| row.values[j]).collect::<Vec<_>>());
                if middle.is_nan() { 0.0 } else { middle }
            })
            .collect();
        let values = transposed(rows.values(), &origin);
        let precision = transposed(rows.precision().unwrap_or_default(), &vec![0.0; origin.len()]);
        let mut norms = vec![[Tiled::splat(0.0); WAYS]; rows.len().div_ceil(GROUP)];
        let ones = [Tiled::splat(1.0); WAYS];
        for (i, group) in values.iter().enumerate() {
            let terms = lanes(group).iter().zip(lanes(precision.get(i).unwrap_or(&ones)));
            let sums: &mut [f32] = bytemuck::cast_slice_mut(&mut norms[i / origin.len()]);
            sums.iter_mut().zip(terms).for_each(|(sum, (x, weight))| *sum += weight * x * x);
        }
        Self { origin, values, precision, norms }
    }

    /// Sets each of `labels` to its row's nearest centre, and calls `moved(row, from, to)` for those
    /// that change. `rows` are the ones that the panel was made from, and there are at most 65,535
    /// centres with as many features; other shapes may panic.
    pub fn relabel(
        &self,
        rows: Rows<'_>,
        centres: &Matrix,
        labels: &mut [u16],
        mut moved: impl FnMut(usize, u16, u16),
    ) {
        let shifted =
            centres.iter().flat_map(|c| c.iter().zip(&self.origin).map(|(x, o)| (x - o) as f32));
        let shifted: Vec<f32> = shifted.collect();
        let mut suspects = Vec::new();
        let sweep = Sweep { panel: self, centres: &shifted, labels, suspects: &mut suspects };
        sweep.dispatch();
        for (i, found) in suspects {
            let i = i as usize;
            let label =
                found.unwrap_or_else(|| brute_force_nearest(rows.row(i), centres).index as u16);
            if label != labels[i] {
                moved(i, labels[i], label);
                labels[i] = label;
            }
        }
    }
}

fn lanes(group: &Group) -> &[f32] {
    bytemuck::cast_slice(group)
}

fn transposed(table: &[f64], origin: &[f64]) -> Vec<Group> {
    let p = origin.len();
    let mut groups = Vec::with_capacity(table.len().div_ceil(GROUP * p) * p);
    for rows in table.chunks(GROUP * p) {
        for (j, origin) in origin.iter().enumerate() {
            let mut column = [0.0; GROUP];
            column
                .iter_mut()
                .zip(rows.chunks_exact(p))
                .for_each(|(x, row)| *x = (row[j] - origin) as f32);
            groups.push(bytemuck::cast(column));
        }
    }
    groups
}

struct Sweep<'a> {
    panel: &'a Panel,
    centres: &'a [f32],
    labels: &'a [u16],
    /// The rows whose label may have changed, each with the new one if that is certain.
    suspects: &'a mut Vec<(u32, Option<u16>)>,
}

impl Kernel for Sweep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, simd: S) {
        if self.panel.precision.is_empty() {
            self.sweep::<S, false>(simd);
        } else {
            self.sweep::<S, true>(simd);
        }
    }
}

impl Sweep<'_> {
    #[inline(always)]
    fn sweep<S: Isa, const WEIGHTED: bool>(self, simd: S) {
        let (panel, p) = (self.panel, self.panel.origin.len());
        // A squared distance d is off by less than this times d + |x|^2, from the rounding of its
        // inputs and of its p steps. The least margin covers underflow.
        let rounding = Tile::splat(simd, 2.0 * (p + 8) as f32 * f32::EPSILON);
        let least_margin = Tile::splat(simd, 1e-25);
        let (zero, far) = (Tile::splat(simd, 0.0), Tile::splat(simd, f32::MAX));

        for (g, (values, labels)) in
            panel.values.chunks_exact(p).zip(self.labels.chunks(GROUP)).enumerate()
        {
            let precision = if WEIGHTED { &panel.precision[g * p..][..p] } else { values };
            let (mut best, mut second, mut winner) = ([far; WAYS], [far; WAYS], [zero; WAYS]);
            let mut index = zero;
            for centre in self.centres.chunks_exact(p) {
                let mut distance = [zero; WAYS];
                for ((&centre, values), precision) in centre.iter().zip(values).zip(precision) {
                    for way in 0..WAYS {
                        let gap = Tile::load(simd, &values[way]) - Tile::splat(simd, centre);
                        let weighted =
                            if WEIGHTED { gap * Tile::load(simd, &precision[way]) } else { gap };
                        distance[way] = weighted.mul_add(gap, distance[way]);
                    }
                }
                for way in 0..WAYS {
                    winner[way] = distance[way].below(best[way]).select(index, winner[way]);
                    second[way] = second[way].min(best[way].max(distance[way]));
                    best[way] = best[way].min(distance[way]);
                }
                index = index + Tile::splat(simd, 1.0);
            }

            let mut old = [0; GROUP];
            match labels.first_chunk() {
                Some(whole) => old = *whole,
                None => old[..labels.len()].copy_from_slice(labels),
            }
            let (mut certain, mut same, mut found) = (0, 0, [Tiled::splat(0.0); WAYS]);
            for way in 0..WAYS {
                let scale = second[way] + Tile::load(simd, &panel.norms[g][way]);
                let clear = rounding.mul_add(scale, least_margin).below(second[way] - best[way]);
                let mut previous = Tiled::splat(0.0);
                for lane in 0..TILE {
                    previous.0[lane] = f32::from(old[way * TILE + lane]);
                }
                certain |= u64::from(clear.bits()) << (way * TILE);
                same |= u64::from(winner[way].equals(Tile::load(simd, &previous)).bits())
                    << (way * TILE);
                found[way] = winner[way].store();
            }
            let mut suspects = !(certain & same) & (u64::MAX >> (GROUP - labels.len()));
            while suspects != 0 {
                let lane = suspects.trailing_zeros() as usize;
                let label =
                    (certain >> lane & 1 == 1).then_some(found[lane / TILE].0[lane % TILE] as u16);
                self.suspects.push(((g * GROUP + lane) as u32, label));
                suspects &= suspects - 1;
            }
        }
    }
}
