"""A Drake plant that the user's own code has filled."""

from __future__ import annotations

from typing import Any

import numpy as np

from harness_adapter import Mechanism, MismatchError, Vector
from harness_engines import own_model

FEATURES = (*own_model.FEATURES, "position-limits")


def finalize(plant: Any, model: Mechanism) -> tuple[Any | None, list[Any]]:
    """Gives the root body if it is free, and the joints in the model's order."""
    if plant.is_finalized():
        raise MismatchError(
            "your loader has finalized the plant, whose joint limits then cannot be lifted",
            "leave `plant.Finalize()` to the harness",
        )
    made = list(map(plant.get_joint, plant.GetJointIndices()))
    moving = [joint for joint in made if joint.num_velocities() > 0]
    places = own_model.match_joints(model, [joint.name() for joint in moving])
    joints = [moving[place] for place in places]
    if "position-limits" not in model.features:
        for joint in joints:
            joint.set_position_limits([-np.inf], [np.inf])

    parents = {joint.child_body().index(): joint.parent_body() for joint in made}
    world = plant.world_body().index()

    def top(body: Any) -> Any:
        """The first body of its tree."""
        parent = parents.get(body.index())
        return body if parent is None or parent.index() == world else top(parent)

    root = top(joints[0].child_body() if joints else plant.GetBodyByName(model.bodies[0].name))
    surplus = [
        joint.name()
        for place, joint in enumerate(moving)
        if place not in places and top(joint.child_body()).index() == root.index()
    ]
    is_free = root.index() not in parents
    own_model.require_the_same_freedoms(model, is_free, surplus)
    plant.Finalize()
    return root if is_free else None, joints


def root_orientation(plant: Any, model: Mechanism) -> Vector:
    """A scene may hold a fixed robot at a slant."""
    name = model.bodies[0].name
    if model.floating_base or not plant.HasBodyNamed(name):
        return (1, 0, 0, 0)
    pose = plant.GetBodyByName(name).EvalPoseInWorld(plant.CreateDefaultContext())
    return tuple(pose.rotation().ToQuaternion().wxyz())
