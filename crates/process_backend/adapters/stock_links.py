"""The kinds of link in a URDF that importers treat in ways of their own."""

from __future__ import annotations

from collections.abc import Iterable
from xml.etree.ElementTree import Element

# So little that it is lost in the round-off of any other mass, and yet not none.
NEGLIGIBLE_MASS = 1e-30


def bare_links(robot: Element) -> list[Element]:
    return [link for link in robot.findall("link") if link.find("inertial") is None]


def welded_links(robot: Element) -> list[Element]:
    """Those that a fixed joint carries."""
    welded = {child.get("link") for child in robot.findall("joint[@type='fixed']/child")}
    return [link for link in robot.findall("link") if link.get("name") in welded]


def numbers(element: Element, path: str, attribute: str) -> list[float]:
    """Those of an attribute of what lies at a path. It has none if it is absent or misspelt."""
    found = element.find(path)
    try:
        return [] if found is None else [float(word) for word in found.get(attribute, "").split()]
    except ValueError:
        return []


def named(elements: Iterable[Element]) -> list[str]:
    return [element.get("name", "") for element in elements]


def listed(noun: str, names: list[str]) -> str:
    """Such as "link `a`" or "links `a`, `b`, `c` and 9 more"."""
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return f"{noun}{'s' * (len(names) > 1)} `{'`, `'.join(names[:3])}`{more}"
