"""Prints YOLOX's boxes by OpenCV and ONNX Runtime, one JSON list an image, for the tests to compare with.

    python tools/yolox_oracle.py MODEL IMAGE...
"""

import functools
import json
import sys

import cv2
import numpy as np
import onnxruntime

SCORE_FLOOR, NMS_IOU = 0.1, 0.45


@functools.cache
def grid(side: int) -> np.ndarray:
    """Each row's column, line and stride."""
    return np.array([(x, y, step) for step in (8, 16, 32) for y in range(side // step) for x in range(side // step)])


def detect(session: onnxruntime.InferenceSession, path: str) -> list[dict]:
    """Rows of a class's number, a score and a box in the image's pixels."""
    image, source = cv2.imread(path), session.get_inputs()[0]
    side, size = source.shape[2], np.array(image.shape[1::-1])
    scaled = (size * (side / size.max())).astype(int)
    padded = np.full((side, side, 3), 114, np.float32)
    padded[: scaled[1], : scaled[0]] = cv2.resize(image, scaled.tolist(), interpolation=cv2.INTER_LINEAR)
    rows = session.run(None, {source.name: padded.transpose(2, 0, 1)[None]})[0][0]
    likely = rows[:, 4] >= SCORE_FLOOR
    rows, cells = rows[likely], grid(side)[likely]
    centres, sizes = (rows[:, :2] + cells[:, :2]) * cells[:, 2:], np.exp(rows[:, 2:4]) * cells[:, 2:]
    classes, scores = rows[:, 5:].argmax(1), rows[:, 4] * rows[:, 5:].max(1)
    kept = cv2.dnn.NMSBoxesBatched(np.c_[centres - sizes / 2, sizes], scores, classes, SCORE_FLOOR, NMS_IOU)
    boxes = (np.c_[centres - sizes / 2, centres + sizes / 2] * np.tile(size / scaled, 2)).clip(0, np.tile(size, 2))
    return [{"class": int(classes[row]), "score": float(scores[row]), "box": boxes[row].tolist()} for row in kept]


def main() -> None:
    session = onnxruntime.InferenceSession(sys.argv[1])
    for path in sys.argv[2:]:
        print(json.dumps(detect(session, path)))


if __name__ == "__main__":
    main()
