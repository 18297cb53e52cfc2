//! The true motion of an experiment, and any other motion's errors against it.

use std::f64::consts::TAU;

use analytic::multibody::Energy;
use analytic::{ReferenceError, Solution};
use backend::Precision;
use model::{Mechanism, Motion, States};

use crate::Experiment;
use crate::distance::{self, Quantity, Sizes};

/// Short runs still round in setting the state and in reading it back.
const FEWEST_ROUNDINGS: usize = 64;

/// How many times its likely size round-off can be, at a stretch.
pub(crate) const ROUND_OFF_SPREAD: f64 = 8.0;

pub(crate) struct Truth {
    pub(crate) experiment: Experiment,
    pub(crate) solution: Solution<States>,
    /// How far each dof moves, in rad or m. An angle counts for a turn at most.
    pub(crate) ranges: Vec<f64>,
    /// The size of the numbers that an engine has to round.
    pub(crate) scale: Sizes,
    /// In J.
    pub(crate) peak_kinetic_energy: f64,
    /// In J, at each sample.
    energies: Vec<f64>,
    /// Where energy is conserved, how far the reference's strays, in J. Chaos has no part in that.
    energy_drift: Option<f64>,
}

impl Truth {
    pub(crate) fn new(experiment: Experiment) -> Result<Self, ReferenceError> {
        let times: Vec<f64> =
            (0..=experiment.last_sample()).map(|sample| experiment.time_of(sample)).collect();
        let since = experiment.clock().time(experiment.first_step());
        let solution = experiment.system.solve(since, experiment.start(), &times)?;
        let states = &solution.states;
        let motions = experiment.mechanism().motions().enumerate();
        let energies: Vec<Energy> = energies(&experiment, states).collect();
        let drifts = energies.iter().map(|energy| (energy.total() - energies[0].total()).abs());
        Ok(Self {
            energy_drift: experiment.conserves_energy().then(|| drifts.fold(0.0, f64::max)),
            ranges: motions.map(|(dof, motion)| range(dof, motion, states, &times)).collect(),
            scale: scale(experiment.mechanism(), states, &energies),
            peak_kinetic_energy: energies.iter().map(|energy| energy.kinetic).fold(0.0, f64::max),
            energies: energies.iter().map(Energy::total).collect(),
            experiment,
            solution,
        })
    }

    /// A motion's errors at each of its samples. `still` lists the dofs that must not move.
    pub(crate) fn errors(&self, states: &States, still: &[bool]) -> Vec<Sizes> {
        let truth = self.solution.states.rows().zip(self.energies.iter().copied());
        self.distances(states, truth, still)
    }

    /// Likewise, with another motion in place of the true one.
    pub(crate) fn errors_against(
        &self,
        states: &States,
        other: &States,
        still: &[bool],
    ) -> Vec<Sizes> {
        let energies = energies(&self.experiment, other).map(|energy| energy.total());
        self.distances(states, other.rows().zip(energies), still)
    }

    fn distances<'a>(
        &self,
        states: &States,
        truth: impl Iterator<Item = (&'a [f64], f64)>,
        still: &[bool],
    ) -> Vec<Sizes> {
        let any_still = still.contains(&true);
        let own = states.rows().zip(energies(&self.experiment, states));
        own.zip(truth)
            .map(|((row, energy), (true_row, true_energy))| {
                if !row.iter().all(|value| value.is_finite()) {
                    return Sizes::INFINITE;
                }
                let mut errors = distance::between(self.experiment.mechanism(), row, true_row);
                errors.raise(Quantity::Energy, energy.total() - true_energy);
                if any_still {
                    let moves = states.coordinates().difference(true_row, row).zip(still);
                    let strayed = moves.filter(|(_, still)| **still);
                    strayed.for_each(|(moved, _)| errors.raise(Quantity::Still, moved));
                }
                errors
            })
            .collect()
    }

    /// The reference's estimate of its own error up to a sample.
    pub(crate) fn own_error(&self, quantity: Quantity, sample: usize) -> f64 {
        let position = self.solution.position_errors[sample];
        let velocity = self.solution.velocity_errors[sample];
        match quantity {
            Quantity::Angle | Quantity::Length | Quantity::Still => position,
            Quantity::AngularVelocity | Quantity::LinearVelocity => velocity,
            Quantity::Energy => {
                self.energy_drift.unwrap_or(self.scale[quantity] * (position + 2.0 * velocity))
            }
        }
    }

    /// The most that rounding once in every step can add up to by a sample.
    pub(crate) fn round_off(&self, quantity: Quantity, sample: usize, precision: Precision) -> f64 {
        let roundings = self.experiment.step_of(sample).max(FEWEST_ROUNDINGS);
        precision.epsilon() * roundings as f64 * self.scale[quantity]
    }

    /// What rounding likely adds to a position by a sample, since its errors partly cancel.
    pub(crate) fn likely_round_off(&self, sample: usize, precision: Precision) -> f64 {
        let roundings = self.experiment.step_of(sample).max(FEWEST_ROUNDINGS);
        precision.epsilon() * (roundings as f64).sqrt() * self.scale.position()
    }
}

fn energies(experiment: &Experiment, states: &States) -> impl Iterator<Item = Energy> {
    let mut dynamics = experiment.dynamics();
    let mut state = experiment.setting().initial.clone();
    states.rows().map(move |row| {
        state.set_from_row(row);
        dynamics.energy(&experiment.setting().gravity, &state)
    })
}

fn range(dof: usize, motion: Motion, states: &States, times: &[f64]) -> f64 {
    let coordinates = states.coordinates();
    let (mut low, mut high, mut turned) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
    for (sample, row) in states.rows().enumerate() {
        turned += row[coordinates.velocity_column(dof)]
            * (times[sample] - times[sample.saturating_sub(1)]);
        let position = coordinates.position_column(dof).map_or(turned, |column| row[column]);
        (low, high) = (low.min(position), high.max(position));
    }
    if motion == Motion::Turn { (high - low).min(TAU) } else { high - low }
}

/// Engines hold poses in the world, so even a coordinate near zero rounds as one near 1 does.
fn scale(mechanism: &Mechanism, states: &States, energies: &[Energy]) -> Sizes {
    let (coordinates, mut scale) = (mechanism.coordinates(), Sizes::default());
    for (dof, motion) in mechanism.motions().enumerate() {
        let (position, velocity) = (Quantity::position(motion), Quantity::velocity(motion));
        scale.raise(position, 1.0);
        scale.raise(velocity, 1.0);
        let column = coordinates.position_column(dof);
        for row in states.rows() {
            scale.raise(position, column.map_or(TAU, |column| row[column]));
            scale.raise(velocity, row[coordinates.velocity_column(dof)]);
        }
    }
    for energy in energies {
        scale.raise(Quantity::Energy, energy.kinetic.abs() + energy.potential.abs());
    }
    scale[Quantity::Still] = scale.position();
    scale
}
