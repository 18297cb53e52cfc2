//! Tells which inputs have changed, and where.

use std::collections::BTreeSet;

use super::compare::Comparison;
use super::inputs::{Edit, Edits};
use crate::Effect;
use crate::record::{ChangeKind as Kind, Part, Quantity};

/// An edit of every link is told by its first few.
const MOST_EDITS_SHOWN: usize = 8;

impl Comparison<'_> {
    pub(super) fn inputs(&mut self, edits: &Edits) {
        let scenario = self.scenario;
        for edit in edits.physical.iter().take(MOST_EDITS_SHOWN) {
            let line = scenario.lines.get(edit.key.part()).copied();
            self.reason = match line.and(scenario.robot_file.as_ref()).or(scenario.file.as_ref()) {
                Some(file) => format!("{file} has changed, or what it includes or overrides it"),
                None => "the built-in suite has changed with the harness".into(),
            };
            self.note(Effect::Worse, Kind::Input, edit.key, &edit.old, &edit.new).line = line;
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
