//! Nothing outlives a reset.

use model::States;

use crate::support::{Trial, load, robot};

const SPECS: [&str; 6] = [
    "rapier",
    "rapier:precision=f32,substeps=2",
    "rapier:joints=impulse",
    "rapier:stock",
    "rapier:stock,joints=impulse",
    "rapier:stock,fix=friction,fix=inertia,fix=kinematics",
];

fn bits(states: &States) -> Vec<u64> {
    states.rows().flatten().map(|value| value.to_bits()).collect()
}

#[test]
fn a_run_after_any_past_has_the_bits_of_a_fresh_load() {
    let urdf =
        robot("skewed_arm", |robot| robot.joints.iter_mut().for_each(|joint| joint.friction = 0.1));
    for (spec, floating) in SPECS.into_iter().flat_map(|spec| [(spec, false), (spec, true)]) {
        let trial = Trial::skewed(&urdf, floating, 1.0);
        let fresh = bits(&trial.run(spec, &urdf, 20));

        let mut dozing = Trial::released(&urdf, floating).with_step(0.1);
        dozing.conditions.gravity *= 0.0;
        let mut diverging = trial.clone();
        diverging.input.efforts[0] = f64::INFINITY;
        let mut used = load(spec, &urdf, floating);
        for past in [Trial::skewed(&urdf, floating, -3.0).with_step(1e-9), dozing, diverging] {
            past.run_in(&mut *used, 10);
            assert_eq!(bits(&trial.run_in(&mut *used, 20)), fresh, "{spec}, floating: {floating}");
        }
    }
}

#[test]
fn batches_give_the_bits_of_single_steps() {
    let urdf = robot("skewed_arm", |_| {});
    let trial = Trial::skewed(&urdf, true, 1.0);
    for spec in SPECS {
        let mut simulation = load(spec, &urdf, true);
        let mut states = trial.run_in(&mut *simulation, 1);
        (1..10).for_each(|_| simulation.step(&trial.input, 1, &mut states).unwrap());
        assert_eq!(bits(&states), bits(&trial.run(spec, &urdf, 10)), "{spec}");
    }
}
