//! A motor that nobody asked for, told from dry friction by what it takes to overcome.
//!
//! Friction holds up to some force, so it withstands less impulse in a shorter step. A default motor
//! may hold up to some impulse, however short the step. One that is limited by a force moves just
//! as friction does, and is named as that.

use backend::{Cause, Probe};
use model::mechanism::Joint;
use model::{Conditions, Input};
use nalgebra::Vector3;
use results::record::Finding;

use super::Bench;
use crate::Result;
use crate::candidate::CandidateDynamics;
use crate::diagnose::unless_unsupported;
use crate::envelope::{home, moving_outward, usable_speed};
use crate::excitation::top_speeds;
use crate::richardson::{Halvings, paths, velocities};
use crate::sample::Sample;
use crate::wording::number;

/// A joint is started at this share of a sample's top speed, which any such motor can stop.
const SLOW: f64 = 0.01;
/// The impulses that are tried, each 4 times the one before.
const IMPULSES: i32 = 12;
/// The most joints that are tried.
const MOST: usize = 12;

/// `steps` are short beside the model's motion.
pub(crate) fn finding(
    bench: &mut Bench,
    candidate: &mut CandidateDynamics,
    steps: Halvings,
) -> Result<Option<Finding>> {
    let Bench { exam, simulation, wording, pose } = bench;
    let (mechanism, gravity) = (exam.mechanism, exam.conditions.gravity);
    // A stop holds a joint too.
    let pose = &home(mechanism, pose);
    let speeds: Vec<f64> = top_speeds(mechanism, &[]).into_iter().map(|top| SLOW * top).collect();
    let mut slow = Sample::unaccelerated(mechanism, moving_outward(mechanism, pose, &speeds, 1.0));
    slow.input = candidate.input_for(&slow);
    slow.aim(*simulation)?;
    let [long, short] =
        [steps.longest(), steps.shortest()].map(|timestep| Conditions { gravity, timestep });
    let after = velocities(&paths(*simulation, &[slow.probe(short, 1)])?[0][1]);
    let is_held = |dof: usize, speed: f64| speed.abs() < 0.01 * speeds[dof];
    let dofs = pose.coordinates().joint_dofs();
    let mut held: Vec<usize> = dofs.clone().filter(|&dof| is_held(dof, after[dof])).collect();
    if !held.is_empty() {
        // Friction that grows with the load can withstand any push too, but lets go without one.
        let mut unloaded = slow.probe(Conditions { gravity: Vector3::zeros(), ..short }, 1);
        unloaded.input = Input::zero(dofs.len());
        for path in unless_unsupported(paths(*simulation, &[unloaded]))? {
            held.retain(|&dof| is_held(dof, velocities(&path[1])[dof]));
        }
    }
    let masses = candidate.dynamics.mass_matrix(pose).diagonal();

    // Under a speed cap, only a heavy joint can be given the impulse that overcomes its motor.
    let mut heaviest = held.clone();
    heaviest.sort_by(|&a, &b| masses[b].total_cmp(&masses[a]));
    // What yields to nothing is taken for a motor only where a default would be, on every joint,
    // and where the file has no speed limit of zero to blame.
    let is_pinned = |joint: &Joint| joint.velocity_limit.is_some() && usable_speed(joint).is_none();
    let by_default = held.len() == dofs.len() && !mechanism.joints().iter().any(is_pinned);
    let most_withstood = if by_default { IMPULSES } else { IMPULSES - 1 };
    for &dof in heaviest.iter().take(MOST) {
        let impulse = |rung: i32| masses[dof] * speeds[dof] * 4_f64.powi(rung);
        let push = |conditions: Conditions, rung: i32| {
            let mut probe = Probe { state: pose.clone(), ..slow.probe(conditions, 1) };
            probe.input.efforts[dof - dofs.start] = impulse(rung) / conditions.timestep;
            probe
        };
        let holds = |path: &Vec<_>| is_held(dof, velocities(&path[1])[dof]);
        let pushes: Vec<Probe> = (0..IMPULSES).map(|rung| push(long, rung)).collect();
        let withstood =
            paths(*simulation, &pushes)?.iter().take_while(|path| holds(path)).count() as i32;
        // In an eighth of the step, friction would give way to the largest that it withstood.
        if (1..=most_withstood).contains(&withstood)
            && holds(&paths(*simulation, &[push(short, withstood - 1)])?[0])
        {
            let message = format!(
                "a motor that nobody asked for holds {}: it withstands an impulse of {} {}·s or more in a step of any length, which no friction does",
                wording.dofs(&held),
                number(impulse(withstood - 1)),
                wording.units(dof).effort,
            );
            let mut finding = wording.finding(Cause::Servo, wording.place_of(dof), message, None);
            finding.fix =
                "Switch off the motor that the engine gives each joint by default, or set its \
                           largest force to 0, before you apply efforts."
                    .into();
            if withstood == IMPULSES {
                let cap = "the engine caps the speed of every joint at 0";
                finding.alternatives.push(Finding::new(Cause::SpeedCap, cap, "").into());
            }
            return Ok(Some(finding));
        }
    }
    Ok(None)
}
