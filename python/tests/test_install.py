"""The real wheel, as pip builds it from the checkout. It is unoptimised here, which compiles several times as fast."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

USE = """
import importlib.metadata, importlib.resources, json, sys, leeway
judged = leeway.Profile.load("profile.json").gate()([[10, 10, 60, 60]], [0.7], [1])
print(json.dumps({
    "file": leeway.__file__,
    "risk": judged.risk.tolist(),
    "needs": importlib.metadata.requires("leeway"),
    "typed": [importlib.resources.files(leeway).joinpath(name).is_file() for name in ("py.typed", "_native.pyi")],
    "frameworks": sorted({"torch", "supervision", "ultralytics", "ray", "typing_extensions"} & set(sys.modules)),
}))
"""


def test_a_wheel_from_the_checkout_installs_and_gates(fit, gate, tmp_path):
    def run(*arguments, **variables):
        environment = {**os.environ, **variables}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    run("-m", "pip", "wheel", "-q", "--no-deps", Path(__file__).parents[1], MATURIN_PEP517_ARGS="--profile dev")
    (wheel,) = tmp_path.glob("leeway-*-cp310-abi3-*.whl")
    run("-m", "pip", "install", "-q", "--no-deps", "--target", "installed", wheel)
    fit.profile.save(tmp_path / "profile.json")
    used = json.loads(run("-c", USE, PYTHONPATH=str(tmp_path / "installed")))
    assert Path(used.pop("file")).is_relative_to(tmp_path)
    np.testing.assert_allclose(used.pop("risk"), gate([[10, 10, 60, 60]], [0.7], [1]).risk, rtol=1e-5)
    assert used == {"needs": ["numpy>=1.21"], "typed": [True, True], "frameworks": []}
