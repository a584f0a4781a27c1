"""The failure-recognition paper's fit with the usual tools: pycocotools matches at IoU 0.5 to 0.75, scikit-learn
calibrates the signals, and Optuna weighs them for the best mean FD@CD95. It prints its times and what it found.

    python tools/peers/sklearn_fit.py LABELS RESULTS [WEIGHT WEIGHT WEIGHT WEIGHT]

A row of RESULTS also has `class_scores` (its own class's first), `sigma`, `dropout_sigma` and `dropout_class`. Weights
that are given are scored beside Optuna's. Reading and indexing the files is not timed.
"""

import contextlib
import json
import sys
import time

import numpy as np
import optuna
from numpy.typing import NDArray
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.stats import entropy
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_curve

LEVELS = np.arange(50, 80, 5) / 100
KEEP = 0.95
TRIALS = 300
# Leeway searches on this many boxes, so the trials get no more.
ENOUGH_BOXES = 20_000


def match(labels: COCO, found: COCO) -> tuple[NDArray, NDArray]:
    """For each detection and level, the id of its true object (0 for none), and whether it is ignored."""
    judge = COCOeval(labels, found, "bbox")
    judge.params.iouThrs, judge.params.areaRng, judge.params.maxDets = LEVELS, [[0, 1e10]], [100]
    judge.evaluate()
    results = [result for result in judge.evalImgs if result and result["dtIds"]]
    order = np.argsort(np.concatenate([result["dtIds"] for result in results]))
    truths, ignored = (np.hstack([result[key] for result in results]).T[order] for key in ("dtMatches", "dtIgnore"))
    return truths.astype(int), ignored.astype(bool)


def on_own_class(labels: COCO, found: COCO) -> NDArray:
    """Whether the object that each detection overlaps most, by at least 0.5, has its class."""
    right = np.zeros(len(found.anns), bool)
    for image, rows in found.imgToAnns.items():
        objects = [row for row in labels.imgToAnns[image] if not row["iscrowd"]]
        if objects:
            overlaps = mask.iou([row["bbox"] for row in rows], [row["bbox"] for row in objects], [0] * len(objects))
            for row, nearest, overlap in zip(rows, overlaps.argmax(1), overlaps.max(1)):
                right[row["id"] - 1] = overlap >= 0.5 and objects[nearest]["category_id"] == row["category_id"]
    return right


def isotonic(x: NDArray, y: NDArray, seen: NDArray) -> NDArray:
    fit = IsotonicRegression(out_of_bounds="clip").fit(x[seen].ravel(), y[seen].ravel())
    return fit.predict(x.ravel()).reshape(x.shape)


def calibrated(columns: dict[str, NDArray], truths: NDArray, matched: NDArray, judged: NDArray, right: NDArray) -> NDArray:
    """Each detection's entropy, aleatoric deviation, and epistemic deviations of box and class."""
    boxes, scores = columns["bbox"], columns["class_scores"]
    own = isotonic(scores[:, 0], right, judged).clip(1e-4, 1 - 1e-4)[:, None]
    others = scores[:, 1:] / scores[:, 1:].sum(1, keepdims=True)
    gaps = boxes - truths
    errors, sizes = np.abs(np.c_[gaps[:, :2], gaps[:, :2] + gaps[:, 2:]]), np.tile(boxes[:, 2:], 2).clip(1)
    deviations = [(isotonic(columns[key], errors, matched) / sizes).mean(1) for key in ("sigma", "dropout_sigma")]
    return np.column_stack([entropy(np.c_[own, (1 - own) * others], base=2, axis=1), *deviations, columns["dropout_class"]])


def false_removed(doubts: NDArray, correct: NDArray, ignored: NDArray) -> float:
    """FD@CD, averaged over the levels."""
    shares = []
    for is_correct, is_judged in zip(correct.T, ~ignored.T):
        lost, removed, _ = roc_curve(~is_correct[is_judged], doubts[is_judged], drop_intermediate=False)
        shares.append(removed[lost <= 1 - KEEP][-1])
    return float(np.mean(shares))


def search(signals: NDArray, correct: NDArray, ignored: NDArray) -> NDArray:
    step = -(-len(signals) // ENOUGH_BOXES)
    signals, correct, ignored = (np.ascontiguousarray(table[::step]) for table in (signals, correct, ignored))
    means, names = signals.mean(0), ["entropy", "aleatoric", "epistemic_box", "epistemic_class"]

    def merit(trial: optuna.Trial) -> float:
        return false_removed(signals @ ([trial.suggest_float(name, 0, 1) for name in names] / means), correct, ignored)

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(merit, n_trials=TRIALS)
    return [study.best_params[name] for name in names] / means


def main() -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with contextlib.redirect_stdout(sys.stderr):
        labels = COCO(sys.argv[1])
        found = labels.loadRes(sys.argv[2])
        keys = ("bbox", "class_scores", "sigma", "dropout_sigma", "dropout_class")
        columns = {key: np.array([row[key] for row in found.anns.values()]) for key in keys}
        true_boxes = np.zeros((max(labels.anns) + 1, 4))
        true_boxes[list(labels.anns)] = [row["bbox"] for row in labels.anns.values()]

        clock = [time.process_time()]
        (truths, ignored), right = match(labels, found), on_own_class(labels, found)
        correct = (truths > 0) & ~ignored
        clock.append(time.process_time())
        signals = calibrated(columns, true_boxes[truths[:, 0]], correct[:, 0], ~ignored[:, 0], right)
        clock.append(time.process_time())
        weights = search(signals, correct, ignored)
        clock.append(time.process_time())

    bits, given = 1 << np.arange(len(LEVELS)), np.array(sys.argv[3:], float)
    print(json.dumps({
        "seconds": dict(zip(("matching", "calibration", "search"), np.diff(clock))),
        "correct": (correct @ bits).tolist(),
        "ignored": (ignored @ bits).tolist(),
        "false_removed": false_removed(signals @ weights, correct, ignored),
        "false_removed_by_given": false_removed(signals @ given, correct, ignored) if len(given) else None,
    }))


if __name__ == "__main__":
    main()
