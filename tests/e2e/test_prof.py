"""prof's listing and options, on serial programs."""

import os
import re
import shutil
import signal
from pathlib import Path
from typing import Any

import pytest
from harness import LINK_SS, Builder, Shell, Word, line_of

SAMPLE = ("ssrun", "-usertime", "-interval", "2ms")
SHAPES = "prof/shapes.c"


@pytest.fixture(scope="module")
def shapes(build: Builder, tmp_path_factory: pytest.TempPathFactory) -> Shell:
    """A folder with one run of a program whose call graph is known."""
    shell = Shell(tmp_path_factory.mktemp("shapes"))
    shell.run(*SAMPLE, build(SHAPES))
    return shell


@pytest.fixture
def labels(build: Builder) -> Path:
    return build("prof/labels.c", LINK_SS)


def names(shell: Shell, *options: Word) -> list[str]:
    return [row["function"] for row in shell.report(*options)["samples"]["functions"]]


def warns(report: Any, words: str) -> bool:
    return any(words in warning for warning in report["warnings"])


def test_listing_keeps_speedshops_skeleton(shapes: Shell) -> None:
    text, samples = shapes.run("prof").stdout, shapes.report()["samples"]
    assert text.startswith("SpeedShop profile listing")
    rows = {label: value for value, label in re.findall(r"^ +(.+?): (.+)$", text, re.M)}
    assert (rows["Target program"], rows["Experiment name"]) == ("shapes", "usertime")
    assert rows["Marching orders"].startswith("ut")
    assert re.fullmatch(r"\S+ / \S+", rows["CPU / FPU"])
    assert int(rows["Number of CPUs"]) > 0 and rows["Clock frequency"].isdigit()
    assert int(rows["Total samples"]) == samples["count"]
    assert int(rows["Samples with incomplete traceback"]) == samples["incomplete"]
    assert float(rows["Accumulated Time (secs.)"]) == pytest.approx(samples["total"], abs=1e-3)
    assert float(rows["Sample interval (msecs.)"]) == 2
    assert re.search(r"^-+\nSummary of .*^Function list, in descending order by", text, re.M | re.S)
    figures = r" +[\d.]+ +[\d.]+% +[\d.]+% +[\d.]+ +[\d.]+% +\d+ +"
    line = line_of(SHAPES, "heavy starts")
    assert re.search(rf"\[\d+\]{figures}heavy \(shapes: shapes.c, {line}\)\n", text)
    assert re.search(rf"{figures}TOTAL\n", text)
    assert shapes.run("prof").stdout == text


def test_butterfly_counts_recursion_once(shapes: Shell) -> None:
    report = shapes.report("-butterfly")
    rows = {row["function"]: row for row in report["butterfly"]}
    callees = {row["function"]: row["inclusive"] for row in rows["main"]["callees"]}
    for name in ("heavy", "outer", "recurse"):
        assert callees[name] == pytest.approx(rows[name]["inclusive"])
    assert [row["function"] for row in rows["inner"]["callers"]] == ["outer"]
    assert {row["function"] for row in rows["recurse"]["callers"]} == {"main", "recurse"}
    assert rows["recurse"]["inclusive"] < 0.35 * report["samples"]["total"]
    assert re.search(r"from outer \[\d+\]\n.* inner \(", shapes.run("prof", "-gprof").stdout)


def test_lines_and_source(shapes: Shell) -> None:
    def listed(option: str) -> list[int]:
        text = shapes.run("prof", option).stdout.split("Line list, ")[1]
        row = r"^ +[\d.]+ +[\d.]+ +[\d.]+ +\d+ +heavy \(shapes: shapes.c, (\d+)\)$"
        return [int(line) for line in re.findall(row, text, re.M)]

    first, second = line_of(SHAPES, "heavy first"), line_of(SHAPES, "heavy second")
    assert listed("-heavy")[:2] == [first, second]
    assert listed("-lines") == sorted(listed("-heavy"))
    report = shapes.report("-heavy")
    total = sum(row["exclusive"] for row in report["lines"])
    assert total == pytest.approx(report["samples"]["total"])
    source = shapes.run("prof", "-source").stdout
    assert re.search(rf"[\d.]+ +[\d.]+ +{first} +BURN\(0.2\);", source)


