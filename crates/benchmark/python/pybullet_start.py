"""Starts PyBullet and loads a robot, and no more."""

import sys

import pybullet

pybullet.connect(pybullet.DIRECT)
pybullet.loadURDF(sys.argv[1], useFixedBase=True)
