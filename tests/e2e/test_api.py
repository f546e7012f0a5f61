"""Each routine of the API, from C, C++ and Fortran."""

import signal
from typing import Optional

import pytest
from harness import LINK_SS, PREFIX, Builder, Shell, need
from story import Story

CALLERS = {
    "c89": ("api.c", "gcc", ["-std=c89", "-pedantic-errors", "-Wl,--as-needed"]),
    "c++": ("api.c", "g++", ["-Wall", "-Werror"]),
    "gold": ("api.c", "gcc", ["-fuse-ld=gold", "-Wl,--as-needed"]),
    "lld": ("api.c", "gcc", ["-fuse-ld=lld", "-Wl,--as-needed"]),
    "fortran": ("api.f90", "gfortran", ["-cpp"]),
    "fortran-module": ("api.f90", "gfortran", ["-cpp", "-DMODULE"]),
}


@pytest.mark.parametrize("caller", CALLERS)
def test_every_language(sh: Shell, build: Builder, caller: str) -> None:
    source, compiler, flags = CALLERS[caller]
    program = build(f"runtime/{source}", [*flags, *LINK_SS], need(compiler))
    assert sh.run(program).stdout.split() == ["-1", "-1", "-1"]
    assert sh.files() == []
    result = sh.run("ssrun", program, env={"_SPEEDSHOP_INIT_DEFERRED": "yes"})
    assert result.stdout.split() == ["1", "2", "-1"]
    (process,) = sh.report()["processes"]
    assert process["ended"] == "shutdown"
    assert [point["label"] for point in process["calipers"][1:3]] == ["one", "two words"]
    assert sh.run("ssdump", "-q", *sh.files()).stdout.count("control") == 5


def test_linking_libssrt_alone(sh: Shell, build: Builder) -> None:
    program = build("runtime/api.c", [*LINK_SS[:-1], "-lssrt"])
    assert sh.run("ssrun", program).stdout.split() == ["1", "2", "-1"]


def test_points_divide_the_samples(story: Story) -> None:
    result = story.tell("first=.1", "point=a", "second=.2", "thread=.1", "point", "third=.1")
    assert result.stdout.split() == ["1", "2"]
    assert story.kinds() == ["start", "user", "user", "exit"]
    assert story.seconds("-calipers", "0:1") == pytest.approx({"first": 0.1}, abs=0.04)
    assert story.seconds("-calipers", "1:2") == pytest.approx({"second": 0.3}, abs=0.06)
    assert story.seconds("-calipers", "2:") == pytest.approx({"third": 0.1}, abs=0.04)


def test_points_from_threads_and_handlers_are_numbered_in_order(story: Story) -> None:
    story.tell("thread_points=500", f"mark_on={signal.SIGUSR1:d}", f"raise={signal.SIGUSR1:d}")
    points = story.process()["calipers"]
    assert [point["number"] for point in points] == list(range(2003))
    assert [point["label"] for point in points[1:-1]] == ["thread"] * 2000 + ["handler"]
    times = [point["seconds"] for point in points]
    assert times == sorted(times)


def test_a_label_past_the_limit_is_cut_with_a_warning(story: Story) -> None:
    result = story.tell("point=" + "x" * 4096, "point=" + "y" * 5000)
    assert result.stderr.count("longer than 4096 bytes") == 1
    labels = [point["label"] for point in story.process()["calipers"][1:3]]
    assert labels == ["x" * 4096, "y" * 4096]


def test_clear_voids_every_thread_and_keeps_the_points(story: Story) -> None:
    steps = ["first=.1", "point", "thread=.1", "clear", "third=.1", "point", "suspend"]
    result = story.tell(*steps, "count=usertime")
    assert story.kinds() == ["start", "user", "user", "exit"]
    assert list(story.seconds()) == ["third"]
    assert story.sh.report()["samples"]["count"] == int(result.stdout.split()[-1])


def test_suspend_and_restart(story: Story) -> None:
    steps = ["first=.1", "suspend", "suspend", "op=3", "thread=.1", "point", "restart", "op=3"]
    assert story.tell(*steps, "third=.1").stdout.split() == ["0", "1", "1"]
    assert story.seconds() == pytest.approx({"first": 0.1, "third": 0.1}, abs=0.04)


def test_stop_leaves_no_file(story: Story) -> None:
    steps = ["first=.05", "point", "stop", "point", "restart", "init", "thread=.05", "file"]
    result = story.tell(*steps, "fork", "second=.05", "end")
    assert (result.stdout.split(), result.stderr) == (["1", "-1", "none"], "")
    assert story.sh.files() == []


