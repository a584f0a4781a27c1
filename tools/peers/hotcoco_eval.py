"""Times hotcoco's COCO evaluation of two files, from reading them to the summary, on all cores.

    python tools/peers/hotcoco_eval.py LABELS RESULTS

Its last line is JSON. Starting Python and importing hotcoco are not timed.
"""

import json
import sys
import time

from hotcoco import COCO, COCOeval


def main() -> None:
    began = time.perf_counter()
    labels = COCO(sys.argv[1])
    evaluation = COCOeval(labels, labels.load_res(sys.argv[2]), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    print(json.dumps({"seconds": time.perf_counter() - began, "ap50": float(evaluation.stats[1])}))


if __name__ == "__main__":
    main()
