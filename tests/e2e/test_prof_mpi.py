"""prof's MPI report."""

import re
from pathlib import Path
from typing import Any

import pytest
from harness import LINK_SS, OPENMPI, Builder, Mpi, Shell, line_of

UNEVEN = "prof/uneven.c"


def uneven(build: Builder, mpi: Mpi) -> Path:
    return build(UNEVEN, LINK_SS, mpi.tool("mpicc"))


def calls(report: Any) -> dict[str, Any]:
    return {row["call"]: row for row in report["mpi"]}


@pytest.fixture(scope="module")
def job(build: Builder, tmp_path_factory: pytest.TempPathFactory) -> Shell:
    shell = Shell(tmp_path_factory.mktemp("uneven"))
    shell.run(*OPENMPI.run(2), "ssrun", "-mpi", uneven(build, OPENMPI))
    return shell


def test_first_screen_names_the_share_the_line_and_the_rank(
    sh: Shell, build: Builder, mpi: Mpi
) -> None:
    sh.run(*mpi.run(2), "ssrun", "-mpi", uneven(build, mpi))
    report, lines = sh.report(), sh.run("prof").stdout.splitlines()
    screen = " ".join(" ".join(lines[:40]).split())
    assert f"MPI takes {100 * report['mpi_summary']['share']:.1f}% of the time" in screen
    assert "The load is uneven: rank 1 works" in screen
    assert f"MPI_Barrier at meet (uneven.c:{line_of(UNEVEN, 'the barrier')})" in screen
    assert "ranks 0-1: exited with status 0" in screen
    assert max(map(len, lines)) <= 120 and report["warnings"] == []
    assert calls(report)["MPI_Barrier"]["per_rank"]["max_rank"] == 0


def test_figures_agree_with_each_other(job: Shell) -> None:
    report = job.report("-phases")
    total = pytest.approx(sum(row["seconds"] for row in report["mpi"]))
    assert sum(row["mpi_seconds"] for row in report["processes"]) == total
    assert sum(row["mpi_seconds"] for row in report["phases"]) == total
    startup = sum(calls(report)[name]["seconds"] for name in ("MPI_Init", "MPI_Finalize"))
    assert sum(row["mpi_startup_seconds"] for row in report["processes"]) == pytest.approx(startup)
    seconds = sum(row["seconds"] for row in report["processes"])
    share = (total.expected - startup) / (seconds - startup)
    assert report["mpi_summary"]["share"] == pytest.approx(share)


def test_sites_peers_and_sizes(job: Shell) -> None:
    report = job.report()
    (site,) = calls(report)["MPI_Barrier"]["sites"]
    assert (site["function"], site["line"]) == ("meet", line_of(UNEVEN, "the barrier"))
    assert site["min_seconds"] <= site["seconds"] / 6 <= site["max_seconds"]
    caller = site["callers"][0]["stack"][0]
    assert (caller["function"], caller["line"]) == ("main", line_of(UNEVEN, "calls meet"))
    peers = [
        (p["rank"], p["peer"], p["bytes_sent"], p["bytes_received"]) for p in report["mpi_peers"]
    ]
    assert peers == [(1, 0, 3000, 0), (0, 1, 0, 3000)]
    sent = {"kind": "sent", "min_bytes": 512, "max_bytes": 1023, "messages": 3, "bytes": 3000}
    assert sent in report["mpi_sizes"]


def test_selection(job: Shell) -> None:
    assert {c: row["calls"] for c, row in calls(job.report("-phase", "solve")).items()} == {
        "MPI_Barrier": 6
    }
    assert set(calls(job.report("-calipers", "2:3"))) == {"MPI_Send", "MPI_Recv"}
    one = job.report("-ranks", "1")
    assert "MPI_Recv" not in calls(one) and one["warnings"] == []
    assert calls(one)["MPI_Send"]["sites"][0]["line"] == line_of(UNEVEN, "the send")
    assert list(calls(job.report("-only", "meet"))) == ["MPI_Barrier"]
    assert "MPI_Send" not in calls(job.report("-exclude", "MPI_Send"))
    assert [row["calls"] for row in job.report("-calls", "-quit", "3")["mpi"]] == [6, 3, 3]
    assert "needs samples" in job.report("-butterfly")["warnings"][0]
    assert "rank 1 of 2 is missing" in job.report(*job.files("*.R0.*"))["warnings"][0]


def test_the_launchers_own_file_spoils_nothing(sh: Shell, build: Builder, mpi: Mpi) -> None:
    sh.run("ssrun", "-mpi", "-usertime", *mpi.run(2), uneven(build, mpi))
    assert re.search(r"^ +uneven: Target program$", sh.run("prof").stdout, re.M)
    report = sh.report("-phases")
    assert [row["rank"] for row in report["processes"]][:3] == [0, 1, None]
    phases = [(row["label"], row["intervals"]) for row in report["phases"]]
    assert phases == [(None, 2), ("solve", 6), ("exchange", 6), ("finish", 2)]
    assert report["mpi_summary"]["ranks"] == 2
    for selection in (["-calipers", "1:2"], ["-phase", "solve"]):
        assert [row["rank"] for row in sh.report(*selection)["processes"]] == [0, 1]
