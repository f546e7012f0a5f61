"""Tests the Timeline and Hang views of the HTML page, mostly on the simulated job of late.c."""

import json
import shlex
import time
from pathlib import Path
from typing import Any, Sequence

import pytest
from browser import SETTLED, SHIFT, Browser, Chromium, Point
from harness import OPENMPI, PROGRAMS, Builder, Shell
from html_figures import call_site, in_both_browsers, near, page_of, same, table
from traces import forger

LEFT, TOP = 72, 40  # of the lanes, in the canvas
DETAILS = "#timeline-details"
COLOURS = ["work", "mpi", "wait", "startup", "ink", "page", "sample-0", "sample-1"]


class Job:
    """A folder with a job's files, and its pages, each made once."""

    def __init__(self, folder: Path, build: Builder, *words: Any) -> None:
        self.sh = Shell(folder)
        self.sh.run(forger(build, PROGRAMS / "html/late.c"), *words)
        self.pages: dict[str, Path] = {}

    def page(self, options: str = "") -> Path:
        if options not in self.pages:
            self.pages[options] = self.sh.folder / f"{len(self.pages)}.html"
            self.sh.run("prof", "-html", self.pages[options], *shlex.split(options))
        return self.pages[options]


@pytest.fixture(scope="module")
def job(tmp_path_factory: pytest.TempPathFactory, build: Builder) -> Job:
    return Job(tmp_path_factory.mktemp("late"), build, 3, 4)


@pytest.fixture(scope="module")
def thirty(tmp_path_factory: pytest.TempPathFactory, build: Builder) -> Job:
    return Job(tmp_path_factory.mktemp("thirty"), build, 30, 4)


def show(browser: Browser, page: Path, address: str = "") -> None:
    browser.screen(width=800, height=700)
    browser.open(page, f"view=timeline{address}")


def view(browser: Browser) -> dict[str, float]:
    (data,) = browser.get("#timeline", "{...e.dataset}")
    return {key: float(data[key]) for key in ("from", "to", "top", "bottom")}


def pixel(browser: Browser, ms: float, lane: float) -> Point:
    """Where a time is in the canvas. Lane 1.0 is the top of the second lane."""
    shown = view(browser)
    ((width, height),) = browser.get("#timeline", "[e.clientWidth, e.clientHeight]")
    across = (ms * 1e6 - shown["from"]) / (shown["to"] - shown["from"])
    down = (lane - shown["top"]) / (shown["bottom"] - shown["top"])
    return {"x": round(LEFT + across * (width - LEFT)), "y": round(TOP + down * (height - TOP))}


def spot(browser: Browser, ms: float, lane: float) -> Point:
    """The same, in the window."""
    (box,) = browser.get("#timeline", "e.getBoundingClientRect().toJSON()")
    return {key: round(box[key] + at) for key, at in pixel(browser, ms, lane).items()}


def colours(browser: Browser, lane: float, times: Sequence[float]) -> list[str]:
    """The name of the colour at each of these milliseconds."""
    first, last = (pixel(browser, ms, lane) for ms in (0, 10000))
    xs = [int(first["x"] + ms / 10000 * (last["x"] - first["x"])) for ms in times]
    script = f"""(() => {{
        const copy = new OffscreenCanvas(e.width, 1).getContext("2d");
        copy.drawImage(e, 0, -{first["y"]});
        const {{ data }} = copy.getImageData(0, 0, e.width, 1);
        const rgb = (x) => data[4 * x] << 16 | data[4 * x + 1] << 8 | data[4 * x + 2];
        const value = (name) => getComputedStyle(e).getPropertyValue("--" + name).trim().slice(1);
        const named = (x) => {json.dumps(COLOURS)}.find((n) => parseInt(value(n), 16) === rgb(x));
        return {xs}.map((x) => named(x) ?? "mixed");
    }})()"""
    return list(browser.get("#timeline", script)[0])


def details(browser: Browser) -> list[str]:
    return [line.replace("\xa0", " ") for line in browser.get(f"{DETAILS} > p")]


def keys(browser: Browser, *pressed: str, modifiers: int = 0) -> None:
    browser.get("#timeline", "e.focus({preventScroll: true})")
    browser.press(*pressed, modifiers=modifiers)


def address_with(browser: Browser, word: str, present: bool = True) -> str:
    """The page writes its address a moment after a change."""
    script = f"""(async () => {{
        const end = performance.now() + 30000;
        const isThere = () => location.hash.includes({json.dumps(word)});
        while (isThere() !== {json.dumps(present)} && performance.now() < end)
            await new Promise(requestAnimationFrame);
        return location.hash.slice(1);
    }})()"""
    return str(browser.run(script))


