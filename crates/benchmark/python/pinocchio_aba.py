"""Times one call of Pinocchio's forward dynamics, in the faster of its two conventions."""

from __future__ import annotations

import numpy as np
import pinocchio

import rounds
from pinocchio_robot import Robot


def main() -> None:
    job = rounds.read_job()
    robot = Robot(job["urdf"], job["joints"])
    aba, model, data, world = pinocchio.aba, robot.model, robot.data, pinocchio.Convention.WORLD
    states = [np.split(row, 2) for row in robot.reordered(job["states"])] * job["cycles"]
    efforts = np.full(model.nv, job["effort"])

    def in_local_frames() -> None:
        for positions, velocities in states:
            aba(model, data, positions, velocities, efforts)

    def in_world_frame() -> None:
        for positions, velocities in states:
            aba(model, data, positions, velocities, efforts, world)

    rounds.serve(
        aba(model, data, *states[0], efforts)[robot.joints].tolist(),
        lambda: min(map(rounds.seconds, (in_local_frames, in_world_frame))) / len(states),
    )


if __name__ == "__main__":
    main()
