"""DINOv2-small's features as the engine computes them, kept on disk in 8 bits."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AttentionInterface, Dinov2Model

PATCH = 14
LONG_SIDE_CELLS = 46
TAPS = (6, 9, 12)
WIDTH = 384 * len(TAPS)
MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)
CACHE = Path(os.environ.get("LEEWAY_FEATURES", "target/features"))


@dataclass
class Features:
    """One picture's class token, `[WIDTH]`, and its cells as `levels * step`, `[rows, columns, WIDTH]`."""

    token: torch.Tensor
    levels: torch.Tensor
    step: torch.Tensor

    def cells(self, dtype: torch.dtype = torch.float32) -> torch.Tensor:
        return self.levels.to(dtype) * self.step.to(dtype)


def attention(
    _: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, *_rest: Any, scaling: float, **_options: Any
) -> tuple[torch.Tensor, None]:
    """In blocks that fit the cache. On a CPU in bfloat16 this is three times as fast as PyTorch's fused kernel."""
    heads = []
    for queries, keys, values in zip(query[0] * scaling, key[0].contiguous(), value[0].contiguous(), strict=True):
        heads.append(torch.cat([(block @ keys.T).softmax(-1) @ values for block in queries.split(256)]))
    return torch.stack(heads, dim=1)[None], None


@cache
def model() -> Any:
    AttentionInterface.register("blocked", attention)
    return Dinov2Model.from_pretrained("facebook/dinov2-small", attn_implementation="blocked").eval()


def grid(size: tuple[int, int], long_side_cells: int = LONG_SIDE_CELLS) -> tuple[int, int]:
    """The columns and rows of cells that a picture of this size is stretched to fill."""
    columns, rows = (max(1, int(side / max(size) * long_side_cells + 0.5)) for side in size)
    return columns, rows


def compute(picture: Image.Image, long_side_cells: int = LONG_SIDE_CELLS) -> Features:
    columns, rows = grid(picture.size, long_side_cells)
    resized = picture.convert("RGB").resize((columns * PATCH, rows * PATCH), Image.Resampling.BILINEAR)
    pixels = (torch.from_numpy(np.array(resized)) / 255 - torch.tensor(MEAN)) / torch.tensor(DEVIATION)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        layers = model()(pixels.permute(2, 0, 1)[None], output_hidden_states=True).hidden_states
        tokens = torch.cat([model().layernorm(layers[tap][0].float()) for tap in TAPS], dim=1)
    cells = tokens[1:].reshape(rows, columns, WIDTH)
    step = cells.abs().amax(dim=(0, 1)) / 127
    return Features(tokens[0].clone(), (cells / step).round().to(torch.int8), step)


def remembered(key: str, picture: Callable[[], Image.Image], long_side_cells: int = LONG_SIDE_CELLS) -> Features:
    """`key` names everything that the picture depends on."""
    path = CACHE / f"{hashlib.sha256(f'{key} {long_side_cells}'.encode()).hexdigest()[:24]}.pt"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        torch.save(vars(compute(picture(), long_side_cells)), partial)
        partial.replace(path)
    return Features(**torch.load(path, mmap=True))


def of_file(path: Path) -> Features:
    """The whole picture, as `leeway scene` sees it."""
    return remembered(f"{path.parent.name}/{path.name}", lambda: Image.open(path))
