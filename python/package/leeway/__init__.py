"""How far to trust each detection, and robot plans that still work when the estimate is off.

    fit = leeway.calibrate("val.json", "results.json", keep=0.95)
    gate = fit.profile.gate()
    judged = gate(boxes, scores, class_ids)  # or gate(result), from Ultralytics, supervision or torchvision
    kept = boxes[judged.keep]

Boxes are [left, top, right, bottom] in pixels. Space is in metres and radians, with z up.
"""

from ._native import VERSION as __version__
from .calibration import Fit, calibrate, evaluate, filter
from .errors import DriftWarning, LeewayError, LeewayWarning, OptionError
from .gate import Drift, Gate, Judged
from .planning import fuse, plan
from .profile import Profile
from .report import Report

__all__ = [
    "Drift",
    "DriftWarning",
    "Fit",
    "Gate",
    "Judged",
    "LeewayError",
    "LeewayWarning",
    "OptionError",
    "Profile",
    "Report",
    "__version__",
    "calibrate",
    "evaluate",
    "filter",
    "fuse",
    "plan",
]
