"""prof on generated runs of many ranks and many events. An event is one MPI call."""

import os
import re
import subprocess
import sys
from typing import Sequence

from benchmark import ROOT, Benchmark, Outcome, Setting, Target, compile_c, need

FORGE = ["tests/forge/forge.c", "common/memory.c"]
FORGE += [f"format/{name}.c" for name in ("checksum", "records", "trace_writer")]
READER = [f"common/{name}.c" for name in ("error", "map", "memory")]
READER += [f"format/{name}.c" for name in ("checksum", "reader", "records", "trace_decoder")]
READER += [str(path) for path in ROOT.glob("format/reader/*.c")]
MILLION = 10**6

# The fewest calls that give a rank all its 41 call sites in each of its four phases.
FEWEST_CALLS = 163

# For 100 million events.
AIMS = {"15 M a second": 100 / 15, "50 M a second": 100 / 50}

# What "about ten times the time" allows.
TENFOLD = 12


def generated(
    setting: Setting,
    ranks: int,
    events: int,
    hosts: int = 1,
    neighbours: int = 2,
    shells: bool = False,
) -> str:
    folder = setting.folder / f"halo-{ranks}-{events}-{hosts}-{neighbours}-{shells}"
    program = setting.folder / "halo"
    if not program.exists():
        compile_c(setting, "halo_files.c", "halo", *(str(ROOT / path) for path in FORGE), "-lm")
    if not folder.exists():
        folder.mkdir()
        calls_per_step = 2 * neighbours + 1.125 if neighbours else 1
        steps = int(events / ranks / calls_per_step) + 1
        words = [str(word) for word in (program, folder, ranks, steps, hosts, neighbours)]
        subprocess.run(words + ["shells"] * shells, check=True, stdout=subprocess.DEVNULL)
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


def on_cores(count: int) -> list[str]:
    cores = sorted(os.sched_getaffinity(0))[:count]
    return [need("taskset", "util-linux"), "-c", ",".join(map(str, cores))]


def huge_profile(setting: Setting, ranks: int, shells: bool = False) -> list[str]:
    folder = generated(setting, ranks, FEWEST_CALLS * ranks, ranks // 128, shells=shells)
    return [*on_cores(2), setting.tool("ssusage"), setting.tool("prof"), folder]


def huge(setting: Setting) -> Benchmark:
    return Benchmark(
        "a profile of very many ranks on two cores, with 41 call sites in each of four phases",
        "seconds",
        ["true"],
        {
            "25,000 ranks": huge_profile(setting, 25000),
            "with shells": huge_profile(setting, 25000, shells=True),
            "100,000 ranks": huge_profile(setting, 100000),
        },
        [
            Target("100,000 ranks", "10 s", 1.3),
            Target("100,000 ranks", "10 s", 1, binding=False),
            Target("100,000 ranks", "25,000 ranks", 5.5),
            Target("with shells", "25,000 ranks", 3),
        ],
        lambda outcome: outcome.seconds,
        budgets={"10 s": 10},
        rounds=3,
    )


def huge_memory(setting: Setting) -> Benchmark:
    return Benchmark(
        "the peak memory of that profile",
        "MiB",
        [setting.tool("ssusage"), "true"],
        {"100,000 ranks": huge_profile(setting, 100000)},
        [Target("100,000 ranks", "2 GiB", 1)],
        lambda outcome: used(outcome, "mxrss") / 1024,
        budgets={"2 GiB": 2048},
        rounds=2,
    )


def waits_and_decoding(setting: Setting, runs: dict[str, str]) -> dict[str, Sequence[str]]:
    """For each folder, -waits, and a program that only decodes its events once."""
    decode = setting.folder / "decode"
    if not decode.exists():
        sources = [str(ROOT / path) for path in READER]
        compile_c(setting, "decode_files.c", decode.name, '-DSSRT_VERSION=""', *sources)
    timed = [*on_cores(1), setting.tool("ssusage")]
    commands: dict[str, Sequence[str]] = {}
    for name, folder in runs.items():
        commands[name] = [*timed, setting.tool("prof"), "-waits", folder]
        commands[f"decoding {name}"] = [*timed, str(decode), folder]
    return commands


def speed_targets(name: str, most_decodings: float) -> list[Target]:
    aims = [Target(name, aim, 1, binding=False) for aim in AIMS]
    return [Target(name, f"decoding {name}", most_decodings), *aims]


def many_events(setting: Setting) -> Benchmark:
    runs = {f"{count} M": generated(setting, 256, count * MILLION) for count in (10, 100)}
    return Benchmark(
        "-waits on one core, for millions of events of 256 ranks",
        "CPU seconds",
        [setting.tool("ssusage"), "true"],
        waits_and_decoding(setting, runs),
        [*speed_targets("100 M", 17), Target("100 M", "10 M", TENFOLD)],
        lambda outcome: used(outcome, "user", "sys"),
        budgets=AIMS,
        rounds=3,
    )


def other_shapes(setting: Setting) -> Benchmark:
    events = 100 * MILLION
    # Each has the most that -waits may take, as a multiple of the time of decoding.
    shapes = {
        "16 clocks": (generated(setting, 256, events, hosts=16), 22),
        "6 neighbours": (generated(setting, 256, events, neighbours=6), 15),
        "only reductions": (generated(setting, 256, events, neighbours=0), 47),
        "10,000 ranks": (generated(setting, 10000, events), 24),
    }
    return Benchmark(
        "-waits on one core, for 100 million events of harder jobs",
        "CPU seconds",
        [setting.tool("ssusage"), "true"],
        waits_and_decoding(setting, {name: folder for name, (folder, _) in shapes.items()}),
        [target for name, (_, most) in shapes.items() for target in speed_targets(name, most)],
        lambda outcome: used(outcome, "user", "sys"),
        budgets=AIMS,
        rounds=3,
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
        rounds=2,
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
        rounds=2,
    )


BENCHMARKS = {
    "scale-ranks": many_ranks,
    "scale-huge": huge,
    "scale-huge-memory": huge_memory,
    "scale-events": many_events,
    "scale-shapes": other_shapes,
    "scale-memory": memory,
    "scale-whatif": whatif_memory,
}
