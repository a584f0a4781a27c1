"""Prints DEIM's boxes by Pillow and ONNX Runtime, one JSON list an image, for the tests to compare with.

python tools/deim_oracle.py MODEL IMAGE...
"""

import json
import sys

import numpy as np
import onnxruntime
from PIL import Image

SCORE_FLOOR = 0.3


def detect(session: onnxruntime.InferenceSession, path: str) -> list[dict[str, object]]:
    """Rows of a class's number, a score and a box in the image's pixels."""
    image = Image.open(path).convert("RGB")
    picture, size = session.get_inputs()
    pixels = np.asarray(image.resize(picture.shape[:1:-1], Image.Resampling.BILINEAR), np.float32) / 255
    inputs = {picture.name: pixels.transpose(2, 0, 1)[None], size.name: np.array([image.size], np.int64)}
    labels, boxes, scores = (output[0] for output in session.run(["labels", "boxes", "scores"], inputs))
    rows = zip(labels.tolist(), scores.tolist(), boxes.clip(0, image.size * 2).tolist(), strict=True)
    return [{"class": label, "score": score, "box": box} for label, score, box in rows if score >= SCORE_FLOOR]


def main() -> None:
    session = onnxruntime.InferenceSession(sys.argv[1])
    for path in sys.argv[2:]:
        print(json.dumps(detect(session, path)))


if __name__ == "__main__":
    main()
