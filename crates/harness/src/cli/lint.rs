//! `harness lint`: what is wrong or doubtful in a robot's file itself.

use std::sync::Arc;

use analytic::ReferenceError;
use analytic::multibody::Dynamics;
use model::{BodyTree, Diagnostic, Urdf};
use rayon::prelude::*;
use results::ExitCode;

use super::check::RobotArgs;
use crate::context::Context;
use crate::failure::Failure;
use crate::judge::STABILITY_LIMIT;
use crate::motions::{self, CheckSettings};
use crate::{console, prepare};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    robots: RobotArgs,
    /// Exit with code 1 if there is any warning
    #[arg(long)]
    strict: bool,
}

/// What is doubtful in one file, and what makes it unusable.
#[derive(Default)]
struct Findings {
    warnings: Vec<Diagnostic>,
    error: Option<Diagnostic>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let items = args.robots.items(&context.project, None)?;
    let files = items.par_iter().filter_map(|item| item.file.as_ref().zip(item.check.as_ref()));
    let findings: Vec<Findings> = files
        .map(|(file, settings)| match prepare::read_robot(file, settings) {
            Ok(urdf) => lint(&urdf, settings),
            Err(error) => Findings { error: Some(error), ..Findings::default() },
        })
        .collect();
    let mut code = ExitCode::Passed;
    for Findings { warnings, error } in findings {
        warnings.iter().for_each(console::warning);
        error.iter().for_each(console::error);
        code = code.max(match error {
            Some(_) => ExitCode::BadInput,
            None if args.strict && !warnings.is_empty() => ExitCode::Failed,
            None => ExitCode::Passed,
        });
    }
    Ok(code)
}

fn lint(urdf: &Arc<Urdf>, settings: &CheckSettings) -> Findings {
    let mut findings = Findings { warnings: model::lint(urdf), error: None };
    match damping_rate(urdf, settings) {
        Ok(rate) if rate * settings.timestep >= STABILITY_LIMIT => {
            findings.warnings.push(too_coarse(urdf, settings, rate));
        }
        Ok(_) => {}
        Err(singular) => findings.error = Some(singular),
    }
    findings
}

/// λmax(M⁻¹B) at a pose that `check` starts from, in 1/s, or why the mass matrix is singular there.
pub(super) fn damping_rate(urdf: &Arc<Urdf>, settings: &CheckSettings) -> Result<f64, Diagnostic> {
    let mut dynamics = Dynamics::new(&BodyTree::from(&urdf.robot), settings.floating_base);
    dynamics.fastest_damping_rate(&motions::released_pose(urdf, settings)).map_err(|error| {
        match error {
            ReferenceError::SingularMassMatrix { joint } => {
                prepare::singular(urdf, joint.as_deref())
            }
            other => {
                Diagnostic::new(other.to_string(), "check the sizes of the masses and the damping")
                    .in_file(&urdf.path)
            }
        }
    })
}

/// Names the joint whose damping is the stiffest by itself.
fn too_coarse(urdf: &Arc<Urdf>, settings: &CheckSettings, rate: f64) -> Diagnostic {
    let tree = BodyTree::from(&urdf.robot);
    let pose = motions::released_pose(urdf, settings);
    let mass_matrix = Dynamics::new(&tree, settings.floating_base).mass_matrix(&pose);
    let inertias = mass_matrix.diagonal();
    let joints =
        urdf.robot.moving_joints().zip(&inertias.as_slice()[inertias.len() - tree.joints.len()..]);
    let stiffest = joints.max_by(|a, b| (a.0.damping / a.1).total_cmp(&(b.0.damping / b.1)));
    let joint = stiffest.map(|(joint, _)| joint);
    Diagnostic::new(
        format!(
            "a step of {} s is too coarse for this model: damping, most of all on joint `{}`, stops \
             a motion within {:.1e} s, so an engine that treats it explicitly diverges",
            settings.timestep,
            joint.map_or("", |joint| &joint.name),
            1.0 / rate
        ),
        format!(
            "use a timestep under {:.1e} s, or check that the damping and the inertia are meant",
            STABILITY_LIMIT / rate
        ),
    )
    .in_file(&urdf.path)
    .at_line(joint.and_then(|joint| joint.line))
}
