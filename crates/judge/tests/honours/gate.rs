//! A change in what an engine honours, before the gate.

use model::Feature;
use results::record::{ChangeKind, Results};
use results::{Baseline, Effect, GateOptions};

use crate::mock::Mock;
use crate::{gripper, judged};

fn results(mock: &Mock) -> Results {
    let trial = gripper(&[], &[]);
    Results::new(vec![trial.record()], vec![judged(&trial, mock)])
}

fn blessed(results: &Results) -> Baseline {
    let mut baseline = Baseline::default();
    baseline.accept(results).unwrap();
    serde_json::from_str(&baseline.to_json()).unwrap()
}

/// Without and with `--strict`.
fn changes(baseline: &Baseline, results: &Results) -> [Vec<(ChangeKind, Effect)>; 2] {
    [false, true].map(|strict| {
        let gate = baseline.gate(results, &GateOptions { strict, ..GateOptions::default() });
        gate.changes.iter().map(|change| (change.kind, change.effect)).collect()
    })
}

#[test]
fn a_change_is_a_change_for_the_gate() {
    let (enforced, ignored) = (Mock::honouring(&[Feature::Mimic]), Mock::honouring(&[]));
    let unknown = ignored.clone().failing_on(Feature::Mimic);
    let [enforced, ignored, unknown] = [&enforced, &ignored, &unknown].map(results);
    for (old, new, effect) in [
        (&enforced, &ignored, Effect::Worse),
        (&enforced, &unknown, Effect::Worse),
        (&ignored, &enforced, Effect::Better),
        (&ignored, &unknown, Effect::Note),
    ] {
        let mut baseline = blessed(old);
        let expected = [effect, Effect::Worse].map(|effect| vec![(ChangeKind::Honour, effect)]);
        assert_eq!(changes(&baseline, new), expected);
        assert_eq!(baseline.accept(new).unwrap().updated, 1);
        assert_eq!(changes(&baseline, new), [[], []]);
    }
}

#[test]
fn a_baseline_that_has_none_stays_green() {
    let new = results(&Mock::honouring(&[]));
    let mut old = new.clone();
    old.runs[0].honours.clear();
    let mut baseline = blessed(&old);
    assert_eq!(changes(&baseline, &new), [[], []]);
    assert_eq!(baseline.accept(&new).unwrap().updated, 1);

    old.runs[0].method = 1;
    assert_eq!(changes(&blessed(&old), &new), [[(ChangeKind::Harness, Effect::Note)]; 2]);
}