@pytest.mark.parametrize(
    "options, kept",
    [
        ("-phase solve", [(10, 25), (30, 45), (50, 65), (70, 85)]),
        ("-calipers 2:5", [(25, 50)]),
        ("-time 0.015:0.057", [(15, 57)]),
    ],
)
def test_a_cut_report_draws_what_the_whole_one_does(
    job: Job, browser: Browser, options: str, kept: list[tuple[int, int]]
) -> None:
    """That holds for the lanes and for the critical path. What is left out is blank."""
    times = [ms + 0.25 for ms in range(kept[0][0], kept[-1][1])]
    drawn = []
    for page in job.page(), job.page(options):
        show(browser, page, f"&zoom={kept[0][0] / 1000}-{kept[-1][1] / 1000}")
        browser.click("#show-messages")
        rows = [lane + depth for lane in range(4) for depth in (0.01, 0.15)]
        drawn.append([colours(browser, row, times) for row in rows])
    held = [any(start < ms < end for start, end in kept) for ms in times]
    for whole, cut in zip(*drawn):
        assert cut == [colour if holds else "page" for colour, holds in zip(whole, held)]
    assert {"work", "wait", "ink"} <= {colour for row in drawn[1] for colour in row}


def test_time_that_is_left_out_is_named(job: Job, browser: Browser) -> None:
    show(browser, job.page())
    assert colours(browser, 3.15, [20, 40, 60]) == ["page", "work", "page"]
    for ms, words in (20, "not started yet"), (40, "outside MPI"), (60, "had ended"):
        browser.hover(spot(browser, ms, 3.3))
        assert words in browser.text("#tip")

    show(browser, job.page("-phase solve"))
    browser.hover(spot(browser, 27, 2.3))
    assert "not selected" in browser.text("#tip")

    show(browser, job.page("-time 0.015:0.057"))
    cuts = {17: "began earlier", 37: None, 55: "ended later"}
    for ms, cut in cuts.items():
        browser.drag(spot(browser, ms, 0.3))
        said = [line for line in details(browser) if "is cut" in line]
        assert [cut in line for line in said] == [True] if cut else not said


@in_both_browsers
def test_a_wait_shows_what_the_late_rank_did(job: Job, browser: Browser) -> None:
    show(browser, job.page())
    assert browser.get("#sample-legend span")[:2] == ["relax", "react"]
    assert colours(browser, 1.8, [35, 41]) == ["sample-0", "sample-1"]
    browser.drag(spot(browser, 41, 1.8))
    assert details(browser)[0].startswith("rank 1: a sample in react (late.c:")

    browser.drag(spot(browser, 37, 0.3))
    heading, when, wait, traced, sampled, usual = details(browser)
    assert heading.startswith("rank 0: MPI_Recv") and when == "10.2 ms, from 0.032500000 s"
    assert wait.startswith("It waited 10.0 ms (late sender) for rank 1, which was late to MPI_Send")
    assert traced == "Meanwhile rank 1 was 100.0% outside MPI."
    assert sampled == "It has 10 samples in that time: 70.0% in relax, 30.0% in react."
    assert usual.endswith("its samples were 70.0% in relax, 30.0% in react.")
    report = job.sh.report("-waits")
    (row,) = [row for row in report["waits"] if row["call"] == "MPI_Recv"]
    *sides, hottest = browser.get(f"{DETAILS} .path")
    assert sides == [f"{own['file']}:{own['line']}" for own in (row, row["cause"])]
    assert "late.c" in hottest and len(browser.get(f"{DETAILS} .line.here")) == 3
    browser.click("#related-0")
    assert details(browser)[0].startswith("rank 1: MPI_Send")

    expected = [
        [own["function"], f"rank {own['rank']}", own["sampled"], own["share"]]
        for own in report["late_functions"]
    ]
    same(table(browser, "late-functions"), "Function|Rank", "Time|Share", expected)


def stretch(row: Any) -> str:
    start, end = (row[key] and " in ".join(call_site(row[key])) for key in ("from", "to"))
    if row["kind"] == "call":
        return f"inside {end}"
    if start == end:
        return f"between calls of {end}"
    return f"from {start or 'the start'} to {end or 'the end'}"


def check_path(browser: Browser, report: Any) -> None:
    path = report["critical_path"]
    shown = browser.get("#path-length, #path-mpi", "+e.dataset.value")
    assert shown == near([path["seconds"], path["mpi_seconds"]])
    expected = [[stretch(row), row["seconds"]] for row in path["stretches"]]
    same(table(browser, "stretches"), "Stretch of code", "Time", expected)


