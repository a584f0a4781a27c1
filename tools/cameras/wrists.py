"""Measures how often a handle is found in close crops of DoorDetect's photos, each given a flat depth of 0.15 m.

python -m tools.cameras.wrists DOORDETECT
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from tools.heads.upright import close_ups

SIZE = (640, 480)
FOCAL = 385


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("doordetect", type=Path)
    parser.add_argument("--count", type=int, default=24)
    parser.add_argument("--leeway", type=Path, default=Path("target/release/leeway"))
    parser.add_argument("--keep", type=Path, help="a folder for the crops and their scenes")
    options = parser.parse_args()
    folder = options.keep or Path(tempfile.mkdtemp())
    np.save(folder / "depth.npy", np.full(SIZE[::-1], 0.15))
    flags = ["--depth", folder / "depth.npy", "--intrinsics", f"{FOCAL},{FOCAL},319.5,239.5", "--threads=1"]
    # The handle is in the middle of a crop that the photo's border didn't cut.
    views = [view for view in close_ups(sorted(options.doordetect.glob("images/*.jpg"))) if {0, 1}.isdisjoint(view.crop)]
    misses = []
    for view in views[: options.count]:
        photo = Image.open(view.path).convert("RGB")
        crop = folder / f"{view.path.stem}.png"
        photo.resize(SIZE, box=tuple(np.multiply(view.crop, photo.size * 2))).save(crop)
        answer = subprocess.run([options.leeway, "scene", crop, *flags], capture_output=True, check=True).stdout
        crop.with_suffix(".json").write_bytes(answer)
        pixels = [part["picture"]["handle_px"] for part in json.loads(answer)["parts"]]
        misses.append(min((np.hypot(x - SIZE[0] / 2, y - SIZE[1] / 2) for x, y in pixels), default=np.inf))
    millimetres = np.array(misses) / FOCAL * 110
    print(f"Of {len(misses)} handles, {(millimetres < 20).sum()} give a part within 20 mm of the label's middle")
    print(f"The misses in mm: {np.sort(millimetres).round()}")


if __name__ == "__main__":
    main()
