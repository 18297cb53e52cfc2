//! `verify` names each slip that is planted around a real engine.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use backend::{
    Backend, Description, Engine, EngineError, Model, Options, Probe, Simulation, conventions,
};
use model::{BaseState, BodyTree, Conditions, Input, RobotFile, State, States, Urdf};
use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use process_backend::{Outcome, verify};
use rapier_backend::Rapier;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Slip {
    None,
    NotANumber,
    ExtraState,
    VelocitiesNotSet,
    JointsSwapped,
    GravityKept,
    TimestepKept,
    EffortsSwapped,
    EffortsNegated,
    InputOnce,
    InputLingers,
    AxisReversed,
    Wrapped,
    NoDamping,
    NoFriction,
    BatchDrifts,
    ResetLeaks,
    ProbesSkipResets,
    QuaternionLast,
    QuaternionInverted,
    VelocityInBase,
    SpinInBase,
    VelocityAtCenter,
    WrenchInBase,
    ForceAtCenter,
    OnlyArticulations,
    ContinuousWrapped,
    SpinInJointedBase,
    WeakHinge,
}

impl Backend for Slip {
    fn name(&self) -> &str {
        "planted"
    }

    fn describe(&self, options: &Options) -> Result<Description, EngineError> {
        Rapier.describe(options)
    }

    fn load(
        &self,
        options: &Options,
        model: Model<'_>,
    ) -> Result<Box<dyn Simulation>, EngineError> {
        let mut robot = model.urdf.robot.clone();
        if *self == Self::OnlyArticulations && robot.joints.is_empty() {
            return Err(EngineError::Unsupported("it needs a joint".into()));
        }
        for joint in &mut robot.joints {
            match self {
                Self::NoDamping => joint.damping = 0.0,
                Self::NoFriction => joint.friction = 0.0,
                Self::AxisReversed if joint.name == "hinge" => joint.axis = -joint.axis,
                _ => {}
            }
        }
        let center = BodyTree::from(&robot).bodies[0].mass_properties.center_of_mass;
        let urdf = Urdf::from_robot(robot);
        let inner = Rapier.load(options, Model { urdf: &urdf, ..model })?;
        let slip = match self {
            Self::ContinuousWrapped if model.urdf.text.contains("continuous") => Self::Wrapped,
            Self::SpinInJointedBase if !model.urdf.robot.joints.is_empty() => Self::SpinInBase,
            Self::WeakHinge if !model.urdf.text.contains("hinge") => Self::None,
            other => *other,
        };
        Ok(Box::new(Planted { slip, inner, center, first: None, base: None, input: None }))
    }
}

struct Planted {
    slip: Slip,
    inner: Box<dyn Simulation>,
    center: Vector3<f64>,
    first: Option<Conditions>,
    base: Option<BaseState>,
    input: Option<Input>,
}

impl Planted {
    /// Mistranslates a state on its way into the engine, or the opposite way on its way out.
    fn translate(&self, state: &mut State, inward: bool) {
        if self.slip == Slip::JointsSwapped && state.positions.len() == 3 {
            state.positions.swap(1, 2);
            state.velocities.swap(1, 2);
        }
        let Some(base) = &mut state.base else { return };
        let q = base.orientation;
        let (turn, sign) = if inward { (q, -1.0) } else { (q.inverse(), 1.0) };
        let unit = |w, x, y, z| UnitQuaternion::new_normalize(Quaternion::new(w, x, y, z));
        match self.slip {
            Slip::QuaternionLast if inward => base.orientation = unit(q.k, q.w, q.i, q.j),
            Slip::QuaternionLast => base.orientation = unit(q.i, q.j, q.k, q.w),
            Slip::QuaternionInverted => base.orientation = q.inverse(),
            Slip::VelocityInBase => base.velocity = turn * base.velocity,
            Slip::SpinInBase => base.angular_velocity = turn * base.angular_velocity,
            Slip::VelocityAtCenter => {
                base.velocity += sign * base.angular_velocity.cross(&(q * self.center));
            }
            _ => {}
        }
    }

