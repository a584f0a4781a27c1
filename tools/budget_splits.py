"""Calibrates on random images and filters the rest, many times, and prints how often each budget fails there.

    python tools/budget_splits.py LEEWAY LABELS RESULTS --images 100 --splits 200

pycocotools judges the boxes, at IoU 0.5. A budget *falls short* when the other part's share is under it, and *fails*
when it is under by more than that part's own sampling noise: 1.28 standard errors, with its images as clusters.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO
from sklearn_oracle import verdicts

FIELDS = ("image_id", "category_id", "bbox", "score")


def share(hits: np.ndarray, trials: np.ndarray, images: np.ndarray) -> tuple[float, float]:
    """A share that is pooled over boxes, and its standard error. A share of nothing breaks no promise."""
    if not trials.any():
        return 1.0, 0.0
    pooled = hits.sum() / trials.sum()
    return pooled, np.sqrt((np.bincount(images, hits - pooled * trials) ** 2).sum()) / trials.sum()


def split(seed: int, options: argparse.Namespace, labels: dict, rows: list[dict]) -> dict[str, dict]:
    """What each budget that was backed gives on the other images."""
    order = np.random.default_rng(seed).permutation([image["id"] for image in labels["images"]])
    own, outcomes = set(order[: options.images].tolist()), {}
    others = [row for row in rows if row["image_id"] not in own]
    images = np.unique([row["image_id"] for row in others], return_inverse=True)[1]
    correct = np.array([row["correct"] & 1 for row in others], bool)
    false = ~correct & ~np.array([row["ignored"] & 1 for row in others], bool)
    files = {
        "labels": {**labels, "images": [{"id": image} for image in own],
                   "annotations": [row for row in labels["annotations"] if row["image_id"] in own]},
        "own": [{name: row[name] for name in FIELDS} for row in rows if row["image_id"] in own],
        "others": [{name: row[name] for name in FIELDS} for row in others],
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_text(json.dumps(content))

        def leeway(arguments: str) -> subprocess.CompletedProcess:
            command = [options.leeway, "--threads", "1", *arguments.split()]
            return subprocess.run(command, cwd=folder, capture_output=True, text=True)

        fitted = leeway("calibrate --labels labels --detections own --out profile")
        assert fitted.returncode == 0, fitted.stderr
        for budget, target in [("keep", 0.95), ("remove", 0.9), ("precision", 0.9)]:
            measured = leeway(f"evaluate --labels labels --detections own --profile profile --{budget} {target}")
            if measured.returncode:
                assert "can't back" in measured.stderr, measured.stderr
                continue
            figures = json.loads(measured.stdout)  # Only its method and its score threshold are read.
            filtered = json.loads(leeway(f"filter --detections others --profile profile --{budget} {target}").stdout)
            rules = {"gate": np.array([row["keep"] for row in filtered])}
            if figures["score_threshold"]:
                rules["score"] = np.array([row["score"] for row in others]) >= (figures["score_threshold"]["threshold"] or 2)
            for rule, kept in rules.items():
                hits, trials = {"keep": (kept & correct, correct), "remove": (~kept & false, false),
                                "precision": (kept & correct, kept & (correct | false))}[budget]
                doubts = np.array([row["risk"] if rule == "gate" else -row["score"] for row in filtered])
                found, error = share(hits, trials, images)
                outcomes[f"--{budget} {target}, {rule}"] = {
                    "falls short": found < target, "fails": found + 1.28 * error < target, "share": found,
                    "false removed": (~kept)[false].mean(),
                    "by hindsight at keep 0.95": (doubts[false] > np.quantile(doubts[correct], 0.95)).mean(),
                    "not the score": figures["method"] != "score",
                }
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("leeway", type=lambda path: Path(path).resolve())
    parser.add_argument("labels")
    parser.add_argument("results", type=Path)
    parser.add_argument("--images", type=int, default=100)
    parser.add_argument("--splits", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with contextlib.redirect_stdout(sys.stderr):
        labels = COCO(options.labels)
        rows = verdicts(labels, json.loads(options.results.read_text()))
    with ThreadPoolExecutor(options.jobs) as pool:
        splits = list(pool.map(lambda seed: split(seed, options, labels.dataset, rows), range(options.splits)))
    for case in sorted({case for outcomes in splits for case in outcomes}):
        backed = [outcomes[case] for outcomes in splits if case in outcomes]
        counts = {name: int(sum(outcome[name] for outcome in backed)) for name in ("falls short", "fails", "not the score")}
        means = {name: round(np.mean([outcome[name] for outcome in backed]), 4) for name in backed[0] if name not in counts}
        print(json.dumps({"case": case, "backed": len(backed), **counts, **means}))


if __name__ == "__main__":
    main()
