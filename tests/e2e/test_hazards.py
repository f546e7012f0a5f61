"""The programs of tests/hazards behave under every experiment, and are still measured.

SSRT_HAZARD_ROUNDS=20 runs each that many times.
"""

import os
import re
import shutil
import signal
from pathlib import Path
from typing import Any, Iterator, Optional

import pytest
from harness import EMULATED, LINK_SS, ROOT, Builder, Mpi, Shell, need, over, possible

ROUNDS = int(os.environ.get("SSRT_HAZARD_ROUNDS", "1"))
SOURCES = sorted(path for path in ROOT.glob("tests/hazards/*") if path.suffix in (".c", ".cpp"))
SERIAL = [source for source in SOURCES if not source.name.startswith("mpi_")]
PARALLEL = [source for source in SOURCES if source not in SERIAL]

# A new experiment joins one of these lists.
SERIAL_EXPERIMENTS = [
    "usertime",
    "mpi,totaltime,io,omp",
    "fpcsamp,fpe,omp,numa",
    "prof_hwctime,heap,omp",
]
MPI_EXPERIMENTS = ["mpi", "mpi_trace,usertime", "mpi,totaltime,fpe,heap,io,numa"]

# Every sampler takes 1,000 samples a second. An emulator takes half as many, or it would do nothing
# but walk the deepest stacks.
FAST = {
    "_SPEEDSHOP_INTERVAL": "2ms" if EMULATED else "1ms",
    "_SPEEDSHOP_HWC_COUNTER_NUMBER": "perf::TASK-CLOCK",
    "_SPEEDSHOP_HWC_COUNTER_OVERFLOW": "2000003" if EMULATED else "1000003",
}

# The program's own limits forbid these a part of their measurement, and the runtime says so.
WARNS = {"rlimit_files", "rlimit_memory"}

# This one empties its environment, and so the program that it execs is not measured.
ENDS_UNMEASURED = {"exec_empty_env"}


def build_hazard(
    build: Builder, source: Path, compiler: Optional[str] = None, extra: tuple[str, ...] = ()
) -> Path:
    text = source.read_text()
    flags = re.match(r"(?:// flags:(.*))?", text)
    assert flags
    program = build(source, [*(flags[1] or "").split(), *extra], compiler)
    if "// plugin: yes" in text:
        plugin = build(source, ["-DPLUGIN", "-shared", "-fPIC"], name=f"{source.stem}.so")
        shutil.copy(plugin, program.parent)
    return program


def rounds(sh: Shell, *command: Any, warns: bool = False, **options: Any) -> Iterator[Any]:
    """Gives the report of each round."""
    for _ in range(ROUNDS):
        for name in sh.files():
            (sh.folder / name).unlink()
        result = sh.run(*command, **options)
        assert result.stdout == "ok\n"
        assert warns or result.stderr == ""
        sh.run("ssdump", "-check", *sh.files())
        yield sh.report()


def check_the_known_work(report: Any) -> None:
    """Each experiment has the work that pass() in hazard.h does after the hazard."""

    def in_pass(rows: list[Any], key: str) -> list[Any]:
        return [row[key] for row in rows if row["function"] == "pass" and row[key]]

    functions = report["samples"]["functions"]
    (seconds,) = [row["inclusive"] for row in functions if row["function"] == "use_30_ms"]
    scale = 1 if report["samples"]["unit"] == "seconds" else 1e-9
    assert seconds * scale > 0.015
    assert seconds * scale < 0.045 or report["samples"]["experiment"] == "totaltime"
    if "heap" in report:
        assert in_pass(report["heap"]["sites"], "leaked_bytes") == [12345]
    if "io" in report:
        assert in_pass(report["io"]["sites"], "bytes_written") == [3]
    if "fpe" in report:
        assert in_pass(report["fpe"], "count") == [1]


@pytest.mark.parametrize("experiment", SERIAL_EXPERIMENTS)
@pytest.mark.parametrize("source", SERIAL, ids=[source.stem for source in SERIAL])
def test_serial(sh: Shell, build: Builder, source: Path, experiment: str) -> None:
    command = ["ssrun", "-exp", possible(experiment), build_hazard(build, source)]
    for report in rounds(sh, *command, warns=source.stem in WARNS, env=FAST):
        assert report["samples"]["count"] > 0
        if source.stem not in ENDS_UNMEASURED:
            check_the_known_work(report)
        assert all(process["ended"] != "unfinished" for process in report["processes"])


