"""Genesis, on the CPU and without a viewer."""

from __future__ import annotations

import logging
from functools import cache
from typing import Any

import genesis as gs
import numpy as np

import genesis_scene
from genesis_advice import ADVICE, HARDEST_IMPEDANCE, NOSLIP_ITERATIONS, TIME_CONSTANT
from harness_adapter import (
    Description,
    Input,
    Mechanism,
    Options,
    Simulation,
    State,
    UnsupportedError,
    Vector,
    busy,
    fix_option,
    serve,
)
from harness_vectors import inverse, rotate
from precision_option import PRECISION, precision
from stock_servos import declared_gains

REMEDIES = ("armature", "effort", "friction", "coupling")
FEATURES = ("armature", "springs", "servos", "effort-limits", "mimic", "position-limits")


def describe(options: Options) -> Description:
    offered = [PRECISION, fix_option(options, REMEDIES)]
    return Description(gs.__version__, offered, ADVICE, precision(options))


def features(options: Options) -> list[str]:
    return [*FEATURES, "speed-limits"] if options.stock else list(FEATURES)


@cache
def start(bits: str) -> None:
    gs.init(backend=gs.cpu, precision=bits, logging_level=logging.WARNING)


class Genesis(Simulation):
    def __init__(self, options: Options, model: Mechanism) -> None:
        super().__init__()
        if any(its.speed_limit is not None for its in model.joint_features):
            raise UnsupportedError("Genesis caps no joint's speed; add `--without speed-limits`")
        self._model = model
        fixes = set(options.given.get("fix", ()) if options.stock else REMEDIES)
        self._hard_friction = "friction" in fixes and any(joint.friction for joint in model.joints)
        noslip = NOSLIP_ITERATIONS * (self._hard_friction and "mimic" not in model.features)
        with busy("building the scene, and compiling any kernel that is not in its cache"):
            start(precision(options)[1:])
            self._scene, self._robot, joints = genesis_scene.build(
                model, self, options.stock, fixes, noslip
            )
        self._solver = self._scene.rigid_solver
        self._dofs = np.array([joint.dof_start for joint in joints], np.intp)
        self._coordinates = np.array([joint.q_start for joint in joints], np.intp)
        self._joints = [joint.idx for joint in joints]
        self._set_joints(options.stock, "effort" in fixes)
        self._set_softness("coupling" in fixes)
        self._targets: tuple[Vector, Vector] = ([0.0] * len(joints),) * 2
        self._timestep = 0.0
        if precision(options) == "f64":
            self.override("precision", 32, 64, "Genesis computes in single precision")
        reason = "no public call changes the step of a scene that is built"
        self.override("rigid_info.substep_dt", "as built", "each run's step", reason)

    def _set_joints(self, stock: bool, unclamped: bool) -> None:
        model, robot = self._model, self._robot
        self._gains = np.array(declared_gains(model)).reshape(-1, 2)
        # A target counts from the joint's `ref`, which matched puts where its spring rests.
        self._references = np.array([it.spring_position for it in model.joint_features])
        self._servos = np.flatnonzero(self._gains.any(axis=1))
        self._others = np.flatnonzero(~self._gains.any(axis=1))
        idle = {joint for it in model.actuators if it.role == "off" for joint, _ in it.gears}
        for joint, (dof, its) in enumerate(zip(self._dofs.tolist(), model.joint_features)):
            if its.armature:
                robot.set_dofs_armature([its.armature], [dof])
            if its.stiffness and stock and its.spring_position:
                raise UnsupportedError("a spring that is added in Genesis can only rest at 0")
            if its.stiffness:
                robot.set_dofs_stiffness([its.stiffness], [dof])
            if its.kp or its.kd:
                robot.set_dofs_kp([its.kp], [dof])
                robot.set_dofs_kv([its.kd], [dof])
            if its.position_limits is not None:
                robot.set_dofs_limit(*([stop] for stop in its.position_limits), [dof])
            if its.effort_limit is not None:
                robot.set_dofs_force_range([-its.effort_limit], [its.effort_limit], [dof])
            elif (unclamped or joint in idle) and "effort-limits" not in model.enforced:
                robot.set_dofs_force_range([-np.inf], [np.inf], [dof])
        if stock and unclamped and "effort-limits" not in model.enforced:
            self.override("force_range", "the file's", "none", "it clamps every effort")

    def _set_softness(self, hard_couplings: bool) -> None:
        """Keeps each constraint's parameters, since their time constants follow the step."""
        equalities = [equality.idx for equality in self._robot.equalities]
        self._softness = []
        for key, indices, is_hard in (
            ("joints_idx", self._joints, self._hard_friction),
            ("eqs_idx", equalities, hard_couplings),
        ):
            if indices:
                own = self._solver.get_sol_params(**{key: indices}).numpy().reshape(-1, 7).copy()
                if is_hard:
                    own[:, 0] = TIME_CONSTANT if key == "eqs_idx" else 0
                    own[:, 2:4] = HARDEST_IMPEDANCE
                    value = f"an impedance of {HARDEST_IMPEDANCE}, and a shorter time constant"
                    what = "a mimic joint" if key == "eqs_idx" else "friction"
                    self.override(f"sol_params of {what}", "soft", value, "it gives way under load")
                self._softness.append((key, indices, own))

    def _set_timestep(self, timestep: float) -> None:
        self._timestep = self._solver.rigid_info.substep_dt[None] = timestep
        for key, indices, own in self._softness:
            raised = own.copy()
            raised[:, 0] = own[:, 0].clip(2 * timestep)  # As `build` would have.
            self._solver.set_sol_params(raised, **{key: indices})

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        self._scene.reset()
        self._solver.set_gravity(gravity)
        if timestep != self._timestep:
            self._set_timestep(timestep)
        positions, velocities = np.zeros(self._robot.n_qs), np.zeros(self._robot.n_dofs)
        positions[self._coordinates], velocities[self._dofs] = state.positions, state.velocities
        if (base := state.base) is not None:
            positions[:7] = (*base.position, *base.orientation)
            spin = rotate(inverse(base.orientation), base.angular_velocity)
            velocities[:6] = (*base.velocity, *spin)
        self._robot.set_qpos(positions, zero_velocity=False)
        self._robot.set_dofs_velocity(velocities)
        self._has_diverged = False

    def aim(self, positions: Vector, velocities: Vector) -> None:
        self._targets = positions, velocities

    def _drive(self, efforts: Any) -> None:
        """A joint takes a force or else targets, so a servo's targets carry its effort."""
        if self._others.size:
            self._robot.control_dofs_force(efforts[self._others], self._dofs[self._others])
        if self._servos.size:
            targets = np.array(self._targets)[:, self._servos]
            targets[0] -= self._references[self._servos]
            gains = self._gains[self._servos].T
            carrier = (gains[0] == 0).astype(np.intp), np.arange(self._servos.size)
            targets[carrier] += efforts[self._servos] / gains[carrier]
            self._robot.control_dofs_position_velocity(*targets, self._dofs[self._servos])

    def step(self, applied: Input, count: int) -> Any:
        self._drive(np.array(applied.efforts))
        robot, is_pushed = self._robot, any(applied.force) or any(applied.torque)
        rows = np.full((count, robot.n_qs + robot.n_dofs), np.nan)
        for row in rows:
            if self._has_diverged:
                break
            if is_pushed:
                self._solver.apply_links_external_wrench(
                    [applied.force], [applied.torque], [robot.base_link_idx]
                )
            try:
                self._scene.step(update_visualizer=False)
            except gs.GenesisException as error:
                if "nan" not in str(error):
                    raise
                self._has_diverged = True
            else:
                row[: robot.n_qs], row[robot.n_qs :] = robot.get_qpos(), robot.get_dofs_velocity()
        positions, velocities = np.split(rows, [robot.n_qs], axis=1)
        columns = [positions[:, self._coordinates], velocities[:, self._dofs]]
        if self._model.floating_base:
            with np.errstate(all="ignore"):
                spin = np.transpose(rotate(positions.T[3:7], velocities.T[3:6]))
            columns = [positions[:, :7], velocities[:, :3], spin, *columns]
        return np.hstack(columns)

    def close(self) -> None:
        self._scene.destroy()


if __name__ == "__main__":
    formats = ("urdf", "mjcf")
    serve(
        describe, Genesis, features, as_written=True, formats=formats, timeout=900, exit_timeout=120
    )
