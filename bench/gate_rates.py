#!/usr/bin/env python3
"""Measures how often `sscompare -fail-above 5%` is right about LAMMPS: it should pass identical
runs, and fail runs that have 20% more time steps. The two kinds of run take turns. Each trial draws
its runs at random from those recorded."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from bench_mpi import MELT, input_of, launcher
from benchmark import ENVIRONMENT, ROOT, need

STEPS = {"same": 400, "slower": 480}
MOST_FALSE, LEAST_CAUGHT = 0.05, 0.9


def record(tools: Path, folder: Path, runs: int, experiments: str) -> None:
    for kind, steps in STEPS.items():
        script = re.sub(r"(?m)^run\s.*", f"run {steps}", input_of(MELT, "lammps-examples"))
        (folder / f"in.{kind}").write_text(script)
    for number in range(runs):
        for kind in STEPS:
            ssrun = [str(tools / "ssrun"), "-o", f"{kind}{number}", *experiments.split()]
            lammps = [need("lmp", "lammps"), "-in", f"in.{kind}", "-log", "none", "-screen", "none"]
            subprocess.run(
                [*launcher("openmpi", 2), *ssrun, *lammps],
                cwd=folder,
                env=ENVIRONMENT,
                check=True,
            )


def fails(tools: Path, folder: Path, a: list[str], b: list[str]) -> bool:
    words = [str(tools / "sscompare"), "-fail-above", "5%", *a, "-vs", *b]
    result = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    return result.returncode == 3 if result.returncode in (0, 3) else sys.exit(result.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=ROOT / "build", help="a build or install")
    parser.add_argument("--experiments", default="-mpi -usertime -interval 2ms")
    parser.add_argument("--runs", type=int, default=20, help="of each kind; at least 10")
    parser.add_argument("--trials", type=int, default=50)
    options = parser.parse_args()
    if options.runs < 10 or options.trials < 1:
        parser.error("give at least 10 runs and 1 trial")
    tools, chance, holds = options.prefix.resolve() / "bin", random.Random(1), True
    with tempfile.TemporaryDirectory() as name:
        record(tools, Path(name), options.runs, options.experiments)
        for repeats in (1, 3, 5):
            failed = dict.fromkeys(STEPS, 0)
            for _ in range(options.trials):
                drawn = chance.sample(range(options.runs), 2 * repeats)
                a = [f"same{number}" for number in drawn[:repeats]]
                for kind in STEPS:
                    b = [f"{kind}{number}" for number in drawn[repeats:]]
                    failed[kind] += fails(tools, Path(name), a, b)
            print(
                f"{repeats} on each side, of {options.trials} trials: {failed['same']} identical "
                f"and {failed['slower']} slower ones failed",
                flush=True,
            )
            holds &= failed["same"] <= MOST_FALSE * options.trials
            holds &= repeats == 1 or failed["slower"] >= LEAST_CAUGHT * options.trials
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
