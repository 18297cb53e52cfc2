"""A robot as Pinocchio's own parser reads it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pinocchio


class Robot:
    def __init__(self, urdf: str, joints: list[str]) -> None:
        self.model = pinocchio.buildModelFromUrdf(urdf)
        self.data = self.model.createData()
        # For each of the benchmark's joints, and each column of its rows, the place in Pinocchio's.
        self.joints = [self.model.joints[self.model.getJointId(name)].idx_v for name in joints]
        self.columns = self.joints + [len(joints) + index for index in self.joints]

    def reordered(self, rows: list[list[float]]) -> Any:
        """Rows of positions and then velocities, in Pinocchio's order."""
        return np.array(rows).take(np.argsort(self.columns), axis=1)
