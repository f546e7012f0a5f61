"""A call site without a symbol is shown with its nearest named callers."""

import re
from pathlib import Path
from typing import Any

import pytest
from harness import HAS_FPE, OPENMPI, Builder, Mpi, Shell, possible
from test_stuck import CYCLE, Job

ADDRESS = r"stripped\+0x[0-9a-f]+"


def stripped(build: Builder, mpi: Mpi = OPENMPI) -> Path:
    flags = ["-O0", "-s", "-rdynamic"]
    return build("names/stripped.c", flags, mpi.tool("mpicc"))


def callers_by_call(report: Any) -> dict[str, Any]:
    return {call["call"]: call["sites"][0].get("called_from") for call in report["mpi"]}


def words_of(sh: Shell, *words: str) -> str:
    return " ".join(sh.run("prof", *words).stdout.split())


@pytest.fixture(scope="module")
def traced(tmp_path_factory: pytest.TempPathFactory, build: Builder) -> Shell:
    sh = Shell(tmp_path_factory.mktemp("stripped"))
    experiments = possible("-mpi_trace -heap -io -fpe").split()
    sh.run(*OPENMPI.run(2), "ssrun", "-o", "run", *experiments, stripped(build))
    return sh


def test_a_plain_profile_knows_the_callers(sh: Shell, build: Builder, mpi: Mpi) -> None:
    sh.run(*mpi.run(2), "ssrun", "-mpi", stripped(build, mpi))
    report = sh.report()
    callers = callers_by_call(report)
    assert callers["MPI_Barrier"] == ["solve"]
    assert callers["MPI_Bcast"] == ["setup", "solve"]
    assert callers["MPI_Send"] == ["iterate", "setup"]
    assert callers["MPI_Comm_size"] == ["wander"]
    assert callers["MPI_Init"] is None
    (size,) = [call for call in report["mpi"] if call["call"] == "MPI_Comm_size"]
    assert [(site["calls"], site["callers"]) for site in size["sites"]] == [(200000, [])]

    text = words_of(sh, "-quit", "100")
    assert re.search(rf"MPI_Barrier {ADDRESS} \(from solve\)", text)
    assert re.search(rf"MPI_Bcast {ADDRESS} \(from setup or solve\)", text)

    # wander() makes 100,000 different stacks.
    for file in sh.files("stripped.*"):
        assert sh.run("ssdump", file).stdout.count("mpi_callers") < 60


def test_deeper_stacks_give_the_same_callers(sh: Shell, build: Builder) -> None:
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", "-depth", 4, stripped(build))
    callers = callers_by_call(sh.report())
    assert callers["MPI_Barrier"] == ["solve"]
    assert sorted(callers["MPI_Send"]) == ["iterate", "setup"]


def test_waits_and_findings(traced: Shell) -> None:
    report = traced.report("-waits", "run")
    waits = [wait for wait in report["waits"] if wait["call"] == "MPI_Barrier"]
    assert waits[0]["called_from"] == waits[0]["cause"]["called_from"] == ["solve"]
    text = words_of(traced, "-waits", "run")
    assert re.search(rf"waited [^,]* in MPI_Barrier in {ADDRESS} \(from solve\)", text)
    (costliest,) = [finding for finding in report["findings"] if finding["kind"] == "mpi_site"]
    assert f"(from {costliest['called_from'][0]}" in costliest["text"]


def test_other_experiments(traced: Shell) -> None:
    report = traced.report("run")
    exceptions = [report["fpe"]] if HAS_FPE else []
    for sites in (report["heap"]["sites"], report["io"]["sites"], *exceptions):
        own = [site for site in sites if re.fullmatch(ADDRESS, site["function"])]
        assert own and all(site["called_from"] == ["solve"] for site in own)
    if HAS_FPE:
        assert re.search(rf"came from {ADDRESS} \(from solve\)", words_of(traced, "run"))


def test_an_aggregate_keeps_the_callers(traced: Shell) -> None:
    traced.run("ssaggregate", "-e", "run", "-o", "all.ssrt")
    assert callers_by_call(traced.report("all.ssrt")) == callers_by_call(traced.report("run"))


def test_a_hang(sh: Shell, build: Builder) -> None:
    Job(sh, OPENMPI, 2, "-mpi", stripped(build), "hang").expect(CYCLE)
    assert [rank["called_from"] for rank in sh.report("-stuck")["stuck"]["ranks"]] == [
        ["deadlock"]
    ] * 2
    assert re.search(rf"in MPI_Recv in {ADDRESS} \(from deadlock\)", words_of(sh, "-stuck"))
