"""Crops as the engine cuts them, but moved and spoilt at random, and what the network should say of each."""

import cv2
import numpy as np
import torch

from .marks import BAR, CENTRE, COLUMNS, HALF, KNOB, RADIUS, SHAPE, TRUST, UNSURE, Example, Floats, Picture
from .network import SIDE, STRIDE

# These three are those of `engine/src/model/handles/window.rs`.
BOX_FACTOR = 1.5
MARGIN = 0.055
MAX_ASPECT = 3.0
MAX_HANDLES = 8
END_CHANCE = 0.15
# A handle's heat is a Gaussian. Its deviation is this share of the handle's half-size, and at least so many pixels.
HEAT_SHARE = 0.3
MIN_HEAT_PX = 1.4


def window(size: Floats, long_side: float) -> Floats:
    sides = BOX_FACTOR * size + MARGIN * long_side
    return np.asarray(np.maximum(sides, sides.max() / MAX_ASPECT), np.float32)


def spoilt(crop: Picture, random: np.random.Generator) -> Picture:
    """As a poor camera would have taken it: dark or bright, blurred, noisy and compressed."""
    side = int(random.uniform(34, 72))
    small = cv2.resize(crop, (side, side), interpolation=cv2.INTER_LINEAR)
    small = cv2.GaussianBlur(small, (3, 3), random.uniform(0.3, 0.8))
    noise = np.empty(small.shape, np.int16)
    cv2.randn(noise, (0, 0, 0), (random.uniform(0, 4),) * 3)
    small = cv2.addWeighted(small, np.exp(random.uniform(-1.1, 0.3)), noise, 1, 0, dtype=cv2.CV_8U)
    _, stored = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(random.uniform(55, 95))])
    return np.asarray(cv2.resize(cv2.imdecode(stored, cv2.IMREAD_COLOR), (SIDE, SIDE)), np.uint8)


def candidate(example: Example, random: np.random.Generator) -> Floats:
    """The example's box or, as the detector often gives for a bar, a small one at one end."""
    own = example.handles[np.abs(example.handles[:, CENTRE] - example.box[:2]).sum(axis=1).argmin()]
    if own[SHAPE] != BAR or np.abs(own[CENTRE] - example.box[:2]).max() > 1 or random.random() > END_CHANCE:
        return example.box
    end = own[CENTRE] + own[HALF] * random.uniform(0.5, 1) * random.choice([-1, 1])
    return np.append(end, np.maximum(example.box[2:] / 2, example.box[2:].min()))


def cut(example: Example, spoil_chance: float, random: np.random.Generator) -> tuple[Picture, Floats]:
    """One crop, and `MAX_HANDLES` rows in its pixels. Spare rows lie far outside it."""
    zoom = np.exp(random.normal(0, 0.25) + random.normal(0, 0.14, 2))
    box = candidate(example, random)
    sides = window(box[2:], example.long_side) * zoom
    middle = box[:2] + sides * random.normal(0, 0.11, 2)
    turn, shear = random.normal(0, 0.05), random.normal(0, 0.1)
    flips = [random.choice([-1, 1]), -1 if random.random() < 0.15 else 1]
    linear = np.diag(SIDE / sides * flips) @ np.array([[1, -turn], [turn + shear, 1]])
    shift = SIDE / 2 - linear @ middle
    # OpenCV puts the middle of the first pixel at 0. Warping to a larger size first keeps thin bars.
    factor = int(np.clip(np.ceil(sides.max() / SIDE - 0.3), 1, 4))
    matrix = np.column_stack([linear * factor, (shift + linear.sum(axis=1) / 2) * factor - 0.5])
    left, top, right, bottom = np.concatenate([middle - sides / 2, middle + sides / 2]).clip(0).astype(int)
    padding = cv2.mean(example.picture[top:bottom:3, left:right:3])
    crop = cv2.warpAffine(example.picture, matrix, (SIDE * factor,) * 2, borderValue=padding)
    crop = cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    moved = example.handles.copy()
    moved[:, CENTRE] = moved[:, CENTRE] @ linear.T + shift
    moved[:, HALF] = moved[:, HALF] @ linear.T
    moved[:, RADIUS] *= SIDE / np.sqrt(sides.prod())
    nearest = moved[np.argsort(np.abs(moved[:, CENTRE] - SIDE / 2).max(axis=1))[:MAX_HANDLES]]
    handles = np.full((MAX_HANDLES, COLUMNS), 0, np.float32)
    handles[:, CENTRE] = -10 * SIDE
    handles[: len(nearest)] = nearest
    return spoilt(crop, random) if random.random() < spoil_chance else crop, handles


