"""Plans for a robot to open a drawer or a door."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from .documents import Document, as_json
from .options import PlanOptions, arguments

if TYPE_CHECKING:
    from typing_extensions import Unpack


def plan(
    scene: Document, *, from_: Document | None = None, robot: Document | None = None, **options: Unpack[PlanOptions]
) -> dict[str, Any]:
    """Where to park, the motion and its odds, as `leeway plan` answers. Each document is a dict or a path.

    `from_` is an earlier answer, whose scene is combined with this one. `robot` is one that `leeway robot` prepared,
    in place of the Panda.
    """
    given = arguments("plan", PlanOptions, options)
    earlier, prepared = (None if document is None else as_json(document) for document in (from_, robot))
    answer: dict[str, Any] = json.loads(_native.plan(as_json(scene), earlier, prepared, given))
    return answer


def fuse(scenes: Iterable[Document]) -> dict[str, Any]:
    """Combines scenes that are in one frame, oldest first, as `leeway fuse` does."""
    scene: dict[str, Any] = json.loads(_native.fuse(f"[{','.join(map(as_json, scenes))}]"))
    return scene
