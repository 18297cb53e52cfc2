//! What an engine honours of a robot's file, on an engine in which each outcome is planted.

mod gate;
mod mock;

use std::path::Path;
use std::sync::atomic::Ordering;

use backend::{Cause, EngineError};
use judge::{Settings, Trial};
use model::mechanism::Builder;
use model::{Feature, RobotFile};
use results::Verdict;
use results::record::Enforcement::{self, Enforced, Ignored, NotAvailable, Unknown};
use results::record::{CheckKind, Run};

use crate::mock::{ALL, Mock};

const GRIPPER: &str = include_str!("../../../../tests/data/drives/gripper.urdf");
const LIMITS: &str = r#"lower="-10" upper="10" effort="5" velocity="100""#;

/// The gripper, with some text replaced.
fn gripper(edits: &[(&str, &str)], enforced: &[Feature]) -> Trial {
    let text = edits.iter().fold(GRIPPER.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    let robot = RobotFile::parse(&text, Path::new("gripper.urdf")).unwrap();
    Trial::of_robot(robot.enforcing(enforced).unwrap(), &Settings::default()).unwrap()
}

fn judged(trial: &Trial, mock: &Mock) -> Run {
    trial.judge(&mock.engine()).run
}

/// In the order of [`ALL`].
fn statuses(run: &Run) -> Vec<Enforcement> {
    run.honours.values().map(|honour| honour.status).collect()
}

#[test]
fn each_feature_is_told_apart_from_the_others_and_from_losses() {
    let robots: [&[(&str, &str)]; 5] = [
        &[],
        &[(LIMITS, r#"lower="-0.02" upper="0.3" effort="900" velocity="0.05""#)],
        &[(r#"damping="0.002""#, r#"damping="3" friction="8""#)],
        &[(r#"damping="0.001""#, r#"friction="0.3""#), ("revolute", "prismatic")],
        &[(LIMITS, r#"lower="-1" upper="1" effort="0" velocity="0""#)],
    ];
    for edits in robots {
        let trial = gripper(edits, &[]);
        for subset in 0..16 {
            let honoured: Vec<_> =
                (0..4).filter(|it| subset >> it & 1 == 1).map(|it| ALL[it]).collect();
            let run = judged(&trial, &Mock::honouring(&honoured));
            let expected = ALL.map(|it| if honoured.contains(&it) { Enforced } else { Ignored });
            assert_eq!(statuses(&run), expected, "{edits:?}: {:#?}", run.honours);
            assert_eq!(run.verdict, Verdict::Pass, "{edits:?}");
        }
    }
}

#[test]
fn what_the_engine_adds_passes_for_nothing() {
    let faults: [fn(&mut Builder); 5] = [
        |parts| parts.joints_mut().iter_mut().for_each(|joint| joint.friction = 1e3),
        |parts| parts.joints_mut().iter_mut().for_each(|joint| joint.damping = 1e3),
        |parts| parts.joints_mut().iter_mut().for_each(|joint| joint.damping = 0.05),
        |parts| parts.joints_mut().iter_mut().for_each(|joint| joint.speed_cap = Some(0.3)),
        |parts| parts.joints_mut().iter_mut().for_each(|joint| joint.speed_cap = Some(50.0)),
    ];
    let trial = gripper(&[], &[]);
    for (index, fault) in faults.into_iter().enumerate() {
        let run = judged(&trial, &Mock { fault, ..Mock::honouring(&[]) });
        assert_eq!(run.honours.len(), 4);
        assert!(!statuses(&run).contains(&Enforced), "{index}: {:#?}", run.honours);
    }
}

#[test]
fn damping_that_the_engine_adds_hides_nothing() {
    let fault = |parts: &mut Builder| parts.joints_mut().iter_mut().for_each(|it| it.damping = 0.1);
    let run = judged(&gripper(&[], &[]), &Mock { fault, ..Mock::honouring(&ALL) });
    assert_eq!(statuses(&run), [Enforced; 4], "{:#?}", run.honours);
}

#[test]
fn a_follower_that_inertia_swings_along_is_not_coupled() {
    // On the leader's own axis, a free follower stays behind: exactly as a multiplier of -1 asks.
    let edits = [
        (
            "<parent link=\"palm\"/>\n    <child link=\"thumb\"/>",
            r#"<parent link="finger"/><child link="thumb"/>"#,
        ),
        (r#"<origin xyz="0 -0.03 0.08"/>"#, ""),
        (r#"<dynamics damping="0.001"/>"#, ""),
        (r#"type="continuous""#, r#"type="fixed""#),
        ("-1.5", "-1"),
    ];
    let trial = gripper(&edits, &[]);
    assert_eq!(statuses(&judged(&trial, &Mock::honouring(&[])))[3], Ignored);
    assert_eq!(statuses(&judged(&trial, &Mock::honouring(&ALL)))[3], Enforced);
}

#[test]
fn one_joint_that_breaks_a_limit_is_named() {
    let fault = |parts: &mut Builder| parts.joints_mut()[2].stops = None;
    let trial = gripper(
        &[("<mimic", "<other"), (r#"oppose" type="revolute"#, r#"oppose" type="prismatic"#)],
        &[],
    );
    let run = judged(&trial, &Mock { fault, ..Mock::honouring(&ALL) });
    assert_eq!(statuses(&run), [Enforced, Enforced, Ignored]);
    assert_eq!(run.honours.values().last().unwrap().joint.as_deref(), Some("oppose"));
}

#[test]
fn it_takes_one_more_load_and_none_if_nothing_is_listed() {
    let (trial, all) = (gripper(&[], &[]), Mock::honouring(&[]));
    let none = Mock { lists: Vec::new(), ..Mock::honouring(&[]) };
    let run = judged(&trial, &none);
    assert_eq!((run.verdict, statuses(&run)), (Verdict::Pass, vec![NotAvailable; 4]));
    judged(&trial, &all);
    assert_eq!(all.loads.load(Ordering::Relaxed), none.loads.load(Ordering::Relaxed) + 1);
}

#[test]
fn a_scenario_or_a_robot_that_declares_nothing_is_not_asked() {
    let mock = Mock::honouring(&ALL);
    let scenario = gripper(&[], &[]).motions()[0].experiment().scenario().clone();
    assert!(judged(&Trial::of_scenario(scenario).unwrap(), &mock).honours.is_empty());
    let edits = [("<mimic", "<other"), ("<limit", "<other"), ("revolute", "continuous")];
    let stored = serde_json::to_value(judged(&gripper(&edits, &[]), &mock)).unwrap();
    assert!(stored.get("honours").is_none());
}

#[test]
fn an_error_is_unknown_and_matters_only_if_that_feature_is_enforced() {
    let mock = Mock::honouring(&ALL).failing_on(Feature::PositionLimits);
    let run = judged(&gripper(&[], &[Feature::SpeedLimits]), &mock);
    assert_eq!(statuses(&run), [Enforced, Enforced, Unknown, Enforced]);
    assert_eq!(run.verdict, Verdict::Pass);

    let run = judged(&gripper(&[], &[Feature::PositionLimits]), &mock);
    assert_eq!(run.verdict, Verdict::Error);
    assert!(run.error.unwrap().problem.message.contains("the importer gave up"));
}

#[test]
fn what_is_listed_but_unsupported_on_this_robot_is_not_available() {
    let refuses = Some((Feature::SpeedLimits, EngineError::Unsupported("not here".into())));
    let mock = Mock { refuses, ..Mock::honouring(&ALL) };
    let run = judged(&gripper(&[], &[Feature::SpeedLimits]), &mock);
    assert_eq!(statuses(&run), [Enforced, NotAvailable, Enforced, Enforced]);
    assert_eq!(run.verdict, Verdict::Unsupported);
}

#[test]
fn a_mimic_of_no_joint_is_unknown() {
    let run =
        judged(&gripper(&[(r#"joint="grip""#, r#"joint="grasp""#)], &[]), &Mock::honouring(&ALL));
    assert_eq!(statuses(&run), [Enforced, Enforced, Enforced, Unknown]);
    assert_eq!(run.verdict, Verdict::Pass);
}

#[test]
fn what_is_enforced_must_be_available_and_honoured() {
    let line = |text| GRIPPER.lines().position(|line| line.contains(text)).map(|it| it as u32 + 1);
    for (feature, kind, cause) in [
        (Feature::EffortLimits, CheckKind::EffortLimits, Cause::Effort),
        (Feature::SpeedLimits, CheckKind::SpeedLimits, Cause::SpeedCap),
        (Feature::PositionLimits, CheckKind::PositionLimits, Cause::Kinematics),
        (Feature::Mimic, CheckKind::Mimic, Cause::Coupling),
    ] {
        let trial = gripper(&[], &[feature]);
        let passed = |run: &Run| run.checks.iter().find(|it| it.kind == kind).map(|it| it.passed);
        let run = judged(&trial, &Mock::honouring(&[feature]));
        assert_eq!((run.verdict, passed(&run)), (Verdict::Pass, Some(true)), "{:#?}", run.findings);

        let run = judged(&trial, &Mock::honouring(&[]));
        assert_eq!((run.verdict, passed(&run)), (Verdict::Fail, Some(false)), "{feature}");
        let findings: Vec<_> = run.findings.iter().filter(|it| it.cause == cause).collect();
        let [finding] = findings[..] else { panic!("{:#?}", run.findings) };
        match feature {
            Feature::Mimic => assert_eq!(finding.joint.as_deref(), Some("oppose")),
            Feature::EffortLimits => assert!(finding.line.is_some()),
            Feature::SpeedLimits => assert_eq!(finding.line, line(r#"name="grip""#)),
            _ => assert_eq!(finding.line, line(r#"name="oppose""#)),
        }

        let run = judged(&trial, &Mock { lists: Vec::new(), ..Mock::honouring(&[]) });
        assert_eq!((run.verdict, statuses(&run)), (Verdict::Unsupported, vec![NotAvailable; 4]));
    }
}
