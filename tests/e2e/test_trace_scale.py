"""Forged jobs of many ranks and hosts: cuts, limits, progress and prof -parallel."""

import json
import os
import pty
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from harness import LINK_SS, OPENMPI, PREFIX, Builder, Mpi, Shell, environment, need, possible
from traces import forge_halo, forger, otf2, paje, perfetto

RANKS, STEPS, HOSTS = 6, 80, 3


@pytest.fixture(scope="module")
def small(build: Builder, tmp_path_factory: pytest.TempPathFactory) -> Shell:
    shell = Shell(tmp_path_factory.mktemp("small"))
    forge_halo(shell, build, RANKS, STEPS, HOSTS)
    return shell


@pytest.fixture(scope="module")
def large(build: Builder, tmp_path_factory: pytest.TempPathFactory) -> Shell:
    """It takes many rounds and several threads."""
    shell = Shell(tmp_path_factory.mktemp("large"))
    forge_halo(shell, build, 100, 600, 10)
    return shell


def test_wrong_wall_clocks_and_drift(sh: Shell, build: Builder) -> None:
    forge_halo(sh, build, 3, 4000, 3)
    clocks = sh.report("-waits")["clocks"]
    assert [row["drift"] for row in clocks["list"]] == pytest.approx([0, 50e-6, 100e-6], abs=2e-6)
    assert [row["offset_seconds"] for row in clocks["list"]] == pytest.approx([0, 1, 2], abs=1e-5)
    assert 0 < clocks["error_seconds"] < 1e-5 and clocks["backwards"] == 0
    assert len(paje(sh).links) == 2 * 3 * 4000
    assert re.search(r"3 clocks were fitted .* within [\d.]+ us", sh.run("prof", "-waits").stdout)


