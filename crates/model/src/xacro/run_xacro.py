"""Runs ROS's xacro on one file, with the harness in place of ROS and of the file system.

It asks on standard output, one JSON line at a time, and `ros.rs` answers on standard input.
"""

from __future__ import annotations

import errno
import io
import json
import os
import re
import sys
import traceback
from contextlib import suppress
from types import ModuleType
from typing import Any, Callable, NamedTuple
from xml.dom import expatbuilder, minidom

REQUESTS = sys.stdout


class Site(NamedTuple):
    """Where an element stands. It is kept as its `namespaceURI`, which survives cloning."""

    file: str
    line: int | None


class UnavailableError(OSError):
    """The harness has no such file or package, and knows why."""


class LimitError(Exception):
    """The expansion has passed the limit of this name."""


def tell(message: object) -> None:
    print(json.dumps(message), file=REQUESTS, flush=True)


def ask(kind: str, name: str) -> Any:
    tell({kind: name})
    answer = json.loads(sys.stdin.readline())
    if answer is None:
        raise UnavailableError(errno.ENOENT, "not available", name)
    return answer


def find(package: str) -> str:
    return str(ask("find", package))


def stand_in_for_ament() -> None:
    """Some versions of xacro import this as they load, and `$(eval find(...))` calls it."""
    packages = ModuleType("ament_index_python.packages")
    vars(packages).update(get_package_share_directory=find, PackageNotFoundError=UnavailableError)
    sys.modules["ament_index_python"] = ModuleType("ament_index_python")
    sys.modules[packages.__name__] = packages


def cap_resources(job: dict[str, Any]) -> None:
    sys.setrecursionlimit(10 * job["most_depth"])
    # Windows has no such module, and a lower cap may be in force already.
    with suppress(ImportError, OSError, ValueError):
        import resource

        for kind, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_CPU, job["most_seconds"]),
            (resource.RLIMIT_DATA, job["most_bytes"]),
        ):
            resource.setrlimit(kind, (most, most))


class Expansion:
    """Wraps xacro's own functions, to supply its input, count its work and keep lines."""

    def __init__(self, xacro: Any, job: dict[str, Any]) -> None:
        self.xacro, self.job = xacro, job
        self.elements = 0
        # For each element that is under way, the line of the top file that led to it.
        self.lines: list[int | None] = [None]
        self.warnings: list[str] = []
        self.own_extension = xacro.eval_extension
        xacro.eval_extension, xacro.parse, xacro.open = self.extension, self.parse, self.open_text
        xacro.warning = self.warn
        for name in ("eval_all", "handle_macro_call", "process_include"):
            setattr(xacro, name, self.followed(getattr(xacro, name), name == "eval_all"))

    def run(self) -> str:
        document = self.xacro.process_file(self.job["path"], mappings=dict(self.job["arguments"]))
        for element in document.getElementsByTagName("*"):
            if isinstance(element.namespaceURI, Site):
                element.setAttribute(self.job["line_attribute"], str(element.namespaceURI.line))
        return str(document.documentElement.toprettyxml(indent=""))

    def extension(self, text: str) -> Any:
        found = re.fullmatch(r"\$\(\s*find\s+(\S+)\s*\)", text)
        return find(found[1]) if found else self.own_extension(text)

    def parse(self, _: None, filename: str) -> Any:
        try:
            answer = ask("xml", filename)
        except UnavailableError as error:
            # As xacro does itself, so that an optional include is passed over.
            self.xacro.filestack.pop()
            raise self.xacro.XacroException(filename, exc=error) from error
        document = expatbuilder.parseString(answer["text"], namespaces=False)
        for element, line in zip(document.getElementsByTagName("*"), answer["lines"]):
            element.namespaceURI = Site(filename, line)  # type: ignore[assignment]
            # Indents would pile up in each caller, which takes quadratic time.
            for node in list(element.childNodes):
                if isinstance(node, minidom.Text) and node.data.isspace():
                    element.removeChild(node)
        return document

    def open_text(self, filename: str) -> io.StringIO:
        stream = io.StringIO(ask("text", os.path.normpath(filename)))
        stream.name = filename  # For PyYAML's messages.
        return stream

    def warn(self, *words: object, **_: object) -> None:
        text = " ".join(map(str, words))
        if text not in self.warnings and len(self.warnings) < 10:
            self.warnings.append(text)

    def followed(self, expand: Callable[..., Any], counts: bool) -> Callable[..., Any]:
        def follow(element: Any, *rest: Any) -> Any:
            self.elements += counts
            if self.elements > self.job["most_elements"]:
                raise LimitError("work")
            # A macro's call and its body, or an include and its file, are one level.
            if len(self.lines) > 2 * self.job["most_depth"]:
                files = self.xacro.filestack
                raise LimitError("circular_include" if len(set(files)) < len(files) else "depth")
            site = element.namespaceURI
            is_top = isinstance(site, Site) and site.file == self.job["path"]
            self.lines.append(site.line if is_top else self.lines[-1])
            result = expand(element, *rest)
            line = self.lines.pop()
            if counts:
                element.namespaceURI = Site(self.job["path"], line)
            return result

        return follow


def cause_of(error: BaseException) -> object:
    inner = error
    while isinstance(getattr(inner, "exc", None), BaseException):
        inner = inner.exc  # type: ignore[attr-defined]
    if isinstance(inner, UnavailableError):
        return "unavailable"
    if isinstance(inner, LimitError):
        return {"limit": str(inner)}
    if isinstance(inner, (MemoryError, RecursionError)):
        return {"limit": "resources" if isinstance(inner, MemoryError) else "depth"}
    if type(inner).__name__ == "ArgException":
        return {"argument": str(inner)}
    return {"other": (str(error) or repr(error))[:1000]}


def site_of(error: BaseException) -> Site | None:
    """That of the innermost element that xacro had in hand."""
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        node = frame.f_locals.get("node", frame.f_locals.get("elt"))
        # A text has its parent's.
        for element in (node, getattr(node, "parentNode", None)):
            site = getattr(element, "namespaceURI", None)
            if isinstance(site, Site):
                return site
    return None


def main() -> None:
    sys.stdout = sys.stderr
    stand_in_for_ament()
    import xacro
    import yaml  # noqa: F401  An installation without it cannot serve.

    for name in ("eval_all", "eval_extension", "handle_macro_call", "process_include"):
        getattr(xacro, name)
    tell("ready")
    job = json.loads(sys.stdin.readline())
    cap_resources(job)
    expansion = Expansion(xacro, job)
    try:
        tell({"done": {"text": expansion.run(), "warnings": expansion.warnings}})
    except Exception as error:
        site = site_of(error)
        tell({"failed": {"cause": cause_of(error), **(site._asdict() if site else {})}})


if __name__ == "__main__":
    main()
