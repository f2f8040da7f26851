//! Races against other programs. Each runner gets a process of its own and the same input files.

mod astro;
mod inputs;
mod models;
mod peers;
mod selection;
mod tables;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The workloads whose names start with these, such as S1 or S3 [default: all]
    names: Vec<String>,
    /// Time galsort alone
    #[arg(long)]
    no_peers: bool,
    /// Time galsort on the inputs in this folder, and print the result as JSON
    #[arg(long, hide = true)]
    child: Option<PathBuf>,
}

/// One row of the benchmark.
struct Workload {
    name: &'static str,
    title: &'static str,
    /// The least ratio of the fastest peer's time to ours that galsort aims for.
    target: f64,
    /// Writes the inputs to a folder.
    prepare: fn(&Path) -> Result<()>,
    /// Times galsort on them.
    ours: fn(&Path) -> Result<Timing>,
    /// Each is a script in `xtask/peers`, and the name of a runner in it.
    peers: &'static [(&'static str, &'static str)],
}

/// What a runner prints.
#[derive(Debug, Serialize, Deserialize)]
struct Timing {
    seconds: f64,
    /// How good the result is, in words.
    quality: String,
    /// The process's peak resident memory, inputs included.
    peak_mb: Option<f64>,
}

impl Timing {
    /// The best time of `work` per unit, over as many runs as fit in three seconds (at least two),
    /// and the `quality` of its result. The peers' scripts time themselves by the same rule.
    fn of<T>(
        units: usize,
        mut work: impl FnMut() -> Result<T>,
        quality: impl FnOnce(T) -> Result<String>,
    ) -> Result<Self> {
        let (began, mut times) = (Instant::now(), Vec::new());
        loop {
            let start = Instant::now();
            let result = work()?;
            times.push(start.elapsed().as_secs_f64());
            if times.len() >= 2 && began.elapsed().as_secs() >= 3 {
                let seconds = times.into_iter().fold(f64::INFINITY, f64::min) / units as f64;
                return Ok(Self { seconds, peak_mb: peak_mb(), quality: quality(result)? });
            }
        }
    }

    fn from_process(command: &mut Command) -> Result<Self> {
        let output = command.output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}", complaint.lines().last().unwrap_or_default());
        Ok(serde_json::from_str(
            String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default(),
        )?)
    }

    fn print(&self, runner: &str, remark: &str) {
        let memory = self.peak_mb.map_or(String::new(), |peak| format!("{peak:.0} MB"));
        println!(
            "  {runner:<14} {:>11.3} ms {memory:>8} {remark:>8}  {}",
            self.seconds * 1e3,
            self.quality
        );
    }
}

/// Known on Linux only.
fn peak_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: f64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes / 1024.0)
}

fn workloads() -> impl Iterator<Item = &'static Workload> {
    [models::WORKLOADS, selection::WORKLOADS, astro::WORKLOADS, tables::WORKLOADS]
        .into_iter()
        .flatten()
}

pub(crate) fn run(args: &Args) -> Result<()> {
    if let Some(folder) = &args.child {
        let workload = workloads()
            .find(|workload| args.names == [workload.name])
            .context("no such workload")?;
        println!("{}", serde_json::to_string(&(workload.ours)(folder)?)?);
        return Ok(());
    }
    // S1 means S1a too, but not S10.
    let means = |given: &String, name: &str| {
        name.strip_prefix(given).is_some_and(|rest| !rest.starts_with(char::is_numeric))
    };
    for given in &args.names {
        ensure!(
            workloads().any(|workload| means(given, workload.name)),
            "there is no workload {given}"
        );
    }
    let python = (!args.no_peers).then(peers::python).transpose()?;
    let (threads, simd) =
        (std::thread::available_parallelism()?, galsort::math::InstructionSet::active().name());
    println!(
        "{threads} threads, {simd}. Inputs larger than the surveys are real rows, resampled with a little noise or repeated."
    );
    for workload in workloads()
        .filter(|w| args.names.is_empty() || args.names.iter().any(|given| means(given, w.name)))
    {
        race(workload, python.as_deref()).with_context(|| format!("in {}", workload.name))?;
    }
    Ok(())
}

fn race(workload: &Workload, python: Option<&Path>) -> Result<()> {
    println!("\n{}: {}", workload.name, workload.title);
    let folder = tempfile::tempdir()?;
    (workload.prepare)(folder.path())?;
    let ours = Timing::from_process(
        Command::new(std::env::current_exe()?)
            .args(["bench", workload.name, "--child"])
            .arg(folder.path()),
    )?;
    ours.print("galsort", "");
    let Some(python) = python else { return Ok(()) };
    let mut ratios = Vec::new();
    for (script, runner) in workload.peers {
        match Timing::from_process(peers::command(python, script).arg(runner).arg(folder.path())) {
            Ok(peer) => {
                ratios.push(peer.seconds / ours.seconds);
                peer.print(runner, &format!("{:.1}x", peer.seconds / ours.seconds));
            }
            Err(reason) => println!("  {runner:<14} not run: {reason}"),
        }
    }
    if let Some(ratio) = ratios.into_iter().reduce(f64::min) {
        let verdict = if ratio >= workload.target { "met" } else { "MISSED" };
        println!("  {ratio:.1}x the fastest peer; the target of {}x is {verdict}", workload.target);
    }
    Ok(())
}
