//! The times at which steps begin.

/// A whole number of equal steps, starting at time zero.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Clock {
    timestep: f64,
    steps: usize,
    /// The step is `ticks_per_step / ticks_per_second`, both whole where its decimal is short.
    ticks_per_step: f64,
    ticks_per_second: f64,
}

impl Clock {
    /// `steps` steps of `timestep` seconds.
    pub fn new(timestep: f64, steps: usize) -> Self {
        let (ticks_per_step, ticks_per_second) = (0..=15)
            .map(|digits| 10_f64.powi(digits))
            .map(|scale| ((timestep * scale).round(), scale))
            .find(|(ticks, scale)| ticks / scale == timestep)
            .unwrap_or((timestep, 1.0));
        Self { timestep, steps, ticks_per_step, ticks_per_second }
    }

    /// In s.
    pub fn timestep(&self) -> f64 {
        self.timestep
    }

    /// The number of steps. There is one more state than that.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The time after `step` steps, in s.
    ///
    /// It is the double nearest to the decimal product, so that three steps of 0.1 end at the 0.3
    /// of a scenario's schedule and not a bit after.
    pub fn time(&self, step: usize) -> f64 {
        step as f64 * self.ticks_per_step / self.ticks_per_second
    }

    /// The time after the last step, in s.
    pub fn duration(&self) -> f64 {
        self.time(self.steps)
    }

    /// How many steps a period in s lasts, if that is a whole number above zero.
    pub fn steps_in(&self, period: f64) -> Option<usize> {
        let (exact, steps) = (period / self.timestep, (period / self.timestep).round());
        (steps >= 1.0 && (exact - steps).abs() <= 1e-9 * steps).then_some(steps as usize)
    }

    /// The first step that begins at `time` or later.
    pub fn first_step_from(&self, time: f64) -> usize {
        let near = (time / self.timestep).round() as usize;
        if self.time(near) >= time { near } else { near.saturating_add(1) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_the_decimals_that_a_user_writes() {
        let clock = Clock::new(0.1, 10);
        assert_eq!(clock.time(3), 0.3);
        assert_eq!(clock.duration(), 1.0);
        assert_eq!(clock.first_step_from(0.3), 3);
        assert_eq!(clock.first_step_from(0.31), 4);
        assert_eq!(clock.first_step_from(0.29), 3);
    }
}
