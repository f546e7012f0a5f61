"""Output on NFS 4.2 and 3, with Linux's own client and server, in an emulated machine."""

import json
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import LINK_SS, MPICH, ROOT, Builder, Shell, environment, need
from test_stuck import CYCLE, NAPPING, SOURCE, verdict

GUEST = ROOT / "build-hosts/guest"
MODULES = ["virtio_pci", "9pnet_virtio", "9p", "nfsd", "nfsv3", "nfsv4"]

# The machine has no network, and sees this one's files read-only.
INIT = """#!/busybox sh
for module in {modules}; do /busybox insmod /$module; done
share() {{ /busybox mount -t 9p -o trans=virtio,msize=512000,cache=$3 $1 $2; }}
share root /root loose
/busybox mount -t proc proc /root/proc
/busybox mount -t sysfs sysfs /root/sys
/busybox mount -t devtmpfs dev /root/dev
/busybox mkdir /root/dev/shm
/busybox mount -t tmpfs run /root/run
/busybox mkdir /root/run/out
share out /root/run/out mmap
export PATH={path}:{guest}/usr/sbin:{guest}/sbin:/usr/sbin UCX_TLS=self,sm
export LD_LIBRARY_PATH={guest}/usr/lib/x86_64-linux-gnu
cd /root && /busybox mount --move . /
exec /busybox chroot . /bin/sh -c "/bin/sh {root}/tests/hosts/nfs_guest.sh; sync; exit"
"""


def make_initramfs(sh: Shell, version: str) -> None:
    (folder := sh.folder / "initramfs").mkdir()
    (folder / "root").mkdir()
    sh.run("/sbin/depmod", "-b", GUEST, version)
    needs = sh.run("/sbin/modprobe", "-d", GUEST, "-S", version, "--show-depends", "-a", *MODULES)
    rows = [line.split() for line in needs.stdout.splitlines()]
    modules = list(dict.fromkeys(Path(row[1]) for row in rows if row[0] == "insmod"))
    for file in [*modules, GUEST / "bin/busybox"]:
        shutil.copy(file, folder)
    names = " ".join(module.name for module in modules)
    text = INIT.format(modules=names, path=environment()["PATH"], guest=GUEST, root=ROOT)
    (folder / "init").write_text(text)
    (folder / "init").chmod(0o755)
    sh.run("sh", "-c", "cd initramfs && find . | cpio --quiet -o -H newc >../initramfs.cpio")


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> Path:
    sh, build = Shell(tmp_path_factory.mktemp("nfs")), Builder(tmp_path_factory.mktemp("programs"))
    shutil.copy(build("runtime/steps.c", LINK_SS), sh.folder)
    shutil.copy(build(SOURCE, NAPPING, MPICH.tool("mpicc")), sh.folder)
    (kernel,) = GUEST.glob("boot/vmlinuz-*")
    make_initramfs(sh, kernel.name.removeprefix("vmlinuz-"))
    share = "local,security_model=none,multidevs=remap"
    try:
        sh.run(
            need("qemu-system-x86_64"),
            *"-cpu max -m 1G -nic none -display none -no-reboot -serial file:console".split(),
            *("-kernel", kernel, "-initrd", "initramfs.cpio"),
            *("-append", "console=ttyS0 quiet panic=-1"),
            *("-virtfs", f"{share},mount_tag=root,path=/,readonly=on"),
            *("-virtfs", f"{share},mount_tag=out,path={sh.folder}"),
            timeout=1200,
        )
    finally:
        sh.end_all()
    assert (sh.folder / "complete").exists(), (sh.folder / "console").read_text()[-3000:]
    return sh.folder


@pytest.fixture(params=["v4", "v3"])
def version(request: pytest.FixtureRequest) -> str:
    return str(request.param)


def report(results: Path, name: str) -> Any:
    text = (results / name).read_text()
    assert text, (results / f"{name}.err").read_text()
    return json.loads(text)


@pytest.mark.parametrize("way, ended, points", [("exit", "exit", 2002), ("term", "signal", 2)])
def test_an_ended_run_is_whole_at_once(
    results: Path, version: str, way: str, ended: str, points: int
) -> None:
    found = report(results, f"{version}-{way}.json")
    (process,) = found["processes"]
    assert (process["ended"], len(process["calipers"])) == (ended, points)
    assert "stale" not in str(found["warnings"]) and "damage" not in str(found["warnings"])
    assert found["samples"]["functions"]


def test_a_killed_run_arrives_later(results: Path, version: str) -> None:
    at_once = "".join(file.read_text() for file in results.glob(f"{version}-kill.json*"))
    assert "may show stale data" in at_once or "still on its way" in at_once
    (process,) = report(results, f"{version}-kill.later")["processes"]
    assert (process["ended"], len(process["calipers"])) == ("unfinished", 11)


def test_a_live_deadlock(results: Path, version: str) -> None:
    found = report(results, f"{version}-hang.json")
    assert verdict(found["stuck"]) == CYCLE and "may show stale data" in str(found["warnings"])


def test_a_full_server(results: Path, version: str) -> None:
    output = (results / f"{version}-full.out").read_text()
    assert "No space left" in output and output.endswith("done\n")
    assert "recording stopped early" in str(report(results, f"{version}-full.json")["warnings"])
