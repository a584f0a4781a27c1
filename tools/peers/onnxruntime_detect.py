"""Detects in a folder of images with ONNX Runtime in float32, and prints the seconds that it takes, decoding included.

    PYTHONPATH=tools python tools/peers/onnxruntime_detect.py detr|yolox MODEL FOLDER THREADS

It tries all threads on each image and one image a thread, and reports both. Loading and a first image are not timed.
DETR's file is the graph that Leeway writes: batch norms folded, no padding mask, and the positions as an input.
"""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import yolox_oracle
from PIL import Image

MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
DETR_SCORE_FLOOR = 0.3

Detect = Callable[[onnxruntime.InferenceSession, str], list]


def waves(count: int) -> np.ndarray:
    """DETR's sine encoding of the places along one side."""
    angles = np.outer(np.arange(1, count + 1) / count * 2 * np.pi, 1e4 ** -(np.arange(64) / 64))
    return np.stack([np.sin(angles), np.cos(angles)], -1).reshape(count, 128).astype(np.float32)


def detr(session: onnxruntime.InferenceSession, path: str) -> list:
    """The boxes above the score floor, in shares of the image."""
    image = Image.open(path).convert("RGB")
    scale = min(800 / min(image.size), 1333 / max(image.size))
    width, height = (round(side * scale) if side == min(image.size) else int(side * scale + 1e-6) for side in image.size)
    pixels = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR)).transpose(2, 0, 1)
    pixels = (pixels.astype(np.float32, order="C") - 255 * MEAN[:, None, None]) / (255 * DEVIATION[:, None, None])
    down, across = np.broadcast_arrays(waves(-(-height // 32))[:, None], waves(-(-width // 32))[None])
    positions = np.concatenate([down, across], -1)[None]
    logits, boxes, _ = (rows[0, -100:] for rows in session.run(None, {"pixels": pixels[None], "positions": positions}))
    shares = np.exp(logits - logits.max(1, keepdims=True))
    return boxes[shares[:, :-1].max(1) / shares.sum(1) >= DETR_SCORE_FLOOR].tolist()


def timed(detect: Detect, model: str, paths: list[str], images_at_once: int, threads_each: int) -> tuple[float, int]:
    """The seconds, and how many boxes were found."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads_each
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    with ThreadPoolExecutor(images_at_once) as pool:
        list(pool.map(lambda path: detect(session, path), paths[:images_at_once]))
        start = time.perf_counter()
        boxes = sum(map(len, pool.map(lambda path: detect(session, path), paths)))
        return time.perf_counter() - start, boxes


def main() -> None:
    kind, model, folder, threads = sys.argv[1:]
    detect: Detect = {"detr": detr, "yolox": yolox_oracle.detect}[kind]
    paths = sorted(map(str, Path(folder).iterdir()))
    cv2.setNumThreads(1)
    shared, _ = timed(detect, model, paths, 1, int(threads))
    apart, boxes = timed(detect, model, paths, int(threads), 1)
    print(json.dumps({"seconds": [shared, apart], "boxes": boxes}))


if __name__ == "__main__":
    main()
