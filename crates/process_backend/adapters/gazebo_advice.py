"""What a user of Gazebo should do. tests/data/engines/gazebo_advice_test.py follows each piece."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from harness_adapter import Simulation
from stock_links import listed, named, numbers

_PRINT = "`gz sdf -p robot.urdf` prints what the importer made of the file"
_ENGINE = "Put `<engine><filename>gz-physics-{}-plugin</filename></engine>` in the Physics system"

_BOTH = {
    "inertia": f"The importer merges links that are welded together. {_PRINT}.",
    "kinematics": f"Compare the joint's pose and axis with the URDF's: {_PRINT}.",
    "armature": "Gazebo has no rotor inertia, and ignores one that the file declares. Add it to "
    "the child link's inertia about the axis, which is exact only if the parent link cannot turn.",
    "spring": "Gazebo applies `<springStiffness>` from the joint's <gazebo> element. If the spring "
    "is meant, compare with `--enforce springs`; otherwise remove that.",
    "effort": "Gazebo clamps each effort to the joint's <limit>. If that is the motor's real "
    'limit, compare with `--enforce effort-limits`. Otherwise write `effort="1e16"` there.',
    "timestep": "Write a shorter step in the world's <physics>, as `<max_step_size>STEP"
    "</max_step_size>`. It is rounded down to whole nanoseconds.",
    "state": "A link's pose and velocity are updated only once it has moved by 1e-6. Give it a "
    "<sensor>, and read that entity's instead.",
    "unexplained": f"Compare with the matched profile and with the other physics plugin. {_PRINT}.",
}
_OF_SDF = dict.fromkeys(
    ("inertia", "kinematics", "spring", "effort", "unexplained"),
    "Compare with the matched profile and with the other physics plugin. `gz sdf -p robot.sdf` "
    "prints what the importer made of the file.",
)
_DARTSIM = _ENGINE.format("dartsim")
_BY_PLUGIN = {
    "dartsim": {
        "gravity": "dartsim obeys a link's `<turnGravityOff>`. If that is meant, compare with "
        "`--enforce gravity-compensation`; otherwise remove it.",
        "solver": "dartsim makes a joint's friction 1 + step·damping/inertia times too strong. To "
        "bring that within 1%, write `<max_step_size>STEP</max_step_size>` with a step under a "
        "hundredth of the smallest ratio of inertia to damping.",
        "coupling": f"dartsim ignores <mimic>. {_ENGINE.format('bullet-featherstone')}.",
        "speed-cap": "dartsim clamps each joint's speed to its <limit>. If that is the joint's "
        'real limit, keep the motion under it. Otherwise write `velocity="1e16"` there.',
    },
    "bullet-featherstone": {
        "gravity": f"bullet-featherstone ignores <turnGravityOff>. {_DARTSIM}.",
        "friction": f"bullet-featherstone ignores <dynamics friction>. {_DARTSIM}.",
        "speed-cap": f"bullet-featherstone clamps every velocity to 100. {_DARTSIM}.",
    },
}


def general(plugin: str) -> dict[str, str]:
    return {**_BOTH, **_BY_PLUGIN.get(plugin, {})}


def advise(simulation: Simulation, robot: Element) -> None:
    """For limits of 0, which exporters write where no one gave them a value."""
    moving = [joint for joint in robot.findall("joint") if joint.get("type") != "fixed"]
    for cause, limit in (("effort", "effort"), ("speed-cap", "velocity")):
        if joints := named(it for it in moving if numbers(it, "limit", limit) == [0]):
            simulation.advise(
                cause,
                f'Your file is the likelier culprit: it has `{limit}="0"` in the <limit> of '
                f"{listed('joint', joints)}, which Gazebo obeys. Write the real value, or "
                f'`{limit}="1e16"` for none.',
                joints=joints,
            )


def advise_on_sdf(simulation: Simulation, plugin: str) -> None:
    """In place of the advice that is about a URDF."""
    advice = dict(_OF_SDF)
    if plugin == "dartsim":
        advice["speed-cap"] = (
            "dartsim clamps each joint's speed to the <velocity> of its <limit>. If that is the "
            "joint's real limit, keep the motion under it. Otherwise remove it."
        )
    for cause, text in advice.items():
        simulation.advise(cause, text)
