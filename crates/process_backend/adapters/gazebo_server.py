"""One Gazebo server, in this process, stepped an iteration at a time."""

from __future__ import annotations

import re
from itertools import chain
from pathlib import Path
from typing import Any

import gazebo_privacy
from gazebo_modules import gz_math, gz_sim, sdformat
from gazebo_sdf import BASE_SENSOR, MODEL, Robot
from harness_adapter import Base, Input, State, UnsupportedError

Pose3d, Quaterniond, Vector3d = gz_math.Pose3d, gz_math.Quaterniond, gz_math.Vector3d
Joint, Link, Model = gz_sim.Joint, gz_sim.Link, gz_sim.Model

# A reset follows one more step, and cannot clear the NaN that an overflow in it would leave.
_LARGEST_SAFE_VALUE = 1e9
_HAS_RESET = hasattr(gz_sim.Server, "reset_all")


def refusal(world_file: Path) -> str | None:
    """What is wrong with a file, if anything. A server only logs it, and runs an empty world."""
    try:
        sdformat.Root().load(str(world_file))
    except sdformat.SDFErrorsException as error:
        place, _, problem = str(error).partition("\n")[0].partition("Msg: ")
        link = re.search(r'link\[@name="(.*?)"\]', place)
        return problem.rstrip(".") + (f" in link `{link.group(1)}`" if link else "")
    return None


class Server:
    """Gravity and the step are those of its file: Python can change neither."""

    def __init__(self, world_file: Path, robot: Robot, uses_inertial_frame: bool) -> None:
        gazebo_privacy.enter_new_partition()
        # The callback must not hold `self`: Python cannot collect a cycle through C++.
        seen: dict[str, Any] = {}
        self._fixture = gz_sim.TestFixture(str(world_file))
        self._fixture.on_pre_update(lambda _, ecm: seen.update(ecm=ecm))
        self._fixture.finalize()
        self._server = self._fixture.server()
        self._iterate()
        self._ecm = ecm = seen["ecm"]
        self._model = Model(gz_sim.World(gz_sim.world_entity(ecm)).model_by_name(ecm, MODEL))
        if not self._model.valid(ecm):
            raise UnsupportedError("Gazebo did not load the robot")
        self._joints = [self._find_joint(name) for name in robot.joints]
        self._require_joints_in_physics(robot.joints)
        self._floating_base = robot.floating_base
        self._base = Link(self._model.canonical_link(ecm))
        # Link's methods read any entity's state.
        self._sensor = Link(self._base.sensor_by_name(ecm, BASE_SENSOR))
        self._base_to_velocity_point = Vector3d(0, 0, 0)
        self._base_from_torque_axes: Any = None
        if self._floating_base and uses_inertial_frame:
            self._find_inertial_frame()
        self._row: list[float] = []

    def can_reset(self) -> bool:
        """Before Gazebo 10, Python cannot reset a server, so each serves one run."""
        return _HAS_RESET and all(abs(value) < _LARGEST_SAFE_VALUE for value in self._row)

    def reset(self, state: State) -> None:
        ecm = self._ecm
        if state.base is not None:
            # Velocity commands are turned by the link's recorded pose, which is updated only when
            # it changes by 1e-6. Coming from elsewhere makes sure that it does.
            self._model.set_world_pose_cmd(ecm, Pose3d(state.base.position[0] + 1e3, 0, 0, 0, 0, 0))
        if _HAS_RESET:
            self._server.reset_all()
        self._iterate(2)  # The first takes the request, and the second carries it out.
        if state.base is not None:
            self._place_base(state.base)
        for joint, position, velocity in zip(self._joints, state.positions, state.velocities):
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
            joint.reset_position(ecm, [position])
            joint.reset_velocity(ecm, [velocity])
        self._row = [*chain(*(state.base or ())), *state.positions, *state.velocities]

    def step(self, applied: Input) -> list[float]:
        ecm = self._ecm
        for joint, effort in zip(self._joints, applied.efforts):
            if effort:
                joint.set_force(ecm, [effort])
        if any(applied.force) or any(applied.torque):
            self._push_base(applied)
        self._iterate()
        row = self._read_base() if self._floating_base else []
        row += [joint.position(ecm)[0] for joint in self._joints]
        row += [joint.velocity(ecm)[0] for joint in self._joints]
        self._row = row
        return row

    def _iterate(self, count: int = 1) -> None:
        blocking, paused = True, False
        if not self._server.run(blocking, count, paused):
            raise RuntimeError("the Gazebo server has stopped")

    def _find_joint(self, name: str) -> Any:
        *scopes, own_name = name.split("::")
        model = self._model
        for scope in scopes:
            nested = map(Model, model.models(self._ecm))
            model = next((it for it in nested if it.name(self._ecm) == scope), model)
        joint = Joint(model.joint_by_name(self._ecm, own_name))
        if not joint.valid(self._ecm):
            raise UnsupportedError(f"Gazebo's importer dropped joint `{name}`")
        return joint

    def _require_joints_in_physics(self, names: list[str]) -> None:
        """A plugin that cannot build a joint only logs it, and then never gives its position."""
        for joint in self._joints:
            joint.enable_position_check(self._ecm, True)
        self._iterate()
        for name, joint in zip(names, self._joints):
            if not joint.position(self._ecm):
                raise UnsupportedError(
                    f"Gazebo's physics plugin did not build joint `{name}`; bullet-featherstone "
                    "takes only a fixed joint to `world`"
                )

    def _find_inertial_frame(self) -> None:
        inertial = self._base.world_inertial(self._ecm)
        pose = self._base.world_pose(self._ecm).inverse() * inertial.pose()
        self._base_to_velocity_point = pose.pos()
        self._base_from_torque_axes = pose.rot() * inertial.mass_matrix().principal_axes_offset()

    def _push_base(self, applied: Input) -> None:
        torque = Vector3d(*applied.torque)
        if self._base_from_torque_axes is not None:
            world_from_axes = Quaterniond(*self._row[3:7]) * self._base_from_torque_axes
            torque = world_from_axes.rotate_vector_reverse(torque)
        self._base.add_world_wrench(self._ecm, Vector3d(*applied.force), torque)

    def _place_base(self, base: Base) -> None:
        ecm, orientation = self._ecm, Quaterniond(*base.orientation)
        self._sensor.enable_velocity_checks(ecm, True)
        # A pose command acts in two iterations, and after the wrench. So the first is spent here.
        self._model.set_world_pose_cmd(ecm, Pose3d(Vector3d(*base.position), orientation))
        self._iterate()
        angular = orientation.rotate_vector_reverse(Vector3d(*base.angular_velocity))
        linear = orientation.rotate_vector_reverse(Vector3d(*base.velocity))
        self._base.set_angular_velocity(ecm, angular)
        self._base.set_linear_velocity(ecm, linear + angular.cross(self._base_to_velocity_point))

    def _read_base(self) -> list[float]:
        pose = self._sensor.world_pose(self._ecm)
        p, q = pose.pos(), pose.rot()
        w = self._sensor.world_angular_velocity(self._ecm)
        v = self._sensor.world_linear_velocity(self._ecm)
        v = v - w.cross(q.rotate_vector(self._base_to_velocity_point))
        return [*_xyz(p), q.w(), *_xyz(q), *_xyz(v), *_xyz(w)]


def _xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x(), vector.y(), vector.z()
