//! Keeps track of xacro-rs, which has neither lines nor limits.
//!
//! Each file is given to it with a call to one of our own `$(...)` extensions before every
//! element. That tells where the expansion stands, and lets us stop it.

use std::any::Any;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, mem};

use serde::{Deserialize, Serialize};
use xacro_rs::extensions::ExtensionHandler;

use super::expression;
use super::facts::{Facts, Macro};
use super::shadow::Shadow;
use crate::diagnostic::quoted;
use crate::files::folder_of;
use crate::limits::MAX_XACRO_WORK;
use crate::packages::Packages;
use crate::xml::{self, Element};
use crate::{Diagnostic, Disk, read_text};

/// On each element of an expansion: the line of the xacro file that gave rise to it.
pub(super) const LINE_ATTRIBUTE: &str = "harness_line";

#[derive(Serialize, Deserialize)]
pub(super) enum Failure {
    /// No xacro should try again.
    Refused(Diagnostic),
    /// Another xacro may do better.
    Unable(Diagnostic),
}

/// An element of one of the files.
struct Site {
    file: Rc<Path>,
    line: Option<u32>,
    work: usize,
    facts: Facts,
}

pub(super) struct Meter {
    root: PathBuf,
    staging: PathBuf,
    packages: Packages,
    sites: Vec<Site>,
    /// Each included file's copy.
    staged: HashMap<PathBuf, PathBuf>,
    arguments: HashSet<String>,
    shadow: Shadow,
    current: usize,
    line_in_root: u32,
    work: usize,

    /// Why a hook stopped the expansion.
    pub failure: Option<Failure>,
}

impl Meter {
    pub(super) fn new(root: &Path, staging: &Path) -> Self {
        Self {
            root: root.into(),
            staging: staging.into(),
            packages: Packages::around(root),
            sites: vec![Site { file: root.into(), line: None, work: 0, facts: Facts::default() }],
            staged: HashMap::new(),
            arguments: HashSet::new(),
            shadow: Shadow::new(),
            current: 0,
            line_in_root: 1,
            work: 0,

            failure: None,
        }
    }

    /// A fault of the element that is being expanded.
    pub(super) fn here(&self, message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
        let Site { file, line, .. } = &self.sites[self.current];
        Diagnostic::new(message, fix).in_file(&**file).at_line(*line)
    }

    /// Whether any file so far asks for an argument.
    pub(super) fn uses(&self, argument: &str) -> bool {
        self.arguments.contains(argument)
    }

    /// A file's text with the hooks put in.
    pub(super) fn prepare(&mut self, text: &str, file: &Path) -> Result<String, Failure> {
        let mut root = xml::parse(text).map_err(|fault| Failure::Refused(fault.in_file(file)))?;
        let asked = text.split("$(arg").skip(1).filter_map(|rest| rest.split(')').next());
        self.arguments.extend(asked.map(|name| name.trim().to_owned()));
        self.add_hooks(&mut root, &file.into(), None);
        root.set("xmlns:xacro", "http://www.ros.org/wiki/xacro");
        root.declare_prefixes();
        Ok(root.to_document())
    }

    fn add_hooks(&mut self, parent: &mut Element, file: &Rc<Path>, within: Option<&Rc<Macro>>) {
        for mut child in mem::take(&mut parent.children) {
            let site = self.sites.len();
            let texts = || child.attributes.iter().map(|pair| &pair.1).chain([&child.text]);
            let work =
                texts().map(|it| 5 * it.matches("${").count() + it.len() / 256).sum::<usize>();
            let facts = Facts::of(&child, within);
            let (is_call, inside) = (facts.is_call(), facts.macro_inside());
            self.sites.push(Site {
                file: Rc::clone(file),
                line: child.line,
                work: 1 + work,
                facts,
            });
            for (_, value) in &mut child.attributes {
                *value = expression::anchor_yaml_paths(value, folder_of(file));
            }
            child.remove("xmlns:xacro");
            match (child.name.strip_prefix("xacro:"), child.get("filename")) {
                (Some("include"), Some(name)) => {
                    child.set("filename", format!("$(harness_include {site} {name})"));
                }
                (Some(_), _) => {}
                (None, _) => child.set(LINE_ATTRIBUTE, "$(harness_line)"),
            }

            self.add_hooks(&mut child, file, inside.as_ref());
            parent.children.extend([hook(&format!("$(harness_at {site})")), child]);
            parent.children.extend(is_call.then(|| hook("$(harness_return)")));
        }
    }

