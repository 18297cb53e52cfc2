//! `harness check`: judges engines on robots that come without a scenario.

use std::path::PathBuf;

use model::Feature;
use model::scenario::Tolerance;
use results::ExitCode;
use results::record::ProjectList;

use super::judging::{self, JudgingArgs, Picked};
use crate::context::Context;
use crate::failure::Failure;
use crate::features::{self, Gains};
use crate::inputs;
use crate::item::{Item, RobotOptions};
use crate::project::{ListedRobot, Project};

/// The engine at its best, and as a user gets it by loading the file.
const DEFAULT_ENGINES: &[&str] = &["rapier", "rapier:stock"];

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    robots: RobotArgs,
    /// The random seed for the start poses and the motions [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Give every joint but the mimic joints a PD servo with these gains, in N·m/rad and N·m·s/rad
    #[arg(long, value_name = "KP,KD", allow_hyphen_values = true)]
    servo: Option<Gains>,
    /// The engine's model may differ from the file by this share, and pass with a note [default:
    /// 1e-4 for a stock engine, and otherwise round-off]
    #[arg(long, value_name = "SHARE", value_parser = model_tolerance, allow_hyphen_values = true)]
    model_tolerance: Option<f64>,
    #[command(flatten)]
    judging: JudgingArgs,
}

/// Which robots, and how they are to be simulated.
#[derive(clap::Args)]
pub(super) struct RobotArgs {
    /// URDF, xacro, MJCF or SDF files, folders of them, or names from harness.toml [default: the
    /// robots that harness.toml lists]
    #[arg(value_name = "FILE or FOLDER")]
    paths: Vec<PathBuf>,
    /// The engines' step, in seconds [default: the file's own, or 0.001]
    #[arg(long, value_name = "SECONDS", value_parser = timestep, allow_negative_numbers = true)]
    timestep: Option<f64>,
    /// Leave the root link free, as for a legged or flying robot
    #[arg(long)]
    floating_base: bool,
    /// Fix the root link at the world's origin, though the file leaves it free
    #[arg(long, conflicts_with = "floating_base")]
    fixed_base: bool,
    /// Which model to take from a world, or which tree of bodies from a scene
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    #[command(flatten)]
    xacro: XacroArgs,
    /// Also simulate these parts of a URDF: mimic, effort-limits, speed-limits,
    /// position-limits, armature, springs, gravity-compensation [default: as harness.toml says]
    #[arg(long, value_name = "FEATURE,...", value_delimiter = ',', value_parser = features::enforceable)]
    enforce: Vec<Feature>,
}

#[derive(clap::Args)]
pub(super) struct XacroArgs {
    /// An argument for xacro files; give it once for each
    #[arg(long = "xacro-arg", value_name = "NAME=VALUE", value_parser = xacro_arg)]
    pub(super) given: Vec<(String, String)>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let pick = || {
        let mut defaults = RobotOptions { servo: args.servo, ..context.project.check.clone() };
        defaults.settings.seed = args.seed.unwrap_or(defaults.settings.seed);
        defaults.settings.tolerance.model = args.model_tolerance;
        let whole_lists: &[_] =
            if args.robots.paths.is_empty() { &[ProjectList::Robots] } else { &[] };
        let items = args.robots.items(&context.project, &defaults)?;
        Ok(Picked { items, pairs: Vec::new(), whole_lists, default_engines: DEFAULT_ENGINES })
    };
    judging::judge(pick, &args.judging, context)
}

impl RobotArgs {
    pub(super) fn items(
        &self,
        project: &Project,
        defaults: &RobotOptions,
    ) -> Result<Vec<Item>, Failure> {
        let overrule = |options| self.over(options);
        let mut items = Vec::new();
        if self.paths.is_empty() {
            // A robot that the project lists as floating stays so.
            let mut defaults = defaults.clone();
            defaults.floating_base = self.base().or(defaults.floating_base);
            let keeping_base = |it: RobotOptions| RobotOptions {
                floating_base: it.floating_base,
                ..self.over(it)
            };
            items = inputs::listed_robots(&project.robots, &defaults, keeping_base)?;
        }
        for path in &self.paths {
            let is_it =
                |it: &&ListedRobot| it.name.as_ref().is_some_and(|it| path.as_os_str() == &**it);
            items.extend(match project.robots.iter().find(is_it) {
                Some(entry) => inputs::listed_robots([entry], defaults, overrule)?,
                None => inputs::robots(path, &self.over(defaults.clone()))?,
            });
        }
        inputs::tell_formats_apart(&mut items);
        if items.is_empty() {
            let fix = "give a robot file or a folder, or list them as `robots` in harness.toml";
            return Err(Failure::usage("no robot is selected", fix));
        }
        Ok(items)
    }

    fn base(&self) -> Option<bool> {
        (self.floating_base || self.fixed_base).then_some(self.floating_base)
    }

    fn over(&self, mut options: RobotOptions) -> RobotOptions {
        options.set_xacro_args(&self.xacro.given);
        options.reading.model = self.model.clone().or(options.reading.model);
        options.timestep = self.timestep.or(options.timestep);
        options.floating_base = self.base().or(options.floating_base);
        if !self.enforce.is_empty() {
            options.enforce.clone_from(&self.enforce);
        }
        options
    }
}

fn timestep(text: &str) -> Result<f64, &'static str> {
    RobotOptions::timestep(text.parse().unwrap_or(f64::NAN))
}

fn model_tolerance(text: &str) -> Result<f64, &'static str> {
    Tolerance::checked_model(text.parse().unwrap_or(f64::NAN))
}

/// ROS writes `name:=value`, so that is taken too.
fn xacro_arg(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.trim_end_matches(':').into(), value.into()))
}
