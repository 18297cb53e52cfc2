//! The cylinder pendulum, its recurrence and its exact table.

use std::f64::consts::PI;

use model::{States, Urdf};

use crate::support::{STEP, Trial, data, distance, robot};

pub(crate) const INERTIA: f64 = (4.0 * 0.5 * 0.5 + 3.0 * 0.01 * 0.01) / 12.0;
/// The torque of gravity when it is level.
pub(crate) const WEIGHT: f64 = 9.81 * 0.25;
/// Released 60° from hanging.
pub(crate) const SWING: f64 = 2.0 * PI / 3.0;

pub(crate) struct Pendulum {
    pub(crate) urdf: Urdf,
    pub(crate) trial: Trial,
}

impl Pendulum {
    pub(crate) fn new(angle: f64, damping: f64, friction: f64) -> Self {
        let urdf = robot("pendulum", |robot| {
            (robot.joints[0].damping, robot.joints[0].friction) = (damping, friction);
        });
        let mut trial = Trial::released(&urdf, false);
        trial.state.positions[0] = angle;
        Self { urdf, trial }
    }

    pub(crate) fn run(&self, spec: &str, steps: usize) -> States {
        self.trial.run(spec, &self.urdf, steps)
    }

    /// The largest distance in angle from semi-implicit Euler with this damping, taken implicitly.
    pub(crate) fn off_recurrence(
        &self,
        spec: &str,
        steps: usize,
        substeps: u32,
        damping: f64,
    ) -> f64 {
        let h = STEP / f64::from(substeps);
        let (mut angle, mut speed) =
            (self.trial.state.positions[0], self.trial.state.velocities[0]);
        let most_friction = h * self.urdf.robot.joints[0].friction;
        let expected = (0..steps).map(|_| {
            for _ in 0..substeps {
                let momentum =
                    INERTIA * speed + h * (WEIGHT * angle.sin() + self.trial.input.efforts[0]);
                speed = (momentum - momentum.clamp(-most_friction, most_friction))
                    / (INERTIA + h * damping);
                angle += h * speed;
            }
            angle
        });
        distance(self.run(spec, steps).rows().map(|row| row[0]), expected)
    }
}

/// The largest distance in angle from the exact swing, at the times of its table.
pub(crate) fn off_exact_swing(spec: &str) -> f64 {
    let states = Pendulum::new(SWING, 0.0, 0.0).run(spec, 10_000);
    let table = std::fs::read_to_string(data("pendulum_swing.csv")).unwrap();
    let (got, exact): (Vec<f64>, Vec<f64>) = table
        .lines()
        .skip(2)
        .map(|line| {
            let row: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
            (states.row((row[0] / STEP).round() as usize - 1)[0], row[1])
        })
        .unzip();
    distance(got, exact)
}
