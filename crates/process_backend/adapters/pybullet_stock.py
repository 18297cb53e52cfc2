"""The user's file, through PyBullet's importer for its format."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, Callable
from xml.etree.ElementTree import Element, fromstring

import pybullet

from harness_adapter import ImporterError, Mechanism, Mimic, Model, Simulation, UnsupportedError
from pybullet_features import check_size, declared_mimics
from pybullet_stock_advice import BY_FORMAT, NEGLIGIBLE_INERTIAL, advise
from stock_file import StockFile, printing
from stock_links import NEGLIGIBLE_MASS, bare_links
from stock_mjcf_file import MjcfFile
from stock_sdf_file import SdfFile
from stock_urdf_file import UrdfFile

_MESH_FORMATS = (".stl", ".obj", ".dae")
_NO_STOPS = {"lower": "1", "upper": "-1"}  # PyBullet's way to say it.

# The bodies that the file gave, and the couplings that the importer leaves to its user.
Imported = tuple[list[int], dict[int, Mimic]]


def load(
    model: Mechanism, simulation: Simulation, fixes: Collection[str]
) -> tuple[int, list[int], dict[int, Mimic]]:
    """Gives the body, the link of each joint, and the file's couplings that a remedy restores."""
    bodies, mimics = IMPORTERS[model.file.format](model, simulation, fixes)
    if "position-limits" not in model.features:
        simulation.override("joint limits", "enforced", "none", "limits are outside the comparison")
    for cause, text in BY_FORMAT.get(model.file.format, {}).items():
        simulation.advise(cause, text)
    names, root = [joint.name for joint in model.joints], model.bodies[0].name
    joints = {body: _moving_joints(body, model.encoding) for body in bodies}
    for name in names:
        if all(name not in indices for indices in joints.values()):
            raise ImporterError(
                f"PyBullet's importer makes no joint `{name}` that moves", joint=name
            )
    holding = [body for body, indices in joints.items() if set(names) <= set(indices)]
    if not holding:
        raise UnsupportedError("PyBullet makes a body of each tree; choose one with `--model NAME`")
    body = max(
        holding,
        key=lambda it: pybullet.getBodyInfo(it)[0].decode(model.encoding, "replace") == root,
    )
    for other in set(bodies) - {body}:
        pybullet.removeBody(other)
    if not model.floating_base and pybullet.getDynamicsInfo(body, -1)[0] != 0:
        pybullet.changeDynamics(body, -1, mass=0)
        reason = "the base is fixed, and the importer leaves it free"
        simulation.override("mass of the base", "the file's", 0, reason)
        if model.file.format == "sdf" and root != "world":  # It is placed by its inertial frame.
            pybullet.resetBasePositionAndOrientation(body, *pybullet.getDynamicsInfo(body, -1)[3:5])
    if model.file.format != "urdf":
        for link in range(-1, pybullet.getNumJoints(body)):
            pybullet.setCollisionFilterGroupMask(body, link, 0, 0)
        simulation.override(
            "collision filter", "the file's", "none", "contacts are outside the comparison"
        )
    return body, [joints[body][name] for name in names], mimics


def _urdf(model: Mechanism, simulation: Simulation, fixes: Collection[str]) -> Imported:
    file = UrdfFile(model, simulation, _MESH_FORMATS)
    robot = file.robot
    check_size(len(robot.findall("joint")), len(model.joints))
    file.trim(lambda path: _try_urdf(file, path))
    advise(simulation, robot, model, fixes)
    if "position-limits" not in model.features:
        for limit in robot.findall("joint/limit"):
            limit.attrib.update(_NO_STOPS)
    flags = 0
    if "inertia" in fixes:
        flags = pybullet.URDF_USE_INERTIA_FROM_FILE
        simulation.override("URDF_USE_INERTIA_FROM_FILE", "off", "on", "inertia is recomputed")
        simulation.override(
            "mass without <inertial>", "1 kg", f"{NEGLIGIBLE_MASS} kg", "the robot is heavier"
        )
        for link in bare_links(robot):
            link.append(fromstring(NEGLIGIBLE_INERTIAL))
    if "kinematics" in fixes:
        simulation.override("joint axes", "as written", "of unit length", "the motion is scaled")
        _write_axes(robot, model)
    options = {"useFixedBase": not model.floating_base, "flags": flags}
    body = file.feed(lambda path: _import(file, pybullet.loadURDF, path, **options))
    return [body], declared_mimics(robot, model) if "coupling" in fixes else {}


def _mjcf(model: Mechanism, simulation: Simulation, fixes: Collection[str]) -> Imported:
    file = MjcfFile(model, simulation, _MESH_FORMATS)
    # Each joint gets a link of its own, beside that of its body.
    check_size(len([*file.robot.iter("body")]) + len(model.joints), len(model.joints))

    def try_loading(path: Path) -> None:
        _import(file, pybullet.loadMJCF, path)
        pybullet.resetSimulation()

    file.trim(try_loading)
    if "position-limits" not in model.features:
        file.lift_stops()
    return list(file.feed(lambda path: _import(file, pybullet.loadMJCF, path))), {}


def _sdf(model: Mechanism, simulation: Simulation, fixes: Collection[str]) -> Imported:
    file = SdfFile(model, simulation, _MESH_FORMATS)
    check_size(len(file.joints()), len(model.joints))
    if "position-limits" not in model.features:
        for tag, value in _NO_STOPS.items():
            for stop in file.robot.findall(f".//joint/axis/limit/{tag}"):
                stop.text = value
    return list(file.feed(lambda path: _import(file, pybullet.loadSDF, path))), {}


IMPORTERS = {"urdf": _urdf, "mjcf": _mjcf, "sdf": _sdf}


def _import(file: StockFile, importer: Callable[..., Any], path: Path, **options: int) -> Any:
    """An importer raises one message for every fault, and prints the real reason from C."""
    with printing() as printed:
        try:
            return importer(str(path), **options)
        except pybullet.error as error:
            reasons = re.findall(r"b3Error\[.*?\]:\s*(.*?)\s*(?=b3[A-Z]|\Z)", printed(), re.DOTALL)
            raise file.refusal("PyBullet's importer", "; ".join(reasons) or str(error)) from error


def _try_urdf(file: UrdfFile, path: Path) -> None:
    moving = _moving_joints(_import(file, pybullet.loadURDF, path), "UTF-8")
    pybullet.resetSimulation()
    name = None if file.floating_joint is None else file.floating_joint.get("name")
    if name is not None and name not in moving:
        raise ImporterError(f"PyBullet's importer welds the floating joint `{name}`", joint=name)


def _write_axes(robot: Element, model: Model) -> None:
    axes = {joint.name: " ".join(map(repr, joint.axis)) for joint in model.joints}
    for joint in robot.findall("joint"):
        axis, name = joint.find("axis"), joint.get("name", "")
        if axis is not None and name in axes:
            axis.set("xyz", axes[name])


def _moving_joints(body: int, encoding: str) -> dict[str, int]:
    """Each one's index, by its name. PyBullet gives names as the bytes of the file."""
    joints = (pybullet.getJointInfo(body, index) for index in range(pybullet.getNumJoints(body)))
    return {
        name.decode(encoding, "replace"): index
        for index, name, kind, *_ in joints
        if kind != pybullet.JOINT_FIXED
    }
