"""Times SciPy's DOP853 over Pinocchio, at a tolerance that makes it no more accurate than ours."""

from __future__ import annotations

from typing import Any

import numpy as np
import pinocchio
from scipy.integrate import solve_ivp

import rounds
from pinocchio_robot import Robot

# Four to a decade, down to the tightest that SciPy takes.
TOLERANCES = [10 ** (-quarter / 4) for quarter in range(36, 55)]

# At this step DOP853 has no error left but round-off, so it can judge both sides.
ARBITER_STEP = 2.5e-4


def main() -> None:
    job = rounds.read_job()
    robot = Robot(job["urdf"], job["joints"])
    aba, model, data, joints = pinocchio.aba, robot.model, robot.data, robot.model.nv
    ours, times, efforts = robot.reordered(job["states"]), np.array(job["times"]), np.zeros(joints)

    def rates(_time: float, state: Any) -> Any:
        velocities = state[joints:]
        return np.concatenate((velocities, aba(model, data, state[:joints], velocities, efforts)))

    def solve(tolerance: float, max_step: float = np.inf) -> Any:
        limits = {"rtol": tolerance, "atol": tolerance, "max_step": max_step}
        return solve_ivp(rates, (0, times[-1]), ours[0], "DOP853", times, **limits).y.T

    truth = solve(TOLERANCES[-1], ARBITER_STEP)

    def error(states: Any) -> float:
        return float(abs(states - truth)[:, :joints].max())

    chosen = TOLERANCES[0]
    for tolerance in TOLERANCES[1:]:
        if error(solve(tolerance)) < error(ours):
            break
        chosen = tolerance
    theirs = solve(chosen)
    compared = theirs[job["compared"], robot.columns].tolist()
    rounds.serve(
        {"errors": [error(ours), error(theirs)], "compared_state": compared},
        lambda: rounds.seconds(lambda: solve(chosen)),
    )


if __name__ == "__main__":
    main()
