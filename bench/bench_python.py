"""The cost of Python lines as the sites of mpi4py's calls."""

from benchmark import ROOT, Benchmark, Setting, Target, need

LOOP = ["/usr/bin/python3", str(ROOT / "bench" / "python_loop.py")]


def mpi_site(setting: Setting) -> Benchmark:
    """Debian's mpi4py is built for Open MPI."""
    launcher = [need("mpirun.openmpi", "openmpi-bin"), "-np", "1"]
    return Benchmark(
        "an MPI call from mpi4py, with its Python line",
        "ns",
        [*launcher, *LOOP, "mpi"],
        {"ssrun -mpi": [*launcher, setting.ssrun, "-mpi", *LOOP, "mpi"]},
        [Target("ssrun -mpi", "0.3 us", 1)],
        budgets={"0.3 us": 300},
    )


BENCHMARKS = {"python-mpi": mpi_site}
