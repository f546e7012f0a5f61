"""The cost of measuring OpenMP. These need two idle cores."""

from functools import partial

from benchmark import Benchmark, Setting, Target, compile_c, need

OURS, ITSELF = "ssrun -omp", "the construct itself"


def loop(compiler: str, construct: str, budget: float, setting: Setting) -> Benchmark:
    """Both the construct and its measurement mostly wait for cache lines from the other core. How
    long that takes depends on where the host has put the two, so the budget is only an aim."""
    name = f"omp_{compiler}"
    program = [
        compile_c(setting, "omp_loop.c", name, "-fopenmp", compiler=need(compiler, compiler))
    ]
    program += ["barriers"] if construct == "barrier" else []
    return Benchmark(
        f"an empty {construct} on two threads, with {compiler}",
        "ns",
        program,
        {OURS: [setting.ssrun, "-omp", *program]},
        [
            Target(OURS, ITSELF, 0.75 if construct == "region" else 0.5),
            Target(OURS, "the budget", 1, binding=False),
        ],
        budgets={"the budget": budget},
        shares={ITSELF: 1},
    )


BENCHMARKS = {
    "omp-region": partial(loop, "gcc", "region", 300),
    "omp-barrier": partial(loop, "gcc", "barrier", 100),
    "ompt-region": partial(loop, "clang", "region", 300),
    "ompt-barrier": partial(loop, "clang", "barrier", 100),
}
