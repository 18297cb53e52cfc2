//! A robot as an adapter gets it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{self, Path};

use backend::Model;
use model::{Body, BodyJoint, BodyTree, Motion};
use nalgebra::{Matrix3, Rotation3, SymmetricEigen, UnitQuaternion, Vector3};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Load<'a> {
    name: &'a str,
    floating_base: bool,
    bodies: Vec<BodyEntry>,
    joints: Vec<JointEntry>,
    urdf: UrdfEntry<'a>,
}

#[derive(Serialize)]
struct BodyEntry {
    name: String,
    mass: f64,
    center_of_mass: [f64; 3],
    inertia: [[f64; 3]; 3],
    principal_moments: [f64; 3],
    principal_axes: [f64; 4],
}

#[derive(Serialize)]
struct JointEntry {
    name: String,
    kind: &'static str,
    parent: usize,
    position: [f64; 3],
    orientation: [f64; 4],
    axis: [f64; 3],
    damping: f64,
    friction: f64,
}

#[derive(Serialize)]
struct UrdfEntry<'a> {
    path: String,
    text: &'a str,
    meshes: BTreeMap<&'a str, Option<Cow<'a, str>>>,
}

impl<'a> From<Model<'a>> for Load<'a> {
    fn from(Model { urdf, floating_base }: Model<'a>) -> Self {
        let tree = BodyTree::from(&urdf.robot);
        let path = path::absolute(&urdf.path).unwrap_or_else(|_| urdf.path.clone());
        let meshes = urdf.meshes.iter();
        let meshes =
            meshes.map(|mesh| (&*mesh.filename, mesh.path.as_deref().map(Path::to_string_lossy)));
        Self {
            name: &urdf.robot.name,
            floating_base,
            bodies: tree.bodies.into_iter().map(BodyEntry::from).collect(),
            joints: tree.joints.into_iter().map(JointEntry::from).collect(),
            urdf: UrdfEntry {
                path: path.to_string_lossy().into_owned(),
                text: &urdf.text,
                meshes: meshes.collect(),
            },
        }
    }
}

impl From<Body> for BodyEntry {
    fn from(Body { name, mass_properties, .. }: Body) -> Self {
        let (moments, body_from_principal) = principal_axes(&mass_properties.inertia);
        Self {
            name,
            mass: mass_properties.mass,
            center_of_mass: mass_properties.center_of_mass.into(),
            inertia: mass_properties.inertia.into(),
            principal_moments: moments.into(),
            principal_axes: wxyz(&body_from_principal),
        }
    }
}

impl From<BodyJoint> for JointEntry {
    fn from(joint: BodyJoint) -> Self {
        Self {
            name: joint.name,
            kind: match joint.motion {
                Motion::Turn => "revolute",
                Motion::Slide => "prismatic",
            },
            parent: joint.parent,
            position: joint.parent_from_joint.translation.vector.into(),
            orientation: wxyz(&joint.parent_from_joint.rotation),
            axis: joint.axis.into_inner().into(),
            damping: joint.damping,
            friction: joint.friction,
        }
    }
}

fn wxyz(rotation: &UnitQuaternion<f64>) -> [f64; 4] {
    [rotation.w, rotation.i, rotation.j, rotation.k]
}

fn principal_axes(inertia: &Matrix3<f64>) -> (Vector3<f64>, UnitQuaternion<f64>) {
    let SymmetricEigen { eigenvectors: axes, eigenvalues: moments } = inertia.symmetric_eigen();
    let right_handed = Rotation3::from_matrix_unchecked(axes * axes.determinant().signum());
    (moments, UnitQuaternion::new_normalize(*UnitQuaternion::from(right_handed)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn turned(moments: Vector3<f64>, axes: UnitQuaternion<f64>) -> Matrix3<f64> {
        let axes = axes.to_rotation_matrix();
        axes * Matrix3::from_diagonal(&moments) * axes.inverse()
    }

    #[test]
    fn a_diagonal_tensor_keeps_its_axes() {
        for moments in [Vector3::new(2.0, 1.0, 1.0), Vector3::zeros()] {
            let found = principal_axes(&Matrix3::from_diagonal(&moments));
            assert_eq!(found, (moments, UnitQuaternion::identity()));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn principal_axes_give_the_tensor_back(
            scale in -12.0..3.0_f64,
            gaps in [-17.0..1.0_f64, -17.0..1.0_f64],
            turn in [-2.0..2.0_f64, -2.0..2.0_f64, -2.0..2.0_f64],
        ) {
            let moments = Vector3::new(1.0, 1.0 + 10_f64.powf(gaps[0]), 1.0 + 10_f64.powf(gaps[1]));
            let axes = UnitQuaternion::from_scaled_axis(Vector3::from(turn));
            let tensor = turned(moments * 10_f64.powf(scale), axes);
            let (moments, axes) = principal_axes(&tensor);
            prop_assert!((turned(moments, axes) - tensor).amax() < 32.0 * f64::EPSILON * tensor.amax());
        }
    }
}
