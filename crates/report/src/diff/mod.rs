//! A comparison of two robot files in words, for every format to lay out.

mod conventions;
mod differences;
mod markdown;
mod terminal;
mod values;

use results::diff::{AmbiguityKind, Diff, NotCompared, Quantity, Side, Which, Worst};

pub(crate) use differences::Entry;
pub use markdown::diff_markdown;
pub(crate) use markdown::pair_markdown;
pub use terminal::diff_summary;
pub(crate) use terminal::pair_summary;

use crate::text::{self, counted, quantity, rounded};

/// All that there is to say of a [`Diff`]. Names stand in backticks.
pub(crate) struct Account<'a> {
    pub(crate) diff: &'a Diff,
    /// One for each group of equal differences.
    pub(crate) entries: Vec<Entry<'a>>,
    /// Each heading with its sentences. None is empty.
    pub(crate) sections: Vec<(&'static str, Vec<String>)>,
    /// What a policy needs to go from one file to the other. Empty where nothing needs mapping.
    pub(crate) mappings: Vec<Mapping>,
}

pub(crate) struct Mapping {
    pub(crate) title: &'static str,
    pub(crate) headings: [&'static str; 5],
    pub(crate) rows: Vec<[String; 5]>,
}

pub(crate) const DIFFERENCES: &str = "What differs, from A to B, largest effect first";

impl<'a> Account<'a> {
    pub(crate) fn of(diff: &'a Diff) -> Self {
        let mut sections = vec![
            ("The pairing is ambiguous", ambiguities(diff)),
            ("How much it matters", impact(diff)),
            ("Not compared", diff.not_compared.iter().map(|it| not_compared(diff, it)).collect()),
            ("Other conventions, which are no difference", conventions::sentences(diff)),
        ];
        sections.retain(|(_, sentences)| !sentences.is_empty());
        let entries = diff.groups().map(|group| Entry::of(diff, group)).collect();
        Self { diff, entries, sections, mappings: conventions::mappings(diff) }
    }

    pub(crate) fn verdict(&self) -> String {
        match self.diff.differences.len() {
            0 => format!("the same machine, to {}", rounded(self.diff.tolerance, 3)),
            count => format!("not the same machine: {}", counted(count, "difference")),
        }
    }

    /// Each file's letter and path, and what it holds.
    pub(crate) fn files(&self) -> [(&'static str, &'a str, String); 2] {
        let held = |side: &Side| {
            format!("{}, {}", text::name(&side.format), counted(side.joints.len(), "joint"))
        };
        [("A", &self.diff.a), ("B", &self.diff.b)].map(|(letter, it)| (letter, &*it.file, held(it)))
    }
}

fn quoted(name: &str) -> String {
    format!("`{}`", text::name(name))
}

/// The first few names, and how many more there are.
fn some_quoted<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const MOST: usize = 3;
    let names: Vec<String> = names.into_iter().map(|name| quoted(name)).collect();
    match names.len().saturating_sub(MOST) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..MOST].join(", ")),
    }
}

fn ambiguities(diff: &Diff) -> Vec<String> {
    let each = diff.ambiguities.iter().map(|ambiguity| {
        let joint = quoted(&ambiguity.joint);
        match ambiguity.kind {
            AmbiguityKind::Partner => format!(
                "{joint} fits B's {} as well as the partner that it was given. Choose with `--pair A=B`.",
                some_quoted(&ambiguity.alternatives)
            ),
            AmbiguityKind::Sign => format!("{joint} fits as well with the other sign."),
            _ => format!("{joint} fits as well with another zero."),
        }
    });
    each.collect()
}

fn impact(diff: &Diff) -> Vec<String> {
    let impact = &diff.impact;
    let [a, b] = [impact.mass_a, impact.mass_b].map(|mass| rounded(mass, 6));
    let mut sentences = vec![match a == b {
        true => format!("Total mass: {a} kg in both."),
        false => format!("Total mass: {a} → {b} kg."),
    }];
    let worst = |label: &str, worst: &Worst| match worst.relative <= diff.tolerance {
        true => format!("{label}: the same in {} poses.", impact.poses),
        false => format!(
            "{label}, at worst in {} poses: {} → {} {} at {}, {}% of its largest value there.",
            impact.poses,
            rounded(worst.a, 4),
            rounded(worst.b, 4),
            text::printable(&worst.unit),
            quoted(&worst.joint),
            rounded(100.0 * worst.relative, 2)
        ),
    };
    sentences.extend(impact.gravity_torque.iter().map(|it| worst("Gravity torque", it)));
    sentences.extend(impact.joint_inertia.iter().map(|it| worst("Joint inertia", it)));
    if !diff.joints.is_empty() {
        let (distance, angle) =
            (quantity(impact.axis_distance, "m"), quantity(impact.axis_angle, "rad"));
        sentences.push(format!(
            "In those poses, paired axes stay within {distance} and {angle} of each other."
        ));
    }
    if let Some(motions) = &diff.motions {
        sentences.extend(
            motions.failure.iter().map(|why| format!("The motions are not compared: {why}.")),
        );
        sentences.extend(motions.joints.first().zip(motions.times.last()).map(|(most, end)| {
            let gap = quantity(most.gap, if most.slides { "m" } else { "rad" });
            format!(
                "Let go in one pose, the two part by up to {gap} in {end} s, at {}.",
                quoted(&most.joint)
            )
        }));
    }
    sentences
}

fn not_compared(diff: &Diff, passed_over: &NotCompared) -> String {
    let (letter, other) = match passed_over.stated_by {
        Which::A => ("A", &diff.b),
        _ => ("B", &diff.a),
    };
    let (parts, format) = (some_quoted(&passed_over.parts), text::name(&other.format));
    match passed_over.quantity {
        Quantity::Mass => {
            format!("{letter}'s base {parts} has a mass, and the other file's is the world.")
        }
        Quantity::Actuator => {
            format!("{letter} has the actuators {parts}, and {format} states no actuators.")
        }
        quantity => {
            format!("{letter} has a {} on {parts}, and {format} states none.", quantity.words())
        }
    }
}
