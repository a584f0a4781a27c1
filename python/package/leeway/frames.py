"""One image's boxes as arrays, from any framework's result. Each is known by its attributes, and none is imported."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import LeewayError, OptionError

Floats = NDArray[np.floating[Any]]
BoxFormat = Literal["xyxy", "xywh", "cxcywh"]
_NATIVE_TYPES = (np.dtype(np.float32), np.dtype(np.float32), np.dtype(np.int64))


class Frame(NamedTuple):
    boxes: Floats
    """[N, 4]."""
    scores: Floats | None
    """[N]; `None` for labels."""
    class_ids: NDArray[np.int64]
    """[N]."""
    class_names: dict[int, str]
    """For the ids that have one."""


def are_native(boxes: Any, scores: Any, class_ids: Any) -> bool:
    """Whether the native gate takes them as they are. Beside a small detector, even a needless conversion shows."""
    return (
        type(boxes) is type(scores) is type(class_ids) is np.ndarray
        and (boxes.dtype, scores.dtype, class_ids.dtype) == _NATIVE_TYPES
        and (boxes.strides, scores.strides, class_ids.strides) == ((16, 4), (4,), (8,))
        and boxes.shape == (len(scores), 4) == (len(class_ids), 4)
    )


def as_native(
    boxes: Any, scores: Any, class_ids: Any, box_format: BoxFormat, normalised_to: tuple[float, float] | None
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.int64], dict[int, str]]:
    """From the arguments of a gate's call to corners in pixels, scores, class ids and their names."""
    frame = read(boxes) if scores is None and class_ids is None else from_arrays(boxes, scores, class_ids)
    if (box_format != "xyxy" or normalised_to is not None) and _has_corners(boxes):
        raise OptionError("`box_format` and `normalised_to` are for arrays, and not for results", "bad_option")
    if frame.scores is None and len(frame.boxes) > 0:
        raise LeewayError("the boxes have no scores", "no_scores")
    return (
        np.ascontiguousarray(_to_corners(frame.boxes, box_format, normalised_to), np.float32),
        np.ascontiguousarray([] if frame.scores is None else frame.scores, np.float32),
        frame.class_ids,
        frame.class_names,
    )


def read(found: Any) -> Frame:
    """From a framework's result for one image, an array of [N, 6], or a tuple of `from_arrays`' arguments."""
    if isinstance(found, Mapping):
        return _from_dict(found)
    if hasattr(found, "boxes"):  # Ultralytics' Results.
        if found.boxes is None:
            raise LeewayError("the result has no `boxes`; oriented boxes and classifiers aren't gated", "no_boxes")
        return read(found.boxes)._replace(class_names=names_by_id(getattr(found, "names", None)))
    if hasattr(found, "conf") and hasattr(found, "cls"):  # Ultralytics' Boxes.
        return from_arrays(found.xyxy, found.conf, found.cls)
    if hasattr(found, "xyxy") and hasattr(found, "class_id"):  # supervision's Detections.
        frame = from_arrays(found.xyxy, found.confidence, found.class_id)
        names = getattr(found, "data", {}).get("class_name", ())
        return frame._replace(class_names=dict(zip(frame.class_ids.tolist(), map(str, names), strict=False)))
    if isinstance(found, tuple) and len(found) in (2, 3):
        return from_arrays(found[0], found[1] if len(found) == 3 else None, found[-1])
    if isinstance(found, list) and found and (isinstance(found[0], Mapping) or hasattr(found[0], "boxes")):
        if len(found) > 1:
            raise TypeError(f"this is a list of {len(found)} images' results; give them one at a time")
        return read(found[0])
    return _from_rows(found)


def from_arrays(boxes: Any, scores: Any, class_ids: Any) -> Frame:
    corners = _floats(boxes, "boxes")
    if corners.size == 0:
        corners = corners.reshape(0, 4)
    elif corners.ndim == 3 and len(corners) == 1:  # A batch of one, as a network gives it.
        corners = corners[0]
    if corners.ndim != 2 or corners.shape[1] != 4:
        raise LeewayError(f"`boxes` has the shape {corners.shape}, and one image's are [N, 4]", "bad_shape")
    count = len(corners)
    if class_ids is None and count > 0:
        raise LeewayError("the boxes have no class ids; if all are of one class, give its id or name", "no_class_ids")
    given = _array([] if class_ids is None else class_ids)
    ids, names = _class_ids(_column(np.repeat(given, count) if given.ndim == 0 else given, "class_ids", count))
    return Frame(corners, None if scores is None else _column(_floats(scores, "scores"), "scores", count), ids, names)


