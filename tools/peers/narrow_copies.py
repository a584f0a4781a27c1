"""Writes float16 and int8 copies of a YOLOX, by ONNX Runtime's own tools.

usage: narrow_copies.py PHOTOS OUT [MODEL.onnx]

With no model it makes a small one with random weights. OUT gets float32.onnx, float16.onnx, qdq.onnx, qoperator.onnx
and dynamic.onnx. The photos set the ranges of the two static copies.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.transformers.float16 import convert_float_to_float16

# QDQ has a scale for each channel from this operator set on.
OPSET = 13


def small_yolox() -> onnx.ModelProto:
    """For 64x64 pictures and two classes, with each kind of layer that the YOLOs have."""
    random = np.random.default_rng(0)
    nodes: list[onnx.NodeProto] = []
    weights: list[onnx.TensorProto] = []

    def add(kind: str, *inputs: str | np.ndarray, **attributes: int | str | list[int]) -> str:
        name = f"{kind}{len(nodes)}"
        names = [own if isinstance(own, str) else f"{name}.{place}" for place, own in enumerate(inputs)]
        weights.extend(
            numpy_helper.from_array(own, at) for own, at in zip(inputs, names, strict=True) if not isinstance(own, str)
        )
        nodes.append(helper.make_node(kind, names, [name], name, None, None, None, **attributes))
        return name

    def conv(picture: str, inputs: int, outputs: int, stride: int = 1, group: int = 1, gain: float = 1.0) -> str:
        kernel = random.normal(0, gain / (2 * (inputs / group) ** 0.5), (outputs, inputs // group, 3, 3))
        arrays = [own.astype(np.float32) for own in (kernel, random.normal(0, 0.2, outputs))]
        return add("Conv", picture, *arrays, strides=[stride] * 2, pads=[1] * 4, group=group)

    def silu(picture: str) -> str:
        return add("Mul", picture, add("Sigmoid", picture))

    features = add("Relu", conv(silu(conv("images", 3, 8, stride=2, gain=1 / 128)), 8, 8, stride=2))
    features = add("Add", features, add("LeakyRelu", conv(features, 8, 8, group=8)))
    pooled = add("MaxPool", features, kernel_shape=[2, 2], strides=[2, 2])
    features = add("Concat", features, add("Resize", pooled, "", np.array([1, 1, 2, 2], np.float32)), axis=1)
    rows = []
    for _ in range(3):
        features = silu(conv(features, 16, 16, stride=2))
        head = add("Concat", conv(features, 16, 4, gain=0.3), add("Sigmoid", conv(features, 16, 3)), axis=1)
        rows.append(add("Reshape", head, np.array([1, 7, -1])))
    output = add("Transpose", add("Concat", *rows, axis=2), perm=[0, 2, 1])
    ends = [("images", [1, 3, 64, 64]), (output, [1, 84, 7])]
    first, last = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in ends)
    graph = helper.make_graph(nodes, "small", [first], [last], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=8)


class Photos(quantization.CalibrationDataReader):  # type: ignore[misc]
    """The photos as a YOLOX takes them."""

    def __init__(self, folder: Path, model: onnx.ModelProto) -> None:
        self.paths = iter(sorted(folder.glob("*.jpg")))
        self.input = model.graph.input[0]

    def get_next(self) -> dict[str, np.ndarray] | None:
        path = next(self.paths, None)
        photo = cv2.imread(str(path)) if path else None
        if photo is None:
            return None
        side = self.input.type.tensor_type.shape.dim[3].dim_value
        ratio = side / max(photo.shape[:2])
        scaled = cv2.resize(photo, (int(photo.shape[1] * ratio), int(photo.shape[0] * ratio)))
        padded = np.full((side, side, 3), 114, np.float32)
        padded[: scaled.shape[0], : scaled.shape[1]] = scaled
        return {self.input.name: padded.transpose(2, 0, 1)[None]}


def main() -> None:
    photos, out = Path(sys.argv[1]), Path(sys.argv[2])
    model = onnx.version_converter.convert_version(onnx.load(sys.argv[3]), OPSET) if sys.argv[3:] else small_yolox()
    full = out / "float32.onnx"
    onnx.save(model, full)
    onnx.save(convert_float_to_float16(onnx.load(full)), out / "float16.onnx")
    unsigned = quantization.QuantType.QUInt8
    for name, form in [("qdq", quantization.QuantFormat.QDQ), ("qoperator", quantization.QuantFormat.QOperator)]:
        # With 7-bit weights ONNX Runtime's sums saturate on no processor.
        options = {"quant_format": form, "per_channel": True, "activation_type": unsigned, "reduce_range": True}
        quantization.quantize_static(full, out / f"{name}.onnx", Photos(photos, model), **options)
    quantization.quantize_dynamic(full, out / "dynamic.onnx", weight_type=unsigned)


if __name__ == "__main__":
    main()
