//! The true motions of both robots, let go in the same pose.

use analytic::multibody::trajectory;
use model::scenario::RobotScenario;
use model::{Clock, Input, RobotFile, Schedule, Wrench};
use results::diff::{JointMotion, Motions};

use crate::posing::Held;

/// Near enough to the middle of the ranges for few joints to leave them at once.
const SHARE_OF_RANGE: f64 = 0.5;

pub(crate) fn simulate(held: &Held<'_>) -> Motions {
    let clock = Clock::new(0.005, 100);
    let mut motions = Motions::default();
    let times: Vec<f64> = (0..=clock.steps()).map(|step| clock.time(step)).collect();
    let starts = held.poses(SHARE_OF_RANGE).next().expect("the poses never end");
    let solve = |side: usize| {
        let (mechanism, mut start) = (&held.mechanisms[side], starts[side].clone());
        mechanism.couple(&mut start);
        let input =
            Input { efforts: vec![0.0; start.positions.len()], base_wrench: Wrench::default() };
        let robot = RobotFile::from(mechanism.clone()).into();
        let scenario =
            RobotScenario::new(robot, held.gravities[side], start, Schedule::constant(input));
        trajectory(&scenario, &times).map_err(|why| format!("in {}, {why}", ["A", "B"][side]))
    };
    let (a, b) = match solve(0).and_then(|a| Ok((a.states, solve(1)?.states))) {
        Ok(both) => both,
        Err(why) => {
            motions.failure = Some(why);
            return motions;
        }
    };
    for ([own, other], mount) in held.pairing.joints() {
        let mut motion = JointMotion::default();
        (motion.joint, motion.slides) = (own.joint.name.clone(), own.slides());
        motion.a = a.rows().map(|row| row[own.index()]).collect();
        motion.b = b.rows().map(|row| mount.in_a(row[other.index()])).collect();
        motion.gap = motion.a.iter().zip(&motion.b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        motions.joints.push(motion);
    }
    motions.joints.sort_by(|one, other| other.gap.total_cmp(&one.gap));
    motions.times = times;
    motions
}
