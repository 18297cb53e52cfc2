//! Random machines, and URDFs of them in other conventions.

use std::f64::consts::PI;
use std::path::Path;

use model::{MassProperties, RobotFile};
use nalgebra::{Isometry3, Matrix3, Translation3, UnitQuaternion, Vector3};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

#[derive(Clone)]
pub(crate) struct Body {
    pub parent: usize,
    pub parent_from_body: Isometry3<f64>,
    pub slides: bool,
    pub axis: Vector3<f64>,
    pub mass: MassProperties,
    pub damping: f64,
    pub friction: f64,
    pub limits: Option<[f64; 2]>,
    pub effort: f64,
}

/// The base comes first, and its joint's fields mean nothing.
#[derive(Clone)]
pub(crate) struct Machine(pub Vec<Body>);

#[derive(Debug, Clone, Copy)]
pub(crate) enum Build {
    Tree,
    /// Four equal legs, each the mirror image of its neighbours.
    Legs,
    /// A chain of equal links on parallel hinges.
    Planar,
}

/// What a joint is called in a disguise, and its sign and offset there.
pub(crate) type Alias = (String, i8, f64);

pub(crate) struct Dice(pub ChaCha8Rng);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    pub(crate) fn vector(&mut self, size: f64) -> Vector3<f64> {
        Vector3::from_fn(|_, _| self.between(-size, size))
    }

    fn pose(&mut self, size: f64) -> Isometry3<f64> {
        Isometry3::new(self.vector(size), self.vector(1.8))
    }

    fn body(&mut self, parent: usize) -> Body {
        let (mass, axes) = (self.between(0.5, 3.0), self.pose(1.0).rotation.to_rotation_matrix());
        let moments = Matrix3::from_diagonal(&self.vector(0.003).add_scalar(0.01)) * mass;
        let center_of_mass = self.vector(1.0).normalize() * self.between(0.08, 0.2);
        Body {
            parent,
            parent_from_body: self.pose(0.3),
            slides: self.0.random_bool(0.15),
            axis: self.vector(1.0).normalize(),
            mass: MassProperties {
                mass,
                center_of_mass,
                inertia: axes * moments * axes.transpose(),
            },
            damping: self.between(0.1, 1.0),
            friction: self.between(0.1, 1.0),
            limits: Some([self.between(-2.0, -0.3), self.between(0.3, 2.0)]),
            effort: self.between(10.0, 100.0),
        }
    }

    pub(crate) fn machine(&mut self, build: Build) -> Machine {
        let mut bodies = vec![self.body(0)];
        match build {
            Build::Tree => {
                for count in 1..=self.0.random_range(1..12) {
                    let parent =
                        if self.0.random() { count - 1 } else { self.0.random_range(0..count) };
                    let mut body = self.body(parent);
                    body.limits = body.limits.filter(|_| body.slides || self.0.random_bool(0.8));
                    bodies.push(body);
                }
            }
            Build::Legs => {
                let mounts = [(0.3, 0.1, 0.0, 0), (0.0, 0.08, 0.0, 1), (0.0, 0.0, -0.25, 1)];
                let leg = mounts.map(|(x, y, z, axis)| Body {
                    parent_from_body: Translation3::new(x, y, z).into(),
                    axis: Vector3::ith(axis, 1.0),
                    slides: false,
                    ..self.body(0)
                });
                for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
                    let mirror = Matrix3::from_diagonal(&Vector3::new(x, y, 1.0));
                    for (place, mut body) in leg.clone().into_iter().enumerate() {
                        body.parent = if place == 0 { 0 } else { bodies.len() - 1 };
                        body.parent_from_body.translation.vector =
                            mirror * body.parent_from_body.translation.vector;
                        body.mass.center_of_mass = mirror * body.mass.center_of_mass;
                        body.mass.inertia = mirror * body.mass.inertia * mirror;
                        bodies.push(body);
                    }
                }
            }
            Build::Planar => {
                let parent_from_body = Translation3::new(0.3, 0.0, 0.0).into();
                let link =
                    Body { parent_from_body, axis: Vector3::y(), slides: false, ..self.body(0) };
                bodies.extend(
                    (0..self.0.random_range(2..8)).map(|parent| Body { parent, ..link.clone() }),
                );
            }
        }
        Machine(bodies)
    }
}

impl Body {
    fn moved(&self, position: f64) -> Isometry3<f64> {
        let (along, none) = (self.axis * position, Vector3::zeros());
        if self.slides { Isometry3::new(along, none) } else { Isometry3::new(none, along) }
    }
}

impl Machine {
    /// With every digit. Joint `j3` moves body 3.
    pub(crate) fn plain(&self) -> RobotFile {
        let mut urdf = Urdf { digits: 17, elements: Vec::new() };
        for (index, body) in self.0.iter().enumerate() {
            urdf.link(&format!("b{index}"), &body.mass);
            if index > 0 {
                urdf.joint(
                    &format!("j{index}"),
                    [&format!("b{}", body.parent), &format!("b{index}")],
                    body,
                );
            }
        }
        urdf.read()
    }

