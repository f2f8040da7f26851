//! Running Rust work without the GIL, so that other threads go on and Ctrl-C is heard.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use galsort::Observer;
use galsort::math::Monitor;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Failure, Result};

/// Cancels the work once Python has raised from a signal, and passes notices on to `logging`.
#[derive(Default)]
pub(crate) struct Watch(AtomicBool);

impl Monitor for Watch {
    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Observer for Watch {
    fn notice(&self, notice: &str) {
        Python::attach(|py| {
            let logger = py
                .import("logging")
                .and_then(|logging| logging.call_method1("getLogger", ("galsort",)));
            if let Err(error) =
                logger.and_then(|logger| logger.call_method1("warning", ("%s", notice)))
            {
                error.write_unraisable(py, None);
            }
        });
    }
}

/// The pool that a job runs on.
#[derive(Clone, Copy)]
pub(crate) enum Pool {
    /// The process's, with a thread per core.
    Shared,
    /// One of its own, for a job that waits for others, which may need the shared pool.
    Waiting,
}

/// Runs `job` on the shared pool, while the calling thread watches for signals.
pub(crate) fn work<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&Watch) -> Result<T> + Send,
) -> Result<T> {
    work_on(py, Pool::Shared, job)
}

pub(crate) fn work_on<T: Send>(
    py: Python<'_>,
    pool: Pool,
    job: impl FnOnce(&Watch) -> Result<T> + Send,
) -> Result<T> {
    let own = matches!(pool, Pool::Waiting)
        .then(|| ThreadPoolBuilder::new().build())
        .transpose()
        .map_err(Failure::value)?;
    let pool = own.as_ref().map_or_else(|| shared_pool(), Ok)?;
    py.detach(|| {
        let (watch, (sender, receiver)) = (&Watch::default(), mpsc::channel());
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(job(watch))));
            loop {
                match receiver.recv_timeout(Duration::from_millis(50)) {
                    Ok(result) => return result,
                    // The job panicked, and the scope will pass that on.
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(Failure::value("the work ended early"));
                    }
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| watch.0.store(true, Ordering::Relaxed))?,
                }
            }
        })
    })
}

/// Threads do not survive a fork, so a child process makes a pool of its own.
fn shared_pool() -> Result<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = known.filter(|(process, _)| *process == std::process::id()) {
        return Ok(pool);
    }
    let pool = Box::leak(Box::new(ThreadPoolBuilder::new().build().map_err(Failure::value)?));
    Ok(known.insert((std::process::id(), pool)).1)
}
