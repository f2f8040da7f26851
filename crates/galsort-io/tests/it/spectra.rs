//! Spectrum files, made here in each survey's layout.

use std::path::{Path, PathBuf};

use galsort_astro::{FluxUnit, Medium, Resolution, Spectrum, Stack};
use galsort_io::{Catalogue, Result, SpectrumFile, Survey, write_stack};
use proptest::prelude::*;
use tempfile::{TempDir, tempdir};

use crate::support::*;

/// One HDU, from cards written as `KEY=VALUE; ...` and single-precision data.
fn hdu(cards: &str, values: &[f32]) -> Vec<u8> {
    let card = |card: &str| {
        card.trim().split_once('=').map(|(key, value)| format!("{key:<8}= {value:<70}"))
    };
    let mut bytes = (cards.split(';').filter_map(card).collect::<String>() + "END").into_bytes();
    bytes.resize(bytes.len().next_multiple_of(2880), b' ');
    bytes.extend(values.iter().flat_map(|value| value.to_be_bytes()));
    bytes.resize(bytes.len().next_multiple_of(2880), 0);
    bytes
}

fn shape(rows: &[[f32; 3]]) -> String {
    format!("BITPIX=-32; NAXIS=2; NAXIS1=3; NAXIS2={}", rows.len())
}

fn primary(cards: &str, rows: &[[f32; 3]]) -> Vec<u8> {
    hdu(&format!("SIMPLE=T; {}; {cards}", shape(rows)), rows.as_flattened())
}

fn image(cards: &str, rows: &[[f32; 3]]) -> Vec<u8> {
    hdu(
        &format!("XTENSION='IMAGE'; {}; PCOUNT=0; GCOUNT=1; {cards}", shape(rows)),
        rows.as_flattened(),
    )
}

/// A binary table with `length` values of each column in a row.
fn columns(cards: &str, names: &str, length: usize, values: &[f32]) -> Vec<u8> {
    let count = names.split(' ').count();
    let fields: String = (1..)
        .zip(names.split(' '))
        .map(|(n, name)| format!("TTYPE{n}='{name}'; TFORM{n}='{length}E';"))
        .collect();
    let size = format!("NAXIS1={}; NAXIS2={}", 4 * count * length, values.len() / count / length);
    hdu(
        &format!(
            "XTENSION='BINTABLE'; BITPIX=8; NAXIS=2; {size}; PCOUNT=0; GCOUNT=1; TFIELDS={count}; {fields} {cards}"
        ),
        values,
    )
}

