//! From the chosen bodies to links and joints.

use std::collections::HashMap;

use nalgebra::{Isometry3, Translation3, Vector3};

use super::attributes::{Attributes, OR_AUTO};
use super::choice::Choice;
use super::joint::BodyJoint;
use super::meshes::Meshes;
use super::names::unknown;
use super::scene::{Body, Scene};
use super::settings::Flag;
use crate::mechanism::{Builder, Joint, JointType, Link};
use crate::xml::Element;
use crate::{Diagnostic, Inertial};

/// What a name of the file stands for.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    /// A hinge or a slide, with its index among the parts.
    Joint(usize, &'a BodyJoint<'a>),
    /// Anything else that moves with the robot.
    Moving,
    /// What stands still, or belongs to a tree that was not chosen.
    Apart,
}

/// The robot as far as it is built, and the way from the file's names into it.
pub(super) struct Robot<'a> {
    pub scene: &'a Scene<'a>,
    pub parts: Builder,
    named: HashMap<(&'a str, &'a str), Part<'a>>,
}

impl<'a> Robot<'a> {
    pub(super) fn assemble(
        name: &str,
        scene: &'a Scene<'a>,
        choice: &Choice,
        inertials: &[Option<Inertial>],
        meshes: &Meshes<'_>,
    ) -> Result<Self, Diagnostic> {
        let link = |index: usize| link(scene, &scene.bodies[index], inertials[index], meshes);
        let parts = Builder::new(name, link(choice.root)?);
        let mut robot = Self { scene, parts, named: HashMap::new() };
        let mut links = vec![0; scene.bodies.len()];
        for (index, body) in scene.bodies.iter().enumerate() {
            let taken = choice.taken[index];
            let part = if taken && body.moves { Part::Moving } else { Part::Apart };
            let names = body.marks.iter().copied().chain([("body", body.name)]);
            let joints = body.joints.iter().map(|joint| ("joint", joint.name()));
            robot.named.extend(names.chain(joints).map(|name| (name, part)));
            if taken && body.is_free() {
                robot.set_free(index)?;
            } else if taken && index > 0 {
                links[index] = robot.attach(body, links[body.parent], link(index)?)?;
            }
        }
        robot.check_compensation(choice)?;
        Ok(robot)
    }

