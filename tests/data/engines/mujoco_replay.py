"""Repeats a released motion in MuJoCo alone, and prints how far each given table is from that.

Usage: mujoco_replay.py ROBOT.xml TABLE.csv...

The robot has a free base. Each line has the largest error of a joint's position: against MuJoCo
as the file sets it up, and against MuJoCo with hard friction at a hundredth of the step.
"""

import sys

import mujoco
import numpy as np
from mujoco_accelerations import compile_without_meshes


def replay(path, start, step, count, is_fine):
    model, substeps = compile_without_meshes(path), 100 if is_fine else 1
    model.opt.timestep = step / substeps
    model.opt.disableflags |= (
        mujoco.mjtDisableBit.mjDSBL_CONTACT | mujoco.mjtDisableBit.mjDSBL_LIMIT
    )
    if is_fine:
        model.dof_solimp[:, :2], model.dof_solref[:, 0] = 0.9999, 2 * model.opt.timestep
    data, joints = mujoco.MjData(model), 2 * (model.nv - 6)
    assert not start[7:13].any(), "the base starts at rest"
    data.qpos[:] = *start[:7], *start[13 : 13 + joints : 2]
    data.qvel[6:] = start[14 : 14 + joints : 2]
    rows = []
    for _ in range(count):
        rows.append(data.qpos[7:].copy())
        mujoco.mj_step(model, data, substeps)
    return np.array(rows)


path, *names = sys.argv[1:]
tables = [np.loadtxt(name, delimiter=",", skiprows=1) for name in names]
first = tables[0]
replays = [replay(path, first[0, 1:], first[1, 0], len(first), it) for it in (False, True)]
for table in tables:
    positions = table[:, 14::2][:, : replays[0].shape[1]]
    print(*(np.abs(positions - it).max() for it in replays))
