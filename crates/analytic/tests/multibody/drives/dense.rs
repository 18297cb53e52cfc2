//! A second formulation of the whole model, which shares no dynamics with the reference.
//!
//! It sums each link's Newton–Euler equations through its Jacobian, with no lumping and no
//! recursion, eliminates followers by a matrix, tries every way that friction could act, and steps
//! by the classical Runge–Kutta method with bisection at kinks.

use model::mechanism::{Builder, Joint};
use model::scenario::RobotScenario;
use model::{Input, Motion, State, Targets};
use nalgebra::{DMatrix, DVector, Isometry3, Point3, Vector3};

type Vec3 = Vector3<f64>;

/// A degree of freedom, as a line in the world that moves.
#[derive(Clone, Copy)]
struct Line {
    dof: usize,
    turns: bool,
    axis: [Vec3; 2],
    through: [Vec3; 2],
}

impl Line {
    /// The angular velocity and a point's velocity for a unit rate, each with its time derivative.
    fn column(&self, point: [Vec3; 2]) -> ([Vec3; 2], [Vec3; 2]) {
        let ([axis, swing], [arm, stretch]) =
            (self.axis, [0, 1].map(|order| point[order] - self.through[order]));
        if self.turns {
            (self.axis, [axis.cross(&arm), swing.cross(&arm) + axis.cross(&stretch)])
        } else {
            ([Vec3::zeros(); 2], self.axis)
        }
    }
}

/// The angular velocity and a point's velocity, and their derivatives if nothing accelerates.
fn motion(lines: &[Line], rates: &[f64], point: Vec3) -> [[Vec3; 2]; 2] {
    let sum = |point: [Vec3; 2], order: usize| {
        lines.iter().fold([Vec3::zeros(); 2], |[angular, linear], line| {
            let (column, rate) = (line.column(point), rates[line.dof]);
            [angular + column.0[order] * rate, linear + column.1[order] * rate]
        })
    };
    let velocities = sum([point, Vec3::zeros()], 0);
    [velocities, sum([point, velocities[1]], 1)]
}

/// Which way each independent coordinate slips or 0, and at which clamp each drive is or 0.
#[derive(Clone, PartialEq)]
struct Regime {
    slips: Vec<f64>,
    clamps: Vec<f64>,
}

pub(super) struct Dense<'a> {
    scenario: &'a RobotScenario,
    parts: &'a Builder,
    /// The joints that move, each with its dof.
    joints: Vec<(usize, &'a Joint)>,
    /// Takes the rates of the independent coordinates to those of all.
    pub gears: DMatrix<f64>,
    /// The dof of each independent coordinate, and the friction that it feels.
    independent: Vec<(usize, f64)>,
    input: Input,
    targets: Targets,
    /// The drives, while a sampled controller holds them.
    held: Option<Vec<f64>>,
    /// How often a joint has stuck, broken away, and entered or left its clamp.
    pub events: [usize; 3],
}

impl<'a> Dense<'a> {
    pub(super) fn new(scenario: &'a RobotScenario) -> Self {
        let parts = scenario.robot.mechanism.parts();
        let first = if parts.floating_base { 6 } else { 0 };
        let dof = |at: usize| first + parts.joints()[..at].iter().filter(|it| it.moves()).count();
        let joints: Vec<_> = (first..).zip(parts.joints().iter().filter(|it| it.moves())).collect();
        let size = first + joints.len();
        let (mut follows, mut friction) = (DMatrix::identity(size, size), DVector::zeros(size));
        let mut free: Vec<usize> = (0..first).collect();
        for &(own, joint) in &joints {
            friction[own] = joint.friction;
            match joint.coupling {
                Some(it) => {
                    (follows[(own, own)], follows[(own, dof(it.leader))]) = (0.0, it.multiplier)
                }
                None => free.push(own),
            }
        }
        let gears = follows.pow(size as u32).select_columns(&free);
        let independent =
            free.into_iter().zip(gears.abs().tr_mul(&friction).iter().copied()).collect();
        let (input, targets) = (scenario.inputs.at(0.0).clone(), scenario.targets.at(0.0).clone());
        Self {
            scenario,
            parts,
            joints,
            gears,
            independent,
            input,
            targets,
            held: None,
            events: [0; 3],
        }
    }

