"""Follows a page of the manual as a reader would.

In a `console` block, a line after "$ " is a command, and the others are a part of its output,
whatever its numbers. A block marked file=PATH is written there.
"""

import re
import shlex
from typing import Mapping, Optional

from harness import ROOT, Shell

END = "--- end of a command ---"


def gist(text: str) -> str:
    return " ".join(re.sub(r"\d[\d.]*( [num]?s\b)?", "N", text).split())


def follow(sh: Shell, page: str, *headings: str, env: Optional[Mapping[str, str]] = None) -> None:
    """Runs the sections with these headings, or all of them, in one shell."""
    sections = (ROOT / "docs" / page).read_text().split("\n## ")
    chosen = [text for text in sections if not headings or text.partition("\n")[0] in headings]
    assert len(chosen) >= len(headings)
    script = ["set -eo pipefail"]
    expected: list[list[str]] = []
    for kind, body in re.findall(r"^```(.+?)\n(.*?)^```$", "\n".join(chosen), re.M | re.S):
        if "file=" in kind:
            path = kind.partition("file=")[2]
            script.append(f'mkdir -p "$(dirname {path})"; printf %s {shlex.quote(body)} >{path}')
        for line in body.splitlines() if kind == "console" else ():
            if line.startswith("$ "):
                script += [line[2:], f"[ $? = 0 ]; echo {END}"]
                expected.append([])
            else:
                expected[-1].append(line)
    assert expected
    outputs = sh.run("bash", "-c", "\n".join(script), env=env, timeout=1200).stdout.split(END)
    for lines, output in zip(expected, outputs[:-1], strict=True):
        for line in lines:
            assert gist(line) in gist(output), f"{page} shows\n{line}\nbut got\n{output}"