def test_sorting_and_cutting(shapes: Shell) -> None:
    assert names(shapes, "-quit", "1") == names(shapes, "-q", "40%") == ["heavy"]
    assert len(names(shapes, "-quit", "70cum%")) == 2
    assert names(shapes, "-only", "inner", "-only", "heavy") == ["heavy", "inner"]
    assert names(shapes, "-exclude", "heavy") == names(shapes)[1:]
    inclusive = names(shapes, "-inclusive")
    assert inclusive.index("main") < inclusive.index("heavy") < inclusive.index("outer")
    in_libc = shapes.report("-dso", "libc")["samples"]["functions"]
    assert {row["dso"] for row in in_libc} == {"libc.so.6"}
    assert shapes.report("-dsolist")["dsos"][0]["dso"] == "shapes"
    assert "DSO list" in shapes.run("prof", "-dsolist").stdout
    assert warns(shapes.report("-only", "heavi"), "heavi: nothing of that name")


def test_usage_and_threads(shapes: Shell) -> None:
    report = shapes.report("-usage", "-threads")
    (usage,), (thread,) = report["usage"], report["threads"]
    assert 0.49 <= usage["user_seconds"] + usage["system_seconds"] <= usage["seconds"] + 0.02
    assert usage["max_rss_bytes"] > 100_000
    assert thread["tid"] == report["processes"][0]["pid"]
    assert thread["samples"] == report["samples"]["count"]
    assert thread["functions"][0]["function"] == "heavy"
    text = shapes.run("prof", "-usage", "-threads").stdout
    assert f"{usage['user_seconds']:.3f}" in text and str(thread["tid"]) in text


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("-quit many", 2, "-quit"),
        ("-quit 101%", 2, "-quit"),
        ("-ranks 3-1", 2, "-ranks"),
        ("-calipers 1:2:3", 2, "more than one colon"),
        ("-buterfly", 2, "-butterfly"),
        ("-ranks 0", 1, "no ranks"),
        ("-calipers 1:1", 1, "its points are: 0 (start), 1 (exit)"),
        ("absent", 1, "absent: "),
    ],
)
def test_refusals(shapes: Shell, words: str, status: int, message: str) -> None:
    result = shapes.run("prof", *words.split(), status=status)
    assert message in result.stderr and result.stdout == ""


def test_calipers_and_phases(sh: Shell, labels: Path) -> None:
    def seconds(*options: Word) -> Any:
        return pytest.approx(sh.report(*options)["processes"][0]["seconds"])

    sh.run(*SAMPLE, labels, "setup", "solve", "io", "solve")
    report = sh.report("-phases")
    at = [point["seconds"] for point in report["processes"][0]["calipers"]]
    phases = [(row["label"], row["intervals"]) for row in report["phases"]]
    assert phases == [(None, 1), ("setup", 1), ("solve", 2), ("io", 1)]
    assert seconds("-calipers", "1:3") == at[3] - at[1]
    assert seconds("-calipers", 1, 3) == at[3] - at[1]
    assert seconds("-calipers", 2) == at[2] - at[0]
    assert seconds("-calipers", "solve:solve") == at[4] - at[2]
    assert seconds("-phase", "solve") == at[3] - at[2] + at[5] - at[4]
    assert seconds("-phase", "solve") == report["phases"][2]["seconds"]
    assert seconds("-calipers", "io:99") == at[5] - at[3]
    assert warns(sh.report("-calipers", "io:99"), "past the last caliper point")
    error = sh.run("prof", "-phase", "solv", status=1).stderr
    assert 'no caliper point labelled "solv"; it has: setup, solve, io' in error


