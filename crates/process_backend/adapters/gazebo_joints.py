"""A joint's spring, limits and mimic, as SDF says them and as a URDF for Gazebo does."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement

from harness_adapter import JointFeatures, Mechanism

NO_LIMIT = 1e16


def add_to_sdf(joint: Element, given: JointFeatures, names: list[str]) -> None:
    """In place of what the joint says of them already."""
    axis = _child(joint, "axis")
    if given.stiffness:
        dynamics = _child(axis, "dynamics")
        _set_all(dynamics, spring_stiffness=given.stiffness, spring_reference=given.spring_position)
    if limits := _limits(given):
        _set_all(_child(axis, "limit"), **limits)
    if given.mimic is not None:
        mimic = _child(axis, "mimic")
        mimic.set("joint", names[given.mimic.leader])
        _set_all(mimic, multiplier=given.mimic.multiplier, offset=given.mimic.offset, reference=0)


def add_to_urdf(urdf: Element, model: Mechanism) -> None:
    """What the file does not say yet. Gazebo is set up through its files, so a user would too."""
    elements = {joint.get("name"): joint for joint in urdf.findall("joint")}
    for joint, given in zip(model.joints, model.joint_features):
        element = elements[joint.name]
        if given.stiffness:
            _replace_spring(urdf, joint.name, given)
        if limits := _limits(given):
            limit = _child(element, "limit", effort=str(NO_LIMIT), velocity=str(NO_LIMIT))
            limit.attrib.update({name: str(value) for name, value in limits.items()})
        if given.mimic is not None:
            _child(element, "mimic").attrib.update(
                joint=model.joints[given.mimic.leader].name,
                multiplier=str(given.mimic.multiplier),
                offset=str(given.mimic.offset),
            )


def _limits(given: JointFeatures) -> dict[str, float]:
    """By the names that both formats have for them."""
    lower, upper = given.position_limits or (None, None)
    limits = {
        "lower": lower,
        "upper": upper,
        "effort": given.effort_limit,
        "velocity": given.speed_limit,
    }
    return {name: value for name, value in limits.items() if value is not None}


def _replace_spring(urdf: Element, joint: str, given: JointFeatures) -> None:
    spring = {"springStiffness": given.stiffness, "springReference": given.spring_position}
    extensions = [it for it in urdf.findall("gazebo") if it.get("reference") == joint]
    for extension in extensions:
        extension[:] = [child for child in extension if child.tag not in spring]
    _set_all(SubElement(urdf, "gazebo", reference=joint), **spring)


def _child(parent: Element, tag: str, **defaults: str) -> Element:
    found = parent.find(tag)
    return SubElement(parent, tag, defaults) if found is None else found


def _set_all(parent: Element, **values: float) -> None:
    for tag, value in values.items():
        _child(parent, tag).text = str(value)
