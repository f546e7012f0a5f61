"""Changes its frames as fast as it can, so that samples find the interpreter halfway through."""

import functools
import signal
import sys
import threading
import time
from collections.abc import Iterator

import ssrt


class Point:
    def __init__(self, value: int) -> None:
        self.value = value

    def __lt__(self, other: "Point") -> bool:
        return self.value < other.value


def count(most: int) -> Iterator[int]:
    yield from (number for number in range(most))


def descend(depth: int) -> int:
    """Its frames fill new chunks of the interpreter's stack, which are unmapped on the way back."""
    return descend(depth - 1) + 1 if depth else 0


def fail(number: int) -> None:
    raise ValueError(number)


def churn() -> None:
    while time.process_time() < end:
        for _ in range(10):
            sorted(map(Point, count(100)))
            functools.reduce(lambda left, right: left + right, count(100))
        descend(300)
        eval("[descend(2) for _ in count(3)]")
        try:
            list(map(fail, count(3)))
        except ValueError:
            pass


def idle() -> None:
    while True:
        time.sleep(0.001)


end = time.process_time() + float(sys.argv[1])
signal.signal(signal.SIGVTALRM, lambda *_: descend(3))
signal.setitimer(signal.ITIMER_VIRTUAL, 0.005, 0.005)
threading.Thread(target=idle, daemon=True).start()  # it outlives the interpreter
with ssrt.phase("work"):
    other = threading.Thread(target=churn)
    other.start()
    churn()
    other.join()
signal.setitimer(signal.ITIMER_VIRTUAL, 0)
print("done")
