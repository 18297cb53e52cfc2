"""Plants each fault in Newton alone, and follows the advice. tests/advice.rs runs it."""

import unittest

import newton
import printed
import wheels
from newton.solvers import SolverFeatherstone, SolverMuJoCo, SolverXPBD
from newton_facts import builder_of, pendulum, run

from newton_advice import advice

RUBBING = '<dynamics friction="3"/>'


class Common:
    """On a solver in joint coordinates, which shows the model exactly."""

    make = SolverFeatherstone

    def acceleration(self, model, solver=None, speed=0.0, **inputs):
        return (run(model, solver or self.make(model), speed=speed, **inputs) - speed) / 1e-3

    def test_inertia(self):
        def builder():
            return builder_of(wheels.urdf(moment=1.99))

        self.assertNotAlmostEqual(builder().finalize().body_inertia.numpy()[1, 0, 0], 1.99, 2)
        model = self.follow("inertia", builder=builder())["model"]
        self.assertAlmostEqual(self.acceleration(model, SolverFeatherstone(model), effort=2), 1, 4)

    def test_gravity(self):
        model = builder_of(wheels.urdf()).finalize()
        solver = self.make(model)
        self.assertEqual(self.acceleration(model, solver), 0)
        self.follow("gravity", newton=newton, model=model, solver=solver, gravity=(0, 0, -5))
        self.assertAlmostEqual(self.acceleration(model, solver), -1, 4)

    def test_armature(self):
        builder = builder_of(wheels.urdf())
        self.follow("armature", builder=builder, dof=0, rotor_inertia=0.005, gear_ratio=10)
        self.assertAlmostEqual(self.acceleration(builder.finalize(), effort=1), 1, 4)

    def test_damping(self):
        builder = builder_of(wheels.urdf())
        self.follow("damping", builder=builder, dof=0, damping=0.25)
        self.assertAlmostEqual(self.acceleration(builder.finalize(), speed=1), -0.5, 2)

    def test_friction(self):
        model = builder_of(wheels.urdf(RUBBING)).finalize()
        solver = self.follow("friction", newton=newton, model=model)["solver"]
        self.assertAlmostEqual(self.acceleration(model, solver, speed=1), -6, 2)


class Featherstone(Common, printed.Advice):
    advice = advice("featherstone")


class Mujoco(Common, printed.Advice):
    advice = advice("mujoco")
    make = SolverMuJoCo

    def test_friction(self):
        model = builder_of(wheels.urdf(RUBBING)).finalize()
        self.assertGreater(run(model, SolverMuJoCo(model), 50, effort=2), 1e-3)
        self.follow("friction", model=model)
        self.assertLess(abs(run(model, SolverMuJoCo(model), 50, effort=2)), 1e-6)


class Xpbd(Common, printed.Advice):
    advice = advice("xpbd")

    def test_armature(self):
        builder = builder_of(wheels.urdf())
        builder.joint_armature[0] = 0.5
        model = builder.finalize()
        solver = self.follow("armature", newton=newton, model=model)["solver"]
        self.assertAlmostEqual(self.acceleration(model, solver, effort=1), 1, 4)

    def test_damping(self):
        model = builder_of(wheels.urdf('<dynamics damping="0.25"/>')).finalize()
        solver = self.follow("damping", newton=newton, model=model)["solver"]
        self.assertAlmostEqual(self.acceleration(model, solver, speed=1), -0.5, 2)

    def test_solver(self):
        model = pendulum()
        equal, exact = (
            self.follow("solver", part, newton=newton, model=model)["solver"]
            for part in (slice(1), slice(1, 2))
        )
        truth = run(model, exact, 100)
        self.assertGreater(abs(run(model, SolverXPBD(model), 100) / truth - 1), 0.1)
        self.assertLess(abs(run(model, equal, 100) / truth - 1), 0.01)


if __name__ == "__main__":
    unittest.main()
