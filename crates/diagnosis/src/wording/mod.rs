//! Puts what was found into the names, units and sentences of the user's own file.

mod changes;
mod context;
mod drives;
mod inertia;
mod numbers;

use backend::{Cause, Description};
use model::mechanism::Builder;
use model::{Feature, Motion};
use results::record::Finding;

use crate::fit::Site;
use crate::{Examination, advice};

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

/// `None` unless what was observed is finite.
pub(crate) fn quantity(
    name: impl Into<String>,
    declared: impl Into<Option<f64>>,
    observed: f64,
) -> Option<Quantity> {
    let (name, declared) = (name.into(), declared.into());
    observed.is_finite().then_some(Quantity { name, declared, observed })
}

/// The units of a dof that turns, or of one that slides.
pub(crate) struct Units {
    pub position: &'static str,
    pub stiffness: &'static str,
    pub speed: &'static str,
    pub effort: &'static str,
    pub damping: &'static str,
    pub quadratic_damping: &'static str,
    pub inertia: &'static str,
}

const TURNING: Units = Units {
    position: "rad",
    stiffness: "N·m/rad",
    speed: "rad/s",
    effort: "N·m",
    damping: "N·m·s/rad",
    quadratic_damping: "N·m·s²/rad²",
    inertia: "kg·m²",
};
const SLIDING: Units = Units {
    position: "m",
    stiffness: "N/m",
    speed: "m/s",
    effort: "N",
    damping: "N·s/m",
    quadratic_damping: "N·s²/m²",
    inertia: "kg",
};

/// The names and the advice that findings are written with.
pub(crate) struct Wording<'a> {
    pub file: &'a Builder,
    pub description: &'a Description,
    /// For each dof, its joint's index in the robot. A free base's have none.
    joints: Vec<Option<usize>>,
}

impl<'a> Wording<'a> {
    pub(crate) fn new(exam: &Examination<'a>) -> Self {
        let file = exam.mechanism.parts();
        let base = std::iter::repeat_n(None, exam.mechanism.coordinates().joint_dofs().start);
        let joints = base.chain(Site::MovingJoint.places(file).into_iter().map(Some)).collect();
        Self { file, description: exam.description, joints }
    }

    pub(crate) fn joint_of(&self, dof: usize) -> Option<usize> {
        self.joints[dof]
    }

    pub(crate) fn place_of(&self, dof: usize) -> Place {
        self.joint_of(dof).map_or(Place::Link(0), Place::Joint)
    }

    pub(crate) fn units(&self, dof: usize) -> &'static Units {
        let of_base = if dof < 3 { &SLIDING } else { &TURNING };
        self.joint_of(dof).map_or(of_base, |joint| self.joint_units(joint))
    }

    fn joint_units(&self, joint: usize) -> &'static Units {
        if self.file.joints()[joint].motion() == Motion::Slide { &SLIDING } else { &TURNING }
    }

    /// Such as "the base and joints `a` and `b`".
    pub(crate) fn dofs(&self, dofs: &[usize]) -> String {
        let joints: Vec<usize> = dofs.iter().filter_map(|&dof| self.joint_of(dof)).collect();
        match (joints.len() < dofs.len(), joints.is_empty()) {
            (_, true) => "the base".into(),
            (true, false) => format!("the base and {}", self.joints(&joints)),
            (false, false) => self.joints(&joints),
        }
    }

    fn joints(&self, joints: &[usize]) -> String {
        list("joint", joints.iter().map(|&joint| self.file.joints()[joint].name.as_str()).collect())
    }

    fn links(&self, links: &[usize]) -> String {
        list("link", links.iter().map(|&link| self.file.links()[link].name.as_str()).collect())
    }

    /// Points a finding at the line on which the file declares a feature of a joint or a link.
    pub(crate) fn cite(&self, finding: &mut Finding, feature: Feature, part: usize) {
        let declaration =
            self.file.declarations.iter().find(|it| (it.feature(), it.part) == (feature, part));
        finding.line = declaration.and_then(|it| it.source.line).or(finding.line);
    }

    /// Makes it the finding of an engine that applies what the file declares, and nobody asked for.
    pub(crate) fn applied(&self, finding: &mut Finding, feature: Feature, part: usize) {
        self.cite(finding, feature, part);
        finding.fix = format!(
            "The engine follows your file. To compare with that, add `--enforce {feature}`, or `enforce = [\"{feature}\"]` in the scenario's [robot]."
        );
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
                let joint = &self.file.joints()[joint];
                (finding.joint, finding.line) = (Some(joint.name.clone()), joint.source.line);
            }
            Place::Link(link) => {
                let link = &self.file.links()[link];
                (finding.link, finding.line) = (Some(link.name.clone()), link.source.line);
            }
        }
        if let Some(Quantity { name, declared, observed }) = quantity {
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
