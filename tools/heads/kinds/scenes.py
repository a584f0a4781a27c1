"""Runs `leeway scene` on the labelled NYU frames, and pairs each part with the labelled front that it is of."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.heads import nyu
from tools.heads.frames import Frame
from tools.heads.kinds import labels
from tools.heads.kinds.labels import Label

SOURCES = ("depth", "photo")
# A part's handle is a labelled one within this many pixels, plus this share of its front's longer side.
HANDLE_PX = 6
HANDLE_SHARE = 0.1


@dataclass
class Found:
    """A part, with no label if its handle is on no labelled front."""

    frame: Path
    part: dict[str, Any]
    label: Label | None


def parts_in(leeway: Path, frame: Path, source: str) -> list[dict[str, Any]]:
    return list(Frame.of(frame).scene(leeway, with_depth=source == "depth")["parts"])


def overlap(one: tuple[float, ...], other: tuple[float, ...]) -> float:
    """Intersection over union."""
    width, height = (max(0, min(one[axis + 2], other[axis + 2]) - max(one[axis], other[axis])) for axis in (0, 1))
    areas = sum((right - left) * (bottom - top) for left, top, right, bottom in (one, other))
    return width * height / (areas - width * height)


def label_of(part: dict[str, Any], fronts: list[Label]) -> Label | None:
    """Of the fronts with a handle by the part's, or else of those that it lies on, the one that fits it best."""
    x, y = part["picture"]["handle_px"]

    def is_near(front: Label) -> bool:
        left, top, right, bottom = front.box
        radius = HANDLE_PX + HANDLE_SHARE * max(right - left, bottom - top)
        return any((x - across) ** 2 + (y - down) ** 2 < radius**2 for across, down in front.handles)

    under = [it for it in fronts if it.box[0] < x < it.box[2] and it.box[1] < y < it.box[3]]
    candidates = list(filter(is_near, fronts)) or under
    return max(candidates, key=lambda it: overlap(it.box, part["picture"]["panel_px"]), default=None)


def found(leeway: Path, frames: dict[Path, list[Label]], source: str) -> list[Found]:
    parts = ((frame, part) for frame in frames for part in parts_in(leeway, frame, source))
    return [Found(frame, part, label_of(part, frames[frame])) for frame, part in parts]


def labelled(data: Path, *splits: nyu.Split) -> dict[Path, list[Label]]:
    return {frame: fronts for frame, fronts in labels.read(data, "nyu").items() if nyu.split(frame) in splits}


def red_kitchen(leeway: Path, data: Path, frames: range, source: str) -> list[Found]:
    """The parts in these frames of 7-Scenes RedKitchen. Its tall fronts have a bar in the middle: all are unclear."""
    pictures = [data / "redkitchen" / f"frame-{number:06}.color.jpg" for number in frames]
    parts = ((frame, part) for frame in pictures for part in parts_in(leeway, frame, source))
    return [Found(frame, part, Label("unclear", (), ())) for frame, part in parts]
