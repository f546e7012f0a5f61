"""Holds the report's estimated overhead to what a run really adds, within a factor of two."""

import json
import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from typing import Callable

from bench_heap import heap_loop
from bench_io import small_writes
from bench_mpi import PROFILE, TRACE, mpi_loop
from bench_stacks import kilohertz
from benchmark import ENVIRONMENT, Benchmark, Setting, Target

ESTIMATE = "the estimate"


def against_estimate(
    make: Callable[[Setting], Benchmark],
    ours: str,
    divisor: tuple[str, str, int],
    setting: Setting,
) -> Benchmark:
    """`divisor` turns nanoseconds into the benchmark's unit: a section, its key, and a factor."""
    benchmark = make(setting)
    command, prof = benchmark.contenders[ours], setting.tool("prof")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, check=True)
        report = json.loads(subprocess.check_output([prof, "-json", folder]))
    ns = 1e9 * sum(process["overhead_seconds"] for process in report["processes"])
    return replace(
        benchmark,
        contenders={ours: command},
        targets=[
            Target(ours, ESTIMATE, 2, binding=False),
            Target(ESTIMATE, ours, 2, binding=False),
        ],
        budgets={ESTIMATE: ns / report[divisor[0]][divisor[1]] / divisor[2]},
    )


CASES = {
    "mpi": (mpi_loop, PROFILE, ("mpi_summary", "calls", 1)),
    "trace": (mpi_loop, TRACE, ("mpi_summary", "calls", 1)),
    "heap": (heap_loop, "ssrun -heap", ("heap", "allocations", 1)),
    "io": (small_writes, "ssrun -io", ("io", "calls", 1)),
    "samples": (kilohertz, "ssrun -usertime", ("samples", "total", 10**6)),
}
BENCHMARKS = {f"estimate-{name}": partial(against_estimate, *case) for name, case in CASES.items()}