    fn mistake(&mut self, given: &Input, step: usize) -> Input {
        let (mut input, turn) = (given.clone(), self.base.unwrap_or_default().orientation);
        let (none, wrench) = (Input::zero(given.efforts.len()), &mut input.base_wrench);
        match self.slip {
            Slip::EffortsSwapped if given.efforts.len() == 3 => input.efforts.swap(1, 2),
            Slip::EffortsNegated => input.efforts.iter_mut().for_each(|effort| *effort *= -1.0),
            Slip::InputOnce if step > 0 => input = none,
            Slip::InputLingers if *given == none => input = self.input.clone().unwrap_or(none),
            Slip::WrenchInBase => wrench.force = turn * wrench.force,
            Slip::ForceAtCenter => wrench.torque += (turn * self.center).cross(&wrench.force),
            _ => {}
        }
        self.input.insert(input).clone()
    }
}

impl Simulation for Planted {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        let (mut conditions, mut state) = (*conditions, state.clone());
        let first = self.first.unwrap_or(conditions);
        match self.slip {
            Slip::VelocitiesNotSet => state.velocities.fill(0.0),
            Slip::WeakHinge => conditions.gravity *= 1.353 / 8.305,
            Slip::GravityKept => conditions.gravity = first.gravity,
            Slip::TimestepKept => conditions.timestep = first.timestep,
            Slip::ResetLeaks if self.first.is_some() => conditions.gravity.z += 1e-9,
            _ => {}
        }
        self.translate(&mut state, true);
        (self.first, self.base, self.input) = (Some(first), state.base, None);
        self.inner.reset(&conditions, &state)
    }

    fn step(
        &mut self,
        input: &Input,
        count: usize,
        states: &mut States,
    ) -> Result<(), EngineError> {
        for step in 0..count + usize::from(self.slip == Slip::ExtraState) {
            let (input, mut stepped) = (self.mistake(input, step), States::new(states.layout()));
            self.inner.step(&input, 1, &mut stepped)?;
            let mut state = stepped.state(0);
            self.translate(&mut state, false);
            state.positions.iter_mut().for_each(|position| match self.slip {
                Slip::NotANumber => *position = f64::NAN,
                Slip::Wrapped if position.abs() > PI => {
                    *position = (*position + PI).rem_euclid(TAU) - PI
                }
                Slip::BatchDrifts if step > 15 => *position += 1e-14,
                _ => {}
            });
            states.push(&state);
        }
        Ok(())
    }

    fn probe(&mut self, probes: &[Probe], states: &mut States) -> Result<(), EngineError> {
        for (index, probe) in probes.iter().enumerate() {
            if index == 0 || self.slip != Slip::ProbesSkipResets {
                self.reset(&probe.conditions, &probe.state)?;
            }
            self.step(&probe.input, probe.steps, states)?;
        }
        Ok(())
    }
}

fn first_broken(slip: Slip, spec: &str) -> Option<(&'static str, Outcome)> {
    let engine = Engine::new(Arc::new(slip), spec.parse().unwrap()).unwrap();
    let broken = verify(&engine).find(|convention| convention.outcome != Outcome::Kept);
    broken.map(|convention| (convention.name, convention.outcome))
}

#[test]
fn a_correct_engine_keeps_every_convention_in_either_precision() {
    assert_eq!(first_broken(Slip::None, "planted"), None);
    assert_eq!(first_broken(Slip::None, "planted:precision=f32"), None);
}

/// Each slip, the convention that it breaks, and the words that name it.
const CASES: [(Slip, &str, &str); 24] = [
    (Slip::NotANumber, "states", "NaN"),
    (Slip::ExtraState, "states", "3 steps gave 4 states"),
    (Slip::VelocitiesNotSet, "reset state", "not set"),
    (Slip::JointsSwapped, "joint order", "in the order of the file"),
    (Slip::GravityKept, "gravity", "of the reset before"),
    (Slip::TimestepKept, "timestep", "4e-3 s"),
    (Slip::EffortsSwapped, "efforts", "swapped"),
    (Slip::EffortsNegated, "efforts", "sign is reversed"),
    (Slip::InputOnce, "held input", "only the first step"),
    (Slip::InputLingers, "held input", "still acts"),
    (Slip::AxisReversed, "angle sign", "turns the other way"),
    (Slip::Wrapped, "unwrapped angles", "is wrapped"),
    (Slip::NoDamping, "damping", "ignored"),
    (Slip::NoFriction, "friction", "ignored"),
    (Slip::BatchDrifts, "batches", "state 17 differs"),
    (Slip::ResetLeaks, "reset", "state 1 differs"),
    (Slip::ProbesSkipResets, "probes", "state 21 differs"),
    (Slip::QuaternionLast, "base orientation", "x, y, z, w"),
    (Slip::QuaternionInverted, "base orientation", "the world to the base"),
    (Slip::VelocityInBase, "base velocity frame", "in the base's frame"),
    (Slip::SpinInBase, "base velocity frame", "in the base's frame"),
    (Slip::VelocityAtCenter, "base origin", "at the centre of mass"),
    (Slip::WrenchInBase, "wrench frame", "in the base's frame"),
    (Slip::ForceAtCenter, "wrench point", "at the centre of mass"),
];

