//! What a correct engine may be off by, beside its scheme's error: round-off, and differences that
//! do not matter. Each is measured by giving it to a textbook scheme, so the motion magnifies it.

use std::sync::OnceLock;

use analytic::recurrence::Scheme;
use backend::{Engine, Precision};
use model::Mechanism;
use model::scenario::Scenario;
use nalgebra::{Isometry3, Translation3, UnitQuaternion, Vector3};
use rayon::prelude::*;

use crate::ReferenceMotion;
use crate::dice::Dice;
use crate::distance::{Quantity, Sizes};
use crate::error_bound::{MARGIN, WIDEST_SHARE};
use crate::reference_motion::cached;
use crate::textbook::Textbook;
use crate::truth::ROUND_OFF_SPREAD;

/// Between a file and its importer, a smaller relative difference is rounding.
const STOCK_MODEL_TOLERANCE: f64 = 1e-4;

/// In rad/s or m/s: a milliradian in a quarter of an hour, which no real robot's friction rules out.
const NEGLIGIBLE_CREEP: f64 = 1e-6;

/// In each of these units, a state rounds another way. One alone could be lucky.
const ROUNDING_UNITS: [f64; 4] = [1.0, 1.19, 1.41, 1.68];

/// A free base's spin goes through its quaternion in every substep, and so can round the same way
/// each time. This many ε a step allow for four substeps.
const SPIN_ROUNDINGS: f64 = 4.0;

/// Double precision has digits to spare, and so is allowed this many roundings a step, for solvers
/// that take many substeps.
const ROUNDINGS_IN_DOUBLE: f64 = 1024.0;

/// The number of models that are each off in their own way.
const NEARBY_MODELS: u64 = 3;

/// All that tolerances know of an engine.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Profile {
    pub(crate) precision: Precision,
    /// Whether its model comes from the file by way of an importer or the user's own code.
    pub(crate) stock: bool,
}

impl Profile {
    pub(crate) fn of(engine: &Engine) -> Self {
        let stock = engine.spec().options.stock || engine.fixed().model;
        Self { precision: engine.description().precision, stock }
    }

    /// The relative difference in the model that passes with a note.
    pub(crate) fn model_tolerance(self, scenario: &Scenario) -> f64 {
        scenario.tolerance.model.unwrap_or(if self.stock { STOCK_MODEL_TOLERANCE } else { 0.0 })
    }
}

/// For each sample, the farthest so far that a small disturbance has moved a textbook scheme.
#[derive(Default)]
pub(crate) struct Sensitivity {
    to_single_precision: OnceLock<Vec<Sizes>>,
    /// A scenario has only one model tolerance above zero.
    to_the_model: OnceLock<Vec<Sizes>>,
}

impl ReferenceMotion {
    /// Of the state in every step, and of the geometry that keeps a still hinge in balance.
    pub(crate) fn round_off(&self, quantity: Quantity, sample: usize, profile: Profile) -> f64 {
        let time = self.experiment().time_of(sample);
        let acceleration = ROUND_OFF_SPREAD * profile.precision.epsilon() * self.bound.imbalance;
        let of_geometry = match quantity {
            Quantity::Angle | Quantity::Still => 0.5 * acceleration * time * time,
            Quantity::AngularVelocity => acceleration * time,
            Quantity::Length | Quantity::LinearVelocity | Quantity::Energy => 0.0,
        };
        let roundings = if profile.precision == Precision::F64 { ROUNDINGS_IN_DOUBLE } else { 1.0 };
        roundings * self.truth.round_off(quantity, sample, profile.precision)
            + of_geometry
            + self.magnified_round_off(sample, profile)[quantity]
    }

    /// What the differences that do not matter can add up to by a sample.
    pub(crate) fn leeway(&self, quantity: Quantity, sample: usize, profile: Profile) -> f64 {
        let joints = self.experiment().mechanism().joints().iter();
        let friction: f64 = joints.map(|joint| joint.friction).sum();
        let speed = if friction > 0.0 { NEGLIGIBLE_CREEP } else { 0.0 };
        let way = speed * self.experiment().time_of(sample);
        let of_creep = match quantity {
            Quantity::Angle | Quantity::Length | Quantity::Still => way,
            Quantity::AngularVelocity | Quantity::LinearVelocity => speed,
            Quantity::Energy => friction * way,
        };
        of_creep + self.model_difference(sample, profile)[quantity]
    }

    /// What the leeway is for, as a noun.
    pub(crate) fn excused(&self, profile: Profile) -> String {
        let tolerance = self.model_tolerance(profile);
        let model = (tolerance > 0.0).then(|| format!("a model that is off by {tolerance:e}"));
        let rubs = self.experiment().mechanism().joints().iter().any(|joint| joint.friction > 0.0);
        let creep =
            rubs.then(|| format!("friction that creeps at {NEGLIGIBLE_CREEP:e} rad/s or m/s"));
        model.into_iter().chain(creep).collect::<Vec<_>>().join(", or ")
    }

    /// The last sample of the schemes' horizon at which these allowances are narrow beside the motion.
    pub(crate) fn derived_horizon(&self, profile: Profile) -> usize {
        self.narrow_until(self.bound.horizon, profile, |sample, quantity| {
            let range = self.bound.range[quantity];
            // A motion that is as small as plain round-off is still compared, to that round-off.
            let plain = self.truth.round_off(quantity, sample, profile.precision);
            if range > 0.0 {
                (WIDEST_SHARE * range).max(ROUND_OFF_SPREAD * plain)
            } else {
                f64::INFINITY
            }
        })
    }

