"""Fills a Drake plant with a robot: exactly, or through Drake's own importer."""

from __future__ import annotations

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

from harness_adapter import Body, Mechanism, Model, UnsupportedError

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


def parse(plant: Any, model: Mechanism, urdf_text: str, root_name: str) -> tuple[Any, list[Any]]:
    """Gives the root body, and the joints in the model's order."""
    try:
        Parser(plant).AddModelsFromString(urdf_text, "urdf")
    except RuntimeError as error:
        raise UnsupportedError(f"Drake's importer refuses the file: {error}") from None
    root = plant.GetBodyByName(root_name)
    if not model.floating_base and root_name != "world":
        plant.WeldFrames(plant.world_frame(), root.body_frame())
    joints = [plant.GetJointByName(joint.name) for joint in model.joints]
    if "position-limits" not in model.features:
        for joint in joints:
            joint.set_position_limits([-np.inf], [np.inf])
    return root, joints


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
    for link in map(plant.get_body, map(BodyIndex, range(1, plant.num_bodies()))):
        body = model.bodies[0] if link.is_floating_base_body() else bodies.get(link.name())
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
