"""What the Gazebo adapter works around, each shown in Gazebo itself. tests/gazebo.rs runs it."""

import os
import tempfile
import unittest
from contextlib import suppress
from pathlib import Path

NETWORK_AT_START = Path("/proc/self/ns/net").readlink()

# ruff: noqa: E402, I001
import gazebo_adapter  # First, as it sets up the privacy.
import gazebo_sdf
from gazebo_server import Server
from gz.math import Pose3d, Vector3d
from harness_adapter import Base, Body, Input, Joint, JointFeatures, Mechanism, Options, State, Urdf

ZERO, UNTURNED, DOWN = (0, 0, 0), (1, 0, 0, 0), (0, 0, -1)
BODY = Body("body", 2, (0.1, 0.2, 0), ((1, 0, 0), (0, 2, 0), (0, 0, 2.5)), (1, 2, 2.5), UNTURNED)
HINGE = Joint("hinge", "revolute", 0, (0, 0, 0.3), UNTURNED, (0.6, 0.8, 0), 0.1, 0)
AT_REST = State(Base(ZERO, UNTURNED, ZERO, ZERO), (), ())
NO_INPUT = Input((), ZERO, ZERO)


def load(physics="dartsim", joints=(), body=BODY):
    model = Mechanism("robot", True, [body] * (len(joints) + 1), list(joints), Urdf("", "", {}))
    model.features = frozenset()
    model.joint_features = [JointFeatures()] * len(joints)
    model.gravity_compensation = [0] * len(model.bodies)
    return gazebo_adapter.Gazebo(Options(False, {"physics": [physics]}), model)


def bare_server(timestep, gravity=DOWN, physics="dartsim"):
    """A free body at rest, with the step written as a user would write it."""
    robot = load(physics)._robot
    text = gazebo_sdf.world_text(robot, physics, gravity, 0).replace("5e-10", str(timestep))
    with tempfile.NamedTemporaryFile("w", suffix=".sdf") as file:
        file.write(text)
        file.flush()
        server = Server(Path(file.name), robot, uses_inertial_frame=False)
    server.reset(AT_REST)
    return server


def step_taken(server):
    return -server.step(NO_INPUT)[9]


def sockets():
    links = []
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):
            links.append(str(descriptor.readlink()))
    return {link for link in links if link.startswith("socket:")}


gazebo_adapter.describe(Options(False, {}))
SOCKETS_AFTER_DESCRIBING = sockets()


class Facts(unittest.TestCase):
    def test_the_transport_starts_with_a_server_and_in_a_network_of_its_own(self):
        self.assertEqual(SOCKETS_AFTER_DESCRIBING, set())
        bare_server(1e-3)
        self.assertNotEqual(sockets(), set())
        self.assertNotEqual(Path("/proc/self/ns/net").readlink(), NETWORK_AT_START)
        self.assertTrue(os.environ["GZ_PARTITION"].startswith("harness-"))

    def test_a_step_is_rounded_down_to_nanoseconds(self):
        self.assertAlmostEqual(step_taken(bare_server(2.9e-9)), 2e-9, delta=1e-20)

    def test_the_adapter_gets_each_whole_step(self):
        simulation = load()
        for nanoseconds in (1, 15, 30, 100, 998_999, 1_001_001):
            simulation.reset(DOWN, nanoseconds / 1e9, AT_REST)
            self.assertAlmostEqual(step_taken(simulation._server) * 1e9 / nanoseconds, 1, 12)

    def test_dartsim_takes_a_step_near_1_ms_for_1_ms(self):
        self.assertAlmostEqual(step_taken(bare_server(1.0009e-3)), 1e-3, delta=1e-15)

    def test_dartsim_changes_a_velocity_in_a_turn_under_1e_3(self):
        def change(orientation, turn):
            spin = (turn / 1e-3, 0, 0)
            centered = BODY._replace(center_of_mass=ZERO)
            simulation = load(body=centered)
            simulation.reset(ZERO, 1e-3, State(Base(ZERO, orientation, (0, 1, 0), spin), (), ()))
            row = simulation._server.step(NO_INPUT)
            return max(abs(row[8] - 1), abs(row[9]))

        turned, small = (0.6, 0, 0.8, 0), 0.99e-3
        self.assertAlmostEqual(change(turned, small) / (small**4 / 8), 1, delta=0.02)
        self.assertAlmostEqual(change(UNTURNED, small) / (small**3 / 6), 1, delta=0.02)
        self.assertLess(change(turned, 1.01e-3), 1e-15)

    def test_a_slow_links_state_is_stale_and_its_sensors_is_not(self):
        for physics in gazebo_adapter.PHYSICS:
            server = bare_server(1e-6, DOWN, physics)
            server._base.enable_velocity_checks(server._ecm, True)
            rows = [server.step(NO_INPUT) for _ in range(10)]
            self.assertAlmostEqual(rows[-1][9], -1e-5, delta=1e-11)
            self.assertEqual(server._base.world_linear_velocity(server._ecm).z(), 0)

    def test_a_pose_command_acts_twice(self):
        server = bare_server(1e-3, ZERO)
        server._iterate(2)  # Past the reset's own command.
        server._model.set_world_pose_cmd(server._ecm, Pose3d(5, 0, 0, 0, 0, 0))
        server._base.set_linear_velocity(server._ecm, Vector3d(1, 0, 0))
        positions = [round(server.step(NO_INPUT)[0], 9) for _ in range(3)]
        self.assertEqual(positions, [5.001, 5.001, 5.002])

    def test_bullet_featherstone_gives_the_velocity_of_the_centre_of_mass(self):
        twist = Input((), ZERO, (0, 0, 2500))
        for physics, speed in (("dartsim", 0.2), ("bullet-featherstone", 0)):
            row = bare_server(1e-3, ZERO, physics).step(twist)
            self.assertAlmostEqual(row[12], 1, 6)
            self.assertAlmostEqual(row[7], speed, 6)

    def test_bullet_featherstone_takes_a_world_torque_in_the_bodys_axes(self):
        server = bare_server(1e-3, ZERO, "bullet-featherstone")
        x_to_y = (0.5, 0.5, 0.5, 0.5)
        server.reset(State(Base(ZERO, x_to_y, ZERO, ZERO), (), ()))
        row = server.step(Input((), ZERO, (1000, 0, 0)))
        self.assertEqual([round(spin, 5) for spin in row[10:]], [0, 1, 0])

    def test_a_reset_gives_the_bits_of_a_fresh_load_even_after_an_overflow(self):
        start = State(Base((1, 2, 3), (0.1, 0.7, 0.1, 0.7), (1, 0, 2), (3, 1, 2)), (0.4,), (1,))

        def run(simulation, effort=0.5, count=20):
            simulation.reset(DOWN, 1e-3, start)
            rows = simulation.step(Input((effort,), (1, 2, 3), (3, 2, 1)), count)
            return [float(value).hex() for row in rows for value in row]

        for physics in gazebo_adapter.PHYSICS:
            simulation = load(physics, [HINGE])
            fresh = run(simulation)
            for effort, count in ((7, 50), (0, 1), (0, 0), (1e200, 5)):
                run(simulation, effort, count)
                self.assertEqual(run(simulation), fresh, (physics, effort))

    def test_dartsim_stops_a_model_that_overflows_and_runs_on(self):
        row = bare_server(1e-3).step(Input((), ZERO, (1e200, 1e200, 0)))
        self.assertEqual(row[7:], [0] * 6)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
