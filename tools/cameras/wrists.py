"""Measures how often a handle is found in close crops of DoorDetect's photos, each given a flat depth of 0.15 m.

python -m tools.cameras.wrists DOORDETECT
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from tools.heads.frames import LEEWAY, Frame
from tools.heads.upright import close_ups

SIZE = (640, 480)
FOCAL = 385
DEPTH_M = 0.15
CROPS = Path("target/wrists")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("doordetect", type=Path)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--leeway", type=Path, default=LEEWAY)
    options = parser.parse_args()
    CROPS.mkdir(parents=True, exist_ok=True)
    np.save(CROPS / "depth.npy", np.full(SIZE[::-1], DEPTH_M))
    middle = np.divide(SIZE, 2)
    rig = {"intrinsics": (FOCAL, FOCAL, *(middle - 0.5))}
    # The handle is in the middle of a crop that the photo's border didn't cut.
    views = close_ups(sorted(options.doordetect.glob("images/*.jpg")))
    misses = []
    for view in [view for view in views if {0, 1}.isdisjoint(view.crop)][: options.count]:
        photo = Image.open(view.path).convert("RGB")
        crop = CROPS / f"{view.path.stem}.png"
        photo.resize(SIZE, box=tuple(np.multiply(view.crop, photo.size * 2))).save(crop)
        parts = Frame(crop, CROPS / "depth.npy", rig).scene(options.leeway)["parts"]
        misses.append(min((np.hypot(*(part["picture"]["handle_px"] - middle)) for part in parts), default=np.inf))
    millimetres = np.array(misses) / FOCAL * DEPTH_M * 1000
    print(f"Of {len(misses)} handles, {(millimetres < 20).sum()} give a part within 20 mm of the label's middle")
    print(f"The misses in mm: {np.sort(millimetres).round()}")


if __name__ == "__main__":
    main()
