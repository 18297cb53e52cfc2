//! `harness diff`, and a project's pairs of files.

use serde_json::{Value, json};

use crate::support::{Sandbox, repository};

const PROJECT: &str =
    "baseline = 'baseline.json'\n[[pairs]]\nname = 'arm'\na = 'arm.xml'\nb = 'arm.sdf'\n";

fn with_both_arms() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["arm.xml", "arm.sdf"] {
        sandbox.write(name, std::fs::read(repository("tests/data/formats").join(name)).unwrap());
    }
    sandbox
}

#[test]
fn other_conventions_are_shown_as_a_mapping_and_exit_with_0() {
    let sandbox = with_both_arms();
    let outcome = sandbox.harness(["diff", "arm.xml", "arm.sdf"]).exits(0);
    let outcome = outcome.prints(&[
        "the same machine",
        "2 with another name, 1 with another sign, 1 with another zero",
    ]);
    let rows: Vec<Vec<&str>> =
        outcome.stdout.lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(rows.contains(&vec!["shoulder", "j1", "0", "→", "0", "-1", "0"]));
    assert!(rows.contains(&vec!["elbow", "j2", "1", "→", "1", "1", "-0.349066", "rad", "(-20°)"]));
    assert!(!sandbox.path("reports").exists());
}

#[test]
fn a_difference_is_told_in_every_format_with_both_lines() {
    let sandbox = with_both_arms();
    sandbox.edit("arm.sdf", "<mass>1.2", "<mass>1.212");
    sandbox.edit("arm.sdf", "<damping>0.2", "<damping>0.5");
    let told = [
        "mass of body `lower`",
        "1.2 → 1.212 kg",
        "A: arm.xml:15; B: arm.sdf:12",
        "damping of both joints",
    ];
    let diff = |more: &[&str]| sandbox.harness([&["diff", "arm.xml", "arm.sdf"], more].concat());
    diff(&[]).exits(1).prints(&told).prints(&["Total mass: 3.2 → 3.212 kg", "3 differences"]);
    diff(&["--markdown"]).exits(1).prints(&told).prints(&["| elbow | j2 |"]);

    let printed = diff(&["--json", "--out", "out"]).exits(1).stdout;
    assert_eq!(printed, sandbox.read("out/diff.json"));
    let json: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        (&json["format"], &json["same"], &json["joints"][0]["sign"]),
        (&json!(1), &json!(false), &json!(-1))
    );
    let mass = ["quantity", "joint", "a", "b"].map(|key| json["differences"][2][key].clone());
    assert_eq!(mass, [json!("mass"), json!("elbow"), json!(1.2), json!(1.212)]);
    assert!(sandbox.read("out/index.html").contains("1.2 → 1.212 kg"));
    assert!(sandbox.read("out/plots/motions.svg").contains("elbow"));

    diff(&["--tolerance", "0.02"]).exits(1).prints(&["2 differences"]);
    sandbox.edit("arm.sdf", "revolute", "ball");
    diff(&["--out", "out"]).exits(2).complains(&["arm.sdf:20"]);
    assert!(!sandbox.path("out/index.html").exists());
}

#[test]
fn bad_usage_exits_with_2() {
    let sandbox = with_both_arms();
    for (more, words) in [
        (["--tolerance", "-1"], "give a share"),
        (["--pair", "elbow"], "the joint of B"),
        (["--pair", "elbow=j3"], "arm.sdf: there is no joint `j3`"),
        (["--model-a", "hand"], "`hand`"),
    ] {
        sandbox
            .harness([&["diff", "arm.xml", "arm.sdf"][..], &more].concat())
            .exits(2)
            .complains(&[words]);
    }
    sandbox.harness(["diff", "arm.xml", "absent.urdf"]).exits(2).complains(&["absent.urdf"]);
}

