"""What a user of MJX should do. tests/data/engines/mjx_advice_test.py runs each statement."""

from __future__ import annotations

from harness_engines import mujoco_advice
from harness_engines.mujoco_features import HARDEST_IMPEDANCE, TIME_CONSTANT

# For friction. With a coupling this hard, MJX's solver loses the force in round-off.
INVERSE_WEIGHT_SCALE = 1e-4

_BEFORE = "Do that before mjx.put_model, which copies the model."
_HARDER = f"In double precision, add `model.dof_invweight0[:] *= {INVERSE_WEIGHT_SCALE}`."

ADVICE = {
    **{
        cause: f"{mujoco_advice.ADVICE[cause]} {_BEFORE}"
        for cause in ("inertia", "gravity", "damping", "armature", "spring", "servo", "effort")
    },
    "friction": "Dry friction is a soft constraint, and creeps. Set "
    f"`model.dof_solimp[:, :2] = {HARDEST_IMPEDANCE}` and "
    f"`model.dof_solref[:, 0] = 2 * model.opt.timestep`. {_HARDER} {_BEFORE}",
    "coupling": "A mimic joint is a soft constraint, and gives way under load. Set "
    f"`model.eq_solimp[:, :2] = {HARDEST_IMPEDANCE}` and "
    f"`model.eq_solref[:, 0] = {TIME_CONSTANT}`. It still gives a little. {_BEFORE}",
    "timestep": f"Set a shorter step with `model.opt.timestep = step`. {_BEFORE}",
}
# In place of MuJoCo's for an MJCF file, which names a pass that MJX lacks.
BY_FORMAT = {"friction": ADVICE["friction"]}
