"""A robot's collision meshes, placed by Pinocchio."""

import itertools
import re
from xml.etree import ElementTree

import coal
import numpy as np
import pinocchio as pin

from ..physics.part import Array
from .catalogue import Robot

# Two shapes that overlap in half of so many random postures do so by design.
POSTURES = 10
# Loading meshes takes longer than judging a trajectory.
MESHES = coal.CachedMeshLoader()


def collide(a: coal.CollisionGeometry, at_a: pin.SE3, b: coal.CollisionGeometry, at_b: pin.SE3) -> bool:
    places = [coal.Transform3s(at.rotation, at.translation) for at in (at_a, at_b)]
    return bool(coal.collide(a, places[0], b, places[1], coal.CollisionRequest(), coal.CollisionResult()))


def distance(a: coal.CollisionGeometry, at_a: pin.SE3, b: coal.CollisionGeometry, at_b: pin.SE3) -> float:
    places = [coal.Transform3s(at.rotation, at.translation) for at in (at_a, at_b)]
    return float(coal.distance(a, places[0], b, places[1], coal.DistanceRequest(), coal.DistanceResult()))


class Body:
    """`driven` are the trajectory's joints. The others stay as `held` has them, or follow the joint that they mimic."""

    def __init__(self, robot: Robot, driven: list[str], held: dict[str, float]) -> None:
        urdf = robot.urdf
        self.model = pin.buildModelFromUrdf(str(urdf), mimic=False)
        folders = [str(folder) for folder in urdf.parents]
        self.shapes = pin.buildGeomFromUrdf(
            self.model, str(urdf), pin.COLLISION, package_dirs=folders, mesh_loader=MESHES
        )
        # Some files give their wheels no collision shape.
        self.visuals = pin.buildGeomFromUrdf(
            self.model, str(urdf), pin.VISUAL, package_dirs=folders, mesh_loader=MESHES
        )
        self.data = self.model.createData()
        self.placed = self.shapes.createData()
        self.driven = driven
        self.held = held
        # Gazebo's elements may use prefixes that the file never declares.
        text = re.sub(r"<gazebo.*?</gazebo>", "", urdf.read_text(), flags=re.S)
        joints = ElementTree.fromstring(text).findall("joint")
        self.mimics = {joint.attrib["name"]: it.attrib for joint in joints if (it := joint.find("mimic")) is not None}
        self.solids = [shape.geometry for shape in self.shapes.geometryObjects]
        self.links = [self.model.frames[shape.parentFrame].name for shape in self.shapes.geometryObjects]
        self.movers = [self.driven_before(shape.parentJoint) for shape in self.shapes.geometryObjects]

    def driven_before(self, joint: int) -> list[int]:
        return [it for it in self.model.supports[joint] if self.model.names[it] in self.driven]

    def configuration(self, row: list[float] | Array) -> Array:
        values = self.held | dict(zip(self.driven, row, strict=True))
        for name, mimic in self.mimics.items():
            if mimic["joint"] in values:
                values[name] = values[mimic["joint"]] * float(mimic.get("multiplier", 1)) + float(
                    mimic.get("offset", 0)
                )
        q: Array = pin.neutral(self.model)
        for name, value in values.items():
            if self.model.existJointName(name):
                joint = self.model.joints[self.model.getJointId(name)]
                q[joint.idx_q : joint.idx_q + joint.nq] = [value] if joint.nq == 1 else [np.cos(value), np.sin(value)]
        return q

    def limits(self) -> Array:
        """A row of the least and greatest position for each driven joint."""
        joints = [self.model.joints[self.model.getJointId(name)] for name in self.driven]
        bounds = np.c_[self.model.lowerPositionLimit, self.model.upperPositionLimit]
        return np.array([bounds[joint.idx_q] if joint.nq == 1 else [-np.inf, np.inf] for joint in joints])

    def place(self, base: pin.SE3, row: list[float] | Array) -> list[pin.SE3]:
        """Each shape's pose in the scene."""
        pin.updateGeometryPlacements(self.model, self.data, self.shapes, self.placed, self.configuration(row))
        return [base * at for at in self.placed.oMg]

    def wrist(self, base: pin.SE3) -> pin.SE3:
        """The pose in the scene of the last driven joint, as `place` left it."""
        return base * self.data.oMi[max(self.model.getJointId(name) for name in self.driven)]

    def frame(self, base: pin.SE3, link: str) -> pin.SE3:
        """A link's pose in the scene, as `place` left it."""
        return base * pin.updateFramePlacement(self.model, self.data, self.model.getFrameId(link))

    def of_links(self, pattern: str) -> list[int]:
        found = [shape for shape, link in enumerate(self.links) if re.fullmatch(pattern, link)]
        assert found, f"no link with a shape matches {pattern}"
        return found

    def lowest(self, link: str) -> float:
        """The height of the lowest point of a link's visual shapes, in the root link, with every joint at zero."""
        placed = self.visuals.createData()
        pin.updateGeometryPlacements(self.model, self.model.createData(), self.visuals, placed, pin.neutral(self.model))
        shapes = zip(self.visuals.geometryObjects, placed.oMg, strict=True)
        own = [(shape.geometry, at) for shape, at in shapes if self.model.frames[shape.parentFrame].name == link]
        far_below = pin.SE3(np.eye(3), np.array([0, 0, -2.0]))
        return min(distance(solid, at, coal.Box(100, 100, 2), far_below) for solid, at in own) - 1

    def corners(self, shape: int) -> Array:
        """A mesh's vertices, or the corners of the box around another shape."""
        solid = self.solids[shape]
        if hasattr(solid, "vertices"):
            return np.array(solid.vertices())
        solid.computeLocalAABB()
        return np.array(list(itertools.product(*zip(solid.aabb_local.min_, solid.aabb_local.max_, strict=True))))

    def pairs(self) -> list[tuple[int, int]]:
        """The shapes that must not touch: those with two or more driven joints between them, unless they overlap by
        design. The tubes of a telescope are one link."""

        twists = pin.computeJointJacobians(self.model, self.data, pin.neutral(self.model))

        def is_stage(joint: int) -> bool:
            """Whether it slides the way that the joint before it does."""
            own, before = (twists[:, self.model.idx_vs[it]] for it in (joint, self.model.parents[joint]))
            return self.model.parents[joint] > 0 and not own[3:].any() and np.allclose(own, before, atol=0.01)

        def is_apart(a: int, b: int) -> bool:
            return sum(not is_stage(joint) for joint in set(self.movers[a]) ^ set(self.movers[b])) > 1

        pairs = [pair for pair in itertools.combinations(range(len(self.solids)), 2) if is_apart(*pair)]
        overlaps = np.zeros(len(pairs))
        random = np.random.default_rng(0)
        for _ in range(POSTURES):
            at = self.place(pin.SE3.Identity(), random.uniform(*self.limits().clip(-2 * np.pi, 2 * np.pi).T))
            overlaps += [collide(self.solids[a], at[a], self.solids[b], at[b]) for a, b in pairs]
        return [pair for pair, count in zip(pairs, overlaps, strict=True) if count < POSTURES / 2]
