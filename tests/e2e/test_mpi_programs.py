"""Debian's LAMMPS, hpcc and ScaLAPACK tests, unmodified, on two ranks."""

import re
from pathlib import Path

from harness import MELT, MPICH, OPENMPI, Mpi, Shell, missing, need
from test_mpi_counts import figures

HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def melt(sh: Shell, *tool: str) -> list[str]:
    """The rows of thermodynamic output."""
    if not MELT.exists():
        missing("lammps-examples")
    out = sh.run(*OPENMPI.run(2), *tool, need("lmp"), "-in", MELT, "-log", "none").stdout
    rows: list[str] = re.findall(r"^ +\d+(?: +[-\d.]+){5} *$", out, re.MULTILINE)
    assert len(rows) == 6
    return rows


def test_lammps_calls(sh: Shell) -> None:
    assert melt(sh, "ssrun", "-mpi") == melt(sh)
    report = sh.report()
    found = figures(report)
    expected = dict(Send=2034, Irecv=2034, Wait=2034, Sendrecv=78, Allreduce=180, Bcast=128)
    assert {name: found[f"MPI_{name}"][0] for name in expected} == expected
    assert round(found["MPI_Send"][1] / 1e6, 1) == 60.1
    assert found["MPI_Send"][1] == found["MPI_Irecv"][2]
    (send,) = [row for row in report["mpi"] if row["call"] == "MPI_Send"]
    assert all("LAMMPS_NS::Comm" in site["function"] for site in send["sites"])


def test_lammps_samples(sh: Shell) -> None:
    assert melt(sh, "ssrun", "-usertime", "-interval", "2ms") == melt(sh)
    samples = sh.report()["samples"]
    leader = max(samples["functions"], key=lambda row: float(row["exclusive"]))
    assert "PairLJCut::compute" in leader["function"]
    assert samples["incomplete"] <= 0.02 * samples["count"]


def hpcc(sh: Shell, *tool: str) -> list[str]:
    """The results that do not depend on timing."""
    sh.run(*OPENMPI.run(2), *tool, need("hpcc"))
    output = sh.folder / "hpccoutf.txt"
    steady = r"^(?:Success|HPL_N|HPL_RnormI|PTRANS_residual|MPIFFT_maxErr)=.*"
    results: list[str] = re.findall(steady, output.read_text(), re.MULTILINE)
    output.unlink()
    return results


def test_hpcc(sh: Shell) -> None:
    if not HPCC_INPUT.exists():
        missing("hpcc's example input")
    text = re.sub(r"(?m)^\d+(?= +Ns$)", "200", HPCC_INPUT.read_text())
    (sh.folder / "hpccinf.txt").write_text(re.sub(r"(?m)^\d+(?= +Ps$)", "1", text))
    measured = hpcc(sh, "ssrun", "-mpi")
    assert "Success=1" in measured
    assert measured == hpcc(sh)
    found = figures(sh.report(*sh.files("hpcc.mpi.*")))
    assert found["MPI_Init"][0] == 2 and found["MPI_Testany"][0] > 1000
    assert found["MPI_Alltoall"][1] == found["MPI_Alltoall"][2] > 0


def factorise(sh: Shell, mpi: Mpi, *tool: str) -> tuple[list[str], str]:
    """The outcome of ScaLAPACK's LU tests on two grids, and what they say on stderr."""
    program = next(Path("/usr/lib").glob(f"*/scalapack/{mpi.name}-tests/xdlu"), None)
    rows = "'LU'|'test'|'LU.out'|6|1|16|16|1|8|1|2|1|2|2|1 2|2 1|1.0|F"
    (sh.folder / "LU.dat").write_text(rows.replace("|", "\n") + "\n")
    result = sh.run(*mpi.run(2), *tool, program or missing("scalapack-mpi-test"))
    return re.findall(r"(?m)^WALL.* (\w+)$", result.stdout), result.stderr


def test_scalapack(sh: Shell) -> None:
    """A Fortran program makes the same calls under either MPI, and every message arrives."""
    counts = []
    for mpi in (OPENMPI, MPICH):
        measured = factorise(sh, mpi, "ssrun", "-mpi", "-o", mpi.name)
        assert measured == factorise(sh, mpi) and measured[0] == ["PASSED"] * 2
        found = figures(sh.report(mpi.name))
        sends = [row for name, row in found.items() if re.fullmatch(r"MPI_(S|Is|Rs)end", name)]
        receives = [row for name, row in found.items() if re.fullmatch(r"MPI_(R|Ir)ecv", name)]
        assert sum(row[0] for row in sends) == sum(row[0] for row in receives) > 50
        assert sum(row[1] for row in sends) == sum(row[2] for row in receives)
        del found["MPI_Testall"]  # BLACS polls as often as timing has it
        counts.append(found)
    assert counts[0] == counts[1]
