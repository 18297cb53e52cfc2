"""The cleaned copy of a URDF, made fit for an importer. `UrdfFile` takes the file as written."""

from __future__ import annotations

from collections.abc import Collection, Iterator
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
    mend_meshes(robot, urdf, simulation, mesh_formats)
    return robot


def mend_meshes(
    robot: Element, urdf: Urdf, simulation: Simulation, mesh_formats: Collection[str]
) -> None:
    """Gives each mesh its absolute path, or else leaves its shape out."""
    absent: set[str] = set()
    unreadable: set[str] = set()
    moved: set[str] = set()
    for link, shape, mesh in list(mesh_shapes(robot)):
        filename = mesh.attrib["filename"]
        path = urdf.meshes.get(filename)
        if path is not None and Path(path).suffix.lower() in mesh_formats:
            mesh.set("filename", path)
            if Path(urdf.path).parent.joinpath(filename).resolve() != Path(path).resolve():
                moved.add(filename)
        else:
            (absent if path is None else unreadable).add(filename)
            link.remove(shape)
    note_left_out(simulation, absent, unreadable)
    if moved:
        simulation.notes.append(
            f"Each mesh that is not named by its path from the file was given its absolute path "
            f"({some(moved)}). The importer may not find it by itself."
        )


def mesh_shapes(robot: Element) -> Iterator[tuple[Element, Element, Element]]:
    """Each link, with a shape of it and that shape's mesh."""
    for link in robot.findall("link"):
        for shape in link.findall("visual") + link.findall("collision"):
            mesh = shape.find("geometry/mesh[@filename]")
            if mesh is not None:
                yield link, shape, mesh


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


def note_left_out(simulation: Simulation, absent: set[str], unreadable: set[str]) -> None:
    for filenames, problem in (
        (absent, "was not found"),
        (unreadable, "is in a format that the importer does not read"),
    ):
        if filenames:
            simulation.notes.append(
                f"Each shape whose mesh {problem} was left out ({some(filenames)}). "
                "Whatever the importer derives from shapes may differ with them."
            )


def some(names: set[str]) -> str:
    return min(names) + (f" and {len(names) - 1} more" if len(names) > 1 else "")
