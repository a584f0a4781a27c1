"""The robot and a true scene, as one MuJoCo model."""

import mujoco
import numpy as np

from . import panda
from .part import DOORS, THICKNESS, Hardware, Json, standoff, stroke

TIME_STEP = 0.002
# MuJoCo's constraints are soft. These make them about as hard as the time step allows.
HARD_SOLREF = [2 * TIME_STEP, 1]
HARD_SOLIMP = [0.98, 0.999, 0.001, 0.5, 2]
# Friction is this much harder than the contact itself, so that a held bar doesn't creep.
FRICTION_HARDNESS = 20

# Two shapes collide if one's `contype` shares a bit with the other's `conaffinity`.
ROBOT, PART = 1, 2
# A box this near the closed part is the unit that holds it, which is really hollow.
MAX_UNIT_GAP = 0.002

FRONT_MASS = 4.0
DRAWER_DEPTH = 0.45
# A knob's head is an ellipsoid that is this much as deep as it is wide, on a stem that is this much as thick.
KNOB_DEPTH = 0.6
KNOB_STEM = 0.35
# Viscous friction: of the runners in Ns/m, and of a hinge in Nms/rad.
RUNNER_DAMPING = 10.0
HINGE_DAMPING = 0.5
# The end stop lies at this multiple of the travel or swing.
END_STOP = 1.2


def build(scene: Json, index: int, base: Json, hardware: Hardware) -> mujoco.MjModel:
    """Its joints are the arm's, the fingers' and then the part's."""
    spec = panda.on_column(base["position"], base["yaw"])
    spec.option.timestep = TIME_STEP
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = FRICTION_HARDNESS
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = ROBOT, ROBOT | PART

    add_part(spec, scene["parts"][index], hardware)
    spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], conaffinity=ROBOT | PART)
    for number, box in enumerate(scene.get("boxes", [])):
        spec.worldbody.add_geom(
            name=f"box {number}",
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=np.divide(box["size"], 2),
            pos=box["center"],
            quat=panda.about_z(box.get("yaw", 0)),
            contype=0,
            conaffinity=ROBOT | PART,
        )
    for geom in spec.geoms:
        geom.friction[0] = hardware.friction
    for constraint in [*spec.geoms, *spec.equalities]:
        constraint.solref, constraint.solimp = HARD_SOLREF, HARD_SOLIMP

    model = spec.compile()
    for box in boxes_near(model, "front", MAX_UNIT_GAP):
        model.geom_conaffinity[box] = ROBOT
    return model


def add_part(spec: mujoco.MjSpec, part: Json, hardware: Hardware) -> None:
    """A front, with its handle. Springs carry its weight, as they do an oven door's or a flap's."""
    body = spec.worldbody.add_body(name="part", pos=part["handle"], quat=panda.about_z(part["yaw"]), gravcomp=1)
    panel = part["panel"]
    to_face = np.array([-standoff(part), 0, 0])
    joint = body.add_joint(name="part", range=[0, END_STOP * stroke(part)], limited=True)
    joint.solref_friction, joint.solimp_friction = HARD_SOLREF, HARD_SOLIMP
    if part["kind"] in DOORS:
        edge, towards, axis = DOORS[part["kind"]]
        joint.type = mujoco.mjtJoint.mjJNT_HINGE
        joint.pos = to_face + panel[edge] * np.array(towards)
        joint.axis = axis
        joint.frictionloss = hardware.hinge_resistance
        joint.damping[0] = HINGE_DAMPING
        depth = THICKNESS
    else:
        joint.type = mujoco.mjtJoint.mjJNT_SLIDE
        joint.axis = [1, 0, 0]
        joint.frictionloss = hardware.runner_resistance
        joint.damping[0] = RUNNER_DAMPING
        depth = DRAWER_DEPTH

    low = to_face - [depth, panel["left"], panel["below"]]
    high = to_face + [0, panel["right"], panel["above"]]
    box = mujoco.mjtGeom.mjGEOM_BOX
    body.add_geom(name="front", type=box, pos=(low + high) / 2, size=(high - low) / 2, mass=FRONT_MASS)
    add_handle(body, part, hardware)
    for geom in body.geoms:
        geom.contype, geom.conaffinity = PART, 0


def add_handle(body: mujoco.MjsBody, part: Json, hardware: Hardware) -> None:
    """A knob on a stem, or a bar on two posts."""
    to_face = np.array([-standoff(part), 0, 0])
    capsule = mujoco.mjtGeom.mjGEOM_CAPSULE
    shape = part.get("handle_shape", {})
    if "knob" in shape:
        radius = shape["knob"]["diameter"] / 2
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_ELLIPSOID, size=[KNOB_DEPTH * radius, radius, radius])
        body.add_geom(type=capsule, size=[KNOB_STEM * radius, 0, 0], fromto=[0, 0, 0, *to_face])
        return
    radius, half_length = hardware.bar_radius, hardware.bar_length / 2
    if "bar" in shape:
        radius = shape["bar"].get("thickness", 2 * radius) / 2
        half_length = shape["bar"]["length"] / 2 - radius
    end = np.eye(3)[2 if part["handle_axis"] == "vertical" else 1] * half_length
    for start, stop in [(-end, end), (end, end + to_face), (-end, to_face - end)]:
        body.add_geom(type=capsule, size=[radius, 0, 0], fromto=[*start, *stop])


def boxes_near(model: mujoco.MjModel, geom: str, gap: float) -> list[int]:
    """The scene's boxes that lie within `gap` of this shape, before anything moves."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    boxes = [box for box in range(model.ngeom) if model.geom(box).name.startswith("box ")]
    return [box for box in boxes if mujoco.mj_geomDistance(model, data, model.geom(geom).id, box, 1.0, None) < gap]
