"""Packs the binary, a small ONNX detector and the check of a GPU into one file that Python runs.

`cargo xtask pack` builds the binary and calls this. Paths after `--model`, `--profile` and `--images` are the user's.
"""

import argparse
import lzma
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

MAX_BYTES = 60_000_000
MAX_IMAGES = 64
PICTURES = {".bmp", ".jpeg", ".jpg", ".png", ".webp"}


def compressed(binary: Path, preset: int) -> bytes:
    """Stripped, under xz."""
    with tempfile.TemporaryDirectory() as folder:
        stripped = Path(folder, "leeway")
        subprocess.run(["strip", "-o", stripped, binary], check=True)
        filters = [{"id": lzma.FILTER_X86}, {"id": lzma.FILTER_LZMA2, "preset": preset}]
        return lzma.compress(stripped.read_bytes(), filters=filters)


def users_files(options: argparse.Namespace) -> dict[str, Path]:
    """By their names in the pack."""
    files = {"own/model.onnx": options.model}
    description = options.model.with_suffix(".leeway.json")
    if description.exists():
        files["own/model.leeway.json"] = description
    if options.profile:
        files["own/profile.json"] = options.profile
    if options.images:
        pictures = sorted(path for path in options.images.iterdir() if path.suffix.lower() in PICTURES)
        if not pictures:
            sys.exit(f"{options.images} holds no picture")
        files |= {f"own/images/{place}{path.suffix}": path for place, path in enumerate(pictures[:MAX_IMAGES])}
    return files


def try_here(binary: Path, files: dict[str, Path]) -> None:
    """Runs the packed copy of the model on the CPU, so that a file that doesn't fit is found before it travels."""
    with tempfile.TemporaryDirectory() as folder:
        for name, path in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(path.read_bytes())
        command = [str(binary.resolve()), "bench", "--device", "cpu", "--seconds", "0", "--model", "own/model.onnx"]
        command += ["--profile", "own/profile.json"] if "own/profile.json" in files else []
        command += ["--images", "own/images"] if Path(folder, "own/images").exists() else []
        if subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL).returncode:
            sys.exit("the model doesn't run from these files alone, so nothing was packed")


def main() -> None:
    parser = argparse.ArgumentParser(prog="cargo xtask pack", description=__doc__)
    parser.add_argument("--binary", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--model", type=Path, required=True, help="a small ONNX detector, whole in one file")
    parser.add_argument("--profile", type=Path, help="its profile; without one, scores are compared in place of risks")
    parser.add_argument("--images", type=Path, help=f"a folder, whose first {MAX_IMAGES} pictures are compared too")
    parser.add_argument("--out", type=Path, default=Path("leeway-gpu.pyz"))
    parser.add_argument("--preset", type=int, choices=range(10), default=9, help="xz's; 0 is quick, and larger")
    options = parser.parse_args()
    try:
        files = users_files(options)
        try_here(options.binary, files)
    except OSError as why:
        sys.exit(str(why))
    here = Path(__file__).parent
    files |= {"__main__.py": here / "check.py", "pytorch_peer.py": here / "pytorch_peer.py"}
    with tempfile.TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as pack:
            pack.writestr("leeway.xz", compressed(options.binary, options.preset), zipfile.ZIP_STORED)
            for name, path in files.items():
                pack.write(path, name)
        size = packed.tell()
        if size > MAX_BYTES:
            sys.exit(f"the pack would have {size / 1e6:.1f} MB, over {MAX_BYTES / 1e6:.0f}; take a smaller model")
        packed.seek(0)
        options.out.write_bytes(packed.read())
    print(f"wrote {options.out} ({size / 1e6:.1f} MB); on the GPU's machine, run: python {options.out.name}")


if __name__ == "__main__":
    main()
