//! Keeps track of xacro-rs, which has neither lines nor limits.
//!
//! Each file is given to it with a call to one of our own `$(...)` extensions before every
//! element. That tells where the expansion stands, and lets us stop it.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;
use std::{fs, mem};

use regex::Regex;
use xacro_rs::extensions::ExtensionHandler;

use super::misreadings::{self, Definitions};
use crate::Diagnostic;
use crate::files::folder_of;
use crate::limits::MAX_XACRO_WORK;
use crate::xacro::sources::Sources;
use crate::xacro::{Failure, LINE_ATTRIBUTE, Limit};
use crate::xml::Element;

/// A call's path: a text in quotes, or a name.
static LOAD_YAML: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"load_yaml\(\s*('[^']*'|"[^"]*"|\w+)\s*\)"#).expect("valid"));

/// When a property gets its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evaluation {
    AtEachUse,
    AtDefinition,
}

/// An element of one of the files.
struct Site {
    file: Rc<Path>,
    line: Option<u32>,
    work: usize,
    is_call: bool,
    /// Until it is first reached: the element alone, and whether it stands in a macro.
    unchecked: Option<(Element, bool)>,
}

pub(super) struct Meter {
    root: PathBuf,
    staging: PathBuf,
    evaluation: Evaluation,
    sites: Vec<Site>,
    /// Each included file's copy.
    staged: HashMap<PathBuf, PathBuf>,
    definitions: Definitions,
    current: usize,
    line_in_root: u32,
    work: usize,
    /// How many macro calls are under way.
    depth: usize,
    pub sources: Sources,
    /// Why a hook stopped the expansion.
    pub failure: Option<Failure>,
}

impl Meter {
    pub(super) fn new(root: &Path, staging: &Path, evaluation: Evaluation) -> Self {
        let top = Site { file: root.into(), line: None, work: 0, is_call: false, unchecked: None };
        Self {
            root: root.into(),
            staging: staging.into(),
            evaluation,
            sites: vec![top],
            staged: HashMap::new(),
            definitions: Definitions::default(),
            current: 0,
            line_in_root: 1,
            work: 0,
            depth: 0,
            sources: Sources::around(root),
            failure: None,
        }
    }

    /// Places a fault on the element that is being expanded.
    pub(super) fn here(&self, fault: Diagnostic) -> Diagnostic {
        let Site { file, line, .. } = &self.sites[self.current];
        fault.in_file(&**file).at_line(*line)
    }

    /// A file's text with the hooks put in.
    pub(super) fn prepare(&mut self, text: &str, file: &Path) -> Result<String, Failure> {
        let mut root = self.sources.parse(text, file).map_err(Failure::Refused)?;
        self.add_hooks(&mut root, &file.into(), false);
        root.set("xmlns:xacro", "http://www.ros.org/wiki/xacro");
        root.declare_prefixes();
        Ok(root.to_document())
    }

    fn add_hooks(&mut self, parent: &mut Element, file: &Rc<Path>, in_macro: bool) {
        for mut child in mem::take(&mut parent.children) {
            let site = self.sites.len();
            let cost = |text: &str| 5 * text.matches("${").count() + text.len() / 256;
            let (attributes, text) = (child.attributes.clone(), child.text.clone());
            let alone = Element { attributes, text, ..Element::new(&child.name) };
            let is_call = misreadings::is_call(&child);
            self.sites.push(Site {
                file: Rc::clone(file),
                line: child.line,
                work: 1 + misreadings::texts(&child).map(cost).sum::<usize>(),
                is_call,
                unchecked: Some((alone, in_macro)),
            });
            parent.children.push(hook(&format!("$(harness_at {site})")));
            for (_, value) in &mut child.attributes {
                *value = anchor_yaml_paths(value, folder_of(file));
                for call in LOAD_YAML.captures_iter(value) {
                    parent.children.push(hook(&format!("${{{}}}", &call[1])));
                    parent.children.push(hook("$(harness_yaml ${harness_at})"));
                }
            }
            match (child.name.strip_prefix("xacro:"), child.get("filename")) {
                (Some("include"), Some(name)) => {
                    child.set("filename", format!("$(harness_include {site} {name})"));
                }
                (Some("property"), _)
                    if self.evaluation == Evaluation::AtDefinition && is_lazy(&child) =>
                {
                    // xacro-rs has no `lazy_eval`, and evaluates at once what a macro gives its caller.
                    let name = format!("harness_define_{site}");
                    let body = [child.with("scope", "parent")];
                    parent
                        .children
                        .push(Element::new("xacro:macro").with("name", &name).holding(body));
                    child = Element::new(&format!("xacro:{name}"));
                }
                (Some(_), _) => {}
                (None, _) => child.set(LINE_ATTRIBUTE, "$(harness_line)"),
            }
            let in_macro = in_macro || child.name == "xacro:macro";
            self.add_hooks(&mut child, file, in_macro);
            parent.children.push(child);
            parent.children.extend(is_call.then(|| hook("$(harness_return)")));
        }
    }

