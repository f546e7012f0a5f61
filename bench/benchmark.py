"""What a benchmark is made of."""

import ctypes.util
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Sequence

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = {
    **os.environ,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self",
}


@dataclass(frozen=True)
class Target:
    """What `ours` adds should be at most `limit` times what `peer` adds. With a `floor`, only what
    `ours` adds beyond that contender counts."""

    ours: str
    peer: str
    limit: float
    binding: bool = True  # an aim that is missed does not fail the run
    floor: str = ""


@dataclass(frozen=True)
class Outcome:
    """One run of a command, in a folder of its own."""

    output: str
    seconds: float
    folder: Path
    cpu_seconds: float  # of the command and its children


def printed_figure(outcome: Outcome) -> float:
    """What the command printed on a line "figure NUMBER"."""
    found = re.search(r"^figure (\S+)$", outcome.output, re.MULTILINE)
    return float(found[1]) if found else sys.exit(f"bench: no figure in:\n{outcome.output}")


@dataclass(frozen=True)
class Benchmark:
    """Commands that take turns. A lower figure is better."""

    title: str
    unit: str
    baseline: Sequence[str]
    contenders: dict[str, Sequence[str]]
    targets: Sequence[Target]
    figure: Callable[[Outcome], float] = printed_figure
    budgets: dict[str, float] = field(default_factory=dict)  # amounts that stand in for a peer
    shares: dict[str, float] = field(default_factory=dict)  # the same, as parts of the baseline
    in_slices: bool = False  # a round's commands share the machine in short slices; see slices.py
    rounds: int = 9


@dataclass(frozen=True)
class Setting:
    ssrun: str
    mpi: str
    folder: Path
    mpip: str = ""  # the path of mpiP's library, if it is to take part

    def tool(self, name: str) -> str:
        """Another command of the same installation."""
        return str(Path(self.ssrun).with_name(name))


def need(command: str, package: str) -> str:
    return shutil.which(command) or sys.exit(f"bench: {command} is missing; install {package}")


def gperftools(hertz: int) -> list[str]:
    """The words before a command that run it under gperftools' profiler."""
    library = ctypes.util.find_library("profiler")
    if not library:
        sys.exit("bench: gperftools is missing; install libgoogle-perftools4")
    return ["env", f"LD_PRELOAD={library}", "CPUPROFILE=out", f"CPUPROFILE_FREQUENCY={hertz}"]


def compile_c(setting: Setting, source: str, name: str, *flags: str, compiler: str = "cc") -> str:
    output = str(setting.folder / name)
    words = [compiler, "-O2", "-g", "-D_GNU_SOURCE", f"-I{ROOT}", "-o", output]
    subprocess.run([*words, str(ROOT / "bench" / source), *flags], check=True)
    return output


def compile_mpi(setting: Setting, source: str, name: str, *flags: str) -> str:
    compiler = need(f"mpicc.{setting.mpi}", f"lib{setting.mpi}-dev")
    return compile_c(setting, source, name, *flags, compiler=compiler)
