"""Spends its CPU time in every kind of Python function, and prints how much each one took."""

import asyncio
import json
import sys
import threading
import time
from collections.abc import Iterator

import ssrt

UNIT = float(sys.argv[1])
spent: dict[str, float] = {}


def burn(name: str, seconds: float) -> None:
    start = time.thread_time()
    while time.thread_time() - start < seconds:
        sum([i * i for i in range(3000)])  # BURN
    spent[name] = spent.get(name, 0) + time.thread_time() - start


class Grid:
    def __init__(self) -> None:
        burn("Grid.__init__", UNIT / 50)

    def relax(self) -> None:
        burn("Grid.relax", 3 * UNIT)  # RELAX


def numbers() -> Iterator[int]:
    for number in range(20):
        burn("numbers", UNIT / 10)
        yield number


async def tâche() -> None:
    for _ in range(10):
        burn("tâche", UNIT / 20)
        await asyncio.sleep(0)


async def both() -> None:
    await asyncio.gather(tâche(), tâche())


def 順序(number: int) -> int:
    burn("順序", UNIT / 20)
    return -number


def in_thread() -> None:
    burn("in_thread", 2 * UNIT)


def main() -> None:
    thread = threading.Thread(target=in_thread)
    thread.start()
    for _ in range(50):
        grid = Grid()
    grid.relax()  # MAIN
    sorted(numbers(), key=順序)
    asyncio.run(both())
    thread.join()


with ssrt.phase("work"):
    main()  # TOP
print(json.dumps(spent))
