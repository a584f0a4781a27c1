"""Threads, other processes, and Ray."""

import multiprocessing
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import ray

import leeway
from simulated import Simulated, same


def test_a_gate_pickles_with_its_options_and_its_check(fit, frames):
    gate = fit.profile.gate(precision=0.8, class_names=["cat", "dog", "traffic light"])
    with pytest.warns(leeway.DriftWarning):
        for boxes, scores, ids in Simulated.of(80, 8, lambda score: 0.1 + score / 4).frames():
            gate(boxes, scores, ids - 1)
    copy = pickle.loads(pickle.dumps(gate))
    assert copy.drift == gate.drift and copy.drift is not None and copy.scenes == gate.scenes
    assert all(same(copy(boxes, scores, ids - 1), gate(boxes, scores, ids - 1)) for boxes, scores, ids in frames[:5])


def test_fits_and_errors_pickle(fit):
    copy = pickle.loads(pickle.dumps(fit))
    assert copy.profile.to_json() == fit.profile.to_json() and copy.report == fit.report
    with pytest.raises(leeway.OptionError) as raised:
        fit.profile.gate(keep=2)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (type(error), str(error), error.code) == (leeway.OptionError, str(raised.value), "budget_share_out_of_range")


def test_threads_share_a_gate(fit, gate, frames):
    alone = fit.profile.gate()
    with ThreadPoolExecutor(8) as pool:
        judged = list(pool.map(lambda frame: gate(*frame), frames * 5))
    assert all(same(own, alone(*frame)) for own, frame in zip(judged, frames * 5, strict=True))
    assert 50 <= gate.scenes <= len(frames)


def test_other_threads_run_while_a_call_works(fit, tmp_path):
    """The call reads a pipe that only another Python thread can fill."""
    pipe = tmp_path / "results.json"
    os.mkfifo(pipe)
    threading.Timer(0.1, pipe.write_text, ["[]"]).start()
    assert leeway.filter(pipe, fit.profile) == []


def count_images(data):
    return leeway.calibrate(data.labels, data.rows, gate="score").report["images"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_calibrates_after_its_parent_has(data, fit):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_images, [data]).get(timeout=300) == fit.report["images"]


def test_ray_data_gives_the_same_verdicts(fit, gate, frames, monkeypatch):
    def judge(row):
        judged = gate(row["boxes"], row["scores"], row["class_ids"])
        return {"image": row["image"], "keep": judged.keep, "risk": judged.risk}

    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    rows = [dict(image=image, boxes=it[0], scores=it[1], class_ids=it[2]) for image, it in enumerate(frames)]
    with ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=100 << 20):
        judged = ray.data.from_items(rows, override_num_blocks=4).map(judge).take_all()
    assert sorted(row["image"] for row in judged) == list(range(len(frames)))
    alone = fit.profile.gate()
    for row in judged:
        right = alone(*frames[row["image"]])
        assert np.array_equal(row["keep"], right.keep) and np.array_equal(row["risk"], right.risk)
