"""What was recorded survives a kill, and trouble with the output never reaches the program."""

import os
import random
import shutil
import signal
import struct
import tempfile
import time
from pathlib import Path
from typing import Iterator

import pytest
from harness import LINK_SS, PREFIX, Builder, Shell, missing, need
from story import Story


@pytest.mark.parametrize("seed", range(8))
def test_a_kill_at_any_moment_loses_nothing(sh: Shell, build: Builder, seed: int) -> None:
    ending = signal.SIGTERM if seed % 4 == 0 else signal.SIGKILL
    tally = sh.folder / "tally"
    tally.write_bytes(bytes(16))
    process = sh.start("ssrun", "-interval", "1ms", build("runtime/tally.c", LINK_SS))
    assert process.stdout and process.stdout.readline() == "ready\n"
    time.sleep(random.Random(seed).uniform(0, 0.5))
    process.send_signal(ending)
    assert process.wait() == -ending
    samples, points = struct.unpack("qq", tally.read_bytes())
    sh.run("ssdump", "-check", *sh.files("tally.*"))
    report = sh.report(*sh.files("tally.*"))
    (killed,) = report["processes"]
    assert killed["ended"] == ("signal" if ending == signal.SIGTERM else "unfinished")
    assert points <= [point["kind"] for point in killed["calipers"]].count("user") <= points + 1
    # The other thread goes on for as long as the counting one is off the processor.
    assert samples <= report["samples"]["count"] <= samples + 50


def test_a_running_job_can_be_read(sh: Shell, build: Builder) -> None:
    tally = sh.folder / "tally"
    tally.write_bytes(bytes(16))
    process = sh.start("ssrun", "-interval", "1ms", build("runtime/tally.c", LINK_SS))
    assert process.stdout and process.stdout.readline() == "ready\n"
    for _ in range(8):
        before, _ = struct.unpack("qq", tally.read_bytes())
        report = sh.report(*sh.files("tally.*"))
        after, _ = struct.unpack("qq", tally.read_bytes())
        assert report["processes"][0]["ended"] == "running"
        assert before <= report["samples"]["count"] <= after + 50
        assert not [warning for warning in report["warnings"] if "damage" in warning]


FLOOD = ["first=.1", "point=flood", "points=20000", "second=.05", "fork", "third=.02", "end"]


def expect_cut_short(story: Story, stdout: str, stderr: str, cause: str) -> None:
    assert stdout.split() == ["1", "done"]
    (line,) = stderr.splitlines()
    assert cause in line and ".usertime.m" in line
    (name,) = story.sh.files("*.m*")
    story.sh.run("ssdump", "-check", name)
    assert story.seconds(name) == pytest.approx({"first": 0.1}, abs=0.04)
    report = story.sh.report(name)
    assert report["processes"][0]["ended"] == "exit"
    assert [warning for warning in report["warnings"] if cause in warning]


def on_small_disk(sh: Shell) -> list[str]:
    """A command that runs another with its output on a 200 KiB disk, then copies that out."""
    if sh.run(need("unshare"), "-rm", "true", status=None).returncode:
        missing("an unprivileged mount namespace")
    script = 'mkdir disk && mount -t tmpfs -o size=200k none disk && "$@" && cp disk/* .'
    return ["unshare", "-rm", "sh", "-c", script, "sh"]


@pytest.mark.parametrize("lacking", ["nothing", "fallocate", "shared_mappings"])
def test_a_full_disk(story: Story, build: Builder, lacking: str) -> None:
    under = [*on_small_disk(story.sh), str(build("runtime/refuse.c")), lacking]
    result = story.tell(*FLOOD, "say=done", under=under, OUTPUT_DIRECTORY="disk")
    expect_cut_short(story, result.stdout, result.stderr, "No space left")


@pytest.mark.parametrize("lacking", ["nothing", "threads"])
def test_a_file_size_limit(story: Story, build: Builder, lacking: str) -> None:
    under = [need("prlimit"), "--fsize=200000", str(build("runtime/refuse.c")), lacking]
    result = story.tell(*FLOOD, "say=done", under=under)
    expect_cut_short(story, result.stdout, result.stderr, "File too large")


@pytest.mark.parametrize("later", ["points=20000", "first=.01"])
def test_a_directory_removed_mid_run(story: Story, later: str) -> None:
    (story.sh.folder / "out").mkdir()
    result = story.tell("first=.05", "system=rm -r out", later, "say=done", OUTPUT_DIRECTORY="out")
    (line,) = result.stderr.splitlines()
    assert "removed or moved" in line and "/out/" in line
    assert result.stdout == "done\n"


def test_a_directory_moved_mid_run_keeps_what_came_before(story: Story) -> None:
    (story.sh.folder / "out").mkdir()
    result = story.tell(
        "system=mv out/* . && rmdir out", *FLOOD, "say=done", OUTPUT_DIRECTORY="out"
    )
    expect_cut_short(story, result.stdout, result.stderr, "No such file or directory")


@pytest.mark.parametrize("by_hand", [False, True], ids=["ssrun", "by hand"])
def test_a_missing_directory(story: Story, by_hand: bool) -> None:
    env = {"_SPEEDSHOP_EXPERIMENT_TYPE": "usertime", "_SPEEDSHOP_OUTPUT_DIRECTORY": "/dev/null/x"}
    command = [str(story.program), "first=.05", "fork", "end", "exec", "say=done"]
    result = story.sh.run(*([] if by_hand else ["ssrun"]), *command, env=env)
    (line,) = result.stderr.splitlines()
    assert "/dev/null/x" in line and "Not a directory" in line
    assert result.stdout == "done\n"


@pytest.mark.parametrize("lacking", ["fallocate", "shared_mappings", "close_range", "threads"])
def test_a_lesser_system_records_everything(story: Story, build: Builder, lacking: str) -> None:
    assert story.tell(*FLOOD, under=[build("runtime/refuse.c"), lacking]).stderr == ""
    story.sh.run("ssdump", "-check", *story.sh.files())
    assert set(story.seconds()) == {"first", "second", "third"}
    assert max(len(process["calipers"]) for process in story.sh.report()["processes"]) == 20003


def test_plain_writes_lose_only_the_last_moments(story: Story, build: Builder) -> None:
    under = [str(build("runtime/refuse.c")), "shared_mappings"]
    story.tell("first=.1", "second=1", "raise=9", under=under, status=-9)
    assert story.seconds()["first"] == pytest.approx(0.1, abs=0.04)
    assert story.sh.report()["warnings"]


@pytest.fixture
def public() -> Iterator[Path]:
    """A folder that any user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def test_without_root_and_in_a_read_only_directory(story: Story, public: Path) -> None:
    for part in ("bin", "lib"):
        shutil.copytree(PREFIX / part, public / part, symlinks=True)
    shutil.copy(story.program, public)
    for name, mode in (("open", 0o777), ("closed", 0o555)):
        (public / name).mkdir()
        (public / name).chmod(mode)
    user = [need("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups"]
    user = user if os.geteuid() == 0 else []
    sh = Shell(public)
    result = sh.run(*user, "bin/ssrun", "-o", "open", "./steps", "first=.2", "thread=.2")
    assert result.stderr == ""
    listing = sh.run(*user, "bin/prof", "open").stdout
    assert "first (steps" in listing and "second (steps" in listing
    result = sh.run(*user, "bin/ssrun", "-o", "closed", "./steps", "fork", "end", "say=done")
    (line,) = result.stderr.splitlines()
    assert "closed" in line and "Permission denied" in line
    assert result.stdout == "done\n"
