"""`python -m tools.rooms DATA --rooms test --told intrinsics`, where DATA holds `nyu` and `redkitchen`."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tools.rooms import judge, shots
from tools.rooms.shots import Shot

REDKITCHEN = {"redkitchen-first": range(0, 500, 20), "redkitchen-second": range(500, 1000, 20)}


def lifted(command: list[str], shot: Shot, flags: list[str]) -> dict[str, Any]:
    ran = subprocess.run([*command, str(shot.picture), *flags], capture_output=True, text=True, check=True)
    scene: dict[str, Any] = json.loads(ran.stdout)
    return scene


def scene_of(command: list[str], shot: Shot, told: list[str]) -> dict[str, Any] | None:
    """None if the depth doesn't give a length that is to be told."""
    flags = ["--intrinsics", ",".join(map(str, shot.intrinsics))] if "intrinsics" in told else []
    if "camera-height" in told:
        if np.isnan(shot.height):
            return None
        flags += ["--camera-height", str(shot.height)]
    scene = lifted(command, shot, flags)
    if "front-width" not in told:
        return scene
    first = judge.miss(shot, shot.pixels(), scene, scene["parts"][0]) if scene["parts"] else None
    if first is None or not 0.1 < first.width < 1.5:
        return None
    return lifted(command, shot, [*flags, "--front-width", str(first.width)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rooms", choices=["validation", "test", *REDKITCHEN], required=True)
    parser.add_argument("--told", nargs="*", choices=["intrinsics", "camera-height", "front-width"], default=[])
    parser.add_argument("--zoomed", action="store_true", help="crop each picture as a longer lens would")
    parser.add_argument("--all-frames", action="store_true", help="also NYU's frames that show no cabinets")
    parser.add_argument("--leeway", default="target/release/leeway")
    parser.add_argument("--scenes", type=Path, help="a folder that gets each scene, with its parts' errors")
    options = parser.parse_args()
    command = [options.leeway, "scene", "--keep-outputs", "--threads", "1"]
    chosen: Iterator[Shot] = (
        shots.of_redkitchen(options.data / "redkitchen", REDKITCHEN[options.rooms])
        if options.rooms in REDKITCHEN
        else shots.of_nyu(options.data / "nyu", options.rooms, not options.all_frames)
    )
    parts, misses = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for shot in shots.zoomed(chosen, Path(scratch)) if options.zoomed else chosen:
            scene = scene_of(command, shot, options.told)
            if scene is None:
                continue
            pixels = shot.pixels()
            found = [judge.miss(shot, pixels, scene, part) for part in scene["parts"]]
            parts += scene["parts"]
            misses += [miss for miss in found if miss]
            if options.scenes:
                options.scenes.mkdir(parents=True, exist_ok=True)
                errors = [miss and [*miss.errors, miss.height] for miss in found]
                kept = {"scene": scene, "errors": errors, "focal": shot.intrinsics[0]}
                (options.scenes / f"{shot.name}.json").write_text(json.dumps(kept))
    print(judge.summary(misses, parts))


if __name__ == "__main__":
    main()
