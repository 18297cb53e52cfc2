//! The backend's options, and what a user of Rapier should write to remove each cause.

use backend::{Advice, Cause, Description, OptionHelp};
use model::{Feature, Mechanism};

use crate::settings::{Joints, REMEDIES, Settings};

pub(crate) fn describe(settings: &Settings) -> Description {
    let advised = |&cause: &Cause| Some((cause, advice(cause, settings)?));
    Description {
        version: rapier3d::VERSION.into(),
        precision: settings.precision,
        options: options(),
        advice: Cause::ALL.iter().filter_map(advised).collect(),
    }
}

/// What the importer's user should do for this robot, where the general advice does not fit.
pub(crate) fn advice_for(mechanism: &Mechanism) -> Vec<Advice> {
    let text = "Rapier's importer does not read <turnGravityOff>. For each such link, call \
                `body.set_gravity_scale(0.0, true)`.";
    let weightless = mechanism.has(Feature::GravityCompensation);
    weightless.then(|| Advice::new(Cause::Gravity, text)).into_iter().collect()
}

fn options() -> Vec<OptionHelp> {
    let option = |name: &str, values: &[&str], help: &str| OptionHelp {
        name: name.into(),
        values: values.iter().map(|&value| value.into()).collect(),
        help: help.into(),
        repeatable: false,
    };
    let fix = option("fix", &REMEDIES.map(Cause::name), "With stock: apply the advice for a cause");
    vec![
        option("precision", &["f64", "f32"], "The floating-point type; stock is f32 only"),
        option("joints", &["multibody", "impulse"], "Reduced coordinates, or constrained bodies"),
        option("substeps", &[], "Substeps in each step: 1 when matched, 4 in stock"),
        option(
            "passes",
            &[],
            "Passes of the constraint solver: 1, or 200 where a remedy needs more",
        ),
        option(
            "mounts",
            &["auto", "all", "none"],
            "Avoid a false Coriolis term, at twice the cost; auto does up to 20 joints",
        ),
        OptionHelp { repeatable: true, ..fix },
    ]
}

fn advice(cause: Cause, settings: &Settings) -> Option<String> {
    if settings.fixes(cause) || [Cause::Solver, Cause::State].contains(&cause) {
        return beyond_remedy(cause, settings.joints).map(String::from);
    }
    let Some(remedy) = remedy(cause, settings.joints) else {
        let fitted = [Cause::Armature, Cause::Spring, Cause::Coupling].contains(&cause);
        return fitted.then(|| {
            format!(
                "Only Rapier's multibody joints have rotors, springs and couplings. To try them, \
                 leave out `joints=impulse` and add the option `fix={cause}`."
            )
        });
    };
    // A tilted base and a tilted gravity move the joints alike, and have one remedy.
    let fix = if cause == Cause::Gravity { Cause::Kinematics } else { cause };
    (!settings.fixes(fix)).then(|| format!("{remedy} To try it, add the option `fix={fix}`."))
}

