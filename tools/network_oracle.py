"""Prints what transformers' DETR-R50 or DINOv2-small gives for a test pattern, and DETR's boxes in the sample photos.

    python tools/network_oracle.py detr > tests/fixtures/oracles/detr.json
    python tools/network_oracle.py dinov2 > tests/fixtures/oracles/dinov2.json

It needs torch, transformers, timm and pillow, and downloads the two models. It runs on the CPU, in float32.
"""

import argparse
import json
from pathlib import Path

import torch
import transformers
from PIL import Image

ROOT = Path(__file__).parent.parent
DECIMALS = 4

DETR = "facebook/detr-resnet-50"
DETR_INPUT_HW = (256, 352)
PHOTOS = ("static/samples/astronaut.jpg", "static/samples/cat.jpg", "static/samples/coffee.jpg")
MIN_SCORE = 0.9

DINOV2 = "facebook/dinov2-small"
# 11 by 15 patches: not square, and not the grid that it was trained on, so the positions must be resampled.
DINOV2_INPUT_HW = (154, 210)
# The class token, a patch in the middle and the last one.
TOKENS = (0, 70, 165)
# The layers that the parts model reads.
LAYERS = (6, 9, 12)


def pattern(height: int, width: int) -> torch.Tensor:
    """A batch of one normalised picture, as `pattern` in tests/e2e/oracles.rs makes it."""
    axes = [torch.arange(length, dtype=torch.float64) for length in (3, height, width)]
    channel, y, x = torch.meshgrid(*axes, indexing="ij")
    return torch.sin(0.01 * y * (channel + 1) + 0.02 * x).float()[None]


def rounded(tensor: torch.Tensor) -> object:
    return tensor.double().round(decimals=DECIMALS).tolist()


def detr() -> dict[str, object]:
    model = transformers.DetrForObjectDetection.from_pretrained(DETR).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(DETR)
    outputs = model(pattern(*DETR_INPUT_HW))
    queries = {"logits": rounded(outputs.logits[0, :5]), "boxes_cxcywh": rounded(outputs.pred_boxes[0, :5])}
    photos = []
    for path in PHOTOS:
        picture = Image.open(ROOT / path).convert("RGB")
        outputs = model(**processor(picture, return_tensors="pt"))
        [found] = processor.post_process_object_detection(outputs, MIN_SCORE, [(picture.height, picture.width)])
        detections = [
            {"label": model.config.id2label[int(label)], "score": rounded(score), "box": rounded(box)}
            for label, score, box in zip(found["labels"], found["scores"], found["boxes"], strict=True)
        ]
        photos.append({"image": path, "detections": detections})
    return {"pattern": {"input_hw": DETR_INPUT_HW, "first_5_queries": queries}, "photos": photos}


def dinov2() -> dict[str, object]:
    """Each token's features in each of `LAYERS`, after the final norm."""
    model = transformers.Dinov2Model.from_pretrained(DINOV2).eval()
    states = model(pattern(*DINOV2_INPUT_HW), output_hidden_states=True).hidden_states
    features = torch.cat([model.layernorm(states[layer][0]) for layer in LAYERS], dim=1)
    return {"input_hw": DINOV2_INPUT_HW, "tokens": {index: rounded(features[index]) for index in TOKENS}}


def main() -> None:
    oracles = {"detr": detr, "dinov2": dinov2}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=oracles)
    with torch.inference_mode():
        oracle = oracles[parser.parse_args().network]()
    made_with = f"PyTorch {torch.__version__}, transformers {transformers.__version__}"
    print(json.dumps({"made_with": made_with, **oracle}, separators=(",", ":")))


if __name__ == "__main__":
    main()
