//! A machine in any disguise is the same, and one small change is found alone.
//!
//! For a longer search, set `DIFF_CASES`.

use std::f64::consts::TAU;

use nalgebra::{Translation3, UnitQuaternion};
use rand::prelude::*;
use results::diff::{Diff, Quantity};
use robot_diff::{Options, compare};

use crate::machine::{Build, Dice, Machine};

const CHANGES: [Quantity; 8] = [
    Quantity::Mass,
    Quantity::CenterOfMass,
    Quantity::Inertia,
    Quantity::Axis,
    Quantity::Damping,
    Quantity::Friction,
    Quantity::PositionLimits,
    Quantity::EffortLimit,
];

/// Fails with every case that does.
fn for_each_case(check: impl Fn(Machine, &mut Dice) -> Result<(), String>) {
    let cases = std::env::var("DIFF_CASES").map_or(200, |count| count.parse().unwrap());
    let mut failures = Vec::new();
    for (seed, build) in
        (0..cases).flat_map(|it| [Build::Tree, Build::Legs, Build::Planar].map(|build| (it, build)))
    {
        let mut dice = Dice::new(seed);
        let outcome = check(dice.machine(build), &mut dice);
        failures.extend(outcome.err().map(|why| format!("{build:?} {seed}: {why}")));
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

fn found(diff: &Diff) -> Vec<(Quantity, Option<&str>)> {
    diff.differences.iter().map(|it| (it.quantity, it.joint.as_deref())).collect()
}

#[test]
fn a_disguise_is_the_same_machine_and_is_seen_through() {
    for_each_case(|machine, dice| {
        let (disguise, aliases) = machine.disguised(dice);
        let diff = compare(&machine.plain(), &disguise, &Options::default()).unwrap();
        if !diff.same || !diff.ambiguities.is_empty() || diff.joints.len() != aliases.len() {
            return Err(format!("{:?} {:?}", found(&diff), diff.ambiguities));
        }
        for pair in &diff.joints {
            let (name, sign, offset) = &aliases[pair.a[1..].parse::<usize>().unwrap() - 1];
            let turns = (pair.offset - offset) / TAU;
            if (&pair.b, pair.sign) != (name, *sign) || (turns - turns.round()).abs() > 1e-4 {
                return Err(format!("{pair:?} should be {name}, {sign}, {offset}"));
            }
        }
        Ok(())
    });
}

#[test]
fn a_change_of_one_percent_is_all_that_is_reported() {
    for_each_case(|machine, dice| {
        let quantity = *CHANGES.choose(&mut dice.0).unwrap();
        let first = usize::from(!quantity.is_of_a_body());
        let (index, mut changed) = (dice.0.random_range(first..machine.0.len()), machine.clone());
        // A base has no frame to go by, so to move its only joint is to move its mass the other way.
        let is_alone = index <= 1 && machine.0[1..].iter().filter(|it| it.parent == 0).count() == 1;
        if is_alone && [Quantity::Axis, Quantity::CenterOfMass].contains(&quantity) {
            return Ok(());
        }
        let body = &mut changed.0[index];
        let across = dice.vector(1.0).cross(&body.axis).normalize();
        match (quantity, &mut body.limits) {
            (Quantity::Mass, _) => body.mass.mass *= 1.01,
            (Quantity::CenterOfMass, _) => body.mass.center_of_mass *= 1.01,
            (Quantity::Inertia, _) => body.mass.inertia *= 1.01,
            (Quantity::Axis, _) if body.slides || dice.0.random() => {
                body.parent_from_body *= UnitQuaternion::new(0.01 * across);
            }
            (Quantity::Axis, _) => body.parent_from_body *= Translation3::from(0.003 * across),
            (Quantity::Damping, _) => body.damping *= 1.01,
            (Quantity::Friction, _) => body.friction *= 1.01,
            (Quantity::EffortLimit, _) => body.effort *= 1.01,
            (_, Some(limits)) => limits[1] *= 1.01,
            (_, None) => return Ok(()),
        }
        let diff =
            compare(&machine.plain(), &changed.disguised(dice).0, &Options::default()).unwrap();
        let joint = format!("j{index}");
        let mut got = found(&diff);
        // An axis may differ both in its direction and in its place.
        got.dedup();
        if got == [(quantity, (index > 0).then_some(&*joint))] {
            Ok(())
        } else {
            Err(format!("{quantity:?} of {index}: {got:?}"))
        }
    });
}
