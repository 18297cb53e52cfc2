"""What docs/engines/genesis.md says, measured in Genesis alone."""

import logging
import unittest

import genesis as gs
import wheels

gs.init(backend=gs.cpu, precision="64", logging_level=logging.WARNING)
LIMITED = '<limit lower="-9" upper="9" effort="2" velocity="9"/>'


class Wheels:
    def __init__(self, morph, rigid_options=None):
        rigid_options = rigid_options or gs.options.RigidOptions()
        rigid_options.enable_collision = rigid_options.enable_joint_limit = False
        timing = gs.options.SimOptions(dt=1e-3, gravity=(0, 0, 0))
        self.scene = gs.Scene(sim_options=timing, rigid_options=rigid_options, show_viewer=False)
        self.robot = self.scene.add_entity(morph)
        self.scene.build()
        self.joint, self.dof = self.robot.get_joint("a"), 0

    def run(self, steps=1, position=0.0, speed=0.0, effort=0.0):
        """The first wheel's speed at the end. Without an effort, its servo aims at 0."""
        self.robot.set_qpos([position, 0])
        self.robot.set_dofs_velocity([speed, 0])
        if effort is None:
            self.robot.control_dofs_position([0, 0])
        else:
            self.robot.control_dofs_force([effort, 0])
        for _ in range(steps):
            self.scene.step()
        return float(self.robot.get_dofs_velocity()[0])

    def acceleration(self, speed=0.0, **inputs):
        return (self.run(speed=speed, **inputs) - speed) / 1e-3


def without_rotors(path):
    return gs.morphs.URDF(file=path, fixed=True, default_armature=None)


class Facts(unittest.TestCase):
    def test_every_joint_gets_a_rotor_and_efforts_are_clamped(self):
        robot = Wheels(gs.morphs.URDF(file=wheels.urdf(LIMITED, LIMITED, "revolute"), fixed=True))
        self.assertAlmostEqual(robot.acceleration(effort=1), 1 / (0.5 + 0.1))
        self.assertAlmostEqual(robot.acceleration(effort=5), 2 / (0.5 + 0.1))

    def test_the_hardest_coupling_still_gives(self):
        robot = Wheels(without_rotors(wheels.urdf(b='<mimic joint="a" multiplier="1"/>')))
        robot.robot.equalities[0].set_sol_params([0.005, 1, 1, 1, 0.001, 0.5, 2])
        robot.run(effort=1)
        leader, follower = robot.robot.get_dofs_velocity().tolist()
        self.assertAlmostEqual((leader - follower) / 2e-3, 1e-4, 5)


if __name__ == "__main__":
    unittest.main()
