"""Redraws the README's plot, from real runs.

Usage: python3 scripts/readme_figures.py HARNESS_BINARY
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SCENARIO = "pendulum_swing"
ENGINES = ["gazebo", "pybullet", "rapier", "pybullet:stock", "rapier:stock"]
PLOT = Path(__file__).resolve().parent.parent / "reports/readme/pendulum_swing.svg"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harness", type=Path)
    command = [str(parser.parse_args().harness.resolve()), "run", SCENARIO]
    with tempfile.TemporaryDirectory() as scratch:
        options = [f"--engine={engine}" for engine in ENGINES]
        code = subprocess.run([*command, *options], cwd=scratch).returncode
        if code not in (0, 1):  # A failed check is a result; a missing one is not.
            sys.exit(f"the harness ended with exit code {code}")
        shutil.copyfile(Path(scratch, "reports/plots", SCENARIO, "overview.svg"), PLOT)


if __name__ == "__main__":
    main()
