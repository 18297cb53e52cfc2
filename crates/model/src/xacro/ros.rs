//! One run of ROS's xacro. `run_xacro.py` drives it, and asks here for each file and package.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde::Deserialize;
use serde_json::{Value, json};

use super::process::Dialogue;
use super::sources::{Sources, missing_argument};
use super::{Attempt, Failure, Job, LINE_ATTRIBUTE, Limit, in_brief, python};
use crate::limits::{MAX_XACRO_BYTES, MAX_XACRO_DEPTH, MAX_XACRO_SECONDS, MAX_XACRO_WORK};
use crate::{Diagnostic, Scratch};

const DRIVER: &str = include_str!("run_xacro.py");

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Ready,
    Find(String),
    Text(PathBuf),
    Xml(PathBuf),
    Done { text: String, warnings: Vec<String> },
    Failed { cause: Cause, file: Option<PathBuf>, line: Option<u32> },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Cause {
    /// The last file or package that it asked for.
    Unavailable,
    Argument(String),
    Limit(Limit),
    Other(String),
}

/// `None` if no Python here has xacro.
pub(super) fn expand(job: &Job) -> Option<Attempt> {
    let pythons = Some(python::candidates()).filter(|pythons| !pythons.is_empty())?;
    // Python imports from beside its script, which must not be among the user's files.
    let scratch = Scratch::new().ok()?;
    let driver = scratch.path().join("run_xacro.py");
    fs::write(&driver, DRIVER).ok()?;
    let dialogue = pythons.iter().find_map(|python| greet(python, &driver))?;
    let mut session = Session { job, sources: Sources::around(&job.path), unavailable: None };
    let (text, warnings) = match session.serve(dialogue) {
        Ok(Ok((text, warnings))) => (Ok(text), warnings),
        Ok(Err(failure)) => (Err(failure), Vec::new()),
        // It was stopped, by us or by the system.
        Err(_) => (Err(Failure::Refused(Limit::Resources.fault())), Vec::new()),
    };
    let mut seen = session.sources.take_seen();
    seen.notices.extend(warnings.iter().map(|warning| {
        Diagnostic::new(format!("xacro warns: {}", in_brief(warning)), "edit the file as it says")
    }));
    Some(Attempt { text, seen })
}

fn greet(python: &Path, driver: &Path) -> Option<Dialogue> {
    let dialogue = Dialogue::start(Command::new(python).args(["-X", "utf8"]).arg(driver)).ok()?;
    matches!(serde_json::from_str(&dialogue.hear().ok()?), Ok(Message::Ready)).then_some(dialogue)
}

struct Session<'a> {
    job: &'a Job,
    sources: Sources,
    /// Why the last request got nothing. xacro goes on after an optional include.
    unavailable: Option<Diagnostic>,
}

impl Session<'_> {
    /// The expanded text, and xacro's warnings.
    fn serve(
        &mut self,
        mut dialogue: Dialogue,
    ) -> io::Result<Result<(String, Vec<String>), Failure>> {
        dialogue.say(&json!({
            "path": self.job.path.to_string_lossy(),
            "arguments": self.job.arguments,
            "line_attribute": LINE_ATTRIBUTE,
            "most_elements": MAX_XACRO_WORK,
            "most_depth": MAX_XACRO_DEPTH,
            "most_bytes": MAX_XACRO_BYTES,
            "most_seconds": MAX_XACRO_SECONDS,
        }))?;
        loop {
            let answer = match serde_json::from_str(&dialogue.hear()?)? {
                Message::Ready => Ok(Value::Null),
                Message::Find(package) => {
                    self.sources.find(&package).map(|folder| json!(folder.to_string_lossy()))
                }
                Message::Text(path) => self.sources.text(&path).map(Value::from),
                Message::Xml(path) => self.document(&path),
                Message::Done { text, warnings } => return Ok(Ok((text, warnings))),
                Message::Failed { cause, file, line } => {
                    return Ok(Err(self.failure(cause, file, line)));
                }
            };
            let answer = match answer {
                Ok(answer) => answer,
                // Only malformed XML has a place of its own, and no include may be that.
                Err(fault) if fault.file.is_some() => return Ok(Err(Failure::Refused(fault))),
                Err(fault) => {
                    self.unavailable = Some(fault);
                    Value::Null
                }
            };
            dialogue.say(&answer)?;
        }
    }

    /// Well-formed XML, and the line of each of its elements in the user's file.
    fn document(&mut self, path: &Path) -> Result<Value, Diagnostic> {
        let is_top = path.to_string_lossy() == self.job.path.to_string_lossy();
        let text = if is_top { self.job.text.clone() } else { self.sources.text(path)? };
        let root = self.sources.parse(&text, path)?;
        let lines: Vec<_> = root.descendants().map(|element| element.line).collect();
        Ok(json!({ "text": root.to_document(), "lines": lines }))
    }

    fn failure(&mut self, cause: Cause, file: Option<PathBuf>, line: Option<u32>) -> Failure {
        let here = |fault: Diagnostic| Diagnostic { file, line, ..fault };
        let unable = |said: &str| {
            let message = format!("xacro cannot be expanded here: {}", in_brief(said));
            Diagnostic::new(message, "correct the element, or a property that it uses")
        };
        match cause {
            Cause::Unavailable => {
                Failure::Refused(here(self.unavailable.take().unwrap_or_else(|| unable(""))))
            }
            Cause::Argument(name) => Failure::Refused(here(missing_argument(&name))),
            Cause::Limit(limit) => Failure::Refused(here(limit.fault())),
            Cause::Other(said) => Failure::Unable(here(unable(&said))),
        }
    }
}
