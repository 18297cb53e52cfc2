//! The speeds, efforts and poses that a file allows its robot. Probes keep within them, since an
//! engine that enforces a declared limit is not wrong.

use model::mechanism::Joint;
use model::{Mechanism, Motion, State};

/// A slower limit is an exporter's placeholder, like 0: no robot works under it. In rad/s or m/s.
const SLOWEST_LIMIT: f64 = 0.01;
/// Probes start at no more than this share of a speed limit, so that no step takes them past it.
const SPEED_SHARE: f64 = 0.8;

/// The speeds of the fast probes, in rad/s and m/s: faster than robots move, and under the 100 at
/// which several engines end a blow-up.
const FAST_TURN: f64 = 50.0;
const FAST_SLIDE: f64 = 25.0;

/// How far out the far probes go: past two whole turns, in rad, or in m.
const FAR_TURN: f64 = 13.3;
const FAR_SLIDE: f64 = 3.0;
/// They stay this far inside a limit, in rad or m, or a twentieth of its range if that is less.
const CLEARANCE: f64 = 0.05;

/// The declared largest speed, unless it is a placeholder.
pub(crate) fn usable_speed(joint: &Joint) -> Option<f64> {
    joint.velocity_limit.filter(|&limit| limit > SLOWEST_LIMIT)
}

/// The declared largest effort, unless the joint could not even break away under it.
pub(crate) fn usable_effort(joint: &Joint) -> Option<f64> {
    joint.effort_limit.filter(|&limit| limit > 2.0 * joint.friction.max(0.0))
}

/// For each dof, the lower of a wanted speed and what the file and the engine's `caps` allow it
/// and its followers. `caps` may be empty.
pub(crate) fn allowed_speeds(
    mechanism: &Mechanism,
    wanted: impl Iterator<Item = f64>,
    caps: &[f64],
) -> Vec<f64> {
    let coordinates = mechanism.coordinates();
    let allowed = |dof: usize| {
        let limit =
            coordinates.joint_of(dof).and_then(|slot| usable_speed(&mechanism.joints()[slot]));
        // Half, since a cap may be on the length of a vector.
        let under_cap = caps.get(dof).map_or(f64::INFINITY, |cap| cap / 2.0);
        limit.map_or(under_cap, |limit| under_cap.min(SPEED_SHARE * limit))
    };
    let mut speeds: Vec<f64> = wanted.enumerate().map(|(dof, it)| it.min(allowed(dof))).collect();
    let first_joint = coordinates.joint_dofs().start;
    for (slot, coupling) in mechanism.followers() {
        let leader = &mut speeds[first_joint + coupling.leader];
        *leader = leader.min(allowed(first_joint + slot) / coupling.multiplier.abs());
    }
    speeds
}

/// The highest speed at which each dof is probed.
pub(crate) fn fast_speeds(mechanism: &Mechanism, caps: &[f64]) -> Vec<f64> {
    let first_joint = mechanism.coordinates().joint_dofs().start;
    let wanted = mechanism.motions().enumerate().map(|(dof, motion)| {
        let speed = if motion == Motion::Slide { FAST_SLIDE } else { FAST_TURN };
        // A base has three components, which make up that speed together.
        if dof < first_joint { speed / 3_f64.sqrt() } else { speed }
    });
    allowed_speeds(mechanism, wanted, caps)
}

/// The direction, 1 or −1, that a dof takes on one `side`. Neighbours go opposite ways, so that
/// their speeds do not add up along a chain.
pub(crate) fn outward(dof: usize, side: f64) -> f64 {
    if dof.is_multiple_of(2) { side } else { -side }
}

/// A state with every dof moving outward.
pub(crate) fn moving_outward(
    mechanism: &Mechanism,
    pose: &State,
    speeds: &[f64],
    side: f64,
) -> State {
    let mut state = pose.clone();
    for (dof, velocity) in state.generalized_velocities_mut().enumerate() {
        *velocity = outward(dof, side) * speeds[dof];
    }
    mechanism.couple(&mut state);
    state
}

/// The position nearest to a wanted one that is clear of a joint's limits.
fn within_limits(joint: &Joint, wanted: f64) -> f64 {
    joint.range().map_or(wanted, |[lower, upper]| {
        let clearance = CLEARANCE.min((upper - lower) / 20.0);
        wanted.clamp(lower + clearance, upper - clearance)
    })
}

/// A pose near zero, where no stop is sought, and off it, where many robots are singular.
pub(crate) fn home(mechanism: &Mechanism, pose: &State) -> State {
    let mut home = pose.clone();
    for (position, joint) in home.positions.iter_mut().zip(mechanism.joints()) {
        *position += 0.95 * (within_limits(joint, 0.0) - *position);
    }
    mechanism.couple(&mut home);
    home
}

/// A state with every joint as far outward as it is probed.
pub(crate) fn far_out(mechanism: &Mechanism, near: &State, side: f64) -> State {
    let mut state = near.clone();
    let dofs = mechanism.coordinates().joint_dofs();
    for ((position, joint), dof) in state.positions.iter_mut().zip(mechanism.joints()).zip(dofs) {
        let far = if joint.motion() == Motion::Slide { FAR_SLIDE } else { FAR_TURN };
        *position = within_limits(joint, outward(dof, side) * far);
    }
    mechanism.couple(&mut state);
    state
}