def test_a_second_run_does_not_double_the_report(sh: Shell, labels: Path) -> None:
    sh.run(*SAMPLE, labels, "old")
    sh.run(*SAMPLE, labels, "new")
    shutil.copy(sh.folder / sh.files()[1], sh.folder / "a copy")
    report = sh.report(*sh.files(), ".")
    (process,) = report["processes"]
    assert process["calipers"][1]["label"] == "new" and warns(report, "only the newest")
    assert len(sh.report("-sum")["processes"]) == 2


def test_endings(sh: Shell, labels: Path) -> None:
    sh.run(*SAMPLE, labels, "exit", status=3)
    assert sh.report()["processes"][0]["exit_status"] == 3
    assert "exited with status 3" in sh.run("prof").stdout
    sh.run(*SAMPLE, labels, "abort", status=-signal.SIGABRT)
    (process,) = sh.report()["processes"]
    assert (process["ended"], process["signal"]) == ("signal", signal.SIGABRT)
    assert "killed by signal 6 (SIGABRT)" in sh.run("prof").stdout


def test_a_running_process_and_then_its_zombie(sh: Shell, labels: Path) -> None:
    child = sh.start(*SAMPLE, labels, "open", "wait")
    assert child.stdout and child.stdout.readline() == "waiting\n"
    running = sh.report("-phase", "open")
    assert running["processes"][0]["ended"] == "running" and running["samples"]["count"] > 0
    child.kill()
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    killed = sh.report("-phase", "open")
    assert killed["processes"][0]["ended"] == "unfinished" and warns(killed, "unfinished")
    assert killed["samples"]["count"] >= running["samples"]["count"]


def test_bad_files_do_not_stop_the_rest(sh: Shell, shapes: Shell) -> None:
    (name,) = shapes.files()
    (sh.folder / "app.usertime.m1").write_bytes(b"")
    (sh.folder / "notes.txt").write_text("not an experiment, but long enough to be one\n" * 20)
    os.mkfifo(sh.folder / "pipe")
    assert "app.usertime.m1" in sh.run("prof", status=1).stderr
    shutil.copy(shapes.folder / name, sh.folder)
    report = sh.report()
    assert report["samples"] == shapes.report()["samples"]
    assert warns(report, "app.usertime.m1") and not warns(report, "notes.txt")
    assert warns(sh.report(*sh.files()), "notes.txt")
    os.truncate(sh.folder / name, (sh.folder / name).stat().st_size // 2)
    assert warns(sh.report(name), name)


def test_a_run_that_recorded_nothing_says_what_to_try(sh: Shell, labels: Path) -> None:
    assert "no experiment file" in sh.run("prof", status=1).stderr
    sh.run("ssrun", "-usertime", "-interval", "5s", labels)
    assert re.search("no samples were taken.*-interval", sh.run("prof").stdout)
    sh.run("ssrun", "-mpi", labels)
    assert re.search("no MPI call was made; try.*-usertime", sh.run("prof").stdout)


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "de_DE.ISO-8859-1"])
def test_hostile_labels_and_paths_stay_text(sh: Shell, labels: Path, locale: str) -> None:
    hostile = ['a "b" \\ %s%n', "\x1b[2J\nTOTAL", "求解 😀", "a:b", "\udcff"]
    program = sh.folder / "my \x1b[31m'app' é"
    shutil.copy(labels, program)
    sh.run(*SAMPLE, program, *hostile)
    text = sh.run("prof", "-phases", "-dsolist", "-usage", env={"LC_ALL": locale}).stdout
    error = sh.run("prof", "-phase", "\x1b", env={"LC_ALL": locale}, status=1).stderr
    assert (text + error).replace("\n", "").isprintable()
    assert "\\x1b[2J\\nTOTAL" in text and "求解 😀" in text and "\\xff" in text
    found = [row["label"] for row in sh.report("-phases")["phases"]]
    assert found == [None, *hostile[:-1], "\ufffd"]
    assert sh.report("-phases", "-calipers", "a\\:b:")["phases"][0]["label"] == "a:b"
