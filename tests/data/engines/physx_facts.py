"""What docs/engines/physx.md says, measured in SAPIEN alone."""

import unittest

import numpy as np
import sapien
import wheels


def builder_of(path, gravity=0, tgs=True):
    sapien.physx.set_scene_config(gravity=[0, 0, -gravity], enable_tgs=tgs)
    return builder_as_configured(path)


def builder_as_configured(path):
    scene = sapien.Scene([sapien.physx.PhysxCpuSystem()])
    scene.set_timestep(1e-3)
    return scene.create_urdf_loader().load_file_as_articulation_builder(path)


class Wheels:
    def __init__(self, builder, smooth=True):
        self.scene, self.robot = builder.scene, builder.build()
        self.joint, self.link = self.robot.active_joints[0], self.robot.links[1]
        for joint in self.robot.active_joints if smooth else ():
            joint.friction = joint.child_link.linear_damping = joint.child_link.angular_damping = 0

    def run(self, steps=1, position=0.0, speed=0.0, effort=0.0):
        """The first wheel's speed at the end."""
        self.robot.set_qpos([position, 0])
        self.robot.set_qvel([speed, 0])
        for _ in range(steps):
            self.robot.set_qf([effort, 0])
            self.scene.step()
        return float(self.robot.qvel[0])

    def acceleration(self, speed=0.0, **inputs):
        return (self.run(speed=speed, **inputs) - speed) / self.scene.timestep


class Facts(unittest.TestCase):
    def test_friction_is_a_share_of_the_load_and_a_tenth_more_under_tgs(self):
        for tgs, share in ((False, 0.05), (True, 0.055)):
            for effort in (5, 20):
                free = (effort - 0.981) / 0.5
                load = abs(9.81 + 0.1 * free) + 0.49 * free
                robot = Wheels(builder_of(wheels.urdf(), 9.81, tgs), smooth=False)
                friction = 0.5 * (free - robot.acceleration(effort=effort))
                self.assertAlmostEqual(friction / load, share, 4)

    def test_the_files_friction_is_ignored(self):
        robot = Wheels(
            builder_of(wheels.urdf('<dynamics damping="0" friction="3"/>')), smooth=False
        )
        self.assertAlmostEqual(robot.joint.friction, 0.05)
        self.assertGreater(robot.acceleration(effort=1), 1.8)

    def test_dynamics_without_damping_are_refused(self):
        self.assertRaises(TypeError, builder_of(wheels.urdf('<dynamics friction="3"/>')).build)

    def test_links_are_damped(self):
        robot = Wheels(builder_of(wheels.urdf()), smooth=False)
        robot.joint.friction = 0
        self.assertAlmostEqual(robot.acceleration(speed=1), -0.05, 3)

    def test_a_continuous_joint_wraps_by_two_turns(self):
        robot = Wheels(builder_of(wheels.urdf()))
        robot.run(100, position=6.2, speed=2)
        self.assertAlmostEqual(robot.robot.qpos[0], 6.4 - 4 * np.pi, 3)

    def test_a_sibling_follows_by_the_inverse_of_its_multiplier(self):
        robot = Wheels(builder_of(wheels.urdf(b='<mimic joint="a" multiplier="2"/>')))
        robot.run(500, effort=1)
        self.assertAlmostEqual(robot.robot.qpos[1] / robot.robot.qpos[0], 0.5, 2)

    def test_a_tendon_damps_exactly_under_pgs_and_a_tenth_too_much_under_tgs(self):
        for tgs, factor in ((False, 1), (True, 1.1)):
            builder = builder_of(wheels.urdf(), tgs=tgs)
            entities = builder.build_entities()
            base, wheel, _ = (entity.components[0] for entity in entities)
            base.articulation.create_fixed_tendon([base, wheel], [0, 1], [0, 1], damping=0.5)
            wheel.joint.friction = wheel.linear_damping = wheel.angular_damping = 0
            for entity in entities:
                builder.scene.add_entity(entity)
            base.articulation.set_qvel([1, 0])
            builder.scene.step()
            self.assertAlmostEqual((1 - base.articulation.qvel[0]) / 1e-3, factor, 2)


if __name__ == "__main__":
    unittest.main()
