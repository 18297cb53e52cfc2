"""A Genesis scene with one robot: the merged bodies, or the user's file."""

from __future__ import annotations

import tempfile
from collections.abc import Collection
from math import cos, sin
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import genesis as gs

import matched_mjcf
import stock_urdf
from harness_adapter import ImporterError, Joint, Mechanism, Simulation, UnsupportedError
from harness_vectors import add, compose, rotate
from matched_mjcf import numbers
from stock_mjcf_file import MjcfFile
from stock_root import root_link
from stock_urdf_file import UrdfFile

MESH_FORMATS = (".stl", ".obj")
# Time constants are raised to twice the step of the build, so that is shorter than any run's.
STEP_OF_BUILD = 1e-9
# In kg and kg·m², just over the least that MuJoCo's compiler takes.
LEAST_INERTIA = 2e-15


def build(
    model: Mechanism, simulation: Simulation, stock: bool, fixes: Collection[str], noslip: int
) -> tuple[Any, Any, list[Any]]:
    """The scene, the robot, and its joints in our order."""
    has_stops = "position-limits" in model.features
    rigid = gs.options.RigidOptions(
        enable_collision=False, enable_joint_limit=has_stops, noslip_iterations=noslip
    )
    settings: dict[str, Any] = {"align": False}
    simulation.override("align", "automatic", False, "it can move a free body's frame")
    simulation.override("enable_collision", True, False, "contacts are outside the comparison")
    if not has_stops:
        simulation.override("enable_joint_limit", True, False, "limits are outside the comparison")
    if noslip:
        reason = "a joint that friction should hold creeps"
        simulation.override("noslip_iterations", 0, noslip, reason)
    if "armature" in fixes:
        settings["default_armature"] = None
        simulation.override("default_armature", 0.1, None, "it adds to every joint's inertia")

    def add_to_scene(morph: Any) -> tuple[Any, Any]:
        timing = gs.options.SimOptions(dt=STEP_OF_BUILD)
        scene = gs.Scene(sim_options=timing, rigid_options=rigid, show_viewer=False)
        return scene, scene.add_entity(morph)

    if stock:
        names = [joint.name for joint in model.joints]
        scene, robot = _imported(model, simulation, settings, add_to_scene)
    else:
        names = [str(index) for index in range(len(model.joints))]
        if any(0 in (body.mass, *body.principal_moments) for body in model.bodies[1:]):
            simulation.override("a mass or moment of 0", 0, LEAST_INERTIA, "it would be refused")
        with tempfile.NamedTemporaryFile("w", suffix=".xml") as file:
            file.write(_matched(model))
            file.flush()
            try:
                scene, robot = add_to_scene(gs.morphs.MJCF(file=file.name, **settings))
            except ValueError as error:
                words = " ".join(str(error).split())
                raise UnsupportedError(f"Genesis refuses the model: {words}") from error
    joints = {joint.name: joint for joint in robot.joints if joint.n_dofs == 1}
    lost = next((name for name in names if name not in joints), None)
    if lost is not None:
        raise ImporterError(f"Genesis's importer makes no joint `{lost}`", joint=lost)
    if robot.n_dofs != len(names) + 6 * model.floating_base:
        raise UnsupportedError("Genesis's importer frees other bodies than the run does")
    scene.build()
    return scene, robot, [joints[name] for name in names]


def _imported(
    model: Mechanism, simulation: Simulation, settings: dict[str, Any], add_to_scene: Any
) -> Any:
    is_mjcf = model.file.format == "mjcf"
    file = (MjcfFile if is_mjcf else UrdfFile)(model, simulation, MESH_FORMATS)

    def read(path: Path) -> Any:
        try:
            if is_mjcf:
                return add_to_scene(gs.morphs.MJCF(file=str(path), **settings))
            fixed = not model.floating_base
            return add_to_scene(gs.morphs.URDF(file=str(path), fixed=fixed, **settings))
        except Exception as error:  # Its parsers raise many kinds.
            raise file.refusal("Genesis's importer", f"{type(error).__name__}: {error}") from error

    file.trim(read)
    if not is_mjcf:
        root_link(file.robot, model, simulation)
    if any(its.mimic for its in model.joint_features):
        raise UnsupportedError("Genesis takes a mimic joint only from the file")
    return file.feed(read)


def _matched(model: Mechanism) -> str:
    root, elements = matched_mjcf.tree(model)
    for index, (element, body) in enumerate(zip(elements, model.bodies)):
        element.set("name", f"body{index}")
        if index or model.floating_base:
            pose = {"pos": numbers(body.center_of_mass), "quat": numbers(body.principal_axes)}
            mass, *moments = (it or LEAST_INERTIA for it in (body.mass, *body.principal_moments))
            SubElement(element, "inertial", pose, mass=repr(mass), diaginertia=numbers(moments))
    rests = [its.spring_position for its in model.joint_features]
    equalities = SubElement(root, "equality")
    for index, (joint, its) in enumerate(zip(model.joints, model.joint_features)):
        if rests[index]:
            _rest_at(elements[index + 1], joint, rests[index])
        if (mimic := its.mimic) is not None:
            offset = mimic.offset + mimic.multiplier * rests[mimic.leader] - rests[index]
            ends = {"joint1": str(index), "joint2": str(mimic.leader)}
            SubElement(
                equalities, "joint", ends, polycoef=numbers([offset, mimic.multiplier, 0, 0, 0])
            )
    return stock_urdf.to_text(root)


def _rest_at(body: Element, joint: Joint, position: float) -> None:
    """A spring in Genesis rests at its joint's `ref`, which is where the file has the body."""
    body[0].set("ref", repr(position))
    if joint.kind == "revolute":
        turn = (cos(position / 2), *(sin(position / 2) * part for part in joint.axis))
        body.set("quat", numbers(compose(joint.orientation, turn)))
    else:
        travel = rotate(joint.orientation, [position * part for part in joint.axis])
        body.set("pos", numbers(add(joint.position, travel)))
