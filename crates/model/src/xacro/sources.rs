//! The files and packages that an expansion asks for, and what they tell of a failure.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Job;
use crate::diagnostic::{listed, quoted};
use crate::packages::Packages;
use crate::xml::{self, Element};
use crate::{Diagnostic, Disk, read_text};

const HOW_TO_GIVE: &str = "or under `xacro_args` in harness.toml or in a scenario";

pub(super) fn missing_argument(name: &str) -> Diagnostic {
    Diagnostic::new(
        format!("the xacro argument {} has no value", quoted(name)),
        format!("give it with `--xacro-arg {name}=VALUE`, {HOW_TO_GIVE}"),
    )
}

/// Both expanders get their input here, so they forgive and refuse what a URDF's reader does.
pub(super) struct Sources {
    packages: Packages,
    seen: Seen,
}

impl Sources {
    pub(super) fn around(file: &Path) -> Self {
        Self { packages: Packages::around(file), seen: Seen::default() }
    }

    pub(super) fn take_seen(&mut self) -> Seen {
        self.seen.notices.append(&mut self.packages.notices);
        std::mem::take(&mut self.seen)
    }

    /// The text of an included file, or of one that `load_yaml` names.
    pub(super) fn text(&mut self, path: &Path) -> Result<String, Diagnostic> {
        self.seen.missing = (!path.exists()).then(|| path.into());
        let text = read_text(path, &Disk).map_err(|Diagnostic { message, fix, .. }| {
            Diagnostic::new(format!("cannot include {}: {message}", path.display()), fix)
        })?;
        if !self.seen.included.iter().any(|it| it == path) {
            self.seen.included.push(path.into());
        }
        Ok(text)
    }

    pub(super) fn parse(&mut self, text: &str, file: &Path) -> Result<Element, Diagnostic> {
        let mut root = xml::parse(text).map_err(|fault| fault.in_file(file))?;
        let asked = text.split("$(arg").skip(1).filter_map(|rest| rest.split(')').next());
        self.seen.arguments.extend(asked.map(|name| name.trim().to_owned()));
        for argument in root.descendants().filter(|it| it.name == "xacro:arg") {
            let name = argument.get("name").unwrap_or_default();
            // `$(eval ...)` and `xacro.arg` reach a declared argument by its bare name.
            if text.contains("$(eval") || text.contains("xacro.arg") {
                self.seen.arguments.insert(name.into());
            }
            let default = argument.get("default").map(|value| (name.into(), value.into()));
            self.seen.defaults.extend(default);
        }
        let unprefixed = root.children.iter().find(|it| {
            matches!(&*it.name, "macro" | "property" | "include" | "arg" | "if" | "unless")
        });
        let unprefixed = unprefixed.map(|element| {
            let name = &element.name;
            let message = format!("this <{name}> lacks its `xacro:` prefix, so it has no effect");
            let fix = format!(
                "write <xacro:{name}>, and call each macro as <xacro:NAME>; \
                 xacro has needed the prefix since ROS Noetic"
            );
            element.fault(message, fix).in_file(file)
        });
        self.seen.unprefixed = self.seen.unprefixed.take().or(unprefixed);
        tidy(&mut root);
        Ok(root)
    }

    pub(super) fn find(&mut self, package: &str) -> Result<PathBuf, Diagnostic> {
        self.packages.find(package).ok_or_else(|| {
            Diagnostic::new(
                format!("the package {} cannot be found", quoted(package)),
                "source its workspace, clone it beside this one, or add it to ROS_PACKAGE_PATH",
            )
        })
    }
}

/// An argument without a default declares nothing, and is then missed by name where it is used.
fn tidy(element: &mut Element) {
    element.remove("xmlns:xacro");
    element.children.retain(|it| it.name != "xacro:arg" || it.get("default").is_some());
    element.children.iter_mut().for_each(tidy);
}

