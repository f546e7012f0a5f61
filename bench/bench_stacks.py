"""The cost of a stack sample, 30 frames deep."""

import ctypes.util
import sys
import time

from benchmark import Benchmark, Setting, Target, compile_c

CLOCK_MONOTONIC_COARSE = 6  # its resolution is the kernel's tick


def one_sample(setting: Setting) -> Benchmark:
    loop = [compile_c(setting, "stack_loop.c", "stack_loop"), "sample"]
    profiler = ctypes.util.find_library("profiler")
    if not profiler:
        sys.exit("bench: gperftools is missing; install libgoogle-perftools4")
    tick_us = round(time.clock_getres(CLOCK_MONOTONIC_COARSE) * 1e6)
    peer = [f"LD_PRELOAD={profiler}", "CPUPROFILE=out", f"CPUPROFILE_FREQUENCY={10**6 // tick_us}"]
    return Benchmark(
        "one sample, 30 frames deep",
        "ns",
        loop,
        {
            "ssrun -usertime": [setting.ssrun, "-usertime", "-interval", f"{tick_us}us", *loop],
            "gperftools": ["env", *peer, *loop],
        },
        [Target("ssrun -usertime", "gperftools", 1)],
    )


def kilohertz(setting: Setting) -> Benchmark:
    loop = compile_c(setting, "stack_loop.c", "stack_loop")
    return Benchmark(
        "a sample every millisecond, 30 frames deep",
        "thousandths of the run",
        [loop, "share"],
        {
            "ssrun -usertime": [setting.ssrun, "-usertime", "-interval", "1ms", loop, "share"],
            "1% of the run": [loop, "budget"],
        },
        [Target("ssrun -usertime", "1% of the run", 1)],
    )


BENCHMARKS = {"stack-sample": one_sample, "stack-1khz": kilohertz}
