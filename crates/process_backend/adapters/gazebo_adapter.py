"""Gazebo, headless, with its physics system as the only one."""

from __future__ import annotations

import gazebo_privacy

gazebo_privacy.withdraw()

# ruff: noqa: E402
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import gazebo_advice
import gazebo_modules
import gazebo_sdf
import gazebo_server
import gazebo_stock
import gazebo_stock_sdf
from gazebo_server import Server
from harness_adapter import (
    Description,
    Input,
    Mechanism,
    Model,
    Option,
    Options,
    Simulation,
    State,
    UnsupportedError,
    Vector,
    fix_option,
    serve,
)


class Physics(NamedTuple):
    """How one of Gazebo's physics plugins differs from the other."""

    precision: Literal["f32", "f64"]
    has_friction: bool
    has_added_mass: bool
    # Whether a free base's velocity is its centre of mass's, and a torque is in its principal axes.
    uses_inertial_frame: bool
    # Steps, in ns, that it takes for its default of 1 ms.
    mistaken_steps: range
    # Beyond those that both have.
    features: tuple[str, ...]


PHYSICS = {
    "dartsim": Physics(
        precision="f64",
        has_friction=True,
        has_added_mass=True,
        uses_inertial_frame=False,
        mistaken_steps=range(999_000, 1_001_001),
        features=("speed-limits", "gravity-compensation"),
    ),
    "bullet-featherstone": Physics(
        precision="f32",
        has_friction=False,
        has_added_mass=False,
        uses_inertial_frame=True,
        mistaken_steps=range(0),
        features=("mimic",),
    ),
}
DEFAULT_PHYSICS = "dartsim"
COMMON_FEATURES = ("springs", "effort-limits", "position-limits")
SERVERS_KEPT = 16


def describe(options: Options) -> Description:
    offered = [
        Option("physics", list(PHYSICS), "the physics plugin"),
        fix_option(options, gazebo_stock.FIXES),
    ]
    advice = gazebo_advice.general(options.get("physics", DEFAULT_PHYSICS))
    return Description(gazebo_modules.version(), offered, advice, _physics(options).precision)


def features(options: Options) -> list[str]:
    """Stock has whatever a file can tell Gazebo, whether or not the plugin then obeys."""
    plugins = PHYSICS.values() if options.stock else [_physics(options)]
    return [*COMMON_FEATURES, *(name for plugin in plugins for name in plugin.features)]


def _physics(options: Options) -> Physics:
    """The harness checks an option's value only once it has the description."""
    return PHYSICS.get(options.get("physics", DEFAULT_PHYSICS), PHYSICS[DEFAULT_PHYSICS])


class Gazebo(Simulation):
    """Keeps a server for each gravity and step in recent use."""

    _server: Server

    def __init__(self, options: Options, model: Mechanism) -> None:
        super().__init__()
        if model.floating_base and gazebo_modules.IS_HARMONIC:
            raise UnsupportedError(
                "Python cannot give a free base its starting velocity in Gazebo 8, which then "
                "holds it at rest; use Gazebo 9 or later"
            )
        self._plugin = options.get("physics", DEFAULT_PHYSICS)
        self._physics = PHYSICS[self._plugin]
        self._folder = tempfile.TemporaryDirectory(prefix="gazebo-")
        self._servers: dict[tuple[tuple[float, ...], int], Server] = {}
        self.override("gravity", "0 0 -9.8", "the scenario's", "9.8 is 0.1% short of 9.81")
        self.override("real_time_factor", 1, 0, "Gazebo would wait for the wall clock")
        self.override(
            "systems", "the server's defaults", "Physics", "the rest serve other programs"
        )
        if options.stock and model.file.format == "sdf":
            self._file, self._robot = gazebo_stock_sdf.load(model, self, options)
            gazebo_advice.advise_on_sdf(self, self._plugin)
        elif options.stock:
            self._file, self._robot = gazebo_stock.load(model, self, options)
            gazebo_advice.advise(self, self._file.robot)
        else:
            self._require_friction(model)
            self._robot = gazebo_sdf.matched(model, self, self._physics.has_added_mass)
        refusal = gazebo_server.refusal(self._write_world((0, 0, 0), 1_000_000))
        if refusal is not None:
            raise UnsupportedError(f"Gazebo refuses the robot: {refusal}")

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        conditions = (tuple(gravity), self._nanoseconds(timestep))
        server = self._servers.pop(conditions, None)
        if server is None or not server.can_reset():
            world_file = self._write_world(*conditions)
            server = Server(world_file, self._robot, self._physics.uses_inertial_frame)
        self._server = self._servers[conditions] = server
        if len(self._servers) > SERVERS_KEPT:
            del self._servers[next(iter(self._servers))]
        server.reset(state)

    def step(self, applied: Input, count: int) -> Iterator[list[float]]:
        return (self._server.step(applied) for _ in range(count))

    def close(self) -> None:
        self._folder.cleanup()

    def _require_friction(self, model: Model) -> None:
        rough = next((joint.name for joint in model.joints if joint.friction), None)
        if rough is not None and not self._physics.has_friction:
            raise UnsupportedError(
                f"Gazebo's {self._plugin} plugin has no friction, and joint `{rough}` has some"
            )

    def _nanoseconds(self, timestep: float) -> int:
        whole = max(round(timestep * 1e9), 1)
        if not math.isclose(whole, timestep * 1e9, rel_tol=1e-12):
            raise UnsupportedError(
                f"Gazebo's clock counts whole nanoseconds, so it cannot take a step of "
                f"{timestep} s; the nearest is {whole / 1e9} s"
            )
        if whole != 1_000_000 and whole in self._physics.mistaken_steps:
            raise UnsupportedError(
                f"Gazebo's {self._plugin} plugin takes any step within 1 µs of 1 ms for 1 ms, "
                f"so it cannot take one of {timestep} s"
            )
        return whole

    def _write_world(self, gravity: Vector, nanoseconds: int) -> Path:
        path = Path(self._folder.name) / "world.sdf"
        text = gazebo_sdf.world_text(self._robot, self._plugin, gravity, nanoseconds)
        path.write_text(text, encoding="utf-8")
        return path


if __name__ == "__main__":
    serve(describe, Gazebo, features, as_written=True, formats=("urdf", "sdf"))
