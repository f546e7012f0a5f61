"""totaltime, the pcsamp family and the counters, on programs that know their own answer."""

import re
from pathlib import Path
from typing import Any

import pytest
from harness import LINK_SS, MELT, Builder, Mpi, Shell, glibc, need


def by_function(report: Any, key: str = "inclusive") -> dict[str, float]:
    return {row["function"]: row[key] for row in report["samples"]["functions"]}


def counter(name: str, overflow: int) -> dict[str, str]:
    return {"_SPEEDSHOP_HWC_COUNTER_NUMBER": name, "_SPEEDSHOP_HWC_COUNTER_OVERFLOW": str(overflow)}


@pytest.fixture
def waits(build: Builder) -> Path:
    return build("samplers/waits.c", LINK_SS)


@pytest.mark.parametrize("experiment", ["totaltime", "totaltime,io"])
def test_blocked_time_goes_to_the_stack_that_blocked(
    sh: Shell, waits: Path, experiment: str
) -> None:
    lines = sh.run("ssrun", "-exp", experiment, "-interval", "5ms", waits).stdout.splitlines()
    report = sh.report()
    measured = by_function(report)
    assert len(lines) == 7
    for name, seconds in (line.split() for line in lines):
        assert measured[name] == pytest.approx(float(seconds), rel=0.1), name
    assert measured["handler"] > 0.25
    assert by_function(report, "exclusive")["usleep"] == pytest.approx(0.3, rel=0.2)
    assert "idle" not in measured
    assert report["samples"]["incomplete"] == 0


def test_a_wait_that_never_ends_is_split_at_caliper_points(sh: Shell, waits: Path) -> None:
    sh.run("ssrun", "-totaltime", "-interval", "5ms", waits, "hanging", status=-15)
    for label in ("one", "two", "rest"):
        report = sh.report("-phase", label)
        assert by_function(report)["hanging"] == pytest.approx(
            report["processes"][0]["seconds"], abs=0.011
        )


def test_a_sleep_is_split_at_periodic_points(sh: Shell) -> None:
    env = {"_SPEEDSHOP_POLLPOINT_CALIPER_POINT": "0,0.1"}
    sh.run("ssrun", "-totaltime", "-interval", "1ms", "sleep", "0.55", env=env)
    assert sh.report("-calipers", "2:4")["samples"]["total"] == pytest.approx(0.2, rel=0.05)


def test_progress_threads_do_not_drown_the_report(sh: Shell, build: Builder, mpi: Mpi) -> None:
    program = build("../../examples/rod.c", [*LINK_SS, "-lm"], mpi.tool("mpicc"))
    sh.run(*mpi.run(2), "ssrun", "-totaltime", "-interval", "2ms", program)
    report = sh.report("-phase", "solve")
    wall = sum(process["seconds"] for process in report["processes"])
    assert report["samples"]["total"] == pytest.approx(wall, rel=0.1)


@pytest.mark.usefixtures("perf_events")
def test_fast_sampling_is_fast_and_keeps_system_time(sh: Shell, build: Builder) -> None:
    out = sh.run("ssrun", "-fpcsamp", build("samplers/system_time.c")).stdout
    user, system = map(float, out.split())
    report = sh.report()
    seconds = by_function(report, "exclusive")
    assert report["warnings"] == []
    assert report["samples"]["count"] > 850 * user
    assert seconds["in_user_mode"] == pytest.approx(user, rel=0.15)
    # From glibc 2.41, the system call is made by a function that all such calls share.
    in_libc = [row["function"] for row in report["samples"]["functions"] if "libc" in row["dso"]]
    assert seconds[in_libc[0] if glibc() >= 41 else "read"] == pytest.approx(system, rel=0.15)
    assert "main" not in seconds


def test_fast_sampling_falls_back_and_says_so(sh: Shell, build: Builder) -> None:
    command = [str(build("runtime/refuse.c")), "perf_events", "ssrun"]
    result = sh.run(*command, "-fpcsamp", build("samplers/system_time.c"))
    report = sh.report()
    assert report["samples"]["total"] == pytest.approx(
        sum(map(float, result.stdout.split())), rel=0.1
    )
    assert result.stderr == "" and "only at the kernel's tick" in " ".join(report["warnings"])
    refusal = sh.run(*command, "-prof_hwc", "true", status=125).stderr
    assert "the kernel refuses all counters" in refusal and "-pcsamp" in refusal


