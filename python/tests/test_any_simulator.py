"""An object with `reset` and `step` as the engine."""

import os
import signal
import threading
import time
from pathlib import Path

import pytest
from support import PENDULUM, causes, example

import physics_harness as ph

GUIDE = example("Any simulator")
Rod = GUIDE["Rod"]
SLIDERS = """<robot name="sliders"><link name="world"/>{}</robot>""".format(
    "".join(
        f"""<link name="{name}_link"><inertial><mass value="{mass}"/>
        <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
        <joint name="{name}" type="prismatic"><parent link="world"/><child link="{name}_link"/>
        <axis xyz="{axis}"/></joint>"""
        for name, mass, axis in [("x", 1, "1 0 0"), ("y", 2, "0 1 0"), ("z", 3, "0 0 1")]
    )
)


def rod(**attributes):
    return type("Rod", (Rod,), attributes)()


class Sliders:
    """In an order that is not its own inverse."""

    joint_names = ("z", "x", "y")

    def reset(self, gravity, timestep, state):
        self.gravity, self.timestep = (gravity[2], gravity[0], gravity[1]), timestep
        self.row = [*state.positions, *state.velocities]

    def step(self, applied, count):
        for _ in range(count):
            for i, mass in enumerate((3, 1, 2)):
                self.row[3 + i] += self.timestep * (self.gravity[i] + applied.efforts[i] / mass)
                self.row[i] += self.timestep * self.row[3 + i]
            yield self.row  # The same list each time.


def test_the_guides_example_passes():
    GUIDE["test_rod"]()


def test_a_fault_is_named_and_other_engines_run_beside_it():
    result = ph.check(PENDULUM, [rod(inertia=0.1), "rapier"])
    assert [(run.engine, run.verdict) for run in result.runs] == [
        ("live", "fail"),
        ("rapier", "pass"),
    ]
    assert causes(result) == ["inertia"]


def test_several_scenarios_take_turns_on_the_calling_thread():
    threads = set()

    def step(self, applied, count):
        threads.add(threading.get_ident())
        return Rod.step(self, applied, count)

    result = ph.run(
        ["pendulum_swing", "pendulum_near_upright", "pendulum_over_the_top"], rod(step=step)
    )
    assert [run.verdict for run in result.runs] == ["pass"] * 3
    assert threads == {threading.get_ident()}


def test_joints_are_matched_by_name():
    Path("sliders.urdf").write_text(SLIDERS)
    ph.check("sliders.urdf", Sliders()).assert_passed()
    with pytest.raises(ph.HarnessError, match="no moving joint `pivot`; it has `z`, `x`, `y`"):
        ph.check(PENDULUM, Sliders())


def fixed(gravity=None, timestep=None, **attributes):
    def reset(self, asked_gravity, asked_timestep, state):
        assert gravity is None or tuple(asked_gravity) == gravity
        assert timestep in (None, asked_timestep)
        Rod.reset(self, asked_gravity, asked_timestep, state)

    return rod(fixed_gravity=gravity, fixed_timestep=timestep, reset=reset, **attributes)


def test_a_fixed_gravity_leaves_the_model_check_and_the_diagnosis():
    moon = (0.0, 0.0, -1.62)
    result = ph.check(PENDULUM, fixed(moon))
    result.assert_passed()
    drift, slant = result.runs[0].not_done
    assert "`drifting`" in drift and "slanted gravity" in slant
    assert f"not done: {drift}" in repr(result)
    assert causes(ph.check(PENDULUM, fixed(moon, inertia=0.084))) == ["inertia"]
    swing = ph.run("pendulum_swing", fixed(moon)).runs[0]
    assert swing.verdict == "unsupported" and "-1.62" in swing.error.message


def test_a_fixed_step_leaves_the_motions():
    both = {"gravity": (0.0, 0.0, -9.81), "timestep": 1 / 240}
    result = ph.check(PENDULUM, fixed(**both))
    result.assert_passed()
    assert "the model check" in result.runs[0].not_done[0]
    assert "model" not in [check.name for check in result.runs[0].checks]
    wrong = ph.check(PENDULUM, fixed(**both, inertia=0.1))
    assert causes(wrong) == ["unexplained"]
    assert "at a fixed step" in wrong.runs[0].findings[0].message
    assert ph.check(PENDULUM, fixed(**both), timestep=0.001).runs[0].verdict == "unsupported"


def test_losing_the_model_check_is_worse_than_the_baseline():
    ph.check(PENDULUM, Rod()).bless("known.json")
    result = ph.check(PENDULUM, fixed(timestep=0.001))
    with pytest.raises(AssertionError, match="check model: done → not done"):
        result.assert_passed("known.json")
    result.bless("known.json")
    result.assert_passed("known.json")


def test_a_simulator_that_declines_is_told_how_to_say_so():
    def reset(self, gravity, timestep, state):
        raise ph.UnsupportedError("the step is set at startup")

    run = ph.check(PENDULUM, rod(reset=reset)).runs[0]
    assert run.verdict == "unsupported"
    assert "set at startup" in run.error.message and "`fixed_timestep`" in run.error.message


def test_verify_tries_what_the_robot_has():
    outcome = ph.verify(PENDULUM, Rod())
    assert "keeps 11 of 19" in repr(outcome)
    assert "could not try: joint order, damping, friction, base orientation" in repr(outcome)


def test_an_exception_is_the_cause_and_the_simulator_is_put_back():
    def step(self, applied, count):
        raise RuntimeError("out of memory")

    restored = []
    broken = rod(step=step, snapshot=lambda _: "then", restore=lambda _, it: restored.append(it))
    with pytest.raises(ph.SimulatorError, match="in `step`, with RuntimeError: out of") as raised:
        ph.check(PENDULUM, broken)
    assert isinstance(raised.value.__cause__, RuntimeError)
    assert restored == ["then"]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (lambda count: [[0.0, 0.0, 0.0]] * count, "gave 3 numbers .* has 2 numbers"),
        (lambda count: [0.0, 0.0], r"gave 0\.0 as a state"),
        (lambda count: [["a", "b"]] * count, "gave .*'a'.* as a state"),
        (lambda count: [[0.0, 0.0]], r"asked for \d+ states, and gave 1"),
        (lambda count: iter(lambda: (0.0, 0.0), None), "and gave more"),
        (lambda count: None, "gave None"),
    ],
)
def test_the_wrong_shape_is_said(rows, words):
    with pytest.raises(ph.SimulatorError, match=words):
        ph.check(PENDULUM, rod(step=lambda self, applied, count: rows(count)))


def test_ctrl_c_ends_a_simulator_that_hangs_and_every_engine_beside_it(folder):
    Path("harness.toml").write_text('[adapters.idle]\ncommand = ["python3", "idle.py"]\n')
    Path("idle.py").write_text(
        "import time, harness_adapter as h\n"
        "h.serve(lambda _: h.Description('1'), lambda *_: time.sleep(600))\n"
    )

    def hang(self, applied, count):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        time.sleep(600)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt, match="while live was in `step`"):
            ph.check(PENDULUM, [rod(step=hang), "idle:timeout=5"])
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert list((folder / "tmp").iterdir()) == []


def test_what_is_no_engine_is_refused():
    with pytest.raises(TypeError, match="this is a dict"):
        ph.check(PENDULUM, {})
    with pytest.raises(ValueError, match="one live simulator"):
        ph.check(PENDULUM, [Rod(), Rod()])
