"""Runs Leeway's plans on a simulated Franka Panda."""

import argparse
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from . import report
from .episode import Settings, play
from .part import Hardware
from .simulation import simulate


def kitchens(args: argparse.Namespace) -> None:
    settings = Settings(
        args.binary.resolve(), args.seed, not args.no_start, args.friction, args.resistance, args.keep, args.handles
    )
    with ProcessPoolExecutor(args.processes) as pool:
        episodes = list(pool.map(partial(play, settings), range(args.count)))
    print(*report.lines(episodes), sep="\n", end="")


def replay(args: argparse.Namespace) -> None:
    truth = json.loads(args.truth.read_bytes())
    answer = json.loads(args.answer.read_bytes())
    if truth.get("points"):
        sys.exit(f"{args.truth} has points. Only boxes are simulated.")
    if answer.get("robot"):
        sys.exit(f"{args.answer} is for the robot {answer['robot']}. Only the built-in Panda is simulated.")
    if not (answer.get("trajectory") and answer.get("execution")):
        sys.exit(f"{args.answer} has no trajectory with its execution. Plan with --trajectory.")
    outcome = simulate(truth, answer, Hardware().scaled(args.friction, args.resistance))
    print(
        f"{outcome.fault or 'opened'}: {outcome.opened:.0%} open, with at most {outcome.peak_force:.0f} N on the hand"
    )
    sys.exit(outcome.fault is not None)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.physics", description=__doc__)
    commands = parser.add_subparsers(required=True)

    many = commands.add_parser("kitchens", help="plan for random kitchens, run the plans, and print the figures")
    many.set_defaults(run=kitchens)
    many.add_argument("binary", type=Path, help="the leeway program")
    many.add_argument("--count", type=int, default=100, help="how many kitchens (default: %(default)s)")
    many.add_argument("--seed", type=int, default=0, help="which kitchens (default: %(default)s)")
    many.add_argument("--processes", type=int, help="how many run at once (default: one for each core)")
    many.add_argument("--no-start", action="store_true", help="put the arm at the trajectory's first point")
    many.add_argument("--handles", choices=["knobs", "short-bars"], help="give the parts these measured handles")
    many.add_argument("--keep", type=Path, metavar="DIR", help="keep each kitchen's scenes and answers here")

    one = commands.add_parser("replay", help="run one answer on a true scene, and exit with 1 unless the part opens")
    one.set_defaults(run=replay)
    one.add_argument("truth", type=Path, help="the scene as it really is")
    one.add_argument("answer", type=Path, help="what `leeway plan --trajectory` printed")

    for command in (many, one):
        command.add_argument("--friction", type=float, default=1.0, metavar="X", help="scales the fingers' friction")
        command.add_argument(
            "--resistance", type=float, default=1.0, metavar="X", help="scales the runners' and hinges'"
        )
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
