"""Fits to data that never were a file."""

from pathlib import Path
from typing import Any

import pandas
import pytest

import mindfield

DATA = Path(__file__).parents[2] / "tests" / "fitting" / "data"
LINE = {"*base*": pytest.approx(0.4, abs=0.01), "*slope*": pytest.approx(0.1, abs=0.01)}
TRIALS = pandas.DataFrame({"size": [4, 1, 2, 2, 1], "rt": [0.8, 0.5, 0.6, None, 0.5]})


def fit(data: Any, form: str = "(task)", **options: Any) -> mindfield.Fit:
    vary = {"*base*": (0, 1), "*slope*": (-0.5, 0.5)}
    return mindfield.fit(DATA / "sizes.lisp", form, data=data, vary=vary, runs=1, progress=False, **options)


@pytest.mark.parametrize(
    "data",
    [
        TRIALS.sort_values("size"),
        TRIALS.groupby("size").rt.mean(),
        TRIALS.groupby("size").agg({"rt": ["mean", "std"]}),
        {"size": [1, 2, 4], "rt": [0.5, 0.6, 0.8]},
        [{"size": 1, "rt": 0.5}, {"size": 2}, {"size": 4, "rt": 0.8}],
    ],
)
def test_frames_series_and_plain_tables_serve_as_data(data: Any) -> None:
    assert fit(data).parameters == LINE


def test_keywords_settle_what_the_options_do() -> None:
    with pytest.raises(mindfield.Error, match="--items size=1,2,4"):
        fit(TRIALS)
    timed = TRIALS.assign(ms=TRIALS.rt * 1000, valid=True)
    assert fit(timed, items={"size": [1, 2, 4]}, column={"rt": "ms/1000"}, where={"valid": True}).parameters == LINE
    assert fit(DATA / "sheets.xlsx", sheet="Main").parameters == LINE


def test_a_key_without_an_effect_is_warned_of() -> None:
    with pytest.warns(mindfield.ModelWarning, match="has no effect"):
        assert fit({"rt": 0.4}, "(one)").parameters == LINE | {"*slope*": None}


def test_what_is_no_table_is_refused() -> None:
    with pytest.raises(ValueError, match="equally long"):
        fit({"size": [1, 2], "rt": [0.5]})
    with pytest.raises(TypeError, match="a list of dicts"):
        fit([0.5, 0.6, 0.8])
