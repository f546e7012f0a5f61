"""Compiles functions and frees them, so that Python gives their addresses to the next ones.

Line N + 1 of <caller> calls the function f(N % 2), which is in the file <N % 3> and works on line
N % 5 + 2.
"""

import time
from typing import Any

end = time.process_time() + 0.6
while time.process_time() < end:
    for number in range(30):
        name = f"f{number % 2}"
        source = f"def {name}():" + "\n" * (number % 5 + 1) + "  sum(range(20000))"
        names: dict[str, Any] = {}
        exec(compile(source, f"<{number % 3}>", "exec"), names)
        exec(compile("\n" * number + f"{name}()", "<caller>", "exec"), names)
        names.clear()
