"""Jobs that span several hosts. scripts/test-hosts runs these, in a network of their own."""

import json
import re
import signal
import socket
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Iterator

import pytest
from cluster import LOGIN, NODES, Cluster, Launcher
from harness import LINK_SS, Builder, Shell
from test_stuck import CYCLE, SOURCE, verdict
from test_trace_waits import PLANTED, check_plants
from traces import paje

# The next process on this host gets pid 5000.
EQUAL_PIDS = ("sh", "-c", 'echo 4999 >/proc/sys/kernel/ns_last_pid; "$@"; exit', "sh")


@pytest.fixture(scope="session")
def build(tmp_path_factory: pytest.TempPathFactory) -> Builder:
    return Builder(tmp_path_factory.mktemp("programs"))


@pytest.fixture
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    assert socket.gethostname() == LOGIN, "run scripts/test-hosts"
    hosts = Cluster(Shell(tmp_path_factory.mktemp("cluster")))
    yield hosts
    hosts.shut_down()
    hosts.sh.end_all()


@pytest.fixture
def sh(tmp_path: Path, cluster: Cluster) -> Iterator[Shell]:
    shell = Shell(tmp_path)
    yield shell
    shell.end_all()


@pytest.fixture(params=["openmpi", "hydra", "slurm"])
def launcher(request: pytest.FixtureRequest, cluster: Cluster) -> Launcher:
    return Launcher(request.param, cluster)


def test_a_traced_job(sh: Shell, build: Builder, launcher: Launcher) -> None:
    """It is one run despite equal pids, and its waits are right despite the clocks."""
    program = build(PLANTED, LINK_SS, launcher.mpi.tool("mpicc"))
    tool = ("ssrun", "-mpi_trace", "-usertime")
    out = sh.run(*launcher.run(2), *EQUAL_PIDS, *tool, program, env=launcher.env).stdout
    report = sh.report("-waits")
    rows = report["processes"]
    assert [(row["rank"], row["host"], row["pid"], row["ended"]) for row in rows] == [
        (rank, node, 5000, "exit") for rank, node in enumerate(NODES)
    ]
    assert rows[0]["run"] == rows[1]["run"] and "joined" not in str(report["warnings"])
    check_plants(report, {k: float(v) for k, v in map(str.split, out.splitlines())}, 2)
    clocks = report["clocks"]
    assert len(clocks["list"]) == 2 and clocks["backwards"] == 0
    assert abs(clocks["list"][1]["offset_seconds"]) < clocks["error_seconds"] + 0.01
    assert report["trace"]["end"] < 60 and len(paje(sh).links) == 9

    shared = sh.run(*launcher.run(2), "prof", "-parallel", "-json", "-waits", env=launcher.env)
    assert json.loads(shared.stdout) == report


def test_each_launch_is_a_run(sh: Shell, launcher: Launcher) -> None:
    """The program has no MPI, so all that is known comes from the launcher."""
    for _ in range(2):
        sh.run(*launcher.run(3), "ssrun", "-ranks", "1-2", "true", env=launcher.env)
    report = sh.report()
    assert [(row["rank"], row["host"]) for row in report["processes"]] == [
        (1, "node2"),
        (2, "node1"),
    ]
    assert "come from 2 runs" in report["warnings"][0]
    assert not {"joined", "missing"} & set(str(report["warnings"]).split())


def test_ssrun_around_the_launcher(sh: Shell, build: Builder, launcher: Launcher) -> None:
    """Open MPI does not pass LD_PRELOAD on to other hosts."""
    program = build("mpi/steered.c", (), launcher.mpi.tool("mpicc"))
    words = launcher.run(2, f"{LOGIN},node2")
    assert sh.run("ssrun", "-mpi", *words, program, env=launcher.env).stdout == "18\n18\n"
    report = sh.report(*sh.files("steered.*"))
    if launcher.name == "openmpi":
        assert re.search("rank 1 of 2 is missing.*put it after", report["warnings"][0])
    else:
        assert [row["rank"] for row in report["processes"]] == [0, 1]


def hang(sh: Shell, build: Builder, launcher: Launcher, way: str) -> subprocess.Popen[str]:
    program = build(SOURCE, (), launcher.mpi.tool("mpicc"))
    return sh.start(*launcher.run(2), "ssrun", "-mpi", program, way, env=launcher.env)


def watch(sh: Shell, settled: Callable[[Any], object]) -> Any:
    deadline, report = time.monotonic() + 30, None
    while time.monotonic() < deadline:
        time.sleep(0.5)
        if len(sh.files("*.R*")) == len(NODES) and settled(report := sh.report("-stuck")):
            return report
    pytest.fail(f"the job is still in this state: {report and report['stuck']}")


def test_a_live_deadlock(sh: Shell, build: Builder, launcher: Launcher, cluster: Cluster) -> None:
    job = hang(sh, build, launcher, "ring")
    report = watch(sh, lambda report: verdict(report["stuck"]) == CYCLE)
    assert [row["ended"] for row in report["processes"]] == ["unfinished"] * 2
    words = (*cluster.on("node2"), "prof", "-json", "-stuck", sh.folder)
    report = json.loads(sh.run(*words).stdout)
    assert [row["ended"] for row in report["processes"]] == ["unfinished", "running"]
    assert verdict(report["stuck"]) == CYCLE
    assert all(0.5 < row["seconds"] < 60 for row in report["stuck"]["ranks"])
    job.terminate()
    job.communicate(timeout=60)
    assert verdict(sh.report("-stuck")["stuck"]) == CYCLE


def test_a_lost_host(sh: Shell, build: Builder, launcher: Launcher, cluster: Cluster) -> None:
    """Rank 0 waits for rank 1, whose host goes down. Then the job's time is up."""
    job = hang(sh, build, launcher, "killed")
    report = watch(sh, lambda report: verdict(report["stuck"]) == {"slow": [1]})
    # mpirun would wait for a dead host, but here it sees its remote shell end.
    job.send_signal(signal.SIGSTOP)
    cluster.lose("node2")
    live = watch(sh, lambda report: report["stuck"]["ranks"][0]["seconds"] > 2.5)["stuck"]
    assert "or the host node2 is down" in live["findings"][0]["details"][0]
    assert live["ranks"][1]["seconds"] > 2

    sh.run(*cluster.on("node1"), "kill", report["processes"][0]["pid"])
    report = watch(sh, lambda report: report["processes"][0]["ended"] == "signal")
    job.kill()
    assert verdict(report["stuck"]) == {"dead_peer": [1]}
    assert {row["call"]: row["calls"] for row in sh.report("-ranks", 1)["mpi"]}[
        "MPI_Comm_size"
    ] == 1
