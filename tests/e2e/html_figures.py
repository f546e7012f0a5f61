"""Holds the figures on an open HTML report to those of prof -json."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any, Callable, Iterable, Sequence

import pytest
from browser import Browser
from harness import Shell

Row = dict[str, Any]

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)

# Shows all of a table's rows, and gives each by its column titles, with figures unrounded.
READ_TABLE = """((id) => {
    const more = () => document.getElementById(id + "-more");
    while (more()?.textContent.endsWith("more")) more().click();
    const [head, ...rows] = document.querySelectorAll(`#${id} tr:not(.source)`);
    return rows.map((row) => Object.fromEntries([...row.cells].map(
        (cell, i) => [head.cells[i].textContent, cell.dataset.value])));
})"""


def page_of(sh: Shell, *words: str) -> Path:
    assert not sh.run("prof", "-html", "report.html", *words).stdout
    return sh.folder / "report.html"


def table(browser: Browser, name: str) -> list[Row]:
    return list(browser.run(f"{READ_TABLE}({json.dumps(name)})"))


def near(figures: Any) -> Any:
    """The page keeps whole nanoseconds in each segment."""
    return pytest.approx(figures, rel=1e-9, abs=2e-7)


def same(rows: list[Row], keys: str, columns: str, expected: Iterable[Sequence[Any]]) -> None:
    """Each expected row has the keys' values, then the columns'. Rows with one key are summed."""
    titles = columns.split("|")

    def summed(lines: Iterable[Sequence[Any]]) -> dict[Any, float]:
        sums: dict[Any, float] = {}
        for line in lines:
            for title, value in zip(titles, line[-len(titles) :], strict=True):  # noqa: E203
                key = (*map(str, line[: -len(titles)]), title)
                sums[key] = sums.get(key, 0) + float(value)
        return sums

    shown = ([row[title] for title in keys.split("|") + titles] for row in rows)
    assert summed(shown) == near(summed(expected))


def pick(rows: Iterable[Row], name: Callable[[Row], Sequence[Any]], keys: str) -> list[list[Any]]:
    return [[*name(row), *(row[key] for key in keys.split())] for row in rows]


def site(row: Row) -> list[str]:
    where = os.path.basename((row["file"] if row["line"] else row["dso"]) or "")
    where += f":{row['line']}" if row["line"] else ""
    return [f"{row['function']} ({where})" if where else row["function"]]


def call_site(row: Row) -> list[str]:
    return [row["call"], *site(row)]


def check_phases(browser: Browser, report: Any) -> None:
    """Those with labels: the page may put several without one together."""
    count = len(report["processes"])
    phases = [phase for phase in report["phases"] if phase["label"]]
    rows = [row for row in table(browser, "phases") if not row["Phase"].startswith("(")]
    if len(report["phases"]) > 1:
        expected = ([row["label"], row["seconds"], row["intervals"] / count] for row in phases)
        same(rows, "Phase", "Time|Intervals", expected)


def finding(browser: Browser, kind: str) -> str:
    return browser.text(f".findings [data-kind={kind}]")


def check_findings(browser: Browser, report: Any) -> None:
    """The page has prof's own sentences, or for a range, the command that gives them."""
    options = browser.text("#options code").removeprefix("prof ")
    if browser.get("#findings-command"):
        assert "-calipers" in options
        assert browser.text("#findings-command code").endswith(options)
        assert not browser.get(".findings")
        return
    expected = [[row["kind"], row["text"]] for row in report["findings"]]
    waits = [row for row in expected if row[0] == "wait"]
    clauses = report["trace"]["findings"] if "trace" in report else []
    assert [text for _, text in waits] == [f"{one[0].upper()}{one[1:]}." for one in clauses]
    if "-phase" in options:  # the page knows the late ranks' samples only for the whole run
        for row in waits:
            row[1] = re.sub(r"; meanwhile rank .*%\)", "", row[1])
    sentence = "e.childNodes[0].textContent + (e.childNodes[1].textContent.trimEnd())"
    assert browser.get(".findings li", f"[e.dataset.kind, {sentence}]") == expected


def check_mpi_overview(browser: Browser, report: Any) -> None:
    expected = (
        [
            f"rank {row['rank']}",
            row["seconds"],
            row["recorded_seconds"] - row["mpi_seconds"],
            row["mpi_seconds"] - row["mpi_startup_seconds"],
        ]
        for row in report["processes"]
    )
    same(table(browser, "ranks"), "Rank", "Total|Outside MPI|In MPI", expected)
    summary = report["mpi_summary"]
    for name, value in {"share": summary["share"], **summary["efficiency"]}.items():
        if name not in ("serialisation", "transfer"):
            assert browser.text(f"#mpi-{name} b") == f"{value:.1%}"
    check_findings(browser, report)
    if browser.get("#findings-command"):
        return
    assert f"MPI takes {summary['share']:.1%} of" in finding(browser, "mpi_share")
    words = "is {parallel:.1%}: load balance {load_balance:.1%} times communication efficiency "
    words += "{communication:.1%}."
    assert words.format(**summary["efficiency"]) in finding(browser, "efficiency")
    uneven, sentence = summary["imbalance"], finding(browser, "load_imbalance")
    assert bool(sentence) == bool(uneven)
    if uneven:
        assert f"rank {uneven['busiest_rank']} works" in sentence
        assert f"and rank {uneven['waiting_rank']} only" in sentence
        assert f"up to {uneven['fraction']:.0%} of" in sentence
        assert not uneven["call"] or f"most in {uneven['call']} " in sentence
        assert not uneven.get("line") or f":{uneven['line']})." in sentence


