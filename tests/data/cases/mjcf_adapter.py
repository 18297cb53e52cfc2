"""MuJoCo stepping an MJCF file of its own, whose joints are in the order of the robot's."""

from xml.etree import ElementTree

import mujoco

import harness_adapter as harness
from harness_vectors import inverse, rotate


def describe(options):
    return harness.Description(mujoco.__version__, [harness.Option("file", [], "the MJCF file")])


class Mjcf(harness.Simulation):
    def __init__(self, options, model):
        super().__init__()
        tree = ElementTree.parse(options.get("file", "")).getroot()
        unwanted = {"asset", "geom", "actuator", "equality", "keyframe", "contact", "sensor"}
        unwanted |= set() if model.floating_base else {"freejoint"}
        for parent in list(tree.iter()):
            parent[:] = [child for child in parent if child.tag not in unwanted]
        self.model = mujoco.MjModel.from_xml_string(ElementTree.tostring(tree, "unicode"))
        self.model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_LIMIT
        self.data = mujoco.MjData(self.model)
        self.floats = model.floating_base

    def reset(self, gravity, timestep, state):
        self.model.opt.gravity, self.model.opt.timestep = gravity, timestep
        mujoco.mj_resetData(self.model, self.data)
        pose, twist = [], []
        if base := state.base:
            pose = [*base.position, *base.orientation]
            twist = [*base.velocity, *rotate(inverse(base.orientation), base.angular_velocity)]
        self.data.qpos, self.data.qvel = [*pose, *state.positions], [*twist, *state.velocities]

    def step(self, applied, count):
        q, v = self.data.qpos, self.data.qvel
        self.data.qfrc_applied[-len(applied.efforts) :] = applied.efforts
        if self.floats:
            self.data.qfrc_applied[:3] = applied.force
            self.data.xfrc_applied[1, 3:] = applied.torque
        for _ in range(count):
            mujoco.mj_step(self.model, self.data)
            if self.floats:
                yield [*q[:7], *v[:3], *rotate(q[3:7], v[3:6]), *q[7:], *v[6:]]
            else:
                yield [*q, *v]


harness.serve(describe, Mjcf)
