//! Whether an engine starts where it is told to, and reports where it is.
//!
//! Each test compares the engine with itself, so a wrong model cannot pass for one of these faults.

use std::f64::consts::TAU;
use std::ops::Range;

use backend::{Cause, Probe, Simulation};
use model::{Conditions, Motion, State, Targets};
use nalgebra::{UnitQuaternion, Vector3};
use results::record::Finding;

use super::corrected::Correction;
use super::{Bench, likewise};
use crate::Result;
use crate::envelope::far_out;
use crate::richardson::{displacement, paths, velocities};
use crate::sample::Sample;
use crate::tolerance::STATE_ROUNDINGS;
use crate::wording::{number, quantity};

/// A wrapped angle is within this of a whole number of turns from the truth, in rad.
const NEAR_A_TURN: f64 = 0.05;

/// What is wrong with the states that an engine takes and gives.
#[derive(Default)]
pub(crate) struct Reports {
    pub findings: Vec<Finding>,
    /// No pose can be probed but the engine's own.
    pub ignores_positions: bool,
    /// The dofs that start from rest, whatever they are given.
    pub ignored_velocities: Vec<usize>,
    /// If any is wrapped, the joints that turn.
    hinges: Vec<usize>,
    /// These two are the dofs that are reported a step late.
    old_positions: Range<usize>,
    old_velocities: Range<usize>,
}

/// Two steps from each of a few starts.
struct Trials {
    onward: Vec<State>,
    /// From the same pose, with the velocities reversed.
    backward: Vec<State>,
    /// With the same velocities, from the two ends of every range.
    far: [Vec<State>; 2],
    from_rest: Vec<State>,
    timestep: f64,
    /// A shorter travel is lost in rounding a position.
    resolved: f64,
}

/// `timestep` is short beside the motion of the two samples.
pub(crate) fn examine(
    bench: &mut Bench,
    [at_rest, moving]: &[Sample; 2],
    timestep: f64,
) -> Result<Reports> {
    let mut trials = Trials::take(bench, at_rest, moving, timestep)?;
    let mut reports = Reports::default();
    reports.find_ignored_start(bench, &trials, moving);
    if !reports.ignores_positions {
        reports.find_wrapping(bench, &trials);
        reports.unwind(&mut trials.onward);
        reports.unwind(&mut trials.from_rest);
        reports.find_old_values(bench, &trials);
    }
    Ok(reports)
}

impl Trials {
    fn take(bench: &mut Bench, at_rest: &Sample, moving: &Sample, timestep: f64) -> Result<Self> {
        let conditions = Conditions { timestep, ..bench.exam.conditions };
        let from = |state: State| Probe { state, ..moving.probe(conditions, 2) };
        let mut reversed = moving.state.clone();
        reversed.generalized_velocities_mut().for_each(|velocity| *velocity *= -1.0);
        let [one_end, other_end] = [1.0, -1.0].map(|side| {
            let mut state = far_out(bench.exam.mechanism, &moving.state, side);
            if let Some(base) = &mut state.base {
                base.position.add_scalar_mut(side);
                base.orientation =
                    UnitQuaternion::new(Vector3::repeat(0.3 * side)) * base.orientation;
            }
            state
        });
        moving.aim(bench.simulation)?;
        let starts = [moving.state.clone(), reversed, one_end, other_end];
        let mut taken = paths(bench.simulation, &starts.map(from))?.into_iter();
        let [onward, backward, one, other] = [(); 4].map(|()| taken.next().unwrap_or_default());
        at_rest.aim(bench.simulation)?;
        let from_rest = paths(bench.simulation, &[at_rest.probe(conditions, 2)])?.remove(0);
        let resolved = STATE_ROUNDINGS * bench.exam.description.precision.epsilon() * TAU;
        Ok(Self { onward, backward, far: [one, other], from_rest, timestep, resolved })
    }

