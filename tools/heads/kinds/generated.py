"""Generated fronts, with the errors of measured ones. They stand for the furniture that the labels lack.

The sizes are those of usual American and European units. The shares are a judgement, and lean to the cases that
mislead: doors with a handle in the middle, deep drawers, and flaps.
"""

from dataclasses import dataclass
from random import Random

from tools.heads.kinds.signals import Front

Range = tuple[float, float]


@dataclass(frozen=True)
class Style:
    """`handle` says where the handle is, and `bottom` is the height of the front's lower edge."""

    share: float
    kind: str
    handle: str
    width: Range
    height: Range
    bottom: Range
    # The chances of a neighbour's handle above and below, and of a drawer on top.
    stacked: tuple[float, float] = (0.02, 0.02)
    under_drawer: float = 0.0


STYLES = (
    Style(11, "drawer", "middle", (0.25, 0.9), (0.1, 0.2), (0.65, 0.78), (0.02, 0.45)),
    Style(12, "drawer", "middle", (0.25, 1.0), (0.11, 0.33), (0.08, 0.95), (0.8, 0.6), 0.55),
    Style(1, "drawer", "middle", (0.3, 0.6), (0.28, 0.42), (0.05, 1.05), (0.7, 0.5), 0.3),
    Style(3, "drawer", "top middle", (0.3, 1.0), (0.12, 0.2), (0.5, 0.78), (0.3, 0.7), 0.3),
    Style(4, "drawer", "top middle", (0.35, 1.0), (0.2, 0.42), (0.08, 0.55), (0.7, 0.5), 0.45),
    Style(6, "drawer", "two", (0.55, 1.2), (0.11, 0.32), (0.08, 1.05), (0.7, 0.7), 0.55),
    # Pull-outs and freezers.
    Style(1.6, "drawer", "top middle", (0.15, 0.9), (0.45, 0.78), (0.08, 0.16), (0.35, 0.0), 0.35),
    Style(19, "door", "top side", (0.22, 0.62), (0.42, 0.78), (0.08, 0.18), (0.02, 0.0), 0.55),
    Style(17, "door", "bottom side", (0.22, 0.62), (0.5, 1.05), (1.25, 1.55)),
    Style(4, "door", "bottom side", (0.28, 0.6), (0.25, 0.5), (1.6, 1.9)),
    # Wardrobes, sideboards and fridges.
    Style(5, "door", "side", (0.28, 0.85), (0.4, 2.0), (0.05, 0.9), (0.12, 0.12), 0.05),
    Style(0.5, "door", "side", (0.35, 0.6), (0.22, 0.42), (0.1, 1.5)),
    Style(2.2, "door", "top middle", (0.28, 0.62), (0.45, 0.78), (0.08, 0.18), (0.35, 0.0), 0.35),
    Style(1.8, "door", "bottom middle", (0.28, 0.62), (0.35, 1.0), (1.25, 1.7)),
    Style(0.3, "door", "middle", (0.28, 0.6), (0.4, 0.9), (0.08, 1.5)),
    # Dishwashers, ovens, and the falling fronts of sideboards.
    Style(2, "bottom_hinged", "top middle", (0.45, 0.62), (0.58, 0.78), (0.08, 0.18)),
    Style(2, "bottom_hinged", "top middle", (0.55, 0.78), (0.38, 0.6), (0.15, 1.1), (0.02, 0.1)),
    Style(0.2, "bottom_hinged", "top middle", (0.4, 0.9), (0.25, 0.42), (0.1, 1.2), (0.3, 0.3)),
    Style(1.5, "top_hinged", "bottom middle", (0.5, 1.0), (0.25, 0.45), (1.3, 1.95), (0.2, 0.2)),
)


