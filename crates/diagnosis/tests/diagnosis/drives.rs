//! Rotors, springs, servos, clamps and couplings.

use std::path::Path;

use analytic::multibody::Dynamics;
use analytic::recurrence::{Recurrence, Scheme};
use approx::assert_relative_eq;
use backend::{Cause, Description, EngineError, Precision, Simulation};
use diagnosis::Examination;
use model::mechanism::{Builder, Coupling, Joint};
use model::scenario::Scenario;
use model::{Conditions, Feature, Input, Mechanism, RobotFile, State, States, Targets};
use results::record::Finding;

fn scenario(name: &str) -> Mechanism {
    let path = format!("{}/../../tests/data/drives/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    Scenario::read(Path::new(&path)).unwrap().robot().unwrap().mechanism.clone()
}

pub(crate) fn joint<'a>(parts: &'a mut Builder, name: &str) -> &'a mut Joint {
    parts.joints_mut().iter_mut().find(|joint| joint.name == name).unwrap()
}

fn coupling(parts: &mut Builder) -> &mut Coupling {
    joint(parts, "oppose").coupling.as_mut().unwrap()
}

pub(crate) struct Textbook {
    mechanism: Mechanism,
    scheme: Scheme,
    precision: Precision,
    /// Gets the step, the state and the targets, and alters the input.
    pub(crate) input: fn(f64, &State, &Targets, &mut Input),
    conditions: Conditions,
    state: State,
    targets: Targets,
    seed: u64,
    model_tolerance: f64,
}

impl Textbook {
    pub(crate) fn of(mechanism: Mechanism) -> Self {
        Self {
            seed: 7,
            model_tolerance: 0.0,
            scheme: Scheme::ALL[0],
            precision: Precision::F64,
            input: |_, _, _, _| {},
            conditions: Conditions { gravity: Conditions::DEFAULT_GRAVITY, timestep: 0.001 },
            state: mechanism.coordinates().zero_state(),
            targets: Targets::zero(mechanism.joints().len()),
            mechanism,
        }
    }

    pub(crate) fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(crate) fn with_model_tolerance(self, model_tolerance: f64) -> Self {
        Self { model_tolerance, ..self }
    }

    /// Whether the model check passes, and the findings.
    pub(crate) fn against(mut self, model: &Mechanism) -> (bool, Vec<Finding>) {
        let description = Description { precision: self.precision, ..Description::default() };
        let exam = Examination::new(model, self.conditions, &description, self.seed)
            .with_model_tolerance(self.model_tolerance);
        (exam.check_model(&mut self).unwrap().check.passed, exam.diagnose(&mut self, &[]).unwrap())
    }

    #[track_caller]
    fn one_finding(self, model: &Mechanism) -> Finding {
        let (passed, mut findings) = self.against(model);
        assert!(!passed && findings.len() == 1, "passed: {passed}, {findings:#?}");
        findings.remove(0)
    }
}

impl Simulation for Textbook {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        (self.conditions, self.state) = (*conditions, state.clone());
        Ok(())
    }

    fn aim(&mut self, targets: &Targets) -> Result<(), EngineError> {
        self.targets = targets.clone();
        Ok(())
    }

    fn step(
        &mut self,
        input: &Input,
        count: usize,
        states: &mut States,
    ) -> Result<(), EngineError> {
        for _ in 0..count {
            let mut input = input.clone();
            (self.input)(self.conditions.timestep, &self.state, &self.targets, &mut input);
            let mut recurrence =
                Recurrence::start(&self.mechanism, self.scheme, &self.conditions, &self.state);
            recurrence.aim(&self.targets);
            self.state = recurrence.step(&input).unwrap().clone();
            if self.precision == Precision::F32 {
                let row: Vec<f64> = self.state.values().map(|it| f64::from(it as f32)).collect();
                self.state.set_from_row(&row);
            }
            states.push(&self.state);
        }
        Ok(())
    }
}

#[track_caller]
fn planted(model: &Mechanism, plant: impl FnOnce(&mut Builder)) -> Finding {
    Textbook::of(model.edited(plant)).one_finding(model)
}

#[test]
fn right_engines_pass_and_get_no_finding() {
    let mut models =
        ["arm_servo", "pendulum_servo", "pendulum_spring", "gripper_mimic"].map(scenario).to_vec();
    models.push(scenario("gripper_mimic").edited(|parts| {
        parts.floating_base = true;
        parts.links_mut()[0].inertial = parts.links()[1].inertial;
        parts.links_mut()[2].gravity_compensation = 1.0;
        let (grip, oppose) = (0.003, 0.002);
        (joint(parts, "grip").friction, joint(parts, "oppose").friction) = (grip, oppose);
        joint(parts, "grip").effort_clamp = Some(0.02);
    }));
    models.push(scenario("gripper_mimic").edited(|parts| coupling(parts).multiplier = 0.0));
    // Too weak to start its joint.
    models.push(
        scenario("pendulum_servo").edited(|parts| joint(parts, "pivot").effort_clamp = Some(0.1)),
    );
    for (index, model) in models.iter().enumerate() {
        for scheme in Scheme::distinct_on(Scheme::ALL, model) {
            for precision in [Precision::F64, Precision::F32] {
                let engine = Textbook { scheme, precision, ..Textbook::of(model.clone()) };
                let (passed, findings) = engine.against(model);
                assert!(
                    passed && findings.is_empty(),
                    "{index}, {scheme}, {precision:?}: {passed}, {findings:#?}"
                );
            }
        }
    }
}

