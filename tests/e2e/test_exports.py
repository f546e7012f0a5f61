"""-csv, -folded and -pprof hold the figures of -json, as their real consumers read them."""

import csv
import io
import re
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import HAS_FPE, LINK_SS, OPENMPI, Builder, Shell, Word, line_of, need, possible

CHORES = "tools/chores.c"
EVERYTHING = possible("-usertime -heap -io -fpe -interval 1ms").split()
AWKWARD = 'a,"b";c\n<i>&\té'
SELECTIONS = [(), ("-phase", "first"), ("-calipers", "2:")]


@pytest.fixture(scope="module")
def run(tmp_path_factory: pytest.TempPathFactory, build: Builder) -> Path:
    folder = tmp_path_factory.mktemp("chores")
    Shell(folder).run("ssrun", *EVERYTHING, build(CHORES, LINK_SS), AWKWARD)
    return folder


def table(sh: Shell, *words: Word) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(sh.run("prof", "-csv", *words).stdout), strict=True))


def assert_same(rows: list[dict[str, str]], expected: list[dict[str, Any]]) -> None:
    assert rows and len(rows) == len(expected)
    for row, other in zip(rows, expected):
        for key, cell in row.items():
            value = "" if other[key] is None else other[key]
            assert (cell if isinstance(value, str) else float(cell)) == value, key


def metrics_of(report: Any) -> dict[str, Any]:
    return {"samples": report["samples"], **report.get("metrics", {})}


def folded(sh: Shell, *words: Word) -> dict[tuple[str, ...], int]:
    lines = [line.rsplit(" ", 1) for line in sh.run("prof", "-folded", *words).stdout.splitlines()]
    stacks = {tuple(stack.split(";")): int(value) for stack, value in lines}
    assert len(stacks) == len(lines) and list(stacks) == sorted(stacks)
    return stacks


def pprof(sh: Shell, metric: str, *words: str) -> dict[str, tuple[int, int]]:
    """Each row's flat and cumulative value in the file `out`."""
    unit = "ns" if metric in ("samples", "io_time", "mpi_time") else "B"
    options = ["-top", "-nodefraction=0", f"-sample_index={metric}", f"-unit={unit}", *words]
    result = sh.run(need("go"), "tool", "pprof", *options, "out", env={"HOME": str(sh.folder)})
    assert result.stderr == ""
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)", result.stdout, re.M)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


@pytest.mark.parametrize("selection", SELECTIONS)
def test_every_metric_agrees_with_json(sh: Shell, run: Path, selection: tuple[str, ...]) -> None:
    metrics = metrics_of(sh.report(*selection, run))
    assert len(metrics) == 9 + HAS_FPE
    functions = [
        {"metric": name, "unit": metric["unit"]}
        | {key.replace("_samples", "_count"): value for key, value in row.items()}
        for name, metric in metrics.items()
        for row in metric["functions"]
    ]
    assert_same(table(sh, "-metric", "all", *selection, run), functions)
    assert sh.run("prof", "-pprof", "out", *selection, run).stdout == ""
    for name, metric in metrics.items():
        timed = metric["unit"] == "seconds"
        stacks, top = folded(sh, "-metric", name, *selection, run), pprof(sh, name)
        namesakes: dict[str, list[Any]] = {}
        for row in metric["functions"]:
            namesakes.setdefault(row["function"], []).append(row)
        assert set(top) == {row["function"] for row in metric["functions"] if row["inclusive"]}
        for function, rows in namesakes.items():
            for inclusive, key in enumerate(("exclusive", "inclusive")):
                # Both exports know names alone, and libc's clock_gettime calls the vDSO's.
                most = sum(row[key] for row in rows)
                least = max(row[key] for row in rows) if inclusive else most
                found = [n for s, n in stacks.items() if function in (s if inclusive else s[-1:])]
                scale, slack = (1e6, len(found) + 1) if timed else (1, 0)
                assert least * scale - slack <= sum(found) <= most * scale + slack, function
                scale, slack = (1e9, 10 * slack) if timed else (1, 0)
                value = top.get(function, (0, 0))[inclusive]
                assert least * scale - slack <= value <= most * scale + slack, function


