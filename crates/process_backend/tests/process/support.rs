use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use backend::{Engine, EngineError, Model, Simulation};
use model::{Conditions, Input, Layout, State, States, Urdf};
use process_backend::ProcessBackend;
use tempfile::NamedTempFile;

pub(crate) const LAYOUT: Layout = Layout { floating_base: false, joints: 1 };
pub(crate) const CONDITIONS: Conditions =
    Conditions { gravity: Conditions::DEFAULT_GRAVITY, timestep: 1e-3 };

/// `frozen_adapter.sh` with one fault, and the record of the processes that it has started.
pub(crate) struct Frozen {
    fault: &'static str,
    pids: NamedTempFile,
}

impl Frozen {
    pub(crate) fn new(fault: &'static str) -> Self {
        Self { fault, pids: NamedTempFile::new().unwrap() }
    }

    pub(crate) fn engine(&self, spec: &str) -> Result<Engine, EngineError> {
        let command = ["sh", "frozen_adapter.sh", self.fault, self.pids.path().to_str().unwrap()];
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
        let backend = ProcessBackend::new("frozen", command.map(String::from).into(), folder);
        Engine::new(Arc::new(backend), spec.parse().unwrap())
    }

    /// Whether it has saved its cache, which it does once its input ends.
    pub(crate) fn has_saved(&self) -> bool {
        fs::remove_file(format!("{}.saved", self.pids.path().display())).is_ok()
    }

    pub(crate) fn starts(&self) -> usize {
        fs::read_to_string(&self.pids).unwrap().lines().count() / 2
    }

    pub(crate) fn survivors(&self) -> usize {
        let pids = fs::read_to_string(&self.pids).unwrap();
        let pids = pids.lines().collect::<Vec<_>>().join(",");
        let listed = Command::new("ps").args(["-o", "stat=", "-p", &pids]).output().unwrap();
        String::from_utf8_lossy(&listed.stdout).lines().filter(|line| !line.contains('Z')).count()
    }
}

pub(crate) fn load(engine: &Engine) -> Result<Box<dyn Simulation>, EngineError> {
    let text = r#"<robot name="wheel"><link name="frame"/><link name="wheel"><inertial>
        <mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
        <joint name="hinge" type="continuous"><parent link="frame"/><child link="wheel"/></joint>
        </robot>"#;
    let urdf = Urdf::parse(text, Path::new("wheel.urdf")).unwrap();
    engine.load(Model { urdf: &urdf, floating_base: false })
}

pub(crate) fn state(position: f64, velocity: f64) -> State {
    State { base: None, positions: vec![position], velocities: vec![velocity] }
}

pub(crate) fn run(engine: &Engine, start: &State, steps: usize) -> Result<States, EngineError> {
    let (mut simulation, mut states) = (load(engine)?, States::new(LAYOUT));
    simulation.reset(&CONDITIONS, start)?;
    simulation.step(&Input::zero(1), steps, &mut states)?;
    Ok(states)
}
