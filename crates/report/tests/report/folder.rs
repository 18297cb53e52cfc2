//! Nothing is lost, and nothing old looks new.

use std::fs;

use report::{ReportFolder, load_tables, read_file, write_atomically};
use results::Results;
use tempfile::tempdir;

use crate::fixture::{Case, add_all, boat, files, pair, read, table, write};

const VERDICT_FILES: [&str; 4] = ["index.html", "results.json", "junit.xml", "summary.md"];

#[test]
fn results_and_tables_read_back_to_the_same_bits() {
    let out = tempdir().unwrap();
    let awkward = [0.1 + 0.2, -0.0, 5e-324, f64::MAX, f64::NAN, f64::NEG_INFINITY];
    let mut case = pair("swing");
    case.tables.traces[1][0] = table(&["a", "b", "c", "d", "e", "f"], 1, |_| awkward.to_vec());
    let results = write(out.path(), vec![case.clone()]);

    assert_eq!(
        serde_json::from_str::<Results>(&read(out.path(), "results.json")).unwrap(),
        results
    );
    assert_eq!(results.runs[1].traces[0].table, "trajectories/swing/good+stock.csv");
    let loaded = load_tables(out.path(), &results.scenarios[0], &results.runs).unwrap();
    assert_eq!(loaded.reference, case.tables.reference);
    let row = loaded.traces[1][0].rows().next().unwrap();
    assert_eq!(Vec::from_iter(row[1..].iter().map(|it| it.to_bits())), awkward.map(f64::to_bits));
}

#[test]
fn the_order_of_adding_changes_no_byte() {
    let (first, second) = (tempdir().unwrap(), tempdir().unwrap());
    let cases = vec![pair("a"), pair("A"), boat("b")];
    let results = write(first.path(), cases.clone());
    let folder = ReportFolder::open(second.path()).unwrap();
    std::thread::scope(|scope| {
        for case in cases.into_iter().rev() {
            scope.spawn(|| add_all(&folder, vec![case]));
        }
    });
    folder.finish(&results).unwrap();
    assert!(files(first.path()) == files(second.path()));
}

#[test]
fn a_new_report_deletes_only_what_we_wrote_and_nobody_changed() {
    let out = tempdir().unwrap();
    write(out.path(), vec![pair("old")]);
    fs::write(out.path().join("plots/old/mine.svg"), "mine").unwrap();
    fs::write(out.path().join("plots/old/state.svg"), "retouched").unwrap();
    write(out.path(), vec![pair("new")]);

    let left: Vec<_> = files(out.path()).into_keys().filter(|path| path.contains("old")).collect();
    assert_eq!(left, ["plots/old/mine.svg", "plots/old/state.svg"]);
    assert!(!out.path().join("trajectories/old").exists());
    assert!(!out.path().join("results.superseded.json").exists());
}

#[test]
fn a_users_file_is_never_overwritten() {
    for name in VERDICT_FILES.into_iter().chain(["harness-files.txt", "plots/swing/state.svg"]) {
        let out = tempdir().unwrap();
        write_atomically(&out.path().join(name), "mine").unwrap();
        let Case { mut scenario, mut runs, tables } = pair("swing");
        let added =
            ReportFolder::open(out.path()).and_then(|it| it.add(&mut scenario, &mut runs, tables));
        let refusal = added.unwrap_err();
        assert_eq!(refusal.file, Some(out.path().join(name)));
        assert!(refusal.message.contains("would overwrite"), "{refusal}");
        assert_eq!(read(out.path(), name), "mine");
    }
}

#[test]
fn an_unfinished_run_leaves_no_verdict_and_loses_no_data() {
    let out = tempdir().unwrap();
    write(out.path(), vec![pair("swing")]);
    let before = files(out.path());
    for _ in 0..2 {
        add_all(&ReportFolder::open(out.path()).unwrap(), vec![boat("swing")]);
    }
    let mut expected = before.clone();
    expected.retain(|path, _| !VERDICT_FILES.contains(&path.as_str()));
    expected.insert("results.superseded.json".into(), before["results.json"].clone());
    assert!(files(out.path()) == expected);

    write(out.path(), vec![pair("swing")]);
    assert!(files(out.path()) == before);
}

