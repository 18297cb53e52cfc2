//! A group of equal differences, in words.

use results::diff::{Diff, Difference, Place, Quantity, Value};

use super::{quoted, some_quoted, values};
use crate::outcome::grouped;
use crate::text;

const MOST_LINES: usize = 4;

pub(crate) struct Entry<'a> {
    pub(crate) members: &'a [Difference],
    /// Such as ``mass of all 4 bodies `*_calf` ``.
    pub(crate) subject: String,
    /// Such as `0.194 → 0.241352 kg`.
    pub(crate) change: String,
    /// The lines in A and in B. One is empty if that file lacks the part.
    pub(crate) places: [String; 2],
    /// What else the reader needs to find these values in the files.
    pub(crate) remarks: Vec<String>,
}

impl<'a> Entry<'a> {
    pub(super) fn of(diff: &Diff, members: &'a [Difference]) -> Self {
        let first = &members[0];
        let places = [
            lines(members.iter().flat_map(|it| &it.place_a)),
            lines(members.iter().flat_map(|it| &it.place_b)),
        ];
        let subject = format!("{} of {}", first.words(), parts(diff, members));
        Self { members, subject, change: values::change(first), places, remarks: remarks(members) }
    }

    /// The places and then the remarks.
    pub(crate) fn details(&self) -> Vec<String> {
        let places = ["A", "B"].iter().zip(&self.places).filter(|(_, place)| !place.is_empty());
        let places: Vec<_> = places.map(|(letter, place)| format!("{letter}: {place}")).collect();
        std::iter::once(places.join("; ")).chain(self.remarks.iter().cloned()).collect()
    }
}

fn name(difference: &Difference) -> Option<&String> {
    difference.place_a.as_ref().or(difference.place_b.as_ref()).map(|place| &place.name)
}

fn parts(diff: &Diff, members: &[Difference]) -> String {
    let (one, many) = match members[0].quantity {
        Quantity::Actuator => ("actuator", "actuators"),
        quantity if !quantity.is_of_a_body() => ("joint", "joints"),
        _ if members[0].joint.is_none() => ("the base", "bodies"),
        _ => ("body", "bodies"),
    };
    let names: Vec<&String> = members.iter().filter_map(name).collect();
    let (count, are_paired) = (names.len(), members[0].quantity != Quantity::Structure);
    let (own, all): (Vec<_>, _) = match members[0].quantity {
        Quantity::Actuator => (names.clone(), &diff.a.actuators),
        _ => (members.iter().flat_map(|it| &it.joint).collect(), &diff.a.joints),
    };
    let every = if count == 2 { "both".into() } else { format!("all {count}") };
    let fitting =
        |(head, tail)| all.iter().filter(|it| it.starts_with(head) && it.ends_with(tail)).count();
    match pattern(&names).filter(|_| pattern(&own).map(fitting) == Some(count)) {
        _ if count == 1 => format!("{one} {}", quoted(names[0])),
        _ if one == "joint" && are_paired && count == diff.a.joints.len() => {
            format!("{every} joints")
        }
        _ if one == "actuator" && count == diff.actuators.len() => format!("{every} actuators"),
        Some((head, tail)) => format!("{every} {many} {}", quoted(&format!("{head}*{tail}"))),
        None => format!("{many} {}", some_quoted(names)),
    }
}

/// The words that the names all start with and end with, if there are any.
fn pattern<'a>(names: &[&'a String]) -> Option<(&'a str, &'a str)> {
    let first = names.first()?;
    let cuts = || first.match_indices(['_', '-', '/', ':', '.', ' ']).map(|(at, _)| at);
    let head =
        cuts().map(|at| &first[..=at]).rfind(|head| names.iter().all(|it| it.starts_with(head)));
    let head = head.unwrap_or_default();
    let is_tail = |tail: &&str| names.iter().all(|name| name[head.len()..].ends_with(tail));
    let tail = cuts().map(|at| &first[at..]).find(is_tail).unwrap_or_default();
    (head.len() + tail.len() > 0).then_some((head, tail))
}

fn lines<'a>(places: impl Iterator<Item = &'a Place>) -> String {
    let of_file = |(file, places): (&String, Vec<&Place>)| {
        let mut lines: Vec<u32> = places.iter().filter_map(|place| place.line).collect();
        lines.sort_unstable();
        lines.dedup();
        let lines: Vec<String> = lines.iter().map(u32::to_string).collect();
        let lines =
            text::some_names(&lines.iter().map(String::as_str).collect::<Vec<_>>(), MOST_LINES);
        format!("{}:{lines}", text::shortened(file, 200)).trim_end_matches(':').to_owned()
    };
    grouped(places, |place| &place.file).into_iter().map(of_file).collect::<Vec<_>>().join(", ")
}

fn remarks(members: &[Difference]) -> Vec<String> {
    let first = &members[0];
    let mut remarks = Vec::new();
    if let (Some(a), Some(b)) = (&first.place_a, &first.place_b) {
        if a.name != b.name && first.quantity.is_of_a_body() {
            remarks.push(format!("{} is {} in B", quoted(&a.name), quoted(&b.name)));
        }
        let lumped = match (&a.name, &a.welded) == (&b.name, &b.welded) {
            true => vec![("both", a)],
            false => vec![("A", a), ("B", b)],
        };
        for (file, place) in lumped.into_iter().filter(|it| !it.1.welded.is_empty()) {
            remarks.push(format!(
                "in {file}, {} includes {}",
                quoted(&place.name),
                some_quoted(&place.welded)
            ));
        }
    }
    let own = first.b_as_written.iter().map(|value| values::value(value, values::DIGITS));
    remarks.extend(own.map(|value| format!("in its own frame, sign and zero, B has {value}")));
    if members.len() > 1 && matches!(first.a, Value::Numbers(_)) {
        remarks.extend(name(first).map(|name| format!("the values are those of {}", quoted(name))));
    }
    if remarks.is_empty() { remarks } else { vec![remarks.join("; ")] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_put_together_only_by_whole_words() {
        let of = |names: &[&str]| {
            let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
            pattern(&names.iter().collect::<Vec<_>>()).map(|(head, tail)| format!("{head}*{tail}"))
        };
        assert_eq!(of(&["FL_calf", "RR_calf"]).as_deref(), Some("*_calf"));
        assert_eq!(of(&["arm_left_é", "arm_right_é"]).as_deref(), Some("arm_*_é"));
        assert_eq!(of(&["hip_a", "hip_b_a"]).as_deref(), Some("hip_*"));
        assert_eq!(of(&["link1", "link6"]), None);
    }
}
