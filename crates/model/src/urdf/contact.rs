//! What a URDF tells engines about contacts. Nothing here is simulated, but an edit of it is noticed.

use std::collections::HashMap;

use crate::mechanism::Builder;
use crate::xml::Element;

/// Within a link, within a `<gazebo>` that names a link, or for the whole robot.
const SETTINGS: [&str; 16] = [
    "contact",
    "contact_coefficients",
    "self_collision_checking",
    "drake:proximity_properties",
    "drake:collision_filter_group",
    "mu1",
    "mu2",
    "fdir1",
    "kp",
    "kd",
    "minDepth",
    "maxVel",
    "maxContacts",
    "selfCollide",
    "self_collide",
    "surface",
];

/// Gives each link its settings. Those of the whole robot go to the root.
pub(super) fn read(root: &Element, parts: &mut Builder) {
    let names = parts.links().iter().map(|link| link.name.clone());
    let links: HashMap<String, usize> = names.zip(0..).collect();
    for element in &root.children {
        let link = match element.name.as_str() {
            "link" => element.get("name"),
            "gazebo" => element.get("reference"),
            _ => None,
        };
        if let Some(&link) = link.map_or(Some(&0), |name| links.get(name)) {
            collect(element, &mut parts.links_mut()[link].contact_settings);
        }
    }
    parts.links_mut().iter_mut().for_each(|link| link.contact_settings.sort());
}

fn collect(element: &Element, settings: &mut Vec<String>) {
    match element.name.as_str() {
        name if SETTINGS.contains(&name) => settings.push(spelled(element)),
        // A controller has a `kp` too.
        "plugin" | "sensor" | "ros2_control" | "transmission" => {}
        _ => element.children.iter().for_each(|child| collect(child, settings)),
    }
}

/// The same whatever the order of its parts and the spelling of its numbers.
fn spelled(element: &Element) -> String {
    let plain = |text: &str| {
        let word = |word: &str| word.parse().map_or(word.to_owned(), |it: f64| format!("{it:?}"));
        text.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
    };
    let attributes = element.attributes.iter().map(|(name, it)| format!("{name}={}", plain(it)));
    let mut parts: Vec<String> = attributes.chain(element.children.iter().map(spelled)).collect();
    parts.sort();
    parts.extend((!element.text.is_empty()).then(|| plain(&element.text)));
    format!("{}({})", element.name, parts.join(", "))
}
