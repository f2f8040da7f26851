//! An invented survey with every column that the papers' recipes use. It shows the figures' form, and no more.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use galsort::astro::sdss_composites;
use rand::RngExt;
use rand_distr::StandardNormal;

const GALAXIES: usize = 1200;

/// Writes the table and its spectra into `folder`, and returns the table's path.
pub(super) fn write(folder: &Path) -> Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let mut random = galsort::math::stream(0, 0);
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let composites = sdss_composites();
    let mut table = String::new();
    for i in 0..GALAXIES {
        // 1 for a passive galaxy and 0 for a starburst, with a third of them near 1.
        let age = (if i % 3 == 0 { 0.85 + 0.1 * normal() } else { 0.3 + 0.17 * normal() })
            .clamp(0.0, 1.0);
        let redshift = 0.4 + 0.6 * ((i * 37) % 100) as f64 / 100.0;
        let columns = galaxy(age, redshift, &mut normal);
        if i == 0 {
            table += &columns
                .iter()
                .fold("file".to_owned(), |header, (name, _)| format!("{header},{name}"));
        }
        // Galaxies of one kind share a spectrum, whose wavelengths follow from the redshift.
        let kind = (((1.0 - age) * 5.0) as usize).min(4);
        let file = format!("spectrum-{kind}-{redshift:.3}.csv");
        if !folder.join(&file).exists() {
            let spectrum = &composites[kind].spectrum;
            let pixels = spectrum
                .wavelength()
                .iter()
                .zip(spectrum.flux())
                .filter(|(at, _)| (3500.0..5700.0).contains(*at));
            let line = |(at, flux): (&f64, &f64)| {
                format!(
                    "{:.2},{:e}\n",
                    at * (1.0 + redshift),
                    (flux * (1.0 + 0.05 * normal())) as f32
                )
            };
            let lines: String = pixels.step_by(3).map(line).collect();
            fs::write(folder.join(&file), format!("wave_vac,flux\n{lines}"))?;
        }
        table += &columns
            .iter()
            .fold(format!("\n{file}"), |line, (_, value)| format!("{line},{value:.5}"));
    }
    let path = folder.join("simulated.csv");
    fs::write(&path, table + "\n")?;
    Ok(path)
}

/// Each column runs in a straight line from a starburst's value to a passive galaxy's, with scatter.
fn galaxy(age: f64, redshift: f64, normal: &mut impl FnMut() -> f64) -> Vec<(&'static str, f64)> {
    #[rustfmt::skip]
    const COLUMNS: [(&str, f64, f64, f64); 45] = [
        ("col2", -1.3, 1.4, 0.6), ("col3", -1.5, 1.7, 0.25), ("col4", -1.0, 1.2, 0.7), ("col5", -0.3, 0.3, 0.9),
        ("col6", 1.3, -1.7, 0.3), ("type", 3.0, 0.0, 0.3), ("p_el", 0.15, 0.85, 0.05), ("p_cs", 0.85, 0.15, 0.05),
        ("logMstar", 9.2, 10.9, 0.3), ("logSFR", 0.5, -1.2, 0.3), ("ZDIST", 0.03, 0.03, 0.003),
        ("SERSIC_N", 1.2, 4.0, 0.2), ("SERSIC_TH50", 6.0, 5.0, 0.8), ("logssfr", -8.6, -11.8, 0.25),
        ("logmstar", 9.2, 10.9, 0.3), ("D4000", 1.05, 1.9, 0.06), ("O2EW", 45.0, 3.0, 1.0), ("HBEW", 12.0, 1.0, 0.3),
        ("O3FLUX", 150.0, 15.0, 8.0), ("HBFLUX", 100.0, 20.0, 5.0),
        ("M_FUV", -20.0, -14.2, 0.25), ("M_NUV", -20.2, -15.2, 0.2), ("M_u", -20.2, -18.2, 0.07),
        ("M_Ujohnson", -20.3, -18.4, 0.07), ("M_B", -20.6, -19.5, 0.04), ("M_g", -20.7, -19.8, 0.04),
        ("M_V", -20.8, -20.4, 0.03), ("M_r", -20.9, -20.6, 0.03), ("M_i", -21.0, -21.0, 0.03),
        ("M_z", -21.0, -21.3, 0.04), ("M_J", -21.1, -21.6, 0.08), ("M_H", -21.1, -21.8, 0.1), ("M_Ks", -21.0, -21.7, 0.13),
        ("ABSMAG[0]", -20.0, -14.2, 0.25), ("ABSMAG[1]", -20.2, -15.2, 0.2), ("ABSMAG[2]", -20.2, -18.2, 0.07),
        ("ABSMAG[3]", -20.7, -19.8, 0.04), ("ABSMAG[4]", -20.9, -20.6, 0.03), ("ABSMAG[5]", -21.0, -21.0, 0.03),
        ("ABSMAG[6]", -21.0, -21.3, 0.04), ("SPECTROFLUX[0]", 50.0, 9.0, 1.0), ("SPECTROFLUX[1]", 75.0, 30.0, 1.5),
        ("SPECTROFLUX[2]", 90.0, 70.0, 2.0), ("SPECTROFLUX[3]", 100.0, 100.0, 2.0), ("SPECTROFLUX[4]", 105.0, 130.0, 3.0),
    ];
    let drawn = COLUMNS.map(|(name, young, old, scatter)| {
        (name, young + (old - young) * age + scatter * normal())
    });
    drawn.into_iter().chain([("redshift", redshift)]).collect()
}
