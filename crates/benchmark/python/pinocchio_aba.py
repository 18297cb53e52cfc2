"""Times Pinocchio's forward dynamics in a batch on one thread, so that its binding is not timed."""

from __future__ import annotations

import numpy as np
import pinocchio

import rounds
from pinocchio_robot import Robot


def main() -> None:
    job = rounds.read_job()
    robot = Robot(job["urdf"], job["joints"])
    rows = np.tile(robot.reordered(job["states"]), (job["cycles"], 1))
    positions, velocities = map(np.asfortranarray, np.split(rows.T, 2))
    efforts = np.full_like(velocities, job["effort"])
    accelerations, pool = np.zeros_like(velocities), pinocchio.ModelPool(robot.model, 1)

    def batch() -> None:
        pinocchio.abaInParallel(1, pool, positions, velocities, efforts, accelerations)

    batch()
    rounds.serve(accelerations[robot.joints, 0].tolist(), lambda: rounds.seconds(batch) / len(rows))


if __name__ == "__main__":
    main()
