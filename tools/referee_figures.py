"""Measures the planner against the independent referee, and prints the planning figures of docs/results/figures.md.

    python tools/referee_figures.py target/release/leeway REFERENCE/tools/referee.py --count 300 --seed 8128
"""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

Json = dict[str, Any]


def plan(binary: str, scene: Json, *flags: str) -> Json:
    command = [binary, "plan", "-", "--threads", "1", *flags]
    return json.loads(subprocess.run(command, input=json.dumps(scene), capture_output=True, text=True, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("referee")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--ranked", type=int, default=12, help="how many of the kitchens both programs rank")
    parser.add_argument("--seed", type=int, default=8128)
    args = parser.parse_args()
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("referee", args.referee)
    assert spec and spec.loader
    referee = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(referee)

    outcomes: dict[str, list[list[float]]] = {}
    faults: list[str | None] = []
    gaps: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        printed = Path(folder) / "plan.json"
        for number, (truth, seen) in enumerate(referee.scene_pairs(args.count, args.seed)):
            world, kind = referee.World(seen), "drawers" if truth["parts"][0]["kind"] == "drawer" else "doors"
            for method in ("mpao", "uap", "robust"):
                answer = plan(args.binary, seen, "--method", method, "--strategies")
                printed.write_text(json.dumps(answer))
                first = answer["plans"]
                second = plan(args.binary, truth, "--from", str(printed))["plans"] if first else []
                for scene, plans in ((seen, first), (truth, second)):
                    faults += [world.fault(referee.Part(scene["parts"][0]), each) for each in plans]
                opens = bool(second) and faults[-len(second)] is None
                odds = first[0]["success"]["estimate"] if first else 0
                row = [bool(first), opens, odds, answer["verdict"] == "go"]
                outcomes.setdefault(f"{method} {kind}", []).append(row)
            if number < args.ranked:
                answer = plan(args.binary, seen, "--method", "uap", "--lambda", "1", "--strategies")
                shares, _ = referee.rank(seen, answer["strategies"])
                gaps.append(np.abs([ours["success"] for ours in answer["strategies"]] - np.array(shares)).mean())

    for name, rows in outcomes.items():
        print(name, len(rows), "has a plan, opens the true part, stated odds, go:", np.mean(rows, 0).round(3))
    robust = np.array(outcomes["robust drawers"] + outcomes["robust doors"])
    planned = robust[robust[:, 0] == 1]
    lower, upper = np.array_split(planned[planned[:, 2].argsort()], 2)
    for name, rows in {"all": planned, "lower half": lower, "upper half": upper, "go": planned[planned[:, 3] == 1]}.items():
        print(f"robust, {name}: {len(rows)} plans state {rows[:, 2].mean():.3f} and open {rows[:, 1].mean():.3f}")
    print("plans that the referee fails:", sum(map(bool, faults)), "of", len(faults))
    print(f"the gap in shares: mean {np.mean(gaps):.3f}, most {max(gaps):.3f}")


if __name__ == "__main__":
    main()
