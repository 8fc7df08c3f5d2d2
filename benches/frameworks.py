"""Times gpusort's Python module beside PyTorch's and CuPy's sorts, on normal keys.

    python benches/frameworks.py [RESULTS.csv]

Each figure is a median of whole calls, with the two rivals taking turns. Results are checked before
and after the timing.

    clock        from an idle GPU with an overwritten L2 to an idle GPU, with all of Python's time
    events       the time on the stream, where the call is queued behind that overwrite
    host         how long a call keeps its thread: the median of ten in a row
    host_first   the same for the first of them, which follows a wait for the GPU
    unreplayed   without the CUDA graph of a repeated call, as for arrays at new addresses
"""

import csv
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cupy
import torch

import gpusort

Call = Callable[[], Any]
Measure = Callable[[Call], float]

LISTS = [(2**20,), (2**24,), (2**28,)]
ROWS = [(65536, 64), (16384, 1024), (4096, 4096), (1024, 16384), (64, 151936), (16, 2**20)]
RUNS = 15
FLUSH = torch.empty(256 << 20, dtype=torch.uint8, device="cuda")


def nothing() -> None:
    pass


def by_clock(call: Call, prepare: Call = nothing) -> float:
    prepare()
    FLUSH.zero_()
    torch.cuda.synchronize()
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6


def by_events(call: Call) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    # These last long enough for the host to queue either rival's whole call.
    for _ in range(5):
        FLUSH.zero_()
    start.record()
    call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1e3


def in_a_row(call: Call, prepare: Call = nothing) -> list[float]:
    """The host's time for each of ten calls, which are too few to fill the stream's queue."""
    torch.cuda.synchronize()
    times = []
    for _ in range(10):
        prepare()
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1e6)
    return times


def on_host(call: Call, prepare: Call = nothing) -> float:
    return statistics.median(in_a_row(call, prepare))


def first_on_host(call: Call) -> float:
    return in_a_row(call)[0]


def medians(measure: Measure, calls: list[Call], runs: int = RUNS) -> list[float]:
    rounds = [[measure(call) for call in calls] for _ in range(runs + 1)][1:]
    return [round(statistics.median(times), 1) for times in zip(*rounds, strict=True)]


def cases() -> Iterator[tuple[str, tuple[int, ...], Call, Call]]:
    for dtype in (torch.float32, torch.int64, torch.bfloat16):
        for shape in LISTS + ROWS:
            scale = 2**40 if dtype == torch.int64 else 1
            x = (torch.randn(shape, device="cuda") * scale).to(dtype)
            name = f"torch.sort {str(dtype).removeprefix('torch.')}"
            ours = partial(gpusort.sort_with_indices, x)
            yield name, shape, ours, partial(torch.sort, x, stable=True)
            if dtype == torch.float32 and shape in LISTS:
                c = cupy.from_dlpack(x)
                for kind in ("sort", "argsort"):
                    ours, theirs = (partial(getattr(it, kind), c) for it in (gpusort, cupy))
                    yield f"cupy.{kind} float32", shape, ours, theirs


def check(ours: Any, theirs: Any) -> None:
    pairs = zip(ours, theirs, strict=True) if isinstance(ours, tuple) else [(ours, theirs)]
    if not all(a.dtype == b.dtype and bool((a == b).all()) for a, b in pairs):
        sys.exit("WRONG: the results differ")


def main() -> None:
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, cupy {cupy.__version__}")
    columns = ("clock", "events", "host", "host_first")
    sides = [f"{way}_{who}_us" for way in columns for who in ("ours", "theirs")]
    sides += ["clock_unreplayed_us", "host_unreplayed_us"]
    rows: list[list[object]] = [["against", "shape", *sides, "format_version"]]
    speeds: dict[str, list[tuple[float, ...]]] = {}
    for name, shape, *calls in cases():
        check(*(call() for call in calls))
        (slow_clock,) = medians(partial(by_clock, prepare=gpusort.release), calls[:1])
        (slow_host,) = medians(partial(on_host, prepare=gpusort.release), calls[:1], 5)
        clock, events = medians(by_clock, calls), medians(by_events, calls)
        host = [*medians(on_host, calls, 5), *medians(first_on_host, calls, 3)]
        times = [*clock, *events, *host, slow_clock, slow_host]
        check(*(call() for call in calls))
        rows.append([name, "x".join(map(str, shape)), *times, 1])
        ratios = (clock[1] / clock[0], events[1] / events[0], clock[1] / slow_clock)
        speeds.setdefault(name, []).append(ratios)
        print(*rows[-1][:-1], flush=True)
    ways = ("clock", "events", "clock, unreplayed")
    for name, triples in speeds.items():
        for way, each in zip(ways, zip(*triples, strict=True), strict=True):
            mean = statistics.geometric_mean(each)
            print(f"{name}, by {way}: geometric mean {mean:.2f}, least {min(each):.2f}")
    for path in sys.argv[1:]:
        with open(path, "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
