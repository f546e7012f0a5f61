"""What measuring costs a process apart from its events: start-up, caliper points, memory, file."""

from functools import partial

from benchmark import Benchmark, Outcome, Setting, Target, compile_c, gperftools, need

EVERYTHING = "mpi_trace,usertime,heap,io,fpe"


def program(setting: Setting) -> str:
    return compile_c(setting, "process_loop.c", "process_loop", "-pthread")


def start_up(setting: Setting) -> Benchmark:
    start = [program(setting), "start"]
    ours = {
        f"ssrun {name}": [*start, setting.ssrun, "-exp", name, "true"]
        for name in ("usertime", "mpi", EVERYTHING)
    }
    return Benchmark(
        "running `true`",
        "microseconds",
        [*start, "true"],
        {**ours, "gperftools": [*start, *gperftools(100), "true"]},
        [
            *(Target(name, "gperftools", 0.75) for name in ours),
            *(Target(name, "5 ms", 1, binding=False) for name in ours),
        ],
        budgets={"5 ms": 5000},
    )


def caliper_point(setting: Setting) -> Benchmark:
    loop = [program(setting), "points"]
    return Benchmark(
        "a caliper point with a label",
        "ns",
        loop,
        {"ssrun usertime": [setting.ssrun, *loop], "its system calls alone": [loop[0], "kernel"]},
        [
            Target("ssrun usertime", "its system calls alone", 1.75),
            Target("ssrun usertime", "2 microseconds", 1, binding=False),
        ],
        budgets={"2 microseconds": 2000},
    )


def memory(threads: int, setting: Setting) -> Benchmark:
    loop = [program(setting), "memory", str(threads)]
    ours = {
        f"ssrun {name}": [setting.ssrun, "-interval", "1ms", "-exp", name, *loop]
        for name in ("usertime", EVERYTHING)
    }
    peers = {
        "gperftools": [*gperftools(1000), *loop],
        "heaptrack": [need("heaptrack", "heaptrack"), *loop],
    }
    return Benchmark(
        f"peak resident memory with {threads} thread{'s' * (threads > 1)}",
        "KiB",
        loop,
        {**ours, **peers},
        [Target(name, "the budget", 1) for name in ours],
        budgets={"the budget": 4096 + 256 * threads},
    )


def file_bytes(outcome: Outcome) -> float:
    return sum(path.stat().st_size for path in outcome.folder.iterdir())


def file_size(setting: Setting) -> Benchmark:
    loop = [program(setting), "run"]
    ours = [setting.ssrun, "-interval", "1ms", "-usertime", "-heap", *loop]
    return Benchmark(
        "the size of a profile, as the run grows ten times longer",
        "bytes",
        [*loop, "0"],
        {"2 s": [*ours, "2"], "0.2 s": [*ours, "0.2"]},
        [Target("2 s", "0.2 s", 1.5)],
        file_bytes,
    )


BENCHMARKS = {
    "start-up": start_up,
    "caliper-point": caliper_point,
    "memory": partial(memory, 1),
    "memory-threads": partial(memory, 64),
    "file-size": file_size,
}
