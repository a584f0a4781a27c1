"""Where OpenCV's lens models put pixels: `python -m tools.cameras.distortion_oracle > FILE`.

FILE is shared/tests/maths/lift/distortion.json. Each row has a pinhole's pixel, and then the lens's.
"""

import json

import cv2
import numpy as np

FX, FY, CX, CY = 400.0, 405.0, 322.0, 236.5
MODELS = {
    "plumb_bob": [-0.28, 0.09, 0.002, -0.003, -0.012],
    "rational_polynomial": [0.5, -2.7, 0.0006, -0.0003, 1.6, 0.38, -2.5, 1.5],
    "equidistant": [-0.01, 0.045, -0.04, 0.007],
}


def main() -> None:
    matrix = np.array([[FX, 0, CX], [0, FY, CY], [0, 0, 1]])
    ideal = np.array([[CX, CY], [40, 30], [600, 60], [100, 420], [590, 440], [330, 20], [450, 250]])
    rays = np.column_stack([(ideal - [CX, CY]) / [FX, FY], np.ones(len(ideal))])[None]
    cases = []
    for model, coefficients in MODELS.items():
        project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
        bent = project(rays, np.zeros(3), np.zeros(3), matrix, np.array(coefficients))[0].reshape(-1, 2)
        cases.append([[FX, FY, CX, CY], {model: coefficients}, np.hstack([ideal, bent]).round(6).tolist()])
    print("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]")


if __name__ == "__main__":
    main()
