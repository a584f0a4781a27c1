"""The package answers as the command does."""

import re
from pathlib import Path

import numpy as np
import pytest

import leeway
from leeway import options
from simulated import Simulated

SCENE = Path(__file__).parents[2] / "tests/fixtures/drawer.json"


def figures(report):
    """Without the sentences, which each words its own way."""
    return {key: value for key, value in report.items() if key not in ("summary", "notes", "grouping")}


def assert_gates_as(rows, gate, frames):
    judged = [gate(*frame) for frame in frames]
    keep, risk, margin = (np.concatenate([getattr(it, name) for it in judged]) for name in ("keep", "risk", "margin"))
    assert keep.tolist() == [bool(row["keep"]) for row in rows]
    assert 0 < keep.sum() < len(keep)
    np.testing.assert_array_equal(risk, np.array([row["risk"] for row in rows], np.float32))
    margins = [row["interval"]["margin"] if row["interval"] else [None] * 4 for row in rows]
    np.testing.assert_array_equal(margin, np.array(margins, np.float32))


@pytest.mark.parametrize(
    ("flags", "budget"),
    [
        ("", {}),
        ("--precision 0.8 --iou 0.5:0.6", {"precision": 0.8, "iou": (0.5, 0.6)}),
        ("--keep 0.8 --per-class", {"keep": 0.8, "per_class": True}),
        ("--recall 0.7", {"recall": 0.7}),
        ("--image-recall 0.95", {"image_recall": 0.95}),
        ("--miss-cost 3", {"miss_cost": 3}),
    ],
)
def test_verdicts_equal_the_commands(command, fit, flags, budget):
    new = Simulated.of(40, seed=3)
    new.rows[3]["category_id"] = 77
    new.rows[20]["score"] = 0.01
    fit.profile.save("profile.json")
    rows = command(f"filter --detections new.json --profile profile.json {flags}", new=new.rows)
    with pytest.warns(leeway.LeewayWarning) as warned:
        assert_gates_as(rows, leeway.Profile.load("profile.json").gate(**budget), new.frames())
        assert leeway.filter("new.json", "profile.json", **budget) == rows
    assert {warning.message.code for warning in warned} == {"unjudged_boxes", "below_floor"}


def test_a_stated_score_cut_gives_the_gate_that_the_command_finds(command, fit):
    new = Simulated.of(100, seed=4)
    new.rows = [row for row in new.rows if row["score"] >= 0.3]
    fit.profile.save("profile.json")
    rows = command("filter --detections new.json --profile profile.json --precision 0.7", new=new.rows)
    with pytest.warns(leeway.LeewayWarning, match="score cut of about 0.3"):
        gate = fit.profile.gate(precision=0.7, score_cut=min(row["score"] for row in new.rows))
    assert_gates_as(rows, gate, new.frames())


def test_profiles_and_figures_equal_the_commands(command, data, fit):
    line = "calibrate --labels val.json --detections results.json --keep 0.9 --gate learned --out profile.json"
    assert figures(command(line, val=data.labels, results=data.rows)) == figures(fit.report)
    assert Path("profile.json").read_text() == fit.profile.to_json()

    test = Simulated.of(50, seed=5)
    line = "evaluate --labels val.json --detections results.json --profile profile.json --remove 0.5"
    measured = command(line, val=test.labels, results=test.rows)
    assert figures(measured) == figures(leeway.evaluate("val.json", Path("results.json"), fit.profile, remove=0.5))


def test_plans_and_fused_scenes_equal_the_commands(command):
    first = leeway.plan(SCENE, min_success=0.5, seed=3)
    theirs = command(f"plan {SCENE} --min-success 0.5 --seed 3")
    assert first["plans"] == theirs["plans"] != [] and first["verdict"] == theirs["verdict"]

    second = leeway.plan(first["scene"], from_=first, trajectory=True)
    theirs = command("plan scene.json --from first.json --trajectory", scene=first["scene"], first=first)
    assert second["trajectory"] == theirs["trajectory"] and second["trajectory"]["points"]
    assert leeway.fuse([SCENE, first["scene"]])["parts"] == command(f"fuse {SCENE} scene.json")["parts"]


# These choose or run a network, describe a robot, or are a positional argument or a method here.
NOT_KEYWORDS = """help device dtype onnxruntime hub weights cache no-output-cache model dropout views log-format
    labels detections profile out report from robot srdf arm tip tool gripper hold package-path mount column drive"""


@pytest.mark.parametrize(
    ("verb", "keywords"),
    [
        ("calibrate", options.CalibrateOptions),
        ("evaluate", options.EvaluateOptions),
        ("filter", options.FilterOptions),
        ("plan", options.PlanOptions),
    ],
)
def test_every_flag_is_a_keyword(command, verb, keywords):
    flags = set(re.findall(r"^ +(?:-\w, )?--([a-z-]+)", command(f"{verb} --help"), re.MULTILINE))
    # Every command takes a seed, and only some use it.
    own = {name.rstrip("_").replace("_", "-") for name in keywords.__annotations__} | {"seed"}
    assert flags - set(NOT_KEYWORDS.split()) == own
