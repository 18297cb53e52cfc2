//! The conventions on a robot that we did not choose.
//!
//! Most take the difference of two runs, in which all that the convention is not about cancels.

use model::mechanism::Joint;
use model::{Input, Motion, Wrench};
use nalgebra::{UnitQuaternion, Vector3};

use super::rig::{Result, Rig};
use super::specimen::{Specimen, losses, untried};
use crate::Probe;

const SLANTED: [f64; 3] = [4.0, -3.0, 1.0];
const BASE_RATES: [f64; 3] = [0.2, 0.4, 0.6];

/// The mean generalised accelerations of the rig's run, with a change made to it.
fn accelerations(rig: &mut Rig, change: impl Fn(&mut Probe)) -> Result<Vec<f64>> {
    let unchanged = rig.probe.clone();
    change(&mut rig.probe);
    let end = rig.end()?;
    let pairs = end.generalized_velocities().zip(rig.probe.state.generalized_velocities());
    let rates = pairs.map(|(end, start)| (end - start) / rig.duration()).collect();
    rig.probe = unchanged;
    Ok(rates)
}

/// What a change adds to them.
fn effect(rig: &mut Rig, change: impl Fn(&mut Probe)) -> Result<Vec<f64>> {
    let (with, without) = (accelerations(rig, change)?, accelerations(rig, |_| ())?);
    Ok(with.iter().zip(without).map(|(with, without)| with - without).collect())
}

/// The mean generalised velocities of the rig's run, from its positions alone.
fn rates(rig: &mut Rig) -> Result<Vec<f64>> {
    let end: Vec<f64> = rig.end()?.values().collect();
    let (start, coordinates) =
        (Vec::from_iter(rig.probe.state.values()), rig.probe.state.coordinates());
    Ok(coordinates.difference(&start, &end).map(|way| way / rig.duration()).collect())
}

