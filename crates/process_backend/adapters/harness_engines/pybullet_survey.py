"""Measures a body's stops and motors, which PyBullet has no call to read.

Each probe moves the body and takes a step, in a world without gravity or contacts.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

# No stop is further out than this, in rad or m.
FAR = 1000.0
# The slowest that the joint's motor does not hold is the one that a stop can surely hold.
_SPEEDS = (1e-3, 1e-2, 0.1, 1.0, 10.0, 90.0)
# In N·m·s, whatever the step.
_DEFAULT_IMPULSE = 1.0
_BISECTIONS = 80


@contextmanager
def surveying(client: Any, body: int, links: list[int]) -> Iterator[Survey]:
    """Meanwhile no link is so light that its motor would stop it dead from the speed cap."""
    with ExitStack() as undo:
        for link in range(-1, client.getNumJoints(body)):
            mass, _, moments, *_ = client.getDynamicsInfo(body, link)
            if link >= 0 or mass > 0:
                set_inertia = partial(client.changeDynamics, body, link)
                undo.callback(set_inertia, mass=mass, localInertiaDiagonal=moments)
                set_inertia(mass=mass + 1, localInertiaDiagonal=[it + 1 for it in moments])
        yield Survey(client, body, links)


class Survey:
    def __init__(self, client: Any, body: int, links: list[int]) -> None:
        self._client, self._body = client, body
        self._pose = {link: client.getJointState(body, link)[0] for link in links}
        self._timestep = client.getPhysicsEngineParameters()["fixedTimeStep"]

    def _step_from(self, link: int, position: float, speed: float) -> tuple[float, float]:
        """The joint's speed after a step, and its motor's effort."""
        for other, own in self._pose.items():
            self._client.resetJointState(self._body, other, own, 0)
        self._client.resetJointState(self._body, link, position, speed)
        self._client.resetBaseVelocity(self._body, (0, 0, 0), (0, 0, 0))
        self._client.stepSimulation()
        _, after, _, effort = self._client.getJointState(self._body, link)
        return after, effort

    def stops(self, link: int) -> tuple[float, float] | None:
        """`getJointInfo` has those of the file, and knows nothing of `changeDynamics`."""
        lower, upper = self._client.getJointInfo(self._body, link)[8:10]
        if lower > upper:
            lower, upper = -FAR, FAR
        found = self._stop(link, -1, lower), self._stop(link, 1, upper)
        return None if found == (-FAR, FAR) else found

    def _stop(self, link: int, way: int, written: float) -> float:
        def passes(position: float, speed: float, share: float = 0.01) -> bool:
            return way * self._step_from(link, position, way * speed)[0] > share * speed

        inside, outside = -way * FAR, way * FAR
        speed = next((it for it in _SPEEDS if passes(inside, it, share=0.5)), None)
        if speed is None:
            return written  # Its motor hides the stop.
        if passes(outside, speed):
            return outside
        if not passes(written, speed) and passes(math.nextafter(written, inside), speed):
            return written
        for _ in range(_BISECTIONS):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if passes(middle, speed) else (inside, middle)
        return outside

    def brake(self, link: int) -> float | None:
        """The force of a motor that the user has set to act as friction. Lift the stops first."""
        position, speed = self._pose[link], _SPEEDS[-1]
        effort = self._step_from(link, position, speed)[1]
        if effort >= 0 or math.isclose(-effort * self._timestep, _DEFAULT_IMPULSE):
            return None
        if effort != self._step_from(link, position, speed / 2)[1]:
            return None  # It has more force than this needs.
        has_a_target = any(self._step_from(link, position + it, 0)[1] for it in (-0.1, 0.1))
        return None if has_a_target else -effort
