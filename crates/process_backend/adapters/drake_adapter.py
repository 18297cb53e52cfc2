"""Drake: a MultibodyPlant without a scene graph, and so without contacts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from importlib import metadata
from typing import Any

import numpy as np
from pydrake.multibody.plant import DiscreteContactApproximation, MultibodyPlant
from pydrake.systems.analysis import ApplySimulatorConfig, Simulator, SimulatorConfig

import drake_joints
import drake_own
import drake_plant
import user_loader
from drake_advice import ADVICE, BY_FORMAT, CREEPING_BRAKE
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
from harness_vectors import rotate
from stock_file import StockFile
from stock_mjcf_file import MjcfFile
from stock_root import root_link
from stock_sdf_file import SdfFile
from stock_urdf_file import UrdfFile

DISCRETE = "discrete"
INTEGRATORS = (
    DISCRETE,
    "explicit_euler",
    "semi_explicit_euler",
    "runge_kutta2",
    "runge_kutta3",
    "bogacki_shampine3",
    "runge_kutta5",
    "implicit_euler",
    "velocity_implicit_euler",
    "radau1",
    "radau3",
)
MESH_FORMATS = (".obj", ".gltf", ".vtk")
FILES: dict[str, Callable[[Mechanism, Simulation, Sequence[str]], StockFile]] = {
    "urdf": UrdfFile,
    "mjcf": MjcfFile,
    "sdf": SdfFile,
}
PLANTS_KEPT = 32
# Past this, an exception from Drake is its way to say that the run has diverged.
DIVERGED = 1e9

REMEDIES = ("armature", "friction", "inertia")


def describe(options: Options) -> Description:
    offered = [
        Option("integrator", INTEGRATORS, "a discrete plant, or a continuous one's integrator"),
        fix_option(options, REMEDIES),
        user_loader.load_option(options, "FUNCTION(plant, path) adds your own robot to the plant"),
    ]
    return Description(_version(), offered, ADVICE)


def features(options: Options) -> list[str]:
    if user_loader.is_given(options):
        return list(drake_own.FEATURES)
    listed = ["armature", "springs", "servos", "effort-limits", "gravity-compensation"]
    if options.stock:
        return [*listed, "mimic", "position-limits", "speed-limits"]
    if options.get("integrator", DISCRETE) == DISCRETE:
        return [*listed, "mimic", "position-limits"]
    return listed


def _version() -> str:
    try:
        return metadata.version("drake")
    except metadata.PackageNotFoundError:  # Only the wheels state it.
        return "unknown"


class Drake(Simulation):
    """A discrete plant's step is fixed when it is built, so there is a plant for each."""

    def __init__(self, options: Options, model: Mechanism) -> None:
        super().__init__()
        self._model = model
        self._integrator = options.get("integrator", DISCRETE)
        self._fixes = set(options.given.get("fix", ()) if options.stock else ["friction"])
        self._file: StockFile | None = None
        if options.stock:
            file = self._file = FILES[model.file.format](model, self, MESH_FORMATS)
            file.trim(
                lambda path: drake_plant.add_file(
                    MultibodyPlant(self._plant_step(1e-3)), file, path
                )
            )
            self._root = root_link(file.robot, model, self)
            for cause, text in BY_FORMAT.get(model.file.format, {}).items():
                if cause not in self._fixes:
                    self.advise(cause, text)
        self._brakes = {
            index: joint.friction
            for index, joint in enumerate(model.joints)
            if joint.friction and "friction" in self._fixes
        }
        self._require_support()
        self._report()
        self._plant_for = lru_cache(PLANTS_KEPT)(self._build)
        self._plant_for(self._plant_step(1e-3))

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        built = self._plant_for(self._plant_step(timestep))
        self._plant, blank_context, self._order, self._ports = built
        plant = self._plant
        plant.mutable_gravity_field().set_gravity_vector(gravity)
        self._simulator = Simulator(plant, blank_context.Clone())
        self._context = self._simulator.get_mutable_context()
        if self._integrator != DISCRETE:
            fixed_steps = SimulatorConfig(
                integration_scheme=self._integrator, max_step_size=timestep, use_error_control=False
            )
            ApplySimulatorConfig(fixed_steps, self._simulator)
        self._row = np.concatenate([*(state.base or ()), state.positions, state.velocities])
        vector = plant.GetPositionsAndVelocities(self._context).copy()  # There may be other bodies.
        vector[self._order] = self._row
        plant.SetPositionsAndVelocities(self._context, vector)
        self._timestep, self._steps_taken, self._diverged = timestep, 0, False
        self._simulator.Initialize()

    def aim(self, positions: Vector, velocities: Vector) -> None:
        self._ports.aim(self._context, positions, velocities)

    def step(self, applied: Input, count: int) -> Iterator[Any]:
        plant, forces = self._plant, self._ports.actuate(self._context, applied.efforts)
        if self._model.floating_base:
            forces = [*applied.force, *applied.torque, *forces]
        generalized = np.zeros(plant.num_velocities())
        velocities = self._order[self._order >= plant.num_positions()]
        generalized[velocities - plant.num_positions()] = forces
        plant.get_applied_generalized_force_input_port().FixValue(self._context, generalized)
        for _ in range(count):
            self._advance()
            yield self._row.tolist()

    def _advance(self) -> None:
        if self._diverged:
            return
        self._steps_taken += 1
        try:
            self._simulator.AdvanceTo(self._steps_taken * self._timestep)
            self._row = self._plant.GetPositionsAndVelocities(self._context)[self._order]
            if self._model.floating_base:  # As Drake does wherever it makes a pose of them.
                self._row[3:7] /= np.linalg.norm(self._row[3:7])
        except RuntimeError:
            if np.all(np.abs(self._row) < DIVERGED):
                raise
            self._row, self._diverged = np.full_like(self._row, np.nan), True

    def _plant_step(self, timestep: float) -> float:
        return timestep if self._integrator == DISCRETE else 0.0

    def _build(self, plant_step: float) -> tuple[Any, Any, Any, drake_joints.Ports]:
        """A plant, the context that each run starts from a copy of, a row's order, and inputs."""
        plant, model = MultibodyPlant(plant_step), self._model
        if plant_step and hasattr(plant, "SetUseSampledOutputPorts"):  # Drake 1.30 samples none.
            plant.SetUseSampledOutputPorts(False)  # None is read, and sampling costs time.
        if self._file is None:
            root, joints = drake_plant.build(plant, model)
        else:
            root, joints = drake_plant.parse(plant, model, self._file, self._root)
        if "armature" in self._fixes:
            drake_joints.remove_rotors(plant)
        motors = drake_joints.plan_motors(plant, model, joints)
        if plant_step and (self._brakes or motors or "mimic" in model.features):
            self._leave_tamsi(plant)
        actuators = drake_joints.add_actuators(plant, joints, self._brakes, motors)
        drake_joints.add_springs_couplers_and_stops(plant, model, joints)
        plant.Finalize()
        context, ports = plant.CreateDefaultContext(), drake_joints.Ports(plant, actuators)
        if self._brakes:
            ports.aim(context, [0.0] * len(joints), [0.0] * len(joints))
        if "inertia" in self._fixes:
            drake_plant.set_inertias(plant, context, model)
        order = drake_plant.row_order(plant, root if model.floating_base else None, joints)
        return plant, context, order, ports

    def _leave_tamsi(self, plant: Any) -> None:
        """It is the default solver of older versions."""
        if plant.get_discrete_contact_approximation().name == "kTamsi":
            if self._brakes or any(its.kd and not its.kp for its in self._model.joint_features):
                raise UnsupportedError(
                    "dry friction and a servo without kp need a PD controller with a gain of 0, on "
                    "which older versions of Drake abort; use a later one"
                )
            plant.set_discrete_contact_approximation(DiscreteContactApproximation.kSap)
            if all(it["setting"] != "solver" for it in self.overrides):
                self.override("solver", "TAMSI", "SAP", "it has no PD controllers or couplers")

    def _require_support(self) -> None:
        if self._brakes and self._integrator != DISCRETE:
            raise UnsupportedError(
                "Drake has no joint friction, and only a discrete plant can hold a joint with a "
                "brake in its place"
            )
        if "mimic" in self._model.features and self._integrator != DISCRETE:
            raise UnsupportedError(
                "only a discrete plant has coupler constraints; leave `integrator` out, or add "
                "`--without mimic`"
            )
        if any(joint.speed_limit is not None for joint in self._model.joint_features):
            raise UnsupportedError("Drake caps no speed; add `--without speed-limits`")

    def _report(self) -> None:
        if not self._model.floating_base:
            self.override("base", "free", "welded to the world", "the base is fixed")
        self._report_integrator()
        if self._brakes:
            value = "an actuator held at rest, its effort limited to the friction"
            self.override("joint friction", "ignored", value, "Drake has none of its own")
            self.advise("friction", CREEPING_BRAKE)
        if self._file is None and any(body.mass == 0 for body in self._model.bodies[1:]):
            self.override("mass of a massless body", 0, "2^-100 kg", "inertia is per unit of mass")
        if "armature" in self._fixes:
            self.override("rotor_inertia", "the file's", 0, "it adds to the joint's inertia")
        if self._file is None or "inertia" in self._fixes:
            reason = "the importer replaces an inertia that no real body has"
            self.override("skip_validity_check", False, True, reason)
        if self._file is not None:
            self._report_limits()

    def _report_integrator(self) -> None:
        if self._integrator != DISCRETE:
            self.override("integrator", DISCRETE, self._integrator, "asked for")
            self.override("use_error_control", True, False, "it would choose its own steps")

    def _report_limits(self) -> None:
        if "position-limits" not in self._model.features:
            reason = "limits are outside the comparison"
            self.override("position limits", "the file's", "none", reason)


