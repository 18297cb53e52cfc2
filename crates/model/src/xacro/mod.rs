//! Expanding xacro: by xacro-rs, or where that falls short by a `xacro` on the PATH.

mod child;
mod expand;
mod expression;
mod facts;
mod meter;
mod shadow;

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::xml::{self, Element};
pub use child::isolate_xacro;
use meter::{Failure, LINE_ATTRIBUTE};

/// Whether a file's name says that it is xacro.
pub(crate) fn is_named_so(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.').skip(1).any(|ending| ending == "xacro")
}

/// The XML of a robot file, expanded if the file's name says that it is xacro.
pub(crate) fn expand(
    text: &str,
    path: &Path,
    arguments: &[(String, String)],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Element, Diagnostic> {
    let in_file = |fault: Diagnostic| fault.in_file(path);
    // Parsed first in any case, so that malformed XML is reported as in a URDF.
    let plain = xml::parse(text).map_err(in_file)?;
    if !is_named_so(path) {
        warnings.extend(arguments.iter().map(|(name, _)| unused(name)));
        return Ok(plain);
    }
    let expanded = match child::expand(text, path, arguments) {
        Ok(expansion) => {
            warnings.extend(expansion.unused_arguments.iter().map(|name| unused(name)));
            expansion.text
        }
        Err(Failure::Refused(fault)) => return Err(fault),
        Err(Failure::Unable(fault)) => fall_back(path, arguments, fault)?,
    };
    let mut root = xml::parse(&expanded).map_err(|fault| in_file(fault.at_line(None)))?;
    restore_lines(&mut root);
    Ok(root)
}

fn unused(argument: &str) -> Diagnostic {
    Diagnostic::new(
        format!("the xacro argument {} has no effect: the file never uses it", quoted(argument)),
        "check its spelling against the file's <xacro:arg> elements",
    )
}

fn fall_back(
    path: &Path,
    arguments: &[(String, String)],
    mut fault: Diagnostic,
) -> Result<String, Diagnostic> {
    let mut command = Command::new("xacro");
    // The leading `./` keeps a name that starts with a dash from being taken for an option.
    command.arg(Path::new(".").join(path));
    command.args(arguments.iter().map(|(name, value)| format!("{name}:={value}")));
    match child::run(&mut command, Vec::new()) {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).into());
        }
        Ok(output) => {
            let said = String::from_utf8_lossy(&output.stderr);
            let said: Vec<&str> = said.lines().filter(|line| !line.is_empty()).take(5).collect();
            fault.message += &format!("\n  the `xacro` on the PATH fails too: {}", said.join("; "));
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fault.fix += "; if ROS's xacro reads this file, put that on the PATH \
                          (`pip install xacro`) and it is used instead";
        }
        Err(error) => fault.message += &format!("\n  the `xacro` on the PATH fails too: {error}"),
    }
    Err(fault)
}

/// Replaces lines of the expanded text, which the user never sees, with those of the xacro file.
fn restore_lines(element: &mut Element) {
    element.line = element.remove(LINE_ATTRIBUTE).and_then(|line| line.parse().ok());
    element.remove("xmlns:xacro");
    // xacro-rs gives attributes in an order that changes from run to run.
    element.attributes.sort();
    element.children.iter_mut().for_each(restore_lines);
}