fn save(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Spectrum> {
    SpectrumFile::open(&save(&tempdir().unwrap(), "spectrum", bytes))?.spectrum()
}

const AXIS: &str = "CRVAL1=5010.0; CRPIX1=2; CDELT1=10.0";
const FLUX: [f32; 3] = [7.0, 8.0, 9.0];
const SIGMA: [f32; 3] = [2.0, 0.0, 2.0];
const VARIANCE: [f32; 3] = [4.0, 0.0, 4.0];

/// A file, between its survey and the medium, unit and redshift that it should give.
type Layout = (Survey, Vec<u8>, Medium, FluxUnit, Option<f64>);

/// The same three pixels in every layout: 5000, 5010 and 5020 Å, a variance of 4, and the middle one masked.
fn layouts() -> Vec<Layout> {
    let (air, vacuum, standard, cgs) =
        (Medium::Air, Medium::Vacuum, FluxUnit::STANDARD, FluxUnit::PerWavelength(1.0));
    let log = [5000.0_f32, 5010.0, 5020.0].map(f32::log10);
    let sdss = [log[0], 7.0, 0.25, 0.0, log[1], 8.0, 0.0, 0.0, log[2], 9.0, 0.25, 0.0];
    let lite = [
        primary("", &[]),
        columns("", "loglam flux ivar and_mask", 1, &sdss),
        columns("", "PLATE Z", 1, &[431.0, 0.25]),
    ];
    let sp_spec = format!(
        "ARRAY1='SPECTRUM'; ARRAY3='ERROR'; VACUUM=T; Z=0.25; DC-FLAG=1; CRVAL1={}; CD1_1=0.000866857",
        log[0]
    );
    let vipers = [5000.0, 7.0, 2.0, 0.0, 5010.0, 8.0, 2.0, 1.0, 5020.0, 9.0, 2.0, 0.0];
    let two_df = |quality, flux| {
        image(
            &format!("{AXIS}; ABEMMA=1; QUALITY={quality}; Z=0.{quality}"),
            &[flux, VARIANCE, FLUX],
        )
    };
    let vectors = [[5000.0, 5010.0, 5020.0], FLUX, SIGMA];
    let eso =
        columns("TUCD1='em.wl,obs.atmos'", "WAVE FLUX_REDUCED ERR", 3, vectors.as_flattened());
    let arm = |arm: &str, flux| {
        let parts = [
            ("WAVELENGTH", vectors[0]),
            ("FLUX", flux),
            ("IVAR", [0.125; 3]),
            ("MASK", [0.0, 1.0, 0.0]),
        ];
        parts.map(|(part, row)| image(&format!("EXTNAME='{arm}_{part}'"), &[row])).concat()
    };
    let desi = [
        primary("", &[]),
        columns("EXTNAME='FIBERMAP'", "TARGETID", 1, &[1.0]),
        arm("B", [6.0, 8.0, 8.0]),
        arm("R", [8.0, 8.0, 10.0]),
    ];
    let gama = format!("{AXIS}; ORIGIN='GAMA'; ROW1='Spectrum'; ROW2='Error'; Z=0.25");
    let wigglez = [
        primary(&format!("{AXIS}; ORIGIN='WiggleZ'; Z=-9.0"), &[FLUX]),
        image("EXTNAME='VARIANCE'", &[VARIANCE]),
    ];
    let nanometres = "CTYPE1='WAVE'; CUNIT1='nm'; CRVAL1=500.0; CD1_1=1.0; BUNIT='Jy'";
    let plain = [primary(nanometres, &[FLUX]), image("EXTNAME='ERR'", &[SIGMA])];
    vec![
        (Survey::Sdss, lite.concat(), vacuum, standard, Some(0.25)),
        (Survey::SdssSpSpec, primary(&sp_spec, &[FLUX, FLUX, SIGMA]), vacuum, standard, Some(0.25)),
        (
            Survey::Vipers,
            [primary("", &[]), columns("REDSHIFT=0.7", "WAVES FLUXES NOISE MASK", 1, &vipers)]
                .concat(),
            air,
            cgs,
            Some(0.7),
        ),
        (Survey::Gama, primary(&gama, &[FLUX, SIGMA, FLUX]), air, standard, Some(0.25)),
        (
            Survey::TwoDf,
            [primary("", &[FLUX]), two_df(1, SIGMA), two_df(4, FLUX), two_df(2, SIGMA)].concat(),
            air,
            FluxUnit::Counts,
            Some(0.4),
        ),
        (Survey::WiggleZ, wigglez.concat(), air, FluxUnit::Counts, None),
        (Survey::ZCosmos, [primary("INSTRUME='VIMOS'", &[]), eso].concat(), air, cgs, None),
        (Survey::Desi, desi.concat(), vacuum, standard, None),
        (Survey::Image, plain.concat(), vacuum, FluxUnit::PerFrequency(1e-23), None),
        (Survey::Table, "5000 7 2\n5010 8 0\n5020 9 2\n".into(), air, FluxUnit::Relative, None),
        (
            Survey::Table,
            "Flux [flam];rest_wave_vac (nm);ivar\n9;502;0.25\n8;501;0\n7;500;0.25\n".into(),
            vacuum,
            cgs,
            Some(0.0),
        ),
    ]
}

#[track_caller]
fn assert_three_pixels(spectrum: &Spectrum) {
    let near = spectrum
        .wavelength()
        .iter()
        .zip([5000.0, 5010.0, 5020.0])
        .all(|(found, expected)| (found - expected).abs() < 0.02);
    assert!(
        near && spectrum.flux() == [7.0, 8.0, 9.0] && spectrum.good() == [true, false, true],
        "{spectrum:?}"
    );
    assert_eq!(spectrum.variance().unwrap()[2], 4.0);
}

#[test]
fn every_layout_gives_the_same_pixels_gzipped_or_not() {
    let folder = tempdir().unwrap();
    for (survey, bytes, medium, unit, redshift) in layouts() {
        let file = SpectrumFile::open(&save(&folder, "spectrum", &bytes)).unwrap();
        let spectrum = file.spectrum().unwrap();
        assert_eq!(
            (file.survey(), spectrum.medium(), spectrum.unit(), file.redshift(0)),
            (survey, medium, unit, redshift)
        );
        assert_three_pixels(&spectrum);
        assert_three_pixels(&read(gzip(&bytes)).unwrap());
    }
}

#[test]
fn vvds_takes_its_errors_from_the_file_beside_it() {
    let (folder, cards) =
        (tempdir().unwrap(), format!("{AXIS}; INSTRUME='VIMOS'; CTYPE1='LAMBDA'"));
    save(&folder, "sc_1_noise.fits", primary(&cards, &[SIGMA]));
    let path = save(&folder, "sc_1_atm_clean.fits", primary(&cards, &[FLUX]));
    assert_three_pixels(&SpectrumFile::open(&path).unwrap().spectrum().unwrap());
    assert_eq!(carried(&Catalogue::open(&[folder.path()]).unwrap(), "name"), "sc_1_atm_clean");
}

#[test]
fn one_of_several_spectra_must_be_picked() {
    let folder = tempdir().unwrap();
    let path = save(&folder, "rows.fits", primary(AXIS, &[FLUX, [1.0, 0.0, 3.0]]));
    let pick = |number: &str| {
        SpectrumFile::open(Path::new(&format!("{}{number}", path.display())))?.spectrum()
    };
    assert_refused(pick(""), "add #1 to #2");
    assert_refused(pick("#3"), "no spectrum #3");
    assert_eq!(pick("#2").unwrap().good(), [true, false, true], "without errors, a zero is a gap");
}

#[test]
fn what_cannot_be_understood_is_refused_with_its_cause() {
    assert_refused(read("wave,flux\n5000,1\n5020,1\n5010,1\n"), "pixel 3");
    assert_refused(read("wave,flux\n500,1\n502,1\n"), "too small to be in Å");
    assert_refused(read("wave (Hz),flux\n5000,1\n5020,1\n"), "wavelength unit \"Hz\"");
    assert_refused(read("wave,flux (mag)\n5000,1\n5020,1\n"), "flux unit \"mag\"");
    assert_refused(read("wave,flux (Jy),error (mJy)\n5000,1,1\n5020,1,1\n"), "both in one unit");
    assert_refused(read("file,z\na.fits,0.1\n"), "name the column of their paths");
    assert_refused(read(primary("", &[FLUX])), "holds no spectrum");
    assert_refused(read(primary(&format!("{AXIS}; CTYPE1='FREQ'"), &[FLUX])), "\"FREQ\"");
    assert_refused(read(&primary(AXIS, &[FLUX])[..2885]), "cut short");
    assert_refused(
        read([primary("", &[]), columns("", "wave flux", 2, &[1.0; 8])].concat()),
        "a spectrum in each row",
    );
}

#[test]
fn a_stack_comes_back_as_it_was_written() {
    let spectrum =
        Spectrum::new(vec![4000.0, 4002.0], vec![1.5, 0.0], Medium::Vacuum, FluxUnit::STANDARD)
            .and_then(|spectrum| {
                spectrum
                    .with_replicates(vec![vec![1.0, 2.0], vec![2.0, -2.0]])?
                    .with_resolution(Resolution::Fwhm(3.0))
            });
    let stack = Stack { spectrum: spectrum.unwrap(), counts: vec![2, 2], spectra: 2 };
    let file = tempfile::NamedTempFile::new().unwrap();
    write_stack(file.path(), &stack).unwrap();
    let back = SpectrumFile::open(file.path()).unwrap();
    assert_eq!((back.spectrum().unwrap(), back.redshift(0)), (stack.spectrum, Some(0.0)));
}

#[test]
fn a_folder_is_a_catalogue_with_a_row_for_each_spectrum() {
    let folder = tempdir().unwrap();
    save(&folder, "a.fits", &layouts()[0].1);
    save(&folder, "b/broken.fits", &layouts()[0].1[..4000]);
    save(
        &folder,
        "c.fit.gz",
        gzip(&primary(&format!("{AXIS}; OBJECT='007'; PLATE=12"), &[FLUX, FLUX])),
    );
    save(&folder, "plot.png", "");
    save(&folder, ".hidden.fits", "");
    let catalogue = Catalogue::open(&[folder.path()]).unwrap();
    assert_eq!(carried(&catalogue, "name"), "a|broken|c.fit#1|c.fit#2");
    assert_eq!(values(&catalogue, "plate + 1"), "432 NaN 13 13");
    assert_eq!(values(&catalogue, "redshift"), "0.25 NaN NaN NaN");
    assert_eq!(carried(&catalogue, "OBJECT"), "~|~|007|007");
    assert!(
        carried(&catalogue, "problem").contains("cut short")
            && carried(&catalogue, "file").ends_with("c.fit.gz#2")
    );
    let notices = lines(&catalogue.notices());
    assert!(
        notices.contains("plot.png")
            && notices.contains("broken.fits")
            && !notices.contains("hidden"),
        "{notices}"
    );
    assert_refused(Catalogue::open(&[folder.path().join("b")]), "cut short");
    assert_refused(Catalogue::open(&[tempdir().unwrap().path()]), "no spectrum files");
}

proptest! {
    #![proptest_config(cases(1500))]

    /// A changed header may still be a valid one, so the only claim is a result or a one-line message.
    #[test]
    fn a_damaged_header_never_panics(layout in 0..9_usize, card: prop::sample::Index, value in "0|-1|1|2|7|999|4611686018427387904|1E300|T|''|'0E'|'3A'|'9X'|'1PE'") {
        let mut bytes = layouts().swap_remove(layout).1;
        let cards: Vec<usize> = (0..bytes.len()).step_by(80).filter(|at| bytes[at + 8] == b'=').collect();
        let at = *card.get(&cards);
        bytes[at + 10..at + 80].copy_from_slice(format!("{value:<70}").as_bytes());
        let folder = tempdir().unwrap();
        let path = save(&folder, "spectrum.fits", bytes);
        let outcome = SpectrumFile::open(&path).and_then(|file| file.spectrum_at(0).and(Catalogue::of_spectra(&[&path])?.read(&["redshift"])));
        prop_assert!(outcome.err().is_none_or(|error| error.to_string().lines().count() == 1));
    }
}
