"""Gazebo alone: a pose command moves a model with models in it, unless they nest two deep."""

from pathlib import Path

from gz.math import Pose3d
from gz.sim import Link, Model, TestFixture, World, world_entity

PHYSICS = '<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>'


def nested(depth):
    if depth == 0:
        return '<link name="a"/>'
    joint = '<joint name="j" type="fixed"><parent>a</parent><child>inner::a</child></joint>'
    return f'<link name="a"/><model name="inner">{nested(depth - 1)}</model>{joint}'


def place_after_a_command(depth):
    world = f'<gravity>0 0 0</gravity>{PHYSICS}<model name="m">{nested(depth)}</model>'
    path = Path(f"{depth}.sdf").resolve()
    path.write_text(f'<sdf version="1.9"><world name="w{depth}">{world}</world></sdf>')
    seen, fixture = {}, TestFixture(str(path))
    fixture.on_pre_update(lambda _, ecm: seen.update(ecm=ecm))
    fixture.finalize()
    fixture.server().run(True, 1, False)
    ecm = seen["ecm"]
    model = Model(World(world_entity(ecm)).model_by_name(ecm, "m"))
    model.set_world_pose_cmd(ecm, Pose3d(5, 0, 0, 0, 0, 0))
    fixture.server().run(True, 3, False)
    return Link(model.link_by_name(ecm, "a")).world_pose(ecm).x()


assert [place_after_a_command(depth) for depth in (1, 2)] == [5, 0]
