//! Checks that physics engines simulate the model in your robot file, against an exact reference.
//!
//! This is the `harness` command as a library, so that a program can add an engine of its own:
//! implement [`backend::Backend`], and hand it to [`Harness::with_backend`].

mod choices;
mod cli;
mod console;
mod context;
mod failure;
mod features;
mod generated;
mod inputs;
mod item;
mod omissions;
mod pair;
mod project;
mod repository;
mod robot_folder;
mod session;
mod suite;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use backend::Backend;
pub use {backend, judge, model, results};

/// The command line, with the engines that it knows.
pub struct Harness {
    backends: Vec<Arc<dyn Backend>>,
}

impl Default for Harness {
    fn default() -> Self {
        Self::new()
    }
}

impl Harness {
    /// With the built-in engine and the bundled adapters.
    pub fn new() -> Self {
        let mut backends: Vec<Arc<dyn Backend>> = vec![Arc::new(rapier_backend::Rapier)];
        backends.extend(process_backend::bundled());
        Self { backends }
    }

    /// Adds an engine, in place of any other of its name.
    #[must_use]
    pub fn with_backend(mut self, backend: impl Backend + 'static) -> Self {
        self.backends.retain(|known| known.name() != backend.name());
        self.backends.push(Arc::new(backend));
        self
    }

    /// Acts as the program: takes its arguments, and stops the engines' processes on Ctrl-C.
    ///
    /// Call it first in `main`: the program starts itself again to expand xacro under a memory cap.
    pub fn main(&self) -> ExitCode {
        model::isolate_xacro();
        cli::stop_on_interrupt();
        u8::from(self.run(std::env::args_os().skip(1))).into()
    }

    /// Runs one command, such as `["check", "arm.urdf"]`, printing as the program does.
    pub fn run(
        &self,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> results::ExitCode {
        cli::run(&self.backends, arguments.into_iter().map(Into::into).collect())
    }
}
