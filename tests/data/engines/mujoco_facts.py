"""What docs/engines/mujoco.md says of drives, shown in MuJoCo alone. tests/mujoco.rs runs it."""

import unittest

import mujoco
import numpy as np

STEP, INERTIA, KP, KD = 1e-3, 0.5, 60.0, 4.0
INERTIAL = '<inertial pos="0 0 0" mass="1" diaginertia="0.5 0.5 0.5"/>'
URDF = """<robot name="pair"><link name="base"/>
  <link name="a"><inertial><origin xyz="0 0.1 0"/><mass value="1"/>
    <inertia ixx="0.49" iyy="0.49" izz="0.49" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <link name="b"><inertial><mass value="1"/>
    <inertia ixx="0.2" iyy="0.2" izz="0.2" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="leader" type="revolute"><parent link="base"/><child link="a"/>
    <limit lower="-1" upper="1" effort="2" velocity="3"/></joint>
  <joint name="follower" type="continuous"><parent link="base"/><child link="b"/>
    <mimic joint="leader" multiplier="-1.5"/></joint>
  <gazebo reference="leader"><springStiffness>3</springStiffness></gazebo>
  <gazebo reference="a"><turnGravityOff>true</turnGravityOff></gazebo>
  <transmission name="gears"><type>SimpleTransmission</type><joint name="leader"/>
    <actuator name="m"><drake:rotor_inertia value="0.1"/><drake:gear_ratio value="2"/></actuator>
  </transmission></robot>"""


def servo(integrator="Euler", joint=""):
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
      <option timestep="{STEP}" integrator="{integrator}"/>
      <worldbody><body><joint name="j" {joint}/>{INERTIAL}</body></worldbody>
      <actuator><motor joint="j"/><position joint="j" kp="{KP}"/><velocity joint="j" kv="{KD}"/>
      </actuator></mujoco>""")
    return model, mujoco.MjData(model)


def imported():
    model = mujoco.MjModel.from_xml_string(URDF)
    model.opt.gravity[:] = 0
    return model, mujoco.MjData(model)


def acceleration(model, data):
    before = data.qvel[0]
    mujoco.mj_step(model, data)
    return (data.qvel[0] - before) / model.opt.timestep


class Drives(unittest.TestCase):
    def test_gains_are_in_si_units_and_the_integrator_says_which_are_implicit(self):
        drive = 0.3 + KP * 0.2 + KD * 1.0
        for integrator, added in (
            ("Euler", 0),
            ("implicit", STEP * KD),
            ("implicitfast", STEP * KD),
            ("discrete", STEP * KD + STEP**2 * KP),
        ):
            with self.subTest(integrator):
                model, data = servo(integrator)
                data.ctrl[:] = 0.3, 0.2, 1.0
                self.assertAlmostEqual(acceleration(model, data), drive / (INERTIA + added), 10)

    def test_the_joint_clamps_the_sum_of_its_actuators_but_no_applied_force(self):
        model, data = servo(joint='actuatorfrcrange="-2 2"')
        data.ctrl[:], data.qfrc_applied[0] = (1.5, 0.02, 0.3), 5
        self.assertAlmostEqual(acceleration(model, data), (2 + 5) / INERTIA, 10)

    def test_a_rotor_adds_inertia_and_a_spring_is_explicit_and_in_degrees(self):
        model, data = servo(joint='armature="0.1" stiffness="4" springref="90"')
        self.assertAlmostEqual(acceleration(model, data), 4 * np.pi / 2 / (INERTIA + 0.1), 10)


class Couplings(unittest.TestCase):
    def give(self, model, data):
        """How far the follower is from its place after a second, with the joints pulled apart."""
        data.qfrc_applied[:] = 1.5, 1.0
        mujoco.mj_step(model, data, round(1 / model.opt.timestep))
        return abs(data.qpos[1] + 1.5 * data.qpos[0])

    def test_a_shorter_step_does_not_harden_it(self):
        gives = []
        for step in (2e-3, 1e-4):
            model, data = imported()
            model.opt.timestep = step
            gives.append(self.give(model, data))
        np.testing.assert_allclose(gives, 2.82e-4, rtol=1e-3)

    def error(self, scale, solver):
        """The relative error of the force on the follower, at the hardest impedance."""
        model, data = imported()
        model.eq_solimp[:, :2], model.opt.solver, model.opt.tolerance = 1, solver, 1e-24
        model.dof_invweight0[:] *= scale
        data.qfrc_applied[0] = 1
        mujoco.mj_forward(model, data)
        exact = -1.5 * 0.2 / (0.5 + 1.5**2 * 0.2)
        return abs(data.qfrc_constraint[1] / exact - 1)

    def test_only_a_smaller_inverse_weight_and_pgs_together_make_it_exact(self):
        self.assertAlmostEqual(self.error(1, mujoco.mjtSolver.mjSOL_PGS), 7.4e-5, 6)
        self.assertGreater(self.error(1e-10, mujoco.mjtSolver.mjSOL_NEWTON), 1e-6)
        self.assertLess(self.error(1e-10, mujoco.mjtSolver.mjSOL_PGS), 1e-13)


class Importer(unittest.TestCase):
    def test_it_reads_no_rotor_spring_or_gravity_switch_and_adds_no_actuator(self):
        model, _ = imported()
        self.assertFalse(model.dof_armature.any() or model.jnt_stiffness.any())
        self.assertFalse(model.body_gravcomp.any() or model.nu)

    def test_it_keeps_the_effort_limit_for_actuators(self):
        model, _ = imported()
        self.assertEqual((model.jnt_actfrclimited[0], *model.jnt_actfrcrange[0]), (True, -2, 2))

    def test_it_keeps_the_stops_and_drops_the_speed_limit(self):
        model, data = imported()
        data.qfrc_applied[0], top_speed = 10, 0
        for _ in range(1000):
            mujoco.mj_step(model, data)
            top_speed = max(top_speed, data.qvel[0])
        self.assertGreater(top_speed, 4)
        self.assertTrue(1 < data.qpos[0] < 1.01, data.qpos)


if __name__ == "__main__":
    unittest.main()
