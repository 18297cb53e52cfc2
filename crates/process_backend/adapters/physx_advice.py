"""What a user of SAPIEN should do. tests/data/engines/physx_advice_test.py runs each statement."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from harness_adapter import Simulation
from stock_links import named, numbers

# Its square is still a number in single precision.
UNCAPPED = 1e16
# So stiff that a joint which the brake holds creeps by less than round-off.
BRAKE_DAMPING = 1e12
# In kg and kg·m².
NEGLIGIBLE = 1e-12

ADVICE = {
    "friction": "SAPIEN gives every joint a friction of 0.05, which is a share of its load, and "
    "ignores the file's. For each joint, set `joint.friction = 0`. For Coulomb friction, call "
    f"`joint.set_drive_properties(0, {BRAKE_DAMPING:g}, friction)`, which takes the joint's one "
    "drive from its damping and its servo.",
    "damping": "SAPIEN damps every link by 0.05. For each, set "
    "`link.linear_damping = link.angular_damping = 0`. The file's damping is in the joint's drive, "
    "and setting gains replaces it, so call `joint.set_drive_properties(kp, kd + damping)`.",
    "inertia": "Compare each link with your file. To give it the file's values, set "
    "`link.mass = mass` and `link.inertia = principal_moments`.",
    "speed-cap": "SAPIEN caps links at 10 m/s and 50 rad/s, and joints at 100, whatever the file "
    f"says. Set `link.max_linear_velocity = link.max_angular_velocity = {UNCAPPED:g}`, and call "
    "`joint.set_max_velocity(speed_limit)`.",
    "armature": "The loader reads no rotor. Call "
    "`joint.set_armature([rotor_inertia * gear_ratio**2])`.",
    "servo": 'Call `joint.set_drive_properties(kp, kd, mode="force")`, since the other mode '
    "multiplies the gains by the inertia.",
    "gravity": "Call `sapien.physx.set_scene_config(gravity=gravity)` before you make the scene.",
    "state": "A continuous joint wraps at ±2π. Before you build the robot, set "
    '`link_builder.joint_record.joint_type = "revolute_unwrapped"`.',
    "timestep": "Take shorter steps, with `scene.set_timestep(step)`.",
}


def advise(simulation: Simulation, robot: Element) -> None:
    """For the links that the loader weighs in its own way."""

    def is_weighed(link: Element) -> bool:
        moments = (numbers(link, "inertial/inertia", name) for name in ("ixx", "iyy", "izz"))
        return not any(numbers(link, "inertial/mass", "value")) or not any(map(any, moments))

    weighed = named(filter(is_weighed, robot.findall("link")))
    if weighed:
        text = (
            "The loader weighs a link with no mass or no tensor by its shapes, or else gives it "
            "1e-6 kg and 1e-6 kg·m². Give such a link a mass and moments of its own, such as "
            f"{NEGLIGIBLE:g}."
        )
        simulation.advise("inertia", text, weighed)
