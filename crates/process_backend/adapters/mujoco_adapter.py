"""MuJoCo: the matched and the stock model, and the user's own."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import mujoco

import matched_mjcf
import stock_urdf
import user_loader
from harness_adapter import (
    Description,
    ImporterError,
    Mechanism,
    Option,
    Options,
    Simulation,
    UnsupportedError,
    fix_option,
    serve,
)
from harness_engines.mujoco_drives import Drives, add_drives, added_and_imported, needs_actuators
from harness_engines.mujoco_features import (
    HARDEST_IMPEDANCE,
    NOSLIP_ITERATIONS,
    TIME_CONSTANT,
    add_features,
    harden_couplings,
)
from harness_engines.mujoco_own import OwnMujoco
from harness_engines.mujoco_stepping import MujocoStepping, description
from mujoco_stock_advice import advise, advise_on_mjcf
from stock_file import StockFile
from stock_mjcf_file import MjcfFile
from stock_root import root_link
from stock_urdf_file import UrdfFile

INTEGRATORS = {
    name.removeprefix("mjINT_").lower(): int(value)
    for name, value in mujoco.mjtIntegrator.__members__.items()
}
FEATURES = (
    "armature",
    "springs",
    "servos",
    "effort-limits",
    "mimic",
    "gravity-compensation",
    "general-actuators",
    "position-limits",
)
MESH_FORMATS = (".stl", ".obj", ".msh")

REMEDIES = ("friction", "inertia", "coupling")


def describe(options: Options) -> Description:
    integrator = Option(
        "integrator", list(INTEGRATORS), "how a step is taken; stock MJCF has its own"
    )
    loader = user_loader.load_option(options, "FUNCTION(path) returns your own MjModel")
    return description([integrator, fix_option(options, REMEDIES), loader])


def features(options: Options) -> list[str]:
    is_matched = not options.stock and not user_loader.is_given(options)
    return list(FEATURES) if is_matched else [*FEATURES, "speed-limits"]


def load(options: Options, model: Mechanism) -> Simulation:
    if not user_loader.is_given(options):
        return MujocoSimulation(options, model)
    made = user_loader.call(options, model)
    if not isinstance(made, mujoco.MjModel):
        raise user_loader.wrong_result(made, "a `mujoco.MjModel`")
    simulation = OwnMujoco(made, model)
    choose_integrator(simulation.copy, options, simulation)
    return simulation


class MujocoSimulation(MujocoStepping):
    def __init__(self, options: Options, model: Mechanism) -> None:
        super().__init__()
        self._fixes = set(options.given.get("fix", ()) if options.stock else REMEDIES)
        built, joints = self._import(model) if options.stock else self._build(model)
        drives = Drives(
            built, joints, model, self, *added_and_imported(built, model, options.stock)
        )
        self._take(built, joints, free_joint(built, model) if model.floating_base else None, drives)
        self._hard_friction = "friction" in self._fixes and built.dof_frictionloss.any()
        self._change_defaults(options, model)

    def _build(self, model: Mechanism) -> tuple[Any, list[int]]:
        try:
            built = compile_xml(mjcf(model), [str(i) for i in range(len(model.joints))], model)
        except ValueError as error:
            raise UnsupportedError(f"MuJoCo refuses the model: {words_of(error)}") from error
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
        is_mjcf, names = model.file.format == "mjcf", [joint.name for joint in model.joints]
        file = MjcfFile(model, self, MESH_FORMATS) if is_mjcf else self._open_urdf(model)

        def read(path: Path, with_features: bool = False) -> Any:
            try:
                if with_features:
                    return compile_xml(path, names, model)
                return mujoco.MjModel.from_xml_path(str(path))
            except ValueError as error:
                raise refusal(file, error) from error

        file.trim(read)
        if model.floating_base and not is_mjcf:
            free_root(file.robot, root_link(file.robot, model, self))
        if model.features and "effort-limits" not in model.enforced and not is_mjcf:
            reason = "effort limits are outside the comparison"
            self.override("actuatorfrcrange", "the URDF's", "none", reason)
        built = file.feed(lambda path: read(path, with_features=True))
        joints = [mujoco.mj_name2id(built, mujoco.mjtObj.mjOBJ_JOINT, name) for name in names]
        if -1 in joints:
            lost = names[joints.index(-1)]
            raise ImporterError(f"MuJoCo's importer makes no joint `{lost}`", joint=lost)
        if is_mjcf:
            advise_on_mjcf(self)
        else:
            advise(self, file.robot, model, built)
        return built, joints

    def _open_urdf(self, model: Mechanism) -> StockFile:
        file = UrdfFile(model, self, MESH_FORMATS)
        if file.robot.find("link/*/geometry/mesh") is not None:
            compiler(file.robot).set("strippath", "false")  # The meshes' paths are absolute.
        if "inertia" in self._fixes:
            compiler(file.robot).attrib.update(fusestatic="false", inertiafromgeom="false")
            self.override("fusestatic", "true", "false", "massless links lose their inertia")
            self.override("inertiafromgeom", "auto", "false", "shapes give mass to bare links")
        return file

    def _change_defaults(self, options: Options, model: Mechanism) -> None:
        self._leave_out_contacts_and_limits(model)
        choose_integrator(self._model, options, self)
        if self._hard_friction:
            self._model.dof_solimp[:, :2] = HARDEST_IMPEDANCE
            reason = "a joint that friction should hold creeps"
            self.override("dof_solimp", "0.9 0.95", HARDEST_IMPEDANCE, reason)
            self.override("dof_solref", "0.02 s", "twice the step", reason)
        self._harden_solver(hard_couplings="coupling" in self._fixes and self._model.neq > 0)

    def _harden_solver(self, hard_couplings: bool) -> None:
        if hard_couplings:
            harden_couplings(self._model, self)
        elif self._hard_friction:  # That pass changes friction with the couplings' forces held.
            self._model.opt.noslip_iterations = NOSLIP_ITERATIONS
            reason = "a joint that friction should hold creeps"
            self.override("noslip_iterations", 0, NOSLIP_ITERATIONS, reason)

    def _set_timestep(self, timestep: float) -> None:
        super()._set_timestep(timestep)
        if self._hard_friction:
            self._model.dof_solref[:, 0] = 2 * timestep


def choose_integrator(built: Any, options: Options, simulation: Simulation) -> None:
    own = next(name for name, value in INTEGRATORS.items() if value == built.opt.integrator)
    integrator = options.get("integrator", own)
    if integrator != own:
        built.opt.integrator = INTEGRATORS[integrator]
        simulation.override("integrator", own, integrator, "asked for")


def free_joint(built: Any, model: Mechanism) -> int:
    """A scene may have other free bodies, and then the robot's has a name."""
    is_chosen = model.file.model is not None and built.nq > 7 + len(model.joints)
    return int(built.body(model.bodies[0].name).jntadr[0]) if is_chosen else 0


