"""prof on generated runs of many ranks and many events. An event is one MPI call."""

import os
import re
import subprocess
import sys

from benchmark import ROOT, Benchmark, Outcome, Setting, Target, compile_c, need

FORGE = ["tests/forge/forge.c", "common/memory.c"]
FORGE += [f"format/{name}.c" for name in ("checksum", "records", "trace_writer")]
CALLS_PER_STEP = 5.125
MILLION = 10**6

# What "about ten times the time" allows.
TENFOLD = 12


def generated(setting: Setting, ranks: int, events: int, hosts: int = 1) -> str:
    folder, program = setting.folder / f"halo-{ranks}-{events}-{hosts}", setting.folder / "halo"
    if not program.exists():
        compile_c(setting, "halo_files.c", "halo", *(str(ROOT / path) for path in FORGE), "-lm")
    if not folder.exists():
        folder.mkdir()
        steps = int(events / ranks / CALLS_PER_STEP) + 1
        words = [str(word) for word in (program, folder, ranks, steps, hosts)]
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    return str(folder)


def used(outcome: Outcome, *names: str) -> float:
    """The sum of some of ssusage's figures."""
    found = re.findall(rf"([\d.]+) (?:{'|'.join(names)})\b", outcome.output.splitlines()[-1])
    return sum(map(float, found)) if found else sys.exit(f"bench: no figure in:\n{outcome.output}")


def many_ranks(setting: Setting) -> Benchmark:
    return Benchmark(
        "a profile of many ranks, with 41 call sites in each of four phases",
        "ms",
        ["true"],
        {
            f"{ranks:,} ranks": [setting.tool("prof"), generated(setting, ranks, 1000 * ranks)]
            for ranks in (1000, 10000)
        },
        [Target("10,000 ranks", "10 s", 1), Target("10,000 ranks", "1,000 ranks", TENFOLD)],
        lambda outcome: 1000 * outcome.seconds,
        budgets={"10 s": 10000},
    )


def many_events(setting: Setting) -> Benchmark:
    core = [need("taskset", "util-linux"), "-c", str(min(os.sched_getaffinity(0)))]
    waits = [*core, setting.tool("ssusage"), setting.tool("prof"), "-waits"]
    return Benchmark(
        "-waits on one core, for millions of events of 256 ranks",
        "CPU seconds",
        [setting.tool("ssusage"), "true"],
        {
            "10 M": [*waits, generated(setting, 256, 10 * MILLION)],
            "100 M": [*waits, generated(setting, 256, 100 * MILLION)],
            "100 M, 16 clocks": [*waits, generated(setting, 256, 100 * MILLION, 16)],
        },
        [
            Target("100 M", "5 M a second", 1),
            Target("100 M", "10 M", TENFOLD),
            Target("100 M, 16 clocks", "5 M a second", 1, binding=False),
        ],
        lambda outcome: used(outcome, "user", "sys"),
        budgets={"5 M a second": 20},
    )


def memory(setting: Setting) -> Benchmark:
    usage = setting.tool("ssusage")
    waits = [usage, setting.tool("prof"), "-waits"]
    runs = {f"{ranks:,} ranks": generated(setting, ranks, 100 * MILLION) for ranks in (256, 10000)}
    return Benchmark(
        "the peak memory of -waits, for 100 million events",
        "MiB",
        [usage, "true"],
        {name: [*waits, folder] for name, folder in runs.items()},
        [Target(name, "1 GiB", 1) for name in runs],
        lambda outcome: used(outcome, "mxrss") / 1024,
        budgets={"1 GiB": 1024},
    )


BENCHMARKS = {"scale-ranks": many_ranks, "scale-events": many_events, "scale-memory": memory}
