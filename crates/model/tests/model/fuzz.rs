//! Damaged files never panic, and whatever is read from one holds together.
//!
//! The seed is fixed. For a longer search, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`.

use std::path::Path;

use model::{Diagnostic, Feature, RobotFile, lint};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::*;
use crate::{declarations, drives, mjcf, sdf};

#[rustfmt::skip]
const SPLICES: &[&str] = &[
    "", " ", "\n", "\t", "\r", "\0", "é", "\u{feff}", "\u{a0}", "\u{ffff}", "<", ">", "/", "&", "\"", "'", "=", ":",
    ",", ";", ".", "-", "[", "]", "{", "}", "#", "\\", "0", "1", "-1", "1e30", "1e-320", "1e400", "nan",
    "inf", "true", "[]", "[[0]]", "1979-05-27", "99999999999999999999", "&#0;", "&#13;", "&e;", "<!--", "-->",
    "<![CDATA[", "]]>", "<?", "?>", "<!DOCTYPE r [<!ENTITY e '<a/>'>]>", "<!DOCTYPE", "${", "xmlns:", "xml:", "a:",
    " xmlns=''", " xmlns:a=''", " version='1.2'", " quat_xyzw='0 1 0 1'", "world", "fixed", "prismatic",
    "<origin/>", "<limit/>", "<dynamics/>", "<mimic joint='hinge'/>", "<link name='a'/>", "<a b='1'>c</a>",
    "<visual><geometry><box size='1 2 3'/></geometry><material/></visual>",
    "<collision><geometry><mesh filename='package://a/b'/></geometry></collision>",
    "<freejoint/>", "<joint/>", "<geom size='1'/>", "<frame/>", "<body/>", "<default/>", "<include file='r'/>", " fromto='0 0 0 0 0 1'",
    " dampratio='1'", " springdamper='1 1'", "<pose/>", "<frame name='f' attached_to='j1'/>", "<model name='m'/>", "::", "__model__",
    "\n[robot.floating_base]\nforce = [[0, 1, 2, 3]]\n", "\neffort = [[0, 1], [1, 2]]\n",
    "\n[boat.inputs]\nwind = [[-0.0, 1, 2]]\n",
];

/// A text with a few of its pieces replaced, dropped or repeated.
fn damaged(text: &'static str) -> impl Strategy<Value = String> {
    let change = (any::<Index>(), any::<Index>(), select(SPLICES), 0..5);
    prop::collection::vec(change, 1..4).prop_map(move |changes| {
        let mut pieces: Vec<&str> = Vec::new();
        for piece in text.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_') {
            let (word, sign) = piece.split_at(piece.len() - 1);
            pieces.extend([word, sign].into_iter().filter(|part| !part.is_empty()));
        }
        for (at, other, splice, how) in changes {
            let (at, lines) =
                (at.index(pieces.len()), text.split_inclusive('\n').collect::<Vec<_>>());
            let line_start = pieces[..at].iter().rposition(|it| *it == "\n").map_or(0, |it| it + 1);
            match how {
                0 => pieces[at] = splice,
                1 => pieces.insert(at, splice),
                2 => pieces[at] = pieces[other.index(pieces.len())],
                3 => pieces.insert(line_start, splice),
                _ => pieces.insert(line_start, other.get::<&str>(&lines)),
            }
        }
        pieces.concat()
    })
}

fn assert_helpful(fault: &Diagnostic) {
    assert!(fault.file.is_some() && !fault.message.is_empty() && !fault.fix.is_empty(), "{fault}");
    assert!(!fault.message.contains("urdf-rs refuses"), "{fault}");
}

fn check_scenario(read: Result<model::Scenario, Diagnostic>) {
    match read {
        Ok(read) => {
            let again = scenario(read.to_toml(Path::new("arm.urdf"))).unwrap();
            assert_eq!(again.clock, read.clock);
        }
        Err(fault) => assert_helpful(&fault),
    }
}

fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    match config.rng_seed {
        RngSeed::Random => ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..config },
        RngSeed::Fixed(_) => config,
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn damaged_urdf(text in damaged(ARM)) {
        match urdf(&text) {
            Ok(read) => {
                lint(&read).iter().for_each(assert_helpful);
                roxmltree::Document::parse(&read.text).unwrap();
                assert_same_robot(&urdf(&read.text).unwrap().robot, &read.robot);
            }
            Err(fault) => assert_helpful(&fault),
        }
    }

    #[test]
    fn damaged_mjcf_and_sdf(text in prop_oneof![damaged(mjcf::ARM), damaged(sdf::ARM)]) {
        let read = |text: &str| RobotFile::parse(text, Path::new("r"));
        match read(&text) {
            Ok(first) => {
                first.lint().warnings.iter().for_each(assert_helpful);
                roxmltree::Document::parse(&first.text).unwrap();
                let again = read(&first.text).unwrap().mechanism;
                assert_eq!(again.bodies(), first.mechanism.bodies());
            }
            Err(fault) => assert_helpful(&fault),
        }
    }

    #[test]
    fn damaged_scenario(text in prop_oneof![damaged(SWING), damaged(BOAT)]) {
        check_scenario(scenario(text));
    }

    #[test]
    fn damaged_declarations(text in damaged(declarations::declaring_everything().leak())) {
        let read = RobotFile::parse(&text, Path::new("r.urdf"));
        if let Err(fault) = read.and_then(|file| file.enforcing(Feature::ALL)) {
            assert_helpful(&fault);
        }
    }

    #[test]
    fn damaged_drives(text in damaged(drives::DRIVEN)) {
        match drives::read(&text) {
            Ok(read) => {
                let written = read.to_toml(Path::new("arm.urdf"));
                assert_eq!(drives::read(&written).unwrap().to_toml(Path::new("arm.urdf")), written);
            }
            Err(fault) => assert_helpful(&fault),
        }
    }

    #[test]
    fn damaged_table(text in prop_oneof![damaged(LIFT), damaged("a;b\n\"0\";0,5\n10;1\n")]) {
        check_scenario(Memory::new().with("lift.csv", text).scenario(BOAT));
    }

    #[test]
    fn arbitrary_bytes(bytes in prop::collection::vec(any::<u8>(), 0..40)) {
        assert_helpful(&urdf(&bytes).unwrap_err());
        assert_helpful(&scenario(&bytes).unwrap_err());
        check_scenario(Memory::new().with("lift.csv", bytes).scenario(BOAT));
    }
}
