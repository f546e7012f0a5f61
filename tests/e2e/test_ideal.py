"""ssrun -ideal gives the counts that the programs of tests/programs/ideal know."""

import csv
import os
import re
import shutil
import signal
from typing import Any, Mapping, Optional

import pytest
from browser import Browser
from harness import LINK_SS, OPENMPI, PREFIX, PROGRAMS, Builder, Mpi, Shell, Word, line_of, need
from html_figures import table
from html_layout import check_every_view

NO_TAIL_CALLS = ["-fno-optimize-sibling-calls"]
USR1, USR2 = signal.SIGUSR1.value, signal.SIGUSR2.value


@pytest.fixture(autouse=True)
def valgrind() -> None:
    need("valgrind")


def spin(*rounds: int) -> int:
    """The instructions of these calls of spin()."""
    return sum(2 * count + 2 for count in rounds)


def functions(report: Any) -> dict[str, Any]:
    return {row["function"]: row for row in report["ideal"]["functions"]}


def calls(report: Any) -> dict[tuple[str, str], tuple[int, int]]:
    """The calls and the instructions between each caller and callee."""
    return {
        (row["function"], callee["function"]): (callee["calls"], callee["inclusive"])
        for row in report["butterfly"]
        for callee in row["callees"]
    }


def spun(sh: Shell, *selection: Word) -> int:
    return int(functions(sh.report(*selection)).get("spin", {"exclusive": 0})["exclusive"])


@pytest.fixture(scope="module")
def counted(tmp_path_factory: pytest.TempPathFactory, build: Builder) -> Shell:
    """A folder with one run of calls.c."""
    need("valgrind")
    sh = Shell(tmp_path_factory.mktemp("counted"))
    result = sh.run("ssrun", "-ideal", build("ideal/calls.c", NO_TAIL_CALLS), status=3)
    assert (result.stdout, result.stderr) == ("ok\n" * 4, "")
    return sh


def act(
    sh: Shell, build: Builder, steps: str, env: Optional[Mapping[str, str]] = None, status: int = 0
) -> str:
    program = build("ideal/steps.c", [*NO_TAIL_CALLS, *LINK_SS])
    result = sh.run("ssrun", "-ideal", program, *steps.split(), env=env, status=status)
    assert all(name.startswith("steps.ideal.") for name in sh.files())
    return result.stderr


def test_functions_lines_and_calls(counted: Shell) -> None:
    (name,) = counted.files()
    assert re.fullmatch(r"calls\.ideal\.m\d+", name)
    report = counted.report("-butterfly", "-heavy")
    rows = functions(report)
    assert report["warnings"] == []
    assert rows["spin"]["exclusive"] == spin(*[10] * 1000, *[100000] * 3, *[100] * 4, *[1000] * 5)
    known = {"main": 1, "light": 1000, "heavy": 3, "fib": 1973, "ping": 4, "pong": 5, "puts": 4}
    assert {name: rows[name]["calls"] for name in known} == known
    assert calls(report)["light", "spin"] == (1000, 1000 * spin(10))
    assert calls(report)["heavy", "spin"] == (3, 3 * spin(100000))
    assert calls(report)["main", "puts"][0] == 4
    assert calls(report)["fib", "fib"][0] == 1972
    assert rows["fib"]["inclusive"] == rows["fib"]["exclusive"]
    assert (rows["inlined"]["exclusive"], rows["inlined"]["calls"]) == (50 * 7, 0)
    assert rows["inlines"]["inclusive"] == 50 * 7 + rows["inlines"]["exclusive"]
    lines = {row["line"]: row["exclusive"] for row in report["lines"] if row["dso"] == "calls"}
    assert lines[line_of("ideal/calls.c", "/* seven */")] == 50 * 7
    total = report["ideal"]["instructions"]
    assert total == sum(row["exclusive"] for row in report["ideal"]["functions"])
    assert 0 < total - rows["main"]["inclusive"] < 10000
    assert not [row for row in rows.values() if re.match(r"libss|ssrt_|vgpre", row["dso"] or "")]


