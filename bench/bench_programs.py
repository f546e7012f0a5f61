"""What measuring adds to the whole run of a real program. These need two idle cores.

The measured job and two unmeasured ones take turns in short slices. The second unmeasured job shows
the method's error. The figure is the CPU time of the whole job. Ranks and threads spin while they
wait, so that includes the time for which an interrupted one holds up the other.
"""

import re
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Callable, Sequence

from bench_mpi import MELT, STORES, input_of, launcher, stores_alone, under
from bench_python import LOOP
from benchmark import Benchmark, Setting, Target, compile_c, need

HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
AGAIN, PERCENT = "nothing", "1% of the run"
WATER = """#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
"""
STEPS = """integrator = md
dt = 0.001
coulombtype = pme
rcoulomb = 0.9
rvdw = 0.9
tcoupl = v-rescale
tc-grps = System
tau-t = 0.1
ref-t = 300
gen-vel = yes
gen-seed = 1
"""

# A program's title, the words before ssrun, and the words after it.
Program = tuple[str, Sequence[str], Sequence[str]]


def two_ranks() -> list[str]:
    """Debian builds LAMMPS and hpcc for Open MPI alone."""
    return [*launcher("openmpi", 2), "--bind-to", "core"]


def lammps(setting: Setting) -> Program:
    script = setting.folder / "melt"
    script.write_text(re.sub(r"(?m)^run\s.*", "run 10000", input_of(MELT, "lammps-examples")))
    program = [need("lmp", "lammps"), "-in", str(script), "-log", "none"]
    return "10,000 steps of LAMMPS's melt, on two ranks", two_ranks(), program


def gromacs(setting: Setting) -> Program:
    gmx = need("gmx", "gromacs")
    (setting.folder / "water.top").write_text(WATER)
    (setting.folder / "water.mdp").write_text(f"{STEPS}nsteps = 5000\n")
    for words in (
        "solvate -cs spc216 -box 3.5 -o water.gro -p water.top",
        "grompp -f water.mdp -c water.gro -p water.top -o water.tpr -maxwarn 2",
    ):
        subprocess.run([gmx, *words.split()], cwd=setting.folder, check=True, capture_output=True)
    options = "mdrun -ntmpi 1 -ntomp 2 -pin on -s".split()
    program = [gmx, *options, str(setting.folder / "water.tpr")]
    title = "5,000 steps of GROMACS on a box of water, with two threads"
    return title, ["env", "OMP_WAIT_POLICY=active"], program


def hpcc(setting: Setting) -> Program:
    settings = setting.folder / "hpccinf.txt"
    text = re.sub(r"(?m)^\d+(?= +Ps$)", "1", input_of(HPCC_INPUT, "hpcc"))
    settings.write_text(re.sub(r"(?m)^\d+(?= +Ns$)", "1500", text))
    launch = ["sh", "-c", 'cp "$0" . && exec "$@"', str(settings), *two_ranks()]
    return "hpcc, on two ranks", launch, [need("hpcc", "hpcc")]


def python(_: Setting) -> Program:
    return "a loop of pure Python, 12 Python frames deep", [], [*LOOP, "work"]


def whole_run(
    make: Callable[[Setting], Program], options: str, percent: float, setting: Setting
) -> Benchmark:
    """hpcc's runs follow each other. The runtime would take the end of a slice for a pause in its
    polls, and so time all of them, which it does not in an undisturbed run."""
    title, launch, program = make(setting)
    ours = f"ssrun {options}"
    tools: dict[str, list[str]] = {ours: [setting.ssrun, *options.split()], AGAIN: []}
    if make is hpcc:
        tools[STORES] = stores_alone(replace(setting, mpi="openmpi"))
    elif options == "-overview":
        timer = compile_c(setting, "timer_floor.c", "timer.so", "-shared", "-fPIC")
        tools["a timer alone"] = ["env", f"LD_PRELOAD={timer}"]
    return Benchmark(
        title,
        "ms of CPU time",
        [*launch, *program],
        under(tools, launch, program),
        [
            Target(ours, PERCENT, percent),
            Target(ours, PERCENT, 1, binding=False),
            Target(AGAIN, PERCENT, 0.5, binding=False),
        ],
        lambda outcome: 1000 * outcome.cpu_seconds,
        shares={PERCENT: 0.01},
        in_slices=make is not hpcc,
        rounds=21 if make is hpcc else 5,
    )


BENCHMARKS = {
    "overview-lammps": partial(whole_run, lammps, "-overview", 2),
    "overview-gromacs": partial(whole_run, gromacs, "-overview", 2.5),
    "overview-hpcc": partial(whole_run, hpcc, "-overview", 15),
    "overview-python": partial(whole_run, python, "-overview", 5),
    "trace-lammps": partial(whole_run, lammps, "-mpi_trace -usertime", 2.5),
}