def _has_corners(found: Any) -> bool:
    """Whether it is one of Ultralytics' or supervision's, whose boxes are read as corners in pixels."""
    first = found[0] if isinstance(found, list) and found else found
    return hasattr(first, "boxes") or hasattr(first, "xyxy")


def names_by_id(names: Mapping[int, str] | Sequence[str] | None) -> dict[int, str]:
    if names is None:
        return {}
    return {int(id): str(name) for id, name in (names.items() if isinstance(names, Mapping) else enumerate(names))}


def _to_corners(boxes: Floats, box_format: BoxFormat, normalised_to: tuple[float, float] | None) -> Floats:
    if normalised_to is not None:
        width, height = normalised_to
        boxes = boxes * (width, height, width, height)
    if box_format == "xyxy":
        return boxes
    boxes = boxes.astype(np.float64)
    if box_format not in ("xywh", "cxcywh"):
        raise OptionError(f'`box_format` is "xyxy", "xywh" or "cxcywh", and not {box_format!r}', "bad_option")
    top_left = boxes[:, :2] if box_format == "xywh" else boxes[:, :2] - boxes[:, 2:] / 2
    return np.hstack([top_left, top_left + boxes[:, 2:]])


def _from_dict(found: Mapping[str, Any]) -> Frame:
    """torchvision's, which transformers' `post_process_object_detection` gives too."""
    if "boxes" not in found or "labels" not in found:
        raise TypeError(f'a dict of boxes has "boxes", "scores" and "labels", and this one has {list(found)}')
    return from_arrays(found["boxes"], found.get("scores"), found["labels"])


def _from_rows(found: Any) -> Frame:
    rows = _array(found)
    if rows.size == 0:
        return from_arrays([], [], [])
    if rows.ndim == 3 and len(rows) == 1:
        rows = rows[0]
    if rows.ndim != 2 or rows.shape[1] != 6:
        what = f"an array of {rows.shape}" if rows.ndim > 0 else f"a {type(found).__name__}"
        raise TypeError(
            f"{what} is not one image's boxes; give boxes, scores and class ids, an array of [N, 6] with those columns,"
            " supervision's Detections, Ultralytics' Results or torchvision's dict"
        )
    return from_arrays(rows[:, :4], rows[:, 4], rows[:, 5])


def _array(value: Any) -> NDArray[Any]:
    if type(value) is np.ndarray:
        return value
    if hasattr(value, "detach"):  # PyTorch, on any device and with any gradient.
        value = value.detach().cpu()
        value = (value.float() if "bfloat16" in str(value.dtype) else value).numpy()
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):  # CuPy.
        value = value.get()
    return np.asarray(value)


def _floats(value: Any, name: str) -> Floats:
    try:
        array = _array(value)
        if array.dtype == np.float32:
            return array
        # Arrow's nested lists, as Ray Data and pandas give them, are arrays of arrays.
        return np.asarray(array.tolist() if array.dtype == object else array, np.float64)
    except (TypeError, ValueError) as why:
        raise TypeError(f"`{name}` is no array of numbers: {why}") from None


def _column(array: NDArray[Any], name: str, count: int) -> NDArray[Any]:
    if array.shape == (count,):
        return array
    if array.shape not in ((count, 1), (1, count)):
        raise LeewayError(f"`{name}` has the shape {array.shape}, and there are {count} boxes", "unequal_array_lengths")
    return array.reshape(count)


def _class_ids(given: NDArray[Any]) -> tuple[NDArray[np.int64], dict[int, str]]:
    """The ids, and their names if that is what was given."""
    if given.dtype.kind in "OT":  # Objects, or strings of any length.
        given = np.asarray(given.tolist())
    if given.dtype.kind == "S":
        given = np.char.decode(given, "utf-8")
    if given.dtype.kind == "U":
        names, places = np.unique(given, return_inverse=True)
        # Negative, so that a name which the profile lacks can't pass for one of its ids.
        return -1 - places.astype(np.int64), {-1 - place: name for place, name in enumerate(names.tolist())}
    if given.dtype.kind not in "iu" and not (
        given.dtype.kind == "f" and (np.isfinite(given) & (given == np.rint(given))).all()
    ):
        raise LeewayError(
            "`class_ids` are whole numbers or names; the order is boxes, scores, class_ids", "bad_class_id"
        )
    return np.ascontiguousarray(given, np.int64), {}