    /// Renamed, reordered, reframed, with flipped axes, shifted zeros, split welds and six digits.
    pub(crate) fn disguised(&self, dice: &mut Dice) -> (RobotFile, Vec<Alias>) {
        let mut urdf = Urdf { digits: 6, elements: Vec::new() };
        let mut numbers: Vec<usize> = (0..self.0.len()).collect();
        numbers.shuffle(&mut dice.0);
        // For each body, the link that its children hang from, and that link's pose in it.
        let (mut mounts, mut aliases) = (Vec::<(String, Isometry3<f64>)>::new(), Vec::new());
        for (index, (body, number)) in self.0.iter().zip(numbers).enumerate() {
            let mut body_from_link = dice.pose(0.1);
            if index > 0 && !body.slides {
                body_from_link.translation.vector = body.axis * dice.between(-0.1, 0.1);
            }
            let (link, mut mass) = (format!("part{number}"), body.mass);
            mounts.push((link.clone(), body_from_link));
            if dice.0.random_bool(0.4) {
                let (apart, body_from_half, half) =
                    (dice.vector(0.02), dice.pose(0.2), format!("half{number}"));
                mass.inertia = (mass.inertia + mass.mass * apart.cross_matrix().pow(2)) / 2.0;
                mass.mass /= 2.0;
                let other = MassProperties { center_of_mass: mass.center_of_mass + apart, ..mass };
                mass.center_of_mass -= apart;
                urdf.link(&half, &other.transformed(&body_from_half.inverse()));
                urdf.weld(
                    &format!("weld{number}"),
                    [&link, &half],
                    &body_from_link.inv_mul(&body_from_half),
                );
                mounts[index] = (half, body_from_half);
            }
            urdf.link(&link, &mass.transformed(&body_from_link.inverse()));
            if index > 0 {
                let (sign, zero) = (
                    if dice.0.random() { 1 } else { -1 },
                    dice.between(-0.5, 0.5) * if body.slides { 0.5 } else { PI },
                );
                let (parent, parent_from_mount) = &mounts[body.parent];
                let limits = body.limits.map(|ends| ends.map(|end| f64::from(sign) * (end - zero)));
                let joint = Body {
                    parent_from_body: parent_from_mount.inv_mul(&body.parent_from_body)
                        * body.moved(zero)
                        * body_from_link,
                    axis: f64::from(sign) * body_from_link.inverse_transform_vector(&body.axis),
                    limits: limits.map(|[one, other]| [one.min(other), one.max(other)]),
                    ..body.clone()
                };
                urdf.joint(&format!("motor{number}"), [parent, &link], &joint);
                aliases.push((format!("motor{number}"), sign, -f64::from(sign) * zero));
            }
        }
        urdf.elements.shuffle(&mut dice.0);
        (urdf.read(), aliases)
    }
}

struct Urdf {
    digits: usize,
    elements: Vec<String>,
}

impl Urdf {
    fn spell(&self, numbers: &[f64]) -> String {
        numbers.iter().map(|it| format!("{it:.*e}", self.digits - 1)).collect::<Vec<_>>().join(" ")
    }

    fn origin(&self, pose: &Isometry3<f64>) -> String {
        let rpy: [f64; 3] = UnitQuaternion::euler_angles(&pose.rotation).into();
        format!(
            "<origin xyz='{}' rpy='{}'/>",
            self.spell(pose.translation.vector.as_slice()),
            self.spell(&rpy)
        )
    }

    fn link(&mut self, name: &str, body: &MassProperties) {
        let entries = [("xx", 0), ("xy", 1), ("xz", 2), ("yy", 4), ("yz", 5), ("zz", 8)];
        let inertia = entries
            .map(|(axes, at)| format!("i{axes}='{}'", self.spell(&[body.inertia[at]])))
            .join(" ");
        let (origin, mass) = (self.origin(&body.center_of_mass.into()), self.spell(&[body.mass]));
        self.elements.push(format!("<link name='{name}'><inertial>{origin}<mass value='{mass}'/><inertia {inertia}/></inertial></link>"));
    }

    fn weld(&mut self, name: &str, [parent, child]: [&str; 2], pose: &Isometry3<f64>) {
        let origin = self.origin(pose);
        self.elements.push(format!("<joint name='{name}' type='fixed'><parent link='{parent}'/><child link='{child}'/>{origin}</joint>"));
    }

    fn joint(&mut self, name: &str, [parent, child]: [&str; 2], body: &Body) {
        let kind = if body.slides {
            "prismatic"
        } else {
            body.limits.map_or("continuous", |_| "revolute")
        };
        let [lower, upper] = body.limits.unwrap_or_default();
        let [lower, upper, effort, damping, friction] =
            [lower, upper, body.effort, body.damping, body.friction].map(|it| self.spell(&[it]));
        let (origin, axis) =
            (self.origin(&body.parent_from_body), self.spell(body.axis.as_slice()));
        self.elements.push(format!(
            "<joint name='{name}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>{origin}\
             <axis xyz='{axis}'/><limit lower='{lower}' upper='{upper}' effort='{effort}' velocity='5'/>\
             <dynamics damping='{damping}' friction='{friction}'/></joint>"
        ));
    }

    fn read(self) -> RobotFile {
        RobotFile::parse(
            &format!("<robot name='r'>\n{}\n</robot>", self.elements.join("\n")),
            Path::new("r.urdf"),
        )
        .unwrap()
    }
}
