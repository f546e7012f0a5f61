#!/usr/bin/env python3
"""Holds the summary to its record. Each program in bench/planted/troubled.c has one trouble and a
switch that removes it. Its first finding must be that trouble, and the predicted gain must be near
the gain that the switch gives. The programs in healthy.c must get no trouble at all.

It needs two idle cores, and prints the table that docs/guide/summary.md has.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmark import ENVIRONMENT, ROOT, Setting, compile_mpi

POINTS = 10
PLANTED = {
    "extra_function": "load_imbalance",
    "larger_block": "load_imbalance",
    "late_finisher": "load_imbalance",
    "root_sets_up": "load_imbalance",
    "token_ring": "serialised",
    "moving_load": "serialised",
    "value_by_value": "small_messages",
    "bin_by_bin": "small_messages",
    "unbuffered": "small_io",
    "reopened_log": "small_io",
    "temporaries": "allocation_churn",
    "one_core": "oversubscribed",
    "growing_list": "slowdown",
    "leak": "memory_growth",
    "needless_work": "hot_function",
}

# The other benchmarks keep Open MPI to one rank, and unbound.
VARIABLES = {name: value for name, value in ENVIRONMENT.items() if "OMPI_MCA" not in name}


class Program:
    def __init__(self, setting: Setting, binary: str, name: str, parallel: bool) -> None:
        self.setting, self.name, self.words = setting, name, [binary, name]
        binding = ["-bind-to", "core"]
        self.launcher = [f"mpirun.{setting.mpi}", "-np", "2", *binding] if parallel else []

    def run(self, folder: str, *words: str) -> str:
        return subprocess.check_output([*self.launcher, *words], cwd=folder, env=VARIABLES).decode()

    def seconds(self, *switch: str) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return float(self.run(folder, *self.words, *switch).split()[-1])

    def summary(self, options: list[str]) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            self.run(folder, self.setting.ssrun, *options, *self.words)
            prof = [self.setting.tool("prof"), "-json", folder]
            return json.loads(subprocess.check_output(prof))["summary"]


def programs(setting: Setting, source: str, chosen: list[str]) -> list[Program]:
    binary = compile_mpi(setting, f"planted/{source}.c", source, "-lm", "-pthread")
    listed = re.findall(
        r"X\((\w+), (true|false)\)", (ROOT / f"bench/planted/{source}.c").read_text()
    )
    return [
        Program(setting, binary, name, parallel == "true")
        for name, parallel in listed
        if not chosen or name in chosen
    ]


def first_kind(summary: Any) -> str:
    return str(summary["findings"][0]["kind"]) if summary["findings"] else "none"


def tally(kinds: list[str]) -> str:
    return ", ".join(f"`{kind}` in {n} of {len(kinds)}" for kind, n in Counter(kinds).most_common())


def check_troubled(program: Program, options: list[str], rounds: int) -> bool:
    summaries, gains = [], []
    for _ in range(rounds):
        summaries.append(program.summary(options))
        gains.append(100 * (1 - program.seconds("fixed") / program.seconds()))
    kinds = [first_kind(summary) for summary in summaries]
    predicted = statistics.median(
        100 * (summary["findings"][0]["gain"] or 0) if summary["findings"] else 0
        for summary in summaries
    )
    measured = statistics.median(gains)
    holds = set(kinds) == {PLANTED[program.name]} and abs(predicted - measured) <= POINTS
    figures = f"{predicted:.0f}% | {measured:.0f}% |{'' if holds else ' missed'}"
    print(f"| `{program.name}` | {tally(kinds)} | {figures}", flush=True)
    return holds


def check_healthy(program: Program, options: list[str], rounds: int) -> bool:
    summaries = [program.summary(options) for _ in range(rounds)]
    kinds = ["healthy" if summary["healthy"] else first_kind(summary) for summary in summaries]
    holds = set(kinds) == {"healthy"}
    print(f"| `{program.name}` | {tally(kinds)} | | |{'' if holds else ' missed'}", flush=True)
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description="Compares predicted gains with measured ones.")
    parser.add_argument("names", nargs="*", help="of the programs; all by default")
    parser.add_argument("--prefix", type=Path, default=ROOT / "build", help="a build or install")
    parser.add_argument("--mpi", choices=["openmpi", "mpich"], default="openmpi")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--trace", action="store_true", help="add -mpi_trace to -overview")
    given = parser.parse_args()
    options = ["-overview", *(["-mpi_trace"] if given.trace else [])]
    with tempfile.TemporaryDirectory() as folder:
        setting = Setting(str(given.prefix.resolve() / "bin/ssrun"), given.mpi, Path(folder))
        print("| program | first finding | predicted gain | measured gain |\n|---|---|---|---|")
        results = [
            check(program, options, given.rounds)
            for source, check in (("troubled", check_troubled), ("healthy", check_healthy))
            for program in programs(setting, source, given.names)
        ]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
