"""Measures the kinds that `leeway scene` gives on the labelled NYU frames of one split."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from tools.heads.frames import LEEWAY
from tools.heads.kinds import scenes
from tools.heads.kinds.labels import KINDS
from tools.heads.kinds.scenes import Found

BINS = (0.0, 0.6, 0.8, 0.9, 0.97, 1.001)


def share(hits: Sequence[bool]) -> str:
    """With Wilson's 95% interval."""
    if not hits:
        return "none"
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)}, {np.mean(hits):.1%} ({low:.0%} to {high:.0%})"


def is_settled(it: Found) -> bool:
    return bool(it.part["kind_source"] == "inferred")


def is_right(it: Found) -> bool:
    return it.label is not None and it.part["kind"] == it.label.kind


def reliability(plain: list[Found]) -> None:
    stated = np.array([it.part["kind_probabilities"][it.part["kind"]] for it in plain])
    right = np.array([is_right(it) for it in plain])
    error = 0.0
    for low, high in zip(BINS, BINS[1:], strict=False):
        if (within := (stated >= low) & (stated < high)).any():
            error += within.mean() * abs(stated[within].mean() - right[within].mean())
            print(f"  stated {stated[within].mean():.3f}: right {right[within].sum()} of {within.sum()}")
    print(f"  expected calibration error {error:.3f}")


def report(found: list[Found]) -> None:
    """A front with several parts is settled if all are, and wrong if any settled one is."""
    plain = [it for it in found if it.label and it.label.kind in KINDS]
    fronts: dict[object, list[Found]] = {}
    for it in plain:
        fronts.setdefault((it.frame, it.label), []).append(it)
    groups = {"plain": list(fronts.values())}
    groups |= {kind: [it for it in fronts.values() if it[0].label and it[0].label.kind == kind] for kind in KINDS}
    groups["two handles"] = [it for it in fronts.values() if it[0].label and len(it[0].label.handles) > 1]
    for name, group in groups.items():
        settled = [[it for it in parts if is_settled(it)] for parts in group]
        print(f"  {name}: settled {share([all(map(is_settled, parts)) for parts in group])};", end=" ")
        print(f"right {share([all(map(is_right, parts)) for parts in settled if parts])}")
    unclear = [it for it in found if it.label and it.label.kind in ("unclear", "side_hinged")]
    false = [it for it in found if not it.label or it.label.kind == "not_a_front"]
    print(f"  parts on unclear fronts: settled {share([is_settled(it) for it in unclear])}")
    print(f"  parts on no labelled front: settled {share([is_settled(it) for it in false])}")
    if all("kind_probabilities" in it.part for it in plain):
        reliability(plain)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds nyu and redkitchen")
    parser.add_argument("--leeway", type=Path, default=LEEWAY)
    parser.add_argument("--split", choices=("train", "validation", "test"), default="test")
    arguments = parser.parse_args()
    frames = scenes.labelled(arguments.data, arguments.split)
    kinds = [front.kind for fronts in frames.values() for front in fronts]
    print(f"{len(frames)} frames:", {kind: kinds.count(kind) for kind in sorted(set(kinds))})
    for source in scenes.SOURCES:
        print(source)
        report(scenes.found(arguments.leeway, frames, source))
        if arguments.split == "test":
            unclear = scenes.red_kitchen(arguments.leeway, arguments.data, range(500, 1000, 20), source)
            print(f"  parts in RedKitchen's second half: settled {share([is_settled(it) for it in unclear])}")


if __name__ == "__main__":
    main()
