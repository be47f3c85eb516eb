"""Minds in another engine, from Python and through the installed command."""

import json
import subprocess
import sys

import numpy as np
import pytest

import mindfield
from mindfield import engine

RULES = ["bundled:rules/attacker.lisp", "bundled:rules/lookout.lisp"]
COMMAND = [sys.executable, "-c", "import sys; from mindfield._command import main; sys.exit(main())"]
REPORT = {"position": [0, 0], "heading": 0, "sightings": [{"id": 9, "group": "enemy", "position": [2, 1]}]}


def inside(_, goal):
    return abs(goal[0]) < 3 and abs(goal[1]) < 2


def test_python_and_json_lines_give_the_same_survey_and_the_same_orders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ground = engine.survey((0, 0), inside)
    mind = engine.Minds(rules=RULES, map=ground)
    with subprocess.Popen([*COMMAND, "mind"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def ask(line):
            print(json.dumps(line), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        answer = ask({"version": 1, "rules": RULES, "map": {"survey": [0, 0]}})
        while "reachable" in answer:
            answer = ask(inside(answer["reachable"]["from"], answer["reachable"]["to"]))
        assert answer == {"version": 1, "tick": 0.1, "agents": ["me-1"], "map": ground}
        assert [ask(REPORT) for _ in range(20)] == [mind.step(REPORT) for _ in range(20)]
        assert "`position`" in ask({"heading": 0})["error"]
    assert child.returncode == 1


def test_a_saved_log_opens_as_a_simulation(tmp_path):
    metrics = {"shots": {"shots": "me"}}
    mind = engine.Minds(rules=RULES, map=engine.survey((0, 0), inside), metrics=metrics)
    heading = 0
    for _ in range(30):
        heading = mind.step({**REPORT, "position": np.zeros(2), "heading": np.float32(heading)})["heading"]
    mind.save(tmp_path / "run.jsonl")
    again = mindfield.Simulation(tmp_path / "run.jsonl")
    again.run()
    assert again.metrics["shots"] == mind.metrics["shots"] > 0
    assert "<html" in mind.replay()


@pytest.mark.parametrize(
    ("field", "value"), [("heading", float("nan")), ("position", [1, float("inf")]), ("fallen", 2)]
)
def test_a_bad_percept_names_its_field(field, value):
    mind = engine.Minds(rules=RULES, map={"size": [9, 9]})
    with pytest.raises(mindfield.Error, match=f"`{field}"):
        mind.step({**REPORT, field: value})


def test_an_exception_in_the_reachability_test_comes_through():
    with pytest.raises(ZeroDivisionError):
        engine.survey((0, 0), lambda a, b: 1 / 0)