    /// Whether a dof's position stays put in the first step, and then makes that step's travel.
    fn has_old_position(&self, dof: usize) -> bool {
        let path = &self.onward;
        let speeds = [0, 1].map(|step| velocities(&path[step])[dof]);
        let travel = self.timestep * speeds[0];
        let share = |step: usize| displacement(&path[0], &path[step])[dof] / travel;
        // Friction can stop a joint in the first step, before a late effort starts it again.
        speeds[1] / speeds[0] > 0.3
            && travel.abs() > self.resolved
            && share(1).abs() < 0.05
            && (0.4..2.5).contains(&share(2))
    }

    /// Whether a dof that starts from rest still reads as at rest after one step, and not after two.
    fn has_old_velocity(&self, dof: usize, old_position: bool) -> bool {
        let path = &self.from_rest;
        let travel = self.timestep * velocities(&path[2])[dof];
        // Under an effort that comes late, the position would not move either.
        let moved = travel.abs() > self.resolved
            && (0.3..2.0).contains(&(displacement(&path[0], &path[1])[dof] / travel));
        velocities(&path[1])[dof] == 0.0 && travel != 0.0 && (moved || old_position)
    }
}

impl Reports {
    fn find_ignored_start(&mut self, bench: &Bench, trials: &Trials, intended: &Sample) {
        let Trials { onward, backward, far: [one, other], timestep, .. } = trials;
        let [given, first, second] = [0, 1, 2].map(|step| velocities(&onward[step]));
        let [first_back, second_back] = [1, 2].map(|step| velocities(&backward[step]));
        let apart = |step: usize| displacement(&one[step], &other[step]).abs();
        let (asked, found) = (apart(0), apart(1).sup(&displacement(&one[1], &onward[1]).abs()));
        // A joint that never moves is locked, which is another matter.
        let moves =
            |dof: usize| second[dof].abs() > 1e-3 * timestep * intended.accelerations[dof].abs();
        let dofs = || (0..given.len()).filter(|&dof| moves(dof));
        let displaced: Vec<usize> =
            dofs().filter(|&dof| found[dof] < 0.01 * asked[dof].min(1.0)).collect();
        let from_rest = |&dof: &usize| {
            (first[dof] - first_back[dof]).abs() < 1e-3 * given[dof].abs()
                && second[dof] / first[dof] > 1.5
                && second_back[dof] / first_back[dof] > 1.5
        };
        (self.ignores_positions, self.ignored_velocities) =
            (!displaced.is_empty(), dofs().filter(from_rest).collect());
        for (dofs, what, effect) in [
            (&displaced, "position", "at one and the same place"),
            (&self.ignored_velocities, "velocity", "from rest"),
        ] {
            let Some(&dof) = dofs.first() else { continue };
            let (wording, names) = (&bench.wording, bench.wording.dofs(dofs));
            let message = format!(
                "the engine ignores the starting {what} of {names}: whatever it is given, the motion starts {effect}"
            );
            self.findings.push(wording.finding(Cause::State, wording.place_of(dof), message, None));
        }
    }

    fn find_wrapping(&mut self, bench: &Bench, trials: &Trials) {
        let joints = bench.exam.mechanism.joints().iter().enumerate();
        let hinges: Vec<usize> =
            joints.filter(|it| it.1.motion() == Motion::Turn).map(|it| it.0).collect();
        let wrapped = |&slot: &usize| {
            let paths = trials.far.iter().chain([&trials.onward]);
            let mut ends = paths.map(|path| (path[0].positions[slot], path[2].positions[slot]));
            let (given, reported) = ends.find(|(given, reported)| {
                let turns = ((reported - given) / TAU).round();
                // A joint that is flung far may come to lie whole turns away by chance.
                let is_folded = reported.abs() <= TAU + NEAR_A_TURN;
                is_folded && turns != 0.0 && (reported - given - turns * TAU).abs() < NEAR_A_TURN
            })?;
            Some((bench.pose.coordinates().joint_dofs().start + slot, given, reported))
        };
        let wrapped: Vec<(usize, f64, f64)> = hinges.iter().filter_map(wrapped).collect();
        let Some((&(dof, given, reported), others)) = wrapped.split_first() else { return };
        let (wording, others) = (&bench.wording, others.iter().map(|it| it.0).collect::<Vec<_>>());
        let message = format!(
            "the engine wraps the angle of {}: at {} rad it reports {}{}",
            wording.dofs(&[dof]),
            number(given),
            number(reported),
            likewise(wording, &others),
        );
        self.findings.push(wording.finding(Cause::State, wording.place_of(dof), message, None));
        self.hinges = hinges;
    }

