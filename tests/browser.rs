//! The page of real runs, in Chromium.

use serde_json::{Value, json};

use crate::chromium::Browser;
use crate::support::{Sandbox, public_robots};

/// In rad or m. No tolerance of a default run reaches this.
const LARGE_GAP: f64 = 0.25;

/// Steps through every frame of every motion, and gives the largest gap that the player states.
const LARGEST_GAP: &str = "{
    let largest = 0;
    for (const motion of document.querySelectorAll('.run:target .motions button')) {
        motion.click();
        const [time, gap] = ['.time', '.gap'].map(it => document.querySelector(`.run:target ${it}`));
        for (let frame = 0; frame <= time.max; frame += Math.ceil(time.max / 40)) {
            time.value = frame;
            time.oninput();
            largest = Math.max(largest, gap.innerText.match(/ is (\\S+) \\S+ off/)?.[1] ?? 0);
        }
    }
    largest
}";

fn open_run(browser: &mut Browser, id: &str) {
    browser.evaluate(&format!("location.hash = '{id}'"));
    browser.wait_for(&format!(
        "document.querySelector('.run:target .clock')?.closest('.run').id == '{id}'"
    ));
}

fn largest_gap(browser: &mut Browser, id: &str) -> f64 {
    open_run(browser, id);
    browser.evaluate(LARGEST_GAP).as_f64().unwrap()
}

fn page(sandbox: &Sandbox) -> Browser {
    Browser::open(&sandbox.path("reports/index.html"))
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn a_passing_run_never_shows_a_large_gap_and_a_failing_one_does() {
    let sandbox = Sandbox::new();
    // The first three are chaotic, and end far from the reference.
    let scenarios = ["double_pendulum", "box_tumbling", "pendulum_over_the_top", "arm_floating"];
    sandbox.harness([&["run", "-e", "rapier", "-e", "rapier:stock"][..], &scenarios].concat());
    let mut browser = page(&sandbox);
    for scenario in scenarios {
        let gap = largest_gap(&mut browser, &format!("{scenario}/rapier"));
        assert!(gap > 0.0 && gap < LARGE_GAP, "{scenario}: {gap}");
    }
    assert!(largest_gap(&mut browser, "double_pendulum/rapier+stock") > LARGE_GAP);
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
#[ignore = "needs Chromium, PyBullet and HARNESS_ROBOTS"]
fn a_quaternion_and_its_negative_are_one_turn_on_public_robots() {
    let (sandbox, go2) = (Sandbox::new(), public_robots().join("go2.urdf"));
    sandbox.harness(["check", go2.to_str().unwrap(), "--floating-base", "-e", "pybullet"]).exits(0);
    assert!(largest_gap(&mut page(&sandbox), "go2/pybullet") < 0.01);
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn a_failed_run_opens_on_the_joint_of_its_finding_and_offers_every_other() {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/skewed_arm.urdf"]);
    sandbox.harness(["check", "urdf/skewed_arm.urdf", "-e", "rapier:stock"]).exits(1);
    let marked = "document.querySelector('.run:target .marked').innerText";
    let blaming = |joint: &str| {
        let mut results = sandbox.results();
        let finding = &mut results.runs[0].findings[0];
        (finding.joint, finding.message) = (Some(joint.into()), format!("`{joint}` is damped"));
        sandbox.write("reports/edited.json", serde_json::to_string(&results).unwrap());
        sandbox.harness(["report", "reports/edited.json", "--out", joint]);
        let mut browser = Browser::open(&sandbox.path(joint).join("index.html"));
        open_run(&mut browser, "skewed_arm/rapier+stock");
        assert_eq!(browser.evaluate(marked), joint);
        browser
    };
    let coordinates = sandbox.results().scenarios[0].motions[0].coordinates.clone();
    let names: Vec<_> = coordinates.iter().map(|it| it.position.replace(".position", "")).collect();
    blaming(&names[0]);
    let mut browser = blaming(&names[1]);
    let (choice, joints) = ("document.querySelector('.run:target select')", names.len());
    assert_eq!(browser.evaluate(&format!("{choice}.length")), joints);

    let pictures = "[...document.querySelectorAll('.run:target canvas')].map(it => it.toDataURL())";
    let mut seen = vec![browser.evaluate(pictures)];
    let next = format!("{choice}.selectedIndex = ({choice}.selectedIndex + 1) % {joints}");
    let slider = |name| format!("document.querySelector('.run:target [name={name}]').stepUp(9)");
    for action in [next, slider("zoom"), slider("elevation")] {
        browser.evaluate(&format!("{action}; {choice}.onchange()"));
        let now: Value = browser.evaluate(pictures);
        assert!(!seen.contains(&now), "{action} changed nothing");
        seen.push(now);
    }
    assert_eq!(browser.evaluate(marked), names[2 % joints]);
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn the_filter_finds_every_cause_and_an_escaped_address_opens_its_run() {
    let sandbox = Sandbox::new();
    sandbox.harness(["run", "pendulum_swing", "boat_coasting", "-e", "rapier:stock"]).exits(1);
    assert_eq!(sandbox.run("pendulum_swing", "rapier:stock").findings[1].cause.name(), "sleep");
    let mut browser = page(&sandbox);
    browser.evaluate("document.getElementById('filter').focus()");
    browser.call("Input.insertText", json!({"text": "sleep swing"}));
    browser.wait_for("document.getElementById('shown').innerText == '1 of 2 scenarios'");

    for engine in ["rapier%2Bstock", "rapier:stock"] {
        browser.evaluate(&format!("location.hash = 'pendulum_swing/{engine}'"));
        browser.wait_for("document.querySelector('.run:target .plots img')?.naturalWidth > 0");
        browser.press("Escape");
        browser.wait_for("!document.querySelector('.run:target')");
    }
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn files_are_links_only_where_they_lie_beside_the_page() {
    let sandbox = Sandbox::new();
    sandbox.harness(["run", "pendulum_swing"]).exits(0);
    sandbox.write("alone/index.html", sandbox.read("reports/index.html"));
    let links = "document.querySelectorAll('a[href]:not([href^=\"#\"])').length";
    let unfold = |browser: &mut Browser| {
        open_run(browser, "pendulum_swing/rapier");
        browser.evaluate("document.querySelector('.run:target .files').open = true");
    };
    let mut beside = page(&sandbox);
    unfold(&mut beside);
    beside.wait_for(&format!("{links} > 0"));

    let mut alone = Browser::open(&sandbox.path("alone/index.html"));
    unfold(&mut alone);
    // The probe for a file fails, and the browser logs that.
    while alone.errors.is_empty() {
        assert_eq!(alone.evaluate(links), 0);
    }
    assert_eq!(alone.evaluate(links), 0);
}
