//! A late effort leaves the first steps just as they would be under any other effort.

use backend::{Cause, EngineError, Probe, Simulation};
use model::{Conditions, Input};
use results::Finding;

use crate::design::Sample;
use crate::kinematics::base_freedoms;
use crate::ladder::paths;
use crate::wording::{Quantity, Wording};

/// The longest delay that is looked for, in steps.
const LONGEST: usize = 32;

/// For each freedom, the steps that its effort takes to arrive; 0 also if it never does.
///
/// The sample must be in motion, or friction could hide an effort.
pub(crate) fn measure(
    simulation: &mut dyn Simulation,
    conditions: Conditions,
    sample: &Sample,
) -> Result<Vec<usize>, EngineError> {
    let mut delays = vec![0; sample.accelerations.len()];
    let mut waiting: Vec<usize> = (0..delays.len()).collect();
    for steps in [1, LONGEST + 1] {
        let reversed = waiting.iter().map(|&freedom| reversed(sample, freedom));
        let inputs = std::iter::once(sample.input.clone()).chain(reversed);
        let probes: Vec<Probe> = inputs
            .map(|input| Probe { conditions, state: sample.state.clone(), input, steps })
            .collect();
        let paths = paths(simulation, &probes)?;
        let mut pushed = paths[1..].iter();
        waiting.retain(|&freedom| {
            let first = pushed
                .next()
                .and_then(|path| (0..steps).find(|&step| path[step + 1] != paths[0][step + 1]));
            delays[freedom] = first.unwrap_or(0);
            first.is_none()
        });
        if waiting.is_empty() {
            break;
        }
    }
    Ok(delays)
}

fn reversed(sample: &Sample, freedom: usize) -> Input {
    let mut input = sample.input.clone();
    let effort = match freedom.checked_sub(base_freedoms(&sample.state)) {
        Some(slot) => &mut input.efforts[slot],
        None if freedom < 3 => &mut input.base_wrench.force[freedom],
        None => &mut input.base_wrench.torque[freedom - 3],
    };
    *effort *= -1.0;
    input
}

/// One finding for all the efforts that are late.
pub(crate) fn finding(wording: &Wording, delays: &[usize]) -> Option<Finding> {
    let late: Vec<usize> = (0..delays.len()).filter(|&freedom| delays[freedom] > 0).collect();
    let &first =
        late.iter().find(|&&freedom| wording.joint_of(freedom).is_some()).or(late.first())?;
    let steps = delays[first];
    let by = if steps == 1 { "one step".to_owned() } else { format!("{steps} steps") };
    let message = format!("the effort on {} arrives {by} late", wording.freedoms(&late));
    let quantity =
        Quantity { name: "delay (steps)".into(), declared: Some(0.0), observed: steps as f64 };
    Some(wording.finding(Cause::Effort, wording.place_of(first), message, Some(quantity)))
}
