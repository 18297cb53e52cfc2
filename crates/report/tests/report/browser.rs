//! `index.html` in a real browser, away from the files beside it.

use std::fs;

use results::{Motion, Trace};
use serde_json::json;
use tempfile::{TempDir, tempdir};

use crate::chromium::Browser;
use crate::fixture::{Case, HOSTILE, boat, pair, pendulum, read, swing, table, write};

const PICTURE: &str = "document.querySelector('.run:target canvas').toDataURL()";
const CLOCK: &str = "document.querySelector('.run:target .clock')?.value";
const FOCUSED_LINK: &str = "document.activeElement.getAttribute('href')";

fn open_edited(cases: Vec<Case>, edit: impl FnOnce(String) -> String) -> (Browser, TempDir) {
    let (out, alone) = (tempdir().unwrap(), tempdir().unwrap());
    write(out.path(), cases);
    let page = alone.path().join("index.html");
    fs::write(&page, edit(read(out.path(), "index.html"))).unwrap();
    (Browser::open(&page), alone)
}

fn open(cases: Vec<Case>) -> (Browser, TempDir) {
    open_edited(cases, |page| page)
}

/// Opens the run that has the focus, and takes its player to the end by keyboard.
fn play_through(browser: &mut Browser) {
    browser.press("Enter");
    browser.wait_for(&format!("{CLOCK} == '0.00 s'"));
    browser.wait_for(
        "document.images.length >= 3 && [...document.images].every(it => it.naturalWidth > 0)",
    );
    let start = browser.evaluate(PICTURE);
    browser.evaluate("document.querySelector('.run:target .time').focus()");
    browser.press("End");
    assert_eq!(browser.evaluate(CLOCK), "4.00 s");
    assert_ne!(browser.evaluate(PICTURE), start);
}

fn assert_fits_the_window(browser: &mut Browser) {
    let overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
    assert_eq!(browser.evaluate(overflow), 0);
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn a_run_opens_and_plays_by_keyboard() {
    let (mut browser, _folder) =
        open(vec![pendulum("calm", "j", &[("good", 0.0)]), pair("swing"), boat("sail")]);
    let rows = browser
        .evaluate("[...document.querySelectorAll('#matrix tbody th')].map(it => it.innerText)");
    assert_eq!(rows, json!(["swing", "sail", "calm"]));
    browser.wait_for("/is damped.\\s+Fix: Set it to zero/.test(document.body.innerText)");
    assert_eq!(browser.evaluate("document.images.length"), 0);

    browser.evaluate("document.querySelector('.cell').focus()");
    browser.press("ArrowRight");
    play_through(&mut browser);
    let text = browser.evaluate("document.body.innerText");
    // The stock swing ends at exp(-1.2) cos 20, and the truth at cos 20.
    for part in
        ["pivot is 0.285 rad off", "textbook error", "can_sleep", "harness run 'swing'", "99%"]
    {
        assert!(text.as_str().unwrap().contains(part), "{part} is not in {text}");
    }
    browser.evaluate("document.querySelector('.run:target .play').focus()");
    browser.press("Enter");
    browser.wait_for(&format!("parseFloat({CLOCK}) < 4"));
    browser.wait_for(&format!("parseFloat({CLOCK}) > 0.2"));

    browser.press("Escape");
    browser.wait_for(&format!("{FOCUSED_LINK} == '#swing/good+stock'"));
    browser.press("ArrowDown");
    assert_eq!(browser.evaluate(FOCUSED_LINK), "#sail/good+stock");
    play_through(&mut browser);
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn hostile_and_long_names_are_text_on_a_dark_phone() {
    let long = "w".repeat(400);
    let (mut browser, _folder) =
        open(vec![pendulum(HOSTILE, HOSTILE, &[(HOSTILE, 0.3), (&long, 0.3)])]);
    let phone = json!({"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": true});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    let dark = json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]});
    browser.call("Emulation.setEmulatedMedia", dark);
    browser.wait_for("getComputedStyle(document.body).backgroundColor == 'rgb(13, 17, 23)'");
    assert_eq!(browser.evaluate("document.querySelector('#matrix tbody th').innerText"), HOSTILE);
    assert_fits_the_window(&mut browser);

    browser.evaluate("document.querySelector('.cell').focus()");
    play_through(&mut browser);
    assert_eq!(
        browser.evaluate("document.querySelector('.run:target .key.own').innerText"),
        HOSTILE
    );
    assert_fits_the_window(&mut browser);
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn five_hundred_runs_can_be_filtered_and_opened() {
    let (mut browser, _folder) =
        open((0..250).map(|index| pair(&format!("robot-{index}"))).collect());
    let shown = "[...document.querySelectorAll('.cell')].filter(it => it.offsetParent)";
    assert_eq!(browser.evaluate(&format!("{shown}.length")), 500);
    browser.evaluate("document.getElementById('filter').focus()");
    browser.call("Input.insertText", json!({"text": "robot-249"}));
    browser.wait_for(&format!("{shown}.length == 2"));
    browser.evaluate(&format!("{shown}[1].focus()"));
    play_through(&mut browser);
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn a_script_that_is_not_ours_is_blocked_and_these_tests_notice() {
    let (mut browser, _folder) =
        open_edited(vec![pair("swing")], |page| page + "<script>window.ran = true</script>");
    assert_eq!(browser.evaluate("window.ran === undefined"), true);
    browser.evaluate("setTimeout(() => planted.fault); setTimeout(() => window.later = true)");
    while browser.evaluate("window.later") != true {}
    assert_eq!(browser.errors.len(), 2, "{:?}", browser.errors);
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn a_run_opens_on_the_motion_that_failed_and_shows_where_it_diverged() {
    let mut case = pendulum("arm", "pivot", &[("engine", 0.3)]);
    let (motion, run) = (case.scenario.motions[0].clone(), &mut case.runs[0]);
    let names = ["released", "driven"].map(String::from);
    case.scenario.motions = names.clone().map(|name| Motion { name, ..motion.clone() }).into();
    run.traces = names.map(|motion| Trace { motion, ..Default::default() }).into();
    run.checks[0].motion = Some("driven".into());
    case.tables.reference.push(swing("pivot", 400, 0.0));
    case.tables.traces[0].push(table(&["pivot.position"], 400, |time| vec![(2.0 - time).sqrt()]));
    let (mut browser, _folder) = open(vec![case]);

    browser.evaluate("document.querySelector('.cell').focus()");
    play_through(&mut browser);
    browser.wait_for("document.querySelector('[aria-pressed=true]').innerText == 'driven'");
    browser.wait_for("document.querySelector('.gap').innerText.includes('no finite state')");
    browser.evaluate("document.querySelector('[aria-pressed=false]').focus()");
    play_through(&mut browser);
    browser.wait_for("document.querySelector('.gap').innerText.includes('0.285 rad off')");
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
#[ignore = "needs Chromium: apt-get install chromium, or name it in CHROMIUM"]
fn a_scenario_that_the_page_does_not_hold_shows_the_plots_beside_it() {
    let out = tempdir().unwrap();
    write(out.path(), vec![pair("swing")]);
    let page = out.path().join("index.html");
    fs::write(&page, read(out.path(), "index.html").replace("bundle:swing", "none")).unwrap();
    let mut browser = Browser::open(&page);
    browser.evaluate("document.querySelector('.cell').click()");
    browser.wait_for("[...document.images].filter(it => it.naturalWidth > 0).length == 4");
    assert_eq!(browser.errors, [""; 0]);
}
