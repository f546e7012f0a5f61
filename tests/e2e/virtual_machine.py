"""An emulated aarch64 machine with Debian's kernel, for scripts/test-aarch64.

It sees this machine's files, read-only. Each command runs in a copy of the test's folder on a
tmpfs, which is copied back afterwards.
"""

import os
import select
import shlex
import shutil
import subprocess
import time
from pathlib import Path
from typing import Mapping, Optional

import pytest
from harness import Result, Shell, Word, environment, need

MODULES = "virtio_mmio netfs fscache 9pnet 9pnet_virtio 9p".split()

INIT = f"""#!/busybox sh
/busybox mkdir -p /bin /host /shared
/busybox --install -s /bin
for module in {" ".join(MODULES)}; do insmod /$module.ko; done
mount -t 9p -o trans=virtio,msize=512000,ro,cache=loose host /host
mount -t 9p -o trans=virtio,msize=512000 shared /shared
mount -t proc proc /host/proc
mount -t sysfs sysfs /host/sys
mount -t devtmpfs devtmpfs /host/dev
mkdir /host/dev/shm
mount -t tmpfs tmpfs /host/dev/shm
while echo "ready with $?" && read -r _; do sh /shared/machine/job; done
"""

JOB = """mount -t tmpfs tmpfs /host{folder} && cp -a /shared/{part}/. /host{folder} || exit
cd /shared/machine
{{ {{ chroot /host /bin/sh -c {command} </host/dev/null 2>&3; echo $? >status; }} | cat >out
}} 3>&1 | cat >err
rm -rf /shared/{part}/* && cp -a /host{folder}/. /shared/{part} && umount -l /host{folder}
"""


class Machine:
    def __init__(self, shared: Path) -> None:
        """`shared` holds the folders of all tests, and is the only one that the machine writes."""
        root = Path(os.environ["SSRT_AARCH64_ROOT"])
        kernel = max(root.glob("boot/vmlinuz-*"))
        self.shared, self.folder = shared, shared / "machine"
        self.folder.mkdir()
        modules = root / "usr/lib/modules" / kernel.name.removeprefix("vmlinuz-")
        for module in modules.rglob("*.ko"):
            if module.stem in MODULES:
                shutil.copy(module, self.folder)
        shutil.copy(root / "usr/bin/busybox", self.folder)
        (self.folder / "init").write_text(INIT)
        (self.folder / "init").chmod(0o755)
        names = "\n".join(path.name for path in self.folder.iterdir())
        pack = [need("cpio"), "--quiet", "-o", "-H", "newc", "-F", "initrd"]
        subprocess.run(pack, input=names, text=True, cwd=self.folder, check=True)
        share = "local,security_model=none,multidevs=remap"
        self.words: list[Word] = [
            need("qemu-system-aarch64"),
            *"-M virt -cpu max,pauth-impdef=on -m 2G -nic none".split(),
            *("-icount", "shift=1"),  # its clock counts instructions, so load does not disturb it
            *"-display none -monitor none -serial stdio -no-reboot".split(),
            *("-kernel", kernel, "-initrd", self.folder / "initrd", "-append", "quiet panic=-1"),
            *("-fsdev", f"{share},id=host,path=/,readonly=on"),
            *("-fsdev", f"{share},id=shared,path={shared}"),
            *("-device", "virtio-9p-device,fsdev=host,mount_tag=host"),
            *("-device", "virtio-9p-device,fsdev=shared,mount_tag=shared"),
        ]
        self.process: Optional[subprocess.Popen[bytes]] = None

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def wait(self, timeout: float) -> None:
        """Waits until the machine is ready. One that fails is stopped, and started again later."""
        assert self.process and self.process.stdout
        console, deadline = b"", time.monotonic() + timeout
        while b"ready with" not in console or not console.endswith(b"\n"):
            left = max(deadline - time.monotonic(), 0)
            ready = select.select([self.process.stdout], [], [], left)[0]
            more = os.read(self.process.stdout.fileno(), 4096) if ready else b""
            if not more:
                break
            console += more
        if b"ready with 0" not in console:
            self.stop()
            pytest.fail(f"the virtual machine failed or hung: {console.decode(errors='replace')}")

    def run(self, words: list[str], folder: Path, env: Mapping[str, str], timeout: float) -> Result:
        if not self.process:
            command = [str(word) for word in self.words]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.wait(600)
        settings = shlex.join(f"{name}={env[name]}" for name in env if name.isidentifier())
        script = f"cd {shlex.quote(str(folder))}; export {settings}; exec {shlex.join(words)}"
        job = JOB.format(
            folder=shlex.quote(str(folder)),
            part=shlex.quote(str(folder.relative_to(self.shared))),
            command=shlex.quote(script),
        )
        (self.folder / "job").write_text(job)
        assert self.process and self.process.stdin
        os.write(self.process.stdin.fileno(), b"\n")
        self.wait(timeout)
        status, out, err = ((self.folder / name).read_text() for name in ("status", "out", "err"))
        signal = int(status) - 128  # as the shell reports it
        return subprocess.CompletedProcess(words, -signal if signal > 0 else int(status), out, err)


class MachineShell(Shell):
    """Runs ssrun, and programs that are named by a Path, in the machine. The rest runs outside."""

    def __init__(self, folder: Path, machine: Machine) -> None:
        super().__init__(folder)
        self.machine = machine

    def finish(self, *words: Word, env: Optional[Mapping[str, str]], timeout: float) -> Result:
        if words[0] != "ssrun" and not isinstance(words[0], Path):
            return super().finish(*words, env=env, timeout=timeout)
        command = [str(word) for word in words]
        return self.machine.run(command, self.folder, environment(env), 3 * timeout)
