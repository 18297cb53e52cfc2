"""The option `load=FILE.py:FUNCTION`, with which the user's own code builds the simulation."""

from __future__ import annotations

import importlib.util
import sys
import tempfile
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from harness_adapter import Fixed, Mechanism, MismatchError, Option, Options, OptionsError

_FORM = "write `load=FILE.py:FUNCTION`"


def load_option(options: Options, signature: str) -> Option:
    if is_given(options):
        if options.stock:
            raise OptionsError("`load` takes the place of `stock`, so give one of the two")
        _parts(options)
    return Option("load", (), f"FILE.py:FUNCTION, where {signature}")


def is_given(options: Options) -> bool:
    return "load" in options.given


def fixed(options: Options) -> Fixed:
    return Fixed(model=is_given(options))


def call(options: Options, model: Mechanism, *arguments: Any) -> Any:
    """Calls the user's function, with the path of the robot's file last."""
    file, name = _parts(options)
    try:
        function = getattr(_module(file), name, None)
    except ModuleNotFoundError as error:
        if "python" in options.given:
            raise
        raise MismatchError(
            f"{file.name} imports `{error.name}`, which the harness's private Python lacks",
            "add your own Python to the engine's options, as in `python=.venv/bin/python`",
        ) from error
    if not callable(function):
        raise MismatchError(f"{file} has no function `{name}`", _FORM)
    return function(*arguments, _path(model))


def wrong_result(result: object, wanted: str) -> MismatchError:
    return MismatchError(f"your loader returned {result!r:.80}", f"make it return {wanted}")


def _parts(options: Options) -> tuple[Path, str]:
    given = options.get("load", "")
    file, _, name = given.rpartition(":")
    if not file or not name.isidentifier():
        raise MismatchError(f"`load={given}` names no function", _FORM)
    if not Path(file).is_file():
        raise MismatchError(f"there is no file {Path(file).absolute()}", _FORM)
    return Path(file).absolute(), name


@cache
def _module(file: Path) -> ModuleType:
    """It is imported once, and finds its neighbours as a script would."""
    sys.path.insert(0, str(file.parent))
    name = f"loader_{file.stem}"  # The file's own name may be that of a module in use.
    loader = SourceFileLoader(name, str(file))
    spec = ModuleSpec(name, loader, origin=str(file))
    spec.has_location = True
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def _path(model: Mechanism) -> str:
    """A built-in robot has no file until it is written."""
    if Path(model.file.path).is_file():
        return model.file.path
    copy = Path(tempfile.mkdtemp(), Path(model.file.path).name)
    copy.write_text(model.file.text, encoding="utf-8")
    return str(copy)
