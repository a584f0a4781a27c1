"""Random kitchens, and what an estimator that errs makes of them.

A kitchen is laid out with its base units' fronts in the plane x = 0, and then moved and turned at random.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .part import DOORS, THICKNESS, Hardware, Json, turned

Span = tuple[float, float]
# A box by its extent along x, y and z.
Block = tuple[Span, Span, Span]

# Kitchens take these in turn.
SORTS = ("drawer", "door", "double door", "drawer", "door", "oven", "drawer", "door", "double door", "flap")
STANDOFF = 0.04
BEHIND_FRONTS = -THICKNESS - 0.001
WALL = -0.6
RUN = (-2.2, 2.2)
# Between neighbouring fronts.
GAP = 0.003

# The scales of a typical first look's errors, which follow Student's t.
# A look is up to `MAX_SPREAD` times better or worse.
FIRST_SIGMA = {"out": 0.007, "right": 0.014, "up": 0.014, "yaw": 0.022, "radius": 0.018}
MAX_SPREAD = 2.5
DOF = 4
# The second look is from nearer. Half of the time the hinge is then out of its picture.
NEARER = 0.5
HINGE_UNSEEN = 4.0
MIN_RADIUS = 0.1


@dataclass(frozen=True)
class Kitchen:
    sort: str
    hardware: Hardware
    truth: Json
    first_look: Json
    second_look: Json


@dataclass(frozen=True)
class Front:
    """The part to open, centred on y = 0."""

    kind: str
    face: float
    width: float
    heights: Span
    # The handle's y and z.
    handle: Span


def generate(seed: int, number: int, handles: str | None) -> Kitchen:
    """The same seed and number always give the same kitchen. With `handles`, its looks know the handle's shape."""
    random = np.random.default_rng([seed, number])
    sort = SORTS[number % len(SORTS)]
    hardware = Hardware(
        bar_radius=random.uniform(0.005, 0.007),
        bar_length=random.choice([0.096, 0.128, 0.16]),
        friction=random.uniform(0.6, 1.0),
        runner_resistance=random.uniform(6, 18),
        hinge_resistance=random.uniform(0.5, 1.5),
    )
    front, blocks = units(sort, random)
    if sort == "double door":
        blocks += other_leaf(front, hardware)
    has_upright_bar = ("door" in sort) == (random.random() < 0.85) or sort == "double door"
    truth = scene(front, has_upright_bar, blocks + furniture(random), random)
    if handles:
        truth["parts"] = [with_handle(truth["parts"][0], handles, np.random.default_rng([seed, number, 1]))]

    quality = MAX_SPREAD ** random.uniform(-1, 1)
    first = {name: quality * scale for name, scale in FIRST_SIGMA.items()}
    second = {name: NEARER * scale for name, scale in first.items()}
    if random.random() < 0.5:
        second["radius"] = HINGE_UNSEEN * first["radius"]
    return Kitchen(sort, hardware, truth, look(truth, first, random), look(truth, second, random))


def with_handle(part: Json, handles: str, random: Generator) -> Json:
    """The part with a knob, or with a short bar, nearer its front."""
    shape = {
        "knobs": {"knob": {"diameter": random.uniform(0.025, 0.04)}},
        "short-bars": {"bar": {"length": random.uniform(0.04, 0.08), "thickness": random.uniform(0.008, 0.016)}},
    }[handles]
    standoff = random.uniform(0.02, 0.035)
    handle = part["handle"] + turned(part["yaw"], np.array([standoff - STANDOFF, 0, 0]))
    return part | {"handle": handle.tolist(), "standoff": standoff, "handle_shape": shape}


