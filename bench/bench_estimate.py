"""Holds the report's estimated overhead to what a run really adds, within a factor of two."""

import json
import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Callable

from bench_heap import heap_loop
from bench_io import small_writes
from bench_mpi import PROFILE, TRACE, mpi_loop
from bench_stacks import kilohertz
from benchmark import ENVIRONMENT, Benchmark, Setting, Target

ESTIMATE = "the estimate"


def against_estimate(
    make: Callable[[Setting], Benchmark],
    ours: str,
    units: Callable[[Any], float],
    setting: Setting,
) -> Benchmark:
    """`units` gives from a report what to divide nanoseconds by, to get the benchmark's unit."""
    benchmark = make(setting)
    command, prof = benchmark.contenders[ours], Path(setting.ssrun).with_name("prof")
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
        budgets={ESTIMATE: ns / units(report)},
    )


def mpi_calls(report: Any) -> float:
    return float(report["mpi_summary"]["calls"])


CASES: dict[str, tuple[Callable[[Setting], Benchmark], str, Callable[[Any], float]]] = {
    "mpi": (mpi_loop, PROFILE, mpi_calls),
    "trace": (mpi_loop, TRACE, mpi_calls),
    "heap": (heap_loop, "ssrun -heap", lambda report: report["heap"]["allocations"]),
    "io": (small_writes, "ssrun -io", lambda report: report["io"]["calls"]),
    "samples": (kilohertz, "ssrun -usertime", lambda report: report["samples"]["total"] * 1e6),
}
BENCHMARKS = {f"estimate-{name}": partial(against_estimate, *case) for name, case in CASES.items()}