def test_stacks_and_lines_are_the_programs(sh: Shell, run: Path) -> None:
    stacks = folded(sh, "-metric", "allocated", "-phase", "first", run)
    assert {" ".join(stack[stack.index("main") :]): n for stack, n in stacks.items()} == {
        "main keep take": 10000,
        **{"main" + " churn" * depth: 100 for depth in range(1, 6)},
    }
    sh.run("prof", "-pprof", "out", "-metric", "leaked", run)
    lines = {re.sub(" .*/", " ", name): row for name, row in pprof(sh, "leaked", "-lines").items()}
    assert lines[f"take chores.c:{line_of(CHORES, 'taken')}"] == (40000, 40000)
    assert "\nleaked/bytes[dflt]\n" in sh.run("go", "tool", "pprof", "-raw", "out").stdout


def test_the_other_tables(sh: Shell, run: Path) -> None:
    named = {"metric": "samples", "unit": "seconds"}
    for option, key in [("-heavy", "lines"), ("-dsolist", "dsos")]:
        rows = [named | {"exclusive_count": r["samples"]} | r for r in sh.report(option, run)[key]]
        assert_same(table(sh, option, "-metric", "samples", run), rows)
    for option in ("-phases", "-usage"):
        assert_same(table(sh, option, run), sh.report(option, run)[option[1:]])
    (thread,) = table(sh, "-threads", "-metric", "written", run)
    assert (thread["thread"], thread["total"], thread["count"]) == ("0", "3584", "7")
    calls = table(sh, "-butterfly", "-metric", "leaked", "-only", "keep", run)
    assert [(r["function"], r["callee"], r["inclusive"]) for r in calls] == [
        ("keep", "take", "40000")
    ]
    assert [(row["metric"], row["function"]) for row in table(sh, "-q", 1, run)] == [
        ("samples", "spin"),
        ("allocated", "take"),
        ("io_time", sh.report(run)["metrics"]["io_time"]["functions"][0]["function"]),
        *[("exceptions", "divide")] * HAS_FPE,
    ]


@pytest.mark.usefixtures("perf_events")
def test_a_counter(sh: Shell, build: Builder) -> None:
    event = {"_SPEEDSHOP_HWC_COUNTER_NUMBER": "perf::TASK-CLOCK"}
    event["_SPEEDSHOP_HWC_COUNTER_OVERFLOW"] = "1000003"
    sh.run("ssrun", "-prof_hwctime", build(CHORES, LINK_SS), env=event)
    total = sh.report()["samples"]["total"]
    assert total > 0 and sum(folded(sh).values()) == total
    assert {row["unit"] for row in table(sh)} == {"perf::TASK-CLOCK"}
    sh.run("prof", "-pprof", "out")
    assert sum(flat for flat, _ in pprof(sh, "samples").values()) == total


