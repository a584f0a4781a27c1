"""Writes a small two-stage detector with random weights, which ends as torchvision's exports do.

usage: two_stage.py OUT.onnx OPSET

Its proposals are cut by their score and suppressed, so their number depends on the picture. A white one has none.
"""

import sys

import numpy as np
import onnx
from onnx import numpy_helper, parser

GRAPH = """
<ir_version: 8, opset_import: ["": OPSET]>
two_stage (float[1, 3, 64, 64] images) => (float[N, 4] boxes, int64[N] labels, float[N] scores)
<int64[1] flat = {-1}, int64[1] first = {0}, int64[2] both = {0, 1}, int64[1] most = {100}, float[1] overlap = {0.5},
 int64[2] rows = {0, -1}, int64 zero = {0}, int64 two = {2}, float cut = {0.5}>
{
    maps = Conv<strides = [8, 8]>(images, kernel)
    heat = Conv<strides = [8, 8]>(images, darkness, bias)
    row = Reshape(heat, flat)
    chances = Sigmoid(row)
    are_likely = Greater(chances, cut)
    places = NonZero(are_likely)
    likely = Squeeze(places, first)
    proposals = Gather(anchors, likely)
    own = Gather(chances, likely)
    shape = Shape(proposals)
    count = ReduceProd<keepdims = 0>(shape)
    is_empty = Equal(count, zero)
    kept = If(is_empty) <
        then_branch = none () => (int64[N] nothing) { nothing = Identity(likely) },
        else_branch = some () => (int64[N] survivors) {
            batch = Unsqueeze(proposals, first)
            by_class = Unsqueeze(own, both)
            triples = NonMaxSuppression(batch, by_class, most, overlap)
            survivors = Gather<axis = 1>(triples, two)
        }>
    boxes = Gather(proposals, kept)
    pictures = Sub(kept, kept)
    grids = RoiAlign<output_height = 2, output_width = 3, spatial_scale = 0.125>(maps, boxes, pictures)
    features = Reshape(grids, rows)
    logits = Gemm(features, classifier)
    shares = Softmax(logits)
    scores = ReduceMax<axes = [1], keepdims = 0>(shares)
    labels = ArgMax<axis = 1, keepdims = 0>(shares)
}
"""


def main() -> None:
    random = np.random.default_rng(0)
    corners = random.uniform(-12, 50, (64, 2))
    weights = {
        "kernel": random.normal(0, 0.1, (4, 3, 8, 8)),
        "darkness": np.full((1, 3, 8, 8), -0.02),
        "bias": np.array([2]),
        "anchors": np.hstack([corners, corners + random.uniform(14, 40, (64, 2))]),
        "classifier": random.normal(0, 0.3, (24, 3)),
    }
    model = parser.parse_model(GRAPH.replace("OPSET", sys.argv[2]))
    model.graph.initializer.extend(numpy_helper.from_array(own.astype(np.float32), at) for at, own in weights.items())
    onnx.save(model, sys.argv[1])


if __name__ == "__main__":
    main()
