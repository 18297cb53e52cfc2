//! The true motion of a boat.
//!
//! The force has a kink at every row of a table, and may jump at 0° and at ±180°. A high-order
//! integrator needs a smooth force, so each foil keeps to one [`Piece`] of its law until a located
//! event says that the flow has left it.

use model::{BoatInputs, BoatScenario, PlanarState};
use nalgebra::Vector2;

use super::forces::Flow;
use super::sectors::{Jump, Piece, Ray, Sector};
use super::warnings::Warnings;
use super::{ForceAndTorque, Forces, Radians};
use crate::{Result, Solution, ode};

/// A flow leaves its piece once it is this far outside, relative to the speeds in play. Without
/// that margin, rounding would switch a flow that lies along an edge to and fro for ever.
const MARGIN: f64 = 1e-12;

/// A flow within this many margins of a jump has arrived at it.
const ARRIVED: f64 = 100.0;

/// The true motion of a boat, at times in s that rise from zero or later.
///
/// Where the lift jumps and both sides push the flow back to the jump, the boat slides along it
/// under the mean force that holds it there. That is Filippov's solution, the limit of ever
/// smaller steps. [`Solution::warnings`] tells of it, of a start on a jump that rounding may
/// decide, and of each table read beyond its ends.
///
/// # Errors
/// If the integrator cannot keep its accuracy, as with a mass or an inertia of zero.
///
/// # Panics
/// Unless the times are finite, at least zero and in order.
pub fn solve(scenario: &BoatScenario, times: &[f64]) -> Result<Solution<Vec<PlanarState>>> {
    let mut voyage = Voyage::new(scenario);
    let mut states = Vec::with_capacity(times.len());
    let initial = to_row(&scenario.initial);
    let mut solution = ode::solve(&mut voyage, &initial, times, |row| states.push(from_row(row)))?;
    solution.warnings.extend_from_slice(voyage.warnings.messages());
    Ok(solution.with_states(states))
}

fn to_row(state: &PlanarState) -> [f64; 6] {
    let PlanarState { position, heading, velocity, yaw_rate } = *state;
    [position.x, position.y, heading, velocity.x, velocity.y, yaw_rate]
}

fn from_row(row: &[f64]) -> PlanarState {
    PlanarState {
        position: Vector2::new(row[0], row[1]),
        heading: row[2],
        velocity: Vector2::new(row[3], row[4]),
        yaw_rate: row[5],
    }
}

/// How the sail stands to the jumps in its lift. The rudder has none, and drag, being along the
/// flow, cannot hold the flow at an angle.
#[derive(Debug, Clone, Copy)]
enum Sail {
    /// In its piece.
    Free,
    /// Held on a jump from both sides.
    Sliding(Jump, Ray),
    /// Exactly on a jump that does not hold it, where the tables have a value of their own.
    Balanced(Ray),
}

#[derive(Debug, Clone)]
struct Voyage<'a> {
    scenario: &'a BoatScenario,
    forces: Forces,
    sectors: [Vec<Sector>; 2],
    jumps: Vec<Jump>,
    inputs: BoatInputs,
    pieces: [Piece; 2],
    sail: Sail,
    /// In m/s.
    margin: f64,
    warnings: Warnings,
}

impl<'a> Voyage<'a> {
    fn new(scenario: &'a BoatScenario) -> Self {
        let forces = Forces::new(scenario);
        let sectors = forces.foils.each_ref().map(|foil| Sector::all(&foil.medium));
        let inputs = *scenario.inputs.at(0.0);
        let flows = Flow::over_foils(&scenario.initial, &inputs);
        Self {
            scenario,
            jumps: Jump::all(&sectors[0]),
            pieces: [0, 1].map(|foil| Piece::around(flows[foil], &sectors[foil])),
            forces,
            sectors,
            inputs,
            sail: Sail::Free,
            margin: MARGIN,
            warnings: Warnings::default(),
        }
    }

    fn load(&self, state: &PlanarState) -> ForceAndTorque {
        let flows @ [air, water] = Flow::over_foils(state, &self.inputs);
        let sail = &self.forces.foils[0];
        match self.sail {
            Sail::Free => self.pieces[0].sector.load(sail, air) + self.rudder_load(water),
            Sail::Balanced(Ray { attack, .. }) => {
                sail.load_with(air, attack, sail.medium.coefficients(attack))
                    + self.rudder_load(water)
            }
            Sail::Sliding(jump, ray) => {
                let [(below, push_up), (above, push_down)] = self.beside(jump, ray, state, flows);
                let total = push_up + push_down;
                // Outside 0 to 1 only in a step that overshoots the end of the slide.
                let share = if total > 0.0 { (push_up / total).clamp(-1.0, 2.0) } else { 0.5 };
                below * (1.0 - share) + above * share
            }
        }
    }

    fn rudder_load(&self, water: Flow) -> ForceAndTorque {
        self.pieces[1].sector.load(&self.forces.foils[1], water)
    }

    /// Just below a jump and just above: the net load, and how hard it drives the flow to the jump.
    fn beside(
        &self,
        jump: Jump,
        ray: Ray,
        state: &PlanarState,
        [air, water]: [Flow; 2],
    ) -> [(ForceAndTorque, f64); 2] {
        let rudder = self.rudder_load(water);
        [(jump.sides[0], 1.0), (jump.sides[1], -1.0)].map(|(side, towards)| {
            let load = self.forces.foils[0].load_with(air, jump.attack, side) + rudder;
            let acceleration = load.force * self.scenario.parameters.mass.recip();
            (load, towards * ray.offset_rate(air, acceleration, state.yaw_rate))
        })
    }

