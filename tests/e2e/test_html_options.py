"""The command that the HTML page names gives the page's figures, when a shell runs it."""

import json
import os
from typing import Any

import html_figures as figures
import pytest
from browser import Browser
from harness import LINK_SS, OPENMPI, Builder, Shell
from html_figures import near, page_of, same, table

ODD = ["two  spaces ", 'it\'s "$HOME" `id` *!', "a:b\\c", "7", "-json", "é日", "no\u00a0break"]
ODD += ["tab\t'line\\n\n", "\x1b[31m\u202e", os.fsdecode(b"\xff1"), os.fsdecode(b"\xfe1")]
LABELS = ["first", "again", *ODD, "again", "last"]


@pytest.fixture(scope="module")
def jobs(tmp_path_factory: pytest.TempPathFactory, build: Builder) -> Shell:
    """In the folder "uneven", rank 1 has two more points than rank 0 before each shared label."""
    sh = Shell(tmp_path_factory.mktemp("labels"))
    program = build("html/labels.c", LINK_SS, OPENMPI.tool("mpicc"))
    measure = ["ssrun", "-mpi_trace", "-usertime", "-interval", "1ms", "-o"]
    sh.run(*OPENMPI.run(2), *measure, "even", program, *LABELS)
    first = [*measure, "uneven", str(program), *LABELS]
    second = [*measure, "uneven", str(program), "alone", "alone", *LABELS]
    sh.run(*OPENMPI.run(1), *first, ":", "-np", 1, *second)
    return sh


def check_command(
    sh: Shell, browser: Browser, files: str, choice: str, samples: bool = False
) -> Any:
    browser.go(f"view=overview&{choice}")
    (command,) = browser.get("#options code", "e.innerText")
    report = json.loads(sh.run("bash", "-c", f"{command} -json -heavy -waits {files}").stdout)
    times = ([f"rank {row['rank']}", row["seconds"]] for row in report["processes"])
    same(table(browser, "ranks"), "Rank", "Total", times)
    figures.check_waits_by_rank(browser, report)
    if samples:
        browser.go(f"view=code&{choice}")
        figures.check_metric(browser, report["samples"], report["lines"])
    return report


def phase_addresses(browser: Browser) -> list[str]:
    browser.go("view=overview")
    return browser.get("#phases a[href*=phase]", "e.hash.replace('#view=overview&', '')")


def test_odd_labels(jobs: Shell, browser: Browser) -> None:
    browser.open(page_of(jobs, "even"))
    reports = [check_command(jobs, browser, "even", one) for one in phase_addresses(browser)]
    sent = {report["mpi_peers"][0]["bytes_sent"] for report in reports}
    assert len(sent) == len(set(LABELS))


def test_odd_labels_on_the_command_line(jobs: Shell, browser: Browser) -> None:
    bounds = [label.replace("\\", "\\\\").replace(":", "\\:").replace("7", "\\7") for label in ODD]
    ways = [["-calipers", f"{start}:{end}"] for start, end in zip(bounds[::2], bounds[1::2])]
    for words in [*ways, ["-phase", ODD[1]], ["-phase", ODD[-1]]]:
        browser.open(page_of(jobs, *words, "even"))
        check_command(jobs, browser, "even", "")


@pytest.mark.parametrize(
    "words, choices",
    [
        ("-calipers again:last", ["", "from=4", "to=6", "from=3&to=5", "phase=again"]),
        ("-calipers 2:99 -phase AGAIN", ["", "from=3"]),
        ("-calipers 3 -ranks 1", ["", "from=1"]),
        ("-fold-mpi -native", ["", "from=2&to=9&phase=again"]),
    ],
)
def test_narrowing_a_report(jobs: Shell, browser: Browser, words: str, choices: list[str]) -> None:
    browser.open(page_of(jobs, *words.split(), "even"))
    for choice in choices:
        check_command(jobs, browser, "even", choice, samples=True)
    assert ("-fold-mpi -native" in browser.text("#options")) == ("-native" in words)


def test_a_window_of_time(jobs: Shell, browser: Browser) -> None:
    points = jobs.report("even")["processes"][0]["calipers"]
    start, end = (f"{points[i]['seconds'] * 1e6:.3f}us" for i in (3, 9))
    for window in (f"{start}:{end}", f":{end}", f"{start}:"):
        browser.open(page_of(jobs, "-time", window, "even"))
        for choice in ("", "from=2&to=12"):
            check_command(jobs, browser, "even", choice)


def test_a_sum_of_runs(jobs: Shell, browser: Browser) -> None:
    browser.open(page_of(jobs, "-sum", "even", "uneven"))
    for choice in ("", "from=2&to=5", "phase=again"):
        browser.go(f"view=overview&{choice}")
        command = browser.text("#options code")
        report = json.loads(jobs.run("bash", "-c", f"{command} -json even uneven").stdout)
        shown = sorted(float(row["Total"]) for row in table(browser, "ranks"))
        assert shown == near(sorted(row["seconds"] for row in report["processes"]))
        assert len(shown) == 4


@pytest.mark.parametrize("bounds", ["again:last", "first:", "alone:last", "1:first"])
def test_labels_with_other_numbers_in_each_rank(jobs: Shell, browser: Browser, bounds: str) -> None:
    """No numbers could name a part of such a range, so the page offers only its phases."""
    browser.open(page_of(jobs, "-calipers", bounds, "uneven"))
    assert browser.text("#options code") == f"prof -calipers {bounds}"
    assert not browser.get("#from, #strip")
    for choice in ("from=4&to=5", *phase_addresses(browser)[:1]):
        check_command(jobs, browser, "uneven", choice)


def test_a_phase_that_a_rank_lacks(jobs: Shell, browser: Browser) -> None:
    browser.open(page_of(jobs, "uneven"))
    rows = {row["Phase"]: row for row in table(browser, "phases")}
    phases = {row["label"]: row for row in jobs.report("-phases", "uneven")["phases"]}
    for label, ranks in (("alone", 1), ("again", 2)):
        assert rows[label]["Processes"] == str(ranks)
        assert float(rows[label]["Mean"]) == near(phases[label]["seconds"] / ranks)
    balance = phases["again"]["efficiency"]["load_balance"]
    assert float(rows["again"]["Load balance"]) == pytest.approx(balance, abs=1e-4)
    assert rows["alone"]["Load balance"] == "NaN"
    for choice in ("phase=alone", "from=2&to=5", "from=16"):
        check_command(jobs, browser, "uneven", choice)
