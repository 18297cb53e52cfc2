"""Writes random MJCF files that use all the syntax that the reader takes.

Usage: mjcf_generator.py FOLDER FIRST_SEED COUNT
"""

import math
import random
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring


def spell(value):
    return " ".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)


def add(parent, tag, attributes):
    return SubElement(parent, tag, {key: spell(value) for key, value in attributes.items()})


class Generator(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.angle = self.choice([None, "degree", "radian"])
        self.turn = 1 if self.angle == "radian" else 180 / math.pi
        self.classes, self.joints, self.count = [], [], 0

    def some(self, chance, **attributes):
        return {key: value for key, value in attributes.items() if self.random() < chance}

    def vector(self, size, count=3):
        return [self.uniform(-size, size) for _ in range(count)]

    def sizes(self, count):
        return [self.uniform(0.03, 0.2) for _ in range(count)]

    def range(self, size):
        upper = self.uniform(0.3, 1) * size
        return [-upper if self.random() < 0.6 else -self.uniform(0.3, 1) * size, upper]

    def name(self, kind):
        self.count += 1
        return f"{kind}{self.count}"

    def of_class(self, key="class", chance=0.4):
        return self.some(chance, **{key: self.choice(self.classes)}) if self.classes else {}

    def rotation(self):
        return self.choice(
            [
                {},
                {"quat": self.vector(1, 4)},
                {"axisangle": [*self.vector(1), self.uniform(-3, 3) * self.turn]},
                {"euler": self.vector(3 * self.turn)},
                {"xyaxes": self.vector(1, 6)},
                {"zaxis": self.choice([self.vector(1), [0, 0, -1], [0, 0, 2]])},
            ]
        )

    def pose(self):
        return {**self.some(0.8, pos=self.vector(0.3)), **self.rotation()}

    def joint_values(self, chance):
        return self.some(
            chance,
            type=self.choice(["hinge", "hinge", "slide"]),
            axis=self.vector(2),
            pos=self.vector(0.1),
            damping=self.uniform(0, 2),
            armature=self.uniform(0.001, 0.1),
            frictionloss=self.uniform(0, 1),
            stiffness=self.uniform(0, 20),
            springref=self.uniform(-0.5, 0.5),
            ref=self.uniform(-0.5, 0.5),
            range=self.range(2),
        ) | self.some(chance / 4, actuatorfrcrange=self.range(5), limited="false")

    def geom_values(self, chance):
        values = self.some(chance, density=self.uniform(200, 3000), group=self.randrange(4))
        values |= self.some(chance / 2, mass=self.uniform(0.1, 3))
        values |= self.some(chance / 3, shellinertia=self.choice(["true", "false"]))
        kind = self.choice(["sphere", "capsule", "cylinder", "box", "ellipsoid"])
        values |= self.some(chance, type=kind, size=self.sizes(self.randint(1, 3)))
        return values | (self.pose() if self.random() < chance else {})

    def actuator_values(self, tag, chance):
        values = self.some(chance, gear=self.uniform(0.5, 4) * self.choice([1, -1]))
        values |= self.some(chance, ctrlrange=self.range(1.5), forcerange=self.range(8))
        if tag == "position":
            values |= self.some(chance, kp=self.uniform(1, 30))
            values |= self.choice([{}, {"kv": self.uniform(0, 3)}, {"dampratio": self.random()}])
            if "ctrlrange" not in values:
                values |= self.some(0.15, inheritrange=self.uniform(0.5, 1))
        elif tag == "velocity":
            values |= self.some(chance, kv=self.uniform(0.5, 5))
        elif tag == "general":
            bias = [self.uniform(-1, 1), -self.uniform(0, 20), -self.uniform(0, 2)]
            values |= self.some(
                0.8,
                gainprm=self.uniform(1, 20),
                biastype="affine",
                biasprm=bias[: self.randint(1, 3)],
            )
        return values

    def defaults(self, parent, depth):
        default = SubElement(parent, "default")
        if depth:
            self.classes.append(self.name("class"))
            default.set("class", self.classes[-1])
        if depth == 0 or self.random() < 0.6:
            add(default, "geom", self.geom_values(0.3) | ({} if depth else {"size": self.sizes(3)}))
        if self.random() < 0.6:
            add(default, "joint", self.joint_values(0.3))
        if self.random() < 0.4:
            tag = self.choice(["motor", "position", "velocity", "general"])
            add(default, tag, self.actuator_values(tag, 0.4))
        for _ in range(self.randint(0, 2) if depth < 3 else 0):
            self.defaults(default, depth + 1)

    def framed(self, parent):
        while self.random() < 0.2:
            parent = add(parent, "frame", self.pose() | self.of_class("childclass", 0.2))
        return parent

    def inertial(self, body):
        values = {"pos": self.vector(0.1), "mass": self.uniform(0.2, 4)}
        moments = [self.uniform(0.02, 0.039) for _ in range(3)]
        if self.balances and self.random() < 0.5:
            moments[self.randrange(3)] *= 5
        if self.random() < 0.5:
            add(body, "inertial", values | {"diaginertia": moments} | self.rotation())
        else:
            add(body, "inertial", values | {"fullinertia": moments + self.vector(0.0003)})

    def body(self, parent, depth, free=False):
        values = self.pose() | self.of_class("childclass", 0.3)
        values |= self.some(0.15, gravcomp=self.choice([1, self.uniform(0, 1.5)]))
        body = add(parent if free else self.framed(parent), "body", values)
        if free or self.random() < 0.7:
            body.set("name", self.name("body"))
        if free:
            SubElement(body, "freejoint")
        for _ in range(0 if free else self.choice([0, 1, 1, 1, 1, 2, 3])):
            self.joints.append(self.name("joint"))
            values = self.joint_values(0.3) | self.of_class() | {"name": self.joints[-1]}
            values |= self.some(0.05, springdamper=[self.uniform(0.1, 1), self.uniform(0.2, 1)])
            # Joints of one body could share an axis.
            add(self.framed(body), "joint", {"armature": self.uniform(0.01, 0.1)} | values)
        if self.random() < 0.5:
            self.inertial(body)
        for _ in range(self.randint(1, 3)):
            values = self.geom_values(0.5) | self.of_class()
            if self.random() < 0.25:
                kind = self.choice(["capsule", "cylinder", "box", "ellipsoid"])
                values = self.some(0.5, size=self.sizes(1)) | {"type": kind, "pos": [0, 0, 0]}
                values["fromto"] = self.vector(0.3, 6)
            add(self.framed(body), "geom", values)
        for _ in range(self.choice([0, 1, 1, 2]) if depth < 4 else 0):
            self.body(body, depth + 1)

    def actuation(self, root):
        targets = [{"joint": joint} for joint in self.joints]
        if len(self.joints) > 1 and self.random() < 0.4:
            tendon = add(SubElement(root, "tendon"), "fixed", {"name": "tendon"})
            for joint in self.sample(self.joints, self.randint(1, 2)):
                add(tendon, "joint", {"joint": joint, "coef": self.uniform(-2, 2)})
            targets += [{"tendon": "tendon"}] * 2
        actuators = SubElement(root, "actuator")
        for _ in range(self.randint(0, len(targets))):
            tag = self.choice(["motor", "position", "velocity", "general"])
            values = self.actuator_values(tag, 0.5) | self.of_class() | self.choice(targets)
            add(actuators, tag, values | self.some(0.5, name=self.name("actuator")))
        if len(self.joints) > 1 and self.random() < 0.4:
            equalities, chain = (
                SubElement(root, "equality"),
                self.sample(self.joints, min(3, len(self.joints))),
            )
            for leader, follower in list(zip(chain, chain[1:]))[: self.randint(1, 2)]:
                values = self.some(0.8, polycoef=[*self.vector(1.5, 2), 0, 0, 0])
                values |= self.some(0.1, active="false")
                add(equalities, "joint", {"joint1": follower, "joint2": leader} | values)

    def scene(self):
        root = Element("mujoco")
        compiler = self.some(
            0.2,
            eulerseq="".join(self.choice(it) for it in self.sample(["xX", "yY", "zZ"], 3)),
            inertiafromgeom=self.choice(["true", "auto"]),
            inertiagrouprange=[0, 2],
            boundmass=self.uniform(0.1, 2),
            boundinertia=self.uniform(0.001, 0.03),
            balanceinertia="true",
            settotalmass=self.uniform(5, 20),
            fusestatic="false",
        )
        self.balances = "balanceinertia" in compiler
        add(root, "compiler", compiler | ({"angle": self.angle} if self.angle else {}))
        add(root, "option", self.some(0.5, gravity=self.vector(10)))
        self.defaults(root, 0)
        world = SubElement(root, "worldbody")
        add(world, "geom", {"type": "plane", "size": [1, 1, 1], "shellinertia": "false"})
        if self.random() < 0.35:
            self.body(world, 0, free=True)
        else:
            for _ in range(self.choice([1, 1, 2, 3])):
                self.body(world, 0)
        self.actuation(root)
        return root

    def write(self, path):
        root, files = self.scene(), {}
        parents = [
            it for it in root.iter() if it.tag in ("mujoco", "worldbody", "body") and len(it)
        ]
        for index, parent in enumerate(self.sample(parents, self.choice([0, 0, 1, 2]))):
            part = files[f"{path.stem}.{index}.part"] = Element("mujoco")
            start = self.randrange(len(parent))
            part[:] = parent[start : start + 2]
            parent[start : start + 2] = [Element("include", file=f"{path.stem}.{index}.part")]
        for name, element in {path.name: root, **files}.items():
            indent(element)
            path.with_name(name).write_bytes(tostring(element))


if __name__ == "__main__":
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    for seed in range(first, first + count):
        Generator(seed).write(folder / f"{seed}.xml")