#[test]
fn an_error_of_one_percent_is_named_with_its_value() {
    type Parameter = fn(&mut Joint) -> &mut f64;
    let (armature, stiffness): (Parameter, Parameter) =
        (|it| &mut it.armature, |it| &mut it.stiffness);
    let (kp, kd): (Parameter, Parameter) = (|it| &mut it.kp, |it| &mut it.kd);
    let multiplier: Parameter = |it| &mut it.coupling.as_mut().unwrap().multiplier;
    for (name, place, parameter, cause, quantity) in [
        ("pendulum_spring", "pivot", armature, Cause::Armature, "rotor inertia"),
        ("arm_servo", "elbow", armature, Cause::Armature, "rotor inertia"),
        ("pendulum_spring", "pivot", stiffness, Cause::Spring, "spring stiffness"),
        ("arm_servo", "slide", stiffness, Cause::Spring, "spring stiffness"),
        ("pendulum_servo", "pivot", kp, Cause::Servo, "kp"),
        ("arm_servo", "slide", kp, Cause::Servo, "kp"),
        ("gripper_mimic", "grip", kp, Cause::Servo, "kp"),
        ("pendulum_servo", "pivot", kd, Cause::Servo, "kd"),
        ("arm_servo", "shoulder", kd, Cause::Servo, "kd"),
        ("gripper_mimic", "oppose", multiplier, Cause::Coupling, "multiplier"),
    ] {
        let mut declared = 0.0;
        let finding = planted(&scenario(name), |parts| {
            let value = parameter(joint(parts, place));
            declared = std::mem::replace(value, 1.01 * *value);
        });
        assert_eq!((finding.cause, finding.joint.as_deref()), (cause, Some(place)), "{finding:#?}");
        assert!(finding.quantity.as_ref().unwrap().starts_with(quantity), "{finding:#?}");
        assert_eq!(finding.declared, Some(declared));
        assert_relative_eq!(finding.observed.unwrap(), 1.01 * declared, max_relative = 1e-6);
    }
}

#[test]
fn what_is_lost_added_or_moved_is_named() {
    type Plant = fn(&mut Builder);
    let cases: [(&str, Plant, Cause, &str); 10] = [
        ("arm_servo", |it| it.remove(Feature::Armature), Cause::Armature, "has no rotor inertia"),
        ("arm_servo", |it| it.remove(Feature::Springs), Cause::Spring, "`slide` has no spring"),
        ("arm_servo", |it| it.remove(Feature::EffortLimits), Cause::Effort, "15 N·m, is ignored"),
        (
            "arm_servo",
            |it| joint(it, "shoulder").effort_clamp = Some(14.0),
            Cause::Effort,
            "clamped at 14 N·m, not 15",
        ),
        ("arm_servo", |it| joint(it, "slide").spring_position = 0.0, Cause::Spring, "not 0.02"),
        (
            "arm_servo",
            |it| (joint(it, "elbow").stiffness, joint(it, "elbow").spring_position) = (2.0, 0.5),
            Cause::Spring,
            "2 N·m/rad of spring stiffness that your file does not declare, at rest at 0.5 rad",
        ),
        (
            "arm_servo",
            |it| it.links_mut()[2].gravity_compensation = 1.0,
            Cause::Gravity,
            "0 times its weight, not 1",
        ),
        ("gripper_mimic", |it| it.remove(Feature::Mimic), Cause::Coupling, "`oppose` moves freely"),
        ("gripper_mimic", |it| coupling(it).multiplier = 1.5, Cause::Coupling, "of 1.5, not -1.5"),
        ("gripper_mimic", |it| coupling(it).offset = 0.0, Cause::Coupling, "rad, not 0.2"),
    ];
    for (name, plant, cause, words) in cases {
        let finding = planted(&scenario(name), plant);
        assert!(finding.cause == cause && finding.message.contains(words), "{words}: {finding:#?}");
    }
}

