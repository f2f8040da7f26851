//! Stacking spectra, and rest-frame magnitudes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use galsort::Input;
use galsort::astro::{
    Band, Filter, GroupBy, RestBand, RestFrameFitter, RestFrameSettings, SpectrumColumns, StackStep,
};
use galsort::io::arrow_array::cast::AsArray;
use galsort::io::{Catalogue, Query};
use galsort::math::{Matrix, Silent};

use super::inputs::{load, read, save};
use super::timing::Timing;
use super::workload::Workload;

/// How often each spectrum is listed.
const COPIES: usize = 4;

pub(super) fn workloads() -> Vec<Workload> {
    let spectra = "read, de-redshift, resample and stack 996 SDSS spectra (249, four times each)";
    let magnitudes = "rest-frame magnitudes of VIPERS W4 from six bands";
    vec![
        Workload::new("S8", spectra, list_spectra, stack).against(50.0, &["astro.py spectres"]),
        Workload::new("S9", magnitudes, save_photometry, rest_frame)
            .against(20.0, &["astro.py kcorrect"]),
    ]
}

fn list_spectra(folder: &Path) -> Result<()> {
    let spectra = std::path::absolute(crate::places::data().join("spectra"))?;
    let catalogue = Catalogue::open(&[spectra.join("sdss_catalogue.csv")])
        .context("GALSORT_DATA must hold the survey data")?;
    let query = Query {
        values: vec!["z".parse()?],
        carry: vec!["file".into(), "sample".into()],
        ..Query::default()
    };
    let table = catalogue.select(&query)?.collect()?;
    let text = |column: usize, row| table.carried.column(column).as_string::<i32>().value(row);
    let line = |row| {
        format!(
            "\"{}\",{},{}\n",
            spectra.join(text(0, row)).display(),
            text(1, row),
            table.values[0][row]
        )
    };
    let rows: String = (0..table.rows()).map(line).collect();
    Ok(fs::write(folder.join("spectra.csv"), format!("file,sample,z\n{}", rows.repeat(COPIES)))?)
}

/// The whole command with its defaults: every pixel, 100 bootstrap replicates, the indices and the files.
fn stack(folder: &Path) -> Result<Timing> {
    let input = Input { tables: vec![folder.join("spectra.csv")], ..Input::default() };
    let step = StackStep {
        spectra: SpectrumColumns { path: Some("file".into()), redshift: Some("z".parse()?) },
        by: vec![GroupBy { value: "sample".parse()?, edges: Vec::new() }],
        ..StackStep::default()
    };
    Timing::of(
        1,
        || Ok(step.run(&input, &folder.join("stacks"), &Silent)?),
        |stacks| {
            let breaks = stacks
                .summaries()
                .into_iter()
                .map(|stack| format!(" {:.3}", stack.d4000n.unwrap_or(f64::NAN)));
            Ok(format!("D4000n{}", breaks.collect::<String>()))
        },
    )
}

/// Rows of a redshift, then each band's magnitude and error.
fn save_photometry(folder: &Path) -> Result<()> {
    let columns = [5].into_iter().chain(8..=19).map(|column| format!("col{column}"));
    save(
        folder,
        "photometry",
        &read(
            "catalogues/vipers_w4/W4_PHOT-SPEC_MATCH_PDR.txt",
            columns,
            "col5 > 0.01 && col5 < 2",
        )?,
    )
}

/// Like the peer's, the time leaves out projecting the templates through the filters, which is done once.
fn rest_frame(folder: &Path) -> Result<Timing> {
    let table: Matrix = load(folder, "photometry")?;
    let columns: Vec<Vec<f64>> =
        (0..table.columns()).map(|j| table.iter().map(|row| row[j]).collect()).collect();
    let bands: Vec<Band> =
        columns[1..].chunks(2).map(|pair| Band { values: &pair[0], errors: &pair[1] }).collect();
    let observed = ["megacam_u", "megacam_g", "megacam_r", "megacam_i", "megacam_z", "wircam_Ks"]
        .map(Filter::built_in);
    let rest: Result<Vec<_>, _> =
        RestBand::standard().iter().map(|band| Filter::built_in(&band.filter)).collect();
    let fitter = RestFrameFitter::new(
        &observed.into_iter().collect::<Result<Vec<_>, _>>()?,
        &rest?,
        RestFrameSettings::default(),
    )?;
    Timing::of(
        1,
        || Ok(fitter.fit(&columns[0], &bands)?),
        |result| {
            let mut chi_squares: Vec<f64> =
                result.fits.iter().flatten().map(|fit| fit.chi_square).collect();
            let median = galsort::math::median(&mut chi_squares);
            Ok(format!(
                "{} rows, median chi-square {median:.2}, with 13 magnitudes and masses",
                table.rows()
            ))
        },
    )
}
