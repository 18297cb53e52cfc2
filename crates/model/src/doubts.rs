//! What is doubtful in a robot that has been read.

use std::collections::HashSet;

use nalgebra::Matrix3;

use crate::PrincipalInertia;
use crate::diagnostic::quoted;
use crate::mechanism::{Builder, Declaration, Declared};
use crate::notes::Notes;
use crate::robot_file::mimic_note;

/// A tensor may miss being possible by this share of its largest moment, for having been rounded.
const ROUNDING: f64 = 1e-4;

pub(crate) fn raise(parts: &Builder, notes: &mut Notes) {
    for link in parts.links() {
        let Some(why) = link.inertial.and_then(|inertial| impossibility(&inertial.tensor)) else {
            continue;
        };
        let message = format!(
            "no body has the inertia of link {}: {why}. It is used as written, \
             but engines refuse it, zero it or change it",
            quoted(&link.name)
        );
        let fix = "compute it again about the centre of mass, in kg·m²";
        notes.warn(link.source.fault(message, fix));
    }
    let names: HashSet<&str> = parts.joints().iter().map(|joint| joint.name.as_str()).collect();
    for Declaration { declared, part, source } in &parts.declarations {
        if let Declared::Mimic { leader, .. } = declared
            && !names.contains(leader.as_str())
        {
            let mimics =
                format!("joint {} mimics {}", quoted(&parts.joints()[*part].name), quoted(leader));
            notes.warn(
                source.fault(format!("{mimics}, but there is no such joint"), "correct the name"),
            );
        }
    }
    mimic_note(parts).into_iter().for_each(|note| notes.warn(note));
}

/// Why no body has this tensor, if none has.
pub(crate) fn impossibility(tensor: &Matrix3<f64>) -> Option<String> {
    let mut moments: [f64; 3] = PrincipalInertia::of(tensor).moments.into();
    moments.sort_by(f64::total_cmp);
    let [least, middle, most] = moments;
    let slack = ROUNDING * most.abs();
    let moments = format!("{least:.3e}, {middle:.3e} and {most:.3e}");
    if least < -slack || tensor.diagonal().min() < 0.0 {
        Some(format!("one of its principal moments, {moments}, is negative"))
    } else if least + middle < most - slack {
        Some(format!("its principal moments, {moments}, break the triangle inequality"))
    } else {
        None
    }
}
