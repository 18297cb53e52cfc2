"""What docs/engines/drake.md says of MJCF and SDF, shown in Drake alone."""

import math
import unittest

import numpy as np
from pydrake.multibody.parsing import Parser
from pydrake.multibody.plant import MultibodyPlant

INERTIAL = '<inertial pos="0.1 0 0" mass="1" diaginertia="1 1 1"/>'


def plant_of(text, ending, step=0):
    plant = MultibodyPlant(step)
    Parser(plant).AddModelsFromString(text, ending)
    plant.Finalize()
    return plant


def mjcf(joint="", body="", more="", step=0):
    other = f'<body><joint name="k"/>{INERTIAL}</body>'
    bodies = f'<body {body}><joint name="j" {joint}/>{INERTIAL}</body>{other}'
    return plant_of(
        f'<mujoco model="m">{more}<worldbody>{bodies}</worldbody></mujoco>', "xml", step
    )


def sdf(axis="", link="", joint="", step=0):
    members = "".join(
        f"""<link name="{name}_link">{link}<inertial><pose>0.1 0 0 0 0 0</pose></inertial></link>
        <joint name="{name}" type="revolute"><parent>world</parent><child>{name}_link</child>
        <axis><xyz>0 1 0</xyz>{inner}</axis>{beside}</joint>"""
        for name, inner, beside in (("j", axis, joint), ("k", "", ""))
    )
    return plant_of(f'<sdf version="1.11"><model name="m">{members}</model></sdf>', "sdf", step)


def accelerations(plant):
    context = plant.CreateDefaultContext()
    plant.SetPositionsAndVelocities(context, [0.3] * 4)
    plant.get_actuation_input_port().FixValue(context, np.zeros(plant.num_actuated_dofs()))
    return list(plant.get_generalized_acceleration_output_port().Eval(context))


def actuator(text, joint=""):
    plant = mjcf(joint, more=f"<actuator>{text}</actuator>", step=1e-3)
    return [plant.get_joint_actuator(index) for index in plant.GetJointActuatorIndices()], plant


class Mjcf(unittest.TestCase):
    def test_a_class_without_the_element_ends_its_inheritance(self):
        for between, damping in (("", 0), ("<joint/>", 2)):
            inner = '<default class="c"><joint armature="0"/></default>'
            classes = f'<joint damping="2"/><default class="b">{between}{inner}</default>'
            plant = mjcf(
                'class="c"', more=f'<default><default class="a">{classes}</default></default>'
            )
            self.assertEqual(plant.GetJointByName("j").default_damping(), damping)

    def test_what_it_ignores(self):
        level = 'axis="0 1 0"'
        plain = accelerations(mjcf(level))
        self.assertNotEqual(accelerations(mjcf(f'{level} damping="1"')), plain)
        for ignored in ('frictionloss="1"', 'stiffness="1"', 'armature="1"'):
            self.assertEqual(accelerations(mjcf(f"{level} {ignored}")), plain)
        self.assertEqual(accelerations(mjcf(level, 'gravcomp="1"')), plain)
        tied = mjcf(more='<equality><joint joint1="j" joint2="k"/></equality>', step=1e-3)
        self.assertEqual(tied.num_constraints(), 0)
        self.assertEqual(actuator('<general joint="j"/>')[0], [])

    def test_a_servo_loses_its_kv_and_its_gear(self):
        (servo,), _plant = actuator('<position joint="j" kp="5" kv="1" gear="2"/>')
        self.assertEqual((servo.get_controller_gains().p, servo.get_controller_gains().d), (5, 0))

    def test_the_control_range_is_the_effort_limit(self):
        for text, limit in (
            ('<motor joint="j" gear="200" ctrlrange="-1 1"/>', 1),
            ('<position joint="j" ctrlrange="-1.5 1.5" forcerange="-9 9"/>', 1.5),
            ('<motor joint="j"/>', math.inf),
        ):
            (made,), _plant = actuator(text)
            self.assertEqual(made.effort_limit(), limit)


class Sdf(unittest.TestCase):
    def test_what_it_ignores(self):
        plain = accelerations(sdf())
        spring = "<dynamics><spring_stiffness>1</spring_stiffness></dynamics>"
        self.assertNotEqual(accelerations(sdf(spring)), plain)
        self.assertEqual(accelerations(sdf("<dynamics><friction>1</friction></dynamics>")), plain)
        self.assertEqual(accelerations(sdf(link="<gravity>false</gravity>")), plain)

    def test_only_its_own_mimic_couples(self):
        values = "<multiplier>1</multiplier><offset>0</offset><reference>0</reference>"
        self.assertEqual(sdf(f'<mimic joint="k">{values}</mimic>', step=1e-3).num_constraints(), 0)
        own = '<drake:mimic joint="k" multiplier="1" offset="0"/>'
        self.assertEqual(sdf(joint=own, step=1e-3).num_constraints(), 1)

    def test_a_quaternion_that_is_not_of_length_1_misplaces_a_link(self):
        for part, place in ((math.sqrt(0.5), (1, 0, 0)), (2, (0.125, 0.875, 0))):
            pose = f'<pose rotation_format="quat_xyzw">1 0 0 0 0 {part} {part}</pose>'
            ends = "<parent>world</parent><child>a</child><pose>0 1 0 0 0 0</pose>"
            members = f'<link name="a">{pose}</link><joint name="j" type="fixed">{ends}</joint>'
            plant = plant_of(f'<sdf version="1.9"><model name="m">{members}</model></sdf>', "sdf")
            found = plant.GetBodyByName("a").EvalPoseInWorld(plant.CreateDefaultContext())
            np.testing.assert_allclose(found.translation(), place, atol=1e-12)


unittest.main()
