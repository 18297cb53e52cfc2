//! What is found of stability, and the words for it.

use serde::Serialize;

/// Whether a scenario's servos and springs are stable in one engine.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Stability {
    /// The scenario's step, in s.
    pub timestep: f64,
    /// Whether no small disturbance grows at that step.
    pub stable: bool,
    /// The factor by which the worst one grows in a control period or, without one, in a step.
    pub spectral_radius: f64,
    /// Not sought where the gains are unstable at their control period whatever the step.
    pub largest_stable_step: Option<StableUpTo>,
    /// Of the exact motion, where there is a control period.
    pub control_rate: Option<ControlRate>,
}

/// Whether gains are stable at their control period, in no engine but in the exact motion.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct ControlRate {
    /// In s.
    pub control_period: f64,
    /// Whether no small disturbance grows.
    pub stable: bool,
    /// The factor by which the worst one grows in a period.
    pub spectral_radius: f64,
    /// How slow the controller may be.
    pub longest_stable_period: StableUpTo,
}

/// How long a step or a period may be.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "outcome")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants' comments name the fields")]
pub enum StableUpTo {
    /// This long is stable, and the next longer one is not.
    Limit { seconds: f64 },
    /// This long is stable, and no longer one can be tried.
    AtLeast { seconds: f64 },
    /// A disturbance grows however short it is.
    Never,
}

impl Stability {
    /// Whether both the engine and the exact motion are stable.
    pub(crate) fn holds(&self) -> bool {
        self.stable && self.control_rate.is_none_or(|rate| rate.stable)
    }

    pub(crate) fn conclusions(&self) -> Vec<String> {
        let (step, each) =
            (self.timestep, if self.control_rate.is_some() { "control period" } else { "step" });
        let own = match (self.stable, self.holds()) {
            (true, true) => format!("stable at the scenario's step of {step:e} s"),
            (true, false) => format!(
                "this engine seems stable at a step of {step:e} s, but only by its own error"
            ),
            (false, _) => format!(
                "unstable at the scenario's step of {step:e} s: {} in each {each}",
                growth(self.spectral_radius)
            ),
        };
        let dividing = if self.control_rate.is_some() { " that divides the period" } else { "" };
        let largest = self.largest_stable_step.map(|largest| match largest {
            StableUpTo::Limit { seconds } => {
                format!("the largest stable step{dividing} is {seconds:e} s")
            }
            StableUpTo::AtLeast { seconds } => {
                format!("stable at every step tried, up to {seconds:e} s")
            }
            StableUpTo::Never => "no step is stable: add damping, or use another integrator".into(),
        });
        self.control_rate
            .map(ControlRate::conclusion)
            .into_iter()
            .chain([own])
            .chain(largest)
            .collect()
    }
}

impl ControlRate {
    fn conclusion(self) -> String {
        let longest = match self.longest_stable_period {
            StableUpTo::Limit { seconds } => format!("the longest stable period is {seconds:e} s"),
            StableUpTo::AtLeast { seconds } => format!("so is any period up to {seconds:e} s"),
            StableUpTo::Never => "no period is stable without more `kd` or damping".into(),
        };
        let period = self.control_period;
        if self.stable {
            return format!(
                "the gains are stable at a control period of {period:e} s, and {longest}"
            );
        }
        format!(
            "the gains are unstable at a control period of {period:e} s, whatever the step: {} in \
             each period, and {longest}",
            growth(self.spectral_radius)
        )
    }
}

fn growth(radius: f64) -> String {
    let three_digits = |value: f64| format!("{value:.2e}").parse().unwrap_or(value);
    match radius {
        ..2.0 => format!("a disturbance grows by {}%", three_digits(100.0 * (radius - 1.0))),
        ..1e6 => format!("a disturbance grows {} times", three_digits(radius)),
        _ => "a disturbance grows over a million times".into(),
    }
}
