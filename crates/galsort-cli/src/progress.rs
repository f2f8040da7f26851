//! Progress bars, notices and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use galsort::Observer;
use galsort::math::Monitor;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::failure::INTERRUPTED;
use crate::terminal;

/// Whether a signal has asked the run to stop. A second signal ends the program at once.
static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal kills the run, which the output folder also survives.
        let _ = flag::register_conditional_shutdown(signal, INTERRUPTED.into(), stop.clone());
        let _ = flag::register(signal, stop.clone());
    }
    stop
});

pub(crate) fn was_interrupted() -> bool {
    LazyLock::get(&STOP).is_some_and(|stop| stop.load(Ordering::Relaxed))
}

/// Shows a run on standard error. The bar is only drawn on a terminal.
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn new() -> Self {
        STOP.store(false, Ordering::Relaxed);
        let style = ProgressStyle::with_template("{msg:20} {wide_bar} {percent:>3}% {elapsed:>4}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

impl Monitor for Progress {
    fn begin(&self, task: &str, steps: u64) {
        self.0.reset();
        self.0.set_length(steps);
        self.0.set_message(task.to_owned());
    }

    fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }

    fn is_cancelled(&self) -> bool {
        was_interrupted()
    }
}

impl Observer for Progress {
    fn notice(&self, notice: &str) {
        self.0.suspend(|| terminal::tell("note", notice));
    }
}
