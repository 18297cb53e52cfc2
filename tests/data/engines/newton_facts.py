"""What docs/engines/newton.md says, measured in Newton alone."""

import unittest

import newton
import numpy as np
import warp as wp
import wheels
from newton.solvers import SolverFeatherstone, SolverMuJoCo, SolverXPBD

wp.set_device("cpu")


def builder_of(path, gravity=0.0):
    builder = newton.ModelBuilder(gravity=(0, 0, -gravity))
    SolverMuJoCo.register_custom_attributes(builder)
    builder.add_urdf(path, floating=False)
    return builder


def run(model, solver, steps=1, speed=0.0, effort=0.0):
    """The first wheel's speed after some steps of 1 ms."""
    state, following, control = model.state(), model.state(), model.control()
    state.joint_qd.numpy()[0], control.joint_f.numpy()[0] = speed, effort
    newton.eval_fk(model, state.joint_q, state.joint_qd, state)
    for _ in range(steps):
        solver.step(state, following, control, None, 1e-3)
        state, following = following, state
    if isinstance(solver, SolverXPBD):
        newton.eval_ik(model, state, state.joint_q, state.joint_qd)
    return float(state.joint_qd.numpy()[0])


def pendulum():
    """The wheels, with little inertia of their own and under gravity."""
    return builder_of(wheels.urdf(moment=0.01), 9.81).finalize()


class Facts(unittest.TestCase):
    def test_featherstone_has_no_friction(self):
        model = builder_of(wheels.urdf('<dynamics friction="3"/>')).finalize()
        self.assertAlmostEqual(run(model, SolverFeatherstone(model), 100, effort=1), 0.2, 4)

    def test_xpbd_has_no_damping_or_friction(self):
        speeds = []
        for dynamics in ("", '<dynamics damping="1" friction="1"/>'):
            model = builder_of(wheels.urdf(dynamics)).finalize()
            speeds.append(run(model, SolverXPBD(model), 50, speed=1))
        self.assertEqual(*speeds)

    def test_xpbds_own_relaxations_converge_to_another_motion(self):
        model = pendulum()
        exact = run(model, SolverFeatherstone(model), 100)
        for iterations in (2, 100):
            speed = run(model, SolverXPBD(model, iterations=iterations), 100)
            self.assertGreater(abs(speed / exact - 1), 0.1)

    def test_featherstone_loses_a_tumbling_body_far_from_the_origin(self):
        def spin_at_the_end(height):
            builder = newton.ModelBuilder(gravity=(0, 0, 0))
            inertia = wp.mat33(*np.diag([0.80833, 0.68333, 0.14167]).ravel())
            builder.add_link(mass=10, inertia=inertia, lock_inertia=True)
            builder.add_articulation([builder.add_joint_free(0)])
            model = builder.finalize()
            solver, state, following = SolverFeatherstone(model), model.state(), model.state()
            state.joint_q.numpy()[2], state.joint_qd.numpy()[3:] = height, (0.1, 5, 0.1)
            newton.eval_fk(model, state.joint_q, state.joint_qd, state)
            for _ in range(100):
                solver.step(state, following, None, None, 1e-3)
                state, following = following, state
            return state.joint_qd.numpy()[3:]

        near = spin_at_the_end(0)
        self.assertLess(abs(spin_at_the_end(-1) - near).max(), 1e-5)
        self.assertGreater(abs(spin_at_the_end(-300) - near).max(), 1e-3)


if __name__ == "__main__":
    unittest.main()
