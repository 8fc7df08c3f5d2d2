"""Says how far estimates are from measured times.

Usage: errors.py ESTIMATES.csv... RESULTS.json...

The estimates are a sweep's with no GPU, and the results those of the same sweep with one.
"""

import csv
import itertools
import json
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

CLEARLY_APART = 1.3

Cell = tuple[str, str, str, str, int]


class Point(NamedTuple):
    cell: Cell
    measured: float
    estimated: float
    is_in_range: bool

    @property
    def error(self) -> float:
        return self.estimated / self.measured - 1


def cell(row: dict[str, str]) -> Cell:
    return row["algorithm"], row["key"], row["value"], row["distribution"], int(row["n"])


def point(row: dict[str, str], measured: float) -> Point:
    estimated, low, high = (float(row[f"{it}_ms"]) for it in ("estimated", "low", "high"))
    return Point(cell(row), measured, estimated, low <= measured <= high)


def read(paths: list[Path]) -> list[Point]:
    times: dict[Cell, float] = {}
    for results in (json.loads(path.read_text()) for path in paths if path.suffix == ".json"):
        for it in results["cells"]:
            if it.get("samples_ms"):
                times[cell(it)] = statistics.median(it["samples_ms"])
    tables = (path.read_text().splitlines() for path in paths if path.suffix == ".csv")
    rows = {cell(row): row for table in tables for row in csv.DictReader(table)}
    return [point(row, times[it]) for it, row in rows.items() if it in times]


def summarise(name: str, points: list[Point]) -> None:
    errors = sorted(abs(it.error) for it in points)
    if errors:
        sorts = len({it.cell[0] for it in points})
        ninth = errors[(9 * len(errors) + 9) // 10 - 1]
        print(
            f"error {name}, {len(errors)} times of {sorts} sorts: "
            f"median {statistics.median(errors):.1%}, nine in ten within {ninth:.0%}"
        )


def main(points: list[Point]) -> None:
    for (name, *_), own in itertools.groupby(sorted(points), lambda it: it.cell[:4]):
        print(name, *(f"{it.cell[4]}:{it.error:+.0%}" for it in own))
    summarise("from 2^12 to 2^18", [it for it in points if 2**12 <= it.cell[4] <= 2**18])
    summarise("at 2^24", [it for it in points if it.cell[4] == 2**24])
    orders = [
        slow.estimated > fast.estimated
        for slow, fast in itertools.permutations(points, 2)
        if slow.cell[4] == fast.cell[4] and slow.measured >= CLEARLY_APART * fast.measured
    ]
    print(f"pairs {CLEARLY_APART} times apart: {sum(orders)} of {len(orders)} in the right order")
    print(f"the range holds {sum(it.is_in_range for it in points)} of {len(points)} times")


if __name__ == "__main__":
    found = read([Path(name) for name in sys.argv[1:]])
    if not found:
        sys.exit(f"No estimate has a measured time.\n\n{__doc__}")
    main(found)
