"""Options and variables as people type them give the result of the plain form."""

import gzip
import shlex
import shutil
import tarfile
from pathlib import Path

import pytest
from harness import LINK_SS, Builder, Shell


def settings_of(sh: Shell, words: str, **variables: str) -> list[str]:
    """The experiment and the interval that ssrun takes from its words and variables."""
    env = {f"_SPEEDSHOP_{name}": value for name, value in variables.items()}
    lines = sh.run("ssrun", "-v", *shlex.split(words), "true", env=env).stderr.splitlines()
    assert not [line for line in lines if "ignored" in line]
    return [line for line in lines if line.startswith(("ssrun: experiment:", "ssrun: interval:"))]


@pytest.mark.parametrize(
    "plain, typed",
    [
        ("-mpi", ["-exp MPI", "-MPI", "--Exp=' mpi '", "–mpi"]),
        ("-mpi_trace", ["-mpi-trace", "-exp MPI-Trace"]),
        ("-exp heap,io", ["-exp 'heap, io'", "-exp 'Heap IO'", "-exp 'heap + io'"]),
        ("-interval 1ms", ["-interval '1 ms'", "-interval 1MSEC", "-interval 1e-3s"]),
        ("-interval 500us", ["-interval 500µs", "-interval '500\u00a0μs'", "-interval 0,500ms"]),
        ("-interval 1s", ["-interval 1sec", "-interval '1 second'", "-INTERVAL '1s\r'"]),
        ("-interval 1.5ms", ["-interval 1,5ms", "-mo 'UT, 1500, 2 : CU'"]),
    ],
)
def test_ssrun(sh: Shell, plain: str, typed: list[str]) -> None:
    expected = settings_of(sh, plain)
    assert expected
    for words in typed:
        assert settings_of(sh, words) == expected, words


def test_variables(sh: Shell) -> None:
    typed = dict(EXPERIMENT_TYPE="UserTime, io\r", INTERVAL=" 2 ms", MAX_SIZE="2 G", DEPTH="3 ")
    assert settings_of(sh, "", **typed) == settings_of(sh, "-usertime -io -interval 2ms")


def test_ranks(sh: Shell) -> None:
    for rank in range(4):
        env = dict(PMI_RANK=str(rank), PMI_SIZE="4", _SPEEDSHOP_RUN_ID="job")
        sh.run("ssrun", "-ranks", "0, 2 - 3", "true", env=env)
    report = sh.report()
    assert [process["rank"] for process in report["processes"]] == [0, 2, 3]
    assert not [warning for warning in report["warnings"] if "missing" in warning]
    for typed in ("0, 2", "0 2", " 0;2 ", "0 – 2"):
        assert sh.report("-ranks", typed) == sh.report("-ranks", "0,2")
    assert sh.run("sscompare", "-ranks", "0, 2", "-ranks", " 3").stdout == (
        sh.run("sscompare", "-ranks", "0,2", "-ranks", "3").stdout
    )
    assert "-ranks 0,2" in sh.run("prof", ".", "-ranks", 0, 2, status=1).stderr


@pytest.mark.parametrize(
    "words, advice",
    [
        ("-interval 1,500ms", "1.5ms or 1500us"),
        ("-interval 1m", "(us, ms or s)"),
        ("-max-size 1,024", "1.5G or 1500M"),
        ("-exp heap, io", "quote it"),
    ],
)
def test_doubtful_values_are_refused(sh: Shell, words: str, advice: str) -> None:
    assert advice in sh.run("ssrun", *words.split(), "true", status=125).stderr


@pytest.mark.parametrize("command", ["ssrun", "prof", "sscompare", "ssaggregate", "ssusage"])
def test_h_is_help(sh: Shell, command: str) -> None:
    assert sh.run(command, "-h").stdout == sh.run(command, "-help").stdout != ""


@pytest.fixture
def run(sh: Shell, build: Builder) -> Path:
    program = build("prof/labels.c", LINK_SS)
    sh.run("ssrun", "-interval", "1ms", program, "setup", "solve", "io", "Io")
    return sh.folder / sh.files()[0]


def test_reports(sh: Shell, run: Path) -> None:
    ranges = ["'1 : 2'", "1-2", "'1 2'", "1..2", "'1 – 2'"]
    for plain, typed in {
        "prof -calipers 1:2": [f"prof -calipers {words}" for words in ranges],
        "prof -calipers 2:": ["prof -calipers '2 : '"],
        "prof -json -quit 1": ["prof -JSON -q ' 1'", "prof —json -Quit=1"],
        "prof -quit 0.5%": ["prof -quit '0,5 %'"],
        "prof -quit 90cum%": ["prof -quit '90 CUM%'"],
        "prof -metric all": ["prof -metric 'All '"],
        "sscompare -by line -calipers 1:2 -calipers 2:3": [
            "sscompare -by Line -calipers '1 : 2' -calipers 2-3"
        ],
    }.items():
        expected = sh.run(*plain.split()).stdout
        for words in typed:
            assert sh.run(*shlex.split(words)).stdout == expected, words
    assert sh.report("-calipers", "Setup : solve")["samples"] == (
        sh.report("-calipers", "1:2")["samples"]
    )
    for typed_phase, first in (("SOLVE", 2), ("io", 3), ("Io", 4)):
        seconds = sh.report("-calipers", first, first + 1)["processes"][0]["seconds"]
        assert sh.report("-phase", typed_phase)["processes"][0]["seconds"] == seconds
    assert "no caliper point labelled" in sh.run("prof", "-phase", "IO", status=1).stderr
    assert "as in 1:2" in sh.run("prof", "-calipers", "1,2", status=2).stderr

    for words in ("-calipers 1 : 2", "-calipers 1: 2", "-calipers 1 solve", "-phase setup 2"):
        result = sh.run("prof", *words.split(), run, status=1)
        assert "as in -calipers 1:2" in result.stderr and not result.stdout
    assert "absent: " in sh.run("prof", run, "absent").stdout


def test_packed_files(sh: Shell, run: Path) -> None:
    for folder in ("zipped", "tarred"):
        (sh.folder / folder).mkdir()
    (sh.folder / f"zipped/{run.name}.gz").write_bytes(gzip.compress(run.read_bytes()))
    with tarfile.open(sh.folder / "tarred/run.tar.gz", "w:gz") as archive:
        archive.add(run)
    for command in (["prof"], ["sscompare", "."], ["ssaggregate", "-o", "all"]):
        for folder, cure in (("zipped", "gunzip zipped/"), ("tarred", "tar xf tarred/run.tar.gz")):
            last = sh.run(*command, folder, status=1).stderr.splitlines()[-1]
            assert "unpack them first" in last and cure in last
    shutil.copy(sh.folder / "tarred/run.tar.gz", sh.folder)
    assert "unpack" not in sh.run("prof").stdout
