"""Time belongs where it was spent: across caliper points, clears, suspensions and a kill."""

import os
import signal
import time
from pathlib import Path
from typing import Any

import pytest
from harness import LINK_SS, OPENMPI, Builder, Shell, line_of

SOURCE = "mpi/spans.c"


@pytest.fixture
def spans(build: Builder) -> Path:
    return build(SOURCE, LINK_SS, OPENMPI.tool("mpicc"))


def call(report: Any, name: str) -> Any:
    (row,) = [row for row in report["mpi"] if row["call"] == name]
    return row


def kinds(report: Any) -> set[str]:
    return {finding["kind"] for finding in report["findings"]}


def test_a_wait_fills_the_periodic_intervals_that_it_spans(sh: Shell, spans: Path) -> None:
    points = {"_SPEEDSHOP_POLLPOINT_CALIPER_POINT": "0,0.1"}
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", spans, "late", env=points)
    report = sh.report("-phases", "-ranks", "0")
    barrier = call(report, "MPI_Barrier")
    assert barrier["calls"] == 1
    assert barrier["seconds"] == pytest.approx(barrier["max_seconds"])
    waits = [row["mpi_seconds"] - row["mpi_startup_seconds"] for row in report["phases"]]
    filled = [wait == pytest.approx(row["seconds"]) for wait, row in zip(waits, report["phases"])]
    assert sum(filled) >= barrier["seconds"] // 0.1 - 1 > 0
    assert all(row["mpi_seconds"] <= 1.001 * row["seconds"] for row in report["phases"])
    assert report["warnings"] == [] and "mpi_only" not in kinds(sh.report())


@pytest.mark.parametrize("ending", [(), ("suspended",)], ids=["recording", "suspended"])
@pytest.mark.parametrize("kind", ["mpi", "io"])
def test_a_call_has_only_its_recorded_time(
    sh: Shell, spans: Path, kind: str, ending: tuple[str, ...]
) -> None:
    length = float(sh.run("ssrun", f"-{kind}", spans, kind, *ending).stdout)

    def figures(*cut: str) -> tuple[Any, float]:
        report = sh.report(*cut)
        recorded = report["processes"][0]["recorded_seconds"]
        if kind == "mpi":
            return call(report, "MPI_Recv"), recorded
        line = line_of(SOURCE, "the long read")
        return next(row for row in report["io"]["sites"] if row["line"] == line), recorded

    parts = [figures("-calipers", cut) for cut in (":inside", "inside:last", "last:")]
    for row, recorded in parts[: 3 if ending else 2]:
        assert (row["calls"], row["seconds"]) == (0, pytest.approx(recorded))
        assert length / 2 < row["max_seconds"] <= 1.001 * length
    whole, _ = figures()
    assert whole["calls"] == parts[2][0]["calls"] == (0 if ending else 1)
    assert whole["seconds"] == pytest.approx(sum(row["seconds"] for row, _ in parts))


def test_a_deadlock_is_time_in_mpi(sh: Shell, spans: Path) -> None:
    job = sh.start(*OPENMPI.run(2), "ssrun", "-mpi", spans, "hang")
    assert job.stdout
    ranks = [int(job.stdout.readline()) for _ in range(2)]
    deadline = time.monotonic() + 60
    while sh.report()["mpi_summary"]["share"] < 0.98:
        assert time.monotonic() < deadline
        time.sleep(0.5)
    running = sh.report()
    for pid in ranks:
        os.kill(pid, signal.SIGKILL)
    job.communicate(timeout=60)
    for report in (running, sh.report()):
        (site,) = call(report, "MPI_Recv")["sites"]
        assert (site["line"], site["calls"]) == (line_of(SOURCE, "for ever"), 0)
        assert report["mpi_summary"]["share"] > 0.8
        assert report["mpi_summary"]["efficiency"]["parallel"] < 0.2
        assert "mpi_under_way" in kinds(report)


def test_a_full_disk_is_no_computation(sh: Shell, spans: Path) -> None:
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi_trace", spans, "cut")
    report = sh.report()
    cut = report["processes"][0]
    assert cut["recorded_seconds"] < cut["seconds"] - 0.19
    assert report["mpi_summary"]["outside_mpi"]["min"] == pytest.approx(
        cut["recorded_seconds"] - cut["mpi_seconds"]
    )
    assert "unequal_times" in kinds(report)


def test_working_threads_get_a_caveat(sh: Shell, spans: Path) -> None:
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", spans, "threads")
    assert "mpi_only" in kinds(sh.report())
