"""prof -waits, on programs that know who waited for whom."""

import re
from pathlib import Path
from typing import Any

import pytest
from harness import LINK_SS, MPICH, OPENMPI, Builder, Mpi, Shell, line_of
from traces import own_clocks, paje

PLANTED = "trace/planted.c"

# By phase: the kind of wait, and the marks of the line that waits and of the one that is late.
PLANTS = {
    "sender": ("late_sender", "waits for the sender", "the late send"),
    "receiver": ("late_receiver", "waits for the receiver", "late receive"),
    "poller": ("late_sender", "polls for the sender", "the polled send"),
    "reduction": ("collective", "/* the reduction", "/* the reduction"),
}


def plant(sh: Shell, build: Builder, mpi: Mpi, ranks: int, *tool: str) -> dict[str, float]:
    program = build(PLANTED, LINK_SS, mpi.tool("mpicc"))
    lines = sh.run(*mpi.run(ranks), *tool, program).stdout.splitlines()
    return {phase: float(seconds) for phase, seconds in map(str.split, lines)}


def check_plants(report: Any, planted: dict[str, float], ranks: int) -> None:
    assert report["messages"] == {"matched": 9, "unmatched_sends": 0, "unmatched_receives": 0}
    for phase, (kind, waiting, late) in PLANTS.items():
        line, culprit = line_of(PLANTED, waiting), ranks - 1 if phase == "reduction" else 1
        rows = [row for row in report["waits"] if (row["rank"], row["line"]) == (0, line)]
        assert (rows[0]["kind"], rows[0]["cause_rank"]) == (kind, culprit)
        assert Path(rows[0]["file"]).name == "planted.c" and rows[0]["function"] == phase
        assert rows[0]["cause"]["line"] == line_of(PLANTED, late)
        assert rows[0]["seconds"] == pytest.approx(planted[phase], rel=0.15)


class Job(Shell):
    planted: dict[str, float]


@pytest.fixture(scope="module")
def job(build: Builder, tmp_path_factory: pytest.TempPathFactory) -> Job:
    shell = Job(tmp_path_factory.mktemp("planted"))
    tool = ("ssrun", "-mpi_trace", "-usertime", "-interval", "4ms")
    shell.planted = plant(shell, build, OPENMPI, 3, *tool)
    return shell


def test_planted_waits(job: Job) -> None:
    report = job.report("-waits")
    check_plants(report, job.planted, 3)
    assert len(report["clocks"]["list"]) == 1 and report["clocks"]["error_seconds"] == 0


@pytest.mark.parametrize("library", [OPENMPI, MPICH], ids=[OPENMPI.name, MPICH.name])
def test_planted_waits_on_clocks_far_apart(sh: Shell, build: Builder, library: Mpi) -> None:
    planted = plant(sh, build, library, 2, *own_clocks(sh), "ssrun", "-mpi_trace")
    report = sh.report("-waits")
    check_plants(report, planted, 2)
    clocks = report["clocks"]
    assert len(clocks["list"]) == 2 and clocks["backwards"] == 0
    # Both have the same wall clock, so the offset that was found is the error that was made.
    assert abs(clocks["list"][1]["offset_seconds"]) < clocks["error_seconds"] + 0.01
    assert report["trace"]["end"] < 60 and len(paje(sh).links) == 9


def test_the_report_leads_with_who_waited_for_whom(job: Job) -> None:
    text = job.run("prof", "-waits").stdout
    # Other tests may take the cores meanwhile, and the report then says that first.
    lines = re.sub(r"-+\n  The run lacked cores.*?\n(?=--)", "", text, flags=re.S).splitlines()
    screen = " ".join(" ".join(lines[:30]).split())
    waits, sends = (line_of(PLANTED, mark) for mark in PLANTS["sender"][1:])
    assert re.search(
        rf"rank 0 waited [\d.]+ m?s in MPI_Wait at planted.c:{waits} for rank 1, which was late to "
        rf"MPI_Send at planted.c:{sends}; meanwhile rank 1 was in dawdle",
        screen,
    )
    assert "Every message is matched." in text and "All ranks read one clock" in text
    assert "-waits shows who waited for whom" in job.run("prof").stdout


