//! Positions are the engine's clock: they must advance at the velocities that it reports.

use backend::Cause;
use nalgebra::{Matrix3, Vector3};
use results::record::Finding;

use crate::measurements::Measurements;
use crate::richardson::{Response, never_moved};
use crate::tolerance::largest;
use crate::wording::{Place, Wording, number, pair, quantity, vector};

/// Roundings of positions mostly cancel over many readings. This share of their bound may not, where
/// a substep moves a position by only a few of its last bits.
const BIASED_SHARE: f64 = 0.01;

/// How long the engine's steps last, as a multiple of what was asked for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StepRatio {
    pub value: f64,
    pub error: f64,
}

/// The dofs whose positions tell the time: all but a free base's linear ones, in which
/// engines differ over which point is meant.
fn hands(response: &Response) -> impl Iterator<Item = (f64, f64)> {
    let (state, rates) = (&response.sample.state, response.position_rates.iter().copied());
    state.generalized_velocities().zip(rates).skip(state.coordinates().joint_dofs().start / 2)
}

fn moving(measured: &Measurements) -> impl Iterator<Item = (usize, &Response)> {
    measured.responses.iter().enumerate().filter(|(_, response)| !response.sample.at_rest())
}

impl StepRatio {
    /// Exactly 1 unless all positions agree on another ratio.
    pub(crate) fn of(measured: &Measurements) -> Self {
        let readings: Vec<(f64, f64)> =
            moving(measured).flat_map(|(_, response)| hands(response)).collect();
        let weight: f64 = readings.iter().map(|(given, _)| given * given).sum();
        let ratio = readings.iter().map(|(given, shown)| given * shown).sum::<f64>() / weight;
        let scatter: f64 =
            readings.iter().map(|(given, shown)| (shown - ratio * given).powi(2)).sum();
        let rounding = largest(moving(measured).map(|(index, response)| {
            measured.tolerance.of_velocities(&response.sample, &measured.scales[index])
        }));
        let error = 6.0 * (scatter / weight / readings.len() as f64).sqrt()
            + 4.0 * measured.tolerance.relative()
            + BIASED_SHARE * rounding / (weight / readings.len() as f64).sqrt();
        let linear = measured.intended[0].state.coordinates().joint_dofs().start / 2;
        let agreed = slipping(measured, ratio).iter().all(|&dof| dof < linear);
        if ratio > error && (ratio - 1.0).abs() > error && agreed {
            Self { value: ratio, error }
        } else {
            Self { value: 1.0, error: 0.0 }
        }
    }

    pub(crate) fn finding(self, wording: &Wording, timestep: f64) -> Option<Finding> {
        (self.value != 1.0).then(|| step_finding(wording, timestep, self.value * timestep, ""))
    }
}

fn step_finding(wording: &Wording, asked: f64, taken: f64, remark: &str) -> Finding {
    let (asked_text, taken_text) = pair(asked, taken);
    let message =
        format!("the engine takes a step of {taken_text} s when asked for {asked_text} s{remark}");
    wording.finding(Cause::Timestep, Place::Nowhere, message, quantity("step (s)", asked, taken))
}

/// The finding for an engine that takes a step of its own, whatever it is asked for.
pub(crate) fn fixed_step(wording: &Wording, measured: &Measurements, step: f64) -> Option<Finding> {
    let mut steps: Vec<f64> =
        moving(measured).map(|(_, response)| response.fixed_step).collect::<Option<_>>()?;
    steps.sort_by(f64::total_cmp);
    Some(step_finding(wording, step, *steps.get(steps.len() / 2)?, ", or for any other"))
}

/// The dofs that hold still, however they are driven or started.
pub(crate) fn locked(measured: &Measurements) -> Vec<usize> {
    let stopped = |&dof: &usize| {
        moving(measured).all(|(_, response)| response.position_rates[dof].abs() < 1e-6)
    };
    never_moved(&measured.intended, &measured.responses).filter(stopped).collect()
}

