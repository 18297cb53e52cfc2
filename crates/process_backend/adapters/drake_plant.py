"""Fills a Drake plant with a robot: exactly, or through Drake's own importer."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np
from pydrake.common.eigen_geometry import Quaternion
from pydrake.math import RigidTransform
from pydrake.multibody.parsing import Parser
from pydrake.multibody.tree import (
    BodyIndex,
    FixedOffsetFrame,
    PrismaticJoint,
    RevoluteJoint,
    SpatialInertia,
    UnitInertia,
)

from harness_adapter import Body, ImporterError, Mechanism, Model, UnsupportedError
from stock_file import StockFile
from stock_links import numbers

# Drake stores inertia per unit of mass, so a body that has inertia needs some. It is in kg.
_LEAST_MASS = 2.0**-100


def build(plant: Any, model: Mechanism) -> tuple[Any, list[Any]]:
    """Gives the root body, and the joints in the model's order."""
    bodies = [
        plant.AddRigidBody(f"body{index}", instance, _spatial_inertia(body))
        for index, (body, instance) in enumerate(zip(model.bodies, _instances(plant, model)))
    ]
    if not model.floating_base:
        plant.WeldFrames(plant.world_frame(), bodies[0].body_frame())
    joints = []
    for index, (joint, child) in enumerate(zip(model.joints, bodies[1:])):
        pose = RigidTransform(Quaternion(np.array(joint.orientation)), joint.position)
        frame = plant.AddFrame(FixedOffsetFrame(f"mount{index}", bodies[joint.parent], pose))
        kind = RevoluteJoint if joint.kind == "revolute" else PrismaticJoint
        made = kind(f"joint{index}", frame, child.body_frame(), joint.axis, damping=joint.damping)
        joints.append(plant.AddJoint(made))
    return bodies[0], joints


def add_file(plant: Any, file: StockFile, path: Path) -> None:
    try:
        Parser(plant).AddModels(str(path))
    except (RuntimeError, ValueError, SystemExit) as error:  # The last is a failed assertion.
        words = re.sub(r"\S*/(?=\w+\.(?:h|cc):)", "", str(error))  # Folders of Drake's build.
        line = re.search(r"\.(?:urdf|xml|sdf):(\d+):", str(error))
        refusal = file.refusal("Drake's importer", words, int(line[1]) if line else None)
        if refusal.line is None and "limits" in refusal.message:
            _blame_a_negative_limit(refusal, file)
        raise refusal from None


def _blame_a_negative_limit(refusal: ImporterError, file: StockFile) -> None:
    """Drake's assertion does not say which joint it is about."""
    for joint in file.robot.findall("joint"):
        if joint.get("type") != "fixed" and min(numbers(joint, "limit", "velocity"), default=0) < 0:
            refusal.joint = joint.get("name")
            refusal.message += f" Joint `{refusal.joint}` has a negative velocity limit."
            return


def parse(plant: Any, model: Mechanism, file: StockFile, root_name: str) -> tuple[Any, list[Any]]:
    """Gives the root body, and the joints in the model's order."""
    add_file(plant, file, file.save())  # Without a scene graph it reads no mesh.
    made = list(map(plant.get_joint, plant.GetJointIndices()))
    joints = []
    for joint, body in zip(model.joints, model.bodies[1:]):
        # Drake files a joint under its child's model, which may be nested deeper than its own.
        own_name = joint.name.rpartition("::")[2] if model.file.format == "sdf" else joint.name
        namesakes = [it for it in made if it.name() == own_name]
        if not namesakes:
            raise ImporterError(f"Drake's importer makes no joint `{joint.name}`", joint=joint.name)
        joints.append(max(namesakes, key=lambda it: _scoped(plant, it.child_body()) == body.name))
    root = next((it for it in _links(plant) if _scoped(plant, it) == root_name), plant.world_body())
    is_held = any(it.child_body().index() == root.index() for it in made)
    if not model.floating_base and root_name != "world" and not is_held:
        plant.WeldFrames(plant.world_frame(), root.body_frame())
    if "position-limits" not in model.features:
        for joint in joints:
            joint.set_position_limits([-np.inf], [np.inf])
    return root, joints


def _links(plant: Any) -> list[Any]:
    return [plant.get_body(BodyIndex(index)) for index in range(1, plant.num_bodies())]


def _scoped(plant: Any, element: Any) -> str:
    """Its name, after those of the nested models that lead to it."""
    _, *scopes = plant.GetModelInstanceName(element.model_instance()).split("::")
    return "::".join([*scopes, element.name()])


def row_order(plant: Any, free_root: Any | None, joints: list[Any]) -> Any:
    """Where each number of a row is in the plant's state, which has rotation first."""
    first_velocity, order = plant.num_positions(), []
    if free_root is not None:
        q = free_root.floating_positions_start()
        v = free_root.floating_velocities_start_in_v() + first_velocity
        order = [*range(q + 4, q + 7), *range(q, q + 4), *range(v + 3, v + 6), *range(v, v + 3)]
    order += [joint.position_start() for joint in joints]
    order += [joint.velocity_start() + first_velocity for joint in joints]
    return np.array(order, np.intp)


def set_inertias(plant: Any, context: Any, model: Model) -> None:
    """Gives the first link of each body all of the body's inertia, and the others none."""
    bodies = {body.name: body for body in model.bodies}
    for link in _links(plant):
        body = model.bodies[0] if link.is_floating_base_body() else bodies.get(_scoped(plant, link))
        inertia = SpatialInertia.Zero() if body is None else _spatial_inertia(body)
        link.SetSpatialInertiaInBodyFrame(context, inertia)


def _instances(plant: Any, model: Mechanism) -> list[Any]:
    """For each body. Drake switches gravity for a whole model instance."""
    robot = plant.AddModelInstance("robot")
    shares = list(model.gravity_compensation)
    if not model.floating_base:
        shares[0] = 0
    for body, share in zip(model.bodies, shares):
        if share not in (0, 1):
            raise UnsupportedError(
                f"Drake has gravity either on or off, so it cannot take away {share:g} of the "
                f"weight of link `{body.name}`; add `--without gravity-compensation`"
            )
    if not any(shares):
        return [robot] * len(shares)
    weightless = plant.AddModelInstance("weightless")
    plant.set_gravity_enabled(weightless, False)
    return [weightless if share else robot for share in shares]


def _spatial_inertia(body: Body) -> Any:
    """Without Drake's check, which refuses a tensor that no real body has."""
    mass, center = max(body.mass, _LEAST_MASS), np.array(body.center_of_mass)
    unit = np.array(body.inertia) / mass + center @ center * np.eye(3) - np.outer(center, center)
    about_origin = UnitInertia(*np.diag(unit), unit[0, 1], unit[0, 2], unit[1, 2])
    return SpatialInertia(mass, center, about_origin, skip_validity_check=True)
