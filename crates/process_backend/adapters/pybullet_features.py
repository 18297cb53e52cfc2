"""Servos and couplings, each by the call that PyBullet has for it."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import pybullet

from harness_adapter import Mechanism, Mimic, UnsupportedError, Vector

UNLIMITED_FORCE = 1e100
MAX_LINKS = 128
MAX_MOVING_JOINTS = 121  # A state holds 128 coordinates, of which the base takes 7.


def check_size(joints: int, moving_joints: int) -> None:
    """Past the size of its buffers PyBullet reads no state back, or overruns them."""
    if joints >= MAX_LINKS or moving_joints > MAX_MOVING_JOINTS:
        raise UnsupportedError(
            f"PyBullet holds at most {MAX_LINKS} links and {MAX_MOVING_JOINTS} moving joints"
        )


def refuse_what_it_lacks(model: Mechanism) -> None:
    for joint, features in zip(model.joints, model.joint_features):
        clamps_bare_effort = features.effort_limit is not None and not (features.kp or features.kd)
        for needed, feature, reason in (
            (features.armature, "armature", "PyBullet has no rotor inertia"),
            (features.stiffness, "springs", "PyBullet has no joint springs"),
            (features.speed_limit is not None, "speed-limits", "PyBullet has one cap for a body"),
            (clamps_bare_effort, "effort-limits", "PyBullet limits only a servo's effort"),
        ):
            if needed:
                raise UnsupportedError(
                    f"joint `{joint.name}` needs `{feature}`, but {reason}; to leave that out of "
                    f"both sides, add `--without {feature}`"
                )


class Servos:
    """With `PD_CONTROL`, whose gains are in N·m/rad, or `POSITION_CONTROL`, whose gains are not."""

    def __init__(self, body: int, links: Sequence[int], model: Mechanism, mode: int) -> None:
        self._body, self._mode = body, mode
        self._servos = [
            (index, links[index], features)
            for index, features in enumerate(model.joint_features)
            if features.kp or features.kd
        ]
        self._positions: Vector = ()
        self._velocities: Vector = ()

    def aim(self, positions: Vector, velocities: Vector) -> None:
        self._positions, self._velocities = positions, velocities

    def command(self, efforts: Vector) -> list[float]:
        """Sends the targets, and returns the efforts that are left for `TORQUE_CONTROL`."""
        left = list(efforts)
        for index, link, features in self._servos:
            position, velocity = self._positions[index], self._velocities[index]
            limit = features.effort_limit
            if self._mode == pybullet.PD_CONTROL and limit is None:
                limit = UNLIMITED_FORCE
            elif self._mode == pybullet.PD_CONTROL:
                # The limit does not cover TORQUE_CONTROL, so the effort goes in as a moved target.
                if features.kp:
                    position += left[index] / features.kp
                else:
                    velocity += left[index] / features.kd
                left[index] = 0.0
            pybullet.setJointMotorControl2(
                self._body,
                link,
                self._mode,
                targetPosition=position,
                targetVelocity=velocity,
                positionGain=features.kp,
                velocityGain=features.kd,
                **({} if limit is None else {"force": limit}),
            )
        return left

    def release(self) -> None:
        """A `PD_CONTROL` outlives `resetSimulation`, and would drive the next robot."""
        for _, link, _ in self._servos:
            pybullet.setJointMotorControl2(self._body, link, self._mode, force=0)


def add_gear(body: int, follower: int, leader: int, multiplier: float) -> None:
    """It ties the velocities, which keeps the offset that the joints start with.

    An `erp` would tie the positions too, but divides their round-off by the step squared.
    """
    axis, origin = (1, 0, 0), (0, 0, 0)  # A gear uses neither.
    gear = pybullet.createConstraint(
        body, follower, body, leader, pybullet.JOINT_GEAR, axis, origin, origin
    )
    pybullet.changeConstraint(gear, gearRatio=-multiplier, maxForce=UNLIMITED_FORCE)


def declared_mimics(robot: Element, model: Mechanism) -> dict[int, Mimic]:
    """The file's, by the follower's index. A leader may follow another joint in turn."""
    indices = {joint.name: index for index, joint in enumerate(model.joints)}
    return {
        indices[joint.attrib["name"]]: Mimic(
            indices[mimic.attrib["joint"]],
            float(mimic.get("multiplier", 1)),
            float(mimic.get("offset", 0)),
        )
        for joint in robot.findall("joint")
        for mimic in joint.findall("mimic")
        if joint.get("name") in indices and mimic.get("joint") in indices
    }
