//! `<joint>` and `<freejoint>`.

use nalgebra::{Isometry3, Point3, UnitVector3, Vector3};

use super::attributes::{Attributes, BOOLEAN, Range};
use super::pose::SHORTEST;
use super::settings::{Compiler, Flag, Options};
use crate::Diagnostic;
use crate::mechanism::{Joint, JointType};
use crate::xml::Element;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Free,
    Ball,
    Slide,
    Hinge,
}

const KINDS: &[(&str, Kind)] =
    &[("hinge", Kind::Hinge), ("slide", Kind::Slide), ("free", Kind::Free), ("ball", Kind::Ball)];

/// The attributes of a joint, in the file's units.
#[derive(Clone)]
pub(super) struct JointSpec {
    pub kind: Kind,
    position: [f64; 3],
    axis: [f64; 3],
    range: Range,
    actuator_range: Range,
    reference: f64,
    spring_reference: f64,
    /// The linear, quadratic and cubic terms. So too of the damping.
    stiffness: [f64; 3],
    damping: [f64; 3],
    spring_damper: [f64; 2],
    spring_yield: f64,
    armature: f64,
    friction: f64,
    pub actuators_carry_weight: bool,
}

impl Default for JointSpec {
    fn default() -> Self {
        Self {
            kind: Kind::Hinge,
            position: [0.0; 3],
            axis: [0.0, 0.0, 1.0],
            range: Range::new(""),
            actuator_range: Range::new("actuatorfrc"),
            reference: 0.0,
            spring_reference: 0.0,
            stiffness: [0.0; 3],
            damping: [0.0; 3],
            spring_damper: [0.0; 2],
            spring_yield: 0.0,
            armature: 0.0,
            friction: 0.0,
            actuators_carry_weight: false,
        }
    }
}

impl JointSpec {
    /// A `<freejoint>`, which inherits nothing.
    pub(super) fn free() -> Self {
        Self { kind: Kind::Free, ..Self::default() }
    }

    pub(super) fn read(&mut self, given: Attributes<'_>) -> Result<(), Diagnostic> {
        given.read_word("type", KINDS, &mut self.kind)?;
        given.read_all("pos", &mut self.position)?;
        given.read_all("axis", &mut self.axis)?;
        self.range.read(given)?;
        self.actuator_range.read(given)?;
        given.read("ref", &mut self.reference)?;
        given.read("springref", &mut self.spring_reference)?;
        given.read_first("stiffness", &mut self.stiffness)?;
        given.read_first("damping", &mut self.damping)?;
        given.read_all("springdamper", &mut self.spring_damper)?;
        given.read_size("springyield", &mut self.spring_yield)?;
        given.read_size("armature", &mut self.armature)?;
        given.read_size("frictionloss", &mut self.friction)?;
        for (name, terms) in [("stiffness", self.stiffness), ("damping", self.damping)] {
            if terms[0] < 0.0 {
                return Err(given.invalid(name, "make it zero or more"));
            }
        }
        given.read_word("actuatorgravcomp", BOOLEAN, &mut self.actuators_carry_weight)
    }

    /// The time constant and the damping ratio that replace its stiffness and its damping.
    pub(super) fn spring_damper(&self) -> Option<[f64; 2]> {
        self.spring_damper.iter().all(|&it| it > 0.0).then_some(self.spring_damper)
    }
}

/// A joint where it stands in its body.
pub(super) struct BodyJoint<'a> {
    pub element: &'a Element,
    pub spec: JointSpec,
    pub body_from_frame: Isometry3<f64>,
}

