"""Talks to the benchmark: one line of JSON for the job, one for the answer, one for each round."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from typing import Any


def read_job() -> Any:
    return json.loads(sys.stdin.readline())


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def serve(answer: object, timed_round: Callable[[], float]) -> None:
    print(json.dumps(answer), flush=True)
    for _ in sys.stdin:
        print(timed_round(), flush=True)
