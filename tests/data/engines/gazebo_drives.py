"""How Gazebo takes springs, limits, mimic joints and gains, with none of the harness's code.

tests/gazebo.rs runs it. By hand, run it through .ci/offline.
"""

import tempfile
import unittest
from pathlib import Path

import gz.math  # noqa: F401  Before `gz.sim`, which needs its types.
from gz.sim import Joint, Model, TestFixture, World, world_entity

DART, BULLET = "dartsim", "bullet-featherstone"
STEP = 1e-3
WIDE = 'lower="-100" upper="100" effort="1000" velocity="1000"'
SPRING = """<gazebo reference="joint0"><springStiffness>1e4</springStiffness>
  <springReference>0.5</springReference></gazebo>"""
GRAVITY_OFF = '<gazebo reference="link0"><turnGravityOff>true</turnGravityOff></gazebo>'
MIMIC = '<mimic joint="joint0" multiplier="2"/>'
INERTIA = '<mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>'


def urdf(limit=WIDE, second="", extra="", kind="revolute"):
    """Two wheels, or sliders, of unit inertia. Gravity is along their axes."""
    parts = "".join(
        f"""<link name="link{i}"><inertial>{INERTIA}</inertial></link>
        <joint name="joint{i}" type="{kind}"><parent link="base"/><child link="link{i}"/>
          <axis xyz="0 0 1"/><limit {limit}/>{inner}</joint>"""
        for i, inner in enumerate(("", second))
    )
    return f"""<robot name="robot"><link name="world"/>
      <link name="base"><inertial>{INERTIA}</inertial></link>
      <joint name="anchor" type="fixed"><parent link="world"/><child link="base"/></joint>
      {parts}{extra}</robot>"""


def run(physics, robot, effort=0.0, steps=1, step=""):
    """The joints' positions and velocities, from rest, under an effort on the first.

    `physics` is a plugin's name or its <engine> element, and `step` a <max_step_size>.
    """
    joints = []
    if not physics.startswith("<"):
        physics = f"<engine><filename>gz-physics-{physics}-plugin</filename></engine>"

    def before(_, ecm):
        model = Model(World(world_entity(ecm)).model_by_name(ecm, "robot"))
        joints[:] = [(Joint(model.joint_by_name(ecm, f"joint{i}")), ecm) for i in (0, 1)]
        for joint, _ in joints:
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
        if effort:
            joints[0][0].set_force(ecm, [effort])

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "robot.urdf").write_text(robot)
        Path(folder, "world.sdf").write_text(
            f"""<sdf version="1.11"><world name="bench"><gravity>0 0 -10</gravity>
            <physics name="fast" type="ignored">
              <real_time_factor>0</real_time_factor>{step}</physics>
            <gz:policies><include_server_config_plugins>false</include_server_config_plugins>
            </gz:policies>
            <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics">
              {physics}</plugin>
            <include><uri>{folder}/robot.urdf</uri></include></world></sdf>"""
        )
        fixture = TestFixture(f"{folder}/world.sdf")
        fixture.on_pre_update(before)
        fixture.finalize()
        fixture.server().run(True, steps, False)
    positions = [joint.position(ecm)[0] for joint, ecm in joints]
    return positions, [joint.velocity(ecm)[0] for joint, ecm in joints]


class Drives(unittest.TestCase):
    def test_dartsim_takes_a_spring_implicitly_and_bullet_explicitly(self):
        for physics, speed in ((DART, 5 / (1 + 1e4 * STEP**2)), (BULLET, 5)):
            self.assertAlmostEqual(run(physics, urdf(extra=SPRING))[1][0], speed, 6)

    def test_both_clamp_an_effort_and_not_the_spring(self):
        weak = urdf(WIDE.replace('effort="1000"', 'effort="2"'), extra=SPRING)
        for physics, speed in ((DART, 5.002 / 1.01), (BULLET, 5.002)):
            self.assertAlmostEqual(run(physics, weak, effort=5)[1][0], speed, 5)

    def test_both_stop_at_a_position_limit(self):
        short = urdf(WIDE.replace('upper="100"', 'upper="0.01"'))
        for physics in (DART, BULLET):
            self.assertAlmostEqual(run(physics, short, effort=50, steps=100)[0][0], 0.01, 7)

    def test_only_dartsim_caps_a_speed(self):
        slow = urdf(WIDE.replace('velocity="1000"', 'velocity="2"'))
        for physics, speed in ((DART, 2), (BULLET, 5)):
            self.assertAlmostEqual(run(physics, slow, effort=50, steps=100)[1][0], speed, 5)

    def test_only_bullet_couples_a_mimic_joint(self):
        for physics, speeds in ((DART, [0.005, 0]), (BULLET, [0.001, 0.002])):
            measured = run(physics, urdf(second=MIMIC), effort=5)[1]
            self.assertEqual([round(speed, 8) for speed in measured], speeds)

    def test_only_dartsim_turns_gravity_off(self):
        for physics, speed in ((DART, 0), (BULLET, -0.01)):
            measured = run(physics, urdf(extra=GRAVITY_OFF, kind="prismatic"))[1]
            self.assertEqual([round(speed, 8) for speed in measured], [speed, -0.01])

    def test_dartsim_keeps_gravity_on_for_a_link_with_added_mass(self):
        parts = "".join(
            f"""<link name="link{i}"><gravity>false</gravity><inertial>{added}</inertial></link>
            <joint name="joint{i}" type="prismatic"><parent>world</parent><child>link{i}</child>
              <axis><xyz>0 0 1</xyz></axis></joint>"""
            for i, added in enumerate(("<fluid_added_mass><pp>1</pp></fluid_added_mass>", ""))
        )
        robot = f'<sdf version="1.11"><model name="robot">{parts}</model></sdf>'
        self.assertEqual([round(speed, 8) for speed in run(DART, robot)[1]], [-0.01, 0])

    def test_the_position_controller_differences_the_error_so_a_new_target_kicks(self):
        controller = """<gazebo><plugin filename="gz-sim-joint-position-controller-system"
          name="gz::sim::systems::JointPositionController"><joint_name>joint0</joint_name>
          <p_gain>10</p_gain><i_gain>0</i_gain><d_gain>0.1</d_gain>
          <initial_position>1</initial_position></plugin></gazebo>"""
        torque = run(DART, urdf(extra=controller), steps=2)[1][0] / STEP  # It idles for one.
        self.assertAlmostEqual(torque, 10 + 0.1 / STEP, 9)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
