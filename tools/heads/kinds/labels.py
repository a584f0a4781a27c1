"""Model-labelled fronts. Boxes run through the middles of a front's sides, and everything is in pixels.

`nyu.csv` has the fronts with a visible handle in frames of NYU Depth v2 (Silberman, Hoiem, Kohli and Fergus).
`doordetect.csv` gives kinds to boxes that Arduengo, Torras and Sentis drew for DoorDetect, and adds appliances.
A `side_hinged` front is a door whose hand wasn't labelled, and an `unclear` one is one that its picture doesn't settle.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

KINDS = ("drawer", "left_hinged", "right_hinged", "bottom_hinged", "top_hinged")
FOLDERS = {"nyu": "nyu", "doordetect": "doordetect/images"}


@dataclass(frozen=True)
class Label:
    kind: str
    box: tuple[float, ...]
    handles: tuple[tuple[float, float], ...]


def read(data: Path, source: str) -> dict[Path, list[Label]]:
    """The labels of each picture of `nyu` or `doordetect`, which are folders of `data`."""
    labels: dict[Path, list[Label]] = {}
    with Path(__file__).with_name(f"{source}.csv").open() as file:
        for row in csv.DictReader(file):
            box = tuple(map(float, row["box"].split()))
            numbers = list(map(float, row["handles"].split()))
            handles = tuple(zip(numbers[::2], numbers[1::2], strict=True))
            labels.setdefault(data / FOLDERS[source] / row["picture"], []).append(Label(row["kind"], box, handles))
    return labels
