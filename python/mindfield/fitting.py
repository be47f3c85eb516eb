"""Fits to data in a file, a data frame or plain Python tables."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, overload

from . import _native
from ._tables import Data, source_of, texts_of
from .results import Fit
from .studies import _call, _run_spec, _threads
from .trials import Bounds, TrialFit, _bounds, fit_trials
from .values import File, warn, whole


@overload
def fit(file: File, *, trial: str | Callable[..., Any], data: Data, vary: Bounds, **options: Any) -> TrialFit: ...
@overload
def fit(file: File, eval: str | Sequence[str] = (), *, data: Data, vary: Bounds, **options: Any) -> Fit: ...
def fit(file: File, eval: str | Sequence[str] = (), **options: Any) -> Fit | TrialFit:
    """Search for the values that come closest to some data, as `mindfield fit` does.

    `data` is a file, a data frame, a list of dicts or a dict of columns. `vary` gives each key its bounds, as
    `(low, high)`, `(low, high, step)` or a text such as `"-2:0"`.

    With `trial` and `response`, it fits the likelihood of each person's trials, and takes the options of `likelihood`
    with `prior` and `starts`. Otherwise it fits means, and takes `runs`, `generations`, `seed`, `set`, `timeout`,
    `range`, `report`, `threads`, `progress`, `sheet` and `in_order`. `column`, `items` and `where` take the texts of
    the command's options, or dicts such as `{"rt": "key_resp.rt"}`, `{"size": [1, 2, 4]}` and `{"correct": 1}`.
    """
    return fit_trials(file, eval=eval, **options) if "trial" in options else fit_means(file, eval, **options)


def fit_means(
    file: File,
    eval: str | Sequence[str] = (),
    *,
    data: Data,
    vary: Bounds,
    column: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None = None,
    items: str | Sequence[str] | Mapping[str, Iterable[Any]] | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    in_order: bool = False,
    sheet: str | None = None,
    runs: int = 10,
    generations: int = 60,
    seed: int = 1,
    set: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    range: Mapping[str, tuple[float, float] | str] | None = None,
    report: File | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Fit:
    """What `fit` does without a trial."""
    if in_order and items:
        raise ValueError("`in_order` and `items` exclude each other")
    source = source_of(data, sheet)
    choices = {"column": column, "items": items, "where": where}
    search = {"runs": whole("runs", runs), "generations": whole("generations", generations)}
    problem = _run_spec(file, eval, set, seed, timeout, range) | source | search
    problem |= {name: texts_of(given) for name, given in choices.items()}
    problem |= {"in_order": in_order, "vary": _bounds("vary", vary)}
    named = {"data": source["data"], "sheet": sheet, "in_order": in_order or None} | choices
    call = _call("fit", file, eval=eval, vary=vary, seed=seed, set=set, range=range, **named, **search)
    found = Fit(_native.fit(json.dumps(problem), _threads(threads), report, progress, call))
    if found.summary["failure"]:
        share, cause = found.summary["fresh_failure_rate"], found.summary["failure"]
        warn(f"{share:.0%} of the runs at the best values failed, the first because: {cause}")
    for key in found.summary["no_effect"]:
        warn(f"`{key}` has no effect on the results that have data")
    return found
