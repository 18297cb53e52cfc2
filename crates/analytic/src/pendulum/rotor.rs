//! The exact motion when gravity has no torque: I θ̈ = τ − b θ̇ − f sign θ̇ is linear between stops.

use super::dynamics::Problem;
use super::{Pendulum, PendulumState};

/// A stretch of θ̈ = `drive` − `decay_rate` θ̇.
#[derive(Debug, Clone, Copy)]
struct Stretch {
    start: f64,
    initial: PendulumState,
    drive: f64,
    decay_rate: f64,
}

impl Stretch {
    fn new(rotor: &Pendulum, start: f64, initial: PendulumState, torque: f64) -> Self {
        let net_torque = |direction| torque - rotor.friction * direction;
        let drive = rotor.direction(initial, torque).map_or(0.0, net_torque) / rotor.inertia;
        Self { start, initial, drive, decay_rate: rotor.damping / rotor.inertia }
    }

    fn at(&self, time: f64) -> PendulumState {
        let elapsed = time - self.start;
        let exponent = -self.decay_rate * elapsed;
        let (first, second) = exponential_remainders(exponent);
        let PendulumState { angle, rate } = self.initial;
        PendulumState {
            angle: angle + elapsed * (rate * first + self.drive * elapsed * second),
            rate: rate * exponent.exp() + self.drive * elapsed * first,
        }
    }

    /// When it comes to rest, if it does.
    fn stop(&self) -> Option<f64> {
        let undamped = -self.initial.rate / self.drive;
        let decay = self.decay_rate * undamped;
        let duration = if decay == 0.0 { undamped } else { decay.ln_1p() / self.decay_rate };
        (undamped > 0.0 && duration.is_finite()).then_some(self.start + duration)
    }
}

/// (eˣ − 1) / x and (eˣ − 1 − x) / x², without cancellation near zero.
fn exponential_remainders(x: f64) -> (f64, f64) {
    if x.abs() < 0.5 {
        let second =
            0.5 * (3..=16).rev().fold(1.0, |tail, order| 1.0 + tail * x / f64::from(order));
        (1.0 + x * second, second)
    } else {
        let first = x.exp_m1() / x;
        (first, (first - 1.0) / x)
    }
}

/// The state at each time, and the number of stretches that led to it.
pub(super) fn motion(problem: Problem) -> Vec<(PendulumState, u32)> {
    let Problem { pendulum: rotor, initial, torques, times } = problem;
    let mut stretch = Stretch::new(rotor, 0.0, initial, *torques.at(0.0));
    let mut stretches = 1;
    let mut states = Vec::with_capacity(times.len());
    for &time in times {
        loop {
            let [stop, change] = [stretch.stop(), torques.next_change(stretch.start)]
                .map(|end| end.unwrap_or(f64::INFINITY));
            let end = stop.min(change);
            if end > time || end.is_infinite() {
                break;
            }
            let mut state = stretch.at(end);
            if stop <= change {
                state.rate = 0.0;
            }
            stretch = Stretch::new(rotor, end, state, *torques.at(end));
            stretches += 1;
        }
        states.push((stretch.at(time), stretches));
    }
    states
}
