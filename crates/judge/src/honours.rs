//! Whether an engine honours the limits and mimic joints that a robot's file declares.

mod probes;
mod rig;

use std::sync::Arc;

use backend::{Cause, Engine, EngineError};
use model::{Feature, RobotFile};
use results::record::{Check, CheckKind, Constraint, Enforcement, Finding, Honour, Run};
use results::{Problem, RunError, Verdict};

use self::rig::Rig;
use crate::{Result, Settings, panics};

/// One thing that an engine is asked.
struct Question {
    feature: Feature,
    constraint: Constraint,
    check: CheckKind,
    cause: Cause,
    /// `None` where the engine's advice on the cause fits. That on a limit is to lift it.
    fix: Option<&'static str>,
    probe: fn(&mut Rig<'_>) -> Result<Honour>,
}

static QUESTIONS: [Question; 4] = [
    Question {
        feature: Feature::EffortLimits,
        constraint: Constraint::EffortLimits,
        check: CheckKind::EffortLimits,
        cause: Cause::Effort,
        fix: Some("Set the engine's own effort limit after loading, or clamp efforts yourself."),
        probe: probes::effort_limits,
    },
    Question {
        feature: Feature::SpeedLimits,
        constraint: Constraint::SpeedLimits,
        check: CheckKind::SpeedLimits,
        cause: Cause::SpeedCap,
        fix: Some(
            "Set the engine's own speed limit after loading, or keep to it in your controller.",
        ),
        probe: probes::speed_limits,
    },
    Question {
        feature: Feature::PositionLimits,
        constraint: Constraint::PositionLimits,
        check: CheckKind::PositionLimits,
        cause: Cause::Kinematics,
        fix: Some(
            "Switch the engine's joint limits on after loading, and give them the file's range.",
        ),
        probe: probes::position_limits,
    },
    Question {
        feature: Feature::Mimic,
        constraint: Constraint::Mimic,
        check: CheckKind::Mimic,
        cause: Cause::Coupling,
        fix: None,
        probe: probes::mimic,
    },
];

/// The questions that one robot raises.
pub(crate) struct Honours {
    /// With what the user has asked to be enforced.
    robot: Arc<RobotFile>,
    settings: Settings,
    /// Those whose feature the file declares, each with why it cannot be put in force, if so.
    declared: Vec<(&'static Question, Option<String>)>,
}

impl Honours {
    pub(crate) fn of(robot: Arc<RobotFile>, settings: &Settings) -> Self {
        let declared = QUESTIONS.iter().filter_map(|question| {
            match RobotFile::clone(&robot).enforcing(&[question.feature]) {
                Ok(robot) => robot.mechanism.has(question.feature).then_some((question, None)),
                Err(fault) => Some((question, Some(fault.message))),
            }
        });
        Self { declared: declared.collect(), robot, settings: settings.clone() }
    }

    /// Adds the answers to a run that has its verdict. Only what is enforced can change that.
    pub(crate) fn examine(&self, engine: &Engine, run: &mut Run) {
        let (listed, mut open, fixed) = (engine.features(), Vec::new(), engine.fixed());
        if fixed.gravity.is_some() || fixed.timestep.is_some() {
            return self.leave_open(run);
        }
        let lacks = self.robot.mechanism.features().any(|feature| !listed.contains(&feature));
        for (question, fault) in &self.declared {
            let (status, evidence) = match fault {
                _ if !listed.contains(&question.feature) => {
                    (Enforcement::NotAvailable, "this engine does not have it")
                }
                Some(fault) => (Enforcement::Unknown, fault.as_str()),
                // An engine that has failed on the robot would only fail again.
                None if run.error.is_some() && !lacks => {
                    (Enforcement::Unknown, "the run gave no result")
                }
                None => {
                    open.push(*question);
                    continue;
                }
            };
            run.honours.insert(question.constraint.clone(), Honour::new(status, evidence));
        }
        for (question, honour) in open.iter().zip(self.answers(engine, &open)) {
            run.honours.insert(question.constraint.clone(), honour);
        }
        if run.error.is_none() {
            self.hold_to_enforced(engine, run);
        }
    }

    /// The probes need steps of their own, and no gravity.
    fn leave_open(&self, run: &mut Run) {
        let reason = "the engine's gravity or step is fixed";
        let mut names = Vec::new();
        for (question, _) in &self.declared {
            run.honours
                .insert(question.constraint.clone(), Honour::new(Enforcement::Unknown, reason));
            names.push(format!("`{}`", question.feature));
        }
        if !names.is_empty() {
            run.not_done.push(format!("the probes of {}, since {reason}", names.join(", ")));
        }
    }

