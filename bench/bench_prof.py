"""How long prof takes over a profile of LAMMPS."""

import subprocess
from functools import partial

from bench_mpi import MELT
from benchmark import ENVIRONMENT, Benchmark, Setting, Target, need


# Runs a command as on a machine without the C library's debug package.
HIDE = 'mount -t tmpfs none /usr/lib/debug && exec "$@"'
WITHOUT_DEBUG_FILES = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE, "sh"]


def report(debug_files: bool, setting: Setting) -> Benchmark:
    folder = setting.folder / f"prof-{debug_files}"
    folder.mkdir()
    script = folder / "in.melt"
    script.write_text(MELT.read_text() + "run 2250\n")
    lammps = [need("lmp", "lammps"), "-in", str(script), "-log", "none", "-screen", "none"]
    perf, data = need("perf", "linux-perf"), str(folder / "perf.data")
    record = [perf, "record", "-q", "-N", "-o", data, "-g", "-e", "task-clock:u", "-F", "1000"]
    ours = [setting.ssrun, "-o", str(folder / "ours"), "-usertime", "-interval", "1ms"]
    subprocess.run([*record, "--", *ours, *lammps], env=ENVIRONMENT, check=True)
    before = [] if debug_files else WITHOUT_DEBUG_FILES
    return Benchmark(
        "a report on LAMMPS, which both sampled at 1 kHz in the same run, "
        f"{'with' if debug_files else 'without'} the system's debug files",
        "ms",
        [*before, "true"],
        {
            "prof": [*before, setting.tool("prof"), str(folder / "ours")],
            "perf report": [*before, perf, "report", "--stdio", "-i", data],
        },
        [
            Target("prof", "perf report", 1.2 if debug_files else 0.5),
            Target("prof", "perf report", 0.5 if debug_files else 0.25, binding=False),
        ],
        lambda outcome: 1000 * outcome.seconds,
    )


BENCHMARKS = {"prof": partial(report, False), "prof-debug-files": partial(report, True)}
