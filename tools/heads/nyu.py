"""The frames of NYU Depth v2, and their split by room."""

from pathlib import Path
from typing import Literal

SIZE = (560, 426)
INTRINSICS = (518.858, 519.470, 284.582, 208.736)
# Frames of one room follow each other, so they are split in long runs.
RUN = 40

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("test", "validation", "train", "train", "train")


def fold(frame: Path) -> int:
    """An index into `SPLITS`."""
    return int(frame.stem) // RUN % len(SPLITS)


def split(frame: Path) -> Split:
    """Nothing is fitted or chosen on `test`."""
    return SPLITS[fold(frame)]


def frames(folder: Path, *splits: Split) -> list[Path]:
    """The colour images. Each has its depth beside it, as a PNG in millimetres."""
    return [frame for frame in sorted(folder.glob("*.jpg")) if split(frame) in splits]


def cabinets(folder: Path) -> set[str]:
    """The names of the frames that show cabinets."""
    return set((folder / "cabinets.txt").read_text().split())
