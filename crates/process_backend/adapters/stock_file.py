"""The user's file on its way to an importer: as written, but for the edits that a run needs."""

from __future__ import annotations

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, TypeVar

from harness_adapter import ImporterError, Mechanism, Simulation
from written_xml import WrittenXml

Loaded = TypeVar("Loaded")


class StockFile(ABC):
    """Edit `robot`, and `feed` it to the importer. Its own edits go into the simulation's report.

    `UrdfFile`, `MjcfFile` and `SdfFile` each take the endings of the meshes that it reads.
    """

    ENDING: str
    LINK = "link"

    def __init__(self, model: Mechanism, simulation: Simulation) -> None:
        self._model, self._simulation = model, simulation
        self._xml = WrittenXml(model.file.text)
        self.robot = self._xml.root
        self._folder = tempfile.TemporaryDirectory(prefix="stock-")
        self._path = Path(self._folder.name, "robot").with_suffix(self.ENDING)

    @abstractmethod
    def trim(self, importer: Callable[[Path], object]) -> None:
        """Takes out what the run must not have. If there is any, `importer` gets the file first,
        so that no refusal of theirs is hidden.
        """

    @abstractmethod
    def _give_up_meshes(self) -> str | None:
        """Says what was done in their place, if the file had any."""

    def feed(self, importer: Callable[[Path], Loaded]) -> Loaded:
        """Saves the file for `importer`. If only meshes make that refuse it, they are given up."""
        try:
            return importer(self.save())
        except ImporterError as refusal:
            done = self._give_up_meshes()
            if done is None:
                raise
            loaded = importer(self.save())
            self._simulation.notes.append(
                f"{done}, since {refusal}. Whatever the importer derives from shapes may differ "
                "with them."
            )
            return loaded

    def refusal(self, importer: str, words: str, line: int | None = None) -> ImporterError:
        """The error for an importer's words, placed on the joint or the link that they name."""
        words = " ".join(words.replace(str(self._path), Path(self._model.file.path).name).split())

        def named(tag: str) -> str | None:
            names = filter(None, (element.get("name") for element in self.robot.iter(tag)))
            before = rf"(?i:['\"\[]|\b{tag}:? |\bnamed )"
            return next(
                (it for it in names if re.search(before + re.escape(it) + r"(?![\w/-])", words)),
                None,
            )

        message = f"{importer} refuses the file: {words}"
        return ImporterError(message, line, named("joint"), named(self.LINK))

    def save(self) -> Path:
        """The file as it now stands, in its own encoding. It lasts as long as this object."""
        # Python lacks some of the names that the Encoding Standard gives to Windows' code pages.
        encoding = self._model.encoding.replace("windows-", "cp")
        self._path.write_bytes(self._xml.text().encode(encoding, "xmlcharrefreplace"))
        return self._path


@contextmanager
def printing() -> Iterator[Callable[[], str]]:
    """Gives a function that reads what C code has printed since. Importers say why only there."""
    with tempfile.TemporaryFile() as printed:
        kept = {stream: os.dup(stream) for stream in (1, 2)}

        def read() -> str:
            printed.seek(0)
            return re.sub(r"\x1b\[[\d;]*m", "", printed.read().decode(errors="replace"))

        try:
            for stream in kept:
                os.dup2(printed.fileno(), stream)
            yield read
        finally:
            for stream, copy in kept.items():
                os.dup2(copy, stream)
                os.close(copy)
