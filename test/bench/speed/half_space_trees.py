"""Times River's HalfSpaceTrees, at its defaults, on rows read from standard input as JSON."""

import json
import sys
import time

import river
from river import anomaly

rows = [dict(enumerate(row)) for row in json.load(sys.stdin)]
limits = {j: (min(row[j] for row in rows), max(row[j] for row in rows)) for j in rows[0]}
model = anomaly.HalfSpaceTrees(limits=limits, seed=1)
for row in rows[:1000]:
    model.learn_one(row)


def microseconds(work):
    start = time.process_time()
    for row in rows:
        work(row)
    return (time.process_time() - start) / len(rows) * 1e6


def score_and_learn(row):
    model.score_one(row)
    model.learn_one(row)


print(
    json.dumps(
        {
            "version": river.__version__,
            "score": min(microseconds(model.score_one) for _ in range(3)),
            "scoreAndLearn": min(microseconds(score_and_learn) for _ in range(3)),
        }
    )
)
