//! `harness init`: a `harness.toml` and a CI workflow for the robots in a folder.

use std::path::{Path, PathBuf};

use backend::EngineSpec;
use model::{Diagnostic, Feature, RobotFile};
use results::ExitCode;

use super::run::DEFAULT_ENGINES;
use crate::context::Context;
use crate::failure::Failure;
use crate::inputs::{self, slashed};
use crate::item::RobotOptions;
use crate::{console, project};

const WORKFLOW_FILE: &str = ".github/workflows/physics.yml";
const WORKFLOW: &str = include_str!("workflow.yml");

/// What the workflow installs from, unless `--from` says.
const SOURCE_VARIABLE: &str = "${{ vars.HARNESS_GIT_URL }}";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The project's folder, where robots are looked for
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// An engine for the project, as NAME[:OPTION,...]; give it once for each [default: rapier]
    #[arg(long = "engine", short, value_name = "SPEC")]
    engines: Vec<EngineSpec>,
    /// The git URL that the workflow installs the harness from [default: the repository variable
    /// HARNESS_GIT_URL]
    #[arg(long, value_name = "URL")]
    from: Option<String>,
}

/// The robots of a folder, by their paths from it.
#[derive(Default)]
struct Inventory {
    fixed: Vec<PathBuf>,
    floating: Vec<PathBuf>,
    unusable: Vec<PathBuf>,
    /// Whether any of them has mimic joints.
    mimics: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let engines = context.specs(&args.engines, DEFAULT_ENGINES)?;
    let inventory = Inventory::of(&args.folder)?;
    let mimic = !inventory.mimics || all_have_mimic(&engines, context)?;
    let text = project_file(&inventory, &engines, mimic);
    let project = create(&args.folder.join(project::FILE_NAME), &text)?;
    let workflow =
        create(&args.folder.join(WORKFLOW_FILE), &workflow(&engines, args.from.as_deref()))?;
    if workflow && args.from.is_none() {
        console::note(
            "set the repository variable HARNESS_GIT_URL to where CI can clone the harness",
        );
    }
    if !project && !workflow {
        let fix = "edit them, or remove them first";
        return Err(Failure::usage("both files exist, so nothing was written", fix));
    }
    console::note(
        "next: run `harness`, read the report, accept it with `harness bless`, and commit",
    );
    Ok(ExitCode::Passed)
}

impl Inventory {
    fn of(folder: &Path) -> Result<Self, Diagnostic> {
        let mut inventory = Self::default();
        let robots = inputs::robots(&[folder.into()], &RobotOptions::default())?;
        for file in robots.into_iter().filter_map(|item| item.file) {
            let list = match checkable(&file) {
                Ok(RobotFile { mechanism, .. }) => {
                    inventory.mimics |= mechanism.has(Feature::Mimic);
                    let floats = mechanism.coordinates().floating_base();
                    if floats { &mut inventory.floating } else { &mut inventory.fixed }
                }
                Err(reason) => {
                    console::warning(format!("left out: {reason}"));
                    &mut inventory.unusable
                }
            };
            list.push(file.strip_prefix(folder).unwrap_or(&file).into());
        }
        if inventory.fixed.is_empty() && inventory.floating.is_empty() {
            let fix = "mend one of the files above, and run `harness init` again";
            return Err(Diagnostic::new("no robot here can be checked", fix).in_file(folder));
        }
        inventory.name_by_path_if_needed();
        Ok(inventory)
    }

    /// Files of one name in two folders can only be told apart from a folder above both.
    fn name_by_path_if_needed(&mut self) {
        let mut stems: Vec<_> =
            self.fixed.iter().chain(&self.floating).map(|file| file.file_stem()).collect();
        stems.sort();
        if stems.windows(2).any(|pair| pair[0] == pair[1]) {
            console::note(
                "robots share a file name, so the whole folder is listed and their paths name them",
            );
            self.fixed = vec![".".into()];
        }
    }
}

/// A robot, on a free base if it needs one in order to move at all, or why it cannot be checked.
fn checkable(file: &Path) -> Result<RobotFile, Diagnostic> {
    let robot = RobotOptions::default().read(file)?.enforcing(&[Feature::Mimic])?;
    let floats =
        robot.mechanism.joints().is_empty() || robot.mechanism.coordinates().floating_base();
    let robot = robot.with_floating_base(floats);
    judge::stiffness_warning(&robot, &RobotOptions::default().settings_for(&robot)).map(|_| robot)
}

/// An engine that lacks mimic joints could not be checked on those robots at all. One that is not
/// installed yet cannot be asked.
fn all_have_mimic(engines: &[EngineSpec], context: &Context) -> Result<bool, Failure> {
    let mut lacking = context.contenders(engines)?;
    lacking
        .retain(|it| it.engine.as_ref().is_ok_and(|it| !it.features().contains(&Feature::Mimic)));
    for contender in &lacking {
        console::warning(format!(
            "`{}` has no mimic joints, so this project lets them move independently\n  \
             fix: choose engines that have them, and turn on `enforce` in harness.toml",
            contender.spec
        ));
    }
    Ok(lacking.is_empty())
}

fn project_file(inventory: &Inventory, engines: &[EngineSpec], mimic: bool) -> String {
    let lines = |files: &[PathBuf], prefix: &str| -> String {
        files.iter().map(|file| format!("    {prefix}{},\n", quoted(&slashed(file)))).collect()
    };
    let engines: Vec<String> = engines.iter().map(|spec| quoted(&spec.to_string())).collect();
    format!(
        "# What plain `harness` runs. Paths are relative to this file.\n\
         format = {format}\n\n\
         # `harness engines` lists them. NAME:stock is an engine's own importer and defaults.\n\
         engines = [{engines}]\n\n\
         # Checked on a fixed base. `harness lint` says what is wrong with any that is left out.\n\
         robots = [\n{fixed}{unusable}]\n\n\
         # Checked on a free base: move legged and flying robots here.\n\
         floating_robots = [\n{floating}]\n\n\
         # Scenario files, and folders of them.\n\
         scenarios = []\n\n\
         # Written by `harness bless`. Commit it.\n\
         baseline = \"harness-baseline.json\"\n\n\
         [check]\n\
         # What the robots' files declare and is to act. `harness check --help` lists the choices.\n\
         {off}enforce = [\"mimic\"]\n",
        off = if mimic { "" } else { "# " },
        format = project::FORMAT,
        engines = engines.join(", "),
        fixed = lines(&inventory.fixed, ""),
        unusable = lines(&inventory.unusable, "# "),
        floating = lines(&inventory.floating, ""),
    )
}

/// JSON's strings are also TOML's and YAML's, and never span lines.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

fn workflow(engines: &[EngineSpec], source: Option<&str>) -> String {
    let bundled = process_backend::bundled();
    let names = bundled.iter().map(|backend| backend.name());
    let wanted = names.filter(|name| engines.iter().any(|spec| spec.name == *name));
    let installs: String =
        wanted.map(|name| format!("      - run: harness engines install {name}\n")).collect();
    WORKFLOW
        .replace("      # engines\n", &installs)
        .replace("SOURCE_URL", &quoted(source.unwrap_or(SOURCE_VARIABLE)))
}

/// Writes a whole file unless one is there, and says whether it did.
fn create(path: &Path, text: &str) -> Result<bool, Failure> {
    if path.symlink_metadata().is_ok() {
        console::warning(format!("{} exists, and is left as it is", slashed(path)));
        return Ok(false);
    }
    report::write_atomically(path, text)?;
    console::print(format!("wrote {}\n", report::inert(slashed(path)))).map(|()| true)
}
