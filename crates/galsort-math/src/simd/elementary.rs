//! Vector `exp` and `ln`, which pulp lacks. Both are good to a few units in the last place.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use super::{Doubles, Isa};

/// Added to a whole number, this puts it in the low bits of the double's upper word.
const UPPER_WORD: f64 = (1 << 20) as f64;
const EXPONENT_BIAS: f64 = 1023.0;

impl<S: Isa> Doubles<S> {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.0, value)
    }

    /// e^x for x from -700 to 700.
    #[inline(always)]
    pub(crate) fn exp(self) -> Self {
        // ln 2 in two parts, the first short enough for n times it to be exact (Cody & Waite).
        const LN_2_HIGH: f64 = 0.693_145_751_953_125;
        const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;
        // Adding 1.5 * 2^52 pushes the fraction out of a double.
        let rounder = self.constant((3u64 << 51) as f64);
        let n = self.mul_add(self.constant(LOG2_E), rounder) - rounder;
        let rest = n.mul_add(self.constant(-LN_2_LOW), n.mul_add(self.constant(-LN_2_HIGH), self));
        let mut coefficient = 1.0 / 479_001_600.0;
        let mut series = self.constant(coefficient);
        for order in [12.0, 11.0, 10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0] {
            coefficient *= order;
            series = series.mul_add(rest, self.constant(coefficient));
        }
        let one = self.constant(1.0);
        series.mul_add(rest, one).mul_add(rest, one) * n.power_of_two()
    }

    /// ln x for x from 1e-300 to 1e300.
    #[inline(always)]
    pub(crate) fn ln(self) -> Self {
        let (one, n) = (self.constant(1.0), (self * self.constant(SQRT_2)).exponent());
        let mantissa = self * (self.constant(0.0) - n).power_of_two();
        // ln m = 2 atanh(s), with |s| < 0.172.
        let s = (mantissa - one) / (mantissa + one);
        let (square, mut series) = (s * s, self.constant(2.0 / 21.0));
        for order in [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
            series = series.mul_add(square, self.constant(2.0 / order));
        }
        n.mul_add(self.constant(LN_2), series * s)
    }

    /// 2^n for whole n, built with 32-bit shifts because pulp has no 64-bit ones.
    #[inline(always)]
    fn power_of_two(self) -> Self {
        let (simd, biased) = (self.0, self + self.constant(UPPER_WORD + EXPONENT_BIAS));
        let shifted = simd.wrapping_dyn_shl_u32s(pulp::cast(biased.1), simd.splat_u32s(20));
        Self(simd, pulp::cast(shifted))
    }

    /// The floor of log2, for a positive normal number.
    #[inline(always)]
    fn exponent(self) -> Self {
        let simd = self.0;
        let field = simd.and_f64s(self.1, simd.splat_f64s(f64::INFINITY));
        let shifted = simd.wrapping_dyn_shr_u32s(pulp::cast(field), simd.splat_u32s(20));
        Self(simd, simd.or_f64s(pulp::cast(shifted), simd.splat_f64s(UPPER_WORD)))
            - self.constant(UPPER_WORD + EXPONENT_BIAS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Kernel, on_every_set};

    struct ExpAndLn(f64);

    impl Kernel for ExpAndLn {
        type Output = (f64, f64);

        #[inline(always)]
        fn run<S: Isa>(self, simd: S) -> (f64, f64) {
            let (x, exponential) =
                (Doubles::splat(simd, self.0), Doubles::splat(simd, self.0.exp()));
            (x.exp().least(), exponential.ln().least())
        }
    }

    #[test]
    fn exp_and_ln_agree_with_the_standard_library() {
        on_every_set(|| {
            for x in (-6900..=6900).flat_map(|i| [f64::from(i) * 0.099_97, f64::from(i) * 1e-4]) {
                let (exp, ln) = ExpAndLn(x).dispatch();
                assert!((exp - x.exp()).abs() <= 1e-15 * x.exp(), "exp({x}) gave {exp}");
                assert!((ln - x.exp().ln()).abs() <= 1e-15 * x.abs(), "ln(exp({x})) gave {ln}");
            }
        });
    }
}