def test_mutual_recursion_counts_once(counted: Shell) -> None:
    report = counted.report("-butterfly")
    rows, arcs = functions(report), calls(report)
    first, second = arcs["starts_with_ping", "ping"][1], arcs["starts_with_pong", "pong"][1]
    own = rows["ping"]["exclusive"] + rows["pong"]["exclusive"]
    assert first + second == own + spin(*[100] * 4, *[1000] * 5)
    # Each function lacks just the other's outermost call, which has a few instructions of its own.
    assert 0 < first + second - rows["ping"]["inclusive"] - spin(1000) < 20
    assert 0 < first + second - rows["pong"]["inclusive"] - spin(100) < 20
    assert 0 < first - 3 * spin(100, 1000) < 120
    assert (arcs["ping", "pong"][0], arcs["pong", "ping"][0]) == (4, 3)


def test_calls_under_the_runtimes_lock_are_left_out(counted: Shell) -> None:
    """The loader looks up one symbol for each function that it binds."""
    rows = functions(counted.report())
    (bound,) = [row["calls"] for name, row in rows.items() if "_dl_runtime_resolve" in name]
    assert all(row["calls"] <= row["exclusive"] for row in rows.values())
    assert rows["_dl_lookup_symbol_x"]["calls"] == rows["do_lookup_x"]["calls"] == bound


def test_code_without_a_size_is_one_function(sh: Shell, build: Builder) -> None:
    shutil.copy(build("ideal/calls.c", NO_TAIL_CALLS), sh.folder)
    sh.run(need("strip"), "calls", "-o", "bare")
    for program in ("calls", "bare"):
        sh.run("ssrun", "-ideal", "-o", f"{program}.run", f"./{program}", status=3)
        ideal = sh.report(f"{program}.run")["ideal"]
        assert all(row["calls"] for row in ideal["functions"] if f"{program}+" in row["function"])
        sh.run("ssaggregate", "-e", *sh.folder.glob(f"{program}.run/*"), "-o", f"{program}.all")
        (sh.folder / program).unlink()
        assert sh.report(f"{program}.all")["ideal"] == ideal
    assert functions(sh.report("calls.all"))["__do_global_dtors_aux"]["exclusive"] > 5


def test_valgrinds_times_are_kept_out(counted: Shell) -> None:
    text = counted.run("prof", "-phases").stdout
    assert "(from point 0, start)" in text and "secs" not in text
    assert len(counted.run("prof", "-csv", "-table", "ideal.phases").stdout.splitlines()) == 2
    rows = list(csv.DictReader(counted.run("prof", "-csv", "-series").stdout.splitlines()))
    assert rows and all(float(row["cpu"]) <= 1.001 for row in rows)


def test_every_output(counted: Shell, sh: Shell, browser: Browser) -> None:
    (file,) = counted.folder.glob("calls.ideal.*")
    ideal = sh.report(file)["ideal"]
    text = sh.run("prof", "-butterfly", "-source", file).stdout
    assert f"{ideal['instructions']}: Total instructions" in text
    assert re.search(r"22000 .* 1000 +from light", text)
    assert re.search(r"350 .*/\* seven \*/", text)
    summary = sh.run("prof", "-summary", file).stdout
    assert "The hottest code is spin" in summary and "of the time" not in summary
    rows = csv.DictReader(sh.run("prof", "-csv", "-butterfly", file).stdout.splitlines())
    assert ("22000", "1000") in [(row["inclusive"], row["calls"]) for row in rows]
    folded = sh.run("prof", "-folded", file).stdout.splitlines()
    assert sum(int(line.split()[-1]) for line in folded) == ideal["instructions"]
    assert [line for line in folded if line.endswith(";main;light;spin 22000")]
    assert (
        sh.run(*OPENMPI.run(2), "prof", "-parallel", "-butterfly", "-source", file).stdout == text
    )
    sh.run("ssdump", "-check", file)
    sh.run("ssaggregate", "-e", file, "-o", "all")
    assert sh.report("all")["ideal"] == ideal
    sh.run("prof", "-html", "report.html", file)
    browser.open(sh.folder / "report.html")
    check_every_view(browser)
    browser.go("view=overview")
    assert "spin (calls)" in browser.text("#view") and "?, 0" not in browser.text("#view")
    browser.click(".advice [data-kind=hot_function] a")
    assert browser.get("#picked") and "not whole stacks" in browser.text("#view")
    assert {row["Function"]: row["Calls"] for row in table(browser, "functions")}["fib"] == "1973"


