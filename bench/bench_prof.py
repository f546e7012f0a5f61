"""How long prof takes over a profile of LAMMPS."""

import re
import subprocess
from functools import partial

from bench_mpi import MELT
from benchmark import ENVIRONMENT, ROOT, Benchmark, Setting, Target, compile_c, need

# Runs a command as on a machine without the C library's debug package.
HIDE = 'mount -t tmpfs none /usr/lib/debug && exec "$@"'
WITHOUT_DEBUG_FILES = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE, "sh"]


def decompressing(setting: Setting) -> list[str]:
    """A command that only decompresses the C library's debug information."""
    sources = [str(ROOT / path) for path in ("analysis/symbols/sections.c", "common/memory.c")]
    flags = ["-DHAVE_LIBDEFLATE", *sources, "-lelf", "-ldeflate"]
    program = compile_c(setting, "inflate_sections.c", "inflate", *flags)
    libc = subprocess.check_output(["cc", "-print-file-name=libc.so.6"], text=True).strip()
    notes = subprocess.check_output(["readelf", "--notes", libc], text=True)
    ((folder, name),) = re.findall(r"Build ID: (\w\w)(\w+)", notes)
    return [program, f"/usr/lib/debug/.build-id/{folder}/{name}.debug"]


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
            **({"decompressing alone": decompressing(setting)} if debug_files else {}),
        },
        [
            Target("prof", "perf report", 1.4 if debug_files else 0.5),
            Target("prof", "perf report", 0.5 if debug_files else 0.25, binding=False),
        ],
        lambda outcome: 1000 * outcome.seconds,
    )


BENCHMARKS = {"prof": partial(report, False), "prof-debug-files": partial(report, True)}
