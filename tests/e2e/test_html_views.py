"""Uses the views of the HTML page as a reader would: sorts, searches, picks and follows links."""

import re
from typing import Any

import html_figures as figures
import pytest
from browser import SHIFT, Browser
from harness import LINK_SS, MELT, OPENMPI, ROOT, Builder, Shell, line_of, need
from html_figures import in_both_browsers, near, page_of, same, table
from html_layout import check_every_view, check_readable
from traces import forger

SEASONS = "html/seasons.c"
IN_SIGHT = """(() => {
    const box = e.getBoundingClientRect();
    const seen = document.elementFromPoint(box.x + box.width / 2, box.y + 4);
    return e.contains(seen);
})()"""


@pytest.fixture(scope="module")
def lammps(tmp_path_factory: pytest.TempPathFactory) -> Shell:
    """Debian's LAMMPS has long names and no source lines."""
    sh = Shell(tmp_path_factory.mktemp("lammps"))
    (sh.folder / "in").write_text(re.sub(r"(?m)^run.*", "run 20", MELT.read_text()))
    measure = ["ssrun", "-mpi_trace", "-usertime", "-heap", "-io"]
    sh.run(*OPENMPI.run(2), *measure, need("lmp"), "-in", "in", "-log", "none")
    page_of(sh)
    return sh


@pytest.fixture(scope="module")
def allocated(lammps: Shell) -> Any:
    return lammps.report("-heavy", "-butterfly", "-metric", "allocated")


@pytest.fixture(scope="module")
def seasons(tmp_path_factory: pytest.TempPathFactory, build: Builder) -> Shell:
    """Two processes, one after the other. Only the first has the phase "idle", in which it does
    nothing that is measured."""
    sh = Shell(tmp_path_factory.mktemp("seasons"))
    program = build(SEASONS, LINK_SS)
    script = f"{program} 1 {'sow reap ' * 6} idle; {program} 6 sow reap; true"
    sh.run("ssrun", "-usertime", "-interval", "2ms", "-heap", "-io", "-fpe", "sh", "-c", script)
    page_of(sh)
    return sh


def show(sh: Shell, browser: Browser, address: str = "") -> None:
    browser.open(sh.folder / "report.html", address)


def type_in(browser: Browser, box: str, text: str) -> None:
    """Puts all but the last character there at once, which is quicker."""
    browser.get(box, f"(e.focus(), e.value = {text[:-1]!r})")
    browser.press(text[-1])


def test_code_without_lines(lammps: Shell, allocated: Any, browser: Browser) -> None:
    show(lammps, browser, "view=code&metric=allocated")
    metric, lines = allocated["metrics"]["allocated"], allocated["lines"]
    figures.check_metric(browser, metric, lines)
    unknown = [row for row in lines if not row["line"] and row["function"][0] != "["]
    share = sum(row["exclusive"] for row in unknown) / metric["total"]
    note = browser.text("#no-lines")
    assert note.startswith(f"No source line is known for {share:.1%} of the bytes allocated, ")
    assert "in liblammps" in note and "Compile with -g" in note


def test_a_sorted_column_goes_away(seasons: Shell, browser: Browser) -> None:
    show(seasons, browser, "view=code")
    for column in ("functions-by-3", "lines-by-2") * 2:
        browser.click(f"#{column}")
    assert browser.get("[aria-sort=ascending]") == ["Samples", "Samples"]
    browser.go("view=code&metric=allocated")
    assert browser.get("[aria-sort=descending]") == ["Exclusive", "Exclusive"]
    for name in ("functions", "lines"):
        values = [float(row["Exclusive"]) for row in table(browser, name)]
        assert values == sorted(values, reverse=True) and len(set(values)) > 2


@in_both_browsers
def test_a_pick_is_exact(lammps: Shell, allocated: Any, browser: Browser) -> None:
    """It takes the heaviest function whose name is a part of another's."""
    names = [row["function"] for row in allocated["butterfly"]]
    entry = next(
        row
        for row in allocated["butterfly"]
        if row["callers"] and row["callees"] and names.count(row["function"]) == 1
        if sum(row["function"] in name for name in names) > 1
    )
    name, total = entry["function"], allocated["metrics"]["allocated"]["total"]
    show(lammps, browser, "view=code&metric=allocated")
    type_in(browser, "#functions-filter", f" {name.upper()} ")
    assert len(table(browser, "functions")) > 1
    browser.click(f'#functions [data-value="{name}"] button')
    assert set(browser.get(".frame.match")) - {""} == {name}
    assert browser.text("#flame-found").endswith(f"{entry['inclusive'] / total:.1%} in all")
    for role in ("Caller", "Callee"):
        calls = ([row["function"], row["inclusive"]] for row in entry[f"{role.lower()}s"])
        same(table(browser, f"{role.lower()}s"), role, "Through the call", calls)
    caller = browser.text("#callers tbody tr:first-child button")
    browser.click("#callers tbody button")
    assert browser.text("#picked code") == caller
    assert name in [row["Callee"] for row in table(browser, "callees")]


