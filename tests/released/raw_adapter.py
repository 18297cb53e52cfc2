"""Version 1 of the protocol with no helper: one hinge on a fixed base, by semi-implicit Euler.

It knows nothing of later versions, and ends if a request lacks a key that version 1 promised.
"""

import json
import math
import sys

KEYS = {
    "describe": "protocol stock options",
    "load": "name floating_base bodies joints urdf",
    "reset": "gravity timestep state",
    "step": "efforts force torque count",
    "body": "name mass center_of_mass inertia principal_moments principal_axes",
    "joint": "name kind parent position orientation axis damping friction",
    "urdf": "path text meshes",
}


def require(kind, given):
    assert set(KEYS[kind].split()) <= set(given), (kind, given)


def dot(a, b):
    return sum(a[i] * b[i] for i in range(3))


def cross(a, b):
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


for line in sys.stdin:
    request, reply = json.loads(line), {}
    require(request["op"], request)
    if request["op"] == "describe":
        assert request["protocol"] == 1
        reply = {"protocol": 1, "version": "1.0"}
    elif request["op"] == "load":
        [joint], [_, body] = request["joints"], request["bodies"]
        require("joint", joint)
        require("body", body)
        require("urdf", request["urdf"])
        assert joint["kind"] == "revolute" and joint["orientation"] == [1, 0, 0, 0]
        axis = joint["axis"]
        lever = cross(axis, body["center_of_mass"])
        inertia = dot(axis, [dot(row, axis) for row in body["inertia"]])
        inertia += body["mass"] * dot(lever, lever)
    elif request["op"] == "reset":
        weight = [body["mass"] * g for g in request["gravity"]]
        timestep, (angle, speed) = request["timestep"], request["state"]
    else:
        gain, reply = timestep / inertia, {"states": []}
        for _ in range(request["count"]):
            torque = request["efforts"][0] - joint["damping"] * speed
            torque += dot(lever, weight) * math.cos(angle)
            torque += dot(cross(axis, lever), weight) * math.sin(angle)
            free = speed + gain * torque
            speed = math.copysign(max(abs(free) - gain * joint["friction"], 0.0), free)
            angle += timestep * speed
            reply["states"].append([angle, speed])
    print(json.dumps(reply), flush=True)