    /// An engine reads all of its joints at once, and perhaps its base at another time.
    fn find_old_values(&mut self, bench: &Bench, trials: &Trials) {
        let joints = bench.pose.coordinates().joint_dofs();
        let groups = [0..joints.start, joints];
        let old = |is_old: &dyn Fn(usize) -> bool| {
            let old = groups.iter().filter(|&group| {
                2 * group.clone().filter(|&dof| is_old(dof)).count() > group.len()
            });
            old.cloned().reduce(|base, joints| base.start..joints.end).unwrap_or_default()
        };
        let positions = old(&|dof| trials.has_old_position(dof));
        let velocities = old(&|dof| trials.has_old_velocity(dof, positions.contains(&dof)));
        let (dofs, what) = match (positions.is_empty(), velocities.is_empty()) {
            (true, true) => return,
            (false, true) => (positions.clone(), "positions"),
            (true, false) => (velocities.clone(), "velocities"),
            (false, false) => (positions.clone(), "positions and velocities"),
        };
        let (wording, place) = (&bench.wording, bench.wording.place_of(dofs.start));
        let message = format!(
            "the {what} that the engine reports for {} are a step old: they are those from before the step",
            wording.dofs(&dofs.collect::<Vec<_>>())
        );
        let quantity = quantity(format!("age of the {what} (steps)"), 0.0, 1.0);
        self.findings.push(wording.finding(Cause::State, place, message, quantity));
        (self.old_positions, self.old_velocities) = (positions, velocities);
    }

    /// Whether the engine's reports must be corrected.
    pub(crate) fn mislead(&self) -> bool {
        !self.hinges.is_empty() || self.are_old()
    }

    fn are_old(&self) -> bool {
        !self.old_positions.is_empty() || !self.old_velocities.is_empty()
    }

    /// Gives each angle the whole turns that bring it nearest to the one before.
    fn unwind(&self, path: &mut [State]) {
        for step in 1..path.len() {
            for &slot in &self.hinges {
                let jump = path[step].positions[slot] - path[step - 1].positions[slot];
                path[step].positions[slot] -= TAU * (jump / TAU).round();
            }
        }
    }

    /// Takes what is old in a state from the next one.
    fn refresh(&self, state: &mut State, next: &State) {
        let first_joint = state.coordinates().joint_dofs().start;
        if self.old_positions.contains(&first_joint) {
            state.positions.clone_from(&next.positions);
        }
        if let Some((base, next)) =
            state.base.as_mut().zip(next.base).filter(|_| self.old_positions.contains(&0))
        {
            (base.position, base.orientation) = (next.position, next.orientation);
        }
        let pairs = state.generalized_velocities_mut().zip(next.generalized_velocities());
        for (velocity, next) in pairs.take(self.old_velocities.end).skip(self.old_velocities.start)
        {
            *velocity = next;
        }
    }
}

impl Correction for Reports {
    fn paths(
        &self,
        engine: &mut dyn Simulation,
        probes: &[Probe],
        _targets: Option<&Targets>,
    ) -> Result<Vec<Vec<State>>> {
        let longer = |probe: &Probe| Probe {
            steps: probe.steps + usize::from(self.are_old()),
            ..probe.clone()
        };
        let mut paths = paths(engine, &probes.iter().map(longer).collect::<Vec<_>>())?;
        for path in &mut paths {
            self.unwind(path);
            if self.are_old() {
                for step in 2..path.len() {
                    let (earlier, later) = path.split_at_mut(step);
                    self.refresh(&mut earlier[step - 1], &later[0]);
                }
                path.pop();
            }
        }
        Ok(paths)
    }
}
