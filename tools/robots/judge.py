"""Follows an answer's trajectory on the real meshes, at every point and halfway to the next.

The part is wherever the hand has taken it: nothing is assumed of which point belongs to which share of its motion.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import coal
import numpy as np
import pinocchio as pin
from scipy.spatial import ConvexHull

from ..physics.part import Array, Json
from .body import Body, collide, distance
from .catalogue import Robot
from .front import Front, shifted, upright

SHARES = np.linspace(0, 1, 1001)
CLOSING_STEPS = 40
FLOOR = coal.Box(100, 100, 1)
# What a good trajectory keeps to, in metres. The hand may centre itself on the bar after it closes.
MAX_STRAY = 0.01
MAX_FINGER_GAP = 0.005
MAX_HOVER = 0.002
MAX_SLIP = 0.001
ROUNDING = 1e-4
MAX_ACROSS_COSINE = 0.5
MIN_PINCH_COSINE = 0.8


@dataclass(frozen=True)
class Findings:
    """Lengths in metres, each the worst along the trajectory."""

    # The share of the part's whole motion at the end.
    opened: float
    # How far the handle moves in the hand, once the fingers close.
    stray: float
    # How far its middle is outside the hull of the two sides' closed fingers, in the pull and at the plan's own rows.
    outside_fingers: float
    # The bar's play between the closed fingers, if they can close: the sum of the two sides' distances from it.
    finger_gap: float | None
    # The cosine between the bar and the line from one side's fingers to the other's.
    along_bar: float
    touches: list[str]
    past_limits: float
    # How far any wheel is over or under the floor, and how far the axle moves along itself in all.
    hover: float
    slip: float
    # How far the base goes in the pull.
    driven: float

    def faults(self, pinches_ends: bool) -> list[str]:
        """What is wrong, in words. A hand that pinches the bar's ends closes along it."""
        is_crosswise = self.along_bar > MIN_PINCH_COSINE if pinches_ends else self.along_bar < MAX_ACROSS_COSINE
        checks = {
            "the handle slips in the hand": self.stray < MAX_STRAY,
            "the handle is not between the fingers": self.outside_fingers < 0 and is_crosswise,
            "the fingers don't close on the bar": self.finger_gap is None or self.finger_gap < MAX_FINGER_GAP,
            "a joint passes its limit": self.past_limits < ROUNDING,
            "a wheel is off the floor": self.hover < MAX_HOVER,
            "the wheels slip sideways": self.slip < MAX_SLIP,
        }
        return [fault for fault, holds in checks.items() if not holds] + [f"{it} touch" for it in self.touches]


@dataclass(frozen=True)
class Sample:
    seconds: float
    base: pin.SE3
    row: Array


def base_of(printed: Json) -> pin.SE3:
    return upright(printed["position"], printed["yaw"])


def samples(answer: Json) -> Iterator[Sample]:
    points = answer["trajectory"]["points"]
    bases = [it["base"] for it in answer.get("base_trajectory", [answer["plans"][0]] * len(points))]
    before = None
    for point, base in zip(points, bases, strict=True):
        time = point["time_from_start"]
        now = Sample(time["sec"] + 1e-9 * time["nanosec"], base_of(base), np.array(point["positions"]))
        if before:
            halfway = pin.SE3.Interpolate(before.base, now.base, 0.5)
            yield Sample((before.seconds + now.seconds) / 2, halfway, (before.row + now.row) / 2)
        yield (before := now)


def held_at(described: Json, opening: float) -> dict[str, float]:
    """The joints that no trajectory moves, with the fingers' as the prepared robot says for this opening."""
    held: dict[str, float] = dict(described["held"])
    if fingers := described["fingers"]:
        openings, rows = zip(*fingers["steps"], strict=True)
        positions = [np.interp(opening, openings, steps) for steps in np.array(rows).T]
        held.update(zip(fingers["joints"], positions if opening > 0 else fingers["closed"], strict=True))
    return held


class Hand:
    """The closed fingers, in the frame of the arm's last joint."""

    def __init__(self, body: Body, robot: Robot, row: Array) -> None:
        sides = [body.of_links(pattern) for pattern in robot.fingers]
        self.shapes = sides[0] + sides[1] + [it for link in robot.guards for it in body.of_links(link)]
        at = body.place(pin.SE3.Identity(), row)

        def corners(shape: int) -> Array:
            local = body.wrist(pin.SE3.Identity()).actInv(at[shape])
            return np.array(body.corners(shape) @ local.rotation.T + local.translation)

        clouds = [np.vstack([corners(shape) for shape in side]) for side in sides]
        self.planes = ConvexHull(np.vstack(clouds)).equations
        middles = [(cloud.min(0) + cloud.max(0)) / 2 for cloud in clouds]
        self.closing = (middles[1] - middles[0]) / np.linalg.norm(middles[1] - middles[0])

    def outside(self, wrist: pin.SE3, point: Array) -> float:
        return float((self.planes @ np.append(wrist.actInv(point), 1)).max())


