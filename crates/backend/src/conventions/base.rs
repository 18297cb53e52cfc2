//! The conventions of a free base.

use std::f64::consts::FRAC_PI_2;

use model::{BaseState, Wrench};
use nalgebra::{UnitQuaternion, Vector3};

use super::rig::{Fault, Result, Rig, expect, joint, link};
use crate::{Engine, EngineError};

const CENTRED: &str = "0 0 0";
const OFFSET: &str = "0.5 0 0";

/// What is free. Engines often have other code for a lone body than for a robot's base.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    engine: &'a Engine,
    has_joint: bool,
}

/// Makes a check on a lone body and on a base with a joint. An engine may have only one of the two.
pub(super) fn on_both(engine: &Engine, check: fn(Subject) -> Result<()>) -> Result<()> {
    let is_unsupported =
        |result: &Result<()>| matches!(result, Err(Fault::Engine(EngineError::Unsupported(_))));
    let lone = check(Subject { engine, has_joint: false });
    if lone.is_err() && !is_unsupported(&lone) {
        return lone;
    }
    match check(Subject { engine, has_joint: true }) {
        jointed if is_unsupported(&jointed) => lone,
        Err(Fault::Broken(how)) => Err(Fault::Broken(format!("with a joint on the base, {how}"))),
        jointed => jointed,
    }
}

/// 200 kg, with 100 kg·m² about every axis, so that any spin is steady. Its joint carries a rotor
/// too light to matter.
fn ball(subject: Subject, center: &str, start: BaseState, steps: usize) -> Result<Rig> {
    let mut elements = link("ball", 200.0, center, 100.0);
    if subject.has_joint {
        elements += &link("rotor", 0.02, center, 0.01);
        elements += &joint("spindle", "revolute", ["ball", "rotor"], "1 0 0", "");
    }
    let mut rig = Rig::load(subject.engine, &elements, true)?;
    rig.probe.state.base = Some(start);
    rig.probe.steps = steps;
    Ok(rig)
}

fn end(rig: &mut Rig) -> Result<BaseState> {
    Ok(rig.end()?.base.expect("the base is free"))
}

/// A quarter turn about z: the base's x is the world's y, and its y the world's -x.
fn turned() -> BaseState {
    BaseState { orientation: UnitQuaternion::new(Vector3::z() * FRAC_PI_2), ..Default::default() }
}

/// The mean angular velocity of a run, in the world frame, from its orientations alone.
fn turn_rate(rig: &mut Rig, start: &BaseState) -> Result<Vector3<f64>> {
    Ok((end(rig)?.orientation / start.orientation).scaled_axis() / rig.duration())
}

pub(super) fn orientation(subject: Subject) -> Result<()> {
    let start = BaseState { angular_velocity: Vector3::new(0.2, 0.4, 0.6), ..Default::default() };
    let rate = turn_rate(&mut ball(subject, CENTRED, start, 100)?, &start)?;
    let slips = [
        (&[-0.2, -0.4, -0.6][..], "the quaternion takes the world to the base"),
        (&[0.6, -0.4, -0.2], "the quaternion is x, y, z, w"),
    ];
    let what = "the turn in a second at [0.2, 0.4, 0.6] rad/s";
    expect(what, rate.as_slice(), &[0.2, 0.4, 0.6], &slips)
}

pub(super) fn velocity_frame(subject: Subject) -> Result<()> {
    let (given, in_base) = ([0.2, 0.4, 0.6], [-0.4, 0.2, 0.6]);
    let set_in_base = [(&in_base[..], "the velocity is set in the base's frame")];
    let read_in_base = [(&[0.4, -0.2, 0.6][..], "it is read in the base's frame")];

    let position = Vector3::new(0.1, -0.2, 0.3);
    let mut rig =
        ball(subject, CENTRED, BaseState { position, velocity: given.into(), ..turned() }, 100)?;
    let moved = end(&mut rig)?;
    let rate = (moved.position - position) / rig.duration();
    expect("the travel in a second of a turned base", rate.as_slice(), &given, &set_in_base)?;
    expect("its velocity", moved.velocity.as_slice(), &given, &read_in_base)?;

    let start = BaseState { angular_velocity: given.into(), ..turned() };
    rig.probe.state.base = Some(start);
    let rate = turn_rate(&mut rig, &start)?;
    expect("the turn in a second of a turned base", rate.as_slice(), &given, &set_in_base)?;
    let spin = end(&mut rig)?.angular_velocity;
    expect("its angular velocity", spin.as_slice(), &given, &read_in_base)
}

pub(super) fn origin(subject: Subject) -> Result<()> {
    // The centre of mass stands still at (0.5, 0, 0), and the origin circles it at 0.5 rad/s.
    let start = BaseState {
        velocity: Vector3::new(0.0, -0.25, 0.0),
        angular_velocity: Vector3::new(0.0, 0.0, 0.5),
        ..Default::default()
    };
    let moved = end(&mut ball(subject, OFFSET, start, 500)?)?;
    let (sin, cos) = 0.25_f64.sin_cos();
    let wanted = [0.5 * (1.0 - cos), -0.5 * sin, 0.0];
    let slips = [
        (&[0.0, -0.125, 0.0][..], "position and velocity are those of the centre of mass"),
        (&[wanted[0], wanted[1] - 0.125, 0.0], "the velocity is set at the centre of mass"),
        (&[0.0; 3], "the position is that of the centre of mass"),
    ];
    let what = "the position of an origin that circles the centre of mass";
    expect(what, moved.position.as_slice(), &wanted, &slips)?;
    let slips = [(&[0.0; 3][..], "it is read at the centre of mass")];
    expect("its velocity", moved.velocity.as_slice(), &[0.25 * sin, -0.25 * cos, 0.0], &slips)
}

pub(super) fn wrench_frame(subject: Subject) -> Result<()> {
    let wanted = Vector3::new(1.0, 2.0, 3.0);
    let mut rig = ball(subject, CENTRED, turned(), 10)?;
    rig.probe.input.base_wrench = Wrench { force: 200.0 * wanted, torque: 100.0 * wanted };
    let moved = end(&mut rig)?;
    let slips = [
        (&[-2.0, 1.0, 3.0][..], "it acts in the base's frame"),
        (&[0.0; 3], "it is ignored"),
        (&[0.1, 0.2, 0.3], "it acts in the first step only"),
        (&[5.5, 11.0, 16.5], "it adds up from step to step"),
    ];
    for (what, gained) in [("force", moved.velocity), ("torque", moved.angular_velocity)] {
        let what = format!("the acceleration that the {what} gives a turned base");
        expect(&what, (gained / rig.duration()).as_slice(), wanted.as_slice(), &slips)?;
    }
    Ok(())
}

pub(super) fn wrench_point(subject: Subject) -> Result<()> {
    // The origin is at (0, -0.5, 0) from the centre of mass, so the moment is (-100, 0, 0) N·m.
    let start = BaseState { position: Vector3::new(1.0, 2.0, 0.0), ..turned() };
    let mut rig = ball(subject, OFFSET, start, 1)?;
    rig.probe.input.base_wrench.force = Vector3::new(0.0, 0.0, 200.0);
    let gained = end(&mut rig)?.angular_velocity / rig.duration();
    let slips = [
        (&[0.0; 3][..], "the force acts at the centre of mass"),
        (&[-5.0, 2.0, 0.0], "the force acts at the world's origin"),
    ];
    let what = "the angular acceleration from a force beside the centre of mass";
    expect(what, gained.as_slice(), &[-1.0, 0.0, 0.0], &slips)
}
