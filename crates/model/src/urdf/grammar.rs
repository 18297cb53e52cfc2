//! The elements and attributes of URDF.

/// What an attribute holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Any text.
    Text,
    /// Text that is not blank.
    Name,
    /// So many finite numbers.
    Numbers(usize),
    /// One finite number that is not negative.
    Amount,
    /// One number, which may be infinite.
    Bound,
}

#[derive(Debug)]
pub(super) struct Attribute {
    pub name: &'static str,
    pub kind: Kind,
    pub required: bool,
}

/// What becomes of a faulty element.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum OnFault {
    /// Its parent is faulty too. At the root, the file is refused.
    Fail,
    /// It is left out with a warning: the dynamics do not need it, but an importer may use it.
    Warn,
    /// It is left out with a remark, being only for show.
    Remark,
}

#[derive(Debug)]
pub(super) struct Tag {
    pub name: &'static str,
    pub attributes: &'static [Attribute],
    pub children: &'static [Tag],
    /// Whether a parent may hold several.
    pub repeats: bool,
    pub on_fault: OnFault,
}

impl Tag {
    pub(super) fn attribute(&self, name: &str) -> Option<&'static Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(super) fn child(&self, name: &str) -> Option<&'static Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The tag, at or under this one, that may hold an element or an attribute of this name.
    pub(super) fn home_of(&self, name: &str) -> Option<&Self> {
        let here = self.child(name).is_some() || self.attribute(name).is_some();
        here.then_some(self).or_else(|| self.children.iter().find_map(|child| child.home_of(name)))
    }

    const fn repeated(self) -> Self {
        Self { repeats: true, ..self }
    }

    const fn or(self, on_fault: OnFault) -> Self {
        Self { on_fault, ..self }
    }
}

const fn tag(
    name: &'static str,
    attributes: &'static [Attribute],
    children: &'static [Tag],
) -> Tag {
    Tag { name, attributes, children, repeats: false, on_fault: OnFault::Fail }
}

const fn required(name: &'static str, kind: Kind) -> Attribute {
    Attribute { name, kind, required: true }
}

const fn optional(name: &'static str, kind: Kind) -> Attribute {
    Attribute { name, kind, required: false }
}

const NUMBER: Kind = Kind::Numbers(1);
const VECTOR: Kind = Kind::Numbers(3);

const ORIGIN: Tag = tag(
    "origin",
    &[optional("xyz", VECTOR), optional("rpy", VECTOR), optional("quat_xyzw", Kind::Numbers(4))],
    &[],
);

const INERTIA: &[Attribute] = &[
    required("ixx", NUMBER),
    optional("ixy", NUMBER),
    optional("ixz", NUMBER),
    required("iyy", NUMBER),
    optional("iyz", NUMBER),
    required("izz", NUMBER),
];

const INERTIAL: Tag = tag(
    "inertial",
    &[],
    &[ORIGIN, tag("mass", &[required("value", Kind::Amount)], &[]), tag("inertia", INERTIA, &[])],
);

const ROD: &[Attribute] = &[required("radius", Kind::Amount), required("length", Kind::Amount)];

pub(super) const GEOMETRY: Tag = tag(
    "geometry",
    &[],
    &[
        tag("box", &[required("size", VECTOR)], &[]),
        tag("cylinder", ROD, &[]),
        tag("capsule", ROD, &[]),
        tag("sphere", &[required("radius", Kind::Amount)], &[]),
        tag("mesh", &[required("filename", Kind::Name), optional("scale", VECTOR)], &[]),
    ],
);

const LABEL: &[Attribute] = &[optional("name", Kind::Text)];

const MATERIAL: Tag = tag(
    "material",
    LABEL,
    &[
        tag("color", &[required("rgba", Kind::Numbers(4))], &[]),
        tag("texture", &[required("filename", Kind::Text)], &[]).or(OnFault::Remark),
    ],
)
.or(OnFault::Remark);

const LINK: Tag = tag(
    "link",
    &[required("name", Kind::Name)],
    &[
        INERTIAL,
        tag("visual", LABEL, &[ORIGIN, GEOMETRY, MATERIAL]).repeated().or(OnFault::Remark),
        tag("collision", LABEL, &[ORIGIN, GEOMETRY]).repeated().or(OnFault::Warn),
    ],
);

const LIMIT: &[Attribute] = &[
    optional("lower", Kind::Bound),
    optional("upper", Kind::Bound),
    optional("effort", Kind::Bound),
    optional("velocity", Kind::Bound),
    optional("acceleration", Kind::Bound),
    optional("deceleration", Kind::Bound),
    optional("jerk", Kind::Bound),
];

const DYNAMICS: &[Attribute] =
    &[optional("damping", Kind::Amount), optional("friction", Kind::Amount)];

const MIMIC: &[Attribute] =
    &[required("joint", Kind::Name), optional("multiplier", NUMBER), optional("offset", NUMBER)];

const CALIBRATION: &[Attribute] = &[optional("rising", NUMBER), optional("falling", NUMBER)];

const SAFETY_CONTROLLER: &[Attribute] = &[
    optional("soft_lower_limit", Kind::Bound),
    optional("soft_upper_limit", Kind::Bound),
    optional("k_position", NUMBER),
    required("k_velocity", NUMBER),
];

const JOINT: Tag = tag(
    "joint",
    &[required("name", Kind::Name), required("type", Kind::Name)],
    &[
        ORIGIN,
        tag("parent", &[required("link", Kind::Name)], &[]),
        tag("child", &[required("link", Kind::Name)], &[]),
        tag("axis", &[required("xyz", VECTOR)], &[]),
        tag("limit", LIMIT, &[]),
        tag("dynamics", DYNAMICS, &[]),
        tag("mimic", MIMIC, &[]).or(OnFault::Warn),
        tag("calibration", CALIBRATION, &[]).or(OnFault::Remark),
        tag("safety_controller", SAFETY_CONTROLLER, &[]).or(OnFault::Remark),
    ],
);

pub(super) const ROBOT: Tag = tag(
    "robot",
    &[optional("name", Kind::Text), optional("version", Kind::Text)],
    &[LINK.repeated(), JOINT.repeated(), MATERIAL.repeated()],
);

/// Whether a name belongs to a well-known extension, which is kept without a word.
pub(super) fn is_extension(name: &str) -> bool {
    const NAMES: [&str; 9] = [
        "gazebo",
        "transmission",
        "ros2_control",
        "mujoco",
        "sensor",
        "contact",
        "frame",
        "dont_collapse",
        "material",
    ];
    name.contains(':') || NAMES.contains(&name)
}