impl BodyJoint<'_> {
    pub(super) fn name(&self) -> &str {
        self.element.get("name").unwrap_or_default()
    }

    pub(super) fn unsupported(&self, what: &str, fix: &str) -> Diagnostic {
        Attributes(self.element).unsupported("joint", what, fix)
    }

    /// The point of its body that it turns about. A slide needs none.
    pub(super) fn anchor(&self) -> Vector3<f64> {
        let anchor = self.body_from_frame * Point3::from(self.spec.position);
        if self.spec.kind == Kind::Hinge { anchor.coords } else { Vector3::zeros() }
    }

    /// The range that an actuator inherits. MuJoCo leaves it in degrees if it does not apply.
    pub(super) fn range(&self, compiler: &Compiler<'_>) -> Result<[f64; 2], Diagnostic> {
        let applies = self.spec.range.in_force(self.element, compiler.autolimits)?;
        Ok(applies.map_or(self.spec.range.bounds, |it| it.map(|it| it * self.unit(compiler))))
    }

    fn unit(&self, compiler: &Compiler<'_>) -> f64 {
        if self.spec.kind == Kind::Hinge { compiler.angle_unit } else { 1.0 }
    }

    /// Refuses a free joint that is not free of forces.
    pub(super) fn check_free(&self, options: &Options) -> Result<(), Diagnostic> {
        let spec = &self.spec;
        let forces = [
            ("armature", spec.armature != 0.0),
            ("damping", options.has(Flag::Damper) && spec.damping != [0.0; 3]),
            ("stiffness", options.has(Flag::Spring) && spec.stiffness != [0.0; 3]),
            ("frictionloss", options.has(Flag::Friction) && spec.friction != 0.0),
            ("springdamper", spec.spring_damper().is_some()),
        ];
        forces.iter().find(|force| force.1).map_or(Ok(()), |(name, _)| {
            let fix = "write <freejoint/>, which inherits nothing from a default class";
            Err(self.unsupported(&format!("is free and has `{name}`"), fix))
        })
    }

    /// As a joint of the mechanism, whose `parent_from_joint` only takes `ref` away.
    pub(super) fn compile(
        &self,
        parent: usize,
        compiler: &Compiler<'_>,
        options: &Options,
    ) -> Result<Joint, Diagnostic> {
        let (spec, unit) = (&self.spec, self.unit(compiler));
        let limits = spec.range.in_force(self.element, compiler.autolimits)?;
        let limits = options.gated(Flag::Limit, limits).map(|it| it.map(|bound| bound * unit));
        let limits = limits.filter(|it| it.iter().any(|bound| bound.is_finite()));
        let kind = match spec.kind {
            Kind::Hinge if limits.is_some() => JointType::Revolute,
            Kind::Hinge => JointType::Continuous,
            Kind::Slide => JointType::Prismatic,
            Kind::Ball => {
                return Err(self.unsupported("is a ball joint", "replace it by three hinges"));
            }
            Kind::Free => {
                let message = "a free joint must be the only joint of a body that is on the world";
                return Err(self.element.fault(message, "move its body into <worldbody>"));
            }
        };
        let axis = self.body_from_frame * Vector3::from(spec.axis);
        let axis = UnitVector3::try_new(axis, SHORTEST).ok_or_else(|| {
            let message =
                format!("the `axis` of {} is zero", Attributes(self.element).label("joint"));
            self.element.fault(message, "give it a direction, such as `0 0 1`")
        })?;
        let linear = |name: &str, flag, terms: [f64; 3]| match options.gated(flag, terms) {
            [linear, 0.0, 0.0] => Ok(linear),
            _ => {
                Err(self.unsupported(&format!("has a polynomial `{name}`"), "keep its first term"))
            }
        };
        if spec.spring_yield != 0.0 && options.has(Flag::Spring) {
            return Err(self.unsupported("has a plastic spring (`springyield`)", "remove that"));
        }
        let joint = Joint {
            axis_length: Vector3::from(spec.axis).norm(),
            initial_position: spec.reference * unit,
            damping: linear("damping", Flag::Damper, spec.damping)?,
            stiffness: linear("stiffness", Flag::Spring, spec.stiffness)?,
            spring_position: spec.spring_reference * unit,
            friction: options.gated(Flag::Friction, spec.friction),
            armature: spec.armature,
            actuator_range: spec.actuator_range.in_force(self.element, compiler.autolimits)?,
            position_limits: limits,
            source: self.element.source(),
            ..Joint::new(self.name(), kind, parent, axis)
        };
        Ok(Joint { parent_from_joint: joint.parent_from_child(-joint.initial_position), ..joint })
    }
}
