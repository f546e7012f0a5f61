"""prof -summary and ssrun -overview on real programs. Other tests may take the cores meanwhile, so
the exact gains are held by tests/unit/analysis/test_summary.c and by bench/predictions.py."""

import ctypes
import os
import pty
import re
import signal
import subprocess
from pathlib import Path
from typing import Any

import pytest
from harness import (
    LINK_SS,
    OPENMPI,
    PYTHON,
    ROOT,
    Builder,
    Mpi,
    Shell,
    environment,
    line_of,
    missing,
)
from test_stuck import CYCLE, NAPPING, Job

TROUBLED, HEALTHY = ROOT / "bench/planted/troubled.c", ROOT / "bench/planted/healthy.c"
ENDS, HABITS = "summary/ends.c", "summary/habits.c"


def summary_of(sh: Shell, *words: Any) -> Any:
    """Also checks all that holds for any summary."""
    summary = sh.report(*words)["summary"]
    assert sum(row["share"] for row in summary["account"]) == pytest.approx(1)
    assert sum(row["seconds"] for row in summary["account"]) == pytest.approx(summary["seconds"])
    assert all(row["share"] >= 0 for row in summary["account"]) and len(summary["findings"]) <= 5
    lines = sh.run("prof", "-summary", *words).stdout.splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 100
    text = " ".join(" ".join(lines).split())
    assert all(row["advice"] in text for row in summary["findings"])
    return summary


def shares(summary: Any) -> dict[str, float]:
    """Of the time in which the program had a core, or wanted none."""
    of = {row["kind"]: row["share"] for row in summary["account"]}
    return {kind: share / (1 - of["core_wait"]) for kind, share in of.items()}


def first_finding(summary: Any) -> Any:
    return [row for row in summary["findings"] if row["kind"] != "oversubscribed"][0]


def planted(build: Builder, source: Path, mpi: Mpi = OPENMPI) -> Path:
    return build(source, ["-lm"], mpi.tool("mpicc"))


def test_the_extra_work_is_named_and_spinning_is_folded(
    sh: Shell, build: Builder, mpi: Mpi
) -> None:
    program = planted(build, TROUBLED, mpi)
    sh.run(*mpi.run(2), "ssrun", "-overview", "-interval", "4ms", program, "extra_function")
    summary = summary_of(sh)
    (uneven,) = [row for row in summary["findings"] if row["kind"] == "load_imbalance"]
    assert (uneven["function"], uneven["ranks"]) == ("refine", [1])
    assert {row["call"] or row["function"] for row in summary["costliest"]} == {
        "refine",
        "relax",
        "MPI_Allreduce",
    }
    alone = summary_of(sh, "-ranks", 0)
    assert not alone["healthy"] and "1 of the 2 ranks" in alone["notes"][0]
    plain, folded = sh.report()["samples"], sh.report("-fold-mpi")["samples"]
    assert plain["count"] == folded["count"]
    rows = {row["function"]: row for row in folded["functions"]}
    assert rows["MPI_Allreduce"]["exclusive"] == rows["MPI_Allreduce"]["inclusive"] > 0
    assert not any(row["dso"].startswith(("libmpi", "mca_")) for row in rows.values())


def test_samples_alone_tell_the_time_in_mpi(sh: Shell, build: Builder) -> None:
    program = planted(build, TROUBLED)
    sh.run(*OPENMPI.run(2), "ssrun", "-totaltime", "-interval", "4ms", program, "larger_block")
    summary = summary_of(sh)
    assert shares(summary)["mpi"] > 0.15 and "ssrun -overview" in summary["notes"][0]
    assert ("MPI_Sendrecv_replace", "shift") in [
        (row["call"], row["function"]) for row in summary["costliest"]
    ]


@pytest.mark.parametrize(
    "name, kind, function",
    [
        ("unbuffered", "small_io", "unbuffered"),
        ("temporaries", "allocation_churn", "gather_neighbours"),
    ],
)
def test_serial_troubles(sh: Shell, build: Builder, name: str, kind: str, function: str) -> None:
    program = planted(build, TROUBLED)
    sh.run("ssrun", "-o", "troubled", "-overview", program, name)
    finding = first_finding(summary_of(sh, "troubled"))
    assert (finding["kind"], finding["function"]) == (kind, function) and finding["gain"] > 0.2
    sh.run("ssrun", "-o", "fixed", "-overview", program, name, "fixed")
    assert kind not in [row["kind"] for row in summary_of(sh, "fixed")["findings"]]


def test_a_healthy_program_in_a_pipeline(sh: Shell, build: Builder) -> None:
    program = planted(build, HEALTHY)
    result = sh.run("ssrun", "-OVERVIEW", "sh", "-c", f"{program} math_library | cat")
    report, summary = sh.report(), summary_of(sh)
    assert not result.stderr and not report["warnings"]
    assert shares(summary)["compute"] > 0.9
    assert summary["costliest"][0]["function"] == "math_library"
    kinds = [row["kind"] for row in summary["findings"]]
    assert (kinds, summary["healthy"]) in ((["hot_function"], True), (["oversubscribed"], False))


