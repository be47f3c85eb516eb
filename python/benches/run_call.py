"""What a `run` call from Python costs beyond the simulation: `python python/benches/run_call.py`.

A model fires one production every 50 ms. The same simulated time is run in one call, and in calls of 50 ms.
"""

import time
from collections.abc import Callable

import mindfield
from mindfield import actr

MODEL = """(define-model tick (sgp :v nil) (chunk-type clock side)
             (p tick =goal> side 0 ==> =goal> side 1) (p tock =goal> side 1 ==> =goal> side 0)
             (goal-focus (side 0)))"""
CALLS = 100_000
ROUNDS = 5


def cost(session: mindfield.Session, run: Callable[[float], object], calls: int) -> float:
    """The least CPU time, in microseconds for each 50 ms, that it takes to run in so many calls."""
    seconds, times = CALLS * 0.05 / calls, []
    for _ in range(ROUNDS):
        session.reset()
        start = time.process_time()
        for _ in range(calls):
            run(seconds)
        times.append(time.process_time() - start)
    return min(times) / CALLS * 1e6


def main() -> None:
    """Print the cost of `Session.run` and of `actr.run`."""
    own = mindfield.Session()
    print(f"{'µs of CPU for 50 ms':20}{'in one call':>14}{'a call each':>14}{'difference':>14}")
    for name, session, run in [("Session.run", own, own.run), ("actr.run", actr.session, actr.run)]:
        session.eval(MODEL)
        whole, stepped = cost(session, run, 1), cost(session, run, CALLS)
        print(f"{name:20}{whole:14.2f}{stepped:14.2f}{stepped - whole:14.2f}")


if __name__ == "__main__":
    main()
