"""The running check, as a user meets it. Its rate of false alarms is tested with the mathematics."""

import pytest

import leeway
from simulated import FLOOR, Simulated


def harder(score):
    return FLOOR + (score - FLOOR) ** 3


def test_drift_warns_once_and_clears_when_it_ends(gate):
    assert not any(gate(*frame).drifted for frame in Simulated.of(300, seed=7).frames())
    with pytest.warns(leeway.DriftWarning) as warned:
        drifted = [gate(*frame).drifted for frame in Simulated.of(100, 8, harder).frames()]
    assert len(warned) == 1 and not drifted[0] and drifted[-1]
    assert gate.drift.codes == ("drift",) and gate.drift.gap > 0.15

    for frame in Simulated.of(300, seed=9).frames():
        gate(*frame)
    assert gate.drift is None
    with pytest.warns(leeway.DriftWarning):
        for frame in Simulated.of(100, 10, harder).frames():
            gate(*frame)
    gate.reset()
    assert (gate.drift, gate.scenes) == (None, 0)


def test_one_hard_scene_that_stays_in_view_counts_once(gate):
    boxes, scores, ids = Simulated.of(1, 8, harder).frames()[0]
    for step in range(1000):
        gate(boxes + step % 3, scores, ids)
    assert (gate.drift, gate.scenes) == (None, 1)


def test_a_raised_score_cut_is_named(gate, frames):
    with pytest.warns(leeway.DriftWarning) as warned:
        for frame in frames:
            gate(*(array[frame[1] >= 0.25] for array in frame))
    assert gate.drift.codes[0] == "score_cut_suspected"
    assert "under 0.25" in gate.drift.message and "`score_cut`" in str(warned[0].message)
