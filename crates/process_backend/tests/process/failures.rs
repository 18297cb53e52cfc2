//! Each way in which an adapter can fail has its own message.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use backend::{Engine, EngineError};
use process_backend::ProcessBackend;

use crate::support::{Frozen, run, state};

#[track_caller]
fn fails_with(fault: &'static str, spec: &str, parts: &[&str]) {
    let frozen = Frozen::new(fault);
    let engine = frozen.engine(spec);
    let outcome = engine.clone().and_then(|engine| run(&engine, &state(0.5, 0.0), 3));
    let Err(EngineError::Failed(message)) = outcome else { panic!("{outcome:?}") };
    parts.iter().for_each(|part| assert!(message.contains(part), "{message}"));
    assert!(message.len() < 2000, "{message}");
    assert_none_survive(&frozen);
}

#[track_caller]
pub(crate) fn assert_none_survive(frozen: &Frozen) {
    // A process that has been sent SIGKILL still has to be scheduled to die.
    let gone = (0..200).any(|_| {
        thread::sleep(Duration::from_millis(10));
        frozen.survivors() == 0
    });
    assert!(gone, "a child or a grandchild lives on");
}

#[test]
fn death_is_noticed_though_a_grandchild_holds_the_stream() {
    fails_with("dies", "frozen", &["died during `step`", "SIGKILL", "solver: assertion failed"]);
}

#[test]
fn death_at_the_start() {
    fails_with(
        "stillborn",
        "frozen",
        &["died during `describe`", "status: 9", "no licence server"],
    );
}

#[test]
fn hang() {
    let parts = ["hung", "`step` within 2.0 s", "timeout=SECONDS", "waiting for a lock"];
    fails_with("hangs", "frozen:timeout=2", &parts);
    fails_with("mute", "frozen:timeout=0.5", &["hung", "`describe`"]);
}

#[test]
fn closed_stream() {
    fails_with("closes", "frozen", &["closed its standard output"]);
}

#[test]
fn floods() {
    fails_with("floods", "frozen", &["flooded its standard output", "64 MiB"]);
    fails_with("floods-errors", "frozen", &["flooded its standard error", "warning: penetration"]);
}

#[test]
fn nonsense() {
    fails_with("prints", "frozen", &["`b3Warning: no inertial`", "belongs on standard error"]);
    fails_with("truncates", "frozen", &["broken JSON", r#"{"states":[[0.1,"#]);
    fails_with("wide", "frozen", &["a state of 3 numbers, where this robot's has 2"]);
    fails_with("short", "frozen", &["2 states for 3 steps"]);
}

#[test]
fn another_protocol_version() {
    fails_with("version", "frozen", &["protocol version 2, and this harness speaks version 1"]);
}

#[test]
fn an_error_reply() {
    fails_with(
        "refuses",
        "frozen",
        &["could not do `load`: the importer gave up", "out of cheese"],
    );
}

#[test]
fn an_engine_that_hangs_gets_less_time_and_then_none() {
    let frozen = Frozen::new("hangs");
    let engine = frozen.engine("frozen:timeout=3").unwrap();
    let messages = [(); 5].map(|()| run(&engine, &state(0.0, 0.0), 1).unwrap_err().to_string());
    assert!(messages[0].contains("within 3.0 s"), "{messages:?}");
    assert!(messages[1].contains("hung:") && !messages[1].contains("3.0 s"), "{messages:?}");
    assert!(messages[3..].iter().all(|message| message.contains("not started again")));
    assert!(frozen.starts() <= 3);
}

#[test]
fn a_crash_does_not_spoil_the_next_run() {
    let frozen = Frozen::new("dies");
    let engine = frozen.engine("frozen").unwrap();
    run(&engine, &state(0.0, 0.0), 1).unwrap_err();
    run(&engine, &state(0.0, 0.0), 0).unwrap();
    assert_eq!(frozen.starts(), 2);
}

#[test]
fn a_timeout_must_be_a_positive_number() {
    for value in ["0", "-1", "nan", "inf", "1e300", "soon"] {
        let refused = Frozen::new("none").engine(&format!("frozen:timeout={value}")).err();
        assert!(matches!(refused, Some(EngineError::BadSpec { .. })), "{value}: {refused:?}");
    }
}

#[test]
fn a_command_that_cannot_run() {
    let start = |command: &[&str]| {
        let command = command.iter().map(ToString::to_string).collect();
        let backend = ProcessBackend::new("mine", command, "".into());
        Engine::new(Arc::new(backend), "mine".parse().unwrap()).err().unwrap()
    };
    let EngineError::Missing { message, fix } = start(&["./absent"]) else { panic!() };
    assert!(message.contains("absent") && fix.contains("[adapters.mine]"), "{message} {fix}");
    assert!(matches!(start(&[]), EngineError::BadSpec { .. }));
}