#[test]
fn redrawing_in_place_gives_the_same_folder_even_if_it_is_abandoned() {
    let out = tempdir().unwrap();
    let results = write(out.path(), vec![pair("swing"), boat("sail")]);
    let before = files(out.path());
    for finishes in [false, true] {
        let folder =
            ReportFolder::open_to_redraw(out.path(), &[out.path().join("results.json")]).unwrap();
        for (scenario, runs) in results.scenarios.iter().zip(results.runs.chunks(2)) {
            let tables = load_tables(out.path(), scenario, runs).unwrap();
            folder.add(&mut scenario.clone(), &mut runs.to_vec(), tables).unwrap();
        }
        if finishes {
            folder.finish(&results).unwrap();
        } else {
            drop(folder);
        }
        assert!(files(out.path()) == before);
    }
}

#[test]
fn generated_scenarios_outlive_their_report() {
    let out = tempdir().unwrap();
    let generate = |text: &str| {
        let folder = ReportFolder::open(out.path()).unwrap();
        folder.write(&folder.path_for("arm.driven", "toml"), text)?;
        folder.finish(&Results::new(vec![], vec![]))
    };
    generate("first").unwrap();
    write(out.path(), vec![pair("arm.driven")]);
    assert_eq!(read_file(out.path(), "generated/arm.driven.toml").unwrap(), b"first");
    generate("second").unwrap();
    fs::write(out.path().join("generated/arm.driven.toml"), "edited").unwrap();
    assert!(generate("third").is_err());
    assert_eq!(read(out.path(), "generated/arm.driven.toml"), "edited");
}

#[test]
fn a_second_writer_is_refused_and_disturbs_nothing() {
    let out = tempdir().unwrap();
    let first = ReportFolder::open(out.path()).unwrap();
    let results = add_all(&first, vec![pair("swing")]);
    assert!(ReportFolder::open(out.path()).unwrap_err().message.contains("another run"));
    first.finish(&results).unwrap();
    assert!(out.path().join("plots/swing/state.svg").exists());
    ReportFolder::open(out.path()).unwrap();
}

#[test]
fn stored_paths_cannot_lead_out_of_the_folder() {
    let root = tempdir().unwrap();
    let out = root.path().join("out");
    let mut results = write(&out, vec![pair("swing")]);
    let (ours, outside) = ("trajectories/swing/reference.csv", root.path().join("outside.csv"));
    fs::copy(out.join(ours), &outside).unwrap();
    for path in ["../outside.csv", "plots/../../outside.csv", outside.to_str().unwrap()] {
        results.scenarios[0].motions[0].table = path.into();
        let refusal = load_tables(&out, &results.scenarios[0], &[]).unwrap_err();
        assert!(refusal.message.contains("not a path inside"), "{refusal}");
        assert!(read_file(&out, path).is_err());

        let manifest = read(&out, "harness-files.txt");
        let entry = manifest.lines().find(|line| line.ends_with(ours)).unwrap().replace(ours, path);
        fs::write(out.join("harness-files.txt"), format!("{manifest}{entry}\n")).unwrap();
        write(&out, vec![pair("swing")]);
        assert!(outside.exists(), "{path}");
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_in_the_folder_is_not_followed() {
    let (out, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
    std::os::unix::fs::symlink(elsewhere.path(), out.path().join("plots")).unwrap();
    let refusal = ReportFolder::open(out.path()).unwrap().write("plots/a.svg", "").unwrap_err();
    assert!(refusal.message.contains("symbolic link"), "{refusal}");
    assert!(files(elsewhere.path()).is_empty());
}

#[test]
fn a_damaged_table_is_named_with_its_line() {
    let out = tempdir().unwrap();
    let results = write(out.path(), vec![pair("swing")]);
    let path = out.path().join(&results.scenarios[0].motions[0].table);
    let load = |text: &str| {
        fs::write(&path, text).unwrap();
        load_tables(out.path(), &results.scenarios[0], &[]).unwrap_err()
    };
    assert_eq!(load("time,a\n0,1\n1,x\n").line, Some(3));
    for text in ["", "a,b\n0,1\n", "time,a\n0,1\n1\n"] {
        assert_eq!(load(text).file.as_ref(), Some(&path));
    }
}

#[cfg(unix)]
#[test]
fn an_atomic_write_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let out = tempdir().unwrap();
    let (file, link) = (out.path().join("new/baseline"), out.path().join("link"));
    write_atomically(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    write_atomically(&link, "new").unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&file, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(write_atomically(&file, "newer").unwrap_err().fix.contains("writable"));
    assert_eq!(files(out.path()), [("new/baseline".into(), "new".into())].into());
}
