"""Other projects find an installation, and the README's example shows what it claims."""

from pathlib import Path

import pytest
from harness import LINK_SS, PREFIX, PROGRAMS, ROOT, Builder, Mpi, Shell, line_of, missing, need

PROJECT = f"""
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(ssrt 0.1 REQUIRED)
add_executable(api {PROGRAMS}/runtime/api.c)
target_link_libraries(api PRIVATE ssrt::ss)
"""


@pytest.fixture
def installed() -> Path:
    if not (PREFIX / "lib/pkgconfig/ssrt.pc").exists():
        missing("an installation in SSRT_PREFIX")
    return PREFIX


def test_find_package(sh: Shell, installed: Path) -> None:
    (sh.folder / "CMakeLists.txt").write_text(PROJECT)
    sh.run(need("cmake"), "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={installed}")
    sh.run("cmake", "--build", "build")
    assert sh.run("ssrun", "build/api").stdout.split() == ["1", "2", "-1"]


def test_pkg_config(sh: Shell, installed: Path) -> None:
    env = {"PKG_CONFIG_PATH": f"{installed}/lib/pkgconfig"}
    flags = sh.run(need("pkg-config"), "--cflags", "--libs", "ssrt", env=env).stdout.split()
    sh.run("gcc", PROGRAMS / "runtime/api.c", "-o", "api", *flags)
    assert sh.run("./api").stdout.split() == ["-1", "-1", "-1"]


def test_the_example_shows_its_imbalance(sh: Shell, build: Builder, mpi: Mpi) -> None:
    source = ROOT / "examples/rod.c"
    program = build(source, [*LINK_SS, "-lm"], mpi.tool("mpicc"))
    plain = sh.run(*mpi.run(2), program)
    assert sh.run(*mpi.run(2), "ssrun", "-mpi", "-usertime", program).stdout == plain.stdout
    labels = [phase["label"] for phase in sh.report("-phases")["phases"]]
    assert labels[1:] == ["setup", "solve", "output", "finish"]
    solve = sh.report("-phase", "solve")
    work = {row["rank"]: row["seconds"] - row["mpi_seconds"] for row in solve["processes"]}
    assert work[1] > 2 * work[0]
    (reduce,) = [call for call in solve["mpi"] if call["call"] == "MPI_Allreduce"]
    assert (reduce["calls"], reduce["sites"][0]["line"]) == (600, line_of(source, "MPI_Allreduce"))
    assert "react" in [row["function"] for row in solve["samples"]["functions"]]
