"""How long prof takes over a profile of LAMMPS."""

import subprocess

from bench_mpi import MELT
from benchmark import ENVIRONMENT, Benchmark, Setting, Target, need


def report(setting: Setting) -> Benchmark:
    folder = setting.folder / "prof"
    folder.mkdir()
    script = folder / "in.melt"
    script.write_text(MELT.read_text() + "run 2250\n")
    lammps = [need("lmp", "lammps"), "-in", str(script), "-log", "none", "-screen", "none"]
    perf, data = need("perf", "linux-perf"), str(folder / "perf.data")
    record = [perf, "record", "-q", "-N", "-o", data, "-g", "-e", "task-clock:u", "-F", "1000"]
    ours = [setting.ssrun, "-o", str(folder / "ours"), "-usertime", "-interval", "1ms"]
    subprocess.run([*record, "--", *ours, *lammps], env=ENVIRONMENT, check=True)
    return Benchmark(
        "a report on LAMMPS, which both sampled at 1 kHz in the same run",
        "ms",
        ["true"],
        {
            "prof": [setting.tool("prof"), str(folder / "ours")],
            "perf report": [perf, "report", "--stdio", "-i", data],
        },
        [Target("prof", "perf report", 1)],
        lambda outcome: 1000 * outcome.seconds,
    )


BENCHMARKS = {"prof": report}
