//! Results that no engine produced, so that each test can shape them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use backend::{Cause, Override};
use report::{ReportFolder, Tables};
use results::{
    BoatScene, Change, Check, Coordinate, Effect, Figure, FigureBody, FigureJoint, FigureShape,
    Finding, Gate, Motion, Problem, Results, Run, RunError, ScenarioRecord, Table, Trace, Unit,
    Verdict,
};

pub(crate) const HOSTILE: &str = "=1+1</script><b>/../x";
const DURATION: f64 = 4.0;
const TOLERANCE: f64 = 0.01;

#[derive(Clone)]
pub(crate) struct Case {
    pub(crate) scenario: ScenarioRecord,
    pub(crate) runs: Vec<Run>,
    pub(crate) tables: Tables,
}

pub(crate) fn table(columns: &[&str], steps: u32, row: impl Fn(f64) -> Vec<f64>) -> Table {
    let mut table = Table::new(columns.iter().map(|&column| column.to_owned()));
    for time in (0..=steps).map(|step| DURATION * f64::from(step) / f64::from(steps)) {
        table.push(&[vec![time], row(time)].concat());
    }
    table
}

/// A swing of one joint that dies away at this rate.
pub(crate) fn swing(joint: &str, steps: u32, damping: f64) -> Table {
    let (position, velocity) = (format!("{joint}.position"), format!("{joint}.velocity"));
    table(&[&position, &velocity, "energy", "angle_error"], steps, |time| {
        let ((sin, cos), size) = ((5.0 * time).sin_cos(), (-damping * time).exp());
        vec![size * cos, -5.0 * size * sin, size * size, ((1.0 - size) * cos).abs()]
    })
}

/// A pendulum in engines that each add some damping. Those that add much fail.
pub(crate) fn pendulum(name: &str, joint: &str, engines: &[(&str, f64)]) -> Case {
    let coordinate = Coordinate {
        position: format!("{joint}.position"),
        velocity: Some(format!("{joint}.velocity")),
        unit: Unit::Rad,
    };
    let rod = FigureBody {
        name: joint.into(),
        joint: Some(FigureJoint {
            column: coordinate.position.clone(),
            parent_from_joint: [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0],
            axis: [0.0, 1.0, 0.0],
            ..Default::default()
        }),
        center_of_mass: [0.0, 0.0, -0.25],
        shapes: vec![FigureShape {
            body_from_shape: [0.0, 0.0, -0.25, 1.0, 0.0, 0.0, 0.0],
            size: [0.02, 0.02, 0.5],
            round: true,
        }],
    };
    let scenario = ScenarioRecord {
        name: name.into(),
        description: format!("A swing about `{joint}`"),
        robot_file: Some("scenarios/../urdf/rod.urdf".into()),
        figure: Some(Figure { bodies: vec![FigureBody::default(), rod] }),
        motions: vec![motion(vec![coordinate])],
        ..Default::default()
    };
    let runs = engines.iter().map(|&(engine, damping)| run(name, joint, engine, damping)).collect();
    let traces = engines.iter().map(|&(_, damping)| vec![swing(joint, 400, damping)]).collect();
    Case { scenario, runs, tables: Tables { reference: vec![swing(joint, 400, 0.0)], traces } }
}

/// One engine that passes and one that fails.
pub(crate) fn pair(name: &str) -> Case {
    pendulum(name, "pivot", &[("good", 1e-3), ("good:stock", 0.3)])
}

pub(crate) fn boat(name: &str) -> Case {
    let columns = ["x", "y", "heading", "vx", "force_x", "force_y", "torque", "angle_error"];
    let sail = |turn: f64| {
        table(&columns, 400, move |time| {
            let ((sin, cos), error) = ((turn * time).sin_cos(), (turn - 0.5) * time);
            vec![9.0 * sin, 9.0 - 9.0 * cos, turn * time, cos, 200.0 * cos, -sin, time, error]
        })
    };
    let coordinate = |position: &str, velocity: Option<&str>, unit| Coordinate {
        position: position.into(),
        velocity: velocity.map(Into::into),
        unit,
    };
    let coordinates = vec![
        coordinate("x", Some("vx"), Unit::M),
        coordinate("y", None, Unit::M),
        coordinate("heading", None, Unit::Rad),
    ];
    let mut case = pair(name);
    case.scenario.figure = None;
    case.scenario.boat = Some(BoatScene { inputs: vec![[0.0, 0.0, -6.0, 0.2, 0.1, 235.0, 180.0]] });
    case.scenario.motions = vec![motion(coordinates)];
    case.tables =
        Tables { reference: vec![sail(0.5)], traces: vec![vec![sail(0.501)], vec![sail(0.4)]] };
    case
}