def test_the_gate_is_exact(counted: Shell, sh: Shell, build: Builder) -> None:
    program = build("ideal/calls.c", NO_TAIL_CALLS)
    sh.run("ssrun", "-bbcounts", "-o", "same", program, status=3, env={"PADDING": "x" * 999})
    assert sh.report("same")["ideal"] == counted.report()["ideal"]
    sh.run("sscompare", "-fail-above", "0%", counted.folder, "same")
    sh.run("ssrun", "-ideal", "-o", "slower", program, 101000, status=3)
    sh.run("sscompare", "-fail-above", "2%", counted.folder, "slower")
    result = sh.run("sscompare", "-fail-above", "0.5%", counted.folder, "slower", status=3)
    assert "at fault: spin +6000 instructions" in result.stderr
    sh.run("ssrun", "-ideal", "-o", "longer", program, 999999, status=3)
    before, after = functions(sh.report("slower")), functions(sh.report("longer"))
    for name in [name for name in before if not re.search("spin|strtol", name)]:
        assert after[name]["exclusive"] == before[name]["exclusive"], name
        assert after[name]["calls"] == before[name]["calls"], name


def test_points_clears_and_suspensions_on_all_threads(sh: Shell, build: Builder) -> None:
    steps = "1 +2 clear 10 +20 @a 100 +200 suspend 3 +4 @b 5 restart +1000 @a *7 *8 shutdown 9"
    assert act(sh, build, steps) == ""
    assert spun(sh, "-calipers", "0:1") == spin(10, 20)
    assert spun(sh, "-phase", "a") == spin(100, 200, 7, 8)
    assert spun(sh, "-phase", "b") == spin(1000)
    phases = {row["label"]: row["instructions"] for row in sh.report("-phases")["ideal"]["phases"]}
    for label in "ab":
        assert phases[label] == sh.report("-phase", label)["ideal"]["instructions"]
    threads = [
        row["exclusive"]
        for thread in sh.report("-threads")["threads"]
        for row in thread["metrics"]["instructions"]["functions"]
        if row["function"] == "spin"
    ]
    assert threads == [spin(10, 100), spin(20, 200, 1000), spin(7), spin(8)]


def test_a_stop_leaves_no_file(sh: Shell, build: Builder) -> None:
    assert (act(sh, build, "10 @a stop 10 @b"), sh.files()) == ("", [])


def test_a_deferred_start(sh: Shell, build: Builder) -> None:
    assert act(sh, build, "10 +20 init 30 +40 *50", {"_SPEEDSHOP_INIT_DEFERRED": "1"}) == ""
    assert spun(sh) == spin(30, 40, 50)


def test_signals_start_and_end_the_counting(sh: Shell, build: Builder) -> None:
    env = {"_SPEEDSHOP_INIT_DEFERRED_SIG": "USR1", "_SPEEDSHOP_SHUTDOWN_SIG": "USR2"}
    assert act(sh, build, f"90000 !{USR1} await @a 30 !{USR2} await 40", env) == ""
    assert spun(sh, "-phase", "a") == spin(30, 5000)
    assert spun(sh) <= spin(7000, 30, 5000)