def recoloured(crops: torch.Tensor) -> torch.Tensor:
    """`[batch, 3, SIDE, SIDE]`, from 0 to 1, with other gammas, saturations and tints."""
    count = len(crops)
    grey = crops.mean(1, keepdim=True)
    crops = grey + (crops - grey) * torch.empty(count, 1, 1, 1).uniform_(0.3, 1.3)
    return (crops * (0.1 * torch.randn(count, 3, 1, 1)).exp()).clamp(0, 1)


def loss(outputs: torch.Tensor, handles: torch.Tensor) -> torch.Tensor:
    """The quality focal loss of the heat (Li et al., 2020), and the other outputs' errors where it is high."""
    cells = (torch.arange(SIDE // STRIDE) + 0.5) * STRIDE
    dx = handles[:, :, 0, None, None] - cells
    dy = handles[:, :, 1, None, None] - cells[:, None]
    length = handles[..., HALF].norm(dim=-1).clamp(min=1e-3)
    angle = torch.atan2(handles[..., 3], handles[..., 2])
    across = (HEAT_SHARE * handles[..., RADIUS]).clamp(min=MIN_HEAT_PX)
    along = torch.hypot(HEAT_SHARE * length, across)
    cos, sin, across, along = (value[..., None, None] for value in (angle.cos(), angle.sin(), across, along))
    squares = ((dx * cos + dy * sin) / along) ** 2 + ((dy * cos - dx * sin) / across) ** 2
    square, owner = squares.flatten(2).min(dim=1)
    own = handles.gather(1, owner[..., None].expand(-1, -1, COLUMNS))
    shape = own[..., SHAPE]
    is_unsure = shape == UNSURE
    heat = (-square.clamp(max=40) / 2).exp() * ~is_unsure
    logit, *offset, is_bar, log_half, cos_twice, sin_twice = outputs.flatten(2).unbind(1)
    entropy = torch.nn.functional.binary_cross_entropy_with_logits
    focal = entropy(logit, heat, reduction="none") * (logit.sigmoid() - heat) ** 2 * ~(is_unsure & (square < 12))
    area = (along * across).flatten(1).gather(1, owner) / STRIDE**2
    # Without this, large handles would outweigh small ones.
    balance = torch.where(square < 9, area.rsqrt(), 1.0)

    weight = heat * (heat > 0.2) / area / 5
    grid = torch.cartesian_prod(cells, cells).flip(1)
    miss = (torch.stack(offset, dim=-1) * STRIDE + grid - own[..., CENTRE]).abs().sum(-1) / STRIDE / area.sqrt()
    is_known = (shape == KNOB) | (shape == BAR)
    by_shape = entropy(is_bar, (shape == BAR).float(), reduction="none") * is_known
    own_angle = 2 * angle.gather(1, owner)
    by_ends = 2 * (log_half - (length.gather(1, owner) / 8).log()).abs() + (cos_twice - own_angle.cos()).abs()
    by_ends = by_ends + (sin_twice - own_angle.sin()).abs() * (own[..., TRUST] > 0.5)
    rest = 0.3 * miss + 0.5 * by_shape + 0.5 * by_ends * own[..., TRUST] * (shape == BAR)
    return (focal * balance + weight * rest).sum() / len(outputs)
