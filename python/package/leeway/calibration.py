"""Fitting a profile, measuring one, and applying one to saved results."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from .datasets import Labels, Results, labels_file, results_files
from .documents import Path
from .errors import warn
from .options import CalibrateOptions, EvaluateOptions, FilterOptions, arguments
from .profile import Profile
from .report import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Fit:
    profile: Profile
    report: Report
    """Each box is judged there by a fit that didn't see its image."""

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def calibrate(labels: Labels, results: Results, **options: Unpack[CalibrateOptions]) -> Fit:
    """Fits a profile on a detector's results for labelled images that it wasn't trained on.

    `labels` is a path in any format that the command reads, COCO's dict, or a dict of each image's objects.
    `results` is a path or a list of shards, COCO's rows, Ultralytics' results, or a dict of what a gate takes.
    Such dicts are by the images' ids or file names.
    """
    given = arguments("calibrate", CalibrateOptions, options)
    with labels_file(labels) as labels_path, results_files(results) as results_paths:
        profile, reported = _native.calibrate(labels_path, results_paths, given)
    return Fit(Profile(profile), _report(reported))


def evaluate(labels: Labels, results: Results, profile: Profile | Path, **options: Unpack[EvaluateOptions]) -> Report:
    """Measures a profile on other labelled images. The inputs are as for `calibrate`."""
    given = arguments("evaluate", EvaluateOptions, options)
    native = _loaded(profile)
    with labels_file(labels) as labels_path, results_files(results) as results_paths:
        return _report(_native.evaluate(labels_path, results_paths, native, given))


def filter(results: Results, profile: Profile | Path, **options: Unpack[FilterOptions]) -> Any:
    """The results' rows, each with "risk", "keep", "sigma" and "interval", as the command prints them."""
    given = arguments("filter", FilterOptions, options)
    native = _loaded(profile)
    with results_files(results) as paths:
        if len(paths) > 1:
            raise TypeError("filter() takes one file of results at a time")
        rows, told = _native.filter(paths[0], native, given)
    warn(told)
    return json.loads(rows)


def _loaded(profile: Profile | Path) -> _native.Profile:
    return (profile if isinstance(profile, Profile) else Profile.load(profile))._native


def _report(reported: tuple[str, str]) -> Report:
    report = Report(*reported)
    warn(zip(report["note_codes"], report.notes, strict=True), depth=2)
    return report
