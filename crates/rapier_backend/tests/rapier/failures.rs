//! Bad options, misuse, divergence and panics.

use backend::{Cause, EngineError};
use model::States;

use crate::support::{Trial, arm, engine, load, load_error};

#[test]
fn options_that_cannot_hold_are_refused_by_name() {
    let cases = [
        ("rapier:stock,precision=f64", "f32 only"),
        ("rapier:fix=damping", "rapier:stock,fix=damping"),
        ("rapier:stock,fix=dampign", "did you mean `damping`"),
        ("rapier:stock,fix=unexplained", "cannot be `unexplained`"),
        ("rapier:stock,fix=timestep,substeps=2", "both set"),
        ("rapier:substeps=0", "from 1 to"),
        ("rapier:substeps=1.5", "`1.5`"),
        ("rapier:substeps=99999999", "from 1 to"),
        ("rapier:passes=-1", "`passes` cannot be"),
        ("rapier:stock,mounts=all", "matched profile"),
        ("rapier:joints=impluse", "did you mean `impulse`"),
    ];
    for (spec, words) in cases {
        let error = engine(spec).err().expect(spec);
        assert!(matches!(error, EngineError::BadSpec { .. }), "{spec}");
        assert!(error.to_string().contains(words), "{spec}: {error}");
    }
}

#[test]
fn each_remedy_is_advised_until_it_is_applied() {
    let stock = engine("rapier:stock").unwrap();
    let fix = stock.description().options.iter().find(|option| option.name == "fix").unwrap();
    assert_eq!(fix.values.len(), 12);
    for name in &fix.values {
        let (cause, option) = (Cause::named(name).unwrap(), format!("fix={name}"));
        assert!(stock.description().advice[&cause].contains(&option));
        let fixed = engine(&format!("rapier:stock,{option}")).unwrap();
        assert!(fixed.description().advice.values().all(|advice| !advice.contains(&option)));
    }
}

#[test]
fn misuse_is_an_error() {
    let urdf = arm();
    let (trial, floating) = (Trial::released(&urdf, false), Trial::released(&urdf, true));
    let mut simulation = load("rapier:precision=f32", &urdf, false);
    let mut states = States::new(trial.state.layout());
    assert!(simulation.step(&trial.input, 1, &mut states).is_err());
    assert!(simulation.reset(&floating.conditions, &floating.state).is_err());
    for step in [0.0, -1e-3, 1e-50, f64::NAN] {
        let conditions = trial.clone().with_step(step).conditions;
        assert!(matches!(
            simulation.reset(&conditions, &trial.state),
            Err(EngineError::Unsupported(_))
        ));
    }
}

#[test]
fn a_body_that_rapier_quarantines_is_not_reported_at_rest() {
    let urdf = arm();
    let mut trial = Trial::skewed(&urdf, true, 0.0);
    trial.input.base_wrench.force.x = f64::NAN;
    for spec in ["rapier", "rapier:joints=impulse", "rapier:stock"] {
        let states = trial.run(spec, &urdf, 3);
        assert!(states.row(2).iter().all(|value| value.is_nan()), "{spec}");
    }
}

#[test]
fn a_file_that_the_importer_refuses_is_a_failure() {
    let mut urdf = arm();
    urdf.text = "<robot".into();
    let error = load_error("rapier:stock", &urdf, false);
    assert!(
        matches!(&error, EngineError::Failed(text) if text.contains("importer refuses")),
        "{error}"
    );
}

#[test]
fn a_panic_in_rapier_is_a_failure() {
    let mut urdf = arm();
    urdf.text = urdf.text.replace(r#"<parent link="base""#, r#"<parent link="nowhere""#);
    let error = load_error("rapier:stock", &urdf, false);
    assert!(
        matches!(&error, EngineError::Failed(text) if text.contains("panicked while loading")),
        "{error}"
    );
}

#[test]
fn a_contained_panic_prints_nothing() {
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "failures::a_panic_in_rapier_is_a_failure", "--nocapture"])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}