    /// Likewise for the coordinates that stay still, as if their range were 1 rad or m.
    pub(crate) fn still_horizon(&self, profile: Profile) -> usize {
        let widest =
            |_, quantity| if quantity == Quantity::Still { WIDEST_SHARE } else { f64::INFINITY };
        self.narrow_until(self.experiment().last_sample(), profile, widest)
    }

    fn narrow_until(
        &self,
        last: usize,
        profile: Profile,
        widest: impl Fn(usize, Quantity) -> f64,
    ) -> usize {
        let too_wide = |&sample: &usize| {
            let allowed = self
                .magnified_round_off(sample, profile)
                .max(self.model_difference(sample, profile));
            let positions = [Quantity::Angle, Quantity::Length, Quantity::Still];
            positions.into_iter().any(|quantity| allowed[quantity] > widest(sample, quantity))
        };
        (2..=last).find(too_wide).map_or(last, |sample| sample - 1)
    }

    /// A boat's hull is our own, and no user's file.
    fn model_tolerance(&self, profile: Profile) -> f64 {
        let scenario = &self.experiment().scenario;
        scenario.robot().map_or(0.0, |_| profile.model_tolerance(scenario))
    }

    /// In double precision, the reference's estimate of its own error has grown in the same way.
    fn magnified_round_off(&self, sample: usize, profile: Profile) -> Sizes {
        if profile.precision != Precision::F32 {
            return Sizes::default();
        }
        let moved = cached(&self.sensitivity.to_single_precision, || {
            let rounded = ROUNDING_UNITS.map(|unit| (Some(unit), Vector3::zeros()));
            let bias = SPIN_ROUNDINGS * Precision::F32.epsilon() / ROUND_OFF_SPREAD;
            let axes = if self.experiment().start().base.is_some() { 0..3 } else { 0..0 };
            let biased = axes.map(|axis| (None, Vector3::ith(axis, 2.0 * bias).add_scalar(-bias)));
            let roundings: Vec<_> = rounded.into_iter().chain(biased).collect();
            self.moved_by(&roundings, |it, &rounding| (it.rounding_unit, it.spin_bias) = rounding)
        });
        moved.get(sample).unwrap_or(&Sizes::INFINITE).times(ROUND_OFF_SPREAD)
    }

    fn model_difference(&self, sample: usize, profile: Profile) -> Sizes {
        let share = self.model_tolerance(profile);
        if share == 0.0 {
            return Sizes::default();
        }
        let moved = cached(&self.sensitivity.to_the_model, || {
            self.moved_by(&Vec::from_iter(0..NEARBY_MODELS), |textbook, &seed| {
                let dice = Dice { mechanism: self.experiment().mechanism(), seed };
                textbook.mechanism = nearby(dice, share);
                textbook.gravity_factor += share * dice.draw("gravity", "");
            })
        });
        moved.get(sample).unwrap_or(&Sizes::INFINITE).times(MARGIN)
    }

    /// It ends early if a scheme diverges.
    fn moved_by<T: Sync>(
        &self,
        disturbances: &[T],
        disturb: impl Fn(&mut Textbook, &T) + Sync,
    ) -> Vec<Sizes> {
        let experiment = self.experiment();
        let throughout = self.bound.still.contains(&true) || self.widening.is_some();
        let last = if throughout { experiment.last_sample() } else { self.bound.horizon };
        let undisturbed = Textbook::new(experiment, Scheme::STABLE).record(experiment, last);
        let distances = disturbances.par_iter().map(|disturbance| {
            let mut textbook = Textbook::new(experiment, Scheme::STABLE);
            disturb(&mut textbook, disturbance);
            let disturbed = textbook.record(experiment, last);
            self.truth.errors_against(&disturbed, &undisturbed, &self.bound.still)
        });
        let larger =
            |a: Vec<Sizes>, b: Vec<Sizes>| a.iter().zip(b).map(|(a, b)| a.max(b)).collect();
        let mut moved = distances.reduce_with(larger).unwrap_or_default();
        (1..moved.len()).for_each(|sample| moved[sample] = moved[sample].max(moved[sample - 1]));
        moved
    }
}

/// The mechanism with every number off by up to a share of itself, and every frame turned by up to
/// that many radians.
fn nearby(dice: Dice<'_>, share: f64) -> Mechanism {
    let factor = |what: &str, name: &str| 1.0 + share * dice.draw(what, name);
    let displace = |frame: &mut Isometry3<f64>, name: &str, size: f64| {
        let reach = share * (frame.translation.vector.norm() + size);
        *frame *= Isometry3::from_parts(
            Translation3::from(dice.vector(&format!("shift {name}"), reach)),
            UnitQuaternion::from_scaled_axis(dice.vector(&format!("turn {name}"), share)),
        );
    };
    dice.mechanism.edited(|parts| {
        for link in parts.links_mut() {
            let Some(inertial) = link.inertial.as_mut().filter(|it| it.mass > 0.0) else {
                continue;
            };
            let radius = (inertial.tensor.norm() / inertial.mass).sqrt();
            displace(&mut inertial.link_from_inertial, &link.name, radius);
            inertial.mass *= factor("mass", &link.name);
            inertial.tensor *= factor("tensor", &link.name);
        }
        for joint in parts.joints_mut() {
            displace(&mut joint.parent_from_joint, &joint.name, 0.0);
            for (what, value) in [
                ("damping", &mut joint.damping),
                ("friction", &mut joint.friction),
                ("armature", &mut joint.armature),
                ("stiffness", &mut joint.stiffness),
                ("kp", &mut joint.kp),
                ("kd", &mut joint.kd),
            ] {
                *value *= factor(what, &joint.name);
            }
        }
    })
}
