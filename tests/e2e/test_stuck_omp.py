"""prof -stuck on OpenMP threads that hang in a known way, and on ones that only wait."""

import json
import re
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import pytest
from browser import Browser
from harness import OPENMPI, Builder, Shell, line_of, need
from test_stuck import NAPPING, Job, verdict

SOURCE = "omp/hangs.c"
PASSIVE = {"OMP_WAIT_POLICY": "passive"}
both = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def line(mark: str) -> int:
    return line_of(SOURCE, f"@{mark} ")


def at(mark: str) -> str:
    return f"at hangs.c:{line(mark)}"


def states(stuck: Any) -> list[str]:
    return sorted(row["state"] for row in stuck["omp_threads"])


def has_settled(stuck: Any, expected: list[str]) -> bool:
    long = all(row["seconds"] > 0.6 for row in stuck["omp_threads"])
    return long and states(stuck) == sorted(expected)


def text(sh: Shell, *words: str) -> str:
    return re.sub(r"\s+", " ", sh.run("prof", "-stuck", *words).stdout)


def look(sh: Shell, *words: str) -> str:
    """The JSON, or nothing if the program has not made its file yet."""
    return sh.run("prof", "-stuck", "-json", *words, status=None).stdout


def hang_of(report: Any) -> Any:
    return next((row for row in report["summary"]["findings"] if row["kind"] == "hang"), None)


# For each way: the verdict, and the threads' states.
WAYS = {
    "opposite": ("deadlock", ["lock", "lock", "closing_barrier", "closing_barrier"]),
    "some": ("deadlock", ["barrier", "closing_barrier", "barrier"]),
    "chain": ("slow_thread", ["barrier", "lock", "working"]),
    "kinds": ("slow_thread", ["working", "ordered", "critical"]),
    "task": ("slow_thread", ["taskwait", "working"]),
    "nested": ("slow_thread", ["lock", "lock", "closing_barrier", "working"]),
    "outsider": ("slow_thread", ["lock", "lock", "working"]),
}


def hang(sh: Shell, build: Builder, compiler: str, way: str) -> tuple[subprocess.Popen[str], Any]:
    """Starts the program, and returns it with its report once every thread is where it stays.
    Optimized code may have one call, without a line, for two lines that take locks."""
    program = build(SOURCE, ["-fopenmp", "-O0"], need(compiler))
    process = sh.start("ssrun", "-omp", program, way, env=PASSIVE)
    deadline, report = time.monotonic() + 60, None
    while time.monotonic() < deadline:
        time.sleep(0.7)
        if seen := look(sh):
            report = json.loads(seen)
            assert WAYS[way][0] == "deadlock" or "deadlock" not in str(verdict(report["stuck"]))
            if has_settled(report["stuck"], WAYS[way][1]):
                return process, report
    pytest.fail(f"the program is still in this state: {report and report['stuck']}")


@both
@pytest.mark.parametrize("way", WAYS)
def test_ways(sh: Shell, build: Builder, compiler: str, way: str) -> None:
    kind, expected = WAYS[way]
    process, live = hang(sh, build, compiler, way)
    assert (hang_of(live) is not None) == (kind == "deadlock")
    process.terminate()
    process.communicate()
    for stuck in (live["stuck"], sh.report("-stuck")["stuck"]):
        assert verdict(stuck) == {kind: []} and has_settled(stuck, expected)
        assert {row["deadlocked"] for row in stuck["omp_threads"]} == {kind == "deadlock"}


@both
def test_opposite_locks(sh: Shell, build: Builder, compiler: str) -> None:
    process, report = hang(sh, build, compiler, "opposite")
    threads = {row["number"]: row for row in report["stuck"]["omp_threads"]}
    assert {row["region"]["line"] for row in threads.values()} == {line("opposite")}
    for number, lock in enumerate(["second", "first"]):
        assert threads[number]["site"]["line"] == line(f"wants_{lock}")
        assert threads[number]["holder"]["line"] == line(f"takes_{lock}")
    assert threads[3]["not_arrived"] == [0, 1]
    listing = text(sh)
    assert f"thread 0 is waiting for the lock {at('wants_second')} (taken " in listing
    closing = f"waiting at the closing barrier of the region {at('opposite')}"
    assert f"threads 2-3 are {closing}; threads 0-1 have not arrived" in listing
    finding = hang_of(sh.report())
    assert "The job hangs. Deadlock" in finding["text"]
    assert finding["line"] in (line("wants_first"), line("wants_second"))

    process.kill()
    process.communicate()
    (kind,) = verdict(sh.report("-stuck")["stuck"])  # sleeping threads leave no sign of life
    assert kind.endswith("deadlock") and "eadlock" in hang_of(sh.report())["text"]


