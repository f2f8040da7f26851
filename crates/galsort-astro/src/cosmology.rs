//! Distances and times in a flat universe of matter and a cosmological constant (Hogg 1999).

use serde::{Deserialize, Serialize};

use crate::error::{Error, require};

/// The speed of light in km/s.
pub const LIGHT_KM_S: f64 = 299_792.458;
/// 1 / (1 km/s/Mpc) in Julian Gyr.
const HUBBLE_TIME_GYR: f64 = 977.792_221_680_789_1;
/// The positive nodes of 8-point Gauss-Legendre quadrature, with their weights.
const GAUSS: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];

/// Flat ΛCDM without radiation. The default, H0 = 70 and Ωm = 0.3, is that of Siudek et al. 2018.
///
/// Every method returns NaN for a redshift that is negative or NaN.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cosmology {
    /// The Hubble constant in km/s/Mpc.
    pub h0: f64,
    /// The matter density today, from 0.01 to 1.
    pub omega_matter: f64,
}

impl Default for Cosmology {
    fn default() -> Self {
        Self { h0: 70.0, omega_matter: 0.3 }
    }
}

impl Cosmology {
    /// Checks that both parameters are in range.
    pub fn check(&self) -> Result<(), Error> {
        require("H0", self.h0, self.h0 >= 10.0, "in km/s/Mpc, such as 70")?;
        require(
            "Omega matter",
            self.omega_matter,
            (0.01..=1.0).contains(&self.omega_matter),
            "from 0.01 to 1",
        )
    }

    /// Comoving distance in Mpc.
    pub fn comoving_distance(&self, z: f64) -> f64 {
        LIGHT_KM_S / self.h0 * self.integrate(z, |_| 1.0)
    }

    /// Luminosity distance in Mpc.
    pub fn luminosity_distance(&self, z: f64) -> f64 {
        self.comoving_distance(z) * (1.0 + z)
    }

    /// Angular diameter distance in Mpc.
    pub fn angular_diameter_distance(&self, z: f64) -> f64 {
        self.comoving_distance(z) / (1.0 + z)
    }

    /// Apparent minus absolute magnitude, before any K-correction.
    pub fn distance_modulus(&self, z: f64) -> f64 {
        5.0 * self.luminosity_distance(z).log10() + 25.0
    }

    /// The physical size in kpc of one arcsecond.
    pub fn kpc_per_arcsec(&self, z: f64) -> f64 {
        1e3 * self.angular_diameter_distance(z) * (1.0_f64 / 3600.0).to_radians()
    }

    /// Look-back time in Gyr.
    pub fn lookback_time(&self, z: f64) -> f64 {
        HUBBLE_TIME_GYR / self.h0 * self.integrate(z, |scale_factor| scale_factor)
    }

    /// The age of the universe at `z`, in Gyr.
    pub fn age(&self, z: f64) -> f64 {
        self.lookback_time(f64::INFINITY) - self.lookback_time(z)
    }

    /// The integral of `weight(a) / E` from 0 to `z`.
    ///
    /// In s = √a the integrand, 2 weight / √(Ωm + ΩΛ s⁶), is smooth back to the big bang.
    fn integrate(&self, z: f64, weight: impl Fn(f64) -> f64) -> f64 {
        if z.is_nan() || z < 0.0 {
            return f64::NAN;
        }
        let span = -(-0.5 * z.ln_1p()).exp_m1();
        let panels = (3.0 * span) as usize + 1;
        let half = 0.5 * span / panels as f64;
        let at = |s: f64| {
            let a = s * s;
            2.0 * weight(a) / (self.omega_matter + (1.0 - self.omega_matter) * a * a * a).sqrt()
        };
        let panel = |index: usize| {
            let middle = 1.0 - half * (2 * index + 1) as f64;
            GAUSS
                .iter()
                .map(|(node, w)| w * (at(middle - half * node) + at(middle + half * node)))
                .sum::<f64>()
        };
        half * (0..panels).map(panel).sum::<f64>()
    }
}
