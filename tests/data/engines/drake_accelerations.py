"""Prints what Drake makes of each SDF file, as one line of JSON. tests/formats.rs reads it."""

import json
import logging
import sys
from pathlib import Path

import numpy as np
from pydrake.multibody.parsing import Parser
from pydrake.multibody.plant import MultibodyPlant
from pydrake.multibody.tree import BodyIndex

logging.getLogger("drake").setLevel(logging.ERROR)


def sample(plant, joints, random):
    context, q = plant.CreateDefaultContext(), random.uniform(-1, 1, plant.num_positions())
    v = random.uniform(-2, 2, plant.num_velocities())
    positions, velocities = (
        [it.position_start() for it in joints],
        [it.velocity_start() for it in joints],
    )
    row, dofs = [*q[positions], *v[velocities]], velocities
    for body in (plant.get_body(BodyIndex(index)) for index in range(plant.num_bodies())):
        if body.is_floating_base_body():
            first, first_dof = (
                body.floating_positions_start(),
                body.floating_velocities_start_in_v(),
            )
            q[first : first + 4] /= np.linalg.norm(q[first : first + 4])
            base = [first_dof + it for it in (3, 4, 5, 0, 1, 2)]
            row = [*q[first + 4 : first + 7], *q[first : first + 4], *v[base], *row]
            dofs = base + dofs
    plant.SetPositionsAndVelocities(context, [*q, *v])
    plant.get_actuation_input_port().FixValue(context, np.zeros(plant.num_actuated_dofs()))
    accelerations = plant.get_generalized_acceleration_output_port().Eval(context)
    return {"state": row, "controls": [], "accelerations": list(accelerations[dofs])}


def describe(path):
    plant = MultibodyPlant(0)
    parser = Parser(plant)
    parser.package_map().Remove("drake_models")  # Drake would download it.
    if (parts := Path(path).with_suffix("")).is_dir():
        parser.package_map().Add(parts.name, str(parts))
    try:
        parser.AddModels(path)
        plant.Finalize()
    except RuntimeError as error:
        return {"refusal": str(error)}
    joints = [it for it in map(plant.get_joint, plant.GetJointIndices()) if it.num_positions() == 1]
    ranges = [[*it.position_lower_limits(), *it.position_upper_limits()] for it in joints]
    random = np.random.default_rng(0)
    return {
        "gravity": list(plant.gravity_field().gravity_vector()),
        "joints": [
            {"name": it.name(), "range": ends if ends[1] < 1e16 else None, "start": 0}
            for it, ends in zip(joints, ranges)
        ],
        "samples": [
            sample(plant, joints, random) for _ in range(8 if plant.num_velocities() else 0)
        ],
    }


for path in sys.argv[1:]:
    print(json.dumps({"path": path, **describe(path)}))
