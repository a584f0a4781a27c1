"""Exceptions and warnings. An unreadable file raises `OSError`, and an argument of the wrong kind `TypeError`."""

import warnings
from collections.abc import Iterable

DRIFT_CODES = frozenset({"drift", "score_cut_suspected"})


class _Coded(Exception):
    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code
        """Its kind in snake case, which stays the same in later releases. The message may be reworded."""


class LeewayError(_Coded, ValueError):
    """An input that can't be used, or a budget that the labelled images can't back."""


class OptionError(LeewayError):
    """An option's value is wrong, whatever the inputs."""


class LeewayWarning(_Coded, UserWarning):
    """Something was assumed or set aside, or the guarantee is weaker than was asked."""


class DriftWarning(LeewayWarning):
    """The boxes no longer look like the calibration's, so the guarantee has lapsed."""


def warn(told: Iterable[tuple[str, str]], depth: int = 1) -> None:
    """Issues each code and sentence. The caller is `depth` calls below the user's line."""
    for code, text in told:
        category = DriftWarning if code in DRIFT_CODES else LeewayWarning
        warnings.warn(category(text, code), stacklevel=depth + 2)
