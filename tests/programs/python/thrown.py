"""An exception is thrown into a generator through two that delegate to it."""

import time
from typing import Generator

Steps = Generator[None, None, None]


def inner() -> Steps:
    try:
        yield
    except ValueError:
        end = time.process_time() + 0.2
        while time.process_time() < end:
            sum(range(10000))
    yield


def middle() -> Steps:
    yield from inner()


def outer() -> Steps:
    yield from middle()


steps = outer()
next(steps)
steps.throw(ValueError())
