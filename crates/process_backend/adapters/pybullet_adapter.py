"""PyBullet. Its quaternions are x, y, z, w, and it places a base by its inertial frame."""

from __future__ import annotations

import math
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import pybullet

import stock_urdf
from harness_adapter import (
    Base,
    Description,
    Input,
    Mechanism,
    Model,
    Options,
    Simulation,
    State,
    UnsupportedError,
    Vector,
    fix_option,
    serve,
)
from harness_vectors import add, compose, cross, inverse, negate, rotate
from pybullet_features import Servos, add_gear, declared_mimics, refuse_what_it_lacks

MAX_LINKS = 128
MAX_MOVING_JOINTS = 121  # A state holds 128 coordinates, of which the base takes 7.
SOLVER_ITERATIONS = 1000
# PyBullet pins a base without mass. This much is lost in the round-off of any other.
NEGLIGIBLE_MASS = 1e-30
FEATURES = ("servos", "effort-limits", "mimic", "position-limits")
# Only as far as the file declares them: motion then shows what the importer made of them.
LEFT_TO_THE_IMPORTER = ("armature", "springs", "gravity-compensation", "speed-limits")

REMEDIES = {
    "damping": "Call changeDynamics(body, -1, linearDamping=0, angularDamping=0): by default "
    "every link is slowed by 0.04 of its momentum, and more at speed.",
    "inertia": "Load with flags=URDF_USE_INERTIA_FROM_FILE, or inertias are recomputed from the "
    "collision shapes. Give each link without <inertial> one of zero mass, or it weighs 1 kg.",
    "friction": "PyBullet ignores the file's friction. Call setJointMotorControl2(body, joint, "
    "VELOCITY_CONTROL, targetVelocity=0, force=friction), and setPhysicsEngineParameter("
    f"numSolverIterations={SOLVER_ITERATIONS}, solverResidualThreshold=0).",
    "speed-cap": "Call changeDynamics(body, -1, maxJointVelocity=...) with more than the "
    "default 100, which caps the base as well as the joints.",
    "kinematics": "Write each joint's axis with unit length: PyBullet does not normalise it.",
    "servo": "The gains of POSITION_CONTROL are not N·m/rad. Each step it sets the velocity to "
    "v + positionGain·(target - q)/step + velocityGain·(targetVelocity - v), where v is what it "
    "would be without the motor, whatever the inertia, with any effort up to `force`. For gains in "
    "N·m/rad and N·m·s/rad, release the motor and use PD_CONTROL, or compute the effort yourself "
    "and send it with TORQUE_CONTROL.",
    "coupling": "loadURDF ignores <mimic>. Call createConstraint(body, follower, body, leader, "
    "JOINT_GEAR, ...) and changeConstraint(gear, gearRatio=-multiplier, maxForce=...), and start "
    "the follower where its leader puts it: the gear ties only the velocities.",
}
ADVICE = {
    **REMEDIES,
    "gravity": "Call setGravity: there is none by default. It cannot be switched off for one link.",
    "armature": "PyBullet has no rotor inertia, and ignores one that the file declares. Adding it "
    "to the child link's inertia about the axis is exact only if the parent link cannot turn. If "
    "the joint should have no rotor, look at the child link's inertia.",
    "spring": "PyBullet has no joint springs, and ignores one that the file declares. Send "
    "-stiffness·(q - rest position) with TORQUE_CONTROL before every step.",
    "effort": "Release each joint's default motor with VELOCITY_CONTROL and force=0, and send "
    "TORQUE_CONTROL again before every step. Nothing clamps that to the file's <limit effort>.",
    "sleep": "Load without URDF_ENABLE_SLEEPING.",
    "timestep": "Call setTimeStep with a shorter step. Joint damping is explicit, so the step must "
    "stay under twice the smallest ratio of inertia to damping.",
    "nondeterminism": "Step with stepSimulation, not setRealTimeSimulation, and set "
    "deterministicOverlappingPairs=1.",
}


def describe(options: Options) -> Description:
    return Description(installed_version(), [fix_option(options, REMEDIES)], ADVICE)


