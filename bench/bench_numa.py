"""The cost of sampling first touches, in a program that does nothing else.

While any process has a page-fault event, every fault on the machine costs more. The jobs run side
by side, so perf is left out as a peer. The unmeasured jobs still pay a little of ssrt's cost. If
the event is open all the time, they would pay much, so the runs of numa-pairs follow each other.
"""

from functools import partial

from bench_programs import AGAIN
from benchmark import Benchmark, Setting, Target, compile_c

WHOLE = "the whole run"


def touch_loop(pages: str, gibibytes: int, setting: Setting) -> Benchmark:
    loop = [compile_c(setting, "touch_loop.c", "touch_loop"), pages, str(gibibytes)]
    in_order = pages != "paired"
    return Benchmark(
        f"touching {gibibytes} GiB of new memory in {pages} pages",
        "ms of CPU time",
        loop,
        {"ssrun -numa": [setting.ssrun, "-numa", *loop], AGAIN: loop},
        [
            Target("ssrun -numa", WHOLE, 0.05 if in_order else 0.15),
            Target(AGAIN, WHOLE, 0.01, binding=False),
        ],
        figure=lambda outcome: 1000 * outcome.cpu_seconds,
        shares={WHOLE: 1},
        in_slices=in_order,
        rounds=15,
    )


# The sizes make the runs about equally long.
BENCHMARKS = {
    "numa": partial(touch_loop, "ordinary", 4),
    "numa-pairs": partial(touch_loop, "paired", 4),
    "numa-huge": partial(touch_loop, "huge", 40),
}