def test_periodic_points_lose_nothing(sh: Shell, build: Builder) -> None:
    steps = "3000000 +3000000 3000000"
    assert act(sh, build, steps, {"_SPEEDSHOP_POLLPOINT_CALIPER_POINT": "2,0.02"}) == ""
    report = sh.report()
    assert len(report["processes"][0]["calipers"]) > 3
    assert functions(report)["spin"]["exclusive"] == spin(*[3000000] * 3)


@pytest.mark.parametrize("own_handler", [False, True])
def test_a_point_in_a_signal_handler(sh: Shell, build: Builder, own_handler: bool) -> None:
    env = {} if own_handler else {"_SPEEDSHOP_CALIPER_POINT_SIG": "USR1"}
    act(sh, build, f"{'handle' * own_handler} 90000 !{USR1} 20 !{USR1} 300", env)
    for selection, around, direct in [
        ("0:1", [5000], [90000]),
        ("1:2", [7000, 5000], [20]),
        ("2:3", [7000], [300]),
    ]:
        report = sh.report("-butterfly", "-calipers", selection)
        assert 0 < calls(report)["around_signal", "work"][1] - spin(*around) < 20
        assert 0 < calls(report)["act", "work"][1] - spin(*direct) < 10
        assert 0 < functions(report)["main"]["inclusive"] - spin(*around, *direct) < 10000
        assert 0 < calls(report)["act", "around_signal"][1] - spin(*around) < 3000


def test_exceptions_and_a_library_that_is_closed(sh: Shell, build: Builder) -> None:
    plugin = build("ideal/unwinds.cpp", ["-DPLUGIN", "-shared", "-fPIC"], name="plugin.so")
    sh.run("ssrun", "-ideal", build("ideal/unwinds.cpp", NO_TAIL_CALLS), plugin)
    report = sh.report("-butterfly")
    rows = functions(report)
    assert report["warnings"] == []
    assert [rows[name]["calls"] for name in ("catches", "throws", "at_close")] == [1, 10, 2]
    assert ("throws", "throws") not in calls(report) and ("main", "at_close") not in calls(report)
    assert rows["spin"]["exclusive"] == spin(500, 500)
    assert rows["dlclose"]["inclusive"] > spin(500, 500)


def test_fork_and_exec(sh: Shell, build: Builder) -> None:
    assert act(sh, build, "10 exec 200 fork 3000 fork exec 40000") == ""
    found = {re.sub(r".*\.|\d", "", name): spun(sh, name) for name in sh.files()}
    assert len(sh.files()) == 4
    assert found == {"m": spin(10), "e": spin(200), "f": spin(3000), "fe": spin(40000)}


@pytest.mark.parametrize(
    "steps, setting, mode",
    [
        ("", {}, 0o4755),
        ("stop", {}, 0o2755),
        ("", {"_SPEEDSHOP_INIT_DEFERRED": "1"}, 0o4755),
        ("fork", {"_SPEEDSHOP_TRACE_FORK": "False"}, 0o4755),
        ("fork exec", {"_SPEEDSHOP_TRACE_FORK": "False"}, 0o4755),
    ],
)
def test_exec_of_a_privileged_program(
    sh: Shell, build: Builder, steps: str, setting: dict[str, str], mode: int
) -> None:
    shutil.copy(need("echo"), sh.folder)
    (sh.folder / "echo").chmod(mode)
    program = build("ideal/steps.c", [*NO_TAIL_CALLS, *LINK_SS])
    result = sh.run("ssrun", "-ideal", program, *steps.split(), "=./echo", env=setting)
    assert result.stdout == "\n"
    assert "measure a plain copy" in sh.run("ssrun", "-ideal", "./echo", status=125).stderr


def test_a_daemon_does_not_hold_stderr(sh: Shell, build: Builder) -> None:
    for name in ("go", "done"):
        os.mkfifo(sh.folder / name)
    try:
        sh.run("ssrun", "-ideal", build("ideal/children.c"), "daemon", "go", "done")
    finally:
        sh.run("tee", "go")
    assert sh.run("cat", "done").stdout == "alive"


