"""The likelihood of people's responses, trial by trial: its value, fits, recoveries, and a callable for other tools."""

import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from typing import Any, TypedDict

from . import _native
from ._tables import Data, source_of, texts_of
from ._trial import Trial, raising_its_own
from .results import Table, _Reported
from .session import Session
from .studies import Client, _call, _joined, _listed, _run_spec, _threads
from .values import File, pairs, spelled, warn, whole

Bounds = Mapping[str, Sequence[float] | str]
Rival = str | Mapping[str, Any]

# A step below this share of a value, or of 1, is lost in single floats. Slopes are taken over the next two.
_LOST_STEP = 1e-5
_WIDE_STEP = 2e-3
_LEAST_STEP = 1e-3


class _Options(TypedDict, total=False):
    """What `likelihood`, `fit`, `recover` and `Likelihood` take by name. Most are the command line's options."""

    time: str
    by: str | Sequence[str]
    where: str | Sequence[str] | Mapping[str, Any]
    sheet: str
    eval: str | Sequence[str]
    setup: Callable[[Session], Any]
    set: Mapping[str, Any]
    seed: int
    lapse: float
    alternatives: int
    time_noise: float
    missing_is_nil: bool
    hold_out: str
    rivals: Sequence[Rival]
    precision: float
    particles: int
    prior: Mapping[str, str]
    starts: int
    timeout: float
    csv: File
    trials: File
    resume: File
    report: File
    correct: str
    across: str
    threads: int
    executor: Executor | Client
    progress: bool


class TrialFit(_Reported, Table):
    """A row for each group and model, with its log likelihood and, after a fit, its estimates and their intervals."""

    summary: dict[str, Any]
    """What the command prints with `--json`."""
    log_likelihood: float
    standard_error: float
    trials: Table
    """A row for each trial, with the probability of its response."""

    def __init__(self, reply: str) -> None:
        result = self._read(reply)
        self.summary = result["summary"]
        self.log_likelihood, self.standard_error = self.summary["log_likelihood"], self.summary["standard_error"]
        self.trials = Table(result["trials"][0], result["trials"][1:])
        Table.__init__(self, result["groups"][0], result["groups"][1:])


def likelihood(
    file: File, trial: str | Callable[..., Any], *, data: Data, response: str | Sequence[str], **options: Any
) -> TrialFit:
    """How likely the responses are under a model, as `mindfield likelihood` computes it.

    `trial` names a Lisp function, or is a Python one that takes a session and a row's cells by name, and returns a
    `dict` of responses. It is called many times for each row, each time with a copy of the session, so whatever must
    last from one trial to the next belongs in the session. `setup` is called with each model once it has loaded.

    The other options are the command's, such as `by`, `time`, `lapse`, `set`, `hold_out` and `report`. Each of `rivals`
    is a text as for `--rival`, or a `dict` of values, `(low, high)` bounds and perhaps a `"file"`. With an `executor`,
    its workers do the groups.
    """
    return _Study(file, trial, data, response, options).complete("likelihood")


def fit_trials(
    file: File, trial: str | Callable[..., Any], data: Data, response: str | Sequence[str], vary: Bounds, **options: Any
) -> TrialFit:
    """What `fit` does when it is given a trial."""
    if not vary:
        raise ValueError("`vary` must give at least one key its bounds")
    return _Study(file, trial, data, response, options, vary).complete("fit")


def recover(
    file: File,
    trial: str | Callable[..., Any],
    *,
    data: Data,
    response: str | Sequence[str],
    vary: Bounds,
    people: int = 40,
    draw: Bounds | None = None,
    **options: Any,
) -> TrialFit:
    """Simulate people with known values on the data's trials and fit them, as `mindfield recover` does.

    The options are those of `likelihood`, with `prior` and `starts`. `summary["recovery"]` sums the rows up.
    """
    if not vary:
        raise ValueError("`vary` must give at least one key its bounds")
    recovery = {"people": whole("people", people), "draw": _bounds("draw", draw)}
    return _Study(file, trial, data, response, options, vary, recovery).complete("recover")


