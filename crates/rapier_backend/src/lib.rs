//! The [Rapier](https://rapier.rs) physics engine as a backend, in process.
//!
//! The matched profile builds the robot body by body and switches off every default that would
//! distort a comparison. The stock profile is what `rapier3d-urdf` or `rapier3d-mjcf` makes of
//! the file; each `fix=CAUSE` then applies one of the matched profile's remedies to it.

mod description;
mod features;
mod inertia;
mod overrides;
mod panics;
mod settings;
mod stock;

// `rapier3d` and `rapier3d-f64` have one API, so `world` is compiled once against each.
#[path = "."]
mod double {
    use rapier3d_f64 as rapier;
    #[path = "world/mod.rs"]
    pub(crate) mod world;
}
#[path = "."]
mod single {
    use rapier3d as rapier;
    #[expect(clippy::duplicate_mod, reason = "one source for both precisions")]
    #[path = "world/mod.rs"]
    pub(crate) mod world;
}

use backend::{Backend, Description, EngineError, Options, Precision, Simulation};
use model::{Feature, Format, RobotFile, Verbatim};

use settings::Settings;

type Loaded = Result<Box<dyn Simulation>, EngineError>;

/// Rapier, selected as `rapier`.
///
/// ```
/// use backend::{Backend, Options, Precision};
/// use rapier_backend::Rapier;
///
/// let stock = Options { stock: true, ..Options::default() };
/// assert_eq!(Rapier.describe(&stock)?.precision, Precision::F32);
/// # Ok::<(), backend::EngineError>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Rapier;

impl Backend for Rapier {
    fn name(&self) -> &str {
        "rapier"
    }

    fn describe(&self, options: &Options) -> Result<Description, EngineError> {
        Ok(description::describe(&Settings::new(options)?))
    }

    fn features(&self, options: &Options) -> Vec<Feature> {
        Settings::new(options).map(|settings| features::listed(&settings)).unwrap_or_default()
    }

    fn formats(&self, _options: &Options) -> Vec<Format> {
        stock::FORMATS.into()
    }

    fn build(&self, options: &Options, robot: &RobotFile) -> Loaded {
        let settings = Settings::new(options)?;
        panics::contain("loading the robot", || match settings.precision {
            _ if settings.stock => stock::load_cleaned(robot, &settings),
            Precision::F32 => single::world::load_matched(&robot.mechanism, &settings),
            Precision::F64 => double::world::load_matched(&robot.mechanism, &settings),
        })
    }

    fn import(&self, options: &Options, robot: &RobotFile, file: &Verbatim) -> Option<Loaded> {
        let load = || stock::load_as_written(robot, file, &Settings::new(options)?);
        Some(panics::contain("loading the robot", load))
    }

    fn loads_cheaply(&self) -> bool {
        true
    }
}
