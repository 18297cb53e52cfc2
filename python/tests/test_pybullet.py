"""A live PyBullet body as the engine."""

from pathlib import Path

import pybullet as p
import pybullet_data
import pytest
from pybullet_utils.bullet_client import BulletClient
from support import causes, example

import physics_harness as ph

DATA = Path(pybullet_data.getDataPath())
ARM = "urdf/skewed_arm.urdf"


def world(robot, fixed=True, mended=True, flags=0):
    """A robot at a slant, over a floor and beside a box."""
    client = BulletClient(p.DIRECT)
    client.setGravity(0, 0, -9.81)
    client.setTimeStep(0.001)
    client.loadURDF(str(DATA / "plane.urdf"))
    client.loadURDF(str(DATA / "cube_small.urdf"), (2, 0, 0.1))
    flags |= p.URDF_USE_INERTIA_FROM_FILE
    slant = p.getQuaternionFromEuler((0.3, 0.2, 1))
    body = client.loadURDF(str(robot), (0, 0, 0.5), slant, useFixedBase=fixed, flags=flags)
    if mended:
        client.changeDynamics(body, -1, linearDamping=0, angularDamping=0, maxJointVelocity=1e9)
        client.setPhysicsEngineParameter(numSolverIterations=1000, solverResidualThreshold=0)
        for joint in range(client.getNumJoints(body)):
            friction = client.getJointInfo(body, joint)[7]
            client.setJointMotorControl2(body, joint, p.VELOCITY_CONTROL, force=friction)
    return body, client


def test_the_guides_example_passes():
    example("A PyBullet environment")["test_pendulum"]()


@pytest.mark.parametrize(
    ("robot", "free"),
    [("kuka_iiwa/model.urdf", False), ("a1/a1.urdf", True), ("racecar/racecar.urdf", True)],
)
def test_default_motors_are_named_and_a_mended_robot_passes(robot, free):
    def check(mended):
        engine = ph.from_pybullet(*world(DATA / robot, not free, mended))
        return ph.check(DATA / robot, engine, floating_base=free)

    check(mended=True).assert_passed()
    (finding,) = check(mended=False).runs[0].findings
    assert finding.cause == "servo"
    assert "p.setJointMotorControl2(body, joint, p.VELOCITY_CONTROL, force=0)" in finding.fix


def test_a_motor_that_acts_as_friction_is_judged_as_friction():
    robot = DATA / "kuka_iiwa/model.urdf"
    body, client = world(robot)
    client.setJointMotorControl2(body, 6, p.VELOCITY_CONTROL, force=0.7)
    (finding,) = ph.check(robot, ph.from_pybullet(body, client)).runs[0].findings
    assert (finding.cause, finding.joint) == ("friction", "lbr_iiwa_joint_7")
    assert finding.observed == pytest.approx(0.7, rel=1e-3)


def test_a_world_goes_on_as_if_it_had_never_been_checked():
    robot = DATA / "kuka_iiwa/model.urdf"

    def future(is_checked):
        body, client = world(robot)
        client.changeDynamics(body, 1, jointLowerLimit=-0.2, jointUpperLimit=0.15)
        client.setJointMotorControl2(body, 0, p.VELOCITY_CONTROL, force=0.3)
        client.setJointMotorControl2(body, 3, p.POSITION_CONTROL, targetPosition=0.4, force=30)
        for _ in range(50):
            client.stepSimulation()
        if is_checked:
            assert causes(ph.check(robot, ph.from_pybullet(body, client)))
        for _ in range(1000):
            client.stepSimulation()
        joints = [state[0] for state in client.getJointStates(body, range(7))]
        assert min(abs(joints[1] + 0.2), abs(joints[1] - 0.15)) < 0.01, "it rests on a stop"
        box = client.getBasePositionAndOrientation(1)[0]
        return [*joints, *box], client.getPhysicsEngineParameters()

    (checked, settings), (untouched, own_settings) = future(True), future(False)
    assert checked == pytest.approx(untouched, abs=1e-9)
    assert settings == own_settings


def test_a_robot_that_touches_itself_is_sent_to_a_loader():
    text = Path("urdf/double_pendulum.urdf").read_text()
    shape = '<origin xyz="0.5 0.5 0.5"/><geometry><sphere radius="3"/></geometry>'
    ball = f"<collision>{shape}</collision></link>"
    Path("round.urdf").write_text(text.replace("</link>", ball))
    flags = p.URDF_USE_SELF_COLLISION | p.URDF_USE_SELF_COLLISION_INCLUDE_PARENT
    run = ph.check("round.urdf", ph.from_pybullet(*world("round.urdf", flags=flags))).runs[0]
    assert run.verdict == "unsupported" and "load=" in run.error.message


def test_a_body_that_is_not_there_is_refused():
    with pytest.raises(ValueError, match="no body 7"):
        ph.from_pybullet(7, world(ARM)[1])
