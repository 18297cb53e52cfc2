"""PhysX through SAPIEN, on the CPU and without a renderer."""

from __future__ import annotations

import socket

# SAPIEN imports a client for downloads, which would bind a socket to see whether IPv6 works.
socket.has_ipv6 = False

# ruff: noqa: E402
from collections.abc import Iterator
from itertools import chain
from typing import Any

import sapien
from sapien import physx

import physx_builders
from harness_adapter import (
    Base,
    Description,
    Input,
    Mechanism,
    Option,
    Options,
    Simulation,
    State,
    UnsupportedError,
    Vector,
    fix_option,
    serve,
)
from harness_vectors import add, cross, negate, rotate
from physx_advice import ADVICE, UNCAPPED
from physx_drives import Drive, plan_drive

SOLVERS = ("pgs", "tgs")
REMEDIES = ("damping", "friction", "inertia", "speed-cap", "state")
FEATURES = (
    "armature",
    "springs",
    "servos",
    "effort-limits",
    "gravity-compensation",
    "position-limits",
    "speed-limits",
)
# SAPIEN's own, and the most that PhysX takes.
DEFAULT_ITERATIONS, MOST_ITERATIONS = 10, 255


def describe(options: Options) -> Description:
    solver = Option("solver", SOLVERS, "the constraint solver; stock has SAPIEN's, which is tgs")
    offered = [solver, fix_option(options, REMEDIES)]
    return Description(sapien.__version__, offered, ADVICE, "f32")


def features(options: Options) -> list[str]:
    return [*FEATURES, "mimic"] if options.stock else list(FEATURES)


