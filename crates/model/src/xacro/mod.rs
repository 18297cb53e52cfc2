//! Expanding xacro: by ROS's own xacro, or by xacro-rs where that cannot be had.

mod built_in;
mod process;
mod python;
mod ros;
mod sources;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::limits::{MAX_XACRO_BYTES, MAX_XACRO_DEPTH, MAX_XACRO_SECONDS, MAX_XACRO_WORK};
use crate::xml::{self, Element};
use crate::{Diagnostic, Disk, ReadOptions, read_text};
pub use built_in::isolate_xacro;
pub use python::offer_xacro;
use sources::Seen;

/// On each element of an expansion: the line of the top file that gave rise to it.
const LINE_ATTRIBUTE: &str = "harness_line";

const GET_ROS_XACRO: &str = "run `harness engines install xacro`, or `pip install xacro`";

/// A robot file's XML, with any xacro expanded.
pub(crate) struct Expansion {
    pub root: Element,
    /// The arguments that it asks for, if it was xacro.
    pub parameters: Option<Vec<String>>,
    pub included: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    pub notices: Vec<Diagnostic>,
}

/// One file to expand.
#[derive(Clone, Serialize, Deserialize)]
struct Job {
    text: String,
    path: PathBuf,
    arguments: Vec<(String, String)>,
}

/// What an expander made of a job.
#[derive(Serialize, Deserialize)]
struct Attempt {
    text: Result<String, Failure>,
    seen: Seen,
}

#[derive(Serialize, Deserialize)]
enum Failure {
    /// No xacro should try again.
    Refused(Diagnostic),
    /// Another xacro may do better.
    Unable(Diagnostic),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Limit {
    Work,
    Depth,
    CircularInclude,
    Resources,
}

impl Limit {
    fn fault(self) -> Diagnostic {
        match self {
            Self::Work => Diagnostic::new(
                format!("the xacro expands past the limit of {MAX_XACRO_WORK} elements"),
                "look for macros that multiply; if the size is meant, \
                 run `xacro` yourself and name the URDF that it writes",
            ),
            Self::Depth => Diagnostic::new(
                format!("xacro's macros nest deeper than the limit of {MAX_XACRO_DEPTH}"),
                "give the recursive macro a condition that ends it",
            ),
            Self::CircularInclude => Diagnostic::new(
                "this include is recursive: the file includes itself, directly or through others",
                "remove the include that closes the circle",
            ),
            Self::Resources => Diagnostic::new(
                format!(
                    "the xacro expands past the limit of {} MiB of memory or {MAX_XACRO_SECONDS} s",
                    MAX_XACRO_BYTES >> 20
                ),
                "look for a property, a block or an expression that repeats or calls itself",
            ),
        }
    }
}

/// Whether a file is xacro by its name or, as many a `.urdf` is, by what it holds.
fn is_xacro(path: &Path, root: &Element) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // Plugins and mesh paths have `${...}` of their own, for environment variables.
    let parts = root.children.iter().filter(|it| matches!(&*it.name, "link" | "joint"));
    let mut values = parts.flat_map(Element::descendants).flat_map(|it| &it.attributes);
    name.split('.').skip(1).any(|ending| ending == "xacro")
        || root.descendants().any(|element| element.name.starts_with("xacro:"))
        || root.get("xmlns:xacro").is_some()
            && values.any(|(name, value)| name != "filename" && value.contains("${"))
}

pub(crate) fn expand(
    text: &str,
    path: &Path,
    arguments: &[(String, String)],
) -> Result<Expansion, Diagnostic> {
    // Parsed first in any case, so that malformed XML is reported as in a URDF.
    let mut root = xml::parse(text).map_err(|fault| fault.in_file(path))?;
    let (was_xacro, mut seen) = (is_xacro(path, &root), Seen::default());
    if was_xacro {
        let attempt = Job::new(text, path, arguments, &root).attempt();
        seen = attempt.seen;
        let text = attempt.text.map_err(|(Failure::Refused(fault) | Failure::Unable(fault))| {
            seen.explain(fault, arguments).or_in_file(path)
        })?;
        root = xml::parse(&text).map_err(|fault| fault.at_line(None).in_file(path))?;
        restore_lines(&mut root);
    }
    let warnings = seen.unused(arguments).collect();
    let notices = seen.notices.into_iter().map(|notice| notice.or_in_file(path)).collect();
    let parameters = was_xacro.then(|| Vec::from_iter(seen.arguments));
    Ok(Expansion { root, parameters, included: seen.included, warnings, notices })
}

