"""prof -series, held to the times that the program printed."""

import csv
import json
import re
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

import pytest
from harness import LINK_SS, OPENMPI, ROOT, Builder, Mpi, Shell, Word

ACTS = "series/acts.c"
NO_POINTS = {"WITHOUT_POINTS": "1"}
FIGURES = ["cpu", "mpi", "io", "rss_bytes", "mpi_calls"]


@dataclass
class Act:
    name: str
    start: float
    end: float
    cpu: float


def acts_in(output: str, first: float) -> list[Act]:
    """`first` is when the first act began on the run's time axis."""
    rows = [line.split() for line in output.splitlines()]
    shift = first - float(rows[0][1])
    return [Act(name, float(a) + shift, float(b) + shift, float(cpu)) for name, a, b, cpu in rows]


def during(series: Any, figure: str, act: Act) -> list[Any]:
    """The bins that lie well inside the act."""
    width = series["bin_seconds"]
    margin = 2 * width + 0.02
    pairs = zip(series["seconds"], series[figure], strict=True)
    values = [value for at, value in pairs if act.start + margin <= at <= act.end - margin - width]
    assert values
    return values


def mean(values: list[float]) -> float:
    return sum(values) / len(values)


def first_point(sh: Shell, *words: Word) -> float:
    phases = sh.report("-phases", *words)["phases"]
    return float(min(row["start_seconds"] for row in phases if row["label"]))


def perform(sh: Shell, command: list[Word], *words: Word) -> tuple[Any, list[Act]]:
    """Only the first act has a caliper point, so the bins must come from the series."""
    output = sh.run(*command, env=NO_POINTS).stdout
    return sh.report("-series", *words)["series"], acts_in(output, first_point(sh, *words))


@pytest.fixture
def program(build: Builder) -> Path:
    return build(ACTS, LINK_SS)


def mpi_program(build: Builder, mpi: Mpi) -> Path:
    return build(ACTS, [*LINK_SS, "-DWITH_MPI"], mpi.tool("mpicc"))


def test_work_sleep_io_and_memory_are_where_they_happened(sh: Shell, program: Path) -> None:
    script = "work=.3 sleep=.5 read=.5 hold=100 work=.05 sleep=.5 release work=.1 sleep=.5".split()
    series, acts = perform(sh, ["ssrun", "-io", program, *script])
    work, sleep, read, _, _, holding, _, _, released = acts
    width = series["bin_seconds"]
    assert 100 <= len(series["seconds"]) <= 200
    assert series["seconds"] == pytest.approx([i * width for i in range(len(series["cpu"]))])
    assert set(series["mpi"]) == set(series["mpi_calls"]) == {None}

    pairs = zip(series["seconds"], series["cpu"])
    used = sum(cpu * width for at, cpu in pairs if at < (sleep.start + sleep.end) / 2)
    assert used == pytest.approx(work.cpu, abs=0.04)
    for idle in (sleep, read, holding, released):
        assert max(during(series, "cpu", idle)) < 0.1
    assert min(during(series, "io", read)) > 0.95
    assert max(during(series, "io", sleep) + during(series, "io", holding)) < 0.01
    base = mean(during(series, "rss_bytes", sleep))
    assert 1e6 < base < 20e6
    assert mean(during(series, "rss_bytes", holding)) - base == pytest.approx(100e6, abs=5e6)
    assert mean(during(series, "rss_bytes", released)) == pytest.approx(base, abs=5e6)


def test_each_way_of_waiting_in_mpi(sh: Shell, build: Builder, mpi: Mpi) -> None:
    script = "sleep=0 wait=.4 sleep=.4 chat=.3 sleep=.4 poll=.4 aside=.5 sleep=.4".split()
    command: list[Word] = [*mpi.run(2), "ssrun", "-mpi", mpi_program(build, mpi), *script]
    series, acts = perform(sh, command, "-ranks", 0)
    for act in acts[1:]:
        share = mean(during(series, "mpi", act))
        assert share < 0.01 if act.name == "sleep" else share > (0.3 if act.name == "poll" else 0.8)
    assert max(during(series, "mpi_calls", acts[5])) < 10
    assert mean(during(series, "mpi_calls", acts[3])) > 30
    report = sh.report("-series", "-ranks", 0)
    total = sum(report["series"]["mpi"]) * series["bin_seconds"]
    assert total == pytest.approx(sum(row["seconds"] for row in report["mpi"]), abs=0.1)
    assert 0.4 < mean(during(sh.report("-series")["series"], "mpi", acts[1])) < 0.6


