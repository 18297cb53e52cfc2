//! Ways to ask for one run, which must all give the same bits.

use model::States;
use nalgebra::Vector3;

use super::rig::{Fault, Result, Rig, joint, link};
use crate::{Engine, Probe};

/// A rig with a run of several steps, and another run that differs from it in all that can.
pub(super) type Pair = (Rig, Probe);

type Load<'a> = &'a dyn Fn() -> Result<Pair>;

/// A driven double pendulum. Friction brings in a solver, which is where engines keep a memory.
pub(super) fn arm(engine: &Engine) -> Result<Pair> {
    let links = ["frame", "upper", "lower"].map(|name| link(name, 2.0, "0.1 0.2 -0.3", 0.1));
    let load = |dynamics| {
        let shoulder = joint("shoulder", "revolute", ["frame", "upper"], "1 0 0", dynamics);
        let elbow = joint("elbow", "revolute", ["upper", "lower"], "0 1 0", dynamics);
        Rig::load(engine, &(links.concat() + &shoulder + &elbow), false)
    };
    let mut rig = load(r#"<dynamics damping="0.1" friction="0.3"/>"#).or_else(|_| load(""))?;
    rig.probe.conditions.gravity = Vector3::new(0.0, 0.0, -9.81);
    rig.probe.state.positions = vec![0.3, -0.4];
    rig.probe.state.velocities = vec![0.01, -0.02];
    rig.probe.input.efforts = vec![0.7, -0.2];
    rig.probe.steps = 20;
    let mut other = rig.probe.clone();
    other.conditions.gravity = Vector3::new(3.0, -2.0, 1.0);
    other.conditions.timestep = 5e-4;
    other.state.positions = vec![-4.0, 2.0];
    other.state.velocities = vec![5.0, 3.0];
    other.input.efforts = vec![-3.0, 2.0];
    other.steps = 7;
    Ok((rig, other))
}

fn same<'a>(what: &str, got: &States, wanted: impl IntoIterator<Item = &'a [f64]>) -> Result<()> {
    let wanted: Vec<&[f64]> = wanted.into_iter().collect();
    if got.len() != wanted.len() {
        return Err(Fault::Broken(format!("{what}: {} states, not {}", got.len(), wanted.len())));
    }
    match got.rows().zip(wanted).enumerate().find(|(_, (got, wanted))| got != wanted) {
        None => Ok(()),
        Some((index, (got, wanted))) => {
            let gap = got.iter().zip(wanted).fold(0.0, |gap, (a, b)| (a - b).abs().max(gap));
            Err(Fault::Broken(format!("{what}: state {} differs by {gap:.1e}", index + 1)))
        }
    }
}

pub(super) fn batches(load: Load<'_>) -> Result<()> {
    let at_once = load()?.0.run()?;
    let mut rig = load()?.0;
    rig.probe.steps = 1;
    let mut singly = rig.run()?;
    for _ in 1..at_once.len() {
        singly.push_row(rig.carry_on()?.row(0).iter().copied());
    }
    same("20 single steps against one batch, each on a fresh load", &singly, at_once.rows())
}

pub(super) fn reset(load: Load<'_>) -> Result<()> {
    let (mut rig, other) = load()?;
    let (fresh, probe) = (rig.run()?, rig.probe.clone());
    rig.probe = other;
    rig.run()?;
    rig.probe = probe;
    same("a run after another against the first", &rig.run()?, fresh.rows())
}

pub(super) fn probes(load: Load<'_>) -> Result<()> {
    let (mut rig, other) = load()?;
    let probes = [rig.probe.clone(), other];
    let first = rig.run()?;
    rig.probe = probes[1].clone();
    let second = rig.run()?;
    let mut probed = States::of(first.coordinates());
    rig.simulation.probe(&probes, &mut probed)?;
    same("two probes against two runs", &probed, first.rows().chain(second.rows()))
}
