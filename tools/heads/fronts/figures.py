"""Compares the fronts of `leeway scene` with the labelled outlines of the test frames. See docs/fronts.md.

A label is laid on its part's own plane, so a side's error is that of finding it, and not that of the plane.
"""

import argparse
from pathlib import Path

import numpy as np

from tools.heads.frames import LEEWAY, Frame, Json
from tools.heads.fronts import labels
from tools.heads.fronts.jobs import pixel_from_place

# A handle's foot may seem to lie this far past its front.
MAX_OVERHANG = 0.015
# The 90% interval of a Student t with 4 degrees of freedom, in scales.
INTERVAL = 2.132


def matches(scene: Json, fronts: list[labels.Front]) -> list[tuple[list[float], float | None, bool | None]]:
    """For each labelled front that holds a part: its seen sides' errors, its width's, and whether `radius` covers."""
    best: dict[int, tuple[float, tuple[list[float], float | None, bool | None]]] = {}
    for part in scene["parts"]:
        place_from_pixel = np.linalg.inv(pixel_from_place(scene["camera"], part, 0))
        reaches = [front.sides(place_from_pixel) * [-1, -1, 1, 1] for front in fronts]
        index = int(np.argmax([it.min() for it in reaches]))
        score = part["picture"]["score"]
        if reaches[index].min() < -MAX_OVERHANG or best.get(index, (0,))[0] >= score:
            continue
        errors = [part["panel"][side] for side in ("left", "above", "right", "below")] - reaches[index]
        seen = ~np.array(fronts[index].unseen)
        width = abs(errors[0] + errors[2]) if seen[0] and seen[2] else None
        hinge = {"left_hinged": 0, "right_hinged": 2}.get(part["kind"])
        covers = abs(errors[hinge]) <= INTERVAL * part["sigma"]["radius"] if hinge is not None and seen[hinge] else None
        best[index] = score, (list(np.abs(errors[seen])), width, covers)
    return [match for _, match in best.values()]


def row(name: str, scenes: dict[str, Json], fronts: dict[str, list[labels.Front]]) -> str:
    found = [match for frame, scene in scenes.items() for match in matches(scene, fronts[frame])]
    sides = 1e3 * np.concatenate([errors for errors, _, _ in found])
    widths = [1e3 * width for _, width, _ in found if width is not None]
    covered = [covers for _, _, covers in found if covers is not None]
    return (
        f"{name}: {len(found)} of {sum(len(fronts[frame]) for frame in scenes)} fronts in {len(scenes)} pictures; "
        f"side {np.median(sides):.0f} mm, {np.mean(sides <= 20):.0%} within 20, {np.mean(sides > 50):.0%} over 50; "
        f"width {np.median(widths):.0f} mm; radius covers {sum(covered)} of {len(covered)} hinges"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds nyu/ and doordetect/")
    parser.add_argument("--leeway", type=Path, default=LEEWAY)
    arguments = parser.parse_args()
    fronts = labels.read("test")
    frames = {name: Frame.named(arguments.data, name) for name in fronts}
    for name, has_depth, with_depth in (
        ("NYU", True, True),
        ("NYU, no depth", True, False),
        ("DoorDetect", False, False),
    ):
        own = {key: frame for key, frame in frames.items() if bool(frame.depth) == has_depth}
        print(row(name, {key: frame.scene(arguments.leeway, with_depth) for key, frame in own.items()}, fronts))


if __name__ == "__main__":
    main()
