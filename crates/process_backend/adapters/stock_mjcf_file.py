"""An MJCF file on its way to an importer."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path, PureWindowsPath
from typing import Callable
from xml.etree.ElementTree import Element

from harness_adapter import Mechanism, Simulation
from stock_file import StockFile
from stock_urdf import some

# Contacts and sensors name geoms, so a mesh is replaced and not left out. No mass depends on one.
_TETRAHEDRON = "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
_POSE = ("pos", "quat", "axisangle", "euler", "xyaxes", "zaxis")


class MjcfFile(StockFile):
    ENDING, LINK = ".xml", "body"

    def __init__(
        self, model: Mechanism, simulation: Simulation, mesh_formats: Collection[str]
    ) -> None:
        super().__init__(model, simulation)
        self._stand_in = self._path.with_name("stand_in.obj")
        self._stand_in.write_text(_TETRAHEDRON)
        for compiler in self.robot.findall("compiler"):  # Every path becomes absolute.
            _unset(compiler, "meshdir", "assetdir", "texturedir", "strippath")
        self._mend_meshes(mesh_formats)
        self._replace_images()

    def trim(self, importer: Callable[[Path], object]) -> None:
        """Takes out the keyframes, which must fit the joints and actuators, and fixes the base."""
        keyframes = self.robot.findall("keyframe")
        free = [] if self._model.floating_base else list(self._free_joints())
        if keyframes or free:
            self.feed(importer)
        for keyframe in keyframes:
            self.robot.remove(keyframe)
        for body, holder, joint in free:
            holder.remove(joint)
            frames = (it for it in self.robot.iter("frame") if body in it.iter("body"))
            for element in (body, *frames):
                _unset(element, *_POSE)
            self._simulation.override("free joint", "the file's", "none", "the base is fixed")

    def lift_stops(self) -> None:
        for joint in self.robot.iter("joint"):
            if "range" in joint.attrib or "limited" in joint.attrib:
                _unset(joint, "range")
                joint.set("limited", "false")

    def _free_joints(self) -> Iterator[tuple[Element, Element, Element]]:
        """The root body, with the element that holds its free joint, and that joint."""
        moving = {joint.name for joint in self._model.joints}
        for body in self.robot.iter("body"):
            if body.get("name") == self._model.bodies[0].name:
                for holder in (body, *body.findall("frame")):
                    for joint in (*holder.findall("freejoint"), *holder.findall("joint")):
                        if joint.get("name") not in moving:
                            yield body, holder, joint

    def _mend_meshes(self, mesh_formats: Collection[str]) -> None:
        replaced: dict[str, set[str]] = {}
        for mesh in self.robot.findall("asset/mesh[@file]"):
            filename = mesh.attrib["file"]
            path = self._model.file.meshes.get(filename)
            if path is not None and Path(path).suffix.lower() in mesh_formats:
                _point(mesh, path)
            else:
                problem = (
                    "is in a format that the importer does not read" if path else "was not found"
                )
                replaced.setdefault(problem, set()).add(filename)
                self._replace(mesh)
        for problem, filenames in replaced.items():
            self._simulation.notes.append(
                f"A tetrahedron stands in for each mesh that {problem} ({some(filenames)}). "
                "Whatever the importer derives from shapes may differ with them."
            )

    def _give_up_meshes(self) -> str | None:
        meshes = self.robot.findall("asset/mesh[@file]")
        meshes = [mesh for mesh in meshes if mesh.get("file") != str(self._stand_in)]
        for mesh in meshes:
            self._replace(mesh)
        return "A tetrahedron stands in for each mesh" if meshes else None

    def _replace(self, mesh: Element) -> None:
        _point(mesh, str(self._stand_in))
        _unset(mesh, "content_type")

    def _replace_images(self) -> None:
        """Textures, height fields and skins move nothing where there are no contacts."""
        for parent in (*self.robot.findall("asset"), *self.robot.findall("deformable")):
            for asset in list(parent):
                files = [name for name in asset.attrib if name.startswith("file")]
                if asset.tag == "skin":
                    parent.remove(asset)
                elif files and asset.tag in ("texture", "hfield"):
                    if "file" in files:
                        _point(asset, "")
                    _unset(asset, *files, "content_type", "gridsize", "gridlayout")
                    blank = {"builtin": "flat", "width": "2", "height": "2"}
                    asset.attrib.update(
                        blank if asset.tag == "texture" else {"nrow": "2", "ncol": "2"}
                    )


def _point(asset: Element, path: str) -> None:
    """One without a name is known by its file's."""
    asset.attrib.setdefault("name", PureWindowsPath(asset.attrib["file"]).stem)
    asset.set("file", path)


def _unset(element: Element, *attributes: str) -> None:
    for attribute in attributes:
        element.attrib.pop(attribute, None)
