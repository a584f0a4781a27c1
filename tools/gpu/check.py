"""Checks Leeway on this machine's GPU: that it finds what the CPU finds, and how fast it is beside PyTorch.

This is the program of the file that `cargo xtask pack` writes. It needs no network. It exits with 1 if anything fails
to run or gives wrong answers. A missed goal of speed, or a dtype that moves risks too far, is only a result.
"""

import argparse
import json
import lzma
import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# No step may take longer, so that one that hangs costs only its own row.
MAX_STEP_SECONDS = 300
# The parts model's patches: their side in pixels, and how many lie along the test photo's width.
PATCH = 14
PATCHES_ACROSS = 46
# Leeway's goals, as multiples of PyTorch's best throughput: in the same dtype, and its own best over float32.
SAME_DTYPE_GOAL = 1.0
FLOAT32_GOAL = 2.0

Row = dict[str, Any]


@dataclass
class Check:
    options: argparse.Namespace
    leeway: list[Row] = field(default_factory=list)
    pytorch: list[Row] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def run(self, step: str, command: list[str], *, is_optional: bool = False) -> list[Row]:
        """The lines of JSON that a command prints, even if it then fails."""
        print(f"== {step}", file=sys.stderr, flush=True)
        # Leeway asks the Python on PATH where NVIDIA's packages are.
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        settings = {name: value for name, value in os.environ.items() if not name.startswith("LEEWAY_")}
        environment = {**settings, "PATH": path, "LEEWAY_CACHE": "cache"}
        with subprocess.Popen(command, cwd=self.options.folder, env=environment, stdout=subprocess.PIPE) as process:
            try:
                printed = process.communicate(timeout=MAX_STEP_SECONDS)[0]
            except subprocess.TimeoutExpired:
                process.kill()
                printed = process.communicate()[0]
        if process.returncode and not is_optional:
            self.failures.append(f"{step}: exit status {process.returncode}")
        return [json.loads(line) for line in printed.splitlines() if line.startswith(b"{")]

    def bench(self, model: str, setting: str, flags: list[str], *, is_optional: bool = False) -> None:
        command = ["./leeway", "bench", "--json", "--seconds", str(self.options.seconds), *self.model_flags(model)]
        rows = self.run(f"Leeway, {model}, {setting}", command + flags, is_optional=is_optional)
        self.leeway += [{**row, "name": model, "setting": setting} for row in rows]
        self.save()

    def model_flags(self, model: str) -> list[str]:
        if model != "own":
            return ["--model", model] + ([] if self.options.real_weights else ["--random-weights"])
        flags = ["--model", "own/model.onnx"]
        for flag, path in [("--profile", "own/profile.json"), ("--images", "own/images")]:
            flags += [flag, path] if (self.options.folder / path).exists() else []
        return flags

    def time_pytorch(self, model: str) -> None:
        """On the input that Leeway had."""
        shape = next((row["input"] for row in self.leeway if row["name"] == model), None)
        if shape is None:
            return
        size = shape[2:] if model == "detr" else [PATCH * shape[1] // PATCHES_ACROSS, PATCH * PATCHES_ACROSS]
        command = [sys.executable, "pytorch_peer.py", model, "--size", *map(str, size)]
        command += ["--device", self.options.device, "--seconds", str(self.options.seconds)]
        command += ["--dtypes", "float32", "--batches", "1"] if self.options.device == "cpu" else []
        self.pytorch += [{**row, "name": model} for row in self.run(f"PyTorch, {model}", command)]
        self.save()

    def save(self) -> None:
        figures = {"leeway": self.leeway, "pytorch": self.pytorch, "failures": self.failures}
        (self.options.out or self.options.folder / "figures.json").write_text(json.dumps(figures, indent=1))

    def peer(self, model: str, dtype: str) -> tuple[float, float] | None:
        """PyTorch's milliseconds for one picture, and its pictures a second at its best batch."""
        rows = [row for row in self.pytorch if (row["name"], row["dtype"]) == (model, dtype)]
        return (1e3 * rows[0]["seconds"], max(row["batch"] / row["seconds"] for row in rows)) if rows else None


def unpack(folder: Path) -> None:
    """Keeps the cache of an earlier run, which has the compiled kernels."""
    if (folder / "leeway.xz").exists():
        shutil.rmtree(folder / "own", ignore_errors=True)
    elif folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} holds other files; name another with --folder")
    with zipfile.ZipFile(sys.argv[0]) as pack:
        pack.extractall(folder)
    binary = folder / "leeway"
    binary.write_bytes(lzma.decompress((folder / "leeway.xz").read_bytes()))
    binary.chmod(0o755)


