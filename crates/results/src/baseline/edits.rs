//! Tells which inputs have changed, and where.

use std::collections::BTreeSet;

use super::compare::Comparison;
use super::inputs::{Edit, Edits};
use crate::Effect;
use crate::record::{ChangeKind as Kind, InputKey, Part, Quantity};

/// An edit of every link is told by its first few.
const MOST_EDITS_SHOWN: usize = 8;

impl Comparison<'_> {
    pub(super) fn inputs(&mut self, edits: &Edits) {
        let scenario = self.scenario;
        for edit in edits.physical.iter().take(MOST_EDITS_SHOWN) {
            let line = scenario.lines.get(edit.key.part()).copied();
            self.reason = match line.and(scenario.robot_file.as_ref()).or(scenario.file.as_ref()) {
                Some(file) => {
                    format!("{file} has changed, or an include or a setting that it depends on")
                }
                None => "the built-in suite has changed with the harness".into(),
            };
            let slides = scenario
                .inputs
                .contains_key(&InputKey::new(edit.key.part().clone(), Quantity::SlidingAxis));
            let change = self.note(Effect::Worse, Kind::Input, edit.key, &edit.old, &edit.new);
            (change.line, change.unit) = (line, unit(edit.key, slides).into());
        }
        if let Some(more @ 1..) = edits.physical.len().checked_sub(MOST_EDITS_SHOWN) {
            let more = format!("{more} more changed");
            self.note(Effect::Worse, Kind::Input, "other inputs", "as blessed", more);
        }
        self.reason = "every body and every joint that moves is as it was".into();
        if edits.base_frame_moved {
            self.reason += ", but the generated motions start from the new root link. Until you \
                            bless, only the verdict is compared";
        }
        self.mention("massless frames", edits.frames.iter());
        self.reason =
            "contacts are outside the comparison, so test this edit in another way".into();
        for quantity in [Quantity::CollisionShapes, Quantity::ContactSettings] {
            self.mention(
                &quantity,
                edits.contacts.iter().filter(|it| *it.key.quantity() == quantity),
            );
        }
        self.reason = "it can change a verdict, and errors are still held to the baseline".into();
        for edit in &edits.tolerances {
            self.note(Effect::Note, Kind::Input, edit.key, &edit.old, &edit.new);
        }
    }

    /// Tells of edits that pass, by the first of their links or joints.
    fn mention<'e>(&mut self, what: impl ToString, edits: impl Iterator<Item = &'e Edit<'e>>) {
        let parts: BTreeSet<&Part> = edits.map(|edit| edit.key.part()).collect();
        let Some(&first) = parts.first() else { return };
        let edited = match parts.len() - 1 {
            0 => format!("edited at {first}"),
            more => format!("edited at {first} and {more} more"),
        };
        let line = self.scenario.lines.get(first).copied();
        self.note(Effect::Note, Kind::Input, what, "as blessed", edited).line = line;
    }
}

/// Empty for an input that has none, or whose numbers differ in theirs.
fn unit(key: &InputKey, slides: bool) -> &'static str {
    let [turning, sliding] = match key.quantity() {
        Quantity::Mass => ["kg"; 2],
        Quantity::Inertia => ["kg·m²"; 2],
        Quantity::CenterOfMass
        | Quantity::Origin { .. }
        | Quantity::SailDist
        | Quantity::RudderDist => ["m"; 2],
        Quantity::Timestep | Quantity::Duration | Quantity::ControlPeriod => ["s"; 2],
        Quantity::Gravity => ["m/s²"; 2],
        Quantity::AirDensity | Quantity::WaterDensity => ["kg/m³"; 2],
        Quantity::Damping | Quantity::Kd => ["N·m·s/rad", "N·s/m"],
        Quantity::Stiffness | Quantity::Kp => ["N·m/rad", "N/m"],
        Quantity::Friction | Quantity::EffortLimit | Quantity::EffortClamp => ["N·m", "N"],
        Quantity::PositionLimits | Quantity::SpringPosition => ["rad", "m"],
        Quantity::VelocityLimit => ["rad/s", "m/s"],
        Quantity::Armature | Quantity::DeclaredArmature => ["kg·m²", "kg"],
        _ => [""; 2],
    };
    if slides { sliding } else { turning }
}
