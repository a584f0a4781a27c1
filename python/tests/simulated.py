"""A made-up detector whose boxes are correct about as often as their scores say."""

from dataclasses import dataclass

import numpy as np

NAMES = {1: "cat", 2: "dog", 3: "traffic light"}
FLOOR = 0.1


@dataclass
class Simulated:
    labels: dict
    rows: list[dict]

    @staticmethod
    def of(images, seed, change_score=lambda score: score):
        random = np.random.default_rng(seed)
        annotations, rows = [], []
        for image in range(images):
            for _ in range(random.integers(4, 12)):
                box = [*random.integers(10, 540, 2).tolist(), *random.integers(30, 90, 2).tolist()]
                entry = {"image_id": image, "category_id": int(random.integers(1, 4))}
                score = random.uniform(FLOOR, 1)
                if random.random() < score:
                    annotations.append({**entry, "id": len(annotations), "bbox": box})
                # A second box on an object is false, which only its neighbour shows.
                for factor in (1, 0.98)[: 1 + (random.random() < 0.25 and score > 2 * FLOOR)]:
                    found = (box + random.normal(0, 1.5, 4)).round(1).tolist()
                    rows.append({**entry, "bbox": found, "score": round(change_score(score * factor), 4)})
        labels = {
            "images": [{"id": id, "file_name": f"img{id}.jpg", "width": 640, "height": 640} for id in range(images)],
            "annotations": annotations,
            "categories": [{"id": id, "name": name} for id, name in NAMES.items()],
        }
        return Simulated(labels, rows)

    def frames(self):
        """Each image's corners, scores and class ids."""
        by_image = {}
        for row in self.rows:
            by_image.setdefault(row["image_id"], []).append(row)
        return [
            (corners(rows), np.array([row["score"] for row in rows]), np.array([row["category_id"] for row in rows]))
            for rows in by_image.values()
        ]


def corners(rows):
    boxes = np.array([row["bbox"] for row in rows], float).reshape(-1, 4)
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def same(first, second):
    """Whether two gates' answers are equal to the bit."""
    fields = ("keep", "risk", "sigma", "margin")
    return all(np.array_equal(getattr(first, name), getattr(second, name), equal_nan=True) for name in fields)
