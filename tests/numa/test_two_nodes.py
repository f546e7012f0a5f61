"""The numa experiment under Linux on two NUMA nodes, in an emulated machine."""

import shutil
from typing import Any

import pytest
from guest import run_guest
from harness import ROOT, Builder, Shell, line_of

SOURCE = "numa/stream.c"
ARRAYS = 3 * 16 << 20
HUGE_PAGE = 2 << 20  # one at the end of an array may reach beyond it
NODES = """-smp 2,sockets=2
    -object memory-backend-ram,id=ram0,size=512M -numa node,nodeid=0,cpus=0,memdev=ram0
    -object memory-backend-ram,id=ram1,size=512M -numa node,nodeid=1,cpus=1,memdev=ram1"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory: pytest.TempPathFactory) -> Shell:
    sh, build = Shell(tmp_path_factory.mktemp("numa")), Builder(tmp_path_factory.mktemp("programs"))
    shutil.copy(build(SOURCE, ["-fopenmp"]), sh.folder)
    run_guest(sh, ROOT / "tests/numa/guest.sh", [], NODES.split())
    return sh


def read(runs: Shell, name: str, fill: str) -> tuple[Any, Any]:
    """The site that filled the arrays, and the summary's findings on remote memory."""
    report = runs.report("./stream", name)
    assert report["numa"]["nodes"] == 2
    (site,) = [row for row in report["numa"]["sites"] if row["line"] == line_of(SOURCE, fill)]
    assert abs(site["bytes"] - ARRAYS) <= site["bytes_error"] + HUGE_PAGE
    return site, [row for row in report["summary"]["findings"] if row["kind"] == "remote_memory"]


@pytest.mark.parametrize("name", ["serial", "huge"])
def test_an_array_that_one_thread_fills(runs: Shell, name: str) -> None:
    site, (finding,) = read(runs, name, "serial fill")
    assert (site["threads"], site["page_nodes"]) == (1, "0")
    assert (site["users"], site["user_nodes"]) == (2, "0-1")
    assert 0.3 < site["remote_bytes"] / site["bytes"] < 0.7
    assert (site["huge_bytes"] > 0) == (name == "huge")
    assert finding["line"] == site["line"] and "Parallelise" in finding["advice"]


@pytest.mark.parametrize("name", ["parallel", "reused", "private"])
def test_parallel_first_touch(runs: Shell, name: str) -> None:
    site, findings = read(runs, name, "parallel fill")
    assert (site["threads"], site["page_nodes"], site["user_nodes"]) == (2, "0-1", "0-1")
    assert not findings and runs.report("./stream", name)["numa"]["remote_bytes"] == 0


def test_threads_on_one_node(runs: Shell) -> None:
    site, findings = read(runs, "one_node", "serial fill")
    assert (site["page_nodes"], site["users"], site["user_nodes"]) == ("1", 2, "1")
    assert not findings and site["remote_bytes"] == 0


def test_pages_that_the_program_moves(runs: Shell) -> None:
    site, findings = read(runs, "moved", "serial fill")
    assert not findings and site["remote_bytes"] == 0
    assert "had moved to another node" in runs.run("prof", "./stream", "moved").stdout


def test_the_faults_of_numa_balancing_are_no_first_touches(runs: Shell) -> None:
    report = runs.report("-usage", "./stream", "balanced")
    assert report["usage"][0]["minor_faults"] > 1.5 * ARRAYS / 4096
    assert report["numa"]["bytes"] < ARRAYS + report["numa"]["bytes_error"] + (1 << 20)


def test_a_kernel_that_forbids_perf_events(runs: Shell) -> None:
    message = (runs.folder / "forbidden").read_text()
    assert "perf_event_paranoid is 3" in message and "perf_event_paranoid=2" in message
