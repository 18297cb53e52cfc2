"""SAPIEN's builder of a robot: filled with the merged bodies, or by its URDF loader."""

from __future__ import annotations

from collections.abc import Collection
from math import inf, sqrt
from pathlib import Path
from typing import Any

import sapien
from sapien import physx

from harness_adapter import ImporterError, Mechanism, Simulation, UnsupportedError, Vector
from harness_vectors import compose
from physx_advice import NEGLIGIBLE, advise
from stock_urdf_file import UrdfFile

MESH_FORMATS = (".stl", ".obj", ".dae", ".glb", ".gltf", ".ply")
# A shape with these groups touches nothing.
NO_CONTACTS = [0, 0, 0, 0]


def matched(scene: Any, model: Mechanism, simulation: Simulation) -> Any:
    builder = scene.create_articulation_builder()
    links = [builder.create_link_builder()]
    for joint, its in zip(model.joints, model.joint_features):
        links.append(builder.create_link_builder(links[joint.parent]))
        along_axis = _from_x_to(joint.axis)
        links[-1].set_joint_name(joint.name)
        links[-1].set_joint_properties(
            "revolute_unwrapped" if joint.kind == "revolute" else "prismatic",
            [its.position_limits or (-inf, inf)],
            sapien.Pose(joint.position, compose(joint.orientation, along_axis)),
            sapien.Pose(q=along_axis),
        )
    for index, (link, body) in enumerate(zip(links, model.bodies)):
        if min(body.principal_moments) < -NEGLIGIBLE and (index or model.floating_base):
            raise UnsupportedError(f"PhysX takes no negative moment, and `{body.name}` has one")
        link.set_name(body.name)
        link.set_mass_and_inertia(
            max(body.mass, NEGLIGIBLE),
            sapien.Pose(body.center_of_mass, body.principal_axes),
            [max(moment, NEGLIGIBLE) for moment in body.principal_moments],
        )
    if any(min(it.mass, *it.principal_moments) < NEGLIGIBLE for it in model.bodies[1:]):
        simulation.override("a mass or moment of 0", 0, NEGLIGIBLE, "to PhysX, 0 is infinite")
    return builder


def _from_x_to(axis: Vector) -> Vector:
    """A joint moves along the x of its frames."""
    x, y, z = axis
    # Each form loses its digits near one pole. The second makes half a turn about z first.
    turn = (1 + x, 0.0, -z, y) if x >= 0 else (y, z, 0.0, 1 - x)
    size = sqrt(sum(part * part for part in turn))
    return [part / size for part in turn]


def imported(scene: Any, model: Mechanism, simulation: Simulation, fixes: Collection[str]) -> Any:
    file = UrdfFile(model, simulation, MESH_FORMATS)
    for link in file.robot.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    simulation.override("<visual>", "the URDF's", "none", "it needs a device that renders")

    def parse(path: Path) -> Any:
        try:
            articulations, actors, _ = scene.create_urdf_loader().parse(str(path))
            builder = [*articulations, *actors][0]
            builder.build()  # Some of the file is read only then.
        except Exception as error:  # It has no kind of its own.
            raise file.refusal("SAPIEN's loader", f"{type(error).__name__}: {error}") from error
        return builder

    file.trim(parse)
    builder = file.feed(parse)
    links = getattr(builder, "link_builders", [builder])
    for link in links:
        link.collision_groups = NO_CONTACTS
    simulation.override(
        "collision groups", "1 1 0 0", "0 0 0 0", "contacts are outside the comparison"
    )
    if model.joints:
        _set_stops(links, model, simulation)
    if "state" in fixes and model.joints:
        for record in (link.joint_record for link in links):
            if record.joint_type == "revolute":
                record.joint_type = "revolute_unwrapped"
        reason = "a continuous joint wraps at ±2π"
        simulation.override("joint type", "revolute", "revolute_unwrapped", reason)
    if "inertia" in fixes:
        for link in filter(lambda it: it._auto_inertial, links):
            link.set_mass_and_inertia(NEGLIGIBLE, sapien.Pose(), [NEGLIGIBLE] * 3)
        reason = "it is weighed by its shapes, or gets 1e-6 kg and 1e-6 kg·m²"
        simulation.override("a link without mass or tensor", "weighed", NEGLIGIBLE, reason)
    else:
        advise(simulation, file.robot)
    return builder


def _set_stops(links: list[Any], model: Mechanism, simulation: Simulation) -> None:
    records = {link.joint_record.name: link.joint_record for link in links}
    is_enforced = "position-limits" in model.enforced
    for joint, its in zip(model.joints, model.joint_features):
        if joint.name not in records or records[joint.name].joint_type == "undefined":
            raise ImporterError(f"SAPIEN's loader makes no joint `{joint.name}`", joint=joint.name)
        if its.position_limits is not None or not is_enforced:
            records[joint.name].limits = [its.position_limits or (-inf, inf)]
    if not is_enforced:
        simulation.override("limits", "the URDF's", "none", "limits are outside the comparison")


def build(
    builder: Any, scene: Any, model: Mechanism, tendon_dampings: Vector
) -> tuple[Any, list[Any]]:
    """The articulation and its links, the root first. The loader makes a lone link an actor."""
    builder.set_scene(scene)
    if any(tendon_dampings):  # A tendon can be added only outside a scene.
        entities = builder.build_entities(fix_root_link=not model.floating_base)
        links = [entity.components[0] for entity in entities]
        for link, damping in zip(links[1:], tendon_dampings):
            if damping:
                link.articulation.create_fixed_tendon(
                    [link.parent, link], [0, 1], [0, 1], damping=damping
                )
        for entity in entities:
            scene.add_entity(entity)
        return links[0].articulation, links
    if isinstance(builder, sapien.ArticulationBuilder):
        robot = builder.build(fix_root_link=not model.floating_base)
        return robot, robot.links
    return None, [builder.build().find_component_by_type(physx.PhysxRigidDynamicComponent)]