#[test]
fn names_stay_text() {
    let sandbox = with_both_arms();
    sandbox.edit("arm.xml", r#""lower""#, r#""&lt;img src=x&gt;|@all&#10;::error::x""#);
    sandbox.edit("arm.xml", r#""elbow""#, r#""&lt;b&gt;|[a](b)""#);
    sandbox.edit("arm.sdf", "<mass>1.2", "<mass>2");
    let printed = sandbox.harness(["diff", "arm.xml", "arm.sdf", "--out", "out"]).exits(1).stdout;
    assert!(
        printed.contains("<img src=x>") && !printed.lines().any(|it| it.trim().starts_with("::"))
    );
    for file in ["index.html", "summary.md", "plots/motions.svg"] {
        let text = sandbox.read(&format!("out/{file}"));
        assert!(!text.contains("<img src=x>") && !text.contains("<b>|"), "{file}");
    }
}

#[test]
fn the_gate_holds_two_files_together() {
    let sandbox = with_both_arms();
    sandbox.write("harness.toml", PROJECT);
    sandbox.edit("arm.sdf", "<mass>1.2", "<mass>1.3");
    let run = |more: &[&str]| sandbox.harness([&["run"], more].concat());
    run(&[]).exits(1).prints(&["fail pair arm", "1.2 → 1.3 kg", "1 pair: 1 different"]);
    assert!(sandbox.results().runs.is_empty());
    assert!(sandbox.read("reports/junit.xml").contains("<failure"));
    let annotated =
        sandbox.command().env("GITHUB_ACTIONS", "true").arg("--no-baseline").output().unwrap();
    assert!(String::from_utf8_lossy(&annotated.stdout).contains("::error file=arm.sdf,line=12,"));

    sandbox.harness(["bless"]).exits(0).prints(&["1 added", "1 accepted as known failures"]);
    let blessed = sandbox.read("baseline.json");
    assert!(blessed.contains(r#""format": 4"#));
    run(&["--strict"]).exits(0).prints(&["1 pair: 1 with known differences", "No change"]);
    assert!(sandbox.read("reports/junit.xml").contains("<skipped"));
    assert!(sandbox.read("reports/index.html").contains("1.2 → 1.3 kg"));
    sandbox.harness(["bless"]).exits(0).prints(&["1 unchanged"]);
    assert_eq!(sandbox.read("baseline.json"), blessed);

    let sdf = sandbox.read("arm.sdf");
    for (old, new, code, words) in [
        (
            "<mass>2<",
            "<mass>2.1<",
            1,
            "mass of the body on `shoulder`: the same in both → 2 in A and 2.1 in B",
        ),
        ("<mass>1.3", "<mass>1.4", 1, "a known difference between the two files has changed"),
        ("<mass>1.3", "<mass>1.25", 0, "have come closer"),
        ("<mass>1.3", "<mass>1.2", 0, "this difference is gone"),
        ("0 -1 0", "0 1 0", 0, "partner of joint `shoulder`"),
    ] {
        sandbox.edit("arm.sdf", old, new);
        run(&[]).exits(code).prints(&[words]);
        run(&["--strict"]).exits(1);
        assert!(sandbox.read("reports/summary.md").contains("❌ worse **arm**"));
        sandbox.write("arm.sdf", &sdf);
    }

    sandbox.edit("harness.toml", "'arm'", "'renamed'");
    run(&[])
        .exits(1)
        .prints(&["this pair is not in the baseline", "1 vanished since the baseline"]);
    sandbox.harness(["bless"]).exits(0).prints(&["1 added", "1 removed"]);
    // A run of something else says nothing of the pairs.
    run(&["box_simple"]).exits(0);
    sandbox.harness(["bless"]).exits(0).prints(&["0 removed"]);
}

#[test]
fn shards_agree_on_the_pairs() {
    let sandbox = with_both_arms();
    sandbox.write(
        "harness.toml",
        PROJECT.replace("baseline = 'baseline.json'", "robots = ['arm.sdf']"),
    );
    sandbox.edit("arm.sdf", "<mass>1.2", "<mass>1.3");
    for shard in ["1", "2"] {
        sandbox.harness(["--shard", &format!("{shard}/2"), "--out", shard]).exits(1);
    }
    sandbox
        .harness(["report", "1", "2"])
        .exits(1)
        .prints(&["1 run: 1 passed; 1 pair: 1 different"]);
    sandbox.edit("arm.xml", r#"mass="1.2""#, r#"mass="1.3""#);
    sandbox.harness(["--shard", "2/2", "--out", "2"]).exits(0);
    sandbox.harness(["report", "1", "2"]).exits(2).complains(&["the pair `arm` differs otherwise"]);
}

#[test]
fn a_bad_pair_stops_the_project() {
    let sandbox = with_both_arms();
    for (more, words) in [
        ("tolerance = 0", "harness.toml:2: the `tolerance` of this pair is 0"),
        ("joints = { elbow = 'j9' }", "no joint `j9`"),
        ("[[pairs]]\nname = 'arm'\na = 'x'\nb = 'y'", "harness.toml:6: `arm` does not tell"),
        ("[[pairs]]\na = 'arm.xml'\nb = 'absent.urdf'", "absent.urdf"),
    ] {
        sandbox.write("harness.toml", format!("{PROJECT}{more}"));
        sandbox.harness(["run"]).exits(2).complains(&[words]);
    }
}
