"""The cost of an allocation with its full stack."""

from benchmark import Benchmark, Setting, Target, compile_c, need


def heap_loop(setting: Setting) -> Benchmark:
    loop = compile_c(setting, "heap_loop.c", "heap_loop", "-pthread")
    return Benchmark(
        "malloc and free on two threads, 12 frames deep",
        "ns a pair on each thread",
        [loop],
        {
            "ssrun -heap": [setting.ssrun, "-heap", loop],
            "heaptrack": [need("heaptrack", "heaptrack"), loop],
        },
        [
            Target("ssrun -heap", "heaptrack", 0.25),
            Target("ssrun -heap", "heaptrack", 0.1, binding=False),
        ],
    )


BENCHMARKS = {"heap": heap_loop}
