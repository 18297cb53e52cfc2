"""Redraws the README's plot and rewrites its table of engines, from real runs.

Usage: python3 scripts/readme_figures.py [--check] HARNESS_BINARY

With --check it writes nothing, and fails if the table is out of date.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SCENARIO = "pendulum_swing"
ENGINES = {
    "rapier": "Rapier",
    "pybullet": "PyBullet",
    "gazebo": "Gazebo",
    "mujoco": "MuJoCo",
    "drake": "Drake",
}
PLOTTED = ["gazebo", "pybullet", "rapier", "pybullet:stock", "rapier:stock"]
PLOT = ROOT / "reports/readme/pendulum_swing.svg"
BEGIN, END = "<!-- engines -->\n", "<!-- /engines -->\n"

Run = dict[str, Any]


def judge(harness: Path, engines: list[str], out: Path) -> dict[str, Run]:
    """Each engine's run of the scenario. A failed check is a result; a missing one is not."""
    options = [f"--engine={engine}" for engine in engines]
    command = [str(harness), "run", SCENARIO, f"--out={out}", *options]
    code = subprocess.run(command, cwd=out.parent, stdout=subprocess.DEVNULL).returncode
    if code not in (0, 1):
        sys.exit(f"the harness ended with exit code {code}")
    runs: list[Run] = json.loads((out / "results.json").read_text(encoding="utf-8"))["runs"]
    return {run["engine"]: run for run in runs}


def outcome(run: Run) -> str:
    verdict = "pass" if run["verdict"] == "pass" else f"**{run['verdict']}**"
    return f"{verdict}, {run['metrics']['position_error']:.4g} rad"


def table(runs: dict[str, Run]) -> str:
    lines = ["| Engine | Matched | Stock | What stock gets wrong |", "|---|---|---|---|"]
    for engine, title in ENGINES.items():
        matched, stock = runs[engine], runs[f"{engine}:stock"]
        causes = dict.fromkeys(f"`{finding['cause']}`" for finding in stock["findings"])
        name = f"[{title}](docs/engines/{engine}.md) {matched['engine_version']}"
        cells = [name, outcome(matched), outcome(stock), ", ".join(causes) or "Nothing here"]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harness", type=Path)
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    harness = arguments.harness.resolve()
    readme = ROOT / "README.md"
    old = readme.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "reports"
        specs = [f"{engine}{profile}" for engine in ENGINES for profile in ("", ":stock")]
        rows = table(judge(harness, specs, out))
        new = old[: old.index(BEGIN)] + BEGIN + rows + old[old.index(END) :]
        if arguments.check:
            sys.exit(None if new == old else f"the README's table should be:\n{rows}")
        judge(harness, PLOTTED, out)
        PLOT.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(out / "plots" / SCENARIO / "overview.svg", PLOT)
    readme.write_text(new, encoding="utf-8")


if __name__ == "__main__":
    main()
