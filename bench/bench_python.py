"""The cost of Python frames: in samples, and as the sites of mpi4py's calls."""

from benchmark import ROOT, Benchmark, Setting, Target, need

LOOP = ["/usr/bin/python3", str(ROOT / "bench" / "python_loop.py")]


def samples(setting: Setting) -> Benchmark:
    loop = [*LOOP, "share"]
    return Benchmark(
        "samples of a pure Python loop, 12 Python frames deep",
        "thousandths of the run",
        loop,
        {
            "ssrun -usertime": [setting.ssrun, "-usertime", *loop],
            "ssrun -overview": [setting.ssrun, "-overview", *loop],
        },
        [
            Target("ssrun -usertime", "1% of the run", 1),
            Target("ssrun -overview", "1% of the run", 1, binding=False),
        ],
        budgets={"1% of the run": 10},
    )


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


BENCHMARKS = {"python-samples": samples, "python-mpi": mpi_site}
