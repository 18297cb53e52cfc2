"""What a user of PyBullet should do. tests/data/engines/pybullet_advice_test.py runs each call."""

SOLVER_ITERATIONS = 1000
_SOLVE = (
    f"`p.setPhysicsEngineParameter(numSolverIterations={SOLVER_ITERATIONS}, "
    "solverResidualThreshold=0)`"
)
RELEASE = "`p.setJointMotorControl2(body, joint, p.VELOCITY_CONTROL, force=0)`"

ADVICE = {
    "damping": "Call `p.changeDynamics(body, -1, linearDamping=0, angularDamping=0)`: by default "
    "every link is slowed by 0.04 of its momentum, and more at speed.",
    "inertia": "Load with `body = p.loadURDF(path, flags=p.URDF_USE_INERTIA_FROM_FILE)`, or "
    "inertias are recomputed from the collision shapes.",
    "friction": "PyBullet ignores the file's friction. Call `p.setTimeStep(step)` first, since a "
    "motor's force holds only for the step that is set. Then call `p.setJointMotorControl2(body, "
    f"joint, p.VELOCITY_CONTROL, targetVelocity=0, force=friction)` for each joint, and {_SOLVE}.",
    "speed-cap": "Call `p.changeDynamics(body, -1, maxJointVelocity=1e9)`: the default of 100 "
    "caps the base as well as the joints.",
    "servo": "The gains of POSITION_CONTROL are not N·m/rad. Each step it sets the velocity to "
    "v + positionGain·(target - q)/step + velocityGain·(targetVelocity - v), where v is what it "
    "would be without the motor, whatever the inertia. For gains in N·m/rad and N·m·s/rad, call "
    f"{RELEASE}, then `p.setJointMotorControl2(body, joint, p.PD_CONTROL, targetPosition=target, "
    "positionGain=kp, velocityGain=kd, force=effort_limit)`.",
    "coupling": "loadURDF ignores <mimic>. Call `gear = p.createConstraint(body, follower, body, "
    "leader, p.JOINT_GEAR, [1, 0, 0], [0, 0, 0], [0, 0, 0])` and `p.changeConstraint(gear, "
    "gearRatio=-multiplier, maxForce=1e9)`. Start the follower where its leader puts it: the "
    "gear ties only the velocities.",
    "gravity": "Call `p.setGravity(0, 0, -9.81)`: there is none by default. It cannot be switched "
    "off for one link.",
    "armature": "PyBullet has no rotor inertia, and ignores one that the file declares. Add it to "
    "the child link's inertia about the axis, which is exact only if the parent link cannot turn.",
    "spring": "PyBullet has no joint springs, and ignores one that the file declares. Before "
    "every step, call `p.setJointMotorControl2(body, joint, p.TORQUE_CONTROL, "
    "force=stiffness * (rest_position - p.getJointState(body, joint)[0]))`.",
    "effort": f"Release each joint's default motor with {RELEASE}. Nothing clamps a torque to the "
    "file's <limit effort>, and it lasts one step, so before each call `p.setJointMotorControl2("
    "body, joint, p.TORQUE_CONTROL, force=max(-effort_limit, min(effort, effort_limit)))`.",
    "sleep": "Load without the flag URDF_ENABLE_SLEEPING.",
    "timestep": "PyBullet's joint damping is explicit. Set a shorter step with "
    "`p.setTimeStep(step)`, and then set any motor that stands for friction again.",
    "solver": f"Call {_SOLVE}: by default it stops early, or after 50 passes.",
    "state": "PyBullet gives and takes a base's pose at its inertial frame. The link's own is "
    "`pose = p.multiplyTransforms(*p.getBasePositionAndOrientation(body), "
    "*p.invertTransform(*p.getDynamicsInfo(body, -1)[3:5]))`.",
}
