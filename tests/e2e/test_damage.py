"""Bad files get a message that names the cause, and do not stop the good ones."""

import os
import re
from pathlib import Path
from typing import Callable

import pytest
from harness import LINK_SS, OPENMPI, Builder, Shell

HARMS: dict[str, Callable[[bytes], bytes]] = {
    "is empty": lambda data: b"",
    "not an experiment file": lambda data: b"some notes\n",
    "format version 9": lambda data: data[:8] + b"\x09" + data[9:],
    "ends inside its header": lambda data: data[:100],
    "damaged header": lambda data: data.replace(b"usertime", b"usertame", 1),
    "is truncated": lambda data: data[: data.rindex(b"CHNK")],
    "no valid chunk": lambda data: b"JUNK".join(data.rsplit(b"CHNK", 1)),
    "checksum": lambda data: data.replace(b"say ", b"sax ", 1),
}


@pytest.fixture
def files(sh: Shell, build: Builder) -> list[Path]:
    program = build("commands/points.c", LINK_SS)
    for _ in range(2):
        sh.run("ssrun", "-interval", "1ms", program, env={"_SPEEDSHOP_RUN_ID": "one"})
    return [sh.folder / name for name in sh.files()]


@pytest.mark.parametrize("cause", HARMS)
def test_one_bad_file(sh: Shell, files: list[Path], cause: str) -> None:
    bad, good = files
    bad.write_bytes(HARMS[cause](bad.read_bytes()))
    result = sh.run("ssdump", "-check", bad, good, status=1)
    assert cause in result.stderr and f"{good}: ok" in result.stdout
    report = sh.report(bad, good)
    assert any(cause in warning for warning in report["warnings"])
    assert report["samples"]["count"] > 0


def test_things_that_are_not_files(sh: Shell) -> None:
    os.mkfifo(sh.folder / "fifo")
    lines = sh.run("ssdump", "fifo", ".", "/dev/zero", "gone", status=1).stderr.splitlines()
    for line, cause in zip(lines, ["a pipe", "a directory", "a device", "No such file"]):
        assert cause in line
    assert len(lines) == 4


def expect_all_sealed(sh: Shell, name: str) -> None:
    lengths = re.findall(r" used=(\d+) sealed=(\d+)", sh.run("ssdump", "-d", name).stdout)
    assert lengths and all(used == sealed for used, sealed in lengths)


def test_records_after_the_exit_point_have_a_checksum(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-heap", "-io", build("runtime/after_exit.c"))
    (name,) = sh.files("after_exit.*")
    expect_all_sealed(sh, name)
    file = sh.folder / name
    file.write_bytes(file.read_bytes().replace(b"/written_late", b"/written_lame"))
    assert "checksum" in sh.run("ssdump", "-check", name, status=1).stderr


def test_a_trace_after_the_exit_point_has_a_checksum(sh: Shell, build: Builder) -> None:
    program = build("runtime/after_exit.c", ["-DWITH_MPI"], OPENMPI.tool("mpicc"))
    sh.run("ssrun", "-mpi_trace", program, env={"OMPI_MCA_ess_singleton_isolated": "1"})
    (name,) = sh.files("after_exit.*")
    expect_all_sealed(sh, name)
    assert {row["call"]: row["calls"] for row in sh.report()["mpi"]}["MPI_Barrier"] == 3000
