#!/usr/bin/env python3
"""Holds the predictions of prof -whatif to the truth. Each job of whatif_jobs.c runs as it is, for
the prediction, and with the change really made. Prints a table, and fails if a predicted gain is
more than 10 points from the measured one. It needs two idle cores."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmark import ENVIRONMENT, ROOT, Setting, compile_mpi, need

POINTS_MAX = 10


class Case(NamedTuple):
    job: str
    change: str
    about: str
    ranks: int = 2
    sampler: str = "-usertime"


CASES = [
    Case("uneven", "relax=2x", "one rank has more work before a reduction"),
    Case("uneven", "relax=0.5x", "the same"),
    Case("uneven", "balance", "the same"),
    Case("uneven", "relax=3x,balance", "the same"),
    Case("moving", "balance", "the extra work changes sides in each step"),
    Case("two_parts", "balance", "uneven work before a swap, and even work after it"),
    Case("second_path", "relax=10x", "the other rank takes over the critical path"),
    Case("turns", "relax=3x", "two ranks take turns"),
    Case("halo", "relax=2x", "non-blocking swaps, 0.3 ms apart"),
    Case("polling", "relax=2x", "one rank spins on MPI_Testall"),
    Case("polling", "balance", "the same"),
    Case("transfer", "network", "swaps of 4 MB"),
    Case("transfer", "relax=2x,network", "the same"),
    Case("late_receiver", "relax=4x", "a large send waits for its receiver"),
    Case("overlap", "relax=4x", "the same, though the receive is posted early"),
    Case("broadcast", "relax=4x", "the root of a broadcast is late"),
    Case("napping", "relax=2x", "half of each step is sleep"),
    Case("threads", "relax=2x", "two threads of each rank communicate", sampler="-totaltime"),
    Case("rows", "relax=3x", "four ranks, with a communicator for each pair", 4, "-totaltime"),
    Case("rows", "balance", "the same", 4, "-totaltime"),
]


def traced_seconds(setting: Setting, case: Case, folder: str, *changes: str) -> float:
    """Runs the job, and returns the time that it measured itself."""
    launcher = [need(f"mpirun.{setting.mpi}", setting.mpi), "-np", str(case.ranks)]
    tracer = [setting.ssrun, "-mpi_trace", case.sampler, "-interval", "4ms"]
    words = [*launcher, *tracer, str(setting.folder / "jobs"), case.job, *changes]
    environment = {**ENVIRONMENT, "OMPI_MCA_btl": "self,vader"}
    environment["OMPI_MCA_rmaps_base_oversubscribe"] = "1"
    result = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"bench: {' '.join(words)} failed:\n{result.stderr}")
    return float(result.stdout.split()[-1])


def compare(setting: Setting, case: Case, rounds: int) -> tuple[float, float, float]:
    """The predicted gain, its error and the measured gain, in percent. They come from the fastest
    run of each form, which other programs disturbed least."""
    plain, changed = [], []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            seconds = traced_seconds(setting, case, folder)
            words = [setting.tool("prof"), "-json", "-whatif", case.change, folder]
            (row,) = json.loads(subprocess.check_output(words))["whatif"]
            plain.append((seconds, row["gain"], row["error_seconds"] / row["measured_seconds"]))
            changed.append(traced_seconds(setting, case, folder, *case.change.split(",")))
    before, gain, error = min(plain)
    return 100 * gain, 100 * error, 100 * (1 - min(changed) / before)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="all by default")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build", help="a build or install")
    parser.add_argument("--mpi", choices=["openmpi", "mpich"], default="openmpi")
    parser.add_argument("--rounds", type=int, default=3, help="how often each form runs")
    options = parser.parse_args()
    for name in set(options.jobs) - {case.job for case in CASES}:
        parser.error(f"no job is named {name}")
    worst = 0.0
    print("| job | change | predicted gain | measured gain |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        setting = Setting(str(options.prefix.resolve() / "bin/ssrun"), options.mpi, Path(folder))
        compile_mpi(setting, "whatif_jobs.c", "jobs", "-pthread")
        for case in CASES:
            if options.jobs and case.job not in options.jobs:
                continue
            predicted, error, measured = compare(setting, case, options.rounds)
            figures = f"{predicted:.1f}% ± {error:.1f} | {measured:.1f}%"
            print(f"| {case.about} | `{case.change}` | {figures} |", flush=True)
            worst = max(worst, abs(predicted - measured))
    print(f"\nThe largest difference is {worst:.1f} points; the target is {POINTS_MAX}.")
    return int(worst > POINTS_MAX)


if __name__ == "__main__":
    sys.exit(main())
