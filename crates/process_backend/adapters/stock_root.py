"""The root link of a URDF, for importers to which the name `world` means "fixed"."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from harness_adapter import Model, Simulation


def root_link(robot: Element, model: Model, simulation: Simulation) -> str:
    """Its name, after changing a `world` that is to float."""
    name = model.bodies[0].name
    if name != "world" or not model.floating_base:
        return name
    name = "harness_free_root"
    for path, attribute in (("link", "name"), ("joint/parent", "link"), ("gazebo", "reference")):
        for element in robot.findall(f"{path}[@{attribute}='world']"):
            element.set(attribute, name)
    simulation.notes.append(f"The link `world` was renamed `{name}`, so that it can float.")
    return name
