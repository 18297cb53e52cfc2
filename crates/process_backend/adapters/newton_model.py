"""Newton's model of a robot: built from the merged bodies, or by its importers."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Any

import newton
import warp as wp

from harness_adapter import ImporterError, Mechanism, Simulation, UnsupportedError
from newton_solvers import Solver
from stock_mjcf_file import MjcfFile
from stock_servos import declared_gains
from stock_urdf_file import UrdfFile

FEATURES = (
    "armature",
    "springs",
    "servos",
    "effort-limits",
    "mimic",
    "position-limits",
    "speed-limits",
)
MESH_FORMATS = (".stl", ".obj")


def build(
    model: Mechanism, simulation: Simulation, solver: Solver, stock: bool, fixes: Collection[str]
) -> tuple[Any, list[int]]:
    """The model, and the index of each of our joints in it. Joint 0 carries the base."""
    if stock:
        builder, joints = _imported(model, simulation, solver)
    else:
        builder, joints = _matched(model, solver)
    _add_features(builder, joints, model)
    if stock:
        _lift_limits(builder, joints, model, simulation)
    if "inertia" in fixes:
        reason = "it raises a tensor that is zero, or that no real body has"
        simulation.override("skip_validation_inertia", False, True, reason)
    return builder.finalize("cpu", skip_validation_inertia="inertia" in fixes), joints


def _builder(solver: Solver) -> Any:
    builder = newton.ModelBuilder()
    if solver.is_mujoco:
        newton.solvers.SolverMuJoCo.register_custom_attributes(builder)
    return builder


def _matched(model: Mechanism, solver: Solver) -> tuple[Any, list[int]]:
    builder = _builder(solver)
    for index, body in enumerate(model.bodies):
        builder.add_link(
            com=wp.vec3(*body.center_of_mass),
            inertia=wp.mat33(*(entry for row in body.inertia for entry in row)),
            mass=body.mass,
            label=f"body{index}",
            lock_inertia=True,
        )
    base = builder.add_joint_free(0) if model.floating_base else builder.add_joint_fixed(-1, 0)
    joints = []
    for child, joint in enumerate(model.joints, 1):
        add = (
            builder.add_joint_revolute if joint.kind == "revolute" else builder.add_joint_prismatic
        )
        w, x, y, z = joint.orientation
        pose = wp.transform(wp.vec3(*joint.position), wp.quat(x, y, z, w))
        losses = {"damping": joint.damping, "friction": joint.friction}
        joints.append(
            add(joint.parent, child, parent_xform=pose, axis=wp.vec3(*joint.axis), **losses)
        )
    builder.add_articulation([base, *joints])
    return builder, joints


def _imported(model: Mechanism, simulation: Simulation, solver: Solver) -> tuple[Any, list[int]]:
    is_mjcf = model.file.format == "mjcf"
    file = (MjcfFile if is_mjcf else UrdfFile)(model, simulation, MESH_FORMATS)

    def read(path: Path) -> Any:
        builder = _builder(solver)
        try:
            if is_mjcf:
                builder.add_mjcf(str(path))
            else:
                builder.add_urdf(str(path), floating=model.floating_base)
        except Exception as error:  # Its parsers raise many kinds.
            raise file.refusal("Newton's importer", f"{type(error).__name__}: {error}") from error
        return builder

    file.trim(read)
    builder = file.feed(read)
    single = [index for index, counts in enumerate(builder.joint_dof_dim) if sum(counts) == 1]

    def find(name: str) -> int:
        for index in single:
            if f"/{builder.joint_label[index]}".endswith(f"/{name}"):
                return index
        if any(name in label.rpartition("/")[2] for label in builder.joint_label):
            raise UnsupportedError(
                f"Newton's importer merges joint `{name}` with the others of its body, and the "
                "adapter cannot tell them apart"
            )
        raise ImporterError(f"Newton's importer makes no joint `{name}`", joint=name)

    joints = [find(joint.name) for joint in model.joints]
    if builder.joint_dof_count != len(joints) + 6 * model.floating_base:
        raise UnsupportedError("Newton's importer frees other bodies than the run does")
    return builder, joints


def _add_features(builder: Any, joints: list[int], model: Mechanism) -> None:
    for joint, its, gains in zip(joints, model.joint_features, declared_gains(model)):
        dof = builder.joint_qd_start[joint]
        if its.armature:
            builder.joint_armature[dof] = its.armature
        if its.stiffness:
            builder.joint_stiffness[dof] = its.stiffness
            builder.joint_rest_q[builder.joint_q_start[joint]] = its.spring_position
        if its.kp or its.kd:
            builder.joint_target_mode[dof] = newton.JointTargetMode.POSITION_VELOCITY
        if its.kp or its.kd or (model.actuators and not any(gains)):
            builder.joint_target_ke[dof], builder.joint_target_kd[dof] = gains
        if its.effort_limit is not None:
            builder.joint_effort_limit[dof] = its.effort_limit
        if its.speed_limit is not None:
            builder.joint_velocity_limit[dof] = its.speed_limit
        if its.position_limits is not None:
            builder.joint_limit_lower[dof], builder.joint_limit_upper[dof] = its.position_limits
        if (mimic := its.mimic) is not None:
            builder.set_joint_mimic(
                joint, joints[mimic.leader], coeffs=(mimic.offset, mimic.multiplier)
            )


def _lift_limits(builder: Any, joints: list[int], model: Mechanism, simulation: Simulation) -> None:
    if "position-limits" in model.enforced:
        return
    for joint, its in zip(joints, model.joint_features):
        if its.position_limits is None:
            dof = builder.joint_qd_start[joint]
            builder.joint_limit_lower[dof] = -newton.MAXVAL
            builder.joint_limit_upper[dof] = newton.MAXVAL
    simulation.override("joint limits", "the file's", "none", "limits are outside the comparison")
