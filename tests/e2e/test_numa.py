"""The numa experiment on this machine, and on forged files of one with two nodes.

scripts/test-numa runs it on two nodes under Linux.
"""

import re
from pathlib import Path
from typing import Any

import pytest
from browser import Browser
from harness import LINK_SS, OPENMPI, PROGRAMS, PYTHON, Builder, Shell, line_of, missing
from html_figures import finding, table
from test_sscompare_gate import judge
from traces import forger

MIB = 1 << 20
TOUCHES, STREAM = "numa/touches.c", "numa/stream.c"
TWO_THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}


@pytest.fixture
def allowed(sh: Shell) -> None:
    if "; ask " in sh.run("ssrun", "-o", "probe", "-numa", "true", status=None).stderr:
        missing("perf_event_open, or move_pages")
    sh.run("rm", "-r", "probe")


def site(report: Any, source: str, mark: str) -> Any:
    place = (Path(source).name, line_of(source, mark))
    rows = [row for row in report["numa"]["sites"] if row["file"]]
    (row,) = [row for row in rows if (Path(row["file"]).name, row["line"]) == place]
    return row


def assert_about(row: Any, size: int) -> None:
    """The error is a likely bound. One more of the heaviest samples makes it a certain one."""
    assert abs(row["bytes"] - size) <= row["bytes_error"] + 4 * MIB < size


def remote_memory(findings: list[Any]) -> list[Any]:
    return [row for row in findings if row["kind"] == "remote_memory"]


