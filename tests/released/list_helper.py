"""Prints what an adapter can rely on in the Python helper, one fact a line.

A change that breaks no adapter, such as a new name or a new optional parameter, only adds lines.
"""

import inspect
from collections.abc import Iterator
from importlib import import_module
from typing import Any

MODULES = ["harness_adapter", "harness_vectors", "stock_urdf", "stock_root"]


def calls(name: str, function: Any) -> Iterator[str]:
    """Its signature, and the same without each optional parameter at its end."""
    parameters = inspect.signature(function).parameters.values()
    bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    yield f"{name}{inspect.Signature(bare)}"
    while bare and bare.pop().default is not inspect.Parameter.empty:
        yield f"{name}{inspect.Signature(bare)}"


def facts(name: str, item: Any) -> Iterator[str]:
    if not getattr(item, "__module__", "").startswith(("harness_", "stock_")):
        yield f"{name} = {item}" if isinstance(item, int) else name
    elif inspect.isfunction(item):
        yield from calls(name, item)
    elif issubclass(item, Exception):
        yield f"{name} is an exception"
    elif issubclass(item, dict):
        yield f"{name} requires the keys {sorted(item.__required_keys__)}"
    else:
        yield from calls(name, item)
        if issubclass(item, tuple):
            yield f"{name} unpacks to {item._fields}"
        if inspect.isabstract(item):
            yield f"{name} requires the methods {sorted(item.__abstractmethods__)}"
        for method, function in inspect.getmembers(item, inspect.isfunction):
            if not method.startswith("_"):
                yield from calls(f"{name}.{method}", function)


for module in MODULES:
    for name, item in vars(import_module(module)).items():
        if not name.startswith("_"):
            print(*facts(f"{module}.{name}", item), sep="\n")
