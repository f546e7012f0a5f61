"""prof on generated runs of many ranks and many events. An event is one MPI call."""

import os
import re
import subprocess
import sys

from benchmark import ROOT, Benchmark, Outcome, Setting, Target, compile_c, need

FORGE = ["tests/forge/forge.c", "common/memory.c"]
FORGE += [f"format/{name}.c" for name in ("checksum", "records", "trace_writer")]
MILLION = 10**6

# What "about ten times the time" allows.
TENFOLD = 12


def generated(
    setting: Setting, ranks: int, events: int, hosts: int = 1, neighbours: int = 2
) -> str:
    folder = setting.folder / f"halo-{ranks}-{events}-{hosts}-{neighbours}"
    program = setting.folder / "halo"
    if not program.exists():
        compile_c(setting, "halo_files.c", "halo", *(str(ROOT / path) for path in FORGE), "-lm")
    if not folder.exists():
        folder.mkdir()
        calls_per_step = 2 * neighbours + 1.125 if neighbours else 1
        steps = int(events / ranks / calls_per_step) + 1
        words = [str(word) for word in (program, folder, ranks, steps, hosts, neighbours)]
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


def waits_on_one_core(setting: Setting) -> list[str]:
    core = [need("taskset", "util-linux"), "-c", str(min(os.sched_getaffinity(0)))]
    return [*core, setting.tool("ssusage"), setting.tool("prof"), "-waits"]


def many_events(setting: Setting) -> Benchmark:
    waits = waits_on_one_core(setting)
    return Benchmark(
        "-waits on one core, for millions of events of 256 ranks",
        "CPU seconds",
        [setting.tool("ssusage"), "true"],
        {
            "10 M": [*waits, generated(setting, 256, 10 * MILLION)],
            "100 M": [*waits, generated(setting, 256, 100 * MILLION)],
        },
        [Target("100 M", "5 M a second", 1), Target("100 M", "10 M", TENFOLD)],
        lambda outcome: used(outcome, "user", "sys"),
        budgets={"5 M a second": 20},
    )


def other_shapes(setting: Setting) -> Benchmark:
    events = 100 * MILLION
    runs = {
        "16 clocks": generated(setting, 256, events, hosts=16),
        "6 neighbours": generated(setting, 256, events, neighbours=6),
        "only reductions": generated(setting, 256, events, neighbours=0),
        "10,000 ranks": generated(setting, 10000, events),
    }
    return Benchmark(
        "-waits on one core, for 100 million events of harder jobs",
        "CPU seconds",
        [setting.tool("ssusage"), "true"],
        {name: [*waits_on_one_core(setting), folder] for name, folder in runs.items()},
        [Target(name, "5 M a second", 1, binding=False) for name in runs],
        lambda outcome: used(outcome, "user", "sys"),
        budgets={"5 M a second": 20},
    )


def memory(setting: Setting) -> Benchmark:
    usage = setting.tool("ssusage")
    waits = [usage, setting.tool("prof"), "-waits"]
    runs = {f"{ranks:,} ranks": generated(setting, ranks, 100 * MILLION) for ranks in (256, 10000)}
    runs["10,000 ranks, only reductions"] = generated(setting, 10000, 100 * MILLION, neighbours=0)
    return Benchmark(
        "the peak memory of -waits, for 100 million events",
        "MiB",
        [usage, "true"],
        {name: [*waits, folder] for name, folder in runs.items()},
        [Target(name, "1 GiB", 1) for name in runs],
        lambda outcome: used(outcome, "mxrss") / 1024,
        budgets={"1 GiB": 1024},
    )


def whatif_memory(setting: Setting) -> Benchmark:
    usage = setting.tool("ssusage")
    whatif = [usage, setting.tool("prof"), "-whatif", "balance"]
    return Benchmark(
        "the peak memory of -whatif balance, for millions of events of 256 ranks",
        "MiB",
        [usage, "true"],
        {f"{count} M": [*whatif, generated(setting, 256, count * MILLION)] for count in (10, 100)},
        [Target("100 M", "10 M", 1.5)],
        lambda outcome: used(outcome, "mxrss") / 1024,
    )


BENCHMARKS = {
    "scale-ranks": many_ranks,
    "scale-events": many_events,
    "scale-shapes": other_shapes,
    "scale-memory": memory,
    "scale-whatif": whatif_memory,
}
