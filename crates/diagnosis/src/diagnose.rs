//! Names the ways in which an engine's model differs from the declared one.

use backend::{Cause, Simulation};
use model::Conditions;
use results::record::Finding;

use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::Exciter;
use crate::experiments::positions::{self, StepRatio};
use crate::experiments::replay::{Replay, replay};
use crate::experiments::{Bench, coupling, creep, delay, position_mode, sleep, speed_cap};
use crate::fit::{Evidence, Fit, Fitter, Kind, explain, keep_what_stands_out, search};
use crate::measurements::{Allowances, Measurements};
use crate::sample::Sample;
use crate::tolerance::{ProbeTolerance, Scales, largest};
use crate::wording::{self, Place, Wording, number};
use crate::{Examination, FailedMotion, Result};

/// The most sets of fresh samples that an explanation is tried on.
const ROUNDS: u64 = 5;

impl Examination<'_> {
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
        &self,
        simulation: &mut dyn Simulation,
        failed: &[FailedMotion],
    ) -> Result<Vec<Finding>> {
        let declared = CandidateModel::declared(self);
        let mut candidate = CandidateDynamics::new(declared.clone());
        let moves = self.mechanism.coordinates().dofs() > 0;
        let samples = moves.then(|| Exciter::new(self.seed, 0).samples(&mut candidate, 1));
        let samples = samples.flatten().unwrap_or_default();
        let [at_rest, moving] = samples.as_slice() else { return Ok(Vec::new()) };
        let rate = Scales::at(&mut candidate, moving).rate(self.description.precision);
        at_rest.aim(simulation)?;
        let replays = failed.iter().map(|motion| replay(simulation, motion));
        let replays: Vec<Replay> = replays.collect::<Result<_>>()?;
        let mut pose = at_rest.state.clone();
        pose.generalized_velocities_mut().for_each(|velocity| *velocity = 0.0);
        let bench = Bench { exam: self, simulation, wording: Wording::new(self), pose };
        let mut case =
            Case { bench, declared, allowances: Allowances::default(), findings: vec![] };
        let pace = ProbeTolerance::new(self.description.precision, rate, 0).pace;
        if let Some(finding) =
            position_mode::finding(&mut case.bench, &case.declared, pace.at_rest.longest())?
        {
            // No candidate has such a motor, so a fit could only invent causes.
            return Ok(vec![finding]);
        }
        case.allow_for_efforts(failed, moving)?;
        case.allow_for_couplings(pace.moving.longest())?;
        case.allow_for_caps(&replays, rate)?;
        if let Some(model) = case.identify()? {
            let Case { bench, findings, allowances, .. } = &mut case;
            findings.extend(creep::finding(bench, &model)?);
            let freezes: Vec<_> = replays.into_iter().filter_map(|replay| replay.freeze).collect();
            findings.extend(sleep::finding(bench, &model, &freezes, allowances.delay)?);
        }
        let weight = |finding: &Finding| finding.explains.unwrap_or(0.0);
        case.findings.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        Ok(case.findings)
    }
}

/// A diagnosis under way.
struct Case<'a> {
    bench: Bench<'a>,
    /// With the couplings that the engine has.
    declared: CandidateModel,
    allowances: Allowances,
    findings: Vec<Finding>,
}

