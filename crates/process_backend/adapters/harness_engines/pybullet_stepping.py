"""Steps a PyBullet body. Its quaternions are x, y, z, w, and a base is placed by its inertia."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from inspect import isbuiltin
from pathlib import Path
from typing import Any

import pybullet

from harness_adapter import Base, Description, Input, Option, Simulation, State, Vector
from harness_engines.pybullet_advice import ADVICE
from harness_vectors import add, compose, cross, inverse, negate, rotate


def description(options: Sequence[Option] = ()) -> Description:
    return Description(_installed_version(), options, ADVICE)


def _installed_version() -> str:
    """The module states only the version of its interface, and importlib.metadata loads slowly."""
    for record in Path(pybullet.__file__).parent.glob("pybullet-*-info"):
        return record.stem.split("-")[1]
    return f"API {pybullet.getAPIVersion()}"


class Client(int):
    """A client's id that also has PyBullet's calls, since users' code takes it either way."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(pybullet, name)
        if isbuiltin(found):
            found = partial(found, physicsClientId=int(self))
        setattr(self, name, found)
        return found


class PyBulletStepping(Simulation):
    """A subclass makes the body, and then calls `_take`."""

    def _take(
        self,
        client: Any,
        body: int,
        links: list[int],
        floating_base: bool,
        brakes: Mapping[int, float],
    ) -> None:
        """`links` are the joints', in order. `brakes` has the force of each link's motor."""
        self._client, self._body, self._links = client, body, links
        self._floating_base, self._brakes = floating_base, brakes
        self._center_of_mass, axes = client.getDynamicsInfo(body, -1)[3:5]
        self._base_from_inertial = (axes[3], *axes[:3])
        self._timestep, self._diverged = 0.0, False

    def _set_timestep(self, timestep: float) -> None:
        self._timestep = timestep
        self._client.setTimeStep(timestep)
        if self._brakes:
            # A motor's force is stored as an impulse, for the step at the time of the call.
            links, forces = zip(*self._brakes.items())
            self._client.setJointMotorControlArray(
                self._body, links, pybullet.VELOCITY_CONTROL, forces=forces
            )

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        self._client.setGravity(*gravity)
        if timestep != self._timestep:
            self._set_timestep(timestep)
        if state.base is not None:
            self._write_base(state.base)
        for link, position, velocity in zip(self._links, state.positions, state.velocities):
            self._client.resetJointState(self._body, link, position, velocity)

    def step(self, applied: Input, count: int) -> Iterator[Vector]:
        client, body, links, efforts = self._client, self._body, self._links, applied.efforts
        driven, pushed = any(efforts), any(applied.force) or any(applied.torque)
        row = self._read_base() if pushed else []
        for _ in range(count):
            if driven:
                client.setJointMotorControlArray(
                    body, links, pybullet.TORQUE_CONTROL, forces=efforts
                )
            if pushed:
                client.applyExternalForce(body, -1, applied.force, row[:3], pybullet.WORLD_FRAME)
                client.applyExternalTorque(body, -1, applied.torque, pybullet.WORLD_FRAME)
            client.stepSimulation()
            row = self._read_base() if self._floating_base else []
            if links:
                joints = client.getJointStates(body, links)
                row += [joint[0] for joint in joints]
                row += [joint[1] for joint in joints]
            yield row
        self._diverged |= not math.isfinite(sum(row))

    def _write_base(self, base: Base) -> None:
        arm = rotate(base.orientation, self._center_of_mass)
        axes = compose(base.orientation, self._base_from_inertial)
        self._client.resetBasePositionAndOrientation(
            self._body, add(base.position, arm), xyzw(axes)
        )
        velocity = add(base.velocity, cross(base.angular_velocity, arm))
        self._client.resetBaseVelocity(self._body, velocity, base.angular_velocity)

    def _read_base(self) -> list[float]:
        center, (x, y, z, w) = self._client.getBasePositionAndOrientation(self._body)
        velocity, spin = self._client.getBaseVelocity(self._body)
        orientation = compose((w, x, y, z), inverse(self._base_from_inertial))
        arm = negate(rotate(orientation, self._center_of_mass))
        return [*add(center, arm), *orientation, *add(velocity, cross(spin, arm)), *spin]


def xyzw(quaternion: Vector) -> Vector:
    return (*quaternion[1:], quaternion[0])
