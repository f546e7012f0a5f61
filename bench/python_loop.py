"""Runs a loop of pure Python, or times one of mpi4py's calls and prints the figure."""

import sys
import time


def work(depth: int) -> int:
    if depth:
        return work(depth - 1)
    total = 0
    for number in range(2000):
        total += number * number % 7
    return total


def call_ns() -> float:
    from mpi4py import MPI

    world = MPI.COMM_WORLD
    rounds = []
    for _ in range(100):
        start = time.perf_counter_ns()
        for _ in range(2000):
            world.Barrier()
        rounds.append((time.perf_counter_ns() - start) / 2000)
    return sorted(rounds)[len(rounds) // 2]


if sys.argv[1] == "mpi":
    print("figure", call_ns())
else:
    for _ in range(10000):
        work(10)