@in_both_browsers
def test_a_search_leads_to_each_match(lammps: Shell, browser: Browser) -> None:
    browser.screen(800, 700)
    show(lammps, browser, "view=code&metric=allocated")
    type_in(browser, "#flame-search", "memory::s ")
    count = int(browser.text("#flame-found").split()[2])
    assert count > 5
    for key, modifiers, at in [("Enter", 0, 2), ("Enter", SHIFT, 1), ("Enter", SHIFT, count)]:
        browser.press(key, modifiers=modifiers)
        assert browser.text("#flame-found").startswith(f"{at} of {count} matches: ")
        assert browser.get(".frame.current.match", IN_SIGHT) == [True]
        assert "Memory::s" in browser.text(".frame.current")
    browser.click("#flame-next")
    assert browser.text("#flame-found").startswith("1 of ")
    type_in(browser, "#flame-search", "no such name")
    assert browser.text("#flame-found") == "No match" and not browser.get(".frame.match")


def test_a_total_opens_the_whole_flame_graph(seasons: Shell, browser: Browser) -> None:
    show(seasons, browser, "view=code&metric=allocated")
    browser.click(".frame:last-child")
    assert browser.get(".frame.caller")
    browser.go("view=code&metric=allocated&from=1")
    browser.click("#tab-heap")
    browser.click("#total-allocated")
    assert browser.get(".frame") and not browser.get(".frame.caller, .frame.match")


def test_first_exceptions_of_several_processes(seasons: Shell, browser: Browser) -> None:
    show(seasons, browser)
    for choice, calipers in (("", ":"), ("from=4", "4:")):
        browser.go(f"view=fpe&{choice}")
        figures.check_exceptions(browser, seasons.report("-calipers", calipers))
    (alone,) = seasons.report("-phase", "idle")["processes"]
    browser.go("view=overview")
    (row,) = [row for row in table(browser, "phases") if row["Phase"] == "idle"]
    assert float(row["Mean"]) == near(alone["seconds"])


def test_a_part_in_which_nothing_happens(seasons: Shell, browser: Browser) -> None:
    show(seasons, browser)
    for address in ("overview", "heap", "io", "fpe", "code&metric=read"):
        browser.go(f"view={address}&phase=idle")
        assert not re.search(
            r"(takes|in|at|has|:) 0 (in|of|calls|blocks|samples)", browser.text("#view")
        )
    browser.go("view=io&phase=idle")
    assert browser.text(".findings strong") == "No I/O call was made."


@in_both_browsers
def test_the_matrix_keeps_its_cell(sh: Shell, build: Builder, browser: Browser) -> None:
    sh.run(forger(build, ROOT / "tests/programs/html/crowd.c"), ".", 120, 1, 1)
    browser.screen(height=600)
    browser.open(page_of(sh), "view=mpi")
    width = browser.get("#matrix", "e.clientWidth")[0]
    across, down = ((40 + (rank + 1) * (width - 40) / 120) / width for rank in (90, 88))
    browser.click("#matrix", across, down)
    assert browser.text("#matrix-readout").startswith("rank 89, peer 90; bytes sent: ")
    browser.press("ArrowRight", "ArrowDown")
    browser.get("#matrix-measure", "e.focus()")
    browser.press("ArrowDown")
    assert browser.text("#matrix-readout") == "rank 90, peer 91; messages sent: 1"
    browser.click("#matrix-all")
    assert browser.text("#matrix-readout") == "rank 90–91, peer 90–91; messages sent: 1"
    check_every_view(browser)


def test_findings_lead_to_evidence_and_source(seasons: Shell, browser: Browser) -> None:
    show(seasons, browser)
    browser.click(".findings [data-kind=exceptions] .opener")
    assert "the NaN" in browser.text(".line.here")
    browser.click(".findings [data-kind=exceptions] a")
    assert browser.get(".linked", IN_SIGHT) == [True]
    assert f"seasons.c:{line_of(SEASONS, 'the NaN')}" in browser.text(".linked")
    assert "the NaN" in browser.text(".line.here")

    browser.go("view=overview")
    hottest = re.findall(r"is in (\w+)", figures.finding(browser, "hot_function"))
    browser.click(".findings [data-kind=hot_function] a")
    assert browser.get("#picked code") == hottest and "BURN" in browser.text(".linked .line.here")


def test_every_finding_leads_somewhere(rod: Shell, browser: Browser) -> None:
    browser.open(page_of(rod))
    links = browser.get("li[data-kind]", "[e.dataset.kind, e.querySelector('a')?.hash]")
    assert {"load_imbalance", "wait", "mpi_site", "costliest"} <= {kind for kind, _ in links}
    for kind, address in links:
        browser.go(address)
        if "section=" in address:
            assert browser.get(f"#{address.split('=')[-1]} h2", IN_SIGHT) == [True], kind
        elif "&" in address:
            assert browser.get(".linked"), kind


@in_both_browsers
def test_long_names_can_be_read(lammps: Shell, browser: Browser) -> None:
    show(lammps, browser)
    check_every_view(browser, "metric=allocated")
    browser.screen(800, 300, dark=True)
    browser.go("view=code&metric=allocated")
    type_in(browser, "#flame-search", "LAMMPS_NS::Pair")
    assert browser.get(".frame.caller")
    browser.click("#functions-more")
    check_readable(browser)


def test_ranges_and_source_can_be_read(rod: Shell, seasons: Shell, browser: Browser) -> None:
    browser.open(page_of(rod))
    check_every_view(browser, "phase=solve")
    show(seasons, browser)
    check_every_view(browser, "from=2&to=9")
