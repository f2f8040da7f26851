//! One row of the benchmark.

use std::path::Path;

use anyhow::Result;

use super::timing::Timing;

type Prepare = Box<dyn Fn(&Path) -> Result<()>>;
type Runner = fn(&Path) -> Result<Timing>;

pub(super) struct Workload {
    pub(super) name: String,
    pub(super) title: String,
    /// Writes the inputs to a folder.
    pub(super) prepare: Prepare,
    /// Times galsort's crates on them.
    pub(super) crates: Runner,
    /// Times the command that `GALSORT` names, if the job has one.
    pub(super) command: Option<Runner>,
    /// The runner in `xtask/peers/package.py` that does the job through the Python package.
    pub(super) python: Option<&'static str>,
    /// Each is a script in `xtask/peers`, a space, and the name of a runner in it.
    pub(super) peers: Vec<&'static str>,
    /// The least ratio of the fastest peer's time to ours that galsort aims for.
    pub(super) target: f64,
    /// Whether every runner is kept from using more than AVX2.
    pub(super) avx2: bool,
}

impl Workload {
    pub(super) fn new(
        name: &str,
        title: &str,
        prepare: impl Fn(&Path) -> Result<()> + 'static,
        crates: Runner,
    ) -> Self {
        Self {
            name: name.to_owned(),
            title: title.to_owned(),
            prepare: Box::new(prepare),
            crates,
            command: None,
            python: None,
            peers: Vec::new(),
            target: 1.0,
            avx2: false,
        }
    }

    pub(super) fn against(self, target: f64, peers: &[&'static str]) -> Self {
        Self { target, peers: peers.to_vec(), ..self }
    }

    /// Whether `given` is its name or the start of it: S1 means S1a too, but not S10.
    pub(super) fn answers_to(&self, given: &str) -> bool {
        let rest = self.name.strip_prefix(given);
        rest.is_some_and(|rest| {
            !(rest.starts_with(char::is_numeric) && given.ends_with(char::is_numeric))
        })
    }
}
