"""Knobs and bars drawn on bare pieces of real fronts. Unlike boxes, they have exact centres and ends."""

from collections.abc import Sequence

import cv2
import numpy as np

from .marks import BAR, KNOB, Example, Floats, Picture, rows

SIDE = 160
# The photo that such a picture is part of has about this long side.
LONG_SIDE = 900.0
SUBPIXEL_BITS = 3
BAR_POINTS = 13


class Canvas:
    """A front in an oblique view. Places are `[right, down, out]`, from the picture's middle."""

    def __init__(self, surface: Picture, random: np.random.Generator) -> None:
        self.random = random
        self.pixels = cv2.resize(surface, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)
        self.paint = self.pixels.mean(axis=(0, 1))
        yaw, pitch, roll = random.uniform(-1.15, 1.15), random.uniform(-0.35, 0.65), random.normal(0, 0.06)
        across = [np.cos(yaw), -np.sin(yaw) * np.sin(pitch)]
        out = [np.sin(yaw), np.cos(yaw) * np.sin(pitch)]
        self.view = np.array([across, [roll, np.cos(pitch)], out])

    def project(self, places: Sequence[Sequence[float]] | Floats) -> Floats:
        return np.asarray(np.asarray(places) @ self.view + SIDE / 2, np.float32)

    def stroke(self, pixels: Floats, width: float, colour: Floats | float, onto: Picture | None = None) -> None:
        points = np.rint((pixels - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)
        shade = np.clip(np.broadcast_to(colour, 3), 0, 255).tolist()
        target = self.pixels if onto is None else onto
        cv2.polylines(target, [points], False, shade, max(1, round(width - 0.5)), cv2.LINE_AA, SUBPIXEL_BITS)

    def groove(self, axis: int, at: float, contrast: float) -> None:
        """A gap between fronts or a moulding, which crosses this axis."""
        ends = np.zeros((2, 3), np.float32)
        ends[:, axis] = at
        ends[:, 1 - axis] = -3 * SIDE, 3 * SIDE
        self.stroke(self.project(ends), self.random.uniform(0.5, 3), self.paint * contrast)

    def metal(self) -> Floats:
        """Black, steel, brass, white, or the front's own paint."""
        light = np.clip(self.paint.mean() / 150, 0.35, 1.1)
        tints = [[30, 28, 28], [150, 150, 155], [170, 130, 70], [225, 222, 215], self.paint / light]
        tint = np.array(tints[self.random.choice(5, p=[0.25, 0.4, 0.1, 0.1, 0.15])])
        return np.asarray(tint * light * self.random.uniform(0.6, 1.25), np.float32)

    def solids(self, pieces: list[tuple[Floats, float]]) -> None:
        """Round rods through these places and of these widths, with their shadows and highlights."""
        random = self.random
        shadow = np.full((SIDE, SIDE, 3), 255, np.uint8)
        fall = [random.normal(0, 0.5), random.uniform(0, 1.3), -1]
        for places, width in pieces:
            self.stroke(self.project(places + places[:, 2:] * fall), width, 255 * 0.6, shadow)
        shadow = cv2.GaussianBlur(shadow, (0, 0), random.uniform(1, 4))
        darkened = cv2.multiply(self.pixels, shadow, scale=1 / 255)
        strength = random.uniform(0, 1)
        self.pixels = cv2.addWeighted(darkened, strength, self.pixels, 1 - strength, 0)
        colour, gloss, rim = self.metal(), random.uniform(0, 1) ** 2 * 170, random.uniform(0.35, 0.85)
        # A polished bar may mirror its front, so that little but its ends shows.
        is_polished = random.random() < 0.3
        lit = np.array([random.uniform(-0.25, 0.25), random.uniform(-0.25, 0)], np.float32)
        for places, width in pieces:
            pixels = self.project(places)
            self.stroke(pixels, width, colour * rim)
            self.stroke(pixels + lit * width * 0.7, width * 0.6, colour)
            if len(pixels) == BAR_POINTS and is_polished:
                self.stroke(pixels[2:-2], width, self.paint * random.uniform(0.75, 1.2))
            start = random.integers(0, len(pixels) // 2)
            shine = pixels[start : start + random.integers(2, len(pixels) + 1)]
            self.stroke(shine + lit * width, width * 0.25, colour + gloss * random.uniform(0.6, 1))


def knob(size: float, standoff: float, random: np.random.Generator) -> list[tuple[Floats, float]]:
    """A ball or a disc on a stem, which may stand on a rose. Two of them, seen aslant, look much like one bar."""
    stem = np.array([[0, 0, 0], [0, 0, standoff]], np.float32)
    angles = np.linspace(0, 2 * np.pi, 9, dtype=np.float32)
    ring = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * size
    rose = [(ring * random.uniform(0.15, 0.4), size * 0.4)] if random.random() < 0.35 else []
    head = (ring * 0.3 + stem[1], size * 0.55) if random.random() < 0.5 else (stem[[1, 1]], size)
    return [*rose, (stem, size * random.uniform(0.25, 0.55)), head]


def bar(
    axis: int, half: float, width: float, standoff: float, random: np.random.Generator
) -> list[tuple[Floats, float]]:
    """A rod on two posts, a wire pull or a bow."""
    along = np.linspace(-1, 1, BAR_POINTS)
    path = np.zeros((len(along), 3), np.float32)
    path[:, axis] = along * half
    style = random.integers(3)
    path[:, 2] = standoff * (1 - along**2 * random.uniform(0.6, 1) if style == 2 else 1)
    path[:, 1 - axis] = np.cos(along * 5) * width * 0.6 * (random.random() < 0.1)
    tops = path[[2, -3] if style == 0 else [0, -1]]
    posts = [(np.array([top * [1, 1, 0], top], np.float32), width * random.uniform(0.8, 2)) for top in tops]
    return [*posts, (path, width)]


def draw(surface: Picture, random: np.random.Generator) -> Example:
    """A double door, a single one or a stack of drawers."""
    canvas = Canvas(surface, random)
    layout = random.choice(["double", "single", "drawers"], p=[0.55, 0.15, 0.3])
    axis = int(random.random() < (0.05 if layout == "drawers" else 0.9))
    is_knob = random.random() < 0.38
    half = 0.0 if is_knob else np.exp(random.uniform(np.log(7), np.log(64)))
    width = np.exp(random.uniform(np.log(4), np.log(18))) if is_knob else max(1, half**0.7 * random.uniform(0.08, 0.42))
    standoff = width * random.uniform(0.6, 1.2) if is_knob else half**0.7 * random.uniform(0.5, 1.5)
    reach = (half if axis == 0 else 0) + (width if is_knob else half**0.7) * np.exp(
        random.uniform(-0.7 if is_knob else -1, 1)
    )
    drop = (half if axis == 1 else 0) + random.uniform(8, 35)
    feet = {
        "double": [[-reach, 0], [reach, 0]],
        "single": [[reach * random.choice([-1, 1]), 0]],
        "drawers": [[0, 2 * drop * step] for step in (-1, 0, 1) if step == 0 or random.random() < 0.7],
    }[layout]
    for side in (-1, 1):
        if layout != "drawers" and random.random() < 0.5:
            canvas.groove(0, side * reach * random.uniform(1.5, 2.2), random.uniform(0.6, 1.3))
        if layout == "drawers" or random.random() < 0.4:
            canvas.groove(1, side * drop, random.uniform(0.2, 1.2))
    canvas.groove(0, random.uniform(half + 12, 120) if layout == "drawers" else 0, random.uniform(0.15, 0.95))
    shape = knob(width, standoff, random) if is_knob else bar(axis, half, width, standoff, random)
    canvas.solids([(places + np.array([*foot, 0], np.float32), size) for foot in feet for places, size in shape])
    centres = canvas.project([[*foot, standoff] for foot in feet])
    end = canvas.view[axis] * half
    handles = rows([[*centre, *end, max(width, 4) * 0.7, KNOB if is_knob else BAR, 1] for centre in centres])
    size = 2.4 * np.abs(end) + width + random.uniform(8, 18)
    box = np.array([*centres[random.integers(len(centres))], *size], np.float32)
    return Example(canvas.pixels, handles, box, LONG_SIDE * random.uniform(0.5, 1.2))
