//! Each body's mass: from its `<inertial>` or its geoms, and then as the compiler's settings change
//! it.

use nalgebra::{Matrix3, Vector3};

use super::attributes::Attributes;
use super::choice::Choice;
use super::pose::{ROTATIONS, pose};
use super::scene::{Body, Scene};
use super::settings::Compiler;
use crate::diagnostic::quoted;
use crate::notes::Notes;
use crate::{Diagnostic, Inertial, MassProperties, PrincipalInertia};

/// One for each of the scene's bodies. `None` where it has no mass, or one that cannot matter.
pub(super) fn inertials(
    scene: &Scene<'_>,
    choice: &Choice,
    notes: &mut Notes,
) -> Result<Vec<Option<Inertial>>, Diagnostic> {
    let compiler = &scene.compiler;
    let mut inertials = vec![None];
    for (body, &taken) in scene.bodies.iter().zip(&choice.taken).skip(1) {
        let written = written(body, compiler)?;
        let derived = match compiler.inertia_from_geom.unwrap_or(written.is_none()) {
            true => of_geoms(body, compiler),
            false => Ok(None),
        };
        inertials.push(match derived {
            Ok(derived) => {
                derived.or(written).or(stand_in(body, compiler)?).map(|it| bounded(it, compiler))
            }
            Err(why) => {
                let what = format!("the mass of body {} {}", quoted(body.name), why.message);
                let with = |rest| Diagnostic { message: format!("{what}, {rest}"), ..why };
                if taken && body.moves {
                    return Err(with("which is not supported"));
                } else if compiler.total_mass > 0.0 {
                    return Err(with("and through `settotalmass` so does every other"));
                } else if taken {
                    notes
                        .warn(with("so it is left out. That matters only if the base is set free"));
                }
                None
            }
        });
    }
    let total: f64 = inertials.iter().flatten().map(|it| it.mass).sum();
    if compiler.total_mass > 0.0 {
        // As in MuJoCo, which so avoids a division by zero.
        let scale = compiler.total_mass / total.max(1e-15);
        for inertial in inertials.iter_mut().flatten() {
            inertial.mass *= scale;
            inertial.tensor *= scale;
        }
    }
    Ok(inertials)
}

fn written(body: &Body<'_>, compiler: &Compiler<'_>) -> Result<Option<Inertial>, Diagnostic> {
    let Some((element, body_from_frame)) = body.inertial else { return Ok(None) };
    let (given, mut mass) = (Attributes(element), 0.0);
    given.required("pos")?;
    given.required("mass")?;
    given.read_size("mass", &mut mass)?;
    let tensor = match given.array("fullinertia")? {
        Some([xx, yy, zz, xy, xz, yz]) => {
            let mut rivals = ROTATIONS.into_iter().chain(["diaginertia"]);
            if let Some(rival) = rivals.find(|name| given.text(name).is_some()) {
                let message = format!("<inertial> has both `fullinertia` and `{rival}`");
                return Err(element.fault(message, "write `fullinertia` alone, in the body's axes"));
            }
            Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz)
        }
        None => Matrix3::from_diagonal(&given.array("diaginertia")?.unwrap_or([0.0; 3]).into()),
    };
    Ok(Some(Inertial {
        mass,
        link_from_inertial: body_from_frame * pose(given, compiler)?,
        tensor,
    }))
}

fn of_geoms(body: &Body<'_>, compiler: &Compiler<'_>) -> Result<Option<Inertial>, Diagnostic> {
    let masses = body.geoms.iter().map(|geom| geom.mass(compiler));
    let masses: Vec<Option<MassProperties>> = masses.collect::<Result<_, _>>()?;
    let sum = masses.into_iter().flatten().reduce(|sum, next| sum.welded_to(&next));
    Ok(sum.map(Inertial::from))
}

/// What the bounds start from in a body without mass. MuJoCo places it at the body's `pos`, taken
/// in the body's own frame.
fn stand_in(body: &Body<'_>, compiler: &Compiler<'_>) -> Result<Option<Inertial>, Diagnostic> {
    let link_from_inertial = pose(Attributes(body.element), compiler)?;
    let nothing = Inertial { mass: 0.0, link_from_inertial, tensor: Matrix3::zeros() };
    Ok((compiler.least_mass + compiler.least_inertia > 0.0).then_some(nothing))
}

/// After `boundmass`, `boundinertia` and `balanceinertia`.
fn bounded(mut inertial: Inertial, compiler: &Compiler<'_>) -> Inertial {
    let Compiler { least_mass, least_inertia, balance_inertia, .. } = *compiler;
    inertial.mass = inertial.mass.max(least_mass);
    let principal = PrincipalInertia::of(&inertial.tensor);
    let mut moments = principal.moments;
    if least_inertia > 0.0 {
        moments = moments.map(|moment| moment.max(least_inertia));
    }
    let [a, b, c] = moments.into();
    if balance_inertia && (a + b < c || a + c < b || b + c < a) {
        moments = Vector3::repeat(moments.mean());
    }
    if moments != principal.moments {
        inertial.tensor = principal.tensor_with(&moments);
    }
    inertial
}