class OwnDrake(Drake):
    """The user's function fills a plant for each step."""

    def __init__(self, options: Options, model: Mechanism) -> None:
        Simulation.__init__(self)
        self._options, self._model = options, model
        self._integrator = options.get("integrator", DISCRETE)
        self._plant_for = lru_cache(PLANTS_KEPT)(self._build)
        plant = self._plant_for(self._plant_step(1e-3))[0]
        self._world_from_root = drake_own.root_orientation(plant, model)
        self._report_integrator()
        self._report_limits()

    def _build(self, plant_step: float) -> tuple[Any, Any, Any, drake_joints.Ports]:
        plant = MultibodyPlant(plant_step)
        user_loader.call(self._options, self._model, plant)
        order = drake_plant.row_order(plant, *drake_own.finalize(plant, self._model))
        return plant, plant.CreateDefaultContext(), order, drake_joints.Ports(plant, {})

    def reset(self, gravity: Vector, timestep: float, state: State) -> None:
        super().reset(rotate(self._world_from_root, gravity), timestep, state)


def load(options: Options, model: Mechanism) -> Simulation:
    return (OwnDrake if user_loader.is_given(options) else Drake)(options, model)


if __name__ == "__main__":
    serve(describe, load, features, as_written=True, formats=list(FILES), fixed=user_loader.fixed)
