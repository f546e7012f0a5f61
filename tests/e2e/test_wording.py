"""The text reports have no rows of zeros, and their sentences hold for any number of ranks."""

import re

import pytest
from harness import LINK_SS, OPENMPI, Builder, Shell, line_of, possible
from test_summary import on_a_terminal

SOURCE = "prof/turns.c"
BARRIER = f"MPI_Barrier at turns.c:{line_of(SOURCE, 'MPI_Barrier')}"
REPORTS = ["-stuck", "-waits", "-phases -threads -heavy -dsolist -metric all"]
FAULTS = {
    "a range with equal ends": r"\bfrom (.+) to \1(?:$|[ ,.])|\b(\d+)-\2\b(?!-)",
    "a wrong plural": r"(?<![\d.,:-])\b1 (?:more )?(?:rank|call|row|way|send|message|block)s\b",
    "a time without a share": r"^ +0\.0+ +0\.0% .*  0 +0  MPI_",
    "a thread without a figure": r"^ +rank \d+ +\d+ +\d+ +0(?:\.0+)? +0\.0%",
    "an interval without time": r"^ +\d+ +\d+ +0\.0000 +0\.0% ",
    "a call that explains itself": r"same call.*held up in that same",
}


@pytest.fixture(scope="module", params=[1, 2, 3])
def job(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory, build: Builder
) -> tuple[Shell, int]:
    sh = Shell(tmp_path_factory.mktemp("turns"))
    program = build(SOURCE, LINK_SS, OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(request.param), "ssrun", "-exp", possible("mpi_trace,heap,io,fpe"), program)
    return sh, request.param


def section(text: str, title: str) -> list[str]:
    """The lines below a title and its headings."""
    return re.split(r"^-{100}\n", text.partition(title)[2], flags=re.M)[1].splitlines()[1:]


def test_no_report_has_a_fault(job: tuple[Shell, int]) -> None:
    for words in REPORTS:
        text = job[0].run("prof", *words.split()).stdout.partition("\n")[2]
        for fault, pattern in FAULTS.items():
            lines = [line for line in text.splitlines() if "/" not in line]
            assert not [line for line in lines if re.search(pattern, line)], fault


def test_a_terminal_gets_no_rows_that_a_pipe_folds(job: tuple[Shell, int]) -> None:
    sh, _ = job
    piped = [line.split() for line in sh.run("prof").stdout.splitlines()]
    for line in on_a_terminal(sh).splitlines()[:-1]:
        assert line.split() in piped or re.fullmatch(r"  \(\d+ of \d+ rows \w+ shown\)|-+", line)


def test_rows_of_zeros_are_counted_and_can_be_listed(job: tuple[Shell, int]) -> None:
    sh, ranks = job
    title = "MPI call sites, in descending"
    sites = sum(len(call["sites"]) for call in sh.report()["mpi"])
    assert len(section(sh.run("prof", "-quit", "0%").stdout, title)) == sites == 6
    assert len(sh.run("prof", "-csv", "-table", "mpi.sites").stdout.splitlines()) == 1 + sites
    if ranks == 1:
        assert "(rank)" not in sh.run("prof").stdout
        return
    *rows, last = section(sh.run("prof").stdout, title)
    more = re.fullmatch(r"  and (\d) more \(.*s( in all)?\), which -quit 0% lists", last)
    assert more and len(rows) + int(more[1]) == sites
    assert any("MPI_Bcast" in row for row in rows), "it moved all the bytes"
    assert "MPI_Comm_size" in sh.run("prof", "-only", "MPI_Comm_size").stdout


def test_the_late_rank_is_not_among_those_that_wait_for_it(job: tuple[Shell, int]) -> None:
    sh, ranks = job
    text = " ".join(sh.run("prof", "-waits").stdout.split())
    assert f"between calls of {BARRIER}" in text
    if ranks == 1:
        assert "Only one rank has a trace" in text
        return
    who = {2: "rank 1", 3: "2 ranks together"}[ranks]
    assert re.search(rf"{who} waited [\d.]+ m?s in {BARRIER} for rank 0, which was late", text)
    assert f"{ranks} ranks together" not in text
    assert re.search(rf"\d+% by {who.removesuffix(' together')} for rank 0, late to the same", text)
