"""The labelled pictures with their cameras, and what `leeway scene` makes of them."""

import hashlib
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.heads import nyu

Json = dict[str, Any]
LEEWAY = Path("target/release/leeway")
SCENES = Path("target/scenes")
NYU: Json = {"intrinsics": nyu.INTRINSICS, "color_offset": (0, 0, 0)}
REDKITCHEN: Json = {
    "intrinsics": (525, 525, 320, 240),
    "depth_intrinsics": (585, 585, 320, 240),
    "color_offset": (0.025, 0, 0),
}


@dataclass
class Frame:
    """`depth` is None for a photo that has none. `rig` holds the camera's flags."""

    picture: Path
    depth: Path | None
    rig: Json

    @classmethod
    def of(cls, picture: Path) -> "Frame":
        """A frame of 7-Scenes RedKitchen or of NYU Depth v2, by the depth beside it, or else a plain photo."""
        if picture.name.endswith(".color.jpg"):
            return cls(picture, picture.with_name(picture.name.replace("color.jpg", "depth.png")), REDKITCHEN)
        depth = picture.with_suffix(".png")
        return cls(picture, depth, NYU) if depth.exists() else cls(picture, None, {})

    @classmethod
    def named(cls, data: Path, name: str) -> "Frame":
        paths = [data / folder / name for folder in ("nyu", "redkitchen", "doordetect/images")]
        return cls.of(next(filter(Path.exists, paths), paths[0]))

    def scene(self, leeway: Path, with_depth: bool = True) -> Json:
        """It is kept until the program or a file changes. A frame that is refused has only an empty list of parts."""
        depth = self.depth if with_depth else None
        rig = {name: numbers for name, numbers in self.rig.items() if depth or name == "intrinsics"}
        flags = [f"--{name.replace('_', '-')}={','.join(map(str, numbers))}" for name, numbers in rig.items()]
        command = [str(leeway), "scene", str(self.picture), *flags, *([f"--depth={depth}"] if depth else [])]
        changed = [path.stat().st_mtime_ns for path in (leeway, self.picture, depth) if path]
        kept = SCENES / f"{hashlib.sha256(repr((command, changed)).encode()).hexdigest()[:24]}.json"
        if not kept.exists():
            run = subprocess.run([*command, "--keep-outputs", "--threads=1"], stdout=subprocess.PIPE)
            if run.returncode != 1:
                run.check_returncode()
            SCENES.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(run.stdout or b'{"parts": []}')
        return dict(json.loads(kept.read_bytes()))
