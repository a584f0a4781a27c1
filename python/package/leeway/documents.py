"""JSON documents, given as values or by their paths."""

import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from . import _native

Path: TypeAlias = str | os.PathLike[str]
Document: TypeAlias = Path | Mapping[str, Any]


def plain(value: Any) -> Any:
    """What JSON holds for an array, a tensor, one of their numbers, or a mapping that is no dict."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} has no form in JSON")


def as_json(document: Document) -> str:
    if isinstance(document, str | os.PathLike):
        return _native.read_text(document)
    return json.dumps(document, default=plain)
