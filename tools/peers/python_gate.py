"""Times Python's gate on 100 of YOLOX-Nano's boxes, beside that network alone on ONNX Runtime, and prints medians.

    PYTHONPATH=tools:target/python python tools/peers/python_gate.py MODEL COCO_FOLDER

The two take turns, so the gate runs with the cold caches of a real loop. Each has one core, and is timed by its
CPU time. The profile has the learned risk, which costs the most.
"""

import json
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import yolox_oracle

import leeway

BOXES = 100
FITTED_IMAGES = 100
TIMED_IMAGES = 200


def strongest(session: onnxruntime.InferenceSession, path: Path) -> tuple[Any, Any, Any]:
    """The boxes, scores and class ids that suppression leaves, in a detector's usual types."""
    rows = sorted(yolox_oracle.detect(session, str(path)), key=lambda row: -row["score"])[:BOXES]
    boxes, scores = (np.array([row[key] for row in rows], np.float32) for key in ("box", "score"))
    return boxes, scores, np.array([row["class"] for row in rows], np.int64)


def main() -> None:
    model, coco = sys.argv[1:]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    yolox_oracle.SCORE_FLOOR = 1e-4
    paths = sorted(Path(coco, "images").iterdir())[: FITTED_IMAGES + TIMED_IMAGES]
    found = {path.name: strongest(session, path) for path in paths}
    fitted = dict(list(found.items())[:FITTED_IMAGES])
    frames = [frame for frame in list(found.values())[FITTED_IMAGES:] if len(frame[0]) == BOXES]

    warnings.simplefilter("ignore", leeway.LeewayWarning)
    labels = Path(coco, "instances.json")
    fit = leeway.calibrate(labels, fitted, category_ids="coco80", missing_results="skip", gate="learned", keep=0.9)
    gate = fit.profile.gate()
    source = session.get_inputs()[0]
    pixels = {source.name: np.random.default_rng(0).uniform(0, 255, source.shape).astype(np.float32)}
    seconds = []
    for frame in frames:
        start = time.thread_time()
        session.run(None, pixels)
        middle = time.thread_time()
        gate(*frame)
        seconds.append((middle - start, time.thread_time() - middle))
    network, own = np.transpose(seconds)
    medians = {"network": np.median(network), "gate": np.median(own), "ratio": np.median(own / network)}
    print(json.dumps({**medians, "frames": len(frames)}))


if __name__ == "__main__":
    main()
