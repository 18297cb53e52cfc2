use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use approx::assert_relative_eq;
use model::{BoatScenario, Diagnostic, Files, Robot, RobotScenario, Scenario, Subject, Urdf};

/// One element to a line, so that tests can name lines.
pub(crate) const ARM: &str = r#"<robot name="r">
<link name="base"/>
<link name="arm">
<inertial>
<origin xyz="0 0.2 -0.5" rpy="0.1 0 0"/>
<mass value="2"/>
<inertia ixx="0.1" ixy="0" ixz="0" iyy="0.12" iyz="0" izz="0.14"/>
</inertial>
</link>
<joint name="hinge" type="revolute">
<parent link="base"/>
<child link="arm"/>
<axis xyz="0 1 0"/>
<limit lower="-1" upper="1" effort="10" velocity="5"/>
<dynamics damping="0.1" friction="0"/>
</joint>
</robot>
"#;

pub(crate) const SWING: &str = r#"duration = 1.0
timestep = 0.001
[robot]
urdf = "arm.urdf"
[robot.joints.hinge]
position = 0.5
"#;

pub(crate) const BOAT: &str = r#"duration = 1.0
timestep = 0.01
[boat]
mass = 1500.0
inertia = 500.0
air_density = 1.225
water_density = 1027.0
sail_lift_coeffs = "lift.csv"
sail_drag_coeffs = [[0, 0.1], [180, 0.12]]
sail_areas = [[0, 20.0]]
rudder_drag_coeffs = [[0, 0.2]]
rudder_areas = [[0, 0.4]]
sail_dist = 0.5
rudder_dist = 1.0
"#;

pub(crate) const LIFT: &str = "0,0\n10,0.9\n135,-0.25\n";

pub(crate) fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found: Vec<_> = paths.filter(|path| path.extension().unwrap() == ending).collect();
    assert!(!found.is_empty(), "nothing in {}", folder.display());
    found
}

/// Files in memory: `arm.urdf` and `lift.csv`, and any that a test adds.
pub(crate) struct Memory(HashMap<PathBuf, Vec<u8>>);

impl Memory {
    pub(crate) fn new() -> Self {
        Self(HashMap::new()).with("arm.urdf", ARM).with("lift.csv", LIFT)
    }

    pub(crate) fn with(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.0.insert(name.into(), bytes.as_ref().into());
        self
    }

    pub(crate) fn scenario(self, text: impl AsRef<[u8]>) -> Result<Scenario, Diagnostic> {
        Scenario::read_with(Path::new("s.toml"), &self.with("s.toml", text))
    }
}

impl Files for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

pub(crate) fn urdf(text: impl AsRef<[u8]>) -> Result<Urdf, Diagnostic> {
    Urdf::read_with(Path::new("r.urdf"), &[], &Memory::new().with("r.urdf", text))
}

pub(crate) fn scenario(text: impl AsRef<[u8]>) -> Result<Scenario, Diagnostic> {
    Memory::new().scenario(text)
}

pub(crate) fn robot_of(scenario: &Scenario) -> &RobotScenario {
    let Subject::Robot(robot) = &scenario.subject else { panic!("not a robot") };
    robot
}

pub(crate) fn boat_of(scenario: &Scenario) -> &BoatScenario {
    let Subject::Boat(boat) = &scenario.subject else { panic!("not a boat") };
    boat
}

/// A text with every `from` replaced, of which there must be one.
#[track_caller]
pub(crate) fn edit(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from}");
    text.replace(from, to)
}

#[track_caller]
pub(crate) fn assert_says(fault: &Diagnostic, line: impl Into<Option<u32>>, words: &str) {
    assert!(fault.file.is_some() && !fault.fix.is_empty(), "{fault}");
    assert_eq!(fault.line, line.into(), "{fault}");
    assert!(format!("{} {}", fault.message, fault.fix).contains(words), "no `{words}` in {fault}");
}

/// Equal but for lines, and for round-off in rotations.
#[track_caller]
pub(crate) fn assert_same_robot(got: &Robot, want: &Robot) {
    let mut got = got.clone();
    let settle = |got: &mut nalgebra::Isometry3<f64>, want: nalgebra::Isometry3<f64>| {
        assert_relative_eq!(got.to_homogeneous(), want.to_homogeneous(), epsilon = 1e-14);
        *got = want;
    };
    for (got, want) in got.links.iter_mut().zip(&want.links) {
        got.line = want.line;
        if let (Some(got), Some(want)) = (&mut got.inertial, want.inertial) {
            settle(&mut got.link_from_inertial, want.link_from_inertial);
        }
        for (got, want) in got.shapes.iter_mut().zip(&want.shapes) {
            settle(&mut got.link_from_shape, want.link_from_shape);
        }
    }
    for (got, want) in got.joints.iter_mut().zip(&want.joints) {
        settle(&mut got.parent_from_joint, want.parent_from_joint);
        assert_relative_eq!(got.axis, want.axis, epsilon = 1e-15);
        (got.line, got.axis) = (want.line, want.axis);
    }
    assert_eq!(&got, want);
}

pub(crate) fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}

/// One text as editors and operating systems save it.
pub(crate) fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    vec![
        marked.clone().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("\n\n{text}\n\u{1a}").into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        text.chars().map(|letter| u8::try_from(letter).unwrap()).collect(),
    ]
}

#[track_caller]
pub(crate) fn assert_refused<T>(read: Result<T, Diagnostic>, place: &str, words: &str) {
    let refusal = read.map(drop).unwrap_err().to_string();
    assert!(
        refusal.starts_with(place) && refusal.contains(words) && refusal.contains("fix: "),
        "{refusal}"
    );
}
