//! A second campaign, of differences as large and as many as those between two files of one robot.
//!
//! Every joint gets a rotor, a damper and friction, and two links get other masses, all at once.
//! The engine simulates each of those by its own means.

use std::ops::Range;
use std::sync::Arc;

use backend::{Backend, Cause, Description, Engine, Options, Simulation};
use model::mechanism::Joint;
use model::{Mechanism, RobotFile};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use results::record::Run;

use super::Specimen;
use super::case::completed;
use crate::{Refusal, Result, Settings, Trial};

/// A joint's parameter, its cause, and what is added to it.
type Added = (fn(&mut Joint) -> &mut f64, Cause, Range<f64>);

const ADDED: [Added; 3] = [
    (|joint| &mut joint.armature, Cause::Armature, 0.005..0.1),
    (|joint| &mut joint.damping, Cause::Damping, 0.2..2.0),
    (|joint| &mut joint.friction, Cause::Friction, 0.02..0.2),
];

/// The share by which a mass changes, up or down.
const MASS_CHANGE: Range<f64> = 0.1..0.25;

/// A joint's value is right within this share of what was added to it.
const ACCURACY: f64 = 0.01;

/// In percent of the runs.
const TARGET: usize = 95;

/// One robot and seed, with all its differences.
pub struct ManyFaults {
    robot: String,
    trial: Trial,
    declared: Mechanism,
    planted: Mechanism,
}

/// What came of [`ManyFaults`] in one engine.
pub struct ManyOutcome {
    robot: String,
    /// What is wrong with the findings. Empty if they are right.
    flaws: Vec<String>,
    names_the_links: bool,
}

impl ManyFaults {
    /// The case of a campaign that has this index.
    ///
    /// # Errors
    /// If its robot cannot be checked.
    pub fn new(specimens: &[Specimen], seed: u64, index: usize) -> Result<Self, Refusal> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(index as u64);
        let Specimen { name, robot } = &specimens[index % specimens.len()];
        let (declared, settings) =
            (robot.mechanism.clone(), Settings { seed: random.random(), ..Settings::default() });
        let floats = declared.coordinates().floating_base();
        let links = declared.bodies()[usize::from(!floats)..].iter().flat_map(|body| &body.links);
        let has_mass = |link: &usize| declared.parts().links()[*link].mass_properties().mass > 0.0;
        let links: Vec<usize> = links.copied().filter(has_mass).collect();
        let planted = declared.edited(|parts| {
            for joint in parts.joints_mut().iter_mut().filter(|joint| joint.moves()) {
                ADDED
                    .into_iter()
                    .for_each(|(value, _, sizes)| *value(joint) += random.random_range(sizes));
            }
            for link in links.sample(&mut random, 2).copied().collect::<Vec<_>>() {
                let change =
                    random.random_range(MASS_CHANGE) * if random.random() { 1.0 } else { -1.0 };
                parts.links_mut()[link].inertial.iter_mut().for_each(|it| it.mass *= 1.0 + change);
            }
        });
        let name = format!("{name}, {} (run {index})", if floats { "floating" } else { "fixed" });
        Ok(Self {
            robot: name,
            trial: Trial::of_robot(robot.clone(), &settings)?,
            declared,
            planted,
        })
    }

    /// Judges an engine that is handed the changed robot.
    ///
    /// # Errors
    /// If the run has no verdict.
    pub fn run(&self, engine: &Engine) -> Result<ManyOutcome> {
        let swapped = Swapped {
            engine: engine.clone(),
            declared: self.declared.clone(),
            planted: self.planted.clone().into(),
        };
        let run = completed(
            self.trial.judge(&Engine::new(Arc::new(swapped), engine.spec().clone())?).run,
        )?;
        Ok(self.outcome(&run))
    }

    fn outcome(&self, run: &Run) -> ManyOutcome {
        let of = |cause| run.findings.iter().filter(move |finding| finding.cause == cause);
        let is_planted =
            |cause| cause == Cause::Inertia || ADDED.iter().any(|added| added.1 == cause);
        let strays = run.findings.iter().filter(|finding| !is_planted(finding.cause));
        let mut flaws: Vec<String> =
            strays.map(|it| format!("{}: {}", it.cause, it.message)).collect();
        flaws.extend(of(Cause::Inertia).next().is_none().then(|| "no inertia is named".into()));
        for (declared, planted) in self.declared.joints().iter().zip(self.planted.joints()) {
            for (value, cause, _) in ADDED {
                let [was, is] = [declared, planted].map(|joint| *value(&mut joint.clone()));
                let finding =
                    of(cause).find(|finding| finding.joint.as_ref() == Some(&planted.name));
                let observed = finding.and_then(|finding| finding.observed);
                if !observed.is_some_and(|observed| (observed - is).abs() <= ACCURACY * (is - was))
                {
                    let found =
                        observed.map_or("nothing".into(), |observed| format!("{observed:.5}"));
                    flaws.push(format!(
                        "the {cause} of `{}` is {is:.5}, and {found} was found",
                        planted.name
                    ));
                }
            }
        }
        let links = self.declared.parts().links().iter().zip(self.planted.parts().links());
        let changed: Vec<_> =
            links.filter(|(old, new)| old != new).map(|(link, _)| Some(&link.name)).collect();
        let named: Vec<_> = of(Cause::Inertia).map(|finding| finding.link.as_ref()).collect();
        let names_the_links =
            named.len() == changed.len() && changed.iter().all(|link| named.contains(link));
        ManyOutcome { robot: self.robot.clone(), flaws, names_the_links }
    }
}

