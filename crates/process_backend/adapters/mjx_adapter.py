"""MJX: MuJoCo's model, stepped by JAX on the CPU."""

from __future__ import annotations

from importlib import metadata
from typing import Any

import jax
import mujoco
import numpy as np
from jax import numpy as jnp
from mujoco import mjx

import mujoco_adapter
from harness_adapter import (
    Description,
    Mechanism,
    Option,
    Options,
    UnsupportedError,
    busy,
    fix_option,
    serve,
)
from harness_engines.mujoco_features import stiffen_couplings
from mjx_advice import ADVICE, BY_FORMAT, INVERSE_WEIGHT_SCALE
from precision_option import PRECISION, precision

INTEGRATORS = ("euler", "rk4", "implicitfast")
# One call takes up to this many steps. Its shapes never change, so it is compiled once.
BATCH = 50
PROGRAMS_KEPT = 8

_programs: dict[bytes, Any] = {}


def describe(options: Options) -> Description:
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", precision(options) == "f64")
    offered = [
        PRECISION,
        Option("integrator", INTEGRATORS, "how a step is taken; stock MJCF has its own"),
        fix_option(options, mujoco_adapter.REMEDIES),
    ]
    return Description(metadata.version("mujoco-mjx"), offered, ADVICE, precision(options))


class Mjx(mujoco_adapter.MujocoSimulation):
    """MuJoCo's own data holds the state and the inputs between calls, and is never stepped."""

    def __init__(self, options: Options, model: Mechanism) -> None:
        super().__init__(options, model)
        # MJX lays out contacts when it is given the model, and has none for some pairs of shapes.
        self._model.geom_contype[:] = self._model.geom_conaffinity[:] = 0
        self._model.opt.cone = mujoco.mjtCone.mjCONE_PYRAMIDAL  # It fails on no elliptic contacts.
        if precision(options) == "f64":
            self.override("jax_enable_x64", False, True, "JAX computes in single precision")
        for advice in self._robot_advice:
            advice["text"] = BY_FORMAT.get(advice["cause"], advice["text"])
        self._program = program_for(self._model)

    def _harden_solver(self, hard_couplings: bool) -> None:
        """MJX has neither PGS nor the pass that removes slip."""
        if hard_couplings:
            stiffen_couplings(self._model, self)
        elif self._hard_friction and jax.config.jax_enable_x64:
            self._model.dof_invweight0[:] *= INVERSE_WEIGHT_SCALE
            reason = "friction creeps in proportion to it"
            self.override("dof_invweight0", "compiled", f"times {INVERSE_WEIGHT_SCALE}", reason)

    def _advance(self, count: int) -> Any:
        built, data = self._model, self._data
        settings = np.concatenate([[built.opt.timestep], self._gravity, built.dof_solref.ravel()])
        inputs = np.concatenate([data.ctrl, data.qfrc_applied, data.xfrc_applied.ravel()])
        rows, state = [], np.concatenate([data.qpos, data.qvel, data.qacc_warmstart])
        for done in range(0, count, BATCH):
            steps = min(BATCH, count - done)
            rows.append(np.asarray(self._program(settings, inputs, state, steps), float)[:steps])
            state = rows[-1][-1]
        data.qpos, data.qvel, data.qacc_warmstart = np.split(state, [built.nq, -built.nv])
        return np.concatenate(rows)


def program_for(built: Any) -> Any:
    """A robot is loaded several times in a run, and compiled only the first."""
    saved = np.empty(mujoco.mj_sizeModel(built), np.uint8)
    mujoco.mj_saveModel(built, None, saved)
    key = saved.tobytes()
    if key not in _programs:
        if len(_programs) == PROGRAMS_KEPT:
            del _programs[next(iter(_programs))]
        with busy("JAX is compiling the robot"):
            _programs[key] = compile_steps(built)
    return _programs[key]


def compile_steps(built: Any) -> Any:
    """All that a reset or a step changes is an argument."""
    try:
        model, blank = mjx.put_model(built), mjx.make_data(built)
    except NotImplementedError as error:
        raise UnsupportedError(f"MJX refuses the model: {error}") from error
    nq, nv, nu = built.nq, built.nv, built.nu

    def steps(settings: Any, inputs: Any, state: Any, count: Any) -> Any:
        option = model.opt.replace(timestep=settings[0], gravity=settings[1:4])
        now = model.replace(opt=option, dof_solref=settings[4:].reshape(nv, 2))
        controls, forces, wrenches = jnp.split(inputs, [nu, nu + nv])
        driven = blank.replace(
            ctrl=controls, qfrc_applied=forces, xfrc_applied=wrenches.reshape(-1, 6)
        )

        def step(index: Any, carried: Any) -> Any:
            qpos, qvel, warm_start = jnp.split(carried[0], [nq, nq + nv])
            after = mjx.step(now, driven.replace(qpos=qpos, qvel=qvel, qacc_warmstart=warm_start))
            row = jnp.concatenate([after.qpos, after.qvel, after.qacc_warmstart])
            return row, carried[1].at[index].set(row)

        return jax.lax.fori_loop(0, count, step, (state, jnp.zeros((BATCH, len(state)))))[1]

    program = jax.jit(steps)
    sizes = 4 + 2 * nv, nu + nv + 6 * built.nbody, nq + 2 * nv
    program(*map(np.zeros, sizes), 0)
    return program


if __name__ == "__main__":
    formats = ("urdf", "mjcf")
    serve(describe, Mjx, mujoco_adapter.features, as_written=True, formats=formats, timeout=600)
