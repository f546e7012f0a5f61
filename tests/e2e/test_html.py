"""Tests the page that prof -html writes, in a headless browser."""

import os
import shlex
import time
from typing import Any

import html_figures as figures
import pytest
from browser import SHIFT, Browser
from harness import LINK_SS, OPENMPI, ROOT, Builder, Shell, line_of
from html_figures import finding, in_both_browsers, near, page_of, pick, same, table
from html_layout import check_every_view
from test_callers import stripped
from traces import FORGE

SEASONS = "html/seasons.c"
MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- '&amp;"


def seasons(sh: Shell, build: Builder, steps: int, *labels: str) -> None:
    experiments = ["-usertime", "-interval", "2ms", "-heap", "-io", "-fpe"]
    sh.run("ssrun", *experiments, build(SEASONS, LINK_SS), steps, *labels)


def picked(sh: Shell, browser: Browser, *words: str) -> Any:
    """Returns prof's report for the options that the page names for the chosen range."""
    return sh.report("-phases", "-heavy", *words, *shlex.split(browser.text("#options code"))[1:])


def check_seasons(sh: Shell, browser: Browser, choice: str) -> None:
    browser.go(f"view=overview&{choice}")
    report = picked(sh, browser, "-metric", "all")
    figures.check_phases(browser, report)
    figures.check_findings(browser, report)
    checks = {"heap": figures.check_heap, "io": figures.check_io, "fpe": figures.check_exceptions}
    for view, check in checks.items():
        browser.go(f"view={view}&{choice}")
        check(browser, report)
        has_findings = "from" not in choice
        assert bool(browser.get(".findings li")) == has_findings
        assert bool(browser.get("#findings-command")) != has_findings
    assert len(report["metrics"]) == 9
    samples = {**report["samples"], "lines": report["lines"]}
    for name, metric in {**report["metrics"], "samples": samples}.items():
        browser.go(f"view=code&metric={name}&{choice}")
        figures.check_metric(browser, metric, metric["lines"])


def test_traced_example_agrees_with_json(rod: Shell, browser: Browser) -> None:
    browser.open(page_of(rod))
    assert browser.get("#tabs [id]") == ["Overview", "Timeline", "MPI", "Code"]
    choices = {"": "", "from=1&to=2": "-calipers 1:2", "from=3": "-calipers 3:"}
    for choice, options in {**choices, "phase=solve": "-phase solve"}.items():
        browser.go(f"view=overview&{choice}")
        assert browser.text("#options code") == (options and f"prof {options}")
        report = picked(rod, browser, "-waits")
        figures.check_phases(browser, report)
        figures.check_mpi_overview(browser, report)
        figures.check_waits_by_rank(browser, report)
        assert "from" in choice or " waited " in finding(browser, "wait")
        if not choice:
            assert "rank 3 works" in finding(browser, "load_imbalance")
        browser.go(f"view=mpi&{choice}")
        figures.check_mpi_calls(browser, report)
        figures.check_peers(browser, report)
        browser.go(f"view=timeline&{choice}")
        figures.check_waits(browser, report)
        browser.go(f"view=code&{choice}")
        figures.check_metric(browser, report["samples"], report["lines"])


