"""sscompare -scaling finds what keeps a program from scaling."""

import re
from html.parser import HTMLParser
from typing import Any, Optional

import pytest
from harness import LINK_SS, OPENMPI, PROGRAMS, Builder, Shell, Word, line_of
from pytest import approx
from test_sscompare import compare
from traces import forger

AMDAHL = "tools/amdahl.c"


def study(sh: Shell, *words: Word) -> Any:
    return compare(sh, "-scaling", *words)["scaling"]


def column(result: Any, key: str) -> list[Any]:
    return [run[key] if key in run else run["factors"][key] for run in result["runs"]]


def by_name(result: Any) -> dict[str, Any]:
    return {row["call"] or row["function"]: row for row in reversed(result["rows"])}


def forge(sh: Shell, build: Builder, folder: str, *numbers: int) -> str:
    (sh.folder / folder).mkdir()
    sh.run(forger(build, PROGRAMS / "tools/lockstep.c"), folder, *numbers)
    return folder


def forge_three(sh: Shell, build: Builder) -> list[str]:
    return [
        forge(sh, build, "four", 4, 400, 200, 100),
        forge(sh, build, "one", 1, 800, 0, 0),
        forge(sh, build, "two", 2, 400, 400, 100),
    ]


def test_the_figures_of_simulated_jobs(sh: Shell, build: Builder) -> None:
    runs = forge_three(sh, build)
    result = study(sh, *runs)
    assert column(result, "operand") == ["one", "two", "four"]
    for key, values in {
        "ranks": [1, 2, 4],
        "seconds": [0.8, 0.5, 0.5],
        "mpi_startup_seconds": [0.1, 0.1, 0.1],
        "speedup": [1, 1.6, 1.6],
        "efficiency": [1, 0.8, 0.4],
        "global": [1, 0.8, 0.4],
        "computation": [1, 1, 0.8],
        "parallel": [1, 0.8, 0.5],
        "load_balance": [1, 1, 0.625],
        "communication": [1, 0.8, 0.8],
        "serialisation": [1, 1, 1],
        "transfer": [1, 0.8, 0.8],
    }.items():
        assert column(result, key) == approx(values, abs=1e-3), key
    rows = [(r["call"] or r["function"], r["seconds"], r["loss"]) for r in result["rows"]]
    assert rows == [
        ("MPI_Allreduce", approx([0, 0.1, 0.25], abs=1e-4), approx(0.5)),
        ("[outside MPI]", approx([0.8, 0.4, 0.25]), approx(0.1)),
    ]
    text = sh.run("sscompare", "-scaling", *runs).stdout
    assert "falls most is load balance, to 62.5%" in " ".join(text.split())
    assert re.search(r" 4 +1 +0.500 +1.60 +4.00 +40.0% +\|#{8}\.{12}\| +four\n", text)

    weak = study(sh, "-weak", "two", "four")
    assert column(weak, "efficiency") + column(weak, "speedup") == approx([1, 1, 1, 2])
    assert weak["rows"][0]["loss"] == approx(0.3)


def test_the_ways_to_name_runs(sh: Shell, build: Builder) -> None:
    runs = forge_three(sh, build)
    sh.run("ssaggregate", "-e", "four", "-o", "four.ssrt")
    seconds = approx(column(study(sh, *runs), "seconds"))
    for words in (["four.ssrt", "one/0", "two/*"], ["two/1", "four", "two/0", "one", "./one/"]):
        result = study(sh, *words)
        assert column(result, "seconds") == seconds and column(result, "repeats") == [1, 1, 1]
    again = study(sh, "two", "one", forge(sh, build, "again", 2, 600, 600, 100))["runs"][1]
    keys = ("repeats", "seconds", "min_seconds", "max_seconds")
    assert [again[key] for key in keys] == approx([2, 0.6, 0.5, 0.7])
    assert again["factors"]["global"] == approx(again["efficiency"])
    assert column(study(sh, "-ranks", 0, *runs), "ranks") == [1, 2, 4]
    assert column(study(sh, "-threads", "4, 1", "two", "four"), "operand") == ["four", "two"]


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict[str, Optional[str]]]] = []
        self.texts: list[str] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Optional[str]]]) -> None:
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.texts.append(data)


