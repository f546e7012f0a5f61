"""Every message finds its partner, and each export shows that to its real consumer."""

import os
import re
import shutil
import signal
import time
from collections import Counter
from typing import Any

import pytest
from harness import LINK_SS, MPICH, OPENMPI, Builder, Mpi, Shell, line_of, missing
from test_mpi_programs import HPCC_INPUT, hpcc, melt
from traces import otf2, own_clocks, paje, perfetto

WAYS = "trace/ways.c"
RECEIVED = 163


def sent(report: Any) -> int:
    return sum(row["messages_sent"] for row in report["mpi_peers"])


def calls(report: Any) -> Counter[str]:
    return Counter({row["call"]: row["calls"] for row in report["mpi"]})


def trace_ways(shell: Shell, build: Builder, mpi: Mpi) -> Shell:
    program = build(WAYS, (), mpi.tool("mpicc"))
    assert str(RECEIVED) in shell.run(*mpi.run(2), "ssrun", "-mpi_trace", program).stdout.split()
    return shell


@pytest.fixture(scope="module", params=[OPENMPI, MPICH], ids=lambda mpi: str(mpi.name))
def ways(
    request: pytest.FixtureRequest, build: Builder, tmp_path_factory: pytest.TempPathFactory
) -> Shell:
    return trace_ways(Shell(tmp_path_factory.mktemp("ways")), build, request.param)


def test_each_message_is_paired_with_its_own_send(ways: Shell) -> None:
    trace = paje(ways)
    sites = {(state.thread, state.start): state.site for state in trace.states}
    assert len(trace.links) == RECEIVED
    for link in trace.links:
        assert sites[link.sender, link.start].endswith(f"(ways.c:{link.size})")
    counted: Counter[str] = Counter()
    for state in trace.states:
        counted[state.call] += state.calls
    assert counted == calls(ways.report())
    threads = [name for name in trace.containers if "thread" in name]
    assert len(threads) == 8 and all(name.startswith(trace.containers[name]) for name in threads)


def test_what_is_unmatched_is_listed_with_its_line(ways: Shell) -> None:
    report, line = ways.report("-waits"), line_of(WAYS, "nobody receives")
    assert report["messages"] == dict(matched=RECEIVED, unmatched_sends=1, unmatched_receives=0)
    matching = report["matching"]
    assert (matching["cancelled"], matching["incomplete_collectives"]) == (1, 0)
    (row,) = matching["unmatched"]
    assert (row["rank"], row["peer"], row["tag"], row["line"]) == (1, 0, 7, line)
    assert row["reason"] == "no_partner" and report["warnings"] == []
    text = ways.run("prof", "-waits").stdout
    assert re.search(rf"send +1 +0 +7 .*no partner +MPI_Send at ways.c:{line}", text)


def test_the_exports_agree(ways: Shell) -> None:
    states = Counter(state.call for state in paje(ways).states)
    events, archive = perfetto(ways), otf2(ways)
    assert Counter(event["name"] for event in events["mpi"]) == states == archive.calls
    assert len(events["message"]) == 2 * RECEIVED
    assert archive.events["MPI_RECV"] + archive.events["MPI_IRECV"] == RECEIVED
    assert archive.events["NON_BLOCKING_COLLECTIVE_COMPLETE"] == 2
    report = ways.report("-waits")
    for category, seconds in [
        ("wait", sum(row["seconds"] for row in report["waits"])),
        ("critical_path", report["critical_path"]["seconds"]),
    ]:
        assert float(sum(event["dur"] for event in events[category])) == pytest.approx(
            1e6 * seconds
        )


def test_ssdump_prints_the_events(ways: Shell) -> None:
    text = ways.run("ssdump", "-D", "-q", *ways.files("*.R1.*")).stdout
    assert len(re.findall(r"^event (?:start_)?send ", text, re.M)) == RECEIVED + 1
    assert f"peer=0 tag=7 bytes={line_of(WAYS, 'nobody receives')}\n" in text


