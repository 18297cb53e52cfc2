"""An SDF file on its way to an importer. It holds one model, and includes nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Callable
from xml.etree.ElementTree import Element

from harness_adapter import Mechanism, Simulation
from stock_file import StockFile
from stock_urdf import note_left_out


class SdfFile(StockFile):
    ENDING = ".sdf"

    def __init__(
        self, model: Mechanism, simulation: Simulation, mesh_formats: Collection[str]
    ) -> None:
        super().__init__(model, simulation)
        absent: set[str] = set()
        unreadable: set[str] = set()
        # An importer would download a mesh that it does not find.
        for link, shape, uri in list(self._mesh_shapes()):
            path = model.file.meshes.get(uri.text or "")
            if path is not None and Path(path).suffix.lower() in mesh_formats:
                uri.text = path
            else:
                (absent if path is None else unreadable).add(uri.text or "")
                link.remove(shape)
        note_left_out(simulation, absent, unreadable)

    def trim(self, importer: Callable[[Path], object]) -> None:
        """SDF puts its couplings in force, and has no floating joint, so nothing has to go."""

    def joints(self) -> dict[str, Element]:
        """By their names, in which `::` leads into a nested model."""
        return self._members("joint")

    def links(self) -> dict[str, Element]:
        return self._members("link")

    def _members(self, tag: str) -> dict[str, Element]:
        members, pending = {}, [("", model) for model in self.robot.findall("model")]
        for scope, model in pending:
            pending += [(f"{scope}{it.get('name')}::", it) for it in model.findall("model")]
            members.update({f"{scope}{it.get('name')}": it for it in model.findall(tag)})
        return members

    def _give_up_meshes(self) -> str | None:
        shapes = list(self._mesh_shapes())
        for link, shape, _ in shapes:
            link.remove(shape)
        return "Each shape with a mesh was left out" if shapes else None

    def _mesh_shapes(self) -> Iterator[tuple[Element, Element, Element]]:
        """Each link, with a shape of it and that shape's file."""
        for link in self.robot.iter("link"):
            for shape in link.findall("visual") + link.findall("collision"):
                uri = shape.find("geometry/*/uri")
                if uri is not None:
                    yield link, shape, uri
