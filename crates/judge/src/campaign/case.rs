//! One robot and seed, judged once clean and once with faults, as `check` judges it.

use std::sync::Arc;

use backend::{Engine, EngineError};
use model::{Feature, Geometry, Mechanism, RobotFile, Shape, ShapeRole, States};
use nalgebra::{Isometry3, Vector3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use results::Verdict;
use results::record::Run;

use super::faults::{Fault, Ground, Kind};
use super::planted::plant;
use crate::{Refusal, Result, Settings, Trial};

/// The draws of a place and a size before a kind is taken to have no effect on a robot.
const DRAWS: usize = 4;
/// A user's tolerance that ten times the default step cannot meet, in rad or m.
const TIGHT_TOLERANCE: f64 = 1e-3;

/// A robot to plant faults in.
pub struct Specimen {
    pub(super) name: String,
    pub(super) robot: Arc<RobotFile>,
}

impl Specimen {
    /// The robot as it is.
    pub fn new(name: impl Into<String>, robot: RobotFile) -> Self {
        Self { name: name.into(), robot: robot.into() }
    }

    /// Gives each bare link a collision box, so that there is a shape to recompute its inertia from.
    pub fn with_boxes(name: impl Into<String>, robot: &RobotFile) -> Self {
        let boxed = robot.mechanism.edited(|parts| {
            // Faults are planted through the efforts, which a clamp would cut off.
            parts.remove(Feature::EffortLimits);
            for link in parts.links_mut().iter_mut().filter(|link| link.shapes.is_empty()) {
                let center = link.inertial.map(|inertial| inertial.link_from_inertial.translation);
                link.shapes.extend(center.map(|center| Shape {
                    role: ShapeRole::Collision,
                    link_from_shape: Isometry3::from(center.vector),
                    geometry: Geometry::Box { size: Vector3::new(0.08, 0.12, 0.3) },
                }));
            }
        });
        Self::new(name, boxed.into())
    }
}

/// One robot, one seed, and the faults that these draw.
pub struct Case<'a> {
    specimen: &'a Specimen,
    index: usize,
    settings: Settings,
    trial: Trial,
    fault_count: usize,
    random: ChaCha8Rng,
}

/// The two runs of a case in one engine.
pub struct Outcome {
    pub(super) robot: String,
    pub(super) clean: Run,
    pub(super) faults: Vec<Fault>,
    pub(super) faulty: Run,
}

impl<'a> Case<'a> {
    /// The case of a campaign that has this index.
    ///
    /// # Errors
    /// If its robot cannot be checked.
    pub fn new(specimens: &'a [Specimen], seed: u64, index: usize) -> Result<Self, Refusal> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(index as u64);
        let specimen = &specimens[index % specimens.len()];
        let settings = Settings { seed: random.random(), ..Settings::default() };
        let fault_count = if index / specimens.len() % 3 == 2 { 2 } else { 1 };
        let trial = Trial::of_robot(specimen.robot.clone(), &settings)?;
        Ok(Self { specimen, index, settings, trial, fault_count, random })
    }

    /// Judges an engine clean, and then with faults.
    ///
    /// # Errors
    /// If either run has no verdict.
    pub fn run(&self, engine: &Engine) -> Result<Outcome> {
        let clean = completed(self.trial.judge(engine).run)?;
        let faults = self.draw_faults(engine)?;
        let faulty = if faults[0].kind == Kind::CoarseStep {
            let mut coarse =
                Settings { timestep: 10.0 * self.settings.timestep, ..self.settings.clone() };
            coarse.tolerance.position = Some(TIGHT_TOLERANCE);
            let trial = Trial::of_robot(self.specimen.robot.clone(), &coarse);
            trial.map_err(|refusal| EngineError::Failed(refusal.to_string()))?.judge(engine)
        } else {
            self.trial.judge(&plant(engine, self.mechanism(), &faults)?)
        };
        let robot = format!("{} (run {})", self.specimen.name, self.index);
        Ok(Outcome { robot, clean, faults, faulty: completed(faulty.run)? })
    }

    /// Faults of different causes, each of which alone changes the engine's motions.
    fn draw_faults(&self, engine: &Engine) -> Result<Vec<Fault>> {
        let (mut random, mut faults) = (self.random.clone(), Vec::<Fault>::new());
        let clean = self.motions(engine)?;
        let ground = Ground::new(&self.trial, &clean);
        let round_off = (1e3 * engine.description().precision.epsilon()).max(1e-9);
        while faults.len() < self.fault_count {
            let kind = Kind::ALL[random.random_range(0..Kind::ALL.len())];
            let taken = faults.iter().any(|fault| fault.kind.cause() == kind.cause());
            if self.fault_count > 1 && (kind.stands_alone() || taken) {
                continue;
            }
            for fault in (0..DRAWS).filter_map(|_| Fault::draw(kind, &ground, &mut random)) {
                let faulty = || {
                    self.motions(&plant(engine, self.mechanism(), std::slice::from_ref(&fault))?)
                };
                if kind.stands_alone() || differ(&clean, &faulty()?, round_off) {
                    faults.push(fault);
                    break;
                }
            }
        }
        Ok(faults)
    }

    fn mechanism(&self) -> &Mechanism {
        self.trial.motions[0].experiment().mechanism()
    }

    fn motions(&self, engine: &Engine) -> Result<Vec<States>> {
        let mut simulation = self.trial.motions[0].experiment().load_into(engine)?;
        self.trial.motions.iter().map(|motion| motion.record(&mut *simulation)).collect()
    }
}

/// A run without a verdict is neither a hit nor a miss, so there can be no figures.
pub(super) fn completed(run: Run) -> Result<Run> {
    match (&run.error, run.verdict) {
        (Some(error), Verdict::Error | Verdict::Unsupported) => Err(EngineError::Failed(format!(
            "{} gave no result: {}",
            run.engine, error.problem.message
        ))),
        _ => Ok(run),
    }
}

fn differ(first: &[States], second: &[States], round_off: f64) -> bool {
    let numbers = |motions: &[States]| {
        motions.iter().flat_map(States::rows).flatten().copied().collect::<Vec<_>>()
    };
    let mut pairs = numbers(first).into_iter().zip(numbers(second));
    !pairs.all(|(a, b)| (a - b).abs() <= round_off * a.abs().max(1.0))
}