    /// The mass matrix, and the forces of gravity, of the motion itself and of the base's wrench.
    pub(super) fn rigid(&self, state: &State) -> (DMatrix<f64>, DVector<f64>) {
        let rates: Vec<f64> = state.generalized_velocities().collect();
        let (mut mass, mut force) =
            (DMatrix::zeros(rates.len(), rates.len()), DVector::zeros(rates.len()));
        let base = state.base.unwrap_or_default();
        let of_base = (0..if state.base.is_some() { 6 } else { 0 }).map(|dof| Line {
            dof,
            turns: dof >= 3,
            axis: [Vec3::ith(dof % 3, 1.0), Vec3::zeros()],
            through: [base.position, base.velocity],
        });
        let mut links: Vec<(Isometry3<f64>, Vec<Line>)> =
            vec![(base.world_from_base(), of_base.collect())];
        let mut moving = self.joints.iter().zip(&state.positions);
        for joint in self.parts.joints() {
            let (parent, mut lines) = links[joint.parent].clone();
            let mut pose = parent * joint.parent_from_joint;
            if joint.moves() {
                let (&(dof, _), &position) = moving.next().unwrap();
                let (axis, origin) = (pose * *joint.axis, pose.translation.vector);
                let [[spin, velocity], _] = motion(&lines, &rates, origin);
                let turns = joint.motion() == Motion::Turn;
                lines.push(Line {
                    dof,
                    turns,
                    axis: [axis, spin.cross(&axis)],
                    through: [origin, velocity],
                });
                pose = parent * joint.parent_from_child(position);
                mass[(dof, dof)] += joint.armature;
            }
            links.push((pose, lines));
        }
        for (link, (pose, lines)) in self.parts.links().iter().zip(&links) {
            let Some(inertial) = &link.inertial else { continue };
            let frame = pose * inertial.link_from_inertial;
            let (center, turn) =
                ((frame * Point3::origin()).coords, frame.rotation.to_rotation_matrix());
            let inertia = turn * inertial.tensor * turn.transpose();
            let [[spin, _], [angular, linear]] = motion(lines, &rates, center);
            let torque = -inertia * angular - spin.cross(&(inertia * spin));
            let pull = (self.scenario.gravity * (1.0 - link.gravity_compensation) - linear)
                * inertial.mass;
            let columns = lines.iter().map(|line| (line.dof, line.column([center, Vec3::zeros()])));
            for (row, ([w, _], [v, _])) in columns.clone() {
                force[row] += w.dot(&torque) + v.dot(&pull);
                for (column, (other_w, other_v)) in columns.clone() {
                    mass[(row, column)] +=
                        w.dot(&(inertia * other_w[0])) + inertial.mass * v.dot(&other_v[0]);
                }
            }
        }
        let wrench = self.input.base_wrench.force.iter().chain(&self.input.base_wrench.torque);
        wrench.zip(&links[0].1).for_each(|(part, line)| force[line.dof] += part);
        (mass, force)
    }

    /// What each drive asks for, and its limit.
    fn demands(&self, state: &State) -> Vec<[f64; 2]> {
        let demand = |(at, (_, joint)): (usize, &(usize, &Joint))| {
            let servo = joint.kp * (self.targets.positions[at] - state.positions[at])
                + joint.kd * (self.targets.velocities[at] - state.velocities[at]);
            let demand = self.held.as_ref().map_or(self.input.efforts[at] + servo, |held| held[at]);
            [demand, joint.effort_clamp.unwrap_or(f64::INFINITY)]
        };
        self.joints.iter().enumerate().map(demand).collect()
    }

    pub(super) fn clamps(&self, state: &State) -> Vec<f64> {
        let side =
            |[demand, limit]: [f64; 2]| f64::from(demand > limit) - f64::from(demand < -limit);
        self.demands(state).into_iter().map(side).collect()
    }

    /// The forces of drives, springs and dampers.
    pub(super) fn joint_forces(&self, state: &State, clamps: &[f64]) -> DVector<f64> {
        let mut force = DVector::zeros(self.gears.nrows());
        for (at, ([demand, limit], &(dof, joint))) in
            self.demands(state).into_iter().zip(&self.joints).enumerate()
        {
            force[dof] = if clamps[at] == 0.0 { demand } else { clamps[at] * limit }
                - joint.damping * state.velocities[at]
                - joint.stiffness * (state.positions[at] - joint.spring_position);
        }
        force
    }

