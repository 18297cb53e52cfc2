"""How efforts, targets and controls reach MuJoCo's joints.

A joint's `actuatorfrcrange` clamps the sum of its actuators, and not `qfrc_applied`. So a joint
gets a motor, a position and a velocity actuator, unless an actuator of the file acts on it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np

from harness_adapter import Actuator, Mechanism, Simulation, UnsupportedError, Vector

# From an effort, a target and a target velocity.
Control = Callable[[float, float, float], float]

# What a default class can give an actuator. Older versions lack the last few.
_INHERITED = (
    "gear",
    "group",
    "dyntype",
    "ctrlrange",
    "ctrllimited",
    "forcerange",
    "forcelimited",
    "actrange",
    "actlimited",
    "inheritrange",
    "armature",
    "damping",
    "delay",
)


def needs_actuators(model: Mechanism) -> bool:
    return bool(model.features or model.actuators)


def add_drives(spec: Any, names: Sequence[str], model: Mechanism, is_imported: bool) -> None:
    """Adds the actuators that `Drives` controls to the joints of these names."""
    for actuator in model.actuators:
        if actuator.role == "general" and not is_imported:
            _add_general(spec, names, actuator)
    fitted = _fitted(model)
    for index, (name, features) in enumerate(zip(names, model.joint_features)):
        # A range that is not about zero is no effort limit, and is for general actuators alone.
        joint, is_lopsided = spec.joint(name), sum(features.actuator_range or ()) != 0
        if index in fitted and features.effort_limit is not None:
            # Compiled as a wider range, since the compiler refuses one of no width.
            joint.actfrcrange, joint.actfrclimited = (-1, 1), True
        elif index in fitted and ("effort-limits" not in model.enforced or is_lopsided):
            joint.actfrclimited = False
        elif index not in fitted and features.actuator_range and not is_imported:
            joint.actfrcrange, joint.actfrclimited = features.actuator_range, True
    empty = mujoco.MjSpec()
    plain = empty.add_actuator()
    for index in fitted:
        _add_actuator(spec, names[index], plain).set_to_motor()
    for index in fitted:
        _add_actuator(spec, names[index], plain).set_to_position(kp=model.joint_features[index].kp)
    for index in fitted:
        _add_actuator(spec, names[index], plain).set_to_velocity(kv=model.joint_features[index].kd)


def _fitted(model: Mechanism) -> list[int]:
    """The joints that get the three actuators."""
    taken = {joint for it in model.actuators if it.role != "off" for joint, _ in it.gears}
    fitted = []
    for index, joint in enumerate(model.joint_features if needs_actuators(model) else ()):
        is_needed = joint.kp or joint.kd or joint.effort_limit is not None
        if is_needed and index in taken and joint.actuator_range:
            raise UnsupportedError(
                f"joint `{model.joints[index].name}` has one `actuatorfrcrange`, which cannot "
                "clamp its general actuators apart from its servo; add `--without servos`"
            )
        if is_needed or index not in taken:
            fitted.append(index)
    return fitted


def _add_actuator(spec: Any, joint: str, plain: Any) -> Any:
    """With nothing of the file's default class, but as `plain` is."""
    actuator = spec.add_actuator(trntype=mujoco.mjtTrn.mjTRN_JOINT, target=joint)
    for name in filter(lambda it: hasattr(actuator, it), _INHERITED):
        setattr(actuator, name, getattr(plain, name))
    return actuator


def _add_general(spec: Any, names: Sequence[str], actuator: Actuator) -> None:
    tendon = spec.add_tendon(name=actuator.name)
    for joint, gear in actuator.gears:
        tendon.wrap_joint(names[joint], gear)
    made = spec.add_actuator(
        name=actuator.name, trntype=mujoco.mjtTrn.mjTRN_TENDON, target=actuator.name
    )
    made.biastype, made.gainprm[0], made.biasprm[:3] = (
        mujoco.mjtBias.mjBIAS_AFFINE,
        actuator.gain,
        actuator.bias,
    )
    if actuator.control_range is not None:
        made.ctrlrange, made.ctrllimited = actuator.control_range, True
    if actuator.force_range is not None:
        made.forcerange, made.forcelimited = actuator.force_range, True


