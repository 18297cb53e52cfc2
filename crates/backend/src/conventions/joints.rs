//! The conventions of a robot on a fixed base.

use std::f64::consts::TAU;

use nalgebra::Vector3;

use super::rig::{Result, Rig, expect, joint, link};
use crate::Engine;

/// Three sliders along x, y and z, which move 500, 200 and 400 kg and do not affect each other.
///
/// Depth-first they are `carriage`, `saddle`, `lift`; in the file, by name and breadth-first not.
fn sliders(engine: &Engine) -> Result<Rig> {
    let links = [("frame", 100.0), ("x", 300.0), ("y", 200.0), ("z", 400.0)];
    let joints = [
        joint("carriage", "prismatic", ["frame", "x"], "1 0 0", ""),
        joint("lift", "prismatic", ["frame", "z"], "0 0 1", ""),
        joint("saddle", "prismatic", ["x", "y"], "0 1 0", ""),
    ];
    let links = links.map(|(name, mass)| link(name, mass, "0 0 0", 10.0));
    Rig::load(engine, &(links.concat() + &joints.concat()), false)
}

/// 200 kg at 0.5 m above a hinge along x: 100 kg·m² about the hinge, and 100 kg·m of moment.
fn wheel(engine: &Engine, dynamics: &str) -> Result<Rig> {
    wheel_on(engine, "revolute", dynamics)
}

fn wheel_on(engine: &Engine, kind: &str, dynamics: &str) -> Result<Rig> {
    let links = link("frame", 100.0, "0 0 0", 10.0) + &link("wheel", 200.0, "0 0 0.5", 50.0);
    let hinge = joint("hinge", kind, ["frame", "wheel"], "1 0 0", dynamics);
    Rig::load(engine, &(links + &hinge), false)
}

pub(super) fn states(engine: &Engine) -> Result<()> {
    let mut rig = sliders(engine)?;
    rig.probe.steps = 3;
    rig.run().map(drop)
}

pub(super) fn reset_state(engine: &Engine) -> Result<()> {
    let mut rig = sliders(engine)?;
    let (positions, velocities) = ([0.2, 0.4, 0.6], [-0.3, 0.1, 0.5]);
    rig.probe.state.positions = positions.into();
    rig.probe.state.velocities = velocities.into();
    let end = rig.end()?;
    let slips = [(&velocities[..], "these are the velocities"), (&[0.0; 3], "they were not set")];
    expect("the positions just after a reset", &end.positions, &positions, &slips)?;
    expect("the velocities just after a reset", &end.velocities, &velocities, &slips[1..])
}

pub(super) fn order(engine: &Engine) -> Result<()> {
    let mut rig = sliders(engine)?;
    rig.probe.conditions.gravity = Vector3::new(1.0, 2.0, 3.0);
    let what = "under gravity [1, 2, 3], the accelerations of sliders along x, y and z";
    let slips = [
        (&[1.0, 3.0, 2.0][..], "the joints are in the order of the file, by name or breadth-first"),
        (&[0.0, 0.0, -9.81], "gravity is the engine's own"),
    ];
    expect(what, &rig.accelerations()?, &[1.0, 2.0, 3.0], &slips)
}

pub(super) fn gravity(engine: &Engine) -> Result<()> {
    let mut rig = sliders(engine)?;
    let [first, second] = [[0.0, 0.0, -5.0], [4.0, -3.0, 1.0]];
    for gravity in [first, second] {
        rig.probe.conditions.gravity = gravity.into();
        let slips = [(&first[..], "gravity is that of the reset before")];
        expect("the accelerations along x, y and z", &rig.accelerations()?, &gravity, &slips)?;
    }
    Ok(())
}

pub(super) fn timestep(engine: &Engine) -> Result<()> {
    let mut rig = wheel(engine, "")?;
    rig.probe.state.velocities[0] = 1.0;
    rig.probe.steps = 4;
    for timestep in [1e-3, 4e-3, 1e-6, 2e-9] {
        rig.probe.conditions.timestep = timestep;
        let steps = rig.end()?.positions[0] / timestep;
        let what = format!("the time that 4 steps of {timestep:e} s take, in steps,");
        expect(&what, &[steps], &[4.0], &[(&[3.0], "each state is read before its step")])?;
    }
    Ok(())
}