def test_the_page(sh: Shell, build: Builder) -> None:
    runs = [*forge_three(sh, build), forge(sh, build, "<script>&\x1b", 8, 100, 100, 0)]
    assert sh.run("sscompare", "-scaling", "-html", "page.html", *runs).stdout == ""
    page = Page((sh.folder / "page.html").read_text())
    assert r"<script>&\x1b" in page.texts and "load balance at 4: 62.5%" in page.texts
    assert not [tag for tag, has in page.tags if tag == "script" or {"src", "href"} & set(has)]
    lines = [str(has["points"]).split() for tag, has in page.tags if tag == "polyline"]
    ideal, measured = ([float(point.split(",")[1]) for point in line] for line in lines[:2])
    assert measured[0] == ideal[0] and measured[3] == ideal[3]
    assert measured[1] == measured[2] > ideal[1] > ideal[2]
    assert "experiment file" in sh.run("sscompare", "-weak", "-html", "one/0", status=1).stderr


@pytest.mark.parametrize("experiments", ["-mpi -usertime", "-usertime", "-mpi -pcsamp"])
def test_ranks_that_spin_are_no_function(sh: Shell, build: Builder, experiments: str) -> None:
    program = build(AMDAHL, ["-DRANKS", *LINK_SS], OPENMPI.tool("mpicc"))
    ssrun = ["ssrun", "-o", "all", *experiments.split(), "-interval", "2ms"]
    sh.run(*ssrun, build(AMDAHL, LINK_SS, name="serial"), 200, 80, 200)
    sh.run(*OPENMPI.run(2), *ssrun, program, 200, 80, 200)
    result = study(sh, "all")
    assert column(result, "program") == ["serial", "amdahl"]
    assert (column(result, "ranks"), column(result, "threads")) == ([1, 2], [1, 1])
    rows = by_name(result)
    assert rows["shared"]["seconds"] == approx([0.2, 0.1], abs=0.025)
    assert rows["everywhere"]["seconds"] == approx([0.08, 0.08], abs=0.025)
    assert rows["alone"]["seconds"] == approx([0.2, 0.1], abs=0.025)
    assert rows["alone"]["slowest_seconds"] == approx([0.2, 0.2], abs=0.025)
    assert rows["alone"]["loss"] > rows["everywhere"]["loss"] > rows["shared"]["loss"]
    assert not [name for name in rows if re.search("yield|progress|mca_|MPI_Init", name)]
    if "-mpi" in experiments:
        assert rows["MPI_Barrier"]["line"] == line_of(AMDAHL, "MPI_Barrier")
        assert rows["MPI_Barrier"]["seconds"][1] > 0.05
    half = by_name(study(sh, "-phase", "first", "all"))
    assert half["shared"]["seconds"] == approx([0.1, 0.05], abs=0.025)


@pytest.mark.parametrize("flags", ["-fopenmp", "-pthread"])
def test_threads(sh: Shell, build: Builder, flags: str) -> None:
    program = build(AMDAHL, [flags, *LINK_SS])
    for threads in (3, 1, 2):
        ssrun = ["ssrun", "-o", f"study/{threads}", "-usertime", "-interval", "2ms"]
        sh.run(*ssrun, program, 240, 0, 150, threads)
    result = study(sh, "study")
    assert (column(result, "ranks"), column(result, "threads")) == ([1, 1, 1], [1, 2, 3])
    rows = by_name(result)
    assert rows["shared"]["seconds"] == approx([0.24, 0.12, 0.08], abs=0.025)
    assert rows["alone"]["slowest_seconds"][2] == approx(0.15, abs=0.025)
    assert [row["function"] for row in result["rows"] if row["function"] != "[OpenMP]"][
        0
    ] == "alone"
    assert not [row for row in result["rows"] if "gomp" in (row["dso"] or "")]
    assert column(result, "computation") == approx([1, 1, 1], abs=0.15)
    assert result["runs"][2]["factors"]["threads"] < 0.65


def test_refusals(sh: Shell, build: Builder) -> None:
    forge_three(sh, build)
    for words, status, message in [
        ("-scaling two", 1, "there is one run, which has 2 ranks with 1 thread"),
        ("-scaling one none", 1, "none: cannot be opened"),
        ("-scaling -phase x one two", 1, "one: "),
        ("-scaling -phase x -phase y one two", 2, "once, for all runs"),
        ("-scaling -fail-above 5% one two", 2, "does not go with -scaling"),
        ("-scaling -threads 2 one two", 2, "one number for each operand"),
        ("-scaling -threads 0,x one two", 2, "as in 1,2,4"),
        ("-html page one two", 2, "-html needs -scaling"),
        ("one two four", 2, "or give -scaling"),
    ]:
        result = sh.run("sscompare", *words.split(), status=status)
        assert message in result.stderr and result.stdout == ""
