"""What acts on the joints of a Drake plant: actuators, springs, couplers and stops."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

import numpy as np
from pydrake.multibody.tree import PdControllerGains, PrismaticSpring, RevoluteSpring

from harness_adapter import Mechanism, Vector

# Far past the stiffest that Drake's solver allows, so that its own limit holds.
_BRAKE_GAIN = 1e30
# Drake refuses an effort limit of 0.
_LEAST_EFFORT = 2.0**-100


class Motor(NamedTuple):
    """What a joint's actuator is to be."""

    rotor_inertia: float
    effort_limit: float
    kp: float
    kd: float


def remove_rotors(plant: Any) -> None:
    for actuator in _actuators(plant):
        actuator.set_default_rotor_inertia(0)


def plan_motors(plant: Any, model: Mechanism, joints: list[Any]) -> dict[int, Motor]:
    """By joint, where a feature needs one: the model's values over those of the importer."""
    motors, driven = {}, {it.gears[0][0] for it in model.actuators if it.role == "drive"}
    for index, (given, joint) in enumerate(zip(model.joint_features, joints)):
        rotor, limit, kp, kd = 0.0, inf, given.kp, given.kd
        for imported in _actuators_on(plant, joint):
            rotor = imported.default_reflected_inertia()
            if "effort-limits" in model.enforced or index in driven:
                limit = imported.effort_limit()
            if index in driven and imported.has_controller():
                kp, kd = imported.get_controller_gains().p, imported.get_controller_gains().d
        if given.effort_limit is not None:
            limit = max(given.effort_limit, _LEAST_EFFORT)
        rotor = given.armature or rotor
        if kp or kd or limit < inf or (rotor and "armature" in model.features):
            motors[index] = Motor(rotor, limit, kp, kd)
    return motors


def add_actuators(
    plant: Any, joints: list[Any], brakes: dict[int, float], motors: dict[int, Motor]
) -> dict[int, Any]:
    """They replace the importer's on the same joints. Gives each motor's actuator, by joint.

    A brake is dry friction: an actuator that Drake's solver holds at rest with a limited effort.
    """
    if motors:  # The file's own <drake:controller_gains> would act once targets are given.
        for imported in filter(lambda it: it.has_controller(), _actuators(plant)):
            imported.set_controller_gains(PdControllerGains(p=0, d=0))
    made = {}
    for index, joint in enumerate(joints):
        if index in brakes or index in motors:
            for imported in list(_actuators_on(plant, joint)):
                plant.RemoveJointActuator(imported)
        if index in brakes:
            brake = plant.AddJointActuator(f"harness_brake{index}", joint, brakes[index])
            brake.set_controller_gains(PdControllerGains(p=0, d=_BRAKE_GAIN))
        if index in motors:  # After the brake: a joint has the rotor of its last actuator.
            motor = motors[index]
            made[index] = plant.AddJointActuator(f"harness_motor{index}", joint, motor.effort_limit)
            made[index].set_default_rotor_inertia(motor.rotor_inertia)
            if motor.kp or motor.kd:
                made[index].set_controller_gains(PdControllerGains(p=motor.kp, d=motor.kd))
    return made


def add_springs_couplers_and_stops(plant: Any, model: Mechanism, joints: list[Any]) -> None:
    for declared, given, joint in zip(model.joints, model.joint_features, joints):
        if given.stiffness:
            spring = RevoluteSpring if declared.kind == "revolute" else PrismaticSpring
            plant.AddForceElement(spring(joint, given.spring_position, given.stiffness))
        if given.mimic is not None:
            leader = joints[given.mimic.leader]
            plant.AddCouplerConstraint(joint, leader, given.mimic.multiplier, given.mimic.offset)
        if given.position_limits is not None:
            lower, upper = given.position_limits
            joint.set_position_limits([lower], [upper])


class Ports:
    """The inputs of a finalized plant's actuators."""

    def __init__(self, plant: Any, motors: dict[int, Any]) -> None:
        self._plant = plant
        self._inputs = {joint: motor.input_start() for joint, motor in motors.items()}
        joint_of = {motor.index(): joint for joint, motor in motors.items()}
        # For each model instance, the joint of each actuator that is a motor.
        self._instances = {
            instance: [joint_of.get(index) for index in plant.GetJointActuatorIndices(instance)]
            for instance in {actuator.model_instance() for actuator in _actuators(plant)}
        }

    def aim(self, context: Any, positions: Vector, velocities: Vector) -> None:
        """Brakes are aimed at rest."""
        for instance, joints in self._instances.items():
            desired = [
                0.0 if joint is None else targets[joint]
                for targets in (positions, velocities)
                for joint in joints
            ]
            self._plant.get_desired_state_input_port(instance).FixValue(context, np.array(desired))

    def actuate(self, context: Any, efforts: Vector) -> list[float]:
        """Gives each motor its joint's effort, and returns the efforts that no motor takes."""
        rest = list(efforts)
        if self._inputs:
            actuation = np.zeros(self._plant.num_actuated_dofs())
            for joint, place in self._inputs.items():
                actuation[place], rest[joint] = rest[joint], 0.0
            self._plant.get_actuation_input_port().FixValue(context, actuation)
        return rest


def _actuators(plant: Any) -> list[Any]:
    return [plant.get_joint_actuator(index) for index in plant.GetJointActuatorIndices()]


def _actuators_on(plant: Any, joint: Any) -> Iterator[Any]:
    return (it for it in _actuators(plant) if it.joint().index() == joint.index())
