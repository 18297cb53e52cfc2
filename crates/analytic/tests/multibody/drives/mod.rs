//! Rotors, springs, servos, couplings and gravity compensation, and the robots to test them on.

mod closed_forms;
mod couplings;
mod dense;
mod properties;
mod public_robots;
mod schemes;

use model::JointKind::Continuous;
use model::mechanism::{Builder, Coupling, Joint};
use model::scenario::RobotScenario;
use model::{Feature, Input, Mechanism, RobotFile, Schedule, State, Targets};
use nalgebra::Vector3;

use crate::trees::{GRAVITY, Random, chain, mass_at};

/// Under [`GRAVITY`] and no input.
fn scenario(mechanism: Mechanism, mut initial: State) -> RobotScenario {
    mechanism.couple(&mut initial);
    let inputs = Schedule::constant(Input::zero(initial.positions.len()));
    RobotScenario::new(RobotFile::from(mechanism).into(), GRAVITY, initial, inputs)
}

fn edited(scenario: &RobotScenario, edit: impl FnOnce(&mut Builder)) -> RobotScenario {
    let mut scenario = scenario.clone();
    scenario.robot = RobotFile::from(scenario.robot.mechanism.edited(edit)).into();
    scenario
}

/// Of the [`wheel`] and its rotor together, in kg·m².
const INERTIA: f64 = 0.5;

/// A balanced wheel with a rotor, from a position and a velocity.
fn wheel([position, velocity]: [f64; 2], edit: impl FnOnce(&mut Joint)) -> RobotScenario {
    let body = mass_at(1.0, Vector3::zeros(), [0.125; 3]);
    let mut parts = Builder::from(&chain(&[(Continuous, Vector3::y(), body)]));
    parts.joints_mut()[0].armature = INERTIA - 0.125;
    edit(&mut parts.joints_mut()[0]);
    let initial = State { base: None, positions: vec![position], velocities: vec![velocity] };
    scenario(parts.build(), initial)
}

/// A random tree with every feature, damping and friction, and inputs that change at 0.25 s.
/// Its base floats for an odd seed.
fn everything(seed: u64) -> RobotScenario {
    let mut random = Random::new(seed);
    let robot = random.lossy_robot(4 + seed as usize / 2 % 4);
    let mut parts = Builder::from(&robot);
    parts.floating_base = seed % 2 == 1;
    for link in parts.links_mut() {
        link.gravity_compensation = random.between(-1.0, 1.3).max(0.0);
    }
    let mut order = Vec::new();
    for (index, joint) in parts.joints_mut().iter_mut().enumerate().filter(|it| it.1.moves()) {
        let mut often = |most: f64| random.between(-0.3 * most, most).max(0.0);
        (joint.armature, joint.stiffness) = (often(0.3), often(20.0));
        (joint.kp, joint.kd) = (often(30.0), often(3.0));
        joint.effort_clamp = Some(often(12.0)).filter(|&limit| limit > 0.0);
        joint.spring_position = random.between(-0.5, 0.5);
        order.push((random.between(0.0, 1.0), index));
    }
    // Each may follow one that is before it in a random order, so there is no cycle.
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    for place in 1..order.len() {
        let (_, leader) = order[random.between(0.0, place as f64) as usize];
        let coupling = Coupling::new(leader, random.between(-1.5, 1.5), random.between(-0.3, 0.3));
        parts.joints_mut()[order[place].1].coupling =
            (random.between(0.0, 1.0) < 0.4).then_some(coupling);
    }
    let initial = random.state(&robot, parts.floating_base);
    let mut scenario = scenario(parts.build(), initial);
    let inputs = [0.0, 0.25].map(|time| (time, random.input(&robot)));
    scenario.inputs = Schedule::from_rows(inputs.into()).unwrap();
    let mut numbers = || random.numbers(order.len(), 1.0);
    let targets = [0.0, 0.25].map(|time| (time, Targets::new(numbers(), numbers())));
    scenario.targets = Schedule::from_rows(targets.into()).unwrap();
    scenario
}

/// Without friction and clamps, so that the motion has no kinks.
fn smooth(seed: u64) -> RobotScenario {
    edited(&everything(seed), |parts| {
        parts.remove(Feature::EffortLimits);
        parts.joints_mut().iter_mut().for_each(|joint| joint.friction = 0.0);
    })
}
