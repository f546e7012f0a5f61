"""With a trace, OpenMP's regions and waits reach the critical path, the causes of waits, the
exports and the timeline."""

import re
import signal
import struct
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import pytest
from browser import Browser
from harness import LINK_SS, OPENMPI, Builder, Shell, line_of, need
from pytest import approx
from traces import otf2, paje, perfetto

SOURCE = "omp/traced.c"
PASSIVE = {"OMP_WAIT_POLICY": "passive"}
TRACE = ["ssrun", "-omp", "-mpi_trace"]
both = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def line(mark: str) -> int:
    return line_of(SOURCE, f"@{mark} ")


def name(kind: str, mark: str) -> str:
    return f"OpenMP {kind} at traced.c:{line(mark)}"


def alone(sh: Shell, build: Builder, compiler: str, way: str, *options: str) -> None:
    program = build(SOURCE, ["-fopenmp", *LINK_SS], need(compiler))
    status = -signal.SIGKILL if way == "killed" else 0
    sh.run(*TRACE, *options, program, way, env=PASSIVE, status=status)


def hybrid(sh: Shell, build: Builder, compiler: str, way: str, *options: str) -> None:
    flags = sh.run(OPENMPI.tool("mpicc"), "-showme").stdout.split()[1:]
    program = build(SOURCE, ["-fopenmp", "-DWITH_MPI", *LINK_SS, *flags], need(compiler))
    sh.run(*OPENMPI.run(2), *TRACE, *options, program, way, env=PASSIVE)


def on_path(report: Any, mark: str) -> list[Any]:
    rows = report["critical_path"]["stretches"]
    return [row for row in rows if row["kind"] == "region" and row["to"]["line"] == line(mark)]


def times(sh: Shell, *words: str) -> dict[str, dict[str, float]]:
    """The time of each activity on each thread, on which the three exports must agree."""
    states = paje(sh, *words).states
    slices = perfetto(sh, *words)["omp"]
    counts = Counter(state.call for state in states if state.call.startswith("OpenMP"))
    assert counts == Counter(event["name"] for event in slices)
    entered = otf2(sh, *words).calls
    assert counts == {call: count for call, count in entered.items() if call.startswith("OpenMP")}
    result: dict[str, dict[str, float]] = {}
    for state in states:
        threads = result.setdefault(state.call, {})
        threads[state.thread] = threads.get(state.thread, 0) + state.end - state.start
    return result


def check_against_profile(sh: Shell, *words: str) -> Any:
    """The trace has the work and the waiting that the profile counted for the same selection."""
    report, traced = sh.report("-waits", *words), times(sh, *words)
    (region,) = [row for row in report["omp"]["regions"] if row["line"] == line("relay")]
    work = sorted(traced[name("region", "relay")].values())
    assert work == approx(sorted(region["work"]["by_thread"]), abs=1e-3)
    waits = [("team start", "relay"), ("barrier", "inner"), ("closing barrier", "relay")]
    waited = sum(sum(traced[name(*wait)].values()) for wait in waits)
    assert waited == approx(region["wait_seconds"], abs=1e-3)
    return report


@both
def test_a_hybrid_job(sh: Shell, build: Builder, compiler: str) -> None:
    hybrid(sh, build, compiler, "steps")
    report = check_against_profile(sh)
    # Thread 0 works for 0.06 s, and the two that come last for 0.6 s and 0.3 s.
    (row,) = on_path(report, "relay")
    assert row["rank"] == 1 and row["seconds"] >= 0.9
    assert 0.6 <= row["thread_seconds"] <= row["seconds"] - 0.3
    path = report["critical_path"]
    assert sum(row["seconds"] for row in path["stretches"]) == approx(path["seconds"])
    assert path["seconds"] == approx(report["trace"]["end"], abs=0.3)

    late = report["late_regions"][0]
    assert late["rank"] == 1 and late["share"] > 0.7
    assert (late["region"]["line"], late["late_to"]["line"]) == (line("relay"), line("meet"))
    meanwhile = f"meanwhile rank 1 was in the {name('region', 'relay')}"
    assert any(meanwhile in text for text in report["trace"]["findings"])

    (first,) = on_path(check_against_profile(sh, "-calipers", "0:1"), "relay")
    (rest,) = on_path(sh.report("-waits", "-calipers", "1:4"), "relay")
    assert first["seconds"] + rest["seconds"] == approx(row["seconds"])
    assert not any(call.startswith("OpenMP") for call in times(sh, "-ranks", "0"))


def test_aggregates_and_parallel_agree(sh: Shell, build: Builder) -> None:
    hybrid(sh, build, "gcc", "steps", "-o", "run")
    report = sh.report("-waits", "run")
    sh.run("ssaggregate", "-e", "run", "-o", "all")
    aggregate = sh.report("-waits", "all")
    assert all(aggregate[key] == report[key] for key in ("critical_path", "late_regions"))
    parallel = sh.run(*OPENMPI.run(2), "prof", "-parallel", "-waits", "run").stdout
    assert parallel == sh.run("prof", "-waits", "run").stdout


def hide_events(file: Path) -> None:
    """Gives OpenMP's trace chunks and state chunks a type that prof does not know."""
    data = bytearray(file.read_bytes())
    for at in range(0, len(data), 64):
        magic, _, kind, chunk_type = struct.unpack_from("<4sIHH", data, at)
        if magic == b"CHNK" and kind in (3, 4) and chunk_type == 104:
            struct.pack_into("<H", data, at + 10, 999)
            struct.pack_into("<I", data, at + 16, zlib.crc32(data[at + 4 : at + 16]))
    file.write_bytes(data)


