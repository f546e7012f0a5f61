"""The cost of sampling first touches, in a program that does nothing else.

The commands do not run in slices: while any process has a page-fault event, every fault on the
machine costs more, so the unmeasured run would pay a part of the cost too.
"""

from functools import partial

from benchmark import Benchmark, Setting, Target, compile_c, need


def touch_loop(pages: str, setting: Setting) -> Benchmark:
    loop = [compile_c(setting, "touch_loop.c", "touch_loop"), pages]
    return Benchmark(
        f"touching 4 GiB of new memory in {pages} pages",
        "ms of CPU time",
        loop,
        {
            "ssrun -numa": [setting.ssrun, "-numa", *loop],
            "perf stat": [need("perf", "linux-perf"), "stat", "-e", "minor-faults:u", *loop],
        },
        [Target("ssrun -numa", "the whole run", 0.05)],
        figure=lambda outcome: 1000 * outcome.cpu_seconds,
        shares={"the whole run": 1},
    )


BENCHMARKS = {"numa": partial(touch_loop, "ordinary"), "numa-huge": partial(touch_loop, "huge")}
