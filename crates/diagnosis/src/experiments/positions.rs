//! Positions are the engine's clock: they must advance at the velocities that it reports.

use backend::Cause;
use nalgebra::{Matrix3, Vector3};
use results::Finding;

use crate::check::never_moved;
use crate::kinematics::{base_freedoms, velocities};
use crate::ladder::Response;
use crate::survey::Survey;
use crate::tolerance::largest;
use crate::wording::{Place, Quantity, Wording, number, pair, vector};

/// How long the engine's steps last, as a multiple of what was asked for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    pub ratio: f64,
    pub error: f64,
}

/// The freedoms whose positions tell the time: all but a free base's linear ones, in which
/// engines differ over which point is meant.
fn hands(response: &Response) -> impl Iterator<Item = (f64, f64)> {
    let linear = base_freedoms(&response.sample.state) / 2;
    velocities(&response.sample.state).zip(response.position_rates.iter().copied()).skip(linear)
}

fn moving(survey: &Survey) -> impl Iterator<Item = (usize, &Response)> {
    survey.responses.iter().enumerate().filter(|(_, response)| !response.sample.at_rest())
}

impl Clock {
    /// Exactly 1 unless all positions agree on another ratio.
    pub(crate) fn of(survey: &Survey) -> Self {
        let readings: Vec<(f64, f64)> =
            moving(survey).flat_map(|(_, response)| hands(response)).collect();
        let weight: f64 = readings.iter().map(|(given, _)| given * given).sum();
        let ratio = readings.iter().map(|(given, shown)| given * shown).sum::<f64>() / weight;
        let scatter: f64 =
            readings.iter().map(|(given, shown)| (shown - ratio * given).powi(2)).sum();
        let error = 6.0 * (scatter / weight / readings.len() as f64).sqrt()
            + 4.0 * survey.tolerance.relative();
        let clock = Self { ratio, error };
        let agreed = slipping(survey, ratio)
            .iter()
            .all(|&freedom| freedom < base_freedoms(&survey.intended[0].state) / 2);
        if ratio > error && (ratio - 1.0).abs() > error && agreed {
            clock
        } else {
            Self { ratio: 1.0, error: 0.0 }
        }
    }

    pub(crate) fn finding(self, wording: &Wording, timestep: f64) -> Option<Finding> {
        (self.ratio != 1.0).then(|| step_finding(wording, timestep, self.ratio * timestep, ""))
    }
}

fn step_finding(wording: &Wording, asked: f64, taken: f64, remark: &str) -> Finding {
    let (asked_text, taken_text) = pair(asked, taken);
    let message =
        format!("the engine takes a step of {taken_text} s when asked for {asked_text} s{remark}");
    let quantity = Quantity { name: "step (s)".into(), declared: Some(asked), observed: taken };
    wording.finding(Cause::Timestep, Place::Nowhere, message, Some(quantity))
}

/// The finding for an engine that takes a step of its own, whatever it is asked for.
pub(crate) fn fixed_step(wording: &Wording, survey: &Survey, timestep: f64) -> Option<Finding> {
    let mut steps: Vec<f64> =
        moving(survey).map(|(_, response)| response.fixed_step).collect::<Option<_>>()?;
    steps.sort_by(f64::total_cmp);
    Some(step_finding(wording, timestep, *steps.get(steps.len() / 2)?, ", or for any other"))
}

/// The findings for joints that hold still, however they are driven or started.
pub(crate) fn locked(wording: &Wording, survey: &Survey) -> Option<Finding> {
    let stopped = |&freedom: &usize| {
        moving(survey).all(|(_, response)| response.position_rates[freedom].abs() < 1e-6)
    };
    let locked: Vec<usize> = never_moved(&survey.responses).filter(stopped).collect();
    let first = *locked.first()?;
    let message = format!(
        "{} never moved, under any effort or from any speed: held by a motor or by friction, or welded",
        wording.freedoms(&locked)
    );
    let cause = if wording.joint_of(first).is_some() { Cause::Friction } else { Cause::Kinematics };
    let mut finding = wording.finding(cause, wording.place_of(first), message, None);
    if cause == Cause::Friction {
        finding.alternatives.push(format!(
            "{}: the importer welded {}",
            Cause::Kinematics,
            wording.freedoms(&locked)
        ));
    }
    Some(finding)
}