class Likelihood:
    """The log likelihood as a plain function of some keys' values, for optimisers and samplers.

    It takes the arguments of `likelihood`, and sums over the groups. The same values always give the same number.
    """

    def __init__(
        self,
        file: File,
        trial: str | Callable[..., Any],
        *,
        data: Data,
        response: str | Sequence[str],
        keys: str | Sequence[str],
        **options: Any,
    ) -> None:
        self.keys = _listed(keys)
        self._arguments = file, trial, data, response, options | {"progress": False}
        self._study = _Study(*self._arguments)
        self._seed = self._next_seed = whole("seed", options.get("seed", 1), least=0)
        self._recent: deque[tuple[list[float], float]] = deque(maxlen=4 * len(self.keys) + 4)
        self._warned: set[str] = set()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_study": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _study=_Study(*state["_arguments"]))

    def estimate(self, values: Iterable[float], seed: int | None = None) -> tuple[float, float]:
        """The log likelihood and its standard error, which is 0 if it is exact."""
        named, study = list(zip(self.keys, self._point(values), strict=True)), self._study
        with raising_its_own(study.trial):
            value, error, warnings = study.native.evaluate(named, self._seed if seed is None else seed, study.threads)
        self._warn_once(warnings)
        return value, error

    def __call__(self, values: Iterable[float]) -> float:
        """The log likelihood.

        A model holds single floats, so it cannot tell the tiny steps by which optimisers take slopes. Such a step from
        recent values is answered along the slope of a wider one.
        """
        point = self._point(values)
        for earlier, value in self._recent:
            moved = [at for at, (old, new) in enumerate(zip(earlier, point, strict=True)) if old != new]
            if not moved:
                return value
            at, step = moved[0], point[moved[0]] - earlier[moved[0]]
            if len(moved) == 1 and abs(step) < _LOST_STEP * max(1.0, abs(earlier[at])):
                lost = "a step too small for the model's single floats is answered along the slope of a wider one"
                self._warn_once([f"{lost}; give the optimiser `cost_gradient`, or use one that takes no slopes"])
                return value + step * self._slope(earlier, at, value)
        self._recent.appendleft((point, self.estimate(point)[0]))
        return self._recent[0][1]

    def cost(self, values: Iterable[float]) -> float:
        """Minus the log likelihood, to minimise."""
        return -self(values)

    def cost_gradient(self, values: Iterable[float]) -> list[float]:
        """The slopes of `cost`, over steps that single floats can tell."""
        point = self._point(values)
        return [-self._slope(point, at, self(point)) for at in range(len(point))]

    def noisy_cost(self, values: Iterable[float]) -> tuple[float, float]:
        """Minus the log likelihood on a new seed, and its standard error, but at least 0.001, as PyBADS takes them."""
        self._next_seed += 1
        value, error = self.estimate(values, self._next_seed)
        return -value, max(error, 0.001)

    def _slope(self, point: list[float], at: int, value: float) -> float:
        width, sides = max(_WIDE_STEP * abs(point[at]), _LEAST_STEP), []
        for step in (-width, width):
            try:
                sides.append((step, self.estimate([*point[:at], point[at] + step, *point[at + 1 :]])[0]))
            except _native.Error:
                # One side may be past what the key allows.
                if sides == [(0.0, value)]:
                    raise
                sides.append((0.0, value))
        (low, below), (high, above) = sides
        return (above - below) / (high - low)

    def _point(self, values: Any) -> list[float]:
        if isinstance(values, Mapping):
            values = [values[key] for key in self.keys]
        values = values.ravel() if hasattr(values, "ravel") else values
        point = [float(value) for value in values] if isinstance(values, Iterable) else [float(values)]
        if len(point) != len(self.keys):
            raise ValueError(f"give one value for each of {self.keys}, not {point}")
        return point

    def _warn_once(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                warn(warning)


def _bounds(name: str, given: Bounds | None) -> list[str]:
    return [f"{key}={_joined(':', ends, str)}" for key, ends in pairs(name, given)]


def _rival(rival: Rival | File) -> str:
    if not isinstance(rival, Mapping):
        return os.fspath(rival)
    file = [os.fspath(rival["file"])] if "file" in rival else []
    keys = [f"{key}={_joined(':', it, lambda part: spelled(part, True))}" for key, it in rival.items() if key != "file"]
    return ",".join(file + keys)


def _work(job: str, actr_home: str | None, trial: Trial | None) -> str:
    """Do a job on a worker, whose other threads may have the same trial."""
    if actr_home:
        os.environ.setdefault("ACTR_HOME", actr_home)
    own = trial and Trial(*trial.__reduce__()[1])
    with raising_its_own(own):
        return _native.Trials.work(job, own)


class _Study:
    """A study of trials, opened with the options that all the functions above share."""

    def __init__(
        self,
        file: File,
        trial: str | Callable[..., Any],
        data: Data,
        response: str | Sequence[str],
        options: dict[str, Any],
        vary: Bounds | None = None,
        recovery: dict[str, Any] | None = None,
    ) -> None:
        if unknown := [name for name in options if name not in _Options.__optional_keys__]:
            raise TypeError(f"there is no option `{unknown[0]}`; there are: {', '.join(_Options.__annotations__)}")
        options = {name: value for name, value in options.items() if value is not None}
        given = options.get
        if "setup" in options and not callable(trial):
            raise TypeError("`setup` needs a Python function as the trial; for a Lisp one, give forms in `eval`")
        self.trial = Trial(trial, given("setup")) if callable(trial) else None
        self.threads, self._executor = 1 if self.trial else _threads(given("threads")), given("executor")
        spec = _run_spec(file, given("eval", ()), None, given("seed", 1), given("timeout"), None)
        spec |= source_of(data, given("sheet"))
        spec |= {name: float(options[name]) for name in ("lapse", "time_noise", "precision") if name in options}
        spec |= {
            name: whole(name, options[name]) for name in ("alternatives", "particles", "starts") if name in options
        }
        spec |= {name: os.fspath(options[name]) for name in ("csv", "trials", "resume") if name in options}
        spec |= {name: given(name) for name in ("time", "hold_out", "correct", "across")}
        rivals = given("rivals", ())
        spec |= {
            "trial": None if self.trial else trial,
            "response": _listed(response),
            "by": _listed(given("by", ())),
            "where": texts_of(given("where")),
            "set": [f"{key}={spelled(value, lisp=True)}" for key, value in pairs("set", given("set"))],
            "missing_is_nil": bool(given("missing_is_nil")),
            "rival": [_rival(it) for it in ([rivals] if isinstance(rivals, str | Mapping) else rivals)],
            "prior": [f"{key}={prior}" for key, prior in pairs("prior", given("prior"))],
            "vary": _bounds("vary", vary),
            "recovery": recovery,
        }
        shown = {name: it for name, it in options.items() if name not in ("executor", "threads", "progress", "setup")}
        self._file, name = file, getattr(trial, "__name__", trial)
        self._shown = {"trial": name, "data": spec["data"], "response": response, "vary": vary} | shown
        with raising_its_own(self.trial):
            self.native = _native.Trials(json.dumps(spec), self.trial, given("report"), bool(given("progress", True)))

    def complete(self, function: str) -> TrialFit:
        with raising_its_own(self.trial):
            if self._executor is None:
                self.native.run(self.native.pending(), self.threads)
            else:
                self._share(self._executor)
            return TrialFit(self.native.finish(_call(function, self._file, **self._shown), self.threads))

    def _share(self, executor: Executor | Client) -> None:
        pool = executor.get_executor() if hasattr(executor, "get_executor") else executor
        home = os.environ.get("ACTR_HOME")
        futures = [pool.submit(_work, self.native.job([number]), home, self.trial) for number in self.native.pending()]
        try:
            for future in as_completed(futures):
                self.native.accept(future.result())
        finally:
            for future in futures:
                future.cancel()
