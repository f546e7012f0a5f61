"""The ways to start, steer and end an MPI program under ssrun, and its company in the process."""

import os
import random
import shutil
import signal
import struct
import time
from pathlib import Path

import pytest
from harness import OPENMPI, PREFIX, PROGRAMS, Builder, Mpi, Shell, line_of
from test_mpi_counts import figures

SHARED = ("-shared", "-fPIC")


@pytest.fixture
def steered(build: Builder, mpi: Mpi) -> Path:
    return build("mpi/steered.c", (), mpi.tool("mpicc"))


def reductions(sh: Shell) -> tuple[int, int, int]:
    return figures(sh.report("-calipers", "1:2"))["MPI_Allreduce"]


def test_singleton(sh: Shell, steered: Path) -> None:
    assert sh.run("ssrun", "-mpi", steered).stdout == "10\n"
    assert len(sh.files()) == 1
    assert reductions(sh) == (3, 12, 12)
    assert "MPI_Barrier" in figures(sh.report("-calipers", "2:3"))


def test_around_the_launcher(sh: Shell, mpi: Mpi, steered: Path) -> None:
    sh.run("ssrun", "-mpi", *mpi.run(2), steered)
    assert [name.split(".")[:3] for name in sh.files()] == [
        ["steered", "mpi", rank] for rank in ("R0", "R1")
    ]
    assert reductions(sh) == (6, 24, 24)


def test_some_ranks(sh: Shell, mpi: Mpi, steered: Path) -> None:
    assert sh.run(*mpi.run(2), "ssrun", "-mpi", "-ranks", "1", steered).stdout == "18\n18\n"
    assert [process["rank"] for process in sh.report()["processes"]] == [1]
    assert reductions(sh) == (3, 12, 12)


def test_several_programs(sh: Shell, build: Builder, mpi: Mpi, steered: Path) -> None:
    """One launch of two programs, the second measured or not, is one run."""
    other = build("mpi/steered.c", (), mpi.tool("mpicc"), "other")
    first = [*mpi.run(1), "ssrun", "-mpi", str(steered), ":", "-np", "1"]
    assert sh.run(*first, "ssrun", "-mpi", other).stdout == "18\n18\n"
    processes = sh.report()["processes"]
    assert [(row["rank"], row["program"]) for row in processes] == [(0, "steered"), (1, "other")]
    assert reductions(sh) == (6, 24, 24)
    assert sh.run(*first, other).stdout == "18\n18\n"
    assert reductions(sh) == (3, 12, 12)
    assert any("rank 1" in warning for warning in sh.report()["warnings"])


def test_depth(sh: Shell, steered: Path) -> None:
    sh.run("ssrun", "-mpi", "-depth", "3", steered)
    assert reductions(sh) == (3, 12, 12)
    listing = sh.run("prof").stdout
    assert "first_caller" in listing and "second_caller" in listing


@pytest.mark.parametrize("experiment", ["-mpi", "-usertime"])
def test_the_first_point_is_1(sh: Shell, mpi: Mpi, steered: Path, experiment: str) -> None:
    sh.run(*mpi.run(2), "ssrun", experiment, steered)
    kinds = [[point["kind"] for point in p["calipers"]] for p in sh.report()["processes"]]
    assert kinds == [["start", "user", "user", "exit"]] * 2


def test_own_profiling_layer(sh: Shell, build: Builder, mpi: Mpi) -> None:
    program = build("mpi/steered.c", [str(PROGRAMS / "mpi/tool.c")], mpi.tool("mpicc"))
    assert sh.run("ssrun", "-mpi", program).stdout == "the tool saw 8 and 4\n10\n"
    assert reductions(sh) == (3, 12, 12)


