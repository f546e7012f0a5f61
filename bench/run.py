#!/usr/bin/env python3
"""Measures what ssrt adds to a program, beside its peers. Contenders take turns, and each ratio is
taken within one round, so that a machine whose speed drifts treats them alike.

To add a benchmark, write a function that returns a Benchmark, and list it in the BENCHMARKS of a
file bench_*.py here.
"""

import argparse
import importlib
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Sequence

from benchmark import ENVIRONMENT, ROOT, Benchmark, Outcome, Setting
from slices import run_in_slices

WIDTH = 50  # of the column of names
BENCHMARKS: dict[str, Callable[[Setting], Benchmark]] = {
    name: make
    for path in sorted(ROOT.glob("bench/bench_*.py"))
    for name, make in importlib.import_module(path.stem).BENCHMARKS.items()
}


def children_cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(benchmark: Benchmark, command: Sequence[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start, cpu = time.perf_counter(), children_cpu_seconds()
        result = subprocess.run(
            command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=False
        )
        seconds, cpu = time.perf_counter() - start, children_cpu_seconds() - cpu
        outcome = Outcome(result.stdout + result.stderr, seconds, Path(folder), cpu)
        if result.returncode:
            sys.exit(f"bench: {' '.join(command)} failed:\n{outcome.output}")
        return benchmark.figure(outcome)


def measure_round(benchmark: Benchmark, commands: Sequence[Sequence[str]]) -> list[float]:
    if not benchmark.in_slices:
        return [measure(benchmark, command) for command in commands]
    with tempfile.TemporaryDirectory() as folder:
        return [benchmark.figure(outcome) for outcome in run_in_slices(commands, Path(folder))]


def spread(values: Sequence[float], digits: int) -> str:
    low, middle, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{middle:8.{digits}f}  ({low:.{digits}f} to {high:.{digits}f})"


def run(benchmark: Benchmark, rounds: int) -> bool:
    """Prints the figures, and says whether the binding targets hold."""
    commands = [("", benchmark.baseline), *benchmark.contenders.items()]
    figures: dict[str, list[float]] = {name: [] for name, _ in commands}
    for turn in range(rounds):
        first = turn % len(commands)
        names, words = zip(*commands[first:], *commands[:first])
        for name, figure in zip(names, measure_round(benchmark, words)):
            figures[name].append(figure)
    plain = figures.pop("")
    added = {name: [a - b for a, b in zip(values, plain)] for name, values in figures.items()}

    print(f"{benchmark.title}: {benchmark.unit}, median (quartiles) of {rounds} rounds")
    print(f"  {'unmeasured':{WIDTH}}{spread(plain, 1)}")
    for name, values in added.items():
        print(f"  {'added by ' + name:{WIDTH}}{spread(values, 1)}")
    for name, amount in benchmark.budgets.items():
        print(f"  {name:{WIDTH}}{amount:8.1f}")
    added |= {name: [amount] * rounds for name, amount in benchmark.budgets.items()}
    added |= {name: [share * value for value in plain] for name, share in benchmark.shares.items()}
    holds = True
    for target in benchmark.targets:
        floors = added[target.floor] if target.floor else [0.0] * rounds
        rows = zip(added[target.ours], floors, added[target.peer])
        ratios = [(ours - floor) / max(peer, 1e-9) for ours, floor, peer in rows]
        met = statistics.median(ratios) <= target.limit
        verdict = f"{'target' if target.binding else 'aim'} {target.limit}"
        verdict += ": met" if met else ": missed"
        ours = f"({target.ours} - {target.floor})" if target.floor else target.ours
        print(f"  {ours + ' / ' + target.peer:{WIDTH}}{spread(ratios, 3)}  {verdict}")
        holds &= met or not target.binding
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description="Measures what ssrt adds, beside its peers.")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build", help="a build or install")
    parser.add_argument("--mpi", choices=["openmpi", "mpich"], default="openmpi")
    parser.add_argument("--mpip", type=Path, help="libmpiP.so, built for that MPI, as a peer")
    parser.add_argument("--rounds", type=int, help="in place of each benchmark's own number")
    options = parser.parse_args()
    ssrun = options.prefix.resolve() / "bin" / "ssrun"
    if not ssrun.exists():
        parser.error(f"there is no {ssrun}; build ssrt first, or give --prefix")
    if options.mpip and not options.mpip.is_file():
        parser.error(f"--mpip: there is no file {options.mpip}")
    if options.rounds is not None and options.rounds < 2:
        parser.error("a spread needs at least 2 rounds")
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is named {name}; there are: {', '.join(BENCHMARKS)}")
    with tempfile.TemporaryDirectory() as folder:
        mpip = str(options.mpip.resolve()) if options.mpip else ""
        setting = Setting(str(ssrun), options.mpi, Path(folder), mpip)
        names = options.names or BENCHMARKS
        benchmarks = (BENCHMARKS[name](setting) for name in names)
        results = [run(each, options.rounds or each.rounds) for each in benchmarks]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