def test_the_path_has_the_figures_of_prof(job: Job, rod: Shell, browser: Browser) -> None:
    choices = {"": "", "phase=solve": "-phase solve", "from=2&to=4": "-calipers 2:4"}
    for sh, page in (job.sh, job.page()), (rod, page_of(rod)):
        browser.open(page)
        for choice, options in choices.items():
            browser.go(f"view=timeline&{choice}")
            check_path(browser, sh.report("-waits", *options.split()))
    for options in "-time 0.015:0.057", "-ranks 0":
        browser.open(job.page(options), "view=timeline")
        check_path(browser, job.sh.report("-waits", *options.split()))


@in_both_browsers
def test_stepping_along_the_path(job: Job, browser: Browser) -> None:
    show(browser, job.page())
    browser.click("#path-follow")
    browser.click("#path-later")
    seen = [details(browser)[:2]]
    for _ in range(2):
        browser.press("Enter")  # the button keeps the focus
        seen.append(details(browser)[:2])
    assert [heading[-6:] for heading, _ in seen] == ["rank 0", "rank 1", "rank 0"]
    assert seen[2][1] == "5.50 ms, from 0.042500000 s"
    assert "part 4 of 8" in browser.text(DETAILS)
    browser.press("P")
    assert details(browser)[:2] == seen[1] and "in relax" in details(browser)[3]

    browser.click("#stretches .to-timeline")
    shown = view(browser)
    assert details(browser)[0] == "The critical path, on rank 1"
    assert shown["to"] - shown["from"] == pytest.approx(3 * 12.5e6, rel=1e-3)  # of one interval


def test_who_waited_for_whom(thirty: Job, rod: Shell, browser: Browser) -> None:
    show(browser, thirty.page())
    assert browser.get("#waits .to-timeline") == ["ranks 1-29", "rank 0"]
    browser.click("#waits tbody tr:nth-child(3) .to-timeline")
    assert details(browser)[0].startswith("rank 0: MPI_Recv")
    assert view(browser)["to"] - view(browser)["from"] == pytest.approx(30e6, rel=1e-3)

    browser.open(page_of(rod), "view=timeline&phase=solve")
    waits = rod.report("-waits", "-phase", "solve")["waits"]
    expected = {(*call_site(row), f"rank {row['rank']}") for row in waits}
    rows = table(browser, "waits")
    assert {(r["Call"], r["Site"], who) for r in rows for who in r["Who"].split(", ")} == expected


def test_the_filter_finds_a_cause(tmp_path: Path, build: Builder, browser: Browser) -> None:
    browser.open(Job(tmp_path, build, 2, 48).page(), "view=timeline")
    browser.get("#waits-filter", "e.focus()")
    browser.press(*"i_send")
    assert [row["Call"] for row in table(browser, "waits")] == ["MPI_Recv"]


@in_both_browsers
def test_a_link_has_the_zoom_and_the_selection(thirty: Job, browser: Browser) -> None:
    show(browser, thirty.page(), "&phase=solve")
    home = view(browser)
    keys(browser, "+", "]", "ArrowRight", "w")
    shown, described = view(browser), details(browser)
    address = address_with(browser, "event=")
    assert shown != home and described
    browser.open(thirty.page(), address)
    assert view(browser) == pytest.approx(shown, abs=1) and details(browser) == described

    browser.click("#tab-mpi")
    browser.click("#tab-timeline")
    assert address_with(browser, "event=").split("&")[2:] == address.split("&")[2:]
    keys(browser, "Escape")
    assert address_with(browser, "zoom", False) == "view=timeline&phase=solve"
    for odd in "zoom=x-1&lanes=9-2&event=calls.1e9", "zoom=0-1e999&event=constructor.0":
        browser.go(f"view=timeline&phase=solve&{odd}")
        assert view(browser) == home and not details(browser)


@in_both_browsers
def test_the_theme_is_remembered(job: Job, browser: Browser) -> None:
    for is_dark in (True, False):
        browser.open(job.page())
        browser.click("#theme")
        browser.open(job.page())
        assert browser.get("html", "e.classList.contains('dark')") == [is_dark]
    assert browser.run("localStorage.length") == 0


@in_both_browsers
def test_the_mouse(thirty: Job, browser: Browser) -> None:
    show(browser, thirty.page())
    home = view(browser)
    name = spot(browser, 0, 3.3)
    browser.drag({**name, "x": name["x"] - 30})
    assert view(browser) == home and not details(browser)

    at = spot(browser, 27, 15.3)
    browser.drag(at)
    assert details(browser)[0].startswith("rank 15: MPI_Barrier")
    assert details(browser)[1].endswith("from 0.026000120 s")
    (box,) = browser.get(DETAILS, "e.getBoundingClientRect().toJSON()")
    assert spot(browser, 27, 16)["y"] <= box["top"] < box["bottom"] <= 700.5

    browser.click("#zoom-in")
    assert view(browser) != home
    browser.press("Escape")
    assert view(browser) == home and not details(browser)

    browser.hover(spot(browser, 37, 10.3))
    assert browser.get("#tip", "e.hidden") == [False]
    keys(browser, "+")
    assert browser.get("#tip", "e.hidden") == [True]


