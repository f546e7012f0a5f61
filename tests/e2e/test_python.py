"""Python functions and lines. SSRT_PYTHON names another interpreter than Debian's."""

import json
import os
import random
import re
import shutil
import sysconfig
from pathlib import Path
from typing import Any, Optional

import pytest
from harness import (
    HAS_FPE,
    OPENMPI,
    PREFIX,
    PROGRAMS,
    PYTHON,
    Builder,
    Shell,
    Word,
    line_of,
    missing,
    possible,
)
from test_stuck import Job

SCRIPTS = PROGRAMS / "python"
KILOHERTZ = ("ssrun", "-usertime", "-interval", "1ms")
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


@pytest.fixture(scope="module")
def minor(tmp_path_factory: pytest.TempPathFactory) -> int:
    sh = Shell(tmp_path_factory.mktemp("python"))
    code = "import sys, mpi4py, numpy; print(sys.version_info.minor)"
    return int(sh.run(PYTHON, "-c", code, status=None).stdout or missing("mpi4py or numpy"))


def stacks(sh: Shell, *options: Word) -> list[tuple[list[str], float]]:
    """Each stack, outermost frame first, with its share of the samples."""
    rows = [row.rpartition(" ") for row in sh.run("prof", "-folded", *options).stdout.splitlines()]
    total = sum(int(weight) for _, _, weight in rows)
    plain = [(re.sub(r"<module> [^;]*", "<module>", stack), weight) for stack, _, weight in rows]
    return [(stack.split(";"), int(weight) / total) for stack, weight in plain]


def share(found: list[tuple[list[str], float]], *chain: str) -> float:
    """Of the stacks that have these functions, each directly below the one before."""
    wanted = f";{';'.join(chain)};"
    return sum(weight for stack, weight in found if wanted in f";{';'.join(stack)};")


def is_at(place: Any, script: str, mark: str) -> bool:
    path = SCRIPTS / script
    return bool(place["file"] == str(path) and place["line"] == line_of(path, f"# {mark}"))


def at(rows: list[Any], script: str, mark: str) -> Any:
    (row,) = [row for row in rows if is_at(row, script, mark)]
    return row


def test_planted_shares(sh: Shell, minor: int) -> None:
    spent = json.loads(sh.run(*KILOHERTZ, PYTHON, SCRIPTS / "planted.py", "0.15").stdout)
    found = stacks(sh, "-phase", "work")
    names = {name: name if minor >= 11 else name.split(".")[-1] for name in spent}
    errors = [
        share(found, names[name], "burn") - spent[name] / sum(spent.values()) for name in spent
    ]
    worst, lacking = max(*errors, -min(errors)), share(found, "[python]")
    print(f"3.{minor}: planted shares off by at most {worst:.2%}; {lacking:.2%} lack their frames")
    assert len(errors) == 6 and worst < 0.03 and lacking < 0.01
    for name in "Grid.relax", "Grid.__init__", "numbers", "順序":
        chain = names[name], "burn"
        assert share(found, "<module>", "main", *chain) > 0.99 * share(found, *chain)
    assert not any("Py" in function for stack, _ in found for function in stack)

    report = sh.report("-lines")
    assert report["processes"][0]["program"] == "planted.py"
    relax = [row for row in report["samples"]["functions"] if row["function"].endswith("relax")]
    assert [row["line"] + 1 for row in relax] == [line_of(SCRIPTS / "planted.py", "# RELAX")]
    burning = [row["exclusive"] for row in report["lines"] if is_at(row, "planted.py", "BURN")]
    assert sum(burning) > 0.8 * sum(spent.values())
    assert "# BURN" in sh.run("prof", "-source").stdout
    native = stacks(sh, "-phase", "work", "-native")
    if share(native, "_PyEval_EvalFrameDefault"):
        assert share(native, "_PyEval_EvalFrameDefault") > 0.95
    else:  # the build has inlined it; this function is only on the main thread's stack
        assert share(native, "PyEval_EvalCode") > 0.95 * share(found, "<module>") > 0.5


