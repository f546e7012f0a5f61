"""Drives a headless Chromium or Firefox, with real key and mouse events."""

import base64
import fcntl
import json
import os
import select
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Sequence

Point = dict[str, float]

# The keys that are no character, each with its code in Chromium's protocol and in WebDriver.
KEYS = {
    "Backspace": (8, "\ue003"),
    "Tab": (9, "\ue004"),
    "Enter": (13, "\ue006"),
    "Escape": (27, "\ue00c"),
    "End": (35, "\ue010"),
    "Home": (36, "\ue011"),
    "ArrowLeft": (37, "\ue012"),
    "ArrowUp": (38, "\ue013"),
    "ArrowRight": (39, "\ue014"),
    "ArrowDown": (40, "\ue015"),
}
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


def start(words: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    return subprocess.Popen(words, stdout=quiet, stderr=quiet, start_new_session=True, **options)


class Browser(ABC):
    """One page."""

    process: subprocess.Popen[bytes]

    @abstractmethod
    def run(self, script: str) -> Any:
        """The value of one expression. A promise is awaited."""

    @abstractmethod
    def problems(self) -> list[str]:
        """The page's exceptions and console messages since the last call. A page may ask for
        nothing but itself, so any other request is among them."""

    @abstractmethod
    def screen(self, width: int = 1280, height: int = 900, dark: bool = False) -> None:
        """Sets the window's size and the system's theme."""

    @abstractmethod
    def load(self, url: str) -> None:
        """Returns once the document has loaded."""

    @abstractmethod
    def key(self, key: str, modifiers: int) -> None:
        """Presses and releases a key."""

    @abstractmethod
    def pointer(self, path: Sequence[Point], pressed: bool, touch: bool) -> None:
        """Moves the mouse or a finger along a path, pressed from its first point to its last."""

    @abstractmethod
    def picture(self) -> str:
        """The window as a PNG file, in base64."""

    def close(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def open(self, page: Path, address: str = "") -> None:
        self.load("about:blank")
        self.load(f"{page.as_uri()}#{address}")
        self.run(SETTLED)

    def go(self, address: str) -> None:
        self.run(f"(location.hash = {json.dumps(address)}, {SETTLED})")

    def get(self, selector: str, expression: str = "e.textContent") -> list[Any]:
        """An expression's value for each element `e` that matches."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.run(f"{found}.map((e) => ({expression}))"))

    def text(self, selector: str) -> str:
        return " ".join(self.get(selector)).replace("\xa0", " ")

    def press(self, *keys: str, modifiers: int = 0) -> None:
        """Each is a character, or one of KEYS."""
        for key in keys:
            self.key(key, modifiers)
            self.run(SETTLED)

    def point(self, selector: str, across: float = 0.5, down: float = 0.5) -> Point:
        """Where that part of the first matching element is, once it is in view."""
        first = f"document.querySelector({json.dumps(selector)})"
        self.run(f"{first}.scrollIntoView({{block: 'nearest'}})")
        box = self.run(f"{first}.getBoundingClientRect().toJSON()")
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def hover(self, at: Point) -> None:
        self.pointer([at], pressed=False, touch=False)
        self.run(SETTLED)

    def drag(self, *path: Point, touch: bool = False) -> None:
        self.pointer(path, pressed=True, touch=touch)
        self.run(SETTLED)

    def click(self, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        self.drag(self.point(selector, across, down))

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.picture()))


class Chromium(Browser):
    """Speaks the DevTools protocol through a pipe."""

    FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --remote-debugging-pipe"""

    def __init__(self, program: str, profile: Path) -> None:
        commands, self.commands = os.pipe()
        self.answers, answers = os.pipe()
        # Chromium reads descriptor 3 and writes 4; the shell moves the pipes there.
        theirs = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, answers)]
        words = [program, *self.FLAGS.split(), f"--user-data-dir={profile}"]
        words += ["--no-sandbox"] * (os.geteuid() == 0)
        shell = ["bash", "-c", f'exec "$@" 3<&{theirs[0]} 4>&{theirs[1]}', "bash"]
        self.process = start(shell + words, pass_fds=theirs)
        for end in (commands, answers, *theirs):
            os.close(end)
        self.pending = b""
        self.serial = self.loads = 0
        self.logged: list[str] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.screen()

    def close(self) -> None:
        super().close()
        os.close(self.commands)
        os.close(self.answers)

    def receive(self) -> Any:
        deadline = time.monotonic() + PATIENCE
        while b"\0" not in self.pending:
            ready = select.select([self.answers], [], [], max(deadline - time.monotonic(), 0))[0]
            data = os.read(self.answers, 1 << 20) if ready else b""
            if not data:
                raise RuntimeError(f"Chromium does not answer; the page said {self.logged}")
            self.pending += data
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        event = message.get("method")
        self.loads += event == "Page.loadEventFired"
        if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.logged.append(json.dumps(message["params"]))
        if event == "Network.requestWillBeSent":
            url = message["params"]["request"]["url"]
            self.logged += [] if url.endswith(".html") else [f"asked for {url}"]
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
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['result'].get('description')} {self.logged}")
        return answer["result"].get("value")

    def problems(self) -> list[str]:
        logged, self.logged = self.logged, []
        return logged

    def screen(self, width: int = 1280, height: int = 900, dark: bool = False) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])

    def load(self, url: str) -> None:
        loads = self.loads
        self.call("Page.navigate", url=url)
        while self.loads == loads:
            self.receive()

    def key(self, key: str, modifiers: int) -> None:
        code = KEYS[key][0] if key in KEYS else 0
        event = {"key": key, "windowsVirtualKeyCode": code, "modifiers": modifiers}
        text = "\r" if key == "Enter" else "" if key in KEYS else key
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def pointer(self, path: Sequence[Point], pressed: bool, touch: bool) -> None:
        if touch:
            for i, at in enumerate(path):
                kind = "touchMove" if i else "touchStart"
                self.call("Input.dispatchTouchEvent", type=kind, touchPoints=[at])
            self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
            return
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **path[0])
        if pressed:
            moves = [("mouseMoved", at) for at in path[1:]]
            for kind, at in [("mousePressed", path[0]), *moves, ("mouseReleased", path[-1])]:
                self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)

    def picture(self) -> str:
        return str(self.call("Page.captureScreenshot")["data"])


