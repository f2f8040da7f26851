//! Real spectra, with astropy as the oracle.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use galsort_astro::{FluxUnit, Medium};
use galsort_io::{Catalogue, SpectrumFile, Survey};

use crate::support::*;

fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("GALSORT_DATA").expect("GALSORT_DATA is not set")).join(path)
}

#[track_caller]
fn assert_same(found: f64, expected: Option<f64>, tolerance: f64, name: &str) {
    let same = expected.map_or(!found.is_finite(), |expected| {
        (found - expected).abs() <= tolerance * expected.abs()
    });
    assert!(same, "{name}: found {found}, expected {expected:?}");
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn every_sample_reads_as_astropy_shows_it() {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/spectra_oracle.py");
    let python = std::env::var_os("GALSORT_PYTHON").expect("GALSORT_PYTHON is not set");
    let output = Command::new(python).arg(script).arg(data("formats/spectra")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let oracle: BTreeMap<String, Vec<[Vec<Option<f64>>; 3]>> =
        serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(oracle.len(), 10);
    for (name, spectra) in oracle {
        let file = SpectrumFile::open(&data("formats/spectra").join(&name)).unwrap();
        assert_eq!(file.indices().len(), spectra.len(), "{name}");
        for (index, [wavelength, flux, variance]) in spectra.into_iter().enumerate() {
            let found = file.spectrum_at(index).unwrap();
            assert_eq!(found.flux().len(), flux.len(), "{name}");
            let has_errors = variance.iter().any(|value| *value != Some(0.0));
            assert_eq!(found.variance().is_some(), has_errors, "{name}");
            for i in 0..flux.len() {
                assert_same(found.wavelength()[i], wavelength[i], 1e-12, &name);
                assert_same(found.flux()[i], flux[i], 1e-9, &name);
                if let Some(ours) = found.variance() {
                    assert_same(ours[i], variance[i], 1e-6, &name);
                    assert_eq!(
                        found.good()[i],
                        flux[i].is_some() && variance[i].is_some_and(|value| value > 0.0),
                        "{name}"
                    );
                }
            }
        }
    }
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn every_sample_knows_its_survey_medium_and_unit() {
    let (standard, cgs) = (FluxUnit::STANDARD, FluxUnit::PerWavelength(1.0));
    let samples = [
        ("000001.fits", Survey::TwoDf, Medium::Air, FluxUnit::Counts, Some(0.298)),
        ("700517_1d.fits", Survey::ZCosmos, Medium::Air, cgs, None),
        ("G12_Y2_009_044.fit", Survey::Gama, Medium::Air, standard, Some(0.028)),
        ("Spectrum-195254.fit", Survey::WiggleZ, Medium::Air, FluxUnit::Counts, Some(0.373)),
        ("coadd-sv3-dark-26065.fits#2", Survey::Desi, Medium::Vacuum, standard, None),
        ("sc_020088501_F02P017_vmM1_red_82_1_atm_clean.fits", Survey::Vvds, Medium::Air, cgs, None),
        ("spSpec-51609-0304-087.fit", Survey::SdssSpSpec, Medium::Vacuum, standard, Some(0.128)),
        ("spec-4444-55538-1000.fits", Survey::Sdss, Medium::Vacuum, standard, Some(0.323)),
    ];
    for (name, survey, medium, unit, redshift) in samples {
        let file = SpectrumFile::open(&data("formats/spectra").join(name)).unwrap();
        let (spectrum, z) =
            (file.spectrum().unwrap(), file.redshift(0).map(|z| (z * 1e3).round() / 1e3));
        assert_eq!(
            (file.survey(), spectrum.medium(), spectrum.unit(), z),
            (survey, medium, unit, redshift)
        );
    }
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn every_sample_is_refused_when_it_is_cut_short() {
    let scratch = tempfile::NamedTempFile::new().unwrap();
    for path in files(&data("formats/spectra")) {
        let bytes = std::fs::read(&path).unwrap();
        for length in [1000, bytes.len() / 2 + 9, bytes.len() - 2900] {
            std::fs::write(scratch.path(), &bytes[..length]).unwrap();
            assert_refused(SpectrumFile::open(scratch.path()), "cut short");
        }
    }
}

#[test]
#[ignore = "needs GALSORT_DATA"]
fn a_folder_of_sdss_spectra_has_the_pipelines_numbers() {
    let folder = Catalogue::open(&[data("spectra/sdss")]).unwrap();
    let extract = Catalogue::open(&[data("spectra/sdss_catalogue.csv")]).unwrap();
    let pairs = [
        ("redshift", "z"),
        ("SPECTROFLUX[2]", "spectroflux_r"),
        ("O_III_5007_LINEEW", "oiii5007_ew"),
        ("PLATE", "plate"),
    ];
    for (ours, theirs) in pairs {
        let [found, expected] = [(&folder, ours), (&extract, theirs)].map(|(catalogue, name)| {
            let mut values = try_values(catalogue, name).unwrap();
            values.sort_by(f64::total_cmp);
            values
        });
        assert_eq!(found.len(), 249);
        found
            .iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_same(*found, Some(expected), 1e-6, ours));
    }
}
