"""Sweeps and comparisons, on this machine's cores or on any executor's workers."""

import json
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import closing
from functools import partial
from typing import Any, Protocol

from . import _native
from .results import Comparison, Sweep
from .values import File, assignments, pairs, spelled, whole

# More jobs than any one machine has cores, but few enough that sending them costs little.
_JOBS = 2000
_MIN_JOB = 4
_JOBS_IN_FLIGHT = 1000
_MAX_THREADS = 1024


class Client(Protocol):
    """What Dask's client is, as far as running jobs goes."""

    def get_executor(self) -> Executor: ...


def sweep(
    file: File,
    eval: str | Sequence[str] = (),
    *,
    vary: Mapping[str, Iterable[Any] | str] | None = None,
    runs: int = 1,
    seed: int = 1,
    set: Mapping[str, Any] | None = None,
    conditions: Sequence[str] = (),
    timeout: float | None = None,
    range: Mapping[str, tuple[float, float] | str] | None = None,
    csv: File | None = None,
    resume: bool = False,
    shard: tuple[int, int] | str | None = None,
    report: File | None = None,
    threads: int | None = None,
    executor: Executor | Client | None = None,
    job_size: int | None = None,
    progress: bool = True,
) -> Sweep:
    """Run a model or a scenario at every combination of some values, as `mindfield sweep` does.

    `vary` gives each key its values, or a text such as `"-2:0:0.5"`. With an `executor`, its workers do the runs,
    `job_size` at a time; they need mindfield, and none of the model's files. The rows are the same either way.
    """
    if resume and csv is None:
        raise ValueError("`resume` needs a `csv` file")
    spec = _run_spec(file, eval, set, seed, timeout, range) | {
        "vary": _varied(vary, model=bool(eval)),
        "condition": _listed(conditions),
        "runs": whole("runs", runs),
        "csv": csv and os.fspath(csv),
        "resume": resume,
        "shard": shard and _joined("/", shard, str),
    }
    study = _native.Study(True, json.dumps(spec), report, progress)
    given = {"vary": vary, "runs": runs, "seed": seed, "set": set, "conditions": conditions, "shard": shard}
    with closing(study):
        _complete(study, executor, threads, job_size)
        return Sweep(study.finish(_call("sweep", file, eval=eval, **given, range=range)))


def compare(
    scenario: File,
    *,
    trials: int | None = None,
    seed: int = 1,
    set: Mapping[str, Any] | None = None,
    vary: Mapping[str, Iterable[Any] | str] | None = None,
    conditions: Sequence[str] = (),
    report: File | None = None,
    threads: int | None = None,
    executor: Executor | Client | None = None,
    job_size: int | None = None,
    progress: bool = True,
) -> Comparison:
    """Run every condition of a scenario on the same trial seeds, as `mindfield compare` does, or on an `executor`."""
    request = {
        "scenario": os.fspath(scenario),
        "trials": None if trials is None else whole("trials", trials),
        "seed": whole("seed", seed, least=0),
        "set": assignments(set, model=False),
        "condition": _listed(conditions),
        "vary": _varied(vary, model=False),
    }
    study = _native.Study(False, json.dumps(request), report, progress)
    _complete(study, executor, threads, job_size)
    call = _call("compare", scenario, trials=trials, seed=seed, set=set, vary=vary, conditions=conditions)
    return Comparison(study.finish(call))


def _listed(texts: str | Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _threads(count: int | None) -> int | None:
    return count and whole("threads", count, most=_MAX_THREADS)


def _run_spec(
    file: File,
    forms: str | Sequence[str],
    settings: Mapping[str, Any] | None,
    seed: int,
    timeout: float | None,
    ranges: Mapping[str, tuple[float, float] | str] | None,
) -> dict[str, Any]:
    if timeout is not None and not 0 < timeout < math.inf:
        raise ValueError(f"`timeout` must be a number of seconds above 0, not {timeout!r}")
    changes = assignments(settings, model=bool(forms))
    return {
        "file": os.fspath(file),
        "eval": _listed(forms),
        "set": changes,
        "seed": whole("seed", seed, least=0),
        "timeout": timeout,
        "range": [f"{name}={_joined(':', ends, str)}" for name, ends in pairs("range", ranges)],
    }


def _joined(separator: str, values: Any, spell: Callable[[Any], str]) -> str:
    """Several values as the command line spells them. A `str` has been spelled already."""
    if isinstance(values, str):
        return values
    return separator.join(map(spell, values if isinstance(values, Iterable) else [values]))


def _varied(vary: Mapping[str, Iterable[Any] | str] | None, model: bool) -> list[str]:
    return [
        f"{key}={_joined(',', values, partial(spelled, lisp=model or ':' in key))}"
        for key, values in pairs("vary", vary)
    ]


def _call(function: str, file: File, **keys: Any) -> str:
    """The call that a report names as its source."""
    given = [f"{key}={value!r}" for key, value in keys.items() if value is not None and repr(value) != "()"]
    return f"mindfield.{function}({', '.join([repr(os.fspath(file)), *given])})"


def _work(job: str, actr_home: str | None) -> str:
    """Do a job on a worker. Files under `ACT-R:` travel by their place in the sender's installation."""
    if actr_home:
        os.environ.setdefault("ACTR_HOME", actr_home)
    return _native.work(job)


def _complete(
    study: _native.Study, executor: Executor | Client | None, threads: int | None, job_size: int | None
) -> None:
    pending = study.pending()
    if executor is None:
        study.run(pending, _threads(threads))
        return
    pool = executor.get_executor() if hasattr(executor, "get_executor") else executor
    size = whole("job_size", job_size) if job_size is not None else max(_MIN_JOB, len(pending) // _JOBS)
    # A first run here finds the files that the runs read, for the jobs to carry.
    study.run(pending[:1], 1)
    flying: set[Future[str]] = set()

    def land(most: int) -> None:
        while len(flying) > most:
            # With a limit on the wait, Ctrl-C gets through on every system.
            for future in wait(flying, timeout=1, return_when=FIRST_COMPLETED).done:
                flying.remove(future)
                study.accept(future.result())

    try:
        for start in range(1, len(pending), size):
            flying.add(pool.submit(_work, study.job(pending[start : start + size]), os.environ.get("ACTR_HOME")))
            land(_JOBS_IN_FLIGHT)
        land(0)
    finally:
        for future in flying:
            if not future.cancel() and future.done() and not future.exception():
                study.accept(future.result())
