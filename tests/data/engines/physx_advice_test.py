"""Plants each fault in SAPIEN alone, and follows the advice. tests/advice.rs runs it."""

import unittest

import printed
import sapien
import wheels
from physx_facts import Wheels, builder_as_configured, builder_of

from physx_advice import ADVICE


class Physx(printed.Advice):
    advice = ADVICE

    def cures(self, cause, robot, error, within=1e-3, **names):
        self.assertGreater(abs(error()), 10 * within)
        self.follow(cause, **vars(robot), **names)
        self.assertLess(abs(error()), within)

    def test_friction(self):
        robot = Wheels(builder_of(wheels.urdf()))
        robot.joint.friction = 0.05
        self.cures("friction", robot, lambda: robot.acceleration(effort=4) - 2, friction=3)
        self.assertLess(abs(robot.run(100, effort=2)), 1e-6)

    def test_damping(self):
        robot = Wheels(builder_of(wheels.urdf()), smooth=False)
        robot.joint.friction = 0
        gains = {"kp": 0, "kd": 0.1, "damping": 0.15}
        self.cures("damping", robot, lambda: robot.acceleration(speed=1) + 0.5, **gains)

    def test_inertia(self):
        robot = Wheels(builder_of(wheels.urdf()))
        values = {"mass": 2, "principal_moments": [0.98] * 3}
        self.cures("inertia", robot, lambda: robot.acceleration(effort=1) - 1, **values)

    def test_speed_cap(self):
        robot = Wheels(builder_of(wheels.urdf()))
        self.cures("speed-cap", robot, lambda: robot.run(speed=200) - 200, 0.01, speed_limit=300)

    def test_armature(self):
        robot = Wheels(builder_of(wheels.urdf()))
        rotor = {"rotor_inertia": 0.005, "gear_ratio": 10}
        self.cures("armature", robot, lambda: robot.acceleration(effort=1) - 1, **rotor)

    def test_servo(self):
        robot = Wheels(builder_of(wheels.urdf(), tgs=False))
        robot.joint.set_drive_properties(1, 0, mode="acceleration")
        self.cures("servo", robot, lambda: robot.acceleration(position=1) + 2, kp=1, kd=0)

    def test_gravity(self):
        self.assertEqual(Wheels(builder_of(wheels.urdf())).acceleration(), 0)
        self.follow("gravity", sapien=sapien, gravity=[0, 0, -5])
        self.assertAlmostEqual(Wheels(builder_as_configured(wheels.urdf())).acceleration(), -1, 3)

    def test_state(self):
        builder = builder_of(wheels.urdf())
        self.follow("state", link_builder=builder.link_builders[1])
        robot = Wheels(builder)
        robot.run(100, position=6.2, speed=2)
        self.assertAlmostEqual(robot.robot.qpos[0], 6.4, 3)

    def test_timestep(self):
        robot = Wheels(builder_of(wheels.urdf()))
        self.cures("timestep", robot, lambda: robot.run(effort=1) - 2e-4, 1e-7, step=1e-4)


if __name__ == "__main__":
    unittest.main()