class Firefox(Browser):
    """Speaks Marionette, which is WebDriver as JSON over a local socket."""

    # Marionette turns off updates and telemetry. Without DNS, nothing else can reach a host.
    PREFERENCES = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.newtabpage.enabled": False,
        "browser.startup.page": 0,
        "dom.ipc.processPrelaunch.enabled": False,
    }

    def __init__(self, program: str, profile: Path) -> None:
        profile.mkdir(exist_ok=True)
        lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in self.PREFERENCES.items())
        (profile / "user.js").write_text("".join(lines))
        # The window's size, its theme and its console are reached only with system access.
        flags = "--headless --no-remote --marionette --remote-allow-system-access --profile"
        home = {**os.environ, "HOME": str(profile)}
        self.process = start([program, *flags.split(), str(profile)], env=home)
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE
        while not (port.exists() and port.read_text()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError("Firefox does not start")
            time.sleep(0.05)
        with socket.create_connection(("127.0.0.1", int(port.read_text())), PATIENCE) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()
        self.call("WebDriver:NewSession", timeouts={"script": 1000 * PATIENCE})
        self.screen()

    def close(self) -> None:
        super().close()
        self.stream.close()

    def receive(self) -> Any:
        """A message is its length, a colon and JSON."""
        length = b""
        while (digit := self.stream.read(1)).isdigit():
            length += digit
        if not length:
            raise RuntimeError("Firefox has closed the connection")
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, **params: Any) -> Any:
        message = json.dumps([0, 0, command, params]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{command} {params}: {error['message']}")
        return result and result.get("value")

    def run(self, script: str) -> Any:
        return self.call("WebDriver:ExecuteScript", script=f"return ({script})", args=[])

    def in_window(self, script: str) -> Any:
        """Runs statements in Firefox's own window, around the page."""
        self.call("Marionette:SetContext", value="chrome")
        value = self.call("WebDriver:ExecuteScript", script=script, args=[])
        self.call("Marionette:SetContext", value="content")
        return value

    def problems(self) -> list[str]:
        script = """const all = Services.console.getMessageArray();
            Services.console.reset();
            return all.filter((one) => one instanceof Ci.nsIScriptError)
                .filter((one) => one.sourceName.startsWith("file:")).map(String);"""
        return list(self.in_window(script))

    def screen(self, width: int = 1280, height: int = 900, dark: bool = False) -> None:
        size = (f"{end}width:{width}px;{end}height:{height}px;" for end in ("min-", "max-"))
        scheme = "layout.css.prefers-color-scheme.content-override"
        self.in_window(
            f"""gBrowser.selectedBrowser.style.cssText = "{"".join(size)}";
            Services.prefs.setIntPref("{scheme}", {0 if dark else 1});"""
        )
        self.run(
            f"""(async () => {{
                const isDark = () => matchMedia("(prefers-color-scheme: dark)").matches;
                while (innerWidth != {width} || innerHeight != {height} || isDark() != {int(dark)})
                    await new Promise(requestAnimationFrame);
            }})()"""
        )

    def load(self, url: str) -> None:
        self.call("WebDriver:Navigate", url=url)

    def key(self, key: str, modifiers: int) -> None:
        held = ["\ue008"] * (modifiers == SHIFT) + [KEYS[key][1] if key in KEYS else key]
        steps = [{"type": "keyDown", "value": one} for one in held]
        steps += [{"type": "keyUp", "value": one} for one in reversed(held)]
        keys = {"type": "key", "id": "keys", "actions": steps}
        self.call("WebDriver:PerformActions", actions=[keys])

    def pointer(self, path: Sequence[Point], pressed: bool, touch: bool) -> None:
        steps: list[Any] = [{"type": "pointerMove", **at} for at in path]
        if pressed:
            steps.insert(1, {"type": "pointerDown", "button": 0})
            steps.append({"type": "pointerUp", "button": 0})
        kind = "touch" if touch else "mouse"
        device = {"type": "pointer", "id": kind, "parameters": {"pointerType": kind}}
        self.call("WebDriver:PerformActions", actions=[{**device, "actions": steps}])
        self.call("WebDriver:ReleaseActions")  # or two clicks in a row count as a double click

    def picture(self) -> str:
        return str(self.call("WebDriver:TakeScreenshot", full=False))
