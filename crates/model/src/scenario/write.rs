//! Writing a scenario file.

use std::collections::HashSet;
use std::path::Path;

use toml_writer::{ToTomlKey, ToTomlValue};

use super::format::FORMAT;
use super::{RobotScenario, Scenario, Subject, Tolerance};
use crate::limits::MAX_MAGNITUDE;
use crate::numbers::rpy_of;
use crate::{BoatScenario, Feature, Format, Schedule, TorqueLaw};

impl Scenario {
    /// The text of a scenario file that reads back to the same motion.
    ///
    /// `robot_path` is written as given, so it is absolute or relative to where the text is saved.
    /// A boat has no use for it.
    pub fn to_toml(&self, robot_path: &Path) -> String {
        let mut out = Writer(format!("format = {FORMAT}\n"));
        if !self.description.is_empty() {
            out.key("description", self.description.to_toml_value());
        }
        out.numbers("duration", &[self.clock.duration()]);
        out.numbers("timestep", &[self.clock.timestep()]);
        match &self.subject {
            Subject::Robot(robot) => out.robot(robot, robot_path),
            Subject::Boat(boat) => out.boat(boat),
        }
        out.tolerance(self.tolerance);
        out.0
    }
}

struct Writer(String);

impl Writer {
    fn table(&mut self, name: &str) {
        self.0.extend(["\n[", name, "]\n"]);
    }

    fn key(&mut self, key: &str, value: String) {
        self.0.extend([&key.to_toml_key(), " = ", &value, "\n"]);
    }

    fn numbers(&mut self, key: &str, values: &[f64]) {
        self.key(key, spell(values));
    }

    fn rows<Row: AsRef<[f64]>>(&mut self, key: &str, rows: &[Row]) {
        let lines: String =
            rows.iter().map(|row| format!("    {},\n", spell(row.as_ref()))).collect();
        self.key(key, format!("[\n{lines}]"));
    }

