//! What a killed run leaves, the next one removes.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::Duration;

use super::BLESS;
use crate::run::swing;
use crate::support::Sandbox;

impl Sandbox {
    /// What is in a folder, sorted.
    pub(super) fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

#[test]
fn abandoned_drafts_go_and_those_in_use_and_a_users_files_stay() {
    let sandbox = swing(0.2, 0.001, "");
    let abandoned =
        [".harness-draft-a.tmp", "reports/.harness-draft-a.tmp", "reports/.harness-drafts/a"];
    let kept = [".harness-draft-b.tmp", ".harness-config", "reports/.harness-config"];
    abandoned.iter().chain(&kept).for_each(|file| sandbox.write(file, "half"));
    let in_use = File::open(sandbox.path(kept[0])).unwrap();
    in_use.lock().unwrap();
    sandbox.harness(["run", "swing.toml"]).exits(0);
    sandbox.harness(BLESS).exits(0);
    assert_eq!(abandoned.map(|file| sandbox.path(file).exists()), [false; 3]);
    assert_eq!(kept.map(|file| sandbox.path(file).exists()), [true; 3]);
}

#[test]
fn an_abandoned_temporary_folder_goes_and_one_in_use_stays() {
    let sandbox = swing(0.2, 0.001, "");
    sandbox.write("harness.toml", "adapters.slow.command = ['sh', '-c', ': > started; sleep 60']");
    let xacro = "<robot xmlns:xacro='http://www.ros.org/wiki/xacro'><xacro:property name='a' value='1'/>\
                 <link name='link${a}'/></robot>";
    sandbox.write("robot.urdf.xacro", xacro);
    sandbox.write("tmp/harness-notes/mine", "");
    let harness = |arguments: &str| {
        let mut command = sandbox.command();
        command.args(arguments.split(' ')).env("TMPDIR", sandbox.path("tmp"));
        command.stderr(Stdio::null()).spawn().unwrap()
    };
    let mut running = harness("run swing.toml --engine slow");
    while !sandbox.path("started").exists() {
        assert!(running.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    let before = sandbox.names_in("tmp");
    // As a run leaves it that is killed together with its watchdog: named alike, and not locked.
    sandbox.write(&format!("tmp/{}0/gazebo-home-1/log", before[1]), "");
    harness("lint robot.urdf.xacro").wait().unwrap();
    let after = sandbox.names_in("tmp");
    running.kill().unwrap();
    running.wait().unwrap();
    assert_eq!(after, before);
}