def wait_for(sh: Shell, figure: str, *words: Word) -> Any:
    """Returns the series once its last 0.3 s are all in one kind of call."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        time.sleep(0.2)
        result = sh.run("prof", "-json", "-series", *words, status=None)
        series = json.loads(result.stdout)["series"] if result.returncode == 0 else {}
        if series.get("seconds") and series["seconds"][-1] > 1:
            last = series[figure][-round(0.3 / series["bin_seconds"]) :]
            if all(share > 0.95 for share in last):
                return series
    pytest.fail(f"the call under way never showed in {figure}")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_process_that_hangs_in_io(sh: Shell, program: Path, ending: int) -> None:
    process = sh.start("ssrun", "-io", program, "work=.2", "read=600", env=NO_POINTS)
    assert process.stdout
    process.stdout.readline()
    running = wait_for(sh, "io")
    assert running["io"][1] < 0.05 and running["cpu"][-1] < 0.05
    process.send_signal(ending)
    process.wait()
    series = sh.report("-series")["series"]
    assert sum(series["cpu"]) * series["bin_seconds"] == pytest.approx(0.2, abs=0.06)
    if ending == signal.SIGTERM:
        assert series["seconds"][-1] > 0.9 and series["io"][-2] > 0.95


def test_a_job_that_hangs_in_mpi(sh: Shell, build: Builder) -> None:
    words: list[Word] = ["ssrun", "-mpi", mpi_program(build, OPENMPI), "sleep=.4", "wait=600"]
    job = sh.start(*OPENMPI.run(2), *words, env=NO_POINTS)
    assert job.stdout
    output = job.stdout.readline()
    series = wait_for(sh, "mpi", "-ranks", 0)
    (sleep,) = acts_in(output, first_point(sh, "-ranks", 0))
    assert max(during(series, "mpi", sleep)) < 0.05


def test_the_file_does_not_grow(sh: Shell, program: Path) -> None:
    sizes = []
    for name, script in (("short", ["work=.02", "read=.01"]), ("long", ["work=.6", "read=1.5"])):
        sh.run("ssrun", "-o", name, "-io", program, *script)
        sizes += [file.stat().st_size for file in (sh.folder / name).iterdir()]
    assert abs(sizes[1] - sizes[0]) < 1000


def known(series: Any, figure: str) -> list[float]:
    return [value for value in series[figure] if value is not None]


def test_a_selection_holds_only_its_own_time(sh: Shell, program: Path) -> None:
    script = "sleep=.3 alternate=.6 read=.3 suspend sleep=.4 restart read=.3".split()
    output = sh.run("ssrun", "-io", program, *script).stdout
    acts = acts_in(output, first_point(sh))
    busy, idle = (sh.report("-series", "-phase", name)["series"] for name in ("busy", "idle"))
    assert mean(known(idle, "cpu")) < mean(known(busy, "cpu")) / 4
    assert busy["seconds"][0] == pytest.approx(acts[1].start, abs=0.05)
    assert busy["seconds"][-1] == pytest.approx(acts[1].end, abs=0.1)

    reads = sh.report("-series", "-phase", "read")["series"]
    assert mean(known(reads, "io")) > 0.8 and set(during(reads, "io", acts[4])) == {None}
    assert set(during(sh.report("-series")["series"], "cpu", acts[4])) == {None}
    sleep = sh.report("-series", "-calipers", "sleep:alternate")["series"]
    (point,) = [row for row in sh.report("-phases")["phases"] if row["label"] == "alternate"]
    assert sleep["seconds"][-1] <= point["start_seconds"] and mean(sleep["io"]) < 0.1
    assert "A blank is time that" in sh.run("prof", "-series").stdout


def test_processes_line_up_on_the_time_axis(sh: Shell, program: Path) -> None:
    output = "".join(
        sh.run("ssrun", "-io", program, act, env={"_SPEEDSHOP_RUN_ID": "both"}).stdout
        for act in ("sleep=.5", "read=.5")
    )
    sleep, read = acts_in(output, first_point(sh))
    series = sh.report("-series")["series"]
    assert max(during(series, "io", sleep)) < 0.01 and min(during(series, "io", read)) > 0.95


def sparklines(sh: Shell, locale: str) -> dict[str, str]:
    text = sh.run("prof", "-series", env={"LC_ALL": locale}).stdout
    section = text.split("\nOver time")[1].split("Each mark")[0].splitlines()
    assert max(map(len, section)) <= 100
    at = section[-2].index("|")
    return {line[2:10].strip(): line[at:] for line in section[3:-1]}


def test_every_output_has_the_same_series(sh: Shell, build: Builder) -> None:
    words: list[Word] = ["-o", "run", "-mpi", "-io", mpi_program(build, OPENMPI)]
    sh.run(*OPENMPI.run(3), "ssrun", *words, "sleep=.2", "read=.4", "sleep=.2")
    series = sh.report("-series", "run")["series"]
    assert "series" not in sh.report("run")
    rows = list(csv.DictReader(sh.run("prof", "-csv", "-series", "run").stdout.splitlines()))
    assert list(rows[0]) == ["seconds", *FIGURES]
    for name in rows[0]:
        assert [float(row[name]) for row in rows] == pytest.approx(series[name])
    parallel = sh.run(*OPENMPI.run(2), "prof", "-parallel", "-json", "-series", "run").stdout
    assert json.loads(parallel)["series"] == series
    sh.run("ssaggregate", "-o", "all.aggregate", "run")
    assert sh.report("-series", "all.aggregate")["series"] == series

    plain, blocks = sparklines(sh, "C"), sparklines(sh, "C.UTF-8")
    assert re.search(r"_.*###.*_", plain["in I/O"]) and plain["seconds"].startswith("|0")
    assert blocks["in I/O"] == plain["in I/O"].translate(str.maketrans(".:-=+*%#", "▁▂▃▄▅▆▇█"))
    dump = sh.run("ssdump", "-D", "all.aggregate").stdout
    assert all(word in dump for word in ("process_series", "mpi_series", "io_series", "rss_bytes="))


def test_files_of_the_first_release_say_what_to_do(sh: Shell) -> None:
    sh.run("tar", "xf", ROOT / "tests/files/0.1.0/files.tar.gz")
    report = sh.report("-series", "ranks")
    assert report["series"]["seconds"] == [] and report["series"]["bin_seconds"] is None
    assert any("no series" in text and "measure again" in text for text in report["warnings"])
    assert "Over time" not in sh.run("prof", "-series", "ranks").stdout


def finding(sh: Shell, kind: str) -> Optional[Any]:
    return next((each for each in sh.report()["findings"] if each["kind"] == kind), None)


def test_a_leak_is_found(sh: Shell, program: Path) -> None:
    (leak,) = acts_in(sh.run("ssrun", program, "leak=40").stdout, 0)
    growth = finding(sh, "memory_growth")
    assert growth and not finding(sh, "slowdown")
    rate = float(re.findall(r"by ([\d.]+) MB per second", growth["text"])[0])
    assert rate == pytest.approx(80 / (leak.end - leak.start), rel=0.2)


def test_a_slowdown_is_found(sh: Shell, program: Path) -> None:
    sh.run("ssrun", program, "slow=4")
    slowdown = finding(sh, "slowdown")
    if not slowdown and sh.report()["processes"][0]["core_wait_seconds"] > 0.1:
        pytest.skip("the machine is too busy to keep the program's pace")
    assert slowdown and slowdown["gain"] == pytest.approx(0.6, abs=0.1)
    assert not finding(sh, "memory_growth")


@pytest.mark.parametrize("typed", ["100ms", "0.1", "0,1 S", " 100 milliseconds"])
def test_periodic_points_have_an_option_and_start_times(
    sh: Shell, program: Path, typed: str
) -> None:
    sh.run("ssrun", "-caliper-every", typed, program, "sleep=.35")
    starts = [row["start_seconds"] for row in sh.report("-phases")["phases"] if not row["label"]]
    assert starts[:4] == pytest.approx([0, 0.1, 0.2, 0.3], abs=0.003)
    assert re.search(r" 0\.[12]\d\d  \(from point \d, poll\)", sh.run("prof", "-phases").stdout)
    rows = csv.DictReader(sh.run("prof", "-csv", "-phases").stdout.splitlines())
    assert [float(row["start_seconds"]) for row in rows if not row["label"]] == starts


@pytest.mark.parametrize("typed", ["often", "10us", "0", ""])
def test_a_bad_period_is_refused(sh: Shell, typed: str) -> None:
    message = sh.run("ssrun", "-caliper-every", typed, "true", status=125).stderr
    assert "-caliper-every" in message and "10s" in message
