"""What a user of Genesis should do. tests/data/engines/genesis_advice_test.py follows it."""

from __future__ import annotations

HARDEST_IMPEDANCE = 0.9999
NOSLIP_ITERATIONS = 10
# In s. A coupling divides the round-off in the positions by its square.
TIME_CONSTANT = 0.005

_HARD = f"1, {HARDEST_IMPEDANCE}, {HARDEST_IMPEDANCE}, 0.001, 0.5, 2"

ADVICE = {
    "armature": "Genesis gives each joint 0.1 of armature unless the file has its own. Load it "
    "with `morph = gs.morphs.URDF(file=path, fixed=fixed, default_armature=None)`; the MJCF morph "
    "takes that too.",
    "effort": "Genesis clamps every effort at the file's limit. To lift that, call "
    "`robot.set_dofs_force_range([-np.inf] * robot.n_dofs, [np.inf] * robot.n_dofs)`.",
    "friction": "Dry friction is a soft constraint, and creeps. For each joint, call "
    f"`joint.set_sol_params([2 * scene.dt, {_HARD}])`. For the last of the creep, make the "
    f"scene with `rigid_options = gs.options.RigidOptions(noslip_iterations={NOSLIP_ITERATIONS})`.",
    "coupling": "A mimic joint is a soft constraint, and gives way under load. For each of "
    f"robot.equalities, call `equality.set_sol_params([{TIME_CONSTANT}, {_HARD}])`.",
    "damping": "Call `robot.set_dofs_damping([damping], [dof])`.",
    "spring": "Call `robot.set_dofs_stiffness([stiffness], [dof])`. The spring rests at the "
    "joint's `ref`, and `springref` is ignored.",
    "servo": "Call `robot.set_dofs_kp([kp], [dof])` and `robot.set_dofs_kv([kd], [dof])`.",
    "gravity": "Call `scene.rigid_solver.set_gravity(gravity)`.",
}
