"""What a user of Drake should do. tests/data/engines/drake_advice_test.py runs each statement."""

_DESIRE = "plant.get_desired_state_input_port(robot).FixValue(context, {})"

ADVICE = {
    "armature": "Drake adds rotor_inertia times gear_ratio squared to an actuated joint. If the "
    "file's <drake:rotor_inertia> is meant, compare with `--enforce armature`. Otherwise remove "
    "it, or call `actuator.set_default_rotor_inertia(0)` before Finalize.",
    "friction": "Drake ignores <dynamics friction>. In a discrete plant, give the joint a brake "
    "before Finalize: `plant.AddJointActuator('brake', joint, friction).set_controller_gains("
    "PdControllerGains(p=0, d=1e30))`. Then hold it at rest with "
    f"`{_DESIRE.format('[0, 0] * plant.num_actuators()')}`.",
    "inertia": "Drake's importer replaces an inertia that no real body has, with a warning. To "
    "keep it, call `body.SetSpatialInertiaInBodyFrame(context, SpatialInertia(mass, "
    "center_of_mass, unit_inertia_about_origin, skip_validity_check=True))`.",
    "gravity": "Call `plant.mutable_gravity_field().set_gravity_vector(gravity)`. The importer "
    "does not read Gazebo's <turnGravityOff>, and Drake switches gravity only for a whole model: "
    "`plant.set_gravity_enabled(robot, False)`, before Finalize.",
    "damping": "Call `joint.set_default_damping(damping)` before Finalize, and look for a "
    "<drake:linear_bushing_rpy> in the file.",
    "spring": "Drake's importer reads no joint spring from a URDF. Before Finalize, call "
    "`plant.AddForceElement(RevoluteSpring(joint, rest_position, stiffness))`, or add a "
    "PrismaticSpring likewise.",
    "servo": "Before Finalize, call `actuator.set_controller_gains(PdControllerGains(p=kp, "
    "d=kd))`, in N·m/rad and N·m·s/rad. The servo is off until it has its targets: "
    f"`{_DESIRE.format('[*positions, *velocities]')}`.",
    "coupling": "Only a discrete plant obeys <mimic>, and it is slightly soft at any step. The gap "
    "that it leaves falls with the square of the step, so `plant = MultibodyPlant(step / 10)` "
    "makes it 100 times smaller.",
    "effort": "Only an actuator has an effort limit, and the importer makes one only for a joint "
    "with a <transmission>. Call `plant.AddJointActuator('motor', joint, effort_limit)` before "
    "Finalize, and drive it with `plant.get_actuation_input_port().FixValue(context, efforts)`: "
    "the generalized force port goes past the limit.",
    "speed-cap": "Drake caps no speed, but a discrete plant stops a joint at its position limits. "
    "To lift them, call `joint.set_position_limits([-math.inf], [math.inf])` before Finalize.",
    "sleep": "Drake lets nothing sleep. If the joint was locked, call `joint.Unlock(context)`.",
    "timestep": "Set a shorter step with `plant = MultibodyPlant(step)`. For more accuracy, "
    "make it continuous with `plant = MultibodyPlant(0)`, and call `ApplySimulatorConfig("
    "SimulatorConfig(integration_scheme='runge_kutta5', max_step_size=step), simulator)`.",
    "state": "The quaternion in Drake's state drifts from unit length. Read a free body's pose "
    "with `pose = plant.EvalBodyPoseInWorld(context, body)`, which normalises it.",
    "solver": "A discrete plant's solver stops within 1e-6 of the momentum, which Python cannot "
    "change. With a brake, a servo or a coupler, a step that changes the momentum by less does "
    "nothing at all. Keep the step long enough, as with `plant = MultibodyPlant(1e-3)`.",
}
_BRAKE = "To give each joint a brake in its place, add the option `fix=friction`."
_CLASSES = (
    "Drake's importer inherits defaults only through classes that have that element themselves. "
    "Add an empty <joint/>, <geom/> or <motor/> to each class between, and read its warnings."
)
# In place of the advice that is about a URDF.
BY_FORMAT = {
    "mjcf": {
        **dict.fromkeys(("damping", "kinematics", "unexplained"), _CLASSES),
        "friction": f"Drake's importer ignores `frictionloss`. {_BRAKE}",
        "armature": "Drake keeps `armature` only on a joint that has an actuator which it reads. "
        + _CLASSES,
        "spring": "Drake's importer ignores `stiffness`. Before Finalize, call "
        "`plant.AddForceElement(RevoluteSpring(joint, rest_position, stiffness))`.",
        "servo": "Drake's importer ignores <general>, and the `kv` and `gear` of a <position>. "
        "Before Finalize, call `actuator.set_controller_gains(PdControllerGains(p=kp, d=kd))`.",
        "effort": "Drake's importer takes `ctrlrange` for the effort limit, without the `gear`, "
        "and even where the control is a position. Replace the actuator with "
        "`plant.AddJointActuator('motor', joint, effort_limit)` before Finalize.",
        "coupling": "Drake's importer ignores an equality of joints. Before Finalize, call "
        "`plant.AddCouplerConstraint(follower, leader, multiplier, offset)`.",
        "gravity": "Drake's importer ignores `gravcomp`, and switches gravity only for a whole "
        "model: `plant.set_gravity_enabled(robot, False)`, before Finalize.",
    },
    "sdf": {
        "friction": f"Drake ignores the <friction> of an axis. {_BRAKE}",
        "coupling": "Drake's importer ignores the <mimic> of an axis. Give the joint a "
        '`<drake:mimic joint="LEADER" multiplier="1" offset="0"/>` as well.',
        "gravity": "Drake's importer ignores a link's <gravity>, and switches gravity only for a "
        "whole model: `plant.set_gravity_enabled(robot, False)`, before Finalize.",
    },
}
CREEPING_BRAKE = (
    "Drake has no joint friction, and the brake that stands in for it creeps in proportion to the "
    "step. With `plant = MultibodyPlant(step / 10)` it creeps 10 times less."
)
