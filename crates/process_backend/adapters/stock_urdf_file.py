"""A URDF on its way to an importer."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Callable
from xml.etree.ElementTree import Element

from harness_adapter import Mechanism, Simulation
from stock_file import StockFile
from stock_urdf import mend_meshes, mesh_shapes


class UrdfFile(StockFile):
    ENDING = ".urdf"

    def __init__(
        self, model: Mechanism, simulation: Simulation, mesh_formats: Collection[str]
    ) -> None:
        super().__init__(model, simulation)
        self.floating_joint = self.robot.find("joint[@type='floating']")
        mend_meshes(self.robot, model.urdf, simulation, mesh_formats)

    def trim(self, importer: Callable[[Path], object]) -> None:
        """Takes out a floating joint, and each `<mimic>` unless the robot needs that feature."""
        mimics = [
            (it, mimic) for it in self.robot.findall("joint") for mimic in it.findall("mimic")
        ]
        if "mimic" in self._model.features:
            mimics = []
        if mimics or self.floating_joint is not None:
            self.feed(importer)
        for joint, mimic in mimics:
            joint.remove(mimic)
        if mimics:
            self._simulation.override("<mimic>", "the URDF's", "none", "it is not enforced")
        if self.floating_joint is not None:
            self._remove_floating_joint(self.floating_joint)

    def _give_up_meshes(self) -> str | None:
        shapes = list(mesh_shapes(self.robot))
        for link, shape, _ in shapes:
            link.remove(shape)
        return "Each shape with a mesh was left out" if shapes else None

    def _remove_floating_joint(self, joint: Element) -> None:
        ground = [parent.get("link") for parent in joint.findall("parent")]
        self.robot.remove(joint)
        for link in self.robot.findall("link"):
            if link.get("name") in ground:
                self.robot.remove(link)
        name = joint.get("name")
        self._simulation.notes.append(f"The floating joint `{name}` was replaced by a free base.")
