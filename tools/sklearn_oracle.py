"""Prints what pycocotools, scikit-learn and SciPy make of some labels and results, for the tests to compare with.

    python tools/sklearn_oracle.py LABELS RESULTS
"""

import contextlib
import json
import sys

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.spatial.distance import jensenshannon
from scipy.stats import norm
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, roc_curve

LEVELS = 1 << np.arange(10)


def verdicts(labels: COCO, rows: list[dict]) -> list[dict]:
    """The rows on labelled images, each with bit masks of the ten IoU levels at which it is correct and ignored."""
    labels.dataset.setdefault("info", {})
    rows = [dict(row) for row in rows if row["image_id"] in labels.imgs]
    judge = COCOeval(labels, labels.loadRes(rows), "bbox")
    judge.params.areaRng, judge.params.maxDets = [[0, 1e10]], [10_000]
    judge.evaluate()
    for result in filter(None, judge.evalImgs):
        for number, matched, ignored in zip(result["dtIds"], result["dtMatches"].T > 0, result["dtIgnore"].T):
            rows[number - 1].update(correct=int(LEVELS @ (matched & ~ignored)), ignored=int(LEVELS @ ignored))
    return rows


def at_level(rows: list[dict], level: int) -> tuple[np.ndarray, np.ndarray]:
    """The scores of the rows that are judged at a level, and which of them are false."""
    judged = [row for row in rows if not row["ignored"] >> level & 1]
    return np.array([row["score"] for row in judged]), np.array([not row["correct"] >> level & 1 for row in judged])


def ranking(scores: np.ndarray, false: np.ndarray) -> dict[str, float]:
    """The paper's metrics of the score at one level."""
    lost, removed, thresholds = roc_curve(false, -scores, drop_intermediate=False)
    step = np.flatnonzero(lost <= 0.05 + 1e-12)[-1]
    grid = np.linspace(-1, 3, 40_001)
    densities = [norm.pdf(grid, scores[kind].mean(), scores[kind].std()) for kind in (false, ~false)]
    return {
        "auroc": roc_auc_score(false, -scores),
        "fd_at_cd95": removed[step],
        "cd_at_fd95": 1 - lost[np.flatnonzero(removed >= 0.95 - 1e-12)[0]],
        "balanced_accuracy": balanced_accuracy_score(false, -scores >= thresholds[step]),
        "jensen_shannon": jensenshannon(*densities, base=2),
    }


def main() -> None:
    with contextlib.redirect_stdout(sys.stderr), open(sys.argv[2]) as results:
        rows = verdicts(COCO(sys.argv[1]), json.load(results))
    levels = [ranking(*at_level(rows, level)) for level in range(6)]
    scores, false = at_level(rows, 0)
    places = np.linspace(0, 1, 501)
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(scores, ~false).predict(places)
    json.dump({
        "verdicts": [[row["image_id"], row["score"], row["bbox"][0], row["correct"], row["ignored"]] for row in rows],
        "score": {name: np.mean([level[name] for level in levels]) for name in levels[0]},
        "isotonic": np.c_[places, isotonic].tolist(),
    }, sys.stdout)


if __name__ == "__main__":
    main()
