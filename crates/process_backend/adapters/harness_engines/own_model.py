"""What every engine does with a model that the user's own code has built."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from harness_adapter import Mechanism, MismatchError

# The user's model has these or lacks them, and motion shows which.
FEATURES = ("armature", "springs", "mimic", "gravity-compensation", "speed-limits")
OUTSIDE = "they are outside the comparison"
_MOST_NAMES = 12


def match_joints(model: Mechanism, names: Sequence[str]) -> list[int]:
    """For each joint of the file, its place among those names."""
    for joint in model.joints:
        if joint.name not in names:
            raise MismatchError(
                f"your simulation has no moving joint `{joint.name}`; it has {_listed(names)}",
                "joints are matched by name, so check against a file with your simulation's names",
            )
    return [names.index(joint.name) for joint in model.joints]


def require_the_same_freedoms(model: Mechanism, is_free: bool, surplus: Collection[str]) -> None:
    """`surplus` are the joints that move the user's robot, and that the file lacks."""
    if surplus:
        raise MismatchError(
            f"your simulation's robot has joints that the file lacks: {_listed(surplus)}",
            "check against a file that has them, or weld them in your simulation",
        )
    if is_free and not model.floating_base:
        raise MismatchError(
            "your simulation's base is free, and the robot is checked on a fixed one",
            "add --floating-base, which in Python is `floating_base=True`",
        )
    if model.floating_base and not is_free:
        raise MismatchError(
            "your simulation's base is fixed, and the robot is checked on a free one",
            "add --fixed-base, which in Python is `floating_base=False`",
        )


def _listed(names: Collection[str]) -> str:
    quoted = [f"`{name}`" for name in names]
    more = f" and {len(quoted) - _MOST_NAMES} more" if len(quoted) > _MOST_NAMES else ""
    return ", ".join(quoted[:_MOST_NAMES]) + more or "none"
