"""MuJoCo. A free joint's angular velocity is in the body's frame; the rest of it is the world's."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np

import stock_urdf
from harness_adapter import (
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
from harness_vectors import inverse, rotate
from mujoco_features import (
    HARDEST_IMPEDANCE,
    INVERSE_WEIGHT_SCALE,
    PGS_ITERATIONS,
    SOLVER_TOLERANCE,
    TIME_CONSTANT,
    Drives,
    add_features,
    harden_couplings,
)
from stock_root import root_link

INTEGRATORS = {
    name.removeprefix("mjINT_").lower(): int(value)
    for name, value in mujoco.mjtIntegrator.__members__.items()
}
NOSLIP_ITERATIONS = 10
FEATURES = (
    "armature",
    "springs",
    "servos",
    "effort-limits",
    "mimic",
    "gravity-compensation",
    "position-limits",
)

REMEDIES = {
    "friction": "Dry friction is a soft constraint, and creeps. On each joint set solimpfriction "
    f'"{HARDEST_IMPEDANCE} {HARDEST_IMPEDANCE}" and a solreffriction time of twice the step, and '
    f'set <option noslip_iterations="{NOSLIP_ITERATIONS}"/>.',
    "inertia": 'Add <mujoco><compiler fusestatic="false" inertiafromgeom="false"/></mujoco> to '
    "the URDF: fusing loses the inertia of massless links, and a link without <inertial> is "
    "weighed by its shapes.",
    "coupling": "A mimic joint is a soft <equality><joint>, and gives way under load. Set its "
    f'solimp to "{HARDEST_IMPEDANCE} {HARDEST_IMPEDANCE}" and its solref time to {TIME_CONSTANT}. '
    f"To make it exact, also multiply dof_invweight0 by {INVERSE_WEIGHT_SCALE} after compiling, "
    f'and set <option solver="PGS" iterations="{PGS_ITERATIONS}" tolerance="{SOLVER_TOLERANCE}"/>.',
}
ADVICE = {
    **REMEDIES,
    "gravity": "Set opt.gravity, and check each body's gravcomp. The URDF importer does not read "
    "Gazebo's turnGravityOff.",
    "kinematics": "Check <compiler angle> and eulerseq in the file's <mujoco> element.",
    "damping": "Check dof_damping, and leave opt.viscosity and opt.density at 0.",
    "armature": "Set the joint's armature to the rotor's inertia times the gear ratio squared, or "
    "to 0 if it has no rotor: the URDF importer reads none. Leave <compiler boundinertia> at 0.",
    "spring": "Set the joint's stiffness and springref: the URDF importer reads neither. In MJCF, "
    'springref is in degrees unless <compiler angle="radian"/>.',
    "servo": "Use a <position kp> and a <velocity kv> actuator with gear 1 and no ctrlrange. The "
    "kv of <position> damps towards rest, not towards a target velocity. The joint's "
    "actuatorfrcrange clamps their sum, and the URDF importer sets it from <limit effort>.",
    "effort": "Check each actuator's gear, ctrlrange and forcerange, and jnt_actfrcrange.",
    "speed-cap": "MuJoCo caps no speed, but resets a run that diverges unless autoreset is off.",
    "sleep": "Leave the sleep flag off.",
    "timestep": "Shorten opt.timestep, or choose another integrator: rk4 for accuracy, "
    "implicitfast for stiff damping.",
    "nondeterminism": "Call mj_resetData between runs: the solver starts from qacc_warmstart.",
}


def describe(options: Options) -> Description:
    integrator = Option("integrator", list(INTEGRATORS), "how a step is taken")
    fix = fix_option(options, REMEDIES)
    single = getattr(mujoco, "MJTNUM_BYTES", 8) == 4
    return Description(mujoco.__version__, [integrator, fix], ADVICE, "f32" if single else "f64")


def features(options: Options) -> list[str]:
    return [*FEATURES, "speed-limits"] if options.stock else list(FEATURES)


class MujocoSimulation(Simulation):
    def __init__(self, options: Options, model: Mechanism) -> None:
        super().__init__()
        self._fixes = set(options.given.get("fix", ()) if options.stock else REMEDIES)
        self._model, joints = self._import(model) if options.stock else self._build(model)
        self._data = mujoco.MjData(self._model)
        self._floating_base = model.floating_base
        self._position_of_joint = self._model.jnt_qposadr[joints].astype(np.intp)
        self._velocity_of_joint = self._model.jnt_dofadr[joints].astype(np.intp)
        self._hard_friction = "friction" in self._fixes and self._model.dof_frictionloss.any()
        self._change_defaults(options, model)
        self._drives = Drives(self._model, self._data, joints, model) if model.features else None

        # Each access to a field builds an array, so the views are made once.
        self._qpos, self._qvel = self._data.qpos, self._data.qvel
        self._forces, self._gravity = self._data.qfrc_applied, self._model.opt.gravity
        self._timestep = 0.0
        first_velocity = self._model.nq
        columns = [*self._position_of_joint, *(first_velocity + self._velocity_of_joint)]
        if self._floating_base:
            self._base_torque = self._data.xfrc_applied[self._model.jnt_bodyid[0], 3:]
            columns = [*range(7), *range(first_velocity, first_velocity + 6), *columns]
        self._columns = np.array(columns, np.intp)

    def _build(self, model: Mechanism) -> tuple[Any, list[int]]:
        with refusal("MuJoCo refuses the model"):
            built = compile_xml(mjcf(model), [str(i) for i in range(len(model.joints))], model)
        built.body_mass[1:] = [body.mass for body in model.bodies]
        built.body_ipos[1:] = [body.center_of_mass for body in model.bodies]
        built.body_iquat[1:] = [body.principal_axes for body in model.bodies]
        built.body_inertia[1:] = [body.principal_moments for body in model.bodies]
        mujoco.mj_setConst(built, mujoco.MjData(built))
        reason = "the compiler refuses a massless body or an impossible tensor"
        self.override("body_mass, body_inertia", "compiled", "set after compiling", reason)
        if "position-limits" in model.features:
            reason = "a joint sinks into its stops"
            self.override("jnt_solimp", "0.9 0.95", HARDEST_IMPEDANCE, reason)
            self.override("jnt_solref", "0.02 s", f"{TIME_CONSTANT} s, or twice the step", reason)
        return built, list(range(model.floating_base, built.njnt))

    def _import(self, model: Mechanism) -> tuple[Any, list[int]]:
        robot = stock_urdf.prepare(model.urdf, self, (".stl", ".obj", ".msh"), model.features)
        compiler = child(child(robot, "mujoco"), "compiler")
        compiler.set("strippath", "false")  # The meshes' paths are absolute.
        if "inertia" in self._fixes:
            compiler.attrib.update(fusestatic="false", inertiafromgeom="false")
            self.override("fusestatic", "true", "false", "massless links lose their inertia")
            self.override("inertiafromgeom", "auto", "false", "shapes give mass to bare links")
        if model.floating_base:
            free_root(robot, root_link(robot, model, self))
        if model.features and "effort-limits" not in model.enforced:
            reason = "effort limits are outside the comparison"
            self.override("actuatorfrcrange", "the URDF's", "none", reason)
        names = [joint.name for joint in model.joints]
        with refusal("MuJoCo's importer refuses the file"):
            built = compile_xml(stock_urdf.to_text(robot), names, model)
        return built, [built.joint(name).id for name in names]

    def _change_defaults(self, options: Options, model: Mechanism) -> None:
        settings = self._model.opt
        for flag, reason in (
            ("contact", "contacts are outside the comparison"),
            ("limit", "limits are outside the comparison"),
            ("autoreset", "a run that diverges would start again unnoticed"),
        ):
            bit = getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag.upper()}", None)
            if bit is not None and not (flag == "limit" and "position-limits" in model.features):
                settings.disableflags |= int(bit)
                self.override(f"flag {flag}", "enable", "disable", reason)
        integrator = options.get("integrator", "euler")
        if integrator != "euler":
            settings.integrator = INTEGRATORS[integrator]
            self.override("integrator", "euler", integrator, "asked for")
        hard_couplings = "coupling" in self._fixes and self._model.neq > 0
        if hard_couplings:
            harden_couplings(self._model, self)
        if self._hard_friction:
            self._model.dof_solimp[:, :2] = HARDEST_IMPEDANCE
            reason = "a joint that friction should hold creeps"
            self.override("dof_solimp", "0.9 0.95", HARDEST_IMPEDANCE, reason)
            self.override("dof_solref", "0.02 s", "twice the step", reason)
            if not hard_couplings:  # That pass changes friction with the couplings' forces held.
                settings.noslip_iterations = NOSLIP_ITERATIONS
                self.override("noslip_iterations", 0, NOSLIP_ITERATIONS, reason)

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        self._gravity[:] = gravity
        if timestep != self._timestep:
            self._timestep = self._model.opt.timestep = timestep
            if self._hard_friction:
                self._model.dof_solref[:, 0] = 2 * timestep
        mujoco.mj_resetData(self._model, self._data)
        self._qpos[self._position_of_joint] = state.positions
        self._qvel[self._velocity_of_joint] = state.velocities
        if state.base is not None:
            self._qpos[:7] = (*state.base.position, *state.base.orientation)
            spin = rotate(inverse(state.base.orientation), state.base.angular_velocity)
            self._qvel[:6] = (*state.base.velocity, *spin)

    def aim(self, positions: Vector, velocities: Vector) -> None:
        if self._drives:
            self._drives.aim(positions, velocities)

    def step(self, applied: Input, count: int) -> Any:
        if self._drives:
            self._drives.efforts[:] = applied.efforts
        else:
            self._forces[self._velocity_of_joint] = applied.efforts
        if self._floating_base:
            # The free joint's force acts at the origin, and a body's torque is in the world frame,
            # so this pair holds however the base turns, within a step as well.
            self._forces[:3] = applied.force
            self._base_torque[:] = applied.torque
        step, model, data = mujoco.mj_step, self._model, self._data
        positions, velocities = self._qpos.tobytes, self._qvel.tobytes
        recorded = bytearray()
        for _ in range(count):
            step(model, data)
            recorded += positions()
            recorded += velocities()
        rows = np.frombuffer(recorded, self._qpos.dtype).reshape(count, -1).take(self._columns, 1)
        if self._floating_base:
            turn_spin_to_world(rows)
        return rows


def turn_spin_to_world(rows: Any) -> None:
    """NumPy costs more for each call than plain arithmetic does for a few rows."""
    if len(rows) < 16:
        rows[:, 10:13] = [rotate(row[3:7], row[10:13]) for row in rows[:, :13].tolist()]
    else:
        with np.errstate(all="ignore"):
            rows.T[10:13] = rotate(rows.T[3:7], rows.T[10:13])


def mjcf(model: Mechanism) -> str:
    """With stand-in inertials, skewed so that the compiler takes no short cut for any body."""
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
    for body, share in zip(bodies, model.gravity_compensation):
        body.set("gravcomp", repr(share))
        SubElement(body, "inertial", pos="1 1 1", quat="1 1 1 1", mass="1", diaginertia="4 3 2")
    return stock_urdf.to_text(root)


def numbers(vector: Vector) -> str:
    return " ".join(map(repr, vector))


def child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return SubElement(parent, tag) if found is None else found


def free_root(robot: Element, root: str) -> None:
    """Hangs the root from the link named `world`, which to the importer is the world."""
    SubElement(robot, "link", name="world")
    joint = SubElement(robot, "joint", name="free base of the harness", type="floating")
    SubElement(joint, "parent", link="world")
    SubElement(joint, "child", link=root)


def compile_xml(text: str, joint_names: list[str], model: Mechanism) -> Any:
    if not model.features:
        return mujoco.MjModel.from_xml_string(text)  # Older versions have no MjSpec.
    spec = mujoco.MjSpec.from_string(text)
    add_features(spec, joint_names, model)
    return spec.compile()


@contextmanager
def refusal(summary: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        reason = " ".join(str(error).replace("Error: ", "").split())
        raise UnsupportedError(f"{summary}: {reason}") from error


if __name__ == "__main__":
    serve(describe, MujocoSimulation, features)
