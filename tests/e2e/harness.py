"""Builds test programs and runs them under an installation, as a user would."""

import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, NoReturn, Optional, Sequence, Union

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
PREFIX = Path(os.environ.get("SSRT_PREFIX", ROOT / "build")).resolve()
LINK_SS = (f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-lss")
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
COMPILERS = {".c": "gcc", ".cpp": "g++", ".f": "gfortran", ".f90": "gfortran"}

# scripts/emulate-aarch64 sets this variable.
EMULATED = "SSRT_AARCH64_ROOT" in os.environ
AARCH64 = EMULATED or platform.machine() == "aarch64"
HAS_FPE = not AARCH64

# The interpreter that the tests measure.
PYTHON = os.environ.get("SSRT_PYTHON", "/usr/bin/python3")

Word = Union[str, Path, int]
Result = subprocess.CompletedProcess[str]


def missing(what: str) -> NoReturn:
    """A missing dependency fails in CI, and is a visible skip elsewhere."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not available")
    pytest.skip(f"{what} is not available")


def need(command: str) -> str:
    return shutil.which(command) or missing(command)


def glibc() -> int:
    """The minor version of the C library."""
    return int(platform.libc_ver()[1].split(".")[1])


def possible(experiments: str) -> str:
    """The same words of ssrun, without fpe or numa if the processor does not have it."""
    experiments = experiments.replace(",numa", "") if EMULATED else experiments
    return experiments if HAS_FPE else re.sub(r",fpe\b| -fpe\b", "", experiments)


@dataclass(frozen=True)
class Mpi:
    """One of Debian's MPI libraries."""

    name: str

    def tool(self, tool: str) -> str:
        return need(f"{tool}.{self.name}")

    def run(self, ranks: int) -> list[str]:
        """The launcher's words. MPICH spins when oversubscribed: keep it to two ranks."""
        return [self.tool("mpirun"), "-np", str(ranks)]


OPENMPI = Mpi("openmpi")
MPICH = Mpi("mpich")


def environment(extra: Optional[Mapping[str, str]] = None) -> dict[str, str]:
    return {
        **{name: value for name, value in os.environ.items() if "_SPEEDSHOP_" not in name},
        "PATH": f"{PREFIX}/bin:{os.environ['PATH']}",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "UCX_TLS": "self,sm",
        **(extra or {}),
    }


class Shell:
    """Runs commands in one folder, with the installation on the PATH."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.started: list[subprocess.Popen[str]] = []

    def start(self, *words: Word, env: Optional[Mapping[str, str]] = None) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [str(word) for word in words],
            cwd=self.folder,
            env=environment(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="surrogateescape",
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def finish(self, *words: Word, env: Optional[Mapping[str, str]], timeout: float) -> Result:
        process = self.start(*words, env=env)
        out, err = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def run(
        self,
        *words: Word,
        env: Optional[Mapping[str, str]] = None,
        status: Optional[int] = 0,
        timeout: float = 120,
    ) -> Result:
        """Runs to the end and checks the status: -N for a signal, None for any."""
        result = self.finish(*words, env=env, timeout=timeout)
        if status is not None and result.returncode != status:
            sys.stderr.write(result.stdout + result.stderr)
            pytest.fail(f"{result.args!r} gave {result.returncode}, not {status}")
        return result

    def report(self, *words: Word) -> Any:
        """The result of `prof -json`; of the whole folder if no file is named."""
        report = json.loads(self.run("prof", "-json", *words).stdout)
        if EMULATED:  # translating the runtime's code is most of a short run
            report["warnings"] = [row for row in report["warnings"] if "measuring took" not in row]
        return report

    def files(self, pattern: str = "*") -> list[str]:
        return sorted(path.name for path in self.folder.glob(pattern))

    def end_all(self) -> None:
        """Ends what is still running; SIGTERM first, so that a launcher takes its ranks along."""
        for process in self.started:
            for ending in (signal.SIGTERM, signal.SIGKILL):
                if process.poll() is None:
                    os.killpg(process.pid, ending)
                    try:
                        process.wait(5)
                    except subprocess.TimeoutExpired:
                        pass


class Builder:
    """Compiles sources under tests/programs with -O2 -g, once for each set of flags."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.built: dict[tuple[str, ...], Path] = {}

    def __call__(
        self,
        source: Union[str, Path],
        flags: Sequence[str] = (),
        compiler: Optional[str] = None,
        name: Optional[str] = None,
    ) -> Path:
        path = PROGRAMS / source
        compiler = compiler or need(COMPILERS[path.suffix])
        for linker in re.findall(r"-fuse-ld=(\w+)", " ".join(map(str, flags))):
            need(f"ld.{linker}")
        key = (str(path), compiler, name or path.stem, *flags)
        if key not in self.built:
            output = self.folder / str(len(self.built)) / (name or path.stem)
            output.parent.mkdir(exist_ok=True)
            common = ["-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{PREFIX}/include"]
            Shell(output.parent).run(compiler, *common, f"-I{ROOT}", path, "-o", output, *flags)
            self.built[key] = output
        return self.built[key]


def over(sh: Shell, allocator: str) -> dict[str, str]:
    """The variables that put a program over another allocator."""
    if allocator not in sh.run("/sbin/ldconfig", "-p").stdout:
        missing(allocator)
    return {"LD_PRELOAD": allocator}


def line_of(source: Union[str, Path], mark: str) -> int:
    """The number of the one line of a test program that holds `mark`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if mark in line]
    return number
