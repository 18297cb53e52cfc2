//! A tiny robot in an engine, and the comparison of what it does with what it should.

use std::path::Path;

use model::{Conditions, Input, Mechanism, RobotFile, State, States, Targets};
use nalgebra::Vector3;

use crate::{Engine, EngineError, Probe, Simulation};

/// The error allowed, as a share of the largest number expected.
const TOLERANCE: f64 = 0.02;

pub(super) enum Fault {
    Broken(String),
    Engine(EngineError),
}

pub(super) type Result<T> = std::result::Result<T, Fault>;

/// What a usual mistake would give, and that mistake in words.
type Slip<'a> = (&'a [f64], &'a str);

impl From<EngineError> for Fault {
    fn from(error: EngineError) -> Self {
        Self::Engine(error)
    }
}

/// A `<link>` whose inertia about its centre of mass is the same about every axis.
pub(super) fn link(name: &str, mass: f64, center: &str, moment: f64) -> String {
    format!(
        r#"<link name="{name}"><inertial><origin xyz="{center}"/><mass value="{mass}"/>
        <inertia ixx="{moment}" iyy="{moment}" izz="{moment}" ixy="0" ixz="0" iyz="0"/>
        </inertial></link>"#
    )
}

/// A `<joint>` from a parent to a child, with limits at ±1.
pub(super) fn joint(name: &str, kind: &str, ends: [&str; 2], axis: &str, dynamics: &str) -> String {
    let [parent, child] = ends;
    format!(
        r#"<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
        <axis xyz="{axis}"/><limit lower="-1" upper="1" effort="1e6" velocity="1e6"/>
        {dynamics}</joint>"#
    )
}

pub(super) struct Rig {
    pub(super) simulation: Box<dyn Simulation>,
    /// The next run: at first one step of 1 ms from rest, without gravity or input.
    pub(super) probe: Probe,
    /// A robot whose servos are aimed along the start of each run, so that they keep out of it.
    pub(super) servoed: Option<Mechanism>,
}

impl Rig {
    pub(super) fn load(engine: &Engine, elements: &str, floating_base: bool) -> Result<Self> {
        let text = format!("<robot name=\"verify\">\n{elements}\n</robot>\n");
        let robot =
            RobotFile::parse(&text, Path::new("verify.urdf")).expect("these robots are valid");
        let robot = robot.with_floating_base(floating_base);
        let probe = Probe {
            conditions: Conditions { gravity: Vector3::zeros(), timestep: 1e-3 },
            state: robot.mechanism.coordinates().zero_state(),
            input: Input::zero(robot.mechanism.joints().len()),
            steps: 1,
        };
        Ok(Self { simulation: engine.build(&robot)?, probe, servoed: None })
    }

    /// Resets, and steps.
    pub(super) fn run(&mut self) -> Result<States> {
        self.simulation.reset(&self.probe.conditions, &self.probe.state)?;
        if let Some(mechanism) = &self.servoed {
            let State { positions, velocities, .. } = self.probe.state.clone();
            self.simulation.aim(&mechanism.aiming(Targets::new(positions, velocities)))?;
        }
        self.carry_on()
    }

    /// Steps without a reset.
    pub(super) fn carry_on(&mut self) -> Result<States> {
        let (mut states, steps) = (States::of(&self.probe.state.coordinates()), self.probe.steps);
        self.simulation.step(&self.probe.input, steps, &mut states)?;
        if states.len() != steps {
            return Err(Fault::Broken(format!("{steps} steps gave {} states", states.len())));
        }
        if let Some(row) = states.rows().find(|row| !row.iter().all(|value| value.is_finite())) {
            return Err(Fault::Broken(format!("a gentle motion gave the state {}", list(row))));
        }
        Ok(states)
    }

    /// Where a run ends.
    pub(super) fn end(&mut self) -> Result<State> {
        Ok(self.run()?.state(self.probe.steps - 1))
    }

    /// How long a run lasts.
    pub(super) fn duration(&self) -> f64 {
        self.probe.conditions.timestep * self.probe.steps as f64
    }

    /// Each joint's mean acceleration over a run.
    pub(super) fn accelerations(&mut self) -> Result<Vec<f64>> {
        let end = self.end()?;
        let pairs = end.velocities.iter().zip(&self.probe.state.velocities);
        Ok(pairs.map(|(end, start)| (end - start) / self.duration()).collect())
    }
}

/// Compares numbers, and names the slip if they are what one of `slips` would give.
pub(super) fn expect(what: &str, got: &[f64], wanted: &[f64], slips: &[Slip]) -> Result<()> {
    let size = |values: &[f64]| values.iter().fold(0.0, |size, value| value.abs().max(size));
    // A slip that gives small numbers is held to those, or any small result would be laid to it.
    let near = |a: &[f64], b: &[f64]| {
        let size = if size(b) > 0.0 { size(b).min(size(wanted)) } else { size(wanted) };
        a.iter().zip(b).all(|(a, b)| (a - b).abs() <= TOLERANCE * size)
    };
    if near(got, wanted) {
        return Ok(());
    }
    let negated: Vec<f64> = wanted.iter().map(|value| -value).collect();
    let named = slips.iter().find(|slip| near(got, slip.0)).map(|slip| slip.1);
    let reversed = near(got, &negated).then_some("the sign is reversed");
    let reordered = near(&sorted(got), &sorted(wanted)).then_some("they are in another order");
    let slip = named.or(reversed).or(reordered).map(|slip| format!(": {slip}")).unwrap_or_default();
    Err(Fault::Broken(format!("{what} should be {}, not {}{slip}", list(wanted), list(got))))
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values
}

fn list(values: &[f64]) -> String {
    let rounded = values.iter().map(|value| ((value * 1e3).round() / 1e3 + 0.0).to_string());
    let text = rounded.collect::<Vec<_>>().join(", ");
    if values.len() == 1 { text } else { format!("[{text}]") }
}