/// One finding for all the dofs that are locked.
pub(crate) fn locked_finding(wording: &Wording, locked: &[usize]) -> Option<Finding> {
    let first = *locked.first()?;
    let message = format!(
        "{} never moved, under any effort or from any speed: held by a motor or by friction, or welded",
        wording.dofs(locked)
    );
    let cause = if wording.joint_of(first).is_some() { Cause::Friction } else { Cause::Kinematics };
    let mut finding = wording.finding(cause, wording.place_of(first), message, None);
    if cause == Cause::Friction {
        let message = format!("the importer welded {}", wording.dofs(locked));
        let welded = wording.finding(Cause::Kinematics, wording.place_of(first), message, None);
        finding.alternatives.push(welded.into());
    }
    Some(finding)
}

/// The dofs whose positions or reported velocities are not the velocities that they were
/// given, at most samples.
fn slipping(measured: &Measurements, ratio: f64) -> Vec<usize> {
    let mut counts = vec![0; measured.intended[0].accelerations.len()];
    for (index, response) in moving(measured) {
        let allowed = measured.tolerance.of_velocities(&response.sample, &measured.scales[index]);
        for (dof, given) in response.sample.state.generalized_velocities().enumerate() {
            let slips =
                [response.position_rates[dof] / ratio - given, response.velocities[dof] - given];
            counts[dof] += usize::from(largest(slips) > 10.0 * allowed);
        }
    }
    (0..counts.len()).filter(|&dof| 4 * counts[dof] > moving(measured).count()).collect()
}

/// The finding for positions that do not follow their velocities.
pub(crate) fn slip(wording: &Wording, measured: &Measurements, ratio: f64) -> Option<Finding> {
    let slipping = slipping(measured, ratio);
    if slipping.iter().all(|&dof| dof < 3)
        && let Some(point) = tracked_point(measured, ratio)
    {
        let root = &wording.file.links()[0];
        let center = root.inertial.map(|inertial| inertial.link_from_inertial.translation.vector);
        let is_center = center.is_some_and(|center| (center - point).norm() < 0.1 * point.norm());
        let shown = |part: f64| {
            let negligible = part.abs() < 0.02 * point.norm();
            if negligible { 0.0 } else { number(part).parse().unwrap_or(part) }
        };
        let message = format!(
            "the base's position advances at the velocity of {} {} m in link `{}`, not at that of its origin",
            if is_center { "its centre of mass," } else { "the point" },
            vector(&point.map(shown)),
            root.name,
        );
        let quantity = quantity("distance of the point that is followed (m)", 0.0, point.norm());
        return Some(wording.finding(Cause::Kinematics, Place::Link(0), message, quantity));
    }
    let dofs = wording.dofs(&slipping);
    let message =
        format!("the position of {dofs} does not advance at the velocity that it was given");
    Some(wording.finding(Cause::Unexplained, wording.place_of(*slipping.first()?), message, None))
}

/// The point of a free base, if not its origin, whose velocity the base's position advances at.
fn tracked_point(measured: &Measurements, ratio: f64) -> Option<Vector3<f64>> {
    let mut readings = Vec::new();
    for (_, response) in moving(measured) {
        let base = response.sample.state.base?;
        let sweep = base.angular_velocity.cross_matrix() * base.orientation.to_rotation_matrix();
        let slip = response.position_rates.fixed_rows::<3>(0) / ratio - base.velocity;
        readings.push((sweep, slip));
    }
    let normal: Matrix3<f64> = readings.iter().map(|(sweep, _)| sweep.tr_mul(sweep)).sum();
    let point = normal.try_inverse()?
        * readings.iter().map(|(sweep, slip)| sweep.tr_mul(slip)).sum::<Vector3<f64>>();
    let left: f64 =
        readings.iter().map(|(sweep, slip)| (slip - sweep * point).norm_squared()).sum();
    let whole: f64 = readings.iter().map(|(_, slip)| slip.norm_squared()).sum();
    // The point must account for nine tenths of the slip, and be no artefact of round-off.
    (left < 0.01 * whole && point.norm() > 1e3 * measured.tolerance.precision.epsilon().max(1e-9))
        .then_some(point)
}
