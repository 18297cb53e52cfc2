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
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from itertools import chain
from typing import Any, BinaryIO, Callable, Literal, NamedTuple, TypedDict

PROTOCOL = 1

Vector = Sequence[float]


class UnsupportedError(Exception):
    """The engine cannot do what the run needs. The message gives the reason."""


@dataclass
class ImporterError(UnsupportedError):
    """The engine's importer refuses the file, or drops a part. The message has its own words."""

    message: str
    line: int | None = None
    joint: str | None = None
    link: str | None = None
    fix: str | None = None

    def __str__(self) -> str:
        return self.message


class OptionsError(Exception):
    """The options do not go together."""


@dataclass
class MismatchError(OptionsError):
    """What the user has given is not this robot, or cannot be used."""

    message: str
    fix: str

    def __str__(self) -> str:
        return self.message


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


@dataclass(frozen=True)
class Fixed:
    """What the engine brings itself, and cannot be told. It gets the checks that remain."""

    model: bool = False  # The user's own code builds it, and `load` only names its joints.
    gravity: Vector | None = None
    timestep: float | None = None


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
    """The user's file, with any xacro expanded. Of another format, its bodies and joints."""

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
    actuator_range: Vector | None = None  # Clamps the sum of its general actuators.


@dataclass(frozen=True)
class Actuator:
    """Gives the force `gain * control + bias . (1, length, velocity)`, each within its range.

    The length is the sum of `gear * q`. Its role is one of these:
    - `general`: `Simulation.control` gives its control.
    - `drive`, under stock only: it is its joint's whole drive, and `control_for` gives its control.
    - `off`: it must give no force.
    """

    name: str
    role: Literal["general", "drive", "off"]
    gears: Sequence[tuple[int, float]]  # Each joint's index, and its gear.
    gain: float
    bias: Vector
    control_range: Vector | None
    force_range: Vector | None

    def control_for(self, effort: float, target: float, target_velocity: float) -> float:
        """The control with which it is that effort and that servo together."""
        gear = self.gears[0][1]
        constant, by_length, by_velocity = self.bias
        aim = gear * (by_length * target + by_velocity * target_velocity)
        return (effort / gear - aim - constant) / self.gain


@dataclass(frozen=True)
class RobotFile:
    """The user's file in its own format. Of a URDF, it says the same as `Model.urdf`."""

    format: str  # "urdf", "mjcf" or "sdf".
    path: str
    text: str
    meshes: dict[str, str | None]
    model: str | None = None  # Which to take, where the file holds several.


