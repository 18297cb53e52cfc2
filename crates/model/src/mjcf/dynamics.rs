//! Gives joints of the cleaned copy another damping and friction.

use std::collections::HashMap;

use super::scene::Scene;
use super::settings::Flag;
use crate::diagnostic::quoted;
use crate::mechanism::Joint;
use crate::xml::Element;
use crate::{Diagnostic, numbers, xml};

/// For each joint, its damping if that changes, and its friction.
type Edits<'a> = HashMap<&'a str, (Option<f64>, f64)>;

/// The cleaned copy with another `[damping, friction]` for some of the joints that it has now.
pub(crate) fn with_dynamics(
    text: &str,
    dynamics: &HashMap<String, [f64; 2]>,
    joints: &[Joint],
) -> Result<String, Diagnostic> {
    let edits = joints.iter().filter_map(|joint| {
        let &[damping, friction] = dynamics.get(&joint.name)?;
        Some((&*joint.name, (Some(damping).filter(|&it| it != joint.damping), friction)))
    });
    let dynamics: &Edits<'_> = &edits.collect();
    let mut root = xml::parse(text)?;
    check(&Scene::read(&root)?, dynamics)?;
    let has_motor_damping = (root.descendants())
        .any(|it| it.get("damping").is_some() && !matches!(&*it.name, "joint" | "tendon"));
    for section in &mut root.children {
        match section.name.as_str() {
            "worldbody" => set_on_joints(section, dynamics),
            // An actuator's own damping would add to what is asked for.
            "actuator" if has_motor_damping => {
                for actuator in &mut section.children {
                    let joint = actuator.get("joint").or(actuator.get("jointinparent"));
                    if joint
                        .is_some_and(|joint| dynamics.get(joint).is_some_and(|it| it.0.is_some()))
                    {
                        actuator.set("damping", "0");
                    }
                }
            }
            _ => {}
        }
    }
    Ok(root.to_document())
}

fn set_on_joints(element: &mut Element, dynamics: &Edits<'_>) {
    let name = element.get("name").filter(|_| element.name == "joint");
    if let Some(&(damping, friction)) = name.and_then(|name| dynamics.get(name)) {
        damping.iter().for_each(|&damping| element.set("damping", numbers::spell(&[damping])));
        element.set("frictionloss", numbers::spell(&[friction]));
    }
    element.children.iter_mut().for_each(|child| set_on_joints(child, dynamics));
}

/// Refuses a value that the rest of the file would overrule.
fn check(scene: &Scene<'_>, dynamics: &Edits<'_>) -> Result<(), Diagnostic> {
    for joint in scene.bodies.iter().flat_map(|body| &body.joints) {
        let Some(&(damping, friction)) = dynamics.get(joint.name()) else { continue };
        let is_off = |value: f64, flag| value != 0.0 && !scene.options.has(flag);
        let rival = if damping.is_some() && joint.spec.spring_damper().is_some() {
            "its `springdamper`"
        } else if is_off(damping.unwrap_or(0.0), Flag::Damper) || is_off(friction, Flag::Friction) {
            "<flag>"
        } else {
            continue;
        };
        let name = quoted(joint.name());
        let message =
            format!("{rival} overrules the scenario's damping or friction of joint {name}");
        return Err(Diagnostic::new(message, "change the value in the robot's file instead"));
    }
    Ok(())
}