def test_pcsamp_and_other_outputs(sh: Shell) -> None:
    sh.run("ssrun", "-pcsamp", "-interval", "2ms", PYTHON, SCRIPTS / "planted.py", "0.04")
    (file,) = sh.files()
    functions = sh.report(file)["samples"]["functions"]
    assert functions[0]["file"] == str(SCRIPTS / "planted.py")
    sh.run("ssaggregate", "-o", "all", file)
    assert sh.report("all")["samples"]["functions"] == functions
    parallel = sh.run(*OPENMPI.run(2), "prof", "-parallel", "-json", file).stdout
    assert json.loads(parallel)["samples"]["functions"] == functions
    assert "planted.py" in sh.run("sscompare", file, "all").stdout
    sh.run("prof", "-html", "page.html", "-pprof", "pprof.gz", file)


def test_an_exception_thrown_through_generators(sh: Shell) -> None:
    sh.run(*KILOHERTZ, PYTHON, SCRIPTS / "thrown.py")
    assert share(stacks(sh), "<module>", "outer", "middle", "inner") > 0.7
    assert "<module> (thrown.py);outer;" in sh.run("prof", "-folded").stdout


def test_lines_far_apart(sh: Shell) -> None:
    """Long lines, gaps and jumps back need every form of entry in a line table."""
    chance = random.Random(1)
    lines, expected = ["def f(n):"], {}
    for size in range(10_000, 13_000, 10):
        lines += [""] * chance.choice([0, 0, 1, 2, 40, 130, 5000])
        lines.append("  _ = n" + " + n" * chance.choice([0, 0, 30, 150]))
        lines.append("  bytearray(")
        expected[len(lines)] = size + 1
        lines += [""] * chance.choice([0, 1, 200]) + [f"    n + {size})"]
    (sh.folder / "far.py").write_text("\n".join([*lines, "f(0)"]))
    sh.run("ssrun", "-heap", PYTHON, "far.py")
    sites = [row for row in sh.report()["heap"]["sites"] if row["function"] == "f"]
    assert {row["line"]: row["bytes"] for row in sites if row["line"] in expected} == expected


def test_reused_code_objects(sh: Shell) -> None:
    sh.run("ssrun", "-usertime", "-interval", "500us", PYTHON, SCRIPTS / "reused.py")
    rows = [row for row in sh.report("-lines")["lines"] if row["file"] in ("<0>", "<1>", "<2>")]
    lines = {(row["function"], row["file"], row["line"]): row["exclusive"] for row in rows}
    total = sum(lines.values())
    for number in range(30):
        assert 0.3 < lines[f"f{number % 2}", f"<{number % 3}>", number % 5 + 2] / total * 30 < 2.5


