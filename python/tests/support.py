import contextlib
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
PENDULUM = "urdf/pendulum.urdf"


def example(heading):
    """What the code under a heading of the guide defines."""
    section = (REPOSITORY / "docs/python.md").read_text("utf-8").split(f"\n## {heading}\n")[1]
    defined = {}
    exec(section.split("```python\n")[1].split("```")[0], defined)
    return defined


def causes(result):
    return [finding.cause for finding in result.runs[0].findings]


def descendants(folder):
    """The processes that one test has started, orphans too."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"HARNESS_TEST={folder}\0".encode() in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_bytes())
    return found
