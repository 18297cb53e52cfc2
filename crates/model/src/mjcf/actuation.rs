//! From `<actuator>` to the mechanism's actuators, and the gains that depend on its inertia.

use std::collections::HashMap;

use super::actuator::{ActuatorSpec, Law};
use super::attributes::Attributes;
use super::defaults::MAIN;
use super::mobility::Mobility;
use super::robot::{Part, Robot};
use super::settings::Flag;
use super::tendons::{Route, Tendons};
use crate::Diagnostic;
use crate::limits::MAX_LINKS;
use crate::mechanism::{Actuator, Source};
use crate::xml::Element;

const REMOVE: &str = "remove the actuator from a copy of the file, or make it a <motor> on a joint";

/// What an actuator pulls on.
struct Transmission {
    /// Each joint's share of its length, before the gear.
    coefficients: Vec<(usize, f64)>,
    /// Of that joint or tendon.
    range: [f64; 2],
    is_joint: bool,
}

/// Gives the robot its actuators, in the file's order. One that does not act keeps its place.
pub(super) fn actuate(robot: &mut Robot<'_>, tendons: &Tendons<'_>) -> Result<(), Diagnostic> {
    let scene = robot.scene;
    let (mut actuators, mut ratios, mut gears) = (Vec::new(), Vec::new(), 0);
    // An actuator's own damping adds to its joint's, even to one that `springdamper` sets.
    let mut damping = HashMap::new();
    for element in scene.root.children_named("actuator").flat_map(|it| &it.children) {
        let given = Attributes(element);
        let mut spec = scene.defaults.of(element, MAIN)?.actuator.clone();
        spec.read(given)?;
        let mut actuator = Actuator::new(element.get("name").unwrap_or_default(), Vec::new());
        actuator.source = element.source();
        let target = transmission(element, robot, tendons)?;
        if let Some(target) = &target {
            check(&spec, target, given)?;
            compile(&mut actuator, &spec, target, element, robot)?;
            if let &[(joint, gear)] = &actuator.gears[..] {
                robot.parts.joints_mut()[joint].armature += gear * gear * spec.armature;
                *damping.entry(joint).or_insert(0.0) += gear * gear * spec.damping[0];
            }
        }
        let disabled = scene.options.disabled_groups.contains(&spec.group);
        if target.is_none() || disabled || !scene.options.has(Flag::Actuation) {
            actuator.switch_off();
        }
        if actuator.gain == -actuator.bias[1] && actuator.bias[2] > 0.0 {
            ratios.push(actuators.len());
        }
        gears += 1 + actuator.gears.len();
        if gears > 10 * MAX_LINKS {
            let message = format!("the actuators pass the limit of {} joints", 10 * MAX_LINKS);
            return Err(element.fault(message, "name a file that holds one robot"));
        }
        actuators.push(actuator);
    }
    tune(robot, &mut actuators, &ratios)?;
    for (index, joint) in robot.parts.joints_mut().iter_mut().enumerate() {
        joint.damping += scene.options.gated(Flag::Damper, *damping.get(&index).unwrap_or(&0.0));
        if joint.stiffness == 0.0 {
            joint.spring_position = 0.0;
        }
    }
    robot.parts.set_actuators(actuators);
    Ok(())
}

/// `None` if it does not touch the robot.
fn transmission<'a>(
    element: &'a Element,
    robot: &Robot<'a>,
    tendons: &Tendons<'_>,
) -> Result<Option<Transmission>, Diagnostic> {
    let (given, compiler) = (Attributes(element), &robot.scene.compiler);
    let refuse = |what: &str| Err(given.unsupported("actuator", what, REMOVE));
    let targets = ["joint", "jointinparent", "tendon", "site", "cranksite", "body"];
    let targets: Vec<&str> = targets.into_iter().filter(|it| given.text(it).is_some()).collect();
    let [target] = targets[..] else {
        let message = format!("{} must act on exactly one thing", given.label("actuator"));
        return Err(element.fault(message, "give it either `joint` or `tendon`"));
    };
    if let Some(tendon) = tendons.find(element, "tendon")? {
        let clamp = tendon.spec.actuator_range.in_force(tendon.element, compiler.autolimits)?;
        return match &tendon.route {
            Route::Apart => Ok(None),
            Route::Spatial => refuse("pulls on a spatial tendon"),
            Route::Fixed(_) if clamp.is_some() => refuse("is on a tendon with `actuatorfrcrange`"),
            Route::Fixed(coefficients) => {
                let (coefficients, range) = (coefficients.clone(), tendon.spec.range.bounds);
                Ok(Some(Transmission { coefficients, range, is_joint: false }))
            }
        };
    }
    if !target.starts_with("joint") {
        let sites = ["site", "refsite", "cranksite", "slidersite"].map(|name| (name, "site"));
        let acts =
            robot.touches(element, &sites)? || robot.touches(element, &[("body", "body")])?;
        return if acts { refuse(&format!("acts at a `{target}`")) } else { Ok(None) };
    }
    match robot.find(element, target, "joint")? {
        Some(Part::Joint(index, joint)) => {
            let (coefficients, range) = (vec![(index, 1.0)], joint.range(compiler)?);
            Ok(Some(Transmission { coefficients, range, is_joint: true }))
        }
        Some(Part::Moving) => refuse("acts on a free joint"),
        _ => Ok(None),
    }
}

