"""Fixtures shared by the end-to-end tests."""

import re
from contextlib import closing
from pathlib import Path
from typing import Iterator

import pytest
from browser import Browser, Chromium, Firefox
from emulation import CANNOT_RUN, NEED_A_KERNEL, reason_in
from harness import EMULATED, LINK_SS, MPICH, OPENMPI, PREFIX, ROOT
from harness import Builder, Mpi, Shell, missing, need
from story import Story
from virtual_machine import Machine, MachineShell

pytest.register_assert_rewrite("html_figures", "html_layout")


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


@pytest.fixture(scope="session")
def chromium(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    with closing(Chromium(need("chromium"), tmp_path_factory.mktemp("chromium"))) as started:
        yield started


@pytest.fixture(scope="session")
def firefox(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    with closing(Firefox(need("firefox-esr"), tmp_path_factory.mktemp("firefox"))) as started:
        yield started


@pytest.fixture
def browser(request: pytest.FixtureRequest) -> Iterator[Browser]:
    """Chromium, and also Firefox for a test that is marked `in_both_browsers`."""
    shared: Browser = request.getfixturevalue(getattr(request, "param", "chromium"))
    shared.screen(height=300)  # painting is most of a test's time
    yield shared
    assert not shared.problems()


@pytest.fixture(scope="session")
def rod(tmp_path_factory: pytest.TempPathFactory, build: Builder) -> Shell:
    """A folder with the files of the example's traced run."""
    sh = Shell(tmp_path_factory.mktemp("rod"))
    program = build(ROOT / "examples/rod.c", [*LINK_SS, "-lm"], OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(4), "ssrun", "-mpi_trace", "-usertime", "-interval", "4ms", program)
    return sh