class Mechanism(Model):
    """A `Model` with its features. It has only those that the adapter lists in `serve`."""

    features: frozenset[str]
    enforced: frozenset[str]  # Those of them that the file itself declares, for stock to keep.
    joint_features: list[JointFeatures]  # One for each joint.
    gravity_compensation: list[float]  # For each body, the share of its weight to take away.
    actuators: list[Actuator]  # In the order of the file.
    file: RobotFile
    encoding: str = "UTF-8"  # What `file.text` is to be saved in.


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
        self._robot_advice: list[dict[str, Any]] = []

    def override(self, setting: str, default: object, value: object, reason: str) -> None:
        """Reports one of the engine's defaults that loading changed."""
        self.overrides.append(
            Override(setting=setting, default=str(default), value=str(value), reason=reason)
        )

    def advise(
        self, cause: str, text: str, links: Iterable[str] = (), joints: Iterable[str] = ()
    ) -> None:
        """Gives advice that fits this robot, in place of the description's for that cause.

        It is for findings on these links and joints or, without any, for all.
        """
        self._robot_advice.append(
            {"cause": cause, "text": text, "links": list(links), "joints": list(joints)}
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

    def control(self, controls: Vector) -> None:
        """Sets each actuator's control, for the general ones. They are zero until then."""
        raise UnsupportedError("the engine takes no controls for actuators")

    def close(self) -> None:  # noqa: B027
        """Frees the robot, before the next is loaded."""


Describe = Callable[[Options], Description]
Load = Callable[[Options, Mechanism], Simulation]
Features = Callable[[Options], Iterable[str]]

_progress_stream: BinaryIO | None = None


@contextmanager
def busy(doing: str) -> Iterator[None]:
    """Says what takes so long, such as "compiling its kernels". The user sees it after 3 s."""
    _say_progress(doing)
    yield
    _say_progress("")


def _say_progress(doing: str) -> None:
    if _progress_stream is not None:
        _progress_stream.write(json.dumps({"progress": doing}).encode() + b"\n")
        _progress_stream.flush()


def serve(
    describe: Describe,
    load: Load,
    features: Features | None = None,
    as_written: bool = False,
    formats: Sequence[str] = ("urdf",),
    fixed: Callable[[Options], Fixed] | None = None,
    timeout: float | None = None,
    exit_timeout: float | None = None,
) -> None:
    """Answers requests until the input ends. From here on, all printing goes to standard error.

    `features` names what the engine has beyond rigid bodies, damping and friction. With
    `as_written`, stock gets the user's own file first, and the cleaned copy only if that fails.
    `formats` are those that stock has an importer for. `fixed` says what the engine cannot change.
    A slow engine gives the seconds that it may need for one reply, and to exit.
    """
    global _progress_stream
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    replies.write(b"\n")  # Ends any line that an import left open.
    traits = {"as_written": as_written, "formats": formats}
    times = {"timeout": timeout, "exit_timeout": exit_timeout}
    session = _Session(describe, load, features, fixed, {**traits, **times})
    for line in sys.stdin.buffer:
        try:
            request = json.loads(line.decode())
            if request.get("progress"):
                _progress_stream = replies
            reply = session.answer(request)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            text = f"{type(error).__name__}: {error}"
            reply = json.dumps({"error": text, "kind": "failed"}).encode()
        replies.write(reply + b"\n")
        replies.flush()
    session.unload()


class _Session:
    def __init__(
        self,
        describe: Describe,
        load: Load,
        features: Features | None,
        fixed: Callable[[Options], Fixed] | None,
        traits: dict[str, Any],
    ) -> None:
        self._traits = traits
        self._features = features
        self._fixed = fixed
        self._describe = describe
        self._load = load
        self._options = Options(stock=False, given={})
        self._simulation: Simulation | None = None
        self._floating_base = False

    def answer(self, request: dict[str, Any]) -> bytes:
        """Any exception but the protocol's own is the caller's to report."""
        try:
            reply = self._dispatch(request)
        except ImporterError as error:
            place = {"line": error.line, "joint": error.joint, "link": error.link}
            reply = {"error": error.message, "kind": "import", "fix": error.fix, **place}
        except UnsupportedError as error:
            reply = {"error": str(error), "kind": "unsupported"}
        except MismatchError as error:
            reply = {"error": error.message, "kind": "options", "fix": error.fix}
        except OptionsError as error:
            reply = {"error": str(error), "kind": "options"}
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
            if self._fixed:
                greeting["fixed"] = asdict(self._fixed(self._options))
            return {**greeting, "features": list(listed), **self._traits}
        if op == "load":
            self.unload()
            self._floating_base = request["floating_base"]
            self._simulation = self._load(self._options, _model(request))
            return _loaded(self._simulation)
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


def _loaded(simulation: Simulation) -> dict[str, Any]:
    advice = getattr(simulation, "_robot_advice", [])  # A subclass may not have called __init__.
    return {"overrides": simulation.overrides, "notes": simulation.notes, "advice": advice}


def _model(request: dict[str, Any]) -> Mechanism:
    model = Mechanism(
        request["name"],
        request["floating_base"],
        [Body._make(map(body.get, Body._fields)) for body in request["bodies"]],
        [Joint._make(map(joint.get, Joint._fields)) for joint in request["joints"]],
        Urdf._make(map(request["urdf"].get, Urdf._fields)),
    )
    file = {"format": "urdf", **request.get("file", request["urdf"])}
    model.file = RobotFile(**_known(RobotFile, file))
    model.encoding = file.get("encoding", model.encoding)
    model.actuators = [Actuator(**_known(Actuator, it)) for it in request.get("actuators", ())]
    model.features = frozenset(request.get("features", ()))
    model.enforced = frozenset(request.get("enforced", ()))
    model.joint_features = [_joint_features(joint) for joint in request["joints"]]
    model.gravity_compensation = [it.get("gravity_compensation", 0.0) for it in request["bodies"]]
    return model


def _known(kind: type[Any], entry: dict[str, Any]) -> dict[str, Any]:
    """The keys that a dataclass has, since a later harness may send more."""
    return {key.name: entry[key.name] for key in fields(kind) if key.name in entry}


def _joint_features(joint: dict[str, Any]) -> JointFeatures:
    given = _known(JointFeatures, joint)
    if "mimic" in given:
        given["mimic"] = Mimic(*(joint["mimic"][key.name] for key in fields(Mimic)))
    return JointFeatures(**given)


def _step(simulation: Simulation, request: dict[str, Any]) -> bytes:
    """The states as little-endian doubles: printing them as text costs more than the steps do."""
    applied = Input(request["efforts"], request["force"], request["torque"])
    if "targets" in request:
        simulation.aim(request["targets"], request["target_velocities"])
    if "controls" in request:
        simulation.control(request["controls"])
    rows = simulation.step(applied, request["count"])
    if hasattr(rows, "astype"):
        return bytes(rows.astype("<f8", copy=False).tobytes())
    doubles = array("d", list(chain.from_iterable(rows)))
    if sys.byteorder == "big":
        doubles.byteswap()
    return doubles.tobytes()
