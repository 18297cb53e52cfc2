"""A robot for the scripts beside this one, which need a file."""

import tempfile
from pathlib import Path

_FOLDER = tempfile.TemporaryDirectory()


def urdf(a="", b="", kind="continuous", moment=0.49):
    """The path of two wheels of 1 kg, with 0.5 kg·m² about their hinges `a` and `b`.

    The hinges are along x, and the centres of mass are 0.1 m along y.
    """
    inertial = f"""<inertial><origin xyz="0 0.1 0"/><mass value="1"/>
      <inertia ixx="{moment}" iyy="0.49" izz="0.49" ixy="0" ixz="0" iyz="0"/></inertial>"""
    wheels = "".join(
        f"""<link name="{name}_link">{inertial}</link><joint name="{name}" type="{kind}">
        <parent link="base"/><child link="{name}_link"/><axis xyz="1 0 0"/>{inner}</joint>"""
        for name, inner in (("a", a), ("b", b))
    )
    path = Path(_FOLDER.name, "wheels.urdf")
    path.write_text(f'<robot name="wheels"><link name="base"/>{wheels}</robot>')
    return str(path)
