"""Times gpusort.argsort beside jnp.argsort on normal keys, under jax.jit and in eager calls.

    python benches/jax_argsort.py [RESULTS.csv]

Each figure is a median for JAX's default device, with the two rivals taking turns. A time runs from
an idle device with an overwritten L2 until the result is ready. It is that of one call alone, which
is mostly JAX's own wait if the sort is short, or the mean of twenty calls that are queued in a row.
Results are checked before and after the timing.
"""

import csv
import statistics
import sys
import time
from collections.abc import Callable
from itertools import product
from typing import Any

import jax

import gpusort

Sort = Callable[[Any], Any]

LISTS = [(2**20,), (2**22,), (2**24,), (2**26,)]
ROWS = [(16384, 1024), (1024, 16384), (64, 151936), (16, 2**20)]
TYPES = ("float32", "int32", "bfloat16")
RUNS = 9
CALLS = (1, 20)
FLUSH_BYTES = 256 << 20


def by_clock(sort: Sort, x: Any, calls: int) -> float:
    jax.numpy.zeros(FLUSH_BYTES, "uint8").block_until_ready()
    start = time.perf_counter()
    for _ in range(calls - 1):
        sort(x)
    sort(x).block_until_ready()
    return (time.perf_counter() - start) * 1e6 / calls


def check(sorts: list[Sort], x: Any) -> None:
    ours, theirs = (sort(x) for sort in sorts)
    if ours.dtype != theirs.dtype or not (ours == theirs).all():
        sys.exit("WRONG: the results differ")


def medians(sorts: list[Sort], x: Any, calls: int) -> list[float]:
    check(sorts, x)
    rounds = [[by_clock(sort, x, calls) for sort in sorts] for _ in range(RUNS)]
    check(sorts, x)
    return [round(statistics.median(times), 1) for times in zip(*rounds, strict=True)]


def main() -> None:
    print(f"{jax.devices()[0].device_kind}, jax {jax.__version__}")
    eager: list[Sort] = [gpusort.argsort, jax.numpy.argsort]
    ways = {"jit": [jax.jit(sort) for sort in eager], "eager": eager}
    rows: list[list[object]] = [["keys", "shape", "call", "ours_us", "jax_us", "format_version"]]
    speeds: dict[str, list[float]] = {}
    for dtype in TYPES:
        for shape in LISTS + ROWS:
            scale = 2**27 if dtype == "int32" else 1
            x = (jax.random.normal(jax.random.key(1), shape) * scale).astype(dtype)
            for (name, sorts), calls in product(ways.items(), CALLS):
                way = f"{name}-{calls}"
                ours, theirs = medians(sorts, x, calls)
                rows.append([dtype, "x".join(map(str, shape)), way, ours, theirs, 1])
                speeds.setdefault(f"{dtype}, {way}", []).append(theirs / ours)
                print(*rows[-1][:-1], flush=True)
    for name, each in speeds.items():
        mean = statistics.geometric_mean(each)
        print(f"{name}: geometric mean {mean:.2f}, least {min(each):.2f}")
    for path in sys.argv[1:]:
        with open(path, "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
