"""Sweeps with a Python function as the task, designs, and long rows."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pandas
import pytest

import mindfield


@pytest.fixture
def model(tmp_path):
    file = tmp_path / "mind.lisp"
    file.write_text("(define-model m (sgp :esc t :ans 0.5))")
    return file


def noises(session, count, label="x"):
    return pandas.DataFrame({"noise": [session.eval("(act-r-noise 1)") for _ in range(count)], "label": label})


def test_a_function_gives_the_numbers_that_the_same_task_gives_in_lisp(model):
    keys = {"vary": {":ans": [0.1, 0.5]}, "runs": 3, "progress": False}
    in_lisp = mindfield.sweep(model, "(list :x (act-r-noise (get-parameter-value :ans)))", **keys)
    in_python = mindfield.sweep(model, lambda it: {"x": it.call("act-r-noise", it.parameter(":ans"))}, **keys)
    assert [row["x"] for row in in_python] == pytest.approx([row["x"] for row in in_lisp], rel=1e-6)


def test_keys_that_name_arguments_go_to_the_function_here_and_on_workers(model):
    keys = {"design": [{"count": 2, ":rt": 0}, {"count": 1, ":rt": 1}], "set": {"label": "a b"}, "long": True}
    here = mindfield.sweep(model, noises, runs=2, progress=False, **keys)
    found = [(row["count"], row["run"], row["trial"], row["label"]) for row in here.trials]
    assert found == [
        (*numbers, "a b") for numbers in [(2, 1, 1), (2, 1, 2), (2, 2, 1), (2, 2, 2), (1, 1, 1), (1, 2, 1)]
    ]
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        assert mindfield.sweep(model, noises, runs=2, progress=False, executor=pool, **keys).trials == here.trials


def test_an_exception_fails_its_own_run(model):
    with pytest.warns(mindfield.ModelWarning, match="ZeroDivisionError"):
        rows = mindfield.sweep(model, lambda _, n, seed: [1 / n, seed], vary={"n": [0, 2]}, progress=False)
    assert [(row["value_1"], row["value_2"]) for row in rows] == [(None, None), (0.5, rows[1]["seed"])]


def test_rows_of_another_function_are_not_resumed(model, tmp_path):
    def first(_):
        return 1

    def second(_):
        return 2

    mindfield.sweep(model, first, csv=tmp_path / "rows.csv", progress=False)
    assert len(mindfield.sweep(model, first, runs=2, csv=tmp_path / "rows.csv", resume=True, progress=False)) == 2
    with pytest.raises(mindfield.Error, match="other sources"):
        mindfield.sweep(model, second, csv=tmp_path / "rows.csv", resume=True, progress=False)


def test_a_comparison_takes_productions_out():
    keys = {"conditions": "empty", "trials": 1, "set": {"end.time": 3}, "progress": False}
    summary = mindfield.compare("hallway", without="attackers:*", **keys).summary
    assert [it["metrics"]["entries"]["mean"] for it in summary["conditions"]][1] == 0
    assert summary["without"][0]["twin"] == "empty without attackers:*"
