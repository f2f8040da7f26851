//! Vectors with ordinary operators, so that kernels read like their formulas.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::Isa;

/// The lanes of a [`Tile`].
pub(crate) const TILE: usize = 16;

/// Sixteen `f32` in memory, on a cache line of their own.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Tiled(pub(crate) [f32; TILE]);

impl Tiled {
    pub(crate) const fn splat(value: f32) -> Self {
        Self([value; TILE])
    }
}

/// Sixteen `f32` in one, two or four registers. Parts that a set does not need are optimised away.
#[derive(Clone, Copy)]
pub(crate) struct Tile<S: Isa>(S, [S::f32s; 4]);

/// The outcome of comparing two [`Tile`]s.
#[derive(Clone, Copy)]
pub(crate) struct Mask<S: Isa>(S, [S::m32s; 4]);

/// Evaluates an expression for each part in use.
macro_rules! parts {
    ($i:ident => $part:expr) => {{
        let mut parts = [Zeroable::zeroed(); 4];
        let mut $i = 0;
        while $i < TILE / S::F32_LANES {
            parts[$i] = $part;
            $i += 1;
        }
        parts
    }};
}

macro_rules! tile_methods {
    ($($visibility:vis $name:ident = $operation:ident -> $output:ident),*) => {$(
        #[inline(always)]
        $visibility fn $name(self, other: Self) -> $output<S> {
            $output(self.0, parts!(i => self.0.$operation(self.1[i], other.1[i])))
        }
    )*};
}

macro_rules! tile_operators {
    ($type:ident: $($trait:ident $name:ident = $operation:ident),*) => {$(
        impl<S: Isa> $trait for $type<S> {
            type Output = Self;
            tile_methods!($name = $operation -> $type);
        }
    )*};
}

tile_operators!(Tile: Add add = add_f32s, Sub sub = sub_f32s, Mul mul = mul_f32s, Div div = div_f32s);

impl<S: Isa> Tile<S> {
    tile_methods!(
        pub(crate) min = min_f32s -> Tile,
        pub(crate) max = max_f32s -> Tile,
        pub(crate) below = less_than_f32s -> Mask,
        pub(crate) equals = equal_f32s -> Mask
    );

    #[inline(always)]
    pub(crate) fn splat(simd: S, value: f32) -> Self {
        Self(simd, [simd.splat_f32s(value); 4])
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, stored: &Tiled) -> Self {
        Self(simd, parts!(i => S::as_simd_f32s(&stored.0).0[i]))
    }

    #[inline(always)]
    pub(crate) fn store(self) -> Tiled {
        let mut stored = Tiled::splat(0.0);
        S::as_mut_simd_f32s(&mut stored.0).0.copy_from_slice(&self.1[..TILE / S::F32_LANES]);
        stored
    }

    /// `self * factor + term`.
    #[inline(always)]
    pub(crate) fn mul_add(self, factor: Self, term: Self) -> Self {
        if !S::FUSED {
            return self * factor + term;
        }
        Self(self.0, parts!(i => self.0.mul_add_f32s(self.1[i], factor.1[i], term.1[i])))
    }

    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        Self(self.0, parts!(i => self.0.sqrt_f32s(self.1[i])))
    }

    /// The smallest lane.
    #[inline(always)]
    pub(crate) fn least(self) -> f32 {
        let mut least = self.1[0];
        for i in 1..TILE / S::F32_LANES {
            least = self.0.min_f32s(least, self.1[i]);
        }
        self.0.reduce_min_f32s(least)
    }
}

impl<S: Isa> Mask<S> {
    #[inline(always)]
    pub(crate) fn select(self, yes: Tile<S>, no: Tile<S>) -> Tile<S> {
        Tile(self.0, parts!(i => self.0.select_f32s(self.1[i], yes.1[i], no.1[i])))
    }

    /// One bit per lane, the first lane lowest.
    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        let mut bits = 0;
        for i in 0..TILE / S::F32_LANES {
            bits |= self.0.bits(self.1[i]) << (i * S::F32_LANES);
        }
        bits
    }
}

/// One register of `f64`.
#[derive(Clone, Copy)]
pub(crate) struct Doubles<S: Isa>(pub(crate) S, pub(crate) S::f64s);

macro_rules! doubles_operators {
    ($($trait:ident $name:ident = $operation:ident),*) => {$(
        impl<S: Isa> $trait for Doubles<S> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(self.0, self.0.$operation(self.1, other.1))
            }
        }
    )*};
}

doubles_operators!(Add add = add_f64s, Sub sub = sub_f64s, Mul mul = mul_f64s, Div div = div_f64s);

impl<S: Isa> Doubles<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: f64) -> Self {
        Self(simd, simd.splat_f64s(value))
    }

    /// The `index`th register's worth of `values`.
    #[inline(always)]
    pub(crate) fn load(simd: S, values: &[f64], index: usize) -> Self {
        Self(simd, S::as_simd_f64s(values).0[index])
    }

    #[inline(always)]
    pub(crate) fn store(self, values: &mut [f64], index: usize) {
        S::as_mut_simd_f64s(values).0[index] = self.1;
    }

    /// `self * factor + term`.
    #[inline(always)]
    pub(crate) fn mul_add(self, factor: Self, term: Self) -> Self {
        if !S::FUSED {
            return self * factor + term;
        }
        Self(self.0, self.0.mul_add_f64s(self.1, factor.1, term.1))
    }

    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        Self(self.0, self.0.max_f64s(self.1, other.1))
    }

    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        Self(self.0, self.0.min_f64s(self.1, other.1))
    }

    /// `yes` in the lanes where `self < other`, and `no` in the rest.
    #[inline(always)]
    pub(crate) fn if_below(self, other: Self, yes: Self, no: Self) -> Self {
        Self(self.0, self.0.select_f64s(self.0.less_than_f64s(self.1, other.1), yes.1, no.1))
    }

    #[inline(always)]
    pub(crate) fn sum(self) -> f64 {
        self.0.reduce_sum_f64s(self.1)
    }

    #[inline(always)]
    pub(crate) fn least(self) -> f64 {
        self.0.reduce_min_f64s(self.1)
    }
}
