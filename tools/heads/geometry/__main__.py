"""`python -m tools.heads.geometry NYU static/models/geometry.onnx`"""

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
    parser.add_argument("--held-out", action="store_true", help="write the head that the validation rooms can judge")
    options = parser.parse_args()
    cabinets = nyu.cabinets(options.nyu)

    def seen(split: nyu.Split) -> dict[Path, list[views.Sample]]:
        return {
            frame: views.samples(frame, VIEWS_OF_CABINETS if frame.stem in cabinets else VIEWS_OF_OTHERS)
            for frame in nyu.frames(options.nyu, split)
        }

    training, validation = seen("train"), seen("validation")
    network = train.fit(list(training.values()), STEPS, seed=1)
    errors = ufc.fit([(network, [sample for frame in validation.values() for sample in frame])])
    if not options.held_out:
        both = training | validation
        network = train.fit([both[frame] for frame in sorted(both)], STEPS * len(both) // len(training), seed=9)
    export.export(network, errors, options.out)


if __name__ == "__main__":
    main()
