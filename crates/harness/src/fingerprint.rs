//! Every number that a trial's physics depends on, by name.
//!
//! They are taken from the model and not from the text, so comments, formatting, visuals and the
//! order of elements change nothing. One that is zero is left out.

use std::collections::BTreeMap;

use model::{BoatScenario, JointKind, MassProperties, Robot, RobotScenario, Subject, TorqueLaw};

use crate::judge::{Standard, Trial};

#[derive(Default)]
struct Inputs(BTreeMap<String, Vec<f64>>);

pub(crate) fn inputs(trial: &Trial) -> BTreeMap<String, Vec<f64>> {
    let mut inputs = Inputs::default();
    let lead = trial.motions[0].experiment();
    match &lead.scenario.subject {
        Subject::Robot(robot) => inputs.robot(&robot.urdf.robot, robot.initial.base.is_some()),
        Subject::Boat(boat) => inputs.boat(boat),
    }
    inputs.set("timestep", [lead.clock().timestep()]);
    match trial.motions.as_slice() {
        [only] => inputs.scenario(only),
        // Generated motions follow from the robot, the step and these.
        _ => {
            inputs.set("seed", [trial.seed as f64]);
            inputs.set("floating base", [f64::from(lead.initial.base.is_some())]);
        }
    }
    inputs.0
}

/// Rows of a time, the wind, the current, and the sail's and the rudder's angles.
pub(crate) fn weather(boat: &BoatScenario) -> impl Iterator<Item = [f64; 7]> {
    boat.inputs.rows().iter().map(|(time, at)| {
        [*time, at.wind.x, at.wind.y, at.current.x, at.current.y, at.sail_deg, at.rudder_deg]
    })
}

impl Inputs {
    fn set(&mut self, name: impl Into<String>, values: impl IntoIterator<Item = f64>) {
        let values: Vec<f64> =
            values.into_iter().map(|value| value.clamp(f64::MIN, f64::MAX)).collect();
        if values.iter().any(|value| *value != 0.0) {
            self.0.insert(name.into(), values);
        }
    }

    fn robot(&mut self, robot: &Robot, floating_base: bool) {
        let mut moves = vec![floating_base];
        for (joint, child) in robot.joints.iter().zip(&robot.links[1..]) {
            moves.push(moves[joint.parent] || joint.kind != JointKind::Fixed);
            let parent = &robot.links[joint.parent].name;
            let mut set = |what: &str, values: &[f64]| {
                self.set(format!("joint `{}` {what}", joint.name), values.iter().copied());
            };
            let origin = joint.parent_from_joint;
            // The quaternion's sign is arbitrary, and Euler angles jump: two axes do neither.
            let turn = origin.rotation.to_rotation_matrix().into_inner();
            set(
                &format!("origin, from `{parent}` to `{}`", child.name),
                origin.translation.vector.as_slice(),
            );
            if !turn.is_identity(1e-15) {
                set("x and y axes", &turn.as_slice()[..6]);
            }
            match joint.kind {
                JointKind::Fixed => continue,
                JointKind::Prismatic => set("sliding axis", joint.axis.as_slice()),
                JointKind::Revolute | JointKind::Continuous => set("axis", joint.axis.as_slice()),
            }
            set(&format!("hangs from `{parent}`"), &[1.0]);
            set("damping", &[joint.damping]);
            set("friction", &[joint.friction]);
            set("position limits", &joint.position_limits.unwrap_or_default());
            set("effort limit", joint.effort_limit.as_slice());
            set("velocity limit", joint.velocity_limit.as_slice());
        }
        for (link, _) in robot.links.iter().zip(moves).filter(|(_, moves)| *moves) {
            let mass = link.inertial.as_ref().map(MassProperties::from).unwrap_or_default();
            let name = |what: &str| format!("link `{}` {what}", link.name);
            self.set(name("mass"), [mass.mass]);
            self.set(name("centre of mass"), mass.center_of_mass.iter().copied());
            let upper = [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)];
            self.set(name("inertia"), upper.map(|entry| mass.inertia[entry]));
        }
    }

    fn boat(&mut self, scenario: &BoatScenario) {
        let boat = &scenario.parameters;
        for (name, value) in [
            ("mass", boat.mass),
            ("inertia", boat.inertia),
            ("air_density", boat.air_density),
            ("water_density", boat.water_density),
            ("sail_dist", boat.sail_dist),
            ("rudder_dist", boat.rudder_dist),
            ("torque is r × F", f64::from(scenario.torque_law == TorqueLaw::CrossProduct)),
        ] {
            self.set(format!("boat {name}"), [value]);
        }
        for (name, table) in [
            ("sail_lift_coeffs", &boat.sail_lift_coeffs),
            ("sail_drag_coeffs", &boat.sail_drag_coeffs),
            ("sail_areas", &boat.sail_areas),
            ("rudder_drag_coeffs", &boat.rudder_drag_coeffs),
            ("rudder_areas", &boat.rudder_areas),
        ] {
            self.set(format!("boat {name}"), table.rows().iter().flatten().copied());
        }
        self.set("boat inputs", weather(scenario).flatten());
    }

    fn scenario(&mut self, standard: &Standard) {
        let experiment = standard.experiment();
        self.set("duration", [experiment.clock().duration()]);
        self.set("gravity", experiment.gravity.iter().copied());
        self.set(
            "initial base state",
            experiment.initial.base.iter().flat_map(|base| base.to_row()),
        );
        if let Subject::Robot(robot) = &experiment.scenario.subject {
            self.drive(robot);
        }
    }

    fn drive(&mut self, robot: &RobotScenario) {
        let rows = robot.inputs.rows();
        for (index, joint) in robot.urdf.robot.moving_joints().enumerate() {
            let initial = [robot.initial.positions[index], robot.initial.velocities[index]];
            self.set(format!("joint `{}` initial position and velocity", joint.name), initial);
            let mut efforts: Vec<[f64; 2]> =
                rows.iter().map(|(time, input)| [*time, input.efforts[index]]).collect();
            efforts.dedup_by_key(|[_, effort]| *effort);
            self.set(format!("joint `{}` effort", joint.name), efforts.into_iter().flatten());
        }
        let mut wrenches: Vec<_> =
            rows.iter().map(|(time, input)| (*time, input.base_wrench)).collect();
        wrenches.dedup_by_key(|(_, wrench)| *wrench);
        let numbers = wrenches.iter().flat_map(|(time, wrench)| {
            std::iter::once(time).chain(&wrench.force).chain(&wrench.torque).copied()
        });
        self.set("base wrench", numbers);
    }
}
