//! Tendons. One that gives no force of its own is only a length, for an actuator to pull on.

use std::collections::{BTreeMap, HashMap};

use super::attributes::{Attributes, Range};
use super::defaults::MAIN;
use super::names::unknown;
use super::robot::{Part, Robot};
use super::settings::Flag;
use crate::Diagnostic;
use crate::notes::Notes;
use crate::xml::Element;

/// The attributes of a tendon.
#[derive(Clone)]
pub(super) struct TendonSpec {
    pub range: Range,
    pub actuator_range: Range,
    stiffness: [f64; 3],
    damping: [f64; 3],
    friction: f64,
    armature: f64,
}

impl Default for TendonSpec {
    fn default() -> Self {
        let (range, actuator_range) = (Range::new(""), Range::new("actuatorfrc"));
        let (stiffness, damping, friction, armature) = Default::default();
        Self { range, actuator_range, stiffness, damping, friction, armature }
    }
}

impl TendonSpec {
    pub(super) fn read(&mut self, given: Attributes<'_>) -> Result<(), Diagnostic> {
        self.range.read(given)?;
        self.actuator_range.read(given)?;
        given.read_first("stiffness", &mut self.stiffness)?;
        given.read_first("damping", &mut self.damping)?;
        given.read("frictionloss", &mut self.friction)?;
        given.read("armature", &mut self.armature)
    }
}

pub(super) enum Route {
    /// Its length is the sum of each coefficient times a joint's position.
    Fixed(Vec<(usize, f64)>),
    Spatial,
    /// It does not touch the robot.
    Apart,
}

pub(super) struct Tendon<'a> {
    pub element: &'a Element,
    pub spec: TendonSpec,
    pub route: Route,
}

pub(super) struct Tendons<'a>(HashMap<&'a str, Tendon<'a>>);

impl<'a> Tendons<'a> {
    pub(super) fn read(robot: &Robot<'a>, notes: &mut Notes) -> Result<Self, Diagnostic> {
        let mut tendons = HashMap::new();
        for element in robot.scene.root.children_named("tendon").flat_map(|it| &it.children) {
            let given = Attributes(element);
            let mut spec = robot.scene.defaults.of(element, MAIN)?.tendon.clone();
            spec.read(given)?;
            let tendon = Tendon { element, spec, route: route(element, robot)? };
            tendon.check_forces(robot, notes)?;
            if given.text("name").and_then(|name| tendons.insert(name, tendon)).is_some() {
                return Err(given.invalid("name", "give each tendon a name of its own"));
            }
        }
        Ok(Self(tendons))
    }

    /// The tendon that an attribute names, if it is given.
    pub(super) fn find(
        &self,
        element: &Element,
        attribute: &str,
    ) -> Result<Option<&Tendon<'a>>, Diagnostic> {
        let Some(name) = Attributes(element).text(attribute) else { return Ok(None) };
        let missing = || unknown(element, "tendon", name, self.0.keys().copied());
        self.0.get(name).map(Some).ok_or_else(missing)
    }
}

impl Tendon<'_> {
    fn check_forces(&self, robot: &Robot<'_>, notes: &mut Notes) -> Result<(), Diagnostic> {
        if matches!(self.route, Route::Apart) {
            return Ok(());
        }
        let (spec, options, given) = (&self.spec, &robot.scene.options, Attributes(self.element));
        let range = spec.range.in_force(self.element, robot.scene.compiler.autolimits)?;
        let limited = options.has(Flag::Limit) && range.is_some();
        let is_spatial = matches!(self.route, Route::Spatial);
        let forces = [
            ("stiffness", options.has(Flag::Spring) && spec.stiffness != [0.0; 3]),
            ("damping", options.has(Flag::Damper) && spec.damping != [0.0; 3]),
            ("frictionloss", options.has(Flag::Friction) && spec.friction != 0.0),
            ("armature", spec.armature != 0.0),
            ("range", limited && is_spatial),
        ];
        if let Some((name, _)) = forces.iter().find(|force| force.1) {
            let kind = if is_spatial { "spatial tendon" } else { "tendon" };
            let fix = "remove that from the tendon, or from its class, in a copy of the file";
            return Err(given.unsupported(kind, &format!("pulls through its `{name}`"), fix));
        }
        if limited {
            notes.warn(self.element.fault(
                format!("the `range` of {} is left out, as a joint's is", given.label("tendon")),
                "keep the motion inside it, if the result is to hold for the robot with its stops",
            ));
        }
        Ok(())
    }
}

fn route<'a>(tendon: &'a Element, robot: &Robot<'a>) -> Result<Route, Diagnostic> {
    if tendon.name == "spatial" {
        let mut points = tendon.children.iter();
        let touches = points.try_fold(false, |touches, point| {
            Ok(robot.touches(point, &[("site", "site"), ("geom", "geom")])? || touches)
        });
        return touches.map(|touches| if touches { Route::Spatial } else { Route::Apart });
    }
    let (mut coefficients, mut leaves) = (BTreeMap::new(), false);
    for term in &tendon.children {
        let given = Attributes(term);
        given.required("joint")?;
        given.required("coef")?;
        let coefficient = given.number("coef")?.unwrap_or_default();
        match robot.find(term, "joint", "joint")? {
            Some(Part::Joint(index, _)) => *coefficients.entry(index).or_default() += coefficient,
            Some(Part::Moving) => return Err(given.invalid("joint", "name a hinge or a slide")),
            _ => leaves = true,
        }
    }
    match (coefficients.is_empty(), leaves) {
        (true, _) => Ok(Route::Apart),
        (false, false) => Ok(Route::Fixed(coefficients.into_iter().collect())),
        (false, true) => {
            let what = "ties the chosen model to another";
            Err(Attributes(tendon).unsupported("tendon", what, "remove it from a copy of the file"))
        }
    }
}