@pytest.mark.parametrize("words", [(), ("waits",)], ids=["working", "waiting"])
def test_ranks_recorded_for_unequal_times(
    sh: Shell, build: Builder, browser: Browser, words: tuple[str, ...]
) -> None:
    program = build("mpi/spans.c", LINK_SS, OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", program, "suspended", *words)
    browser.open(page_of(sh))
    assert "unequal times" in finding(browser, "unequal_times")
    figures.check_mpi_overview(browser, sh.report())


def test_what_if(rod: Shell, browser: Browser) -> None:
    words = ("-whatif", "main=2x", "-whatif", "balance,network")
    report = rod.report("-waits", *words)
    rod.run("prof", "-html", "whatif.html", *words)
    browser.open(rod.folder / "whatif.html")
    keys = "measured_seconds seconds error_seconds gain"
    expected = pick(report["whatif"], lambda row: [row["change"]], keys)
    same(table(browser, "whatif"), "Change", "Measured|Predicted|Error|Saves", expected)
    for name in ("serialisation", "transfer"):
        assert browser.text(f"#mpi-{name} b") == f"{report['trace']['efficiency'][name]:.1%}"
    browser.click("#phases a[href*=phase]")
    assert not browser.get("#whatif, #mpi-transfer")
    assert any("prof -whatif CHANGE -phase" in text for text in browser.get("p"))


def test_window_of_some_ranks(rod: Shell, browser: Browser) -> None:
    points = rod.report()["processes"][0]["calipers"]
    start, length = points[2]["seconds"], points[3]["seconds"] - points[2]["seconds"]
    window = f"-time={start + 0.4 * length:.6f}:{start + 0.5 * length:.6f}"
    browser.open(page_of(rod, window, "-ranks", "1-2"), "view=timeline&phase=solve")
    assert browser.text("#options code").startswith("prof -phase solve -ranks 1-2 -time ")
    report = picked(rod, browser)
    assert report["waits"]
    figures.check_waits(browser, report)
    shown = viewport(browser)
    assert [shown["from"] / 1e9, shown["to"] / 1e9] == near(
        [report["trace"][key] for key in ("start", "end")]
    )
    assert shown["bottom"] == 2 and shown["messages"] > 0


def test_every_metric_follows_the_range(sh: Shell, build: Builder, browser: Browser) -> None:
    seasons(sh, build, 4, "sow", "reap", "rest")
    browser.open(page_of(sh))
    nan = line_of(SEASONS, "the NaN")
    assert f"came from reap (seasons.c:{nan})" in finding(browser, "exceptions")
    for choice in ("", "phase=reap", "from=5&to=9", "from=3&to=12&phase=reap"):
        check_seasons(sh, browser, choice)

    browser.open(page_of(sh, "-calipers", "4:9", "-metric", "leaked"), "view=code")
    assert browser.text("#options code") == "prof -calipers 4:9"
    assert browser.text("#metric-total").startswith("Bytes leaked")
    assert browser.get("#from option", "parseInt(e.textContent)") == [4, 5, 6, 7, 8]
    check_seasons(sh, browser, "from=6")


def test_many_points_are_summarised(sh: Shell, build: Builder, browser: Browser) -> None:
    seasons(sh, build, 10000, "sow", "reap")
    browser.open(page_of(sh))
    marks = browser.get("#from option", "parseInt(e.textContent)")
    assert 20 < len(marks) <= 128
    assert f"at {len(marks) + 1} of the 20,002 caliper points" in browser.text("#picker")
    check_seasons(sh, browser, f"from={marks[2]}&to={marks[-3]}&phase=reap")


@in_both_browsers
def test_names_stay_text(sh: Shell, build: Builder, browser: Browser) -> None:
    odd = os.fsdecode(b"a\x1b[31m\n\xff\xe2\x80\xae\xc3\xa9")
    program = build(SEASONS, LINK_SS, name="<u>&lt;")
    sh.run("ssrun", "-usertime", "-interval", "2ms", "-io", program, 1, MARKUP, odd, "__proto__")
    browser.open(page_of(sh))
    labels = [MARKUP, "a\\x1b[31m\\x0a\ufffd\\u202eé", "__proto__"]
    assert browser.get("#phase option") == ["all", *labels]
    assert browser.get("#phases a")[1:] == labels
    browser.click("#phases tr:nth-child(3) a")
    assert [phase["label"] for phase in picked(sh, browser)["phases"]] == [MARKUP]
    browser.click("#tab-io")
    assert [row["File"] for row in table(browser, "io-files")] == [f'{sh.folder}/<i>loft"']
    browser.click("#tab-code")
    assert 'the sowing <b>&amp; "more" </script>' in browser.text(".line.here")
    assert browser.get("title, h1") == ["<u>&lt;: ssrt report", "<u>&lt;"]
    assert MARKUP in " ".join(browser.get("#strip b"))
    assert not browser.get("img, u") and len(browser.get("script")) == 1


def test_the_summary_is_that_of_prof(rod: Shell, browser: Browser) -> None:
    browser.open(page_of(rod))
    assert browser.get("#view h2")[0] == "Summary"
    summary = rod.report("-summary")["summary"]
    shown = dict(browser.get("#summary .legend b", "[e.dataset.kind, Number(e.dataset.value)]"))
    shares = {row["kind"]: row["share"] for row in summary["account"] if row["share"] >= 0.0005}
    assert shown == pytest.approx(shares, rel=1e-4) and "mpi_wait" in shown
    items = browser.get("#summary .advice li")
    assert len(items) == len(summary["findings"]) > 0
    for item, expected in zip(items, summary["findings"]):
        assert item.startswith(expected["text"]) and item.endswith(expected["advice"])

    browser.click("#phases [data-value=solve] a")
    (uneven,) = [
        row["text"]
        for row in rod.report("-phase", "solve")["summary"]["findings"]
        if row["kind"] == "load_imbalance"
    ]
    assert uneven in browser.text("#summary")


def tab_to(browser: Browser, name: str) -> None:
    for _ in range(60):
        browser.key("Tab", 0)
        if browser.get(":focus", "e.id") == [name]:
            return
    pytest.fail(f"Tab does not reach #{name}")


def viewport(browser: Browser) -> dict[str, float]:
    return {
        key: float(value) for key, value in browser.get("#timeline", "{...e.dataset}")[0].items()
    }


@in_both_browsers
def test_keyboard_alone(rod: Shell, browser: Browser) -> None:
    browser.open(page_of(rod))
    tab_to(browser, "from")
    browser.press("ArrowDown", "ArrowDown", "Tab", "ArrowUp", "ArrowUp")
    assert browser.text("#options code") == "prof -calipers 2:3"

    tab_to(browser, "tab-timeline")
    browser.press("Enter")
    tab_to(browser, "timeline")
    whole = viewport(browser)
    browser.press("+", "+")
    middle = viewport(browser)
    assert middle["to"] - middle["from"] == pytest.approx((whole["to"] - whole["from"]) / 4)
    browser.press("ArrowRight")
    assert viewport(browser)["from"] > middle["from"]
    browser.press("ArrowRight", "ArrowDown", modifiers=SHIFT)
    assert browser.text("#timeline-details p").startswith("rank 1: MPI_")
    assert "MPI_" in browser.text("#timeline-details .line.here")
    browser.press("Escape")
    assert viewport(browser) == whole

    browser.open(rod.folder / "report.html", "view=mpi")
    tab_to(browser, "sites-by-0")
    browser.press("Enter")
    calls = [row["Call"] for row in table(browser, "sites")]
    assert calls == sorted(calls, key=str.lower) and len(set(calls)) > 5
    browser.get("#sites-by-0", "e.focus()")
    browser.press("Enter")
    assert [row["Call"] for row in table(browser, "sites")] == calls[::-1]
    tab_to(browser, "matrix")
    browser.press("ArrowDown", "ArrowRight", "ArrowRight")
    assert browser.text("#matrix-readout") == "rank 1, peer 2; bytes sent: 2.40 kB"

    browser.open(rod.folder / "report.html", "view=code&phase=solve")
    tab_to(browser, "flame-search")
    browser.press(*"react")
    samples = picked(rod, browser)["samples"]
    (react,) = [row["inclusive"] for row in samples["functions"] if row["function"] == "react"]
    assert f"{react / samples['total']:.1%}" in browser.text("#flame-found")
    assert browser.text(".frame.match").split() == ["react"]
    tab_to(browser, "flame")
    browser.press("Escape")
    for _ in range(8):
        if not browser.text("#flame-readout").startswith("main "):
            browser.press("ArrowDown")
    browser.press("ArrowDown", "Enter")
    assert browser.get(".frame.current", "e.style.width") == ["100%"]
    assert browser.get(".frame.caller")[-1] == "main"
    browser.press("Escape")
    assert not browser.get(".frame.caller")


def colour_shares(browser: Browser, lane: int) -> dict[str, float]:
    """Returns each colour's share of one of four lanes, below the critical path's stripe."""
    script = f"""(() => {{
        const top = 43 + {lane} * (e.height - 40) / 4;
        const copy = new OffscreenCanvas(e.width, e.height).getContext("2d");
        copy.drawImage(e, 0, 0);
        const {{ data }} = copy.getImageData(72, top, e.width - 72, 46);
        const style = getComputedStyle(e);
        return Object.fromEntries(["work", "mpi", "wait"].map((name) => {{
            const rgb = parseInt(style.getPropertyValue("--" + name).trim().slice(1), 16);
            let count = 0;
            for (let i = 0; i < data.length; i += 4)
                count += (data[i] << 16 | data[i + 1] << 8 | data[i + 2]) === rgb;
            return [name, 4 * count / data.length];
        }}));
    }})()"""
    return dict(browser.get("#timeline", script)[0])


@in_both_browsers
def test_pointer_and_colours(rod: Shell, browser: Browser) -> None:
    for dark in (False, True):
        browser.screen(dark=dark)
        browser.open(page_of(rod), "view=timeline")
        page = browser.get("body", "getComputedStyle(e).backgroundColor")[0]
        assert (page == "rgb(255, 255, 255)") != dark
        browser.click(".block:nth-child(3)")
        report = picked(rod, browser)
        assert [phase["label"] for phase in report["phases"]] == ["solve"]
        for row in report["processes"]:
            shares, mpi = colour_shares(browser, row["rank"]), row["mpi_seconds"] / row["seconds"]
            assert shares["mpi"] + shares["wait"] == pytest.approx(mpi, abs=0.15)
            assert shares["work"] == pytest.approx(1 - mpi, abs=0.15)

    whole = viewport(browser)
    assert not whole["messages"] and "zoom in" in browser.text("#timeline-status")
    browser.drag(browser.point("#timeline", 0.5), browser.point("#timeline", 0.6))
    part = viewport(browser)
    assert (part["to"] - part["from"]) / (whole["to"] - whole["from"]) == pytest.approx(0.107, 0.05)
    browser.drag(browser.point(".block:nth-child(2)"), browser.point(".block:nth-child(4)"))
    assert browser.text("#options code") == "prof -calipers 1:4"

    browser.screen(width=360)
    for view in ("overview", "timeline", "mpi", "code"):
        browser.go(f"view={view}")
        assert browser.get("html", "e.scrollWidth <= e.clientWidth") == [True]


def test_suspended_time_is_not_painted_as_work(sh: Shell, build: Builder, browser: Browser) -> None:
    program = build("trace/turns.c", (), OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(4), "ssrun", "-mpi_trace", program)
    browser.screen()
    browser.open(page_of(sh), "view=timeline")
    report, shown = sh.report(), viewport(browser)
    for row in report["processes"]:
        work = (row["recorded_seconds"] - row["mpi_seconds"]) * 1e9 / (shown["to"] - shown["from"])
        assert colour_shares(browser, row["rank"])["work"] == pytest.approx(work, abs=0.08)


def test_hung_job(sh: Shell, build: Builder, browser: Browser) -> None:
    program = build("mpi/hangs.c", compiler=OPENMPI.tool("mpicc"))
    grace = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    sh.start(*OPENMPI.run(2), "ssrun", "-mpi", program, "ring", env=grace)
    deadline = time.monotonic() + 60
    while len(sh.files("*.R*")) < 2 or not sh.report("-stuck")["stuck"]["deadlock"]:
        assert time.monotonic() < deadline
        time.sleep(0.3)
    sh.end_all()
    browser.open(page_of(sh))
    report = sh.report()
    assert browser.get("#warnings li") == report["warnings"] != []
    stuck = sh.report("-stuck")["stuck"]
    assert stuck["findings"][0]["text"] in finding(browser, "hang")
    browser.click("[data-kind=hang] a")
    shown = browser.get("#hang li", "[...e.childNodes].map((part) => part.textContent)")
    assert shown == [[finding["text"], *finding["details"]] for finding in stuck["findings"]]
    line = line_of("mpi/hangs.c", "/* the receive */")
    rows = [(row["Rank"], row["Site"], row["Waits for"]) for row in table(browser, "threads")]
    assert rows == [(f"rank {i}", f"receive (hangs.c:{line})", f"rank {1 - i}") for i in range(2)]
    assert "MPI_Recv" in browser.text(".line.here")
    check_every_view(browser)


def test_thousand_ranks(sh: Shell, build: Builder, browser: Browser) -> None:
    sh.run(build("html/crowd.c", [*(str(ROOT / path) for path in FORGE), "-lm"]), ".", 1000, 66, 1)
    page = page_of(sh)
    assert page.stat().st_size < 10_000_000
    browser.open(page)
    assert "rank 7 works" in finding(browser, "load_imbalance")
    marks = browser.get("#from option", "parseInt(e.textContent)")
    choice = f"from={marks[5]}&to={marks[-3]}"
    browser.go(f"view=overview&{choice}")
    report = picked(sh, browser, "-waits")
    figures.check_mpi_overview(browser, report)
    browser.go(f"view=mpi&{choice}")
    figures.check_mpi_calls(browser, report)
    browser.go(f"view=timeline&{choice}")
    figures.check_waits(browser, report)
    assert "longest of 133,000 calls" in browser.text("#view")
    browser.get("#timeline", "e.focus()")
    browser.press("]", "]")
    assert (viewport(browser)["top"], viewport(browser)["bottom"]) == (375, 625)


def test_many_stacks(sh: Shell, build: Builder, browser: Browser) -> None:
    """The flame graph loses its lightest frames, but not those of a short phase."""
    sh.run("ssrun", "-heap", build("html/thicket.c", LINK_SS), 15)
    browser.open(page_of(sh))
    for phase in ("grow", "rest"):
        browser.go(f"view=code&phase={phase}")
        assert "lightest frames are left out" in browser.text("#view")
        report = picked(sh, browser)
        figures.check_metric(browser, report["metrics"]["allocated"], report["lines"])
    assert browser.get(".frame")[-1] == "sprig"


def test_peak_of_many_processes(sh: Shell, build: Builder, browser: Browser) -> None:
    """The peak follows the range, but its stacks are the whole run's, and the page says so."""
    thicket = build("html/thicket.c", LINK_SS)
    sh.run("ssrun", "-heap", "bash", "-c", f"for ((i = 0; i < 180; i++)); do {thicket} 2; done")
    browser.open(page_of(sh), "view=heap")
    assert "whole report only" not in browser.text("#view")
    assert browser.get("#total-peak", "+e.dataset.value") == [sh.report()["heap"]["peak_bytes"]]
    browser.go("view=heap&phase=rest")
    assert "whole report only" in browser.text("#view")
    assert picked(sh, browser)["heap"]["peak_bytes"] == 180
    assert browser.get("#total-peak", "+e.dataset.value") == [180]


def test_refusals(sh: Shell, build: Builder, browser: Browser) -> None:
    seasons(sh, build, 1, "sow")
    (file,) = sh.files("seasons.*")
    for words, status, message in [
        (["-html", "no/such/report.html"], 1, "cannot write no/such/report.html"),
        (["-html", file], 1, "experiment file"),
        (["-html", "report.html", "-calipers", "sov:"], 1, 'no caliper point labelled "sov"'),
        (["-html", "report.html", "-only", "sow"], 2, "filter them in the page"),
    ]:
        assert message in sh.run("prof", *words, status=status).stderr
    assert not sh.files("*.html")

    page = page_of(sh)
    browser.open(page, "view=nothing&from=77&to=-1&phase=none&metric=none")
    assert browser.get("[aria-current]") == ["Overview"] and not browser.get("#options")
    page.write_text(page.read_text().replace('id="data" hidden>\n', 'id="data" hidden>AAAA'))
    browser.open(page)
    assert "This report cannot be shown" in browser.text("#view") and browser.problems()


def test_a_site_without_a_name_shows_its_callers(
    sh: Shell, build: Builder, browser: Browser
) -> None:
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", stripped(build))
    browser.open(page_of(sh))
    browser.go("view=mpi")
    assert "from setup or solve" in browser.text("main")


def test_the_charts_over_time_follow_the_choice(
    sh: Shell, build: Builder, browser: Browser
) -> None:
    script = ["sleep=.3", "read=.3", "hold=50", "work=.1", "sleep=.2"]
    sh.run("ssrun", "-io", build("series/acts.c", LINK_SS), *script)
    browser.open(page_of(sh))
    assert browser.get(".series b") == ["CPU", "In I/O", "Memory"]
    filled = """(() => {
        const row = e.getContext("2d").getImageData(64, 12, e.width - 64, 1).data;
        const isBar = (_, i) => i % 4 === 0 && row[i + 1] - row[i] > 30;
        return row.filter(isBar).length / (e.width - 64);
    })()"""
    for choice in ("", "phase=read", "from=3&to=5"):
        browser.go(f"view=overview&{choice}")
        series = picked(sh, browser, "-series")["series"]
        share = sum(series["io"]) / len(series["io"])
        assert float(browser.get("#series-io", "e.dataset.value")[0]) == pytest.approx(
            share, abs=0.05
        )
        assert browser.get("#series-io + canvas", filled)[0] == pytest.approx(share, abs=0.1)
    browser.go("view=overview&phase=read")
    browser.click("#series-io + canvas")
    assert "In I/O: 100.0%" in browser.text("#tip")


@pytest.mark.usefixtures("perf_events")
def test_a_counter_is_named_and_explained(sh: Shell, build: Builder, browser: Browser) -> None:
    event = {"_SPEEDSHOP_HWC_COUNTER_NUMBER": "perf::PAGE-FAULTS"}
    sh.run("ssrun", "-prof_hwctime", build("samplers/faults.c"), env=event)
    browser.open(page_of(sh), "view=code")
    text = browser.text("#metric-total")
    assert text.startswith("Page faults: ")
    assert text.endswith("The counter is perf::PAGE-FAULTS, which counts page faults.")
