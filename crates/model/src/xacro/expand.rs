//! One run of xacro-rs.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::thread;

use serde::{Deserialize, Serialize};
use xacro_rs::extensions::OptEnvExtension;
use xacro_rs::{XacroError, XacroProcessor};

use super::meter::{Failure, Hooks, Meter};
use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::limits::MAX_XACRO_DEPTH;

/// xacro-rs recurses, and the caller's thread may have little stack.
const STACK_BYTES: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub text: String,
    pub path: PathBuf,
    pub arguments: Vec<(String, String)>,
    /// An empty folder for copies of the included files.
    pub staging: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Expansion {
    pub text: String,
    pub unused_arguments: Vec<String>,
}

impl Job {
    pub(super) fn run(&self) -> Result<Expansion, Failure> {
        let finished = thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(STACK_BYTES);
            worker.spawn_scoped(scope, || self.expand()).ok()?.join().ok()
        });
        finished.unwrap_or_else(|| {
            let fault = Diagnostic::new("xacro-rs broke down on this file", "simplify the file");
            Err(Failure::Unable(fault.in_file(&self.path)))
        })
    }

    fn expand(&self) -> Result<Expansion, Failure> {
        let mut meter = Meter::new(&self.path, &self.staging);
        let text = meter.prepare(&self.text, &self.path)?;
        let meter = Rc::new(RefCell::new(meter));
        let expanded = XacroProcessor::builder()
            .with_args(self.arguments.iter().cloned().collect())
            .with_max_depth(MAX_XACRO_DEPTH)
            .with_compat_all()
            .with_ros_yaml_units()
            .with_extension(Box::new(OptEnvExtension::new()))
            .with_extension(Box::new(Hooks(Rc::clone(&meter))))
            .build()
            .run_from_string(&text);
        let mut meter = meter.borrow_mut();
        let text = expanded
            .map_err(|error| meter.failure.take().unwrap_or_else(|| explain(&error, &meter)))?;
        let names = self.arguments.iter().map(|(name, _)| name.clone());
        Ok(Expansion { text, unused_arguments: names.filter(|it| !meter.uses(it)).collect() })
    }
}

fn explain(error: &XacroError, meter: &Meter) -> Failure {
    match error {
        XacroError::WithContext { source, .. } => explain(source, meter),
        XacroError::MacroRecursionLimit { .. } => Failure::Refused(meter.here(
            format!("xacro's macros nest deeper than the limit of {MAX_XACRO_DEPTH}"),
            "give the recursive macro a condition that ends it",
        )),
        XacroError::Include(why) if why.starts_with("Circular") => Failure::Refused(meter.here(
            "this include is recursive: the file includes itself, directly or through others",
            "remove the include that closes the circle",
        )),
        XacroError::UndefinedArgument { name } => Failure::Refused(meter.here(
            format!("the xacro argument {} has no value", quoted(name)),
            "give its <xacro:arg> a default, or set it with --xacro-arg NAME=VALUE \
             or in a scenario's `[robot] xacro_args`",
        )),
        _ => {
            let said = error.to_string();
            let said: String = said.lines().next().unwrap_or_default().chars().take(300).collect();
            let message = format!("xacro cannot be expanded here: {said}");
            Failure::Unable(meter.here(message, "correct the element"))
        }
    }
}
