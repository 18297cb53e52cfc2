"""PyBullet: the matched and the stock body, and the user's own."""

from __future__ import annotations

from collections.abc import Iterator

import pybullet

import pybullet_stock
import user_loader
from harness_adapter import (
    Description,
    ImporterError,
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
from harness_engines import pybullet_own
from harness_engines.pybullet_advice import SOLVER_ITERATIONS
from harness_engines.pybullet_stepping import Client, PyBulletStepping, description, xyzw
from pybullet_features import (
    Servos,
    add_gear,
    check_size,
    refuse_what_it_lacks,
)
from stock_links import NEGLIGIBLE_MASS

FEATURES = ("servos", "effort-limits", "mimic", "position-limits")
# Only as far as the file declares them: motion then shows what the importer made of them.
LEFT_TO_THE_IMPORTER = ("armature", "springs", "gravity-compensation", "speed-limits")

REMEDIES = ("damping", "inertia", "friction", "speed-cap", "kinematics", "servo", "coupling")


def describe(options: Options) -> Description:
    signature = "FUNCTION(client, path) loads your own robot and returns its body id"
    return description([fix_option(options, REMEDIES), user_loader.load_option(options, signature)])


def features(options: Options) -> tuple[str, ...]:
    if user_loader.is_given(options):
        return pybullet_own.FEATURES
    return FEATURES + LEFT_TO_THE_IMPORTER if options.stock else FEATURES


def load(options: Options, model: Mechanism) -> Simulation:
    if not user_loader.is_given(options):
        return PyBulletSimulation(options, model)
    pybullet.disconnect()  # Settings outlive `resetSimulation`.
    client = Client(pybullet.connect(pybullet.DIRECT))
    body = user_loader.call(options, model, client)
    if not pybullet_own.is_body(client, body):
        raise user_loader.wrong_result(body, "the id of a body in the client that it is given")
    for link in range(-1, client.getNumJoints(body)):
        client.setCollisionFilterGroupMask(body, link, 0, 0)
    return pybullet_own.OwnPyBullet(client, body, model)


class PyBulletSimulation(PyBulletStepping):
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
        if self._stock:
            self._body, self._links, declared = pybullet_stock.load(model, self, self._fixes)
            self._mimics = {**declared, **self._mimics}
        else:
            self._body, self._links = self._build(model)
        if self._floating_base and pybullet.getDynamicsInfo(self._body, -1)[0] == 0:
            root = model.bodies[0].name
            is_urdf = model.file.format == "urdf"
            mass = f'`<mass value="{NEGLIGIBLE_MASS}"/>`' if is_urdf else "a mass, however small"
            fix = f"Give link `{root}` {mass}."
            raise ImporterError(
                "PyBullet fixes a base whose root link has no mass", link=root, fix=fix
            )
        self._frictions = [joint.friction * ("friction" in self._fixes) for joint in model.joints]
        brakes = dict(zip(self._links, self._frictions))
        self._take(pybullet, self._body, self._links, model.floating_base, brakes)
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
            self._load()  # The motors' solver spreads NaN to where a new state does not reach.
        super().reset(gravity, timestep, state)

    def aim(self, positions: Vector, velocities: Vector) -> None:
        self._servos.aim(positions, velocities)

    def step(self, applied: Input, count: int) -> Iterator[Vector]:
        return super().step(applied._replace(efforts=self._servos.command(applied.efforts)), count)

    def close(self) -> None:
        self._servos.release()


if __name__ == "__main__":
    pybullet.connect(pybullet.DIRECT)
    serve(
        describe,
        load,
        features,
        as_written=True,
        formats=list(pybullet_stock.IMPORTERS),
        fixed=user_loader.fixed,
    )