def test_waits_and_predictions_do_not_depend_on_openmp(sh: Shell, build: Builder) -> None:
    hybrid(sh, build, "gcc", "inside", "-o", "run")
    words = ["-waits", "-whatif", "balance", "-whatif", "network", "run"]
    before = sh.report(*words)
    for file in (sh.folder / "run").iterdir():
        hide_events(file)
    after = sh.report(*words)
    assert before["late_regions"] and "late_regions" not in after
    for key in "waits", "whatif", "late_functions", "messages", "warnings":
        assert before[key] == after[key]


@both
def test_mpi_on_a_worker(sh: Shell, build: Builder, compiler: str) -> None:
    """The path leads from rank 0's worker through its MPI call to rank 1's worker."""
    hybrid(sh, build, compiler, "inside")
    report = sh.report("-waits")
    rows = {row["rank"]: row for row in on_path(report, "inside")}
    assert all(rows[rank]["thread"] and rows[rank]["thread_seconds"] >= 0.3 for rank in (0, 1))
    assert report["late_regions"][0]["region"]["line"] == line("inside")
    traced = times(sh)
    assert traced["MPI_Barrier"].keys() < traced[name("region", "inside")].keys()


@both
def test_nested_regions(sh: Shell, build: Builder, compiler: str) -> None:
    alone(sh, build, compiler, "nested")
    (row,) = on_path(sh.report("-waits"), "nested")
    assert row["thread"] == 2 and row["thread_seconds"] >= 0.3 and row["rank"] is None
    traced = times(sh)
    assert traced[name("closing barrier", "outer")]["process 0 thread 0"] > 0.1
    assert traced[name("closing barrier", "nested")]["process 0 thread 1"] > 0.1
    assert "-whatif needs a trace" in sh.run("prof", "-whatif", "network", status=1).stderr


@both
def test_tasks_and_locks(sh: Shell, build: Builder, compiler: str) -> None:
    alone(sh, build, compiler, "tasks")
    omp, traced = sh.report()["omp"], times(sh)
    work = sum(traced[name("region", "tasks")].values())
    assert work >= 0.5 and work == approx(omp["regions"][0]["work_seconds"], abs=1e-3)
    locks = [sum(own.values()) for call, own in traced.items() if "critical" in call]
    assert sum(locks) == approx(omp["locks"][0]["wait_seconds"], abs=1e-3)


@both
def test_killed(sh: Shell, build: Builder, compiler: str) -> None:
    alone(sh, build, compiler, "killed")
    report, traced = check_against_profile(sh), times(sh)
    assert traced[name("barrier", "never")].keys() == {"process 0 thread 0"}
    assert traced[name("region", "killed")]["process 0 thread 1"] >= 0.3
    assert traced[name("region", "killed")]["process 0 thread 2"] > 0.1
    (row,) = on_path(report, "killed")
    assert row["thread"] and row["seconds"] > 0.1


def test_cleared_and_suspended(sh: Shell, build: Builder) -> None:
    alone(sh, build, "gcc", "suspended")
    report = check_against_profile(sh)
    assert report["omp"]["regions"][0]["calls"] == 2
    assert all(seconds >= 0.6 for seconds in times(sh)["not recorded"].values())


def test_size(sh: Shell, build: Builder) -> None:
    """A region on one thread is three events, and a lock that is free is none."""
    alone(sh, build, "gcc", "many", "-o", "whole")
    (file,) = (sh.folder / "whole").iterdir()
    assert file.stat().st_size < 150000 * 12 + 500000
    assert "is damaged" not in sh.run("ssdump", "-D", file).stderr
    alone(sh, build, "gcc", "many", "-o", "cut", "-max-size", "64K")
    report = sh.report("-waits", "cut")
    assert report["omp"]["regions"][0]["calls"] == 150000
    assert any("reached -max-size" in warning for warning in report["warnings"])
    assert 1000 < otf2(sh, "cut").calls[name("region", "many")] < 65536 / 9


def test_timeline(sh: Shell, build: Builder, browser: Browser) -> None:
    hybrid(sh, build, "gcc", "steps", "-o", "steps")
    alone(sh, build, "gcc", "many", "-o", "many")
    states = paje(sh, "steps").states
    threads = sorted({state.thread for state in states})
    span = sh.report("-waits", "steps")["trace"]
    for run in ("steps", "many"):
        sh.run("prof", "-html", f"{run}.html", run)
    browser.screen()
    browser.open(sh.folder / "steps.html", "view=timeline")
    ((width, height),) = browser.get("#timeline", "[e.clientWidth, e.clientHeight]")
    for kind, mark in ("region", "relay"), ("barrier", "inner"), ("closing barrier", "relay"):
        own = [state for state in states if state.call == name(kind, mark)]
        longest = max(own, key=lambda state: state.end - state.start)
        at = ((longest.start + longest.end) / 2 - span["start"]) / (span["end"] - span["start"])
        lane = (threads.index(longest.thread) + 0.5) / len(threads)
        browser.click(
            "#timeline", (72 + at * (width - 72)) / width, (40 + lane * (height - 40)) / height
        )
        assert f"OpenMP {kind} in relay" in browser.text("#timeline-details p")
        assert f"@{mark}" in browser.text("#timeline-details .line.here")
    browser.open(sh.folder / "many.html", "view=timeline")
    assert re.search(r"longest of 1\d\d,\d{3} parts of regions", browser.text("main"))
