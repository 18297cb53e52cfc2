//! Mechanisms, their coordinates, and the arithmetic of masses.

use std::f64::consts::TAU;

use approx::assert_relative_eq;
use model::mechanism::{Builder, Joint, JointType, Link};
use model::{
    Feature, Geometry, Inertial, Mechanism, PrincipalInertia, RobotFile, Shape, ShapeRole,
};
use nalgebra::{Isometry3, Matrix3, Rotation3, UnitQuaternion, Vector3};

use crate::support::project;

/// A free base with a weight welded on, and one hinge beyond that.
fn welded() -> Mechanism {
    let link = |name, mass| {
        let link_from_inertial = Isometry3::identity();
        Link::new(name, Some(Inertial { mass, link_from_inertial, tensor: Matrix3::identity() }))
    };
    let mut parts = Builder::new("welded", link("base", 1.0));
    parts.floating_base = true;
    let mut weld = Joint::new("weld", JointType::Fixed, 0, Vector3::x_axis());
    weld.parent_from_joint = Isometry3::translation(2.0, 0.0, 0.0);
    let weight = parts.attach(weld, link("weight", 3.0));
    parts.attach(
        Joint::new("hinge", JointType::Revolute, weight, Vector3::z_axis()),
        link("arm", 1.0),
    );
    parts.build()
}

#[test]
fn welded_links_are_one_body_that_remembers_them() {
    let mechanism = welded();
    let (base, hinge) = (&mechanism.bodies()[0], &mechanism.joints()[0]);
    assert_eq!((&base.links[..], base.mass_properties.mass), (&[0, 1][..], 4.0));
    assert_eq!(base.mass_properties.center_of_mass.x, 1.5);
    assert_eq!((hinge.parent, hinge.parent_from_joint.translation.x), (0, 2.0));
}

#[test]
fn a_mechanism_lists_the_features_that_it_needs() {
    assert_eq!(welded().features().count(), 0);
    let geared = welded().edited(|parts| parts.joints_mut()[1].armature = 0.1);
    assert_eq!(geared.features().collect::<Vec<_>>(), [Feature::Armature]);
}

#[test]
fn each_part_knows_where_it_is_declared() {
    let path = project().join("urdf/pendulum.urdf");
    let file = RobotFile::read(&path).unwrap();
    assert_eq!(file.written, std::fs::read_to_string(&path).unwrap());
    let source = &file.mechanism.joints()[0].source;
    assert_eq!(source.file.as_deref(), Some(&*path));
    let line = file.written.lines().nth(source.line.unwrap() as usize - 1).unwrap();
    assert!(line.contains(r#"<joint name="pivot""#), "{line}");
}

#[test]
fn difference_undoes_integrate_and_a_whole_turn_is_none() {
    let coordinates = welded().coordinates();
    assert_eq!((coordinates.dofs(), coordinates.width()), (7, 15));
    let mut state = coordinates.zero_state();
    let velocities = [0.1, -0.2, 0.3, 0.4, 0.5, -0.6, 7.0];
    state.generalized_velocities_mut().zip(velocities).for_each(|(own, given)| *own = given);
    let base = state.base.as_mut().unwrap();
    base.orientation = UnitQuaternion::from_euler_angles(1.0, 2.0, 3.0);
    let from: Vec<f64> = state.values().collect();
    let read = (0..7).map(|dof| from[coordinates.velocity_column(dof)]);
    assert_eq!(read.collect::<Vec<_>>(), velocities);

    coordinates.integrate(&mut state, 1.0);
    state.base.as_mut().unwrap().orientation *= UnitQuaternion::new(Vector3::y() * TAU);
    let to: Vec<f64> = state.values().collect();
    let moved: Vec<f64> = coordinates.difference(&from, &to).collect();
    assert_relative_eq!(&moved[..], &velocities[..], epsilon = 1e-14);
}

#[test]
fn principal_axes_give_the_tensor_back() {
    let shapes = [
        [2.0, 1.0, 1.0],
        [1.0, 1.0, 0.0],
        [3.0, 2.0, -0.5],
        [1.0, 1.0 + 1e-9, 1.0 - 1e-7],
        [3e-9, 2e-9, 1.5e-9],
        [0.0; 3],
    ];
    for moments in shapes.map(Vector3::from) {
        let diagonal = PrincipalInertia::of(&Matrix3::from_diagonal(&moments));
        assert_eq!(
            (diagonal.moments, diagonal.body_from_principal),
            (moments, UnitQuaternion::identity())
        );
        for turn in 0..2000 {
            let size = 10_f64.powi(-(turn % 16));
            let [roll, pitch, yaw] =
                [1.0, 2.3, 3.7].map(|rate| size * (rate * f64::from(turn)).sin());
            let axes = Rotation3::from_euler_angles(roll, pitch, yaw);
            let tensor = axes * Matrix3::from_diagonal(&moments) * axes.transpose();
            let principal = PrincipalInertia::of(&tensor);
            let error = (principal.tensor_with(&principal.moments) - tensor).amax();
            assert!(error <= 32.0 * f64::EPSILON * moments.amax(), "{error:e}");
        }
    }
}

#[test]
fn round_shapes_have_their_textbook_moments() {
    let moments = |geometry| {
        let link_from_shape = Isometry3::identity();
        let solid =
            Shape { role: ShapeRole::Collision, link_from_shape, geometry }.solid(3.0).unwrap();
        solid.inertia.diagonal() / solid.mass
    };
    assert_relative_eq!(
        moments(Geometry::Sphere { radius: 2.0 }),
        Vector3::repeat(1.6),
        epsilon = 1e-14
    );
    let rod = moments(Geometry::Cylinder { radius: 0.01, length: 0.5 });
    assert_relative_eq!(rod, Vector3::new(0.020858333333333336, 0.020858333333333336, 5e-5));
    // By direct integration, for a radius of 1 and a length of 2.
    let capsule = moments(Geometry::Capsule { radius: 1.0, length: 2.0 });
    assert_relative_eq!(capsule, Vector3::new(1.21, 1.21, 0.46), epsilon = 1e-14);
}
