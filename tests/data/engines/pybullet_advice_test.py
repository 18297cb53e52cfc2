"""Plants each fault in PyBullet alone, and follows the advice. tests/advice.rs runs it."""

import tempfile
import unittest
from pathlib import Path

import printed
import pybullet as p

from harness_engines.pybullet_advice import ADVICE
from pybullet_stock_advice import REFUSED_INERTIA

STEP = 1e-3
FOLDER = tempfile.TemporaryDirectory()
PATH = Path(FOLDER.name, "robot.urdf")


def inertial(ixx=0.49, iyy=0.49):
    return f"""<inertial><origin xyz="0 0.1 0"/><mass value="1"/>
      <inertia ixx="{ixx}" iyy="{iyy}" izz="{iyy}" ixy="0" ixz="0" iyz="0"/></inertial>"""


def load(link=None, dynamics="", parents=("base", "base"), flags=0, step=STEP, fixed=True):
    """Body 0: wheels of 0.5 kg·m² about their hinges, released and without damping."""
    wheels = "".join(
        f"""<link name="w{i}">{link or inertial()}</link><joint name="j{i}" type="continuous">
        <parent link="{parent}"/><child link="w{i}"/><axis xyz="1 0 0"/>{dynamics}</joint>"""
        for i, parent in enumerate(parents)
    )
    PATH.write_text(f'<robot name="r"><link name="base">{inertial()}</link>{wheels}</robot>')
    p.resetSimulation()
    p.setTimeStep(step)
    p.setPhysicsEngineParameter(
        enableFileCaching=0, numSolverIterations=50, solverResidualThreshold=1e-7
    )
    p.loadURDF(str(PATH), useFixedBase=fixed, flags=flags | p.URDF_USE_INERTIA_FROM_FILE)
    release(0)


def release(body):
    joints = range(p.getNumJoints(body))
    p.changeDynamics(body, -1, linearDamping=0, angularDamping=0)
    p.setJointMotorControlArray(body, joints, p.VELOCITY_CONTROL, forces=[0] * len(joints))


def acceleration(effort=0.0, speed=0.0):
    for joint in range(p.getNumJoints(0)):
        p.resetJointState(0, joint, 0, 0 if joint else speed)
    p.setJointMotorControl2(0, 0, p.TORQUE_CONTROL, force=effort)
    p.stepSimulation()
    return (p.getJointState(0, 0)[1] - speed) / STEP


class PyBullet(printed.Advice):
    advice = dict(ADVICE, refused_inertia=REFUSED_INERTIA)  # noqa: RUF012

    def cures(self, cause, error, within=1e-9, **names):
        self.assertGreater(abs(error()), 100 * within)
        self.follow(cause, p=p, body=0, joint=0, **names)
        self.assertLess(abs(error()), within)

    def test_damping(self):
        load()
        p.changeDynamics(0, -1, linearDamping=0.04, angularDamping=0.04)
        self.cures("damping", lambda: acceleration(speed=1))

    def test_inertia(self):
        load()
        self.assertLess(max(p.getDynamicsInfo(p.loadURDF(str(PATH)), 0)[2]), 1e-6)
        body = self.follow("inertia", p=p, path=str(PATH))["body"]
        self.assertEqual(p.getDynamicsInfo(body, 0)[2], (0.49,) * 3)

    def test_refused_inertia(self):
        load(inertial(iyy=0.1))
        moments = (0.49, 0.1, 0.1)
        self.cures(
            "refused_inertia", lambda: acceleration(1) - 2, link=0, principal_moments=moments
        )

    def test_friction(self):
        load(step=1 / 240)
        self.cures("friction", lambda: acceleration(speed=1) + 6, step=STEP, friction=3)

    def test_friction_is_too_strong_if_the_step_is_set_afterwards(self):
        load(step=1 / 240)
        self.follow("friction", slice(1, None), p=p, body=0, joint=0, friction=3)
        p.setTimeStep(STEP)
        self.assertAlmostEqual(acceleration(speed=1) / -6, 1 / 240 / STEP, 9)

    def test_speed_cap(self):
        load()
        self.cures("speed-cap", lambda: acceleration(speed=150))

    def test_servo(self):
        load()
        p.setJointMotorControl2(0, 0, p.POSITION_CONTROL, 0.2, positionGain=60, velocityGain=4)
        gains = {"target": 0.2, "kp": 60, "kd": 4, "effort_limit": 100}
        self.cures("servo", lambda: acceleration(speed=1) - (60 * 0.2 - 4) / 0.5, **gains)
        p.setJointMotorControl2(0, 0, p.PD_CONTROL, force=0)

    def test_coupling(self):
        load()
        self.cures("coupling", lambda: acceleration(5) - 2, follower=1, leader=0, multiplier=2)
        self.assertAlmostEqual(p.getJointState(0, 1)[1] / p.getJointState(0, 0)[1], 2, 9)

    def test_gravity(self):
        load()
        self.cures("gravity", lambda: acceleration() + 0.981 / 0.5)

    def test_armature(self):
        rotor = 0.25
        load(inertial(ixx=0.49 + rotor))
        self.assertAlmostEqual(acceleration(1), 1 / (0.5 + rotor), 9)

    def test_spring(self):
        load()
        self.follow("spring", p=p, body=0, joint=0, stiffness=5, rest_position=0.3)
        self.assertAlmostEqual(acceleration(), 3, 9)

    def test_effort(self):
        load()
        p.setJointMotorControl2(0, 0, p.VELOCITY_CONTROL, force=100)
        self.assertEqual(acceleration(5), 0)
        self.follow("effort", p=p, body=0, joint=0, effort=5, effort_limit=2)
        self.assertAlmostEqual(acceleration(), 4, 9)

    def test_sleep(self):
        def speed_lost():
            p.resetJointState(0, 0, 0, 1e-3)
            for _ in range(3000):
                p.stepSimulation()
            before = p.getJointState(0, 0)[0]
            p.stepSimulation()
            return (p.getJointState(0, 0)[0] - before) / STEP - 1e-3

        load(flags=p.URDF_ENABLE_SLEEPING)
        self.assertAlmostEqual(speed_lost(), -1e-3, 9)
        load()
        self.assertAlmostEqual(speed_lost(), 0, 9)

    def test_timestep(self):
        def speed_left():
            p.resetJointState(0, 0, 0, 1)
            for _ in range(20):
                p.stepSimulation()
            return p.getJointState(0, 0)[1]

        load(dynamics='<dynamics damping="1500"/>')
        self.cures("timestep", speed_left, step=0.5 / 1500)

    def test_solver(self):
        load(parents=("base", "w0", "w1", "w2"))
        p.changeDynamics(0, 3, localInertiaDiagonal=(10, 10, 10))  # Light links carry a heavy one.
        p.setJointMotorControlArray(0, range(4), p.VELOCITY_CONTROL, forces=[30] * 4)
        p.setGravity(0, 0, -10)

        def slip():
            acceleration()
            return max(abs(state[1]) for state in p.getJointStates(0, range(4)))

        self.cures("solver", slip, within=1e-7)

    def test_state(self):
        load(fixed=False)
        self.assertEqual(p.getBasePositionAndOrientation(0)[0], (0, 0.1, 0))
        position, _ = self.follow("state", p=p, body=0)["pose"]
        self.assertLess(max(map(abs, position)), 1e-7)


if __name__ == "__main__":
    p.connect(p.DIRECT)
    with FOLDER:
        unittest.main()
