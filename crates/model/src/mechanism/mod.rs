//! The machine that is simulated, in no file format's terms.

mod actuator;
mod builder;
mod declaration;
mod enforce;
mod feature;
mod parts;

use std::sync::Arc;

use nalgebra::Isometry3;

pub use actuator::Actuator;
pub(crate) use actuator::Command;
pub use builder::Builder;
pub use declaration::{Declaration, Declared};
pub use feature::Feature;
pub use parts::{Coupling, Joint, JointType, Link, Motion, Source};

use crate::{Coordinates, Input, MassProperties, State, Targets};

/// Links that are welded together, and so move as one. Its frame is that of the first.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// The name of its first link that the file declares, or else of its first.
    pub name: String,
    /// Of all its links together.
    pub mass_properties: MassProperties,
    /// The part of that mass whose weight is taken away.
    pub weightless: MassProperties,
    /// Its links' indices in [`Builder::links`].
    pub links: Vec<usize>,
}

impl Body {
    /// The share of its weight that is taken away. `None` if its links differ in that, so that it
    /// is not taken at the centre of mass.
    pub fn gravity_compensation(&self) -> Option<f64> {
        let (all, part) = (&self.mass_properties, &self.weightless);
        let centred = (part.center_of_mass - all.center_of_mass).norm() < 1e-12;
        if part.mass == 0.0 { Some(0.0) } else { centred.then(|| part.mass / all.mass) }
    }
}

/// A tree of bodies on joints that move. It is made by [`Builder::build`], and cheap to clone.
///
/// `bodies()[0]` is the base, and `joints()[i]` moves `bodies()[i + 1]`.
#[derive(Debug, Clone, PartialEq)]
pub struct Mechanism(Arc<Lumped>);

#[derive(Debug, PartialEq)]
struct Lumped {
    parts: Builder,
    bodies: Vec<Body>,
    joints: Vec<Joint>,
    actuators: Vec<Actuator>,
    placements: Vec<(usize, Isometry3<f64>)>,
}

impl Builder {
    /// Lumps the links that are welded together.
    ///
    /// # Panics
    /// If a joint's parent does not come before its child, couplings form a cycle, or a coupling
    /// or an actuator names a weld.
    pub fn build(self) -> Mechanism {
        let (mut bodies, mut joints) = (Vec::<Body>::new(), Vec::new());
        let mut placements: Vec<(usize, Isometry3<f64>)> = Vec::with_capacity(self.links().len());
        for (index, link) in self.links().iter().enumerate() {
            let (mut body, mut body_from_link) = (bodies.len(), Isometry3::identity());
            if let Some(joint) = index.checked_sub(1).map(|joint| &self.joints()[joint]) {
                let (parent, body_from_parent) = placements[joint.parent];
                let parent_from_joint = body_from_parent * joint.parent_from_joint;
                if joint.moves() {
                    joints.push(Joint { parent, parent_from_joint, ..joint.clone() });
                } else {
                    (body, body_from_link) = (parent, parent_from_joint);
                }
            }
            if body == bodies.len() {
                let [mass_properties, weightless] = [MassProperties::default(); 2];
                bodies.push(Body {
                    name: link.name.clone(),
                    mass_properties,
                    weightless,
                    links: Vec::new(),
                });
            }
            let Body { name, mass_properties, weightless, links } = &mut bodies[body];
            if !link.implied && links.iter().all(|&earlier| self.links()[earlier].implied) {
                name.clone_from(&link.name);
            }
            links.push(index);
            if link.inertial.is_some() {
                let added = link.mass_properties().transformed(&body_from_link);
                *mass_properties = mass_properties.welded_to(&added);
                if link.gravity_compensation != 0.0 {
                    let mass = added.mass * link.gravity_compensation;
                    *weightless = weightless.welded_to(&MassProperties { mass, ..added });
                }
            }
            placements.push((body, body_from_link));
        }
        for coupling in joints.iter_mut().filter_map(|joint| joint.coupling.as_mut()) {
            *coupling = self.to_first_leader(*coupling);
            assert!(self.joints()[coupling.leader].moves(), "a weld leads a joint");
            coupling.leader = placements[coupling.leader + 1].0 - 1;
        }
        let mut actuators = self.actuators.clone();
        for (joint, _) in actuators.iter_mut().flat_map(|actuator| &mut actuator.gears) {
            assert!(self.joints()[*joint].moves(), "an actuator is on a weld");
            *joint = placements[*joint + 1].0 - 1;
        }
        Mechanism(Arc::new(Lumped { parts: self, bodies, joints, actuators, placements }))
    }

    /// The same coupling, to the joint at the head of its chain of leaders.
    fn to_first_leader(&self, mut coupling: Coupling) -> Coupling {
        for _ in self.joints() {
            let Some(next) = self.joints()[coupling.leader].coupling else { return coupling };
            let Coupling { multiplier, offset, .. } = coupling;
            coupling = Coupling::new(
                next.leader,
                multiplier * next.multiplier,
                multiplier * next.offset + offset,
            );
        }
        panic!("couplings form a cycle");
    }
}