impl ManyOutcome {
    /// Whether enough runs in an engine were right, and the figures as text, with each miss if that
    /// is asked for.
    pub fn tally(engine: &Engine, outcomes: &[&Self], with_misses: bool) -> (bool, String) {
        let count = |counts: fn(&Self) -> bool| outcomes.iter().filter(|it| counts(it)).count();
        let share = |count: usize| format!("{:5.1}%", 100.0 * count as f64 / outcomes.len() as f64);
        let right = count(|it| it.flaws.is_empty());
        let met = 100 * right >= TARGET * outcomes.len();
        let mut lines = vec![
            format!(
                "{}: {} runs, each with a rotor, damping and friction on every joint and two other masses",
                engine.spec(),
                outcomes.len()
            ),
            format!(
                "  all four causes and no other, every joint within 1%  {}  target {TARGET}%",
                share(right)
            ),
            format!(
                "    and just those two links named first               {}",
                share(count(|it| it.flaws.is_empty() && it.names_the_links))
            ),
            format!("  {}", if met { "target met" } else { "TARGET MISSED" }),
        ];
        for miss in outcomes.iter().filter(|it| with_misses && !it.flaws.is_empty()) {
            lines.push(format!("\n  {}\n    {}", miss.robot, miss.flaws.join("\n    ")));
        }
        (met, lines.join("\n") + "\n\n")
    }
}

/// An engine that loads the planted robot when it is given the declared one.
struct Swapped {
    engine: Engine,
    declared: Mechanism,
    planted: RobotFile,
}

impl Backend for Swapped {
    fn name(&self) -> &str {
        &self.engine.spec().name
    }

    fn describe(&self, _options: &Options) -> Result<Description> {
        Ok(self.engine.description().clone())
    }

    fn build(&self, _: &Options, robot: &RobotFile) -> Result<Box<dyn Simulation>> {
        self.engine.build(if robot.mechanism == self.declared { &self.planted } else { robot })
    }
}

#[cfg(test)]
mod tests {
    use results::record::Finding;

    use super::*;

    #[test]
    fn a_run_is_right_only_with_every_value_and_nothing_stray() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../urdf/double_pendulum.urdf");
        let specimen = Specimen::new("arm", RobotFile::read(path.as_ref()).unwrap());
        let case = ManyFaults::new(&[specimen], 0, 0).unwrap();
        let mut right = vec![Finding::new(Cause::Inertia, "", "")];
        for (joint, (value, cause, _)) in
            case.planted.joints().iter().flat_map(|joint| ADDED.map(|added| (joint, added)))
        {
            let finding = right.push_mut(Finding::new(cause, "", ""));
            (finding.joint, finding.observed) =
                (Some(joint.name.clone()), Some(*value(&mut joint.clone())));
        }
        let flaws = |edit: fn(&mut Vec<Finding>)| {
            let mut run = Run::default();
            run.findings = right.clone();
            edit(&mut run.findings);
            case.outcome(&run).flaws.len()
        };
        assert_eq!(flaws(|_| {}), 0);
        assert_eq!(flaws(|findings| drop(findings.remove(0))), 1);
        assert_eq!(flaws(|findings| drop(findings.pop())), 1);
        assert_eq!(
            flaws(|findings| findings[1].observed = findings[1].observed.map(|it| 1.02 * it)),
            1
        );
        assert_eq!(flaws(|findings| findings.push(Finding::new(Cause::Unexplained, "", ""))), 1);
    }
}
