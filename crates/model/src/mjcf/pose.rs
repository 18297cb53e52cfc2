//! `pos`, and the five ways to write a rotation.

use nalgebra::{Isometry3, Quaternion, Rotation3, UnitQuaternion, UnitVector3, Vector3};

use super::attributes::Attributes;
use super::settings::Compiler;
use crate::Diagnostic;

pub(super) const ROTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];

/// MuJoCo takes a shorter vector for zero.
pub(super) const SHORTEST: f64 = 1e-14;

/// An element's pose in what holds it.
pub(super) fn pose(
    given: Attributes<'_>,
    compiler: &Compiler<'_>,
) -> Result<Isometry3<f64>, Diagnostic> {
    let position = given.array("pos")?.unwrap_or([0.0; 3]);
    Ok(Isometry3::from_parts(position.into(), rotation(given, compiler)?.unwrap_or_default()))
}

/// The rotation that an element writes, if it does.
pub(super) fn rotation(
    given: Attributes<'_>,
    compiler: &Compiler<'_>,
) -> Result<Option<UnitQuaternion<f64>>, Diagnostic> {
    let mut written = ROTATIONS.into_iter().filter(|name| given.text(name).is_some());
    let Some(name) = written.next() else { return Ok(None) };
    if let Some(second) = written.next() {
        let message = format!("<{}> has both `{name}` and `{second}`", given.0.name);
        return Err(given.0.fault(message, "write its rotation in one way"));
    }
    let numbers = |count| given.list(name, count, count);
    let unit = |vector: Vector3<f64>| UnitVector3::try_new(vector, SHORTEST);
    let direction = |numbers: &[f64]| unit(Vector3::from_column_slice(numbers));
    let turn = |axis, angle| UnitQuaternion::from_axis_angle(&axis, angle * compiler.angle_unit);
    let rotation = match name {
        "quat" => {
            let q = numbers(4)?;
            UnitQuaternion::try_new(Quaternion::new(q[0], q[1], q[2], q[3]), SHORTEST)
        }
        "axisangle" => {
            let values = numbers(4)?;
            direction(&values[..3]).map(|axis| turn(axis, values[3]))
        }
        "euler" => {
            let turns = compiler.euler_sequence.bytes().zip(numbers(3)?);
            Some(turns.fold(UnitQuaternion::identity(), |so_far, (letter, angle)| {
                let next =
                    turn(Vector3::ith_axis((letter.to_ascii_lowercase() - b'x').into()), angle);
                // A small letter is an axis that has turned along, and a capital a fixed one.
                if letter.is_ascii_lowercase() { so_far * next } else { next * so_far }
            }))
        }
        "xyaxes" => {
            let values = numbers(6)?;
            direction(&values[..3]).and_then(|x| {
                let z = unit(x.cross(&Vector3::from_column_slice(&values[3..])))?;
                Some(Rotation3::from_basis_unchecked(&[*x, z.cross(&x), *z]).into())
            })
        }
        _ => direction(&numbers(3)?).map(z_towards),
    };
    let fix = "it gives no rotation: no vector may be zero, nor two axes parallel";
    rotation.map(Some).ok_or_else(|| given.invalid(name, fix))
}

/// The least rotation that takes z to a direction. To -z it turns about x.
pub(super) fn z_towards(direction: UnitVector3<f64>) -> UnitQuaternion<f64> {
    let normal = Vector3::z().cross(&direction);
    let axis = UnitVector3::try_new(normal, 1e-10).unwrap_or(Vector3::x_axis());
    UnitQuaternion::from_axis_angle(&axis, normal.norm().atan2(direction.z))
}
