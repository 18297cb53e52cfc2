//! An adapter that behaves.

use std::sync::Barrier;
use std::thread;

use backend::{EngineError, Probe};
use model::{Input, States};

use crate::failures::assert_none_survive;
use crate::support::{CONDITIONS, Frozen, LAYOUT, load, run, state};

#[test]
fn one_child_describes_and_serves_every_run_and_ends_with_the_engine() {
    let frozen = Frozen::new("none");
    let engine = frozen.engine("frozen").unwrap();
    assert_eq!(engine.description().version, "1.0");
    for _ in 0..3 {
        assert_eq!(load(&engine).unwrap().setup().notes, ["nothing moves"]);
    }
    assert_eq!((frozen.starts(), frozen.survivors()), (1, 2));
    drop(engine);
    assert_none_survive(&frozen);
}

#[test]
fn simulations_that_live_at_once_have_a_child_each() {
    let frozen = Frozen::new("none");
    let (engine, all_reset) = (frozen.engine("frozen").unwrap(), Barrier::new(3));
    let keeps = |position| {
        let (mut simulation, mut states) = (load(&engine).unwrap(), States::new(LAYOUT));
        simulation.reset(&CONDITIONS, &state(position, 0.0)).unwrap();
        all_reset.wait();
        simulation.step(&Input::zero(1), 1, &mut states).unwrap();
        assert_eq!(states.row(0), [position, 0.0]);
    };
    thread::scope(|scope| {
        drop([1.0, 2.0, 3.0].map(|position| scope.spawn(move || keeps(position))))
    });
    assert_eq!(frozen.starts(), 3);
}

#[test]
fn numbers_come_back_to_the_bit_over_a_run_of_several_requests() {
    let engine = Frozen::new("none");
    let engine = engine.engine("frozen").unwrap();
    for pair in [[0.1 + 0.2, -0.0], [5e-324, f64::MAX]] {
        let states = run(&engine, &state(pair[0], pair[1]), 2001).unwrap();
        assert_eq!(states.len(), 2001);
        assert!(
            states.rows().all(|row| [row[0], row[1]].map(f64::to_bits) == pair.map(f64::to_bits))
        );
    }
}

#[test]
fn probes_become_resets_and_steps_for_an_adapter_without_them() {
    let frozen = Frozen::new("none");
    let probe = |position, steps| Probe {
        conditions: CONDITIONS,
        state: state(position, 0.0),
        input: Input::zero(1),
        steps,
    };
    let (engine, mut states) = (frozen.engine("frozen").unwrap(), States::new(LAYOUT));
    load(&engine)
        .unwrap()
        .probe(&[probe(1.0, 2), probe(2.0, 0), probe(3.0, 1)], &mut states)
        .unwrap();
    assert_eq!(states.rows().map(|row| row[0]).collect::<Vec<_>>(), [1.0, 1.0, 3.0]);
}

#[test]
fn a_state_that_is_not_a_number_is_a_result() {
    let frozen = Frozen::new("nan");
    let states = run(&frozen.engine("frozen").unwrap(), &state(0.0, 2.0), 1).unwrap();
    assert!(states.row(0)[0].is_nan() && states.row(0)[1] == 2.0);
}

#[test]
fn an_input_that_is_not_finite_spoils_the_run_until_a_reset() {
    let frozen = Frozen::new("none");
    let mut simulation = load(&frozen.engine("frozen").unwrap()).unwrap();
    let mut states = States::new(LAYOUT);
    for efforts in [&[f64::INFINITY, 0.0][..], &[0.0]] {
        simulation.reset(&CONDITIONS, &state(1.0, 0.0)).unwrap();
        for &effort in efforts {
            let input = Input { efforts: vec![effort], ..Input::zero(1) };
            simulation.step(&input, 1, &mut states).unwrap();
        }
    }
    assert_eq!(states.rows().map(|row| row[0].is_nan()).collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn a_banner_before_the_first_reply_is_passed_over() {
    let frozen = Frozen::new("banner");
    assert_eq!(run(&frozen.engine("frozen").unwrap(), &state(0.0, 0.0), 1).unwrap().len(), 1);
}

#[test]
fn unsupported_keeps_the_child() {
    let frozen = Frozen::new("unsupported");
    let engine = frozen.engine("frozen").unwrap();
    for _ in 0..2 {
        assert_eq!(load(&engine).err(), Some(EngineError::Unsupported("it has no hinges".into())));
    }
    assert_eq!(frozen.starts(), 1);
}