@pytest.mark.parametrize("name, interval", [("pcsamp", "10.0"), ("fpcsampx", "1.0")])
def test_the_pcsamp_listing(sh: Shell, build: Builder, name: str, interval: str) -> None:
    sh.run("ssrun", f"-{name}", build("samplers/system_time.c"))
    text = sh.run("prof").stdout
    assert f" {interval}: Time per sample (msecs.)" in text
    assert re.search(r"\[index\] +secs +% +cum\.% +samples +function", text)


@pytest.mark.usefixtures("perf_events")
@pytest.mark.parametrize("experiment", ["prof_hwc", "prof_hwctime"])
def test_page_faults(sh: Shell, build: Builder, experiment: str) -> None:
    program = build("samplers/faults.c")
    sh.run("ssrun", "-exp", experiment, program, env=counter("perf::PAGE-FAULTS", 23))
    report = sh.report()
    counts = by_function(report)
    assert report["samples"]["unit"] == "perf::PAGE-FAULTS"
    for name, faults in {"many": 30000, "some": 10000, "few": 5000}.items():
        assert counts[name] == pytest.approx(faults, rel=0.02)
    assert ("main" in counts and counts["main"] > 30000) == (experiment == "prof_hwctime")


@pytest.mark.usefixtures("perf_events")
def test_marching_orders_name_a_counter(sh: Shell, build: Builder) -> None:
    orders = "hwc,perf::TASK-CLOCK,1000003:cu"
    user = sh.run("ssrun", "-mo", orders, build("samplers/system_time.c")).stdout.split()[0]
    assert by_function(sh.report())["in_user_mode"] == pytest.approx(float(user) * 1e9, rel=0.15)
    assert f"{orders}: Marching orders" in sh.run("prof").stdout


@pytest.mark.usefixtures("perf_events")
def test_each_counter_runs_or_is_refused_with_the_reason(sh: Shell, build: Builder) -> None:
    listed = dict(re.findall(r"^(\w+_hwc\w*) +(\w+)", sh.run("ssrun", "-list").stdout, re.M))
    assert len(listed) == 29
    for name, state in listed.items():
        if name.startswith("prof_"):
            continue
        result = sh.run("ssrun", f"-{name}", "echo", "ran", status=None)
        if state == "available":
            assert (result.returncode, result.stdout, result.stderr) == (0, "ran\n", "")
        else:
            assert (result.returncode, result.stdout) == (125, "")
            assert re.search(r"cannot sample PAPI_\w+: .+ perf::PAGE-FAULTS", result.stderr)
    if listed["cy_hwctime"] == "available":
        sh.run("ssrun", "-o", "cycles", "-cy_hwctime", build("runtime/split.c"))
        cycles = by_function(sh.report("cycles"))
        assert cycles["hot"] > cycles["warm"] > 0
    unknown = sh.run("ssrun", "-prof_hwc", "true", env=counter("PAPI_TYPO", 9), status=125)
    assert "cannot sample PAPI_TYPO: PAPI knows no such event" in unknown.stderr


@pytest.mark.usefixtures("perf_events")
def test_the_top_functions_agree_with_perf(sh: Shell) -> None:
    command = [need("lmp"), "-in", str(MELT), "-log", "none", "-screen", "none"]
    sh.run("ssrun", "-o", "ours", "-fpcsamp", *command)
    record = [need("perf"), "record", "-N", "-o", "perf.data", "-e", "task-clock:u", "-F", "1000"]
    sh.run(*record, "--", *command)
    text = sh.run("perf", "report", "-i", "perf.data", "--stdio", "--sort", "symbol").stdout
    theirs = re.findall(r"([\d.]+)% +\[\.\] (\S+)", text)[:2]
    ours = sh.report("ours")["samples"]["functions"][:2]
    for (_, name), row in zip(theirs, ours, strict=True):
        assert row["function"].startswith(name)
    ratio = float(theirs[0][0]) / float(theirs[1][0])
    assert ours[0]["exclusive"] / ours[1]["exclusive"] == pytest.approx(ratio, rel=0.5)