class Physx(Simulation):
    """Gravity is fixed when a scene is made, so every reset makes one."""

    def __init__(self, options: Options, model: Mechanism) -> None:
        super().__init__()
        self._model = model
        self._fixes = set(options.given.get("fix", ()) if options.stock else REMEDIES)
        self._solver = options.get("solver", "tgs" if options.stock else "pgs")
        # TGS applies a tendon once too often.
        with_tendons = self._solver == "pgs" and not options.stock
        self._plans = [
            plan_drive(joint, its, "friction" in self._fixes, with_tendons)
            for joint, its in zip(model.joints, model.joint_features)
        ]
        # Each iteration of TGS is a substep, so there more of them only add round-off.
        self._iterations = MOST_ITERATIONS if self._solver == "pgs" and any(self._plans) else None
        # Under stock, that is left to the loader.
        shares = [] if options.stock else model.gravity_compensation
        self._weightless = {body.name for body, share in zip(model.bodies, shares) if share}
        if any(share not in (0, 1) for share in shares):
            raise UnsupportedError("PhysX can only switch a link's gravity off altogether")
        self._scene = sapien.Scene([physx.PhysxCpuSystem()])
        if options.stock:
            self._builder = physx_builders.imported(self._scene, model, self, self._fixes)
        else:
            self._builder = physx_builders.matched(self._scene, model, self)
        self._report()

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        physx.set_scene_config(gravity=gravity, enable_tgs=self._solver == "tgs")
        iterations = self._iterations or DEFAULT_ITERATIONS
        physx.set_body_config(solver_position_iterations=iterations)
        self._scene = sapien.Scene([physx.PhysxCpuSystem()])
        self._scene.set_timestep(timestep)
        self._robot, self._links = physx_builders.build(
            self._builder, self._scene, self._model, [plan.tendon_damping for plan in self._plans]
        )
        self._root = self._links[0]
        self._center = self._root.cmass_local_pose.p.tolist()
        self._change_links()
        self._drives: list[Drive] = []
        if self._model.joints:
            self._start_joints(state)
        if state.base is not None:
            self._place(state.base)

    def _change_links(self) -> None:
        for link in self._links:
            link.disable_gravity = link.name in self._weightless
            if "damping" in self._fixes:
                link.linear_damping = link.angular_damping = 0
            if "speed-cap" in self._fixes:
                link.max_linear_velocity = link.max_angular_velocity = UNCAPPED

    def _start_joints(self, state: State) -> None:
        active = self._robot.active_joints
        slots = {joint.name: slot for slot, joint in enumerate(active)}
        self._slot_of_joint = [slots[joint.name] for joint in self._model.joints]
        self._joint_of_slot = sorted(range(len(active)), key=self._slot_of_joint.__getitem__)
        for slot, plan, its in zip(self._slot_of_joint, self._plans, self._model.joint_features):
            joint = active[slot]
            self._drives.append(Drive(joint, plan))
            if its.armature:
                joint.set_armature([its.armature])
            if "friction" in self._fixes:
                joint.friction = 0
            if its.speed_limit is not None or "speed-cap" in self._fixes:
                joint.set_max_velocity(UNCAPPED if its.speed_limit is None else its.speed_limit)
        self._robot.set_qpos(self._in_slots(state.positions))
        self._robot.set_qvel(self._in_slots(state.velocities))

    def _in_slots(self, values: Vector) -> list[float]:
        return [values[joint] for joint in self._joint_of_slot]

    def _place(self, base: Base) -> None:
        """PhysX's linear velocity is that of the root link's centre of mass."""
        arm = rotate(base.orientation, self._center)
        velocity = add(base.velocity, cross(base.angular_velocity, arm))
        pose = sapien.Pose(base.position, base.orientation)
        if self._robot is None:
            self._root.entity.set_pose(pose)
            self._root.set_linear_velocity(velocity)
            self._root.set_angular_velocity(base.angular_velocity)
        else:
            self._robot.set_root_pose(pose)
            self._robot.set_root_linear_velocity(velocity)
            self._robot.set_root_angular_velocity(base.angular_velocity)

    def aim(self, positions: Vector, velocities: Vector) -> None:
        for drive, position, velocity in zip(self._drives, positions, velocities):
            drive.target = position, velocity

    def step(self, applied: Input, count: int) -> Iterator[list[float]]:
        efforts = [drive.take(effort) for drive, effort in zip(self._drives, applied.efforts)]
        in_slots = self._in_slots(efforts) if efforts else None
        is_pushed = any(applied.force) or any(applied.torque)
        for _ in range(count):
            if in_slots:
                self._robot.set_qf(in_slots)
            if is_pushed:
                arm = rotate(self._root.entity_pose.q.tolist(), self._center)
                torque = add(applied.torque, cross(applied.force, arm))
                self._root.add_force_torque(applied.force, torque)
            self._scene.step()
            row = list(chain(*self._base())) if self._model.floating_base else []
            for values in (self._robot.qpos, self._robot.qvel) if in_slots else ():
                row += values[self._slot_of_joint].tolist()
            yield row

    def _base(self) -> Base:
        root: Any = self._root
        pose, spin = root.entity_pose, root.angular_velocity.tolist()
        orientation = pose.q.tolist()
        to_origin = negate(rotate(orientation, self._center))
        velocity = add(root.linear_velocity.tolist(), cross(spin, to_origin))
        return Base(pose.p.tolist(), orientation, velocity, spin)

    def _report(self) -> None:
        if self._solver != "tgs":
            self.override("enable_tgs", True, False, "PGS is semi-implicit Euler")
        if self._iterations:
            reason = "the joints' drives are left unsolved"
            self.override("solver_position_iterations", DEFAULT_ITERATIONS, MOST_ITERATIONS, reason)
        for cause, setting, default, value, reason in (
            ("damping", "linear_damping, angular_damping", 0.05, 0, "every link is slowed"),
            ("friction", "joint friction", 0.05, 0, "it takes a share of each joint's load"),
            ("speed-cap", "max_linear_velocity", 10, UNCAPPED, "a link is held under it"),
            ("speed-cap", "max_angular_velocity", 50, UNCAPPED, "a link is held under it"),
            ("speed-cap", "max_velocity", 100, UNCAPPED, "a joint is held under it"),
        ):
            if cause in self._fixes:
                self.override(setting, default, value, reason)
        if any(plan.is_brake for plan in self._plans):
            brake = "a drive held at rest, its force limited to the friction"
            self.override("Coulomb friction", "ignored", brake, "PhysX has none of its own")
        if any(plan.tendon_damping for plan in self._plans):
            self.override("joint damping", "the drive's", "a fixed tendon's", "the drive is taken")


if __name__ == "__main__":
    serve(describe, Physx, features, as_written=True)