/// The freedoms whose positions or reported velocities are not the velocities that they were
/// given, at most samples.
fn slipping(survey: &Survey, clock: f64) -> Vec<usize> {
    let mut counts = vec![0; survey.intended[0].accelerations.len()];
    for (index, response) in moving(survey) {
        let allowed = survey.tolerance.of_velocities(&response.sample, &survey.scales[index]);
        for (freedom, given) in velocities(&response.sample.state).enumerate() {
            let slips = [
                response.position_rates[freedom] / clock - given,
                response.velocities[freedom] - given,
            ];
            counts[freedom] += usize::from(largest(slips) > 10.0 * allowed);
        }
    }
    (0..counts.len()).filter(|&freedom| 4 * counts[freedom] > moving(survey).count()).collect()
}

/// The finding for positions that do not follow their velocities.
pub(crate) fn slip(wording: &Wording, survey: &Survey, clock: Clock) -> Option<Finding> {
    let slipping = slipping(survey, clock.ratio);
    if slipping.iter().all(|&freedom| freedom < 3)
        && let Some(point) = tracked_point(survey, clock)
    {
        let center = wording.file.links[0]
            .inertial
            .map(|inertial| inertial.link_from_inertial.translation.vector);
        let is_center = center.is_some_and(|center| (center - point).norm() < 0.1 * point.norm());
        let message = format!(
            "the base's position advances at the velocity of {} {} m in link `{}`, not at that of its origin",
            if is_center { "its centre of mass," } else { "the point" },
            vector(&point.map(|part| if part.abs() < 0.02 * point.norm() {
                0.0
            } else {
                number(part).parse().unwrap_or(part)
            })),
            wording.file.links[0].name,
        );
        let quantity = Quantity {
            name: "distance of the point that is followed (m)".into(),
            declared: Some(0.0),
            observed: point.norm(),
        };
        return Some(wording.finding(Cause::Kinematics, Place::Link(0), message, Some(quantity)));
    }
    let message = format!(
        "the position of {} does not advance at the velocity that it was given",
        wording.freedoms(&slipping)
    );
    slipping
        .first()
        .map(|&first| wording.finding(Cause::Unexplained, wording.place_of(first), message, None))
}

/// The point of a free base, if not its origin, whose velocity the base's position advances at.
fn tracked_point(survey: &Survey, clock: Clock) -> Option<Vector3<f64>> {
    let mut readings = Vec::new();
    for (_, response) in moving(survey) {
        let base = response.sample.state.base?;
        let sweep = base.angular_velocity.cross_matrix() * base.orientation.to_rotation_matrix();
        readings.push((
            sweep,
            response.position_rates.fixed_rows::<3>(0) / clock.ratio - base.velocity,
        ));
    }
    let normal: Matrix3<f64> = readings.iter().map(|(sweep, _)| sweep.tr_mul(sweep)).sum();
    let point = normal.try_inverse()?
        * readings.iter().map(|(sweep, slip)| sweep.tr_mul(slip)).sum::<Vector3<f64>>();
    let left: f64 =
        readings.iter().map(|(sweep, slip)| (slip - sweep * point).norm_squared()).sum();
    let whole: f64 = readings.iter().map(|(_, slip)| slip.norm_squared()).sum();
    // The point must account for nine tenths of the slip, and be no artefact of round-off.
    (left < 0.01 * whole && point.norm() > 1e3 * survey.tolerance.precision.epsilon().max(1e-9))
        .then_some(point)
}
