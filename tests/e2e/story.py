"""Runs tests/programs/runtime/steps.c and reads what came of it."""

import re
from pathlib import Path
from typing import Any, Optional, Sequence

from harness import LINK_SS, Builder, Result, Shell, Word


class Story:
    def __init__(self, sh: Shell, build: Builder) -> None:
        self.sh = sh
        self.program: Path = build("runtime/steps.c", LINK_SS)

    def tell(
        self, *steps: str, status: Optional[int] = 0, under: Sequence[Word] = (), **variables: Word
    ) -> Result:
        """Keyword arguments are _SPEEDSHOP_ variables; `under` is a command around ssrun."""
        env = {f"_SPEEDSHOP_{name}": str(value) for name, value in variables.items()}
        command = [*under, "ssrun", "-usertime", "-interval", "1ms", self.program, *steps]
        return self.sh.run(*command, env=env, status=status)

    def process(self) -> Any:
        (process,) = self.sh.report()["processes"]
        return process

    def kinds(self) -> list[str]:
        return [point["kind"] for point in self.process()["calipers"]]

    def codes(self) -> list[str]:
        """The m, f, e, fe or s of each file."""
        return sorted(re.findall(r"\.usertime\.([a-z]+)\d+", " ".join(self.sh.files())))

    def seconds(self, *words: Word) -> dict[str, float]:
        """The sampled time under each of the program's three workers that has any."""
        functions = self.sh.report(*words)["samples"]["functions"]
        times = {row["function"]: row["inclusive"] for row in functions}
        return {name: times[name] for name in ("first", "second", "third") if times.get(name)}
