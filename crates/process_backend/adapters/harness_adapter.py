"""The protocol of docs/protocol.md, for adapters in Python 3.9 or later.

An adapter subclasses `Simulation` and calls `serve`. Units are SI, and quaternions are w, x, y, z.
"""

from __future__ import annotations

import json
import os
import sys
from abc import ABC, abstractmethod
from array import array
from binascii import b2a_base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any, Callable, Literal, NamedTuple, TypedDict

PROTOCOL = 1

Vector = Sequence[float]


class UnsupportedError(Exception):
    """The engine cannot do what the run needs. The message gives the reason."""


class OptionsError(Exception):
    """The options do not go together."""


class Options(NamedTuple):
    """What follows the engine's name in `--engine`."""

    stock: bool
    given: dict[str, list[str]]

    def get(self, key: str, default: str) -> str:
        return self.given.get(key, [default])[0]

    def has(self, key: str, value: str) -> bool:
        return value in self.given.get(key, ())


class Option(NamedTuple):
    """A `key=value` option. The harness refuses a value that is not listed, unless none is."""

    name: str
    values: Sequence[str]  # The default first.
    help: str
    repeatable: bool = False


def fix_option(options: Options, causes: Iterable[str]) -> Option:
    """The option `fix=CAUSE`, which applies the remedy for one cause on top of stock."""
    if "fix" in options.given and not options.stock:
        raise OptionsError("`fix` goes with `stock`; the matched profile has every remedy")
    return Option("fix", list(causes), "with stock: applies the remedy for a cause", True)


class Description(NamedTuple):
    version: str
    options: Sequence[Option] = ()
    advice: dict[str, str] | None = None  # By cause.
    precision: Literal["f32", "f64"] = "f64"


class Body(NamedTuple):
    """Links that move as one, in the frame of the first."""

    name: str
    mass: float
    center_of_mass: Vector
    inertia: Sequence[Vector]  # About the centre of mass, in the body's axes.
    principal_moments: Vector
    principal_axes: Vector  # The quaternion that takes them to the body's axes.


class Joint(NamedTuple):
    """`joints[i]` moves `bodies[i + 1]`."""

    name: str
    kind: Literal["revolute", "prismatic"]
    parent: int
    position: Vector  # With `orientation`, the child's pose in its parent when the joint is at 0.
    orientation: Vector
    axis: Vector  # Of unit length, in the child's frame.
    damping: float
    friction: float


class Urdf(NamedTuple):
    """The user's file, with any xacro expanded."""

    path: str
    text: str
    meshes: dict[str, str | None]  # Each `filename`, and its absolute path if it was found.


class Model(NamedTuple):
    """The matched profile builds `bodies` and `joints`. The stock one imports `urdf`."""

    name: str
    floating_base: bool
    bodies: list[Body]
    joints: list[Joint]
    urdf: Urdf


@dataclass(frozen=True)
class Mimic:
    """Holds a joint at `multiplier * q + offset`, where q is the position of `joints[leader]`."""

    leader: int  # It follows no other joint itself.
    multiplier: float
    offset: float


@dataclass(frozen=True)
class JointFeatures:
    """What a joint has beyond damping and friction. Under stock, only what its file does not say.

    Its drive is `effort + kp * (target - q) + kd * (target_velocity - v)`, within `effort_limit`.
    """

    armature: float = 0.0
    stiffness: float = 0.0
    spring_position: float = 0.0
    kp: float = 0.0
    kd: float = 0.0
    effort_limit: float | None = None
    mimic: Mimic | None = None
    speed_limit: float | None = None
    position_limits: Vector | None = None


class Mechanism(Model):
    """A `Model` with its features. It has only those that the adapter lists in `serve`."""

    features: frozenset[str]
    enforced: frozenset[str]  # Those of them that the file itself declares, for stock to keep.
    joint_features: list[JointFeatures]  # One for each joint.
    gravity_compensation: list[float]  # For each body, the share of its weight to take away.


class Base(NamedTuple):
    """A free base, in the world frame, at the root link's origin."""

    position: Vector
    orientation: Vector
    velocity: Vector
    angular_velocity: Vector


class State(NamedTuple):
    base: Base | None
    positions: Vector
    velocities: Vector


class Input(NamedTuple):
    """The force and torque are in the world frame, at the base's origin; zero if it is fixed."""

    efforts: Vector
    force: Vector
    torque: Vector


class Override(TypedDict):
    setting: str
    default: str
    value: str
    reason: str


class Simulation(ABC):
    """A robot in the engine. `reset` comes before the first step."""

    def __init__(self) -> None:
        self.overrides: list[Override] = []
        self.notes: list[str] = []

    def override(self, setting: str, default: object, value: object, reason: str) -> None:
        """Reports one of the engine's defaults that loading changed."""
        self.overrides.append(
            Override(setting=setting, default=str(default), value=str(value), reason=reason)
        )

    @abstractmethod
    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        """Starts afresh: nothing of earlier steps may remain."""

    @abstractmethod
    def step(self, applied: Input, count: int) -> Iterable[Iterable[float]]:
        """Takes `count` steps, applying the input in each, and gives the state after each.

        A state is a row: the 13 numbers of `Base` if it is free, every joint's position, then every
        joint's velocity. Yield the rows, or return them as a list or a NumPy array.
        """

    def aim(self, positions: Vector, velocities: Vector) -> None:
        """Sets the servos' targets. For a robot with servos, it comes before every `step`."""
        raise UnsupportedError("the engine takes no targets for servos")

    def close(self) -> None:  # noqa: B027
        """Frees the robot, before the next is loaded."""


