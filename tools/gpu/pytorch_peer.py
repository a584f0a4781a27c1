"""Times one of Leeway's built-in networks in eager PyTorch, and prints a line of JSON for each dtype and batch.

    python tools/gpu/pytorch_peer.py detr --size 800 1066

It needs torch and transformers, and no network: the weights are random. Each run copies its pictures from pinned memory
and fetches the outputs, as Leeway's runs do.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from transformers import DetrConfig, DetrForObjectDetection, Dinov2Config, Dinov2Model, ResNetConfig

DTYPES = ("float32", "tf32", "float16")
BATCHES = (1, 8, 32)
# cuDNN tries its algorithms in the first.
WARM_UP_RUNS = 2
# The layers of DINOv2 that the parts model reads.
TAPS = (6, 9, 12)

Outputs = Callable[[Any, Any], list[Any]]


def detr() -> tuple[Any, Outputs]:
    def outputs(model: Any, pixels: Any) -> list[Any]:
        found = model(pixels)
        return [found.logits, found.pred_boxes]

    config = DetrConfig(backbone_config=ResNetConfig(out_features=["stage4"]), num_labels=91)
    return DetrForObjectDetection(config), outputs


def dinov2() -> tuple[Any, Outputs]:
    def outputs(model: Any, pixels: Any) -> list[Any]:
        states = model(pixels, output_hidden_states=True).hidden_states
        return [torch.cat([model.layernorm(states[layer]) for layer in TAPS], 2)]

    return Dinov2Model(Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)), outputs


NETWORKS = {"detr": detr, "parts": dinov2}


def median_seconds(run: Callable[[], object], seconds: float) -> float:
    """Of at least one run, and of as many as start within `seconds`."""
    for _ in range(WARM_UP_RUNS if seconds else 0):
        run()
    taken: list[float] = []
    while not taken or sum(taken) < seconds:
        start = time.perf_counter()
        run()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def measure(options: argparse.Namespace, dtype: str) -> None:
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = dtype != "float32"
    numbers = torch.float16 if dtype == "float16" else torch.float32
    # The tensor cores' convolutions want the channels last.
    layout = torch.contiguous_format if dtype == "float32" else torch.channels_last
    model, outputs = NETWORKS[options.network]()
    model = model.eval().to(options.device, numbers, memory_format=layout)
    for batch in options.batches:
        pixels = torch.randn(batch, 3, *options.size).to(numbers)
        pixels = pixels.pin_memory() if options.device == "cuda" else pixels

        def run(pixels: Any = pixels) -> object:
            on_device = pixels.to(options.device, non_blocking=True).contiguous(memory_format=layout)
            return [output.cpu() for output in outputs(model, on_device)]

        try:
            with torch.inference_mode():
                seconds = median_seconds(run, options.seconds)
        except torch.cuda.OutOfMemoryError:
            break
        print(json.dumps({"dtype": dtype, "batch": batch, "seconds": seconds, "torch": torch.__version__}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("--size", type=int, nargs=2, required=True, metavar=("HEIGHT", "WIDTH"))
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--dtypes", choices=DTYPES, nargs="+", default=DTYPES)
    parser.add_argument("--batches", type=int, nargs="+", default=BATCHES)
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    for dtype in options.dtypes:
        measure(options, dtype)


if __name__ == "__main__":
    main()
