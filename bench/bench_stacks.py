"""The cost of a stack sample, 30 frames deep."""

import time

from benchmark import Benchmark, Setting, Target, compile_c, gperftools, need

CLOCK_MONOTONIC_COARSE = 6  # its resolution is the kernel's tick


def one_sample(setting: Setting) -> Benchmark:
    loop = [compile_c(setting, "stack_loop.c", "stack_loop"), "sample"]
    tick_us = round(time.clock_getres(CLOCK_MONOTONIC_COARSE) * 1e6)
    return Benchmark(
        "one sample, 30 frames deep",
        "ns",
        loop,
        {
            "ssrun -usertime": [setting.ssrun, "-usertime", "-interval", f"{tick_us}us", *loop],
            "gperftools": [*gperftools(10**6 // tick_us), *loop],
        },
        [Target("ssrun -usertime", "gperftools", 1)],
    )


def kilohertz(setting: Setting) -> Benchmark:
    """perf, which takes the timer's interrupt and sends no signal, shows the least there can be."""
    loop = compile_c(setting, "stack_loop.c", "stack_loop")
    record = [need("perf", "linux-perf"), "record", "-q", "-N", "-o", "out"]
    return Benchmark(
        "a sample every millisecond, 30 frames deep",
        "thousandths of the run",
        [loop, "share"],
        {
            "ssrun -usertime": [setting.ssrun, "-usertime", "-interval", "1ms", loop, "share"],
            "perf record, no stacks": [*record, "-e", "task-clock:u", "-F", "1000", loop, "share"],
        },
        [
            Target("ssrun -usertime", "perf record, no stacks", 6),
            Target("ssrun -usertime", "1% of the run", 1, binding=False),
        ],
        budgets={"1% of the run": 10},
    )


BENCHMARKS = {"stack-sample": one_sample, "stack-1khz": kilohertz}
