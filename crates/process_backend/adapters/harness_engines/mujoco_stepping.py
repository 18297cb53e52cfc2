"""Steps a compiled MuJoCo model. Only a free joint's angular velocity is in the body's frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from harness_adapter import Description, Input, Mechanism, Option, Simulation, State, Vector
from harness_engines.mujoco_advice import ADVICE
from harness_engines.mujoco_drives import Drives
from harness_vectors import inverse, rotate


def description(options: Sequence[Option] = ()) -> Description:
    single = getattr(mujoco, "MJTNUM_BYTES", 8) == 4
    return Description(mujoco.__version__, options, ADVICE, "f32" if single else "f64")


class MujocoStepping(Simulation):
    """A subclass makes the model, and then calls `_take`."""

    def _take(self, built: Any, joints: Sequence[int], free: int | None, drives: Drives) -> None:
        """`joints` are the robot's, in order, and `free` is that of its base."""
        self._model, self._data, self._drives = built, drives.data, drives
        self._floating_base = free is not None
        self._position_of_joint = built.jnt_qposadr[joints].astype(np.intp)
        self._velocity_of_joint = built.jnt_dofadr[joints].astype(np.intp)

        # Each access to a field builds an array, so the views are made once.
        self._qpos, self._qvel = self._data.qpos, self._data.qvel
        self._gravity = built.opt.gravity
        self._timestep = 0.0
        first_velocity = built.nq
        columns = [*self._position_of_joint, *(first_velocity + self._velocity_of_joint)]
        if free is not None:
            q, v = built.jnt_qposadr[free], built.jnt_dofadr[free]
            self._base_pose, self._base_velocity = self._qpos[q : q + 7], self._qvel[v : v + 6]
            self._base_force = self._data.qfrc_applied[v : v + 3]
            self._base_torque = self._data.xfrc_applied[built.jnt_bodyid[free], 3:]
            v += first_velocity
            columns = [*range(q, q + 7), *range(v, v + 6), *columns]
        self._columns = np.array(columns, np.intp)

    def _leave_out_contacts_and_limits(self, model: Mechanism) -> None:
        settings = self._model.opt
        for flag, reason in (
            ("contact", "contacts are outside the comparison"),
            ("limit", "limits are outside the comparison"),
            ("autoreset", "a run that diverges would start again unnoticed"),
        ):
            bit = getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag.upper()}", None)
            if bit is not None and not (flag == "limit" and "position-limits" in model.features):
                settings.disableflags |= int(bit)
                self.override(f"flag {flag}", "enable", "disable", reason)

    def _set_timestep(self, timestep: float) -> None:
        self._timestep = self._model.opt.timestep = timestep

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        self._gravity[:] = gravity
        if timestep != self._timestep:
            self._set_timestep(timestep)
        mujoco.mj_resetData(self._model, self._data)
        self._qpos[self._position_of_joint] = state.positions
        self._qvel[self._velocity_of_joint] = state.velocities
        if state.base is not None:
            self._base_pose[:] = (*state.base.position, *state.base.orientation)
            spin = rotate(inverse(state.base.orientation), state.base.angular_velocity)
            self._base_velocity[:] = (*state.base.velocity, *spin)

    def aim(self, positions: Vector, velocities: Vector) -> None:
        self._drives.aim(positions, velocities)

    def control(self, controls: Vector) -> None:
        self._drives.control(controls)

    def step(self, applied: Input, count: int) -> Any:
        self._drives.apply(applied.efforts)
        if self._floating_base:
            # The free joint's force acts at the origin, and a body's torque is in the world frame,
            # so this pair holds however the base turns, within a step as well.
            self._base_force[:] = applied.force
            self._base_torque[:] = applied.torque
        rows = self._advance(count).take(self._columns, 1)
        if self._floating_base:
            turn_spin_to_world(rows)
        return rows

    def _advance(self, count: int) -> Any:
        """A row of `qpos` and `qvel` after each step."""
        step, model, data = mujoco.mj_step, self._model, self._data
        positions, velocities = self._qpos.data, self._qvel.data
        recorded = bytearray()
        for _ in range(count):
            step(model, data)
            recorded += positions
            recorded += velocities
        return np.frombuffer(recorded, self._qpos.dtype).reshape(count, -1)


def turn_spin_to_world(rows: Any) -> None:
    """NumPy costs more for each call than plain arithmetic does for a few rows."""
    if len(rows) < 16:
        rows[:, 10:13] = [rotate(row[3:7], row[10:13]) for row in rows[:, :13].tolist()]
    else:
        with np.errstate(all="ignore"):
            rows.T[10:13] = rotate(rows.T[3:7], rows.T[10:13])
