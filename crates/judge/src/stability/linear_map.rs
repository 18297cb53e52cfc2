//! The linear map that takes a small disturbance of a robot at rest through one control period.
//!
//! It acts on the joints' positions and then their velocities. A free base at rest does not act
//! back on the joints, to first order, so it has no part in it.

use analytic::ReferenceError;
use analytic::multibody::Dynamics;
use backend::{EngineError, Precision, Probe, Simulation};
use model::mechanism::Joint;
use model::scenario::RobotScenario;
use model::{Conditions, Feature, Input, States};
use nalgebra::{DMatrix, DVector, Schur, Vector3};

use crate::Result;

/// A velocity is disturbed by what moves a joint as far as a position is, in this long at least.
const SHORTEST_TIME: f64 = 1e-3;

/// An engine's map, by central differences. Without a control period it is that of one step.
pub(super) fn measure(
    rest: &RobotScenario,
    simulation: &mut dyn Simulation,
    precision: Precision,
    timestep: f64,
) -> Result<DMatrix<f64>> {
    let period = rest.control_period.unwrap_or(timestep);
    let (coordinates, steps) = (rest.initial.coordinates(), (period / timestep).round() as usize);
    let (first, joints) = (coordinates.joint_positions().start, rest.initial.positions.len());
    // Large enough to stand out from round-off, and small enough to be linear.
    let nudge = if precision == Precision::F32 { 3e-3 } else { 1e-4 };
    let size = |index| if index < joints { nudge } else { nudge / period.max(SHORTEST_TIME) };
    let probe = |index: usize, sign: f64| {
        let (mut state, mut row): (_, Vec<f64>) =
            (rest.initial.clone(), rest.initial.values().collect());
        row[first + index] += sign * size(index);
        state.set_from_row(&row);
        let input = match rest.control_period {
            Some(_) => rest.sampled_input(0.0, &state),
            None => rest.inputs.at(0.0).clone(),
        };
        Probe { conditions: Conditions { gravity: rest.gravity, timestep }, state, input, steps }
    };
    let mut map = DMatrix::zeros(2 * joints, 2 * joints);
    for column in 0..2 * joints {
        let mut states = States::of(&coordinates);
        simulation.probe(&[probe(column, 1.0), probe(column, -1.0)], &mut states)?;
        if states.len() != 2 * steps {
            let problem =
                format!("the engine gave {} states for {} steps", states.len(), 2 * steps);
            return Err(EngineError::Failed(problem));
        }
        let [ahead, behind] = [steps - 1, 2 * steps - 1].map(|last| &states.row(last)[first..]);
        for row in 0..2 * joints {
            map[(row, column)] = (ahead[row] - behind[row]) / (2.0 * size(row));
        }
    }
    Ok(map)
}

/// The linearised equations of the joints that follow no other, under a drive that is held.
pub(super) struct SampledLoop {
    /// The rates of the positions, the velocities and the drives, from the same three.
    rates: DMatrix<f64>,
    /// Those three as a period begins, from the positions and the velocities.
    start: DMatrix<f64>,
}

impl SampledLoop {
    pub(super) fn of(rest: &RobotScenario) -> Result<Self, ReferenceError> {
        let (mechanism, joints) = (&rest.robot.mechanism, rest.robot.mechanism.joints());
        let leaders: Vec<usize> =
            (0..joints.len()).filter(|&joint| joints[joint].coupling.is_none()).collect();
        let count = leaders.len();
        let mut dynamics = Dynamics::of(&mechanism.edited(|parts| {
            [Feature::Springs, Feature::Servos].into_iter().for_each(|it| parts.remove(it));
        }));
        let mut mobility = DMatrix::zeros(count, count);
        let first = mechanism.coordinates().joint_dofs().start;
        for (column, &pushed) in leaders.iter().enumerate() {
            let mut input = Input::zero(joints.len());
            input.efforts[pushed] = 1.0;
            let accelerations = dynamics.forward(&Vector3::zeros(), &rest.initial, &input)?;
            let of_leaders = leaders.iter().map(|joint| accelerations[first + joint]);
            mobility.set_column(column, &DVector::from_iterator(count, of_leaders));
        }
        // A follower's gain acts on its leader through the square of the multiplier.
        let against = |gain: fn(&Joint) -> f64| {
            let mut gains: Vec<f64> = joints.iter().map(gain).collect();
            for (follower, coupling) in mechanism.followers() {
                gains[coupling.leader] += coupling.multiplier.powi(2) * gains[follower];
            }
            DMatrix::from_diagonal(&DVector::from_fn(count, |at, _| -gains[leaders[at]]))
        };
        let (mut rates, mut start) =
            (DMatrix::zeros(3 * count, 3 * count), DMatrix::identity(3 * count, 2 * count));
        let set = |matrix: &mut DMatrix<f64>, row: usize, column: usize, block: DMatrix<f64>| {
            matrix.view_mut((row * count, column * count), (count, count)).copy_from(&block);
        };
        set(&mut rates, 0, 1, DMatrix::identity(count, count));
        set(&mut rates, 1, 0, &mobility * against(|joint| joint.stiffness));
        set(&mut rates, 1, 1, &mobility * against(|joint| joint.damping));
        set(&mut rates, 1, 2, mobility);
        set(&mut start, 2, 0, against(|joint| joint.kp));
        set(&mut start, 2, 1, against(|joint| joint.kd));
        Ok(Self { rates, start })
    }

    /// The exact map of a period in s.
    pub(super) fn map(&self, period: f64) -> DMatrix<f64> {
        let size = self.start.ncols();
        (&self.rates * period).exp().rows(0, size) * &self.start
    }
}

/// The largest modulus of an eigenvalue. `None` if they cannot be found.
pub(super) fn spectral_radius(map: &DMatrix<f64>) -> Option<f64> {
    if !map.iter().all(|entry| entry.abs() < 1e100) {
        return Some(f64::INFINITY);
    }
    // Repeated eigenvalues, as of two like legs, can keep the tightest test from ever being met.
    let schur = |epsilon| Schur::try_new(map.clone(), epsilon, 100 * map.len());
    let (_, form) = [1e-15, 1e-13, 1e-11, 1e-9].into_iter().find_map(schur)?.unpack();
    let (mut radius, mut at) = (0.0_f64, 0);
    while at < form.nrows() {
        // A block of two holds a conjugate pair.
        let paired = at + 1 < form.nrows() && form[(at + 1, at)] != 0.0;
        let modulus = match paired {
            true => form.fixed_view::<2, 2>(at, at).into_owned().determinant().abs().sqrt(),
            false => form[(at, at)].abs(),
        };
        (radius, at) = (radius.max(modulus), at + 1 + usize::from(paired));
    }
    Some(radius)
}
