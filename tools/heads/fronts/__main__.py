"""Fits the scorer of fronts' edges on the labelled train frames. See docs/fronts.md."""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np

from tools.heads.frames import LEEWAY, Frame
from tools.heads.fronts import fit, jobs, labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds nyu/ and redkitchen/")
    parser.add_argument("--leeway", type=Path, default=LEEWAY)
    parser.add_argument("--choices", default="target/release/examples/front_choices")
    parser.add_argument("--out", type=Path, default=Path("shared/scene/src/lift/front/scorer.json"))
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    handles: list[fit.Handle] = []
    with subprocess.Popen([arguments.choices], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as example:
        assert example.stdin and example.stdout
        for name, fronts in labels.read("train").items():
            frame = Frame.named(arguments.data, name)
            found = jobs.handles(frame.scene(arguments.leeway))
            for job in jobs.variants(frame, found, jobs.panels(arguments.leeway, frame), random):
                example.stdin.write(job)
                example.stdin.flush()
                handles += fit.read(example.stdout, fronts)
    side, shape = fit.fit(handles)
    scorer = {"side": side.exported(), "shape": shape.exported()}
    arguments.out.write_text(json.dumps(scorer, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
