"""What a gate takes in a user's loop, and what it refuses."""

from types import SimpleNamespace

import numpy as np
import pytest

import leeway
from simulated import NAMES, Simulated, same


class Tensor:
    """As PyTorch's, which NumPy can't read while it has a gradient, is on a GPU, or is in bfloat16."""

    def __init__(self, array, faults=frozenset({"gradient", "cuda"})):
        self.array, self.faults = array, faults
        self.dtype = "torch.bfloat16" if "bfloat16" in faults else f"torch.{array.dtype}"

    def detach(self):
        return Tensor(self.array, self.faults - {"gradient"})

    def cpu(self):
        return Tensor(self.array, self.faults - {"cuda"})

    def float(self):
        return Tensor(self.array.astype(np.float32), self.faults - {"bfloat16"})

    def numpy(self):
        if self.faults:
            raise RuntimeError(f"can't convert a tensor with {self.faults}")
        return self.array


def ultralytics(boxes, scores, ids, names=NAMES):
    """Its class ids are floats, and its columns are views of one array."""
    data = np.column_stack([boxes, scores, ids]).astype(np.float32)
    columns = SimpleNamespace(xyxy=Tensor(data[:, :4]), conf=Tensor(data[:, -2]), cls=Tensor(data[:, -1]))
    return SimpleNamespace(boxes=columns, names=names)


def supervision(boxes, scores, ids, **data):
    return SimpleNamespace(xyxy=boxes, confidence=scores, class_id=ids, data=data)


def torchvision(boxes, scores, ids):
    return {"boxes": Tensor(boxes), "scores": Tensor(scores, {"bfloat16"}), "labels": Tensor(ids)}


SHAPES = [
    ultralytics,
    supervision,
    torchvision,
    lambda *arrays: [ultralytics(*arrays)],
    lambda *arrays: ultralytics(*arrays).boxes,
    lambda *arrays: np.asfortranarray(np.column_stack(arrays)),
    lambda *arrays: tuple(array.tolist() for array in arrays),
    lambda boxes, scores, ids: (boxes, scores[:, None], ids.astype(np.uint8)),
    lambda boxes, scores, ids: (boxes, scores, np.repeat(ids, 2)[::2]),
    lambda boxes, scores, ids: (boxes, scores, [NAMES[id].upper() for id in ids]),
    lambda boxes, scores, ids: (boxes, scores, np.array([NAMES[id] for id in ids], "S")),
    lambda *arrays: tuple(array[None] for array in arrays),
    lambda *arrays: np.column_stack(arrays)[None],
]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_frameworks_result_gets_the_arrays_verdicts(gate, frames, shape):
    assert all(same(gate(shape(*frame)), gate(*frame)) for frame in frames[:5])


@pytest.mark.parametrize("shape", SHAPES)
def test_a_frame_may_be_empty(gate, shape):
    judged = gate(shape(np.empty((0, 4)), np.empty(0), np.empty(0, int)))
    assert (judged.keep.shape, judged.keep.dtype, judged.margin.shape) == ((0,), bool, (0, 4))


def test_the_order_of_the_boxes_changes_no_verdict(gate, frames):
    forwards, backwards = gate(*frames[0]), gate(*(array[::-1] for array in frames[0]))
    assert forwards.risk.tolist() == backwards.risk[::-1].tolist()


def test_one_class_serves_all_the_boxes(gate, frames):
    boxes, scores, _ = frames[0]
    right = gate(boxes, scores, [2] * len(boxes))
    assert same(gate(boxes, scores, 2), right) and same(gate(boxes, scores, NAMES[2]), right)


def test_a_result_is_not_converted_twice(gate, frames):
    for shape, told in [(ultralytics, {"box_format": "xywh"}), (supervision, {"normalised_to": (640, 480)})]:
        with pytest.raises(leeway.OptionError, match="for arrays"):
            gate(shape(*frames[0]), **told)


def test_arrays_of_the_native_types_are_read_whatever_their_strides(gate, frames):
    right = gate(*frames[0])
    boxes, scores, ids = (own.astype(kind) for own, kind in zip(frames[0], ["f4", "f4", "i8"], strict=True))
    for own in (boxes, np.asfortranarray(boxes), np.hstack([boxes, boxes])[:, :4]):
        assert same(gate(own, scores, ids), right) and same(gate(own, np.repeat(scores, 2)[::2], ids), right)


def test_half_precision_is_read(gate, frames):
    boxes, scores, ids = (array.astype(np.float16) for array in frames[0])
    assert same(gate(boxes, scores, ids), gate(boxes.astype(float), scores.astype(float), ids.astype(int)))


def test_names_decide_where_the_loop_numbers_classes_otherwise(fit, gate, frames):
    names = {id - 1: name for id, name in NAMES.items()}
    told = fit.profile.gate(class_names=list(names.values()))
    for boxes, scores, ids in frames[:10]:
        right = gate(boxes, scores, ids)
        assert same(gate(ultralytics(boxes, scores, ids - 1, names)), right)
        assert same(gate(supervision(boxes, scores, ids - 1, class_name=np.array([NAMES[id] for id in ids]))), right)
        assert same(told(boxes, scores, ids - 1), right)