fn check(
    spec: &ActuatorSpec<'_>,
    on: &Transmission,
    given: Attributes<'_>,
) -> Result<(), Diagnostic> {
    let Law { written_as, dynamics_type, gain_type, bias_type, gain, .. } = spec.law;
    let what = if !matches!(written_as, "general" | "motor" | "position" | "velocity") {
        format!("is written as <{written_as}>")
    } else if dynamics_type != "none" {
        format!("has dynamics of its own (`dyntype` or `timeconst`: {dynamics_type})")
    } else if gain_type != "fixed" && !(gain_type == "affine" && gain[1..3] == [0.0; 2]) {
        format!("has a gain that varies (`gaintype`: {gain_type})")
    } else if !matches!(bias_type, "none" | "affine") {
        format!("has the `biastype` {bias_type}")
    } else if spec.delay != 0.0 {
        "has a `delay`".into()
    } else if spec.damping[0] < 0.0 || spec.damping[1..] != [0.0; 2] {
        "has a negative or a polynomial `damping`".into()
    } else if !on.is_joint && (spec.armature != 0.0 || spec.damping[0] != 0.0) {
        "gives a tendon `armature` or `damping`".into()
    } else {
        return Ok(());
    };
    Err(given.unsupported("actuator", &what, REMOVE))
}

fn compile(
    actuator: &mut Actuator,
    spec: &ActuatorSpec<'_>,
    on: &Transmission,
    element: &Element,
    robot: &Robot<'_>,
) -> Result<(), Diagnostic> {
    let (law, autolimits) = (&spec.law, robot.scene.compiler.autolimits);
    actuator.gears =
        on.coefficients.iter().map(|&(joint, it)| (joint, it * spec.gear[0])).collect();
    actuator.gain = law.gain[0];
    let mut control_range = spec.control_range;
    if law.bias_type == "affine" {
        actuator.bias.copy_from_slice(&law.bias[..3]);
        if law.inherit_range > 0.0 && law.gain_type == "fixed" && law.gain[0] == -law.bias[1] {
            let [lower, upper] = on.range;
            if lower >= upper || !(upper - lower).is_finite() {
                let label = Attributes(element).label("actuator");
                let fix = "give its joint or tendon a `range`";
                return Err(element.fault(format!("{label} cannot use `inheritrange`"), fix));
            }
            let (middle, half) = ((lower + upper) / 2.0, law.inherit_range * (upper - lower) / 2.0);
            control_range.bounds = [middle - half, middle + half];
        }
    }
    let control_range = control_range.in_force(element, autolimits)?;
    actuator.control_range = robot.scene.options.gated(Flag::ControlClamp, control_range);
    actuator.force_range = spec.force_range.in_force(element, autolimits)?;
    Ok(())
}

/// Turns each `springdamper`, and the `dampratio` of some actuators, into gains.
fn tune(
    robot: &mut Robot<'_>,
    actuators: &mut [Actuator],
    ratios: &[usize],
) -> Result<(), Diagnostic> {
    let sprung = robot.joints().into_iter();
    let sprung: Vec<_> =
        sprung.filter_map(|(at, it)| Some((at, it.spec.spring_damper()?))).collect();
    if sprung.is_empty() && ratios.is_empty() {
        return Ok(());
    }
    let (mobility, options) = (Mobility::of(&robot.parts), &robot.scene.options);
    let massless = |source: &Source, name: &str| {
        let message = format!("`{name}` has no value here, since a joint moves no mass");
        source.fault(message, "give each body that moves a mass, or its joint `armature`")
    };
    for (index, [seconds, ratio]) in sprung {
        let joint = &mut robot.parts.joints_mut()[index];
        let inertia = mobility.inertia_along(&[(index, 1.0)]);
        let inertia = inertia.ok_or_else(|| massless(&joint.source, "springdamper"))?;
        let stiffness = inertia / (seconds * ratio).powi(2).max(1e-15);
        joint.stiffness = options.gated(Flag::Spring, stiffness);
        joint.damping = options.gated(Flag::Damper, 2.0 * inertia / seconds.max(1e-15));
    }
    for &index in ratios {
        let actuator = &mut actuators[index];
        let inertia = mobility.inertia_along(&actuator.gears).filter(|_| actuator.gain >= 0.0);
        let inertia = inertia.ok_or_else(|| massless(&actuator.source, "dampratio"))?;
        actuator.bias[2] *= -2.0 * (actuator.gain * inertia).sqrt();
    }
    Ok(())
}
