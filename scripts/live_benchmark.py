"""Times a live check of an MJCF file against the same check from the command line.

Usage: python live_benchmark.py ROBOT.xml, in a Python that has the wheel and MuJoCo.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
import sysconfig
import tempfile
import timeit
from pathlib import Path

import mujoco

import physics_harness

ROUNDS = 10


def main(robot: Path, out: str) -> None:
    model = mujoco.MjModel.from_xml_path(str(robot))
    program = shutil.which("harness", path=sysconfig.get_path("scripts")) or "harness"
    engine = f"mujoco:stock,python={sys.executable}"
    command = [program, "check", str(robot), "--engine", engine, "--out", out]
    command += ["--timestep", str(model.opt.timestep)]

    def live() -> int:
        (run,) = physics_harness.check(robot, physics_harness.from_mujoco(model), out=out).runs
        return ["pass", "fail"].index(run.verdict)

    def from_the_command_line() -> int:
        return subprocess.run(command, capture_output=True, check=False).returncode

    if live() != from_the_command_line():
        sys.exit("the two checks end differently")
    sides = (live, from_the_command_line)
    rounds = [[timeit.timeit(side, number=1) for side in sides] for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds))
    print(f"live {ours:.3f} s, command line {theirs:.3f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), folder)
