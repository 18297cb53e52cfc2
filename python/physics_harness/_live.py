"""A simulator in this process, as an engine. It is only ever called on the calling thread."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol

from harness_adapter import (
    Description,
    Fixed,
    Input,
    Mechanism,
    Simulation,
    State,
    UnsupportedError,
    Vector,
    _Session,
)
from harness_engines import own_model
from physics_harness._process import SimulatorError

_BASE_NUMBERS = 13


class Simulator(Protocol):
    """Any simulator that has the robot already. docs/python.md lists what else it may have."""

    def reset(self, gravity: Vector, timestep: float, state: State, /) -> object:
        """Starts afresh from this state."""

    def step(self, applied: Input, count: int, /) -> Iterable[Iterable[float]]:
        """Takes `count` steps under the input, and gives the state after each as a row."""


@dataclass(frozen=True)
class LiveEngine:
    """What `from_mujoco` and `from_pybullet` return."""

    name: str
    _description: Description = field(repr=False)
    _load: Callable[[Mechanism], Simulation] = field(repr=False)
    _features: Sequence[str] = field(repr=False)
    _timestep: Callable[[], float | None] = field(repr=False)
    _fixed: Fixed = field(default=Fixed(model=True), repr=False)
    _borrowed: Callable[[], AbstractContextManager[object]] = field(default=nullcontext, repr=False)

    @contextmanager
    def _session(self) -> Iterator[_Session]:
        session = _Session(
            lambda _: self._description,
            lambda _, model: self._load(model),
            lambda _: self._features,
            lambda _: self._fixed,
            {},
        )
        with self._borrowed():
            try:
                yield session
            finally:
                session.unload()


def from_mujoco(model: Any) -> LiveEngine:
    """A `mujoco.MjModel`, as it is at the time of each check. A copy of it is stepped."""
    import mujoco

    from harness_engines import mujoco_own, mujoco_stepping

    if not isinstance(model, mujoco.MjModel):
        raise TypeError(
            f"from_mujoco takes a mujoco.MjModel, not {type(model).__name__}. "
            "That of a Gymnasium environment is `env.unwrapped.model`"
        )
    return LiveEngine(
        "live-mujoco",
        mujoco_stepping.description(),
        lambda mechanism: mujoco_own.OwnMujoco(model, mechanism),
        mujoco_own.FEATURES,
        lambda: float(model.opt.timestep),
        _borrowed=mujoco_own.without_a_log_file,
    )


def from_pybullet(body: int, client: Any = 0) -> LiveEngine:
    """A body in a client, which is an id or a `BulletClient`. Its world is put back afterwards."""
    from harness_engines import pybullet_own, pybullet_stepping

    calls = pybullet_stepping.Client(client) if isinstance(client, int) else client
    if not pybullet_own.is_body(calls, body):
        raise ValueError(f"this client has no body {body!r}")
    return LiveEngine(
        "live-pybullet",
        pybullet_stepping.description(),
        lambda mechanism: pybullet_own.OwnPyBullet(calls, body, mechanism),
        pybullet_own.FEATURES,
        lambda: float(calls.getPhysicsEngineParameters()["fixedTimeStep"]),
    )


def from_simulator(simulator: Any) -> LiveEngine:
    if not (_has(simulator, "reset") and _has(simulator, "step")):
        raise TypeError(
            "an engine is a spec such as 'mujoco:stock', from_mujoco(model), "
            "from_pybullet(body, client), or an object with `reset` and `step`; "
            f"this is a {type(simulator).__name__}"
        )
    gravity = getattr(simulator, "fixed_gravity", None)
    timestep = getattr(simulator, "fixed_timestep", None)
    drives = [("servos", "aim"), ("general-actuators", "control")]
    return LiveEngine(
        "live",
        Description(type(simulator).__name__, precision=getattr(simulator, "precision", "f64")),
        lambda mechanism: _Borrowed(simulator, mechanism),
        [*own_model.FEATURES, "effort-limits", *(it for it, by in drives if _has(simulator, by))],
        lambda: None,
        Fixed(
            model=True,
            gravity=None if gravity is None else [float(it) for it in gravity],
            timestep=None if timestep is None else float(timestep),
        ),
        lambda: _put_back(simulator),
    )


def _has(simulator: object, method: str) -> bool:
    """The helper's `Simulation` has an `aim` and a `control` that only refuse."""
    own = getattr(simulator, method, None)
    return callable(own) and getattr(own, "__func__", own) is not getattr(Simulation, method, None)


@contextmanager
def _put_back(simulator: Any) -> Iterator[None]:
    if not (_has(simulator, "snapshot") and _has(simulator, "restore")):
        yield
        return
    snapshot = simulator.snapshot()
    try:
        yield
    finally:
        simulator.restore(snapshot)


class _Borrowed(Simulation):
    """The user's object, with joints in the order of its `joint_names`."""

    def __init__(self, simulator: Any, model: Mechanism) -> None:
        super().__init__()
        self._simulator = simulator
        names = list(getattr(simulator, "joint_names", [joint.name for joint in model.joints]))
        places = own_model.match_joints(model, names)
        surplus = [name for place, name in enumerate(names) if place not in places]
        own_model.require_the_same_freedoms(model, model.floating_base, surplus)
        self._ours = sorted(range(len(places)), key=places.__getitem__)
        first = _BASE_NUMBERS if model.floating_base else 0
        self._columns = [
            *range(first),
            *(first + place for place in places),
            *(first + len(places) + place for place in places),
        ]
        self._row = f"{len(places)} positions and then {len(places)} velocities"
        if first:
            self._row = f"the base's {first}, then {self._row}"

    def _theirs(self, values: Vector) -> list[float]:
        return [values[index] for index in self._ours]

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        joints = self._theirs(state.positions), self._theirs(state.velocities)
        try:
            self._simulator.reset(gravity, timestep, State(state.base, *joints))
        except UnsupportedError as error:
            hint = "with `fixed_gravity` or `fixed_timestep` it gets the checks that remain"
            raise UnsupportedError(f"{error}; {hint}") from error

    def aim(self, positions: Vector, velocities: Vector) -> None:
        if _has(self._simulator, "aim"):
            self._simulator.aim(self._theirs(positions), self._theirs(velocities))

    def control(self, controls: Vector) -> None:
        self._simulator.control(controls)

    def step(self, applied: Input, count: int) -> list[list[float]]:
        rows = self._simulator.step(applied._replace(efforts=self._theirs(applied.efforts)), count)
        if not isinstance(rows, Iterable):
            raise SimulatorError(f"`step` gave {rows!r:.80}, and not a row for each of its steps")
        # Read as they come, since a generator may fill one buffer again and again.
        read = [self._read(row) for row in islice(rows, count + 1)]
        if len(read) != count:
            many = "more" if len(read) > count else len(read)
            raise SimulatorError(f"`step` was asked for {count} states, and gave {many}")
        return read

    def _read(self, row: Any) -> list[float]:
        try:
            numbers = [float(number) for number in row]
        except (TypeError, ValueError):
            given = f"{row!r:.80}"
        else:
            if len(numbers) == len(self._columns):
                return [numbers[column] for column in self._columns]
            given = f"{len(numbers)} numbers"
        raise SimulatorError(
            f"`step` gave {given} as a state. It must give a row for each step, and this robot's "
            f"has {len(self._columns)} numbers: {self._row}"
        )
