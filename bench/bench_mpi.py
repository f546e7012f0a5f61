"""The cost of an MPI call."""

from benchmark import Benchmark, Setting, Target, compile_mpi, need


def mpi_loop(setting: Setting) -> Benchmark:
    launch = [need(f"mpirun.{setting.mpi}", f"lib{setting.mpi}-dev"), "-np", "1"]
    loop = compile_mpi(setting, "mpi_loop.c", "loop")
    clocked = compile_mpi(setting, "mpi_loop.c", "clocked", "-DCLOCKED")
    return Benchmark(
        f"Irecv, Send and Wait on one rank of {setting.mpi}",
        "ns a call",
        [*launch, loop],
        {
            "ssrun -mpi": [*launch, setting.ssrun, "-mpi", loop],
            "EZTrace": [*launch, need("eztrace", "eztrace"), "-t", setting.mpi, loop],
            "two clock reads": [*launch, clocked],
        },
        [
            Target("ssrun -mpi", "EZTrace", 0.25),
            Target("ssrun -mpi", "two clock reads", 1.5, binding=False),
        ],
    )


BENCHMARKS = {"mpi-loop": mpi_loop}