def mjcf(model: Mechanism) -> str:
    """With stand-in inertials, skewed so that the compiler takes no short cut for any body."""
    root, bodies = matched_mjcf.tree(model)
    for body, share in zip(bodies, model.gravity_compensation):
        body.set("gravcomp", repr(share))
        SubElement(body, "inertial", pos="1 1 1", quat="1 1 1 1", mass="1", diaginertia="4 3 2")
    return stock_urdf.to_text(root)


def compiler(robot: Element) -> Element:
    return child(child(robot, "mujoco"), "compiler")


def child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return SubElement(parent, tag) if found is None else found


def free_root(robot: Element, root: str) -> None:
    """Hangs the root from the link named `world`, which to the importer is the world."""
    SubElement(robot, "link", name="world")
    joint = SubElement(robot, "joint", name="free base of the harness", type="floating")
    SubElement(joint, "parent", link="world")
    SubElement(joint, "child", link=root)


def compile_xml(source: str | Path, joint_names: list[str], model: Mechanism) -> Any:
    """From text or from a file."""
    is_text = isinstance(source, str)
    if not needs_actuators(model):  # Older versions have no MjSpec.
        read = mujoco.MjModel.from_xml_string if is_text else mujoco.MjModel.from_xml_path
        return read(str(source))
    spec = (mujoco.MjSpec.from_string if is_text else mujoco.MjSpec.from_file)(str(source))
    add_features(spec, joint_names, model)
    add_drives(spec, joint_names, model, is_imported=not is_text)
    return spec.compile()


def refusal(file: StockFile, error: ValueError) -> ImporterError:
    words = words_of(error)
    line = re.search(r"\b[Ll]ine(?: number=| =)? ?(\d+)", words)
    refused = file.refusal("MuJoCo's importer", words, int(line[1]) if line else None)
    if "mjMINVAL" in words and refused.link is not None:
        refused.fix = f"Give link `{refused.link}` a positive mass and inertia, however small."
    return refused


def words_of(error: ValueError) -> str:
    return " ".join(str(error).replace("Error: ", "").split())


if __name__ == "__main__":
    formats = ("urdf", "mjcf")
    serve(describe, load, features, as_written=True, formats=formats, fixed=user_loader.fixed)
