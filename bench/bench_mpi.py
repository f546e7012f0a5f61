"""The cost of an MPI call."""

import re
import statistics
import sys
from pathlib import Path
from typing import Callable, Sequence

from benchmark import Benchmark, Outcome, Setting, Target, compile_mpi, need

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
PROFILE, TRACE = "ssrun -mpi", "ssrun -mpi_trace"
CLOCKS, STORES, TRACED_STORES = "two clock reads", "the stores alone", "the stores and a trace"


def launcher(mpi: str, ranks: int) -> list[str]:
    words = [need(f"mpirun.{mpi}", f"lib{mpi}-dev"), "-np", str(ranks)]
    if mpi == "openmpi" and ranks > 1:
        words += "--oversubscribe --mca btl self,vader".split()
    return words


def tools(setting: Setting, mpi: str, *ours: str) -> dict[str, list[str]]:
    """The words that put a program under each of our experiments, and under each peer."""
    found = {name: [setting.ssrun, *name.split()[1:]] for name in ours}
    found["EZTrace"] = [need("eztrace", "eztrace"), "-t", mpi]
    if setting.mpip and mpi == setting.mpi:
        found["mpiP"] = ["env", f"LD_PRELOAD={setting.mpip}"]
    return found


def under(
    each: dict[str, list[str]], launch: Sequence[str], program: Sequence[str]
) -> dict[str, Sequence[str]]:
    return {name: [*launch, *tool, *program] for name, tool in each.items()}


def input_of(path: Path, package: str) -> str:
    return path.read_text() if path.exists() else sys.exit(f"bench: no {path}; install {package}")


def printed(pattern: str) -> Callable[[Outcome], float]:
    def figure(outcome: Outcome) -> float:
        found = re.search(pattern, outcome.output, re.MULTILINE)
        return float(found[1]) if found else sys.exit(f"bench: no figure in:\n{outcome.output}")

    return figure


def stores_alone(setting: Setting) -> list[str]:
    """The words that put a program under the wrappers of mpi_floor.c."""
    floor = compile_mpi(setting, "mpi_floor.c", "floor.so", "-shared", "-fPIC", "-fno-plt")
    return ["env", f"LD_PRELOAD={floor}"]


def mpi_loop(setting: Setting) -> Benchmark:
    """The targets leave out two reads of the clock, whose cost depends on the processor."""
    launch = launcher(setting.mpi, 1)
    loop = compile_mpi(setting, "mpi_loop.c", "loop")
    # The clock's reads overlap more with MPICH's own work, which leaves more beyond them.
    profile, trace = {"openmpi": (0.1, 0.15), "mpich": (0.125, 0.2)}[setting.mpi]
    stores = stores_alone(setting)
    each = {
        **tools(setting, setting.mpi, PROFILE, TRACE),
        STORES: stores,
        TRACED_STORES: [*stores, "FLOOR_TRACE=trace"],
    }
    return Benchmark(
        f"Irecv, Send and Wait on one rank of {setting.mpi}",
        "ns a call more than the library's own functions",
        [*launch, loop, "added"],
        {**under(each, launch, [loop, "added"]), CLOCKS: [*launch, loop, "clocks"]},
        [
            Target(PROFILE, "EZTrace", profile, floor=CLOCKS),
            Target(PROFILE, "EZTrace", 0.06, binding=False, floor=CLOCKS),
            Target(TRACE, "EZTrace", trace, floor=CLOCKS),
            Target(TRACE, "EZTrace", 0.09, binding=False, floor=CLOCKS),
        ],
        rounds=7,
    )


def trace_bytes(setting: Setting) -> Benchmark:
    def bytes_a_call(outcome: Outcome) -> float:
        size = sum(path.stat().st_size for path in outcome.folder.rglob("*") if path.is_file())
        return size / printed(r"^calls (\d+)$")(outcome)

    launch = launcher(setting.mpi, 1)
    loop = compile_mpi(setting, "mpi_loop.c", "loop")
    return Benchmark(
        f"the files that a loop of Irecv, Send and Wait leaves, with {setting.mpi}",
        "bytes a call",
        [*launch, loop],
        under(tools(setting, setting.mpi, TRACE), launch, [loop]),
        [Target(TRACE, "EZTrace", 0.2), Target(TRACE, "EZTrace", 0.1, binding=False)],
        bytes_a_call,
    )


def netpipe(setting: Setting) -> Benchmark:
    def latency(outcome: Outcome) -> float:
        """Its column of seconds is rounded to 10 ns; that of Mbit/s, in units of 2^20, is not."""
        rows = [line.split() for line in (outcome.folder / "np.out").read_text().splitlines()]
        return statistics.median(8e9 * int(row[0]) / (float(row[1]) * 2**20) for row in rows)

    flavour = {"openmpi": "openmpi", "mpich": "mpich2"}[setting.mpi]
    program = [need(f"NP{flavour}", f"netpipe-{flavour}"), *"-u 8 -p 0 -n 20000 -o np.out".split()]
    launch, each = launcher(setting.mpi, 2), tools(setting, setting.mpi, PROFILE, TRACE)
    peers = [name for name in each if name not in (PROFILE, TRACE)]
    return Benchmark(
        f"NetPIPE's latency up to 8 bytes, on two ranks of {setting.mpi}",
        "ns",
        [*launch, *program],
        under(each, launch, program),
        [Target(ours, peer, 1) for ours in (PROFILE, TRACE) for peer in peers],
        latency,
    )


BENCHMARKS = {"mpi-loop": mpi_loop, "mpi-bytes": trace_bytes, "netpipe": netpipe}
