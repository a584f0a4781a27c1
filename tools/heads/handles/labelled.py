"""Model-labelled handles in frames of NYU Depth v2 (Silberman, Hoiem, Kohli and Fergus).

`labels/SPLIT.txt` has a line for each frame, with all of its handles, in pixels of the frame at twice its size. `X Y`
is a knob, and `X Y X Y` a bar's ends. `+` joins a double door's two handles. `?` marks what is too unclear to count
either way, or belongs to a room's door, and `!` a look-alike: a dial, a hinge, or a false box of the detector.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..nyu import Split
from .marks import BAR, KNOB, UNSURE, Floats, rows

ZOOM = 2
RADIUS_PX = 4.0
UNSURE_RADIUS_PX = 11.0


@dataclass
class Frame:
    name: str
    handles: Floats
    # The row of each double door's first handle. The other follows it.
    doubles: list[int] = field(default_factory=list)
    look_alikes: list[Floats] = field(default_factory=list)


def row(text: str) -> list[float]:
    ends = np.array(text.lstrip("?!").split(), np.float32).reshape(-1, 2) / ZOOM
    place = [*ends.mean(axis=0), *(ends[-1] - ends[0]) / 2]
    if text.startswith("?"):
        return [*place, UNSURE_RADIUS_PX, UNSURE, 0]
    return [*place, RADIUS_PX, BAR if len(ends) == 2 else KNOB, 1]


def frames(split: Split) -> list[Frame]:
    found = []
    for line in (Path(__file__).parent / "labels" / f"{split}.txt").read_text().splitlines():
        name, items = line.split(": ")
        frame = Frame(name, rows([]))
        for item in items.split(", "):
            own = rows([row(text) for text in item.split(" + ")])
            if item.startswith("!"):
                frame.look_alikes.append(own[0])
                continue
            if len(own) == 2:
                frame.doubles.append(len(frame.handles))
            frame.handles = np.concatenate([frame.handles, own])
        found.append(frame)
    return found
