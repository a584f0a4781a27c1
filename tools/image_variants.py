"""Saves one picture in many ways into FOLDER/saved, and each as Pillow shows it, in plain RGB, into FOLDER/shown."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

FORMATS = {"jpg": "JPEG", "tif": "TIFF", "png": "PNG", "webp": "WEBP", "bmp": "BMP", "gif": "GIF"}
ORIENTATION, PREDICTOR = 274, 317
TURN = Image.Transpose
# What stores a picture so that each EXIF orientation from 2 on shows it upright.
STORED = [TURN.FLIP_LEFT_RIGHT, TURN.ROTATE_180, TURN.FLIP_TOP_BOTTOM, TURN.TRANSPOSE, TURN.ROTATE_90, TURN.TRANSVERSE,
          TURN.ROTATE_270]


def save(folder: Path, name: str, image: Image.Image, **options: Any) -> None:
    path = folder / "saved" / name
    image.save(path, FORMATS[path.suffix[1:]], **options)
    if name.startswith("premultiplied"):
        # Pillow reads such alpha, but writes only the plain kind of the ExtraSamples entry.
        entry = b"\x52\x01\x03\0\x01\0\0\0"
        path.write_bytes(path.read_bytes().replace(entry + b"\x02", entry + b"\x01"))
    shown = ImageOps.exif_transpose(Image.open(path))
    if shown.mode == "I;16":
        shown = Image.fromarray((np.asarray(shown) // 257).astype("u1"))
    white = Image.new("RGBA", shown.size, "white")
    Image.alpha_composite(white, shown.convert("RGBA")).convert("RGB").save(folder / "shown" / f"{name}.png")


def main(folder: Path) -> None:
    for part in ("saved", "shown"):
        (folder / part).mkdir()
    y, x = np.mgrid[:100, :200]
    pixels = np.dstack([x // 4, 2 * y, 250 - x]).astype("u1")
    pixels[25:75, 50:100] = (230, 120, 60)
    rgb, alpha = Image.fromarray(pixels), Image.fromarray(np.where(x > 150, 60, 255).astype("u1"))
    grey, palette, rgba = rgb.convert("L"), rgb.quantize(256), Image.merge("RGBA", [*rgb.split(), alpha])
    kinds = [
        ("grey", grey, "jpg png tif bmp"),
        ("grey-alpha", Image.merge("LA", [grey, alpha]), "png tif"),
        ("deep", Image.fromarray(np.asarray(grey).astype("u2") * 257), "png tif"),
        ("palette", palette, "png tif bmp gif"),
        ("alpha", rgba, "png tif webp"),
        ("cmyk", rgb.convert("CMYK"), "jpg tif"),
    ]
    for kind, image, endings in kinds:
        for ending in endings.split():
            save(folder, f"{kind}.{ending}", image)
    save(folder, "progressive.jpg", rgb, progressive=True)
    save(folder, "ycbcr.tif", rgb.convert("YCbCr"), compression="jpeg")
    save(folder, "extra-channel.tif", rgb.convert("RGBX"), compression="tiff_lzw", tiffinfo={PREDICTOR: 2})
    save(folder, "premultiplied.tif", Image.merge("RGBA", rgba.convert("RGBa").split()))
    save(folder, "big.tif", rgb, big_tiff=True)
    save(folder, "palette-big.tif", palette, big_tiff=True)
    save(folder, "palette-turned.tif", palette.transpose(TURN.ROTATE_180), tiffinfo={ORIENTATION: 3}, compression="tiff_lzw")
    for orientation, turn in enumerate(STORED, 2):
        exif = Image.Exif()
        exif[ORIENTATION] = orientation
        save(folder, f"turned-{orientation}.jpg", rgb.transpose(turn), exif=exif)


main(Path(sys.argv[1]))
