"""Runs the `harness` program, and answers it for a live simulator meanwhile."""

from __future__ import annotations

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from physics_harness._live import LiveEngine

BAD_INPUT = 2
_LAST_VERDICT = 3
_SECONDS_TO_STOP = 5


class HarnessError(Exception):
    """There is no result, mostly since an input was refused. The message has the place and fix."""


class SimulatorError(Exception):
    """A live simulator raised an exception, which is this one's cause, or answered nonsense."""


class Finished(NamedTuple):
    code: int
    printed: str
    complaints: str

    def refusal(self) -> HarnessError:
        return HarnessError(self.complaints.strip() or f"`harness` ended with code {self.code}")


def harness(arguments: Sequence[str], live: LiveEngine | None = None) -> Finished:
    """Whatever is raised here, the program and its engines have ended by then."""
    # Annotations and colours are for a log, and this text goes to the caller.
    environment = {**os.environ, "GITHUB_ACTIONS": "", "NO_COLOR": "1"}
    command = [_program(), arguments[0], *([f"--live={live.name}"] if live else []), *arguments[1:]]
    with ExitStack() as stack:
        out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
        ours, theirs = map(stack.enter_context, socket.socketpair())
        for end in (ours, theirs):
            end.setblocking(True)  # Whatever `socket.setdefaulttimeout` has said.
        process = subprocess.Popen(
            command, stdin=theirs.fileno(), stdout=out, stderr=err, env=environment
        )
        stack.callback(_stop, process)
        theirs.close()
        if live:
            _serve(live, ours)
        code = process.wait()
        for stream in (out, err):
            stream.seek(0)
        finished = Finished(code, *(it.read().decode(errors="replace") for it in (out, err)))
    if code == 128 + signal.SIGINT:
        raise KeyboardInterrupt
    if not 0 <= code <= _LAST_VERDICT:
        raise finished.refusal()
    return finished


@cache
def _program() -> str:
    """That of this installation, whose folder need not be on the PATH."""
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("physics-harness") or ():
            if file.name == "harness":
                return str(file.locate())
    found = shutil.which("harness")
    if found is None:
        raise HarnessError("there is no `harness` program; install the package physics-harness")
    return found


def _serve(live: LiveEngine, connection: socket.socket) -> None:
    # A connection breaks only when the program has ended, and that says why.
    with live._session() as session, suppress(ConnectionError), connection.makefile("rb") as lines:
        for line in lines:
            request = json.loads(line)
            where = "in `reset` or `step`" if request["op"] == "probe" else f"in `{request['op']}`"
            try:
                reply = session.answer(request)
            except KeyboardInterrupt as interrupt:
                raise KeyboardInterrupt(f"interrupted while {live.name} was {where}") from interrupt
            except SimulatorError:
                raise
            except Exception as error:
                words = f"{type(error).__name__}: {error}"
                raise SimulatorError(f"{live.name} failed {where}, with {words}") from error
            connection.sendall(reply + b"\n")


def _stop(process: subprocess.Popen[bytes]) -> None:
    """On an interrupt the program waits for its engines to end, and on a kill it cannot."""
    try:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_STOP)
    finally:
        process.kill()
        process.wait()
