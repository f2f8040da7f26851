use crate::Error;

/// Follows a long computation, and can stop it. It is called from any thread.
pub trait Monitor: Sync {
    /// A task of `steps` steps begins. Whoever calls a fit announces it; the fit only advances.
    fn begin(&self, _task: &str, _steps: u64) {}

    /// `steps` more steps are done: starts of a clustering, epochs of a map, rows or files.
    fn advance(&self, _steps: u64) {}

    /// Whether the computation should stop at its next chance.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Fails with [`Error::Cancelled`] if the computation should stop.
    fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// The monitor that shows nothing and never cancels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Monitor for Silent {}

/// Passes on a monitor's cancellation but not its progress, for work nested inside a step.
#[derive(Clone, Copy)]
pub struct OnlyCancel<'a>(pub &'a dyn Monitor);

impl Monitor for OnlyCancel<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