    fn features<'a>(&mut self, key: &str, features: impl IntoIterator<Item = &'a Feature>) {
        let names: Vec<&str> = features.into_iter().map(|feature| feature.name()).collect();
        if !names.is_empty() {
            self.key(key, format!("{names:?}"));
        }
    }

    /// One part of a schedule, with a row only where that part changes.
    fn held<T, const N: usize>(
        &mut self,
        key: &str,
        of: &Schedule<T>,
        part: impl Fn(&T) -> [f64; N],
    ) {
        match &of.changes(part)[..] {
            [constant] => self.numbers(key, &constant[1..]),
            rows => self.rows(key, rows),
        }
    }

    fn robot(&mut self, scenario: &RobotScenario, robot_path: &Path) {
        let RobotScenario { robot, gravity, initial, inputs, targets, control_period } = scenario;
        self.numbers("gravity", gravity.as_slice());
        self.table("robot");
        // The first release reads only `urdf`.
        let key = if robot.format == Format::Urdf { "urdf" } else { "file" };
        self.key(key, robot_path.to_string_lossy().to_toml_value());
        robot.model.iter().for_each(|model| self.key("model", model.to_toml_value()));
        if robot.free_as_written && initial.base.is_none() {
            self.key("fixed_base", true.to_toml_value());
        }
        let enforced = robot.enforced.iter().filter(|&&it| robot.format.waits_for(it));
        self.features("enforce", enforced.filter(|it| !Feature::BEYOND_REFERENCE.contains(it)));
        self.features("without", &robot.left_out);
        control_period.iter().for_each(|&period| self.numbers("control_period", &[period]));
        if !robot.xacro_args.is_empty() {
            self.table("robot.xacro_args");
            robot.xacro_args.iter().for_each(|(name, value)| self.key(name, value.to_toml_value()));
        }
        if let Some(base) = &initial.base {
            self.table("robot.floating_base");
            self.numbers("position", base.position.as_slice());
            self.numbers("rpy", &rpy_of(&base.orientation));
            self.numbers("velocity", base.velocity.as_slice());
            self.numbers("angular_velocity", base.angular_velocity.as_slice());
            self.held("force", inputs, |input| input.base_wrench.force.data.0[0]);
            self.held("torque", inputs, |input| input.base_wrench.torque.data.0[0]);
        }
        for (link, written) in
            robot.mechanism.parts().links().iter().zip(robot.in_text.parts().links())
        {
            if link.gravity_compensation != written.gravity_compensation {
                self.table(&format!("robot.links.{}", link.name.to_toml_key()));
                self.numbers("gravity_compensation", &[link.gravity_compensation]);
            }
        }
        for (index, actuator) in robot.mechanism.general_actuators() {
            self.table(&format!("robot.actuators.{}", actuator.name.to_toml_key()));
            self.held("control", targets, |targets| [targets.control(index)]);
        }
        let overridden: HashSet<&String> = robot.overridden_joints.iter().collect();
        for (index, joint) in robot.mechanism.joints().iter().enumerate() {
            self.table(&format!("robot.joints.{}", joint.name.to_toml_key()));
            self.numbers("position", &[initial.positions[index]]);
            self.numbers("velocity", &[initial.velocities[index]]);
            if overridden.contains(&joint.name) {
                self.numbers("damping", &[joint.damping]);
                self.numbers("friction", &[joint.friction]);
            }
            self.held("effort", inputs, |input| [input.efforts[index]]);
            let written = &robot.in_text.joints()[index];
            let limits = [joint, written].map(|joint| joint.effort_clamp.unwrap_or(MAX_MAGNITUDE));
            for (key, value, declared) in [
                ("armature", joint.armature, written.armature),
                ("stiffness", joint.stiffness, written.stiffness),
                ("spring_position", joint.spring_position, written.spring_position),
                ("kp", joint.kp, written.kp),
                ("kd", joint.kd, written.kd),
                ("effort_limit", limits[0], limits[1]),
            ] {
                if value != declared {
                    self.numbers(key, &[value]);
                }
            }
            if joint.kp != 0.0 {
                self.held("target", targets, |targets| [targets.positions[index]]);
            }
            if joint.kd != 0.0 {
                self.held("target_velocity", targets, |targets| [targets.velocities[index]]);
            }
        }
    }

    fn boat(&mut self, scenario: &BoatScenario) {
        let BoatScenario { parameters: boat, torque_law, initial, inputs } = scenario;
        self.table("boat");
        self.numbers("mass", &[boat.mass]);
        self.numbers("inertia", &[boat.inertia]);
        self.numbers("air_density", &[boat.air_density]);
        self.numbers("water_density", &[boat.water_density]);
        self.rows("sail_lift_coeffs", boat.sail_lift_coeffs.rows());
        self.rows("sail_drag_coeffs", boat.sail_drag_coeffs.rows());
        self.rows("sail_areas", boat.sail_areas.rows());
        self.rows("rudder_drag_coeffs", boat.rudder_drag_coeffs.rows());
        self.rows("rudder_areas", boat.rudder_areas.rows());
        self.numbers("sail_dist", &[boat.sail_dist]);
        self.numbers("rudder_dist", &[boat.rudder_dist]);
        if *torque_law == TorqueLaw::CrossProduct {
            self.key("torque_law", "cross_product".to_toml_value());
        }
        self.table("boat.initial");
        self.numbers("position", initial.position.as_slice());
        self.numbers("heading", &[initial.heading]);
        self.numbers("velocity", initial.velocity.as_slice());
        self.numbers("yaw_rate", &[initial.yaw_rate]);
        self.table("boat.inputs");
        self.held("wind", inputs, |input| [input.wind.x, input.wind.y]);
        self.held("current", inputs, |input| [input.current.x, input.current.y]);
        self.held("sail_deg", inputs, |input| [input.sail_deg]);
        self.held("rudder_deg", inputs, |input| [input.rudder_deg]);
    }

    fn tolerance(&mut self, tolerance: Tolerance) {
        if tolerance != Tolerance::default() {
            self.table("tolerance");
        }
        tolerance.given().for_each(|(key, value)| self.numbers(key, &[value]));
        tolerance.model.iter().for_each(|&share| self.numbers("model", &[share]));
    }
}

/// One number alone, and several as a list.
fn spell(values: &[f64]) -> String {
    match values {
        [value] => format!("{value:?}"),
        _ => format!("{values:?}"),
    }
}
