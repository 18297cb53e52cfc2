//! Drag that sets in only at high speed.
//!
//! Inertial forces are the same when every velocity is reversed, and drag is reversed with them.
//! So half the difference of two such coasts is drag alone, even where the masses are a little off.

use backend::Cause;
use nalgebra::DVector;
use results::record::Finding;

use super::Bench;
use crate::Result;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::envelope::{fast_speeds, moving_outward};
use crate::extremes::Coast;
use crate::gearing::Gearing;
use crate::richardson::velocities;
use crate::tolerance::ProbeTolerance;
use crate::wording::{Wording, number, quantity};

/// The speed is halved up to this often, to find one at which there is no drag.
const HALVINGS: i32 = 7;

/// Drag beyond a model's.
pub(crate) struct Drag {
    pub finding: Finding,
    /// For each dof, a speed at which there is none.
    pub free_speeds: Vec<f64>,
}

/// `None` also if the drag shows at any speed, where the fit can name it.
pub(crate) fn find(
    bench: &mut Bench,
    model: &CandidateModel,
    caps: &[f64],
    tolerance: &ProbeTolerance,
) -> Result<Option<Drag>> {
    let mut candidate = CandidateDynamics::new(model.clone());
    let top = fast_speeds(&candidate.mechanism, caps);
    let mut seen: Vec<Resistance> = Vec::new();
    for halving in 0..=HALVINGS {
        let speeds: Vec<f64> = top.iter().map(|top| top * 0.5_f64.powi(halving)).collect();
        let Some(resistance) = resistance(bench, &mut candidate, &speeds, tolerance)? else {
            let finding = finding(&bench.wording, &top, &seen);
            return Ok(finding.map(|finding| Drag { finding, free_speeds: speeds }));
        };
        seen.push(resistance);
    }
    Ok(None)
}

/// The drag at one set of speeds.
struct Resistance {
    forces: DVector<f64>,
    /// The dof on which it shows most plainly, and its drag as a multiple of what is allowed.
    dof: usize,
    excess: f64,
}

/// What was `seen` at the `top` speeds and at each half of them, while any drag showed.
fn finding(wording: &Wording, top: &[f64], seen: &[Resistance]) -> Option<Finding> {
    let (first, last) = (seen.first()?, seen.last()?);
    let (dof, name, units) = (first.dof, wording.dofs(&[first.dof]), wording.units(first.dof));
    let (force, speed) = (first.forces[dof].abs(), top[dof]);
    let free_speed = speed * 0.5_f64.powi(seen.len() as i32);
    // In proportion to the speed until round-off hid it, as it did from the fit.
    let is_viscous = seen.len() > 2
        && last.excess < 4.0
        && last.forces[dof].abs() / (2.0 * free_speed) > 0.7 * force / speed;
    let (message, quantity) = if is_viscous {
        let message = format!(
            "the engine adds damping that your file does not declare, most plainly on {name}: {} {}",
            number(force / speed),
            units.damping
        );
        (message, quantity(format!("added damping ({})", units.damping), 0.0, force / speed))
    } else {
        let message = format!(
            "at high speed the engine adds drag that your file does not declare, most on {name}: {} {} at {} {unit}, and none that shows at {} {unit}",
            number(force),
            units.effort,
            number(speed),
            number(free_speed),
            unit = units.speed,
        );
        (message, quantity(format!("drag at high speed ({})", units.effort), 0.0, force))
    };
    Some(wording.finding(Cause::Damping, wording.place_of(dof), message, quantity))
}

fn resistance(
    bench: &mut Bench,
    candidate: &mut CandidateDynamics,
    speeds: &[f64],
    tolerance: &ProbeTolerance,
) -> Result<Option<Resistance>> {
    let Bench { exam, simulation, pose, .. } = bench;
    let states = [1.0, -1.0].map(|side| moving_outward(&candidate.mechanism, pose, speeds, side));
    let (gravity, slack) = (exam.conditions.gravity, exam.model_tolerance);
    let coasts = Coast::from_each(*simulation, candidate, states, gravity, tolerance, slack)?;
    let [onward, backward] = coasts.as_slice() else { return Ok(None) };
    let [lost, gained] =
        [onward, backward].map(|it| DVector::from(candidate.imbalance(&it.shown.sample)));
    let (mut drag, mut allowed) =
        ((gained - lost) / 2.0, (&onward.allowed + &backward.allowed) / 2.0);
    let gearing = Gearing::of(&candidate.mechanism);
    gearing.fold(drag.as_mut_slice());
    // Half, so that what fails the model check at another pose is found at this one.
    allowed /= 2.0;
    gearing.fold_sizes(allowed.as_mut_slice());
    let given = velocities(&onward.intended.state);
    let moving = || (0..given.len()).filter(|&dof| speeds[dof] > 0.0 && allowed[dof] > 0.0);
    let against = |dof: usize| drag[dof] * given[dof].signum() / allowed[dof];
    let takes_energy = moving().map(|dof| drag[dof] * given[dof]).sum::<f64>() > 0.0;
    let most = moving().max_by(|&a, &b| against(a).total_cmp(&against(b)));
    let most = most.map(|dof| (dof, against(dof))).filter(|it| takes_energy && it.1 > 1.0);
    Ok(most.map(|(dof, excess)| Resistance { forces: drag, dof, excess }))
}
