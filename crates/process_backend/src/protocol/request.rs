//! What the harness asks.

use std::collections::BTreeMap;

use backend::Options;
use model::{Conditions, Input, State, Targets, Wrench};
use serde::Serialize;

use super::{Load, VERSION};

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub(crate) enum Request<'a> {
    Describe {
        protocol: u64,
        stock: bool,
        options: BTreeMap<&'a str, Vec<&'a str>>,
        progress: bool,
    },
    Load(Box<Load<'a>>),
    Reset(Start),
    Step(Drive<'a>),
    Probe {
        probes: Vec<Trial<'a>>,
    },
}

impl<'a> Request<'a> {
    pub(crate) fn describe(given: &'a Options) -> Self {
        let mut options = BTreeMap::<_, Vec<_>>::new();
        for (key, value) in &given.pairs {
            options.entry(key.as_str()).or_default().push(value.as_str());
        }
        Self::Describe { protocol: VERSION, stock: given.stock, options, progress: true }
    }

    pub(crate) fn op(&self) -> &'static str {
        match self {
            Self::Describe { .. } => "describe",
            Self::Load(_) => "load",
            Self::Reset(_) => "reset",
            Self::Step(_) => "step",
            Self::Probe { .. } => "probe",
        }
    }

    pub(crate) fn to_line(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).expect("every key is a string");
        line.push(b'\n');
        line
    }
}

/// Where a run starts.
#[derive(Serialize)]
pub(crate) struct Start {
    gravity: [f64; 3],
    timestep: f64,
    state: Vec<f64>,
}

impl Start {
    /// `None` if a number is not finite, which JSON cannot say.
    pub(crate) fn new(conditions: &Conditions, state: &State) -> Option<Self> {
        let Conditions { gravity, timestep } = *conditions;
        let state: Vec<f64> = state.values().collect();
        let finite = gravity.iter().chain(&state).chain([&timestep]).all(|x| x.is_finite());
        finite.then_some(Self { gravity: gravity.into(), timestep, state })
    }
}

/// Some steps under one input.
#[derive(Serialize, Clone, Copy)]
pub(crate) struct Drive<'a> {
    efforts: &'a [f64],
    force: [f64; 3],
    torque: [f64; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    targets: Option<&'a [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_velocities: Option<&'a [f64]>,
    #[serde(skip_serializing_if = "<[f64]>::is_empty")]
    controls: &'a [f64],
    pub(crate) count: usize,
}

impl<'a> Drive<'a> {
    /// `None` if a number is not finite, which JSON cannot say.
    pub(crate) fn new(
        input: &'a Input,
        aim: Option<&'a Targets>,
        floating_base: bool,
        count: usize,
    ) -> Option<Self> {
        let Wrench { force, torque } =
            if floating_base { input.base_wrench } else { Wrench::default() };
        let efforts = &input.efforts[..];
        let finite = efforts.iter().chain(&force).chain(&torque).all(|x| x.is_finite());
        let (targets, target_velocities) =
            aim.map(|aim| (&aim.positions[..], &aim.velocities[..])).unzip();
        finite.then_some(Self {
            efforts,
            force: force.into(),
            torque: torque.into(),
            targets,
            target_velocities,
            controls: aim.map_or(&[], |aim| &aim.controls),
            count,
        })
    }
}

/// A reset and the steps that follow it.
#[derive(Serialize)]
pub(crate) struct Trial<'a> {
    #[serde(flatten)]
    pub(crate) start: Start,
    #[serde(flatten)]
    pub(crate) drive: Drive<'a>,
}
