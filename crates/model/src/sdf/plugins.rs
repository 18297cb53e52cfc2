//! Plugins are programs, so any that is not known to leave the robot alone is refused.

use super::values::attribute;
use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::xml::Element;

/// Parts of the file names of those that only simulate, watch or record, without `-` and `_`.
const HARMLESS: [&str; 22] = [
    "physicssystem",
    "usercommandssystem",
    "scenebroadcastersystem",
    "sensorssystem",
    "contactsystem",
    "imusystem",
    "forcetorquesystem",
    "altimetersystem",
    "magnetometersystem",
    "navsatsystem",
    "airpressuresystem",
    "airspeedsystem",
    "logicalcamerasystem",
    "labelsystem",
    "logsystem",
    "particleemittersystem",
    "jointstatepublisher",
    "posepublisher",
    "odometrypublisher",
    "gazeborosp3d",
    "gazeborosstate",
    "gazeborosftsensor",
];

pub(super) fn check(plugin: &Element) -> Result<(), Diagnostic> {
    let filename = attribute(plugin, "filename").unwrap_or_default();
    let plain = filename.to_lowercase().replace(['-', '_'], "");
    if HARMLESS.iter().any(|known| plain.contains(known)) {
        return Ok(());
    }
    Err(plugin.fault(
        format!("the plugin {} may move the robot, which is not supported", quoted(filename)),
        "remove it from a copy of the file, to check the robot without it",
    ))
}