def test_shutdown_keeps_the_file(story: Story) -> None:
    result = story.tell("first=.1", "shutdown", "point", "init", "second=.1", "abort", status=-6)
    assert result.stdout == "-1\n"
    assert story.process()["ended"] == "shutdown"
    assert list(story.seconds()) == ["first"]


def test_deferred_start(story: Story) -> None:
    steps = ["first=.1", "point", "restart", "file", "init", "thread=.1", "point"]
    assert story.tell(*steps, INIT_DEFERRED="True").stdout.split() == ["-1", "none", "1"]
    assert list(story.seconds()) == ["second"]


def test_a_deferred_experiment_that_never_starts_says_so(story: Story) -> None:
    assert "never started" in story.tell("first=.02", INIT_DEFERRED=1).stderr
    assert story.sh.files() == []


def test_interface_routine(story: Story) -> None:
    steps = ["op=1", "op=999", "count=mpi", "count=nonsense", "op=2", "point", "op=4", "file"]
    lines = story.tell(*steps).stdout.splitlines()
    assert lines[:-1] == ["1", *["-1 EINVAL"] * 4, "1", "1"]
    assert lines[-1] == str(story.sh.folder / story.sh.files()[0])


@pytest.mark.parametrize(
    "variable, value, message",
    [
        ("EXPERIMENT_TYPE", "usertime", None),
        ("MARCHING_ORDERS", "ut,5000,2:cu", None),
        ("EXPERIMENT_TYPE", "mpi", "with ssrun"),
        ("EXPERIMENT_TYPE", "usertim", "usertim"),
    ],
)
def test_variables_set_by_hand(
    story: Story, variable: str, value: str, message: Optional[str]
) -> None:
    steps = ["first=.2", "chdir=/", "fork", "second=.2", "exec", "third=.2", "end"]
    result = story.sh.run(story.program, *steps, env={f"_SPEEDSHOP_{variable}": value})
    if message:
        assert message in result.stderr
        assert story.sh.files() == []
    else:
        assert story.codes() == ["f", "fe", "m"]
        assert set(story.seconds()) == {"first", "second", "third"}


def exports(sh: Shell, library: str) -> set[str]:
    lines = sh.run("nm", "-D", "--defined-only", PREFIX / "lib" / library).stdout.splitlines()
    return {line.split()[-1] for line in lines if " A " not in line}


ROUTINES = {"ssrt_caliper_point", "ssrt_buffer_clear"} | {
    f"ssrt_experiment_{name}" for name in ("stop", "init", "shutdown", "suspend", "restart")
}
HOOKS = """_Exit _Fork _exit quick_exit daemon system dlclose pthread_create thrd_create
    execl execle execlp execv execve execveat execvp execvpe fexecve posix_spawn posix_spawnp
    sigaction __sigaction signal bsd_signal ssignal sysv_signal __sysv_signal sigset siginterrupt
    sigignore __longjmp_chk sigaltstack kill timer_create mq_notify getaddrinfo_a
    aio_read aio_read64 aio_write aio_write64 aio_fsync aio_fsync64 lio_listio lio_listio64"""
PARTS_OF_LIBC = {"libanl.so.1", "libdl.so.2", "libpthread.so.0", "librt.so.1"}  # before glibc 2.34
MPI_HOOKS = "Init Init_thread Finalize Session_init Session_finalize Pcontrol Abort"


def test_the_libraries_export_the_api_and_the_hooks_alone(sh: Shell) -> None:
    api = ROUTINES | {"ssrt_interface_routine"}
    fortran = {f"{name}_" for name in ROUTINES}
    mpi = {f"{p}MPI_{name}@SSRT_MPI" for name in MPI_HOOKS.split() for p in ("", "P")}
    # A build for an older glibc gives a version to the hooks on newer functions.
    hooks = {name.removesuffix("@GLIBC_2.34") for name in exports(sh, "libss.so.0")}
    assert hooks == api | fortran | set(HOOKS.split()) | mpi
    runtime = exports(sh, "libssrt.so.0")
    assert {name for name in runtime if not name.endswith("@SSRT_PRIVATE")} == api
    assert all(name.startswith("ssrt_") for name in runtime)
    assert exports(sh, "ssrt/ssrt_sample.so") == {"ssrt_module_sample"}


@pytest.mark.parametrize("name, needs", [("ss", {"libssrt.so.0"}), ("ssrt", set())])
def test_the_libraries_need_libc_alone(sh: Shell, name: str, needs: set[str]) -> None:
    lines = sh.run("objdump", "-p", PREFIX / f"lib/lib{name}.so").stdout.splitlines()
    needed = {line.split()[1] for line in lines if "NEEDED" in line}
    assert needed - PARTS_OF_LIBC == needs | {"libc.so.6"}
    assert [line.split()[1] for line in lines if "SONAME" in line] == [f"lib{name}.so.0"]
