"""Gazebo's Python modules. Before Gazebo 10, each has its version in its name."""

from __future__ import annotations

import re
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# Jetty and later, Ionic, and Harmonic. `gz.sim` comes last, since it needs the others' types.
_RELEASES = (
    ("gz.math", "sdformat", "gz.sim"),
    ("gz.math8", "sdformat15", "gz.sim9"),
    ("gz.math7", "sdformat14", "gz.sim8"),
)
_NAMES = next((names for names in _RELEASES if find_spec(names[-1])), _RELEASES[0])
IS_HARMONIC = _NAMES[-1] == "gz.sim8"

gz_math: Any = import_module(_NAMES[0])
sdformat: Any = import_module(_NAMES[1])
gz_sim: Any = import_module(_NAMES[2])


def version() -> str:
    """The Python module has none, but the libraries' names do."""
    if hasattr(gz_sim, "get_plugin_install_dir"):
        names = " ".join(it.name for it in Path(gz_sim.get_plugin_install_dir()).glob("*physics-*"))
    else:  # Only Linux says which are loaded.
        names = "".join(it.read_text() for it in Path("/proc/self").glob("maps"))
    found = re.search(r"libgz-sim\S*?\.(\d+\.\d+\.\d+)", names)
    return found[1] if found else "unknown"
