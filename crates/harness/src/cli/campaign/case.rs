//! One robot and seed, judged once clean and once with faults, as `check` judges it.

use std::sync::Arc;

use backend::{Engine, EngineError};
use model::{States, Urdf};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use results::{Run, Verdict};

use super::faults::{Fault, Ground, Kind};
use super::planted::plant;
use crate::failure::Failure;
use crate::judge::Trial;
use crate::motions::{self, CheckSettings};
use crate::prepare::Refusal;

/// The draws of a place and a size before a kind is taken to have no effect on a robot.
const DRAWS: usize = 4;
/// A user's tolerance that ten times the default step cannot meet, in rad or m.
const TIGHT_TOLERANCE: f64 = 1e-3;

/// A robot to plant faults in.
pub(super) struct Specimen {
    pub(super) name: String,
    pub(super) urdf: Arc<Urdf>,
    pub(super) floating_base: bool,
}

pub(super) struct Case<'a> {
    specimen: &'a Specimen,
    settings: CheckSettings,
    trial: Trial,
    fault_count: usize,
    random: ChaCha8Rng,
}

/// The two runs of a case in one engine.
pub(super) struct Outcome {
    pub(super) robot: String,
    pub(super) clean: Run,
    pub(super) faults: Vec<Fault>,
    pub(super) faulty: Run,
}

impl<'a> Case<'a> {
    pub(super) fn new(specimens: &'a [Specimen], seed: u64, index: usize) -> Result<Self, Failure> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(index as u64);
        let specimen = &specimens[index % specimens.len()];
        let settings = CheckSettings {
            seed: random.random(),
            floating_base: specimen.floating_base,
            ..CheckSettings::default()
        };
        let fault_count = if index / specimens.len() % 3 == 2 { 2 } else { 1 };
        Ok(Self {
            specimen,
            trial: trial(specimen, &settings, None)?,
            settings,
            fault_count,
            random,
        })
    }

    pub(super) fn run(&self, engine: &Engine) -> Result<Outcome, Failure> {
        let clean = completed(self.trial.judge(engine).run)?;
        let faults = self.draw_faults(engine)?;
        let faulty = if faults[0].kind == Kind::CoarseStep {
            let coarse =
                CheckSettings { timestep: 10.0 * self.settings.timestep, ..self.settings.clone() };
            trial(self.specimen, &coarse, Some(TIGHT_TOLERANCE))?.judge(engine)
        } else {
            self.trial.judge(&plant(engine, &faults)?)
        };
        Ok(Outcome {
            robot: self.specimen.name.clone(),
            clean,
            faults,
            faulty: completed(faulty.run)?,
        })
    }

    /// Faults of different causes, each of which alone changes the engine's motions.
    fn draw_faults(&self, engine: &Engine) -> Result<Vec<Fault>, EngineError> {
        let (mut random, mut faults) = (self.random.clone(), Vec::<Fault>::new());
        let clean = self.motions(engine)?;
        let ground = Ground::new(&self.trial, &clean);
        let round_off = (1e3 * engine.description().precision.epsilon()).max(1e-9);
        while faults.len() < self.fault_count {
            let kind = Kind::ALL[random.random_range(0..Kind::ALL.len())];
            if self.fault_count > 1
                && (kind.stands_alone()
                    || faults.iter().any(|fault| fault.kind.cause() == kind.cause()))
            {
                continue;
            }
            for fault in (0..DRAWS).filter_map(|_| Fault::draw(kind, &ground, &mut random)) {
                if kind.stands_alone()
                    || differ(
                        &clean,
                        &self.motions(&plant(engine, std::slice::from_ref(&fault))?)?,
                        round_off,
                    )
                {
                    faults.push(fault);
                    break;
                }
            }
        }
        Ok(faults)
    }

    fn motions(&self, engine: &Engine) -> Result<Vec<States>, EngineError> {
        let mut simulation = engine.load(self.trial.motions[0].experiment().model())?;
        let experiments = self.trial.motions.iter().map(|standard| standard.experiment());
        experiments
            .map(|experiment| experiment.record(&mut *simulation, experiment.last_sample(), 1))
            .collect()
    }
}

fn trial(
    specimen: &Specimen,
    settings: &CheckSettings,
    tolerance: Option<f64>,
) -> Result<Trial, Failure> {
    let mut motions = motions::generate(&specimen.urdf, settings);
    for (_, scenario) in &mut motions {
        scenario.tolerance.position = tolerance.or(scenario.tolerance.position);
    }
    let lead = motions[0].1.clone();
    Trial::new(motions, settings.seed).map_err(|error| Refusal::of_reference(&error, &lead).into())
}

/// A run without a verdict is neither a hit nor a miss, so there can be no figures.
fn completed(run: Run) -> Result<Run, Failure> {
    match (&run.error, run.verdict) {
        (Some(error), Verdict::Error | Verdict::Unsupported) => Err(Failure::incomplete(format!(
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
    !numbers(first)
        .into_iter()
        .zip(numbers(second))
        .all(|(a, b)| (a - b).abs() <= round_off * a.abs().max(1.0))
}