def test_a_subreaper_has_no_child_of_ssruns(sh: Shell, build: Builder) -> None:
    program = build("ideal/children.c")
    result = sh.run(program, "reap", "ssrun", "-ideal", program, "wait")
    assert result.stdout == "subreaper 1, wait -1\n"


def test_a_kill_keeps_the_finished_intervals(sh: Shell, build: Builder) -> None:
    act(sh, build, "10 @a 200 @b !9", status=-signal.SIGKILL)
    assert spun(sh) == spin(10, 200)


def test_a_crash_is_the_programs_own(sh: Shell, build: Builder) -> None:
    assert act(sh, build, "90000 crash", status=-signal.SIGSEGV) == ""
    report = sh.report()
    assert 0 < functions(report)["crash"]["inclusive"] - spin(3000) < 3000
    assert 0 < functions(report)["main"]["inclusive"] - spin(90000, 3000) < 10000
    finding = report["summary"]["findings"][0]
    assert (finding["kind"], finding["function"]) == ("crash", "crash")


def test_an_instruction_that_valgrind_lacks(sh: Shell, build: Builder) -> None:
    assert "-march=x86-64-v3" in act(sh, build, "too_new", status=-signal.SIGILL)
    assert "-march=x86-64-v3" in sh.run("prof").stdout


def test_debug_information_that_valgrind_rejects(sh: Shell, build: Builder) -> None:
    """Valgrind 3.19 gives up on two files of clang's DWARF 5, and only complains of one."""
    (sh.folder / "more.c").write_text("int more(int x) { return x + 1; }\n")
    source = str(PROGRAMS / "commands/nothing.c")
    for sources in ([source], [source, "more.c"]):
        sh.run(need("clang"), "-gdwarf-5", "-O2", *sources, "-o", "app")
        bare = sh.run("valgrind", "-q", "--tool=none", "./app", status=None)
        result = sh.run("ssrun", "-ideal", "./app", status=125 if bare.returncode else 0)
        assert "-gdwarf-4" in result.stderr if bare.returncode else result.stderr == ""
        result = sh.run("ssrun", "-ideal", "sh", "-c", "./app", status=bare.returncode)
        assert "-gdwarf-4" in result.stderr if bare.returncode else result.stderr == ""


def test_ranks_are_counted_apart_from_mpi(sh: Shell, build: Builder, mpi: Mpi) -> None:
    program = build("ideal/ranks.c", [*NO_TAIL_CALLS, "-Wl,-z,now"], mpi.tool("mpicc"))
    result = sh.run(*mpi.run(2), "ssrun", "-ideal", program, timeout=600)
    assert result.stderr == ""
    assert [name.split(".")[2] for name in sh.files()] == ["R0", "R1"]
    own = []
    for rank, rounds in enumerate([100000, 10000]):
        for selection in ("1:2", "2:3"):
            report = sh.report("-ranks", rank, "-calipers", selection)
            rows = functions(report)
            assert rows["solve"]["inclusive"] - rows["solve"]["exclusive"] == 5 * spin(rounds)
            own.append(report["ideal"]["instructions"] - 5 * spin(rounds))
            (row,) = [row for row in report["ideal"]["apart"] if "Allreduce" in row["call"]]
            assert (row["calls"], row["line"]) == (5, line_of("ideal/ranks.c", "/* reduce */"))
            assert report["ideal"]["mpi_instructions"] >= row["instructions"] > 0
    assert own[:2] == own[2:] and max(own) < 200
    first = sh.report()
    assert first["warnings"] == []
    assert sum(functions(first)[name]["calls"] for name in ("malloc", "free")) == 4
    sh.run(*mpi.run(2), "ssrun", "-ideal", "-o", "again", program, timeout=600)
    assert sh.report("again")["ideal"]["instructions"] == first["ideal"]["instructions"]