@pytest.mark.usefixtures("allowed")
class TestThisMachine:
    def test_a_small_array_is_exact(self, sh: Shell, build: Builder) -> None:
        sh.run("ssrun", "-numa", build(TOUCHES, LINK_SS), "small")
        report = sh.report()
        row = site(report, TOUCHES, "small array")
        assert (row["bytes"], row["bytes_error"], row["threads"]) == (MIB // 8, 0, 1)
        assert [frame["function"] for frame in row["stack"]][:2] == ["small", "main"]
        others = [row for row in report["numa"]["sites"] if row["function"] == "no_first_touch"]
        assert sum(row["bytes"] for row in others) <= 4096  # its frame may begin a page
        said = "has one NUMA node" in sh.run("prof", "-summary").stdout.replace("\n", " ")
        assert said == (report["numa"]["nodes"] == 1)

    def test_large_arrays_by_phase(self, sh: Shell, build: Builder) -> None:
        sh.run("ssrun", "-numa", build(TOUCHES, LINK_SS), "sizes")
        ordinary, later = sh.report("-phase", "ordinary"), sh.report("-phase", "huge")
        assert_about(site(ordinary, TOUCHES, "large array"), 64 * MIB)
        assert_about(site(ordinary, TOUCHES, "cleared array"), 64 * MIB)
        assert ordinary["numa"]["huge_bytes"] == 0
        assert_about(site(later, TOUCHES, "huge array"), 512 * MIB)
        assert not any(row["function"] == "large" for row in later["numa"]["sites"])

    def test_loops_that_end_in_untouched_memory(self, sh: Shell, build: Builder) -> None:
        sh.run("ssrun", "-numa", build(TOUCHES, LINK_SS), "neighbours")
        report = sh.report(*sh.files("*.m*"))
        for mark, mebibytes in ("next part", 160), ("freed part", 192), ("last part", 80):
            assert_about(site(report, TOUCHES, mark), mebibytes * MIB)
        shared = site(report, TOUCHES, "shared fill")
        assert_about(shared, 224 * MIB)
        inclusive = {
            row["function"]: row["inclusive"] for row in report["metrics"]["touched"]["functions"]
        }
        for function, mebibytes in ("fill_lower", 96), ("fill_upper", 128):
            assert_about({**shared, "bytes": inclusive[function]}, mebibytes * MIB)

    @pytest.mark.parametrize(
        "way, mebibytes",
        [
            ("records", {"most of a record": 900, "rest of a record": 100}),
            ("indexed", {"indexed array": 2560, "its index": 64}),
            ("read", {"before a read": 128, "half that is not read": 256, "large array": 64}),
        ],
    )
    def test_other_faults_beside_a_loop_that_fills_an_array(
        self, sh: Shell, build: Builder, way: str, mebibytes: dict[str, int]
    ) -> None:
        sh.run("ssrun", "-numa", build(TOUCHES, LINK_SS), way)
        report = sh.report()
        for mark, size in mebibytes.items():
            assert_about(site(report, TOUCHES, mark), size * MIB)

    def test_threads_that_come_and_go(self, sh: Shell, build: Builder) -> None:
        sh.run("ssrun", "-numa", "-fpcsamp", build(TOUCHES, LINK_SS), "threads")
        report = sh.report("-threads")
        row = site(report, TOUCHES, "large array")
        assert row["threads"] == 3
        assert_about(row, 3 * 64 * MIB)
        cpu_seconds = sh.report("-usage")["usage"][0]
        assert report["samples"]["total"] < 0.05 + 1.2 * (
            cpu_seconds["user_seconds"] + cpu_seconds["system_seconds"]
        )

    def test_a_failed_exec_a_killed_child_and_an_exec(self, sh: Shell, build: Builder) -> None:
        sh.run("ssrun", "-numa", build(TOUCHES, LINK_SS), "life")
        assert_about(site(sh.report(*sh.files("*.m*")), TOUCHES, "large array"), 64 * MIB)
        assert site(sh.report(*sh.files("*.e*")), TOUCHES, "small array")["bytes"] == MIB // 8
        report = sh.report()
        assert "unfinished" in [row["ended"] for row in report["processes"]]
        assert_about(site(report, TOUCHES, "cleared array"), 64 * MIB)

    def test_the_threads_that_work_on_an_array(self, sh: Shell, build: Builder) -> None:
        program = build(STREAM, ["-fopenmp", "-DWITH_MPI"], OPENMPI.tool("mpicc"))
        sh.run(*OPENMPI.run(2), "ssrun", "-numa", "-omp", program, "private", 200, env=TWO_THREADS)
        report = sh.report()
        shared, own = site(report, STREAM, "parallel fill"), site(report, STREAM, "serial fill")
        assert (shared["threads"], shared["users"], own["threads"]) == (2, 2, 1)
        inclusive = {
            row["function"]: row["inclusive"] for row in report["metrics"]["touched"]["functions"]
        }
        assert inclusive["fill_together"] >= shared["bytes"] > 64 * MIB
        assert 0 < site(sh.report("-ranks", 1), STREAM, "parallel fill")["bytes"] < shared["bytes"]

    def test_python_lines(self, sh: Shell) -> None:
        sh.run("ssrun", "-numa", PYTHON, PROGRAMS / "numa/arrays.py")
        report = sh.report()
        for mebibytes in 256, 128:
            row = site(report, "numa/arrays.py", f"{mebibytes} MiB")
            assert row["function"] == "fill" and row["bytes"] > mebibytes * MIB / 4


@pytest.mark.parametrize("call", ["perf_event_open", "move_pages"])
@pytest.mark.usefixtures("allowed")
def test_a_forbidden_call(sh: Shell, build: Builder, call: str) -> None:
    refuse = build("runtime/refuse.c"), call.replace("_open", "s")
    message = sh.run(*refuse, "ssrun", "-numa", "true", status=125).stderr
    assert f"{call} is forbidden" in message and "ask for a seccomp profile" in message
    listing = sh.run(*refuse, "ssrun", "-list").stdout
    assert re.search(rf"^numa +unavailable.*\n +the system call {call}", listing, re.M)


def forge(sh: Shell, build: Builder, *words: str) -> Any:
    sh.run(forger(build, PROGRAMS / "numa/two_nodes.c"), *words)
    return sh.report()


def test_an_array_that_one_thread_fills(sh: Shell, build: Builder) -> None:
    report = forge(sh, build, "serial")
    numa = report["numa"]
    (row,) = numa["sites"]
    assert (numa["nodes"], numa["bytes"], numa["remote_bytes"]) == (2, 128 * MIB, 64 * MIB)
    assert (row["function"], row["threads"], row["users"]) == ("fill", 1, 2)
    assert (row["page_nodes"], row["user_nodes"]) == ("0", "0-1")
    assert row["bytes_error"] == pytest.approx(1.96 * 2**0.5 * MIB, abs=1)
    assert row["remote_bytes_error"] == pytest.approx(0.05 * 2**0.5 * 64 * MIB, rel=0.1)
    assert [tuple(node.values()) for node in numa["by_node"]] == [(0, 128 * MIB, 400), (1, 0, 400)]
    (found,) = remote_memory(report["summary"]["findings"])
    assert found["line"] == row["line"]
    assert f"Parallelise fill (two_nodes.c:{row['line']})" in found["advice"]
    assert "used most at solve" in remote_memory(report["findings"])[0]["text"]

    assert sh.report("-phase", "fill")["numa"]["remote_bytes"] == 64 * MIB
    assert sh.report("-phase", "solve")["numa"]["sites"] == []
    assert sh.report("-ranks", 1)["numa"]["remote_bytes"] == 32 * MIB


def test_every_output(sh: Shell, build: Builder, browser: Browser) -> None:
    numa = forge(sh, build, "serial")["numa"]
    text = sh.run("prof").stdout
    assert " ".join(text.split()).count("not a count of remote accesses") == 1
    assert "under 4 MB, or under seven huge pages" in " ".join(text.split())
    assert sh.run(*OPENMPI.run(2), "prof", "-parallel").stdout == text
    assert f",{128 * MIB}," in sh.run("prof", "-csv", "-table", "numa.sites").stdout
    assert sh.run("prof", "-folded", "-metric", "remote").stdout == f"outer;fill {64 * MIB}\n"
    assert f"+{64 * MIB}" in sh.run("sscompare", "-ranks", 0, "-ranks", "0-1", ".").stdout

    sh.run("prof", "-html", "report.html")
    browser.open(sh.folder / "report.html")
    assert "Parallelise fill" in finding(browser, "remote_memory")
    browser.click("#tab-numa")
    (row,) = table(browser, "numa-sites")
    assert (row["Threads"], row["Users"]) == ("1", "2") and row["Remote"] == str(64 * MIB)

    sh.run("ssaggregate", "-o", "whole", *sh.files("app.*"))
    assert sh.report("whole")["numa"] == numa


@pytest.mark.parametrize("way", ["parallel", "by_rank", "moved", "brief", "small"])
def test_no_finding(sh: Shell, build: Builder, way: str) -> None:
    report = forge(sh, build, way)
    assert remote_memory(report["findings"]) == []
    assert (report["numa"]["remote_bytes"] > 0) == (way in ("brief", "small"))
    assert any(row["kind"] == "moved_pages" for row in report["findings"]) == (way == "moved")


def test_a_thread_that_left_its_memory(sh: Shell, build: Builder) -> None:
    report = forge(sh, build, "drifted")
    (found,) = remote_memory(report["summary"]["findings"])
    assert report["numa"]["remote_bytes"] == 128 * MIB and found["advice"].startswith("Bind")


@pytest.mark.parametrize("way", ["serial", "parallel", "small", "drifted"])
def test_one_node(sh: Shell, build: Builder, way: str) -> None:
    report = forge(sh, build, way, "one node")
    assert report["summary"]["findings"] == [] and report["numa"]["remote_bytes"] == 0
    warning = (
        r"One thread fills 67.1 MB at fill \(two_nodes.c:\d+\), and 2 threads use it; "
        r"on several nodes, part of it would be remote\."
    )
    for options in "", "-summary", "-heavy":
        text = " ".join(sh.run("prof", "-ranks", 0, *options.split()).stdout.split())
        for words in "new memory was touched", "one NUMA node", "not a count of remote accesses":
            assert text.count(words) == 1
        assert len(re.findall(warning, text)) == text.count("would be remote") == (way == "serial")


def test_the_variance_is_the_noise_of_a_comparison(sh: Shell, build: Builder) -> None:
    for way in "serial", "more", "small":
        forge(sh, build, way)
        sh.run("mkdir", way)
        sh.run("mv", *sh.files("app.*"), way)
    checks, _ = judge(sh, 0, "0%", "-metric", "all", "serial", "more")
    assert (checks["touched"]["change"], checks["touched"]["noise"]) == (2 * MIB, 4 * MIB)
    assert checks["remote"]["noise"] > checks["remote"]["change"] == MIB
    for options, rows in ("", 2), ("-inclusive", 3):
        listing = sh.run("sscompare", *options.split(), "serial", "more").stdout
        assert listing.count(f"~+{2 * MIB}") == rows
    sh.run("cp", "-r", "serial", "again")
    judge(sh, 0, "0%", "serial", "again", "-vs", "more")
    _, message = judge(sh, 3, "2%", "small", "serial")
    assert message.startswith(f"sscompare: bytes first touched rose from {2 * MIB} to {128 * MIB} ")


def test_samples_at_equal_steps_add_no_error(sh: Shell, build: Builder) -> None:
    program = forger(build, PROGRAMS / "numa/runs.c")
    variances = {"aaaaaabbbbbb": 2, "a.a.a.a.a.a.": 2, "abcabcabcabc": 6, "a..a.a....a.": 4}
    for samples, variance in {**variances, "aaaAAA": 1 + 2**2, "aaaBBB": 1 + 4**2}.items():
        assert int(sh.run(program, samples).stdout) == variance, samples
