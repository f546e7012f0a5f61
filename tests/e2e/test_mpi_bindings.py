"""Fortran's three bindings, and Python's."""

import re
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import OPENMPI, PREFIX, PROGRAMS, Builder, Mpi, Shell, line_of, missing, need
from test_mpi_counts import exports, figures, need_mpi_4

BINDINGS = ["HEADER", "MODULE", "F08"]


def fortran(build: Builder, mpi: Mpi, source: str, *macros: str) -> Path:
    flags = [*(f"-D{macro}" for macro in macros), "-fallow-argument-mismatch"]
    return build(source, flags, mpi.tool("mpif90"))


def check_lines(sh: Shell, report: Any, source: str, program: Path, strict: bool) -> None:
    """Each call has one site, at the one line that makes it."""
    code = sh.run(need("objdump"), "-dl", program).stdout
    for row in report["mpi"]:
        name = row["call"].removesuffix("_c")
        line = line_of(source, f"call {name}(")
        before = re.split(rf"(?:call|bl)\s.*<{name.lower()}_(?:(?:c_)?f08\w*|cptr_)?@", code)[0]
        compiled = int(re.findall(r"\.F90:(\d+)", before)[-1])
        text = (PROGRAMS / source).read_text().splitlines()[compiled - 1]
        (site,) = row["sites"]
        if not strict and re.match(r" *(end )?(program|subroutine)", text):
            # gfortran gives some calls through an interface the first or last line of the routine.
            # The report then has the lines around the call.
            lines = {int(number) for number in re.findall(r"\.F90:(\d+)", code)}
            nothing_follows = site["line"] == site["last_line"] == max(lines)
            assert site["line"] <= line and (line <= site["last_line"] or nothing_follows), name
        else:
            assert site["line"] == line and "last_line" not in site, name
        assert site["file"].endswith(source)


def calls_in(source: str) -> list[str]:
    return re.findall(r"call (MPI_\w+)\(", (PROGRAMS / source).read_text())


@pytest.mark.parametrize("binding", BINDINGS)
def test_fortran(sh: Shell, build: Builder, mpi: Mpi, binding: str) -> None:
    source = "mpi/bindings.F90"
    program = fortran(build, mpi, source, binding)
    sh.run(*mpi.run(2), "ssrun", "-mpi", program)
    report = sh.report()
    assert figures(report) == {
        **{name: (2, 0, 0) for name in calls_in(source)},
        "MPI_Irecv": (10, 0, 120),
        "MPI_Send": (10, 120, 0),
        "MPI_Wait": (10, 0, 0),
        "MPI_Allgatherv": (2, 24, 48),
    }
    check_lines(sh, report, source, program, binding == "HEADER")


@pytest.mark.parametrize("binding", BINDINGS)
def test_fortran_callbacks(sh: Shell, build: Builder, mpi: Mpi, binding: str) -> None:
    source = "mpi/fortran_callbacks.F90"
    program = fortran(build, mpi, source, binding)
    sh.run(*mpi.run(1), "ssrun", "-mpi", program)
    report = sh.report()
    assert figures(report) == {name: (1, 0, 0) for name in calls_in(source)}
    check_lines(sh, report, source, program, binding == "HEADER")


def test_fortran_mpi_4(sh: Shell, build: Builder, mpi: Mpi) -> None:
    need_mpi_4(sh, mpi)
    source = "mpi/fortran_4.F90"
    program = fortran(build, mpi, source, *([] if mpi == OPENMPI else ["LARGE"]))
    sh.run(*mpi.run(2), "ssrun", "-mpi", program)
    report = sh.report()
    assert figures(report) == {
        **{name: (2, 0, 0) for name in calls_in(source) if name != "MPI_Bcast"},
        **({} if mpi == OPENMPI else {"MPI_Bcast_c": (2, 12, 12)}),
        "MPI_Start": (2, 24, 24),
    }
    check_lines(sh, report, source, program, False)


def test_every_fortran_name_has_a_stub(sh: Shell, build: Builder, mpi: Mpi) -> None:
    libraries = {
        path
        for binding in BINDINGS
        for path in re.findall(
            r"libmpi\S* => (\S+)",
            sh.run("ldd", fortran(build, mpi, "mpi/bindings.F90", binding)).stdout,
        )
    }
    names = {name for library in libraries for name in exports(sh, library)}
    uncounted = re.compile(
        r"mpi_(wtime|wtick|aint_|f_sync_reg|sizeof|status_f\w*2f|fortran_|delete_error_|\w*fn_)"
    )
    theirs = {name for name in names if re.fullmatch(r"mpi_\w*[^_]_", name)}
    theirs = {name for name in theirs if not uncounted.match(name)}
    assert len(theirs) > 600
    assert theirs <= exports(sh, PREFIX / "lib/ssrt/ssrt_mpi.so")


def test_python(sh: Shell, mpi: Mpi) -> None:
    python = shutil.which(f"python3.{mpi.name}")
    if not python and mpi != OPENMPI:
        pytest.skip("Debian's mpi4py is for Open MPI; scripts/test-newer-mpi has one for MPICH")
    python = python or "/usr/bin/python3"
    if sh.run(python, "-c", "import mpi4py", status=None).returncode:
        missing("python3-mpi4py")
    result = sh.run(*mpi.run(2), "ssrun", "-mpi", python, PROGRAMS / "mpi/through_python.py")
    assert result.stdout == "42 6.0\n"

    def between(points: str) -> dict[str, tuple[int, int, int]]:
        found = figures(sh.report("-calipers", points))
        return {name.removesuffix("_c"): row for name, row in found.items()}

    first, second = between("1:2"), between("2:")
    assert first["MPI_Send"] == (5, 120, 0) and first["MPI_Irecv"] == (5, 0, 120)
    assert first["MPI_Wait"] == (5, 0, 0) and first["MPI_Allreduce"] == (2, 48, 48)
    assert second["MPI_Send"][:2] == (1, second["MPI_Mrecv"][2]) and second["MPI_Mrecv"][2] > 10
    assert second["MPI_Finalize"][0] == 2
