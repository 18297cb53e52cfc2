//! What the files that one robot file includes may add up to.

use std::path::{Path, PathBuf};

use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::limits::{MAX_FILE_BYTES, MAX_INCLUDES, MAX_XML_NODES};
use crate::xml::{self, Element};

/// How much has been read so far.
pub(crate) struct Allowance {
    files: usize,
    bytes: usize,
    nodes: usize,
}

impl Allowance {
    pub(crate) fn after(root: &Element) -> Self {
        Self { files: 0, bytes: 0, nodes: nodes(root) }
    }

    /// The root of an included file, in which each element remembers that file.
    pub(crate) fn parse(
        &mut self,
        path: &Path,
        text: &str,
        include: &Element,
    ) -> Result<Element, Diagnostic> {
        let mut root = xml::parse(text).map_err(|fault| fault.in_file(path))?;
        root.set_file(&path.into());
        self.files += 1;
        self.bytes += text.len();
        self.nodes += nodes(&root);
        let limit = if self.files > MAX_INCLUDES {
            format!("{MAX_INCLUDES} files")
        } else if self.bytes > MAX_FILE_BYTES || self.nodes > MAX_XML_NODES {
            format!("{} MiB, or {MAX_XML_NODES} elements and attributes", MAX_FILE_BYTES >> 20)
        } else {
            return Ok(root);
        };
        let name = quoted(&path.to_string_lossy());
        let message = format!("with {name}, the includes pass the limit of {limit}");
        Err(include.fault(message, "name the robot's own file, without the rest of the scene"))
    }
}

/// The same for every path to one file.
pub(crate) fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn nodes(root: &Element) -> usize {
    root.descendants().map(|element| 1 + element.attributes.len()).sum()
}
