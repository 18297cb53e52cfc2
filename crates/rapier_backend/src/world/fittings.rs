//! Rotors, springs, stops, motors and couplings on multibody joints.

use backend::{Cause, EngineError};
use model::mechanism::Joint;

use super::Scene;
use super::connection::{Dof, moving};
use super::convert::real;
use super::motors::Motor;
use super::multibody::Slot;
use super::rapier::prelude::{MotorModel, MultibodyDofCoupling};
use crate::overrides::MOTOR_MODEL;
use crate::settings::Settings;

impl Scene {
    /// Gives each joint the features that it has in `joints`, and leaves an importer's others.
    pub(super) fn fit(&mut self, joints: &[Joint], settings: &Settings) -> Result<(), EngineError> {
        let set = &mut self.sets.multibody_joints;
        let mut places: Vec<(Dof, Slot)> = moving(&self.connections)
            .map(|(joint, dof)| (dof, Slot::of(set, joint.child)))
            .collect();
        places.sort_by_key(|(dof, _)| dof.index);
        for (joint, &(dof, slot)) in joints.iter().zip(&places) {
            if joint.armature != 0.0 {
                slot.multibody_mut(set).armature_mut()[slot.offset] = real(joint.armature);
            }
            let (own, own_position) = (slot.joint_mut(set), |position| real(position - dof.zero));
            if joint.stiffness != 0.0 {
                own.set_spring(
                    dof.axis() as usize,
                    real(joint.stiffness),
                    own_position(joint.spring_position),
                );
            }
            if let Some(stops) = joint.stops {
                own.data.set_limits(dof.axis(), stops.map(own_position));
            }
        }
        self.add_motors(joints, &places, settings);
        self.add_couplings(joints, &places)?;

        // Stock keeps its one pass until a remedy asks for more.
        let fixes = |cause| settings.fixes(cause);
        let solved = (!self.motors.is_empty() && (fixes(Cause::Servo) || fixes(Cause::Effort)))
            || (joints.iter().any(|joint| joint.coupling.is_some()) && fixes(Cause::Coupling))
            || joints.iter().any(|joint| joint.stops.is_some());
        self.coupled |= solved && self.motors.len() + other_constraints(joints) > 1;
        Ok(())
    }

    fn add_motors(&mut self, joints: &[Joint], places: &[(Dof, Slot)], settings: &Settings) {
        for (joint, &(dof, slot)) in joints.iter().zip(places) {
            let model = if joint.has_servo() && !settings.fixes(Cause::Servo) {
                MotorModel::default()
            } else if joint.has_servo() || joint.effort_clamp.is_some() {
                MOTOR_MODEL.record(&mut self.setup, "ForceBased");
                MotorModel::ForceBased
            } else {
                continue;
            };
            self.motors.push(Motor::fit(&mut self.sets.multibody_joints, dof, slot, joint, model));
        }
    }

    fn add_couplings(
        &mut self,
        joints: &[Joint],
        places: &[(Dof, Slot)],
    ) -> Result<(), EngineError> {
        for (joint, &(dof, slot)) in joints.iter().zip(places) {
            let Some(coupling) = joint.coupling else { continue };
            let (leader_dof, leader_slot) = places[coupling.leader];
            if leader_slot.multibody != slot.multibody {
                return Err(EngineError::Unsupported(format!(
                    "Rapier's importer puts joints `{}` and `{}` in two multibodies, which cannot \
                     be coupled; add the option `fix=kinematics`",
                    joint.name, joints[coupling.leader].name
                )));
            }
            let multibody = slot.multibody_mut(&mut self.sets.multibody_joints);
            multibody.add_dof_coupling(MultibodyDofCoupling {
                link1: leader_slot.link,
                dof1: 0,
                axis1: leader_dof.axis() as usize,
                link2: slot.link,
                dof2: 0,
                axis2: dof.axis() as usize,
                coeff: real(coupling.multiplier),
                offset: real(coupling.offset + coupling.multiplier * leader_dof.zero - dof.zero),
            });
        }
        Ok(())
    }
}

/// How many constraints the solver has besides the motors.
fn other_constraints(joints: &[Joint]) -> usize {
    let each =
        |joint: &Joint| [joint.friction > 0.0, joint.stops.is_some(), joint.coupling.is_some()];
    joints.iter().flat_map(each).filter(|&present| present).count()
}
