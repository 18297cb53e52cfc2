//! What the SVG files hold.

use std::collections::HashSet;

use report::{ReportFolder, Sweep, SweepPoint};
use results::{Coordinate, Table, Unit};
use tempfile::tempdir;

use crate::fixture::{
    Case, HOSTILE, add_all, boat, files, pair, pendulum, read, swing, table, write,
};

const PIVOT: [&str; 4] = ["pivot.position", "pivot.velocity", "energy", "angle_error"];

struct Svg {
    words: Vec<String>,
    /// The colour of each engine's line, and its points as shares of the picture.
    curves: Vec<(String, Vec<(f64, f64)>)>,
}

impl Svg {
    fn parse(text: &str) -> Self {
        let document = roxmltree::Document::parse(text).unwrap();
        let numbers = |list: &str| -> Vec<f64> {
            list.trim().split([' ', ',']).map(|it| it.parse().unwrap()).collect()
        };
        let size = numbers(document.root_element().attribute("viewBox").unwrap());
        let texts = document.descendants().filter(|node| node.has_tag_name("text"));
        let curves = document
            .descendants()
            .filter(|it| it.attribute("stroke-width") == Some("7"))
            .map(|line| {
                let points = numbers(line.attribute("points").unwrap());
                let shares = points.chunks(2).map(|at| (at[0] / size[2], at[1] / size[3]));
                (line.attribute("stroke").unwrap().to_owned(), shares.collect())
            });
        Self {
            words: texts.map(|it| it.text().unwrap().trim().into()).collect(),
            curves: curves.collect(),
        }
    }

    fn says(&self, words: &str) -> bool {
        self.words.iter().any(|line| line.contains(words))
    }
}

fn draw(case: Case, plot: &str) -> Svg {
    let out = tempdir().unwrap();
    let path = format!("plots/{}/{plot}.svg", case.scenario.name);
    write(out.path(), vec![case]);
    Svg::parse(&read(out.path(), &path))
}

#[test]
fn every_plot_has_units_and_every_engine() {
    let expected = [
        ("swing/state", &["time (s)", "angle (rad)", "rate (rad/s)", "reference"][..]),
        ("swing/error", &["error (rad)", "tolerance 0.01 rad", "horizon 3 s"]),
        ("swing/phase", &["angle (rad)", "rate (rad/s)"]),
        ("swing/energy", &["energy (J)"]),
        ("swing/overview", &["angle (rad)", "error (rad)", "good:stock (fails: damping)"]),
        ("sail/track", &["east (m)", "north (m)", "wind, up to 6 m/s"]),
        ("sail/forces", &["force (N)", "torque (N·m)"]),
    ];
    let out = tempdir().unwrap();
    write(out.path(), vec![pair("swing"), boat("sail")]);
    for (plot, labels) in expected {
        let svg = Svg::parse(&read(out.path(), &format!("plots/{plot}.svg")));
        assert!(
            labels.iter().all(|it| svg.says(it)) && svg.says("good:stock"),
            "{plot}: {:?}",
            svg.words
        );
        let drawn = svg.curves.iter().filter(|curve| curve.1.len() > 2);
        assert_eq!(drawn.map(|curve| &curve.0).collect::<HashSet<_>>().len(), 2, "{plot}");
    }
}

#[test]
fn ten_engines_have_ten_colours_and_keep_them_where_others_are_absent() {
    let names: Vec<String> = (0..10).map(|place| format!("engine-{place}")).collect();
    let engines: Vec<_> = names.iter().map(|name| (name.as_str(), 0.1)).collect();
    let out = tempdir().unwrap();
    let folder = ReportFolder::open(out.path()).unwrap().with_engines(names.clone());
    let results = add_all(
        &folder,
        vec![pendulum("all", "j", &engines), pendulum("last", "j", &engines[9..])],
    );
    folder.finish(&results).unwrap();
    let [all, last] =
        ["all", "last"].map(|it| Svg::parse(&read(out.path(), &format!("plots/{it}/state.svg"))));
    assert_eq!(all.curves.iter().map(|curve| &curve.0).collect::<HashSet<_>>().len(), 10);
    assert_eq!(all.curves[9].0, last.curves[0].0);
}

#[test]
fn a_trace_that_diverges_or_is_empty_stays_inside_readable_axes() {
    let blown_up = |value: fn(f64) -> f64| table(&PIVOT, 400, move |time| vec![value(time); 4]);
    for broken in [
        blown_up(|time| (200.0 * time).exp() * (300.0 * time).cos()),
        blown_up(|time| if time > 1.0 { f64::NAN } else { time }),
        blown_up(|_| f64::NAN),
        blown_up(|_| -f64::MAX),
        Table::new(PIVOT.map(String::from)),
        Table::new([]),
    ] {
        let out = tempdir().unwrap();
        let mut case = pair("swing");
        case.tables.traces[1][0] = broken;
        write(out.path(), vec![case]);
        for (path, text) in files(out.path()).iter().filter(|file| file.0.ends_with(".svg")) {
            let svg = Svg::parse(text);
            let mut points = svg.curves.iter().flat_map(|curve| &curve.1);
            assert!(
                points.all(|(x, y)| (0.0..1.0).contains(x) && (0.0..1.0).contains(y)),
                "{path}"
            );
            assert!(!svg.says("NaN") && !svg.says("inf"), "{path}");
        }
        let state = Svg::parse(&read(out.path(), "plots/swing/state.svg"));
        assert!(state.words.contains(&"−1".to_owned()), "{:?}", state.words);
    }
}

