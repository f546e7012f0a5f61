"""Time that a trace lacks is never taken for computation, in the report or in an export."""

import re

import pytest
from harness import LINK_SS, OPENMPI, Builder, Shell
from traces import otf2, paje, perfetto


def shares(sh: Shell) -> list[str]:
    """The share of MPI, as prof and prof -waits print it."""
    texts = (sh.run("prof").stdout, sh.run("prof", "-waits").stdout)
    return [re.findall(r"MPI takes ([\d.]+)%", text)[0] for text in texts]


def test_a_suspension(sh: Shell, build: Builder) -> None:
    program = build("trace/turns.c", (), OPENMPI.tool("mpicc"))
    suspended = float(sh.run(*OPENMPI.run(2), "ssrun", "-mpi_trace", program).stdout)
    report = sh.report("-waits")
    first = report["processes"][0]
    lost = first["seconds"] - first["recorded_seconds"]
    assert lost >= 0.99 * suspended
    assert len(set(shares(sh))) == 1
    from_calls = sh.report("-time", "0:")["trace"]["mpi_share"]
    assert from_calls == pytest.approx(report["mpi_summary"]["share"], abs=0.01)

    gaps = {state.thread[:6]: state for state in paje(sh).states if state.call == "not recorded"}
    assert gaps["rank 0"].end - gaps["rank 0"].start == pytest.approx(lost, rel=0.01)
    shared = min(gap.end for gap in gaps.values()) - max(gap.start for gap in gaps.values())
    assert report["critical_path"]["seconds"] <= report["trace"]["end"] - shared + 1e-6
    slices = [float(event["dur"]) / 1e6 for event in perfetto(sh)["gap"] if event["pid"] == 0]
    assert slices == pytest.approx([lost], rel=0.01)
    assert otf2(sh).calls["not recorded"] == 2


def test_max_size(sh: Shell, build: Builder) -> None:
    program = build("mpi/point_to_point.c", LINK_SS, OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi_trace", "-max-size", "8K", program)
    assert len(set(shares(sh))) == 1
    cut = min(state.start for state in paje(sh).states if state.call == "not recorded")
    path = sh.report("-waits")["critical_path"]
    assert 0 < path["seconds"] <= cut + 1e-6
    assert all(row["to"] for row in path["stretches"]), "the path runs on to the process's end"
    assert re.search(r"The trace of rank \d stops at", sh.run("prof", "-waits").stdout)
