"""Stopwatches that the benchmarks share."""

import subprocess
import sys
import time

# A child's peak memory starts from its parent's size, so a small go-between starts it.
_GO_BETWEEN = """
import resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
assert done.returncode in (0, 10, 11), done.stderr
print(1000 * (time.perf_counter() - started), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def milliseconds(work, items=(None,), passes=3):
    """For each item, in the best of some passes."""
    taken = []
    for _ in range(passes):
        started = time.perf_counter()
        for item in items:
            work(item)
        taken.append(time.perf_counter() - started)
    return 1000 * min(taken) / len(items)


def in_turns(own, peer, rounds=3):
    """The best round of each of two timings. They take turns, since a shared machine's pace wanders."""
    return tuple(map(min, zip(*[(own(), peer()) for _ in range(rounds)], strict=True)))


def cold(*call, passes=3):
    """Milliseconds and peak megabytes of a new process."""
    runs = [subprocess.check_output([sys.executable, "-c", _GO_BETWEEN, *map(str, call)]) for _ in range(passes)]
    return min(tuple(map(float, run.split())) for run in runs)
