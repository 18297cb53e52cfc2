"""What a user of MuJoCo should do. tests/data/engines/mujoco_advice_test.py runs each statement."""

from __future__ import annotations

import mujoco

from harness_engines.mujoco_features import (
    HARDEST_IMPEDANCE,
    INVERSE_WEIGHT_SCALE,
    NOSLIP_ITERATIONS,
    PGS_ITERATIONS,
    SOLVER_TOLERANCE,
    TIME_CONSTANT,
)

_ACTUATOR = "spec.add_actuator(trntype=mujoco.mjtTrn.mjTRN_JOINT, target=joint)"

ADVICE = {
    "friction": "Dry friction is a soft constraint, and creeps. A URDF cannot harden it, so after "
    f"loading set `model.dof_solimp[:, :2] = {HARDEST_IMPEDANCE}`, "
    "`model.dof_solref[:, 0] = 2 * model.opt.timestep` and "
    f"`model.opt.noslip_iterations = {NOSLIP_ITERATIONS}`.",
    "inertia": "Compare `model.body(link)` with your file. To give it the file's values, set "
    "`model.body(link).mass = mass` and `model.body(link).inertia = principal_moments`, then call "
    "`mujoco.mj_setConst(model, data)`.",
    "coupling": "A mimic joint is a soft constraint, and gives way under load. Set "
    f"`model.eq_solimp[:, :2] = {HARDEST_IMPEDANCE}` and `model.eq_solref[:, 0] = "
    f"{TIME_CONSTANT}`. To make it exact, add `model.dof_invweight0[:] *= {INVERSE_WEIGHT_SCALE}`, "
    f"`model.opt.solver = mujoco.mjtSolver.mjSOL_PGS`, `model.opt.iterations = {PGS_ITERATIONS}` "
    f"and `model.opt.tolerance = {SOLVER_TOLERANCE}`.",
    "gravity": "Set `model.opt.gravity = gravity`. The URDF importer does not read Gazebo's "
    "<turnGravityOff>: for such a link, set `spec.body(link).gravcomp = 1` before compiling.",
    "damping": "Set `model.joint(joint).damping = damping`, and take the air away with "
    "`model.opt.viscosity = model.opt.density = 0`.",
    "armature": "The URDF importer reads no rotor. Set "
    "`model.joint(joint).armature = rotor_inertia * gear_ratio**2`, or 0 if the joint has none.",
    "spring": "The URDF importer reads no spring. Set `model.joint(joint).stiffness = stiffness` "
    "and `model.joint(joint).qpos_spring = rest_position`.",
    "servo": f"Before compiling, call `{_ACTUATOR}.set_to_position(kp=kp)` and "
    f"`{_ACTUATOR}.set_to_velocity(kv=kd)`, whose controls are the two targets. The kv of a "
    "position actuator would damp towards rest. The file's <limit effort> clamps their sum.",
    "effort": "The file's <limit effort> clamps the sum of a joint's actuators, and not "
    "qfrc_applied. If it should not, set `model.jnt_actfrclimited[:] = False`. For motors that "
    "pass their controls on unchanged, set `model.actuator_gear[:, 0] = 1` and "
    "`model.actuator_ctrllimited[:] = model.actuator_forcelimited[:] = False`.",
    "timestep": "Set a shorter step with `model.opt.timestep = step`. For stiff servos, try "
    "`integrator=implicitfast`. MuJoCo solves friction as if "
    "damping were explicit. Without friction, you can gain accuracy with "
    "`model.opt.integrator = mujoco.mjtIntegrator.mjINT_RK4`, if the damping is not stiff.",
    "nondeterminism": "Call `mujoco.mj_resetData(model, data)` between runs: the solver starts "
    "from its last answer.",
    "solver": "Let the solver finish, with `model.opt.solver = mujoco.mjtSolver.mjSOL_NEWTON`, "
    "`model.opt.iterations = 1000` and `model.opt.tolerance = 1e-15`. Friction and mimic joints "
    "are soft even then: try `stock,fix=friction` and `stock,fix=coupling`.",
    "state": "After mj_step only qpos and qvel are new, and poses such as xpos are a step old. "
    "Call `mujoco.mj_forward(model, data)` before you read those.",
}
if hasattr(mujoco.mjtDisableBit, "mjDSBL_AUTORESET"):
    ADVICE["speed-cap"] = (
        "MuJoCo caps no speed, but restarts a run that diverges. To see that, set "
        "`model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_AUTORESET)`."
    )
if hasattr(mujoco.mjtEnableBit, "mjENBL_SLEEP"):
    ADVICE["sleep"] = "Set `model.opt.enableflags &= ~int(mujoco.mjtEnableBit.mjENBL_SLEEP)`."