    /// The body, joint, site or geom that an attribute names, if it is given.
    pub(super) fn find(
        &self,
        element: &'a Element,
        attribute: &str,
        kind: &'a str,
    ) -> Result<Option<Part<'a>>, Diagnostic> {
        let Some(name) = Attributes(element).text(attribute) else { return Ok(None) };
        let known = self.named.keys().filter(|key| key.0 == kind).map(|key| key.1);
        let found = self.named.get(&(kind, name)).copied();
        found.map(Some).ok_or_else(|| unknown(element, kind, name, known))
    }

    /// Whether any of these attributes names something that moves with the robot.
    pub(super) fn touches(
        &self,
        element: &'a Element,
        attributes: &[(&str, &'a str)],
    ) -> Result<bool, Diagnostic> {
        attributes.iter().try_fold(false, |touches, &(attribute, kind)| {
            let found = self.find(element, attribute, kind)?;
            Ok(touches || found.is_some_and(|part| !matches!(part, Part::Apart)))
        })
    }

    /// The hinges and slides, each with its index among the parts.
    pub(super) fn joints(&self) -> Vec<(usize, &'a BodyJoint<'a>)> {
        let written = self.scene.bodies.iter().flat_map(|body| &body.joints);
        let indexed = |joint: &'a BodyJoint<'a>| match self.named[&("joint", joint.name())] {
            Part::Joint(index, _) => Some((index, joint)),
            _ => None,
        };
        written.filter_map(indexed).collect()
    }

    fn set_free(&mut self, index: usize) -> Result<(), Diagnostic> {
        let Scene { bodies, options, compiler, .. } = self.scene;
        let (body, joint) = (&bodies[index], &bodies[index].joints[0]);
        joint.check_free(options)?;
        let mut align = None;
        Attributes(joint.element).read_word("align", OR_AUTO, &mut align)?;
        let is_leaf = bodies.get(index + 1).is_none_or(|next| next.parent != index);
        let inertial = self.parts.links()[0].inertial;
        let is_aligned = inertial.is_none_or(|it| {
            it.link_from_inertial == Isometry3::identity()
                && it.tensor == nalgebra::Matrix3::from_diagonal(&it.tensor.diagonal())
        });
        if is_leaf && align.unwrap_or(compiler.align_free) && !is_aligned {
            let what = "moves its body's frame to the principal axes (`align` or `alignfree`)";
            return Err(joint.unsupported(what, "write <freejoint align=\"false\"/>"));
        }
        self.parts.floating_base = true;
        self.parts.world_from_root = body.parent_from_body;
        Ok(())
    }

    /// Hangs a body from a link, with an implied link between each two of its joints.
    fn attach(
        &mut self,
        body: &'a Body<'a>,
        parent: usize,
        link: Link,
    ) -> Result<usize, Diagnostic> {
        let Scene { compiler, options, .. } = self.scene;
        let (mut parent, mut parent_from_body) = (parent, body.parent_from_body);
        for (count, written) in (1..).zip(&body.joints) {
            let mut joint = written.compile(parent, compiler, options)?;
            let body_from_anchor = Translation3::from(written.anchor());
            joint.parent_from_joint = parent_from_body * body_from_anchor * joint.parent_from_joint;
            parent_from_body = body_from_anchor.inverse().into();
            let part = Part::Joint(self.parts.joints().len(), written);
            self.named.insert(("joint", written.name()), part);
            if count == body.joints.len() {
                return Ok(self.parts.attach_offset(joint, parent_from_body, link));
            }
            let carrier = Link::implied_by(&joint);
            parent = self.parts.attach(joint, carrier);
        }
        let name = format!("{} weld", body.name);
        let weld = Joint::new(&name, JointType::Fixed, parent, Vector3::z_axis());
        let source = body.element.source();
        Ok(self.parts.attach(Joint { parent_from_joint: parent_from_body, source, ..weld }, link))
    }

    /// `actuatorgravcomp` only moves a force from one sum to another, unless that sum is clamped
    /// or off.
    fn check_compensation(&self, choice: &Choice) -> Result<(), Diagnostic> {
        let (links, joints) = (self.parts.links(), self.parts.joints());
        let mut compensated: Vec<_> =
            links.iter().map(|it| it.gravity_compensation != 0.0).collect();
        for (index, joint) in joints.iter().enumerate().rev() {
            compensated[joint.parent] |= compensated[index + 1];
        }
        let actuates = self.scene.options.has(Flag::Actuation)
            && self.scene.root.children_named("actuator").any(|it| !it.children.is_empty());
        let free = self.scene.bodies[choice.root].joints.iter().map(|joint| (joint, 0, false));
        let hinged = (self.joints().into_iter())
            .map(|(index, joint)| (joint, index + 1, joints[index].actuator_range.is_some()));
        let altered = free.chain(hinged).find(|&(joint, link, clamped)| {
            joint.spec.actuators_carry_weight && compensated[link] && (clamped || !actuates)
        });
        altered.map_or(Ok(()), |(joint, ..)| {
            let what = "has `actuatorgravcomp` while its actuators are clamped, absent or off";
            Err(joint.unsupported(what, "remove `actuatorgravcomp`"))
        })
    }
}

fn link(
    scene: &Scene<'_>,
    body: &Body<'_>,
    inertial: Option<Inertial>,
    meshes: &Meshes<'_>,
) -> Result<Link, Diagnostic> {
    let given = Attributes(body.element);
    if given.text("sleep") == Some("init") {
        return Err(given.unsupported("body", "starts asleep", "remove `sleep`"));
    }
    let compensation = given.number("gravcomp")?.unwrap_or(0.0);
    Ok(Link {
        shapes: body.geoms.iter().filter_map(|geom| geom.shape(meshes)).collect(),
        gravity_compensation: scene.options.gated(Flag::GravityCompensation, compensation),
        source: body.element.source(),
        ..Link::new(body.name, inertial)
    })
}
