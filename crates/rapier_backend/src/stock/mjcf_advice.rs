//! What a user of `rapier3d-mjcf` should do, in place of the advice that is about URDF.

use backend::{Advice, Cause};

use crate::settings::Settings;

/// What `fix=CAUSE` does, in the words of Rapier's API.
const REMEDIES: [(Cause, &str); 9] = [
    (
        Cause::Damping,
        "Rapier keeps its own 0.1 of damping on each angular freedom for which the file has none, \
         a free base's too. Set those entries of `multibody.damping_mut()` to 0.",
    ),
    (
        Cause::Friction,
        "So that friction sticks, set `link.joint.data.softness.natural_frequency = 1e30` and \
         `parameters.num_internal_pgs_iterations = 200`.",
    ),
    (
        Cause::Inertia,
        "Give each body its mass with `body.set_additional_mass_properties`, and import with \
         `options.create_colliders_from_collision_shapes = false`.",
    ),
    (
        Cause::Kinematics,
        "A free multibody turns about its root's origin as if that were the centre of mass. Move \
         the root body's frame there.",
    ),
    (Cause::Armature, "For each joint set `multibody.armature_mut()[dof] = armature`."),
    (
        Cause::Spring,
        "For each joint call `link.joint.set_spring(axis, stiffness, springref - ref)`.",
    ),
    (
        Cause::Servo,
        "Rapier's importer ignores the `gear` of a servo, and counts its target from the joint's \
         `ref`. Set the joint's motor yourself, with `link.joint.data.set_motor`.",
    ),
    (
        Cause::Effort,
        "Rapier's importer ignores `ctrlrange`, and takes `forcerange` without the `gear`. Set the \
         joint's motor yourself, and limit it with `link.joint.data.set_motor_max_force`.",
    ),
    (
        Cause::Coupling,
        "Rapier's importer swaps the two joints of an equality, and ties the joints of each fixed \
         tendon together. Call `robot.joint_couplings.clear()` before you insert the robot, and \
         `multibody.add_dof_coupling` for each equality.",
    ),
];

const TENDON: &str = "Rapier's importer ties the joints of each fixed tendon together, and gives \
    a tendon's actuator to the first of them. To untie them, add the option `fix=coupling`.";

pub(super) fn advice(settings: &Settings, has_tendons: bool) -> Vec<Advice> {
    let untried = REMEDIES.iter().filter(|(cause, _)| !settings.fixes(*cause));
    let untried = untried.map(|&(cause, text)| {
        Advice::new(cause, format!("{text} To try it, add the option `fix={cause}`."))
    });
    let tendon = has_tendons && !settings.fixes(Cause::Coupling);
    untried.chain(tendon.then(|| Advice::new(Cause::Unexplained, TENDON))).collect()
}
