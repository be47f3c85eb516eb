"""Sweeps and comparisons, on this machine's cores or on any executor's workers."""

import csv as csv_module
import io
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import closing
from functools import partial
from typing import Any, Protocol

from . import _native
from ._task import Task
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
    eval: str | Sequence[str] | Callable[..., Any] = (),
    *,
    vary: Mapping[str, Iterable[Any] | str] | None = None,
    design: Any = None,
    sobol: int | None = None,
    runs: int = 1,
    seed: int = 1,
    set: Mapping[str, Any] | None = None,
    conditions: Sequence[str] = (),
    timeout: float | None = None,
    range: Mapping[str, tuple[float, float] | str] | None = None,
    csv: File | None = None,
    long: File | bool = False,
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

    `eval` may be a function. It gets each run's session, and by name its arguments that `vary`, `design` or `set`
    give, and the run's `seed` if it has an argument of that name. It returns a number, a list, a `dict` or a data
    frame. `design` is a file, a data frame or a list of `dict`s, whose rows are the values to run. `sobol` takes so
    many points from the keys that `vary` gives as `"LOW:HIGH"`. `long` is a file for one row a trial, or `True`; both
    fill `trials`.
    """
    if resume and csv is None:
        raise ValueError("`resume` needs a `csv` file")
    task = Task(eval) if callable(eval) else None
    forms = [task.label()] if task else _listed(eval)  # type: ignore[arg-type]
    spell = partial(_spell, task, bool(forms))
    own = {key: value for key, value in pairs("set", set) if task and key in task.keys}
    spec = _run_spec(file, forms, {k: v for k, v in pairs("set", set) if k not in own}, seed, timeout, range)
    spec["set"] += [f"{key}={spell(key, value)}" for key, value in own.items()]
    is_file = isinstance(design, str | os.PathLike)
    spec |= {
        "vary": [f"{key}={_joined(',', values, partial(spell, key))}" for key, values in pairs("vary", vary)],
        "design": os.fspath(design) if is_file else None,
        "design_text": None if is_file or design is None else _design_text(design, spell),
        "sobol": None if sobol is None else whole("sobol", sobol),
        "long": (os.devnull if long is True else os.fspath(long)) if long else None,
        "condition": _listed(conditions),
        "runs": whole("runs", runs),
        "csv": csv and os.fspath(csv),
        "resume": resume,
        "shard": shard and _joined("/", shard, str),
    }
    study = _native.Study(True, json.dumps(spec), report, progress, task)
    given = {"vary": vary, "runs": runs, "seed": seed, "set": set, "conditions": conditions, "shard": shard}
    with closing(study):
        # A function may keep state of its own, so it gets several threads only when asked to.
        _complete(study, executor, threads or (1 if task else None), job_size, task)
        call = _call("sweep", file, eval=eval, **given, design=design if is_file else None, sobol=sobol, range=range)
        return Sweep(study.finish(call), study.trials() if long else None)


def compare(
    scenario: File,
    *,
    trials: int | None = None,
    seed: int = 1,
    set: Mapping[str, Any] | None = None,
    vary: Mapping[str, Iterable[Any] | str] | None = None,
    conditions: Sequence[str] = (),
    without: str | Sequence[str] = (),
    ablate: str | None = None,
    metric: str | None = None,
    report: File | None = None,
    threads: int | None = None,
    executor: Executor | Client | None = None,
    job_size: int | None = None,
    progress: bool = True,
) -> Comparison:
    """Run every condition of a scenario on the same trial seeds, as `mindfield compare` does, or on an `executor`.

    Each text of `without`, such as `"defenders:warn-*"`, gives every condition a twin without those productions.
    `ablate` names the agents whose productions are taken out one at a time, and ranked by their effect on `metric`.
    """
    removed = {"without": _listed(without) or None, "ablate": ablate, "metric": metric}
    request = {
        "scenario": os.fspath(scenario),
        "trials": None if trials is None else whole("trials", trials),
        "seed": whole("seed", seed, least=0),
        "set": assignments(set, model=False),
        "condition": _listed(conditions),
        "vary": _varied(vary, model=False),
    } | {key: value for key, value in removed.items() if value is not None}
    study = _native.Study(False, json.dumps(request), report, progress, None)
    _complete(study, executor, threads, job_size)
    call = _call("compare", scenario, trials=trials, seed=seed, set=set, vary=vary, conditions=conditions, **removed)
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
    return [f"{key}={_joined(',', values, partial(_spell, None, model, key))}" for key, values in pairs("vary", vary)]


def _spell(task: Task | None, model: bool, key: str, value: Any) -> str:
    return task.spell(key, value) if task and key in task.keys else spelled(value, lisp=model or ":" in key)


def _design_text(design: Any, spell: Callable[[str, Any], str]) -> str:
    """A data frame, or a list of `dict`s, as the text of a design file."""
    rows = design.to_dict("records") if hasattr(design, "columns") else list(design)
    text = io.StringIO()
    table = csv_module.DictWriter(text, list({key: None for row in rows for key in row}))
    table.writeheader()
    table.writerows({key: spell(key, value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _call(function: str, file: File, **keys: Any) -> str:
    """The call that a report names as its source."""
    given = [f"{key}={value!r}" for key, value in keys.items() if value is not None and repr(value) != "()"]
    return f"mindfield.{function}({', '.join([repr(os.fspath(file)), *given])})"


def _work(job: str, actr_home: str | None, task: Task | None) -> str:
    """Do a job on a worker. Files under `ACT-R:` travel by their place in the sender's installation."""
    if actr_home:
        os.environ.setdefault("ACTR_HOME", actr_home)
    return _native.work(job, task)


def _complete(
    study: _native.Study,
    executor: Executor | Client | None,
    threads: int | None,
    job_size: int | None,
    task: Task | None = None,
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
            flying.add(pool.submit(_work, study.job(pending[start : start + size]), os.environ.get("ACTR_HOME"), task))
            land(_JOBS_IN_FLIGHT)
        land(0)
    finally:
        for future in flying:
            if not future.cancel() and future.done() and not future.exception():
                study.accept(future.result())
