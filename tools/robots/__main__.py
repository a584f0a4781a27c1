"""python -m tools.robots list | judge | figures"""

import argparse
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from .catalogue import ROBOTS
from .figures import Tally, table
from .judge import judge


def listing(_: argparse.Namespace) -> None:
    print(json.dumps({name: [str(robot.urdf), *robot.flags] for name, robot in ROBOTS.items()}))


def judged(args: argparse.Namespace) -> None:
    prepared, scene, answer = (json.loads(path.read_text()) for path in (args.prepared, args.scene, args.answer))
    findings = judge(ROBOTS[args.robot], prepared, scene, answer)
    print(json.dumps({"faults": findings.faults("pinches_ends" in answer["reason_codes"])} | asdict(findings)))


def figures(args: argparse.Namespace) -> None:
    seen = sorted(args.kitchens.glob("*.seen.json"))
    robots = {"Panda, built in": None} | {name: ROBOTS[name] for name in args.robot or ROBOTS}
    with tempfile.TemporaryDirectory() as folder:
        tallies = {name: Tally(args.binary.resolve(), Path(folder) / name, robot) for name, robot in robots.items()}
        # The robots take turns, so that a change in the machine's load falls on all alike.
        for number, file in enumerate(seen):
            for tally in tallies.values():
                tally.add((file, file.with_name(file.name.replace("seen", "truth"))), number < args.judged)
    print(table(tallies, len(seen)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.robots")
    verbs = parser.add_subparsers(required=True)
    verbs.add_parser("list", help="each robot's URDF and flags").set_defaults(run=listing)

    one = verbs.add_parser("judge", help="follow an answer's trajectory on a robot's meshes")
    one.add_argument("robot", choices=ROBOTS)
    one.add_argument("prepared", type=Path, help="as `leeway robot` saved it, for the joints that are held")
    one.add_argument("scene", type=Path)
    one.add_argument("answer", type=Path, help="of `leeway plan --trajectory`")
    one.set_defaults(run=judged)

    many = verbs.add_parser("figures", help="plan for every robot in a folder of kitchens")
    many.add_argument("binary", type=Path)
    many.add_argument("kitchens", type=Path, help="with pairs of N.seen.json and N.truth.json")
    many.add_argument("--robot", action="append", choices=ROBOTS, help="only this one; may be repeated")
    many.add_argument("--judged", type=int, default=12, help="how many of the first kitchens Pinocchio judges too")
    many.set_defaults(run=figures)

    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