    /// The accelerations in a regime, and whether its friction obeys Coulomb's law.
    fn accelerations(&self, state: &State, regime: &Regime) -> (DVector<f64>, bool) {
        let (mass, force) = self.rigid(state);
        let mass = self.gears.tr_mul(&(mass * &self.gears));
        let force = self.gears.tr_mul(&(force + self.joint_forces(state, &regime.clamps)));
        let (mut matrix, mut net) = (mass.clone(), force.clone());
        let rubbing =
            || self.independent.iter().zip(&regime.slips).enumerate().filter(|it| it.1.0.1 > 0.0);
        for (at, (&(_, friction), &slip)) in rubbing() {
            net[at] -= slip * friction;
            if slip == 0.0 {
                matrix.row_mut(at).fill(0.0);
                matrix.column_mut(at).fill(0.0);
                (matrix[(at, at)], net[at]) = (1.0, 0.0);
            }
        }
        let found = matrix.cholesky().unwrap().solve(&net);
        let (holding, rates) =
            (mass * &found - force, Vec::from_iter(state.generalized_velocities()));
        let lawful = rubbing().all(|(at, (&(dof, friction), &slip))| match (slip, rates[dof]) {
            (0.0, _) => holding[at].abs() <= friction,
            (_, 0.0) => slip * found[at] > 0.0,
            (_, rate) => slip * rate > 0.0,
        });
        (&self.gears * found, lawful)
    }

    fn regime(&self, state: &State) -> Regime {
        let rates: Vec<f64> = state.generalized_velocities().collect();
        let mut trials = vec![Vec::new()];
        for &(dof, friction) in &self.independent {
            let ways = match (friction, rates[dof]) {
                (0.0, _) => vec![1.0],
                (_, 0.0) => vec![0.0, 1.0, -1.0],
                (_, rate) => vec![rate.signum()],
            };
            trials = trials
                .iter()
                .flat_map(|it| ways.iter().map(|&way| [&it[..], &[way]].concat()))
                .collect();
        }
        let mut regimes =
            trials.into_iter().map(|slips| Regime { slips, clamps: self.clamps(state) });
        regimes.find(|regime| self.accelerations(state, regime).1).unwrap()
    }

    /// The state after a step, and whether the regime still holds there.
    fn step(&self, start: &State, regime: &Regime, seconds: f64) -> (State, bool) {
        let row = DVector::from_vec(start.values().collect());
        let (mut state, mut rates, mut sum) = (start.clone(), &row * 0.0, &row * 0.0);
        for (reach, weight) in [(0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
            state.set_from_row((&row + &rates * (reach * seconds)).as_slice());
            let accelerations = self.accelerations(&state, regime).0;
            state.coordinates().row_rates(&state, accelerations.as_slice(), rates.as_mut_slice());
            sum += &rates * (weight / 6.0);
        }
        state.set_from_row((row + sum * seconds).as_slice());
        let holds = self.clamps(&state) == regime.clamps && self.accelerations(&state, regime).1;
        (state, holds)
    }

    /// Takes a step in pieces, each of which ends just past a kink.
    fn advance(&mut self, state: &mut State, mut left: f64) {
        let mut regime = self.regime(state);
        loop {
            let (end, holds) = self.step(state, &regime, left);
            if holds {
                return *state = end;
            }
            let (mut before, mut after) = (0.0_f64, left);
            while after - before > 1e-14 {
                let middle = before.midpoint(after);
                *if self.step(state, &regime, middle).1 { &mut before } else { &mut after } =
                    middle;
            }
            (*state, left) = (self.step(state, &regime, after).0, left - after);
            let mut rates: Vec<&mut f64> = state.generalized_velocities_mut().collect();
            for (&(dof, friction), slip) in self.independent.iter().zip(&regime.slips) {
                if friction > 0.0 && slip * *rates[dof] < 0.0 {
                    *rates[dof] = 0.0;
                }
            }
            let next = self.regime(state);
            for (&was, &is) in regime.slips.iter().zip(&next.slips) {
                self.events[0] += usize::from(was != 0.0 && is == 0.0);
                self.events[1] += usize::from(was == 0.0 && is != 0.0);
            }
            self.events[2] += usize::from(next.clamps != regime.clamps);
            regime = next;
        }
    }

    /// The last state. Inputs may change, and the controller act, only where a step begins.
    pub(super) fn run(&mut self, timestep: f64, steps: usize) -> State {
        let mut state = self.scenario.initial.clone();
        for time in (0..steps).map(|step| step as f64 * timestep) {
            self.input.clone_from(self.scenario.inputs.at(time));
            self.targets.clone_from(self.scenario.targets.at(time));
            if self.scenario.control_period.is_some_and(|period| time % period == 0.0) {
                self.held = None;
                self.held = Some(self.demands(&state).iter().map(|it| it[0]).collect());
            }
            self.advance(&mut state, timestep);
        }
        state
    }
}
