"""One function for each command. The options are the command's, and so is any `harness.toml`."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Union

from physics_harness._live import LiveEngine, Simulator, from_simulator
from physics_harness._process import BAD_INPUT, harness
from physics_harness._results import Diff, Lint, Outcome, PathLike, Result

Engine = Union[str, LiveEngine, Simulator]
Paths = Union[PathLike, Iterable[PathLike]]
Names = Union[str, Iterable[str]]


def check(
    robot: Paths = (),
    engine: Engine | Sequence[Engine] = (),
    *,
    floating_base: bool | None = None,
    timestep: float | None = None,
    seed: int | None = None,
    enforce: Names = (),
    without: Names = (),
    servo: tuple[float, float] | None = None,
    model_tolerance: float | None = None,
    model: str | None = None,
    xacro_args: Mapping[str, object] | None = None,
    config: PathLike | None = None,
    out: PathLike | None = None,
) -> Result:
    """Judges engines on a robot's file. The step is by default a live simulator's own."""
    specs, live = _engines(engine)
    if timestep is None and live:
        timestep = live._timestep()
    options = _options(
        engine=specs,
        timestep=timestep,
        seed=seed,
        enforce=enforce,
        without=without,
        servo=servo and ",".join(map(str, servo)),
        model_tolerance=model_tolerance,
        config=config,
    )
    reading = _reading(floating_base, model, xacro_args)
    return _judge(["check", *options, *reading], robot, live, out)


def run(
    scenario: Paths = (),
    engine: Engine | Sequence[Engine] = (),
    *,
    without: Names = (),
    config: PathLike | None = None,
    out: PathLike | None = None,
) -> Result:
    """Judges engines on scenarios: files, folders, or names of built-in ones."""
    specs, live = _engines(engine)
    options = _options(engine=specs, without=without, config=config)
    return _judge(["run", *options], scenario, live, out)


def diff(
    a: PathLike,
    b: PathLike,
    *,
    tolerance: float | None = None,
    pairs: Mapping[str, str] | None = None,
    model_a: str | None = None,
    model_b: str | None = None,
    xacro_args: Mapping[str, object] | None = None,
    out: PathLike | None = None,
) -> Diff:
    """Says whether two files are the same machine. `pairs` forces joints of A onto joints of B."""
    options = _options(
        tolerance=tolerance, pair=pairs, model_a=model_a, model_b=model_b, xacro_arg=xacro_args
    )
    as_json = harness(["diff", "--json", *options, *_options(out=out), *_paths([a, b])])
    if as_json.code >= BAD_INPUT:
        raise as_json.refusal()
    return Diff(as_json, harness(["diff", *options, *_paths([a, b])]).printed)


def lint(
    robot: Paths = (),
    *,
    strict: bool = False,
    floating_base: bool | None = None,
    model: str | None = None,
    xacro_args: Mapping[str, object] | None = None,
    config: PathLike | None = None,
) -> Lint:
    """Says what is wrong or doubtful in a robot's file. Under `strict` a warning fails it."""
    options = [*_options(strict=strict, config=config), *_reading(floating_base, model, xacro_args)]
    as_json = harness(["lint", "--json", *options, *_paths(robot)])
    if not as_json.printed:
        raise as_json.refusal()
    return Lint(as_json)


def verify(robot: PathLike, engine: Engine, *, floating_base: bool = False) -> Outcome:
    """Holds an engine to the conventions on its robot: signs, order, frames and reset."""
    specs, live = _engines([engine])
    options = _options(robot=robot, floating_base=floating_base)
    finished = harness(["engines", "verify", *options, "--", *specs], live)
    if not finished.printed:
        raise finished.refusal()
    return Outcome(finished.code, finished.printed + finished.complaints)


def _judge(
    command: list[str], paths: Paths, live: LiveEngine | None, out: PathLike | None
) -> Result:
    folder = Path(tempfile.mkdtemp(prefix="physics-harness-") if out is None else out).absolute()
    try:
        # A baseline is for `assert_passed` to name.
        finished = harness([*command, "--no-baseline", f"--out={folder}", *_paths(paths)], live)
        if finished.code == BAD_INPUT or not (folder / "results.json").exists():
            raise finished.refusal()
        return Result(finished, folder, is_temporary=out is None)
    except BaseException:
        if out is None:
            shutil.rmtree(folder, ignore_errors=True)
        raise


def _engines(given: Engine | Sequence[Engine]) -> tuple[list[str], LiveEngine | None]:
    """Each one's spec, and the one that lives here."""
    listed = given if isinstance(given, (list, tuple)) else [given]
    engines = [it if isinstance(it, (str, LiveEngine)) else from_simulator(it) for it in listed]
    live = [it for it in engines if isinstance(it, LiveEngine)]
    if len(live) > 1:
        raise ValueError("one call takes one live simulator, beside any number of specs")
    return [it if isinstance(it, str) else it.name for it in engines], live[0] if live else None


def _reading(
    floating_base: bool | None, model: str | None, xacro_args: Mapping[str, object] | None
) -> list[str]:
    return _options(
        floating_base=bool(floating_base),
        fixed_base=floating_base is not None and not floating_base,
        model=model,
        xacro_arg=xacro_args,
    )


def _options(**given: object) -> list[str]:
    """Each value is joined to its flag, so that none can be taken for another flag."""
    options = []
    for name, value in given.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            options.append(flag)
        elif isinstance(value, Mapping):
            options += [f"{flag}={key}={item}" for key, item in value.items()]
        elif isinstance(value, os.PathLike):
            options.append(f"{flag}={os.fspath(value)}")
        elif isinstance(value, Iterable) and not isinstance(value, str):
            options += [f"{flag}={item}" for item in value]
        elif value is not None and value is not False:
            options.append(f"{flag}={value}")
    return options


def _paths(paths: Paths) -> list[str]:
    listed = [paths] if isinstance(paths, (str, os.PathLike)) else paths
    return ["--", *(os.fspath(path) for path in listed)]