@pytest.mark.parametrize(
    "words, ranks, steps, links, labels",
    [
        ([], RANKS, STEPS, 2 * RANKS, ["setup", "solve", "refine", "output"]),
        (["-calipers", "solve:refine"], RANKS, STEPS // 4, 2 * RANKS, ["solve", "refine"]),
        (["-ranks", "1-2,4"], 3, STEPS, 2, ["setup", "solve", "refine", "output"]),
        (["-time", "0.00198:0.00398"], RANKS, 20, 2 * RANKS, ["solve"]),
    ],
)
def test_cuts(
    small: Shell, words: list[str], ranks: int, steps: int, links: int, labels: list[str]
) -> None:
    trace, events, archive = paje(small, *words), perfetto(small, *words), otf2(small, *words)
    assert sum(state.call == "MPI_Waitall" for state in trace.states) == ranks * steps
    assert sum(event["name"] == "MPI_Waitall" for event in events["mpi"]) == ranks * steps
    assert archive.calls["MPI_Waitall"] == ranks * steps
    assert len(trace.links) == len(events["message"]) / 2 == links * steps
    assert archive.events["MPI_ISEND"] == archive.events["MPI_IRECV"] == links * steps
    assert [label for rank, label in trace.points if rank == "rank 1" and label.isalpha()] == labels
    assert trace.containers["rank 4"] == "host2" and len(trace.containers) == HOSTS + 2 * ranks
    assert archive.definitions.count("\nLOCATION_GROUP") == ranks


def test_calls_that_take_no_time_hold_their_messages(sh: Shell, build: Builder) -> None:
    sh.run(forger(build, Path("trace/instant.c")))
    trace, events, archive = paje(sh, "0", "1"), perfetto(sh, "0", "1"), otf2(sh, "0", "1")
    assert len(trace.states) == len(events["mpi"]) == archive.events["ENTER"] == 32
    assert len(trace.links) == len(events["message"]) / 2 == archive.events["MPI_IRECV"] == 8


def test_labels_stay_text(sh: Shell, build: Builder) -> None:
    program = build("trace/planted.c", LINK_SS, OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi_trace", program)
    assert ("rank 0", r"say \x22<b>\\n#é") in paje(sh).points
    assert 'say "<b>\\\n#é' in [event["name"] for event in perfetto(sh)["caliper"]]
    assert r'say "<b>\\n#é' in otf2(sh).definitions


def test_an_export_replaces_no_archive_and_leaves_no_half(small: Shell, sh: Shell) -> None:
    sh.run("prof", "-otf2", "kept", small.folder)
    assert "never overwritten" in sh.run("prof", "-otf2", "kept", small.folder, status=1).stderr
    assert "Not a directory" in sh.run("prof", "-otf2", "kept/traces.def", status=1).stderr
    for option in ("-otf2", "-paje", "-perfetto"):
        limited = ("sh", "-c", 'ulimit -f 4; exec "$@"', "sh", "prof", option, "out", small.folder)
        assert re.search("(?i)out: file.* too large", sh.run(*limited, status=1).stderr)
    assert os.listdir(sh.folder) == ["kept"]


def test_few_descriptors_and_one_core_give_the_same_answer(large: Shell) -> None:
    core = min(os.sched_getaffinity(0))
    script = f'ulimit -n 16; exec taskset -c {core} "$@"'
    limited = large.run("sh", "-c", script, "sh", "prof", "-waits", "-json")
    assert limited.stdout == large.run("prof", "-waits", "-json").stdout and not limited.stderr


def test_one_core_drops_the_same_light_causes(sh: Shell, build: Builder) -> None:
    """Each rank waits for more causes than so large a job can keep apart."""
    forge_halo(sh, build, 2048, 700, neighbours=0)
    words = ("prof", "-waits", "-json", "-quit", 50)
    alone = sh.run("taskset", "-c", min(os.sched_getaffinity(0)), *words).stdout
    assert alone == sh.run(*words).stdout
    report = json.loads(alone)
    assert report["matching"]["collectives"] == 700 and report["waits"][0]["cause_rank"] is None


def test_progress_shows_on_a_terminal(large: Shell) -> None:
    """A reader that is slow to start makes the step long enough."""
    screen, terminal = pty.openpty()
    words = ["prof", "-ranks", "0-19", "-paje", "-"]
    with subprocess.Popen(
        words, cwd=large.folder, env=environment(), stdout=subprocess.PIPE, stderr=terminal
    ) as prof:
        assert prof.stdout
        prof.stdout.read(100000)
        time.sleep(0.6)
        prof.stdout.read()
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    assert re.search(r"\rwriting the Paje trace: +\d+%", shown) and re.search(r"\r +\r$", shown)


def test_parallel_gives_the_same_answer(large: Shell, mpi: Mpi) -> None:
    words = ("-waits", "-json", "-phases", "-calipers", "solve:")
    alone = large.run("prof", *words).stdout
    ranks = 3 if mpi == OPENMPI else 2
    assert large.run(*mpi.run(ranks), "prof", "-parallel", *words).stdout == alone


def test_parallel_with_every_experiment_and_more_ranks_than_files(
    sh: Shell, build: Builder
) -> None:
    program = build("trace/planted.c", LINK_SS, OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-exp", possible("mpi_trace,usertime,heap,io,fpe"), program)
    words = ("-waits", "-json", "-threads", "-phases", "-phase", "sender", "-usage", "-paje")
    alone = sh.run("prof", *words, "alone").stdout
    assert sh.run(*OPENMPI.run(4), "prof", "-parallel", *words, "shared").stdout == alone
    assert (sh.folder / "alone").read_text() == (sh.folder / "shared").read_text()


def test_parallel_reports_an_error_once(sh: Shell) -> None:
    result = sh.run(*OPENMPI.run(2), "prof", "-parallel", status=1)
    assert result.stderr.count("no experiment file") == 1


def test_plain_prof_needs_no_mpi(small: Shell, tmp_path: Path) -> None:
    (tmp_path / "bin").mkdir()
    prof = shutil.copy(PREFIX / "bin/prof", tmp_path / "bin")
    assert "mpi" not in small.run(need("ldd"), prof).stdout
    assert small.run(prof, "-parallel", "-waits").stdout == small.run("prof", "-waits").stdout
    launched = {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}
    assert "install libopenmpi-dev" in small.run(prof, "-parallel", env=launched, status=1).stderr
