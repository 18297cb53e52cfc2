"""A MuJoCo model that the user's own code has built."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import mujoco

from harness_adapter import Mechanism, MismatchError, State, UnsupportedError, Vector
from harness_engines import own_model
from harness_engines.mujoco_drives import Drives
from harness_engines.mujoco_stepping import MujocoStepping
from harness_vectors import rotate

FEATURES = (*own_model.FEATURES, "servos", "effort-limits", "general-actuators", "position-limits")

# In place of the advice on giving a URDF its actuators.
_OF_ACTUATORS = (
    "Compare `model.actuator(name)` with your file: its gear, gainprm, biasprm, ctrlrange and "
    "forcerange, and whether they are limited."
)


@contextmanager
def without_a_log_file() -> Iterator[None]:
    """MuJoCo writes its warnings into the working folder. A run that diverges says so itself."""
    handler = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda _: None)
    try:
        yield
    finally:
        mujoco.set_mju_user_warning(handler)


class OwnMujoco(MujocoStepping):
    """It steps a copy, so that the user's model stays as it is."""

    def __init__(self, original: Any, model: Mechanism) -> None:
        super().__init__()
        self.copy = built = copy.copy(original)
        joints, free = _joints(built, model)
        _require_actuators_for_drives(model)
        drives = Drives(built, joints, model, self, (), _actuators(built, model))
        self._take(built, joints, free, drives)
        self._world_from_root = self._root_orientation(model)
        self._leave_out_contacts_and_limits(model)
        if model.actuators:
            self.advise("effort", _OF_ACTUATORS)
            self.advise("servo", _OF_ACTUATORS)
        reason = "each motion has its own"
        self.override("gravity", built.opt.gravity.tolist(), "the motion's", reason)
        self.override("timestep", built.opt.timestep, "the motion's", reason)

    def _root_orientation(self, model: Mechanism) -> Vector:
        """A scene may hold a fixed robot at a slant."""
        root = mujoco.mj_name2id(self.copy, mujoco.mjtObj.mjOBJ_BODY, model.bodies[0].name)
        if root < 0 or self.copy.body_weldid[root] != 0:
            return (1, 0, 0, 0)
        mujoco.mj_kinematics(self.copy, self._data)
        return tuple(self._data.xquat[root])

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        super().reset(rotate(self._world_from_root, gravity), timestep, state)


def _joints(built: Any, model: Mechanism) -> tuple[list[int], int | None]:
    """The file's joints, and the free joint of their tree. Other trees only fall."""
    kinds = [int(kind) for kind in built.jnt_type]
    scalar = (int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE))
    moving = [joint for joint, kind in enumerate(kinds) if kind in scalar]
    names = [built.joint(joint).name for joint in moving]
    if len(names) == len(model.joints):  # One without a name is known by its place.
        names = [name or joint.name for name, joint in zip(names, model.joints)]
    joints = [moving[place] for place in own_model.match_joints(model, names)]

    trees = built.dof_treeid[built.jnt_dofadr].tolist()
    own = {trees[joint] for joint in joints}
    if not joints:
        body = mujoco.mj_name2id(built, mujoco.mjtObj.mjOBJ_BODY, model.bodies[0].name)
        own = {int(built.body_treeid[body])} if body > 0 else {0}
    others = [joint for joint, tree in enumerate(trees) if tree in own and joint not in joints]
    free = next((it for it in others if kinds[it] == int(mujoco.mjtJoint.mjJNT_FREE)), None)
    surplus = [built.joint(joint).name or f"joint {joint}" for joint in others if joint != free]
    own_model.require_the_same_freedoms(model, free is not None, surplus)
    return joints, free


def _actuators(built: Any, model: Mechanism) -> dict[int, int]:
    """The id of each of the file's. The user's others stay at a control of zero."""
    places = {}
    for index, actuator in enumerate(model.actuators):
        place = mujoco.mj_name2id(built, mujoco.mjtObj.mjOBJ_ACTUATOR, actuator.name)
        if place < 0 and index < built.nu and not built.actuator(index).name:
            place = index
        if place >= 0:
            places[index] = place
        elif actuator.role != "off":
            raise MismatchError(
                f"your simulation has no actuator `{actuator.name}`",
                "actuators are matched by name, so check against a file with your simulation's",
            )
    return places


def _require_actuators_for_drives(model: Mechanism) -> None:
    """Nothing can be added to a compiled model, and `qfrc_applied` is neither aimed nor clamped."""
    driven = {it.gears[0][0] for it in model.actuators if it.role == "drive"}
    for index, (joint, features) in enumerate(zip(model.joints, model.joint_features)):
        lacks = f"joint `{joint.name}` has no actuator in the file"
        if index not in driven and (features.kp or features.kd):
            raise UnsupportedError(
                f"{lacks} that is this servo. With a `control_period`, servos run in every engine"
            )
        if index not in driven and features.effort_limit is not None:
            raise UnsupportedError(
                f"{lacks}, and MuJoCo limits no other effort; add `--without effort-limits`"
            )