/// What `fix=CAUSE` does, in the words of Rapier's API.
fn remedy(cause: Cause, joints: Joints) -> Option<&'static str> {
    Some(match (cause, joints) {
        (Cause::Damping, Joints::Multibody) => {
            "Rapier gives each angular freedom of a multibody 0.1 of damping, and its importer \
             ignores <dynamics>. Call `multibody.damping_mut().fill(0.0)`, then for each joint \
             set `multibody.damping_mut()[dof] = damping`, where `dof` is its link's assembly_id."
        }
        (Cause::Damping, Joints::Impulse) => {
            "Rapier's importer ignores <dynamics>, and its stabilisation pass drains energy. For each \
             damped joint, call `joint.set_motor_model(axis, MotorModel::ForceBased)` and \
             `joint.set_motor_velocity(axis, 0.0, damping)`. Then set \
             `parameters.num_internal_stabilization_iterations = 0` and \
             `parameters.num_internal_pgs_iterations = 200`."
        }
        (Cause::Friction, Joints::Multibody) => {
            "Rapier's importer ignores <dynamics>. For each joint set \
             `multibody.frictions_mut()[dof] = friction`, where `dof` is its link's assembly_id. So \
             that it sticks, set `link.joint.data.softness.natural_frequency = 1e30` and \
             `parameters.num_internal_pgs_iterations = 200`."
        }
        (Cause::Friction, Joints::Impulse) => {
            "Rapier's importer ignores <dynamics>. Call `joint.set_motor_velocity(axis, 0.0, 1e30)` \
             and `joint.set_motor_max_force(axis, friction)`, and so that it sticks, set \
             `parameters.num_internal_pgs_iterations = 200`. If damping has taken the joint's \
             motor, do this on a second joint that locks nothing."
        }
        (Cause::Sleep, _) => {
            "Rapier freezes bodies that stay slow for half a second. For each, set \
             `*body.activation_mut() = RigidBodyActivation::cannot_sleep()`."
        }
        (Cause::Inertia, _) => {
            "Rapier's importer ignores an inertial's rpy, and `with_inertia_matrix` mistakes the \
             axes of some tensors. Rotate each tensor into its link's frame, diagonalise it with \
             nalgebra's `symmetric_eigen`, and call `body.set_additional_mass_properties(\
             MassProperties::with_principal_inertia_frame(center, mass, moments, axes), true)`. \
             Import with `options.create_colliders_from_collision_shapes = false`, since even a \
             massless collider has the tensor diagonalised again. For a very \
             thin link, add to all three moments and weld on a body that takes as much away."
        }
        (Cause::Kinematics | Cause::Gravity, _) => {
            "Rapier's importer drops the origin of a fixed joint under an empty root link: set \
             `options.squeeze_empty_fixed_links = false`. A free multibody turns about its root's origin \
             as if that were the centre of mass: move the root body's frame there."
        }
        (Cause::SpeedCap, _) => {
            "Rapier caps bodies outside a multibody at 400 m/s and an eighth of a turn a step. \
             Set `parameters.normalized_max_linear_velocity = Real::MAX`, and call \
             `body.set_allow_fast_rotation(true)` on each body."
        }
        (Cause::Timestep, _) => {
            "Rapier divides each step into substeps, 4 by default. For a true step of `dt`, set \
             `parameters.num_solver_iterations = 1`, and choose `dt` for the accuracy that you need."
        }
        (Cause::Armature, Joints::Multibody) => {
            "Rapier's importer reads no rotor inertia. For each joint set \
             `multibody.armature_mut()[dof] = rotor_inertia * gear_ratio * gear_ratio`, where \
             `dof` is its link's assembly_id."
        }
        (Cause::Spring, Joints::Multibody) => {
            "Rapier's importer reads no joint springs. Call `link.joint.set_spring(axis, \
             stiffness, rest)`, where `axis` is 3 for a hinge and 0 for a slider."
        }
        (Cause::Servo, Joints::Multibody) => {
            "Rapier's motors are `AccelerationBased` by default, which multiplies the gains by the \
             inertia about the joint. For gains in N·m/rad, call \
             `link.joint.data.set_motor_model(axis, MotorModel::ForceBased)`, and for several \
             motors set `parameters.num_internal_pgs_iterations = 200`."
        }
        (Cause::Effort, Joints::Multibody) => {
            "Rapier's importer ignores a <limit>'s effort. \
             `link.joint.data.set_motor_max_force(axis, effort_limit)` limits only the motor, not \
             torques on the bodies. Clamp those yourself, or send them through a `ForceBased` \
             motor by adding effort / stiffness to its target."
        }
        (Cause::Coupling, Joints::Multibody) => {
            "Rapier's importer ignores <mimic>. Call `multibody.add_dof_coupling` with the leader \
             as `link1`, the follower as `link2` and the multiplier as `coeff`. With several \
             constraints, raise `num_internal_pgs_iterations` and \
             `num_internal_stabilization_iterations`."
        }
        _ => return None,
    })
}

/// What is left to try when a cause is found in spite of its remedy.
fn beyond_remedy(cause: Cause, joints: Joints) -> Option<&'static str> {
    match (cause, joints) {
        (Cause::Timestep, _) => {
            Some("Lower `dt`, or raise `num_solver_iterations` (`substeps=N`).")
        }
        (Cause::State, Joints::Multibody) => Some(
            "A link's `angvel` is a step old. Read `multibody.generalized_velocity()` instead.",
        ),
        (Cause::State, Joints::Impulse) => None,
        (Cause::Solver, Joints::Multibody) => Some(
            "Rapier solves frictions, motors and couplings one at a time, in one pass by default. \
             Set `parameters.num_internal_pgs_iterations = 200`, or more (`passes=N`).",
        ),
        (_, Joints::Impulse) => Some(
            "Use multibody joints, which hold exactly. In a chain of impulse joints, it also helps \
             to raise `num_internal_pgs_iterations` (`passes=N`).",
        ),
        (Cause::Servo | Cause::Coupling, Joints::Multibody) => Some(
            "Rapier solves motors and couplings one at a time, which converges slowly where light \
             links carry heavy ones. Raise `num_internal_pgs_iterations` (`passes=N`).",
        ),
        (Cause::Armature, Joints::Multibody) => Some(
            "Set each joint's rotor inertia, times the square of its gear ratio, in \
             `multibody.armature_mut()` at its link's `assembly_id()`.",
        ),
        (Cause::Spring, Joints::Multibody) => Some(
            "Give each spring to `link.joint.set_spring`. Rapier integrates it implicitly, which \
             damps it as a damping of `dt` times the stiffness would, so lower `dt` for a stiff one.",
        ),
        (_, Joints::Multibody) => None,
    }
}
