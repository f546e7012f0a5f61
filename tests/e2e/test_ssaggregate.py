"""Without the binaries, an aggregate gives the reports that its files gave with them."""

import json
import random
import re
import shutil
import struct
import zlib
from pathlib import Path

import pytest
from harness import LINK_SS, OPENMPI, Builder, Mpi, Shell, possible

CHORES = "tools/chores.c"
LISTS = "-metric all -butterfly -heavy -lines -dsolist -threads -usage -phases"
REPORTS = [LISTS, f"-json {LISTS}", "-json -calipers 1:2", "-html -"]
REPORTS += ["-csv", "-folded", "-pprof -"]
TRACE_REPORTS = ["-waits", "-json -waits -ranks 1", "-json -time 0:100", "-paje -", "-perfetto -"]


def outputs(sh: Shell, reports: list[str]) -> list[tuple[str, str]]:
    results = [sh.run("prof", *report.split(), "run") for report in reports]
    return [(result.stdout, result.stderr) for result in results]


def assert_same_from_an_aggregate(sh: Shell, reports: list[str]) -> None:
    """The aggregate takes the name of the folder `run`, so that even the files' names agree."""
    expected = outputs(sh, reports)
    files = [f"run/{name}" for name in sh.files("run/*")]
    dump = sh.run("ssdump", "-D", *files).stdout
    assert sh.run("ssaggregate", "-e", *files, "-o", "merged").stderr == ""
    shutil.rmtree(sh.folder / "run")
    (sh.folder / "app").unlink()
    (sh.folder / "merged").rename(sh.folder / "run")
    assert outputs(sh, reports) == expected
    assert sh.run("ssdump", "-D", "run").stdout.endswith(dump)
    assert sh.run("ssdump", "-check", "run").stdout.count(": ok\n") == len(files) + 1


@pytest.fixture
def app(sh: Shell, build: Builder) -> str:
    shutil.copy(build(CHORES, LINK_SS), sh.folder / "app")
    return "./app"


def check_experiment(sh: Shell, app: str, *options: str) -> None:
    sh.run("ssrun", "-o", "run", *options, "sh", "-c", f"{app}; {app}")
    assert_same_from_an_aggregate(sh, REPORTS)
    assert "spin (app: chores.c, " in sh.run("prof", "run").stdout


@pytest.mark.parametrize("experiment", [possible("usertime,heap,io,fpe"), "totaltime", "fpcsamp"])
def test_every_experiment(sh: Shell, app: str, experiment: str) -> None:
    check_experiment(sh, app, "-exp", experiment, "-interval", "1ms")


@pytest.mark.usefixtures("perf_events")
@pytest.mark.parametrize("orders", ["hwc,{}:cu", "hwct,{},0:cu"])
def test_counters(sh: Shell, app: str, orders: str) -> None:
    check_experiment(sh, app, "-mo", orders.format("perf::TASK-CLOCK,1000003"))


def test_a_trace(sh: Shell, build: Builder, mpi: Mpi) -> None:
    shutil.copy(build("tools/relay.c", compiler=mpi.tool("mpicc")), sh.folder / "app")
    sh.run(*mpi.run(2), "ssrun", "-o", "run", "-mpi_trace", "-totaltime", "./app")
    assert_same_from_an_aggregate(sh, REPORTS + TRACE_REPORTS)
    report = sh.report("-waits", "run")
    shared = sh.run(*mpi.run(2), "prof", "-parallel", "-json", "-waits", "run")
    assert json.loads(shared.stdout) == report
    assert report["messages"]["matched"] == 5003
    assert "pass" in [wait["function"] for wait in report["waits"]]


def test_a_killed_job(sh: Shell, build: Builder) -> None:
    shutil.copy(build("tools/relay.c", compiler=OPENMPI.tool("mpicc")), sh.folder / "app")
    sh.run(*OPENMPI.run(2), "ssrun", "-o", "run", "-mpi", "./app", "hang", status=128 + 9)
    assert_same_from_an_aggregate(sh, [*REPORTS, "-stuck", "-stuck -json"])
    assert sh.report("run")["processes"][0]["ended"] == "unfinished"


def test_no_other_file_is_opened_and_aggregates_merge(sh: Shell, app: str) -> None:
    for name in ("one", "two"):
        sh.run("ssrun", "-o", name, "-heap", app)
        (file,) = (sh.folder / name).iterdir()
        file.rename(file.with_name("same"))
        sh.run("ssaggregate", name, "-o", f"{name}.ss")
    (sh.folder / "app").unlink()
    assert "2 runs" in sh.run("ssaggregate", "one.ss", "two.ss", "one", "-o", "both").stderr
    files = [row["file"] for row in sh.report("-sum", "both")["processes"]]
    assert sorted(files) == ["both/same", "both/same.2"]
    (site, _) = sh.report("both/same.2")["heap"]["sites"]
    assert (site["function"], site["bytes"]) == ("take", 40000)
    assert "is not in that aggregate" in sh.run("prof", "both/other", status=1).stderr
    assert "Not a directory" in sh.run("prof", "one/same/x", status=1).stderr
    opened = sh.run("strace", "-f", "-e", "trace=open,openat", "prof", "-b", "both").stderr
    after = re.findall(r'"(.*?)"', opened[opened.index('"both"') :])
    assert not [path for path in after if re.search(r"\.so|\.debug|app$", path)]


