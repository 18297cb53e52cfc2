//! Names the ways in which an engine's model differs from the declared one.

use backend::{Cause, EngineError, Simulation};
use model::Conditions;
use results::Finding;

use crate::design::{Designer, Sample};
use crate::experiments::positions::{self, Clock};
use crate::experiments::replay::{Replay, replay};
use crate::experiments::{creep, delay, sleep, speed_cap};
use crate::fit::{Evidence, Fit, Fitter, Kind, explain, keep_what_stands_out, search};
use crate::plant::{Mechanism, Plant};
use crate::survey::{Allowances, Survey};
use crate::tolerance::{Scales, Tolerance, largest};
use crate::wording::{self, Place, Wording, number};
use crate::{FailedMotion, Subject};

/// The most sets of fresh samples that an explanation is tried on.
const ROUNDS: u64 = 5;

/// Finds from the engine's motion alone what it is really simulating, the weightiest difference
/// first.
///
/// A change of parameters is named once the reference with that change reproduces the engine at
/// fresh states. What is left over is one finding of [`Cause::Unexplained`]. There is no finding
/// when nothing is wrong with the model, as when the step is merely too coarse, and none for an
/// engine that does not repeat itself, of which single steps prove nothing.
///
/// # Errors
/// If the engine fails.
pub fn diagnose(
    subject: &Subject,
    simulation: &mut dyn Simulation,
    failed: &[FailedMotion],
) -> Result<Vec<Finding>, EngineError> {
    let declared = Plant::declared(subject);
    let mut mechanism = Mechanism::new(declared.clone());
    let samples = (mechanism.layout().width() > 0)
        .then(|| Designer::new(subject.seed, 0).samples(&mut mechanism, 1));
    let Some([at_rest, moving]) =
        samples.flatten().and_then(|samples| <[Sample; 2]>::try_from(samples).ok())
    else {
        return Ok(Vec::new());
    };
    let rate = Scales::at(&mut mechanism, &moving).rate(subject.description.precision);
    let mut case = Case {
        subject,
        simulation,
        wording: Wording::new(subject),
        declared,
        allowances: Allowances::default(),
        findings: Vec::new(),
    };
    let replays: Vec<Replay> =
        failed.iter().map(|motion| replay(case.simulation, motion)).collect::<Result<_, _>>()?;
    case.allow_for_efforts(failed, &moving)?;
    case.allow_for_caps(&replays, &at_rest, rate)?;
    if let Some(plant) = case.identify()? {
        let Case { simulation, wording, findings, allowances, .. } = &mut case;
        findings.extend(creep::finding(subject, *simulation, wording, &plant, &at_rest.state)?);
        let freezes: Vec<_> = replays.into_iter().filter_map(|replay| replay.freeze).collect();
        findings.extend(sleep::finding(
            subject,
            *simulation,
            wording,
            &plant,
            &at_rest.state,
            &freezes,
            allowances.delay,
        )?);
    }
    let weight = |finding: &Finding| finding.explains.unwrap_or(0.0);
    case.findings.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    Ok(case.findings)
}

/// A diagnosis under way.
struct Case<'a> {
    subject: &'a Subject<'a>,
    simulation: &'a mut dyn Simulation,
    wording: Wording<'a>,
    declared: Plant,
    allowances: Allowances,
    findings: Vec<Finding>,
}

