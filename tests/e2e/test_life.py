"""Implicit caliper points, and how threads, fork and exec are followed."""

import re
from signal import SIGABRT, SIGPIPE, SIGRTMIN, SIGSEGV, SIGTERM, SIGUSR1, SIGUSR2

import pytest
from harness import Builder, Shell
from story import Story


@pytest.mark.parametrize(
    "step, status",
    [("say", 0), ("exit=3", 3), ("_exit=4", 4), ("_Exit=5", 5), ("quick_exit=6", 6)]
    + [("pthread_exit", 0)],
)
def test_exit_point(story: Story, step: str, status: int) -> None:
    story.tell("first=.05", step, status=status)
    assert story.kinds() == ["start", "exit"]
    assert story.process()["ended"] == "exit"
    assert f"status {status}" in story.sh.run("prof").stdout
    assert list(story.seconds()) == ["first"]


@pytest.mark.parametrize(
    "steps, signal",
    [
        ("crash=8", SIGSEGV),
        ("abort", SIGABRT),
        ("overflow", SIGSEGV),
        ("thread_overflow", SIGSEGV),
        (f"raise={SIGTERM:d}", SIGTERM),
        (f"raise={SIGRTMIN + 1}", SIGRTMIN + 1),
        (f"default_on={SIGPIPE:d} raise={SIGPIPE:d}", SIGPIPE),
        (f"return_on={SIGTERM:d} default_on={SIGTERM:d} raise={SIGTERM:d}", SIGTERM),
        # As MPI libraries and Fortran runtimes do: a handler, but no alternate stack.
        (f"reraise_on={SIGSEGV:d} crash=8", SIGSEGV),
        (f"reraise_on={SIGSEGV:d} overflow", SIGSEGV),
        (f"reraise_on={SIGSEGV:d} thread_overflow", SIGSEGV),
        (f"reraise_on={SIGABRT:d} abort", SIGABRT),
        (f"return_on={SIGABRT:d} abort", SIGABRT),
    ],
)
def test_signal_point(story: Story, steps: str, signal: int) -> None:
    result = story.tell("first=.1", "count=usertime", *steps.split(), status=-signal)
    assert story.kinds() == ["start", "signal"]
    assert story.process()["ended"] == "signal"
    assert story.sh.report()["samples"]["count"] >= int(result.stdout) > 0


@pytest.mark.parametrize("signal", [SIGTERM, SIGABRT, SIGSEGV])
def test_a_handled_signal_is_no_point(story: Story, signal: int) -> None:
    story.tell(f"return_on={signal:d}", f"raise={signal:d}", f"raise={signal:d}")
    assert story.kinds() == ["start", "exit"]


def test_dlclose_point(story: Story) -> None:
    assert story.tell("dlclose", "point").stdout == "2\n"
    assert story.kinds() == ["start", "dlclose", "user", "exit"]


def test_exec_point(story: Story) -> None:
    story.tell("first=.05", "exec", "second=.05", "exec", "third=.05")
    assert story.codes() == ["e", "e", "m"]
    processes = story.sh.report()["processes"]
    assert len({process["pid"] for process in processes}) == 1
    ends = sorted((process["ended"], process["calipers"][-1]["kind"]) for process in processes)
    assert ends == [("exec", "exec"), ("exec", "exec"), ("exit", "exit")]
    assert set(story.seconds()) == {"first", "second", "third"}


def test_a_failed_exec_goes_on_in_the_same_file(story: Story) -> None:
    story.tell("first=.05", "bad_exec", "second=.05")
    assert story.kinds() == ["start", "exec", "exit"]
    assert list(story.seconds("-calipers", "1:2")) == ["second"]


def test_a_forked_child_has_a_file_of_its_own(story: Story) -> None:
    result = story.tell("first=.1", "point", "fork", "point", "second=.1", "end", "third=.1")
    assert result.stdout.split() == ["1", "1"]
    assert story.codes() == ["f", "m"]
    assert list(story.seconds(*story.sh.files("*.f*"))) == ["second"]
    assert set(story.seconds(*story.sh.files("*.m*"))) == {"first", "third"}


@pytest.mark.parametrize(
    "steps, variables, codes",
    [
        ("fork exec end", {}, "fe m"),
        ("fork first=.02 exec end", {}, "fe m"),
        ("fork first=.15 exec end", {}, "f fe m"),
        ("fork point exec end", {}, "f fe m"),
        ("fork first=.02 bad_exec end", {}, "f m"),
        ("fork exec exec end", {}, "fe fe m"),
        ("fork exec end", {"TRACE_FORK_TO_EXEC": "true"}, "f fe m"),
        ("fork first=.02 end exec", {"TRACE_FORK": "False"}, "e m"),
        ("fork end fork exec end exec", {"TRACE_EXEC": "off"}, "f m"),
        ("system=/bin/true;/bin/true", {}, "m"),
        ("system=: fork exec end", {"TRACE_SYSTEM": "YES"}, "fe m s"),
    ],
)
def test_which_descendants_get_a_file(
    story: Story, steps: str, variables: dict[str, str], codes: str
) -> None:
    assert story.tell(*steps.split(), status=0, under=(), **variables).stderr == ""
    assert story.codes() == codes.split()


