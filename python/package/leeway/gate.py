"""The gate for a detector's own loop."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, frames
from .errors import DRIFT_CODES, warn
from .frames import BoxFormat
from .options import GateOptions, arguments


@dataclass(frozen=True, eq=False)
class Judged:
    """One image's verdicts, in the order of its boxes. A box of a class that the labels lacked has NaN for numbers."""

    keep: NDArray[np.bool_]
    """[N]: whether the gate keeps the box. `result[judged.keep]` selects those."""
    risk: NDArray[np.float32]
    """[N]: the chance that it is false."""
    sigma: NDArray[np.float32]
    """[N, 4]: the deviation of its left, top, right and bottom edge, in pixels."""
    margin: NDArray[np.float32]
    """[N, 4]: each edge of a correct box is within so many pixels of the true one, nine times in ten."""
    drifted: bool
    """Whether the gate's running check shows drift as of this frame."""

    @property
    def unjudged(self) -> NDArray[np.bool_]:
        """[N]: whether the labels lacked the box's class."""
        return np.isnan(self.risk)

    def __len__(self) -> int:
        return len(self.keep)


@dataclass(frozen=True)
class Drift:
    """How the recent frames differ from the labelled images."""

    message: str
    codes: tuple[str, ...]
    """"drift" for the risks, and "score_cut_suspected" where no box scores as low as the calibration's did."""
    gap: float
    """How much greater a share of the boxes lies above a quartile of risk. It is 0 if only the scores show drift."""


class Gate:
    """Judges one image's boxes at each call, and keeps a running check for drift. `Profile.gate` makes one.

    A verdict depends on its own image alone. Threads may share a gate, and it pickles with its check.
    """

    def __init__(self, profile: _native.Profile, options: GateOptions) -> None:
        self._profile = profile
        self._options = options
        self._class_names = frames.names_by_id(options.get("class_names"))
        self._native = _native.Gate(profile, arguments("gate", GateOptions, {**options, "class_names": None}))
        description, self._first_warnings = self._native.describe()
        self._description: dict[str, Any] = json.loads(description)
        self._warned: set[str] = set()

    def __call__(
        self,
        boxes: Any,
        scores: Any = None,
        class_ids: Any = None,
        *,
        box_format: BoxFormat = "xyxy",
        normalised_to: tuple[float, float] | None = None,
    ) -> Judged:
        """Judges all the boxes of one image together, since a box's risk depends on its neighbours.

        Give arrays or tensors of [N, 4], [N] and [N], or only supervision's `Detections`, Ultralytics' `Results`,
        torchvision's dict or an array of [N, 6]. `class_ids` are numbered as in the fitted results, or are names;
        one alone serves all the boxes.
        `normalised_to` is the image's width and height, if the boxes are in shares of those.
        """
        if box_format == "xyxy" and normalised_to is None and frames.are_native(boxes, scores, class_ids):
            names = self._class_names
        else:
            boxes, scores, class_ids, names = frames.as_native(boxes, scores, class_ids, box_format, normalised_to)
            names.update(self._class_names)
        keep, risk, sigma, margin, told = self._native.judge(boxes, scores, class_ids, names)
        codes = {code for code, _ in told}
        if codes != self._warned:
            new = {code: text for code, text in told if code not in self._warned}
            if "unjudged_boxes" in new:
                unjudged = np.unique(class_ids[np.isnan(risk)]).tolist()
                new["unjudged_boxes"] += f" In this frame: {[names.get(id, id) for id in unjudged]}."
            # Each warning comes once, but drift that has ended may come again.
            self._warned = self._warned - DRIFT_CODES | codes
            warn(new.items())
        return Judged(keep, risk, sigma, margin, not codes.isdisjoint(DRIFT_CODES))

    @property
    def drift(self) -> Drift | None:
        """`None` while the frames look like the labelled images. It clears when they do again."""
        _, gap, told = self._native.drift()
        return Drift(" ".join(text for _, text in told), tuple(code for code, _ in told), gap) if told else None

    @property
    def scenes(self) -> int:
        """How many frames the check for drift has counted. Those that show the same scene again don't count."""
        return self._native.drift()[0]

    @property
    def threshold(self) -> float:
        """A box is kept when its risk is at most this, unless its class has its own in `per_class`."""
        return float(np.float32(self._description["threshold"]))

    @property
    def per_class(self) -> dict[str, float]:
        return {name: float(np.float32(own)) for name, own in self._description.get("per_class", {}).items()}

    @property
    def held_out(self) -> dict[str, float | None]:
        """What it does to the labelled images: "correct_kept", "false_removed", "precision", "recall" and so on."""
        return dict(self._description["held_out"])

    def reset(self) -> None:
        """Forgets the frames so far, as for a new camera."""
        self._native.set_history(None)
        self._warned = set()

    def __repr__(self) -> str:
        ((kind, value),) = self._description["budget"].items()
        return f"<leeway.Gate {kind}={value}: keeps a risk of at most {self.threshold:.3f}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._profile.text, self._options, self._native.history(), self._warned)


def _restore(profile: str, options: GateOptions, history: str, warned: set[str]) -> Gate:
    gate = Gate(_native.Profile(profile), options)
    gate._native.set_history(history)
    gate._warned = warned
    return gate