fn add(sums: &mut [f64], terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// The first joint of a kind.
fn needs(it: &Specimen<'_>, kind: &str, is_one: impl Fn(&Joint) -> bool) -> Result<usize> {
    let first = it.mechanism().joints().iter().position(is_one);
    first.ok_or_else(|| untried(&format!("this robot has no {kind}")))
}

fn needs_a_free_base(it: &Specimen<'_>) -> Result<()> {
    let floats = it.mechanism().coordinates().floating_base();
    if floats { Ok(()) } else { Err(untried("this robot's base is fixed")) }
}

pub(super) fn states(it: &mut Specimen<'_>) -> Result<()> {
    it.driven()?.0.run().map(drop)
}

pub(super) fn reset_state(it: &mut Specimen<'_>) -> Result<()> {
    needs(it, "joint", |_| true)?;
    it.compare("the positions just after a reset", |rig| Ok(rig.end()?.positions))?;
    it.compare("the velocities just after a reset", |rig| Ok(rig.end()?.velocities))
}

pub(super) fn order(it: &mut Specimen<'_>) -> Result<()> {
    let joints = it.mechanism().joints();
    if joints.len() < 2 + 2 * it.mechanism().followers().count().min(1) {
        return Err(untried("this robot has too few joints that move apart"));
    }
    for (index, Joint { name, .. }) in joints.iter().enumerate() {
        // A soft coupling gives way at first.
        let mut followers = it.mechanism().followers();
        if followers.any(|(follower, coupling)| [follower, coupling.leader].contains(&index)) {
            continue;
        }
        let effort = it.push.efforts[index];
        it.compare(&format!("the accelerations from an effort on `{name}` alone"), |rig| {
            let gained = effect(rig, |probe| probe.input.efforts[index] += effort)?;
            // Its own share of the push may be slight.
            Ok(gained.iter().map(|rate| rate / effort).collect())
        })?;
    }
    Ok(())
}

pub(super) fn gravity(it: &mut Specimen<'_>) -> Result<()> {
    it.compare("the accelerations that a gravity of [4, -3, 1] adds", |rig| {
        effect(rig, |probe| probe.conditions.gravity = SLANTED.into())
    })
}

pub(super) fn timestep(it: &mut Specimen<'_>) -> Result<()> {
    let mechanism = it.mechanism();
    needs(it, "joint", |_| true)?;
    it.compare("the speeds that steps of 1e-5, 4e-5, 1e-6 and 2e-9 s show", |rig| {
        // Only near zero does single precision show so short a way.
        rig.probe.state.positions.fill(0.0);
        mechanism.couple(&mut rig.probe.state);
        let first_joint = mechanism.coordinates().joint_dofs().start;
        let mut speed_at = |timestep| {
            (rig.probe.conditions.timestep, rig.probe.steps) = (timestep, 4);
            Ok(rates(rig)?[first_joint])
        };
        [1e-5, 4e-5, 1e-6, 2e-9].map(&mut speed_at).into_iter().collect()
    })
}

pub(super) fn efforts(it: &mut Specimen<'_>) -> Result<()> {
    needs(it, "joint", |_| true)?;
    let efforts = it.push.efforts.clone();
    it.compare("the accelerations from an effort on every joint", |rig| {
        effect(rig, |probe| add(&mut probe.input.efforts, &efforts))
    })
}

pub(super) fn held_input(it: &mut Specimen<'_>) -> Result<()> {
    let push = it.push.clone();
    it.compare("the mean accelerations from an input that lasts 10 steps of 20", |rig| {
        let (steady, mut push) = (rig.probe.input.clone(), push.clone());
        add(&mut push.efforts, &steady.efforts);
        rig.probe.steps = 10;
        let mut after = |first: &Input| {
            rig.probe.input = first.clone();
            rig.run()?;
            rig.probe.input = Input::zero(first.efforts.len());
            Result::Ok(rig.carry_on()?.state(9))
        };
        let (with, without) = (after(&push)?, after(&steady)?);
        let pairs = with.generalized_velocities().zip(without.generalized_velocities());
        Ok(pairs.map(|(with, without)| (with - without) / (2.0 * rig.duration())).collect())
    })
}

pub(super) fn angle_sign(it: &mut Specimen<'_>) -> Result<()> {
    needs(it, "hinge", |joint| joint.motion() == Motion::Turn)?;
    let (mechanism, gravity) = (it.mechanism(), it.gravity_like(SLANTED));
    it.compare("the change of the accelerations when every hinge is turned by 0.2 rad", |rig| {
        rig.probe.conditions.gravity = gravity;
        effect(rig, |probe| {
            let joints = mechanism.joints().iter().zip(&mut probe.state.positions);
            joints.filter(|it| it.0.motion() == Motion::Turn).for_each(|(_, angle)| *angle += 0.2);
            mechanism.couple(&mut probe.state);
        })
    })
}

pub(super) fn unwrapped(it: &mut Specimen<'_>) -> Result<()> {
    let mechanism = it.mechanism();
    let hinge = needs(it, "hinge", |it| it.motion() == Motion::Turn && it.coupling.is_none())?;
    for start in [4.0, 7.0, -10.0] {
        it.compare(&format!("the angle a step after a start at {start} rad"), |rig| {
            rig.probe.state.positions[hinge] = start;
            mechanism.couple(&mut rig.probe.state);
            Ok(vec![rig.end()?.positions[hinge]])
        })?;
    }
    Ok(())
}

pub(super) fn damping(it: &mut Specimen<'_>) -> Result<()> {
    needs(it, "damping", |joint| joint.damping > 0.0)?;
    resistance(it, "damping", [2.0, 1.0])
}

pub(super) fn friction(it: &mut Specimen<'_>) -> Result<()> {
    needs(it, "friction", |joint| joint.friction > 0.0)?;
    resistance(it, "friction", [1.0, 2.0])
}

/// Half of the effort is left over to accelerate the joint. The run with every velocity reversed
/// takes away what gravity and the other joints add.
fn resistance(it: &mut Specimen<'_>, name: &str, factors: [f64; 2]) -> Result<()> {
    let mechanism = it.mechanism();
    it.compare(&format!("the accelerations under twice the effort that {name} takes"), |rig| {
        let mut one_way = |way: f64| {
            accelerations(rig, |Probe { state, input, .. }| {
                state.velocities.iter_mut().for_each(|speed| *speed *= way);
                input.efforts = losses(mechanism, state, factors);
            })
        };
        let (forth, back) = (one_way(1.0)?, one_way(-1.0)?);
        Ok(forth.iter().zip(back).map(|(forth, back)| 0.5 * (forth - back)).collect())
    })
}

pub(super) fn orientation(it: &mut Specimen<'_>) -> Result<()> {
    needs_a_free_base(it)?;
    it.compare("the turn in a second at [0.2, 0.4, 0.6] rad/s", |rig| {
        if let Some(base) = &mut rig.probe.state.base {
            (base.orientation, base.angular_velocity) =
                (UnitQuaternion::identity(), BASE_RATES.into());
        }
        rig.probe.steps = 10;
        Ok(rates(rig)?[3..6].into())
    })
}

pub(super) fn velocity_frame(it: &mut Specimen<'_>) -> Result<()> {
    needs_a_free_base(it)?;
    it.compare("the travel and the turn in a second of a turned base, and its velocities", |rig| {
        if let Some(base) = &mut rig.probe.state.base {
            (base.velocity, base.angular_velocity) = (BASE_RATES.into(), BASE_RATES.into());
        }
        rig.probe.steps = 10;
        let reported: Vec<f64> = rig.end()?.generalized_velocities().take(6).collect();
        Ok([&rates(rig)?[..6], &reported].concat())
    })
}

pub(super) fn origin(it: &mut Specimen<'_>) -> Result<()> {
    needs_a_free_base(it)?;
    it.compare("the acceleration of an origin that circles the centre of mass", |rig| {
        let spin = |probe: &mut Probe| {
            probe.state.base.iter_mut().for_each(|base| base.angular_velocity = SLANTED.into());
        };
        Ok(effect(rig, spin)?[..3].into())
    })
}

pub(super) fn wrench_frame(it: &mut Specimen<'_>) -> Result<()> {
    needs_a_free_base(it)?;
    let wrench = it.push.base_wrench;
    it.compare("the accelerations that a wrench gives a turned base over 10 steps", |rig| {
        rig.probe.steps = 10;
        Ok(effect(rig, |probe| probe.input.base_wrench = wrench)?[..6].into())
    })
}

pub(super) fn wrench_point(it: &mut Specimen<'_>) -> Result<()> {
    needs_a_free_base(it)?;
    let wrench = Wrench { force: it.push.base_wrench.force, torque: Vector3::zeros() };
    it.compare("the angular acceleration from a force beside the centre of mass", |rig| {
        Ok(effect(rig, |probe| probe.input.base_wrench = wrench)?[3..6].into())
    })
}