def test_mpi_sites(sh: Shell, build: Builder) -> None:
    program = build("tools/relay.c", compiler=OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", "-depth", 2, program)
    sites = [
        {"call": call["call"]} | site | site["per_rank"]
        for call in sh.report()["mpi"]
        for site in call["sites"]
    ]
    sites.sort(key=lambda site: (site["call"] in ("MPI_Init", "MPI_Finalize"), -site["seconds"]))
    assert_same(table(sh), sites)
    assert folded(sh, "-metric", "mpi_sent") == {("main", "pass", "MPI_Send"): 80024}
    assert folded(sh, "-metric", "mpi_sent", "-ranks", 1) == {}
    early = ["-metric", "mpi_calls", "-calipers", "1:2"]
    calls = {stack[-2:]: n for stack, n in folded(sh, *early, "-ranks", 1).items()}
    assert calls == {("pass", "MPI_Recv"): 3, ("main", "MPI_Pcontrol"): 1}
    assert [row["total"] for row in table(sh, "-threads", *early)] == ["4", "4"]
    sh.run("prof", "-pprof", "out", "-calipers", "2:")
    assert pprof(sh, "mpi_received") == {
        "MPI_Recv": (80000, 80000),
        "pass": (0, 80000),
        "main": (0, 80000),
    }
    (receive,) = [c for c in sh.report("-calipers", "2:")["mpi"] if c["call"] == "MPI_Recv"]
    assert pprof(sh, "mpi_time")["MPI_Recv"][0] == pytest.approx(receive["seconds"] * 1e9, abs=2)


def test_names_stay_text(sh: Shell, build: Builder, run: Path) -> None:
    assert AWKWARD in [row["label"] for row in table(sh, "-phases", run)]
    renaming = ["--redefine-sym", f"keep={AWKWARD}\x1b\udcff"]
    sh.run("objcopy", "--strip-debug", *renaming, build(CHORES, LINK_SS), "app")
    sh.run("ssrun", "-heap", "./app", "=1+1")
    assert table(sh)[0]["function"] == AWKWARD + r"\x1b\xff"
    assert "'=1+1" in [row["label"] for row in table(sh, "-phases")]
    escaped = r'a,"b";c\n<i>&\té\x1b\xff'
    assert (escaped.replace(";", r"\x3b"), 40000) in [(s[-1], n) for s, n in folded(sh).items()]
    sh.run("prof", "-pprof", "out")
    assert pprof(sh, "allocated")[escaped] == (40000, 40000)


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("-csv -json", 2, "both write to stdout"),
        ("-csv -heavy -phases", 2, "prints one table"),
        ("-csv -stuck", 2, "does not go with -stuck"),
        ("-folded -only main", 2, "whole stacks"),
        ("-folded -metric all", 1, "one of: samples, allocated"),
        ("-csv -metric mpi_time", 1, "it has: samples, allocated"),
        ("-pprof out -metric leak", 1, "nothing to export"),
        ("-pprof - -json", 1, "stdout"),
        ("-pprof no/out", 1, "cannot write no/out: No such file"),
        ("-pprof .", 1, "Is a directory"),
        ("-pprof /dev/full", 1, "No space left"),
    ],
)
def test_refusals(sh: Shell, run: Path, words: str, status: int, message: str) -> None:
    result = sh.run("prof", *words.split(), run, status=status)
    assert message in result.stderr and result.stdout == "" and sh.files() == []


def test_a_good_file_is_never_lost(sh: Shell, build: Builder, run: Path) -> None:
    shutil.copy(next(run.iterdir()), sh.folder / "experiment")
    shutil.copy(build(CHORES, LINK_SS), sh.folder / "program")
    (sh.folder / "link").symlink_to("experiment")
    (sh.folder / "out").write_text("good")
    (sh.folder / "out").chmod(0o600)
    before = {path: path.read_bytes() for path in sh.folder.iterdir()}
    for name in ("experiment", "link", "program"):
        assert "never overwritten" in sh.run("prof", "-pprof", name, run, status=1).stderr
    cut = sh.run("prlimit", "--fsize=100", "prof", "-pprof", "out", run, status=1)
    assert "cannot write out: File too large" in cut.stderr
    assert {path: path.read_bytes() for path in sh.folder.iterdir()} == before

    (sh.folder / "alias").symlink_to("out")
    sh.run("prof", "-pprof", "alias", run)
    sh.run("sh", "-c", 'prof -pprof - "$0" | cmp - out', run)
    assert (sh.folder / "alias").is_symlink() and (
        sh.folder / "out"
    ).stat().st_mode & 0o777 == 0o600


def test_any_table_of_an_experiment_as_csv(sh: Shell, run: Path) -> None:
    report = sh.report(run)
    for name, expected in {
        "heap.sites": report["heap"]["sites"],
        "heap.phases": report["heap"]["phases"],
        "IO.files": report["io"]["files"],
        "io.sites": report["io"]["sites"],
        **({"fpe.sites": report["fpe"]} if HAS_FPE else {}),
    }.items():
        assert_same(table(sh, "-table", name, run), expected)
    assert len(table(sh, "-table", "heap.sites", "-quit", 1, run)) == 1
    refused = sh.run("prof", "-csv", "-table", "mpi.sites", run, status=1)
    assert "no such table; it has: heap.sites, heap.phases, io.files" in refused.stderr
    assert "give -csv too" in sh.run("prof", "-table", "io.files", run, status=2).stderr


@pytest.mark.parametrize("words", [["-json", "-phases", "-threads"], ["-html", "report.html"]])
def test_a_file_is_opened_for_its_header_and_once_for_its_figures(
    sh: Shell, run: Path, words: list[str]
) -> None:
    (file,) = run.glob("chores.*")
    sh.run(need("strace"), "-f", "-e", "trace=open,openat", "-o", "opens", "prof", *words, run)
    assert (sh.folder / "opens").read_text().count(f'{file.name}"') == 2
