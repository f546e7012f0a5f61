"""Output on NFS 4.2 and 3, with Linux's own client and server, in an emulated machine."""

import json
import shutil
from pathlib import Path
from typing import Any

import pytest
from guest import run_guest
from harness import LINK_SS, MPICH, ROOT, Builder, Shell
from test_stuck import CYCLE, NAPPING, SOURCE, verdict


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> Path:
    sh, build = Shell(tmp_path_factory.mktemp("nfs")), Builder(tmp_path_factory.mktemp("programs"))
    shutil.copy(build("runtime/steps.c", LINK_SS), sh.folder)
    shutil.copy(build(SOURCE, NAPPING, MPICH.tool("mpicc")), sh.folder)
    run_guest(sh, ROOT / "tests/hosts/nfs_guest.sh", ["nfsd", "nfsv3", "nfsv4"], [])
    return sh.folder


@pytest.fixture(params=["v4", "v3"])
def version(request: pytest.FixtureRequest) -> str:
    return str(request.param)


def report(results: Path, name: str) -> Any:
    text = (results / name).read_text()
    assert text, (results / f"{name}.err").read_text()
    return json.loads(text)


@pytest.mark.parametrize("way, ended, points", [("exit", "exit", 2002), ("term", "signal", 2)])
def test_an_ended_run_is_whole_at_once(
    results: Path, version: str, way: str, ended: str, points: int
) -> None:
    found = report(results, f"{version}-{way}.json")
    (process,) = found["processes"]
    assert (process["ended"], len(process["calipers"])) == (ended, points)
    assert "stale" not in str(found["warnings"]) and "damage" not in str(found["warnings"])
    assert found["samples"]["functions"]


def test_a_killed_run_arrives_later(results: Path, version: str) -> None:
    at_once = "".join(file.read_text() for file in results.glob(f"{version}-kill.json*"))
    assert "may show stale data" in at_once or "still on its way" in at_once
    (process,) = report(results, f"{version}-kill.later")["processes"]
    assert (process["ended"], len(process["calipers"])) == ("unfinished", 11)


def test_a_live_deadlock(results: Path, version: str) -> None:
    found = report(results, f"{version}-hang.json")
    assert verdict(found["stuck"]) == CYCLE and "may show stale data" in str(found["warnings"])


def test_a_full_server(results: Path, version: str) -> None:
    output = (results / f"{version}-full.out").read_text()
    assert "No space left" in output and output.endswith("done\n")
    assert "recording stopped early" in str(report(results, f"{version}-full.json")["warnings"])
