"""Prints what MuJoCo makes of each MJCF file, as one line of JSON. tests/formats.rs reads it.

MuJoCo's constraints are soft, so friction is switched off and listed, and each joint equality is
applied here as an exact constraint.
"""

import json
import sys
from pathlib import Path

import mujoco
import numpy as np

TETRAHEDRON = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]


def compile_without_meshes(path):
    if "<mesh" not in Path(path).read_text():
        return mujoco.MjModel.from_xml_path(path)
    spec = mujoco.MjSpec.from_file(path)
    for mesh in spec.meshes:
        mesh.name = mesh.name or Path(mesh.file).stem
        mesh.file, mesh.uservert = "", TETRAHEDRON
    return spec.compile()


def sample(model, random):
    data = mujoco.MjData(model)
    data.qpos[:] += random.uniform(-1, 1, model.nq)
    data.qvel[:] = random.uniform(-2, 2, model.nv)
    data.ctrl[:] = random.uniform(-2, 2, model.nu)
    mujoco.mj_normalizeQuat(model, data.qpos)
    ties = np.zeros((model.neq, model.nv))
    for tie in np.flatnonzero(model.eq_active0):
        follower, leader = model.joint(model.eq_obj1id[tie]), model.joint(model.eq_obj2id[tie])
        offset, multiplier = model.eq_data[tie, :2]
        distance = data.qpos[leader.qposadr] - leader.qpos0
        data.qpos[follower.qposadr] = follower.qpos0 + offset + multiplier * distance
        data.qvel[follower.dofadr] = multiplier * data.qvel[leader.dofadr]
        ties[tie, follower.dofadr], ties[tie, leader.dofadr] = 1, -multiplier
    mujoco.mj_forward(model, data)
    ties = ties[model.eq_active0.astype(bool)]
    yields = np.zeros_like(ties)
    mujoco.mj_solveM(model, data, yields, ties)
    acceleration = data.qacc - yields.T @ np.linalg.solve(ties @ yields.T, ties @ data.qacc)
    positions, velocities = data.qpos, data.qvel.copy()
    row = [*positions, *velocities]
    if model.nq > model.nv:
        for vector in (velocities, acceleration):
            vector[3:6] = data.xmat[model.jnt_bodyid[0]].reshape(3, 3) @ vector[3:6]
        row = [*positions[:7], *velocities[:6], *positions[7:], *velocities[6:]]
    return {"state": row, "controls": list(data.ctrl), "accelerations": list(acceleration)}


def describe(path):
    try:
        model = compile_without_meshes(path)
    except ValueError as error:
        return {"refusal": str(error)}
    for flag in ("contact", "limit", "frictionloss", "equality"):
        model.opt.disableflags |= int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag.upper()}"))
    joints = [model.joint(index) for index in range(model.nq > model.nv, model.njnt)]
    random = np.random.default_rng(0)
    return {
        "gravity": list(model.opt.gravity),
        "joints": [
            {
                "name": it.name,
                "friction": it.frictionloss[0],
                "range": list(it.range) if it.limited else None,
                "start": it.qpos0[0],
            }
            for it in joints
        ],
        "samples": [sample(model, random) for _ in range(8 if model.nv else 0)],
    }


if __name__ == "__main__":
    mujoco.set_mju_user_warning(lambda _: None)
    for path in sys.argv[1:]:
        print(json.dumps({"path": path, **describe(path)}))