impl Mechanism {
    /// The links and joints that it was built from.
    pub fn parts(&self) -> &Builder {
        &self.0.parts
    }

    /// The same mechanism after an edit of its parts.
    #[must_use]
    pub fn edited(&self, edit: impl FnOnce(&mut Builder)) -> Self {
        let mut parts = self.parts().clone();
        edit(&mut parts);
        parts.build()
    }

    /// A parent comes before its children.
    #[inline]
    pub fn bodies(&self) -> &[Body] {
        &self.0.bodies
    }

    /// The joints that move, in the order of states and efforts.
    #[inline]
    pub fn joints(&self) -> &[Joint] {
        &self.0.joints
    }

    /// In the order of the file, which is that of the controls.
    #[inline]
    pub fn actuators(&self) -> &[Actuator] {
        &self.0.actuators
    }

    /// At rest in the pose that the file draws.
    pub fn initial_state(&self) -> State {
        let (mut state, root) = (self.coordinates().zero_state(), self.parts().world_from_root);
        state.positions = self.joints().iter().map(|joint| joint.initial_position).collect();
        if let Some(base) = &mut state.base {
            (base.position, base.orientation) = (root.translation.vector, root.rotation);
        }
        self.couple(&mut state);
        state
    }

    /// Whether [`Targets`] act on it.
    pub fn takes_targets(&self) -> bool {
        self.has(Feature::Servos) || self.has(Feature::GeneralActuators)
    }

    /// A link's body, and its pose in that body.
    pub fn placement(&self, link: usize) -> &(usize, Isometry3<f64>) {
        &self.0.placements[link]
    }

    /// The link that gives a body its frame.
    pub fn first_link(&self, body: usize) -> &Link {
        &self.parts().links()[self.bodies()[body].links[0]]
    }

    /// The link that gives a body its name.
    pub fn naming_link(&self, body: usize) -> &Link {
        let mut links = self.bodies()[body].links.iter().map(|&link| &self.parts().links()[link]);
        links.find(|link| !link.implied).unwrap_or(self.first_link(body))
    }

    /// The joints that carry a body, from its own towards the base.
    pub fn carriers(&self, body: usize) -> impl Iterator<Item = usize> {
        let next = |&joint: &usize| self.joints()[joint].parent.checked_sub(1);
        std::iter::successors(body.checked_sub(1), next)
    }

    /// The layout of its states.
    #[inline]
    pub fn coordinates(&self) -> Coordinates {
        Coordinates { floating_base: self.parts().floating_base, joints: self.joints().len() }
    }

    /// What each degree of freedom does.
    pub fn motions(&self) -> impl Iterator<Item = Motion> {
        let floats = self.parts().floating_base;
        let base = [[Motion::Slide; 3], [Motion::Turn; 3]].into_iter().flatten();
        base.filter(move |_| floats).chain(self.joints().iter().map(Joint::motion))
    }

    /// What an engine must have in order to simulate it.
    pub fn features(&self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(|&feature| self.has(feature))
    }

    /// Whether it needs a feature.
    pub fn has(&self, feature: Feature) -> bool {
        let moving = &self.bodies()[usize::from(!self.parts().floating_base)..];
        match feature {
            Feature::GravityCompensation => moving.iter().any(|body| body.weightless.mass != 0.0),
            Feature::GeneralActuators => self.general_actuators().next().is_some(),
            _ => self.joints().iter().any(|joint| feature.is_on(joint)),
        }
    }

    /// Each joint that follows another, with its coupling.
    #[inline]
    pub fn followers(&self) -> impl Iterator<Item = (usize, Coupling)> {
        self.joints().iter().enumerate().filter_map(|(index, joint)| Some((index, joint.coupling?)))
    }

    /// Gives each follower the position and the velocity that follow from its leader's.
    pub fn couple(&self, state: &mut State) {
        for (follower, Coupling { leader, multiplier, offset }) in self.followers() {
            state.positions[follower] = multiplier * state.positions[leader] + offset;
            state.velocities[follower] = multiplier * state.velocities[leader];
        }
    }

    /// What a joint's effort and its servo ask for together, before the clamp.
    #[inline]
    pub fn demand(&self, joint: usize, state: &State, input: &Input, targets: &Targets) -> f64 {
        let Joint { kp, kd, .. } = self.joints()[joint];
        if kp == 0.0 && kd == 0.0 {
            return input.efforts[joint];
        }
        input.efforts[joint]
            + kp * (targets.positions[joint] - state.positions[joint])
            + kd * (targets.velocities[joint] - state.velocities[joint])
    }

    /// Each body's pose in the world.
    pub fn poses(&self, state: &State) -> Vec<Isometry3<f64>> {
        let mut poses = vec![state.base.unwrap_or_default().world_from_base()];
        for (joint, &position) in self.joints().iter().zip(&state.positions) {
            poses.push(poses[joint.parent] * joint.parent_from_child(position));
        }
        poses
    }
}