#[test]
fn the_first_convention_to_break_names_the_slip() {
    let missed = CASES.map(|(slip, convention, words)| match first_broken(slip, "planted") {
        Some((name, Outcome::Broken(how))) if name == convention && how.contains(words) => None,
        other => Some(format!("{slip:?}: {other:?}\n")),
    });
    assert_eq!(missed.into_iter().flatten().collect::<String>(), "");
}

#[test]
fn a_slip_that_only_some_robots_have_is_found() {
    for (slip, convention, words) in [
        (Slip::ContinuousWrapped, "unwrapped angles", "of a continuous joint"),
        (Slip::SpinInJointedBase, "base velocity frame", "with a joint on the base"),
    ] {
        let broken = first_broken(slip, "planted");
        let is_named = |name, how: &str| name == convention && how.contains(words);
        assert!(
            matches!(&broken, Some((name, Outcome::Broken(how))) if is_named(*name, how)),
            "{broken:?}"
        );
    }
}

/// A joint that turned the other way would give 1.284.
#[test]
fn a_result_that_is_only_near_a_slip_is_not_laid_to_it() {
    let broken = first_broken(Slip::WeakHinge, "planted");
    assert!(
        matches!(&broken, Some((_, Outcome::Broken(how))) if how.ends_with("not 1.353")),
        "{broken:?}"
    );
}

#[test]
fn an_engine_that_has_only_articulations_is_asked_about_its_base_too() {
    assert_eq!(first_broken(Slip::OnlyArticulations, "planted"), None);
}

/// A free chain of three hinges with damping and friction, in which nothing is symmetric.
fn own_robot() -> RobotFile {
    let link = |index: usize| {
        format!(
            r#"<link name="l{index}"><inertial><origin xyz="0.2 0.1 -0.15"/><mass value="2"/>
            <inertia ixx="0.1" iyy="0.12" izz="0.15" ixy="0" ixz="0" iyz="0"/></inertial></link>"#
        )
    };
    let joint = |(index, (name, axis)): (usize, (&str, &str))| {
        format!(
            r#"<joint name="{name}" type="continuous"><parent link="l{index}"/>
            <child link="l{}"/><origin xyz="0.3 0 0.1"/><axis xyz="{axis}"/>
            <dynamics damping="0.2" friction="0.05"/></joint>"#,
            index + 1
        )
    };
    let joints = [("hinge", "1 0 0"), ("elbow", "0 1 0"), ("wrist", "0 0 1")].into_iter();
    let parts: String = (0..4).map(link).chain(joints.enumerate().map(joint)).collect();
    let text = format!(r#"<robot name="own">{parts}</robot>"#);
    RobotFile::parse(&text, "own.urdf".as_ref()).unwrap().with_floating_base(true)
}

fn not_kept_on_its_own_robot(slip: Slip, spec: &str) -> Vec<&'static str> {
    let engine = Engine::new(Arc::new(slip), spec.parse().unwrap()).unwrap();
    let mut conventions = judge::verify_conventions(&engine, &own_robot());
    conventions.retain(|it| it.outcome != conventions::Outcome::Kept);
    assert!(
        conventions.iter().all(|it| matches!(it.outcome, conventions::Outcome::Broken(_))),
        "{conventions:?}"
    );
    conventions.iter().map(|it| it.name).collect()
}

#[test]
fn each_slip_breaks_its_convention_on_the_engines_own_robot() {
    for spec in ["planted", "planted:precision=f32"] {
        assert_eq!(not_kept_on_its_own_robot(Slip::None, spec), [""; 0], "{spec}");
    }
    for (slip, convention, _) in CASES {
        let broken = not_kept_on_its_own_robot(slip, "planted");
        assert!(broken.contains(&convention), "{slip:?} breaks only {broken:?}");
    }
}
