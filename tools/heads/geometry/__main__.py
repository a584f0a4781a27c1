"""`python -m tools.heads.geometry NYU static/models/geometry.onnx`

Trains one head without each fold of rooms. UfC learns each one's errors on its own fold, and their mean is written.
"""

import argparse
from pathlib import Path

from tools.heads import nyu
from tools.heads.geometry import export, train, ufc, views

# More steps fit the training rooms better, and other rooms no better.
STEPS = 2000
# Each frame is also seen by so many other cameras.
VIEWS_OF_CABINETS = 6
VIEWS_OF_OTHERS = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nyu", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--held-out", action="store_true", help="write only the head that saw no validation room")
    options = parser.parse_args()
    cabinets = nyu.cabinets(options.nyu)

    folds: dict[int, list[views.Sample]] = {}
    for frame in nyu.frames(options.nyu, "validation", "train"):
        seen = views.samples(frame, VIEWS_OF_CABINETS if frame.stem in cabinets else VIEWS_OF_OTHERS)
        folds.setdefault(nyu.fold(frame), []).extend(seen)
    held_out = [nyu.SPLITS.index("validation")] if options.held_out else sorted(folds)
    members = [
        (train.fit([view for other in folds if other != fold for view in folds[other]], STEPS, seed=fold), folds[fold])
        for fold in held_out
    ]
    export.export([network for network, _ in members], ufc.fit(members), options.out)


if __name__ == "__main__":
    main()
