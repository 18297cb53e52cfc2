"""The user's URDF, as Gazebo's importer gets it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import gazebo_joints
from gazebo_joints import NO_LIMIT
from gazebo_modules import sdformat
from gazebo_sdf import MODEL, Robot, base_sensor, report_lifted
from harness_adapter import ImporterError, Mechanism, Model, Options, Simulation
from stock_file import StockFile, printing
from stock_links import listed, named, numbers
from stock_root import root_link
from stock_urdf_file import UrdfFile

MESH_FORMATS = (".dae", ".fbx", ".glb", ".gltf", ".obj", ".stl")
LIMIT_BY_CAUSE = {"effort": "effort", "speed-cap": "velocity"}
FIXES = tuple(LIMIT_BY_CAUSE)


def load(model: Mechanism, simulation: Simulation, options: Options) -> tuple[StockFile, Robot]:
    """The robot includes the file, so keep that. The importer sees each part before it goes."""
    file = UrdfFile(model, simulation, MESH_FORMATS)
    urdf = file.robot

    def importer(path: Path) -> None:
        convert(file, path, model)

    _remove(urdf, simulation, "gazebo", ("include",))
    if file.floating_joint is not None:
        file.trim(importer)
    root = _mount(urdf, model, simulation)
    file.feed(importer)
    if file.floating_joint is None:
        file.trim(lambda _: None)
    _remove(urdf, simulation, "link", ("collision", "visual"))
    _remove(urdf, simulation, "gazebo", ("collision", "visual", "plugin", "sensor"))
    if model.floating_base:
        SubElement(urdf, "gazebo", reference=root).append(base_sensor())
    _lift_limits(urdf, model, simulation, options)
    gazebo_joints.add_to_urdf(urdf, model)
    include = Element("include")
    SubElement(include, "uri").text = str(file.save())
    SubElement(include, "name").text = MODEL
    return file, Robot(include, [joint.name for joint in model.joints], model.floating_base)


def convert(file: StockFile, path: Path, model: Mechanism) -> None:
    """Runs the importer alone, which reads no mesh and starts no plugin."""
    root = sdformat.Root()
    with printing() as printed:
        try:
            root.load(str(path))
        except sdformat.SDFErrorsException as error:
            words = _errors(printed()) or re.findall(r"Msg: (.*)", str(error))[:1]
            refusal = file.refusal("Gazebo's importer", "; ".join(words))
            if path_in_sdf := re.search(r'link\[@name="(.*?)"\]', str(error)):
                refusal.link = path_in_sdf[1]
            raise _with_hint(refusal, file.robot, model) from None
        errors = _errors(printed())
    converted: Any = root.model()
    for joint in model.joints:
        if converted is None or not converted.joint_name_exists(joint.name):
            said = f": {'; '.join(errors)}" if errors else ""
            message = f"Gazebo's importer drops joint `{joint.name}`{said}"
            link = file.refusal("", said).link
            raise _with_hint(ImporterError(message, joint=joint.name, link=link), file.robot, model)


def _errors(printed: str) -> list[str]:
    """The first that urdfdom or SDFormat prints. What follows them is only their consequence."""
    errors = re.findall(r"^Error(?:: +| \[Param.*?Msg: )(.*?)\s*$", printed, re.MULTILINE)
    return list(dict.fromkeys(errors))[:2]


def _with_hint(error: ImporterError, urdf: Element, model: Mechanism) -> ImporterError:
    """The importer's own words seldom say that a lack of mass is the reason."""
    if model.file.format != "urdf":
        return error
    links = urdf.findall("link")
    weightless = named(it for it in links if numbers(it, "inertial/mass", "value") == [0])
    massless = [body.name for body in model.bodies if body.mass == 0 and body.name != "world"]
    if weightless and "must be finite" in error.message:
        error.link = weightless[0]
        error.fix = (
            f"Remove the <inertial> of each link whose mass is 0 ({listed('link', weightless)}): "
            "merging two of them divides by zero."
        )
    elif massless and "invalid inertia" not in error.message:
        error.link = error.link or massless[0]
        error.fix = (
            f"Gazebo drops a link without mass, so give {listed('link', massless)} an <inertial> "
            "with a small mass and inertia."
        )
    return error


def _remove(urdf: Element, simulation: Simulation, parent_tag: str, tags: tuple[str, ...]) -> None:
    """Leaves out whatever could collide, run code or be downloaded."""
    found = [(it, child) for it in urdf.findall(parent_tag) for child in it if child.tag in tags]
    for parent, child in found:
        parent.remove(child)
    if found:
        removed = ", ".join(sorted({f"<{child.tag}>" for _, child in found}))
        reason = "Gazebo takes no mass from them"
        simulation.override(f"{removed} in <{parent_tag}>", "the URDF's", "none", reason)


def _lift_limits(urdf: Element, model: Mechanism, simulation: Simulation, options: Options) -> None:
    lifted = [limit for cause, limit in LIMIT_BY_CAUSE.items() if options.has("fix", cause)]
    values = dict.fromkeys(lifted, str(NO_LIMIT))
    limits = urdf.findall("joint/limit")
    if limits and "position-limits" not in model.features:
        values.update(lower=str(-NO_LIMIT), upper=str(NO_LIMIT))
        reason = "limits are outside the comparison"
        simulation.override("position limits", "the URDF's", "none", reason)
    for limit in limits:
        limit.attrib.update(values)
    for name in lifted:
        report_lifted(simulation, name)


def _mount(urdf: Element, model: Model, simulation: Simulation) -> str:
    """Gives the root's name. Gazebo fixes a robot only through a link named `world`."""
    root = root_link(urdf, model, simulation)
    if not model.floating_base and root != "world":
        SubElement(urdf, "link", name="world")
        anchor = SubElement(urdf, "joint", name="harness_anchor", type="fixed")
        SubElement(anchor, "parent", link="world")
        SubElement(anchor, "child", link=root)
        simulation.override("base", "free", "jointed to a `world` link", "the base is fixed")
    return root
