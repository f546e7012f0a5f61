"""Files that a release wrote still open, whole, and give the answers that they gave then.

Each folder of tests/files holds one release's files, which are never written again: `ranks` is
examples/rod.c under mpi_trace and usertime, `hung` a deadlock that was ended by SIGTERM, and
`serial` a program under totaltime, heap, io and fpe. NAME.ssrt is the aggregate of NAME, and
NAME.json what that release's prof made of it. The folder `aarch64` has the same from that
processor, without fpe. So on either processor, this reads the files of the other.
"""

import json
import tarfile
from pathlib import Path
from typing import Any

import pytest
from harness import ROOT, Shell

RELEASES = ["0.1.0", "aarch64"]
OPTIONS = {"ranks": ["-waits", "-phases"], "hung": ["-stuck"], "serial": ["-threads"]}


def assert_holds(now: Any, then: Any, where: str) -> None:
    """Keys may be added."""
    if isinstance(then, dict):
        for key in then:
            assert_holds(now[key], then[key], f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for index, item in enumerate(then):
            assert_holds(now[index], item, f"{where}[{index}]")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), where


def count_the_calls_under_way(then: Any, now: Any) -> None:
    """Release 0.1.0 took a deadlock for computation. Corrects its answer from what -stuck found."""
    (receive,) = [row for row in now["mpi"] if row["call"] == "MPI_Recv"]
    assert receive["calls"] == 0
    waits = [rank["seconds"] for rank in then["stuck"]["ranks"]]
    assert receive["seconds"] == pytest.approx(sum(waits))
    for process, wait in zip(then["processes"], waits):
        process["mpi_seconds"] += wait
    then["mpi"].insert(0, receive)
    assert now["mpi_summary"]["share"] > 0.999
    assert now["mpi_summary"]["efficiency"]["parallel"] < 0.001
    for key in ("share", "in_mpi", "outside_mpi", "efficiency"):
        del then["mpi_summary"][key]


def unpack(sh: Shell, release: str) -> Path:
    folder = ROOT / "tests/files" / release
    with tarfile.open(folder / "files.tar.gz") as archive:
        archive.extractall(sh.folder)
    return folder


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.parametrize("release", RELEASES)
def test_the_answers_stay(sh: Shell, release: str, name: str) -> None:
    then = json.loads((unpack(sh, release) / f"{name}.json").read_text())
    files = sorted((sh.folder / name).iterdir())
    assert sh.run("ssdump", "-check", f"{name}.ssrt", *files).stderr == ""
    now = sh.report(*OPTIONS[name], f"{name}.ssrt")
    if (release, name) == ("0.1.0", "hung"):
        count_the_calls_under_way(then, now)
    assert_holds(now, then, name)

    # Without the program, a process's own file gives the same figures, though no names.
    now = sh.report(*OPTIONS[name], name)
    figures = {"processes", "phases", "mpi_peers", "mpi_sizes", "messages"} & set(then)
    assert_holds(now, {key: then[key] for key in figures}, name)
    for key in {"samples", "heap", "io", "fpe_summary"} & set(then):
        totals = {key: value for key, value in then[key].items() if isinstance(value, (int, float))}
        assert totals
        assert_holds(now[key], totals, key)