Describe = Callable[[Options], Description]
Load = Callable[[Options, Mechanism], Simulation]
Features = Callable[[Options], Iterable[str]]


def serve(describe: Describe, load: Load, features: Features | None = None) -> None:
    """Answers requests until the input ends. From here on, all printing goes to standard error.

    `features` names what the engine has beyond rigid bodies, damping and friction.
    """
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    replies.write(b"\n")  # Ends any line that an import left open.
    session = _Session(describe, load, features)
    for line in sys.stdin.buffer:
        replies.write(session.answer(json.loads(line.decode())) + b"\n")
        replies.flush()
    session.unload()


class _Session:
    def __init__(self, describe: Describe, load: Load, features: Features | None) -> None:
        self._features = features
        self._describe = describe
        self._load = load
        self._options = Options(stock=False, given={})
        self._simulation: Simulation | None = None
        self._floating_base = False

    def answer(self, request: dict[str, Any]) -> bytes:
        try:
            reply = self._dispatch(request)
        except UnsupportedError as error:
            reply = {"error": str(error), "kind": "unsupported"}
        except OptionsError as error:
            reply = {"error": str(error), "kind": "options"}
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            reply = {"error": f"{type(error).__name__}: {error}", "kind": "failed"}
        if isinstance(reply, bytes):
            return b'{"packed":"%s"}' % b2a_base64(reply, newline=False)
        return json.dumps(reply).encode()

    def unload(self) -> None:
        simulation, self._simulation = self._simulation, None
        if simulation is not None:
            simulation.close()

    def _dispatch(self, request: dict[str, Any]) -> dict[str, Any] | bytes:
        op = request["op"]
        if op == "describe":
            self._options = Options(request["stock"], request["options"])
            greeting = _greeting(self._describe(self._options))
            listed = self._features(self._options) if self._features else ()
            return {**greeting, "features": list(listed)}
        if op == "load":
            self.unload()
            self._floating_base = request["floating_base"]
            self._simulation = self._load(self._options, _model(request))
            return {"overrides": self._simulation.overrides, "notes": self._simulation.notes}
        if self._simulation is None:
            raise ValueError(f"`{op}` before `load`")
        if op == "step":
            return _step(self._simulation, request)
        if op == "reset":
            self._reset(self._simulation, request)
            return {}
        if op == "probe":
            packed = []
            for probe in request["probes"]:
                self._reset(self._simulation, probe)
                packed.append(_step(self._simulation, probe))
            return b"".join(packed)
        raise ValueError(f"unknown request `{op}`")

    def _reset(self, simulation: Simulation, request: dict[str, Any]) -> None:
        row, base = request["state"], None
        if self._floating_base:
            base, row = Base(row[:3], row[3:7], row[7:10], row[10:13]), row[13:]
        joints = len(row) // 2
        state = State(base, row[:joints], row[joints:])
        simulation.reset(request["gravity"], request["timestep"], state)


def _greeting(description: Description) -> dict[str, Any]:
    return {
        "protocol": PROTOCOL,
        "version": description.version,
        "precision": description.precision,
        "options": [option._asdict() for option in description.options],
        "advice": description.advice or {},
        "probe": True,
    }


def _model(request: dict[str, Any]) -> Mechanism:
    model = Mechanism(
        request["name"],
        request["floating_base"],
        [Body._make(map(body.get, Body._fields)) for body in request["bodies"]],
        [Joint._make(map(joint.get, Joint._fields)) for joint in request["joints"]],
        Urdf._make(map(request["urdf"].get, Urdf._fields)),
    )
    model.features = frozenset(request.get("features", ()))
    model.enforced = frozenset(request.get("enforced", ()))
    model.joint_features = [_joint_features(joint) for joint in request["joints"]]
    model.gravity_compensation = [it.get("gravity_compensation", 0.0) for it in request["bodies"]]
    return model


def _joint_features(joint: dict[str, Any]) -> JointFeatures:
    given = {key.name: joint[key.name] for key in fields(JointFeatures) if key.name in joint}
    if "mimic" in given:
        given["mimic"] = Mimic(*(joint["mimic"][key.name] for key in fields(Mimic)))
    return JointFeatures(**given)


def _step(simulation: Simulation, request: dict[str, Any]) -> bytes:
    """The states as little-endian doubles: printing them as text costs more than the steps do."""
    applied = Input(request["efforts"], request["force"], request["torque"])
    if "targets" in request:
        simulation.aim(request["targets"], request["target_velocities"])
    rows = simulation.step(applied, request["count"])
    if hasattr(rows, "astype"):
        return bytes(rows.astype("<f8", copy=False).tobytes())
    doubles = array("d", list(chain.from_iterable(rows)))
    if sys.byteorder == "big":
        doubles.byteswap()
    return doubles.tobytes()