#[test]
fn a_fault_is_named_beside_a_coupling_that_is_held_or_not() {
    let model = scenario("gripper_mimic");
    for (without, mut expected) in [(None, vec![]), (Some(Feature::Mimic), vec![Cause::Coupling])] {
        let engine = model.edited(|parts| {
            without.into_iter().for_each(|feature| parts.remove(feature));
            joint(parts, "wrist").damping *= 2.0;
        });
        let (_, findings) = Textbook::of(engine).against(&model);
        expected.insert(0, Cause::Damping);
        assert_eq!(findings.iter().map(|it| it.cause).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_soft_coupling_is_not_taken_for_none() {
    let model = scenario("gripper_mimic");
    let mut engine = Textbook::of(model.edited(|parts| parts.remove(Feature::Mimic)));
    engine.input = |_, State { positions: q, velocities: v, .. }, _, input| {
        let force = -0.5 * (q[2] + 1.5 * q[1] - 0.2) - 0.005 * (v[2] + 1.5 * v[1]);
        input.efforts[1] += 1.5 * force;
        input.efforts[2] += force;
    };
    let finding = engine.one_finding(&model);
    assert!(finding.cause == Cause::Coupling && finding.message.contains("softly"), "{finding:#?}");
}

#[test]
fn a_position_mode_that_takes_no_torques_is_named() {
    let model = scenario("pendulum_spring").edited(|parts| joint(parts, "pivot").kp = 0.3);
    let mut engine = Textbook::of(model.edited(|parts| parts.remove(Feature::Servos)));
    engine.input = |step, state, targets, input| {
        let speed = 0.3 * (targets.positions[0] - state.positions[0]) / step;
        input.efforts[0] += 0.05 * (speed - state.velocities[0]) / step;
    };
    let finding = engine.one_finding(&model);
    assert!(
        finding.cause == Cause::Servo && finding.message.contains("not in N·m/rad"),
        "{finding:#?}"
    );
}

#[test]
fn gains_that_are_accelerations_are_named() {
    let model = scenario("pendulum_spring").edited(|parts| joint(parts, "pivot").kp = 3.0);
    let inertia = Dynamics::of(&model).mass_matrix(&model.coordinates().zero_state())[0];
    let finding = planted(&model, |parts| joint(parts, "pivot").kp *= inertia);
    assert!(finding.message.contains("a kp of 3 is an acceleration"), "{finding:#?}");
    assert_relative_eq!(finding.observed.unwrap(), 3.0 * inertia, max_relative = 1e-9);
}

#[test]
fn a_clamp_on_the_servo_alone_is_named() {
    let model = scenario("pendulum_servo");
    let mut engine = Textbook::of(model.edited(|parts| {
        [Feature::Servos, Feature::EffortLimits].into_iter().for_each(|it| parts.remove(it))
    }));
    engine.input = |_, state, targets, input| {
        let servo = 18.0 * (targets.positions[0] - state.positions[0])
            + 0.9 * (targets.velocities[0] - state.velocities[0]);
        input.efforts[0] += servo.clamp(-2.9, 2.9);
    };
    let finding = engine.one_finding(&model);
    assert!(
        finding.cause == Cause::Effort && finding.message.contains("servo alone"),
        "{finding:#?}"
    );
}

#[test]
fn an_ignored_target_velocity_is_named() {
    let model = scenario("arm_servo");
    let mut engine = Textbook::of(model.clone());
    engine.input = |_, _, targets, input| input.efforts[1] -= 1.5 * targets.velocities[1];
    let finding = engine.one_finding(&model);
    assert_eq!(finding.message, "the servo of joint `elbow` ignores its target velocity");
}

#[test]
fn what_the_file_declares_is_told_from_what_an_engine_invents() {
    let gripper = include_str!("../../../../tests/data/drives/gripper.urdf");
    let text = gripper.replace(
        "</robot>",
        r#"<transmission type="SimpleTransmission"><joint name="wrist"/><actuator name="motor">
             <drake:gear_ratio value="10"/><drake:rotor_inertia value="1e-4"/></actuator></transmission>
           <gazebo reference="grip"><springStiffness>0.3</springStiffness></gazebo>
           <gazebo reference="thumb"><turnGravityOff>true</turnGravityOff></gazebo></robot>"#,
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("r.urdf"), &text).unwrap();
    let file = RobotFile::read(&folder.path().join("r.urdf")).unwrap();
    for (feature, cause, element) in [
        (Feature::Armature, Cause::Armature, "rotor_inertia"),
        (Feature::Springs, Cause::Spring, "springStiffness"),
        (Feature::GravityCompensation, Cause::Gravity, "turnGravityOff"),
        (Feature::Mimic, Cause::Coupling, "<mimic"),
    ] {
        let engine = file.clone().enforcing(&[feature]).unwrap().mechanism;
        let finding = Textbook::of(engine).one_finding(&file.mechanism);
        let line = text.lines().position(|line| line.contains(element)).unwrap() as u32 + 1;
        assert_eq!((finding.cause, finding.line), (cause, Some(line)), "{finding:#?}");
        assert!(finding.fix.contains(&format!("--enforce {feature}")), "{finding:#?}");
    }
    let invented = planted(&file.mechanism, |parts| joint(parts, "grip").stiffness = 0.2);
    assert!(
        invented.message.contains("does not declare")
            && !invented.fix.contains("--enforce springs")
    );
}

/// A larger tensor moves a pendulum just as a rotor does.
#[test]
fn of_two_equal_accounts_the_round_one_is_named() {
    let model =
        RobotFile::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../urdf/pendulum.urdf"));
    let model = model.unwrap().mechanism;
    let with_rotor = |armature| {
        let mut parts = model.parts().clone();
        joint(&mut parts, "pivot").armature = armature;
        Textbook::of(parts.build()).one_finding(&model).cause
    };
    assert_eq!([0.1, 0.0137].map(with_rotor), [Cause::Armature, Cause::Inertia]);
}
