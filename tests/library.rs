//! The judge as a library, and the features that backends list.

use std::sync::Arc;

use backend::{Backend, Description, Engine, EngineError, Options, Precision};
use judge::{Settings, Trial};
use model::{Feature, RobotFile, States};
use process_backend::ProcessBackend;
use results::Verdict;

use crate::support::{Sandbox, repository};

fn pendulum(armature: f64) -> Trial {
    let mut robot = RobotFile::read(&repository("urdf/pendulum.urdf")).unwrap();
    robot.mechanism = robot.mechanism.edited(|parts| parts.joints_mut()[0].armature = armature);
    Trial::of_robot(robot, &Settings::default()).unwrap()
}

/// An adapter with this greeting, which writes down each request and refuses all the others.
fn adapter(sandbox: &Sandbox, greeting: &str) -> Engine {
    let script = format!(
        r#"read -r line; echo '{greeting}'
        while read -r line; do printf '%s\n' "$line" >>requests; echo '{{"error":"no"}}'; done"#
    );
    sandbox.write("requests", "");
    let command = ["sh", "-c", &script].map(String::from).into();
    let backend = ProcessBackend::new("listener", command, sandbox.path(""));
    Engine::new(Arc::new(backend), "listener".parse().unwrap()).unwrap()
}

#[test]
fn an_adapter_is_never_sent_a_feature_that_it_does_not_list() {
    let sandbox = Sandbox::new();
    let engine = adapter(&sandbox, r#"{"protocol":1,"version":"1"}"#);
    let run = pendulum(0.25).judge(&engine).run;
    assert_eq!(run.verdict, Verdict::Unsupported);
    assert!(run.error.unwrap().problem.message.contains("`armature`"));
    assert_eq!(sandbox.read("requests"), "");

    pendulum(0.0).judge(&engine);
    let sent = sandbox.read("requests");
    assert!(sent.contains(r#""op":"load""#) && !sent.contains("armature"), "{sent}");
}

#[test]
fn an_adapter_is_sent_a_feature_that_it_lists() {
    let sandbox = Sandbox::new();
    let engine =
        adapter(&sandbox, r#"{"protocol":1,"version":"1","features":["armature","wings"]}"#);
    assert_eq!(engine.features(), [Feature::Armature]);
    pendulum(0.25).judge(&engine);
    assert!(sandbox.read("requests").contains(r#""armature":0.25"#));
}

#[test]
fn a_trajectory_from_anywhere_can_be_compared() {
    let trial = pendulum(0.0);
    let motion = &trial.motions()[0];
    let engine = Engine::new(Arc::new(rapier_backend::Rapier), "rapier".parse().unwrap()).unwrap();
    let states = motion.record(&mut *motion.experiment().load_into(&engine).unwrap()).unwrap();
    let altered = |keep: usize, shift: f64| {
        let mut altered = States::of(states.coordinates());
        states.rows().take(keep).for_each(|row| altered.push_row([row[0] + shift, row[1]]));
        motion.compare(altered, Precision::F64).passed()
    };
    assert!(altered(states.len(), 0.0));
    assert!(!altered(states.len(), 0.1));
    assert!(!altered(states.len() / 2, 0.0));
}

#[test]
fn a_backend_that_cannot_load_says_so() {
    struct Empty;
    impl Backend for Empty {
        fn name(&self) -> &str {
            "empty"
        }

        fn describe(&self, _: &Options) -> Result<Description, EngineError> {
            Ok(Description::default())
        }
    }
    let engine = Engine::new(Arc::new(Empty), "empty".parse().unwrap()).unwrap();
    let error = pendulum(0.0).judge(&engine).run.error.unwrap();
    assert!(error.problem.message.contains("does not implement `build`"));
}
