"""The SDF that Gazebo loads: a world, around a model written exactly or an included file."""

from __future__ import annotations

from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import gazebo_joints
import stock_urdf
from harness_adapter import Body, Mechanism, Simulation, UnsupportedError, Vector

MODEL = "robot"
BASE_SENSOR = "harness_base_state"

_LIMIT_BY_FEATURE = {"effort-limits": "effort", "speed-limits": "velocity"}


class Robot(NamedTuple):
    """What goes into each world, and the names that its joints have there."""

    element: Element
    joints: list[str]
    floating_base: bool


def world_text(robot: Robot, physics: str, gravity: Vector, nanoseconds: int) -> str:
    sdf = Element("sdf", {"version": "1.11", "xmlns:gz": "http://gazebosim.org/schema"})
    world = SubElement(sdf, "world", name="harness")
    _add(world, "gravity", *gravity)
    profile = SubElement(world, "physics", name="harness", type="ignored")
    # Gazebo rounds down, which would make 99 ns of 1e-7.
    _add(profile, "max_step_size", (nanoseconds + 0.5) * 1e-9)
    _add(profile, "real_time_factor", 0)
    _add(SubElement(world, "gz:policies"), "include_server_config_plugins", "false")
    system = SubElement(
        world, "plugin", filename="gz-sim-physics-system", name="gz::sim::systems::Physics"
    )
    _add(SubElement(system, "engine"), "filename", f"gz-physics-{physics}-plugin")
    world.append(robot.element)
    return stock_urdf.to_text(sdf)


def matched(model: Mechanism, simulation: Simulation, has_added_mass: bool) -> Robot:
    """Parts are named by number, as SDF reserves names that URDF allows."""
    element = Element("model", name=MODEL)
    links = [SubElement(element, "link", name=f"link{i}") for i in range(len(model.bodies))]
    moving = list(zip(links, model.bodies))[0 if model.floating_base else 1 :]
    for link, body in moving:
        _add_inertial(link, body, has_added_mass)
    _switch_gravity_off(links, model)
    impossible = [body.name for link, body in moving if link.find("*/fluid_added_mass") is not None]
    if impossible:
        simulation.override(
            "fluid_added_mass",
            "none",
            f"part of the inertia of {', '.join(impossible)}",
            "SDF refuses an inertia that breaks the triangle inequality, but not this sum",
        )
    if model.floating_base:
        links[0].append(base_sensor())
    else:
        add_joint(element, "anchor", "fixed", "world", "link0")
    names = [f"joint{index}" for index in range(len(model.joints))]
    for index, (name, joint) in enumerate(zip(names, model.joints), start=1):
        parent = f"link{joint.parent}"
        _add_pose(links[index], joint.position, joint.orientation).set("relative_to", parent)
        made = add_joint(element, name, joint.kind, parent, f"link{index}")
        axis = SubElement(made, "axis")
        _add(axis, "xyz", *joint.axis)
        dynamics = SubElement(axis, "dynamics")
        _add(dynamics, "damping", joint.damping)
        _add(dynamics, "friction", joint.friction)
        gazebo_joints.add_to_sdf(made, model.joint_features[index - 1], names)
    simulation.override(
        "importer",
        "URDF to SDF",
        "SDF written from the model",
        "the importer drops a massless link that moves, with all that hangs from it",
    )
    for feature, limit in _LIMIT_BY_FEATURE.items():
        if feature not in model.features:
            report_lifted(simulation, limit)
    return Robot(element, names, model.floating_base)


def _switch_gravity_off(links: list[Element], model: Mechanism) -> None:
    shares = list(zip(links, model.bodies, model.gravity_compensation))
    for link, body, share in shares[0 if model.floating_base else 1 :]:
        if share == 0:
            continue
        if share != 1:
            problem = f"has gravity either on or off, so it cannot take away {share:g} of"
        elif link.find("*/fluid_added_mass") is not None:
            problem = (
                "keeps gravity on for an inertia that no real body has, so it cannot take away"
            )
        else:
            _add(link, "gravity", "false")
            continue
        raise UnsupportedError(
            f"Gazebo {problem} the weight of link `{body.name}`; add "
            "`--without gravity-compensation`"
        )


def report_lifted(simulation: Simulation, limit: str) -> None:
    simulation.override(f"joint {limit} limit", "the file's", "none", "Gazebo clamps to it")


def base_sensor() -> Element:
    """No system runs it. It is there as its state is fresh at every step, and a link's is not."""
    return Element("sensor", name=BASE_SENSOR, type="imu")


def _add_inertial(link: Element, body: Body, has_added_mass: bool) -> None:
    inertial = SubElement(link, "inertial")
    _add_pose(inertial, body.center_of_mass, body.principal_axes)
    _add(inertial, "mass", body.mass)
    moments = _possible_moments(body)
    if moments is None:
        least = min(body.principal_moments)
        if least < -_round_off(body) or not has_added_mass:
            raise UnsupportedError(
                f"Gazebo refuses the inertia of link `{body.name}`: no real body has the "
                f"principal moments {', '.join(f'{m:.3g}' for m in body.principal_moments)}"
            )
        moments = [max(least, 0.0)] * 3
        added = SubElement(inertial, "fluid_added_mass")
        for row in range(3):
            for column in range(row, 3):
                excess = body.inertia[row][column] - (moments[0] if row == column else 0)
                _add(added, "pqr"[row] + "pqr"[column], excess)
    tensor = SubElement(inertial, "inertia")
    for name, moment in zip(("ixx", "iyy", "izz"), moments):
        _add(tensor, name, moment)


def _possible_moments(body: Body) -> list[float] | None:
    """Round-off takes a rod, a plate or a point just past what is possible: this takes it back."""
    given = body.principal_moments
    kept = [max(moment, 0.0) for moment in given]
    kept = [min(kept[axis], kept[axis - 1] + kept[axis - 2]) for axis in range(3)]
    near = all(abs(old - new) <= _round_off(body) for old, new in zip(given, kept))
    return kept if near else None


def _round_off(body: Body) -> float:
    """In its moments, in kg·m²."""
    about_origin = max(body.principal_moments) + body.mass * sum(x * x for x in body.center_of_mass)
    return 1e-14 * about_origin


def add_joint(model: Element, name: str, kind: str, parent: str, child: str) -> Element:
    joint = SubElement(model, "joint", name=name, type=kind)
    _add(joint, "parent", parent)
    _add(joint, "child", child)
    return joint


def _add_pose(parent: Element, position: Vector, orientation: Vector) -> Element:
    """As a quaternion: Euler angles lose digits near a pitch of 90°."""
    w, x, y, z = orientation
    pose = _add(parent, "pose", *position, x, y, z, w)
    pose.set("rotation_format", "quat_xyzw")
    return pose


def _add(parent: Element, tag: str, *values: object) -> Element:
    child = SubElement(parent, tag)
    child.text = " ".join(map(str, values))
    return child