def check_mpi_calls(browser: Browser, report: Any) -> None:
    calls = [row for row in report["mpi"] if row["call"] not in ("MPI_Init", "MPI_Finalize")]
    keys = "seconds calls max_seconds bytes_sent bytes_received"
    expected = pick(calls, lambda row: [row["call"]], keys)
    same(table(browser, "calls"), "Call", "Time|Calls|Longest|Sent|Received", expected)
    sites = [{**call, **row, **row["per_rank"]} for call in calls for row in call["sites"]]
    expected = pick(sites, call_site, "seconds calls min max")
    same(table(browser, "sites"), "Call|Site", "Time|Calls|Min (rank)|Max (rank)", expected)
    for kind in ("sent", "received", "collective"):
        sizes = [row for row in report["mpi_sizes"] if row["kind"] == kind]
        expected = pick(sizes, lambda row: [row["min_bytes"]], "messages bytes")
        same(table(browser, f"sizes-{kind}"), kind.capitalize(), "Messages|Volume", expected)


def check_peers(browser: Browser, report: Any) -> None:
    keys = "rank peer bytes_sent messages_sent bytes_received messages_received"
    expected = pick(report["mpi_peers"], lambda row: [], keys)
    same(table(browser, "peers"), "Rank|Peer", "Sent|Sends|Received|Receives", expected)


def check_waits(browser: Browser, report: Any) -> None:
    expected = pick(
        report["waits"],
        lambda row: [*call_site(row), row["kind"].replace("_", " ")],
        "seconds count",
    )
    same(table(browser, "waits"), "Call|Site|Kind", "Time|Waits", expected)


def check_waits_by_rank(browser: Browser, report: Any) -> None:
    keys = "waited_seconds caused_seconds critical_seconds"
    selected = [row for row in report["trace"]["ranks"] if row["waited_seconds"] is not None]
    expected = pick(selected, lambda row: [f"rank {row['rank']}"], keys)
    same(table(browser, "ranks"), "Rank", "Waited|Caused|On path", expected)


def check_metric(browser: Browser, metric: Any, lines: list[Row]) -> None:
    assert browser.get("#metric-total", "+e.dataset.value") == near([metric["total"]])
    functions = [row for row in metric["functions"] if metric["total"]]
    expected = pick(functions, lambda row: [row["function"]], "exclusive inclusive")
    same(table(browser, "functions"), "Function", "Exclusive|Inclusive", expected)
    shown = table(browser, "lines")
    for row in shown:  # a function without a name has its callers in place of its object
        row["Line"] = re.sub(r"^((.*)\+0x\w+) \(from .*", r"\1 (\2)", row["Line"])
    same(shown, "Line", "Exclusive", pick(lines, site, "exclusive"))
    inclusive = Counter({row["function"]: row["inclusive"] for row in functions})
    frames = browser.get(".frame", "[e.textContent, +e.dataset.value]")
    if inclusive["main"] > 0.02 * metric["total"]:
        assert [value for name, value in frames if name == "main"] == near([inclusive["main"]])


def check_heap(browser: Browser, report: Any) -> None:
    heap = report["heap"]
    totals = [heap[key] for key in ("bytes", "allocations", "peak_bytes", "leaked_bytes")]
    assert browser.get(".tiles a", "+e.dataset.value") == totals
    sites = [{**row, "growth": row["bytes"] - row["freed_bytes"]} for row in heap["sites"]]
    expected = pick(sites, site, "bytes allocations peak_bytes growth leaked_bytes")
    columns = "Allocated|Allocations|At the peak|Growth|Leaked"
    same(table(browser, "heap-sites"), "Site", columns, expected)


def check_io(browser: Browser, report: Any) -> None:
    keys = "seconds calls bytes_read bytes_written small_transfers"
    columns = "Time|Calls|Read|Written|Small"
    files = pick(report["io"]["files"], lambda row: [row["path"]], keys)
    same(table(browser, "io-files"), "File", columns, files)
    same(table(browser, "io-sites"), "Site", columns, pick(report["io"]["sites"], site, keys))


def check_exceptions(browser: Browser, report: Any) -> None:
    expected = pick(
        report["fpe"],
        lambda row: [row["kind"].replace("_", " "), *site(row)],
        "count first_seconds",
    )
    same(table(browser, "fpe-sites"), "Kind|Site", "Count|First", expected)
