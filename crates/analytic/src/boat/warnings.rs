//! What a user should hear of a run, once.

use model::LookupTable;

use super::Degrees;
use super::forces::{Flow, Foil};

/// An angle of attack this close to a table's end is at that end but for rounding.
const ROUNDING_DEG: f64 = 1e-6;

/// Below this apparent speed, in m/s, the angle of attack is noise and the force is nil.
const STILL: f64 = 1e-6;

#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Warnings {
    /// The foil and the table or topic that each message is about.
    subjects: Vec<[&'static str; 2]>,
    messages: Vec<String>,
}

impl Warnings {
    pub(super) fn messages(&self) -> &[String] {
        &self.messages
    }

    /// Notes each table that this flow reads beyond its ends.
    pub(super) fn check_tables(&mut self, foil: &Foil, flow: Flow) {
        if flow.apparent_velocity.norm() <= STILL {
            return;
        }
        let attack = flow.attack();
        for (ending, table) in foil.medium.tables().filter(|(_, table)| is_beyond(table, attack)) {
            self.once([foil.name, ending], || {
                let (name, rows, attack) = (foil.name, table.rows(), attack.0);
                let (first, last) = (rows[0][0], rows[rows.len() - 1][0]);
                format!(
                    "`{name}_{ending}` covers {first}° to {last}° but is read at an angle of \
                     attack of {attack:.1}°, where it holds its end value; add rows to cover \
                     that angle"
                )
            });
        }
    }

    pub(super) fn sliding(&mut self, attack: Degrees) {
        let effect = "is held there, so its force chatters from step to step";
        self.lift_jumps("sliding", attack, effect);
    }

    pub(super) fn knife_edge(&mut self, attack: Degrees) {
        self.lift_jumps("knife edge", attack, "is balanced there, so rounding may choose its side");
    }

    fn lift_jumps(&mut self, topic: &'static str, attack: Degrees, effect: &str) {
        self.once(["sail", topic], || {
            format!(
                "`sail_lift_coeffs` jumps at an angle of attack of {}° and the sail {effect}; \
                 make the lift the same on both sides, which for a symmetric table is zero",
                attack.0.abs()
            )
        });
    }

    pub(super) fn two_drags(&mut self, &Foil { name, .. }: &Foil) {
        self.once([name, "wrap"], || {
            format!(
                "the {name} stays at an angle of attack of ±180°, where its drag has two values \
                 and rounding may choose either; give `{name}_drag_coeffs` and `{name}_areas` \
                 the same value at both ends"
            )
        });
    }

    fn once(&mut self, subject: [&'static str; 2], message: impl FnOnce() -> String) {
        if !self.subjects.contains(&subject) {
            self.subjects.push(subject);
            self.messages.push(message());
        }
    }
}

fn is_beyond(table: &LookupTable, attack: Degrees) -> bool {
    let is_at = |row: &[f64; 2]| {
        let angle = if table.is_symmetric() { attack.0.abs() } else { attack.0 };
        Degrees(angle - row[0]).wrapped().0.abs() <= ROUNDING_DEG
    };
    let rows = table.rows();
    !(table.covers(attack.0) || is_at(&rows[0]) || is_at(&rows[rows.len() - 1]))
}
