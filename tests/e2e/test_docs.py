"""The manual agrees with the code, and its commands work."""

import os
import re
import shutil
from pathlib import Path

import pytest
import slurm
from harness import PREFIX, ROOT, Shell, need
from pages import follow

COMMANDS = ["ssrun", "prof", "ssdump", "ssusage", "ssaggregate", "sscompare"]
PAGES = sorted(ROOT.glob("docs/**/*.md"))
UTF8 = {"LC_ALL": "C.UTF-8"}  # where a hyphen that man adds differs from the page's own
COUNTER = r"^-?(f?)(?:gi|cy|[id]s?c|tlb|gfp|fsc)(_hwc(?:time)?)$"


def options_of(sh: Shell, command: str) -> set[str]:
    rows = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)", sh.run(command, "-help").stdout, re.M)
    return {name for row in rows for name in row.split(", ")}


def experiments(sh: Shell) -> set[str]:
    return set(
        re.findall(r"^(\w+) +(?:available|no\b|unavailable)", sh.run("ssrun", "-list").stdout, re.M)
    )


def column(page: str, heading: str) -> set[str]:
    """The first word of each piece of code in the tables' columns with that heading."""
    names = set()
    for table in re.findall(r"(?:^\|.*\n)+", (ROOT / "docs" / page).read_text(), re.M):
        head, _, *rows = [row.split("|")[1:-1] for row in table.splitlines()]
        for at in [at for at, cell in enumerate(head) if cell.strip() == heading]:
            names |= {name for row in rows for name in re.findall(r"`([\w-]+)[^`]*`", row[at])}
    return names


@pytest.mark.parametrize("command", COMMANDS)
def test_the_options_are_those_of_the_code(sh: Shell, command: str) -> None:
    apart = {"-help", "-V", "-version"} | {f"-{name}" for name in experiments(sh)}
    assert column(f"reference/{command}.md", "option") - apart == options_of(sh, command) - apart


def test_the_experiments_and_variables_are_those_of_the_code(sh: Shell) -> None:
    names = experiments(sh)
    assert column("reference/ssrun.md", "type") == {
        re.sub(COUNTER, r"\1X\2", name) for name in names
    }
    assert column("guide/sampling.md", "X") == {n[:-8] for n in names if n.endswith("_hwctime")} - {
        "prof"
    }
    variables = sh.run("ssrun", "-help").stdout.split("prefix _SPEEDSHOP_:")[1].split()
    assert column("reference/ssrun.md", "variable") == {*variables, "LINEAGE", "HWC_ENCODING"}


def links(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each link."""
    found = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text())
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def test_every_link_leads_somewhere() -> None:
    for page in [*ROOT.glob("*.md"), *PAGES]:
        for target, anchor in links(page):
            assert target.exists(), f"{page}: {target}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            anchors = [re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) for text in headings]
            assert not anchor or anchor in anchors, f"{page}: {target}#{anchor}"


@pytest.mark.parametrize("index", ["README.md", "docs/README.md"])
def test_every_page_is_listed(index: str) -> None:
    assert set(PAGES) - {ROOT / index} <= {target for target, _ in links(ROOT / index)}


@pytest.mark.parametrize("name", [*COMMANDS, "speedshop", "ssapi"])
def test_man_pages(sh: Shell, name: str) -> None:
    env = {"MANPATH": f"{PREFIX}/share/man", "MANWIDTH": "80", "LC_ALL": "C"}
    result = sh.run(need("man"), "--warnings", name, env=env)
    assert result.stderr == ""
    assert re.match(
        rf"{name.upper()}\(\d\).*\nNAME\n +{name} - .*\nSYNOPSIS\n", result.stdout, re.S
    )
    assert "`" not in result.stdout and "](" not in result.stdout and "|---" not in result.stdout
    assert not re.search(r"[a-z]\u2010$", sh.run("man", name, env=env | UTF8).stdout, re.M)
    for option in options_of(sh, name) - {"-help", "-V", "-version"} if name in COMMANDS else ():
        assert option.lstrip("-") in result.stdout or re.match(COUNTER, option)


@pytest.mark.parametrize(
    "line, offers",
    [
        ("ssrun -mpi", "-mpi -mpi_trace"),
        ("ssrun -o out --us", "-usertime"),
        ("ssrun -exp heap,mpi", "heap,mpi heap,mpi_trace"),
        ("ssrun -interval -", ""),
        ("ssrun -mpi -interval 1ms ssdum", "ssdump"),
        ("ssrun -mpi ssdump -ch", "-check"),
        ("prof -calipers 1:2 -ph", "-phase -phases"),
        ("prof file -g", "-gprof"),
    ],
)
def test_completion(sh: Shell, line: str, offers: str) -> None:
    script = """. /usr/share/bash-completion/bash_completion; . "$0"
        COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _ssrt "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
        """
    found = sh.run("bash", "-c", script, ROOT / "completion/ssrt.bash", line).stdout
    assert sorted(set(found.split())) == offers.split()


def as_a_user(sh: Shell, installed: Path) -> dict[str, str]:
    shutil.copy(installed / "share/doc/ssrt/examples/rod.c", sh.folder)
    return {"PKG_CONFIG_PATH": f"{installed}/lib/pkgconfig", "SCRATCH": str(sh.folder)}


def test_the_tutorial_evens_the_load(sh: Shell, installed: Path) -> None:
    path = f"{PREFIX}/bin:/usr/bin:{os.environ['PATH']}"  # mpi4py belongs to Debian's Python
    follow(sh, "guide/tutorial.md", env=as_a_user(sh, installed) | {"PATH": path})

    sh.run("mpirun", "-np", 2, "ssrun", "-o", "even", "-interval", "2ms", "./rod-even")

    def share_of_rank_1(run: str) -> float:
        reports = [sh.report("-ranks", rank, "-only", "advance", run) for rank in (0, 1)]
        work: list[float] = [each["samples"]["functions"][0]["inclusive"] for each in reports]
        return work[1] / sum(work)

    assert share_of_rank_1("traced") > 0.85 and 0.3 < share_of_rank_1("even") < 0.7


def test_the_page_for_speedshop_users(sh: Shell) -> None:
    follow(sh, "guide/differences.md")


def test_what_is_left_out_says_so(sh: Shell) -> None:
    for command in "prof", "ssrun":
        options = column("guide/differences.md", f"option of {command}")
        assert options
        for option in options:
            result = sh.run(command, option, "true", status=None)
            assert result.returncode and f"SpeedShop's {option} is left out: " in result.stderr
    names = column("guide/differences.md", "variable, after `_SPEEDSHOP_`")
    said = sh.run("ssrun", "true", env={f"_SPEEDSHOP_{name}": "1" for name in names}).stderr
    assert said.count(" is ignored: ") == len(names) > 0 and "no such setting" not in said


def test_slurm(sh: Shell, installed: Path, tmp_path_factory: pytest.TempPathFactory) -> None:
    env = as_a_user(sh, installed) | slurm.start(sh, tmp_path_factory.mktemp("slurm"))
    sh.run("sh", "-c", "mpicc -O2 -g rod.c -o rod $(pkg-config --cflags --libs ssrt) -lm", env=env)
    follow(sh, "guide/clusters.md", "Slurm", "Take the result home", env=env)
    processes = sh.report(*sh.files("ssrt.*"))["processes"]
    assert [(row["rank"], row["run"]) for row in processes] == [
        (rank, processes[0]["run"]) for rank in (0, 1)
    ]
