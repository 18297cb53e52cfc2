"""The merged bodies as MJCF, for the engines that MuJoCo's compiler builds for."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement

from harness_adapter import Model, UnsupportedError, Vector

# Bodies are nested elements, which MuJoCo reads to a depth of 499.
LONGEST_CHAIN = 495


def tree(model: Model) -> tuple[Element, list[Element]]:
    """The root and each `<body>`, still without inertials. A joint's name is its index."""
    depths = [0]
    for joint in model.joints:
        depths.append(depths[joint.parent] + 1)
    if max(depths) > LONGEST_CHAIN:
        raise UnsupportedError(f"its XML reader takes no chain of more than {LONGEST_CHAIN} joints")
    root = Element("mujoco")
    SubElement(root, "compiler", angle="radian")
    bodies = [SubElement(SubElement(root, "worldbody"), "body")]
    if model.floating_base:
        SubElement(bodies[0], "freejoint")
    for index, joint in enumerate(model.joints):
        pose = {"pos": numbers(joint.position), "quat": numbers(joint.orientation)}
        bodies.append(SubElement(bodies[joint.parent], "body", pose))
        SubElement(
            bodies[-1],
            "joint",
            name=str(index),
            type="hinge" if joint.kind == "revolute" else "slide",
            axis=numbers(joint.axis),
            damping=repr(joint.damping),
            frictionloss=repr(joint.friction),
        )
    return root, bodies


def numbers(vector: Vector) -> str:
    return " ".join(map(repr, vector))