@pytest.mark.parametrize("sampler", ["-usertime", "-totaltime"])
def test_a_late_rank_that_slept_is_said_to_have_slept(
    sh: Shell, build: Builder, sampler: str
) -> None:
    program = build("trace/sleeper.c", compiler=OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi_trace", sampler, "-interval", "4ms", program)
    texts = [one["text"] for one in sh.report("-waits")["findings"] if one["kind"] == "wait"]
    slept = re.search(r"; meanwhile rank 1 slept[a-z ]* \((\d+)%\)\.$", texts[0])
    assert slept and int(slept[1]) >= 85


def test_no_function_is_blamed_on_a_few_samples(sh: Shell, build: Builder) -> None:
    plant(sh, build, OPENMPI, 2, "ssrun", "-mpi_trace", "-usertime", "-interval", "30ms")
    report = sh.report("-waits", "-phase", "sender")
    assert "dawdle" in {row["function"] for row in report["late_functions"]}
    assert not any("dawdle" in one["text"] for one in report["findings"] if one["kind"] == "wait")


def test_a_wait_that_is_passed_on_names_the_call_that_held_its_cause(job: Job) -> None:
    """Rank 2 waits for the other two. Whichever is last, only rank 0 was in MPI meanwhile."""
    rows = job.report("-waits", "-phase", "receiver", "-ranks", 2)["waits"]
    assert {(row["rank"], row["call"]) for row in rows} == {(2, "MPI_Allgather")}
    for row in rows:
        held = row["indirect_seconds"] > row["seconds"] / 2
        assert held == (row["cause_rank"] == 0)
        assert not held or row["cause_held_in"]["call"] == "MPI_Ssend"


def test_the_critical_path_runs_through_the_late_ranks(job: Job) -> None:
    report = job.report("-waits")
    path = report["critical_path"]
    assert path["seconds"] == pytest.approx(sum(row["seconds"] for row in path["stretches"]))
    assert path["seconds"] == pytest.approx(
        sum(r["critical_seconds"] for r in report["trace"]["ranks"])
    )
    assert path["seconds"] <= report["trace"]["end"] - report["trace"]["start"] + 1e-9
    for phase, (_, _, late) in PLANTS.items():
        where = (2 if phase == "reduction" else 1, line_of(PLANTED, late))
        code = [row for row in path["stretches"] if row["kind"] == "code" and row["to"]]
        seconds = sum(row["seconds"] for row in code if (row["rank"], row["to"]["line"]) == where)
        assert seconds >= 0.85 * job.planted[phase]
        late_there = [
            r for r in report["late_functions"] if (r["rank"], r["late_to"]["line"]) == where
        ]
        assert late_there[0]["function"] == "dawdle"


def of_profile(part: dict[str, Any]) -> dict[str, float]:
    """The efficiencies that need no trace."""
    return {key: part["efficiency"][key] for key in ("load_balance", "communication", "parallel")}


def test_efficiency_follows_from_each_ranks_times(job: Job) -> None:
    phases = {row["label"]: row for row in job.report("-phases")["phases"]}
    for words in map(str.split, ("", "-phase sender")):
        report = job.report("-waits", *words)
        useful = [row["seconds"] - row["mpi_seconds"] for row in report["processes"]]
        longest = max(row["seconds"] - row["mpi_startup_seconds"] for row in report["processes"])
        mean = sum(useful) / len(useful)
        expected = {
            "load_balance": mean / max(useful),
            "communication": max(useful) / longest,
            "parallel": mean / longest,
        }
        assert of_profile(report["mpi_summary"]) == pytest.approx(expected)
        assert of_profile(report["trace"]) == pytest.approx(expected)
        from_trace = of_profile(job.report("-time", "0:", *words)["trace"])
        assert from_trace == pytest.approx(expected, abs=0.01)
    assert of_profile(phases["sender"]) == pytest.approx(expected)
    assert (
        f"Parallel efficiency is {100 * expected['parallel']:.1f}%"
        in job.run("prof", *words).stdout
    )


def test_a_window_cuts_a_wait_in_two(job: Job) -> None:
    (wait, *_) = [state for state in paje(job).states if state.call == "MPI_Wait"]
    middle = f"{(wait.start + wait.end) / 2:.6f}"

    def waited(*words: str) -> float:
        return sum(float(row["seconds"]) for row in job.report("-waits", *words)["waits"])

    assert waited("-time", f":{middle}") + waited("-time", f"{middle}:") == pytest.approx(waited())
    assert 0 < waited("-time", f":{middle}") < waited()
    for typed in ("0.05 : 0.5", "50ms:0,5 s", "0.05-0.5"):
        assert waited("-time", typed) == waited("-time", "0.05:0.5")


@pytest.mark.parametrize(
    "window, status, message",
    [
        ("3", 2, "is not a window in seconds"),
        ("1.2.3:4", 2, "is not a window in seconds"),
        ("-1:4", 2, "is not a window in seconds"),
        ("4:2", 2, "must start before it ends"),
        ("9999:", 1, "nothing of the trace is selected; it runs from 0 to"),
    ],
)
def test_a_bad_window(job: Job, window: str, status: int, message: str) -> None:
    assert message in job.run("prof", "-time", window, status=status).stderr


def test_a_run_without_a_trace(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", build("commands/nothing.c"))
    for words in (["-waits"], ["-paje", "out"], ["-otf2", "out"]):
        assert "record one with `ssrun -mpi_trace`" in sh.run("prof", *words, status=1).stderr
    assert not sh.files("out")