impl Job {
    /// xacro evaluates `<robot name="$(arg name)">` before it comes to that argument's default, so
    /// ROS's launch files pass a name. It has no part in the physics, and here the default will do.
    fn new(text: &str, path: &Path, given: &[(String, String)], root: &Element) -> Self {
        let default = |element: &Element| {
            let (name, value) = (element.get("name")?, element.get("default")?);
            let is_wanted = root.get("name")?.contains(&format!("$(arg {name})"))
                && given.iter().all(|it| it.0 != name);
            (is_wanted && !value.contains('$')).then(|| (name.into(), value.into()))
        };
        let defaults = root.children_named("xacro:arg").filter_map(default);
        let arguments = given.iter().cloned().chain(defaults).collect();
        Self { text: text.into(), path: path.into(), arguments }
    }

    fn attempt(&self) -> Attempt {
        let Some(by_ros) = ros::expand(self) else { return self.attempt_without_ros() };
        let Err(Failure::Unable(refusal)) = &by_ros.text else { return by_ros };
        // The first release took more than ROS's xacro does, such as `abs`, and those files still open.
        let mut built_in = built_in::expand(self);
        if built_in.text.is_err() {
            return by_ros;
        }
        let message = format!(
            "{}. ROS cannot load this file, so the built-in xacro expanded it",
            refusal.message
        );
        built_in.seen.notices.push(Diagnostic { message, ..refusal.clone() });
        built_in
    }

    fn attempt_without_ros(&self) -> Attempt {
        let mut attempt = built_in::expand(self);
        match &mut attempt.text {
            Ok(_) => attempt.seen.notices.push(Diagnostic::new(
                "ROS's xacro was not found, so the built-in one expanded this file. \
                 It only imitates Python, and its names and numbers can differ",
                GET_ROS_XACRO,
            )),
            Err(Failure::Unable(fault)) => match self.run_wrapper(fault) {
                Some(text) => (attempt.text, attempt.seen) = (Ok(text), Seen::using(self)),
                None => fault.fix += &format!("; or, to have ROS's xacro read it, {GET_ROS_XACRO}"),
            },
            Err(Failure::Refused(_)) => {}
        }
        attempt
    }

    /// A `xacro` on the PATH that has no Python within reach, such as a script for a container.
    fn run_wrapper(&self, fault: &mut Diagnostic) -> Option<String> {
        let mut command = Command::new(python::on_path("xacro")?);
        // The leading `./` keeps a name that starts with a dash from being taken for an option.
        command.arg(Path::new(".").join(&self.path));
        command.args(self.arguments.iter().map(|(name, value)| format!("{name}:={value}")));
        let said = match process::run(&mut command, Vec::new()) {
            Ok(output) if output.status.success() => {
                return Some(String::from_utf8_lossy(&output.stdout).into());
            }
            Ok(output) => String::from_utf8_lossy(&output.stderr).into(),
            Err(error) => error.to_string(),
        };
        fault.message += &format!("\n  the `xacro` on the PATH fails too: {}", in_brief(&said));
        None
    }
}

/// Another program's words, on one line.
fn in_brief(said: &str) -> String {
    said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect()
}

/// Replaces lines of the expanded text, which the user never sees, with those of the xacro file.
fn restore_lines(element: &mut Element) {
    element.line = element.remove(LINE_ATTRIBUTE).and_then(|line| line.parse().ok());
    element.remove("xmlns:xacro");
    // xacro-rs gives attributes in an order that changes from run to run.
    element.attributes.sort();
    element.children.iter_mut().for_each(restore_lines);
}

/// What a xacro file is, as far as shows before it gives a robot.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum XacroRole {
    /// It defines macros or properties for other files, and has no link of its own.
    Library,
    /// It describes one robot for each of these values of an argument, and none by default.
    Variants {
        /// The argument, such as `ur_type`.
        argument: String,
        /// The values for which the file that it selects exists.
        values: Vec<String>,
    },
}

impl XacroRole {
    /// Why a file that cannot be read as a robot need not be faulty, if it is xacro and there is
    /// such a reason.
    pub fn of(path: &Path, options: &ReadOptions) -> Option<Self> {
        let text = read_text(path, &Disk).ok()?;
        let root = xml::parse(&text).ok().filter(|root| is_xacro(path, root))?;
        let has = |name: &str| root.descendants().any(|element| element.name == name);
        if !builds_links(&root) && (has("xacro:macro") || !has("xacro:include")) {
            return Some(Self::Library);
        }
        let attempt = Job::new(&text, path, &options.xacro_args, &root).attempt();
        let selector =
            attempt.seen.selector(&options.xacro_args).filter(|_| attempt.text.is_err())?;
        (!selector.is_given)
            .then_some(Self::Variants { argument: selector.argument, values: selector.values })
    }
}

/// Whether there is a link or a macro's call outside the definitions.
fn builds_links(parent: &Element) -> bool {
    parent.children.iter().any(|child| match child.name.strip_prefix("xacro:") {
        Some("macro" | "property" | "arg" | "include") => false,
        Some("if" | "unless") => builds_links(child),
        Some(_) => true,
        None => child.name == "link",
    })
}
