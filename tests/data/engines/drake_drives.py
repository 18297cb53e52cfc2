"""How Drake takes gains, rotors, springs, couplers and limits, with none of the harness's code.

tests/drake.rs runs it.
"""

import math
import unittest

from pydrake.multibody.parsing import Parser
from pydrake.multibody.plant import MultibodyPlant
from pydrake.multibody.tree import PdControllerGains, RevoluteSpring
from pydrake.systems.analysis import Simulator

STEP = 1e-3
MIMIC = '<mimic joint="joint0" multiplier="2"/>'
TRANSMISSION = """<transmission name="drive"><type>SimpleTransmission</type><joint name="joint0"/>
  <actuator name="motor"><drake:rotor_inertia value="0.25"/><drake:gear_ratio value="2"/>
  </actuator></transmission>"""


def wheels(step=STEP, second="", extra=""):
    """Two balanced wheels of unit inertia, and their joints."""
    parts = "".join(
        f"""<link name="link{i}"><inertial><mass value="1"/>
          <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
        <joint name="joint{i}" type="revolute"><parent link="world"/><child link="link{i}"/>
          <limit lower="-1" upper="1" effort="2" velocity="0.1"/>{inner}</joint>"""
        for i, inner in enumerate(("", second))
    )
    plant = MultibodyPlant(step)
    urdf = f'<robot name="robot"><link name="world"/>{parts}{extra}</robot>'
    Parser(plant).AddModelsFromString(urdf, "urdf")
    return plant, [plant.GetJointByName(f"joint{i}") for i in (0, 1)]


def run(plant, time=STEP, speed=0.0, force=0.0, actuation=None, desired=None):
    """Positions, then velocities. The speed and the generalized force are the first wheel's."""
    plant.Finalize()
    simulator = Simulator(plant)
    context = simulator.get_mutable_context()
    plant.SetVelocities(context, [speed, 0])
    plant.get_applied_generalized_force_input_port().FixValue(context, [force, 0])
    if actuation:
        plant.get_actuation_input_port().FixValue(context, actuation)
    if desired:
        robot = plant.GetModelInstanceByName("robot")
        plant.get_desired_state_input_port(robot).FixValue(context, desired)
    simulator.AdvanceTo(time)
    return plant.GetPositionsAndVelocities(context)


def servo(kp, kd, limit=math.inf, step=STEP):
    plant, joints = wheels(step)
    actuator = plant.AddJointActuator("servo", joints[0], limit)
    actuator.set_controller_gains(PdControllerGains(p=kp, d=kd))
    return plant


class Drives(unittest.TestCase):
    def test_a_discrete_plant_takes_both_gains_implicitly(self):
        speed = run(servo(1e5, 200), desired=[1, 3])[2]
        self.assertAlmostEqual(speed, STEP * (1e5 + 600) / (1 + 200 * STEP + 1e5 * STEP**2), 9)

    def test_a_continuous_plant_has_the_servo_too(self):
        position = run(servo(100, 0, step=0), time=0.1, desired=[1, 0])[0]
        self.assertAlmostEqual(position, 1 - math.cos(1), 3)

    def test_a_servo_is_off_without_a_desired_state(self):
        self.assertEqual(run(servo(100, 10), speed=1)[2], 1)

    def test_the_limit_clamps_the_whole_drive(self):
        speed = run(servo(10, 0, limit=2), actuation=[-1], desired=[1, 0])[2]
        self.assertAlmostEqual(speed, 2 * STEP, 12)

    def test_the_solver_drops_a_servos_impulse_under_1e_6_of_the_momentum(self):
        for step, acceleration in ((1e-6, 10), (1e-8, 0)):
            speed = run(servo(10, 0, step=step), step, speed=1, desired=[1, 0])[2]
            self.assertAlmostEqual((speed - 1) / step, acceleration, 3)

    def test_a_spring_is_explicit(self):
        plant, joints = wheels()
        plant.AddForceElement(RevoluteSpring(joints[0], 1, 1e4))
        self.assertAlmostEqual(run(plant)[2], 1e4 * STEP, 12)

    def test_only_a_transmission_has_a_rotor_and_an_effort_limit(self):
        self.assertEqual(wheels()[0].num_actuators(), 0)
        geared = 1 + 0.25 * 2**2
        self.assertAlmostEqual(run(wheels(extra=TRANSMISSION)[0], force=5)[2], 5e-3 / geared, 12)
        clamped = run(wheels(extra=TRANSMISSION)[0], actuation=[5])[2]
        self.assertAlmostEqual(clamped, 2e-3 / geared, 12)

    def test_a_joint_has_the_rotor_of_its_last_actuator(self):
        plant, joints = wheels(extra=TRANSMISSION)
        plant.AddJointActuator("second", joints[0])
        self.assertAlmostEqual(run(plant, force=5)[2], 5e-3, 12)

    def test_only_a_discrete_plant_has_stops_and_none_caps_a_speed(self):
        self.assertAlmostEqual(run(wheels()[0], 1, force=10)[0], 1, 4)
        self.assertAlmostEqual(run(wheels(0)[0], 1, force=10)[0], 5, 4)
        self.assertAlmostEqual(run(wheels()[0], 0.1, force=10)[2], 1, 9)

    def test_a_coupler_gives_in_its_first_step_however_short(self):
        for step in (1e-3, 1e-7):
            leader = run(wheels(step, MIMIC)[0], step, force=5)[2] / step
            self.assertAlmostEqual(leader, 1.001013, 6)

    def test_a_couplers_lasting_error_falls_with_the_square_of_the_step(self):
        for step in (1e-3, 1e-4):
            leader, follower = run(wheels(step, MIMIC)[0], 0.1, force=5)[:2]
            self.assertAlmostEqual((2 * leader - follower) / step**2, 5.066e-3, 5)

    def test_a_continuous_plant_refuses_a_coupler(self):
        with self.assertRaisesRegex(RuntimeError, "(?i)continuous"):
            run(wheels(0, MIMIC)[0])


if __name__ == "__main__":
    unittest.main(warnings="ignore")
