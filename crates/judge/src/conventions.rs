//! The protocol's conventions, for an engine that can load only the user's own robot.

use analytic::multibody::Dynamics;
use analytic::recurrence::Scheme;
use backend::Engine;
use backend::conventions::{self, Convention, Specimen};
use model::RobotFile;
use nalgebra::Vector3;

use crate::dice::Dice;
use crate::textbook::Textbook;

/// In rad/s², gentle enough for any effort limit.
const ACCELERATION: f64 = 2.0;

/// Where the step cannot be short, a correct engine is near one of these.
const SCHEMES: [Scheme; 3] = [Scheme::STABLE, Scheme::ExplicitEuler, Scheme::RungeKutta4];

/// As [`conventions::verify`], with textbook schemes on this robot in place of the sums on paper.
///
/// A model that is off by more than 2% can therefore break a convention too.
pub fn verify_conventions(engine: &Engine, robot: &RobotFile) -> Vec<Convention> {
    let (mechanism, purpose) = (&robot.mechanism, "conventions");
    let dice = Dice { mechanism, seed: 0 };
    let (pose, accelerations) = (dice.pose(purpose), dice.draws(purpose, ACCELERATION));
    let mut dynamics = Dynamics::of(mechanism);
    let push = pose.coordinates().input(dynamics.inverse(&Vector3::zeros(), &pose, &accelerations));
    let yardsticks = SCHEMES.map(|scheme| Box::new(Textbook::of(mechanism, scheme)) as _);
    conventions::verify_on(Specimen::new(engine, robot, pose, push, yardsticks.into()))
}
