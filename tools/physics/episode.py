"""One kitchen as a robot meets it: look, plan, park, look again, and run the trajectory."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import kitchens, panda
from .part import Json
from .simulation import MIN_OPENED, Outcome, simulate

# The trajectory's first point may be this far from the posture that the arm has, in radians.
MAX_JUMP = 1e-3


@dataclass(frozen=True)
class Settings:
    binary: Path
    seed: int
    # Whether the way from the arm's ready posture is planned and run too.
    from_ready: bool
    friction: float
    resistance: float
    # A folder in which each kitchen's scenes and answers stay.
    keep: Path | None
    # Which measured handles the parts have, if any.
    handles: str | None


@dataclass(frozen=True)
class Episode:
    sort: str
    # Of the last answer.
    verdict: str
    # `opens` after the first look, if there was a plan, and after the second, if there was a trajectory.
    first_opens: float | None
    second_opens: float | None
    outcome: Outcome


def play(settings: Settings, number: int) -> Episode:
    kitchen = kitchens.generate(settings.seed, number, settings.handles)
    with tempfile.TemporaryDirectory() as scratch:
        folder = settings.keep / f"{number:03}" if settings.keep else Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        scenes = {"truth": kitchen.truth, "first": kitchen.first_look, "second": kitchen.second_look}
        for name, scene in scenes.items():
            (folder / f"{name}.json").write_text(json.dumps(scene))
        first = plan(settings, folder, "first")
        if not first["plans"] and first["can_open"] > MIN_OPENED:
            first = plan(settings, folder, "first", "--opening", str(first["can_open"]))
        if not first["plans"]:
            return Episode(kitchen.sort, first["verdict"], None, None, Outcome("no plan after the first look"))
        second = plan(settings, folder, "second", "--from", "first.plan.json", "--trajectory")

    if not second.get("trajectory"):
        outcome = Outcome("no trajectory after the second look")
        return Episode(kitchen.sort, second["verdict"], opens(first), None, outcome)
    start = second["trajectory"]["points"][0]["positions"]
    if settings.from_ready and np.abs(np.subtract(start, panda.READY)).max() > MAX_JUMP:
        outcome = Outcome("the trajectory begins elsewhere")
    else:
        outcome = simulate(kitchen.truth, second, kitchen.hardware.scaled(settings.friction, settings.resistance))
    return Episode(kitchen.sort, second["verdict"], opens(first), opens(second), outcome)


def plan(settings: Settings, folder: Path, look: str, *flags: str) -> Json:
    """Plans for the scene LOOK.json, and keeps the answer as LOOK.plan.json."""
    start = ["--start=" + ",".join(map(str, panda.READY))] if settings.from_ready else []
    command = [str(settings.binary), "plan", f"{look}.json", "--threads", "1", *start, *flags]
    printed = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
    (folder / f"{look}.plan.json").write_bytes(printed)
    answer: Json = json.loads(printed)
    return answer


def opens(answer: Json) -> float:
    return float(answer["plans"][0]["opens"]["estimate"])
