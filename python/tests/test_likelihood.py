"""Likelihoods, fits to trials and recoveries, against the closed form of `wells`."""

import math
import pickle
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import mindfield


def chance_of_lead(lead):
    fall = math.exp(-lead)
    return 0.5 if abs(lead) < 1e-4 else (1 - fall - lead * fall) / (1 - fall) ** 2


def visits(subject, count):
    draws, utilities, rows = random.Random(subject), {"north": 0.0, "south": 0.0}, []
    for _ in range(count):
        row = {"subject": subject, "north": draws.randrange(6), "south": draws.randrange(4)}
        well = "north" if draws.random() < chance_of_lead(utilities["north"] - utilities["south"]) else "south"
        utilities[well] += 0.2 * (row[well] - 1 - utilities[well])
        rows.append(row | {"choice": well})
    return rows


def closed_form(rows, egs):
    utilities, total = {"north": 0.0, "south": 0.0}, 0.0
    for row in rows:
        well = row["choice"]
        total += math.log(chance_of_lead((2 * utilities[well] - sum(utilities.values())) / egs))
        utilities[well] += 0.2 * (row[well] - 1 - utilities[well])
    return total


def visit(session, north, south):
    session.eval("(goal-focus (isa visit step choose))")
    session.run(1, full_time=True)
    well = session.eval("*choice*")
    session.call("trigger-reward", north if well == "north" else south)
    session.run(1, full_time=True)
    return {"choice": well}


PEOPLE = [visits(1, 30), visits(2, 30)]
WELLS = {"response": "choice", "progress": False}
BEST = max((it / 100 for it in range(20, 400)), key=lambda egs: closed_form(PEOPLE[0], egs))


@pytest.mark.parametrize("trial", ["trial", visit])
def test_a_lisp_or_python_trial_on_a_data_frame_has_the_closed_form(trial) -> None:
    data = pd.DataFrame(PEOPLE[0] + PEOPLE[1])
    found = mindfield.likelihood("wells", trial, data=data, by="subject", set={":egs": 0.7}, particles=1, **WELLS)
    assert [row["log_likelihood"] for row in found] == pytest.approx([closed_form(it, 0.7) for it in PEOPLE], abs=1e-3)
    assert found.standard_error == 0
    assert found.trials.to_pandas().log_likelihood.sum() == pytest.approx(found.log_likelihood)


def test_a_fit_is_the_same_on_an_executor() -> None:
    options = {"trial": "trial", "data": PEOPLE[0] + PEOPLE[1], "by": "subject", "vary": {":egs": (0.2, 4)}} | WELLS
    here = mindfield.fit("wells", **options)
    assert here[0][":egs"] == pytest.approx(BEST, rel=0.05)
    with ThreadPoolExecutor(2) as executor:
        assert mindfield.fit("wells", executor=executor, **options).summary == here.summary


def test_a_recovery_has_a_row_for_each_simulated_person() -> None:
    found = mindfield.recover("wells", "trial", data=PEOPLE[0], vary={":egs": (0.2, 4)}, people=3, **WELLS)
    assert len({row[":egs_true"] for row in found}) == found.summary["recovery"][0]["people"] == 3


def test_the_callable_has_true_slopes_even_over_steps_that_single_floats_lose() -> None:
    likelihood = pickle.loads(
        pickle.dumps(mindfield.Likelihood("wells", "trial", data=PEOPLE[0], keys=":egs", **WELLS))
    )
    slope = (closed_form(PEOPLE[0], 0.5001) - closed_form(PEOPLE[0], 0.4999)) / 0.0002
    assert likelihood.estimate([0.5]) == pytest.approx((closed_form(PEOPLE[0], 0.5), 0), abs=1e-3)
    assert likelihood.cost_gradient([0.5]) == pytest.approx([-slope], rel=0.01)
    with pytest.warns(mindfield.ModelWarning, match="single floats"):
        assert (likelihood([0.5 + 1e-8]) - likelihood([0.5])) / 1e-8 == pytest.approx(slope, rel=0.01)


def test_an_exception_of_the_trial_reaches_the_caller() -> None:
    with pytest.raises(ZeroDivisionError):
        mindfield.likelihood("wells", lambda session: 1 / 0, data=PEOPLE[0], **WELLS)
    with pytest.raises(TypeError, match="'choice'"):
        mindfield.likelihood("wells", lambda session: "north", data=PEOPLE[0], **WELLS)


def test_a_trial_that_keeps_its_own_state_is_refused() -> None:
    drawn = {"north": 0, "south": 0}

    def running_dry(session, north, south):
        reply = visit(session, north - drawn["north"], south - drawn["south"])
        drawn[reply["choice"]] += 1
        return reply

    with pytest.raises(mindfield.Error, match="outside the session"):
        mindfield.likelihood("wells", running_dry, data=PEOPLE[0], **WELLS)


def test_a_trial_may_draw_with_pythons_random_and_leaves_its_stream_alone() -> None:
    def flipped(session, north, south):
        reply = visit(session, north, south)
        return {"choice": "neither"} if random.random() < 0.25 else reply

    before, rows = random.getstate(), PEOPLE[0][:4]
    first, again = (mindfield.likelihood("wells", flipped, data=rows, particles=16, **WELLS) for _ in range(2))
    assert first.summary == again.summary
    assert random.getstate() == before
    assert 0 < first.standard_error < 0.2
    assert first.log_likelihood == pytest.approx(closed_form(rows, 1) + 4 * math.log(0.75), abs=0.3)


def test_chances_are_dicts() -> None:
    session = mindfield.Session(output=False)
    session.eval("""(define-model m (sgp :esc t :egs 1 :ans 0.5 :rt 1) (chunk-type fact its-size)
        (add-dm (a its-size 1)) (p one ==>) (p two ==>) (spp one :u 1) (set-base-levels (a 2)))""")
    assert session.production_chances() == pytest.approx({"one": chance_of_lead(1), "two": chance_of_lead(-1)})
    assert session.retrieval_chances(its_size=1) == pytest.approx({"a": 0.880797, None: 0.119203}, abs=1e-6)


def test_the_manuals_examples_that_need_only_pandas_run(monkeypatch) -> None:
    monkeypatch.chdir(Path(__file__).parents[2])
    page = Path("docs/modelling/likelihood.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec("".join(it for it in examples if not re.search("from (scipy|pybads|distributed)", it)), {})