def test_a_killed_team_that_took_turns(sh: Shell, build: Builder) -> None:
    program = build(SOURCE, ["-fopenmp", "-O0"], need("gcc"))
    for folder in "abc":
        process = sh.start("ssrun", "-o", folder, "-omp", program, "turns", env=PASSIVE)
        while '"critical"' not in look(sh, folder):
            assert process.poll() is None
        process.kill()
        process.communicate()
        assert "eadlock in" not in text(sh, folder)


def test_the_page(sh: Shell, build: Builder, browser: Browser) -> None:
    hang(sh, build, "gcc", "some")
    sh.run("prof", "-html", "report.html")
    browser.open(sh.folder / "report.html")
    browser.click("#tab-hang")
    shown = browser.text("#teams")
    assert "threads 0,2" in shown and "not arrived: thread 1" in shown


def test_a_program_that_ended(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-omp", build("omp/planted.c", ["-fopenmp"]), env=PASSIVE)
    stuck = sh.report("-stuck")["stuck"]
    assert verdict(stuck) == {"no_hang": []} and stuck["omp_threads"] == []


def hybrid_job(sh: Shell, build: Builder, ranks: int, way: str, expected: list[str]) -> Job:
    program: Path = build(SOURCE, ["-fopenmp", "-DWITH_MPI", *NAPPING], OPENMPI.tool("mpicc"))
    job = Job(sh, OPENMPI, ranks, "-mpi", "-omp", program, way, **PASSIVE)
    job.watch(
        lambda stuck: has_settled(stuck, expected)
        and all((row["seconds"] or 0) > 0.6 for row in stuck["ranks"])
    )
    return job


def test_a_rank_waits_for_deadlocked_threads(sh: Shell, build: Builder) -> None:
    job = hybrid_job(sh, build, 3, "held", ["barrier", "lock"] * 2)
    for stuck in (job.look(), job.end()):
        (finding,) = stuck["findings"]
        assert (finding["kind"], finding["ranks"], stuck["deadlock"]) == (
            "deadlock",
            [0, 2],
            [0, 2],
        )
        assert finding["details"][0].startswith("rank 1 waits for ")
        assert finding["details"][0].endswith(f"rank 0 in MPI_Recv {at('receives')}")
        assert finding["details"][1].endswith("thread 1 has not arrived")
        assert f"the lock {at('waits')} (taken {at('holds')})" in finding["details"][2]
    assert hang_of(sh.report())["line"] == line("waits")
    summary = re.sub(r"\s+", " ", sh.run("prof", "-summary").stdout)
    assert f"In rank 0, thread 1 is waiting for the lock {at('waits')}" in summary
    assert text(sh).count("ranks 0,2, thread ") == 2
    assert {row["rank"] for row in sh.report("-stuck", "-ranks", 2)["stuck"]["omp_threads"]} == {2}

    job.launcher.communicate(timeout=60)
    listing = sh.run("prof", "-stuck").stdout
    assert sh.run(*OPENMPI.run(2), "prof", "-stuck", "-parallel").stdout == listing
    sh.run("ssaggregate", "-o", "whole", *sh.files("hangs.*"))
    assert sh.report("-stuck", "whole")["stuck"] == stuck


def test_a_rank_waits_for_a_working_thread(sh: Shell, build: Builder) -> None:
    job = hybrid_job(sh, build, 2, "chain", WAYS["chain"][1])
    (finding,) = job.look()["findings"]
    assert (finding["kind"], finding["ranks"]) == ("slow", [0])
    assert f"rank 0: thread 1 is waiting for the lock {at('waits')}" in finding["details"][2]
    assert f"thread 2 is working after taking the lock {at('holds')}" in finding["details"][3]
    assert not [kind for kind in job.kinds_seen if "deadlock" in kind]
    job.end(signal.SIGTERM)


def test_equal_threads_share_a_row(sh: Shell, build: Builder) -> None:
    job = hybrid_job(sh, build, 3, "many", (["closing_barrier"] * 63 + ["working"]) * 3)
    (finding,) = job.look()["findings"]
    assert (finding["kind"], finding["ranks"]) == ("slow_thread", [0, 1, 2])
    assert finding["details"][0].startswith("rank 0: threads 0,2-63 are waiting at the closing")
    listing = job.text()
    assert "ranks 0-2, 63 threads each" in listing and "ranks 0-2, 1 thread each" in listing
    assert "not arrived, for example in rank 0: thread 1 " in listing
    job.end()


def test_a_deadlock_through_mpi_and_a_critical_section(sh: Shell, build: Builder) -> None:
    job = hybrid_job(sh, build, 2, "crossed", ["mpi", "critical"] * 2)
    stuck = job.look()
    assert verdict(stuck) == {"deadlock": [0, 1]}
    assert "rank 1: thread 1 is waiting for the critical section" in text(sh)
    assert {row["call"] for row in stuck["omp_threads"]} == {"MPI_Recv", None}
    job.end()