def test_reused_code_objects_keep_their_callers(sh: Shell) -> None:
    """A mix-up would give a block a stack that the script cannot have."""
    script = (SCRIPTS / "reused.py").read_text().replace("sum(range(20000))", "bytearray(54320)")
    sh.run("ssrun", "-heap", PYTHON, "-c", script.replace("0.6", "0.1"))
    sites = [row for row in sh.report()["heap"]["sites"] if row["file"] in ("<0>", "<1>", "<2>")]
    sites = [site for site in sites if site["bytes"] >= 54320]
    assert len(sites) == 30 and len({site["bytes"] // 54321 for site in sites}) == 1
    for site in sites:
        number = site["stack"][1]["line"] - 1
        expected = f"f{number % 2}", f"<{number % 3}>", number % 5 + 2
        assert (site["function"], site["file"], site["line"]) == expected


@pytest.mark.parametrize("sampler", ["-usertime", "-totaltime"])
def test_frames_that_keep_changing(sh: Shell, minor: int, sampler: str) -> None:
    seconds = os.environ.get("SSRT_STRESS_SECONDS", "1")
    result = sh.run(
        "ssrun", sampler, "-interval", "200us", PYTHON, SCRIPTS / "restless.py", seconds
    )
    assert result.stdout == "done\n"
    found = stacks(sh, "-phase", "work")
    lacking = share(found, "[python]")
    print(f"3.{minor} {sampler}: {lacking:.2%} lack their frames under stress")
    assert lacking < 0.01 and share(found, "churn") + share(found, "idle") > 0.9


def test_samples_that_take_longer_than_the_interval(sh: Shell) -> None:
    code = "import sys; sys.setrecursionlimit(9000)\n"
    code += "def f(n): return f(n - 1) if n else sum(range(10**6))\nf(5000)"
    sh.run("ssrun", "-totaltime", "-interval", "100us", PYTHON, "-c", code, timeout=30)
    samples = sh.report()["samples"]
    assert samples["functions"][0]["function"] == "f" and samples["incomplete"] > 0


def test_python_and_c_in_order(sh: Shell, build: Builder) -> None:
    library = build("python/native.c", ["-shared", "-fPIC"])
    sh.run(*KILOHERTZ, PYTHON, SCRIPTS / "mixed.py", library)
    found = stacks(sh)
    assert (
        share(found, "<module>", "outer", "between", "inner") > 0.97 * share(found, "inner") > 0.2
    )
    assert share(found, "<module>", "outer", "between") > 1.7 * share(found, "inner")
    hottest = {row["function"] for row in sh.report()["summary"]["costliest"][:2]}
    assert hottest == {"between", "inner"}


def test_openmp_workers_have_the_python_callers(sh: Shell, build: Builder) -> None:
    library = build("python/region.c", ["-shared", "-fPIC", "-fopenmp"])
    code = f"import ctypes\ndef solve(): ctypes.CDLL('{library}').spread()\nsolve()"
    sh.run(*KILOHERTZ, "-omp", PYTHON, "-c", code)
    inside = [row for row in stacks(sh) if any("[omp:" in function for function in row[0])]
    assert share(inside, "<module>", "solve") > 0.99 * sum(weight for _, weight in inside) > 0.5
    (region,) = sh.report()["omp"]["regions"]
    assert (region["function"], region["threads"]) == ("spread", 2)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(sh: Shell, method: str) -> None:
    sh.run(*KILOHERTZ, PYTHON, SCRIPTS / "workers.py", method)
    found = stacks(sh)
    assert 0.7 < share(found, "child", "burn") / share(found, "burn") < 0.9


def test_sites_of_heap_io_and_exceptions(sh: Shell, minor: int) -> None:
    sh.run(*possible("ssrun -heap -io -fpe").split(), PYTHON, SCRIPTS / "sites.py", env=ONE_THREAD)
    report = sh.report()
    heap = report["heap"]["sites"]
    assert 24_000_000 <= at(heap, "sites.py", "ALLOCATE")["bytes"] < 24_100_000
    assert 4_000_000 <= at(heap, "sites.py", "MORE")["bytes"] < 4_100_000
    assert at(report["io"]["sites"], "sites.py", "WRITE")["bytes_written"] == 12345
    assert at(report["io"]["sites"], "sites.py", "IMPORT")["bytes_read"] > 500_000
    assert not HAS_FPE or at(report["fpe"], "sites.py", "DIVIDE")["kind"] == "divide_by_zero"


def test_sleeping_threads_and_a_vanished_script(sh: Shell, minor: int) -> None:
    """The main thread's caliper points charge the other thread's sleep."""
    shutil.copy(SCRIPTS / "sites.py", sh.folder)
    command = "-totaltime", "-interval", "5ms", PYTHON, "-m", "sites", "vanish"
    sh.run("ssrun", *command, env=ONE_THREAD, status=-9)
    report = sh.report("-threads", "-phase", "napping")
    functions = {row["function"]: row for row in report["samples"]["functions"]}
    assert functions["nap"]["file"] == str(sh.folder / "sites.py")
    assert functions["nap"]["inclusive"] > 0.15 < functions["<module>"]["inclusive"]
    assert report["processes"][0]["program"] == "sites"


def test_a_crash_and_the_imports(sh: Shell, minor: int) -> None:
    sh.run(*KILOHERTZ, PYTHON, SCRIPTS / "sites.py", "crash", env=ONE_THREAD, status=-11)
    summary = sh.report()["summary"]
    assert summary["findings"][0]["kind"] == "crash"
    assert is_at(summary["findings"][0], "sites.py", "CRASH")
    account = {row["kind"]: row["share"] for row in summary["account"]}
    assert account["python_startup"] > account["compute"]
    assert sum(account.values()) == pytest.approx(1, abs=0.001)
    assert not any(is_at(row, "sites.py", "IMPORT") for row in summary["costliest"])


def sites_of(report: Any, call: str) -> list[Any]:
    return [site for row in report["mpi"] if row["call"].startswith(call) for site in row["sites"]]


def test_mpi_sites_and_waits(sh: Shell, minor: int) -> None:
    experiments = "-mpi_trace", "-usertime", "-interval", "2ms"
    sh.run(*OPENMPI.run(2), "ssrun", *experiments, PYTHON, SCRIPTS / "ranks.py", env=ONE_THREAD)
    report = sh.report("-waits")
    for call, marks in {
        "MPI_Init_thread": {"INIT": 2},
        "MPI_Allreduce": {"OFTEN": 200, "SHARED": 16},
        "MPI_Irecv": {"RECEIVE": 200},
        "MPI_Send": {"SEND": 200},
        "MPI_Wait": {"WAIT": 200},
        "MPI_Barrier": {"LATE": 2},
    }.items():
        sites = sites_of(report, call)
        assert len(sites) == len(marks)
        assert {mark: at(sites, "ranks.py", mark)["calls"] for mark in marks} == marks
    assert all(is_at(site, "ranks.py", "PICKLE") for site in sites_of(report, "MPI_Bcast"))
    assert at(sites_of(report, "MPI_Irecv"), "ranks.py", "RECEIVE")["bytes_received"] == 3200
    wait = at([row for row in report["waits"] if row["rank"] == 0], "ranks.py", "LATE")
    assert wait["cause_rank"] == 1 and is_at(wait["cause"], "ranks.py", "LATE")
    late = [row for row in report["late_functions"] if row["function"] == "dawdle"]
    assert late[0]["rank"] == 1 and late[0]["share"] > 0.9


def test_mpi_callers(sh: Shell, minor: int) -> None:
    command = "-mpi", "-depth", "2", PYTHON, "-m", "mpi4py", SCRIPTS / "ranks.py"
    sh.run(*OPENMPI.run(2), "ssrun", *command, env=ONE_THREAD)
    report = sh.report()
    assert report["processes"][0]["program"] == "ranks.py"
    callers = at(sites_of(report, "MPI_Allreduce"), "ranks.py", "SHARED")["callers"]
    lines = [{**row["stack"][-1], "calls": row["calls"]} for row in callers]
    assert [at(lines, "ranks.py", mark)["calls"] for mark in ("FIRST", "SECOND")] == [14, 2]


def test_a_deadlock(sh: Shell, minor: int) -> None:
    job = Job(sh, OPENMPI, 2, "-mpi", PYTHON, SCRIPTS / "ranks.py", "hang", **ONE_THREAD)
    stuck = job.watch(lambda stuck: bool(stuck["deadlock"] == [0, 1]))
    job.end()
    assert [is_at(row, "ranks.py", "HANG") for row in stuck["ranks"]] == [True, True]


def test_a_virtual_environment(sh: Shell) -> None:
    """An installed package may be the user's program, so its lines are sites."""
    sh.run(PYTHON, "-m", "venv", "--without-pip", "--copies", "env")
    (packages,) = sh.folder.glob("env/lib/python3*/site-packages")
    (packages / "solver.py").write_text("def grow():\n    return bytearray(7654321)\n")
    sh.run("ssrun", "-heap", "env/bin/python", "-c", "import solver; solver.grow()")
    site = max(sh.report()["heap"]["sites"], key=lambda row: int(row["bytes"]))
    assert (site["function"], site["file"], site["line"]) == ("grow", f"{packages}/solver.py", 2)


def test_an_embedded_interpreter(sh: Shell, build: Builder, minor: int) -> None:
    prefix = Path(PYTHON).resolve().parents[1]
    folders = prefix / "lib", prefix / "lib" / sysconfig.get_config_var("MULTIARCH")
    libraries = [path for each in folders for path in each.glob(f"libpython3.{minor}.so.1*")]
    library = libraries[0] if libraries else missing("a shared libpython")
    sh.run(
        *KILOHERTZ, build("python/embedded.c", ["-ldl"]), library, env={"PYTHONHOME": str(prefix)}
    )
    found = stacks(sh)
    for function in "first", "second":
        assert share(found, "main", "interpret", "<module>", function) > 0.25


def test_an_unknown_version(sh: Shell, build: Builder) -> None:
    errors = sh.run(*KILOHERTZ, build("python/future.c", ["-rdynamic"])).stderr
    assert errors.count("Python functions are not shown") == 1
    assert sum("CPython 3.9 to 3.14" in text for text in sh.report()["warnings"]) == 1
    assert share(stacks(sh), "main", "PyEval_EvalFrameEx") > 0.9


MARKS = """
import ssrt
print(ssrt.caliper_point("première"))

@ssrt.phase("inner")
def fail():
    raise KeyError

with ssrt.phase("outer"):
    try:
        fail()
    except KeyError:
        ssrt.buffer_clear()
"""


def test_pythonpath_stays_unset_for_other_programs(sh: Shell) -> None:
    unset = ["env", "-u", "PYTHONPATH", "ssrun"]
    assert sh.run(*unset, "sh", "-c", "echo ${PYTHONPATH-default}").stdout == "default\n"
    (sh.folder / "tool").write_text(f"#!{PYTHON}\nimport ssrt\n")
    (sh.folder / "tool").chmod(0o755)
    sh.run(*unset, "./tool")
    sh.run(*unset, "env", "A=1", PYTHON, "tool")
    sh.run("ssrun", "sh", "-c", "./tool", env={"PYTHONPATH": ""})


def test_the_module(sh: Shell) -> None:
    folder = {"PYTHONPATH": f"{PREFIX}/lib/ssrt/python"}
    assert sh.run(PYTHON, "-c", MARKS + "ssrt.experiment_stop()", env=folder).stdout == "-1\n"
    sh.run("ssrun", PYTHON, "-c", MARKS + "ssrt.experiment_stop()")
    assert not sh.files()
    assert sh.run("ssrun", "-o", "/dev/null/no", PYTHON, "-c", MARKS).stdout == "-1\n"
    assert sh.run("ssrun", PYTHON, "-c", MARKS, env={"PYTHONPATH": "mine"}).stdout == "1\n"
    points = sh.report()["processes"][0]["calipers"]
    labels = [point["label"] for point in points if point["kind"] == "user"]
    assert labels == ["première", "outer", "inner", "outer", "between phases"]


@pytest.mark.parametrize(
    "words, name",
    [
        ("-uB -W ignore -Xutf8 ./a.py -m b", "a.py"),
        ("--check-hash-based-pycs never -- a.py", "a.py"),
        ("-Bma", "a"),
        ("-c pass a.py", None),
        ("- a.py", None),
    ],
)
def test_the_name_of_the_script(sh: Shell, words: str, name: Optional[str]) -> None:
    (sh.folder / "a.py").touch()
    sh.run("ssrun", PYTHON, *words.split())
    assert sh.report()["processes"][0]["program"] == (name or Path(PYTHON).name)
