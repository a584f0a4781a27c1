"""What `calibrate` takes, what it gives, and how it refuses."""

import html
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import leeway
from simulated import NAMES, corners, same


def test_frames_in_memory_fit_as_their_rows_do(data, fit, gate, frames):
    named = [
        SimpleNamespace(
            path=f"/data/val/img{image}.jpg",
            names={id - 1: name for id, name in NAMES.items()},
            boxes=SimpleNamespace(xyxy=boxes, conf=scores, cls=ids - 1.0),
        )
        for image, (boxes, scores, ids) in enumerate(data.frames())
    ]
    targets = {}
    for image in np.arange(len(data.labels["images"])):
        objects = [it for it in data.labels["annotations"] if it["image_id"] == image]
        targets[image] = {"boxes": corners(objects), "labels": [it["category_id"] for it in objects]}
    for labels, results in [(data.labels, iter(named)), (targets, dict(enumerate(data.frames())))]:
        profile = leeway.calibrate(labels, results, keep=0.9, gate="learned", threads=1).profile
        boxes, scores, ids = frames[0]
        names = [NAMES[id] for id in ids] if labels is data.labels else ids
        assert same(profile.gate()(boxes, scores, names), gate(*frames[0]))


def test_a_folder_of_labels_and_shards_of_results_are_read(data, fit, tmp_path):
    (tmp_path / "labels").mkdir()
    for image in data.labels["images"]:
        objects = [it for it in data.labels["annotations"] if it["image_id"] == image["id"]]
        edges = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
        xml = "".join(
            f"<object><name>{NAMES[it['category_id']]}</name><bndbox>{edges.format(*box)}</bndbox></object>"
            for it, box in zip(objects, corners(objects), strict=True)
        )
        (tmp_path / f"labels/{image['id']}.xml").write_text(f"<annotation>{xml}</annotation>")
    shards = [tmp_path / "even.json", tmp_path / "odd.json"]
    for parity, path in enumerate(shards):
        rows = [
            {**row, "category_name": NAMES[row["category_id"]]} for row in data.rows if row["image_id"] % 2 == parity
        ]
        path.write_text(json.dumps(rows))
    report = leeway.calibrate(tmp_path / "labels", shards, gate="score").report
    assert (report["images"], report["detections"]) == (200, fit.report["detections"])


def test_notes_are_warnings_at_the_callers_line(data):
    rows = [*data.rows, {**data.rows[0], "image_id": 999}]
    with pytest.warns(leeway.LeewayWarning) as warned:
        report = leeway.calibrate(data.labels, rows, gate="score", verdicts=True).report
    assert [(str(it.message), it.filename) for it in warned] == [(report.notes[0], __file__)]
    assert len(report["verdicts"]) >= len(data.rows)


def test_a_notebook_shows_the_report_in_a_frame_of_its_own(fit):
    (page,) = re.fullmatch(r'<iframe [^<>]* sandbox [^<>]*srcdoc="([^"<>]*)"></iframe>', fit._repr_html_()).groups()
    assert html.unescape(page) == fit.report.html and "<style>" in fit.report.html
    assert "keep=0.9" in fit.report.html and "--keep" not in fit.report.html
    assert fit.report.summary[0] in repr(fit.report)


def test_saving_replaces_only_a_file_of_the_same_kind(fit, tmp_path):
    labels = tmp_path / "val.json"
    labels.write_text('{"images": []}')
    for saved, path in [(fit.profile, tmp_path / "profile.json"), (fit.report, tmp_path / "report.html")]:
        saved.save(path)
        saved.save(path)
        with pytest.raises(leeway.LeewayError):
            saved.save(labels)
    assert labels.read_text() == '{"images": []}'
    assert leeway.Profile.load(tmp_path / "profile.json").class_names == NAMES


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"kep": 0.9}, TypeError, "unexpected keyword argument 'kep'; did you mean 'keep'"),
        ({"keep": 95}, leeway.OptionError, "keep=95 must be a share"),
        ({"keep": float("nan")}, leeway.OptionError, "`keep` can't be nan"),
        ({"miss_cost": "high"}, leeway.OptionError, "`miss_cost`: invalid type"),
        ({"keep": 0.9, "miss_cost": 2}, leeway.OptionError, "only one of `keep`.*`miss_cost`"),
        ({"category_ids": "coco"}, leeway.OptionError, "`category_ids`.*coco80"),
        ({"missing_labels": "none"}, leeway.OptionError, "`missing_labels`.*background"),
        ({"iou": 0.52}, leeway.OptionError, "`iou`"),
        ({"precision": 1, "gate": "score"}, leeway.LeewayError, "can't back precision=1 "),
    ],
)
def test_an_error_names_pythons_argument(data, options, error, words):
    with pytest.raises(error, match=words):
        leeway.calibrate(data.labels, data.rows, **options)


def test_advice_on_an_input_can_be_followed(data):
    rows = [{**row, "category_id": row["category_id"] - 1} for row in data.rows]
    with pytest.raises(leeway.LeewayError, match='^`results` against `labels`: .*add category_ids="from-0"'):
        leeway.calibrate(data.labels, rows)
    assert leeway.calibrate(data.labels, rows, category_ids="from-0", gate="score").profile.class_names[0] == "cat"
    pairs = {name: id - 1 for id, name in NAMES.items()}
    assert leeway.calibrate(data.labels, rows, class_map=pairs, gate="score").profile.class_names[0] == "cat"


def test_files_that_cant_serve_are_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.json"):
        leeway.Profile.load(tmp_path / "absent.json")
    with pytest.raises(leeway.LeewayError, match="not a whole Leeway profile"):
        leeway.Profile.from_json("{}")
    with pytest.raises(leeway.LeewayError, match="fit one on a results file"):
        leeway.Profile.load(Path(__file__).parents[2] / "static/models/detr.profile.json").gate()
    with pytest.raises(leeway.LeewayError, match="^`scene`: "):
        leeway.plan({"parts": 3})
