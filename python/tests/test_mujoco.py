"""A live MuJoCo model as the engine."""

import pickle
from pathlib import Path

import gymnasium
import mujoco
import pytest
from support import PENDULUM, causes, example

import physics_harness as ph


def check(env):
    return ph.check(env.fullpath, engine=ph.from_mujoco(env.model))


@pytest.fixture
def hopper():
    return gymnasium.make("Hopper-v5").unwrapped


def test_the_guides_example_passes():
    example("A Gymnasium environment")["test_hopper"]()


@pytest.mark.parametrize(
    "name", ["Walker2d", "Ant", "Humanoid", "InvertedDoublePendulum", "Reacher", "Pusher"]
)
def test_gymnasiums_robots_pass(name):
    check(gymnasium.make(f"{name}-v5").unwrapped).assert_passed()


def test_a_spring_that_overpowers_its_motor_is_no_stop():
    assert causes(check(gymnasium.make("HalfCheetah-v5").unwrapped)) == ["timestep"]


def test_a_scaled_mass_is_named_with_its_factor(hopper):
    hopper.model.body("thigh").mass *= 1.2
    (finding,) = check(hopper).runs[0].findings
    assert (finding.cause, finding.link) == ("inertia", "thigh")
    assert finding.observed / finding.declared == pytest.approx(1.2)
    assert "1.2 times as much" in finding.message


def test_efforts_go_through_the_users_own_actuators(hopper):
    hopper.model.actuator_gear[1, 0] *= 0.8
    (finding,) = check(hopper).runs[0].findings
    assert (finding.cause, finding.joint) == ("effort", "leg_joint")
    assert "multiplied by 0.8" in finding.message and "its gear" in finding.fix


def test_a_limit_that_the_user_has_lifted_is_seen(hopper):
    hopper.model.actuator_ctrllimited[:] = False
    assert causes(check(hopper)) == ["effort"]


def test_the_model_and_the_folder_are_left_as_they_were(folder):
    model = mujoco.MjModel.from_xml_path("formats/arm.xml")
    model.opt.timestep = 0.2  # Its servos diverge, of which MuJoCo keeps a log.
    before, files = pickle.dumps(model), set(folder.iterdir())
    result = ph.check("formats/arm.xml", ph.from_mujoco(model))
    assert causes(result) == ["timestep"]
    assert (pickle.dumps(model), set(folder.iterdir())) == (before, files)
    assert mujoco.get_mju_user_warning() is None


def test_the_files_servos_are_driven_and_their_gains_judged():
    model = mujoco.MjModel.from_xml_path("formats/arm.xml")
    ph.check("formats/arm.xml", ph.from_mujoco(model)).assert_passed()
    model.actuator_gainprm[1, 0], model.actuator_biasprm[1, 1] = 30, -30
    finding = ph.check("formats/arm.xml", ph.from_mujoco(model)).runs[0].findings[0]
    assert (finding.cause, finding.joint) == ("servo", "elbow")
    assert (finding.declared, finding.observed) == pytest.approx((20, 30))


def scene(inside="", beside=""):
    return mujoco.MjModel.from_xml_string(f"""<mujoco><worldbody>{beside}
      <geom type="plane" size="5 5 1" pos="0 0 1"/>
      <body name="stand" euler="40 20 10">{inside}<geom size="0.1"/><body pos="0 0 1">
        <joint name="pivot" axis="1 0 0"/>
        <inertial pos="0 0 0.25" mass="1" diaginertia="0.0208583333 0.0208583333 5e-5"/>
        <geom size="0.3"/>
      </body></body></worldbody></mujoco>""")


@pytest.fixture
def on_a_stand():
    Path("stand.urdf").write_text(Path(PENDULUM).read_text().replace('"world"', '"stand"'))
    return "stand.urdf"


def test_a_scene_may_tilt_the_robot_and_hold_other_bodies(on_a_stand):
    model = scene(beside='<body><freejoint/><geom size="0.1"/></body>')
    ph.check(on_a_stand, ph.from_mujoco(model)).assert_passed()


def test_a_model_of_another_machine_is_refused_with_the_fix(on_a_stand, hopper):
    for model, words in [
        (scene("<freejoint/>"), "base is free.*\n.*floating_base=True"),
        (scene('<joint name="rail" type="slide"/>'), "joints that the file lacks: `rail`"),
        (hopper.model, "no moving joint `pivot`; it has `rootx`"),
    ]:
        with pytest.raises(ph.HarnessError, match=words):
            ph.check(on_a_stand, ph.from_mujoco(model))
    with pytest.raises(TypeError, match=r"env\.unwrapped\.model"):
        ph.from_mujoco(hopper)


def test_verify_tries_a_free_base_too():
    env = gymnasium.make("Humanoid-v5").unwrapped
    outcome = ph.verify(env.fullpath, ph.from_mujoco(env.model))
    assert repr(outcome).endswith("keeps 18 of 19 conventions\ncould not try: friction")
    assert not outcome.passed