    fn reach(&mut self, site: &str) -> Result<String, Failure> {
        self.current = site.parse().ok().filter(|&site| site < self.sites.len()).unwrap_or(0);
        let unchecked = self.sites[self.current].unchecked.take();
        let misreading = unchecked.and_then(|(it, in_macro)| self.definitions.check(&it, in_macro));
        let Site { file, line, work, is_call, .. } = &self.sites[self.current];
        if **file == *self.root {
            self.line_in_root = line.unwrap_or(self.line_in_root);
        }
        if let Some(fault) = misreading {
            return Err(Failure::Unable(self.here(fault)));
        }
        self.depth += usize::from(*is_call);
        // xacro-rs passes over what a macro gives once more in each of its callers.
        self.work += work * (1 + self.depth / 3).min(6);
        match self.work <= MAX_XACRO_WORK {
            true => Ok(String::new()),
            false => Err(self.refused(Limit::Work.fault())),
        }
    }

    fn refused(&self, fault: Diagnostic) -> Failure {
        Failure::Refused(self.here(fault))
    }

    /// The path of a prepared copy of the file that an include names.
    fn include(&mut self, site_and_name: &str) -> Result<String, Failure> {
        let (site, name) = site_and_name.split_once(' ').unwrap_or((site_and_name, ""));
        self.reach(site)?;
        let path = folder_of(&self.sites[self.current].file).join(name);
        if name.contains(['*', '?']) {
            let fault = misreadings::unsupported("an include with a wildcard", "name each file");
            return Err(Failure::Unable(self.here(fault)));
        }
        let identity = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
        if let Some(copy) = self.staged.get(&identity) {
            return Ok(copy.display().to_string());
        }
        let text = self.sources.text(&path).map_err(|fault| self.refused(fault))?;
        let copy = self.staging.join(format!("{}.xacro", self.staged.len()));
        fs::write(&copy, self.prepare(&text, &path)?).map_err(|error| {
            let message = format!("cannot write a temporary file: {error}");
            self.refused(Diagnostic::new(message, "free some space in the temporary folder"))
        })?;
        self.staged.insert(identity, copy.clone());
        Ok(copy.display().to_string())
    }

    /// A file that cannot be read is left to xacro-rs, which may never load it.
    fn check_yaml(&mut self, path: &str) -> Result<String, Failure> {
        let fault = self.sources.text(path.as_ref()).ok().and_then(|it| misreadings::in_yaml(&it));
        fault.map_or(Ok(String::new()), |fault| Err(Failure::Unable(fault.in_file(path))))
    }

    fn find(&mut self, package: &str) -> Result<String, Failure> {
        // A `xacro` that knows its ROS may still find it.
        let folder = self.sources.find(package).map_err(|it| Failure::Unable(self.here(it)))?;
        Ok(folder.display().to_string())
    }
}

fn is_lazy(property: &Element) -> bool {
    property.get("scope").is_none() && property.get("value").is_some_and(|it| it.contains("${"))
}

/// A global property is evaluated at once, and leaves nothing in the output.
fn hook(call: &str) -> Element {
    Element::new("xacro:property")
        .with("name", "harness_at")
        .with("value", call)
        .with("scope", "global")
}

/// Starts the relative paths in `load_yaml('...')` from a file's folder, as ROS's xacro does.
fn anchor_yaml_paths(text: &str, folder: &Path) -> String {
    const CALL: &str = "load_yaml('";
    let mut pieces = text.split(CALL);
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |anchored, rest| {
        let folder = if rest.starts_with('$') { Path::new("") } else { folder };
        format!("{anchored}{CALL}{}", folder.join(rest).display())
    })
}

/// The meter, as xacro-rs calls it.
pub(super) struct Hooks(pub Rc<RefCell<Meter>>);

impl ExtensionHandler for Hooks {
    fn resolve(&self, command: &str, arguments: &str) -> Result<Option<String>, Box<dyn Error>> {
        let mut meter = self.0.borrow_mut();
        let resolved = match command {
            "harness_at" => meter.reach(arguments),
            "harness_include" => meter.include(arguments),
            "harness_yaml" => meter.check_yaml(arguments),
            "harness_return" => {
                meter.depth = meter.depth.saturating_sub(1);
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