def test_a_missing_rank(ways: Shell, sh: Shell) -> None:
    (name,) = ways.files("*.R1.*")
    shutil.copy(ways.folder / name, sh.folder)
    report = sh.report("-waits")
    assert report["messages"] == dict(matched=0, unmatched_sends=RECEIVED + 1, unmatched_receives=0)
    assert {row["reason"] for row in report["matching"]["unmatched"]} == {"no_trace"}
    assert "rank 0 of 2 is missing" in sh.run("prof", "-paje", "out").stderr
    assert Counter(state.call for state in paje(sh).states) == otf2(sh).calls != Counter()


def test_a_killed_job(sh: Shell, build: Builder) -> None:
    program = build(WAYS, (), OPENMPI.tool("mpicc"))
    job = sh.start(*OPENMPI.run(2), "ssrun", "-mpi_trace", program, "hang")
    assert job.stdout
    lines = [job.stdout.readline() for _ in range(3)]
    deadline = time.monotonic() + 60
    while sh.report("-waits")["messages"]["unmatched_receives"] < 2:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    pids = [int(line.split()[1]) for line in lines if line.startswith("pid")]
    for ending in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            os.kill(pid, ending)
    job.communicate(timeout=60)
    report = sh.report("-waits")
    assert report["messages"] == dict(matched=RECEIVED, unmatched_sends=1, unmatched_receives=2)
    hung = [row for row in report["matching"]["unmatched"] if row["kind"] == "receive"]
    line = line_of(WAYS, "hangs here")
    assert [(row["rank"], row["line"]) for row in hung] == [(0, line), (1, line)]
    assert len(paje(sh).links) == RECEIVED and "MPI_Finalize" not in otf2(sh).calls
    assert sum("unfinished" in event["args"] for event in perfetto(sh)["mpi"]) == 2


def test_max_size_stops_the_trace_and_not_the_profile(sh: Shell, build: Builder) -> None:
    program = build("mpi/point_to_point.c", LINK_SS, OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi_trace", "-max-size", "8K", program)
    report = sh.report("-waits")
    assert "the trace reached -max-size" in report["warnings"][0]
    assert 0 < report["messages"]["matched"] == len(paje(sh).links) < sent(report)
    assert {row["reason"] for row in report["matching"]["unmatched"]} <= {"trace_cut", "unfinished"}


@pytest.mark.parametrize("clocks", [1, 2], ids=["one clock", "clocks 900 s apart"])
@pytest.mark.parametrize("program", ["lammps", "hpcc"])
def test_real_programs(sh: Shell, program: str, clocks: int) -> None:
    tool = [*(own_clocks(sh) if clocks > 1 else []), "ssrun", "-mpi_trace"]
    if program == "lammps":
        melt(sh, *tool)
    else:
        if not HPCC_INPUT.exists():
            missing("hpcc's example input")
        text = re.sub(r"(?m)^\d+(?= +Ns$)", "200", HPCC_INPUT.read_text())
        (sh.folder / "hpccinf.txt").write_text(re.sub(r"(?m)^\d+(?= +Ps$)", "1", text))
        assert "Success=1" in hpcc(sh, *tool)
    report = sh.report("-waits")
    assert report["messages"] == dict(matched=sent(report), unmatched_sends=0, unmatched_receives=0)
    assert report["matching"]["incomplete_collectives"] == report["clocks"]["backwards"] == 0
    assert len(report["clocks"]["list"]) == clocks
    # hpcc polls millions of times, so tracing it may well cost more than 5%.
    assert [text for text in report["warnings"] if not text.startswith("measuring took")] == []
    trace = paje(sh)
    assert len(trace.links) == sent(report) > 2000
    assert sum(state.calls for state in trace.states) == report["mpi_summary"]["calls"]
    if program == "lammps":
        assert otf2(sh).calls == calls(report)
    else:
        assert len(trace.states) < report["mpi_summary"]["calls"]
