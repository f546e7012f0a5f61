"""Measures the HTML report of very large runs: its size, prof's time and the page's speed.

Run as a script, it prints one figure of a page: bench_html.py size|open|use PAGE
"""

import functools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_scale import FORGE, MILLION, generated
from benchmark import ROOT, Benchmark, Setting, Target, compile_c, need


@functools.cache
def large_runs(setting: Setting) -> dict[str, Path]:
    """Records the runs and returns their folders. The page of FOLDER is FOLDER.html."""
    prefix = Path(setting.ssrun).parents[1]
    link = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lss"]
    forge = [str(ROOT / path) for path in FORGE]
    crowd = compile_c(setting, "../tests/programs/html/crowd.c", "crowd", *forge, "-lm")
    seasons = compile_c(setting, "../tests/programs/html/seasons.c", "seasons", *link)
    thicket = compile_c(setting, "../tests/programs/html/thicket.c", "thicket", *link)
    commands = {
        "1000 x 1000 peers": [crowd, ".", "1000", "200", "5"],
        "1M points": [setting.ssrun, "-usertime", "-heap", seasons, "500000", "sow", "reap"],
        "131k stacks": [setting.ssrun, "-heap", thicket, "17"],
    }
    runs = {name: setting.folder / f"html{i}" for i, name in enumerate(commands)}
    for name, folder in runs.items():
        folder.mkdir()
        subprocess.run(commands[name], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for ranks in (4, 1000):
        runs[f"10M calls, {ranks} ranks"] = Path(generated(setting, ranks, 10 * MILLION))
    for folder in runs.values():
        subprocess.run([prefix / "bin/prof", "-html", f"{folder}.html", folder], check=True)
    return runs


def of_pages(setting: Setting, figure: str, title: str, unit: str, budget: float) -> Benchmark:
    runs = large_runs(setting)
    return Benchmark(
        title,
        unit,
        ["echo", "figure", "0"],
        {name: [sys.executable, __file__, figure, f"{run}.html"] for name, run in runs.items()},
        [Target(name, f"{budget} {unit}", 1, binding=figure == "size") for name in runs],
        budgets={f"{budget} {unit}": budget},
    )


def writing(setting: Setting) -> Benchmark:
    run = str(large_runs(setting)["10M calls, 1000 ranks"])
    prof = setting.tool("prof")
    return Benchmark(
        "a report on 10 million calls of 1,000 ranks",
        "ms",
        ["true"],
        {"prof -html": [prof, "-html", "report.html", run], "prof -waits": [prof, "-waits", run]},
        [Target("prof -html", "prof -waits", 3, binding=False)],
        lambda outcome: 1000 * outcome.seconds,
    )


def time_page(page: Path) -> dict[str, float]:
    """Returns the milliseconds that the page takes to open, and those of the slowest usual action.
    Each time ends when the result has been painted."""
    sys.path.insert(0, str(ROOT / "tests/e2e"))
    from browser import Chromium

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Chromium(need("chromium", "chromium"), Path(profile))
        try:
            moments = [time.perf_counter()]
            browser.open(page)
            moments.append(time.perf_counter())
            marks = browser.get("#from option", "parseInt(e.textContent)")
            for view in browser.get("#tabs [id]", "e.id.slice(4)"):
                for choice in (f"from={marks[len(marks) // 2]}", ""):
                    browser.go(f"view={view}&{choice}")
                    moments.append(time.perf_counter())
                for key in ["+", "ArrowRight", "]", "Escape"] * (view == "timeline"):
                    browser.get("#timeline", "e.focus()")
                    browser.press(key)
                    moments.append(time.perf_counter())
        finally:
            browser.close()
    if problems := browser.problems():
        sys.exit(f"bench: {page}: {problems}")
    opening, *actions = [1000 * (end - start) for start, end in zip(moments, moments[1:])]
    return {"open": opening, "use": max(actions)}


BENCHMARKS = {
    "html-size": lambda setting: of_pages(setting, "size", "the HTML report's size", "MB", 10),
    "html-write": writing,
    "html-open": lambda setting: of_pages(setting, "open", "opening the report", "ms", 3000),
    "html-use": lambda setting: of_pages(setting, "use", "the report's slowest action", "ms", 500),
}

if __name__ == "__main__":
    wanted, path = sys.argv[1], Path(sys.argv[2]).resolve()
    print("figure", path.stat().st_size / 1e6 if wanted == "size" else time_page(path)[wanted])
