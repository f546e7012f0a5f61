"""The io experiment counts each byte once, under the right file and line."""

import re
import signal
from collections import Counter
from typing import Any

import pytest
from harness import LINK_SS, Builder, Mpi, Shell, glibc, line_of, need

WAYS = "io/ways.c"


def transfers(sh: Shell, report: Any) -> dict[str, tuple[int, int]]:
    """The bytes read and written, by name within the test's folder."""
    return {
        row["path"].removeprefix(f"{sh.folder}/"): (row["bytes_read"], row["bytes_written"])
        for row in report["io"]["files"]
        if row["bytes_read"] or row["bytes_written"]
    }


def site_at(report: Any, source: str, mark: str) -> Any:
    (site,) = [
        site
        for site in report["io"]["sites"]
        if (site["file"] or "").endswith(source) and site["line"] == line_of(source, mark)
    ]
    return site


@pytest.mark.parametrize("flags", ["-w", "-w -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64"])
def test_every_family_of_calls(sh: Shell, build: Builder, flags: str) -> None:
    assert sh.run("ssrun", "-io", build(WAYS, flags.split())).stderr == ""
    report = sh.report(*sh.files("ways.io.m*"))
    assert transfers(sh, report) == {
        "plain": (100 + 50 + 5000 + 700, 20000),
        "copy": (0, 700),
        "stdio": (105000, 105000),
        "wide": (0, 7),
        "unclosed": (0, 12),
        "(pipe)": (10, 0),
        "before": (0, 11),
        "after": (0, 22),
        "(socket)": (33, 33),
    }
    (plain,) = [row for row in report["io"]["files"] if row["path"].endswith("/plain")]
    kinds = ["opens", "writes", "syncs", "seeks", "reads", "closes", "errors"]
    assert [plain[kind] for kind in kinds] == [1, 502, 1, 1, 4, 1, 0]
    assert (report["io"]["errors"], site_at(report, WAYS, "/* fails")["errors"]) == (2, 1)
    assert site_at(report, WAYS, "/* piecemeal")["small_transfers"] == 500
    assert site_at(report, WAYS, "/* printed")["bytes_written"] > 90000
    assert report["warnings"] == []

    text = " ".join(sh.run("prof").stdout.split())
    line = line_of(WAYS, "/* piecemeal")
    assert f"plain (ways.c:{line}) made 500 on {sh.folder}/plain, of 10 B on average" in text
    assert text.count("Small transfers:") == 1


@pytest.mark.parametrize(
    "source, mark", [("io/streams.cpp", "// written"), ("io/records.f90", "! written")]
)
def test_other_languages_count_once(sh: Shell, build: Builder, source: str, mark: str) -> None:
    assert sh.run("ssrun", "-io", build(source)).stdout == "3000\n"
    report, size = sh.report(), (sh.folder / "lines").stat().st_size
    assert transfers(sh, report) == {"lines": (size, size), "stdout (pipe)": (0, 5)}
    assert site_at(report, source, mark)["bytes_written"] > size / 2


def live(sh: Shell, build: Builder, way: str, status: int = 0) -> None:
    result = sh.run("ssrun", "-io", build("io/lives.c", LINK_SS), way, status=status)
    assert result.stderr == ""


def test_calipers_clear_and_suspend(sh: Shell, build: Builder) -> None:
    live(sh, build, "steer")
    assert transfers(sh, sh.report()) == {"out": (0, 21), "next": (0, 300)}
    assert transfers(sh, sh.report("-calipers", "middle:last")) == {"out": (0, 20)}


def test_threads(sh: Shell, build: Builder) -> None:
    live(sh, build, "threads")
    written = [row["metrics"]["written"]["total"] for row in sh.report("-threads")["threads"]]
    assert written == [0, 3000, 3000, 3000, 3000]


@pytest.mark.parametrize("way", ["handlers", "handlers_above"])
def test_a_handler_that_interrupts_a_hook_is_counted(sh: Shell, build: Builder, way: str) -> None:
    live(sh, build, way)
    assert transfers(sh, sh.report()) == {"out": (0, (sh.folder / "out").stat().st_size)}