impl Case<'_> {
    fn allow_for_efforts(&mut self, failed: &[FailedMotion], moving: &Sample) -> Result<()> {
        let delays = delay::measure(&mut self.bench, moving)?;
        self.findings.extend(delay::finding(&self.bench.wording, &delays));
        self.allowances.delay = delays.into_iter().max().unwrap_or(0);
        let inputs = || failed.iter().flat_map(|motion| motion.inputs.rows());
        let peak = |slot: usize| largest(inputs().map(|row| row.1.efforts[slot]));
        self.allowances.efforts = (0..moving.sliding.len()).map(peak).collect();
        Ok(())
    }

    fn allow_for_couplings(&mut self, timestep: f64) -> Result<()> {
        let Self { bench, declared, allowances, findings } = self;
        findings.extend(coupling::findings(bench, declared, timestep, allowances.delay)?);
        declared.parts.clone().build().couple(&mut bench.pose);
        Ok(())
    }

    fn allow_for_caps(&mut self, replays: &[Replay], rate: f64) -> Result<()> {
        let peak = |dof: usize| largest(replays.iter().map(|replay| replay.peak_speeds[dof]));
        // A motion that has diverged says nothing of the speeds that matter.
        let peaks = (0..self.bench.pose.coordinates().dofs()).map(peak);
        let peaks: Vec<f64> = peaks.map(|peak| if peak < 1e4 { peak } else { 0.0 }).collect();
        // A short step shows a cap most exactly, and some caps are on the distance in a step.
        let Examination { description, conditions: of_run, .. } = *self.bench.exam;
        let timestep = ProbeTolerance::new(description.precision, rate, 0).pace.at_rest.shortest();
        let mut conditions = vec![Conditions { timestep, ..of_run }];
        // In a step that is long beside the damping, friction can set the speed as a cap does.
        conditions.extend(Some(of_run).filter(|run| run.timestep * rate < 0.5));
        let caps = speed_cap::measure(&mut self.bench, &conditions, &peaks)?;
        self.findings.extend(speed_cap::finding(&self.bench.wording, &caps));
        self.allowances.speed_caps = caps;
        Ok(())
    }

    fn measure(&mut self, model: CandidateModel, round: u64) -> Result<Option<Measurements>> {
        let Bench { exam, simulation, .. } = &mut self.bench;
        Measurements::take(exam, *simulation, model, &self.allowances, round + 1)
    }

    /// The model that comes nearest to the engine. `None` if its steps cannot be fitted at all.
    fn identify(&mut self) -> Result<Option<CandidateModel>> {
        let Some(mut measured) = self.measure(self.declared.clone(), 0)? else { return Ok(None) };
        if !measured.is_repeatable(self.bench.simulation)? {
            self.findings.clear();
            return Ok(None);
        }
        if let Some(finding) = self.obstacle(&measured) {
            self.findings.push(finding);
            return Ok(None);
        }
        let (ratio, timestep) = (StepRatio::of(&measured), self.bench.exam.conditions.timestep);
        let mut evidence = measured.evidence(ratio.value, ratio.error);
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
            let suited =
                self.measure(fitter.model(&fit.changes), round)?.filter(Measurements::is_finite);
            let fresh =
                if suited.is_some() { suited } else { self.measure(self.declared.clone(), round)? };
            measured = fresh.filter(Measurements::is_finite).unwrap_or(measured);
            evidence = measured.evidence(ratio.value, ratio.error);
            fit = self.fitter(&evidence).judge(fit.changes);
        }
        self.findings.extend(ratio.finding(&self.bench.wording, timestep));
        self.findings.extend(positions::slip(&self.bench.wording, &measured, ratio.value));
        Ok(Some(self.conclude(&evidence, fit)))
    }

    fn fitter<'e>(&'e self, evidence: &'e Evidence) -> Fitter<'e> {
        Fitter { file: self.bench.wording.file, declared: &self.declared, evidence }
    }

    /// What keeps accelerations from being measured.
    fn obstacle(&self, measured: &Measurements) -> Option<Finding> {
        let Bench { exam, wording, .. } = &self.bench;
        if !measured.is_finite() {
            let message = "the engine gives numbers that are not finite, within two short steps of an ordinary state";
            return Some(wording.finding(Cause::Unexplained, Place::Nowhere, message.into(), None));
        }
        positions::fixed_step(wording, measured, exam.conditions.timestep)
            .or_else(|| positions::locked(wording, measured))
    }

    /// Adds the findings of changes that were judged on fresh evidence, and gives their model.
    fn conclude(&mut self, evidence: &Evidence, judged: Fit) -> CandidateModel {
        let fitter = self.fitter(evidence);
        let refitted = fitter.fit(judged.changes.clone());
        let fit = if judged.fits && !refitted.fits { judged } else { refitted };
        let fit = if fit.fits { fit } else { keep_what_stands_out(&fitter, fit) };
        let explanation = explain(&fitter, fit);
        let (late, mut findings) = (self.allowances.delay > 0, Vec::new());
        for (kind, finding) in wording::findings(&self.bench.wording, &fitter, &explanation) {
            // Experiments measure these. An effort that is late by a time never arrives in a probe.
            let never_arrived = late && kind == Kind::Gain && finding.observed == Some(0.0);
            if kind != Kind::NoGrip && !never_arrived {
                findings.push(finding);
            }
        }
        if !explanation.fit.fits {
            let explained: f64 = findings.iter().filter_map(|finding| finding.explains).sum();
            findings.push_mut(self.unexplained(&fitter, &explanation.fit)).explains =
                Some((1.0 - explained).max(0.0));
        }
        let model = fitter.model(&explanation.fit.changes);
        self.findings.extend(findings);
        model
    }

    fn unexplained(&self, fitter: &Fitter, fit: &Fit) -> Finding {
        let (residual, evidence) = (fitter.residual(&fit.changes), fitter.evidence);
        let (wording, row) = (&self.bench.wording, residual.iamax());
        let dof = row % (residual.len() / evidence.samples.len());
        let relative = residual[row].abs() / (evidence.weights[row] * evidence.forces[row]);
        let message = format!(
            "{}the engine's accelerations differ in a way that no known cause accounts for, most at {}: by {} of the forces there, {} times the tolerance",
            if fit.changes.is_empty() { "" } else { "beyond that, " },
            wording.dofs(&[dof]),
            number(relative),
            number(residual[row].abs()),
        );
        wording.finding(Cause::Unexplained, wording.place_of(dof), message, None)
    }
}
