//! Masses, centres and inertias.

use model::MassProperties;
use nalgebra::{Matrix3, Vector3};
use results::diff::{Place, Quantity, Value};

use super::{Findings, Measured};
use crate::pairing::Match;
use crate::tree::Node;

impl Findings<'_> {
    pub(super) fn body(&mut self, pair: &Match) {
        let nodes @ [a, b] = self.pairing.nodes(pair);
        let places = [0, 1].map(|side| self.place_of_body(side, nodes[side]));
        let is_base = pair.mount.is_none();
        let weighed = self.pairing.trees.each_ref().map(|tree| !is_base || tree.weighs_its_base());
        if weighed != [true; 2] {
            let stated = weighed.iter().position(|&it| it);
            return stated
                .into_iter()
                .for_each(|it| self.pass_over(Quantity::Mass, it, &places[it].name));
        }
        let (own, other) = (a.mass, b.mass.transformed(&pair.a_from_b));
        let (mass, length) = (own.mass.max(other.mass), a.length.max(b.length));
        let (carried, inertia) = self.carried(a, is_base);
        let masses = Measured::amounts(Quantity::Mass, [own.mass, other.mass], "kg", 1.0 / carried);
        let mut measured = vec![(masses, None)];
        if own.mass > 0.0 && other.mass > 0.0 {
            let apart = (own.center_of_mass - other.center_of_mass).norm();
            let centres = Measured {
                quantity: Quantity::CenterOfMass,
                aspect: None,
                values: [own, other].map(|it| vector(&it.center_of_mass)),
                unit: "m",
                relative: apart / length,
                weight: mass * apart / (carried * length),
            };
            let shares = [a.weightless / own.mass, b.weightless / other.mass];
            let weightless =
                Measured::amounts(Quantity::GravityCompensation, shares, "", mass / carried);
            measured.extend([(centres, Some(vector(&b.mass.center_of_mass))), (weightless, None)]);
        }
        measured.push((inertias([own, other], length, inertia), Some(tensor(&b.mass.inertia))));
        let joints = nodes.map(|node| (!is_base).then_some(&*node.joint.name));
        for (measured, as_written) in measured {
            if let Some(difference) = self.add(measured, joints, places.clone().map(Some)) {
                difference.set_b_as_written(as_written);
            }
        }
    }

    /// The mass and the inertia that a body's joint moves. For the base, those of the whole robot.
    fn carried(&self, node: &Node, is_base: bool) -> (f64, f64) {
        let (mass, inertia) = if is_base {
            let mass =
                self.robots()[0].mechanism.bodies().iter().map(|it| it.mass_properties.mass).sum();
            (mass, mass * node.length.powi(2))
        } else {
            let scale = &self.scales[node.index()];
            (
                scale.mass,
                if node.slides() { scale.mass * node.length.powi(2) } else { scale.inertia },
            )
        };
        (f64::max(mass, f64::MIN_POSITIVE), inertia.max(f64::MIN_POSITIVE))
    }

    /// Its first link that has mass, with the others that have.
    fn place_of_body(&self, side: usize, node: &Node) -> Place {
        let mechanism = &self.robots()[side].mechanism;
        let links = node.bodies.iter().flat_map(|&body| &mechanism.bodies()[body].links);
        let links = links.map(|&link| &mechanism.parts().links()[link]);
        let mut heavy = links.filter(|link| link.mass_properties().mass > 0.0);
        let first = heavy.next().unwrap_or(mechanism.naming_link(node.bodies[0]));
        let mut place = self.place(side, &first.name, &first.source);
        place.welded = heavy.map(|link| link.name.clone()).collect();
        place
    }
}

fn inertias(bodies @ [own, other]: [MassProperties; 2], length: f64, carried: f64) -> Measured {
    let apart = (own.inertia - other.inertia).norm();
    // Lumping point masses leaves round-off, which is no inertia to judge by.
    let least = 1e-9 * own.mass.max(other.mass) * length * length;
    let size = own.inertia.norm().max(other.inertia.norm()).max(least);
    Measured {
        quantity: Quantity::Inertia,
        aspect: None,
        values: bodies.map(|it| tensor(&it.inertia)),
        unit: "kg·m²",
        relative: if apart == 0.0 { 0.0 } else { apart / size },
        weight: apart / carried,
    }
}

pub(super) fn vector(vector: &Vector3<f64>) -> Value {
    Value::Numbers(vector.iter().map(|it| it + 0.0).collect())
}

fn tensor(inertia: &Matrix3<f64>) -> Value {
    Value::Numbers(
        [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)].map(|at| inertia[at] + 0.0).into(),
    )
}
