"""Times a bare loop over MuJoCo's step, without contacts or limits, that records nothing."""

from __future__ import annotations

import mujoco

import rounds


def main() -> None:
    job = rounds.read_job()
    model = mujoco.MjModel.from_xml_path(job["urdf"])
    model.opt.gravity, model.opt.timestep = job["gravity"], job["timestep"]
    for flag in (mujoco.mjtDisableBit.mjDSBL_CONTACT, mujoco.mjtDisableBit.mjDSBL_LIMIT):
        model.opt.disableflags |= int(flag)
    step, data = mujoco.mj_step, mujoco.MjData(model)

    def fall() -> None:
        for _ in range(job["steps"]):
            step(model, data)

    def timed_round() -> float:
        mujoco.mj_resetData(model, data)
        return rounds.seconds(fall)

    step(model, data, job["compared"])
    rounds.serve([float(data.joint(name).qpos[0]) for name in job["joints"]], timed_round)


if __name__ == "__main__":
    main()
