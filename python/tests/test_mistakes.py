"""Bad numbers, kinds and paths, wherever the package takes one."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import mindfield
from mindfield import Session, Simulation

Call = Callable[[Any], object]
SHORT: dict[str, Any] = {"trials": 1, "conditions": "empty", "set": {"end.time": 1}}
DATA = Path(__file__).parents[2] / "models" / "forgetting.csv"


def fit(file: Any = "forgetting", **keys: Any) -> mindfield.Fit:
    usual = {"data": DATA, "vary": {":rt": "-2:0"}, "runs": 1, "generations": 1}
    return mindfield.fit(file, "(experiment 1)", **usual | keys)


COUNTS: list[tuple[str, Call]] = [
    ("seed", lambda n: Session(seed=n)),
    ("seed", lambda n: Session().fork(n)),
    ("seed", lambda n: Simulation("hallway", seed=n)),
    ("trial", lambda n: Simulation("hallway", trial=n)),
    ("ticks", lambda n: Simulation("hallway").step(n)),
    ("seed", lambda n: mindfield.sweep("counting", "1", seed=n)),
    ("runs", lambda n: mindfield.sweep("counting", "1", runs=n)),
    ("threads", lambda n: mindfield.sweep("counting", "1", threads=n)),
    ("trials", lambda n: mindfield.compare("hallway", trials=n)),
    ("seed", lambda n: mindfield.compare("hallway", seed=n)),
    ("generations", lambda n: fit(generations=n)),
    ("threads", lambda n: fit(threads=n)),
]
TIMES: list[Call] = [
    lambda n: Session("counting", output=False).run(n),
    lambda n: Session("counting", output=False).schedule(n, print),
    lambda n: Session("counting", set={":lf": n}),
    lambda n: Session("counting", output=False).set_parameters(lf=n),
    lambda n: Simulation("hallway", set={"end.time": n}),
    lambda n: mindfield.sweep("counting", "1", timeout=n),
    lambda n: mindfield.sweep("counting", "1", vary={":lf": [n]}),
    lambda n: fit(vary={":lf": (n, 1)}),
]
READERS: list[Call] = [
    Session,
    Simulation,
    mindfield.compare,
    fit,
    lambda file: mindfield.sweep(file, "1"),
    lambda file: fit(data=file),
]
WRITERS: list[Call] = [
    lambda file: mindfield.sweep("counting", "1", csv=file),
    lambda file: mindfield.sweep("counting", "1", report=file),
    lambda file: mindfield.compare("hallway", **SHORT, report=file),
    lambda file: fit(report=file),
]


@pytest.mark.parametrize(("name", "call"), COUNTS)
def test_a_count_that_is_no_whole_number_in_range_is_refused_by_its_name(name: str, call: Call) -> None:
    for number in (math.nan, math.inf, -1, 1.5, 10**30):
        with pytest.raises(ValueError, match=f"`{name}` must be a whole number"):
            call(number)
    with pytest.raises(TypeError, match=f"`{name}` must be a whole number"):
        call("1")


def test_an_argument_of_the_wrong_kind_is_refused_by_its_name() -> None:
    calls: list[tuple[str, Call]] = [
        ("output", lambda it: Session(output=it)),
        ("set", lambda it: Session(set=it)),
        ("vary", lambda it: mindfield.sweep("counting", "1", vary=it)),
        ("vary", lambda it: fit(vary=it)),
    ]
    for name, call in calls:
        with pytest.raises(TypeError, match=f"`{name}` must be"):
            call(":lf=1")


def test_an_unknown_parameter_is_refused_before_anything_is_set() -> None:
    for mind in (Session("forgetting"), Simulation("hallway").agent("attackers-1")):
        before = mind.parameter(":rt")
        with pytest.raises(mindfield.Error, match=r"no parameter `:anss`.*did you mean `:ans`"):
            mind.parameter(":anss")
        with pytest.raises(mindfield.Error, match="no parameter `:anss`"):
            mind.set_parameters(rt=3, anss=1)
        assert mind.parameter(":rt") == before


@pytest.mark.parametrize("key", [":anss", "*delay*"])
def test_a_setting_that_names_nothing_is_refused(key: str) -> None:
    with pytest.raises(mindfield.Error, match=re.escape(key)):
        Session("forgetting", set={key: 1})
    with pytest.raises(mindfield.Error, match=re.escape(key)):
        Session("forgetting").fork(set={key: 1})


@pytest.mark.parametrize("call", TIMES)
@pytest.mark.parametrize("number", [math.nan, math.inf, -1])
def test_a_time_that_is_negative_or_not_finite_is_refused(call: Call, number: float) -> None:
    with pytest.raises((ValueError, mindfield.Error, mindfield.ModelWarning)):
        call(number)


@pytest.mark.parametrize("call", READERS + WRITERS)
def test_a_folder_or_a_path_that_leads_nowhere_is_refused_by_its_name(call: Call, tmp_path: Path) -> None:
    for path in (tmp_path, tmp_path / "no" / "file"):
        with pytest.raises(mindfield.Error, match=path.name):
            call(path)


def test_the_largest_seeds_work() -> None:
    assert len(Session("forgetting", seed=2**64 - 1).fork(2**64 - 1).call("experiment", 1)[1]) == 7
    assert -2 < fit(seed=2**64 - 1).parameters[":rt"] < 0
