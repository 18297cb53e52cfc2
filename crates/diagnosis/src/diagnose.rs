//! Names the ways in which an engine's model differs from the declared one.
//!
//! Experiments come first, for the faults that would spoil the fit's measurements. Each that they
//! find is worked round, by correcting the engine's probes or by keeping the samples clear of it.

use backend::{Cause, EngineError, Simulation};
use model::Conditions;
use results::record::Finding;

use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::Exciter;
use crate::experiments::corrected::Corrected;
use crate::experiments::leak::Leak;
use crate::experiments::replay::{Replay, replay};
use crate::experiments::{
    Bench, coupling, creep, delay, drag, gravity, leak, motor, position_mode, quaternion, reports,
    sleep, speed_cap, stall, stop,
};
use crate::measurements::Allowances;
use crate::sample::Sample;
use crate::tolerance::{ProbeTolerance, Scales, largest};
use crate::{Examination, FailedMotion, Result};

/// A dof that starts from rest, whatever it is given, is given no more than this speed.
const ALL_BUT_AT_REST: f64 = 1e-12;

impl Examination<'_> {
    /// Finds from the engine's motion alone what it is really simulating, the weightiest difference
    /// first.
    ///
    /// A change of parameters is named once the reference with that change reproduces the engine at
    /// fresh states. What is left over is one finding of [`backend::Cause::Unexplained`]. There is no finding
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
        let mut declared = CandidateModel::declared(self);
        let mut candidate = CandidateDynamics::new(declared.clone());
        let Some(samples) = self.two_samples(&mut candidate) else { return Ok(Vec::new()) };
        let rate = Scales::at(&mut candidate, &samples[1]).rate(self.description.precision);
        let pace = ProbeTolerance::new(self.description.precision, rate, 0).pace;
        samples[0].aim(simulation)?;
        let replays = failed.iter().map(|motion| replay(simulation, motion));
        let history = History { failed, replays: replays.collect::<Result<_>>()?, rate };

        let mut bench = Bench::new(self, simulation, &samples[0].state);
        if let Some(finding) = motor::finding(&mut bench, &mut candidate, pace.at_rest)? {
            // It swallows the efforts and the starting speeds of every other experiment.
            return Ok(vec![finding]);
        }
        let reports = reports::examine(&mut bench, &samples, pace.moving.longest())?;
        let mut findings = reports.findings.clone();
        let drift = quaternion::measure(&mut bench, &mut candidate)?;
        findings.extend(drift.and_then(|drift| drift.finding(&bench.wording)));
        if reports.ignores_positions {
            return Ok(findings);
        }
        let mut simulation = Corrected::new(simulation, reports.mislead().then_some(&reports));

        let mut bench = Bench::new(self, &mut simulation, &samples[0].state);
        let mode =
            unless_unsupported(position_mode::find(&mut bench, &declared, pace.at_rest.longest()))?;
        findings.extend(mode.iter().map(|mode| mode.finding.clone()));
        if mode.as_ref().is_some_and(|mode| !mode.can_be_idled) {
            // No candidate has such a motor, so a fit could only invent causes.
            return Ok(findings);
        }
        let mut simulation = Corrected::new(&mut simulation, mode.as_ref());

        let mut bench = Bench::new(self, &mut simulation, &samples[0].state);
        findings.extend(unless_unsupported(stop::finding(&mut bench, &mut declared))?);
        let clear_of_stops = self.two_samples(&mut CandidateDynamics::new(declared.clone()));
        let [at_rest, moving] = clear_of_stops.unwrap_or(samples);
        let bench = Bench::new(self, &mut simulation, &at_rest.state);
        let mut case = Case { bench, declared, allowances: Allowances::default(), findings };
        case.allow_for_efforts(failed, &moving)?;
        case.allow_for_couplings(pace.moving.longest())?;
        case.allow_for_caps(&history)?;
        case.allow_for_stalls(&moving, pace.moving.shortest())?;
        for &dof in &reports.ignored_velocities {
            case.allowances.speed_caps[dof] = ALL_BUT_AT_REST;
        }
        let mut findings = if reports.ignored_velocities.is_empty() {
            case.past_any_leak(&history)?
        } else {
            case.fitted(&history)?
        };
        let weight = |finding: &Finding| finding.explains.unwrap_or(0.0);
        findings.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        Ok(findings)
    }

    /// One at rest and one in motion. `None` if the model has no defined motion.
    fn two_samples(&self, candidate: &mut CandidateDynamics) -> Option<[Sample; 2]> {
        let moves = self.mechanism.coordinates().dofs() > 0;
        moves.then(|| Exciter::new(self.seed, 0).samples(candidate, 1))??.try_into().ok()
    }
}

