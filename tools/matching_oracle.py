"""Prints crowded random images with pycocotools' verdict on each detection, for the matching test.

    pip install pycocotools
    python tools/matching_oracle.py > shared/tests/maths/matching.json
"""

import contextlib
import json
import sys

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def case(random: np.random.Generator) -> dict[str, object]:
    """One image: rows of class, box and crowd flag, and rows of class, box and bit masks, by falling score."""
    boxes = np.c_[random.uniform(0, 25, (6, 2)), random.uniform(20, 50, (6, 2))].round(2)
    truths = [
        {"id": n + 1, "image_id": 1, "category_id": int(random.integers(2)), "bbox": box.tolist(), "area": 1000,
         "iscrowd": int(random.random() < 0.2)}
        for n, box in enumerate(boxes)
    ]
    found = [
        {"image_id": 1, "category_id": truths[n]["category_id"] if random.random() < 0.8 else 0, "score": 1 - rank / 20,
         "bbox": (boxes[n] + random.normal(0, random.uniform(0.3, 4), 4)).round(2).tolist()}
        for rank, n in enumerate(random.integers(6, size=10))
    ]
    labels = COCO()
    labels.dataset = {"info": {}, "images": [{"id": 1}], "categories": [{"id": 0}, {"id": 1}], "annotations": truths}
    labels.createIndex()
    judge = COCOeval(labels, labels.loadRes(found), "bbox")
    judge.params.areaRng = [[0, 1e10]]
    judge.evaluate()
    masks, bits = {}, 1 << np.arange(10)
    for result in filter(None, judge.evalImgs):
        for number, matched, ignored in zip(result["dtIds"], result["dtMatches"].T > 0, result["dtIgnore"].T):
            masks[number] = [int(bits @ (matched & ~ignored)), int(bits @ ignored)]
    return {
        "objects": [[row["category_id"], row["bbox"], bool(row["iscrowd"])] for row in truths],
        "found": [[row["category_id"], row["bbox"], *masks[row["id"]]] for row in found],
    }


def main() -> None:
    random = np.random.default_rng(0)
    with contextlib.redirect_stdout(sys.stderr):
        cases = [json.dumps(case(random), separators=(",", ":")) for _ in range(30)]
    print("[\n" + ",\n".join(cases) + "\n]")


if __name__ == "__main__":
    main()
