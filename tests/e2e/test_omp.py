"""The omp experiment gives the figures that programs planted, under both kinds of runtime."""

import re
import signal
from pathlib import Path
from typing import Any

import pytest
from browser import Browser
from harness import LINK_SS, OPENMPI, Builder, Mpi, Shell, line_of, need
from html_figures import table
from html_layout import check_every_view
from pytest import approx

WAYS, HYBRID = "omp/ways.c", "omp/hybrid.c"
RUNTIMES = {"gcc": "libgomp", "gfortran": "libgomp", "clang": "libomp"}
PASSIVE = {"OMP_WAIT_POLICY": "passive"}
OFTEN = ("-interval", "10ms")
both = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def at(rows: list[Any], source: str, mark: str) -> Any:
    (row,) = [row for row in rows if row["line"] == line_of(source, f"@{mark}")]
    return row


def ways(build: Builder, compiler: str) -> Path:
    return build(WAYS, ["-fopenmp", "-fno-builtin", *LINK_SS], need(compiler))


def measure(sh: Shell, build: Builder, compiler: str, way: str, *options: str) -> Any:
    result = sh.run("ssrun", "-omp", *options, ways(build, compiler), way, env=PASSIVE)
    assert result.stderr == ""
    return sh.report()


def findings(report: Any) -> dict[str, Any]:
    """A loaded machine may add a finding that cores were lacking."""
    found = {row["kind"]: row for row in report["summary"]["findings"]}
    return {kind: row for kind, row in found.items() if kind not in ("oversubscribed", "too_short")}


def check_planted(source: str, printed: str, omp: Any) -> None:
    """Each figure is within five points of the run's time of what the program measured."""
    own = {name: [*map(float, rest)] for name, *rest in map(str.split, printed.splitlines())}
    total = sum(figures[0] for figures in own.values())
    close = 0.05 * total
    assert omp["threads"] == 2 and len(omp["regions"]) == len(own) - 1
    for name, (seconds, *work, lock) in own.items():
        if name == "serial":
            continue
        region = at(omp["regions"], source, name)
        assert (region["calls"], region["threads"]) == (4, 2)
        assert region["seconds"] == approx(seconds, abs=close)
        assert region["work"]["by_thread"] == approx(work, abs=close)
        assert region["lock_seconds"] == approx(lock, abs=close)
        assert region["wait_seconds"] == approx(2 * seconds - sum(work) - lock, abs=close)
    assert at(omp["regions"], source, "lopsided")["function"].endswith("lopsided")
    assert omp["serial_seconds"] == approx(own["serial"][0], abs=0.05 * total + 0.1)
    useful = sum(figures[1] + figures[2] for figures in own.values())
    useful += omp["serial_seconds"] - own["serial"][0]
    elapsed = total + omp["serial_seconds"] - own["serial"][0]
    assert omp["efficiency"]["parallel"] == approx(useful / (2 * elapsed), abs=0.05)
    assert omp["serial_functions"][0]["function"].endswith("work")

    waiter = at(omp["locks"], source, "waiter")
    assert (waiter["kind"], waiter["count"]) == ("lock", 4)
    assert waiter["holder"]["line"] == line_of(source, "@holder")
    assert waiter["wait_seconds"] == approx(own["lock"][3], abs=close)
    section = at(omp["locks"], source, "section")
    assert (section["kind"], section["count"]) == ("critical", 8)
    if "ordered" in own:
        assert [row["count"] for row in omp["locks"] if row["kind"] == "ordered"] == [8]
        assert at(omp["barriers"], source, "barrier")["count"] == 8


