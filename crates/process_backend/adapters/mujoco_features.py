"""Rotors, springs, drives, couplings and stops, each as the element that MuJoCo has for it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from harness_adapter import JointFeatures, Mechanism, Mimic, Simulation, UnsupportedError, Vector

HARDEST_IMPEDANCE = 0.9999
# A constraint gives way by (1 - impedance) times this, and the impedance can go no higher.
INVERSE_WEIGHT_SCALE = 1e-10
# MuJoCo raises it to twice the step. It must not shrink with the step, as the constraint divides
# the round-off in the positions by its square.
TIME_CONSTANT = 0.005
SOLVER_TOLERANCE = 1e-24
PGS_ITERATIONS = 10000


def add_features(spec: Any, names: Sequence[str], model: Mechanism) -> None:
    """Adds `model.joint_features` to the joints of these names, and the actuators for `Drives`."""
    for name, features in zip(names, model.joint_features):
        joint = spec.joint(name)
        if features.speed_limit is not None:
            raise UnsupportedError("MuJoCo caps no joint's speed; add `--without speed-limits`")
        if features.armature:
            joint.armature = features.armature
        if features.stiffness:
            _add_spring(joint, features)
        if features.position_limits is not None:
            joint.range, joint.limited = features.position_limits, True
            joint.solimp_limit[:2], joint.solref_limit[0] = HARDEST_IMPEDANCE, TIME_CONSTANT
        if features.mimic is not None:
            _add_coupling(spec, name, names[features.mimic.leader], features.mimic)
        if features.effort_limit is not None:
            # Compiled as a wider range, since the compiler refuses one of no width.
            joint.actfrcrange, joint.actfrclimited = (-1, 1), True
        elif "effort-limits" not in model.enforced:
            joint.actfrclimited = False
    for name in names:
        _add_actuator(spec, name).set_to_motor()
    for name, features in zip(names, model.joint_features):
        _add_actuator(spec, name).set_to_position(kp=features.kp)
    for name, features in zip(names, model.joint_features):
        _add_actuator(spec, name).set_to_velocity(kv=features.kd)


def _add_spring(joint: Any, features: JointFeatures) -> None:
    if isinstance(joint.stiffness, float):
        joint.stiffness = features.stiffness
    else:  # Later versions hold a polynomial.
        joint.stiffness[0] = features.stiffness
    joint.springref = features.spring_position


def _add_coupling(spec: Any, follower: str, leader: str, mimic: Mimic) -> None:
    equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
    equality.objtype = mujoco.mjtObj.mjOBJ_JOINT
    equality.data[:5] = mimic.offset, mimic.multiplier, 0, 0, 0


def _add_actuator(spec: Any, joint: str) -> Any:
    return spec.add_actuator(trntype=mujoco.mjtTrn.mjTRN_JOINT, target=joint)


class Drives:
    """The controls of each joint's motor, position and velocity actuators.

    The joint's `actuatorfrcrange` clamps their sum. It would not clamp `qfrc_applied`.
    """

    def __init__(self, built: Any, data: Any, joints: Sequence[int], model: Mechanism) -> None:
        for joint, features in zip(joints, model.joint_features):
            if features.effort_limit is not None:
                built.jnt_actfrcrange[joint] = -features.effort_limit, features.effort_limit
        self.efforts, self._positions, self._velocities = np.split(data.ctrl, 3)

    def aim(self, positions: Vector, velocities: Vector) -> None:
        self._positions[:], self._velocities[:] = positions, velocities


def harden_couplings(built: Any, simulation: Simulation) -> None:
    """Call it after `mj_setConst`, which computes `dof_invweight0`. It hardens friction as well."""
    built.eq_solimp[:, :2] = HARDEST_IMPEDANCE
    built.eq_solref[:, 0] = TIME_CONSTANT
    built.dof_invweight0[:] *= INVERSE_WEIGHT_SCALE
    reason = "a mimic joint gives way under load"
    simulation.override("eq_solimp", "0.9 0.95", HARDEST_IMPEDANCE, reason)
    simulation.override("eq_solref", "0.02 s", f"{TIME_CONSTANT} s, or twice the step", reason)
    simulation.override("dof_invweight0", "compiled", f"times {INVERSE_WEIGHT_SCALE}", reason)
    built.opt.solver = mujoco.mjtSolver.mjSOL_PGS
    reason = "Newton loses so hard a constraint's force in round-off"
    simulation.override("solver", "Newton", "PGS", reason)
    built.opt.iterations, built.opt.tolerance = PGS_ITERATIONS, SOLVER_TOLERANCE
    reason = "several couplings are left unsolved"
    simulation.override("iterations", 100, PGS_ITERATIONS, reason)
    simulation.override("tolerance", 1e-8, SOLVER_TOLERANCE, reason)
