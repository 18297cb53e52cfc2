"""What a user of Newton should do. tests/data/engines/newton_advice_test.py runs each statement."""

from __future__ import annotations

XPBD_ITERATIONS, XPBD_RELAXATION = 100, 0.5
HARDEST_IMPEDANCE = 0.9999
# In s. MuJoCo raises it to twice the step.
LEAST_TIME_CONSTANT = 1e-6

_COMMON = {
    "inertia": "Newton raises a tensor that is zero, or that no real body has. To keep the file's, "
    "call `model = builder.finalize(skip_validation_inertia=True)`.",
    "gravity": "Call `model.set_gravity(gravity)`, and then "
    "`solver.notify_model_changed(newton.ModelFlags.MODEL_PROPERTIES)`.",
}
_IN_JOINT_COORDINATES = {
    "armature": "The URDF importer reads no rotor. Before you finalize, set "
    "`builder.joint_armature[dof] = rotor_inertia * gear_ratio**2`.",
    "damping": "Before you finalize, set `builder.joint_damping[dof] = damping`.",
}
_HAS_NONE = "This solver has no joint {}. Use `solver = newton.solvers.{}(model)`."
_OWN = {
    "featherstone": {
        **_IN_JOINT_COORDINATES,
        "friction": _HAS_NONE.format("friction", "SolverMuJoCo"),
    },
    "mujoco": {
        **_IN_JOINT_COORDINATES,
        "friction": "Dry friction is a soft constraint, and creeps. Register the solver's custom "
        "attributes with the builder. Before you make the solver, call "
        f"`model.mujoco.solimpfriction.fill_([{HARDEST_IMPEDANCE}, {HARDEST_IMPEDANCE}, "
        "0.001, 0.5, 2])` and "
        f"`model.mujoco.solreffriction.fill_([{LEAST_TIME_CONSTANT}, 1])`.",
    },
    "xpbd": {
        "friction": _HAS_NONE.format("friction", "SolverMuJoCo"),
        "damping": _HAS_NONE.format("damping", "SolverFeatherstone"),
        "armature": _HAS_NONE.format("armature", "SolverFeatherstone"),
        "solver": "XPBD's default relaxations converge to another motion. Equal ones come near it: "
        f"`solver = newton.solvers.SolverXPBD(model, iterations={XPBD_ITERATIONS}, "
        f"joint_linear_relaxation={XPBD_RELAXATION}, joint_angular_relaxation={XPBD_RELAXATION})`. "
        "For a robot, joint coordinates are exact: "
        "`solver = newton.solvers.SolverFeatherstone(model)`.",
    },
}


def advice(solver: str) -> dict[str, str]:
    return {**_COMMON, **_OWN[solver.removesuffix("-c")]}
