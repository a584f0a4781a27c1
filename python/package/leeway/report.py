"""An evaluation's figures, and its page."""

import json
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

from . import _native
from .documents import Path


class Report(Mapping[str, Any]):
    """The figures, by the keys of the command's JSON. It prints as its summary, and a notebook shows its page."""

    def __init__(self, figures: str, html: str) -> None:
        self._figures: dict[str, Any] = json.loads(figures)
        self.html = html
        """A page that needs no other file and runs no script."""

    @property
    def summary(self) -> list[str]:
        """The main findings."""
        return list(self["summary"])

    @property
    def notes(self) -> list[str]:
        """What was assumed or set aside while the inputs were read."""
        return list(self["notes"])

    def save(self, path: Path) -> None:
        """Writes the page. It replaces an earlier report, and refuses to replace any other file."""
        _native.save_report(path, self.html)

    def __getitem__(self, key: str) -> Any:
        return self._figures[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    def _repr_html_(self) -> str:
        """In a frame, so that its styles and the notebook's stay apart."""
        style = "width: 100%; height: 720px; border: 0; resize: vertical"
        return f'<iframe title="Leeway report" sandbox style="{style}" srcdoc="{escape(self.html)}"></iframe>'