def table(head: str, rows: list[list[object]]) -> None:
    print(f"\n| {head} |\n|{'---|' * len(head.split('|'))}")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |")


def figure(value: float | None, form: str) -> str:
    """JSON has null for a gap that is infinite."""
    return "inf" if value is None else format(value, form)


def agreement_row(row: Row) -> list[object]:
    gaps = row["agreement"]
    by_boxes = [gaps["boxes"], gaps["unmatched"], figure(gaps["edge_px"], ".2f"), figure(gaps["score"], ".4f")]
    by_boxes += ["" if gaps["risk"] is None else f"{gaps['risk']:.4f}"]
    by_outputs = [figure(gaps["outputs"][norm], ".1e") for norm in ("max", "rms")]
    on_cpu = "" if row["fallbacks"] is None else len(row["fallbacks"])
    if not gaps["boxes"] and row["dtype"] != "float32":
        verdict = "no boxes to judge by"
    else:
        verdict = f"no: {row['disagreement']}" if row["disagreement"] else "yes"
    return [row["name"], row["setting"], *(by_boxes if gaps["boxes"] else [""] * 5), *by_outputs, on_cpu, verdict]


def against(ratio: float, goal: float) -> str:
    return f"{ratio:.2f}x, {'holds' if ratio >= goal else 'MISSED'}"


def speed_row(check: Check, row: Row) -> list[object]:
    ours = [row["name"], row["setting"], f"{row['latency_ms']:.2f}", f"{row['images_per_second']:.1f}"]
    peer = check.peer(row["name"], row["dtype"])
    if peer is None:
        return [*ours, "", "", ""]
    return [*ours, f"{peer[0]:.2f}", f"{peer[1]:.1f}", against(row["images_per_second"] / peer[1], SAME_DTYPE_GOAL)]


def report(check: Check) -> None:
    if check.options.device == "cpu":
        print("This ran on the CPU, with float16 emulated. It says nothing of a GPU's speed.")
    elif shutil.which("nvidia-smi"):
        sys.stdout.flush()
        subprocess.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"])
    head = (
        "Model | Setting | Boxes | Unmatched | Edges, px | Scores | Risks | Outputs, max | rms | Nodes on CPU | Agrees"
    )
    table(head, [agreement_row(row) for row in check.leeway if row["agreement"]])
    head = "Model | Setting | Leeway, ms | Images a second | PyTorch, ms | Images a second | Ratio"
    table(head, [speed_row(check, row) for row in check.leeway])
    print()
    for model in check.options.models:
        rates = [row["images_per_second"] for row in check.leeway if row["name"] == model]
        if peer := check.peer(model, "float32"):
            print(f"{model}: Leeway's best over PyTorch's float32 is {against(max(rates) / peer[1], FLOAT32_GOAL)}")
    for row in check.leeway:
        if row["setting"] != row["dtype"]:
            print(f"{row['name']}, {row['setting']}: on {row['device']} in {row['dtype']}; {row['device_reason']}")
    for failure in check.failures:
        print(f"FAILED {failure}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="cpu tries this check with no GPU")
    models = ("own", "detr", "parts")
    parser.add_argument("--models", choices=models, nargs="+", default=models, help="own is the packed ONNX file")
    parser.add_argument("--real-weights", action="store_true", help="for detr and parts, from a cache or the hub")
    parser.add_argument("--seconds", type=int, default=2, help="of each measurement")
    parser.add_argument("--folder", type=Path, default=Path("leeway-gpu"), help="where it unpacks, and keeps kernels")
    parser.add_argument("--out", type=Path, help="all figures, as JSON [default: figures.json in that folder]")
    check = Check(parser.parse_args())
    device = check.options.device
    unpack(check.options.folder)
    for model in check.options.models:
        for dtype in ("float32", "tf32", "float16") if device == "cuda" else ("float32", "float16"):
            check.bench(model, dtype, ["--device", device, "--dtype", dtype])
        if model == "own" or check.options.real_weights:
            check.bench(model, "the default", [])
        if model == "own":
            check.bench(model, "--onnxruntime auto", ["--onnxruntime", "auto"], is_optional=True)
        else:
            check.time_pytorch(model)
    report(check)
    sys.exit(bool(check.failures))


if __name__ == "__main__":
    main()