def added_and_imported(
    built: Any, model: Mechanism, is_imported: bool
) -> tuple[list[int], dict[int, int]]:
    """Of a model from `add_drives`: the joints that it has fitted, and the actuators' places."""
    fitted = _fitted(model)
    # Only the cleaned copy names every actuator. If the robot has them all, their order serves.
    has_all = is_imported and built.nu - 3 * len(fitted) == len(model.actuators)
    return fitted, {
        index: index if has_all else built.actuator(actuator.name).id
        for index, actuator in enumerate(model.actuators)
        if actuator.role == "general" or is_imported
    }


class Drives:
    def __init__(
        self,
        built: Any,
        joints: Sequence[int],
        model: Mechanism,
        simulation: Simulation,
        fitted: Sequence[int],
        places: Mapping[int, int],
    ) -> None:
        """`fitted` joints have our three actuators. `places` has the id of each of the file's."""
        self._fitted = np.array(fitted, np.intp)
        for index in self._fitted:
            if (limit := model.joint_features[index].effort_limit) is not None:
                built.jnt_actfrcrange[joints[index]] = -limit, limit
        self.data = data = mujoco.MjData(built)
        first = built.nu - 3 * len(self._fitted)
        self._efforts, self._positions, self._velocities = np.split(data.ctrl[first:], 3)
        self._controls, self._forces = data.ctrl, data.qfrc_applied
        self._targets: tuple[Vector, Vector] = ([0.0] * len(joints),) * 2
        self._general: list[tuple[int, int]] = []
        self._own: list[tuple[int, int, Control]] = []
        for index, place in places.items():
            self._take(built, index, place, model.actuators[index], simulation)
        through_actuators = {*self._fitted, *(joint for _, joint, _ in self._own)}
        self._bare = np.array(
            [i for i in range(len(joints)) if i not in through_actuators], np.intp
        )
        self._bare_dofs = built.jnt_dofadr[np.array(joints, np.intp)[self._bare]].astype(np.intp)

    def _take(
        self, built: Any, index: int, place: int, actuator: Actuator, simulation: Simulation
    ) -> None:
        if actuator.role == "general":
            self._general.append((place, index))
        elif actuator.role == "off":
            built.actuator_gainprm[place] = built.actuator_biasprm[place] = 0
            built.actuator_forcelimited[place] = False
        else:
            self._own.append((place, actuator.gears[0][0], _control(built, place, actuator)))
            if any(actuator.bias[1:]) and built.actuator_ctrllimited[place]:
                built.actuator_ctrllimited[place] = False
                if all(it["setting"] != "ctrlrange" for it in simulation.overrides):
                    reason = "a servo's control carries an effort as well as a target"
                    simulation.override("ctrlrange", "the file's", "none on servos", reason)

    def aim(self, positions: Vector, velocities: Vector) -> None:
        self._targets = positions, velocities
        self._positions[:] = np.take(positions, self._fitted)
        self._velocities[:] = np.take(velocities, self._fitted)

    def control(self, controls: Vector) -> None:
        for place, index in self._general:
            self._controls[place] = controls[index]

    def apply(self, efforts: Vector) -> None:
        if self._bare.size:
            self._forces[self._bare_dofs] = np.take(efforts, self._bare)
        if self._fitted.size:
            self._efforts[:] = np.take(efforts, self._fitted)
        positions, velocities = self._targets
        for place, joint, control in self._own:
            self._controls[place] = control(efforts[joint], positions[joint], velocities[joint])


def _control(built: Any, place: int, actuator: Actuator) -> Control:
    """A servo's control carries the effort too, which gains unlike the file's must not scale."""
    gain, damping = float(built.actuator_gainprm[place, 0]), float(built.actuator_biasprm[place, 2])
    is_as_written = (gain, damping) == (actuator.gain, actuator.bias[2])
    if is_as_written or not any(actuator.bias[1:]) or gain == 0:
        return actuator.control_for
    carrier = replace(actuator, gain=gain, bias=(0, 0, damping))
    return lambda effort, target, target_velocity: (
        actuator.control_for(0, target, 0) + carrier.control_for(effort, 0, target_velocity)
    )