def clean(style: Style, random: Random) -> Front:
    """A door that has its handle at a side is hinged on the left."""
    width, height, bottom = (random.uniform(*bounds) for bounds in (style.width, style.height, style.bottom))
    is_appliance = style.kind == "bottom_hinged"
    is_knob = random.random() < (0.05 if is_appliance else 0.12 if " middle" in style.handle else 0.4)
    at_side = style.handle.endswith("side")
    is_upright = random.random() < (0.85 if at_side else 0.01)
    room = height if is_upright else width
    is_long = random.random() < (0.7 if is_appliance else 0.12)
    length = 0.0 if is_knob else room * random.uniform(0.5, 0.9) if is_long else random.uniform(0.08, 0.2)
    length = min(length, 0.6 * room if at_side else 0.9 * room)
    right = random.uniform(0.02, 0.08) + (0 if is_upright else length / 2) if at_side else width / 2
    inset = min(random.uniform(0.02, 0.11) + (length / 2 if is_upright else 0), height / 2)
    anywhere = height * (random.uniform(0.15, 0.85) if at_side else random.gauss(0.48, 0.05))
    above = {"top": inset, "bottom": height - inset}.get(style.handle.split()[0], anywhere)
    front = Front([width - right, above, right, height - above], bottom + height - above, is_upright, length)
    if style.handle == "two":
        spacing = width * random.uniform(0.45, 0.78)
        front.reaches[0] -= spacing / 2
        front.reaches[2] += spacing / 2
        front.other_handle = [spacing if random.random() < 0.75 else 0.0, 0.0]
    # Some of the neighbours go undetected.
    chances = (0.04, style.stacked[0], 0.7 if at_side else 0.04, style.stacked[1])
    front.neighbours = [random.random() < 0.8 * chance for chance in chances]
    front.under_drawer = random.random() < 0.75 * style.under_drawer + 0.01
    return front


def measured(front: Front, random: Random) -> Front:
    """As a lift would give it: with edges that are cut off or mistaken, at a photo's scale, or with no floor."""
    front.outline_risk = 0.0 if random.random() < 0.15 else random.betavariate(0.8, 1.6)
    sides = [front.reaches[edge % 2] + front.reaches[edge % 2 + 2] for edge in range(4)]
    for edge in range(4):
        front.unseen[edge] = random.random() < 0.1
        is_mistaken = random.random() < 0.003 + 0.12 * front.outline_risk
        if front.unseen[edge]:
            front.reaches[edge] *= min(random.uniform(0.1, 1.2), 1)
            front.neighbours[edge] &= random.random() < 0.2
        elif is_mistaken and random.random() < 0.5:
            front.reaches[edge] += sides[edge] * random.uniform(0.3, 1.1)
        elif is_mistaken:
            front.reaches[edge] *= random.uniform(0.15, 0.8)
        front.reaches[edge] += random.gauss(0, 0.008 + 0.05 * sides[edge] * front.outline_risk)
    scale = random.lognormvariate(0, random.choice((0.02, 0.15)))
    front.reaches = [reach * scale for reach in front.reaches]
    front.other_handle[0] *= scale
    if not any(front.other_handle) and random.random() < 0.02:
        front.other_handle = [random.gauss(0, 0.1), random.gauss(0, 0.15)]
    front.handle_height += random.gauss(0, random.choices((0.04, 0.25, 0.7), (5, 4, 1))[0])
    if front.bar_length == 0 or random.random() < 0.03:
        front.is_upright = random.random() < 0.5
    if random.random() < 0.05:
        front.bar_length = 0.0 if front.bar_length else 0.07
    if random.random() < 0.3:
        front.bar_length = None
    if random.random() < 0.15:
        # A front that a person adds has no neighbours.
        front.neighbours = [False] * 4
        front.under_drawer = False
    return front


def fronts(count: int, seed: int) -> list[tuple[Front, str]]:
    """Each with its kind. The network is symmetric, so every door is hinged on the left."""
    random = Random(seed)
    styles = random.choices(STYLES, [style.share for style in STYLES], k=count)
    return [(measured(clean(it, random), random), "left_hinged" if it.kind == "door" else it.kind) for it in styles]
