"""An emulated x86-64 machine with Debian's kernel, which scripts/fetch-guest unpacks."""

import shutil
from pathlib import Path

from harness import ROOT, Shell, environment, need

GUEST = ROOT / "build-hosts/guest"
MODULES = ["virtio_pci", "9pnet_virtio", "9p"]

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
exec /busybox chroot . /bin/sh -c "/bin/sh {script}; sync; exit"
"""


def make_initramfs(sh: Shell, version: str, script: Path, wanted: list[str]) -> None:
    (folder := sh.folder / "initramfs").mkdir()
    (folder / "root").mkdir()
    sh.run("/sbin/depmod", "-b", GUEST, version)
    needs = sh.run("/sbin/modprobe", "-d", GUEST, "-S", version, "--show-depends", "-a", *wanted)
    rows = [line.split() for line in needs.stdout.splitlines()]
    modules = list(dict.fromkeys(Path(row[1]) for row in rows if row[0] == "insmod"))
    for file in [*modules, GUEST / "bin/busybox"]:
        shutil.copy(file, folder)
    names = " ".join(module.name for module in modules)
    text = INIT.format(modules=names, path=environment()["PATH"], guest=GUEST, script=script)
    (folder / "init").write_text(text)
    (folder / "init").chmod(0o755)
    sh.run("sh", "-c", "cd initramfs && find . | cpio --quiet -o -H newc >../initramfs.cpio")


def run_guest(sh: Shell, script: Path, modules: list[str], options: list[str]) -> None:
    """Runs the script as root. It must create `complete` in /run/out, the shell's folder."""
    (kernel,) = GUEST.glob("boot/vmlinuz-*")
    make_initramfs(sh, kernel.name.removeprefix("vmlinuz-"), script, MODULES + modules)
    share = "local,security_model=none,multidevs=remap"
    try:
        sh.run(
            need("qemu-system-x86_64"),
            *"-cpu max -m 1G -nic none -display none -no-reboot -serial file:console".split(),
            *options,
            *("-kernel", kernel, "-initrd", "initramfs.cpio"),
            *("-append", "console=ttyS0 quiet panic=-1"),
            *("-virtfs", f"{share},mount_tag=root,path=/,readonly=on"),
            *("-virtfs", f"{share},mount_tag=out,path={sh.folder}"),
            timeout=1200,
        )
    finally:
        sh.end_all()
    assert (sh.folder / "complete").exists(), (sh.folder / "console").read_text()[-3000:]
