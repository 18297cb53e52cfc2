"""Plants each fault in Genesis alone, and follows the advice. tests/advice.rs runs it."""

import unittest

import genesis as gs
import numpy as np
import printed
import wheels
from genesis_facts import LIMITED, Wheels, without_rotors

from genesis_advice import ADVICE


class Genesis(printed.Advice):
    advice = ADVICE

    def cures(self, cause, robot, error, within=2e-3, part=slice(None), **names):
        self.assertGreater(abs(error()), 100 * within)
        self.follow(cause, part, np=np, **vars(robot), **names)
        self.assertLess(abs(error()), within)

    def test_armature(self):
        morph = self.follow("armature", gs=gs, path=wheels.urdf(), fixed=True)["morph"]
        self.assertAlmostEqual(Wheels(morph).acceleration(effort=1), 2)

    def test_effort(self):
        robot = Wheels(without_rotors(wheels.urdf(LIMITED, LIMITED, "revolute")))
        self.cures("effort", robot, lambda: robot.acceleration(effort=5) - 10)

    def test_friction(self):
        path = wheels.urdf('<dynamics friction="3"/>')
        robot = Wheels(without_rotors(path))
        self.cures("friction", robot, lambda: robot.run(100, effort=2), 1e-6, slice(1))
        options = self.follow("friction", slice(1, 2), gs=gs)["rigid_options"]
        robot = Wheels(without_rotors(path), options)
        self.follow("friction", slice(1), **vars(robot))
        self.assertLess(abs(robot.run(100, effort=2)), 1e-10)

    def test_coupling(self):
        robot = Wheels(without_rotors(wheels.urdf(b='<mimic joint="a" multiplier="2"/>')))

        def gap():
            robot.run(200, effort=1)
            return robot.robot.get_qpos().numpy() @ (2, -1)

        self.cures("coupling", robot, gap, 1e-7, equality=robot.robot.equalities[0])

    def test_damping(self):
        robot = Wheels(without_rotors(wheels.urdf()))
        self.cures("damping", robot, lambda: robot.acceleration(speed=1) + 0.5, damping=0.25)

    def test_spring(self):
        robot = Wheels(without_rotors(wheels.urdf()))
        self.cures("spring", robot, lambda: robot.acceleration(position=1) + 2, stiffness=1)

    def test_servo(self):
        robot = Wheels(without_rotors(wheels.urdf()))

        def error():
            return robot.acceleration(position=1, speed=1, effort=None) + 2.5

        self.cures("servo", robot, error, kp=1, kd=0.25)

    def test_gravity(self):
        robot = Wheels(without_rotors(wheels.urdf()))
        self.cures("gravity", robot, lambda: robot.acceleration() + 1, gravity=(0, 0, -5))


if __name__ == "__main__":
    unittest.main()
