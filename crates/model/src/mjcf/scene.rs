//! The file's bodies in MuJoCo's order, with their classes and frames resolved.

use nalgebra::Isometry3;

use super::attributes::{Attributes, BOOLEAN};
use super::defaults::{Defaults, MAIN};
use super::geom::Geom;
use super::joint::{BodyJoint, JointSpec, Kind};
use super::names::WORLD;
use super::pose::pose;
use super::schema::generated;
use super::settings::{Compiler, Options};
use crate::Diagnostic;
use crate::limits::MAX_LINKS;
use crate::xml::Element;

/// The most degrees of freedom that MuJoCo allows one body.
const MOST_JOINTS: usize = 6;

pub(super) struct Body<'a> {
    /// For the world, the file's root.
    pub element: &'a Element,
    pub name: &'a str,
    pub parent: usize,
    /// The child of the world that it hangs from, or that it is.
    pub tree: usize,
    /// With every joint at its `ref`.
    pub parent_from_body: Isometry3<f64>,
    /// Whether a joint stands between it and the world.
    pub moves: bool,
    pub joints: Vec<BodyJoint<'a>>,
    pub geoms: Vec<Geom<'a>>,
    /// With the pose in the body of the frame that holds it.
    pub inertial: Option<(&'a Element, Isometry3<f64>)>,
    /// The names of its sites and geoms, each with its kind.
    pub marks: Vec<(&'a str, &'a str)>,
}

impl<'a> Body<'a> {
    fn new(element: &'a Element, name: &'a str) -> Self {
        let (parent, tree, parent_from_body, moves, joints, geoms, inertial, marks) =
            Default::default();
        Self {
            element,
            name,
            parent,
            tree,
            parent_from_body,
            moves,
            joints,
            geoms,
            inertial,
            marks,
        }
    }

    pub(super) fn is_free(&self) -> bool {
        self.parent == 0 && matches!(&self.joints[..], [joint] if joint.spec.kind == Kind::Free)
    }
}

pub(super) struct Scene<'a> {
    pub root: &'a Element,
    pub compiler: Compiler<'a>,
    pub options: Options,
    pub defaults: Defaults<'a>,
    /// The world, and then depth first.
    pub bodies: Vec<Body<'a>>,
}

/// Where an element stands: in which frame of its body, and under which class.
#[derive(Clone, Copy)]
struct Place<'a> {
    body: usize,
    body_from_frame: Isometry3<f64>,
    class: &'a str,
}

impl<'a> Scene<'a> {
    pub(super) fn read(root: &'a Element) -> Result<Self, Diagnostic> {
        let (compiler, options) = (Compiler::read(root)?, Options::read(root)?);
        let defaults = Defaults::read(root, &compiler)?;
        let mut scene = Self { root, compiler, options, defaults, bodies: Vec::new() };
        scene.bodies.push(Body::new(root, WORLD));
        let world = Place { body: 0, body_from_frame: Isometry3::identity(), class: MAIN };
        let members = root.children_named("worldbody").flat_map(|it| &it.children);
        let mut pending: Vec<_> = members.map(|member| (member, world)).collect();
        pending.reverse();
        while let Some((element, place)) = pending.pop() {
            if let Some(inside) = scene.add(element, place)? {
                pending.extend(element.children.iter().rev().map(|child| (child, inside)));
            }
        }
        for index in 1..scene.bodies.len() {
            let Body { parent, ref joints, .. } = scene.bodies[index];
            scene.bodies[index].moves = !joints.is_empty() || scene.bodies[parent].moves;
        }
        Ok(scene)
    }

    /// Gives the place of the element's children, if they are members of a body too.
    fn add(
        &mut self,
        element: &'a Element,
        at: Place<'a>,
    ) -> Result<Option<Place<'a>>, Diagnostic> {
        let (given, tag) = (Attributes(element), element.name.as_str());
        let Place { body_from_frame, class, .. } = at;
        let body = &mut self.bodies[at.body];
        match tag {
            "body" | "frame" => return self.open(element, at).map(Some),
            "joint" | "freejoint" | "inertial" if at.body == 0 => {
                let message = format!("the world cannot have a <{tag}>");
                return Err(element.fault(message, "put it inside a <body>"));
            }
            "joint" | "freejoint" if body.joints.len() == MOST_JOINTS => {
                let message = format!("a body cannot have more than {MOST_JOINTS} joints");
                return Err(element.fault(message, "put a body between them"));
            }
            "joint" => {
                let mut spec = self.defaults.of(element, class)?.joint.clone();
                spec.read(given)?;
                body.joints.push(BodyJoint { element, spec, body_from_frame });
            }
            "freejoint" => {
                body.joints.push(BodyJoint { element, spec: JointSpec::free(), body_from_frame });
            }
            "inertial" if body.inertial.is_some() => {
                return Err(element.fault("this body has two <inertial>", "keep one"));
            }
            "inertial" => body.inertial = Some((element, body_from_frame)),
            "geom" => {
                let mut spec = self.defaults.of(element, class)?.geom.clone();
                spec.read(given, &self.compiler)?;
                body.geoms.push(spec.place(element, &body_from_frame)?);
            }
            "replicate" => {
                let massless = |it: &Element| match it.name.as_str() {
                    "geom" => at.body == 0,
                    tag => matches!(tag, "replicate" | "frame" | "site" | "camera" | "light"),
                };
                if !element.descendants().all(massless) {
                    return Err(generated(element));
                }
            }
            _ => {}
        }
        body.marks.extend(given.text("name").map(|name| (tag, name)));
        Ok(None)
    }

    fn open(&mut self, element: &'a Element, at: Place<'a>) -> Result<Place<'a>, Diagnostic> {
        let given = Attributes(element);
        let class = self.defaults.name_in(element, "childclass", at.class)?;
        let pose = at.body_from_frame * pose(given, &self.compiler)?;
        if element.name == "frame" {
            return Ok(Place { body_from_frame: pose, class, ..at });
        }
        // A mocap body stays where it is until a program moves it, like any body without joints.
        given.read_word("mocap", BOOLEAN, &mut false)?;
        let index = self.bodies.len();
        if index == MAX_LINKS {
            let message = format!("the file passes the limit of {MAX_LINKS} bodies");
            return Err(element.fault(message, "name a file that holds one robot"));
        }
        let tree = if at.body == 0 { index } else { self.bodies[at.body].tree };
        let body = Body::new(element, element.get("name").unwrap_or_default());
        self.bodies.push(Body { parent: at.body, tree, parent_from_body: pose, ..body });
        Ok(Place { body: index, body_from_frame: Isometry3::identity(), class })
    }
}