@pytest.mark.parametrize("experiment", SERIAL_EXPERIMENTS[1:])
@pytest.mark.parametrize("name", ["omp_constructs", "omp_threads"])
def test_the_runtime_of_llvm(sh: Shell, build: Builder, name: str, experiment: str) -> None:
    program = build_hazard(build, ROOT / f"tests/hazards/{name}.c", need("clang"))
    for report in rounds(sh, "ssrun", "-exp", possible(experiment), program, env=FAST):
        check_the_known_work(report)
        assert report["omp"]["runtime"] == "libomp"


@pytest.mark.parametrize("experiment", MPI_EXPERIMENTS)
@pytest.mark.parametrize("source", PARALLEL, ids=[source.stem for source in PARALLEL])
def test_mpi(sh: Shell, build: Builder, mpi: Mpi, source: Path, experiment: str) -> None:
    program = build_hazard(build, source, mpi.tool("mpicc"))
    command = [*mpi.run(2), "ssrun", "-exp", possible(experiment)]
    for report in rounds(sh, *command, program, env=FAST):
        calls = {call["call"]: call["calls"] for call in report["mpi"]}
        assert calls["MPI_Finalize"] == 2
        assert sum(calls.values()) > 20
        peers = {(row["rank"], row["peer"]): row for row in report["mpi_peers"]}
        for (rank, peer), row in peers.items():
            other = peers[peer, rank]
            assert row["messages_sent"] == other["messages_received"]
            assert row["bytes_sent"] == other["bytes_received"]


# These do not depend on speed, and pass under Valgrind alone.
@pytest.mark.parametrize(
    "name",
    """before_main coroutines deep_stack dlopen_runpath fd_close_all jit_code surroundings
    thread_cancel thread_ways tiny_stacks""".split(),
)
def test_exact_counts(sh: Shell, build: Builder, name: str) -> None:
    need("valgrind")
    program = build_hazard(build, ROOT / f"tests/hazards/{name}.c")
    for report in rounds(sh, "ssrun", "-ideal", program):
        calls = {row["function"]: row["calls"] for row in report["ideal"]["functions"]}
        assert calls["use_30_ms"] == 1
        assert all(process["ended"] != "unfinished" for process in report["processes"])


@pytest.mark.parametrize("allocator", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
@pytest.mark.parametrize("name", ["malloc_threads", "fork_threads", "many_threads", "before_main"])
def test_replaced_allocator(sh: Shell, build: Builder, name: str, allocator: str) -> None:
    env = over(sh, allocator)
    program = build_hazard(build, ROOT / f"tests/hazards/{name}.c")
    for report in rounds(sh, "ssrun", "-interval", "1ms", program, env=env):
        check_the_known_work(report)


@pytest.mark.parametrize(
    "name", ["signal_actions", "process_ways", "thread_ways", "errno_kept", "queue_notice"]
)
def test_hooks_only_pass_through_without_an_experiment(
    sh: Shell, build: Builder, name: str
) -> None:
    source = ROOT / f"tests/hazards/{name}.c"
    result = sh.run(build_hazard(build, source, extra=("-Wl,--no-as-needed", *LINK_SS)))
    assert (result.stdout, result.stderr, sh.files()) == ("ok\n", "", [])


def test_no_tick_cuts_a_sleep_short_after_a_stop(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-totaltime", build("samplers/stopped.c", LINK_SS))


def test_no_thread_ends_twice(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-heap", build_hazard(build, ROOT / "tests/hazards/helper_threads.c"))
    ended = re.findall(r"thread_end stream=0 number=(\d+)", sh.run("ssdump", *sh.files()).stdout)
    assert len(ended) > 100
    assert len(ended) == len(set(ended))


def test_an_unmeasured_child_gets_its_own_sigio(sh: Shell, build: Builder) -> None:
    program = build("samplers/async_child.c")
    result = sh.run("ssrun", "-fpcsamp", program, env={"_SPEEDSHOP_TRACE_FORK": "false"})
    assert (result.stdout, result.stderr) == (f"{signal.SIGIO.value}\n", "")
