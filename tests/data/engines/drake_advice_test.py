"""Plants each fault in Drake alone, and follows the advice. tests/advice.rs runs it."""

import math
import unittest

import numpy as np
import printed
from pydrake.multibody.parsing import Parser
from pydrake.multibody.plant import MultibodyPlant
from pydrake.multibody.tree import PdControllerGains, RevoluteSpring, SpatialInertia, UnitInertia
from pydrake.systems.analysis import ApplySimulatorConfig, Simulator, SimulatorConfig

from drake_advice import ADVICE, CREEPING_BRAKE

STEP = 1e-3
DRAKE = {
    it.__name__: it
    for it in (
        math,
        MultibodyPlant,
        PdControllerGains,
        RevoluteSpring,
        SpatialInertia,
        ApplySimulatorConfig,
        SimulatorConfig,
    )
}
MIMIC = '<mimic joint="joint0" multiplier="2"/>'
MOTOR = """<transmission name="drive"><type>SimpleTransmission</type><joint name="joint0"/>
  <actuator name="motor"><drake:rotor_inertia value="{}"/></actuator></transmission>"""


class Wheels:
    """Two, with 0.5 kg·m² about their hinges, and without gravity. Advice is for the first."""

    def __init__(self, plant=None, first="", second="", extra="", iyy=0.49):
        parts = "".join(
            f"""<link name="link{i}"><inertial><origin xyz="0 0.1 0"/><mass value="1"/>
              <inertia ixx="0.49" iyy="{iyy}" izz="{iyy}" ixy="0" ixz="0" iyz="0"/>
              </inertial></link>
            <joint name="joint{i}" type="revolute"><parent link="world"/><child link="link{i}"/>
              <limit lower="-1" upper="1" effort="100" velocity="1"/>{inner}</joint>"""
            for i, inner in enumerate((first, second))
        )
        self.plant = plant = plant or MultibodyPlant(STEP)
        [robot] = Parser(plant).AddModelsFromString(
            f'<robot name="r">{parts}{extra}</robot>', "urdf"
        )
        plant.mutable_gravity_field().set_gravity_vector([0, 0, 0])
        self.names = {**DRAKE, "plant": plant, "robot": robot}
        self.names.update(joint=plant.GetJointByName("joint0"), body=plant.GetBodyByName("link0"))
        if extra:
            self.names["actuator"] = plant.GetJointActuatorByName("motor")

    def start(self):
        if not self.plant.is_finalized():
            self.plant.Finalize()
            simulator = Simulator(self.plant)
            self.names.update(simulator=simulator, context=simulator.get_mutable_context())
        return self.names

    def run(self, time=STEP, speed=0.0, force=0.0):
        """Positions, then velocities."""
        context = self.start()["context"]
        self.plant.SetVelocities(context, [speed, 0])
        self.plant.get_applied_generalized_force_input_port().FixValue(context, [force, 0])
        self.names["simulator"].AdvanceTo(time)
        return self.plant.GetPositionsAndVelocities(context)

    def acceleration(self, speed=0.0, force=0.0):
        return (self.run(STEP, speed, force)[2] - speed) / STEP