/// What an expansion came across.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Seen {
    pub included: Vec<PathBuf>,
    pub notices: Vec<Diagnostic>,
    /// Those that any file asks for.
    pub arguments: BTreeSet<String>,
    defaults: Vec<(String, String)>,
    /// The last file that was asked for, if it does not exist.
    missing: Option<PathBuf>,
    unprefixed: Option<Diagnostic>,
}

/// An argument whose value is part of the path of a file that does not exist.
pub(super) struct Selector {
    pub argument: String,
    value: String,
    pub is_given: bool,
    /// Those with which it would.
    pub values: Vec<String>,
}

impl Seen {
    /// Of an expander that tells nothing, and so may have used every argument.
    pub(super) fn using(job: &Job) -> Self {
        Self { arguments: job.arguments.iter().map(|it| it.0.clone()).collect(), ..Self::default() }
    }

    pub(super) fn unused(&self, given: &[(String, String)]) -> impl Iterator<Item = Diagnostic> {
        given.iter().filter(|(name, _)| !self.arguments.contains(name)).map(|(name, _)| {
            Diagnostic::new(
                format!(
                    "the xacro argument {} has no effect: the file never uses it",
                    quoted(name)
                ),
                "check its spelling against the file's <xacro:arg> elements",
            )
        })
    }

    /// The slip behind a failure, where that is known.
    pub(super) fn explain(&self, fault: Diagnostic, given: &[(String, String)]) -> Diagnostic {
        if let Some(Selector { argument, value, is_given, values }) = self.selector(given) {
            let (name, value) = (quoted(&argument), quoted(&value));
            let cause = match is_given {
                true => format!("the xacro argument {name} cannot be {value}"),
                false => {
                    format!("the xacro argument {name} must be given, since its default is {value}")
                }
            };
            let choices = listed(values.iter().map(String::as_str));
            let fix = format!(
                "give it with `--xacro-arg {argument}={}`, {HOW_TO_GIVE}. There are files for {choices}",
                values[0]
            );
            return Diagnostic { message: format!("{cause}: {}", fault.message), fix, ..fault };
        }
        let Some(slip) = self.unprefixed.clone() else { return fault };
        Diagnostic { message: format!("{}; {}", slip.message, fault.message), ..slip }
    }

    pub(super) fn selector(&self, given: &[(String, String)]) -> Option<Selector> {
        let missing = self.missing.as_deref()?;
        let absent = missing.ancestors().take_while(|it| !it.exists()).last()?;
        let (name, rest) = (absent.file_name()?.to_str()?, missing.strip_prefix(absent).ok()?);
        let defaults = self.defaults.iter().filter(|it| given.iter().all(|own| own.0 != it.0));
        let arguments = given.iter().map(|it| (it, true)).chain(defaults.map(|it| (it, false)));
        let ((argument, value), is_given) = arguments
            .filter(|((_, value), _)| is_word_of(name, value))
            .max_by_key(|((_, value), _)| value.len())?;
        let (before, after) = name.split_once(value.as_str())?;
        let siblings = fs::read_dir(absent.parent()?).ok()?.flatten().take(10_000);
        let mut values: Vec<String> = siblings
            .filter(|it| rest.as_os_str().is_empty() || it.path().join(rest).exists())
            .filter_map(|it| {
                Some(it.file_name().to_str()?.strip_prefix(before)?.strip_suffix(after)?.into())
            })
            .collect();
        // So that `ur3` comes before `ur10`.
        values.sort_by_key(|it| (it.matches(|c: char| c.is_ascii_digit()).count(), it.clone()));
        let (argument, value) = (argument.clone(), value.clone());
        (!values.is_empty()).then_some(Selector { argument, value, is_given, values })
    }
}

fn is_word_of(name: &str, word: &str) -> bool {
    name.split_once(word).is_some_and(|(before, after)| {
        !word.is_empty()
            && !before.ends_with(char::is_alphanumeric)
            && !after.starts_with(char::is_alphanumeric)
    })
}
