//! `harness check`: judges engines on robots that come without a scenario.

use std::path::PathBuf;

use model::{Diagnostic, Feature};
use results::ExitCode;

use super::judging::{self, JudgingArgs, Picked};
use crate::context::Context;
use crate::failure::Failure;
use crate::features::{self, Gains};
use crate::inputs;
use crate::item::{Item, RobotOptions};
use crate::project::Project;

/// The engine at its best, and as a user gets it by loading the file.
const DEFAULT_ENGINES: &[&str] = &["rapier", "rapier:stock"];

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    robots: RobotArgs,
    /// Chooses the states and the motions [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Give every joint that follows no other a servo with these gains, in N·m/rad and N·m·s/rad
    #[arg(long, value_name = "KP,KD", allow_hyphen_values = true)]
    servo: Option<Gains>,
    #[command(flatten)]
    judging: JudgingArgs,
}

/// Which robots, and how they are to be simulated.
#[derive(clap::Args)]
pub(super) struct RobotArgs {
    /// URDF or xacro files, or folders of them [default: the robots that harness.toml lists]
    #[arg(value_name = "URDF or FOLDER")]
    paths: Vec<PathBuf>,
    /// The engines' step, in seconds [default: 0.001]
    #[arg(long, value_name = "SECONDS", value_parser = timestep, allow_negative_numbers = true)]
    timestep: Option<f64>,
    /// Leave the root link free, as for a legged or flying robot
    #[arg(long)]
    floating_base: bool,
    /// An argument for xacro files; give it once for each
    #[arg(long = "xacro-arg", value_name = "NAME=VALUE", value_parser = xacro_arg)]
    xacro_args: Vec<(String, String)>,
    /// Make what the file declares of these act: mimic, effort-limits, speed-limits,
    /// position-limits, armature, springs, gravity-compensation [default: as harness.toml says]
    #[arg(long, value_name = "FEATURE,...", value_delimiter = ',', value_parser = features::enforceable)]
    enforce: Vec<Feature>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let pick = || {
        let items = args.robots.items(&context.project, args.seed, args.servo)?;
        Ok(Picked { items, whole_project: false, default_engines: DEFAULT_ENGINES })
    };
    judging::judge(pick, &args.judging, context)
}

impl RobotArgs {
    pub(super) fn items(
        self,
        project: &Project,
        seed: Option<u64>,
        servo: Option<Gains>,
    ) -> Result<Vec<Item>, Failure> {
        let mut xacro_args = project.check.xacro_args.clone();
        xacro_args.retain(|(name, _)| self.xacro_args.iter().all(|(given, _)| given != name));
        xacro_args.extend(self.xacro_args);
        let mut settings = project.check.settings.clone();
        settings.timestep = self.timestep.unwrap_or(settings.timestep);
        settings.seed = seed.unwrap_or(settings.seed);
        let enforce =
            if self.enforce.is_empty() { project.check.enforce.clone() } else { self.enforce };
        let floating_base = self.floating_base;
        let settings = RobotOptions { settings, floating_base, xacro_args, enforce, servo };
        let items = match self.paths.as_slice() {
            [] => project_robots(project, &settings)?,
            paths => inputs::robots(paths, &settings)?,
        };
        if items.is_empty() {
            let fix = "give a URDF file or a folder, or list them as `robots` in harness.toml";
            return Err(Failure::usage("no robot is selected", fix));
        }
        Ok(items)
    }
}

pub(super) fn project_robots(
    project: &Project,
    settings: &RobotOptions,
) -> Result<Vec<Item>, Diagnostic> {
    let floating = RobotOptions { floating_base: true, ..settings.clone() };
    let mut items = inputs::robots(&project.robots, settings)?;
    let free = inputs::robots(&project.floating_robots, &floating)?;
    // A folder of robots may hold a few that float.
    items.retain(|item| free.iter().all(|free| free.file != item.file));
    items.extend(free);
    Ok(items)
}

fn timestep(text: &str) -> Result<f64, &'static str> {
    RobotOptions::timestep(text.parse().unwrap_or(f64::NAN))
}

/// ROS writes `name:=value`, so that is taken too.
fn xacro_arg(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.trim_end_matches(':').into(), value.into()))
}
