//! The clock that every runner keeps, and what it reports.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// The variable that tells a runner for how many seconds to repeat its work.
pub(super) const SECONDS: &str = "BENCH_SECONDS";

/// What a runner prints.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Timing {
    pub(super) seconds: f64,
    /// How good the result is, in words.
    pub(super) quality: String,
    /// The process's peak resident memory, inputs included.
    pub(super) peak_mb: Option<f64>,
}

impl Timing {
    /// The best time of `work` per unit, and the `quality` of its result. It is repeated for
    /// [`SECONDS`], and at least twice unless one run takes three times that. The peers' scripts time
    /// themselves by the same rule.
    pub(super) fn of<T>(
        units: usize,
        mut work: impl FnMut() -> Result<T>,
        quality: impl FnOnce(T) -> Result<String>,
    ) -> Result<Self> {
        let (enough, mut times) = (std::env::var(SECONDS)?.parse::<f64>()?, Vec::new());
        loop {
            let start = Instant::now();
            let result = work()?;
            times.push(start.elapsed().as_secs_f64());
            if times.iter().sum::<f64>() >= enough * if times.len() < 2 { 3.0 } else { 1.0 } {
                let seconds = times.into_iter().fold(f64::INFINITY, f64::min) / units as f64;
                return Ok(Self { seconds, peak_mb: peak_mb(), quality: quality(result)? });
            }
        }
    }

    pub(super) fn from_process(command: &mut Command) -> Result<Self> {
        Ok(serde_json::from_str(last_line(command)?.as_str())?)
    }

    pub(super) fn print(&self, runner: &str, remark: &str) {
        let memory = self.peak_mb.map_or(String::new(), |peak| format!("{peak:.0} MB"));
        let (milliseconds, quality) = (self.seconds * 1e3, &self.quality);
        println!("  {runner:<15} {milliseconds:>11.3} ms {memory:>8} {remark:>8}  {quality}");
    }
}

/// The last line that a command prints; if it fails, the error is its last complaint.
pub(super) fn last_line(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let last = |text: &[u8]| {
        let text = String::from_utf8_lossy(text);
        text.lines().rfind(|line| *line != "Execution halted").unwrap_or_default().to_owned()
    };
    ensure!(output.status.success(), "{}", last(&output.stderr));
    Ok(last(&output.stdout))
}

/// Known on Linux only.
fn peak_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: f64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes / 1024.0)
}
