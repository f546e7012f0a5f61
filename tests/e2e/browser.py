"""Drives a headless Chromium through its DevTools pipe, with real key and mouse events."""

import base64
import fcntl
import json
import os
import select
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe""".split()
KEYS = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36}
KEYS.update(ArrowLeft=37, ArrowUp=38, ArrowRight=39, ArrowDown=40)
SHIFT = 8
PATIENCE = 120

# Waits until the page shows what its address says, and has been painted.
SETTLED = """(async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const view = () => document.getElementById("view");
    const behind = () => (view().dataset.address ?? location.hash) !== location.hash;
    do await frame(); while (view().hasAttribute("aria-busy") || behind());
    await frame();
})()"""


class Browser:
    """One page. `problems` collects its exceptions and console messages, and `requests` all that
    it asked for."""

    def __init__(self, chromium: str, profile: Path) -> None:
        commands, self.commands = os.pipe()
        self.answers, answers = os.pipe()
        # Chromium reads descriptor 3 and writes 4; the shell moves the pipes there.
        theirs = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, answers)]
        words = [chromium, *FLAGS, f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec "$@" 3<&{theirs[0]} 4>&{theirs[1]}', "bash"]
            + words
            + ["--no-sandbox"] * (os.geteuid() == 0),
            pass_fds=theirs,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        for end in (commands, answers, *theirs):
            os.close(end)
        self.pending = b""
        self.serial = self.loads = 0
        self.problems: list[str] = []
        self.requests: list[str] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.screen()

    def close(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.commands)
        os.close(self.answers)

    def receive(self) -> Any:
        deadline = time.monotonic() + PATIENCE
        while b"\0" not in self.pending:
            ready = select.select([self.answers], [], [], max(deadline - time.monotonic(), 0))[0]
            data = os.read(self.answers, 1 << 20) if ready else b""
            if not data:
                raise RuntimeError(f"Chromium does not answer; the page said {self.problems}")
            self.pending += data
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        event = message.get("method")
        self.loads += event == "Page.loadEventFired"
        if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.problems.append(json.dumps(message["params"]))
        if event == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        return message

    def call(self, method: str, **params: Any) -> Any:
        self.serial += 1
        message = {"id": self.serial, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.serial:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def run(self, script: str) -> Any:
        """The value of an expression."""
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['result'].get('description')} {self.problems}")
        return answer["result"].get("value")

    def screen(self, width: int = 1280, height: int = 900, dark: bool = False) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])

    def open(self, page: Path, address: str = "") -> None:
        for url in ("about:blank", f"{page.as_uri()}#{address}"):
            loads = self.loads
            self.call("Page.navigate", url=url)
            while self.loads == loads:
                self.receive()
        self.run(SETTLED)

    def go(self, address: str) -> None:
        self.run(f"location.hash = {json.dumps(address)}; {SETTLED}")

    def get(self, selector: str, expression: str = "e.textContent") -> list[Any]:
        """An expression's value for each element `e` that matches."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.run(f"{found}.map((e) => ({expression}))"))

    def text(self, selector: str) -> str:
        return " ".join(self.get(selector)).replace("\xa0", " ")

    def press(self, *keys: str, modifiers: int = 0) -> None:
        """Each is a character, or one of KEYS."""
        for key in keys:
            event = {"key": key, "windowsVirtualKeyCode": KEYS.get(key, 0), "modifiers": modifiers}
            text = {"text": "\r" if key == "Enter" else "" if key in KEYS else key}
            self.call("Input.dispatchKeyEvent", type="keyDown", **event, **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)
            self.run(SETTLED)

    def point(self, selector: str, across: float = 0.5, down: float = 0.5) -> dict[str, float]:
        """Where that part of the first matching element is, once it is in view."""
        first = f"document.querySelector({json.dumps(selector)})"
        self.run(f"{first}.scrollIntoView({{block: 'nearest'}})")
        box = self.run(f"{first}.getBoundingClientRect().toJSON()")
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def drag(self, start: dict[str, float], end: dict[str, float]) -> None:
        held = {"button": "left", "clickCount": 1}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **start)
        self.call("Input.dispatchMouseEvent", type="mousePressed", **start, **held)
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **end, **held)
        self.call("Input.dispatchMouseEvent", type="mouseReleased", **end, **held)
        self.run(SETTLED)

    def click(self, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        at = self.point(selector, across, down)
        self.drag(at, at)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
