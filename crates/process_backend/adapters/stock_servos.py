"""The servos of a robot, for an engine that keeps a file's actuators as gains of its joints."""

from __future__ import annotations

from harness_adapter import Mechanism


def declared_gains(model: Mechanism) -> list[tuple[float, float]]:
    """Each joint's kp and kd: those that the scenario gives it, or else its actuator's."""
    gains = [(its.kp, its.kd) for its in model.joint_features]
    for actuator in model.actuators:
        joint, gear = actuator.gears[0]
        if actuator.role == "drive" and not any(gains[joint]):
            gains[joint] = -actuator.bias[1] * gear**2, -actuator.bias[2] * gear**2
    return gains
