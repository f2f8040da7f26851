//! Races against other programs. Each runner gets a process of its own and the same input files.

mod astro;
mod inputs;
mod jobs;
mod models;
mod papers;
mod peers;
mod selection;
mod tables;
mod timing;
mod wide;
mod workload;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use self::timing::Timing;
use self::workload::Workload;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The workloads whose names start with these, such as S3, paper or wide/kmeans [default: all]
    names: Vec<String>,
    /// For how long each runner repeats its work
    #[arg(long, default_value_t = 3.0)]
    seconds: f64,
    /// Time galsort's crates alone
    #[arg(long)]
    no_peers: bool,
    /// Time the crates on the inputs in this folder, and print the result as JSON
    #[arg(long, hide = true)]
    child: Option<PathBuf>,
    /// The same for the command
    #[arg(long, hide = true)]
    command: bool,
}

/// The programs that the other runners need.
struct Programs {
    python: PathBuf,
    galsort: PathBuf,
}

fn workloads() -> Result<Vec<Workload>> {
    let lists = [
        models::workloads()?,
        selection::workloads(),
        astro::workloads(),
        tables::workloads(),
        papers::workloads(),
        wide::workloads()?,
    ];
    let mut all: Vec<Workload> = lists.into_iter().flatten().collect();
    // The numbered rows come first, in the order of their numbers.
    let number = |name: &str| name.trim_matches(char::is_alphabetic).parse().unwrap_or(u32::MAX);
    all.sort_by_key(|workload| (number(&workload.name), workload.name.starts_with("wide")));
    Ok(all)
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut workloads = workloads()?;
    if let Some(folder) = &args.child {
        let workload = workloads.iter().find(|workload| args.names == [workload.name.as_str()]);
        let runner = workload.and_then(|w| if args.command { w.command } else { Some(w.crates) });
        println!("{}", serde_json::to_string(&runner.context("no such workload")?(folder)?)?);
        return Ok(());
    }
    for given in &args.names {
        ensure!(workloads.iter().any(|w| w.answers_to(given)), "there is no workload {given}");
    }
    workloads.retain(|w| args.names.is_empty() || args.names.iter().any(|name| w.answers_to(name)));
    let programs = || anyhow::Ok(Programs { python: peers::python()?, galsort: peers::galsort()? });
    let programs = (!args.no_peers).then(programs).transpose()?;
    let (threads, simd) =
        (std::thread::available_parallelism()?, galsort::math::InstructionSet::active().name());
    println!(
        "{threads} threads, {simd}. Inputs that are not a survey's own rows are simulated: real rows, resampled with a little noise or repeated, or noise alone."
    );
    for workload in &workloads {
        race(workload, programs.as_ref(), args.seconds)
            .with_context(|| format!("in {}", workload.name))?;
    }
    Ok(())
}

fn race(workload: &Workload, programs: Option<&Programs>, seconds: f64) -> Result<()> {
    println!("\n{}: {}", workload.name, workload.title);
    let folder = tempfile::tempdir()?;
    (workload.prepare)(folder.path())?;
    let time = |command: &mut Command| {
        command.envs(peers::AVX2_ONLY.into_iter().filter(|_| workload.avx2));
        Timing::from_process(command.env(timing::SECONDS, seconds.to_string()).arg(folder.path()))
    };
    let myself = std::env::current_exe()?;
    let ours = time(Command::new(&myself).args(["bench", &workload.name, "--child"]))?;
    ours.print("galsort", "");
    let Some(Programs { python, galsort }) = programs else { return Ok(()) };

    let beside = |runner: &str, command: &mut Command| {
        let timing =
            time(command).inspect_err(|why| println!("  {runner:<15} not run: {why}")).ok()?;
        timing.print(runner, &format!("{:.2}x", timing.seconds / ours.seconds));
        Some(timing.seconds)
    };
    let script = |script: &str| peers::command(Path::new(python), script);
    let through_command = workload.command.and_then(|_| {
        let arguments = ["bench", &workload.name, "--command", "--child"];
        beside("galsort command", Command::new(&myself).env("GALSORT", galsort).args(arguments))
    });
    let through_python =
        workload.python.and_then(|job| beside("galsort Python", script("package.py").arg(job)));
    let peers = workload.peers.iter().filter_map(|peer| peer.split_once(' '));
    let peers = peers.filter_map(|(file, runner)| beside(runner, script(file).arg(runner)));
    if let Some(fastest) = peers.reduce(f64::min) {
        let slowest =
            through_command.into_iter().chain(through_python).fold(ours.seconds, f64::max);
        let (ratio, target) = (fastest / ours.seconds, workload.target);
        let verdict = if ratio >= target && slowest <= fastest { "met" } else { "MISSED" };
        println!(
            "  {ratio:.1}x the fastest peer, and {:.1}x by galsort's slowest interface; the target of {target}x is {verdict}",
            fastest / slowest
        );
    }
    Ok(())
}
