"""The cost of an allocation with its full stack."""

import re

from bench_mpi import MELT, input_of, launcher
from bench_process import file_bytes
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


def melt(setting: Setting, steps: int) -> list[str]:
    script = setting.folder / f"heap-melt-{steps}"
    script.write_text(re.sub(r"(?m)^run\s.*", f"run {steps}", input_of(MELT, "lammps-examples")))
    return [need("lmp", "lammps"), "-in", str(script), "-log", "none"]


def new_stacks(setting: Setting) -> Benchmark:
    launch, program = launcher("openmpi", 1), melt(setting, 0)
    return Benchmark(
        "the start and end of LAMMPS, where most allocations have a new stack",
        "ms of CPU time",
        [*launch, *program],
        {
            "ssrun -heap": [*launch, setting.ssrun, "-heap", *program],
            "heaptrack": [*launch, need("heaptrack", "heaptrack"), *program],
        },
        [Target("ssrun -heap", "heaptrack", 0.02)],
        lambda outcome: 1000 * outcome.cpu_seconds,
    )


def file_size(setting: Setting) -> Benchmark:
    launch, program = launcher("openmpi", 2), melt(setting, 250)
    return Benchmark(
        "the files of LAMMPS's melt on two ranks",
        "MB a rank",
        [*launch, *program],
        {"ssrun -heap": [*launch, setting.ssrun, "-heap", *program]},
        [Target("ssrun -heap", "2 MB", 1), Target("ssrun -heap", "2 MB", 0.5, binding=False)],
        lambda outcome: file_bytes(outcome) / 2e6,
        budgets={"2 MB": 2},
    )


BENCHMARKS = {"heap": heap_loop, "heap-new-stacks": new_stacks, "heap-file": file_size}
