"""What docs/engines/pybullet.md says of drives, in PyBullet alone. tests/pybullet.rs runs it."""

import tempfile
import unittest
from itertools import product

import pybullet as p

URDF = """<robot name="pair"><link name="base"/>
  <link name="a"><inertial><origin xyz="0 0.1 0"/><mass value="1"/>
    <inertia ixx="{ixx}" iyy="{ixx}" izz="{ixx}" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <link name="b"><inertial><mass value="1"/>
    <inertia ixx="0.2" iyy="0.2" izz="0.2" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="leader" type="revolute"><parent link="base"/><child link="a"/><axis xyz="1 0 0"/>
    <limit lower="-1" upper="1" effort="2" velocity="3"/></joint>
  <joint name="follower" type="continuous"><parent link="base"/><child link="b"/><axis xyz="1 0 0"/>
    <mimic joint="leader" multiplier="-1.5"/></joint>
  <gazebo reference="leader"><springStiffness>3</springStiffness></gazebo>
  <gazebo reference="a"><turnGravityOff>true</turnGravityOff></gazebo>
  <transmission name="gears"><type>SimpleTransmission</type><joint name="leader"/>
    <actuator name="m"><drake:rotor_inertia value="0.1"/><drake:gear_ratio value="2"/></actuator>
  </transmission></robot>"""
AIM = {"targetPosition": 0.11, "targetVelocity": 1, "positionGain": 0.2, "velocityGain": 0.4}
PD_EFFORT = 0.2 * (0.11 - 0.1) + 0.4 * (1 - 0.3)


def load(inertia=0.5, step=1e-3):
    """Body 0, with its leader at 0.1 rad and 0.3 rad/s."""
    p.resetSimulation()
    p.setTimeStep(step)
    with tempfile.NamedTemporaryFile("w", suffix=".urdf") as file:
        file.write(URDF.format(ixx=inertia - 0.01))
        file.flush()
        p.loadURDF(file.name, useFixedBase=True, flags=p.URDF_USE_INERTIA_FROM_FILE)
    p.changeDynamics(0, -1, linearDamping=0, angularDamping=0)
    p.setJointMotorControlArray(0, [0, 1], p.VELOCITY_CONTROL, forces=[0, 0])
    p.resetJointState(0, 0, 0.1, 0.3)


def gain_of_speed(effort=0.0):
    before = p.getJointState(0, 0)[1]
    p.setJointMotorControl2(0, 0, p.TORQUE_CONTROL, force=effort)
    p.stepSimulation()
    return p.getJointState(0, 0)[1] - before


class PositionControl(unittest.TestCase):
    def test_it_sets_a_velocity_whatever_the_inertia(self):
        for inertia, step, effort in product((0.5, 5), (1e-3, 1e-4), (0, 7)):
            load(inertia, step)
            p.setJointMotorControl2(0, 0, p.POSITION_CONTROL, force=1e9, **AIM)
            free = 0.3 + step * effort / inertia
            expected = free + 0.2 * (0.11 - 0.1) / step + 0.4 * (1 - free)
            self.assertAlmostEqual(0.3 + gain_of_speed(effort), expected, 10)

    def test_its_default_force_is_not_the_limit_of_the_file(self):
        load(step=1e-4)
        p.setJointMotorControl2(0, 0, p.POSITION_CONTROL, **AIM)
        self.assertAlmostEqual(gain_of_speed(), 1e5 / 0.5 * 1e-4, 10)


class PdControl(unittest.TestCase):
    def tearDown(self):
        p.setJointMotorControl2(0, 0, p.PD_CONTROL, force=0)

    def test_its_gains_are_in_si_units_and_explicit(self):
        for inertia, step in product((0.5, 5), (1e-3, 1e-4)):
            load(inertia, step)
            p.setJointMotorControl2(0, 0, p.PD_CONTROL, force=100, **AIM)
            self.assertAlmostEqual(gain_of_speed() * inertia / step, PD_EFFORT, 10)

    def test_its_force_does_not_cover_torque_control(self):
        load()
        p.setJointMotorControl2(0, 0, p.PD_CONTROL, force=0.1, **AIM)
        self.assertAlmostEqual(gain_of_speed(5) * 0.5 / 1e-3, 5.1, 10)

    def test_it_drives_the_next_robot_unless_it_is_released(self):
        load()
        p.setJointMotorControl2(0, 0, p.PD_CONTROL, force=100, **AIM)
        load()
        self.assertAlmostEqual(gain_of_speed() * 0.5 / 1e-3, PD_EFFORT, 10)
        p.setJointMotorControl2(0, 0, p.PD_CONTROL, force=0)
        self.assertAlmostEqual(gain_of_speed(), 0, 14)


class Gear(unittest.TestCase):
    def test_it_acts_both_ways_and_keeps_the_offset_that_it_starts_with(self):
        load()
        p.resetJointState(0, 1, 0.7, -1.5 * 0.3)
        gear = p.createConstraint(0, 1, 0, 0, p.JOINT_GEAR, (1, 0, 0), (0, 0, 0), (0, 0, 0))
        p.changeConstraint(gear, gearRatio=1.5, maxForce=1e100)
        for _ in range(100):
            self.assertAlmostEqual(gain_of_speed(1) / 1e-3, 1 / (0.5 + 1.5**2 * 0.2), 10)
        leader, follower = (state[0] for state in p.getJointStates(0, [0, 1]))
        self.assertAlmostEqual(follower + 1.5 * leader, 0.7 + 1.5 * 0.1, 12)


class Importer(unittest.TestCase):
    def test_it_ignores_the_mimic_effort_limit_rotor_spring_and_gravity_switch(self):
        load()
        p.resetJointState(0, 0, 0.5, 0)
        self.assertAlmostEqual(gain_of_speed(10) * 0.5 / 1e-3, 10, 10)
        self.assertEqual(p.getJointState(0, 1)[1], 0)
        p.resetJointState(0, 0, 0, 0)
        p.setGravity(0, 0, -10)
        self.assertAlmostEqual(gain_of_speed() * 0.5 / 1e-3, -1, 10)

    def test_it_keeps_the_stops_and_drops_the_speed_limit(self):
        load()
        speeds = []
        for _ in range(1000):
            gain_of_speed(10)
            speeds.append(p.getJointState(0, 0)[1])
        self.assertGreater(max(speeds), 5)
        self.assertAlmostEqual(p.getJointState(0, 0)[0], 1, 3)


if __name__ == "__main__":
    p.connect(p.DIRECT)
    unittest.main()
