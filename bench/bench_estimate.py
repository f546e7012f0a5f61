"""Holds the report's overhead to the CPU time that a run really adds."""

import json
import statistics
import subprocess
import tempfile
from functools import partial
from typing import Callable, Sequence

from bench_mpi import MELT, input_of
from benchmark import ENVIRONMENT, Benchmark, Setting, Target, compile_c, compile_mpi, need

REPORTED, FACTOR, RUNS = "the report", 1.5, 3

# In a virtual machine, much of a timer interrupt's cost lies where the runtime cannot time it.
FACTOR_AT_5_KHZ = 2.25
Program = Callable[[Setting], list[str]]


def reported_ms(setting: Setting, command: Sequence[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, check=True)
        report = json.loads(subprocess.check_output([setting.tool("prof"), "-json", folder]))
    return 1e3 * sum(float(process["overhead_seconds"]) for process in report["processes"])


def against_report(options: str, make: Program, setting: Setting) -> Benchmark:
    program = make(setting)
    command = [setting.ssrun, *options.split(), *program]
    factor = FACTOR_AT_5_KHZ if "200us" in options else FACTOR
    return Benchmark(
        f"the overhead of ssrun {options}",
        "ms of CPU time",
        program,
        {"ssrun": command},
        [Target("ssrun", REPORTED, factor), Target(REPORTED, "ssrun", FACTOR)],
        figure=lambda outcome: 1e3 * outcome.cpu_seconds,
        budgets={REPORTED: statistics.median(reported_ms(setting, command) for _ in range(RUNS))},
    )


def events(kind: str) -> Program:
    return lambda setting: [compile_c(setting, "event_loop.c", "events", "-pthread"), kind]


def heap_loop(setting: Setting) -> list[str]:
    return [compile_c(setting, "heap_loop.c", "heap_loop", "-pthread")]


# The MPI programs have one rank, because a rank that waits for another uses CPU time too.
def mpi_loop(setting: Setting) -> list[str]:
    return [compile_mpi(setting, "mpi_loop.c", "long_loop", "-DROUNDS=2000000")]


def melt(setting: Setting) -> list[str]:
    script = setting.folder / "in.melt"
    script.write_text(input_of(MELT, "lammps-examples"))
    return [need("lmp", "lammps"), "-in", str(script), "-log", "none"]


CASES: dict[str, tuple[str, Program]] = {
    "mpi": ("-mpi", mpi_loop),
    "trace": ("-mpi_trace", mpi_loop),
    "heap": ("-heap", heap_loop),
    "io": ("-io", events("writes")),
    "fpe": ("-fpe", events("exceptions")),
    "threads": ("-usertime", events("threads")),
    "samples": ("-usertime -interval 200us", events("arithmetic")),
    "wall": ("-totaltime -interval 200us", events("arithmetic")),
    "lammps": ("-mpi_trace -usertime -interval 2ms -heap -io", melt),
}
BENCHMARKS = {f"estimate-{name}": partial(against_report, *case) for name, case in CASES.items()}
