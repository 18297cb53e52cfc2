//! The force of one fluid on one foil.

use model::LookupTable;

use super::{Degrees, Relative, Vector};

/// The two parts of a fluid's force on a foil, in N.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LiftAndDrag {
    /// Along the apparent velocity turned 90° counter-clockwise, for a positive coefficient.
    pub lift: Vector<Relative>,
    /// Along the apparent velocity.
    pub drag: Vector<Relative>,
}

impl LiftAndDrag {
    /// Both together.
    pub fn total(&self) -> Vector<Relative> {
        self.lift + self.drag
    }
}

/// What a foil's tables give at one angle of attack.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Coefficients {
    pub lift: f64,
    pub drag: f64,
    pub area: f64,
}

/// A foil in a fluid: the sail in air, or the rudder in water.
///
/// ```
/// use analytic::boat::{Degrees, LookupTable, MediumForceComputation, Vector};
///
/// let sail = MediumForceComputation {
///     density: 1.25,
///     lift_coeffs: Some(LookupTable::new([[0.0, 0.0], [45.0, 1.0], [180.0, 0.0]])?),
///     drag_coeffs: LookupTable::new([[0.0, 0.5], [180.0, 0.5]])?,
///     areas: LookupTable::new([[0.0, 10.0], [180.0, 10.0]])?,
/// };
/// // A head wind of 4 m/s on a boom that is 45° to port: ½ ρ |v|² A = 100 N.
/// let force = sail.compute(Vector::new(-4.0, 0.0), Degrees(135.0));
/// assert_eq!(force.drag, Vector::new(-50.0, 0.0));
/// assert_eq!(force.lift, Vector::new(0.0, -100.0));
/// # Ok::<(), analytic::boat::TableError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct MediumForceComputation {
    /// Of the fluid, in kg/m³.
    pub density: f64,
    /// `None` for a foil that has drag only.
    pub lift_coeffs: Option<LookupTable>,
    /// The drag coefficient.
    pub drag_coeffs: LookupTable,
    /// In m².
    pub areas: LookupTable,
}

impl MediumForceComputation {
    /// The direction of the apparent velocity less the orientation, in [−180°, 180°).
    pub fn angle_of_attack(apparent_velocity: Vector<Relative>, orientation: Degrees) -> Degrees {
        Degrees(apparent_velocity.direction().0 - orientation.0).wrapped()
    }

    /// Lift and drag, each ½ ρ |v|² A(α) C(α). Both are zero when the fluid is still.
    ///
    /// `apparent_velocity` is the fluid's velocity less the boat's, in m/s. `orientation` is the
    /// direction from the pivot to the centre of effort, counter-clockwise from the bow.
    pub fn compute(
        &self,
        apparent_velocity: Vector<Relative>,
        orientation: Degrees,
    ) -> LiftAndDrag {
        let attack = Self::angle_of_attack(apparent_velocity, orientation);
        self.force(apparent_velocity, self.coefficients(attack))
    }

    pub(super) fn coefficients(&self, attack: Degrees) -> Coefficients {
        Coefficients {
            lift: self.lift_coeffs.as_ref().map_or(0.0, |table| table.odd(attack.0)),
            drag: self.drag_coeffs.even(attack.0),
            area: self.areas.even(attack.0),
        }
    }

    pub(super) fn force(&self, velocity: Vector<Relative>, at: Coefficients) -> LiftAndDrag {
        // |v| v in place of |v|² v/|v|, which would be NaN at rest.
        let per_coefficient = velocity * (0.5 * self.density * velocity.norm() * at.area);
        let lift = per_coefficient.turned_left() * at.lift;
        LiftAndDrag { lift, drag: per_coefficient * at.drag }
    }

    /// Each table, with the ending of its parameter's name.
    pub(super) fn tables(&self) -> impl Iterator<Item = (&'static str, &LookupTable)> {
        let lift = self.lift_coeffs.iter().map(|table| ("lift_coeffs", table));
        lift.chain([("drag_coeffs", &self.drag_coeffs), ("areas", &self.areas)])
    }
}