def features(options: Options) -> tuple[str, ...]:
    return FEATURES + LEFT_TO_THE_IMPORTER if options.stock else FEATURES


def installed_version() -> str:
    """The module states only the version of its interface, and importlib.metadata loads slowly."""
    for record in Path(pybullet.__file__).parent.glob("pybullet-*-info"):
        return record.stem.split("-")[1]
    return f"API {pybullet.getAPIVersion()}"


class PyBulletSimulation(Simulation):
    def __init__(self, options: Options, model: Mechanism) -> None:
        super().__init__()
        refuse_what_it_lacks(model)
        self._fixes = set(options.given.get("fix", ()) if options.stock else REMEDIES)
        self._stock, self._model = options.stock, model
        self._floating_base = model.floating_base
        self._load()

    def _load(self) -> None:
        model = self._model
        pybullet.resetSimulation()
        pybullet.setPhysicsEngineParameter(
            enableFileCaching=0, numSolverIterations=50, solverResidualThreshold=1e-7
        )
        self._mimics = {i: it.mimic for i, it in enumerate(model.joint_features) if it.mimic}
        self._body, self._links = self._import(model) if self._stock else self._build(model)
        if self._floating_base and pybullet.getDynamicsInfo(self._body, -1)[0] == 0:
            raise UnsupportedError("PyBullet fixes a base whose root link has no mass")
        self._center_of_mass, axes = pybullet.getDynamicsInfo(self._body, -1)[3:5]
        self._base_from_inertial = (axes[3], *axes[:3])
        self._frictions = [joint.friction * ("friction" in self._fixes) for joint in model.joints]
        self._timestep, self._diverged = 0.0, False
        self._change_defaults()
        self._add_features(model)

    def _build(self, model: Model) -> tuple[int, list[int]]:
        check_size(len(model.joints), len(model.joints))
        base, links, joints = model.bodies[0], model.bodies[1:], model.joints
        kinds = {"revolute": pybullet.JOINT_REVOLUTE, "prismatic": pybullet.JOINT_PRISMATIC}
        # Each step rounds even a fixed base's orientation anew, and no reset undoes that.
        base_axes = base.principal_axes if model.floating_base else (1, 0, 0, 0)
        body = pybullet.createMultiBody(
            baseMass=max(base.mass, NEGLIGIBLE_MASS) if model.floating_base else 0,
            baseInertialFramePosition=base.center_of_mass if model.floating_base else (0, 0, 0),
            baseInertialFrameOrientation=xyzw(base_axes),
            linkMasses=[link.mass for link in links],
            linkCollisionShapeIndices=[-1] * len(links),
            linkVisualShapeIndices=[-1] * len(links),
            linkPositions=[joint.position for joint in joints],
            linkOrientations=[xyzw(joint.orientation) for joint in joints],
            linkInertialFramePositions=[link.center_of_mass for link in links],
            linkInertialFrameOrientations=[xyzw(link.principal_axes) for link in links],
            linkParentIndices=[joint.parent for joint in joints],
            linkJointTypes=[kinds[joint.kind] for joint in joints],
            linkJointAxis=[joint.axis for joint in joints],
        )
        pybullet.changeDynamics(body, -1, localInertiaDiagonal=base.principal_moments)
        for index, (link, joint) in enumerate(zip(links, joints)):
            pybullet.changeDynamics(
                body, index, localInertiaDiagonal=link.principal_moments, jointDamping=joint.damping
            )
        reason = "a link's inertia would not be the declared one"
        self.override("localInertiaDiagonal", "from the collision shape", "as declared", reason)
        return body, list(range(len(joints)))

    def _import(self, model: Mechanism) -> tuple[int, list[int]]:
        robot = stock_urdf.prepare(model.urdf, self, (".stl", ".obj", ".dae"), model.features)
        check_size(len(robot.findall("joint")), len(model.joints))
        if "position-limits" not in model.features:
            for limit in robot.findall("joint/limit"):
                limit.attrib.update(lower="1", upper="-1")  # PyBullet's way to say there is none.
            self.override("joint limits", "enforced", "none", "limits are outside the comparison")
        if "coupling" in self._fixes:
            self._mimics = {**declared_mimics(robot, model), **self._mimics}
        flags = 0
        if "inertia" in self._fixes:
            flags = pybullet.URDF_USE_INERTIA_FROM_FILE
            self.override("URDF_USE_INERTIA_FROM_FILE", "off", "on", "inertia is recomputed")
            self.override("mass without <inertial>", "1 kg", "none", "the robot is heavier")
            add_missing_inertials(robot)
        if "kinematics" in self._fixes:
            self.override("joint axes", "as written", "of unit length", "the motion is scaled")
            write_axes(robot, model)
        body = load_urdf(stock_urdf.to_text(robot), not model.floating_base, flags)
        indices = range(pybullet.getNumJoints(body))
        by_name = {pybullet.getJointInfo(body, index)[1].decode(): index for index in indices}
        return body, [by_name[joint.name] for joint in model.joints]

    def _change_defaults(self) -> None:
        if self._links:
            force = "the declared friction" if any(self._frictions) else 0
            self.override("joint motor force", "holds the joint", force, "each joint is locked")
        if "damping" in self._fixes:
            pybullet.changeDynamics(self._body, -1, linearDamping=0, angularDamping=0)
            self.override("linearDamping, angularDamping", 0.04, 0, "every link is slowed")
        if "speed-cap" in self._fixes:
            pybullet.changeDynamics(self._body, -1, maxJointVelocity=float("inf"))
            self.override("maxJointVelocity", 100, "infinite", "speeds are clamped")
        if any(self._frictions) or self._mimics:
            pybullet.setPhysicsEngineParameter(
                numSolverIterations=SOLVER_ITERATIONS, solverResidualThreshold=0
            )
            unsolved = "a gear" if self._mimics else "the friction of several joints"
            reason = f"{unsolved} is left unsolved"
            self.override("numSolverIterations", 50, SOLVER_ITERATIONS, reason)
            self.override("solverResidualThreshold", 1e-7, 0, reason)

    def _add_features(self, model: Mechanism) -> None:
        body, links = self._body, self._links
        for follower, mimic in self._mimics.items():
            add_gear(body, links[follower], links[mimic.leader], mimic.multiplier)
        if self._mimics:
            self.override(
                "mimic", "ignored", "a JOINT_GEAR constraint", "the follower moves freely"
            )
        mode = pybullet.PD_CONTROL if "servo" in self._fixes else pybullet.POSITION_CONTROL
        for link, joint, friction in zip(links, model.joint_features, self._frictions):
            if joint.position_limits is not None:
                lower, upper = joint.position_limits
                pybullet.changeDynamics(body, link, jointLowerLimit=lower, jointUpperLimit=upper)
            if friction and (joint.kp or joint.kd) and mode == pybullet.POSITION_CONTROL:
                raise UnsupportedError(
                    "a joint has one motor, which cannot be both its friction and its "
                    "POSITION_CONTROL; add `fix=servo`"
                )
        if "servos" in model.features and mode == pybullet.PD_CONTROL:
            reason = "its gains are not N·m/rad"
            self.override("control mode", "POSITION_CONTROL", "PD_CONTROL", reason)
        self._servos = Servos(body, links, model, mode)

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        if self._diverged:
            self._load()  # The motors' solver spreads NaN to where no call can reset it.
        pybullet.setGravity(*gravity)
        if timestep != self._timestep:
            self._timestep = timestep
            pybullet.setTimeStep(timestep)
            if self._links:
                # A motor's force is stored as an impulse, for the step at the time of the call.
                pybullet.setJointMotorControlArray(
                    self._body, self._links, pybullet.VELOCITY_CONTROL, forces=self._frictions
                )
        if state.base is not None:
            self._write_base(state.base)
        for link, position, velocity in zip(self._links, state.positions, state.velocities):
            pybullet.resetJointState(self._body, link, position, velocity)

    def aim(self, positions: Vector, velocities: Vector) -> None:
        self._servos.aim(positions, velocities)

    def step(self, applied: Input, count: int) -> Iterator[Vector]:
        body, links = self._body, self._links
        efforts = self._servos.command(applied.efforts)
        driven, pushed = any(efforts), any(applied.force) or any(applied.torque)
        row = self._read_base() if pushed else []
        for _ in range(count):
            if driven:
                pybullet.setJointMotorControlArray(
                    body, links, pybullet.TORQUE_CONTROL, forces=efforts
                )
            if pushed:
                pybullet.applyExternalForce(body, -1, applied.force, row[:3], pybullet.WORLD_FRAME)
                pybullet.applyExternalTorque(body, -1, applied.torque, pybullet.WORLD_FRAME)
            pybullet.stepSimulation()
            row = self._read_base() if self._floating_base else []
            if links:
                joints = pybullet.getJointStates(body, links)
                row += [joint[0] for joint in joints]
                row += [joint[1] for joint in joints]
            yield row
        self._diverged |= not math.isfinite(sum(row))

    def close(self) -> None:
        self._servos.release()

    def _write_base(self, base: Base) -> None:
        arm = rotate(base.orientation, self._center_of_mass)
        axes = compose(base.orientation, self._base_from_inertial)
        pybullet.resetBasePositionAndOrientation(self._body, add(base.position, arm), xyzw(axes))
        velocity = add(base.velocity, cross(base.angular_velocity, arm))
        pybullet.resetBaseVelocity(self._body, velocity, base.angular_velocity)

    def _read_base(self) -> list[float]:
        center, (x, y, z, w) = pybullet.getBasePositionAndOrientation(self._body)
        velocity, spin = pybullet.getBaseVelocity(self._body)
        orientation = compose((w, x, y, z), inverse(self._base_from_inertial))
        arm = negate(rotate(orientation, self._center_of_mass))
        return [*add(center, arm), *orientation, *add(velocity, cross(spin, arm)), *spin]