def test_children(sh: Shell, build: Builder) -> None:
    live(sh, build, "children")
    assert transfers(sh, sh.report(*sh.files("*.io.m*"))) == {"out": (0, 301)}
    assert transfers(sh, sh.report(*sh.files("*.io.f*"))) == {"out": (0, 20)}


def test_a_kill_loses_nothing(sh: Shell, build: Builder) -> None:
    live(sh, build, "killed", -signal.SIGKILL)
    assert transfers(sh, sh.report()) == {"out": (0, 777)}


def test_waiting_is_charged_to_its_call(sh: Shell, build: Builder) -> None:
    live(sh, build, "waits")
    report = sh.report(*sh.files("*.io.m*"))
    slowest = report["io"]["sites"][0]
    assert (slowest["function"], slowest["path"]) == ("waits", "(pipe)")
    assert 0.1 < slowest["seconds"] <= report["processes"][0]["seconds"]


def test_a_hostile_name_stays_text(sh: Shell) -> None:
    name = "a\x1b[2J\nb %s"
    sh.run("ssrun", "-io", "sh", "-c", 'echo hello > "$0"', name)
    assert transfers(sh, sh.report())[name] == (0, 6)
    assert "a\\x1b[2J\\nb %s" in sh.run("prof").stdout


@pytest.mark.parametrize(
    "command",
    [
        "sort -o result source",
        "tar cf result source",
        "sed -n /7/w\\ result source",
        "python3 -I -S -c open('result','w').write(open('source').read()[::2])",
    ],
)
def test_real_programs_agree_with_strace(sh: Shell, command: str) -> None:
    words = [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", command)]
    (sh.folder / "source").write_text("".join(f"{i * 7919 % 100003}\n" for i in range(50000)))
    sh.run(need("strace"), "-f", "-y", "-s0", "-o", "log", "-e", "read,write", *words)
    moved: Counter[tuple[str, str]] = Counter()
    log = (sh.folder / "log").read_text()
    for call, name, size in re.findall(r"(read|write)\(\d+<.*/(source|result)>.* = (\d+)", log):
        moved[name, call] += int(size)
    assert moved["source", "read"] and moved["result", "write"]
    sh.run("ssrun", "-io", *words)
    ours = transfers(sh, sh.report())
    for name in ("source", "result"):
        assert ours[name] == (moved[name, "read"], moved[name, "write"])


@pytest.mark.parametrize("flags", ["-lrt", "-lrt -D_FILE_OFFSET_BITS=64"])
def test_asynchronous_requests(sh: Shell, build: Builder, flags: str) -> None:
    source = "io/asynchronous.c"
    printed = sh.run("ssrun", "-io", build(source, flags.split())).stdout
    report = sh.report()
    assert transfers(sh, report) == {
        "single": (1000, 10000),
        "list": (300, 300),
        "other": (0, 400),
        "asked": (0, 600),
        "unasked": (0, 1200),
        "(pipe)": (3 if glibc() >= 34 else 6, 3),  # see the limits in docs/guide/io.md
        "stdout (pipe)": (0, len(printed)),
    }
    (single,) = [row for row in report["io"]["files"] if row["path"].endswith("/single")]
    syncs = 2 if glibc() >= 34 else 3
    assert [single[kind] for kind in ("reads", "writes", "syncs", "errors")] == [1, 2, syncs, 2]
    assert report["io"]["errors"] == 3
    for mark, expected in [("written", 10000), ("short", 1000), ("fails", 0)]:
        site = site_at(report, source, f"/* {mark}")
        assert (site["calls"], site["bytes_read"] + site["bytes_written"]) == (1, expected)
    assert site_at(report, source, "/* notified")["bytes_written"] == 1800
    assert 0.049 < site_at(report, source, "/* awaited")["seconds"] < float(printed) * 1.01


def test_nonblocking_mpi_io(sh: Shell, build: Builder, mpi: Mpi) -> None:
    program = build("io/through_mpi.c", compiler=mpi.tool("mpicc"))
    sh.run(*mpi.run(2), "ssrun", "-mpi", "-io", program)
    assert transfers(sh, sh.report())["shared"] == (2 << 20, 2 << 20)
