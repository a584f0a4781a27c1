"""Writes large labels and results for timing `leeway calibrate`: real ones, repeated with new ids and jittered boxes.

    python tools/scale_results.py LABELS RESULTS DETECTIONS OUT_DIR
"""

import json
import random
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO


def write_list(out: TextIO, rows: Iterable[dict]) -> None:
    """One row at a time, so that ten million need no memory."""
    out.write("[")
    for place, row in enumerate(rows):
        out.write(("," if place else "") + json.dumps(row))
    out.write("]")


def main() -> None:
    labels, results = (json.loads(Path(path).read_text()) for path in sys.argv[1:3])
    copies, folder = range(-(-int(sys.argv[3]) // len(results))), Path(sys.argv[4])
    step, jitter = 1 + max(row["image_id"] for row in results + labels["annotations"]), random.Random(0).uniform
    folder.mkdir(exist_ok=True)
    with open(folder / "labels.json", "w") as out:
        out.write(f'{{"categories": {json.dumps(labels["categories"])}, "images": ')
        write_list(out, ({"id": image["id"] + copy * step} for copy in copies for image in labels["images"]))
        out.write(', "annotations": ')
        write_list(out, ({**row, "image_id": row["image_id"] + copy * step} for copy in copies for row in labels["annotations"]))
        out.write("}")
    with open(folder / "results.json", "w") as out:
        write_list(out, (
            {"image_id": row["image_id"] + copy * step, "category_id": row["category_id"],
             "bbox": [round(number + jitter(0, 0.5), 2) for number in row["bbox"]], "score": round(row["score"] * jitter(0.999, 1), 6)}
            for copy in copies for row in results
        ))


if __name__ == "__main__":
    main()
