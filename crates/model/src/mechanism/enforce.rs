//! Puts what a file declares in force.

use super::{Builder, Coupling, Declaration, Declared, Feature};
use crate::diagnostic::{listed, quoted};
use crate::limits::MAX_MAGNITUDE;
use crate::{Diagnostic, nearest};

impl Builder {
    /// Makes all that is declared of a feature act.
    ///
    /// # Errors
    /// If a declared value is impossible, or a joint mimics itself or one that does not move.
    pub fn enforce(&mut self, feature: Feature) -> Result<(), Diagnostic> {
        for joint in self.joints_mut().iter_mut().filter(|joint| joint.moves()) {
            match feature {
                Feature::EffortLimits => joint.effort_clamp = joint.effort_limit,
                Feature::SpeedLimits => joint.speed_cap = joint.velocity_limit,
                Feature::PositionLimits => joint.stops = joint.range(),
                _ => {}
            }
        }
        let declarations = self.declarations.clone();
        declarations.iter().filter(|it| it.feature() == feature).try_for_each(|it| self.apply(it))
    }

    /// Makes one declaration act.
    ///
    /// # Errors
    /// As for [`Self::enforce`].
    pub fn apply(
        &mut self,
        Declaration { declared, part, source }: &Declaration,
    ) -> Result<(), Diagnostic> {
        let checked = |what: &str, value: f64, least: f64| {
            let fix = match value {
                _ if value.is_nan() => "write a number like `0.25`, with a point and no unit",
                ..0.0 if least == 0.0 => "write zero or more",
                _ => "write a finite number, in SI units",
            };
            let joint = quoted(&self.joints()[*part].name);
            let said = if value.is_nan() { "not a number".into() } else { format!("{value:?}") };
            let fault = source.fault(format!("the {what} of joint {joint} is {said}"), fix);
            (least..=MAX_MAGNITUDE).contains(&value).then_some(value).ok_or(fault)
        };
        match *declared {
            Declared::GravityOff => self.links_mut()[*part].gravity_compensation = 1.0,
            Declared::Armature(inertia) => {
                self.joints_mut()[*part].armature =
                    checked("rotor inertia × gear ratio²", inertia, 0.0)?;
            }
            Declared::Spring { stiffness, position } => {
                let spring = (
                    checked("stiffness", stiffness, 0.0)?,
                    checked("spring position", position, -MAX_MAGNITUDE)?,
                );
                let joint = &mut self.joints_mut()[*part];
                (joint.stiffness, joint.spring_position) = spring;
            }
            Declared::Mimic { ref leader, multiplier, offset } => {
                let leader = self.leader(*part, leader).map_err(|(why, fix)| {
                    let follower = quoted(&self.joints()[*part].name);
                    source.fault(format!("joint {follower} mimics {}, {why}", quoted(leader)), fix)
                })?;
                self.joints_mut()[*part].coupling = Some(Coupling::new(leader, multiplier, offset));
            }
        }
        Ok(())
    }

    /// The index of a follower's leader, or why it cannot lead, with the fix.
    fn leader(&self, follower: usize, name: &str) -> Result<usize, (&'static str, String)> {
        let joints = self.joints();
        let moving =
            || joints.iter().filter(|joint| joint.moves()).map(|joint| joint.name.as_str());
        let choices = || format!("name one of {}", listed(moving()));
        let leader = joints.iter().position(|joint| joint.name == name).ok_or_else(|| {
            let guess =
                nearest(name, moving()).map(|meant| format!("did you mean {}?", quoted(meant)));
            ("but there is no such joint", guess.unwrap_or_else(choices))
        })?;
        let mut above =
            std::iter::successors(Some(leader), |&it| Some(joints[it].coupling?.leader));
        if !joints[leader].moves() {
            Err(("which is fixed", choices()))
        } else if above.any(|joint| joint == follower) {
            Err(("which closes a cycle", "let one joint of the cycle move by itself".into()))
        } else {
            Ok(leader)
        }
    }
}
