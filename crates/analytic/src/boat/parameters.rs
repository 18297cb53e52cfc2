//! Which parameters make a boat.

use model::BoatParameters;
use nalgebra::Matrix3;

/// A parameter that no boat can have.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("`{parameter}` must be {requirement}, but has the value {value}")]
#[non_exhaustive]
pub struct ParameterError {
    /// Its name in [`BoatParameters`], or as an argument.
    pub parameter: &'static str,
    /// What it must be.
    pub requirement: &'static str,
    /// The number at fault.
    pub value: f64,
}

pub(super) fn require(
    holds: bool,
    parameter: &'static str,
    requirement: &'static str,
    value: f64,
) -> Result<(), ParameterError> {
    let holds = holds && value.is_finite();
    if holds { Ok(()) } else { Err(ParameterError { parameter, requirement, value }) }
}

pub(super) fn validate(boat: &BoatParameters) -> Result<(), ParameterError> {
    let positive = [("timestep", boat.timestep), ("mass", boat.mass), ("inertia", boat.inertia)];
    for (name, value) in positive {
        require(value > 0.0, name, "finite and positive", value)?;
    }
    let numbers = [
        ("air_density", boat.air_density),
        ("water_density", boat.water_density),
        ("sail_dist", boat.sail_dist),
        ("rudder_dist", boat.rudder_dist),
    ];
    let tables = [
        ("sail_drag_coeffs", &boat.sail_drag_coeffs),
        ("sail_areas", &boat.sail_areas),
        ("rudder_drag_coeffs", &boat.rudder_drag_coeffs),
        ("rudder_areas", &boat.rudder_areas),
    ];
    let entries =
        tables.iter().flat_map(|&(name, table)| table.rows().iter().map(move |row| (name, row[1])));
    let mut all = numbers.into_iter().chain(entries);
    all.try_for_each(|(name, value)| require(value >= 0.0, name, "finite and not negative", value))
}

/// [`BoatParameters::inertia`] from a tensor about the centre of mass, in the relative frame.
///
/// The boat neither rolls nor pitches, so only the moment about z, which points up, counts.
///
/// ```
/// use analytic::boat::yaw_inertia;
///
/// let tensor = [[125.0, 0.0, -20.0], [0.0, 450.0, 0.0], [-20.0, 0.0, 500.0]];
/// assert_eq!(yaw_inertia(tensor), Ok(500.0));
/// ```
///
/// # Errors
/// Unless the tensor is finite and symmetric, with a positive moment about z.
pub fn yaw_inertia(tensor: impl Into<Matrix3<f64>>) -> Result<f64, ParameterError> {
    let tensor = tensor.into();
    for (&entry, &mirrored) in tensor.iter().zip(&tensor.transpose()) {
        let is_symmetric = (entry - mirrored).abs() <= 1e-9 * tensor.amax();
        require(is_symmetric, "inertia", "a finite, symmetric tensor", entry)?;
    }
    require(tensor.m33 > 0.0, "inertia", "positive about the yaw axis", tensor.m33)?;
    Ok(tensor.m33)
}