def test_a_program_that_is_missing_can_be_named_later(sh: Shell, app: str) -> None:
    sh.run("ssrun", "-o", "run", "-heap", app)
    (sh.folder / "app").rename(sh.folder / "moved")
    sh.run("strip", "moved", "-o", "stripped")
    assert "app cannot be read" in sh.run("ssaggregate", "run", "-o", "bare").stderr
    sh.run("ssaggregate", "moved", "-e", "run", "-o", "named")
    sh.run("ssaggregate", "stripped", "-e", "run", "-o", "poor")
    assert "app cannot be read" in sh.report("bare")["warnings"][0]
    for operands in (["named"], ["moved", "bare"], ["moved", "poor"], ["stripped", "named"]):
        assert sh.report(*operands)["heap"] == sh.report("moved", "run")["heap"]


def test_refusals(sh: Shell, app: str) -> None:
    process = sh.start("ssrun", "-o", "run", "-heap", app, "second", "wait")
    assert process.stdout and process.stdout.readline() == "waiting\n"
    assert "still running" in sh.run("ssaggregate", "run", "-o", "out", status=1).stderr
    process.kill()
    process.wait()
    (file,) = (sh.folder / "run").iterdir()
    for words, status, message in [
        ("ssaggregate -e run", 2, "name the file to write"),
        ("ssaggregate -o out", 2, "name the experiment files"),
        ("ssaggregate -e none -o out", 1, "none: cannot be opened"),
        (f"ssaggregate -e run -o {file}", 1, "never overwritten"),
        ("ssaggregate -e run -o /dev/full", 1, "No space left"),
        ("prlimit --fsize=5000 ssaggregate -e run -o out", 1, "File too large"),
    ]:
        assert message in sh.run(*words.split(), status=status).stderr
    assert sh.files() == ["app", "run"]


def three_processes(sh: Shell, app: str) -> tuple[bytes, int]:
    """An aggregate, and the offset of its directory."""
    sh.run("ssrun", "-o", "run", "-heap", "sh", "-c", f"{app}; {app}")
    sh.run("ssaggregate", "run", "-o", "good")
    (sh.folder / "app").unlink()
    (directory,) = re.findall(
        r"members=3 directory=(\d+)", sh.run("ssdump", "-i", 0, "good").stdout
    )
    return (sh.folder / "good").read_bytes(), int(directory)


def test_the_layout_is_the_specified_one(sh: Shell, app: str) -> None:
    data, directory = three_processes(sh, app)
    assert data[:12] == b"\x89SSRT\r\n\x1a\2\0\0\0" and data[256] == 64
    for index, name in enumerate(sh.files("run/*")):
        entry = data[directory + 280 * index :][:280]
        offset, size, stored, reserved, crc = struct.unpack("<QQ256sII", entry)
        assert (stored.rstrip(b"\0"), reserved, crc) == (name.encode(), 0, zlib.crc32(entry[:276]))
        assert (
            offset % 64 == 0 and data[offset:][:size] == Path(sh.folder, "run", name).read_bytes()
        )


def flip(data: bytes, at: int) -> bytes:
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]


def test_damage_costs_only_its_part(sh: Shell, app: str) -> None:
    data, directory = three_processes(sh, app)
    (last,) = struct.unpack_from("<Q", data, directory + 2 * 280)
    cases: list[tuple[bytes, int, str]] = [
        (flip(data, 400), 3, "names may be missing"),
        *[(flip(data, directory + 280 * i + 20), 2, "1 of its 3 processes") for i in range(3)],
        (data[:last], 2, "the aggregate is truncated"),
        (data[: last + 4096], 3, "the file is truncated"),
    ]
    for damaged, processes, message in cases:
        (sh.folder / "bad").write_bytes(damaged)
        report = sh.report("bad")
        assert len(report["processes"]) == processes and message in "".join(report["warnings"])
        sh.run("ssdump", "-check", "bad", status=1)


def test_names_that_pass_their_checksum_are_still_checked(sh: Shell, app: str) -> None:
    data, _ = three_processes(sh, app)
    (start,) = struct.unpack_from("<I", data, 12)
    (used,) = struct.unpack_from("<I", data, start + 20)
    total = sh.report("good")["heap"]["bytes"]
    below = random.Random(1).randrange
    for _ in range(25):
        bad = bytearray(data)
        for _ in range(8):
            bad[start + 32 + below(used)] = below(256 if below(2) else 8)
        struct.pack_into("<I", bad, start + 24, zlib.crc32(bad[start + 32 :][:used]))
        (sh.folder / "bad").write_bytes(bad)
        assert sh.report("-b", "bad")["heap"]["bytes"] == total