impl Case<'_> {
    fn allow_for_efforts(
        &mut self,
        failed: &[FailedMotion],
        moving: &Sample,
    ) -> Result<(), EngineError> {
        let delays = delay::measure(self.simulation, self.subject.conditions, moving)?;
        self.findings.extend(delay::finding(&self.wording, &delays));
        self.allowances.delay = delays.into_iter().max().unwrap_or(0);
        let peak = |slot: usize| {
            largest(
                failed
                    .iter()
                    .flat_map(|motion| motion.inputs.rows())
                    .map(|row| row.1.efforts[slot]),
            )
        };
        self.allowances.efforts = (0..moving.sliding.len()).map(peak).collect();
        Ok(())
    }

    fn allow_for_caps(
        &mut self,
        replays: &[Replay],
        at_rest: &Sample,
        rate: f64,
    ) -> Result<(), EngineError> {
        let peak =
            |freedom: usize| largest(replays.iter().map(|replay| replay.peak_speeds[freedom]));
        // A motion that has diverged says nothing of the speeds that matter.
        let peaks: Vec<f64> = (0..at_rest.accelerations.len())
            .map(peak)
            .map(|peak| if peak < 1e4 { peak } else { 0.0 })
            .collect();
        // A short step shows a cap most exactly, and some caps are on the distance in a step.
        let timestep =
            Tolerance::new(self.subject.description.precision, rate, 0).pace.at_rest.shortest();
        let mut conditions = vec![Conditions { timestep, ..self.subject.conditions }];
        // In a step that is long beside the damping, friction can set the speed as a cap does.
        conditions.extend(Some(self.subject.conditions).filter(|run| run.timestep * rate < 0.5));
        let caps = speed_cap::measure(
            self.simulation,
            &self.wording,
            &conditions,
            &at_rest.state,
            &peaks,
        )?;
        self.findings.extend(speed_cap::finding(&self.wording, &caps));
        self.allowances.speed_caps = caps;
        Ok(())
    }

    fn survey(&mut self, plant: Plant, round: u64) -> Result<Option<Survey>, EngineError> {
        Survey::take(self.subject, self.simulation, plant, &self.allowances, round + 1)
    }

    /// The plant that comes nearest to the engine. `None` if its steps cannot be fitted at all.
    fn identify(&mut self) -> Result<Option<Plant>, EngineError> {
        let Some(mut survey) = self.survey(self.declared.clone(), 0)? else { return Ok(None) };
        if !survey.is_repeatable(self.simulation, self.subject)? {
            self.findings.clear();
            return Ok(None);
        }
        if let Some(finding) = self.obstacle(&survey) {
            self.findings.push(finding);
            return Ok(None);
        }
        let clock = Clock::of(&survey);
        let mut evidence = survey.evidence(clock.ratio, clock.error);
        let mut fit = self.fitter(&evidence).judge(Vec::new());
        let mut failed_searches = 0;
        for round in 1..=ROUNDS {
            // The first search may fail only because its samples did not suit the engine.
            if fit.fits || failed_searches == 2 {
                break;
            }
            let fitter = self.fitter(&evidence);
            fit = fitter.fit(fit.changes);
            if !fit.fits {
                fit = search(&fitter);
                failed_searches += usize::from(!fit.fits);
            }
            // Samples that suit the engine's own model show it more sharply.
            let suited = self.survey(fitter.plant(&fit.changes), round)?.filter(Survey::is_finite);
            let fresh =
                if suited.is_some() { suited } else { self.survey(self.declared.clone(), round)? };
            survey = fresh.filter(Survey::is_finite).unwrap_or(survey);
            evidence = survey.evidence(clock.ratio, clock.error);
            fit = self.fitter(&evidence).judge(fit.changes);
        }
        self.findings.extend(clock.finding(&self.wording, self.subject.conditions.timestep));
        self.findings.extend(positions::slip(&self.wording, &survey, clock));
        Ok(Some(self.conclude(&evidence, fit)))
    }

    fn fitter<'e>(&'e self, evidence: &'e Evidence) -> Fitter<'e> {
        Fitter { file: self.wording.file, declared: &self.declared, evidence }
    }

    /// What keeps accelerations from being measured.
    fn obstacle(&self, survey: &Survey) -> Option<Finding> {
        if !survey.is_finite() {
            let message = "the engine gives numbers that are not finite, within two short steps of an ordinary state";
            return Some(self.wording.finding(
                Cause::Unexplained,
                Place::Nowhere,
                message.into(),
                None,
            ));
        }
        positions::fixed_step(&self.wording, survey, self.subject.conditions.timestep)
            .or_else(|| positions::locked(&self.wording, survey))
    }

    /// Adds the findings of changes that were judged on fresh evidence, and gives their plant.
    fn conclude(&mut self, evidence: &Evidence, judged: Fit) -> Plant {
        let fitter = self.fitter(evidence);
        let refitted = fitter.fit(judged.changes.clone());
        let fit = if judged.fits && !refitted.fits { judged } else { refitted };
        let fit = if fit.fits { fit } else { keep_what_stands_out(&fitter, fit) };
        let explanation = explain(&fitter, fit);
        let (late, mut findings) = (self.allowances.delay > 0, Vec::new());
        for (kind, finding) in wording::findings(&self.wording, &fitter, &explanation) {
            // Experiments measure these. An effort that is late by a time never arrives in a probe.
            if kind != Kind::NoGrip
                && !(late && kind == Kind::Gain && finding.observed == Some(0.0))
            {
                findings.push(finding);
            }
        }
        if !explanation.fit.fits {
            let explained: f64 = findings.iter().filter_map(|finding| finding.explains).sum();
            findings.push(Finding {
                explains: Some((1.0 - explained).max(0.0)),
                ..self.unexplained(&fitter, &explanation.fit)
            });
        }
        let plant = fitter.plant(&explanation.fit.changes);
        self.findings.extend(findings);
        plant
    }

    fn unexplained(&self, fitter: &Fitter, fit: &Fit) -> Finding {
        let (residual, evidence) = (fitter.residual(&fit.changes), fitter.evidence);
        let (row, freedoms) = (residual.iamax(), residual.len() / evidence.samples.len());
        let relative = residual[row].abs() / (evidence.weights[row] * evidence.forces[row]);
        let message = format!(
            "{}the engine's accelerations differ in a way that no known cause accounts for, most at {}: by {} of the forces there, {} times the tolerance",
            if fit.changes.is_empty() { "" } else { "beyond that, " },
            self.wording.freedoms(&[row % freedoms]),
            number(relative),
            number(residual[row].abs()),
        );
        self.wording.finding(
            Cause::Unexplained,
            self.wording.place_of(row % freedoms),
            message,
            None,
        )
    }
}
