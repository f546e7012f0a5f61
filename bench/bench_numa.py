"""The cost of sampling first touches, in a program that does nothing else.

While any process has a page-fault event, every fault on the machine costs more. So there is no
peer among the jobs, which run in slices. The unmeasured ones still pay a little of ssrt's cost.
"""

from functools import partial

from bench_programs import AGAIN
from benchmark import Benchmark, Setting, Target, compile_c

WHOLE = "the whole run"


def touch_loop(pages: str, gibibytes: int, setting: Setting) -> Benchmark:
    loop = [compile_c(setting, "touch_loop.c", "touch_loop"), pages, str(gibibytes)]
    return Benchmark(
        f"touching {gibibytes} GiB of new memory in {pages} pages",
        "ms of CPU time",
        loop,
        {"ssrun -numa": [setting.ssrun, "-numa", *loop], AGAIN: loop},
        [Target("ssrun -numa", WHOLE, 0.05), Target(AGAIN, WHOLE, 0.01, binding=False)],
        figure=lambda outcome: 1000 * outcome.cpu_seconds,
        shares={WHOLE: 1},
        in_slices=True,
        rounds=7,
    )


# The sizes make the two runs about equally long.
BENCHMARKS = {
    "numa": partial(touch_loop, "ordinary", 4),
    "numa-huge": partial(touch_loop, "huge", 40),
}
