"""Covers the convex hull of each of the Panda's collision meshes with spheres, and prints them as JSON.

    pip install numpy scipy pybullet==3.2.7
    python tools/fit_spheres.py > shared/plan/src/robot/spheres.json
"""

import json
from pathlib import Path

import numpy as np
import pybullet_data
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2
from scipy.optimize import minimize
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

Points = NDArray[np.float64]
MESHES = Path(pybullet_data.getDataPath()) / "franka_panda" / "meshes" / "collision"
FINGER_OPENING = 0.02


def mesh(name: str) -> Points:
    lines = (MESHES / f"{name}.obj").read_text().splitlines()
    return np.array([line.split()[1:4] for line in lines if line.startswith("v ")], float)


def on_hand(points: Points) -> Points:
    """From the hand's frame to that of link 7."""
    c = np.sqrt(0.5)
    return points @ np.array([[c, -c, 0], [c, c, 0], [0, 0, 1]]) + [0, 0, 0.107]


def surface(hull: ConvexHull, step: float) -> Points:
    """Points such that all of the surface lies within `step` of one."""
    samples = []
    for a, b, c in hull.points[hull.simplices]:
        n = int(np.ceil(max(np.linalg.norm(edge) for edge in (b - a, c - b, a - c)) / (0.5 * step)))
        i, j = np.nonzero(np.add.outer(np.arange(n + 1), np.arange(n + 1)) <= n)
        samples.append(a + np.outer(i / n, b - a) + np.outer(j / n, c - a))
    points = np.concatenate(samples)
    return points[np.unique(np.floor(points / (0.4 * step)), axis=0, return_index=True)[1]]


def depth(hull: ConvexHull, points: Points) -> Points:
    """How far inside the hull each point is."""
    return -(points @ hull.equations[:, :3].T + hull.equations[:, 3]).max(1)


def cover(vertices: Points, excess: float) -> Points:
    """Rows of x, y, z and radius that enclose the hull and pass it by at most `excess`."""
    hull, step = ConvexHull(vertices), 0.12 * excess
    axes = [np.arange(low, high, 0.4 * excess) for low, high in zip(vertices.min(0), vertices.max(0))]
    centres = np.stack(np.meshgrid(*axes), -1).reshape(-1, 3)
    centres = centres[depth(hull, centres) > 0]
    reach = depth(hull, centres) + excess - step
    points = np.concatenate([surface(hull, step), centres])
    random, left, chosen = np.random.default_rng(0), points, []
    while len(left):
        # Greedy set cover, counted on a sample of what is left.
        sample = left[random.permutation(len(left))[:600]]
        chosen.append(int((cdist(centres, sample) <= reach[:, None]).sum(1).argmax()))
        left = left[np.linalg.norm(left - centres[chosen[-1]], axis=1) > reach[chosen[-1]]]
    slack = reach[chosen, None] - cdist(centres[chosen], points)
    needed = np.ones(len(chosen), bool)
    for sphere in range(len(chosen)):
        needed[sphere] = False
        needed[sphere] = not (slack[needed] >= 0).any(0).all()
    return np.c_[centres[chosen], reach[chosen] + step][needed]


def groups(link: int, spheres: Points, count: int) -> list[dict[str, object]]:
    """Clusters of the spheres, each with a sphere that bounds it."""
    labels = kmeans2(spheres[:, :3], count, minit="++", seed=0)[1]
    found = []
    for members in (spheres[labels == label] for label in range(count)):

        def radius(centre: Points, members: Points = members) -> float:
            return float((np.linalg.norm(members[:, :3] - centre, axis=1) + members[:, 3]).max())

        centre = minimize(radius, members[:, :3].mean(0), method="Nelder-Mead").x
        rows = (np.r_[[[*centre, radius(centre) + 1e-4]], members] + [0, 0, 0, 2e-5]).round(5).tolist()
        found.append({"link": link, "bound": rows[0], "spheres": rows[1:]})
    return found


def main() -> None:
    finger = mesh("finger") + [0, FINGER_OPENING, 0.0584]
    # Each solid's link, its points, how far spheres may pass it, and how many groups they form.
    solids = [(0, mesh("link0"), 0.025, 2)] + [(n, mesh(f"link{n}"), 0.018, 2) for n in (1, 2)]
    solids += [(n, mesh(f"link{n}"), 0.015, count) for n, count in ((3, 2), (4, 2), (5, 3))]
    solids += [(n, mesh(f"link{n}"), 0.012, 1) for n in (6, 7)] + [(7, on_hand(mesh("hand")), 0.01, 3)]
    solids += [(7, on_hand(finger * [side, side, 1]), 0.007, 1) for side in (1, -1)]
    found = [group for link, points, excess, count in solids for group in groups(link, cover(points, excess), count)]
    print("[\n" + ",\n".join(json.dumps(group, separators=(",", ":")) for group in found) + "\n]")


if __name__ == "__main__":
    main()
