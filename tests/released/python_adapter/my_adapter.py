"""A whole engine and its adapter: one hinge on a fixed base, by semi-implicit Euler."""

import math
from collections.abc import Iterator

import harness_adapter as harness
from harness_adapter import Vector
from harness_vectors import cross, dot, inverse, rotate


def describe(options: harness.Options) -> harness.Description:
    return harness.Description(version="1.0", advice={"timestep": "Take shorter steps."})


class Hinge(harness.Simulation):
    def __init__(self, options: harness.Options, model: harness.Model) -> None:
        super().__init__()
        if options.stock:
            raise harness.UnsupportedError("it has no importer of its own")
        if model.floating_base or [joint.kind for joint in model.joints] != ["revolute"]:
            raise harness.UnsupportedError("it simulates one hinge on a fixed base")
        self.joint, self.body = model.joints[0], model.bodies[1]
        axis = self.joint.axis
        self.lever = cross(axis, self.body.center_of_mass)
        self.inertia = dot(axis, [dot(row, axis) for row in self.body.inertia])
        self.inertia += self.body.mass * dot(self.lever, self.lever)

    def reset(self, gravity: Vector, timestep: float, state: harness.State) -> None:
        weight = [self.body.mass * g for g in rotate(inverse(self.joint.orientation), gravity)]
        self.cosine_torque = dot(self.lever, weight)
        self.sine_torque = dot(cross(self.joint.axis, self.lever), weight)
        self.timestep, self.angle, self.speed = timestep, state.positions[0], state.velocities[0]

    def step(self, applied: harness.Input, count: int) -> Iterator[Vector]:
        gain = self.timestep / self.inertia
        for _ in range(count):
            torque = applied.efforts[0] - self.joint.damping * self.speed
            torque += self.cosine_torque * math.cos(self.angle)
            torque += self.sine_torque * math.sin(self.angle)
            free = self.speed + gain * torque
            self.speed = math.copysign(max(abs(free) - gain * self.joint.friction, 0.0), free)
            self.angle += self.timestep * self.speed
            yield self.angle, self.speed


harness.serve(describe, Hinge)