def play(body: Body, robot: Robot, at: list[pin.SE3], bar: tuple[coal.Cylinder, pin.SE3]) -> float:
    """The sum of the two sides' distances from the bar."""
    sides = [body.of_links(pattern) for pattern in robot.fingers]
    return sum(min(distance(body.solids[shape], at[shape], *bar) for shape in side) for side in sides)


def contacts(body: Body, hand: Hand, at: list[pin.SE3], scene: Json, front: Front, opened: float) -> Iterator[str]:
    boxes = [(coal.Box(*box["size"]), upright(box["center"], box.get("yaw", 0))) for box in scene.get("boxes", [])]
    obstacles = {f"boxes[{number}]": box for number, box in enumerate(boxes)} | {"the part": front.panel(opened)}
    for shape, solid in enumerate(body.solids):
        others = dict(obstacles)
        if shape not in hand.shapes:
            others["the bar"] = front.bar(opened)
        if len(body.movers[shape]) > 0:
            others["the floor"] = (FLOOR, shifted([0, 0, -0.5]))
        yield from (f"{body.links[shape]} and {name}" for name, it in others.items() if collide(solid, at[shape], *it))


def hover(body: Body, robot: Robot, bases: list[pin.SE3]) -> float:
    """A base only ever turns about z, so its wheels keep their heights under it."""
    depths = [body.lowest(wheel) for wheel in robot.wheels]
    return max((abs(base.translation[2] + depth) for base in bases for depth in depths), default=0.0)


def slip(body: Body, robot: Robot, bases: list[pin.SE3]) -> float:
    """Each step of the axle's middle is measured along the mean of the axle's directions before and after it."""
    if not robot.is_differential:
        return 0.0
    wheels = np.array([[body.frame(base, wheel).translation[:2] for wheel in robot.wheels] for base in bases])
    axles = wheels[:, 1] - wheels[:, 0]
    sideways = axles[1:] + axles[:-1]
    sideways /= np.linalg.norm(sideways, axis=1, keepdims=True)
    return float(np.abs((np.diff(wheels.mean(1), axis=0) * sideways).sum(1)).sum())


def judge(robot: Robot, prepared: Json, scene: Json, answer: Json) -> Findings:
    """The fingers are as open as the answer asks until `close_s`, and then closed on the bar."""
    plan = answer["plans"][0]
    front = Front(scene["parts"][answer["part"]["index"]])
    described = prepared["description"]
    opening = answer["execution"]["finger_opening"]
    close_s = answer["execution"]["close_s"] + ROUNDING
    path = list(samples(answer))
    held_open = held_at(described, opening)
    body = Body(robot, answer["trajectory"]["joint_names"], held_open)
    pairs = body.pairs()
    grasp = next(sample for sample in path if sample.seconds > close_s)
    for narrower in np.linspace(opening, 0, CLOSING_STEPS):
        body.held = closed = held_at(described, narrower)
        if play(body, robot, body.place(grasp.base, grasp.row), front.bar(0)) <= 0:
            break
    hand = Hand(body, robot, path[0].row)
    way = np.array([front.frame(share).translation for share in SHARES])

    grip = None
    opened = 0.0
    touches: set[str] = set()
    gaps: list[float] = []
    strays, outsides, cosines, pulling = [], [], [], []
    for sample in path:
        is_closed = sample.seconds > close_s
        body.held = closed if is_closed else held_open
        at = body.place(sample.base, sample.row)
        if is_closed:
            wrist = body.wrist(sample.base)
            grip = wrist.actInv(way[0]) if grip is None else grip
            distances = np.linalg.norm(way - wrist.act(grip), axis=1)
            opened = float(SHARES[distances.argmin()])
            bar = front.frame(opened).rotation @ front.along_bar
            strays.append(distances.min())
            outsides.append(hand.outside(wrist, way[distances.argmin()]))
            cosines.append(abs(bar @ wrist.rotation @ hand.closing))
            gaps.append(play(body, robot, at, front.bar(opened)))
            pulling.append(sample.base.translation)
        touches.update(contacts(body, hand, at, scene, front, opened))
        met = [(a, b) for a, b in pairs if collide(body.solids[a], at[a], body.solids[b], at[b])]
        touches.update(f"{body.links[a]} and {body.links[b]}" for a, b in met)

    shares = np.linspace(0, answer["part"].get("opening", 1.0), len(plan["joints"]))
    for share, row, base in zip(shares, plan["joints"], plan.get("bases", [plan["base"]] * len(shares)), strict=True):
        body.place(base_of(base), row)
        outsides.append(hand.outside(body.wrist(base_of(base)), front.frame(share).translation))

    bases = [base_of(plan["base"]), *(sample.base for sample in path)]
    rows = np.array([sample.row for sample in path])
    lower, upper = body.limits().T
    return Findings(
        opened=opened,
        stray=float(max(strays)),
        outside_fingers=max(outsides),
        finger_gap=max(gaps) if robot.closes else None,
        along_bar=float(max(cosines)),
        touches=sorted(touches),
        past_limits=float(max((lower - rows).max(), (rows - upper).max(), 0)),
        hover=hover(body, robot, bases),
        slip=slip(body, robot, bases),
        driven=float(np.linalg.norm(np.diff(pulling, axis=0), axis=1).sum()),
    )