pub(super) fn efforts(engine: &Engine) -> Result<()> {
    let mut rig = sliders(engine)?;
    rig.probe.input.efforts = vec![500.0, 400.0, 1200.0];
    let what = "under 500, 400 and 1200 N, the accelerations of 500, 200 and 400 kg";
    let slips = [
        (&[0.0; 3][..], "the efforts are ignored, or act a step late"),
        (&[1.0, 6.0, 1.0], "the last two efforts are swapped"),
    ];
    expect(what, &rig.accelerations()?, &[1.0, 2.0, 3.0], &slips)
}

pub(super) fn held_input(engine: &Engine) -> Result<()> {
    let mut rig = wheel(engine, "")?;
    rig.probe.input.efforts[0] = 200.0;
    rig.probe.steps = 10;
    let what = "the mean acceleration of 100 kg·m² over 10 steps of 200 N·m";
    let slips = [(&[0.2][..], "only the first step is driven"), (&[11.0], "the efforts add up")];
    expect(what, &rig.accelerations()?, &[2.0], &slips)?;
    rig.probe.input.efforts[0] = 0.0;
    let coasting = rig.carry_on()?;
    let gain = coasting.state(9).velocities[0] / (2.0 * rig.duration());
    let what = "the share of its speed that it keeps over 10 more steps without effort";
    expect(what, &[gain], &[1.0], &[(&[2.0], "the effort of the call before still acts")])
}

pub(super) fn angle_sign(engine: &Engine) -> Result<()> {
    let mut rig = wheel(engine, "")?;
    // Turning about +x by q takes the mass to (0, -sin q, cos q) / 2, so q̈ = -g_y cos q - g_z sin q.
    rig.probe.conditions.gravity = Vector3::new(0.0, -4.0, -10.0);
    rig.probe.state.positions[0] = 0.5;
    let at = |angle: f64| [4.0 * angle.cos() + 10.0 * angle.sin()];
    let slips = [
        (&[-at(-0.5)[0]][..], "the joint turns the other way"),
        (&at(0.5_f64.to_radians()), "the angle is read as degrees"),
    ];
    expect("the acceleration of a pendulum at 0.5 rad", &rig.accelerations()?, &at(0.5), &slips)
}

/// An importer may wrap only the one kind of hinge.
pub(super) fn unwrapped(engine: &Engine) -> Result<()> {
    ["revolute", "continuous"].into_iter().try_for_each(|kind| turns_on(engine, kind))
}

fn turns_on(engine: &Engine, kind: &str) -> Result<()> {
    let mut rig = wheel_on(engine, kind, "")?;
    rig.probe.state.velocities[0] = 2.0;
    rig.probe.steps = 250;
    for start in [3.0, 6.0, -10.0] {
        rig.probe.state.positions[0] = start;
        let turned = rig.end()?.positions[0] - start;
        let what = format!("the turn of a {kind} joint from {start} rad over 0.25 s at 2 rad/s");
        let wrapped = [-2.0, -1.0, 1.0, 2.0].map(|turns| [0.5 + turns * TAU]);
        let slips = wrapped.each_ref().map(|turn| (&turn[..], "the angle is wrapped"));
        expect(&what, &[turned], &[0.5], &slips)?;
    }
    Ok(())
}

pub(super) fn damping(engine: &Engine) -> Result<()> {
    resistance(engine, r#"<dynamics damping="250" friction="0"/>"#, "250 N·m·s/rad of damping")
}

pub(super) fn friction(engine: &Engine) -> Result<()> {
    resistance(engine, r#"<dynamics damping="0" friction="500"/>"#, "500 N·m of friction")
}

fn resistance(engine: &Engine, dynamics: &str, declared: &str) -> Result<()> {
    let mut rig = wheel(engine, dynamics)?;
    rig.probe.state.velocities[0] = 2.0;
    let what = format!("the acceleration of 100 kg·m² at 2 rad/s with {declared}");
    expect(&what, &rig.accelerations()?, &[-5.0], &[(&[0.0], "it is ignored")])
}
