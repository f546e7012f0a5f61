"""The heap experiment gives exact answers, over any allocator."""

import re
import signal
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Optional

import pytest
from harness import LINK_SS, Builder, Mpi, Shell, line_of, need, over

ALLOCATORS = ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"]
ENTRIES = "heap/entries.c"
OPERATORS = "heap/operators.cpp"


def expect_lines(report: Any, source: str, expected: dict[str, tuple[int, int, int]]) -> None:
    """Each marked line's allocations, bytes and leaked bytes."""
    found = {
        site["line"]: (site["allocations"], site["bytes"], site["leaked_bytes"])
        for site in report["heap"]["sites"]
        if (site["file"] or "").endswith(source)
    }
    marks = {mark: line_of(source, mark) for mark in expected}
    assert {mark: found.get(line, (0, 0, 0)) for mark, line in marks.items()} == expected


def site_of(report: Any, function: str) -> Any:
    (site,) = [site for site in report["heap"]["sites"] if site["function"] == function]
    return site


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_every_entry_point(sh: Shell, build: Builder, allocator: str) -> None:
    assert sh.run("ssrun", "-heap", build(ENTRIES), env=over(sh, allocator)).stderr == ""
    report = sh.report()
    expected = {
        "/* early": (1, 77, 0),
        "/* tiny": (1000, 8000, 0),
        "/* zeroed": (1, 3000, 0),
        "/* grown": (1, 70000, 0),
        "/* shrunk": (1, 500, 0),
        "/* standard aligned": (1, 512, 0),
        "/* old aligned": (1, 1000, 0),
        "/* paged": (1, 5000, 0),
        "/* huge": (1, 40 << 20, 0),
        "/* copied": (1, 13, 0),
        "/* refused": (0, 0, 0),
        "/* kept": (1, 123, 123),
        "/* not grown": (0, 0, 0),
    }
    expect_lines(report, ENTRIES, expected)
    assert report["warnings"] == []
    if not allocator:
        totals = [report["heap"][key] for key in ("allocations", "bytes", "leaked_bytes")]
        assert totals == [sum(column) for column in zip(*expected.values())]
        assert report["heap"]["peak_bytes"] == 40 << 20


@pytest.mark.parametrize("allocator", [*ALLOCATORS, "plugin"])
def test_every_operator_new(sh: Shell, build: Builder, allocator: str) -> None:
    if allocator == "plugin":
        library = build(OPERATORS, ["-std=c++17", "-shared", "-fPIC"], name="operators.so")
        sh.run("ssrun", "-heap", build("prof/loader.c", ["-ldl"]), library)
    else:
        sh.run("ssrun", "-heap", build(OPERATORS, ["-std=c++17"]), env=over(sh, allocator))
    expected = {
        "// single": (1, 40, 0),
        "// several": (1, 400, 0),
        "// without exceptions": (1, 120, 0),
        "// one aligned": (1, 256, 0),
        "// two aligned": (1, 512, 0),
        "// container": (1, 1000, 0),
        "// kept": (1, 280, 280),
    }
    expect_lines(sh.report(), OPERATORS, expected)


