"""Advice on what PyBullet's importers do to one file."""

from __future__ import annotations

import math
from collections.abc import Collection
from xml.etree.ElementTree import Element

from harness_adapter import Model, Simulation
from harness_engines.pybullet_advice import ADVICE
from stock_links import NEGLIGIBLE_MASS, bare_links, listed, named, numbers

NEGLIGIBLE_INERTIAL = (
    f'<inertial><mass value="{NEGLIGIBLE_MASS}"/>'
    '<inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/></inertial>'
)
_CONVERT = (
    "PyBullet reads little of {}, and has no remedy for most of it. Write a URDF of the robot, "
    "and hold the two files together with `harness diff`."
)
_OF_THE_FILE = ("inertia", "kinematics", "armature", "spring", "servo", "effort", "coupling")
# In place of the advice that is about a URDF.
BY_FORMAT = {
    name.lower(): dict.fromkeys((*_OF_THE_FILE, "gravity", "unexplained"), _CONVERT.format(name))
    for name in ("MJCF", "SDF")
}
REFUSED_INERTIA = (
    "Even with URDF_USE_INERTIA_FROM_FILE, PyBullet zeroes an inertia that no body has. Set it "
    "with `p.changeDynamics(body, link, localInertiaDiagonal=principal_moments)`."
)


def advise(simulation: Simulation, robot: Element, model: Model, fixes: Collection[str]) -> None:
    """For what the importer does to this file."""
    if "inertia" not in fixes:
        simulation.advise("inertia", ADVICE["inertia"])
        # To PyBullet, a link of this name has no mass.
        if bare := [name for name in named(bare_links(robot)) if name != "world"]:
            simulation.advise(
                "inertia",
                f"A link without <inertial> weighs 1 kg, so add `{NEGLIGIBLE_INERTIAL}` to "
                f"{listed('link', bare)}. A mass of 0 would fix a free root to the world.",
            )
    moments = {body.name: sorted(body.principal_moments) for body in model.bodies}
    if impossible := [name for name, (a, b, c) in moments.items() if a < 0 or a + b < c]:
        simulation.advise("inertia", REFUSED_INERTIA, impossible)
    moving = {joint.name for joint in model.joints}
    axes = {it.get("name", ""): numbers(it, "axis", "xyz") for it in robot.findall("joint")}
    scaled = [
        it
        for it, axis in axes.items()
        if it in moving and axis and abs(math.hypot(*axis) - 1) > 1e-9
    ]
    if scaled and "kinematics" not in fixes:
        simulation.advise(
            "kinematics",
            f"Write the axis of {listed('joint', scaled)} with a length of 1: PyBullet does not "
            "normalise it.",
        )
