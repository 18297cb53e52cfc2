use super::{System, solve};
use crate::{ReferenceError, Solution};

/// A system of plain functions. At an event it notes the first component and drops its guard.
#[derive(Clone)]
struct Plain {
    derivative: fn(&[f64], &mut [f64]),
    guard: Option<fn(&[f64]) -> f64>,
    decay_rate: f64,
    event_at: Option<f64>,
}

impl System for Plain {
    fn restart(&mut self, time: f64, y: &mut [f64]) -> Result<Option<f64>, ReferenceError> {
        if time > 0.0 {
            (self.event_at, self.guard) = (Some(y[0]), None);
        }
        Ok(None)
    }

    fn derivative(&mut self, y: &[f64], rates: &mut [f64]) -> Result<(), ReferenceError> {
        (self.derivative)(y, rates);
        Ok(())
    }

    fn guards(&mut self, y: &[f64], values: &mut Vec<f64>) -> Result<(), ReferenceError> {
        values.extend(self.guard.map(|guard| guard(y)));
        Ok(())
    }

    fn is_velocity(&self, _index: usize) -> bool {
        false
    }

    fn decay_rate(&mut self, _y: &[f64]) -> f64 {
        self.decay_rate
    }
}

fn plain(derivative: fn(&[f64], &mut [f64])) -> Plain {
    Plain { derivative, guard: None, decay_rate: 0.0, event_at: None }
}

/// Checks the first component and its error estimate over 10 s.
fn assert_follows(mut system: Plain, initial: &[f64], truth: fn(f64) -> f64) -> Solution<()> {
    let times: Vec<_> = (0..=1000).map(|index| f64::from(index) / 100.0).collect();
    let mut values = Vec::new();
    let solution = solve(&mut system, initial, &times, |y| values.push(y[0])).unwrap();
    for ((time, value), estimate) in times.iter().zip(values).zip(&solution.position_errors) {
        let error = (value - truth(*time)).abs();
        assert!(error < 1e-11 && error <= *estimate, "{error:e}, said {estimate:e}, at {time}");
    }
    solution
}

#[test]
fn an_oscillator_is_followed_between_steps_too() {
    assert_follows(plain(|y, rates| rates.copy_from_slice(&[y[1], -y[0]])), &[0.0, 1.0], f64::sin);
}

#[test]
fn a_stiff_system_goes_to_the_implicit_method() {
    let system = plain(|y, rates| {
        rates.copy_from_slice(&[y[2] - 1e9 * (y[0] - y[1]), y[2], -y[1]]);
    });
    let solution = assert_follows(Plain { decay_rate: 1e9, ..system }, &[1.0, 0.0, 1.0], |time| {
        time.sin() + (-1e9 * time).exp()
    });
    assert!(solution.method.contains("Radau"), "{}", solution.method);
}

#[test]
fn a_guard_that_dips_below_zero_between_samples_is_caught() {
    for start in 0..50 {
        let guard: fn(&[f64]) -> f64 = |y| (y[0] - 6.0).powi(2) * (1.0 + 0.1 * y[0]) - 1.6e-10;
        let mut system = Plain { guard: Some(guard), ..plain(|_, rates| rates[0] = 1.0) };
        solve(&mut system, &[0.119 * f64::from(start)], &[10.0], |_| ()).unwrap();
        assert!((system.event_at.unwrap() - (6.0 - 1e-5)).abs() < 1e-10);
    }
}

#[test]
fn a_guard_that_only_comes_close_is_no_event() {
    let guard: fn(&[f64]) -> f64 = |y| (y[0] - 6.0).powi(2) + 1e-10;
    let mut system = Plain { guard: Some(guard), ..plain(|_, rates| rates[0] = 1.0) };
    solve(&mut system, &[0.0], &[10.0], |_| ()).unwrap();
    assert_eq!(system.event_at, None);
}

#[test]
fn a_blow_up_is_reported_with_its_time() {
    let outcome = solve(&mut plain(|y, rates| rates[0] = y[0] * y[0]), &[1.0], &[2.0], |_| ());
    let Err(ReferenceError::Inaccurate { time, .. }) = outcome else { panic!("{outcome:?}") };
    assert!((time - 1.0).abs() < 1e-9);
}

#[test]
fn endless_work_is_refused() {
    let mut system = plain(|y, rates| rates.copy_from_slice(&[1e9 * y[1], -1e9 * y[0]]));
    let error = solve(&mut system, &[0.0, 1.0], &[1.0], |_| ()).unwrap_err();
    assert!(error.to_string().contains("too short to reach 1 s"), "{error}");
}
