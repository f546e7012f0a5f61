"""What a run asks of the file system: room, requests and entries in one folder."""

import os
import re
from collections import Counter

from harness import LINK_SS, Builder, Mpi, Shell, need
from test_heap import site_of


def test_a_profile_grows_with_its_stacks_and_not_with_the_run(sh: Shell, build: Builder) -> None:
    program = build("heap/many_stacks.c", ["-O0", *LINK_SS])
    sizes = {}
    for rounds in (1, 60, 120):
        sh.run("ssrun", "-heap", "-o", rounds, program, rounds)
        site = site_of(sh.report(rounds), "branch")
        assert (site["allocations"], site["frees"]) == (8192 * rounds,) * 2
        assert (site["peak_bytes"], site["leaked_bytes"]) == (81920, 0)
        (file,) = (sh.folder / str(rounds)).iterdir()
        sizes[rounds] = file.stat().st_size
    assert sizes[1] < 1_000_000 and sizes[120] < 1.05 * sizes[60]


def test_a_rank_makes_few_requests(sh: Shell, build: Builder, mpi: Mpi) -> None:
    program = build("mpi/steered.c", (), mpi.tool("mpicc"))
    (sh.folder / "results").mkdir()
    strace = [need("strace"), "-ff", "-y", "-s0", "-o", "calls"]
    sh.run(*mpi.run(1), *strace, "ssrun", "-o", "results", "-overview", program)
    calls = Counter(
        line.split("(")[0]
        for name in sh.files("calls.*")
        for line in (sh.folder / name).read_text().splitlines()
        if re.search(r'["/]results\b', line)
    )
    assert (calls["openat"], calls["fallocate"], calls["ftruncate"], calls["mkdir"]) == (2, 1, 1, 0)
    assert sum(calls.values()) <= 17, calls


def test_a_large_file_is_seldom_extended(sh: Shell, build: Builder) -> None:
    program = build("heap/many_stacks.c", ["-O0", *LINK_SS])
    strace = [need("strace"), "-f", "-e", "trace=fallocate", "-o", "calls"]
    sh.run(*strace, "ssrun", "-heap", program, 300, "points")
    (name,) = sh.files("many_stacks.*")
    megabytes = (sh.folder / name).stat().st_size / 1e6
    assert (sh.folder / "calls").read_text().count("fallocate(") < megabytes / 2


def test_spread_gives_each_host_a_folder(sh: Shell, build: Builder, mpi: Mpi) -> None:
    program = build("mpi/steered.c", (), mpi.tool("mpicc"))
    sh.run(*mpi.run(2), "ssrun", "-spread", "-o", "a/b", "-mpi", program)
    (here,) = (sh.folder / "a/b").iterdir()
    assert here.name == f"host.{os.uname().nodename}"
    _, second = here.iterdir()
    here.with_name("host.other").mkdir()
    second.rename(here.with_name("host.other") / second.name)

    sh.run("ssaggregate", "-e", "a/b", "-o", "merged")
    for operand in ("a/b", "merged"):
        assert [process["rank"] for process in sh.report(operand)["processes"]] == [0, 1]


def test_spread_twice_makes_one_folder(sh: Shell) -> None:
    sh.run("ssrun", "-spread", "ssrun", "-spread", "true")
    assert sh.files("host.*/true.usertime.*") and sh.report()["processes"]
