//! Puts what was found into the names, units and sentences of the user's own file.

mod changes;
mod drives;
mod inertia;
mod numbers;

use backend::{Cause, Description};
use model::{JointKind, Robot};
use results::Finding;

use crate::fit::Site;
use crate::{Subject, advice};
pub(crate) use changes::findings;
pub(crate) use numbers::{number, pair, vector};

/// What a finding is on, by its index in the robot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Nowhere,
    Joint(usize),
    Link(usize),
}

/// The parameter that a finding gives values of.
pub(crate) struct Quantity {
    /// With its unit.
    pub name: String,
    pub declared: Option<f64>,
    pub observed: f64,
}

/// The units of a freedom that turns, or of one that slides.
pub(crate) struct Units {
    pub speed: &'static str,
    pub effort: &'static str,
    pub damping: &'static str,
    pub quadratic_damping: &'static str,
    pub inertia: &'static str,
}

const TURNING: Units = Units {
    speed: "rad/s",
    effort: "N·m",
    damping: "N·m·s/rad",
    quadratic_damping: "N·m·s²/rad²",
    inertia: "kg·m²",
};
const SLIDING: Units = Units {
    speed: "m/s",
    effort: "N",
    damping: "N·s/m",
    quadratic_damping: "N·s²/m²",
    inertia: "kg",
};

/// The names and the advice that findings are written with.
pub(crate) struct Wording<'a> {
    pub file: &'a Robot,
    pub description: &'a Description,
    /// For each freedom, its joint's index in the robot. A free base's have none.
    joints: Vec<Option<usize>>,
}

impl<'a> Wording<'a> {
    pub(crate) fn new(subject: &Subject<'a>) -> Self {
        let file = &subject.model.urdf.robot;
        let base = std::iter::repeat_n(None, if subject.model.floating_base { 6 } else { 0 });
        let joints = base.chain(Site::MovingJoint.places(file).into_iter().map(Some)).collect();
        Self { file, description: subject.description, joints }
    }

    pub(crate) fn joint_of(&self, freedom: usize) -> Option<usize> {
        self.joints[freedom]
    }

    pub(crate) fn place_of(&self, freedom: usize) -> Place {
        self.joint_of(freedom).map_or(Place::Link(0), Place::Joint)
    }

    pub(crate) fn units(&self, freedom: usize) -> &'static Units {
        let of_base = if freedom < 3 { &SLIDING } else { &TURNING };
        self.joint_of(freedom).map_or(of_base, |joint| self.joint_units(joint))
    }

    fn joint_units(&self, joint: usize) -> &'static Units {
        if self.file.joints[joint].kind == JointKind::Prismatic { &SLIDING } else { &TURNING }
    }

    /// Such as "the base and joints `a` and `b`".
    pub(crate) fn freedoms(&self, freedoms: &[usize]) -> String {
        let joints: Vec<usize> =
            freedoms.iter().filter_map(|&freedom| self.joint_of(freedom)).collect();
        match (joints.len() < freedoms.len(), joints.is_empty()) {
            (_, true) => "the base".into(),
            (true, false) => format!("the base and {}", self.joints(&joints)),
            (false, false) => self.joints(&joints),
        }
    }

    fn joints(&self, joints: &[usize]) -> String {
        list("joint", joints.iter().map(|&joint| self.file.joints[joint].name.as_str()).collect())
    }

    fn links(&self, links: &[usize]) -> String {
        list("link", links.iter().map(|&link| self.file.links[link].name.as_str()).collect())
    }

    pub(crate) fn finding(
        &self,
        cause: Cause,
        place: Place,
        message: String,
        quantity: Option<Quantity>,
    ) -> Finding {
        let mut finding = Finding::new(cause, message, advice(self.description, cause));
        match place {
            Place::Nowhere => {}
            Place::Joint(joint) => {
                let joint = &self.file.joints[joint];
                (finding.joint, finding.line) = (Some(joint.name.clone()), joint.line);
            }
            Place::Link(link) => {
                let link = &self.file.links[link];
                (finding.link, finding.line) = (Some(link.name.clone()), link.line);
            }
        }
        if let Some(Quantity { name, declared, observed }) =
            quantity.filter(|quantity| quantity.observed.is_finite())
        {
            (finding.quantity, finding.declared, finding.observed) =
                (Some(name), declared, Some(observed));
        }
        finding
    }
}

/// Such as "joint `a`", "joints `a` and `b`" or "joints `a`, `b`, `c` and 9 more".
fn list(noun: &str, names: Vec<&str>) -> String {
    let mut items: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    if items.len() > 4 {
        items.truncate(3);
        items.push(format!("{} more", names.len() - 3));
    }
    match items.split_last() {
        Some((last, [])) => format!("{noun} {last}"),
        Some((last, first)) => format!("{noun}s {} and {last}", first.join(", ")),
        None => format!("no {noun}"),
    }
}