@in_both_browsers
def test_keys_reach_every_kind_of_event(job: Job, browser: Browser) -> None:
    show(browser, job.page())
    keys(browser, "m")
    assert details(browser)[0] == "Message from rank 1 to rank 0"
    assert details(browser)[1] == "64 B, tag 7; 200 µs, from 0.022500000 s"
    keys(browser, "ArrowRight", modifiers=SHIFT)
    assert details(browser)[1].endswith("0.042500000 s")
    assert browser.get("#step-kind", "e.value") == ["messages"]
    browser.get("#related-1", "e.focus()")
    browser.press("Enter")
    assert details(browser)[0].startswith("rank 0: MPI_Recv")
    assert "Message from rank 1" in browser.get(f"{DETAILS} button")
    browser.press("s")
    assert details(browser)[0].startswith("rank 1: a sample in relax")
    browser.press("w")
    assert details(browser)[0].startswith("rank 1: MPI_Barrier")


@in_both_browsers
def test_a_finger_pans_and_taps(job: Job, browser: Browser) -> None:
    show(browser, job.page(), "&zoom=0.03-0.06")
    browser.drag(*(spot(browser, ms, 2.3) for ms in (50, 47, 44, 40)), touch=True)
    assert [view(browser)[end] for end in ("from", "to")] == pytest.approx([40e6, 70e6], rel=0.01)
    browser.drag(spot(browser, 57, 0.3), touch=True)
    assert details(browser)[0].startswith("rank 0: MPI_Recv")


def test_two_fingers_zoom(job: Job, browser: Browser) -> None:
    assert isinstance(browser, Chromium)
    show(browser, job.page(), "&zoom=0.03-0.06")
    fingers = [
        [dict(spot(browser, ms, 2.3), id=i) for i, ms in enumerate(times)]
        for times in [(40, 50), (37, 53), (35, 55), ()]
    ]
    for kind, points in zip(["touchStart", "touchMove", "touchMove", "touchEnd"], fingers):
        browser.call("Input.dispatchTouchEvent", type=kind, touchPoints=points)
    browser.run(SETTLED)
    ends = [view(browser)[end] for end in ("from", "to")]
    assert ends == pytest.approx([37.5e6, 52.5e6], rel=0.01) and not details(browser)


@pytest.mark.parametrize(
    "way, state", [("ring", "in MPI_Recv"), ("polls", "polling with MPI_Test")]
)
def test_a_deadlock_is_drawn_as_waiting_and_leads_to_hang(
    sh: Shell, build: Builder, browser: Browser, way: str, state: str
) -> None:
    program = build("mpi/hangs.c", compiler=OPENMPI.tool("mpicc"))
    grace = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}
    sh.start(*OPENMPI.run(2), "ssrun", "-mpi_trace", program, way, env=grace)
    deadline = time.monotonic() + 60
    while True:
        assert time.monotonic() < deadline
        time.sleep(0.3)
        if len(sh.files("*.R*")) == 2 and sh.report("-stuck")["stuck"]["deadlock"]:
            sh.run("prof", "-html", "report.html")
            show(browser, sh.folder / "report.html")
            if "Deadlock: ranks 0-1" in browser.text("#timeline-hang"):
                break
    sh.end_all()
    for _ in range(20):
        keys(browser, "c")
        if browser.get(f"{DETAILS} a"):
            break
    assert details(browser)[-1] == "It was still waiting for rank 1 when the trace ended."
    browser.click("#zoom-event")
    start = 1000 * float(details(browser)[1].split()[-2])
    step = (view(browser)["to"] / 1e6 - start) / 50
    assert "wait" in colours(browser, 0.5, [start + i * step for i in range(1, 20)])
    browser.click(f"{DETAILS} a")
    row = table(browser, "threads")[0]
    shown = [row[key] for key in ("State", "Waits for", "Process")]
    assert shown == [f"deadlocked {state}", "rank 1", "still running"]
    browser.click("#tab-timeline")
    browser.click("#timeline-hang a")
    assert browser.get("[aria-current]") == ["Hang"]


def test_many_samples_are_thinned_out(tmp_path: Path, build: Builder, browser: Browser) -> None:
    large = Job(tmp_path, build, 2, 11000)
    show(browser, large.page(), "&zoom=100.01-100.03")
    assert "1 in 2 of the 132,000 samples" in browser.text("#view")
    browser.drag(spot(browser, 100017, 0.3))
    assert "5 samples in that time (this file has 1 in 2)" in details(browser)[4]
    assert details(browser)[5].endswith("70.0% in relax, 30.0% in react.")
    check_path(browser, large.sh.report("-waits"))