def test_another_tool(sh: Shell, build: Builder, mpi: Mpi) -> None:
    tool = build("mpi/tool.c", SHARED, mpi.tool("mpicc"), "libtool.so")
    program = build("mpi/steered.c", [str(tool)], mpi.tool("mpicc"))
    assert sh.run("ssrun", "-mpi", program).stdout == "the tool saw 8 and 4\n10\n"
    assert reductions(sh) == (3, 12, 12)
    calls = {row["call"]: row for row in sh.report()["mpi"]}
    assert "MPI_Comm_size" not in calls
    (site,) = calls["MPI_Allreduce"]["sites"]
    assert site["line"] == line_of("mpi/steered.c", "the reduction")


def test_mpi_opened_late(sh: Shell, build: Builder, mpi: Mpi) -> None:
    plugin = build("mpi/steered.c", SHARED, mpi.tool("mpicc"), "steered.so")
    assert sh.run("ssrun", "-mpi", build("mpi/late.c"), plugin).stdout == "10\n"
    assert reductions(sh) == (3, 12, 12)


def test_unknown_library(sh: Shell, build: Builder) -> None:
    library = build("mpi/foreign.c", [*SHARED, "-DLIBRARY"], name="libforeign.so")
    result = sh.run("ssrun", "-mpi", build("mpi/foreign.c", [str(library)]))
    assert result.stdout == "42\n"
    assert result.stderr.count("libforeign.so is neither Open MPI nor of the MPICH family") == 1


def test_missing_part(sh: Shell, mpi: Mpi, steered: Path) -> None:
    part = "abi" if "libmpi_abi" in sh.run("ldd", steered).stdout else mpi.name
    for folder in ("bin", "lib"):
        without = shutil.ignore_patterns(f"ssrt_mpi_{part}.so")
        shutil.copytree(PREFIX / folder, sh.folder / "copy" / folder, True, without)
    result = sh.run("copy/bin/ssrun", "-mpi", steered)
    assert result.stdout == "10\n"
    assert ("ssrt_mpi_abi.so" if part == "abi" else f"install lib{part}-dev") in result.stderr
    (process,) = sh.report(*sh.files("steered.*"))["processes"]
    assert [point["kind"] for point in process["calipers"]] == ["start", "user", "user", "exit"]


def test_peers(sh: Shell, build: Builder, mpi: Mpi) -> None:
    ranks = 3 if mpi == OPENMPI else 2
    sh.run(*mpi.run(ranks), "ssrun", "-mpi", build("mpi/peers.c", (), mpi.tool("mpicc")))
    sent = {(rank, (rank + 1) % ranks): 300 * (rank + 1) for rank in range(ranks)}
    received = {(peer, rank): size * 2 // 3 for (rank, peer), size in sent.items()}
    sent[0, 1] += 100
    received[1, 0] += 100
    rows = sh.report()["mpi_peers"]
    for key, expected in (("bytes_sent", sent), ("bytes_received", received)):
        assert {(row["rank"], row["peer"]): row[key] for row in rows if row[key]} == expected


@pytest.mark.parametrize("ending", ["abort", "crash", "SIGTERM", "SIGKILL"])
def test_completed_calls_survive(sh: Shell, build: Builder, mpi: Mpi, ending: str) -> None:
    chance = random.Random(f"{mpi.name} {ending}")
    program = build("mpi/endless.c", (), mpi.tool("mpicc"))
    shared = sh.folder / "count"
    shared.write_bytes(bytes(16))
    moment = chance.randrange(1000, 300000)
    from_outside = ending.startswith("SIG")
    job = sh.start(
        *mpi.run(1), "ssrun", "-mpi", program, *([] if from_outside else [ending, str(moment)])
    )
    while from_outside:
        pid, count = struct.unpack("qq", shared.read_bytes())
        assert job.poll() is None
        if count >= moment:
            os.kill(pid, signal.Signals[ending])
            break
        time.sleep(0.002)
    job.communicate(timeout=60)

    _, count = struct.unpack("qq", shared.read_bytes())
    calls, sent, received = figures(sh.report(*sh.files("endless.*")))["MPI_Sendrecv"]
    # A signal from outside may fall between a call's return and the program's count of it.
    assert moment <= count <= calls <= count + from_outside
    assert sent == received == 4 * calls
