"""Run the benchmarks: `make bench`, or `make bench ARGS="search --threads 1 --match d=3"`.

Each `bench_NAME.py` beside this file has `cases(threads, rng)`, which yields its `Case`s.
"""

import argparse
import importlib
import math
import statistics
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import Timing, measure
from threadpoolctl import threadpool_limits

SUITES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*"))


def describe(timing: Timing) -> str:
    line = f"{timing.group:22} {timing.label:48} {timing.threads}t {timing.seconds * 1e3:10.3f} ms"
    if timing.peer:
        line += f" {timing.ratio:7.2f}x {timing.peer} ({timing.peer_seconds * 1e3:.3f} ms)"
    return line


def print_summary(timings: list[Timing]) -> None:
    groups: dict[tuple[str, int], list[Timing]] = defaultdict(list)
    for timing in timings:
        if math.isfinite(timing.ratio):
            groups[timing.group, timing.threads].append(timing)
    if groups:
        print("\n| Work | Threads | Cases | Geometric mean | Best | Worst | Worst case |")
        print("|---|--:|--:|--:|--:|--:|---|")
    for (group, threads), members in groups.items():
        ratios = [member.ratio for member in members]
        worst = members[ratios.index(min(ratios))]
        print(
            f"| {group} | {threads} | {len(members)} | {statistics.geometric_mean(ratios):.2f}× "
            f"| {max(ratios):.2f}× | {worst.ratio:.2f}× | {worst.label}, against {worst.peer} |"
        )


def print_scaling(timings: list[Timing]) -> None:
    """What a second worker gains, on the jobs that are long enough to share."""
    alone = {(t.group, t.label): t.seconds for t in timings if t.threads == 1 and t.seconds > 0.1}
    gains: dict[str, list[float]] = defaultdict(list)
    for timing in timings:
        if timing.threads == 2 and (timing.group, timing.label) in alone:
            gains[timing.group].append(alone[timing.group, timing.label] / timing.seconds)
    if gains:
        print("\n| Two workers against one | Jobs over 0.1 s | Geometric mean | Worst |")
        print("|---|--:|--:|--:|")
    for group, ratios in gains.items():
        mean = statistics.geometric_mean(ratios)
        print(f"| {group} | {len(ratios)} | {mean:.2f}× | {min(ratios):.2f}× |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, help=", ".join(SUITES))
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--seed", type=int, default=0, help="draws the data and the random sizes")
    parser.add_argument("--match", default="", help="only cases with this in their group or label")
    options = parser.parse_args()
    timings = []
    for suite in options.suites:
        module = importlib.import_module(f"bench_{suite}")
        for threads in options.threads:
            with threadpool_limits(threads):
                for case in module.cases(threads, np.random.default_rng(options.seed)):
                    if options.match in f"{case.group} {case.label}":
                        timings.append(measure(case, threads))
                        print(describe(timings[-1]), flush=True)
    print_summary(timings)
    print_scaling(timings)


if __name__ == "__main__":
    main()
