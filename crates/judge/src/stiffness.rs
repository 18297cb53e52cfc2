//! Whether a step suits a robot's damping.

use analytic::ReferenceError;
use analytic::multibody::Dynamics;
use model::{Diagnostic, RobotFile};

use crate::Settings;
use crate::dice::Dice;
use crate::error_bound::DampingRate;
use crate::refusal::{check_size, singular};

/// A warning if the step is too coarse for a robot's damping, at a pose that `check` starts from.
/// It names the joint whose damping is the stiffest by itself.
///
/// # Errors
/// If the robot is too large, or its mass matrix is singular there.
pub fn stiffness_warning(
    robot: &RobotFile,
    settings: &Settings,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let mechanism = &robot.mechanism;
    check_size(mechanism)?;
    let (mut dynamics, pose) =
        (Dynamics::of(mechanism), Dice { mechanism, seed: settings.seed }.pose("released"));
    let fix = "check the sizes of the masses and the damping";
    let rate = DampingRate(dynamics.fastest_damping_rate(&pose).map_err(|error| match error {
        ReferenceError::SingularMassMatrix { joint } => singular(mechanism, joint.as_deref()),
        other => Diagnostic::new(other.to_string(), fix).in_file(&robot.path),
    })?);
    if !rate.is_stiff_at(settings.timestep) {
        return Ok(None);
    }
    let inertias = dynamics.mass_matrix(&pose).diagonal();
    let joints =
        mechanism.joints().iter().zip(&inertias.as_slice()[pose.coordinates().joint_dofs()]);
    let stiffest = joints.max_by(|a, b| (a.0.damping / a.1).total_cmp(&(b.0.damping / b.1)));
    Ok(stiffest.map(|(joint, _)| {
        let message = format!(
            "a step of {} s is too coarse for this model: damping, most of all on joint `{}`, stops \
             a motion within {:.1e} s, so an engine that treats it explicitly diverges",
            settings.timestep, joint.name, 1.0 / rate.0
        );
        let fix = "or check that the damping and the inertia are meant";
        joint.source.fault(message, format!("use a timestep under {:.1e} s, {fix}", rate.stable_step()))
    }))
}
