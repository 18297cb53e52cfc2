//! What no machine could be: a negative mass, damper or spring, or two changes that undo each other.

use backend::Cause;
use model::PrincipalInertia;
use nalgebra::Vector3;

use super::{Change, Fit, Fitter, Kind, Scope};
use crate::candidate::{CandidateDynamics, CandidateModel};

/// Two changes cancel if together they do less than this share of what the lesser does alone.
const CANCELLING: f64 = 0.1;

impl Fitter<'_> {
    /// The model of some changes, with whatever is negative raised to zero.
    pub(crate) fn possible_model<'c>(
        &self,
        changes: impl IntoIterator<Item = &'c Change> + Clone,
    ) -> CandidateModel {
        let sweeps = changes.clone().into_iter().any(Change::is_sweeping);
        let mut model = self.model(changes);
        let joints = model.parts.joints_mut().iter_mut().zip(&mut model.drives);
        let of_joints = joints.flat_map(|(joint, drive)| {
            // A spring that would rest more than 10 rad or m away is only a constant effort.
            let most = 10.0 * joint.stiffness.abs();
            drive.preload = drive.preload.min(most).max(-most);
            let model::mechanism::Joint { damping, friction, armature, stiffness, kp, kd, .. } =
                joint;
            let own =
                [damping, friction, armature, stiffness, kp, kd, &mut drive.quadratic_damping];
            own.into_iter().chain(&mut drive.load_friction)
        });
        let losses =
            of_joints.chain(model.drags.iter_mut().flatten()).chain(&mut model.base.damping);
        losses.for_each(|value| *value = value.max(0.0));
        // Of a sweeping change motion shows only sums, and no link's share is ever reported.
        let links = model.parts.links_mut().iter_mut().zip(self.file.links()).filter(|_| !sweeps);
        for (link, declared) in links.filter(|(link, declared)| link.inertial != declared.inertial)
        {
            let Some(inertial) = &mut link.inertial else { continue };
            let principal = PrincipalInertia::of(&inertial.tensor);
            // The file's own tensor may be impossible too.
            let least = declared
                .inertial
                .map_or(0.0, |it| PrincipalInertia::of(&it.tensor).moments.min().min(0.0));
            if principal.moments.min() < least {
                inertial.tensor = principal.tensor_with(&principal.moments.map(|it| it.max(least)));
            }
            inertial.mass = inertial.mass.max(0.0);
        }
        model
    }

    /// Whether the evidence needs nothing negative. A value that is truly zero is fitted a little
    /// to either side of it, which does no harm.
    pub(crate) fn is_possible(&self, changes: &[Change]) -> bool {
        let [possible, fitted] = [self.possible_model(changes), self.model(changes)];
        let excess = |model| {
            self.evidence.excess(&self.evidence.residual(&mut CandidateDynamics::new(model)))
        };
        possible == fitted || excess(possible) <= (2.0 * excess(fitted)).max(1.0)
    }

    /// Whether changes are worth adding to, however far they still are from the evidence.
    pub(super) fn is_plausible(&self, changes: &[Change]) -> bool {
        changes.iter().all(stands_for_itself) && !self.is_vacuous(changes)
    }

    /// Whether a change spreads a link's mass far beyond the link, as only a geared rotor can seem to.
    pub(super) fn is_outlandish(&self, change: &Change) -> bool {
        let model = self.model([change]);
        (0..self.file.links().len()).any(|link| {
            let [declared, changed] = [self.declared, &model].map(|model| model.link_mass(link));
            let size = declared.inertia_about(&Vector3::zeros()).trace();
            size > 0.0 && changed.inertia.trace() > 10.0 * size
        })
    }

    /// No effort on no mass balances any motion at all.
    fn is_vacuous(&self, changes: &[Change]) -> bool {
        let has = |cause| changes.iter().any(|change| change.kind.cause() == cause);
        // A gain or a declared clamp under 2%, or a clamp at some hundredths of a micronewton, lets no effort through.
        let cancels_effort = |model: CandidateModel| {
            let drives = model.drives.iter();
            let gains = drives.map(|drive| drive.gain.abs().min(drive.effort_limit.abs() * 1e6));
            let joints = model.parts.joints().iter().zip(self.file.joints());
            let clamps = joints
                .filter_map(|(own, declared)| Some(own.effort_clamp? / declared.effort_clamp?));
            gains.chain(model.base.gains).chain(clamps).any(|gain| gain.abs() < 0.02)
        };
        // A rotor that is added only makes the robot heavier.
        let lightens =
            has(Cause::Inertia) || changes.iter().any(|it| it.kind == Kind::ArmatureScale);
        has(Cause::Effort) && lightens && cancels_effort(self.model(changes))
    }

    /// The changes but for the first two that undo each other, if there are such.
    pub(super) fn without_cancelling(&self, fit: &Fit) -> Option<Vec<Change>> {
        let whole = self.residual(&fit.changes);
        let effect = |rest: &[Change]| (self.residual(rest) - &whole).norm();
        let alone: Vec<f64> =
            (0..fit.changes.len()).map(|index| effect(&fit.without(index))).collect();
        fit.pairs().find_map(|(first, second, rest)| {
            (effect(&rest) < CANCELLING * alone[first].min(alone[second])).then_some(rest)
        })
    }
}

impl Fit {
    /// The indices of each two changes, with the other changes.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (usize, usize, Vec<Change>)> {
        (0..self.changes.len()).flat_map(move |second| {
            (0..second).map(move |first| {
                let mut rest = self.without(second);
                rest.remove(first);
                (first, second, rest)
            })
        })
    }
}

/// A negative rotor, spring, gain, density or multiple of an inertia can only stand in for something
/// else. Among values for every joint, some may do that until the rest is found.
fn stands_for_itself(change: &Change) -> bool {
    let least = match change.kind {
        _ if change.scope == Scope::Each => return true,
        Kind::Armature
        | Kind::ShapeMass
        | Kind::DefaultMass
        | Kind::Creep
        | Kind::LoadFriction(_) => 0.0,
        Kind::Density
        | Kind::InertiaScale
        | Kind::ArmatureScale
        | Kind::StiffnessScale
        | Kind::KpScale
        | Kind::KdScale
        | Kind::DriveClampScale => -1.0,
        Kind::Spring => return change.values.chunks(2).all(|it| it[1].abs() <= 10.0 * it[0]),
        // Any one moment has some margin that gives it, so only a few whole millimetres count.
        Kind::BoundingBox => {
            return (0..=5).any(|mm| (1e3 * change.values[0] - f64::from(mm)).abs() < 0.01);
        }
        _ => return true,
    };
    // A value that is truly at its bound is fitted a little to either side of it.
    change.values.iter().all(|&value| value > least * 1.001 - 1e-9)
}
