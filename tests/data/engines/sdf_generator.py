"""Writes random SDF files that use every way to place a link, a joint and an axis.

Usage: sdf_generator.py FOLDER FIRST_SEED COUNT
"""

import math
import random
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

SHAPES = {
    "box": {"size": 3},
    "sphere": {"radius": 1},
    "cylinder": {"radius": 1, "length": 1},
    "capsule": {"radius": 1, "length": 1},
    "ellipsoid": {"radii": 3},
}


def add(parent, tag, *values, **attributes):
    child = SubElement(parent, tag, attributes)
    child.text = " ".join(map(str, values))
    return child


class Generator(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.version = self.choice([4, 5, 6, 7, 8, 9, 10, 11])
        self.count, self.files = 0, {}

    def vector(self, size, count=3):
        return [self.uniform(-size, size) for _ in range(count)]

    def name(self, kind):
        self.count += 1
        return f"{kind}{self.count}"

    def pose(self, parent, frames=()):
        if self.random() < 0.15:
            return
        form = self.randrange(3) if self.version >= 9 else 0
        if form == 2:
            turn = self.vector(1, 4)
            turn = [it / math.hypot(*turn) for it in turn]
            pose = add(parent, "pose", *self.vector(0.3), *turn, rotation_format="quat_xyzw")
        elif form == 1:
            pose = add(parent, "pose", *self.vector(0.3), *self.vector(180), degrees="true")
        else:
            pose = add(parent, "pose", *self.vector(0.3), *self.vector(math.pi))
        if frames and self.version >= 7 and self.random() < 0.6:
            pose.set("relative_to", self.choice(frames))

    def solid(self, link):
        inertial = SubElement(link, "inertial", auto="true")
        for tag, low, high in (("density", 500, 3000), ("mass", 1, 5)):
            if self.random() < 0.3:
                add(inertial, tag, self.uniform(low, high))
        for _ in range(self.randint(1, 3)):
            collision = SubElement(link, "collision", name=self.name("shape"))
            self.pose(collision, [link.get("name"), "__model__"])
            if self.random() < 0.5:
                add(collision, "density", self.uniform(500, 3000))
            kind, sizes = self.choice(list(SHAPES.items()))
            shape = SubElement(SubElement(collision, "geometry"), kind)
            for tag, count in sizes.items():
                add(shape, tag, *(self.uniform(0.05, 0.2) for _ in range(count)))

    def link(self, model, frames):
        link = SubElement(model, "link", name=self.name("link"))
        self.pose(link, frames)
        if self.version >= 11 and self.random() < 0.5:
            self.solid(link)
        elif self.random() < 0.9:
            inertial = SubElement(link, "inertial")
            self.pose(inertial)
            if self.random() < 0.9:
                add(inertial, "mass", self.uniform(0.5, 4))
            inertia = SubElement(inertial, "inertia")
            for moment in self.sample(["ixx", "iyy", "izz"], self.choice([2, 3, 3])):
                add(inertia, moment, self.uniform(0.7, 1))
            for product in self.sample(["ixy", "ixz", "iyz"], self.randint(0, 3)):
                add(inertia, product, self.uniform(-0.05, 0.05))
        frames.append(link.get("name"))
        return link.get("name")

    def joint(self, model, frames, parent, child):
        kind = self.choice(["revolute", "revolute", "prismatic", "fixed"])
        joint = SubElement(model, "joint", name=self.name("joint"), type=kind)
        add(joint, "parent", parent)
        add(joint, "child", child)
        self.pose(joint, frames)
        axis = SubElement(joint, "axis")
        xyz = add(axis, "xyz", *self.vector(2))
        if self.version >= 7 and self.random() < 0.5:
            xyz.set("expressed_in", self.choice(frames))
        elif self.version in (5, 6) and self.random() < 0.7:
            add(axis, "use_parent_model_frame", self.choice(["true", "1", "false", "0"]))
        dynamics = SubElement(axis, "dynamics")
        add(dynamics, "damping", self.uniform(0, 1))
        if self.version >= 5 and kind != "fixed" and self.random() < 0.3:
            add(dynamics, "spring_stiffness", self.uniform(1, 10))
            add(dynamics, "spring_reference", self.uniform(-1, 1))
        if self.random() < 0.5:
            limit = SubElement(axis, "limit")
            add(limit, "lower", -self.uniform(1, 2))
            add(limit, "upper", self.uniform(1, 2))
        frames.append(joint.get("name"))

    def fill(self, model, depth, stem):
        """Gives its links, the root first."""
        frames = ["__model__"]
        links = [self.link(model, frames)]
        for _ in range(self.randint(1, 4)):
            if self.version >= 7 and self.random() < 0.4:
                frame = SubElement(
                    model, "frame", name=self.name("frame"), attached_to=self.choice(frames)
                )
                self.pose(frame, frames)
                frames.append(frame.get("name"))
            if self.version >= 8 and depth < 2 and self.random() < 0.25:
                new = self.nested(model, frames, depth, stem)
            else:
                new = [self.link(model, frames)]
            self.joint(model, frames, self.choice(links), new[0])
            links += new
        return links

    def nested(self, model, frames, depth, stem):
        name = self.name("model")
        inner = Element("model", name=name)
        links = self.fill(inner, depth + 1, stem)
        if self.random() < 0.5:
            self.pose(inner, frames)
            if self.random() < 0.3 and inner.find("pose") is not None:
                inner.set("placement_frame", self.choice(links))
            model.append(inner)
        else:
            self.pose(inner)
            self.files[f"{stem}/{name}.sdf"] = inner
            include = SubElement(model, "include")
            add(include, "uri", f"model://{stem}/{name}.sdf")
            if self.random() < 0.5:
                name = add(include, "name", self.name("model")).text
            self.pose(include, frames)
            if include.find("pose") is not None and self.random() < 0.4:
                add(include, "placement_frame", self.choice(links))
        links = [f"{name}::{link}" for link in links]
        frames += [name, *links]
        return links

    def write(self, path):
        model = Element("model", name="robot")
        self.pose(model)
        links = self.fill(model, 0, path.stem)
        if self.random() < 0.6:
            self.joint(model, ["__model__"], "world", links[0])
        for name, element in {path.name: model, **self.files}.items():
            root = Element("sdf", version=f"1.{self.version}")
            root.append(element)
            indent(root)
            (path.parent / name).parent.mkdir(exist_ok=True)
            (path.parent / name).write_bytes(tostring(root))


if __name__ == "__main__":
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    for seed in range(first, first + count):
        Generator(seed).write(folder / f"{seed}.sdf")
