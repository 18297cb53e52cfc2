"""A PhysX joint has one drive, which is its damper, its spring, its servo or its brake."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from harness_adapter import Joint, JointFeatures, UnsupportedError
from physx_advice import BRAKE_DAMPING


@dataclass(frozen=True)
class Plan:
    """What one drive is to stand for. It is false if that is nothing."""

    features: JointFeatures
    damping: float
    friction: float
    # Damping that a tendon gives, since the drive is taken.
    tendon_damping: float = 0.0

    @property
    def is_brake(self) -> bool:
        return self.friction > 0

    @property
    def gains(self) -> tuple[float, float]:
        its = self.features
        return its.stiffness + its.kp, self.damping + its.kd

    def __bool__(self) -> bool:
        return self.is_brake or any(self.gains) or self.tendon_damping > 0


def plan_drive(
    joint: Joint, features: JointFeatures, with_friction: bool, with_tendons: bool
) -> Plan:
    plan = Plan(features, joint.damping, joint.friction if with_friction else 0.0)
    if with_tendons and (plan.is_brake or features.effort_limit is not None):
        plan = replace(plan, damping=0.0, tendon_damping=joint.damping)
    if plan.is_brake and any(plan.gains):
        raise UnsupportedError(
            f"a PhysX joint has one drive, and joint `{joint.name}` needs it both for dry "
            "friction and for a damper, a spring or a servo"
        )
    is_servo_alone = (features.kp or features.kd) and not (plan.damping or features.stiffness)
    if features.effort_limit is not None and not is_servo_alone:
        raise UnsupportedError(
            f"PhysX can clamp only a joint's whole drive, and that of joint `{joint.name}` is not "
            "a servo alone; add `--without effort-limits`"
        )
    return plan


class Drive:
    def __init__(self, joint: Any, plan: Plan) -> None:
        self._joint, self._plan = joint, plan
        self.target = 0.0, 0.0
        if plan.is_brake:
            joint.set_drive_properties(0, BRAKE_DAMPING, plan.friction)
        elif plan.features.effort_limit is not None:
            joint.set_drive_properties(*plan.gains, plan.features.effort_limit)
        elif plan:
            joint.set_drive_properties(*plan.gains)

    def take(self, effort: float) -> float:
        """Sets its targets, and gives the effort that is left for `set_qf`, which has no clamp."""
        its, (stiffness, damping) = self._plan.features, self._plan.gains
        if not (stiffness or its.kd):
            return effort
        pull = its.kp * self.target[0] + its.stiffness * its.spring_position
        push = its.kd * self.target[1]
        if its.effort_limit is not None:
            pull, push = (pull, push + effort) if damping else (pull + effort, push)
            effort = 0.0
        self._joint.set_drive_target(pull / stiffness if stiffness else 0.0)
        self._joint.set_drive_velocity_target(push / damping if damping else 0.0)
        return effort
