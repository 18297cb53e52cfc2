//! A late effort leaves the first steps just as they would be under any other effort.

use backend::{Cause, Probe};
use model::Input;
use results::record::Finding;

use super::Bench;
use crate::Result;
use crate::richardson::paths;
use crate::sample::Sample;
use crate::wording::{Wording, quantity};

/// The longest delay that is looked for, in steps.
const LONGEST: usize = 32;

/// For each dof, the steps that its effort takes to arrive; 0 also if it never does.
///
/// The sample must be in motion and not saturated, or friction or a clamp could hide an effort.
pub(crate) fn measure(bench: &mut Bench, sample: &Sample) -> Result<Vec<usize>> {
    let conditions = bench.exam.conditions;
    sample.aim(bench.simulation)?;
    let mut delays = vec![0; sample.accelerations.len()];
    let mut waiting: Vec<usize> = (0..delays.len()).collect();
    for steps in [1, LONGEST + 1] {
        let reversed = waiting.iter().map(|&dof| reversed(sample, dof));
        let inputs = std::iter::once(sample.input.clone()).chain(reversed);
        let probes: Vec<Probe> = inputs
            .map(|input| Probe { conditions, state: sample.state.clone(), input, steps })
            .collect();
        let paths = paths(bench.simulation, &probes)?;
        let mut pushed = paths[1..].iter();
        waiting.retain(|&dof| {
            let differs = |path: &Vec<_>| (0..steps).find(|&at| path[at + 1] != paths[0][at + 1]);
            let first = pushed.next().and_then(differs);
            delays[dof] = first.unwrap_or(0);
            first.is_none()
        });
        if waiting.is_empty() {
            break;
        }
    }
    Ok(delays)
}

fn reversed(sample: &Sample, dof: usize) -> Input {
    let coordinates = sample.state.coordinates();
    let mut forces = coordinates.forces(&sample.input);
    forces[dof] *= -1.0;
    coordinates.input(&forces)
}

/// One finding for all the efforts that are late.
pub(crate) fn finding(wording: &Wording, delays: &[usize]) -> Option<Finding> {
    let late: Vec<usize> = (0..delays.len()).filter(|&dof| delays[dof] > 0).collect();
    let &first = late.iter().find(|&&dof| wording.joint_of(dof).is_some()).or(late.first())?;
    let steps = delays[first];
    let by = if steps == 1 { "one step".to_owned() } else { format!("{steps} steps") };
    let message = format!("the effort on {} arrives {by} late", wording.dofs(&late));
    let quantity = quantity("delay (steps)", 0.0, steps as f64);
    Some(wording.finding(Cause::Effort, wording.place_of(first), message, quantity))
}
