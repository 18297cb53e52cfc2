//! Which features each profile has, and which of them the backend sets itself.

use backend::{Cause, EngineError};
use model::mechanism::Joint;
use model::{Feature, RobotFile};

use crate::settings::{Joints, Settings};

/// Stock lists them all, since what the file declares is left to the importer.
pub(crate) fn listed(settings: &Settings) -> Vec<Feature> {
    let has = |feature: &Feature| settings.stock || has(*feature, settings.joints);
    Feature::ALL.iter().copied().filter(has).collect()
}

fn has(feature: Feature, joints: Joints) -> bool {
    match feature {
        Feature::GravityCompensation => true,
        // An impulse joint has a motor and limits too, but they wrap angles.
        Feature::Armature
        | Feature::Springs
        | Feature::Servos
        | Feature::EffortLimits
        | Feature::Mimic
        | Feature::PositionLimits => joints == Joints::Multibody,
        _ => false,
    }
}

/// The joints with what a user of the importer sets by hand: whatever the file does not say, and
/// whatever a `fix` restores.
pub(crate) fn set_by_hand(
    robot: &RobotFile,
    settings: &Settings,
) -> Result<Vec<Joint>, EngineError> {
    let mut joints = robot.joints_beyond_text();
    for (joint, whole) in joints.iter_mut().zip(robot.mechanism.joints()) {
        if settings.fixes(Cause::Armature) {
            joint.armature = whole.armature;
        }
        if settings.fixes(Cause::Spring) {
            (joint.stiffness, joint.spring_position) = (whole.stiffness, whole.spring_position);
        }
        if settings.fixes(Cause::Effort) {
            joint.effort_clamp = whole.effort_clamp;
        }
        if settings.fixes(Cause::Coupling) {
            joint.coupling = whole.coupling;
        }
        check_can_hold(joint, settings.joints)?;
    }
    Ok(joints)
}

fn check_can_hold(joint: &Joint, kind: Joints) -> Result<(), EngineError> {
    match Feature::ALL.iter().find(|&&feature| feature.is_on(joint) && !has(feature, kind)) {
        None => Ok(()),
        Some(feature) => Err(EngineError::Unsupported(format!(
            "joint `{}` needs `{feature}`, which this kind of Rapier joint does not have; to \
             leave that out of both sides, add `--without {feature}`",
            joint.name
        ))),
    }
}