#[test]
fn a_long_run_gives_small_plots_that_keep_a_spike() {
    let mut case = pendulum("long", "pivot", &[("spiky", 0.0)]);
    let spike = |time: f64| if time == 2.0 { 3.0 } else { (9000.0 * time).cos() };
    case.tables.reference = vec![swing("pivot", 1000, 0.0)];
    case.tables.traces[0] =
        vec![table(&PIVOT, 200_000, |at| vec![spike(at), (9001.0 * at).sin(), spike(at), 1.0])];
    let out = tempdir().unwrap();
    write(out.path(), vec![case]);
    for plot in ["state", "error", "phase", "energy"] {
        assert!(read(out.path(), &format!("plots/long/{plot}.svg")).len() < 100_000, "{plot}");
    }
    let energy = Svg::parse(&read(out.path(), "plots/long/energy.svg"));
    let peaks = energy.curves[1..].iter().flat_map(|curve| &curve.1).filter(|at| at.1 < 0.3);
    assert_eq!(peaks.count(), 1);
}

#[test]
fn of_many_joints_the_blamed_and_the_farthest_off_are_shown() {
    let columns: Vec<String> = (0..29).map(|joint| format!("j{joint}.position")).collect();
    let names: Vec<&str> = columns.iter().map(String::as_str).collect();
    let mut case = pendulum("humanoid", "j3", &[("engine", 0.3)]);
    let coordinate = |position: &String| Coordinate {
        position: position.clone(),
        velocity: None,
        unit: Unit::Rad,
    };
    case.scenario.motions[0].coordinates = columns.iter().map(coordinate).collect();
    case.tables.reference = vec![table(&names, 10, |time| vec![time; 29])];
    let offset = |joint| if joint == 17 || joint == 22 { 0.5 } else { 1e-3 };
    case.tables.traces[0] =
        vec![table(&names, 10, |time| (0..29).map(|joint| time + offset(joint)).collect())];
    let shown: Vec<_> =
        draw(case, "state").words.into_iter().filter(|it| columns.contains(it)).collect();
    assert_eq!(shown, ["j3.position", "j17.position", "j22.position"]);
}

#[test]
fn a_target_is_drawn_and_saturation_is_shaded_where_it_lasts() {
    let mut case = pair("servo");
    let columns = ["pivot.position", "pivot.velocity", "pivot.target", "pivot.saturated"];
    let row =
        |time: f64| vec![0.0, 0.0, 3.0 * f64::from(time >= 1.0), (1.0..2.0).contains(&time).into()];
    case.tables.reference = vec![table(&columns, 400, row)];
    let out = tempdir().unwrap();
    write(out.path(), vec![case, pair("plain")]);
    let text = read(out.path(), "plots/servo/state.svg");
    let document = roxmltree::Document::parse(&text).unwrap();
    let across = |paint, color| -> Vec<Vec<f64>> {
        let drawn = document.descendants().filter(|it| it.attribute(paint) == Some(color));
        let x = |point: &str| point.split_once(',').unwrap().0.parse().unwrap();
        drawn
            .map(|it| it.attribute("points").unwrap().split_whitespace().map(x).collect())
            .collect()
    };
    // The first line is the legend's. The step at 1 s and the shade to 2 s are quarters of the axis.
    let (target, shades) = (across("stroke", "#32383F")[1..].concat(), across("fill", "#FDF0CE"));
    let length = target.last().unwrap() - target[0];
    let quarters = |x: f64| (40.0 * (x - target[0]) / length).round() / 10.0;
    assert_eq!([target[2], shades[0][0], shades[0][1]].map(quarters), [1.0, 1.0, 2.0]);
    assert_eq!(shades.len(), 2, "one behind the position, and one behind the velocity");

    let [servo, plain] =
        [text.clone(), read(out.path(), "plots/plain/state.svg")].map(|it| Svg::parse(&it));
    assert!(["target", "drive saturated"].iter().all(|it| servo.says(it) && !plain.says(it)));
}

#[test]
fn convergence_is_drawn_without_results() {
    let point = |timestep: f64, error| SweepPoint { timestep, error, seconds: 1e-4 / timestep };
    let points = vec![point(0.1, f64::NAN), point(0.01, 0.03), point(1e-3, 3e-3), point(1e-4, 0.0)];
    let sweep = Sweep { engine: HOSTILE.into(), summary: "order 1".into(), points };
    let out = tempdir().unwrap();
    let sweeps = [sweep, Sweep::default()];
    ReportFolder::open(out.path())
        .unwrap()
        .finish_convergence("swing", &sweeps, Some(0.01))
        .unwrap();

    let [step, cost] =
        ["step", "cost"].map(|it| Svg::parse(&read(out.path(), &format!("plots/{it}.svg"))));
    assert!(step.says(HOSTILE) && step.says("order 2") && cost.says("computing time (s)"));
    let falls_to_the_right = |svg: &Svg| {
        let [from, to] = svg.curves.last().unwrap().1[..] else {
            panic!("two points can be drawn")
        };
        (to.0 - from.0) * (to.1 - from.1) > 0.0
    };
    assert!(!falls_to_the_right(&step) && falls_to_the_right(&cost));
    let page = read(out.path(), "index.html");
    assert!(page.matches("data:image/svg+xml").count() == 2 && !page.contains("</script>"));
}