def test_file_name_and_folder(story: Story) -> None:
    (story.sh.folder / "out put").mkdir()
    steps = ["chdir=/", "fork", "end"]
    result = story.tell(*steps, OUTPUT_DIRECTORY="out put", OUTPUT_FILENAME="größe", VERBOSE=1)
    names = story.sh.files("out put/*")
    assert [re.sub(r"\d+$", "", name) for name in names] == ["größe.usertime.f", "größe.usertime.m"]
    assert all(name in result.stderr for name in names)


def test_a_taken_name_is_neither_replaced_nor_followed(story: Story) -> None:
    script = 'echo old > steps.usertime.m$$; ln -s target steps.usertime.m$$.2; exec "$@"'
    story.tell("first=.02", under=["sh", "-c", script, "sh"])
    old, link, new = story.sh.files()
    assert new == f"{old}.3"
    assert (story.sh.folder / old).read_text() == "old\n"
    assert not (story.sh.folder / link).exists()


def test_caliper_signal(story: Story) -> None:
    raised = f"raise={SIGUSR1:d}"
    steps = [raised, f"default_on={SIGUSR1:d}", raised, f"mark_on={SIGUSR1:d}", raised]
    story.tell(*steps, CALIPER_POINT_SIG="USR1")
    assert story.kinds() == ["start", "user", "user", "user", "user", "exit"]
    assert story.process()["calipers"][4]["label"] == "handler"


def test_caliper_signal_spares_an_unmeasured_process(story: Story) -> None:
    story.tell("exec", f"raise={SIGUSR1:d}", CALIPER_POINT_SIG=int(SIGUSR1), TRACE_EXEC=0)
    assert story.codes() == ["m"]


def test_start_and_shutdown_signals(story: Story) -> None:
    steps = ["first=.05", f"raise={SIGUSR1:d}", "second=.05", f"raise={SIGUSR2:d}", "third=.05"]
    story.tell(*steps, INIT_DEFERRED_SIG="SIGUSR1", SHUTDOWN_SIG="SIGUSR2")
    assert story.process()["ended"] == "shutdown"
    assert list(story.seconds()) == ["second"]


def test_wall_clock_points_keep_time_and_cut_no_sleep_short(story: Story) -> None:
    story.tell("first=.15", "sleep=.35", POLLPOINT_CALIPER_POINT="0,0.1")
    start, *points, end = story.process()["calipers"]
    assert {point["kind"] for point in points} == {"poll"}
    assert len(points) == int((end["seconds"] - start["seconds"]) / 0.1) >= 5
    times = [point["seconds"] - start["seconds"] for point in points]
    assert times == pytest.approx([0.1 * (i + 1) for i in range(len(points))], abs=0.002)


@pytest.mark.parametrize("clock", [1, 2])
def test_cpu_time_points(story: Story, clock: int) -> None:
    story.tell("first=.35", "sleep=.3", "thread=.35", POLLPOINT_CALIPER_POINT=f"{clock},0.2")
    assert story.kinds() == ["start", "poll", "poll", "poll", "exit"]


@pytest.mark.parametrize("threads", [1, 200], ids=["two threads", "threads shorter than a period"])
def test_a_70_30_split(sh: Shell, build: Builder, threads: int) -> None:
    hot, warm = map(float, sh.run("ssrun", build("runtime/split.c"), threads).stdout.split())
    samples = sh.report()["samples"]
    times = {row["function"]: row["inclusive"] for row in samples["functions"]}
    assert times["hot"] / samples["total"] == pytest.approx(hot / (hot + warm), abs=0.05)
    assert times["warm"] / samples["total"] == pytest.approx(warm / (hot + warm), abs=0.05)
    assert samples["total"] == pytest.approx(hot + warm, rel=0.1)


@pytest.mark.parametrize("step, most_bytes", [("threads=10000", 60), ("points=100000", 64)])
def test_many_threads_and_points_stay_small(story: Story, step: str, most_bytes: int) -> None:
    story.tell(step)
    (name,) = story.sh.files()
    assert (story.sh.folder / name).stat().st_size < int(step.split("=")[1]) * most_bytes + 200_000
    story.sh.run("ssdump", "-check", name)
