"""Checks that a physics engine simulates the model in your robot's file.

    result = physics_harness.check("arm.urdf", engine=physics_harness.from_mujoco(model))
    result.assert_passed()

Every verdict comes from the `harness` program, which is installed with this package.
"""

from harness_adapter import Base, Input, State, UnsupportedError
from physics_harness._commands import check, diff, lint, run, verify
from physics_harness._live import LiveEngine, Simulator, from_mujoco, from_pybullet
from physics_harness._process import HarnessError, SimulatorError
from physics_harness._results import (
    Check,
    Diff,
    Difference,
    Finding,
    JointPair,
    Lint,
    Outcome,
    Problem,
    Result,
    Run,
)

__all__ = [
    "Base",
    "Check",
    "Diff",
    "Difference",
    "Finding",
    "HarnessError",
    "Input",
    "JointPair",
    "Lint",
    "LiveEngine",
    "Outcome",
    "Problem",
    "Result",
    "Run",
    "Simulator",
    "SimulatorError",
    "State",
    "UnsupportedError",
    "check",
    "diff",
    "from_mujoco",
    "from_pybullet",
    "lint",
    "run",
    "verify",
]
