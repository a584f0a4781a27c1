"""What calibration learned about one detector."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _native
from .documents import Path
from .errors import warn
from .gate import Gate
from .options import GateOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Profile:
    """Error bars and risks for one detector, and the evidence from which any budget's gate follows.

    `leeway.calibrate` and `Profile.load` make one. The command reads and writes the same file.
    """

    def __init__(self, native: _native.Profile) -> None:
        if not isinstance(native, _native.Profile):
            raise TypeError("a Profile comes from Profile.load, Profile.from_json or leeway.calibrate")
        self._native = native

    @staticmethod
    def load(path: Path) -> Profile:
        return Profile(_native.Profile.load(path))

    @staticmethod
    def from_json(text: str) -> Profile:
        return Profile(_native.Profile(text))

    def save(self, path: Path) -> None:
        """Writes it in one step. It replaces an earlier profile, and refuses to replace any other file."""
        self._native.save(path)

    def to_json(self) -> str:
        return self._native.text

    def gate(self, **options: Unpack[GateOptions]) -> Gate:
        """The gate for a budget such as `keep=0.95`, or with none for the one that it was calibrated with."""
        gate = Gate(self._native, options)
        warn(gate._first_warnings)
        return gate

    @property
    def class_names(self) -> dict[int, str]:
        """The class of each id in the results that it was fitted on."""
        return self._native.class_names

    @property
    def score_floor(self) -> float:
        """The lowest score in those results. Run the detector with the same cut."""
        return self._native.score_floor

    def __repr__(self) -> str:
        return f"<leeway.Profile of {self._native.images} images, with scores from {self.score_floor:.3g}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Profile.from_json, (self.to_json(),)
