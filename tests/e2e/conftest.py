"""Fixtures shared by the end-to-end tests."""

import re
from pathlib import Path
from typing import Iterator

import pytest
from emulation import CANNOT_RUN, NEED_A_KERNEL, reason_in
from harness import EMULATED, MPICH, OPENMPI, PREFIX, Builder, Mpi, Shell, missing
from story import Story
from virtual_machine import Machine, MachineShell


def pytest_runtest_setup(item: pytest.Item) -> None:
    reason = reason_in(CANNOT_RUN, item.nodeid) if EMULATED else None
    if reason:
        pytest.skip(reason)


@pytest.fixture(scope="session")
def machine(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Machine]:
    emulated = Machine(tmp_path_factory.getbasetemp())
    yield emulated
    emulated.stop()


@pytest.fixture
def sh(tmp_path: Path, request: pytest.FixtureRequest) -> Iterator[Shell]:
    shell = Shell(tmp_path)
    if EMULATED and reason_in(NEED_A_KERNEL, request.node.nodeid):
        shell = MachineShell(tmp_path, request.getfixturevalue("machine"))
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
