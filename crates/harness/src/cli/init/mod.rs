//! `harness init`: a `harness.toml` and a CI workflow for the robots in a folder.

mod inventory;
mod origin;
mod source;
mod workflow;

use std::path::{Path, PathBuf};

use backend::EngineSpec;
use model::Feature;
use results::ExitCode;

use super::check::XacroArgs;
use super::run::DEFAULT_ENGINES;
use crate::context::Context;
use crate::failure::Failure;
use crate::inputs::slashed;
use crate::item::{real, without_detours};
use crate::{console, project, repository};
use inventory::{Found, Inventory};
use source::Source;
use workflow::Workflow;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The project's folder, where robots are looked for
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// An engine for the project, as NAME[:OPTION,...]; give it once for each [default: rapier]
    #[arg(long = "engine", short, value_name = "SPEC")]
    engines: Vec<EngineSpec>,
    #[command(flatten)]
    xacro: XacroArgs,
    /// The git URL that the workflow installs the harness from, with #COMMIT to pin it [default:
    /// where this program came from]
    #[arg(long, value_name = "URL")]
    from: Option<String>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let asked = context.specs(&args.engines, DEFAULT_ENGINES)?;
    let inventory = Inventory::of(&args.folder, &args.xacro.given)?;
    let mimic = !inventory.mimics || all_have_mimic(&asked, context)?;
    let folder = real(&args.folder);
    let engines: Vec<_> = asked.iter().map(|spec| seen_from(&folder, spec)).collect();
    let text = project_file(&inventory, &engines, mimic);
    let wrote_project = create(&args.folder.join(project::FILE_NAME), &text)?;
    let source = args.from.as_deref().map(Source::parse).or_else(Source::of_this_program);
    let workflow = Workflow::new(&folder, &inventory, &engines, source);
    let wrote_workflow = create(&from_here(&workflow.file), &workflow.text)?;
    if wrote_workflow {
        workflow.cautions.iter().for_each(console::warning);
    } else if !wrote_project {
        let fix = "edit them, or remove them first";
        return Err(Failure::usage("both files exist, so nothing was written", fix));
    }
    let place = match slashed(&from_here(&folder)) {
        here if here == "." => String::new(),
        other => format!("in {other}, "),
    };
    console::note(format!(
        "next: {place}run `harness`, read the report, accept it with `harness bless`, and commit"
    ));
    Ok(ExitCode::Passed)
}

fn from_here(path: &Path) -> PathBuf {
    pathdiff::diff_paths(path, real(Path::new("."))).unwrap_or_else(|| path.into())
}

/// The spec with its paths starting at the project's folder, if they lie in its repository.
fn seen_from(folder: &Path, spec: &EngineSpec) -> EngineSpec {
    let (root, here) = (repository::root_above(folder), real(Path::new(".")));
    let mut spec = spec.clone();
    let pairs = spec.options.pairs.iter_mut();
    for (_, value) in pairs.filter(|(key, it)| key == "load" || key == "python" && it.contains('/'))
    {
        // Links are not followed: a virtual environment, or its Python, may be one.
        let path = without_detours(&here.join(&value), |_| true);
        let is_inside = path.starts_with(root.as_deref().unwrap_or(folder));
        *value =
            slashed(&pathdiff::diff_paths(&path, folder).filter(|_| is_inside).unwrap_or(path));
    }
    spec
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
    let lines = |robots: &[Found], prefix: &str| -> String {
        robots.iter().map(|robot| format!("    {prefix}{},\n", entry(robot))).collect()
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
         # The parts of a URDF to simulate besides its bodies and joints. `harness check --help` \
         lists the choices.\n\
         {off}enforce = [\"mimic\"]\n",
        off = if mimic { "" } else { "# " },
        format = project::FORMAT,
        engines = engines.join(", "),
        fixed = lines(&inventory.fixed, ""),
        unusable = lines(&inventory.unusable, "# "),
        floating = lines(&inventory.floating, ""),
    )
}

fn entry(Found { file, name, xacro_args }: &Found) -> String {
    let file = quoted(&slashed(file));
    let mut keys = Vec::from_iter(name.iter().map(|name| format!("name = {}", quoted(name))));
    if !xacro_args.is_empty() {
        let pair = |(name, value): &(String, String)| {
            let is_bare = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
            format!("{} = {}", if is_bare { name.clone() } else { quoted(name) }, quoted(value))
        };
        let pairs: Vec<_> = xacro_args.iter().map(pair).collect();
        keys.push(format!("xacro_args = {{ {} }}", pairs.join(", ")));
    }
    if keys.is_empty() { file } else { format!("{{ file = {file}, {} }}", keys.join(", ")) }
}

/// JSON's strings are also TOML's and YAML's, and never span lines.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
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
