"""What each of Newton's solvers has, and how it is made."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from newton import solvers

from harness_adapter import Mechanism, Simulation, UnsupportedError
from newton_advice import HARDEST_IMPEDANCE, LEAST_TIME_CONSTANT, XPBD_ITERATIONS, XPBD_RELAXATION


class Solver(NamedTuple):
    features: tuple[str, ...]
    # Of `damping` and `friction`, those that it heeds.
    losses: tuple[str, ...]
    is_mujoco: bool = False
    # Whether its state is the bodies' poses, and not the joints' positions.
    is_maximal: bool = False
    # Whether its step is kernels alone, which a graph can replay.
    has_graphs: bool = True


_COMMON = ("armature", "springs", "servos", "mimic", "position-limits")
_MUJOCO = Solver((*_COMMON, "effort-limits"), ("damping", "friction"), is_mujoco=True)
DEFAULT_SOLVER = "featherstone"
SOLVERS = {
    DEFAULT_SOLVER: Solver(_COMMON, ("damping",)),
    "mujoco": _MUJOCO,
    "mujoco-c": _MUJOCO._replace(has_graphs=False),
    "xpbd": Solver(("servos", "mimic", "position-limits"), (), is_maximal=True),
}


def require_support(name: str, model: Mechanism) -> None:
    for joint, its in zip(model.joints, model.joint_features):
        if its.effort_limit is not None and not its.kp:
            raise UnsupportedError(
                f"Newton clamps only a servo, and joint `{joint.name}` has none; add "
                "`--without effort-limits`"
            )
    for loss in {"damping", "friction"}.difference(SOLVERS[name].losses):
        for joint in model.joints:
            if getattr(joint, loss):
                raise UnsupportedError(
                    f"Newton's {name} solver has no joint {loss}, and joint `{joint.name}` has "
                    "some; try `solver=mujoco`"
                )


def make(
    name: str, built: Any, model: Mechanism, simulation: Simulation, fixes: Collection[str]
) -> Any:
    if SOLVERS[name].is_mujoco:
        simulation.override("disable_contacts", False, True, "contacts are outside the comparison")
        if "friction" in fixes and any(joint.friction for joint in model.joints):
            built.mujoco.solimpfriction.numpy()[:, :2] = HARDEST_IMPEDANCE
            built.mujoco.solreffriction.numpy()[:, 0] = LEAST_TIME_CONSTANT
            reason = "a joint that friction should hold creeps"
            simulation.override("solimpfriction", "0.9 0.95", HARDEST_IMPEDANCE, reason)
            simulation.override("solreffriction", "0.02 s", "twice the step", reason)
        try:
            return solvers.SolverMuJoCo(
                built, use_mujoco_cpu=name == "mujoco-c", disable_contacts=True
            )
        except ValueError as error:
            words = " ".join(str(error).split())
            raise UnsupportedError(f"Newton's MuJoCo solver refuses the model: {words}") from error
    if name == DEFAULT_SOLVER:
        return solvers.SolverFeatherstone(built)
    if "solver" not in fixes:
        return solvers.SolverXPBD(built)
    reason = "unequal relaxations converge to another motion"
    simulation.override("joint_linear_relaxation", 0.7, XPBD_RELAXATION, reason)
    simulation.override("joint_angular_relaxation", 0.4, XPBD_RELAXATION, reason)
    simulation.override("iterations", 2, XPBD_ITERATIONS, "the joints are left unsolved")
    return solvers.SolverXPBD(
        built,
        iterations=XPBD_ITERATIONS,
        joint_linear_relaxation=XPBD_RELAXATION,
        joint_angular_relaxation=XPBD_RELAXATION,
    )
