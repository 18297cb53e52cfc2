"""Advice on what MuJoCo's importer does to one file."""

from __future__ import annotations

from functools import cache
from xml.etree.ElementTree import Element

import mujoco

from harness_adapter import Mechanism, Simulation
from harness_engines.mujoco_advice import ADVICE
from harness_engines.mujoco_features import HARDEST_IMPEDANCE, NOSLIP_ITERATIONS
from stock_links import bare_links, named, numbers, welded_links

_OF_MJCF = {
    "friction": "Dry friction is a soft constraint, and creeps. To harden it, give each joint "
    f'`solimpfriction="{HARDEST_IMPEDANCE} {HARDEST_IMPEDANCE} 0.001"` and a `solreffriction` that '
    f'starts with twice the step, and add `noslip_iterations="{NOSLIP_ITERATIONS}"` to <option>. '
    "To try it, add the option `fix=friction`.",
}

IGNORED_MIMIC = (
    "The importer of this version ignores <mimic>. Before compiling, call "
    "`mimic = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)` and "
    "set `mimic.data[:2] = offset, multiplier`."
)

# Each of the compiler's attributes that changes inertias: its idle values, and what it does.
_REWRITERS = {
    "boundmass": (("0",), "raises each smaller mass to that"),
    "boundinertia": (("0",), "raises each smaller moment to that"),
    "settotalmass": (("-1", "0"), "scales every mass and inertia"),
    "inertiafromgeom": (("auto", "false"), "weighs every link by its shapes"),
    "balanceinertia": (
        ("false",),
        "replaces an impossible inertia, which MuJoCo refuses otherwise",
    ),
}
_BRICK = """<robot name="brick"><link name="world"/><link name="brick"><inertial>
<origin rpy="0 0 {}"/><mass value="1"/><inertia ixx="2" iyy="3" izz="4" ixy="0" ixz="0" iyz="0"/>
</inertial></link>
<joint name="j" type="continuous"><parent link="world"/><child link="brick"/></joint></robot>"""


def advise(simulation: Simulation, robot: Element, model: Mechanism, built: mujoco.MjModel) -> None:
    """For what this version's importer does to this file."""
    if "mimic" in model.enforced and built.neq == 0:
        simulation.advise("coupling", f"{IGNORED_MIMIC} {ADVICE['coupling']}")
    compiler = robot.find("mujoco/compiler")
    settings = {} if compiler is None else compiler.attrib
    for name, (idle, effect) in _REWRITERS.items():
        if settings.get(name, idle[0]) not in idle:
            written = f'`{name}="{settings[name]}"`'
            simulation.advise(
                "inertia", f"Remove {written} from your file's <compiler>: it {effect}."
            )

    def setting(name: str) -> str:
        if robot.find("mujoco") is None:
            return f'Add `<mujoco><compiler {name}="false"/></mujoco>` to the <robot>'
        if compiler is None:
            return f'Add `<compiler {name}="false"/>` to your file\'s <mujoco>'
        return f'Set `{name}="false"` in your file\'s <compiler>'

    solid = [it for it in bare_links(robot) if it.find("collision") is not None]
    if solid and settings.get("inertiafromgeom", "auto") == "auto":
        text = f"{setting('inertiafromgeom')}: a link without <inertial> is weighed by its shapes."
        simulation.advise("inertia", text, named(solid))
    turned = [it for it in robot.findall("link") if any(numbers(it, "inertial/origin", "rpy"))]
    if turned and _ignores_inertial_rpy():
        text = (
            f"MuJoCo {mujoco.__version__} ignores the rpy of an <inertial>. Write the tensor in "
            "the link's axes, with an rpy of 0, or upgrade MuJoCo."
        )
        simulation.advise("inertia", text, named(turned))
    welded = [it for it in welded_links(robot) if it.find("inertial") is not None]
    if welded and settings.get("fusestatic") != "false":
        text = f"{setting('fusestatic')}: fusing welded links can change their inertia."
        simulation.advise("inertia", text, named(welded))


def advise_on_mjcf(simulation: Simulation) -> None:
    for cause, text in _OF_MJCF.items():
        simulation.advise(cause, text)


@cache
def _ignores_inertial_rpy() -> bool:
    """Tried, since versions differ in it."""
    turned, unturned = (mujoco.MjModel.from_xml_string(_BRICK.format(yaw)) for yaw in (1, 0))
    return bool((turned.body_iquat == unturned.body_iquat).all())
