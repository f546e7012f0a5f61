#!/usr/bin/env python3
"""Measures what ssrt adds to a program, beside its peers. Contenders take turns, and each ratio is
taken within one round, so that a machine whose speed drifts treats them alike.

To add a benchmark, write a function that returns a Benchmark and list it in BENCHMARKS.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = {
    **os.environ,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self",
}


@dataclass(frozen=True)
class Target:
    """What `ours` adds should be at most `limit` times what `peer` adds."""

    ours: str
    peer: str
    limit: float
    binding: bool = True  # an aim that is missed does not fail the run


@dataclass(frozen=True)
class Benchmark:
    """Each command prints a line "figure NUMBER"; lower is better."""

    title: str
    unit: str
    baseline: Sequence[str]
    contenders: dict[str, Sequence[str]]
    targets: Sequence[Target]


@dataclass(frozen=True)
class Setting:
    ssrun: str
    mpi: str
    folder: Path


def need(command: str, package: str) -> str:
    return shutil.which(command) or sys.exit(f"bench: {command} is missing; install {package}")


def compile_mpi(setting: Setting, source: str, name: str, *flags: str) -> str:
    compiler = need(f"mpicc.{setting.mpi}", f"lib{setting.mpi}-dev")
    output = str(setting.folder / name)
    words = [compiler, "-O2", "-g", "-D_GNU_SOURCE", f"-I{ROOT}", *flags, "-o", output]
    subprocess.run([*words, str(ROOT / "bench" / source)], check=True)
    return output


def mpi_loop(setting: Setting) -> Benchmark:
    launch = [need(f"mpirun.{setting.mpi}", f"lib{setting.mpi}-dev"), "-np", "1"]
    loop = compile_mpi(setting, "mpi_loop.c", "loop")
    clocked = compile_mpi(setting, "mpi_loop.c", "clocked", "-DCLOCKED")
    return Benchmark(
        f"Irecv, Send and Wait on one rank of {setting.mpi}",
        "ns a call",
        [*launch, loop],
        {
            "ssrun -mpi": [*launch, setting.ssrun, "-mpi", loop],
            "EZTrace": [*launch, need("eztrace", "eztrace"), "-t", setting.mpi, loop],
            "two clock reads": [*launch, clocked],
        },
        [
            Target("ssrun -mpi", "EZTrace", 0.25),
            Target("ssrun -mpi", "two clock reads", 1.5, binding=False),
        ],
    )


BENCHMARKS: dict[str, Callable[[Setting], Benchmark]] = {"mpi-loop": mpi_loop}


def measure(command: Sequence[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(
            command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=False
        )
    found = re.search(r"^figure (\S+)$", result.stdout, re.MULTILINE)
    if result.returncode or not found:
        sys.exit(f"bench: {' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return float(found[1])


def spread(values: Sequence[float], digits: int) -> str:
    low, middle, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{middle:8.{digits}f}  ({low:.{digits}f} to {high:.{digits}f})"


def run(benchmark: Benchmark, rounds: int) -> bool:
    """Prints the figures, and says whether the binding targets hold."""
    commands = [("", benchmark.baseline), *benchmark.contenders.items()]
    figures: dict[str, list[float]] = {name: [] for name, _ in commands}
    for turn in range(rounds):
        first = turn % len(commands)
        for name, command in commands[first:] + commands[:first]:
            figures[name].append(measure(command))
    plain = figures.pop("")
    added = {name: [a - b for a, b in zip(values, plain)] for name, values in figures.items()}

    print(f"{benchmark.title}: {benchmark.unit}, median (quartiles) of {rounds} rounds")
    print(f"  {'unmeasured':36}{spread(plain, 1)}")
    for name, values in added.items():
        print(f"  {'added by ' + name:36}{spread(values, 1)}")
    holds = True
    for target in benchmark.targets:
        pairs = zip(added[target.ours], added[target.peer])
        ratios = [ours / max(peer, 1e-9) for ours, peer in pairs]
        met = statistics.median(ratios) <= target.limit
        verdict = f"{'target' if target.binding else 'aim'} {target.limit}"
        verdict += ": met" if met else ": missed"
        print(f"  {target.ours + ' / ' + target.peer:36}{spread(ratios, 3)}  {verdict}")
        holds &= met or not target.binding
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description="Measures what ssrt adds, beside its peers.")
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; all by default")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build", help="a build or install")
    parser.add_argument("--mpi", choices=["openmpi", "mpich"], default="openmpi")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    ssrun = options.prefix.resolve() / "bin" / "ssrun"
    if not ssrun.exists():
        parser.error(f"there is no {ssrun}; build ssrt first, or give --prefix")
    if options.rounds < 2:
        parser.error("a spread needs at least 2 rounds")
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is named {name}; there are: {', '.join(BENCHMARKS)}")
    with tempfile.TemporaryDirectory() as folder:
        setting = Setting(str(ssrun), options.mpi, Path(folder))
        names = options.names or BENCHMARKS
        results = [run(BENCHMARKS[name](setting), options.rounds) for name in names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
