//! One robot, described in two ways, has one motion.

use analytic::multibody::Dynamics;
use model::{BodyTree, Inertial, Input, JointKind, MassProperties, Robot, State};
use nalgebra::{Isometry3, Translation3, UnitQuaternion};

use crate::trees::{GRAVITY, Random, distance};

/// The accelerations, the energy and the momentum.
fn behaviour(robot: &Robot, state: &State, input: &Input) -> Vec<f64> {
    let mut dynamics = Dynamics::new(&BodyTree::from(robot), state.base.is_some());
    let mut numbers = dynamics.forward(&GRAVITY, state, input).unwrap().to_vec();
    numbers.push(dynamics.energy(&GRAVITY, state).total());
    numbers.extend(dynamics.momentum(state).angular.iter());
    numbers
}

fn assert_changes_nothing(change: fn(&mut Robot, &mut Random)) {
    for seed in 0..200 {
        let mut random = Random::new(seed);
        let mut robot = random.lossy_robot(10);
        let (state, input) = (random.state(&robot, seed % 2 == 1), random.input(&robot));
        let want = behaviour(&robot, &state, &input);
        change(&mut robot, &mut random);
        assert!(distance(&behaviour(&robot, &state, &input), &want) < 1e-11, "seed {seed}");
    }
}

#[test]
fn moving_every_links_frame_changes_nothing() {
    assert_changes_nothing(|robot, random| {
        for link in 1..robot.links.len() {
            let joint = &mut robot.joints[link - 1];
            // A hinge's frame must stay on its axis.
            let shift = match joint.kind {
                JointKind::Fixed | JointKind::Prismatic => random.vector(0.5),
                _ => *joint.axis * random.between(-0.5, 0.5),
            };
            let turn = UnitQuaternion::new(random.vector(2.0));
            let old_from_new = Isometry3::from_parts(Translation3::from(shift), turn);
            joint.parent_from_joint *= old_from_new;
            joint.axis = turn.inverse() * joint.axis;
            if let Some(inertial) = &mut robot.links[link].inertial {
                inertial.link_from_inertial = old_from_new.inv_mul(&inertial.link_from_inertial);
            }
            for child in robot.joints.iter_mut().filter(|joint| joint.parent == link) {
                child.parent_from_joint = old_from_new.inv_mul(&child.parent_from_joint);
            }
        }
    });
}

#[test]
fn merging_every_fixed_joint_changes_nothing() {
    assert_changes_nothing(|robot, _| {
        while let Some(index) = robot.joints.iter().position(|j| j.kind == JointKind::Fixed) {
            let (weld, link) = (robot.joints.remove(index), robot.links.remove(index + 1));
            let own = |inertial: Option<Inertial>| {
                inertial.as_ref().map(MassProperties::from).unwrap_or_default()
            };
            let kept = &mut robot.links[weld.parent].inertial;
            let sum =
                own(*kept).welded_to(&own(link.inertial).transformed(&weld.parent_from_joint));
            let link_from_inertial = sum.center_of_mass.into();
            *kept = Some(Inertial { mass: sum.mass, link_from_inertial, tensor: sum.inertia });
            for joint in &mut robot.joints {
                if joint.parent == index + 1 {
                    joint.parent = weld.parent;
                    joint.parent_from_joint = weld.parent_from_joint * joint.parent_from_joint;
                } else if joint.parent > index + 1 {
                    joint.parent -= 1;
                }
            }
        }
    });
}

/// Unlike the test above, this does not rest on how masses are welded.
#[test]
fn a_joint_that_friction_holds_acts_as_a_fixed_one() {
    for seed in 0..100 {
        let mut random = Random::new(seed);
        let mut robot = random.robot(10);
        let (mut state, mut input) = (random.state(&robot, true), random.input(&robot));
        let welded = behaviour(&robot, &state, &input);
        let mut held = Vec::new();
        for (index, joint) in robot.joints.iter_mut().enumerate() {
            if joint.kind == JointKind::Fixed {
                (joint.kind, joint.friction) = (JointKind::Revolute, 1e9);
                for list in [&mut state.positions, &mut state.velocities, &mut input.efforts] {
                    list.insert(index, 0.0);
                }
                held.push(index);
            }
        }
        let mut got = behaviour(&robot, &state, &input);
        assert!(held.iter().rev().all(|index| got.remove(6 + index) == 0.0), "seed {seed}");
        assert!(distance(&got, &welded) < 1e-11, "seed {seed}");
    }
}