def test_a_hot_function_without_a_symbol_has_its_caller(sh: Shell, build: Builder) -> None:
    program = build(HEALTHY, ["-lm", "-s", "-rdynamic", "-O0"], OPENMPI.tool("mpicc"))
    sh.run("ssrun", "-overview", program, "math_library")
    assert re.search(r"% .* healthy\+0x\w+ \(from main\)", sh.run("prof", "-summary").stdout)


def test_it_has_its_caller_also_without_samples_of_its_own(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-overview", build("summary/only_library.c", ["-s", "-rdynamic", "-O0"]))
    assert re.search(r"% .*\+0x\w+ \(from main\)", sh.run("prof", "-summary").stdout)


def test_sleep_is_blocked_and_no_short_run(sh: Shell) -> None:
    sh.run("ssrun", "-overview", "sleep", "0.6")
    summary = summary_of(sh)
    assert shares(summary)["blocked"] > 0.9 and not summary["healthy"]
    assert not summary["findings"] and "asleep or blocked" in summary["verdict"]


def test_a_thread_that_listens_hides_no_computing(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-overview", build(HABITS, LINK_SS), "listener")
    summary = summary_of(sh)
    assert shares(summary)["compute"] > 0.8 and summary["costliest"][0]["function"] == "compute"


@pytest.mark.parametrize("way, kind", [("sleep_unseen", "compute"), ("compute_unseen", "blocked")])
def test_suspended_time_is_in_no_share(sh: Shell, build: Builder, way: str, kind: str) -> None:
    sh.run("ssrun", "-overview", build(HABITS, LINK_SS), way)
    assert shares(summary_of(sh))[kind] > 0.75


def test_wall_time_samples_say_where_it_waits(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-totaltime", "-interval", "5ms", build(HABITS, LINK_SS), "compute_unseen")
    top = summary_of(sh)["costliest"][0]
    assert (top["call"], top["function"]) == ("waiting", "nap")


def test_a_script_lasts_as_long_as_its_commands_and_may_kill_them(sh: Shell) -> None:
    script = "sleep 0.2; sleep 0.2; sleep 9 & sleep 0.2; kill $!; wait; false; true"
    sh.run("ssrun", "-overview", "sh", "-c", script)
    summary = summary_of(sh)
    assert summary["seconds"] >= 0.6 and "crash" not in [row["kind"] for row in summary["findings"]]


def test_a_short_run_names_an_interval_that_does(sh: Shell) -> None:
    loop = ["awk", "BEGIN { for (i = 0; i < 2000000; i++) x += i }"]
    sh.run("ssrun", "-o", "coarse", "-usertime", "-interval", "100ms", *loop)
    finding = first_finding(summary_of(sh, "coarse"))
    assert finding["kind"] == "too_short"
    (interval,) = re.findall(r"-interval (\w+)", finding["advice"])
    sh.run("ssrun", "-o", "fine", "-usertime", "-interval", interval, *loop)
    assert "too_short" not in [row["kind"] for row in summary_of(sh, "fine")["findings"]]


@pytest.mark.parametrize(
    "way, mark, status",
    [("store", "the bad store", -11), ("library", "the bad call", -11), ("abort", "the abort", -6)],
)
def test_a_crash_has_its_line(sh: Shell, build: Builder, way: str, mark: str, status: int) -> None:
    sh.run("ssrun", "-overview", build(ENDS, compiler=OPENMPI.tool("mpicc")), way, status=status)
    crash = summary_of(sh)["findings"][0]
    assert (crash["kind"], crash["line"]) == ("crash", line_of(ENDS, mark))
    sh.run("ssdump", "-check", *sh.files("ends.*"))
    sh.run("ssaggregate", "-o", "all", *sh.files("ends.*"))
    assert summary_of(sh, "all")["findings"][0] == crash


def test_a_crash_has_its_line_without_shared_mappings(sh: Shell, build: Builder) -> None:
    program = build(ENDS, compiler=OPENMPI.tool("mpicc"))
    under: list[Any] = [build("runtime/refuse.c"), "shared_mappings"]
    sh.run(*under, "ssrun", "-overview", program, "store", status=-11)
    assert summary_of(sh)["findings"][0]["line"] == line_of(ENDS, "the bad store")


def test_an_abort_has_its_line_after_a_handler_returns(sh: Shell, build: Builder) -> None:
    program = build(ENDS, compiler=OPENMPI.tool("mpicc"))
    sh.run("ssrun", "-overview", program, "abort", env={"HANDLE_ABORT": "1"}, status=-6)
    assert summary_of(sh)["findings"][0]["line"] == line_of(ENDS, "the abort")


@pytest.mark.parametrize("way", ["store", "kill", "mpi_abort"])
def test_the_rank_that_ended_the_job(sh: Shell, build: Builder, mpi: Mpi, way: str) -> None:
    program = build(ENDS, compiler=mpi.tool("mpicc"))
    sh.run(*mpi.run(2), "ssrun", "-overview", program, way, "mpi", status=None)
    crash = summary_of(sh)["findings"][0]
    # MPICH answers with SIGKILL, so no file tells which rank was killed first.
    ranks = [0, 1] if (mpi.name, way) == ("mpich", "kill") else [1]
    assert (crash["kind"], crash["ranks"]) == ("crash", ranks)
    assert crash["line"] == (line_of(ENDS, "the bad store") if way == "store" else None)


def test_a_killed_process_that_is_not_yet_gone(sh: Shell) -> None:
    """Tracing holds the process at its exit, where a busy machine may leave it for a while."""
    seize, resume, stop_at_exit = 0x4206, 7, 0x40
    libc = ctypes.CDLL(None)
    job = sh.start("ssrun", "-usertime", PYTHON, "-uc", "import time; print(); time.sleep(100)")
    assert job.stdout and job.stdout.readline()
    assert sh.report()["processes"][0]["ended"] == "running"
    if libc.ptrace(seize, job.pid, None, ctypes.c_long(stop_at_exit)):
        missing("ptrace")
    os.kill(job.pid, signal.SIGKILL)
    try:
        assert os.WIFSTOPPED(os.waitpid(job.pid, 0)[1])
        assert sh.report()["processes"][0]["ended"] == "unfinished"
    finally:
        libc.ptrace(resume, job.pid, None, None)


def test_a_failing_exit_is_a_note(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-io", build(ENDS, compiler=OPENMPI.tool("mpicc")), "exit", status=3)
    summary = summary_of(sh)
    assert not summary["findings"] and "exited with status 3" in summary["notes"][0]


def test_a_deadlock_comes_first_and_is_no_imbalance(sh: Shell, build: Builder) -> None:
    program = build("mpi/hangs.c", NAPPING, OPENMPI.tool("mpicc"))
    job = Job(sh, OPENMPI, 2, "-overview", program, "requests")
    job.expect(CYCLE)
    for state in ("running", "killed"):
        findings = sh.report()["summary"]["findings"]
        assert (findings[0]["kind"], findings[0]["ranks"]) == ("hang", [0, 1])
        assert findings[0]["file"].endswith("hangs.c")
        assert {row["kind"] for row in findings} <= {"hang", "oversubscribed"}
        if state == "running":
            job.end()
    summary_of(sh)


def test_long_and_odd_names_keep_to_the_screen(sh: Shell, build: Builder) -> None:
    name = "é" * 60 + "\x1b[31m" + "x" * 60
    flags = ["-lm", "-Drelax=" + "relax_" * 50]
    sh.run("ssrun", "-overview", build(HEALTHY, flags, OPENMPI.tool("mpicc"), name), "one_loop")
    summary_of(sh)
    assert "\x1b" not in sh.run("prof", "-summary").stdout


COUNT_OF_ROWS = r"shown\)$|which -quit 0% lists$"


def on_a_terminal(sh: Shell, *words: str) -> str:
    reader, terminal = pty.openpty()
    with subprocess.Popen(["prof", *words], cwd=sh.folder, env=environment(), stdout=terminal):
        os.close(terminal)
        text = b""
        try:
            while piece := os.read(reader, 65536):
                text += piece
        except OSError:  # Linux ends a terminal's output so
            os.close(reader)
    return text.decode().replace("\r\n", "\n")


def test_the_listing_starts_with_the_summary(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-overview", "-heap", planted(build, HEALTHY), "buffered_log")
    alone = sh.run("prof", "-summary").stdout
    plain = sh.run("prof").stdout
    first, _, rest = plain.split("\n", 2)
    assert first.startswith("SpeedShop profile listing")
    assert rest.startswith(alone[: alone.index("The heap peaked")])
    assert "Target program" in plain and "Target program" not in alone
    assert "Summary: where" not in sh.run("prof", "-butterfly").stdout
    assert "Summary: where" in sh.run("prof", "-butterfly", "-summary").stdout
    assert "-summary" in sh.run("prof", "-summary", "-csv", status=2).stderr

    assert on_a_terminal(sh, "-all") == plain == sh.run(*OPENMPI.run(2), "prof", "-parallel").stdout
    short = on_a_terminal(sh)
    assert "prof -all" in short.splitlines()[-1]
    five = [line.split() for line in sh.run("prof", "-quit", 5).stdout.splitlines()]
    kept = [line.split() for line in short.splitlines()[:-1] if not re.search(COUNT_OF_ROWS, line)]
    assert all(line in five for line in kept) and "shown)" in short


@pytest.mark.parametrize(
    "words, experiments, period",
    [
        ("-overview", "mpi+usertime+io+omp", 0.01),
        ("-exp Overview,heap", "mpi+usertime+heap+io+omp", 0.01),
        ("-mpi_trace -overview -interval 2ms", "mpi_trace+usertime+io+omp", 0.002),
        ("-overview -fpcsamp", "mpi+fpcsamp+io+omp", 0.001),
    ],
)
def test_overview_keeps_what_is_chosen(
    sh: Shell, words: str, experiments: str, period: float
) -> None:
    sh.run("ssrun", *words.split(), "true")
    report = sh.report()
    assert report["processes"][0]["experiments"] == experiments.split("+")
    assert report["samples"]["period"] == period
