"""What docs/engines/pybullet.md says of MJCF and SDF, shown in PyBullet alone."""

import subprocess
import sys
import unittest
from pathlib import Path

import pybullet as p

HINGE = '<joint name="j" type="hinge" axis="0 1 0" {}/>'
INERTIAL = '<inertial pos="0 0 0" mass="2" diaginertia="1 1 1"/>'
SDF_INERTIAL = (
    "<inertial><mass>1</mass><inertia><ixx>1</ixx><iyy>1</iyy><izz>1</izz></inertia></inertial>"
)


def mjcf(joint, root="", more=""):
    p.resetSimulation()
    bodies = f'<body name="a">{root}{INERTIAL}<body name="b">{joint}{INERTIAL}</body></body>'
    Path("r.xml").write_text(f"<mujoco>{more}<worldbody>{bodies}</worldbody></mujoco>")
    return p.loadMJCF("r.xml")[-1]


def moving(body):
    joints = (p.getJointInfo(body, index) for index in range(p.getNumJoints(body)))
    return [joint for joint in joints if joint[2] != p.JOINT_FIXED]


def write_sdf(members):
    Path("r.sdf").write_text(f'<sdf version="1.7"><model name="m">{members}</model></sdf>')
    return "r.sdf"


class Mjcf(unittest.TestCase):
    def test_a_joint_must_spell_out_its_type_and_axis(self):
        self.assertEqual(len(moving(mjcf(HINGE.format("")))), 1)
        self.assertEqual(moving(mjcf('<joint name="j" axis="0 1 0"/>')), [])
        default = '<default><joint axis="0 1 0"/></default>'
        (joint,) = moving(mjcf('<joint name="j" type="hinge"/>', more=default))
        self.assertEqual(joint[13], (1, 0, 0))

    def test_damping_friction_and_inertia_are_lost(self):
        body = mjcf(HINGE.format('damping="1" frictionloss="1"'))
        self.assertEqual(moving(body)[0][6:8], (0, 0))
        mass, _, moments = p.getDynamicsInfo(body, p.getNumJoints(body) - 1)[:3]
        self.assertEqual(mass, 2)
        self.assertLess(max(moments), 1e-3)

    def test_a_root_without_a_joint_falls(self):
        ball = '<geom type="sphere" size="0.1"/>'
        body = mjcf(HINGE.format("") + ball, root=ball)
        p.setGravity(0, 0, -10)
        p.stepSimulation()
        self.assertLess(p.getBaseVelocity(body)[0][2], 0)


class Sdf(unittest.TestCase):
    def test_what_it_refuses(self):
        link = f'<link name="a">{SDF_INERTIAL}</link>'
        self.assertEqual(len(p.loadSDF(write_sdf(link))), 1)
        for members in (
            link + '<joint name="j" type="revolute"><parent>world</parent><child>a</child></joint>',
            '<link name="a"><inertial><mass>1</mass></inertial></link>',
            '<link name="a"><inertial auto="true"/></link>',
        ):
            self.assertRaises(p.error, p.loadSDF, write_sdf(members))

    def test_an_empty_pose_ends_the_process(self):
        path = write_sdf(f'<link name="a"><pose/>{SDF_INERTIAL}</link>')
        program = f"import pybullet as p; p.connect(p.DIRECT); p.loadSDF('{path}')"
        ended = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
        self.assertLess(ended.returncode, 0)


p.connect(p.DIRECT)
p.setPhysicsEngineParameter(enableFileCaching=0)
unittest.main()
