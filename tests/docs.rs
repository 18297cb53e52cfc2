//! The docs are true: their commands run as typed, and their links lead somewhere.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::support::{Outcome, Sandbox, repository};

/// Words that would take minutes, and the smaller job that runs in their place.
const SMALLER: [(&str, &str); 3] = [
    ("--runs 756", "--runs 6"),
    ("--energy-joules 5e-5", "--energy-joules 5e-3"),
    ("run -e mujoco:stock,", "run pendulum_dry_friction -e mujoco:stock,"),
];

fn files(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries =
        WalkDir::new(repository(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path())
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let pages = files("docs").chain([repository("README.md")]);
    pages.map(|page| (page.clone(), fs::read_to_string(page).unwrap()))
}

fn blocks<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in
        ["urdf", "scenarios", "tests/data", "crates/harness/examples"].into_iter().flat_map(files)
    {
        sandbox.copy(&[file.strip_prefix(repository("")).unwrap().to_str().unwrap()]);
    }
    sandbox
}

/// The installed MuJoCo stands in for the one that a reader would fetch into `environment`.
fn stand_in_for_mujoco(environment: &Path) {
    let python = process_backend::install("mujoco", &mut |_| {}).unwrap();
    symlink(python.ancestors().nth(2).unwrap(), environment).unwrap();
}

/// Each block starts from a fresh checkout. A command ends with 0 unless its comment gives a code.
/// There is no network, so `engines install` passes only by finding its engine installed.
#[test]
#[ignore = "needs every engine (harness engines install NAME), unshare and ip"]
fn every_command_runs() {
    let (mut commands, mut unused) = (0, SMALLER.to_vec());
    for (page, text) in pages() {
        for block in blocks(&text, "sh") {
            let sandbox = checkout();
            let mut folder = sandbox.path("");
            unused.retain(|(slow, _)| !block.contains(slow));
            let block = block.replace("\\\n", " ");
            let block = SMALLER.iter().fold(block, |text, (slow, small)| text.replace(slow, small));
            for line in block.lines() {
                let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
                let words = shell_words::split(command).unwrap();
                match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                    ["cd", name] => folder.push(name),
                    ["python3", "-m", "venv", name, ..] => stand_in_for_mujoco(&folder.join(name)),
                    ["harness", ref arguments @ ..] => {
                        let stated = comment.split_once("exit code ");
                        let code = stated.map_or(0, |(_, code)| code[..1].parse().unwrap());
                        println!("{}: {line}", page.display());
                        let output = sandbox
                            .isolated(env!("CARGO_BIN_EXE_harness"))
                            .args(arguments)
                            .current_dir(&folder)
                            .output();
                        Outcome::from(output.unwrap()).exits(code);
                        commands += 1;
                    }
                    _ => {}
                }
            }
        }
    }
    assert!(commands > 20, "only {commands} commands were found");
    assert!(unused.is_empty(), "the docs no longer have {unused:?}");
}

#[test]
fn the_example_project_runs() {
    let (sandbox, page) = (checkout(), fs::read_to_string(repository("docs/commands.md")).unwrap());
    sandbox.write("harness.toml", blocks(&page, "toml").next().unwrap());
    sandbox.harness(["check", "--engine", "rapier"]).exits(0).prints(&["skewed_arm", "box"]);
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = heading.trim().to_lowercase().replace(' ', "-");
        kept.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for (page, text) in pages() {
        let prose: String = text.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.parent().unwrap_or(Path::new("")).join(file)
            };
            assert!(target.exists(), "{}: {link}", page.display());
            if !wanted.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|line| anchor(line.trim_start_matches('#')) == wanted),
                    "{}: {link}",
                    page.display()
                );
            }
        }
    }
}
