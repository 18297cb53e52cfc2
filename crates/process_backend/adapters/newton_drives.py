"""How efforts and targets reach Newton's joints: as forces, as targets, or as MuJoCo's controls."""

from __future__ import annotations

from typing import Any

import numpy as np
from newton.solvers import SolverMuJoCo

from harness_adapter import Mechanism, Simulation, Vector
from stock_servos import declared_gains


class Drives:
    """Make it before the solver, which copies the model.

    Only an imported model has the file's actuators, and only a MuJoCo solver heeds them.
    """

    def __init__(
        self,
        built: Any,
        joints: list[int],
        model: Mechanism,
        simulation: Simulation,
        has_actuators: bool,
    ) -> None:
        self.control = built.control()
        self.targets: tuple[Vector, Vector] = ([0.0] * len(joints),) * 2
        self._dofs = built.joint_qd_start.numpy()[joints]
        is_by_coordinate = len(self.control.joint_target_q) == built.joint_coord_count
        self._places = built.joint_q_start.numpy()[joints] if is_by_coordinate else self._dofs
        self._direct = [
            (index, actuator)
            for index, actuator in enumerate(model.actuators)
            if has_actuators and actuator.role == "drive" and _is_direct(built, index)
        ]
        if has_actuators and model.actuators:
            _adapt_actuators(built, model, simulation)
        imported = built.joint_target_ke.numpy()[self._dofs]
        gains = enumerate(zip(declared_gains(model), model.joint_features, imported))
        self._carriers = [
            (joint, *own)
            for joint, (own, its, kp) in gains
            if own[0] and kp and (not its.kp or its.effort_limit is not None)
        ]

    def apply(self, efforts: Vector) -> None:
        """A file's actuator, or a servo with a limit, takes the effort in its one control."""
        inputs = np.array([efforts, *self.targets])
        for index, actuator in self._direct:
            joint = actuator.gears[0][0]
            self.control.mujoco.ctrl.numpy()[index] = actuator.control_for(*inputs[:, joint])
            inputs[:, joint] = 0
        for joint, kp, kd in self._carriers:
            effort, position, velocity = inputs[:, joint]
            inputs[:, joint] = 0, position + (effort + kd * velocity) / kp, 0
        self.control.joint_f.numpy()[self._dofs] = inputs[0]
        self.control.joint_target_q.numpy()[self._places] = inputs[1]
        self.control.joint_target_qd.numpy()[self._dofs] = inputs[2]


def _is_direct(built: Any, actuator: int) -> bool:
    """Whether the importer left it to MuJoCo, and did not make it a joint's gains."""
    return bool(built.mujoco.ctrl_source.numpy()[actuator] == SolverMuJoCo.CtrlSource.CTRL_DIRECT)


def _adapt_actuators(built: Any, model: Mechanism, simulation: Simulation) -> None:
    servos = [index for index, actuator in enumerate(model.actuators) if any(actuator.bias[1:])]
    if built.mujoco.actuator_ctrllimited.numpy()[servos].any():
        built.mujoco.actuator_ctrllimited.numpy()[servos] = 0
        reason = "a servo's control carries an effort as well as a target"
        simulation.override("ctrlrange", "the file's", "none on servos", reason)
    idle = [index for index, actuator in enumerate(model.actuators) if actuator.role == "off"]
    for name in ("gainprm", "biasprm", "has_forcerange", "forcelimited"):
        getattr(built.mujoco, f"actuator_{name}").numpy()[idle] = 0
