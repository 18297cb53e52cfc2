//! Whether an importer takes a file without a word, and makes another robot of it than of the
//! cleaned copy.

use backend::{Engine, Probe, Simulation};
use model::{Conditions, Mend, RobotFile, States, Targets};
use nalgebra::Vector3;
use results::record::Finding;

use super::refusal::with_edits;
use crate::Result;

/// Two spellings of one robot may differ by this share, for having been rounded.
const ROUNDING: f64 = 1e-4;

/// `None` unless one step shows that the two differ.
pub(super) fn finding(engine: &Engine, robot: &RobotFile) -> Option<Finding> {
    let mends = robot.mends();
    let mut mends: Vec<&Mend> = mends.iter().filter(|mend| !mend.cosmetic).collect();
    mends.sort_by_key(|mend| mend.joint.is_none() && mend.link.is_none());
    if mends.is_empty() {
        return None;
    }
    let written = velocity_changes(engine.build(robot), robot).ok()?;
    let cleaned = velocity_changes(engine.build_cleaned(robot), robot).ok()?;
    let size = cleaned.iter().fold(0.0, |most: f64, change| most.max(change.abs()));
    let differs =
        |(a, b): (&f64, &f64)| (a - b).abs() > ROUNDING * size || (a.is_nan() && !b.is_nan());
    let message = "the importer takes the file without an error, but misreads it: a copy with \
                   the same values, written plainly, moves differently";
    written.iter().zip(&cleaned).any(differs).then(|| with_edits(message, &mends))
}

/// Over one step from a bent pose, with every joint driven and gravity along no axis.
fn velocity_changes(
    simulation: Result<Box<dyn Simulation>>,
    robot: &RobotFile,
) -> Result<Vec<f64>> {
    let (mut simulation, mechanism) = (simulation?, &robot.mechanism);
    let coordinates = mechanism.coordinates();
    let mut state = coordinates.zero_state();
    state.positions.fill(0.3);
    state.velocities.fill(0.1);
    mechanism.couple(&mut state);
    if mechanism.takes_targets() {
        simulation.aim(&Targets::holding(&state.positions))?;
    }
    let efforts: Vec<f64> = mechanism.joints().iter().map(|joint| joint.friction + 0.01).collect();
    let forces = [vec![0.1; coordinates.joint_dofs().start], efforts].concat();
    let conditions = Conditions { gravity: Vector3::new(3.0, -5.0, -8.0), timestep: 1e-3 };
    let probe = Probe { conditions, state, input: coordinates.input(&forces), steps: 1 };
    let mut states = States::of(&coordinates);
    simulation.probe(std::slice::from_ref(&probe), &mut states)?;
    let after = states
        .rows()
        .take(1)
        .flat_map(|row| (0..coordinates.dofs()).map(|dof| row[coordinates.velocity_column(dof)]));
    Ok(after
        .zip(probe.state.generalized_velocities())
        .map(|(after, before)| after - before)
        .collect())
}
