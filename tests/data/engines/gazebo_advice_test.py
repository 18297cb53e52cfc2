"""Plants each fault in Gazebo alone, and follows the advice.

tests/advice.rs runs it. By hand, run it through .ci/offline.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import printed
from gazebo_drives import BULLET, DART, GRAVITY_OFF, MIMIC, SPRING, WIDE, run, urdf

from gazebo_advice import general


def speeds(*arguments, **keywords):
    return [round(speed, 6) for speed in run(*arguments, **keywords)[1]]


class Gazebo(printed.Advice):
    @staticmethod
    def steps(text):
        """The harness's own flags are tried in tests/gazebo.rs."""
        return [code for code in printed.quoted(text) if not code.startswith("--")]

    def without(self, cause, robot):
        [tag] = self.take(cause)
        return re.sub(f"{tag}.*?{tag.replace('<', '</')}", "", robot)

    def with_limit(self, cause, name):
        """A robot with that limit at 2, and the same as the advice has it."""
        tight = urdf(WIDE.replace(f'{name}="1000"', f'{name}="2"'))
        return tight, tight.replace(f'{name}="2"', self.take(cause)[0])


class Dartsim(Gazebo):
    advice = general(DART)
    del advice["state"]  # gazebo_facts.py reads a slow link and its sensor.

    def prints_the_conversion(self, cause):
        [command] = self.take(cause)
        environment = {**os.environ, "PATH": f"{sys.prefix}/bin:{os.environ['PATH']}"}
        environment["GZ_CONFIG_PATH"] = f"{sys.prefix}/share/gz"
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "robot.urdf").write_text(urdf())
            sdf = subprocess.check_output(command.split(), cwd=folder, env=environment, text=True)
        self.assertRegex(sdf, "(?s)<joint name='joint0'.*<axis>.*<link name='link0'>.*<inertia>")

    def test_inertia(self):
        self.prints_the_conversion("inertia")

    def test_kinematics(self):
        self.prints_the_conversion("kinematics")

    def test_unexplained(self):
        self.prints_the_conversion("unexplained")

    def test_armature(self):
        self.assertEqual(speeds(DART, urdf().replace('izz="1"', 'izz="1.25"'), 5), [0.004, 0])

    def test_spring(self):
        self.assertGreater(speeds(DART, urdf(extra=SPRING))[0], 1)
        self.assertEqual(speeds(DART, self.without("spring", urdf(extra=SPRING))), [0, 0])

    def test_gravity(self):
        robot = urdf(extra=GRAVITY_OFF, kind="prismatic")
        self.assertEqual(speeds(DART, robot), [0, -0.01])
        self.assertEqual(speeds(DART, self.without("gravity", robot)), [-0.01, -0.01])

    def test_effort(self):
        robots = self.with_limit("effort", "effort")
        self.assertEqual([speeds(DART, robot, 5)[0] for robot in robots], [0.002, 0.005])

    def test_speed_cap(self):
        robots = self.with_limit("speed-cap", "velocity")
        self.assertEqual([speeds(DART, robot, 500, 10)[0] for robot in robots], [2, 5])

    def test_timestep(self):
        step = self.take("timestep")[0].replace("STEP", "0.0001")
        coarse, fine = run(DART, urdf(), 2, 10), run(DART, urdf(), 2, 100, step)
        self.assertAlmostEqual((coarse[0][0] - 1e-4) / (fine[0][0] - 1e-4), 10, 6)

    def test_solver(self):
        """It should slide at (effort - friction) / damping, and at 1 ms has twice its friction."""
        rough = urdf().replace("<axis", '<dynamics damping="1000" friction="3"/><axis')
        step = self.take("solver")[0].replace("STEP", "0.00001")
        coarse, fine = run(DART, rough, 10, 30), run(DART, rough, 10, 1500, step)
        frictions = [round(10 - 1000 * velocities[0], 2) for _, velocities in (coarse, fine)]
        self.assertEqual(frictions, [6, 3.03])

    def test_coupling(self):
        plugins = DART, *self.take("coupling")
        self.assertEqual([speeds(it, urdf(second=MIMIC), 5)[1] for it in plugins], [0, 0.002])


class Bullet(Gazebo):
    """Only what differs."""

    advice = dict(general(BULLET).items() - general(DART).items())  # noqa: RUF012

    def in_both(self, cause, *arguments):
        return [speeds(plugin, *arguments) for plugin in (BULLET, *self.take(cause))]

    def test_gravity(self):
        measured = self.in_both("gravity", urdf(extra=GRAVITY_OFF, kind="prismatic"))
        self.assertEqual(measured, [[-0.01, -0.01], [0, -0.01]])

    def test_friction(self):
        rough = urdf().replace("<axis", '<dynamics friction="3"/><axis')
        self.assertEqual(self.in_both("friction", rough, 5), [[0.005, 0], [0.002, 0]])

    def test_speed_cap(self):
        self.assertEqual(self.in_both("speed-cap", urdf(), 1000, 150), [[100, 0], [150, 0]])


if __name__ == "__main__":
    unittest.main(warnings="ignore")
