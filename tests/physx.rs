//! The real PhysX, through SAPIEN.

use approx::assert_relative_eq;

use crate::support::{Sandbox, causes, public_robots, repository};

/// What each engine of robot learning owes when matched: two arms, and a quadruped that floats.
pub(crate) fn passes_on_public_robots(engine: &str) {
    let (sandbox, [ur5, panda, go2]) = (Sandbox::new(), ["ur5", "panda", "go2"].map(public_urdf));
    sandbox.offline(&["check", &ur5, &panda, "-e", engine]).exits(0);
    sandbox.offline(&["check", &go2, "--floating-base", "-e", engine]).exits(0);
}

pub(crate) fn public_urdf(name: &str) -> String {
    public_robots().join(format!("{name}.urdf")).display().to_string()
}

pub(crate) fn own_file(path: &str) -> String {
    repository(path).display().to_string()
}

#[test]
#[ignore = "needs PhysX (`harness engines install physx`), unshare and ip"]
fn matched_keeps_the_conventions_and_passes_the_suite() {
    let sandbox = Sandbox::new();
    sandbox.offline(&["engines", "verify", "physx"]).exits(0);
    sandbox.offline(&["run", "-e", "physx"]).exits(0).complains(&["gripper_mimic (mimic)"]);
    let tgs = "physx:solver=tgs";
    sandbox.offline(&["run", "pendulum_swing", "arm_driven", "arm_floating", "-e", tgs]).exits(0);
    sandbox.offline(&["run", "pendulum_driven", "-e", tgs]).exits(3).prints(&["has one drive"]);
    let swept = sandbox.offline(&["converge", "box_tumbling", "-e", "physx"]).exits(0);
    swept.prints(&["grows again"]);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, PhysX (`harness engines install physx`), unshare and ip"]
fn matched_passes_on_public_robots() {
    passes_on_public_robots("physx");
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, PhysX (`harness engines install physx`), unshare and ip"]
fn stock_has_friction_and_damping_on_public_robots() {
    for name in ["ur5", "so101", "solo12"] {
        let sandbox = Sandbox::new();
        sandbox.offline(&["check", &public_urdf(name), "-e", "physx:stock"]).exits(1);
        let run = sandbox.run(name, "physx:stock");
        assert_eq!(causes(&run)[..2], ["friction", "damping"], "{name}");
        assert!(!causes(&run).contains(&"unexplained"), "{name}");
        assert_relative_eq!(run.findings[0].observed.unwrap(), 0.055, max_relative = 0.01);
        assert_relative_eq!(run.findings[1].observed.unwrap(), 0.05, max_relative = 0.02);
    }
}

#[test]
#[ignore = "needs PhysX (`harness engines install physx`), unshare and ip"]
fn each_remedy_removes_its_own_finding() {
    let (sandbox, arm) = (Sandbox::new(), own_file("urdf/skewed_arm.urdf"));
    let remedies = ["damping", "friction", "speed-cap", "state"];
    for left in remedies.iter().map(Some).chain([None]) {
        let fixes = remedies.iter().filter(|it| Some(*it) != left).map(|it| format!(",fix={it}"));
        let spec = format!("physx:stock,fix=inertia{}", fixes.collect::<String>());
        sandbox.offline(&["check", &arm, "-e", &spec]).exits(left.is_some().into());
        assert_eq!(causes(&sandbox.run("skewed_arm", &spec)), Vec::from_iter(left.copied()));
    }
}

#[test]
#[ignore = "needs PhysX (`harness engines install physx`), unshare and ip"]
fn only_matched_switches_a_links_gravity_off() {
    let (sandbox, stock) =
        (Sandbox::new(), "physx:stock,fix=damping,fix=friction,fix=speed-cap,fix=state");
    sandbox.copy(&["urdf/pendulum.urdf"]);
    let off = r#"<gazebo reference="rod"><turnGravityOff>true</turnGravityOff></gazebo></robot>"#;
    sandbox.edit("urdf/pendulum.urdf", "</robot>", off);
    let check = |engine| {
        sandbox.offline(&["check", "urdf", "--enforce", "gravity-compensation", "-e", engine])
    };
    check("physx").exits(0);
    check(stock).exits(1);
    assert_eq!(causes(&sandbox.run("pendulum", stock)), ["gravity"]);
}

#[test]
#[ignore = "needs PhysX (`harness engines install physx`), unshare and ip"]
fn the_bare_engine_does_what_its_page_and_its_advice_say() {
    for script in ["facts", "advice_test"] {
        Sandbox::new().offline_script("physx", script);
    }
}
