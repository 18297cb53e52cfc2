"""Rotors, springs, couplings and stops, each as the element that MuJoCo has for it."""

from __future__ import annotations

from collections.abc import Sequence
from math import pi
from typing import Any

import mujoco

from harness_adapter import JointFeatures, Mechanism, Mimic, Simulation, UnsupportedError

HARDEST_IMPEDANCE = 0.9999
# A constraint gives way by (1 - impedance) times this, and the impedance can go no higher.
INVERSE_WEIGHT_SCALE = 1e-10
# MuJoCo raises it to twice the step. It must not shrink with the step, as the constraint divides
# the round-off in the positions by its square.
TIME_CONSTANT = 0.005
SOLVER_TOLERANCE = 1e-24
PGS_ITERATIONS = 10000
NOSLIP_ITERATIONS = 10
_GIVES_WAY = "a mimic joint gives way under load"


def add_features(spec: Any, names: Sequence[str], model: Mechanism) -> None:
    """Adds `model.joint_features` to the joints of these names."""
    for name, features in zip(names, model.joint_features):
        joint = spec.joint(name)
        if features.speed_limit is not None:
            raise UnsupportedError("MuJoCo caps no joint's speed; add `--without speed-limits`")
        if features.armature:
            joint.armature = features.armature
        if features.stiffness:
            _add_spring(joint, features, _unit(spec, joint))
        if features.position_limits is not None:
            joint.range = [stop / _unit(spec, joint) for stop in features.position_limits]
            joint.limited = True
            joint.solimp_limit[:2], joint.solref_limit[0] = HARDEST_IMPEDANCE, TIME_CONSTANT
        if features.mimic is not None:
            _add_coupling(spec, name, names[features.mimic.leader], features.mimic)


def _unit(spec: Any, joint: Any) -> float:
    """Of its positions before it is compiled, in rad or m."""
    return pi / 180 if spec.compiler.degree and joint.type == mujoco.mjtJoint.mjJNT_HINGE else 1


def _add_spring(joint: Any, features: JointFeatures, unit: float) -> None:
    if isinstance(joint.stiffness, float):
        joint.stiffness = features.stiffness
    else:  # Later versions hold a polynomial.
        joint.stiffness[0] = features.stiffness
    joint.springref = features.spring_position / unit


def _add_coupling(spec: Any, follower: str, leader: str, mimic: Mimic) -> None:
    equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
    equality.objtype = mujoco.mjtObj.mjOBJ_JOINT
    # The constraint is between the joints' distances from their `ref`.
    follower_ref, leader_ref = (
        it.ref * _unit(spec, it) for it in map(spec.joint, (follower, leader))
    )
    offset = mimic.offset + mimic.multiplier * leader_ref - follower_ref
    equality.data[:5] = offset, mimic.multiplier, 0, 0, 0


def stiffen_couplings(built: Any, simulation: Simulation) -> None:
    """As far as their own parameters go."""
    built.eq_solimp[:, :2] = HARDEST_IMPEDANCE
    built.eq_solref[:, 0] = TIME_CONSTANT
    simulation.override("eq_solimp", "0.9 0.95", HARDEST_IMPEDANCE, _GIVES_WAY)
    simulation.override("eq_solref", "0.02 s", f"{TIME_CONSTANT} s, or twice the step", _GIVES_WAY)


def harden_couplings(built: Any, simulation: Simulation) -> None:
    """Call it after `mj_setConst`, which computes `dof_invweight0`. It hardens friction as well."""
    stiffen_couplings(built, simulation)
    built.dof_invweight0[:] *= INVERSE_WEIGHT_SCALE
    simulation.override("dof_invweight0", "compiled", f"times {INVERSE_WEIGHT_SCALE}", _GIVES_WAY)
    built.opt.solver = mujoco.mjtSolver.mjSOL_PGS
    reason = "Newton loses so hard a constraint's force in round-off"
    simulation.override("solver", "Newton", "PGS", reason)
    built.opt.iterations, built.opt.tolerance = PGS_ITERATIONS, SOLVER_TOLERANCE
    reason = "several couplings are left unsolved"
    simulation.override("iterations", 100, PGS_ITERATIONS, reason)
    simulation.override("tolerance", 1e-8, SOLVER_TOLERANCE, reason)
