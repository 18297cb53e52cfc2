//! A foil's tables, cut at every row into sectors within which the force is smooth.

use super::forces::{Flow, Foil};
use super::medium::Coefficients;
use super::{Degrees, ForceAndTorque, MediumForceComputation, Relative, Vector};

/// A range of the angle of attack, at most 90° wide, in which every table is one straight line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Sector {
    pub low: Degrees,
    pub high: Degrees,
    /// The limits from inside the sector, which differ from a neighbour's where a table jumps.
    pub at_low: Coefficients,
    pub at_high: Coefficients,
}

impl Sector {
    /// Every sector, from −180° to 180°.
    pub(super) fn all(medium: &MediumForceComputation) -> Vec<Self> {
        let mut edges = vec![-180.0, -90.0, 0.0, 90.0, 180.0];
        for (_, table) in medium.tables() {
            let angles = table.rows().iter().map(|row| row[0]).filter(|angle| angle.abs() < 180.0);
            edges.extend(angles.clone());
            edges.extend(angles.filter(|_| table.is_symmetric()).map(|angle| -angle));
        }
        edges.sort_by(f64::total_cmp);
        edges.dedup();
        edges.windows(2).map(|pair| Self::between(medium, pair[0], pair[1])).collect()
    }

    fn between(medium: &MediumForceComputation, low: f64, high: f64) -> Self {
        // An odd table is zero at 0° itself, whatever it is just beside it.
        let lift = |edge: f64| match &medium.lift_coeffs {
            Some(table) if table.is_symmetric() && low < 0.0 => -table.even(edge),
            Some(table) => table.even(edge),
            None => 0.0,
        };
        let [at_low, at_high] = [low, high]
            .map(|edge| Coefficients { lift: lift(edge), ..medium.coefficients(Degrees(edge)) });
        Self { low: Degrees(low), high: Degrees(high), at_low, at_high }
    }

    /// With the lines carried on past the edges, so that a step that overshoots meets no kink.
    pub(super) fn load(&self, foil: &Foil, flow: Flow) -> ForceAndTorque {
        let (middle, width) = (0.5 * (self.low.0 + self.high.0), self.high.0 - self.low.0);
        let attack = flow.attack();
        let share = 0.5 + Degrees(attack.0 - middle).wrapped().0 / width;
        let line = |low: f64, high: f64| low + (high - low) * share;
        let at = Coefficients {
            lift: line(self.at_low.lift, self.at_high.lift),
            drag: line(self.at_low.drag, self.at_high.drag),
            area: line(self.at_low.area, self.at_high.area),
        };
        foil.load_with(flow, attack, at)
    }
}

/// The ray of apparent velocities that meet a foil at one angle of attack.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Ray {
    pub attack: Degrees,
    direction: Vector<Relative>,
}

impl Ray {
    pub(super) fn new(attack: Degrees, orientation: Degrees) -> Self {
        Self { attack, direction: Vector::unit(Degrees(attack.0 + orientation.0)) }
    }

    /// How far the flow is to the side of larger angles, in m/s. Unlike the angle of attack, this
    /// is smooth through the wrap and through a still fluid.
    pub(super) fn offset(&self, flow: Flow) -> f64 {
        self.direction.cross(flow.apparent_velocity)
    }

    /// The flow's speed along the ray, in m/s.
    pub(super) fn speed(&self, flow: Flow) -> f64 {
        self.direction.dot(flow.apparent_velocity)
    }

    /// Whether a flow that is not still lies along the ray, to within a speed in m/s.
    pub(super) fn holds(&self, flow: Flow, within: f64) -> bool {
        self.speed(flow) > within && self.offset(flow).abs() <= within
    }

    /// The time derivative of [`Self::offset`] in a steady fluid, in m/s².
    pub(super) fn offset_rate(
        &self,
        flow: Flow,
        acceleration: Vector<Relative>,
        yaw_rate: f64,
    ) -> f64 {
        -self.direction.cross(acceleration) - yaw_rate * self.speed(flow)
    }
}

/// A foil's sector, with the rays that bound it at the present helm.
#[derive(Debug, Clone, Copy)]
pub(super) struct Piece {
    pub sector: Sector,
    low: Ray,
    high: Ray,
}

impl Piece {
    pub(super) fn around(flow: Flow, sectors: &[Sector]) -> Self {
        let attack = flow.attack();
        let sector =
            sectors[sectors.partition_point(|sector| sector.low <= attack).saturating_sub(1)];
        let [low, high] = [sector.low, sector.high].map(|edge| Ray::new(edge, flow.orientation));
        Self { sector, low, high }
    }

    /// Both are positive inside the sector.
    pub(super) fn clearances(&self, flow: Flow) -> [f64; 2] {
        [self.low.offset(flow), -self.high.offset(flow)]
    }
}

/// An edge between two sectors at which the lift jumps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Jump {
    pub attack: Degrees,
    /// The limits from smaller angles, and from larger.
    pub sides: [Coefficients; 2],
}

impl Jump {
    /// There can be one at 0° and one at the wrap.
    pub(super) fn all(sectors: &[Sector]) -> Vec<Self> {
        let neighbours = sectors.iter().zip(sectors.iter().cycle().skip(1));
        neighbours
            .map(|(below, above)| Self { attack: above.low, sides: [below.at_high, above.at_low] })
            .filter(|Self { sides: [below, above], .. }| {
                below.lift * below.area != above.lift * above.area
            })
            .collect()
    }
}
