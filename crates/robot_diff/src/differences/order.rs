//! Puts equal differences together, and the weightiest first.

use results::diff::{Difference, Value};

/// Two values are equal for grouping if they agree to this share, since legs are rounded apart.
const ALIKE: f64 = 2e-3;

pub(super) fn rank(differences: &mut Vec<Difference>) {
    let mut groups: Vec<Vec<Difference>> = Vec::new();
    for difference in differences.drain(..) {
        match groups.iter_mut().find(|group| are_equal(&group[0], &difference)) {
            Some(group) => group.push(difference),
            None => groups.push(vec![difference]),
        }
    }
    let effect = |group: &[Difference]| group.iter().map(|it| it.effect).fold(0.0, f64::max);
    groups.sort_by(|one, other| effect(other).total_cmp(&effect(one)));
    for (number, mut group) in groups.into_iter().enumerate() {
        group.iter_mut().for_each(|difference| difference.group = number);
        differences.append(&mut group);
    }
}

fn are_equal(one: &Difference, other: &Difference) -> bool {
    let alike = |own, theirs| unmirrored(own).is_near(&unmirrored(theirs), ALIKE);
    (one.quantity, one.aspect, &one.unit) == (other.quantity, other.aspect, &other.unit)
        && (one.relative - other.relative).abs() <= 0.05 * one.relative
        && alike(&one.a, &other.a)
        && alike(&one.b, &other.b)
}

/// What a value has in common with its mirror image, as on a left and a right leg.
fn unmirrored(value: &Value) -> Value {
    match value {
        Value::Numbers(numbers) => Value::Numbers(numbers.iter().map(|it| it.abs()).collect()),
        other => other.clone(),
    }
}
