"""The cost of an I/O call with its full stack."""

from benchmark import Benchmark, Setting, Target, compile_c, need


def small_writes(setting: Setting) -> Benchmark:
    loop = compile_c(setting, "io_loop.c", "io_loop")
    return Benchmark(
        "writes of 16 bytes to a file",
        "ns a call",
        [loop],
        {
            "ssrun -io": [setting.ssrun, "-io", loop],
            "strace -c": [need("strace", "strace"), "-c", loop],
        },
        [Target("ssrun -io", "strace -c", 0.05)],
    )


BENCHMARKS = {"io": small_writes}
