"""Judges a plan for any URDF with Pinocchio and the file's own meshes, apart from Leeway's kinematics and spheres.

    python tools/arm_oracle.py ROBOT.urdf TIP_LINK TOOL_Z SCENE PLAN

The scene's first part must be a drawer. Prints how far the tool point strays from the handle, and the least gap between
a moving link and a box of the scene or another link that is three or more joints away.
"""

import itertools
import json
import sys
from pathlib import Path

import coal
import numpy as np
import pinocchio as pin


def placed(position: list[float], yaw: float) -> pin.SE3:
    return pin.SE3(pin.rpy.rpyToMatrix(0, 0, yaw), np.array(position, float))


def main(urdf: str, tip: str, tool_z: str, scene_path: str, plan_path: str) -> None:
    scene, answer = (json.loads(Path(path).read_text()) for path in (scene_path, plan_path))
    model = pin.buildModelFromUrdf(urdf, mimic=False)
    shapes = pin.buildGeomFromUrdf(model, urdf, pin.COLLISION, package_dirs=[str(Path(urdf).parent)])
    part, plan, names = scene["parts"][0], answer["plans"][0], answer["trajectory"]["joint_names"]
    base_from_world = placed(plan["base"]["position"], plan["base"]["yaw"]).inverse()

    links = {index: min(shape.parentJoint, len(names)) for index, shape in enumerate(shapes.geometryObjects)}
    pairs = [(a, b) for a, b in itertools.combinations(links, 2) if abs(links[a] - links[b]) >= 3]
    for number, box in enumerate(scene["boxes"]):
        place = base_from_world * placed(box["center"], box.get("yaw", 0))
        added = shapes.addGeometryObject(pin.GeometryObject(f"box{number}", 0, place, coal.Box(*box["size"])))
        pairs += [(link, added) for link in links if links[link] > 1]
    for pair in pairs:
        shapes.addCollisionPair(pin.CollisionPair(*pair))

    data, contacts, strays, gaps = model.createData(), shapes.createData(), [], []
    for opened, row in zip(np.linspace(0, 1, len(plan["joints"])), plan["joints"]):
        joints = (model.lowerPositionLimit + model.upperPositionLimit) / 2
        joints[[model.joints[model.getJointId(name)].idx_q for name in names]] = row
        pin.framesForwardKinematics(model, data, joints)
        tool = data.oMf[model.getFrameId(tip)].act(np.array([0, 0, float(tool_z)]))
        handle = (base_from_world * placed(part["handle"], part["yaw"])).act(np.array([0.3 * opened, 0, 0]))
        strays.append(np.linalg.norm(tool - handle))
        nearest = pin.computeDistances(model, data, shapes, contacts, joints)
        gaps.append(contacts.distanceResults[nearest].min_distance)
    print(json.dumps({"stray": max(strays), "gap": min(gaps)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
