"""Newton on the CPU, with its Featherstone, MuJoCo and XPBD solvers."""

from __future__ import annotations

from functools import lru_cache
from math import tau
from typing import Any

import newton
import numpy as np
import warp as wp

import newton_model
import newton_solvers
from harness_adapter import (
    Description,
    Input,
    Mechanism,
    Option,
    Options,
    Simulation,
    State,
    Vector,
    busy,
    fix_option,
    serve,
)
from harness_vectors import add, cross, rotate
from newton_advice import advice
from newton_drives import Drives
from newton_solvers import DEFAULT_SOLVER, SOLVERS

REMEDIES = ("friction", "inertia", "solver")
GRAPHS_KEPT = 64
# Newton's quaternions are x, y, z, w.
FROM_XYZW, TO_XYZW = [3, 0, 1, 2], [1, 2, 3, 0]


def solver_of(options: Options) -> str:
    """The harness checks an option's value only once it has the description."""
    name = options.get("solver", DEFAULT_SOLVER)
    return name if name in SOLVERS else DEFAULT_SOLVER


def describe(options: Options) -> Description:
    solver = Option("solver", list(SOLVERS), "mujoco is MuJoCo Warp, and mujoco-c MuJoCo itself")
    offered = [solver, fix_option(options, REMEDIES)]
    return Description(newton.__version__, offered, advice(solver_of(options)), "f32")


def features(options: Options) -> list[str]:
    """Stock has whatever the builder can be told, whether or not the solver then obeys."""
    return list(newton_model.FEATURES if options.stock else SOLVERS[solver_of(options)].features)


class Newton(Simulation):
    def __init__(self, options: Options, model: Mechanism) -> None:
        super().__init__()
        self._name = solver_of(options)
        self._kind, self._floating_base = SOLVERS[self._name], model.floating_base
        fixes = set(options.given.get("fix", ()) if options.stock else REMEDIES)
        if not options.stock:
            newton_solvers.require_support(self._name, model)
        with busy("building the model, and compiling any kernel that is not in its cache"):
            built, joints = newton_model.build(model, self, self._kind, options.stock, fixes)
            self._built = built
            self._drives = Drives(
                built, joints, model, self, options.stock and self._kind.is_mujoco
            )
            self._solver = newton_solvers.make(self._name, built, model, self, fixes)
            self._state, self._next = built.state(), built.state()
            # On the CPU these are views.
            self._positions, self._velocities = (
                self._state.joint_q.numpy(),
                self._state.joint_qd.numpy(),
            )
            self._coordinates = built.joint_q_start.numpy()[joints]
            self._dofs = built.joint_qd_start.numpy()[joints]
            self._hinges = np.array([joint.kind == "revolute" for joint in model.joints], bool)
            self._root = int(built.joint_child.numpy()[0])
            self._center = built.body_com.numpy()[self._root].tolist()
            self._graph_for = lru_cache(GRAPHS_KEPT)(self._capture)
            self._advance(1e-3)

    def _advance(self, timestep: float) -> None:
        state = self._state
        self._solver.step(state, self._next, self._drives.control, None, timestep)
        state.assign(self._next)
        if self._kind.is_maximal:
            newton.eval_ik(self._built, state, state.joint_q, state.joint_qd)

    def _capture(self, timestep: float) -> Any:
        """A graph replays the step's kernels without Python, which is most of the cost."""
        with wp.ScopedCapture(device="cpu") as capture:
            self._advance(timestep)
        return capture.graph

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        self._built.set_gravity(gravity)
        self._solver.notify_model_changed(newton.ModelFlags.MODEL_PROPERTIES)
        self._solver.reset(self._state)
        self._timestep, self._angles = timestep, np.array(state.positions)
        self._positions[self._coordinates] = state.positions
        self._velocities[self._dofs] = state.velocities
        if (base := state.base) is not None:
            self._positions[:7] = (*base.position, *np.take(base.orientation, TO_XYZW))
            arm = rotate(base.orientation, self._center)
            velocity = add(base.velocity, cross(base.angular_velocity, arm))
            self._velocities[:6] = (*velocity, *base.angular_velocity)
        newton.eval_fk(self._built, self._state.joint_q, self._state.joint_qd, self._state)

    def aim(self, positions: Vector, velocities: Vector) -> None:
        self._drives.targets = positions, velocities

    def step(self, applied: Input, count: int) -> Any:
        self._drives.apply(applied.efforts)
        graph = self._graph_for(self._timestep) if self._kind.has_graphs else None
        wrenches, size = self._state.body_f.numpy(), len(self._positions)
        is_pushed = any(applied.force) or any(applied.torque)
        rows = np.empty((count, size + len(self._velocities)))
        for row in rows:
            wrenches[:] = 0
            if is_pushed:  # It acts at the centre of mass.
                arm = rotate(self._positions[3:7][FROM_XYZW].tolist(), self._center)
                wrenches[self._root] = (
                    *applied.force,
                    *add(applied.torque, cross(applied.force, arm)),
                )
            if graph is None:
                self._advance(self._timestep)
            else:
                wp.capture_launch(graph)
            row[:size], row[size:] = self._positions, self._velocities
        with np.errstate(all="ignore"):
            return self._as_states(rows[:, :size], rows[:, size:])

    def _as_states(self, positions: Any, velocities: Any) -> Any:
        angles = positions[:, self._coordinates]
        if self._kind.is_maximal:  # Poses do not say how often a hinge has turned.
            jumps = np.diff(angles, axis=0, prepend=[self._angles])
            angles -= tau * np.cumsum(np.round(jumps / tau), axis=0) * self._hinges
            self._angles = angles[-1]
        columns = [angles, velocities[:, self._dofs]]
        if self._floating_base:
            orientation, spin = positions[:, 3:7][:, FROM_XYZW], velocities[:, 3:6]
            arm = np.transpose(rotate(orientation.T, self._center))
            velocity = velocities[:, :3] - np.cross(spin, arm)
            columns = [positions[:, :3], orientation, velocity, spin, *columns]
        return np.hstack(columns)


if __name__ == "__main__":
    wp.set_device("cpu")
    serve(describe, Newton, features, as_written=True, formats=("urdf", "mjcf"), timeout=900)
