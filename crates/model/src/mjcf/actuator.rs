//! The attributes of an actuator, and how shortcuts such as `<position>` inherit them.

use super::attributes::{Attributes, Range};
use crate::Diagnostic;

const DYNAMICS: &[&str] =
    &["none", "integrator", "filter", "filterexact", "muscle", "dcmotor", "pid", "user"];
const GAINS: &[&str] = &["fixed", "affine", "muscle", "dcmotor", "pid", "so3", "user"];
const BIASES: &[&str] = &["none", "affine", "muscle", "dcmotor", "so3", "user"];

/// How an actuator makes a force of its control.
#[derive(Clone, Copy)]
pub(super) struct Law<'a> {
    /// The element that last wrote it: `general` or a shortcut.
    pub written_as: &'a str,
    pub dynamics_type: &'a str,
    pub gain_type: &'a str,
    pub bias_type: &'a str,
    pub gain: [f64; 10],
    /// In a position servo, a third term above zero is a damping ratio.
    pub bias: [f64; 10],
    pub inherit_range: f64,
}

const MOTOR: Law<'_> = Law {
    written_as: "general",
    dynamics_type: "none",
    gain_type: "fixed",
    bias_type: "none",
    gain: [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    bias: [0.0; 10],
    inherit_range: 0.0,
};

impl Law<'_> {
    /// Whether a shortcut takes its parameters from this law.
    fn passes_to(&self, shortcut: &str) -> bool {
        self.written_as == shortcut || (self.written_as == "general" && self.gain_type == "fixed")
    }
}

const SERVOS: [&str; 2] = ["position", "velocity"];

#[derive(Clone)]
pub(super) struct ActuatorSpec<'a> {
    pub law: Law<'a>,
    /// For each of [`SERVOS`], the law of the nearest class around this one that passes to it.
    ancestral: [Law<'a>; 2],
    pub gear: [f64; 6],
    pub control_range: Range,
    pub force_range: Range,
    pub group: f64,
    pub armature: f64,
    pub damping: [f64; 3],
    pub delay: f64,
}

impl Default for ActuatorSpec<'_> {
    fn default() -> Self {
        Self {
            law: MOTOR,
            ancestral: [MOTOR; 2],
            gear: [1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            control_range: Range::new("ctrl"),
            force_range: Range::new("force"),
            group: 0.0,
            armature: 0.0,
            damping: [0.0; 3],
            delay: 0.0,
        }
    }
}

impl<'a> ActuatorSpec<'a> {
    pub(super) fn enter_child_class(&mut self) {
        self.ancestral = [0, 1].map(|servo| self.inherited_by(servo));
    }

    fn inherited_by(&self, servo: usize) -> Law<'a> {
        if self.law.passes_to(SERVOS[servo]) { self.law } else { self.ancestral[servo] }
    }

    pub(super) fn read(&mut self, given: Attributes<'a>) -> Result<(), Diagnostic> {
        given.read_first("gear", &mut self.gear)?;
        self.control_range.read(given)?;
        self.force_range.read(given)?;
        given.read("group", &mut self.group)?;
        given.read_size("armature", &mut self.armature)?;
        given.read_first("damping", &mut self.damping)?;
        given.read("delay", &mut self.delay)?;
        let written_as = given.0.name.as_str();
        let law = match written_as {
            "general" => general(self.law, given)?,
            "motor" => MOTOR,
            "position" => position(&self.inherited_by(0), given)?,
            "velocity" => velocity(&self.inherited_by(1), given)?,
            // Whatever inherits from these is refused by their name.
            _ => Law { dynamics_type: written_as, gain_type: written_as, ..MOTOR },
        };
        if written_as == "position" && law.inherit_range > 0.0 {
            self.control_range.bounds = [0.0; 2];
        }
        self.law = Law { written_as, ..law };
        Ok(())
    }
}

fn general<'a>(mut law: Law<'a>, given: Attributes<'a>) -> Result<Law<'a>, Diagnostic> {
    for (name, words, value) in [
        ("dyntype", DYNAMICS, &mut law.dynamics_type),
        ("gaintype", GAINS, &mut law.gain_type),
        ("biastype", BIASES, &mut law.bias_type),
    ] {
        let words: Vec<_> = words.iter().map(|&word| (word, word)).collect();
        given.read_word(name, &words, value)?;
    }
    given.read_first("gainprm", &mut law.gain)?;
    given.read_first("biasprm", &mut law.bias)?;
    given.read_size("inheritrange", &mut law.inherit_range)?;
    Ok(law)
}

fn position<'a>(inherited: &Law<'a>, given: Attributes<'a>) -> Result<Law<'a>, Diagnostic> {
    let mut law = Law { bias_type: "affine", inherit_range: inherited.inherit_range, ..MOTOR };
    law.gain[0] = given.number("kp")?.unwrap_or(inherited.gain[0]);
    law.bias[1] = -law.gain[0];
    law.bias[2] = match (given.number("kv")?, given.number("dampratio")?) {
        (Some(_), Some(_)) => {
            return Err(given.0.fault("<position> has both `kv` and `dampratio`", "keep one"));
        }
        (Some(..0.0), _) => return Err(given.invalid("kv", "make it zero or more")),
        (_, Some(..0.0)) => return Err(given.invalid("dampratio", "make it zero or more")),
        (kv, ratio) => kv.map(|kv| -kv).or(ratio).unwrap_or(inherited.bias[2]),
    };
    let filters = given.number("timeconst")?.map(|seconds| seconds != 0.0);
    if filters.unwrap_or(inherited.dynamics_type == "filterexact") {
        law.dynamics_type = "filterexact";
    }
    let has_range = given.text("ctrlrange").is_some();
    if has_range {
        law.inherit_range = 0.0;
    }
    given.read_size("inheritrange", &mut law.inherit_range)?;
    if has_range && law.inherit_range > 0.0 {
        return Err(given
            .0
            .fault("<position> has both `ctrlrange` and `inheritrange`", "keep one"));
    }
    Ok(law)
}

fn velocity<'a>(inherited: &Law<'a>, given: Attributes<'a>) -> Result<Law<'a>, Diagnostic> {
    let mut law = Law { bias_type: "affine", ..MOTOR };
    law.gain[0] = given.number("kv")?.unwrap_or(inherited.gain[0]);
    law.bias[2] = -law.gain[0];
    Ok(law)
}
