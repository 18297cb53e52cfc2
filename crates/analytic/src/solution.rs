//! A true motion, and why there may be none.

/// A true motion at the times that were asked for.
#[derive(Debug, Clone, PartialEq)]
pub struct Solution<S> {
    /// One state for each time.
    pub states: S,
    /// For each time, an estimate of the largest position error up to it, in rad or m.
    pub position_errors: Vec<f64>,
    /// Likewise for velocities, in rad/s or m/s.
    pub velocity_errors: Vec<f64>,
    /// How it was computed, in a few words.
    pub method: String,
    /// What a user should know, such as a table read beyond its ends.
    pub warnings: Vec<String>,
}

impl Solution<()> {
    /// The same, with the states that were recorded apart.
    pub(crate) fn with_states<S>(self, states: S) -> Solution<S> {
        let Self { states: (), position_errors, velocity_errors, method, warnings } = self;
        Solution { states, position_errors, velocity_errors, method, warnings }
    }
}

/// Why the reference gave no motion.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReferenceError {
    /// The mass matrix is not positive definite, so the model has no defined motion.
    #[error("{} moves no mass, or an impossible one: the mass matrix is not positive definite",
        .joint.as_ref().map_or("the floating base".into(), |name| format!("joint `{name}`")))]
    SingularMassMatrix {
        /// The joint at which that shows. `None` for the floating base.
        joint: Option<String>,
    },
    /// The integrator could not keep its accuracy.
    #[error("the reference cannot keep its accuracy past {time} s: {reason}")]
    Inaccurate {
        /// How far it came, in s.
        time: f64,
        /// What stopped it.
        reason: String,
    },
}

impl ReferenceError {
    /// The same error, from a caller that knows the time.
    pub(crate) fn at(self, time: f64) -> Self {
        match self {
            Self::Inaccurate { reason, .. } => Self::Inaccurate { time, reason },
            timeless => timeless,
        }
    }
}
