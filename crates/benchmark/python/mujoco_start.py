"""Starts MuJoCo and loads a robot, and no more."""

import sys

import mujoco

mujoco.MjData(mujoco.MjModel.from_xml_path(sys.argv[1]))