fn motion(coordinates: Vec<Coordinate>) -> Motion {
    Motion {
        timestep: 0.01,
        duration: DURATION,
        method: "made up".into(),
        coordinates,
        ..Default::default()
    }
}

fn run(scenario: &str, joint: &str, engine: &str, damping: f64) -> Run {
    let error = 1.0 - (-damping * DURATION).exp();
    let passed = error <= TOLERANCE;
    let finding = Finding {
        joint: Some(joint.into()),
        link: Some(joint.into()),
        declared: Some(0.0),
        observed: Some(damping),
        explains: Some(0.99),
        alternatives: vec![format!("drag on `{joint}`")],
        line: Some(12),
        ..Finding::new(Cause::Damping, format!("Joint `{joint}` is damped."), "Set it to zero.")
    };
    Run {
        scenario: scenario.into(),
        engine: engine.into(),
        engine_version: "1.0".into(),
        verdict: if passed { Verdict::Pass } else { Verdict::Fail },
        metrics: [("position_error".into(), error)].into(),
        findings: if passed { vec![] } else { vec![finding] },
        checks: vec![Check {
            name: "angle".into(),
            passed,
            value: Some(error),
            tolerance: TOLERANCE,
            unit: "rad".into(),
            reason: "three times the textbook error".into(),
            horizon: Some(3.0),
            column: Some("angle_error".into()),
            ..Default::default()
        }],
        overrides: vec![Override {
            setting: "can_sleep".into(),
            default: "true".into(),
            value: "false".into(),
            reason: format!("`{joint}` would freeze"),
        }],
        notes: vec![format!("the mesh of {joint} was left out")],
        command: format!("harness run '{scenario}' --engine '{engine}'"),
        traces: vec![Trace::default()],
        ..Default::default()
    }
}

pub(crate) fn missing_engine(scenario: &str) -> Run {
    let problem = Problem {
        message: "it is not installed".into(),
        fix: "install it".into(),
        ..Default::default()
    };
    let error = Some(RunError { bad_input: false, problem });
    Run { scenario: scenario.into(), engine: "absent".into(), error, ..Default::default() }
}

pub(crate) fn change(scenario: &str, engine: &str, effect: Effect) -> Change {
    Change {
        scenario: scenario.into(),
        engine: engine.into(),
        effect,
        what: "position_error".into(),
        old: "0.125".into(),
        new: "0.25".into(),
        reason: "the engine moves differently".into(),
        next: "harness bless out/results.json".into(),
        line: Some(7),
    }
}

pub(crate) fn gated(results: Results, changes: Vec<Change>) -> Results {
    Results {
        gate: Some(Gate { baseline: "baseline.toml".into(), strict: false, changes }),
        ..results
    }
}

pub(crate) fn add_all(folder: &ReportFolder, cases: Vec<Case>) -> Results {
    let mut results = Results::new(vec![], vec![]);
    for Case { mut scenario, mut runs, tables } in cases {
        folder.add(&mut scenario, &mut runs, tables).unwrap();
        results.scenarios.push(scenario);
        results.runs.extend(runs);
    }
    results
}

/// Writes a whole report, of results that `adjust` may change first.
pub(crate) fn write_adjusted(
    path: &Path,
    cases: Vec<Case>,
    adjust: impl FnOnce(Results) -> Results,
) -> Results {
    let folder = ReportFolder::open(path).unwrap();
    let results = adjust(add_all(&folder, cases));
    folder.finish(&results).unwrap();
    results
}

pub(crate) fn write(path: &Path, cases: Vec<Case>) -> Results {
    write_adjusted(path, cases, |results| results)
}

pub(crate) fn read(folder: &Path, file: &str) -> String {
    fs::read_to_string(folder.join(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}

/// Every file under a folder, with its text.
pub(crate) fn files(folder: &Path) -> BTreeMap<String, String> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let paths = entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
        entry.path().strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/")
    });
    paths.map(|path| (path.clone(), read(folder, &path))).collect()
}

/// The verdict table without its colours.
pub(crate) fn terminal(results: &Results) -> String {
    anstream::adapter::strip_str(&report::verdict_table(results)).to_string()
}
