"""A PyBullet body that the user's own code has loaded, in a world that is only borrowed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import pybullet

from harness_adapter import Input, Mechanism, State, UnsupportedError, Vector
from harness_engines import own_model
from harness_engines.pybullet_advice import RELEASE
from harness_engines.pybullet_stepping import PyBulletStepping
from harness_engines.pybullet_survey import FAR, surveying
from harness_vectors import rotate

FEATURES = (*own_model.FEATURES, "effort-limits", "position-limits")

# Between the bodies that are put aside, in m.
_CLEARANCE = 100 * FAR
_NO_STOP = 1e30


def is_body(client: Any, body: object) -> bool:
    ids = [client.getBodyUniqueId(index) for index in range(client.getNumBodies())]
    return isinstance(body, int) and body in ids


class OwnPyBullet(PyBulletStepping):
    """`close` puts back all that it changes."""

    def __init__(self, client: Any, body: int, model: Mechanism) -> None:
        super().__init__()
        infos = [client.getJointInfo(body, link) for link in range(client.getNumJoints(body))]
        moving = {
            name.decode(errors="replace"): link
            for link, name, kind, *_ in infos
            if kind != pybullet.JOINT_FIXED
        }
        names = list(moving)
        links = [moving[names[place]] for place in own_model.match_joints(model, names)]
        surplus = [name for name, link in moving.items() if link not in links]
        is_free = client.getDynamicsInfo(body, -1)[0] != 0
        own_model.require_the_same_freedoms(model, is_free, surplus)
        self._take(client, body, links, is_free, {})
        self._world_from_root = (1, 0, 0, 0) if is_free else self._read_base()[3:7]
        with ExitStack() as undo:
            self._borrow_the_world(undo)
            self._survey(undo, "position-limits" in model.features)
            self._undo = undo.pop_all()
        text = f"Release each joint's default motor with {RELEASE}."
        self.advise("servo", text, joints=names)

    def _borrow_the_world(self, undo: ExitStack) -> None:
        client = self._client
        self._found = client.saveState()
        undo.callback(client.removeState, self._found)
        undo.callback(client.restoreState, self._found)
        settings = client.getPhysicsEngineParameters()
        gravity = [settings[f"gravityAcceleration{axis}"] for axis in "XYZ"]
        undo.callback(client.setGravity, *gravity)
        undo.callback(self._set_timestep, settings["fixedTimeStep"])
        client.setGravity(0, 0, 0)
        reason = "each motion has its own"
        self.override("gravity", gravity, "the motion's", reason)
        self.override("fixedTimeStep", settings["fixedTimeStep"], "the motion's", reason)

        # A collision filter cannot be read, and so could not be put back.
        bodies = map(client.getBodyUniqueId, range(client.getNumBodies()))
        self._others = {
            it: client.getBasePositionAndOrientation(it) for it in bodies if it != self._body
        }
        for other, pose in self._others.items():
            undo.callback(client.resetBasePositionAndOrientation, other, *pose)
        self._put_the_others_aside()
        self.override("contacts", "your own", "none", own_model.OUTSIDE)

    def _put_the_others_aside(self) -> None:
        for place, (other, (_, orientation)) in enumerate(self._others.items(), 1):
            position = (0, 0, -place * _CLEARANCE)
            self._client.resetBasePositionAndOrientation(other, position, orientation)

    def _survey(self, undo: ExitStack, keeps_stops: bool) -> None:
        with surveying(self._client, self._body, self._links) as survey:
            stops = {link: found for link in self._links if (found := survey.stops(link))}
            undo.callback(self._set_stops, stops)
            self._set_stops(dict.fromkeys(stops, (-_NO_STOP, _NO_STOP)))
            self._brakes = {link: force for link in self._links if (force := survey.brake(link))}
        if keeps_stops:
            self._set_stops(stops)
        elif stops:
            self.override("joint limits", "your own", "none", own_model.OUTSIDE)
        self._diverged = True  # A probe far out may have.

    def _set_stops(self, stops: dict[int, tuple[float, float]]) -> None:
        for link, (lower, upper) in stops.items():
            self._client.changeDynamics(
                self._body, link, jointLowerLimit=lower, jointUpperLimit=upper
            )

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        if self._diverged:  # The motors' solver spreads NaN to where a new state does not reach.
            self._client.restoreState(self._found)
            self._put_the_others_aside()
            self._diverged = False
        super().reset(rotate(self._world_from_root, gravity), timestep, state)

    def step(self, applied: Input, count: int) -> Iterator[Vector]:
        for row in super().step(applied, count):
            if any(point[9] > 0 for point in self._client.getContactPoints(self._body)):
                raise UnsupportedError(
                    "the robot touches itself or a wall, and PyBullet cannot switch contacts off "
                    "and back on. Use a loader, as in `pybullet:load=env.py:make`"
                )
            yield row

    def close(self) -> None:
        self._undo.close()
