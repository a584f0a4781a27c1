"""Labels and results in memory, as the files that the command would be given. One set of readers then serves both."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from . import frames
from .documents import Path, plain
from .errors import LeewayError

Labels: TypeAlias = Path | Mapping[Any, Any]
Results: TypeAlias = Path | Mapping[Any, Any] | Iterable[Any]


@contextmanager
def labels_file(labels: Labels) -> Iterator[str]:
    if isinstance(labels, str | os.PathLike):
        yield os.fspath(labels)
        return
    if not isinstance(labels, Mapping):
        raise TypeError(f"`labels` is a path, COCO's dict or a dict of boxes by image, not a {type(labels).__name__}")
    with _written("labels", labels if _is_document(labels) else _coco_labels(labels)) as path:
        yield path


@contextmanager
def results_files(results: Results) -> Iterator[list[str]]:
    if isinstance(results, str | os.PathLike):
        yield [os.fspath(results)]
        return
    if isinstance(results, Mapping):
        document: Any = results if _is_document(results) else _coco_rows(results.items())
    else:
        # A stream of Ultralytics' results is read as it comes, since each holds its picture.
        rest = iter(results)
        first = next(rest, None)
        items = chain([] if first is None else [first], rest)
        if isinstance(first, str | os.PathLike):
            yield [os.fspath(path) for path in items]
            return
        are_rows = isinstance(first, Mapping) and "boxes" not in first
        document = list(items) if are_rows else _coco_rows((_path_of(found), found) for found in items)
    with _written("results", document) as path:
        yield [path]


@contextmanager
def _written(argument: str, document: Any) -> Iterator[str]:
    """An error names the argument, and not its passing file."""
    with TemporaryDirectory(prefix="leeway-") as folder:
        path = os.path.join(folder, f"{argument}.json")
        with open(path, "w", encoding="utf-8") as file:
            file.write(json.dumps(document, default=plain))
        try:
            yield path
        except LeewayError as error:
            error.args = (str(error).replace(path, f"`{argument}`"),)
            raise


def _is_document(mapping: Mapping[Any, Any]) -> bool:
    return "annotations" in mapping or "images" in mapping


def _path_of(found: Any) -> str:
    if not hasattr(found, "path"):
        raise TypeError(f"a {type(found).__name__} doesn't name its image; give `results` as a dict by id or file name")
    return str(found.path)


def _file_name(image: Any) -> str | None:
    return os.fspath(image) if isinstance(image, str | os.PathLike) else None


def _annotations(frame: frames.Frame) -> list[dict[str, Any]]:
    boxes = ([left, top, right - left, bottom - top] for left, top, right, bottom in frame.boxes.tolist())
    # A class that was given only by its name has no id of its own.
    ids = (frame.class_names.get(id, id) if id < 0 else id for id in frame.class_ids.tolist())
    return [{"category_id": id, "bbox": box} for id, box in zip(ids, boxes, strict=True)]


def _coco_rows(found_by_image: Iterable[tuple[Any, Any]]) -> list[dict[str, Any]]:
    rows = []
    for image, found in found_by_image:
        frame = frames.read(found)
        if frame.scores is None and len(frame.boxes) > 0:
            raise LeewayError(f"`results`: the boxes of image {image} have no scores", "no_scores")
        key = {"image_id": image} if _file_name(image) is None else {"file_name": _file_name(image)}
        for row, score in zip(_annotations(frame), [] if frame.scores is None else frame.scores.tolist(), strict=True):
            name = frame.class_names.get(row["category_id"])
            rows.append({**key, **row, "score": score} | ({} if name is None else {"category_name": name}))
    return rows


def _coco_labels(objects_by_image: Mapping[Any, Any]) -> dict[str, Any]:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    names: dict[int | str, str] = {}
    for image, objects in objects_by_image.items():
        file_name = _file_name(image)
        images.append({"id": image} if file_name is None else {"id": file_name, "file_name": file_name})
        frame = frames.read(objects)
        crowds = objects.get("iscrowd") if isinstance(objects, Mapping) else None
        for place, row in enumerate(_annotations(frame)):
            id = row["category_id"]
            names[id] = frame.class_names.get(id, str(id))
            annotations.append(
                {**row, "image_id": images[-1]["id"], "iscrowd": 0 if crowds is None else int(crowds[place])}
            )
    categories = [{"id": id, "name": name} for id, name in names.items()]
    return {"images": images, "annotations": annotations, "categories": categories}
