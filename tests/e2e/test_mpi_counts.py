"""The mpi experiment's counts and bytes, held to programs that know their own answer."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import pytest
from harness import LINK_SS, OPENMPI, PREFIX, ROOT, Builder, Mpi, Shell, line_of, need

Figures = dict[str, tuple[int, int, int]]


def figures(report: Any) -> Figures:
    return {
        row["call"]: (row["calls"], row["bytes_sent"], row["bytes_received"])
        for row in report["mpi"]
    }


def expectations(path: Path) -> dict[str, Figures]:
    """By phase, in the order of the phases."""
    phases: dict[str, Figures] = defaultdict(dict)
    for line in path.read_text().splitlines():
        phase, call, *numbers = line.split()
        calls, sent, received = phases[phase].get(call, (0, 0, 0))
        more_calls, more_sent, more_received = map(int, numbers)
        phases[phase][call] = (calls + more_calls, sent + more_sent, received + more_received)
    return phases


def check(sh: Shell, build: Builder, mpi: Mpi, name: str, ranks: int, *arguments: str) -> None:
    program = build(f"mpi/{name}.c", LINK_SS, mpi.tool("mpicc"))
    sh.run(*mpi.run(ranks), "ssrun", "-mpi", program, *arguments)
    check_files(sh, f"{name}.mpi", ranks)


def check_files(sh: Shell, stem: str, ranks: int) -> None:
    for rank in range(ranks):
        (file,) = sh.files(f"{stem}.R{rank}.*")
        phases = expectations(sh.folder / f"expected.{rank}")
        assert phases
        for number, (phase, expected) in enumerate(phases.items(), 1):
            report = sh.report("-calipers", f"{number}:{number + 1}", file)
            assert figures(report) == expected, f"rank {rank}, phase {phase}"


@pytest.mark.parametrize("arguments", [(), ("thread-multiple",)])
def test_point_to_point(sh: Shell, build: Builder, mpi: Mpi, arguments: tuple[str, ...]) -> None:
    check(sh, build, mpi, "point_to_point", 2, *arguments)
    (send,) = [row for row in sh.report()["mpi"] if row["call"] == "MPI_Send"]
    line = line_of("mpi/point_to_point.c", "the first send")
    assert ("blocking", line, 1) in [(s["function"], s["line"], s["calls"]) for s in send["sites"]]


@pytest.mark.parametrize("experiment", ["mpi", "mpi_trace"])
def test_busy_sites_that_change(sh: Shell, build: Builder, mpi: Mpi, experiment: str) -> None:
    program = build("mpi/changing_sites.c", LINK_SS, mpi.tool("mpicc"))
    printed = sh.run(*mpi.run(2), "ssrun", f"-{experiment}", program).stdout
    check_files(sh, f"changing_sites.{experiment}", 2)
    by_bits: Counter[int] = Counter()
    for line in printed.splitlines():
        messages, size = map(int, line.split())
        by_bits[size.bit_length()] += 2 * messages
    report = sh.report()
    assert sorted((row["rank"], row["peer"]) for row in report["mpi_peers"]) == [(0, 0), (1, 1)]
    for kind in ("sent", "received"):
        rows = [row for row in report["mpi_sizes"] if row["kind"] == kind]
        assert {row["max_bytes"].bit_length(): row["messages"] for row in rows} == by_bits
    if experiment == "mpi_trace":
        assert sh.report("-waits")["messages"] == dict(
            matched=sum(by_bits.values()), unmatched_sends=0, unmatched_receives=0
        )


@pytest.mark.parametrize("arguments", [(), ("thread-multiple",)])
def test_untimed_polls(sh: Shell, build: Builder, mpi: Mpi, arguments: tuple[str, ...]) -> None:
    program = build("mpi/polls.c", LINK_SS, mpi.tool("mpicc"))
    spin = {"OMPI_MCA_mpi_yield_when_idle": "0"}
    sh.run(*mpi.run(2), "ssrun", "-mpi", program, *arguments, env=spin)
    check_files(sh, "polls.mpi", 2)
    report = sh.report("-ranks", "0")
    assert any("their time is an estimate" in warning for warning in report["warnings"])
    polls = [row for row in report["mpi"] if row["calls"] > 100_000]
    assert len(polls) == 5 and all(row["seconds"] > row["calls"] * 1e-9 for row in polls)
    assert sum(row["seconds"] for row in report["mpi"]) < report["processes"][0]["seconds"]


def test_collectives(sh: Shell, build: Builder, mpi: Mpi) -> None:
    check(sh, build, mpi, "collectives", 3 if mpi == OPENMPI else 2)


def test_windows_and_files(sh: Shell, build: Builder, mpi: Mpi) -> None:
    check(sh, build, mpi, "windows_and_files", 2)


def test_callbacks(sh: Shell, build: Builder, mpi: Mpi) -> None:
    check(sh, build, mpi, "callbacks", 2)


def test_threads(sh: Shell, build: Builder, mpi: Mpi) -> None:
    check(sh, build, mpi, "threads", 1)


def header_of(sh: Shell, mpi: Mpi) -> str:
    return sh.run(mpi.tool("mpicc"), "-E", "-P", "-xc", "-include", "mpi.h", os.devnull).stdout


def need_mpi_4(sh: Shell, mpi: Mpi) -> None:
    if mpi == OPENMPI and "MPI_Session_init" not in header_of(sh, mpi):
        pytest.skip("Open MPI 4 has no MPI 4; scripts/test-newer-mpi covers Open MPI 5")


def test_mpi_4(sh: Shell, build: Builder, mpi: Mpi) -> None:
    need_mpi_4(sh, mpi)
    check(sh, build, mpi, "mpi4", 2)


def test_several_sessions(sh: Shell, build: Builder, mpi: Mpi) -> None:
    need_mpi_4(sh, mpi)
    program = build("mpi/sessions.c", (), mpi.tool("mpicc"))
    assert sh.run(*mpi.run(2), "ssrun", "-mpi", program).stdout == "1\n1\n"
    report = sh.report()
    twice = "Session_init Group_from_session_pset Group_union Comm_create_from_group"
    assert figures(report) == {
        **{f"MPI_{name}": (4, 0, 0) for name in f"{twice} Session_finalize".split()},
        "MPI_Group_free": (8, 0, 0),
        "MPI_Comm_free": (6, 0, 0),
        "MPI_Comm_rank": (2, 0, 0),
        "MPI_Comm_dup": (2, 0, 0),
        "MPI_Allreduce": (2, 8, 8),
        "MPI_Sendrecv_replace": (2, 8, 8),
    }
    assert sorted((row["rank"], row["peer"]) for row in report["mpi_peers"]) == [(0, 1), (1, 0)]


def test_mpi_4_in_a_plugin(sh: Shell, build: Builder, mpi: Mpi) -> None:
    need_mpi_4(sh, mpi)
    source, compiler = "mpi/late_mpi4.c", mpi.tool("mpicc")
    plugin = build(source, ["-shared", "-fPIC", "-DPLUGIN", "-Wl,-z,now"], compiler, "plugin.so")
    sh.run(*mpi.run(1), "ssrun", "-mpi", build(source, (), compiler), plugin)
    assert figures(sh.report())["MPI_Barrier_init"] == (1, 0, 0)


def exports(sh: Shell, library: object) -> set[str]:
    return set(sh.run(need("nm"), "-Dj", "--defined-only", str(library)).stdout.split())


def test_the_table_covers_the_library(sh: Shell, build: Builder, mpi: Mpi) -> None:
    program = build("mpi/steered.c", (), mpi.tool("mpicc"))
    (path,) = re.findall(r"libmpi(?:ch|_abi)?\.so\S* => (\S+)", sh.run("ldd", program).stdout)
    uncounted = re.compile(r"Wtime|Wtick|Aint_(add|diff)|\w+_((c|f|f08)2(c|f|f08)|toint|fromint)")
    theirs = {name[5:] for name in exports(sh, path) if name.startswith("PMPI_")}
    theirs = {name for name in theirs if not uncounted.fullmatch(name)}
    table = (ROOT / "format/mpi_calls.h").read_text()
    rows = dict(re.findall(r"^ +X\((\w+), \w+, (\d+),", table, re.MULTILINE))
    assert len(theirs) > 380
    assert theirs <= set(rows)

    ours = exports(sh, PREFIX / "lib/ssrt/ssrt_mpi.so")
    assert {name for name in ours if not re.match("P?MPI_|mpi_", name)} == {"ssrt_module_mpi"}
    exported = {name[4:] for name in ours if name.startswith("MPI_")}
    # The standard ABI lacks the functions that MPI 3.0 removed.
    removed = r"Address|Errhandler_(create|get|set)|Type_(extent|hindexed|hvector|lb|struct|ub)"
    exported -= {name for name in exported if "_abi" in path and re.fullmatch(removed, name)}
    assert exported - theirs <= {"Session_init", "Session_finalize"}
    if mpi == OPENMPI and "Session_init" not in theirs:
        assert theirs <= exported

    # A generic wrapper with too few arguments would pass junk on.
    header = header_of(sh, mpi)
    declared = dict(re.findall(r"\bPMPI_(\w+)\s*\(([^()]*)\)", header))
    assert len(declared) > 380
    for name in theirs & set(declared) - {"Pcontrol"}:
        count = 0 if declared[name].strip() == "void" else declared[name].count(",") + 1
        assert int(rows[name]) == count, name