    /// The jump that the sail's flow is on, and how hard each side drives the flow to it.
    fn jump_reached(
        &self,
        state: &PlanarState,
        flows @ [air, _]: [Flow; 2],
    ) -> Option<(Jump, Ray, [f64; 2])> {
        let mut rays =
            self.jumps.iter().map(|&jump| (jump, Ray::new(jump.attack, air.orientation)));
        let (jump, ray) = rays.find(|(_, ray)| ray.holds(air, ARRIVED * self.margin))?;
        Some((jump, ray, self.beside(jump, ray, state, flows).map(|(_, push)| push)))
    }

    fn choose_sail(&self, state: &PlanarState, flows: [Flow; 2]) -> Sail {
        match self.jump_reached(state, flows) {
            Some((jump, ray, [up, down])) if up > 0.0 && down > 0.0 => Sail::Sliding(jump, ray),
            Some((jump, ray, _)) if flows[0].attack() == jump.attack => Sail::Balanced(ray),
            _ => Sail::Free,
        }
    }

    /// Notes what is doubtful in a state that the boat passes through.
    fn inspect(&mut self, state: &PlanarState, flows: [Flow; 2]) {
        for (index, (foil, flow)) in self.forces.foils.iter().zip(flows).enumerate() {
            self.warnings.check_tables(foil, flow);
            if self.stays_on_two_drags(&self.sectors[index], state, flow) {
                self.warnings.two_drags(foil);
            }
        }
        match self.jump_reached(state, flows) {
            Some((jump, _, [up, down])) if up > 0.0 && down > 0.0 => {
                self.warnings.sliding(jump.attack)
            }
            Some((jump, _, [up, down])) if up < 0.0 && down < 0.0 => {
                self.warnings.knife_edge(jump.attack)
            }
            _ => {}
        }
    }

    /// Along the wrap, nothing settles which of a table's two ends gives the drag.
    fn stays_on_two_drags(&self, sectors: &[Sector], state: &PlanarState, flow: Flow) -> bool {
        let [below, above] = [sectors[sectors.len() - 1].at_high, sectors[0].at_low];
        let (ray, near) = (Ray::new(sectors[0].low, flow.orientation), ARRIVED * self.margin);
        let acceleration = || self.load(state).force * self.scenario.parameters.mass.recip();
        below.drag * below.area != above.drag * above.area
            && ray.holds(flow, near)
            && ray.offset_rate(flow, acceleration(), state.yaw_rate).abs() <= near
    }
}

impl ode::System for Voyage<'_> {
    fn derivative(&mut self, row: &[f64], rates: &mut [f64]) -> Result<()> {
        let state = from_row(row);
        let ForceAndTorque { force, torque } = self.load(&state);
        let boat = &self.scenario.parameters;
        rates.copy_from_slice(&to_row(&PlanarState {
            position: state.velocity,
            heading: state.yaw_rate,
            velocity: Vector2::from(force.to_global(Radians(state.heading))) / boat.mass,
            yaw_rate: torque / boat.inertia,
        }));
        Ok(())
    }

    fn restart(&mut self, time: f64, row: &mut [f64]) -> Result<Option<f64>> {
        let state = from_row(row);
        self.inputs = *self.scenario.inputs.at(time);
        let speeds =
            [self.inputs.wind, self.inputs.current, state.velocity].map(|velocity| velocity.norm());
        self.margin = MARGIN * speeds.into_iter().fold(1.0, f64::max);
        let flows = Flow::over_foils(&state, &self.inputs);
        self.pieces = [0, 1].map(|foil| Piece::around(flows[foil], &self.sectors[foil]));
        self.sail = self.choose_sail(&state, flows);
        Ok(self.scenario.inputs.next_change(time))
    }

    fn guards(&mut self, row: &[f64], values: &mut Vec<f64>) -> Result<()> {
        let state = from_row(row);
        let flows @ [air, water] = Flow::over_foils(&state, &self.inputs);
        let sail = match self.sail {
            Sail::Free => self.pieces[0].clearances(air),
            Sail::Sliding(jump, ray) => self.beside(jump, ray, &state, flows).map(|(_, push)| push),
            Sail::Balanced(ray) => [ray.offset(air), -ray.offset(air)],
        };
        let ahead = match self.sail {
            Sail::Free => None,
            Sail::Sliding(_, ray) | Sail::Balanced(ray) => Some(ray.speed(air)),
        };
        let clearances = sail.into_iter().chain(ahead).chain(self.pieces[1].clearances(water));
        values.extend(clearances.map(|clearance| clearance + self.margin));
        // Past an event, this is a state that the boat never reaches.
        if values.iter().all(|&value| value >= 0.0) {
            self.inspect(&state, flows);
        }
        Ok(())
    }

    fn is_velocity(&self, index: usize) -> bool {
        index >= 3
    }

    /// Large for a very light boat, and on a table's steep rise.
    fn decay_rate(&mut self, row: &[f64]) -> f64 {
        const NUDGE: f64 = 1e-8;
        let state = from_row(row);
        let force = self.load(&state).force;
        let slopes = [Vector2::x(), Vector2::y()].map(|axis| {
            let nudged = PlanarState { velocity: state.velocity + axis * NUDGE, ..state };
            (self.load(&nudged).force - force).norm() / NUDGE
        });
        slopes[0].hypot(slopes[1]) / self.scenario.parameters.mass
    }

    /// A radian of yaw. Where the tables are flat, the force does not show that the flow turns.
    fn longest_step(&self, row: &[f64], _rates: &[f64]) -> f64 {
        from_row(row).yaw_rate.abs().recip()
    }
}
