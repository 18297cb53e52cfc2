//! Finds the model that accounts for an engine's single steps.

use backend::Cause;
use nalgebra::Vector3;
use results::record::Finding;

use crate::Result;
use crate::candidate::CandidateModel;
use crate::diagnose::{Case, unless_unsupported};
use crate::experiments::Bench;
use crate::experiments::positions::{self, StepRatio};
use crate::extremes::SLANT;
use crate::fit::{
    Change, Evidence, Fit, Fitter, Kind, Regression, Scope, explain, keep_what_stands_out, search,
};
use crate::joint_load::Load;
use crate::measurements::{Allowances, Measurements};
use crate::wording::{self, Place, number};

/// The most sets of fresh samples that an explanation is tried on.
const ROUNDS: u64 = 5;

/// The most dense fits that samples are chosen by. The first may rest on poor samples itself.
const SURVEYS: u64 = 2;

/// Samples for a model that is far from the engine's can allow so much that any model fits. They
/// are kept only if the file's model misfits them by this share of what it did the first ones.
const LEAST_SHARPNESS: f64 = 1e-3;

impl Case<'_> {
    fn measure(&mut self, model: CandidateModel, round: u64) -> Result<Option<Measurements>> {
        let Bench { exam, simulation, .. } = &mut self.bench;
        Measurements::take(exam, *simulation, model, &self.allowances, round + 1)
    }

    /// The model that comes nearest to the engine. `None` if its steps cannot be fitted at all.
    pub(crate) fn identify(&mut self) -> Result<Option<CandidateModel>> {
        let Some(mut measured) = self.measure(self.declared.clone(), 0)? else { return Ok(None) };
        if !measured.is_repeatable(self.bench.simulation)? {
            self.findings.clear();
            return Ok(None);
        }
        if let Some(finding) = self.obstacle(&measured) {
            self.findings.push(finding);
            return Ok(None);
        }
        if self.allow_for_locks(&measured) {
            let unlocked = self.allowances.locked().count() < self.bench.pose.coordinates().dofs();
            let again = if unlocked { self.measure(self.declared.clone(), 0)? } else { None };
            let Some(again) = again.filter(Measurements::is_finite) else { return Ok(None) };
            measured = again;
        }
        let (mut measured, mut dense) = self.suited(measured)?;
        let (ratio, timestep) = (StepRatio::of(&measured), self.bench.exam.conditions.timestep);
        let mut evidence = measured.evidence(ratio, |_| true);
        let mut fit = self.fitter(&evidence).judge(Vec::new());
        let (mut failed_searches, first_misfit) = (0, fit.misfit);
        for round in 1..=ROUNDS {
            // The first search may fail only because its samples did not suit the engine.
            if fit.fits || failed_searches == 2 {
                break;
            }
            let fitter = self.fitter(&evidence);
            let known = dense.take();
            fit = fitter.fit(fit.changes);
            if !fit.fits {
                fit = search(&fitter, known.unwrap_or_else(|| Regression::of(&fitter, &[])));
                failed_searches += usize::from(!fit.fits);
            }
            // Samples that suit the engine's own model show it more sharply.
            let suited = self.measure(fitter.possible_model(&fit.changes), round)?;
            let is_telling = |suited: &Measurements| {
                let evidence = suited.evidence(ratio, |_| true);
                self.fitter(&evidence).judge(Vec::new()).misfit > LEAST_SHARPNESS * first_misfit
            };
            let suited = suited.filter(Measurements::is_finite).filter(is_telling);
            let fresh =
                if suited.is_some() { suited } else { self.measure(self.declared.clone(), round)? };
            measured = fresh.filter(Measurements::is_finite).unwrap_or(measured);
            evidence = measured.evidence(ratio, |_| true);
            fit = self.fitter(&evidence).judge(fit.changes);
        }
        let model = self.fitter(&evidence).possible_model(&fit.changes);
        if let Some((more, added_gravity)) = self.under_another_gravity(&fit, model, ratio)? {
            let both = measured.evidence(ratio, |_| true).with_slanted(more, added_gravity);
            let fitter = self.fitter(&both);
            let again = Some(fitter.fit(fit.changes.clone())).filter(|again| again.fits);
            let again = again.unwrap_or_else(|| search(&fitter, Regression::of(&fitter, &[])));
            // If it does not, the engine may mistake such a gravity, which an experiment will tell.
            if again.fits {
                (evidence, fit) = (both, again);
            }
        }
        self.findings.extend(ratio.finding(&self.bench.wording, timestep));
        let slip = positions::slip(&self.bench.wording, &measured, ratio.value);
        if !fit.fits && slip.as_ref().is_some_and(|slip| slip.cause == Cause::Unexplained) {
            // The engine was not in the states that were fitted, so a near miss means nothing.
            fit = self.fitter(&evidence).judge(Vec::new());
        }
        self.findings.extend(slip);
        Ok(Some(self.conclude(&evidence, fit)))
    }

    /// Whether friction that grows with the load accounts for most of what the sliding joints do.
    pub(crate) fn rubs_under_load(&mut self) -> Result<bool> {
        let allowances = Allowances { sliding_only: true, ..self.allowances.clone() };
        let Bench { exam, simulation, .. } = &mut self.bench;
        let measured = Measurements::take(exam, *simulation, self.declared.clone(), &allowances, 0);
        let Some(measured) = unless_unsupported(measured)?.filter(Measurements::is_finite) else {
            return Ok(false);
        };
        let evidence = measured.evidence(StepRatio::of(&measured), |_| true);
        let fitter = self.fitter(&evidence);
        let declared = fitter.judge(Vec::new()).misfit;
        Ok([Load::Force, Load::Unresisted].into_iter().any(|load| {
            let change = Change::new(Kind::LoadFriction(load), Scope::All, fitter.file);
            fitter.fit(vec![change]).misfit < 0.5 * declared
        }))
    }

    /// Further evidence, with what was added to gravity for it, where a fit may hide something.
    ///
    /// About a vertical first axis, more mass moves just as a rotor does until gravity pulls it
    /// sideways. And friction that grows with the load drowns a small damping until the load is gone.
    fn under_another_gravity(
        &mut self,
        fit: &Fit,
        mut model: CandidateModel,
        ratio: StepRatio,
    ) -> Result<Option<(Evidence, Vector3<f64>)>> {
        let has_rotors =
            fit.changes.iter().any(|it| (it.kind, it.scope) == (Kind::Armature, Scope::Each));
        let (mut exam, mut allowances) = (*self.bench.exam, self.allowances.clone());
        let added = if fit.fits && model.has_load_friction() {
            (allowances.sliding_only, allowances.coasting) = (true, true);
            -exam.conditions.gravity
        } else if fit.fits && has_rotors && !self.declared.parts.floating_base {
            SLANT
        } else {
            return Ok(None);
        };
        exam.conditions.gravity += added;
        model.gravity += added;
        let measured = Measurements::take(&exam, self.bench.simulation, model, &allowances, 0);
        let measured = unless_unsupported(measured)?.filter(Measurements::is_finite);
        Ok(measured.map(|measured| (measured.evidence(ratio, |_| true), added)))
    }

    /// Names the dofs that never moved, and keeps later samples from starting them. Gives whether
    /// there are any.
    fn allow_for_locks(&mut self, measured: &Measurements) -> bool {
        let (mut locked, caps) = (positions::locked(measured), &mut self.allowances.speed_caps);
        caps.resize(self.bench.pose.coordinates().dofs(), f64::INFINITY);
        // A cap at zero has its finding already.
        locked.retain(|&dof| std::mem::replace(&mut caps[dof], 0.0) != 0.0);
        self.findings.extend(positions::locked_finding(&self.bench.wording, &locked));
        caps.contains(&0.0)
    }

    /// Measures again with samples for the engine's own model, if that is far from the file's:
    /// efforts for a light link would never start it against a gearbox's friction. Gives the
    /// dense fit of the last measurements too, if it was made.
    fn suited(&mut self, mut measured: Measurements) -> Result<(Measurements, Option<Regression>)> {
        for round in ROUNDS + 1..=ROUNDS + SURVEYS {
            if measured.went_as_intended() {
                break;
            }
            let ratio = StepRatio::of(&measured);
            let dense = Regression::of(&self.fitter(&measured.evidence(ratio, |_| true)), &[]);
            if dense.fits {
                return Ok((measured, Some(dense)));
            }
            // At rest, a friction that is not known yet may or may not have been overcome.
            let evidence = measured.evidence(ratio, |sample| !sample.at_rest());
            let fitter = self.fitter(&evidence);
            let (in_motion, declared) = (Regression::of(&fitter, &[]), fitter.judge(Vec::new()));
            let model =
                (in_motion.misfit < 0.1 * declared.misfit).then(|| in_motion.model(&fitter));
            let again = model.map(|model| self.measure(model, round)).transpose()?.flatten();
            let Some(again) = again.filter(Measurements::is_finite) else {
                return Ok((measured, Some(dense)));
            };
            measured = again;
        }
        Ok((measured, None))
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
            if !matches!(kind, Kind::NoGrip | Kind::Creep) && !never_arrived {
                findings.push(finding);
            }
        }
        if !explanation.fit.fits {
            let explained: f64 = findings.iter().filter_map(|finding| finding.explains).sum();
            findings.push_mut(self.unexplained(&fitter, &explanation.fit)).explains =
                Some((1.0 - explained).max(0.0));
        }
        let model = fitter.possible_model(&explanation.fit.changes);
        self.findings.extend(findings);
        model
    }

    fn unexplained(&self, fitter: &Fitter, fit: &Fit) -> Finding {
        let (residual, evidence) = (fitter.residual(&fit.changes), fitter.evidence);
        let (wording, row) =
            (&self.bench.wording, residual.component_div(&evidence.allowed).iamax());
        let dof = row % evidence.dofs();
        let relative = residual[row].abs() / evidence.sizes[row];
        let message = format!(
            "{}the engine's accelerations differ in a way that no known cause accounts for, most at {}: by {} of the forces there, {} times the tolerance",
            if fit.changes.is_empty() { "" } else { "beyond that, " },
            wording.dofs(&[dof]),
            number(relative),
            number(evidence.excess(&residual)),
        );
        wording.finding(Cause::Unexplained, wording.place_of(dof), message, None)
    }
}
