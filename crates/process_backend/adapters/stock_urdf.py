"""The user's URDF, made fit to hand to an engine's own importer."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder, indent, tostring
from xml.parsers import expat

from harness_adapter import Simulation, Urdf


def prepare(
    urdf: Urdf,
    simulation: Simulation,
    mesh_formats: Collection[str],
    features: Collection[str] = (),
) -> Element:
    """The `<robot>` element, with each mesh either found or left out.

    `mesh_formats` are the endings that the importer reads, such as ".stl". Whatever is changed is
    added to the simulation's notes. Pass `model.features`: each `<mimic>` is removed unless they
    include `mimic`. Each `<limit>` stays as written, since every engine lifts stops in its own way.
    """
    robot = _parse(urdf.text)
    if "mimic" not in features:
        for joint in robot.findall("joint"):
            for mimic in joint.findall("mimic"):
                joint.remove(mimic)
    absent: set[str] = set()
    unreadable: set[str] = set()
    for link in robot.findall("link"):
        for shape in link.findall("visual") + link.findall("collision"):
            mesh = shape.find("geometry/mesh")
            if mesh is None:
                continue
            filename = mesh.get("filename", "")
            path = urdf.meshes.get(filename)
            if path is not None and Path(path).suffix.lower() in mesh_formats:
                mesh.set("filename", path)
            else:
                (absent if path is None else unreadable).add(filename)
                link.remove(shape)
    _note(simulation, absent, "was not found")
    _note(simulation, unreadable, "is in a format that the importer does not read")
    return robot


def to_text(robot: Element) -> str:
    """One element a line, as some importers misread long lines."""
    indent(robot)
    return tostring(robot, encoding="unicode")


def _parse(text: str) -> Element:
    """Without namespaces, as real files use prefixes that they never declare."""
    builder = TreeBuilder()
    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(text.encode(), True)
    return builder.close()


def _note(simulation: Simulation, filenames: set[str], problem: str) -> None:
    if filenames:
        others = f" and {len(filenames) - 1} more" if len(filenames) > 1 else ""
        simulation.notes.append(
            f"Each shape whose mesh {problem} was left out ({min(filenames)}{others}). "
            "Whatever the importer derives from shapes may differ with them."
        )