/// What is known before any experiment.
struct History<'a> {
    failed: &'a [FailedMotion<'a>],
    /// One for each failed motion.
    replays: Vec<Replay>,
    /// The model's fastest, in 1/s.
    rate: f64,
}

/// A diagnosis under way.
pub(crate) struct Case<'a> {
    pub bench: Bench<'a>,
    /// With the couplings that the engine has, and limits that keep clear of its stops.
    pub declared: CandidateModel,
    pub allowances: Allowances,
    pub findings: Vec<Finding>,
}

impl Case<'_> {
    fn tolerance(&self, history: &History) -> ProbeTolerance {
        ProbeTolerance::new(
            self.bench.exam.description.precision,
            history.rate,
            self.allowances.delay,
        )
    }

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
        findings.extend(unless_unsupported(coupling::findings(
            bench,
            declared,
            timestep,
            allowances.delay,
        ))?);
        declared.parts.clone().build().couple(&mut bench.pose);
        Ok(())
    }

    fn allow_for_caps(&mut self, history: &History) -> Result<()> {
        let peak = |dof: usize| largest(history.replays.iter().map(|it| it.peak_speeds[dof]));
        // A motion that has diverged says nothing of the speeds that matter.
        let peaks = (0..self.bench.pose.coordinates().dofs()).map(peak);
        let peaks: Vec<f64> = peaks.map(|peak| if peak < 1e4 { peak } else { 0.0 }).collect();
        // A short step shows a cap most exactly, and some caps are on the distance in a step.
        let Examination { description, conditions: of_run, .. } = *self.bench.exam;
        let steps = ProbeTolerance::new(description.precision, history.rate, 0).pace.at_rest;
        let mut conditions = vec![Conditions { timestep: steps.shortest(), ..of_run }];
        // In a step that is long beside the damping, friction can set the speed as a cap does.
        conditions.extend(Some(of_run).filter(|run| run.timestep * history.rate < 0.5));
        let caps = speed_cap::measure(&mut self.bench, &conditions, &peaks)?;
        self.findings.extend(speed_cap::findings(&self.bench, &caps, history.failed, &peaks));
        self.allowances.speed_caps = caps;
        Ok(())
    }

    fn allow_for_stalls(&mut self, moving: &Sample, timestep: f64) -> Result<()> {
        // A joint that is at its cap keeps its velocity too.
        let is_uncapped = self.allowances.speed_caps.iter().all(|cap| cap.is_infinite());
        if is_uncapped && stall::is_near(&mut self.bench, &self.declared, moving, timestep)? {
            self.keep_under(stall::caps(self.bench.exam.mechanism));
        }
        Ok(())
    }

    fn keep_under(&mut self, speeds: Vec<f64>) {
        let caps = self.allowances.speed_caps.iter_mut().zip(speeds);
        caps.for_each(|(cap, speed)| *cap = cap.min(speed));
    }

    /// All findings, with the rest of them sought in an engine whose velocities do not leak.
    fn past_any_leak(mut self, history: &History) -> Result<Vec<Finding>> {
        let (mut candidate, tolerance) =
            (CandidateDynamics::new(self.declared.clone()), self.tolerance(history));
        let leaks =
            leak::find(&mut self.bench, &mut candidate, &self.allowances.speed_caps, &tolerance)?;
        let Some(leak) = leaks.first() else { return self.fitted(history) };
        self.findings.push(leak.finding(&self.bench));
        if self.allowances.delay > 0 {
            // The correction starts each step afresh, so a late effort would never arrive.
            return Ok(self.findings);
        }
        let Self { bench, declared, allowances, findings } = self;
        let exam =
            bench.exam.with_model_tolerance(bench.exam.model_tolerance.max(2.0 * leak.size()));
        let account = |leak: &Leak| {
            let mut simulation = Corrected::new(bench.simulation, Some(leak));
            let bench = Bench::new(&exam, &mut simulation, &bench.pose);
            let (declared, allowances, findings) =
                (declared.clone(), allowances.clone(), findings.clone());
            Case { bench, declared, allowances, findings }.fitted(history)
        };
        let accounts: Vec<Vec<Finding>> = leaks.iter().map(account).collect::<Result<_>>()?;
        let simplest = accounts.into_iter().min_by_key(|it| (is_unexplained(it), it.len()));
        Ok(simplest.unwrap_or(findings))
    }

    /// All findings, for an engine whose friction grows with the load. The experiments that follow
    /// a fit start from rest or slowly, where such friction would pass for another fault.
    fn while_sliding(mut self, before_the_fit: usize) -> Result<Vec<Finding>> {
        if is_unexplained(&self.findings) {
            let first_account = self.findings.split_off(before_the_fit);
            self.allowances.sliding_only = true;
            if !self.identify()?.is_some_and(|model| model.has_load_friction()) {
                drop(self.findings.splice(before_the_fit.., first_account));
            }
        }
        Ok(self.findings)
    }

    /// All findings, with those of the fit and of the experiments that need its model.
    fn fitted(mut self, history: &History) -> Result<Vec<Finding>> {
        let (tolerance, before_the_fit) = (self.tolerance(history), self.findings.len());
        let Some(mut model) = self.identify()? else { return Ok(self.findings) };
        if model.has_load_friction() || is_unexplained(&self.findings) && self.rubs_under_load()? {
            return self.while_sliding(before_the_fit);
        }
        // Drag that sets in within the fit's own speeds has spoilt its model.
        let spoilt = is_unexplained(&self.findings);
        let basis = if spoilt { &self.declared } else { &model };
        let drag = drag::find(&mut self.bench, basis, &self.allowances.speed_caps, &tolerance);
        if let Some(drag) = unless_unsupported(drag)? {
            if spoilt {
                let first_account = self.findings.split_off(before_the_fit);
                self.keep_under(drag.free_speeds);
                match self.identify()?.filter(|_| !is_unexplained(&self.findings)) {
                    Some(slower) => model = slower,
                    None => drop(self.findings.splice(before_the_fit.., first_account)),
                }
            }
            if !is_unexplained(&self.findings) {
                self.findings.push(drag.finding);
            }
        }
        let Self { bench, findings, allowances, .. } = &mut self;
        let slanted = gravity::finding(bench, &model, findings, allowances, &tolerance);
        findings.extend(unless_unsupported(slanted)?);
        findings.extend(unless_unsupported(creep::finding(bench, &model))?);
        let freezes: Vec<_> = history.replays.iter().filter_map(|it| it.freeze.as_ref()).collect();
        // A joint that is held, or takes no starting speed, stops dead with no sleep.
        if allowances.speed_caps.iter().all(|&cap| cap > ALL_BUT_AT_REST) {
            findings.extend(unless_unsupported(sleep::finding(
                bench,
                &model,
                &freezes,
                allowances.delay,
            ))?);
        }
        Ok(self.findings)
    }
}

fn is_unexplained(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.cause == Cause::Unexplained)
}

/// Nothing, for an experiment that the engine declines. The model check has noted it.
pub(crate) fn unless_unsupported<T: Default>(outcome: Result<T>) -> Result<T> {
    if matches!(outcome, Err(EngineError::Unsupported(_))) { Ok(T::default()) } else { outcome }
}