def units(sort: str, random: Generator) -> tuple[Front, list[Block]]:
    """A wall with base units, a worktop and wall units, and one front among them."""
    worktop = random.uniform(0.87, 0.93)
    shelf = random.uniform(1.38, 1.5)
    recess = random.uniform(-0.28, -0.22)
    width = random.uniform(0.35, 0.6)
    inset = random.uniform(0.045, 0.07)
    top = worktop - 0.05
    blocks: list[Block] = [
        ((WALL - 0.1, WALL), RUN, (0, 2.5)),
        ((WALL, BEHIND_FRONTS), RUN, (0, worktop - 0.04)),
        ((WALL, recess + BEHIND_FRONTS), RUN, (shelf, shelf + 0.72)),
    ]
    counter: Block = ((WALL, 0.02), RUN, (worktop - 0.04, worktop))

    if sort == "drawer":
        height = random.uniform(0.28, top - 0.08)
        front = Front("drawer", 0, width, (height - random.uniform(0.07, 0.14), height + 0.07), (0, height))
    elif sort == "flap":
        front = Front(
            "top_hinged", recess, width + 0.2, (shelf, shelf + random.uniform(0.28, 0.42)), (0, shelf + inset)
        )
    elif sort == "oven":
        is_built_high = random.random() < 0.5
        bottom = random.uniform(0.6, 1.05) if is_built_high else random.uniform(0.36, 0.45)
        top = bottom + 0.45 if is_built_high else top - 0.08
        front = Front("bottom_hinged", 0, 0.6, (bottom, top), (0, top - inset))
        if is_built_high:
            counter = ((WALL, BEHIND_FRONTS), (-0.32, 0.32), (0, shelf + 0.72))
    else:
        kind, side = ("left_hinged", 1) if random.random() < 0.5 else ("right_hinged", -1)
        across = side * (width / 2 - inset)
        if random.random() < 0.35:
            front = Front(kind, recess, width, (shelf, shelf + 0.72), (across, shelf + random.uniform(0.1, 0.18)))
        else:
            front = Front(kind, 0, width, (0.12, top), (across, top - random.uniform(0.1, 0.22)))
    return front, [*blocks, counter]


def other_leaf(front: Front, hardware: Hardware) -> list[Block]:
    """The other half of a double door, and its handle: this one's mirror image."""
    across, height = front.handle
    meeting = math.copysign(front.width / 2 + GAP / 2, across)

    def mirrored(middle: float, half: float) -> Span:
        return (2 * meeting - middle - half, 2 * meeting - middle + half)

    reach = hardware.bar_length / 2 + hardware.bar_radius
    out = (front.face, front.face + STANDOFF + hardware.bar_radius)
    return [
        ((front.face - THICKNESS, front.face), mirrored(0, front.width / 2), front.heights),
        (out, mirrored(across, hardware.bar_radius), (height - reach, height + reach)),
    ]


def furniture(random: Generator) -> list[Block]:
    """Some of a second run of units, a table or an island, and a stool."""
    blocks: list[Block] = []
    if random.random() < 0.45:
        middle = random.choice([-1, 1]) * random.uniform(1.05, 1.6)
        blocks.append(((0, 2.2), (middle - 0.3, middle + 0.3), (0, 0.9)))
    if random.random() < 0.55:
        aisle = random.uniform(0.95, 1.5)
        start = random.uniform(-1.5, 0)
        blocks.append(((aisle, aisle + 0.9), (start, start + 1.5), (0, random.uniform(0.74, 0.94))))
    if random.random() < 0.45:
        x = random.uniform(0.7, 1.1)
        y = random.uniform(-1.2, 0.85)
        blocks.append(((x, x + 0.35), (y, y + 0.35), (0, random.uniform(0.45, 0.9))))
    return blocks


def scene(front: Front, has_upright_bar: bool, blocks: list[Block], random: Generator) -> Json:
    yaw = random.uniform(-math.pi, math.pi)
    origin = np.append(random.uniform(-3, 3, 2), 0)
    across, height = front.handle
    part = {
        "kind": front.kind,
        "handle": (origin + turned(yaw, np.array([front.face + STANDOFF, across, height]))).tolist(),
        "yaw": yaw,
        "handle_axis": "vertical" if has_upright_bar else "horizontal",
        "panel": {
            "left": front.width / 2 + across,
            "right": front.width / 2 - across,
            "below": height - front.heights[0],
            "above": front.heights[1] - height,
        },
        "standoff": STANDOFF,
    }
    boxes = [
        {
            "center": (origin + turned(yaw, spans.mean(axis=1))).tolist(),
            "size": np.ptp(spans, axis=1).tolist(),
            "yaw": yaw,
        }
        for spans in np.array(blocks)
    ]
    return {"parts": [part], "boxes": boxes}


def look(truth: Json, sigma: dict[str, float], random: Generator) -> Json:
    """The scene with its part off by one draw of `sigma`, which it states. The boxes stay exact."""
    part = truth["parts"][0]
    error = {name: scale * random.standard_t(DOF) for name, scale in sigma.items()}
    shift = turned(part["yaw"], np.array([error["out"], error["right"], error["up"]]))
    panel = dict(part["panel"])
    if part["kind"] in DOORS:
        edge = DOORS[part["kind"]][0]
        panel[edge] = max(panel[edge] + error["radius"], MIN_RADIUS)
    seen = {
        "handle": (part["handle"] + shift).tolist(),
        "yaw": part["yaw"] + error["yaw"],
        "panel": panel,
        "sigma": sigma | {"dof": DOF},
    }
    return truth | {"parts": [part | seen]}
