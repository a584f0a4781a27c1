"""Times transformers' DETR-R50 on a GPU, as `leeway bench --device cuda` times Leeway's.

    python tools/peers/pytorch_detr.py

It needs torch and transformers, and no network: the weights are random. The input is 1066x800 in float32, and TF32 is
off. Each run copies its pictures from pinned memory, and fetches the logits and boxes.
"""

import statistics
import time

import torch
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

SECONDS = 4
BATCHES = (1, 4, 8, 16, 32)


def times(model: DetrForObjectDetection, batch: int, seconds: float) -> list[float]:
    """Of each run."""
    pixels, taken = torch.randn(batch, 3, 800, 1066).pin_memory(), []
    while sum(taken) < seconds:
        start = time.perf_counter()
        outputs = model(pixels.cuda(non_blocking=True))
        outputs.logits.cpu(), outputs.pred_boxes.cpu()
        taken.append(time.perf_counter() - start)
    return taken


@torch.inference_mode()
def main() -> None:
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    config = DetrConfig(backbone_config=ResNetConfig(out_features=["stage4"]), num_labels=91)
    model = DetrForObjectDetection(config).cuda().eval()
    for batch in BATCHES:
        times(model, batch, 1)
        median = statistics.median(times(model, batch, SECONDS))
        print(f"batch {batch}: {1e3 * median:.2f} ms, {batch / median:.1f} images a second")


if __name__ == "__main__":
    main()
