"""The keyword arguments, which are the command's flags with underscores. `None` is an option's default."""

import json
import os
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

from .documents import Path, plain
from .errors import OptionError


class BudgetOptions(TypedDict, total=False):
    """Give one of the first six at most. With none, the budget is the profile's, or for a new one `miss_cost=1`."""

    keep: float | None
    """Keep at least this share of the detector's correct boxes."""
    remove: float | None
    """Remove at least this share of its false boxes."""
    precision: float | None
    """At least this share of what is kept is correct."""
    recall: float | None
    """At least this share of the labelled objects has a kept, correct box."""
    image_recall: float | None
    """At least this share of the images that hold an object has a kept box."""
    miss_cost: float | None
    """Least total cost, where a missed object costs this many false boxes."""
    iou: float | tuple[float, float] | str | None
    """The IoU at which a box is correct, or a range such as `(0.5, 0.75)`."""
    per_class: bool
    """Meet the budget in each class, not pooled."""


class GateOptions(BudgetOptions, total=False):
    keep_unjudged: bool
    """Count boxes of classes that the labels lack as kept. The budget says nothing of them."""
    score_cut: float | None
    """The detector's score cut, if it is higher than the calibration's. The threshold is then set anew."""
    class_names: Mapping[int, str] | Sequence[str] | None
    """The detector's name for each id. Classes then go by name, however the fitted results were numbered."""


class FilterOptions(BudgetOptions, total=False):
    keep_unjudged: bool
    kept_only: bool
    """Give only the rows that the gate keeps."""
    images: Path | None
    """The images' folder, where boxes are in shares of their sizes."""
    threads: int | None


class EvaluateOptions(BudgetOptions, total=False):
    images: Path | None
    """The images' folder, for their sizes and the report's crops."""
    class_map: Mapping[str, str | int] | str | None
    """The labels' class names with the detector's, where they differ."""
    category_ids: Literal["labels", "from-0", "from-1", "less-1", "coco80", "coco91"] | None
    """What the results' class ids count."""
    group_by: str | None
    """What marks the frames of one video: "folder", "prefix", "none", or a field of COCO's images."""
    missing_labels: Literal["background", "skip"] | None
    """What an image with no label file is."""
    missing_results: Literal["missed", "skip"] | None
    """What a labelled image with no result is."""
    matching: Literal["coco", "paper"] | None
    current_threshold: float | None
    """The score threshold in use today, which the report compares the gate with."""
    verdicts: bool
    """Add every box's verdict and every missed object, as `report["verdicts"]`."""
    threads: int | None
    """All cores by default. The number changes no result."""


class CalibrateOptions(EvaluateOptions, total=False):
    gate: Literal["score", "sum", "optimised", "learned"] | None
    """What the risk is calibrated from. By default the score, unless cross-validation shows another to be better."""
    scaling: Literal["none", "temperature", "temperature-per-class", "isotonic", "isotonic-per-class"] | None
    no_size_normalisation: bool
    class_weights: bool
    seed: int


class PlanOptions(TypedDict, total=False):
    part: int | None
    """Which of the scene's parts, from 0."""
    method: Literal["robust", "uap", "mpao"] | None
    lambda_: float | None
    """Scales the deviation that `uap` samples."""
    kind: Literal["drawer", "left_hinged", "right_hinged", "bottom_hinged", "top_hinged"] | None
    """Replaces the part's kind."""
    opening: float | None
    """Opens only this share of the part's travel or swing."""
    min_success: float
    """The least lower bound on `opens` for `go`."""
    parking_sigma: float
    parking_yaw_sigma: float
    strategies: bool
    """Also list every strategy that was ranked."""
    trajectory: bool
    """Also give the best plan as a timed trajectory."""
    start: ArrayLike | None
    """The arm's posture now."""
    release: bool
    """The trajectory goes on to let go and back away."""
    parked: ArrayLike | None
    """With `from_`, where the base really stands: x, y, z and yaw."""
    seed: int
    threads: int | None


# Their values are spelled with hyphens by the flags, and with underscores in JSON.
_CHOICES = frozenset({"category_ids", "kind", "scaling"})


def arguments(function: str, known: type, options: Mapping[str, object]) -> dict[str, str]:
    """Each option's JSON by its flag's name, as the native module takes them."""
    for name in options:
        if name not in known.__annotations__:
            near = get_close_matches(name, known.__annotations__, n=1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{hint}")
    given = {name: value for name, value in options.items() if value is not None}
    return {name.rstrip("_").replace("_", "-"): _json(name, value) for name, value in given.items()}


def _json(name: str, value: Any) -> str:
    try:
        return json.dumps(_as_flag(name, value), default=plain, allow_nan=False)
    except (TypeError, ValueError) as why:
        raise OptionError(f"`{name}` can't be {value!r}", "bad_option") from why


def _as_flag(name: str, value: Any) -> Any:
    if name == "iou":
        return ":".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    if name == "class_map" and isinstance(value, Mapping):
        return json.dumps({str(label): str(own) for label, own in value.items()})
    if name in _CHOICES and isinstance(value, str):
        return value.replace("-", "_")
    return os.fspath(value) if isinstance(value, os.PathLike) else value
