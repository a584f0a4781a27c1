"""What `leeway` finds in the labelled frames, and variants of those frames to learn from."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import uniform_filter1d

from tools.heads.frames import Frame, Json

# A handle's tight box is at least this many pixels each way from its middle.
MIN_HALF_PX = 2.5
# In a variant, this share of the panels is lost, and the others' sides move by up to this share of their size.
LOST_PANELS = 0.25
PANEL_JITTER = 0.07


def panels(leeway: Path, frame: Frame) -> list[Json]:
    command = [str(leeway), "detect", str(frame.picture), "--model=parts", "--format=json", "--resume"]
    return [
        {
            "bbox": it["box"],
            "score": it["score"],
            "risk": it["risk"],
            "scale_px": np.maximum(it["sigma"][:2], it["sigma"][2:]).tolist(),
        }
        for it in json.loads(subprocess.check_output(command))["detections"]
        if it["label"] == "panel"
    ]


def pixel_from_place(camera: Json, part: Json, out: float) -> NDArray[np.float64]:
    """The homography from the plane that lies `out` before a part's face, in metres right and down from its handle."""
    fx, fy, cx, cy = camera["intrinsics"]
    normal = np.array([np.cos(part["yaw"]), np.sin(part["yaw"]), 0])
    origin = part["handle"] + normal * (out - part["standoff"])
    world_from_place = np.array([[-normal[1], normal[0], 0, 0], [0, 0, -1, 0], [*origin, 1]]).T
    lens = np.array([[fx, 0, cx + 0.5], [0, fy, cy + 0.5], [0, 0, 1]])
    homography: NDArray[np.float64] = lens @ np.linalg.inv(camera["world_from_camera"])[:3] @ world_from_place
    return homography


def handles(scene: Json) -> list[Json]:
    """The sightings that a scene's parts came from."""
    found = []
    for part in scene["parts"]:
        shape = part.get("handle_shape", {})
        half = shape.get("bar", {"length": 0.03})["length"] / 2
        step = [0, half, 1] if part["handle_axis"] == "vertical" else [half, 0, 1]
        end = pixel_from_place(scene["camera"], part, part["standoff"]) @ step
        middle = np.array(part["picture"]["handle_px"])
        half_px = np.abs(end[:2] / end[2] - middle)
        half_px = np.maximum(half_px, MIN_HALF_PX if "bar" in shape else half_px.max())
        bbox = [*(middle - half_px), *(middle + half_px)]
        score, scale_px = part["picture"]["score"], part["picture"]["sigma_px"]
        found.append({"bbox": bbox, "score": score, "risk": 0, "scale_px": scale_px, "is_knob": "knob" in shape})
    return found


def variants(frame: Frame, handles: list[Json], panels: list[Json], random: np.random.Generator) -> Iterator[bytes]:
    """For the example `front_choices`: the frame as it is, as a plain photo would place it, and blurred and dim."""
    assert frame.depth
    rgb = np.array(Image.open(frame.picture).convert("RGB"))
    millimetres = np.array(Image.open(frame.depth))
    depth = (np.where(millimetres == 65535, 0, millimetres) / 1000).astype("<f4")
    header = {"size": rgb.shape[1::-1], "depth_size": depth.shape[::-1], "handles": handles, **frame.rig}

    def job(rgb: NDArray[Any], **fields: Any) -> bytes:
        return json.dumps(header | fields).encode() + b"\n" + rgb.astype(np.uint8).tobytes() + depth.tobytes()

    def jittered(panel: Json) -> Json:
        left, top, right, bottom = panel["bbox"]
        moves = random.uniform(-PANEL_JITTER, PANEL_JITTER, 4) * np.tile([right - left, bottom - top], 2)
        return panel | {"bbox": list(panel["bbox"] + moves)}

    def worse_panels() -> list[Json]:
        return [jittered(panel) for panel in panels if random.random() > LOST_PANELS]

    yield job(rgb, panels=panels)
    yield job(rgb, panels=worse_panels(), plane_error=[random.uniform(0.9, 1.1), random.uniform(-0.1, 0.1)])
    gain = random.uniform(0.4, 1)
    blurred = uniform_filter1d(rgb.astype(np.float32), random.choice([3, 5, 7]), axis=1)
    noisy = blurred * gain + 30 * (1 - gain) + random.uniform(-5, 5, rgb.shape)
    yield job(noisy.clip(0, 255), panels=worse_panels())