    /// One load answers them all, unless one feature hides another or the engine refuses one. Then
    /// what is left open is asked alone.
    fn answers(&self, engine: &Engine, questions: &[&Question]) -> Vec<Honour> {
        if questions.is_empty() {
            return Vec::new();
        }
        let answers =
            panics::caught("it", || self.ask(engine, questions)).unwrap_or_else(|error| {
                vec![Honour::new(Enforcement::Unknown, error.to_string()); questions.len()]
            });
        let settled = |(honour, question): (Honour, &&Question)| {
            if honour.status == Enforcement::Unknown && questions.len() > 1 {
                return self.answers(engine, &[question]).remove(0);
            }
            honour
        };
        answers.into_iter().zip(questions).map(settled).collect()
    }

    fn ask(&self, engine: &Engine, questions: &[&Question]) -> Result<Vec<Honour>> {
        let features: Vec<Feature> = questions.iter().map(|question| question.feature).collect();
        // Rotors stay, since a link may have no other inertia. All else would only blur the probes.
        let mut others = Feature::ALL.to_vec();
        let stays = |it: &Feature| *it == Feature::Armature && engine.features().contains(it);
        others.retain(|it| !features.contains(it) && !stays(it));
        let robot = RobotFile::clone(&self.robot);
        // Nothing can be taken out of the user's own model.
        let robot = if engine.fixed().model {
            robot
        } else {
            robot.with_floating_base(false).without(&others)
        };
        let robot = robot.enforcing(&features).map_err(|it| EngineError::Failed(it.message))?;
        let simulation = match engine.build(&robot) {
            Err(EngineError::Unsupported(reason)) if questions.len() == 1 => {
                return Ok(vec![Honour::new(Enforcement::NotAvailable, reason)]);
            }
            loaded => loaded?,
        };
        let mut rig = Rig::new(&robot.mechanism, simulation, &self.settings);
        if !rig.is_within_stops(&rig.rest) {
            let evidence = "the stops of a mimic joint and of its leader leave them no room";
            return Ok(vec![Honour::new(Enforcement::Unknown, evidence); questions.len()]);
        }
        questions.iter().map(|question| (question.probe)(&mut rig)).collect()
    }

    fn hold_to_enforced(&self, engine: &Engine, run: &mut Run) {
        let mut undecided = None;
        for question in QUESTIONS.iter().filter(|it| self.robot.enforced.contains(&it.feature)) {
            let Some(honour) = run.honours.get(&question.constraint).cloned() else { continue };
            match honour.status {
                Enforcement::Enforced => run.checks.push(question.check(true)),
                Enforcement::Ignored => {
                    run.checks.push(question.check(false));
                    run.verdict = Verdict::Fail;
                    // What diagnosis calls `kinematics` is never about a stop.
                    let is_told = question.feature != Feature::PositionLimits
                        && run.findings.iter().any(|finding| finding.cause == question.cause);
                    if !is_told {
                        let place =
                            run.findings.iter().position(|it| it.cause == Cause::Unexplained);
                        let finding = self.finding(question, honour, engine);
                        run.findings.insert(place.unwrap_or(run.findings.len()), finding);
                    }
                }
                _ => undecided = undecided.or(Some((question.feature, honour))),
            }
        }
        if let Some((feature, honour)) = undecided.filter(|_| run.verdict == Verdict::Pass) {
            let (verdict, message) = match honour.status {
                Enforcement::NotAvailable => (
                    Verdict::Unsupported,
                    format!("the robot needs `{feature}`, but {}", honour.evidence),
                ),
                _ => (
                    Verdict::Error,
                    format!(
                        "whether the engine enforces `{feature}` is unknown: {}",
                        honour.evidence
                    ),
                ),
            };
            let fix = format!("to judge the rest, add `--without {feature}`");
            let problem = Problem { message, fix, ..Problem::default() };
            (run.verdict, run.error) = (verdict, Some(RunError { bad_input: false, problem }));
        }
    }

    fn finding(&self, question: &Question, honour: Honour, engine: &Engine) -> Finding {
        let advice = || diagnosis::advice(engine.description(), question.cause);
        let fix = question.fix.map_or_else(advice, Into::into);
        let mut finding = Finding::new(question.cause, honour.evidence, fix);
        let parts = self.robot.mechanism.parts();
        let index = parts.joints().iter().position(|it| Some(&it.name) == honour.joint.as_ref());
        finding.line = index.and_then(|index| {
            let mut declarations = parts.declarations.iter();
            let own = declarations.find(|it| (it.part, it.feature()) == (index, question.feature));
            own.map_or(&parts.joints()[index].source, |it| &it.source).line
        });
        finding.joint = honour.joint;
        finding
    }
}

impl Question {
    fn check(&self, passed: bool) -> Check {
        let mut check = Check::new(self.check.clone());
        (check.passed, check.value) = (passed, Some(f64::from(!passed)));
        check.reason = format!(
            "You asked to enforce `{}`. This is 1 if a probed joint breaks it, and otherwise 0.",
            self.feature
        );
        check
    }
}
