"""What the network reads of a front, as `shared/scene/src/lift/kind/model.rs` has it."""

import math
from dataclasses import dataclass, field
from typing import Any

MIN_EDGE = 0.03


@dataclass
class Front:
    """A part's geometry and `kind_cues`, in metres. Edges are in the order left, top, right, bottom."""

    reaches: list[float]
    handle_height: float
    is_upright: bool
    # None if the handle wasn't measured, and 0 for a knob.
    bar_length: float | None
    unseen: list[bool] = field(default_factory=lambda: [False] * 4)
    neighbours: list[bool] = field(default_factory=lambda: [False] * 4)
    under_drawer: bool = False
    # The network doesn't read this one.
    under_door: bool = False
    other_handle: list[float] = field(default_factory=lambda: [0.0, 0.0])
    outline_risk: float = 0.0


def of_part(part: dict[str, Any]) -> Front:
    shape = part.get("handle_shape")
    return Front(
        reaches=[part["panel"][edge] for edge in ("left", "above", "right", "below")],
        handle_height=part["handle"][2],
        is_upright=part["handle_axis"] == "vertical",
        bar_length=shape and shape.get("bar", {}).get("length", 0.0),
        **{name: cue for name, cue in part["picture"]["kind_cues"].items() if name != "appearance"},
    )


def signals(front: Front, side: int) -> list[float]:
    """`side` is the edge whose hinge is asked about."""
    across, up = front.other_handle
    shifts = (across, -up, -across, up)
    own, above, other, below = (
        max(max(front.reaches[edge], MIN_EDGE) + shifts[edge] / 2, MIN_EDGE) for edge in (side, 1, 2 - side, 3)
    )
    width = own + other
    height = above + below
    upright = 1.0 if front.is_upright else -1.0
    return [
        1.0,
        *(math.log(min(metres, 1.5) / 0.3) for metres in (width, height, own, other, above, below)),
        2 * (own - other) / width,
        2 * (below - above) / height,
        2 * (min(max(front.handle_height, 0), 2.2) - 0.9),
        upright if front.bar_length is None else 0.0,
        upright if front.bar_length else 0.0,
        front.bar_length == 0,
        2 * min(front.bar_length or 0, 0.6),
        2 * min(abs(across) / width, 1),
        4 * min(abs(up), 0.4),
        *(front.unseen[edge] for edge in (side, 2 - side, 1, 3)),
        *(front.neighbours[edge] for edge in (side, 2 - side, 1, 3)),
        front.under_drawer,
        front.outline_risk,
    ]
