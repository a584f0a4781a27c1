"""How many of the referee's kitchens each robot opens, and how long its plans take beside the built-in Panda's."""

import json
import resource
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from ..physics.part import Json
from .catalogue import Robot
from .judge import judge

METHODS = ("mpao", "robust")
Kitchen = tuple[Path, Path]


def run(*command: str | Path) -> tuple[str, float]:
    """What it prints, and the processor's seconds that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return printed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def prepare(binary: Path, robot: Robot, file: Path) -> float:
    return run(binary, "robot", robot.urdf, *robot.flags, "--out", file)[1]


@dataclass
class Tally:
    """One robot's counts. Without a `robot`, it is the built-in one."""

    binary: Path
    folder: Path
    robot: Robot | None
    preparing: float = 0.0
    opened: dict[str, int] = field(default_factory=lambda: dict.fromkeys(METHODS, 0))
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(METHODS, 0.0))
    # Of `robust`'s first plans.
    planned: int = 0
    moving: int = 0
    judged: int = 0
    faults: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.folder.mkdir()
        self.prepared = self.folder / "robot.json"
        if self.robot:
            self.preparing = prepare(self.binary, self.robot, self.prepared)

    def plan(self, scene: Path, *flags: str | Path) -> tuple[Json, float]:
        robot = ["--robot", str(self.prepared)] if self.robot else []
        printed, seconds = run(self.binary, "plan", scene, "--threads", "1", *robot, *flags)
        return json.loads(printed), seconds

    def add(self, kitchen: Kitchen, is_judged: bool) -> None:
        """A kitchen is opened if the plan for its estimate, solved for the true part, gives a trajectory."""
        seen, truth = kitchen
        for method in METHODS:
            first, seconds = self.plan(seen, "--method", method)
            self.seconds[method] += seconds
            if not first["plans"]:
                continue
            printed = self.folder / "plan.json"
            printed.write_text(json.dumps(first))
            second, _ = self.plan(truth, "--from", printed, "--trajectory")
            self.opened[method] += "trajectory" in second
            if method == "robust":
                self.planned += 1
                self.moving += "bases" in first["plans"][0]
                if is_judged and "trajectory" in second:
                    self.check(truth, second)

    def check(self, truth: Path, answer: Json) -> None:
        if self.robot:
            findings = judge(self.robot, json.loads(self.prepared.read_text()), json.loads(truth.read_text()), answer)
            self.judged += 1
            if faults := findings.faults("pinches_ends" in answer["reason_codes"]):
                self.faults.append(f"{truth.name}: {', '.join(faults)}")


def table(tallies: dict[str, Tally], count: int) -> str:
    """The first tally is the built-in robot's."""
    panda = next(iter(tallies.values()))
    heads = ["Robot", "`mpao` opens", "`robust` opens", "Has a plan", "Base moves", "`mpao` time", "`robust` time"]
    rows = [[*heads, "Preparing", "Pinocchio passes"], ["---"] * (len(heads) + 2)]
    for name, it in tallies.items():
        shares = [f"{hits / count:.2f}" for hits in (*it.opened.values(), it.planned, it.moving)]
        times = [f"{it.seconds[method] / panda.seconds[method]:.1f}" for method in METHODS]
        checks = [f"{it.preparing:.1f} s", f"{it.judged - len(it.faults)} of {it.judged}"] if it.robot else ["", ""]
        rows.append([name, *shares, *times, *checks])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines += [f"The Panda's `{method}`: {1e3 * total / count:.0f} ms" for method, total in panda.seconds.items()]
    lines += [f"{name}, {fault}" for name, it in tallies.items() for fault in it.faults]
    return "\n".join(lines)
