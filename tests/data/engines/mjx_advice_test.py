"""MuJoCo's test of each piece of advice, with MJX taking the steps. tests/advice.rs runs it."""

import unittest

import jax
import mujoco_advice_test as of_mujoco
import numpy as np
from mujoco import mjx

from mjx_advice import ADVICE

jax.config.update("jax_enable_x64", True)
step = jax.jit(mjx.step)


def run(model, steps=1, force=0.0, speed=0.0, control=None):
    model, data = mjx.put_model(model), mjx.make_data(model)
    first = np.eye(model.nv)[0]
    data = data.replace(qfrc_applied=force * first, qvel=speed * first)
    if control is not None:
        data = data.replace(ctrl=np.broadcast_to(np.array(control, float), model.nu))
    for _ in range(steps):
        data = step(model, data)
    return jax.device_get(data)


of_mujoco.run = run


class Mjx(of_mujoco.Mujoco):
    advice = ADVICE

    def test_friction(self):
        model = of_mujoco.spec_of('<dynamics friction="3"/>').compile()
        self.cures("friction", model, lambda: run(model, 500, force=2).qpos[0], 1e-6, slice(2))
        self.cures("friction", model, lambda: run(model, 500, force=2).qpos[0], 5e-9, slice(2, 3))

    def test_coupling(self):
        model = of_mujoco.spec_of(b='<mimic joint="a" multiplier="2"/>').compile()
        self.cures("coupling", model, lambda: run(model, 500, force=1).qpos @ (2, -1), 1e-7)

    def test_timestep(self):
        model = of_mujoco.spec_of().compile()
        self.cures("timestep", model, lambda: run(model, force=1).qvel[0] - 2e-4, step=1e-4)


if __name__ == "__main__":
    unittest.main(defaultTest=[f"Mjx.test_{cause}" for cause in ADVICE])
