//! The names of the first release, as conversions to today's types. Our own code uses none of them.

#![allow(clippy::disallowed_types, clippy::disallowed_methods)]

use std::cell::Cell;

use model::{Layout, RobotFile, Urdf};

use crate::{Backend, Engine, EngineError, Options, Simulation};

type Loaded = Result<Box<dyn Simulation>, EngineError>;

/// Backends may wrap each other, but none this deep.
const MOST_WRAPPERS: usize = 16;

thread_local! {
    /// How often `build` has fallen back on `load` in the calls under way.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// A robot to load.
#[derive(Debug, Clone, Copy)]
pub struct Model<'a> {
    /// The matched profile builds `urdf.robot`; the stock one imports `urdf.text`.
    pub urdf: &'a Urdf,
    /// Whether the root link is free. If not, it is fixed at the world's origin.
    pub floating_base: bool,
}

impl Model<'_> {
    /// The shape of this robot's states.
    pub fn layout(&self) -> Layout {
        let joints = self.urdf.robot.moving_joints().count();
        Layout { floating_base: self.floating_base, joints }
    }
}

impl Engine {
    /// See [`Self::build`].
    ///
    /// # Errors
    /// As there.
    pub fn load(&self, model: Model<'_>) -> Loaded {
        self.backend.load(&self.spec().options, model)
    }
}

pub(crate) fn load_by_building(
    backend: &(impl Backend + ?Sized),
    options: &Options,
    model: Model<'_>,
) -> Loaded {
    backend.build(options, &model.urdf.to_robot_file(model.floating_base))
}

pub(crate) fn build_by_loading(
    backend: &(impl Backend + ?Sized),
    options: &Options,
    robot: &RobotFile,
) -> Loaded {
    /// Restores the depth, after a panic too.
    struct Entered(usize);
    impl Drop for Entered {
        fn drop(&mut self) {
            DEPTH.set(self.0);
        }
    }
    let entered = Entered(DEPTH.replace(DEPTH.get() + 1));
    if entered.0 >= MOST_WRAPPERS {
        let name = backend.name();
        return Err(EngineError::Failed(format!(
            "the backend `{name}` does not implement `build`"
        )));
    }
    let floating_base = robot.mechanism.coordinates().floating_base();
    backend.load(options, Model { urdf: &Urdf::from(robot.clone()), floating_base })
}