def test_an_unknown_name_goes_by_its_id_only_while_the_other_names_agree_with_theirs(gate, frames):
    boxes, scores, ids = frames[0]
    assert same(gate(ultralytics(boxes, scores, ids, {**NAMES, 3: "signal"})), gate(boxes, scores, ids))
    with pytest.warns(leeway.LeewayWarning, match="not judged.*'signal'"):
        judged = gate(ultralytics(boxes, scores, ids - 1, {0: "cat", 1: "dog", 2: "signal"}))
    assert judged.unjudged.tolist() == (ids == 3).tolist() and judged.unjudged.any()


def test_bare_ids_that_are_shifted_are_refused(gate, frames):
    with pytest.raises(leeway.LeewayError, match="one higher.*`class_names`"), pytest.warns(leeway.LeewayWarning):
        for boxes, scores, ids in frames[:5]:
            gate(boxes[:4], scores[:4], ids[:4] - 1)


def test_cocos_80_ids_are_not_taken_for_its_91():
    data = Simulated.of(100, seed=6)
    as_91 = {1: 1, 2: 18, 3: 90}
    for entry in data.rows + data.labels["annotations"]:
        entry["category_id"] = as_91[entry["category_id"]]
    data.labels["categories"] = [{"id": as_91[id], "name": name} for id, name in NAMES.items()]
    gate = leeway.calibrate(data.labels, data.rows, gate="score").profile.gate()
    boxes, scores, ids = max(data.frames(), key=lambda frame: len(frame[0]))
    with pytest.raises(leeway.LeewayError, match="COCO's 91"):
        gate(boxes, scores, [{1: 0, 18: 16, 90: 79}[id] for id in ids])


def test_a_class_that_the_labels_lack_has_no_risk_and_is_kept_only_if_asked(fit, gate):
    frame = [[10, 10, 60, 60], [100, 100, 160, 160]], [0.99, 0.99], [1, 77]
    with pytest.warns(leeway.LeewayWarning, match="keep_unjudged=True") as warned:
        judged = gate(*frame)
        gate(*frame)
    assert len(warned) == 1 and warned[0].filename == __file__
    assert judged.keep.tolist() == [True, False] and np.isnan(judged.margin[1]).all()
    with pytest.warns(leeway.LeewayWarning):
        assert fit.profile.gate(keep_unjudged=True)(*frame).keep.all()


def test_other_box_formats_are_refused_until_they_are_named(gate, frames):
    boxes, scores, ids = frames[0]
    sizes = boxes[:, 2:] - boxes[:, :2]
    right = gate(boxes, scores, ids)
    for given, told in [
        (np.hstack([boxes[:, :2], sizes]), {"box_format": "xywh"}),
        (np.hstack([boxes[:, :2] + sizes / 2, sizes]), {"box_format": "cxcywh"}),
        (boxes / [640, 700, 640, 700], {"normalised_to": (640, 700)}),
    ]:
        with pytest.raises(leeway.LeewayError, match=next(iter(told))):
            gate(given, scores, ids)
        assert same(gate(given, scores, ids, **told), right)


def test_rows_of_padding_are_rejected_and_sway_no_other(gate, frames):
    rows = np.column_stack(frames[0])
    padding = np.array([[0, 0, 0, 0, 0, 1]] * 3)
    with pytest.warns(leeway.LeewayWarning, match="score well under"):
        judged = gate(np.vstack([rows, padding]))
    assert judged.risk[:-3].tolist() == gate(rows).risk.tolist() and not gate(padding).keep.any()


BOX = [10, 10, 60, 60]


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        (([[10, 10, np.nan, 60]], [0.5], [1]), "bad_corners"),
        (([BOX], [np.nan], [1]), "bad_score"),
        (([BOX], [57], [1]), "bad_score"),
        (([BOX], [1], [0.57]), "bad_class_id"),
        (([BOX], [0.5], [np.inf]), "bad_class_id"),
        (([BOX], [0.5, 0.5], [1]), "unequal_array_lengths"),
        (([[BOX], [BOX]], [0.5], [1]), "bad_shape"),
        (([BOX], [0.5], None), "no_class_ids"),
        ((supervision(np.array([BOX]), None, np.array([1])),), "no_scores"),
        ((SimpleNamespace(boxes=None),), "no_boxes"),
        (([BOX] * 10_001, [0.5] * 10_001, [1] * 10_001), "too_many_boxes"),
    ],
)
def test_a_faulty_frame_is_refused_and_the_gate_goes_on(gate, frame, code):
    with pytest.raises(leeway.LeewayError) as raised:
        gate(*frame)
    assert raised.value.code == code
    assert gate([BOX], [0.99], [1]).keep.all()


def test_what_is_not_one_images_boxes_is_a_type_error(gate, frames):
    for given in ([ultralytics(*frames[0])] * 2, frames[0][0], None, {"bboxes": []}):
        with pytest.raises(TypeError, match="boxes|one at a time"):
            gate(given)