    fn reach(&mut self, site: &str) -> Result<String, Failure> {
        self.current = site.parse().ok().filter(|&site| site < self.sites.len()).unwrap_or(0);
        let Site { file, line, work, facts } = &self.sites[self.current];
        if **file == *self.root {
            self.line_in_root = line.unwrap_or(self.line_in_root);
        }
        if let Err((message, fix)) = self.shadow.reach(facts) {
            return Err(Failure::Unable(self.here(message, fix)));
        }
        // xacro-rs passes over what a macro gives once more in each of its callers.
        self.work += work * (1 + self.shadow.depth() / 3).min(6);
        if self.work <= MAX_XACRO_WORK {
            return Ok(String::new());
        }
        Err(Failure::Refused(self.here(
            format!("the xacro expands past the limit of {MAX_XACRO_WORK} elements"),
            "look for macros that multiply; if the size is meant, \
             run `xacro` yourself and name the URDF that it writes",
        )))
    }

    /// The path of a prepared copy of the file that an include names.
    fn include(&mut self, site_and_name: &str) -> Result<String, Failure> {
        let (site, name) = site_and_name.split_once(' ').unwrap_or((site_and_name, ""));
        self.reach(site)?;
        let path = folder_of(&self.sites[self.current].file).join(name);
        if name.contains(['*', '?']) {
            return Err(Failure::Unable(
                self.here("this include has a wildcard", "name each file"),
            ));
        }
        let identity = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
        if let Some(copy) = self.staged.get(&identity) {
            return Ok(copy.display().to_string());
        }
        let text = read_text(&path, &Disk).map_err(|Diagnostic { message, fix, .. }| {
            Failure::Refused(
                self.here(format!("cannot include {}: {message}", path.display()), fix),
            )
        })?;
        let copy = self.staging.join(format!("{}.xacro", self.staged.len()));
        fs::write(&copy, self.prepare(&text, &path)?).map_err(|error| {
            let message = format!("cannot write a temporary file: {error}");
            Failure::Unable(self.here(message, "free some space in the temporary folder"))
        })?;
        self.staged.insert(identity, copy.clone());
        Ok(copy.display().to_string())
    }

    fn find(&mut self, package: &str) -> Result<String, Failure> {
        let folder = self.packages.find(package).ok_or_else(|| {
            Failure::Unable(self.here(
                format!("the package {} cannot be found", quoted(package)),
                "add its folder to ROS_PACKAGE_PATH, or source its workspace",
            ))
        })?;
        Ok(folder.display().to_string())
    }
}

/// A global property is evaluated at once, and leaves nothing in the output.
fn hook(call: &str) -> Element {
    Element::new("xacro:property")
        .with("name", "harness_at")
        .with("value", call)
        .with("scope", "global")
}

/// The meter, as xacro-rs calls it.
pub(super) struct Hooks(pub Rc<RefCell<Meter>>);

impl ExtensionHandler for Hooks {
    fn resolve(&self, command: &str, arguments: &str) -> Result<Option<String>, Box<dyn Error>> {
        let mut meter = self.0.borrow_mut();
        let resolved = match command {
            "harness_at" => meter.reach(arguments),
            "harness_include" => meter.include(arguments),
            "harness_return" => {
                meter.shadow.end_call();
                Ok(String::new())
            }
            "harness_line" => Ok(meter.line_in_root.to_string()),
            "find" | "find-pkg-share" => meter.find(arguments),
            _ => return Ok(None),
        };
        resolved.map(Some).map_err(|failure| {
            meter.failure = Some(failure);
            "stopped".into()
        })
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}
