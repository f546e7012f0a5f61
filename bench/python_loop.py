"""Times a loop of pure Python, or of mpi4py's calls, and prints the figure for bench/run.py."""

import sys
import time


def work(depth: int) -> int:
    if depth:
        return work(depth - 1)
    total = 0
    for number in range(2000):
        total += number * number % 7
    return total


def lost_share() -> float:
    """The thousandths of CPU time that interruptions took. Each turn takes about 0.1 ms, and is
    set against the fastest of its neighbours, so a machine whose speed drifts does not matter."""
    turns = []
    for _ in range(20000):
        start = time.thread_time_ns()
        work(10)
        turns.append(time.thread_time_ns() - start)
    usual = sum(8 * min(turns[at : at + 8]) for at in range(0, len(turns), 8))
    return 1000 * (sum(turns) - usual) / usual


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


print("figure", call_ns() if sys.argv[1] == "mpi" else lost_share())