class Drake(printed.Advice):
    advice = dict(ADVICE, creep=CREEPING_BRAKE)  # noqa: RUF012

    def mended(self, cause, before, values, **robot):
        """Follows so many statements before Finalize, and the rest after it."""
        wheels = Wheels(**robot)
        self.follow(cause, slice(before), **wheels.names, **values)
        self.follow(cause, slice(before, None), **wheels.start(), **values)
        return wheels

    def finer(self, cause, step=STEP):
        return self.follow(cause, slice(1), step=step, **DRAKE)["plant"]

    def test_armature(self):
        motor = MOTOR.format(0.5)
        self.assertAlmostEqual(Wheels(extra=motor).acceleration(force=1), 1, 9)
        self.assertAlmostEqual(
            self.mended("armature", 1, {}, extra=motor).acceleration(force=1), 2, 9
        )

    def test_friction(self):
        self.assertEqual(Wheels(first='<dynamics friction="3"/>').acceleration(speed=1), 0)
        self.assertAlmostEqual(
            self.mended("friction", 1, {"friction": 3}).acceleration(speed=1), -6, 6
        )

    def test_inertia(self):
        self.assertGreater(abs(Wheels(iyy=0.1).acceleration(force=1) - 2), 0.1)
        values = {"mass": 1, "center_of_mass": [0, 0.1, 0]}
        values["unit_inertia_about_origin"] = UnitInertia(0.5, 0.5, 0.5)
        self.assertAlmostEqual(
            self.mended("inertia", 0, values, iyy=0.1).acceleration(force=1), 2, 9
        )

    def test_gravity(self):
        for statements, acceleration in ((1, -2), (2, 0)):
            wheels = Wheels()
            self.follow("gravity", slice(statements), gravity=[0, 0, -10], **wheels.names)
            self.assertAlmostEqual(wheels.acceleration(), acceleration, 9)

    def test_damping(self):
        wheels = self.mended("damping", 1, {"damping": 2}, first='<dynamics damping="3"/>')
        self.assertAlmostEqual(wheels.acceleration(speed=1), -2 / (0.5 + 2 * STEP), 9)

    def test_spring(self):
        wheels = self.mended("spring", 1, {"stiffness": 5, "rest_position": 0.3})
        self.assertAlmostEqual(wheels.acceleration(), 3, 9)

    def test_servo(self):
        values = {"kp": 60, "kd": 4, "positions": [0.2], "velocities": [1]}
        wheels = self.mended("servo", 1, values, extra=MOTOR.format(0))
        self.assertAlmostEqual(wheels.acceleration(), 16 / (0.5 + 4 * STEP + 60 * STEP**2), 6)

    def test_coupling(self):
        plants = None, self.finer("coupling")
        coarse, fine = (Wheels(it, second=MIMIC).run(0.1, force=5)[:2] @ (2, -1) for it in plants)
        self.assertAlmostEqual(coarse / fine, 100, 2)

    def test_effort(self):
        wheels = self.mended("effort", 1, {"effort_limit": 2, "efforts": [5]})
        self.assertAlmostEqual(wheels.acceleration(), 4, 9)

    def test_speed_cap(self):
        self.assertLess(Wheels().run(1, speed=2)[2], 0.01)
        self.assertEqual(self.mended("speed-cap", 1, {}).run(1, speed=2)[2], 2)

    def test_sleep(self):
        for statements, acceleration in ((0, 0), (1, 2)):
            wheels = Wheels()
            wheels.names["joint"].Lock(wheels.start()["context"])
            self.follow("sleep", slice(statements), **wheels.names)
            self.assertAlmostEqual(wheels.acceleration(force=1), acceleration, 9)

    def test_timestep(self):
        coarse, fine = (
            Wheels(it).run(0.1, force=1)[0] - 0.01
            for it in (None, self.finer("timestep", STEP / 10))
        )
        self.assertAlmostEqual(coarse / fine, 10, 6)
        wheels = Wheels(self.follow("timestep", slice(1, 2), **DRAKE)["plant"])
        self.follow("timestep", slice(2, None), step=STEP, **wheels.start())
        self.assertAlmostEqual(wheels.run(0.1, force=1)[0], 0.01, 12)

    def test_solver(self):
        for plant, acceleration in ((MultibodyPlant(3e-8), 0), (self.finer("solver"), 14)):
            wheels, step = (
                self.mended("friction", 1, {"friction": 3}, plant=plant),
                plant.time_step(),
            )
            self.assertAlmostEqual((wheels.run(step, 1, force=10)[2] - 1) / step, acceleration, 6)

    def test_creep(self):
        plants = None, self.finer("creep")
        braked = (self.mended("friction", 1, {"friction": 3}, plant=it) for it in plants)
        coarse, fine = (wheels.run(0.01, force=2)[2] for wheels in braked)
        self.assertAlmostEqual(coarse / fine, 10, 1)

    def test_state(self):
        plant = MultibodyPlant(STEP)
        body = plant.AddRigidBody("ball", SpatialInertia.SolidSphereWithMass(1, 1))
        plant.Finalize()
        simulator = Simulator(plant)
        context = simulator.get_mutable_context()
        plant.SetVelocities(context, [30, 0, 0, 0, 0, 0])
        simulator.AdvanceTo(0.1)
        self.assertGreater(np.linalg.norm(plant.GetPositions(context)[:4]), 1.001)
        pose = self.follow("state", plant=plant, context=context, body=body)["pose"]
        self.assertAlmostEqual(np.linalg.det(pose.rotation().matrix()), 1, 12)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
