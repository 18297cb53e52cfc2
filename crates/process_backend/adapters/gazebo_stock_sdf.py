"""The user's SDF, as Gazebo gets it."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement

import gazebo_joints
from gazebo_sdf import MODEL, Robot, add_joint, base_sensor, report_lifted
from gazebo_stock import LIMIT_BY_CAUSE, MESH_FORMATS, convert
from harness_adapter import Mechanism, Options, Simulation
from stock_file import StockFile
from stock_sdf_file import SdfFile

# Whatever could collide, run code or be downloaded.
_IDLE = (
    "collision",
    "visual",
    "plugin",
    "sensor",
    "light",
    "self_collide",
    "particle_emitter",
    "projector",
)


def load(model: Mechanism, simulation: Simulation, options: Options) -> tuple[StockFile, Robot]:
    """The robot includes the file, so keep that. The importer sees each part before it goes."""
    file, root = SdfFile(model, simulation, MESH_FORMATS), model.bodies[0].name
    file.feed(lambda path: convert(file, path, model))
    _remove_idle(file.robot, simulation)
    _lift_limits(file.robot, model, simulation, options)
    joints, names = file.joints(), [joint.name for joint in model.joints]
    for name, given in zip(names, model.joint_features):
        gazebo_joints.add_to_sdf(joints[name], given, names)
    if model.floating_base:
        file.links()[root].append(base_sensor())
    element = include = Element("include")
    SubElement(include, "uri").text = str(file.save())
    if root == "world":
        SubElement(include, "name").text = MODEL
    else:
        # Merged into a model whose frame is the root link's, so that placing one places the other.
        element = Element("model", name=MODEL, canonical_link=root)
        element.append(include)
        include.set("merge", "true")
        SubElement(include, "placement_frame").text = root
        SubElement(include, "pose").text = "0 0 0 0 0 0"
        if not model.floating_base:
            add_joint(element, "harness_anchor", "fixed", "world", root)
            simulation.override("base", "free", "jointed to `world`", "the base is fixed")
    return file, Robot(element, names, model.floating_base)


def _remove_idle(sdf: Element, simulation: Simulation) -> None:
    removed = set()
    for parent in [it for it in sdf.iter() if it.tag in ("model", "link", "joint")]:
        is_weighed = parent.find("inertial[@auto]") is not None
        for child in [it for it in parent if it.tag in _IDLE]:
            if not (is_weighed and child.tag == "collision"):
                parent.remove(child)
                removed.add(f"<{child.tag}>")
    if removed:
        reason = "Gazebo takes no mass from them"
        simulation.override(", ".join(sorted(removed)), "the file's", "none", reason)


def _lift_limits(sdf: Element, model: Mechanism, simulation: Simulation, options: Options) -> None:
    lifted = [limit for cause, limit in LIMIT_BY_CAUSE.items() if options.has("fix", cause)]
    for name in lifted:
        report_lifted(simulation, name)
    limits = sdf.findall(".//joint/axis/limit")
    if limits and "position-limits" not in model.features:
        lifted += ["lower", "upper"]
        reason = "limits are outside the comparison"
        simulation.override("position limits", "the file's", "none", reason)
    for limit in limits:
        for child in [it for it in limit if it.tag in lifted]:
            limit.remove(child)
