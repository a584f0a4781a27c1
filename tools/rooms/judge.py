"""Each part of a photo's scene against a plane through the real depth within its front."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.rooms.shots import Array, Shot

T4_AT_90 = 2.132
# A front is judged if this share of its readings lies within 2 cm, and 0.5% of their depth, of one plane.
MIN_ON_PLANE = 0.6
MIN_READINGS = 100


@dataclass
class Miss:
    """`errors` and `sigmas` are out, right, up and yaw, with the camera as the origin. `height` is the error above the
    real floor, and `width` the true one, if the plane lies where the part's does."""

    distance: float
    errors: Array
    sigmas: Array
    height: float
    width: float


def plane(points: Array) -> Array | None:
    """The `w` of `w . p = 1`, by RANSAC and then least squares of inverse depth."""
    if len(points) < MIN_READINGS:
        return None
    points = points[:: len(points) // 2000 + 1]
    tolerance = 0.02 + 0.005 * points[:, 2]

    def holds(w: Array) -> NDArray[np.bool_]:
        return np.asarray(np.abs(points @ w - 1) < tolerance * np.linalg.norm(w))

    triples = points[np.random.default_rng(0).integers(len(points), size=(80, 3))]
    best = max(np.linalg.pinv(triples) @ np.ones(3), key=lambda w: int(holds(w).sum()))
    for _ in range(3):
        on = points[holds(best)]
        best = np.linalg.lstsq(on / on[:, 2:], 1 / on[:, 2], rcond=None)[0]
    return np.asarray(best) if holds(best).mean() >= MIN_ON_PLANE else None


def miss(shot: Shot, pixels: Array, scene: dict[str, Any], part: dict[str, Any]) -> Miss | None:
    """None where the depth shows no upright plane."""
    box = np.array(part["picture"]["panel_px"]).reshape(2, 2)
    margin = 0.1 * (box[1] - box[0])
    w = plane(shot.points[((pixels > box[0] + margin) & (pixels < box[1] - margin)).all(axis=1)])
    if w is None:
        return None
    pose = np.array(scene["camera"]["world_from_camera"])
    turn, eye = pose[:3, :3], pose[:3, 3]
    normal = -w / np.linalg.norm(w)
    ray = shot.ray(np.array(part["picture"]["handle_px"]))
    if abs((turn @ normal)[2]) > 0.35 or normal @ ray > -0.1:
        return None
    handle = ray * (part["standoff"] - 1 / np.linalg.norm(w)) / (normal @ ray)
    out = np.array([np.cos(part["yaw"]), np.sin(part["yaw"]), 0])
    axes = np.array([out, np.cross([0, 0, 1], out), [0, 0, 1]])
    apart = axes @ (turn @ handle + eye - part["handle"])
    facing = axes @ turn @ normal
    errors = np.append(apart, np.arctan2(facing[1], facing[0]))
    sigmas = np.array([part["sigma"][name] for name in ("out", "right", "up", "yaw")])
    height = float("nan") if shot.up is None else shot.height + handle @ shot.up - part["handle"][2]
    sides = [shot.ray(np.array([x, box[:, 1].mean()])) for x in box[:, 0]]
    width = np.linalg.norm(sides[0] / (w @ sides[0]) - sides[1] / (w @ sides[1]))
    return Miss(float(np.linalg.norm(apart)), errors, sigmas, height, float(width))


def is_absurd(part: dict[str, Any]) -> bool:
    return bool(not 0 <= part["handle"][2] <= 2.5 or part["panel"]["left"] + part["panel"]["right"] > 1.5)


def summary(misses: list[Miss], parts: list[dict[str, Any]]) -> str:
    errors = np.abs([one.errors for one in misses])
    sigmas = np.array([one.sigmas for one in misses])
    heights = np.abs([one.height for one in misses])
    known = np.isfinite(heights)
    covered = " ".join(f"{share:.0%}" for share in (errors < T4_AT_90 * sigmas).mean(axis=0))
    text = (
        f"{len(parts)} parts, {sum(map(is_absurd, parts))} absurd, {len(misses)} judged; "
        f"median miss {np.median([one.distance for one in misses]):.3f} m, "
        f"heading {np.degrees(np.median(errors[:, 3])):.1f} degrees; "
        f"within 90% (out, right, up, yaw) {covered}; median sigma {np.median(sigmas, axis=0).round(3)}"
    )
    if known.any():
        share = (heights < T4_AT_90 * sigmas[:, 2])[known].mean()
        text += f"; height above the floor {np.median(heights[known]):.3f} m, {share:.0%} within 90%"
    return text
