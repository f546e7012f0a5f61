"""The cost of measuring OpenMP. These need two idle cores."""

import re
import subprocess
import sys
from functools import partial

from benchmark import Benchmark, Outcome, Setting, Target, compile_c, need

OURS = "ssrun -omp"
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


def loop(compiler: str, construct: str, budget: float, setting: Setting) -> Benchmark:
    name = f"omp_{compiler}"
    program = [
        compile_c(setting, "omp_loop.c", name, "-fopenmp", compiler=need(compiler, compiler))
    ]
    program += ["barriers"] if construct == "barrier" else []
    return Benchmark(
        f"an empty {construct} on two threads, with {compiler}",
        "ns",
        program,
        {OURS: [setting.ssrun, "-omp", *program]},
        [Target(OURS, "the budget", 1)],
        budgets={"the budget": budget},
    )


def gromacs(steps: int, setting: Setting) -> Benchmark:
    def milliseconds(outcome: Outcome) -> float:
        found = re.search(r"^ +Time: +\S+ +(\S+)", outcome.output, re.MULTILINE)
        return 1000 * float(found[1]) if found else sys.exit(f"bench: {outcome.output}")

    gmx = need("gmx", "gromacs")
    (setting.folder / "water.top").write_text(WATER)
    (setting.folder / "water.mdp").write_text(f"{STEPS}nsteps = {steps}\n")
    for words in (
        "solvate -cs spc216 -box 3.5 -o water.gro -p water.top",
        "grompp -f water.mdp -c water.gro -p water.top -o water.tpr -maxwarn 2",
    ):
        subprocess.run([gmx, *words.split()], cwd=setting.folder, check=True, capture_output=True)
    program = [gmx, *"mdrun -ntmpi 1 -ntomp 2 -s".split(), str(setting.folder / "water.tpr")]
    return Benchmark(
        f"{steps:,} steps of GROMACS on a box of water, with two threads",
        "ms",
        program,
        {OURS: [setting.ssrun, "-omp", *program]},
        [Target(OURS, "1% of the run", 1)],
        milliseconds,
        shares={"1% of the run": 0.01},
    )


BENCHMARKS = {
    "omp-region": partial(loop, "gcc", "region", 300),
    "omp-barrier": partial(loop, "gcc", "barrier", 100),
    "ompt-region": partial(loop, "clang", "region", 300),
    "ompt-barrier": partial(loop, "clang", "barrier", 100),
    "gromacs": partial(gromacs, 1500),
    "gromacs-long": partial(gromacs, 6000),
}
