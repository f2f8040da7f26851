//! `galsort restframe`.

use std::path::PathBuf;

use galsort::astro::{
    Brightness, Filter, ObservedBand, RestBand, RestFrameSettings, RestFrameStep,
};
use galsort::io::Expression;

use super::options::CosmologyArgs;
use super::{tell, usage};
use crate::failure::Result;
use crate::table_args::TableArgs;
use crate::terminal;

#[derive(Debug, clap::Args)]
#[command(mut_arg("tables", |tables| tables.required(false).required_unless_present("list")))]
pub(crate) struct Args {
    #[command(flatten)]
    table: TableArgs,
    /// Show the built-in filters
    #[arg(long, exclusive = true)]
    list: bool,
    /// Each row's redshift
    #[arg(long, value_name = "EXPR", required_unless_present = "list")]
    redshift: Option<Expression>,
    /// An observed band, such as sdss_g=mag_g,err_g; FILTER may be the path of a curve (at least three)
    #[arg(short, long, value_name = "FILTER=VALUE,ERROR", value_parser = observed, required_unless_present = "list")]
    band: Vec<ObservedBand>,
    /// A band to derive, as the column M_NAME (repeatable) [default: FUV NUV u g r i z B V J H Ks Ujohnson]
    #[arg(long, value_name = "NAME=FILTER", value_parser = rest)]
    rest: Vec<RestBand>,
    /// The bands are fluxes, not AB magnitudes, and 1 is this magnitude: 22.5 for nanomaggies, 23.9 for uJy
    #[arg(long, value_name = "MAG", allow_negative_numbers = true)]
    zero_point: Option<f64>,
    /// Added in quadrature to every error
    #[arg(long, value_name = "MAG", default_value_t = RestFrameSettings::default().error_floor)]
    error_floor: f64,
    /// A band with a larger error anchors no rest-frame band
    #[arg(long, value_name = "MAG", default_value_t = RestFrameSettings::default().anchor_error)]
    anchor_error: f64,
    /// The table to write: .csv, .ecsv, .fits or .parquet
    #[arg(short, long, value_name = "FILE", required_unless_present = "list")]
    output: Option<PathBuf>,
    #[command(flatten)]
    cosmology: CosmologyArgs,
}

fn observed(text: &str) -> std::result::Result<ObservedBand, String> {
    let form = "write FILTER=VALUE,ERROR, such as sdss_g=mag_g,err_g";
    let (filter, columns) = text.split_once('=').ok_or(form)?;
    let (value, error) = columns.rsplit_once(',').ok_or(form)?;
    let parse = |text: &str| text.parse::<Expression>().map_err(|error| error.to_string());
    Ok(ObservedBand { filter: filter.trim().into(), value: parse(value)?, error: parse(error)? })
}

fn rest(text: &str) -> std::result::Result<RestBand, String> {
    let (name, filter) = text.split_once('=').ok_or("write NAME=FILTER, such as K=ukidss_K")?;
    Ok(RestBand { name: name.trim().into(), filter: filter.trim().into() })
}

pub(crate) fn run(args: Args) -> Result {
    let (Some(redshift), Some(output)) = (args.redshift, args.output) else { return list() };
    let fit = RestFrameSettings {
        brightness: args
            .zero_point
            .map_or(Brightness::Magnitudes, |zero_point| Brightness::Fluxes { zero_point }),
        error_floor: args.error_floor,
        anchor_error: args.anchor_error,
        cosmology: args.cosmology.into(),
    };
    let rest = if args.rest.is_empty() { RestBand::standard() } else { args.rest };
    let step = RestFrameStep { redshift, bands: args.band, rest, fit };
    step.check().map_err(usage)?;
    tell(&step.run(&args.table.into_input()?, &output)?, Some(&output));
    Ok(())
}

/// A line for each instrument.
fn list() -> Result {
    let names: Vec<_> = Filter::built_in_names().collect();
    names
        .chunk_by(|a, b| a.split('_').next() == b.split('_').next())
        .try_for_each(|set| terminal::print(set.join(" ")))
}
