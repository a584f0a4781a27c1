"""Labelled handles as rows of numbers, and the pictures that hold them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Picture = NDArray[np.uint8]

# A row's columns: the centre, the vector from there to one end, half the thickness, the shape, and how far to trust
# the ends.
CENTRE, HALF, RADIUS, SHAPE, TRUST = slice(0, 2), slice(2, 4), 4, 5, 6
COLUMNS = 7
# `ANY` is a handle of either shape. `UNSURE` may be no handle at all, so nothing is learned there.
KNOB, BAR, ANY, UNSURE = 0, 1, 2, 3


@dataclass
class Example:
    """A picture, its handles, and the `[x, y, width, height]` about which it is cropped."""

    picture: Picture
    handles: Floats
    box: Floats
    # The picture's long side, or what it would be if this were part of a photo.
    long_side: float


def rows(values: list[list[float]]) -> Floats:
    return np.array(values, np.float32).reshape(-1, COLUMNS)