def test_an_unmeasured_rank_runs_without_valgrind(sh: Shell) -> None:
    command = ["ssrun", "-ideal", "-ranks", "1", "grep", "-c", "vgpreload", "/proc/self/maps"]
    result = sh.run(*OPENMPI.run(2), "sh", "-c", '"$@"; true', "sh", *command)
    assert sorted(count == "0" for count in result.stdout.split()) == [False, True]
    assert [name.split(".")[2] for name in sh.files()] == ["R1"]


@pytest.mark.parametrize("policy", ["passive", "active"])
def test_threads_are_counted_apart_from_openmp(sh: Shell, build: Builder, policy: str) -> None:
    program = build("ideal/team.c", [*NO_TAIL_CALLS, "-fopenmp"])
    sh.run("ssrun", "-ideal", program, env={"OMP_WAIT_POLICY": policy})
    report = sh.report()
    (region,) = [row for name, row in functions(report).items() if "[omp" in name]
    assert region["calls"] == 12
    assert 0 <= region["inclusive"] - region["exclusive"] - 4 * spin(10000, 20000, 30000) < 3000
    assert report["ideal"]["instructions"] - region["inclusive"] < 20000
    assert report["ideal"]["omp_instructions"] > 0


def test_a_real_program_agrees_with_callgrind(sh: Shell) -> None:
    command = [need("gzip"), "-c", str(PROGRAMS / "ideal/steps.c")]
    theirs = sh.run("valgrind", "--tool=callgrind", "--callgrind-out-file=bare", *command)
    assert sh.run("ssrun", "-o", "run", "-ideal", *command).stdout == theirs.stdout
    listing = sh.run("callgrind_annotate", "--threshold=100", "--auto=no", "bare").stdout
    counts = re.findall(r"^ *([\d,]+) .*\[.*/gzip\]$", listing.replace(",", ""), re.M)
    (own,) = [row for row in sh.report("-dsolist", "run")["dsos"] if row["dso"] == "gzip"]
    # Callgrind gives the few instructions outside .text to no object.
    assert 0 <= own["exclusive"] - sum(map(int, counts)) < 100 < own["exclusive"] / 1000


@pytest.mark.parametrize(
    "words, message",
    [
        ("-ideal -mpi", "ideal and mpi cannot share a run: exact counts need Valgrind"),
        ("-usertime -bbcounts", "usertime and bbcounts cannot share a run: exact counts"),
        ("-overview -ideal", "ideal and overview cannot share a run: exact counts"),
        ("-ideal -name other", "Valgrind cannot set argv[0]"),
    ],
)
def test_refusals(sh: Shell, words: str, message: str) -> None:
    assert message in sh.run("ssrun", *words.split(), "true", status=125).stderr


def test_without_valgrind(sh: Shell) -> None:
    env = {"PATH": str(PREFIX / "bin")}
    result = sh.run("ssrun", "-ideal", need("true"), env=env, status=125)
    assert "install the package valgrind" in result.stderr
    assert re.search(r"^ideal +unavailable", sh.run("ssrun", "-list", env=env).stdout, re.M)


def test_without_ssrun(sh: Shell, build: Builder) -> None:
    program = build("ideal/steps.c", [*NO_TAIL_CALLS, *LINK_SS])
    result = sh.run(program, env={"_SPEEDSHOP_EXPERIMENT_TYPE": "ideal"})
    assert "start it with ssrun -ideal" in result.stderr and sh.files() == []


def test_valgrind_runs_a_measured_program(sh: Shell, build: Builder) -> None:
    program = build("ideal/steps.c", [*NO_TAIL_CALLS, *LINK_SS])
    command = [
        "ssrun",
        "-usertime",
        "valgrind",
        "-q",
        "--tool=none",
        str(program),
        "*1000",
        "crash",
    ]
    assert sh.run(*command, status=-signal.SIGSEGV).stderr == ""
    (name,) = sh.files("steps.*")
    assert sh.report(name)["summary"]["findings"][0]["function"] == "crash"
