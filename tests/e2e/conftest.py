"""Fixtures shared by the end-to-end tests."""

import re
from pathlib import Path
from typing import Iterator

import pytest
from harness import MPICH, OPENMPI, PREFIX, Builder, Mpi, Shell, missing
from story import Story


@pytest.fixture
def sh(tmp_path: Path) -> Iterator[Shell]:
    shell = Shell(tmp_path)
    yield shell
    shell.end_all()


@pytest.fixture(scope="session")
def build(tmp_path_factory: pytest.TempPathFactory) -> Builder:
    return Builder(tmp_path_factory.mktemp("programs"))


@pytest.fixture(params=[OPENMPI, MPICH], ids=[OPENMPI.name, MPICH.name])
def mpi(request: pytest.FixtureRequest) -> Mpi:
    library: Mpi = request.param
    return library


@pytest.fixture
def story(sh: Shell, build: Builder) -> Story:
    return Story(sh, build)


@pytest.fixture
def installed() -> Path:
    if not (PREFIX / "lib/pkgconfig/ssrt.pc").exists():
        missing("an installation in SSRT_PREFIX")
    return PREFIX


@pytest.fixture
def perf_events(sh: Shell) -> None:
    if not re.search(r"^prof_hwc +available", sh.run("ssrun", "-list").stdout, re.M):
        missing("perf_event_open, or PAPI")