def test_fortran_allocate(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-heap", build("heap/arrays.f90"))
    expected = {"! working": (10, 80000, 0), "! kept": (1, 1200, 1200)}
    expect_lines(sh.report(), "heap/arrays.f90", expected)


def test_a_library_s_constructor_is_seen(sh: Shell, build: Builder) -> None:
    library = build("heap/early.c", ["-shared", "-fPIC"], name="libearly.so")
    sh.run("ssrun", "-heap", build("commands/nothing.c", ["-Wl,--no-as-needed", str(library)]))
    report = sh.report()
    assert site_of(report, "prepare")["bytes"] == report["heap"]["bytes"] == 4321


def test_an_allocator_in_the_program_is_reported(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-heap", build("heap/own.c", ["-fno-builtin"]))
    assert any("malloc of its own" in warning for warning in sh.report()["warnings"])


@dataclass
class Model:
    """What the log of heap/model.c comes to between two points, in bytes by site."""

    first: int
    last: int
    allocated: Counter[str] = field(default_factory=Counter)
    freed: Counter[str] = field(default_factory=Counter)
    peak: Counter[str] = field(default_factory=Counter)
    leaked: Counter[str] = field(default_factory=Counter)

    def replay(self, log: list[str]) -> None:
        blocks: dict[str, tuple[str, int, bool]] = {}
        live: Counter[str] = Counter()
        interval, recording, cleared = 0, True, False
        for line in log:
            what, *words = line.split()
            interval += what == "point"
            cleared |= what == "clear"
            recording = {"suspend": False, "restart": True}.get(what, recording)
            selected = self.first <= interval < self.last
            if words and words[0] in blocks:
                site, size, own = blocks.pop(words[0])
                live[site] -= size
                self.freed[site] += size * selected
                self.leaked[site] -= size * own
            if what == "allocate" and recording and cleared:
                site, size = words[1], int(words[2])
                blocks[words[0]] = (site, size, selected)
                live[site] += size
                self.allocated[site] += size * selected
                self.leaked[site] += size * selected
            if selected and sum(live.values()) > sum(self.peak.values()):
                self.peak = live.copy()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_peak_leaks_and_growth_in_any_range(sh: Shell, build: Builder, seed: int) -> None:
    program = build("heap/model.c", LINK_SS)
    log = sh.run("ssrun", "-heap", program, seed, 12000).stdout.splitlines()
    end = log.count("point") + 1
    assert end > 5 and "suspend" in log
    ranges = [(0, end), (end // 2, end), *((point, point + 1) for point in range(end))]
    for first, last in ranges:
        model = Model(first, last)
        model.replay(log)
        heap = sh.report("-calipers", f"{first}:{last}")["heap"]
        figures = {
            "bytes": model.allocated,
            "freed_bytes": model.freed,
            "peak_bytes": model.peak,
            "leaked_bytes": model.leaked,
        }
        for key, expected in figures.items():
            found = {site["function"]: site[key] for site in heap["sites"] if site[key]}
            assert found == dict(+expected), (first, last, key)
            assert heap[key] == sum(expected.values())
        assert max(phase["peak_bytes"] for phase in heap["phases"]) == heap["peak_bytes"]


def live(sh: Shell, build: Builder, way: str, status: Optional[int] = 0) -> None:
    sh.run("ssrun", "-heap", build("heap/lives.c", LINK_SS), way, status=status)


def test_threads_that_free_each_other_s_blocks(sh: Shell, build: Builder) -> None:
    live(sh, build, "threads")
    report = sh.report("-threads")
    site = site_of(report, "fill")
    assert (site["allocations"], site["bytes"], site["leaked_bytes"]) == (80000, 80_000_000, 4000)
    assert site["peak_bytes"] == 4_000_000
    shares = [thread["metrics"] for thread in report["threads"] if thread["thread"]]
    assert [(own["allocated"]["total"], own["leaked"]["total"]) for own in shares] == [
        (20_000_000, 1000)
    ] * 4


def test_a_forked_child_starts_with_nothing(sh: Shell, build: Builder) -> None:
    live(sh, build, "fork")
    for pattern, expected in [("*.m*", [100000, 50000, 50000]), ("*.f*", [7000, 0, 7000])]:
        heap = sh.report(*sh.files(pattern))["heap"]
        assert [heap["bytes"], heap["freed_bytes"], heap["leaked_bytes"]] == expected
    heap = sh.report()["heap"]
    assert (heap["peak_bytes"], heap["largest_peak_bytes"]) == (107000, 100000)


@pytest.mark.parametrize("way, status, images", [("exec", 0, 2), ("kill", -signal.SIGKILL, 1)])
def test_abrupt_ends(sh: Shell, build: Builder, way: str, status: int, images: int) -> None:
    live(sh, build, way, status)
    site = site_of(sh.report(), "fill")
    assert (site["peak_bytes"], site["leaked_bytes"]) == (100000 * images, 50000 * images)
    assert "did not exit" in sh.run("prof").stdout


def test_recording_goes_on_after_a_jump_out_of_the_allocator(sh: Shell, build: Builder) -> None:
    live(sh, build, "jump")
    site = site_of(sh.report(), "fill")
    assert (site["bytes"], site["leaked_bytes"]) == (100000, 50000)


def test_stop_leaves_no_file(sh: Shell, build: Builder) -> None:
    live(sh, build, "stop")
    assert sh.files() == []


def test_the_listing_and_the_metrics(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-heap", "-io", "-usertime", build(ENTRIES))
    text = sh.run("prof").stdout
    assert re.search(r"^ +123: Bytes leaked$", text, re.M)
    kept = line_of(ENTRIES, "/* kept")
    assert re.search(rf"Leaks, .*\n-+\n.*\n +123 +100.0% +1 .* main \(entries.c:{kept}\)", text)
    text = sh.run("prof", "-metric", "leaked", "-butterfly", "-heavy", "-source").stdout
    assert "inclusive bytes leaked" in text and "bytes allocated" not in text
    assert re.search(r"123 +100.0 .*malloc\(123\)", text)
    leaked = sh.report("-butterfly", "-dsolist")["metrics"]["leaked"]
    (main,) = [row for row in leaked["butterfly"] if row["function"] == "main"]
    assert (main["exclusive"], main["callers"][0]["inclusive"]) == (123, 123)
    assert [(row["dso"], row["exclusive"]) for row in leaked["dsos"]] == [("entries", 123)]
    assert "it has: samples, allocated" in " ".join(sh.report("-metric", "leek")["warnings"])


def test_a_real_program_agrees_with_valgrind(sh: Shell) -> None:
    command = [need("readelf"), "-a", "-W", need("make")]
    options = ["--run-libc-freeres=no", "--undef-value-errors=no", "--leak-check=no"]
    theirs = sh.run(need("valgrind"), *options, *command).stderr.replace(",", "")
    found = re.search(r"exit: (\d+) bytes.*usage: (\d+) allocs (\d+) frees (\d+)", theirs, re.S)
    assert found and int(found[2]) > 50
    sh.run("ssrun", "-heap", *command)
    heap = sh.report()["heap"]
    ours = [heap[key] for key in ("leaked_bytes", "allocations", "frees", "bytes")]
    assert ours == [int(figure) for figure in found.groups()]


@pytest.mark.parametrize("how", ["linked", "static", "plugin"])
def test_start_of_the_cxx_library_is_no_leak(sh: Shell, build: Builder, how: str) -> None:
    source = "heap/tidy.cpp"
    if how == "plugin":
        library = build(source, ["-shared", "-fPIC"], name="tidy.so")
        sh.run("ssrun", "-heap", build("prof/loader.c", ["-ldl"]), library)
    else:
        sh.run("ssrun", "-heap", build(source, ["-static-libstdc++"] * (how == "static")))
    heap = sh.report()["heap"]
    assert heap["bytes"] > 64000
    # The loader keeps some blocks for a library that it cannot unload.
    assert 12 <= heap["leaked_bytes"] <= (32000 if how == "plugin" else 12)


def test_the_programs_sites_come_before_mpis(sh: Shell, build: Builder, mpi: Mpi) -> None:
    source = "io/through_mpi.c"
    sh.run(*mpi.run(2), "ssrun", "-heap", build(source, compiler=mpi.tool("mpicc")))
    sites = sh.report()["heap"]["sites"]
    own = [site for site in sites if not site["in_mpi"]]
    assert sites[: len(own)] == own and sites[len(own)]["bytes"] > 100000
    assert (line_of(source, "/* leaked"), 48) in [(site["line"], site["bytes"]) for site in own]
    text = sh.run("prof").stdout
    for title in ("Allocation sites", "Live at the peak", "Leaks"):
        rows = text[text.index(f"{title}, in descending") :].splitlines()[3:]
        # An MPI may bring the C++ library, whose storage for exceptions is not MPI's.
        first_row = rows[2 if "libstdc++" in rows[0] or "__cxa_get_globals" in rows[1] else 0]
        assert f"main (through_mpi.c:{line_of(source, '/* leaked')})" in first_row


def test_each_library_costs_the_same(sh: Shell, build: Builder) -> None:
    """The cost of loading and unloading is counted in system calls."""
    source = "heap/many_libraries.c"
    library = build(source, ["-DPLUGIN", "-shared", "-fPIC"], name="plugin.so").read_bytes()
    for number in range(120):
        (sh.folder / f"{number}.so").write_bytes(library)
    calls = []
    for count in (40, 80, 120):
        tracing = [need("strace"), "-o", "log", "-e", "process_vm_readv,futex"]
        sh.run(*tracing, "ssrun", "-heap", build(source, ["-ldl"]), count)
        calls.append(len((sh.folder / "log").read_text().splitlines()))
    assert 0 < calls[2] - calls[1] < 1.2 * (calls[1] - calls[0])
    sites = sh.report()["heap"]["sites"]
    assert sum(site["bytes"] for site in sites if site["function"] == "work") == 120 * 5