@pytest.mark.parametrize("policy", ["active", "passive"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", RUNTIMES)
def test_planted(sh: Shell, build: Builder, compiler: str, level: str, policy: str) -> None:
    source = "omp/planted.f90" if compiler == "gfortran" else "omp/planted.c"
    program = build(source, ["-fopenmp", level], need(compiler))
    result = sh.run("ssrun", "-omp", *OFTEN, program, env={"OMP_WAIT_POLICY": policy})
    omp = sh.report()["omp"]
    assert omp["runtime"] == RUNTIMES[compiler] and result.stderr == ""
    check_planted(source, result.stdout, omp)
    assert len(sh.files("planted.omp.m*")) == 1


def test_code_of_gcc_on_the_runtime_of_llvm(sh: Shell, build: Builder) -> None:
    program = build("omp/planted.c", ["-fopenmp", "-l:libomp.so.5", "-Wl,--as-needed"])
    result = sh.run("ssrun", "-omp", *OFTEN, program)
    omp = sh.report()["omp"]
    assert omp["runtime"] == "libomp"
    check_planted("omp/planted.c", result.stdout, omp)


@both
def test_nested_regions(sh: Shell, build: Builder, compiler: str) -> None:
    omp = measure(sh, build, compiler, "nested")["omp"]
    outer, inner = at(omp["regions"], WAYS, "outer"), at(omp["regions"], WAYS, "nested")
    assert (outer["calls"], outer["threads"], outer["nested"]) == (2, 2, False)
    assert (inner["calls"], inner["threads"], inner["nested"]) == (4, 3, True)
    assert omp["threads"] == 6
    assert 0.4 <= inner["work"]["by_thread"][2] <= inner["seconds"] <= 2 * outer["seconds"]
    assert inner["wait_seconds"] + inner["work_seconds"] == approx(3 * inner["seconds"])
    assert inner["wait_seconds"] > 0.7 and outer["work_seconds"] >= inner["seconds"]


@both
def test_teams_of_changing_size(sh: Shell, build: Builder, compiler: str) -> None:
    report = measure(sh, build, compiler, "sizes")
    (region,) = report["omp"]["regions"]
    assert (region["calls"], region["threads"]) == (4, 4)
    assert region["work"]["by_thread"] == approx([0.42, 0.32, 0.22, 0.12], abs=0.06)
    assert region["wait_seconds"] < 0.25
    assert "runs on only 2." in findings(report)["serial_code"]["text"]


@both
def test_deep_recursion_counts_every_region(sh: Shell, build: Builder, compiler: str) -> None:
    (region,) = measure(sh, build, compiler, "recursive")["omp"]["regions"]
    assert region["calls"] == 40


@both
def test_a_cancelled_task_is_no_work(sh: Shell, build: Builder, compiler: str) -> None:
    words = ["ssrun", "-omp", str(ways(build, compiler)), "cancelled"]
    sh.run(*words, env={"OMP_CANCELLATION": "true"})
    (region,) = sh.report()["omp"]["regions"]
    assert region["work"]["by_thread"][1] < 0.05 and region["wait_seconds"] > 0.2


@both
def test_a_forked_child_has_its_own_regions(sh: Shell, build: Builder, compiler: str) -> None:
    measure(sh, build, compiler, "forks")
    for pattern, calls in (("*.omp.m*", 3), ("*.omp.f*", 5)):
        (region,) = sh.report(*sh.files(pattern))["omp"]["regions"]
        assert (region["calls"], region["threads"]) == (calls, 2)


@both
def test_a_region_is_divided_among_phases(sh: Shell, build: Builder, compiler: str) -> None:
    measure(sh, build, compiler, "phases")
    for phase, least in (("short", 0.1), ("long", 0.3)):
        report = sh.report("-phase", phase)
        (region,) = report["omp"]["regions"]
        assert least <= region["seconds"] == approx(report["summary"]["seconds"], abs=0.001)
        assert region["wait_seconds"] == approx(region["seconds"], abs=0.03)
        assert report["omp"]["serial_seconds"] == approx(0, abs=0.001)


@both
def test_a_kill_keeps_the_open_region(sh: Shell, build: Builder, compiler: str) -> None:
    words = ["ssrun", "-omp", ways(build, compiler), "killed"]
    sh.run(*map(str, words), env=PASSIVE, status=-signal.SIGKILL)
    omp = sh.report()["omp"]
    region = at(omp["regions"], WAYS, "killed")
    assert at(omp["regions"], WAYS, "few")["calls"] == region["calls"] == 1
    assert region["seconds"] > 0.15
    assert region["work"]["by_thread"] == approx([region["seconds"], 0], abs=0.06)
    assert at(omp["barriers"], WAYS, "never")["wait_seconds"] > 0.1


@both
def test_stacks_continue_into_the_opener(sh: Shell, build: Builder, compiler: str) -> None:
    words = [
        "ssrun",
        "-exp",
        "omp,heap,io,totaltime",
        "-interval",
        "4ms",
        str(ways(build, compiler)),
    ]
    sh.run(*words, "stacks", env=PASSIVE)
    report = sh.report()
    region = f"opener [omp:{line_of(WAYS, '@opener')}]"
    chain = ["on_worker", region, "opener", "stacks", "main"]
    for experiment in ("heap", "io"):
        (site,) = [row for row in report[experiment]["sites"] if row["function"] == "on_worker"]
        assert [frame["function"] for frame in site["stack"]][:5] == chain

    folded = sh.run("prof", "-folded", "-metric", "samples").stdout
    assert f"main;stacks;opener;{region};on_worker;spin " in folded
    assert "main;stacks;opener;[OpenMP wait] " in folded
    assert "main;[OpenMP idle] " in folded
    assert not re.search(r"libg?omp|__kmp|GOMP_", folded)
    assert [row["function"] for row in report["omp"]["serial_functions"]][0] == "spin"


@both
@pytest.mark.parametrize(
    "way, kind, mark, gain",
    [
        ("uneven", "omp_imbalance", "uneven", 0.6),
        ("contended", "lock_contention", "contended", 0.75),
    ],
)
def test_findings(
    sh: Shell, build: Builder, compiler: str, way: str, kind: str, mark: str, gain: float
) -> None:
    first, finding = next(iter(findings(measure(sh, build, compiler, way)).items()))
    assert (first, finding["line"]) == (kind, line_of(WAYS, f"@{mark}"))
    assert finding["gain"] == approx(gain, abs=0.15)


def test_serial_code_is_named(sh: Shell, build: Builder) -> None:
    report = measure(sh, build, "gcc", "serial", *OFTEN)
    finding = findings(report)["serial_code"]
    assert "is in spin (ways.c" in finding["text"] and "from prepare" in finding["text"]
    share = report["omp"]["serial_seconds"] / report["summary"]["seconds"]
    assert finding["gain"] == approx(0.75 * share, abs=0.05)
    assert sum(row["share"] for row in report["summary"]["account"]) == approx(1)


def test_a_worker_that_sleeps_keeps_its_samples(sh: Shell, build: Builder) -> None:
    report = measure(sh, build, "gcc", "uneven", "-totaltime", "-interval", "4ms")
    region = f"uneven [omp:{line_of(WAYS, '@uneven')}]"
    (row,) = [row for row in report["samples"]["functions"] if row["function"] == region]
    assert row["inclusive"] == approx(report["omp"]["regions"][0]["work_seconds"], rel=0.2)


@both
def test_threads_bound_to_one_core(sh: Shell, build: Builder, compiler: str) -> None:
    bound = {"OMP_PROC_BIND": "master", "OMP_PLACES": "threads", **PASSIVE}
    sh.run("ssrun", "-omp", *OFTEN, ways(build, compiler), "busy", env=bound)
    (finding,) = sh.report()["summary"]["findings"]
    assert finding["kind"] == "oversubscribed"
    assert "2 OpenMP threads of ways are bound to the same core" in finding["text"]


def test_an_incidental_team_is_left_out_of_the_account(sh: Shell, build: Builder) -> None:
    summary = measure(sh, build, "gcc", "incidental")["summary"]
    assert not [row for row in summary["account"] if row["kind"].startswith("omp_")]
    assert any("under 1% of the time" in note for note in summary["notes"])


def test_hybrid_efficiency(sh: Shell, build: Builder, mpi: Mpi) -> None:
    program = build(HYBRID, ["-fopenmp"], mpi.tool("mpicc"))
    sh.run(*mpi.run(2), "ssrun", "-overview", program, env=PASSIVE)
    report = sh.report()
    efficiency = report["omp"]["efficiency"]
    assert efficiency["serial"] == approx(0.875, abs=0.05)
    assert efficiency["load_balance"] == approx(5 / 7, abs=0.05)
    assert efficiency["parallel"] == approx(0.625, abs=0.05)
    of_mpi = report["mpi_summary"]["efficiency"]["parallel"]
    assert efficiency["hybrid"] == approx(efficiency["parallel"] * of_mpi, abs=0.02)
    assert findings(report)["omp_imbalance"]["line"] == line_of(HYBRID, "@lopsided")
    assert at(report["omp"]["regions"], HYBRID, "lopsided")["calls"] == 10
    assert at(sh.report("-ranks", 1)["omp"]["regions"], HYBRID, "lopsided")["calls"] == 5

    text = sh.run("prof").stdout
    assert "Hybrid parallel efficiency is " in text
    assert sh.run(*OPENMPI.run(2), "prof", "-parallel").stdout == text
    sh.run("ssaggregate", "-o", "whole", *sh.files("hybrid.*"))
    assert sh.report("whole")["omp"] == report["omp"]


def test_mpi_inside_a_region(sh: Shell, build: Builder) -> None:
    program = build(HYBRID, ["-fopenmp"], OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", "-omp", program, "funneled", env=PASSIVE)
    report = sh.report("-ranks", 0)
    (region,) = report["omp"]["regions"]
    assert region["mpi_seconds"] == approx(region["seconds"], abs=0.05)
    assert region["work_seconds"] < 0.05
    assert "in MPI" in findings(report)["omp_imbalance"]["text"]


def test_a_rank_without_regions_counts_as_one_thread(sh: Shell, build: Builder) -> None:
    program = build(HYBRID, ["-fopenmp"], OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", "-omp", program, "one", "sided", env=PASSIVE)
    efficiency = sh.report()["omp"]["efficiency"]
    assert efficiency["hybrid"] == approx(efficiency["parallel"] * 2 / 3, abs=0.05)


def test_the_other_outputs(sh: Shell, build: Builder, browser: Browser) -> None:
    program = build("omp/planted.c", ["-fopenmp"])
    sh.run("ssrun", "-o", "a", "-omp", program)
    sh.run("ssrun", "-o", "b", "-omp", program)
    line = line_of("omp/planted.c", "@lopsided")
    assert f",{line},4,2," in sh.run("prof", "-csv", "-table", "omp.regions", "a").stdout
    assert ",holder_line\n" in sh.run("prof", "-csv", "-table", "omp.locks", "a").stdout
    assert "lopsided" in sh.run("sscompare", "-metric", "omp_wait", "a", "b").stdout
    assert "lopsided " in sh.run("prof", "-folded", "-metric", "omp_time", "a").stdout
    sh.run("prof", "-html", "report.html", "a")
    browser.open(sh.folder / "report.html")
    browser.click("#tab-omp")
    regions = {row["Region"]: row for row in table(browser, "omp-regions")}
    assert regions[f"lopsided (planted.c:{line})"]["Calls"] == "4"
    holder = f"planted.c:{line_of('omp/planted.c', '@holder')})"
    assert any(row["Held from"].endswith(holder) for row in table(browser, "omp-locks"))
    check_every_view(browser)


def test_a_program_without_openmp(sh: Shell) -> None:
    assert sh.run("ssrun", "-o", "all", "-overview", "true").stderr == ""
    assert "omp" not in sh.report("all") and "OpenMP" not in sh.run("prof", "all").stdout
    sh.run("ssrun", "-o", "alone", "-omp", "true")
    assert "No OpenMP region was seen." in sh.run("prof", "alone").stdout


def check_one_message(sh: Shell, stderr: str, cause: str) -> None:
    (message,) = stderr.splitlines()
    assert "regions are not measured" in message and cause in message
    report = sh.report()
    assert report["omp"]["regions"] == [] and any(cause in text for text in report["warnings"])


def test_a_static_libgomp(sh: Shell, build: Builder) -> None:
    program = build(WAYS, ["-fopenmp", "-l:libgomp.a", "-Wl,--as-needed", "-s", *LINK_SS])
    check_one_message(sh, sh.run("ssrun", "-omp", program, "recursive").stderr, "statically")


def test_tools_turned_off(sh: Shell, build: Builder) -> None:
    words = ["ssrun", "-omp", str(ways(build, "clang")), "recursive"]
    check_one_message(sh, sh.run(*words, env={"OMP_TOOL": "disabled"}).stderr, "OMP_TOOL")


@pytest.mark.parametrize("how", ["LD_PRELOAD", "OMP_TOOL_LIBRARIES", "linked"])
def test_a_tool_of_the_users_keeps_working(sh: Shell, build: Builder, how: str) -> None:
    tool = build("omp/tool.c", ["-shared", "-fPIC"], need("clang"), "tool.so")
    source = str(Path(__file__).parents[1] / "programs/omp/tool.c")
    own = [source] if how == "linked" else []
    program = build(WAYS, ["-fopenmp", *own, *LINK_SS], need("clang"))
    result = sh.run("ssrun", "-omp", program, "recursive", env={how: str(tool)})
    assert result.stdout == "the user's tool runs\n"
    check_one_message(sh, result.stderr, "tool")


@pytest.mark.parametrize("at_start", [0, 1])
@pytest.mark.parametrize("scope", ["local", "global"])
@pytest.mark.parametrize("binding", ["now", "lazy"])
def test_two_copies_of_libgomp(
    sh: Shell, build: Builder, binding: str, scope: str, at_start: int
) -> None:
    """The copy gets another name of the same length, and so does its plug-in's reference to it."""
    plugin = build("omp/copies.c", [f"-DPLUGIN={at_start}", "-fopenmp", "-shared", "-fPIC"])
    system = Path(sh.run("gcc", "-print-file-name=libgomp.so.1").stdout.strip())
    for source, name in ((system, "libgomp-1.so"), (plugin, "own.so")):
        renamed = source.read_bytes().replace(b"libgomp.so.1\0", b"libgomp-1.so\0")
        (sh.folder / name).write_bytes(renamed)
    words = [binding, "./own.so", str(plugin), *(["global"] if scope == "global" else [])]
    env = {"LD_LIBRARY_PATH": str(sh.folder), **PASSIVE}
    program = build("omp/copies.c", ["-ldl", "-rdynamic"], name="host")
    assert sh.run(program, *words, env=env).stdout == "3 3\n" * 4
    assert sh.run("ssrun", "-o", "out", "-omp", program, *words, env=env).stdout == "3 3\n" * 4
    regions = sh.report("out")["omp"]["regions"]
    assert sum(row["calls"] for row in regions) == 4 + 2 * at_start
    assert {row["threads"] for row in regions} == {3}


@pytest.mark.parametrize("binding", ["now", "lazy"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_plugin_with_another_runtime_than_the_program(
    sh: Shell, build: Builder, compiler: str, binding: str
) -> None:
    """It asks for versions of the functions that the program's libgomp does not have."""
    flags = ["-DPLUGIN=1", "-fopenmp", "-shared", "-fPIC"]
    plugin = build("omp/copies.c", [*flags, "-l:libomp.so.5", "-Wl,--as-needed"], need(compiler))
    program = build("omp/copies.c", ["-ldl", "-rdynamic", "-Wl,--no-as-needed", "-lgomp"])
    words = [program, binding, plugin, build("omp/copies.c", flags)]
    assert sh.run(*map(str, words), env=PASSIVE).stdout == "3 3\n" * 4
    assert sh.run("ssrun", "-omp", *map(str, words), env=PASSIVE).stdout == "3 3\n" * 4
    assert sum(row["calls"] for row in sh.report()["omp"]["regions"]) == 6


@pytest.mark.parametrize("binding", ["now", "lazy"])
def test_code_of_both_compilers_in_one_program(sh: Shell, build: Builder, binding: str) -> None:
    """The loader gives gcc's calls to libgomp, and only clang's own to libomp."""
    of_gcc = build("omp/copies.c", ["-DPLUGIN=0", "-fopenmp", "-c"], name="part.o")
    flags = ["-fopenmp", str(of_gcc), "-Wl,--no-as-needed", "-l:libgomp.so.1", f"-Wl,-z,{binding}"]
    program = build("omp/two_compilers.c", flags, need("clang"))
    assert sh.run(program, env=PASSIVE).stdout == "2 3\n" * 2
    assert sh.run("ssrun", "-omp", program, env=PASSIVE).stdout == "2 3\n" * 2
    assert [row["calls"] for row in sh.report()["omp"]["regions"]] == [2, 2]
