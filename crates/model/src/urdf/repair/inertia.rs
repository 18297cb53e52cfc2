//! Inertias from shapes, as uniform solids of the declared mass.

use std::collections::HashMap;

use nalgebra::{Matrix3, Vector3};

use crate::diagnostic::{listed, quoted};
use crate::lint::{Form, Meshes, centre_fault, inertia_fault, size_fault};
use crate::numbers::spell;
use crate::xml::Element;
use crate::{Diagnostic, RobotFile, did_you_mean};

/// The links that get the inertia of their shapes, at their declared mass.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum InertiaFromShape {
    /// No link.
    #[default]
    None,
    /// Each whose inertia or centre of mass linting doubts.
    Doubted,
    /// Those of these names.
    Links(Vec<String>),
}

/// What a link's `<inertial>` is to say instead.
pub(super) struct NewInertial {
    /// In the link's frame, if the declared one is outside the shape.
    centre: Option<Vector3<f64>>,
    /// In the declared inertial frame.
    tensor: Matrix3<f64>,
}

/// By link, and the doubted ones that no shape can replace.
pub(super) fn from_shapes(
    robot: &RobotFile,
    choice: &InertiaFromShape,
) -> Result<(HashMap<String, NewInertial>, Vec<Diagnostic>), Diagnostic> {
    let (mechanism, links) = (&robot.mechanism, robot.mechanism.parts().links());
    let names = || links.iter().map(|link| &*link.name);
    let named = match choice {
        InertiaFromShape::None => return Ok(Default::default()),
        InertiaFromShape::Doubted => None,
        InertiaFromShape::Links(named) => Some(named),
    };
    if let Some(unknown) = named.into_iter().flatten().find(|it| names().all(|name| name != *it)) {
        let fix = format!("{}the links are {}", did_you_mean(unknown, names()), listed(names()));
        return Err(Diagnostic::new(format!("there is no link {}", quoted(unknown)), fix)
            .in_file(&robot.path));
    }
    let (mut meshes, mut inertials, mut left) = (Meshes::of(robot), HashMap::new(), Vec::new());
    for (index, link) in links.iter().enumerate() {
        let form = Form::of(mechanism, index, &mut meshes);
        let is_outside = form.as_ref().is_some_and(|form| centre_fault(link, form).is_some());
        let is_doubted = || {
            is_outside
                || link.inertial.is_some_and(|it| it.mass > 0.0 && it.tensor == Matrix3::zeros())
                || robot.doubt_about_inertia(link).is_some()
                || inertia_fault(mechanism, index, form.as_ref()).is_some()
        };
        if !named.map_or_else(is_doubted, |named| named.contains(&link.name)) {
            continue;
        }
        let trusted = form.filter(|form| size_fault(link, form).is_none());
        let Some((inertial, solid)) = link.inertial.zip(trusted.and_then(|form| form.solid)) else {
            let message = format!(
                "link {} keeps its inertia: it needs a mass, and closed shapes of a size that fits it",
                quoted(&link.name)
            );
            left.push(link.source.fault(message, "mend what `harness lint` says of it first"));
            continue;
        };
        let tensor = solid
            .scaled(inertial.mass / solid.mass)
            .transformed(&inertial.link_from_inertial.inverse())
            .inertia;
        let centre = is_outside.then_some(solid.center_of_mass);
        inertials.insert(link.name.clone(), NewInertial { centre, tensor });
    }
    match left.first().filter(|_| named.is_some()) {
        Some(fault) => Err(fault.clone()),
        None => Ok((inertials, left)),
    }
}

impl NewInertial {
    pub(super) fn write_into(&self, inertial: &mut Element) {
        let six_digits = |value: f64| format!("{value:.5e}").parse().unwrap_or(value);
        if let Some(centre) = self.centre {
            let metres = centre.map(|it| (it * 1e7).round() / 1e7 + 0.0);
            inertial.child_or_new("origin").set("xyz", spell(metres.as_slice()));
        }
        let names = [("ixx", 0), ("ixy", 1), ("ixz", 2), ("iyy", 4), ("iyz", 5), ("izz", 8)];
        for (name, index) in names {
            let is_noise = self.tensor[index].abs() < 1e-9 * self.tensor.trace();
            let value = if is_noise { 0.0 } else { six_digits(self.tensor[index]) };
            inertial.child_or_new("inertia").set(name, spell(&[value]));
        }
    }
}