def check_size(joints: int, moving_joints: int) -> None:
    """Past the size of its buffers PyBullet reads no state back, or overruns them."""
    if joints >= MAX_LINKS or moving_joints > MAX_MOVING_JOINTS:
        raise UnsupportedError(
            f"PyBullet holds at most {MAX_LINKS} links and {MAX_MOVING_JOINTS} moving joints"
        )


def add_missing_inertials(robot: Element) -> None:
    for link in robot.findall("link"):
        if link.find("inertial") is None:
            inertial = SubElement(link, "inertial")
            SubElement(inertial, "mass", value=repr(NEGLIGIBLE_MASS))
            zeros = dict.fromkeys(("ixx", "ixy", "ixz", "iyy", "iyz", "izz"), "0")
            SubElement(inertial, "inertia", zeros)


def write_axes(robot: Element, model: Model) -> None:
    axes = {joint.name: " ".join(map(repr, joint.axis)) for joint in model.joints}
    for joint in robot.findall("joint"):
        axis, name = joint.find("axis"), joint.get("name", "")
        if axis is not None and name in axes:
            axis.set("xyz", axes[name])


def load_urdf(text: str, fixed_base: bool, flags: int) -> int:
    """The importer raises one message for every fault, and prints the real reason from C."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as printed:
        path = Path(folder, "robot.urdf")
        path.write_text(text, encoding="utf-8")
        os.dup2(printed.fileno(), 1)
        try:
            return int(pybullet.loadURDF(str(path), useFixedBase=fixed_base, flags=flags))
        except pybullet.error as error:
            printed.seek(0)
            messages = printed.read().decode(errors="replace")
            reasons = re.findall(r"b3Error\[.*?\]:\s*(.*?)\s*(?=b3[A-Z]|\Z)", messages, re.DOTALL)
            reason = "; ".join(reasons) or error
            raise UnsupportedError(f"PyBullet's importer refuses the file: {reason}") from error
        finally:
            os.dup2(2, 1)


def xyzw(quaternion: Vector) -> Vector:
    return (*quaternion[1:], quaternion[0])


if __name__ == "__main__":
    pybullet.connect(pybullet.DIRECT)
    serve(describe, PyBulletSimulation, features)
