//! The typed records keep the stored spellings, and convert to the released types without loss.
#![allow(clippy::disallowed_types, clippy::disallowed_methods)]

use std::path::{Path, PathBuf};

use backend::{Cause, EngineSpec};
use results::record::{self, Alternative, CheckKind, InputKey, Part, Quantity};
use serde_json::Value;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn stored(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(repository(path)).unwrap()).unwrap()
}

#[test]
fn released_results_open_whole_as_records() {
    let file = "tests/data/format-1/results.json";
    let results = record::Results::read(&repository(file)).unwrap();
    assert_eq!(serde_json::to_value(&results).unwrap(), stored(file));
    assert!(results.runs.iter().all(|run| run.method == 1));
    let mut checks = results.runs.iter().flat_map(|run| &run.checks);
    assert!(checks.all(|check| !matches!(check.kind, CheckKind::Other(_))));
    assert_eq!(record::Results::from(results::Results::from(results.clone())), results);
}

#[test]
fn every_blessed_input_has_a_type() {
    let baseline = stored("tests/baseline.json");
    let scenarios = baseline["scenarios"].as_array().unwrap();
    for phrase in scenarios.iter().flat_map(|it| it["inputs"].as_object().unwrap().keys()) {
        let key = InputKey::from(phrase.clone());
        assert!(!matches!(key.quantity(), Quantity::Other(_)), "{phrase}");
        assert!(!matches!(key.part(), Part::Other(_)), "{phrase}");
        assert_eq!(InputKey::new(key.part().clone(), key.quantity().clone()).to_string(), *phrase);
    }
}

#[test]
fn names_may_hold_backticks_and_our_own_words() {
    for name in ["a", "", "`", "a` mass", "a` `b", "link `a`", " a ", "boat"] {
        let origin = Quantity::Origin { parent: name.into(), child: name.into() };
        for quantity in [Quantity::Effort, Quantity::HangsFrom(name.into()), origin] {
            let key = InputKey::new(Part::Joint(name.into()), quantity.clone());
            assert_eq!((key.part(), key.quantity()), (&Part::Joint(name.into()), &quantity));
        }
    }
}

#[test]
fn unknown_spellings_are_kept() {
    for text in ["wind", "joint `a` stiffness", "tendon `a` mass", "unexplained: a", " ", ""] {
        assert_eq!(InputKey::from(text.to_owned()).to_string(), text);
        assert_eq!(Part::from(text.to_owned()).to_string(), text);
        assert_eq!(CheckKind::from(text.to_owned()).to_string(), text);
        assert_eq!(Alternative::from(text.to_owned()).to_string(), text);
    }
}

#[test]
fn an_alternative_is_stored_as_its_cause_and_message() {
    let mut finding = record::Finding::new(Cause::Inertia, "heavier", "");
    finding.alternatives.push(record::Finding::new(Cause::SpeedCap, "a: b", "").into());
    let json = serde_json::to_value(&finding).unwrap();
    assert_eq!(json["alternatives"][0], "speed-cap: a: b");
    assert_eq!(serde_json::from_value::<record::Finding>(json).unwrap(), finding);
}

#[test]
fn converting_keeps_numbers_that_json_cannot_hold() {
    let check = results::Check { tolerance: f64::INFINITY, ..Default::default() };
    assert_eq!(results::Check::from(record::Check::from(check.clone())), check);
}

#[test]
fn an_engine_is_the_same_wherever_it_is_installed() {
    let spec: EngineSpec = "e:z=1,timeout=5,stock,python=/bin/p,a=2".parse().unwrap();
    assert_eq!(spec.identity().to_string(), "e:stock,a=2,z=1");
}
