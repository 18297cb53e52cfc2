"""The program's results as Python objects. Nothing here judges anything."""

from __future__ import annotations

import html
import json
import os
import shutil
import weakref
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypeVar, Union

from physics_harness._process import BAD_INPUT, Finished, harness

PathLike = Union[str, "os.PathLike[str]"]
Record = TypeVar("Record")


def _read(kind: type[Record], entry: dict[str, Any], **given: Any) -> Record:
    """A key that the file leaves out is `None`."""
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    return kind(**{**{name: entry.get(name) for name in names}, **given})


@dataclass(frozen=True)
class Problem:
    """Something wrong or doubtful, with its place."""

    message: str
    fix: str
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Finding:
    """One way in which an engine differs from the file. `harness explain` lists the causes."""

    cause: str
    message: str
    fix: str
    joint: str | None
    link: str | None
    quantity: str | None  # What `declared` and `observed` are values of, with its unit.
    declared: float | None
    observed: float | None
    line: int | None
    alternatives: tuple[str, ...]  # What motion cannot tell from it.


@dataclass(frozen=True)
class Check:
    """A measured value beside its tolerance."""

    name: str
    motion: str | None
    passed: bool
    value: float | None
    tolerance: float
    unit: str


@dataclass(frozen=True)
class Run:
    """One engine on one robot or scenario."""

    scenario: str
    engine: str
    verdict: Literal["pass", "fail", "error", "unsupported"]
    findings: tuple[Finding, ...]  # The weightiest first.
    checks: tuple[Check, ...]
    metrics: dict[str, float]
    not_done: tuple[str, ...]  # The checks that the engine could not be given.
    notes: tuple[str, ...]
    error: Problem | None  # Why the verdict is `error` or `unsupported`.


def _run(entry: dict[str, Any]) -> Run:
    findings = (
        _read(Finding, it, alternatives=tuple(it.get("alternatives", ())))
        for it in entry["findings"]
    )
    return _read(
        Run,
        entry,
        findings=tuple(findings),
        checks=tuple(_read(Check, it) for it in entry["checks"]),
        not_done=tuple(entry.get("not_done", ())),
        notes=tuple(entry["notes"]),
        error=_read(Problem, entry["error"]) if "error" in entry else None,
    )


@dataclass(frozen=True)
class JointPair:
    """One joint in both files: `q_b = sign * q_a + offset`."""

    a: str
    b: str
    sign: int
    offset: float


@dataclass(frozen=True)
class Difference:
    """A quantity's values in both files, at A's joint or the body that it carries."""

    quantity: str
    joint: str | None  # `None` for the base.
    a: Any
    b: Any
    unit: str | None


class Outcome:
    """What a command found. It prints as the command does."""

    def __init__(self, code: int, text: str) -> None:
        self.passed = code == 0
        self._text = text.strip("\n")

    def assert_passed(self) -> None:
        """Raises `AssertionError` with the findings and their fixes, unless everything passed."""
        __tracebackhide__ = True  # pytest then shows the caller's line.
        if not self.passed:
            raise AssertionError(f"\n{self}")

    def __bool__(self) -> bool:
        """So that a bare `assert result` cannot pass a failure."""
        return self.passed

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(self._text)}</pre>'


class Result(Outcome):
    """Of `check` or `run`. `data` is all of `results.json`, and `report` the HTML page."""

    def __init__(self, finished: Finished, folder: Path, is_temporary: bool) -> None:
        super().__init__(finished.code, finished.printed)
        self.data: dict[str, Any] = json.loads((folder / "results.json").read_bytes())
        self.runs = tuple(map(_run, self.data["runs"]))
        self.report = folder / "index.html"
        self._removal = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        if not is_temporary:
            self._removal.detach()

    def assert_passed(self, baseline: PathLike | None = None, strict: bool = False) -> None:
        """With a baseline, only what is worse than it fails, or under `strict` any change."""
        __tracebackhide__ = True
        outcome: Outcome = self
        if baseline is not None or strict:
            gate = ["--strict"] if strict else []
            gate += [] if baseline is None else [f"--baseline={os.fspath(baseline)}"]
            gated = self._harness("report", f"--out={self.report.parent}", *gate)
            outcome = Outcome(gated.code, gated.printed)
        if not outcome.passed:
            self._removal.detach()  # The message leads there.
            raise AssertionError(f"\n{outcome}\nThe report is {self.report}")

    def bless(self, baseline: PathLike) -> None:
        """Accepts these results, failures too, into a baseline. Its other runs stay."""
        blessed = self._harness("bless", f"--baseline={os.fspath(baseline)}")
        if blessed.code != 0:
            raise blessed.refusal()

    def _harness(self, *arguments: str) -> Finished:
        finished = harness([*arguments, str(self.report.with_name("results.json"))])
        if finished.code == BAD_INPUT:
            raise finished.refusal()
        return finished


class Diff(Outcome):
    """Of `diff`. `data` is all that `harness diff --json` prints."""

    def __init__(self, as_json: Finished, text: str) -> None:
        super().__init__(as_json.code, text)
        self.data: dict[str, Any] = json.loads(as_json.printed)
        self.same: bool = self.data["same"]
        self.joints = tuple(_read(JointPair, it) for it in self.data["joints"])
        self.differences = tuple(_read(Difference, it) for it in self.data["differences"])


class Lint(Outcome):
    """Of `lint`. A file with an error cannot be used."""

    def __init__(self, as_json: Finished) -> None:
        super().__init__(as_json.code, as_json.complaints or "nothing is wrong or doubtful")
        data = json.loads(as_json.printed)
        self.errors = tuple(_read(Problem, it) for it in data["errors"])
        self.warnings = tuple(_read(Problem, it) for it in data["warnings"])
