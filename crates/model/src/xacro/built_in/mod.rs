//! xacro-rs, for machines without ROS's xacro.

mod child;
mod meter;
mod misreadings;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::thread;

use xacro_rs::extensions::OptEnvExtension;
use xacro_rs::{XacroError, XacroProcessor};

use super::sources::{Seen, missing_argument};
use super::{Attempt, Failure, Job, Limit, in_brief};
use crate::Diagnostic;
use crate::limits::MAX_XACRO_DEPTH;
use crate::xml::{self, Element};
pub(super) use child::expand;
pub use child::isolate_xacro;
use meter::{Evaluation, Hooks, Meter};

/// xacro-rs recurses, and the caller's thread may have little stack.
const STACK_BYTES: usize = 16 << 20;

/// `staging` is an empty folder for copies of the included files.
fn expand_here(job: &Job, staging: &Path) -> Attempt {
    let finished = thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES);
        worker.spawn_scoped(scope, || expand_both_ways(job, staging)).ok()?.join().ok()
    });
    finished.unwrap_or_else(|| {
        let fault = Diagnostic::new("xacro-rs broke down on this file", "simplify the file");
        Attempt { text: Err(Failure::Unable(fault)), seen: Seen::default() }
    })
}

/// ROS's xacro evaluates a property once, among the names of the place that defines it. xacro-rs
/// does so at each use, among the names there. Where that matters, the two ways differ.
fn expand_both_ways(job: &Job, staging: &Path) -> Attempt {
    let mut attempt = run(job, staging, Evaluation::AtEachUse);
    let tree = |attempt: &Attempt| xml::parse(attempt.text.as_ref().ok()?).ok();
    if let Some(late) = tree(&attempt)
        && let Some(early) = tree(&run(job, staging, Evaluation::AtDefinition))
        && let Some(differing) = first_difference(&late, &early)
    {
        let line = differing.get(super::LINE_ATTRIBUTE).and_then(|line| line.parse().ok());
        attempt.text = Err(Failure::Unable(
            misreadings::unsupported(
                "a property that is made from a name which a macro hides, or which is redefined",
                "give each value a name of its own",
            )
            .at_line(line),
        ));
    }
    attempt
}

fn first_difference<'a>(one: &'a Element, other: &Element) -> Option<&'a Element> {
    let same = |a: &str, b: &str| a == b || numbers(a).is_some_and(|it| Some(it) == numbers(b));
    let differs = |(a, b): &(&Element, &Element)| {
        let mut attributes = a.attributes.iter();
        (&a.name, a.children.len()) != (&b.name, b.children.len())
            || !attributes.all(|(name, value)| b.get(name).is_some_and(|it| same(value, it)))
    };
    one.descendants().zip(other.descendants()).find(differs).map(|(element, _)| element)
}

fn numbers(text: &str) -> Option<Vec<f64>> {
    text.split_whitespace().map(|word| word.parse().ok()).collect()
}

fn run(job: &Job, staging: &Path, evaluation: Evaluation) -> Attempt {
    let mut meter = Meter::new(&job.path, staging, evaluation);
    let prepared = meter.prepare(&job.text, &job.path);
    let meter = Rc::new(RefCell::new(meter));
    let text = prepared.and_then(|text| {
        let expanded = XacroProcessor::builder()
            .with_args(job.arguments.iter().cloned().collect())
            .with_max_depth(MAX_XACRO_DEPTH)
            .with_compat_all()
            .with_ros_yaml_units()
            .with_extension(Box::new(OptEnvExtension::new()))
            .with_extension(Box::new(Hooks(Rc::clone(&meter))))
            .build()
            .run_from_string(&text);
        let mut meter = meter.borrow_mut();
        expanded.map_err(|error| meter.failure.take().unwrap_or_else(|| explain(&error, &meter)))
    });
    let seen = meter.borrow_mut().sources.take_seen();
    Attempt { text, seen }
}

fn explain(error: &XacroError, meter: &Meter) -> Failure {
    let refused = |fault| Failure::Refused(meter.here(fault));
    match error {
        XacroError::WithContext { source, .. } => explain(source, meter),
        XacroError::MacroRecursionLimit { .. } => refused(Limit::Depth.fault()),
        XacroError::Include(why) if why.starts_with("Circular") => {
            refused(Limit::CircularInclude.fault())
        }
        XacroError::UndefinedArgument { name } => refused(missing_argument(name)),
        _ => {
            let said = in_brief(error.to_string().lines().next().unwrap_or_default());
            let message = format!("the built-in xacro cannot expand this: {said}");
            Failure::Unable(meter.here(Diagnostic::new(message, "correct the element")))
        }
    }
}
