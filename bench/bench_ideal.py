"""The cost of exact counts, beside callgrind with its usual options. All figures are CPU times."""

from functools import partial

from benchmark import Benchmark, Setting, Target, compile_c, need

SCRIPT = "print(sum(len(str(i * i)) for i in range(400000)))"
WORK = {
    "gzip": "gzip -9 on 1.2 MB",
    "loops": "a product of two matrices",
    "calls": "48 million recursive calls",
    "python": "a loop of Python",
    "start": "a program that does nothing",
}


def program_of(setting: Setting, work: str) -> list[str]:
    if work in ("loops", "calls"):
        loop = compile_c(setting, "ideal_loop.c", "ideal_loop", "-fno-optimize-sibling-calls")
        return [loop, "calls"] if work == "calls" else [loop]
    return {
        "gzip": ["gzip", "-9", "-c", need("bash", "bash")],
        "python": ["/usr/bin/python3", "-c", SCRIPT],
        "start": ["true"],
    }[work]


def counts(work: str, setting: Setting) -> Benchmark:
    quiet = ["sh", "-c", 'exec "$@" >out', "sh"]
    program, ideal = program_of(setting, work), [setting.ssrun, "-ideal"]
    return Benchmark(
        f"exact counts of {WORK[work]}",
        "ms of CPU time",
        [*quiet, *program],
        {
            "ssrun -ideal": [*quiet, *ideal, *program],
            "before a deferred start": [
                *quiet,
                "env",
                "_SPEEDSHOP_INIT_DEFERRED=1",
                *ideal,
                *program,
            ],
            "callgrind": [*quiet, need("valgrind", "valgrind"), "--tool=callgrind", *program],
        },
        [Target("ssrun -ideal", "callgrind", 1.2, binding=work != "start")],
        lambda outcome: 1000 * outcome.cpu_seconds,
    )


BENCHMARKS = {f"ideal-{work}": partial(counts, work) for work in WORK}
