"""`cargo xtask python` builds the package and the command, and runs these tests."""

import json
import os
import subprocess

import pytest

import leeway
from simulated import Simulated


@pytest.fixture(scope="session")
def data():
    return Simulated.of(200, seed=1)


@pytest.fixture(scope="session")
def fit(data):
    return leeway.calibrate(data.labels, data.rows, keep=0.9, gate="learned")


@pytest.fixture
def gate(fit):
    return fit.profile.gate()


@pytest.fixture(scope="session")
def frames():
    return Simulated.of(60, seed=2).frames()


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the command in the test's own folder. Each keyword is first written there as NAME.json."""
    monkeypatch.chdir(tmp_path)

    def run(line, **files):
        for name, value in files.items():
            (tmp_path / f"{name}.json").write_text(json.dumps(value))
        ran = subprocess.run([os.environ["LEEWAY_BINARY"], *line.split()], capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout if "--help" in line else json.loads(ran.stdout)

    return run
