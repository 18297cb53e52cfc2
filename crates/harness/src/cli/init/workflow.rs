//! The GitHub Actions workflow of a new project. It uses no secret and no repository variable,
//! since a pull request from a fork gets neither.

use std::fs;
use std::path::{Path, PathBuf};

use backend::EngineSpec;
use process_backend::Requirements;

use super::inventory::Inventory;
use super::quoted;
use super::source::Source;
use crate::inputs::slashed;
use crate::{project, repository};

const TEMPLATE: &str = include_str!("workflow.yml");
const FOLDER: &str = ".github/workflows";

/// Every engine has builds for it.
const PYTHON: &str = "3.11";

pub(super) struct Workflow {
    /// Absolute.
    pub(super) file: PathBuf,
    pub(super) text: String,
    /// What the user must still see to.
    pub(super) cautions: Vec<String>,
}

impl Workflow {
    /// `folder` is the project's, absolute.
    pub(super) fn new(
        folder: &Path,
        inventory: &Inventory,
        engines: &[EngineSpec],
        source: Option<Source>,
    ) -> Self {
        let repository = repository::root_above(folder);
        let root = repository.as_deref().unwrap_or(folder);
        let inside = folder.strip_prefix(root).unwrap_or(folder);
        let (file, title) = file_and_title(root, inside);
        let mut steps = Steps::default();
        if inventory.has_xacro {
            steps.run("harness engines install xacro");
        }
        let in_ci: Vec<_> = engines.iter().map(|spec| steps.provide(spec, folder)).collect();
        let mut gate = vec!["harness".into(), "--config".into(), project::FILE_NAME.to_owned()];
        if in_ci != engines {
            gate.extend(in_ci.iter().flat_map(|spec| ["--engine".into(), spec.to_string()]));
        }
        let submodules = "\n        with:\n          submodules: recursive";
        let text = filled(&[
            ("title", scalar(&title)),
            ("folder", scalar(&slashed(inside))),
            ("url", quoted(source.as_ref().map_or("", |it| &it.url))),
            ("commit", quoted(source.as_ref().and_then(|it| it.commit.as_deref()).unwrap_or(""))),
            ("checkout", if root.join(".gitmodules").exists() { submodules } else { "" }.into()),
            ("python", quoted(steps.python.as_deref().unwrap_or(PYTHON))),
            ("file", file.clone()),
            ("installs", steps.lines.concat()),
            ("gate", scalar(&shell_words::join(gate))),
            ("reports", scalar(&slashed(&inside.join("reports")))),
        ]);
        let mut cautions = steps.cautions;
        cautions.extend(source.is_none().then(|| {
            format!(
                "the workflow cannot install the harness yet, since this program does not know \
                 where it came from\n  fix: in {file}, set HARNESS_GIT_URL to its git URL"
            )
        }));
        cautions.extend(repository.is_none().then(|| {
            "this folder is in no git repository, so it is taken for the root of one\n  \
             fix: if it is not, remove the workflow and run `harness init` again in the repository"
                .into()
        }));
        cautions.extend(inventory.included.iter().find(|it| !it.starts_with(root)).map(
            |outside| {
                format!(
                    "a robot includes {}, which a clone of this repository lacks\n  fix: add its \
                 repository as a submodule, or clone it beside this one in a step of the workflow",
                    outside.display()
                )
            },
        ));
        Self { file: root.join(file), text, cautions }
    }
}

/// A second project in one repository gets a workflow of its own.
fn file_and_title(root: &Path, inside: &Path) -> (String, String) {
    let (first, folder) = (format!("{FOLDER}/physics.yml"), slashed(inside));
    let existing = fs::read_to_string(root.join(&first)).unwrap_or_default();
    let mut keys = existing.lines().filter_map(|it| it.trim().strip_prefix("working-directory: "));
    if existing.is_empty() || keys.next().unwrap_or(".") == scalar(&folder) {
        return (first, "Physics".into());
    }
    let words = folder.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = Some(words.collect::<Vec<_>>().join("-")).filter(|name| !name.is_empty());
    let name = name.unwrap_or("root".into());
    (format!("{FOLDER}/physics-{name}.yml"), format!("Physics of {name}"))
}

/// In one pass, so that no value is taken for a placeholder.
fn filled(values: &[(&str, String)]) -> String {
    let mut pieces = TEMPLATE.split('<');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let (key, rest) = piece.split_once('>').expect("each placeholder is closed");
        text + &values.iter().find(|it| it.0 == key).expect("each placeholder has a value").1 + rest
    })
}

/// A text in YAML, in quotes only where it needs them. GitHub would evaluate `${{` even there.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '.')
        && (text.contains([' ', '/']) || [".", "Physics", "reports"].contains(&text))
        && !text.ends_with(' ')
        && text.chars().all(|it| it.is_ascii_alphanumeric() || " ./-_".contains(it));
    if is_plain { text.into() } else { quoted(&text.replace("${{", "${{ '${{' }}")) }
}

/// The steps that put the engines on the runner.
#[derive(Default)]
struct Steps {
    lines: Vec<String>,
    /// The version of the first Python that the user names.
    python: Option<String>,
    cautions: Vec<String>,
}

impl Steps {
    fn add(&mut self, step: String) {
        if !self.lines.contains(&step) {
            self.lines.push(step);
        }
    }

    fn run(&mut self, command: &str) {
        self.add(format!("      - run: {}\n", scalar(command)));
    }

    /// Installs an engine, and gives the spec that reaches it on the runner.
    fn provide(&mut self, spec: &EngineSpec, folder: &Path) -> EngineSpec {
        let (name, own) = (&spec.name, spec.options.get("python"));
        let program = own.map(|it| if it.contains('/') { folder.join(it) } else { it.into() });
        let mut in_ci = spec.clone();
        let Some(needs) = Requirements::of(name, program.as_deref()) else { return in_ci };
        let Some(own) = own.filter(|_| !needs.conda) else {
            if needs.conda {
                let action = "mamba-org/setup-micromamba@v2";
                self.add(format!(
                    "      - uses: {action}\n        with:\n          init-shell: none\n"
                ));
            }
            self.run(&format!("harness engines install {name}"));
            self.cautions.extend(own.map(|_| {
                format!(
                    "your own {name} cannot be installed with pip, so the workflow runs the \
                     harness's own version of it\n  fix: to gate on yours, install it there"
                )
            }));
            in_ci.options.pairs.retain(|(key, _)| key != "python");
            return in_ci;
        };
        self.python = self.python.take().or(needs.python.clone());
        if needs.python.is_none() {
            self.cautions.push(format!(
                "`{own}` does not have {name}, so the workflow installs the harness's own version \
                 of it there\n  fix: put your version into the workflow's `pip install`"
            ));
        }
        let in_repository = own.rsplit_once("/bin/python").filter(|_| Path::new(own).is_relative());
        let environment = match in_repository {
            Some((environment, _)) => environment.to_owned(),
            None => format!(".venv-{name}"),
        };
        let python = in_repository.map_or(format!("{environment}/bin/python"), |_| own.into());
        self.run(&shell_words::join(["python3", "-m", "venv", &environment]));
        let pip = [&python, "-m", "pip", "install"].into_iter();
        self.run(&shell_words::join(pip.chain(needs.packages.iter().map(String::as_str))));
        let named = in_ci.options.pairs.iter_mut().filter(|(key, _)| key == "python");
        named.for_each(|(_, value)| value.clone_from(&python));
        in_ci
    }
}
