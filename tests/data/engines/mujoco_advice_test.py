"""Plants each fault in MuJoCo alone, and follows the advice. tests/advice.rs runs it."""

import unittest

import mujoco
import numpy as np
import printed

from harness_engines.mujoco_advice import ADVICE
from mujoco_stock_advice import IGNORED_MIMIC

INERTIAL = """<inertial><origin xyz="0 0.1 0"/><mass value="1"/>
  <inertia ixx="0.49" iyy="0.49" izz="0.49" ixy="0" ixz="0" iyz="0"/></inertial>"""


def spec_of(a="", b=""):
    """Two wheels with 0.5 kg·m² about their hinges `a` and `b`, without gravity."""
    wheels = "".join(
        f"""<link name="{name}_link">{INERTIAL}</link><joint name="{name}" type="continuous">
        <parent link="base"/><child link="{name}_link"/>{inner}</joint>"""
        for name, inner in (("a", a), ("b", b))
    )
    spec = mujoco.MjSpec.from_string(f'<robot name="r"><link name="base"/>{wheels}</robot>')
    spec.option.gravity = 0, 0, 0
    return spec


def run(model, steps=1, force=0.0, speed=0.0, control=None, data=None):
    data = data or mujoco.MjData(model)
    data.qfrc_applied[0], data.qvel[0] = force, speed
    if control is not None:
        data.ctrl[:] = control
    mujoco.mj_step(model, data, steps)
    return data


def acceleration(model, speed=0.0, **inputs):
    return (run(model, speed=speed, **inputs).qvel[0] - speed) / model.opt.timestep


class Mujoco(printed.Advice):
    advice = dict(ADVICE, mimic=IGNORED_MIMIC)  # noqa: RUF012

    def cures(self, cause, model, error, within=1e-10, part=slice(None), **names):
        self.assertGreater(abs(error()), 100 * within)
        names = {"joint": "a", "link": "a_link", "data": mujoco.MjData(model), **names}
        self.follow(cause, part, mujoco=mujoco, model=model, **names)
        self.assertLess(abs(error()), within)

    def test_friction(self):
        model = spec_of('<dynamics friction="3"/>').compile()
        self.cures("friction", model, lambda: run(model, 500, force=2).qpos[0])

    def test_inertia(self):
        model = spec_of().compile()
        values = {"mass": 2, "principal_moments": [0.98] * 3}
        self.cures("inertia", model, lambda: acceleration(model, force=1) - 1, **values)

    def coupled(self):
        spec = spec_of()
        self.follow(
            "mimic", mujoco=mujoco, spec=spec, follower="b", leader="a", offset=0, multiplier=2
        )
        return spec.compile()

    def test_mimic(self):
        leader, follower = run(self.coupled(), 500, force=1).qpos
        self.assertAlmostEqual(follower / leader, 2, 2)

    def test_coupling(self):
        model = self.coupled()

        def gap():
            return run(model, 500, force=1).qpos @ (2, -1)

        self.cures("coupling", model, gap, 1e-7, slice(2))
        self.cures("coupling", model, gap, 1e-13, slice(2, None))

    def test_gravity(self):
        model, spec = spec_of().compile(), spec_of()
        self.cures(
            "gravity", model, lambda: acceleration(model) + 2, 1e-10, slice(1), gravity=(0, 0, -10)
        )
        spec.option.gravity = 0, 0, -10
        self.follow("gravity", slice(1, None), spec=spec, link="a_link")
        np.testing.assert_allclose(run(spec.compile()).qacc, [0, -2], atol=1e-12)

    def test_damping(self):
        model = spec_of('<dynamics damping="3"/>').compile()
        model.opt.viscosity = model.opt.density = 1
        self.cures("damping", model, lambda: run(model, speed=1).qfrc_passive[0] + 2, damping=2)

    def test_armature(self):
        model, rotor = spec_of().compile(), {"rotor_inertia": 0.125, "gear_ratio": 2}
        self.cures("armature", model, lambda: acceleration(model, force=1) - 1, **rotor)

    def test_spring(self):
        model = spec_of().compile()
        self.cures("spring", model, lambda: acceleration(model) - 3, stiffness=5, rest_position=0.3)

    def test_servo(self):
        spec = spec_of()
        self.follow("servo", mujoco=mujoco, spec=spec, joint="a", kp=60, kd=4)
        drive = 0.5 * acceleration(spec.compile(), speed=0.5, control=(0.2, 2))
        self.assertAlmostEqual(drive, 60 * 0.2 + 4 * 1.5, 10)

    def test_effort(self):
        spec = spec_of('<limit effort="2" velocity="1"/>')
        motor = spec.add_actuator(trntype=mujoco.mjtTrn.mjTRN_JOINT, target="a")
        motor.gear[0], motor.ctrlrange, motor.forcerange = 3, (-1, 1), (-1, 1)
        model = spec.compile()
        self.cures("effort", model, lambda: acceleration(model, control=5) - 10)

    def test_timestep(self):
        def error():
            return run(model, round(0.1 / model.opt.timestep), force=1).qpos[0] - 0.01

        model = spec_of().compile()
        coarse = error()
        self.follow("timestep", slice(1), model=model, step=model.opt.timestep / 10)
        self.assertAlmostEqual(coarse / error(), 10, 6)
        self.cures("timestep", model, error, part=slice(1, None))

    def test_nondeterminism(self):
        model = spec_of('<dynamics friction="3"/>').compile()
        model.opt.solver, model.opt.iterations = mujoco.mjtSolver.mjSOL_PGS, 0
        data = mujoco.MjData(model)

        def difference():
            data.qpos[:] = 0
            again = run(model, force=2, data=data).qvel[0]
            return again - run(model, force=2).qvel[0]

        data.qacc_warmstart[0] = 0.3
        self.cures("nondeterminism", model, difference, data=data)

    def test_solver(self):
        model = self.coupled()
        model.dof_frictionloss[:] = 0.3
        solved = acceleration(model, force=2)
        model.opt.solver, model.opt.iterations = mujoco.mjtSolver.mjSOL_PGS, 1
        self.cures("solver", model, lambda: acceleration(model, force=2) - solved, 1e-7)

    def test_state(self):
        model = spec_of().compile()
        data = run(model, speed=1)
        self.cures("state", model, lambda: data.xipos[1, 2] - 0.1 * np.sin(data.qpos[0]), data=data)

    def test_speed_cap(self):
        model = spec_of().compile()
        mujoco.set_mju_user_warning(lambda _: None)
        self.cures("speed-cap", model, lambda: run(model, speed=1e11).qvel[0] - 1e11)

    @unittest.skipUnless("sleep" in ADVICE, "this version has no sleep")
    def test_sleep(self):
        model = spec_of().compile()
        model.opt.enableflags |= int(mujoco.mjtEnableBit.mjENBL_SLEEP)
        self.cures("sleep", model, lambda: run(model, 100, speed=1e-5).qvel[0] - 1e-5)


if __name__ == "__main__":
    unittest.main()
