"""The Python tasks of ACT-R's tutorial, unchanged. They need `ACTR_HOME`, and are skipped without it.

The figures are those of ACT-R 7.27.7 on each task's Lisp twin. Where they vary from run to run, the bounds are four
standard deviations either side of the mean of 40 runs.
"""

import ast
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from mindfield import actr

SCRIPTS = Path(os.environ.get("ACTR_HOME", "")) / "tutorial" / "python"
pytestmark = pytest.mark.skipif(not (SCRIPTS / "fan.py").exists(), reason="ACTR_HOME names no ACT-R installation")

Bounds = tuple[float, float]


def printed(script: str, code: str, seed: int | None = None) -> str:
    """What some code prints after the script. A model that sets no seed of its own is given `seed`."""
    seeding = ["-c", f"actr.set_parameter_value(':seed', [{seed}, 0])"] if seed else []
    command = [sys.executable, "-m", "mindfield", *seeding, "-c", code, str(SCRIPTS / f"{script}.py")]
    # From the folder above, `-m` would find the sources in place of the installed package.
    return subprocess.check_output(command, text=True, cwd=Path(__file__).parent)


def fits(text: str) -> list[float]:
    return [float(figure) for figure in re.findall(r"(?:CORRELATION|MEAN DEVIATION): +(\S+)", text)]


def assert_within(figures: list[float], bounds: list[Bounds]) -> None:
    assert all(low <= figure <= high for figure, (low, high) in zip(figures, bounds, strict=True)), figures


def test_every_function_of_actr_py_is_there_with_the_same_arguments() -> None:
    for node in ast.parse((SCRIPTS / "actr.py").read_text()).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("env_loader"):
            ours = inspect.signature(getattr(actr, node.name)).parameters.values()
            named = [it for it in ours if it.kind is it.POSITIONAL_OR_KEYWORD]
            if "history" not in node.name and "bold" not in node.name:
                assert [it.name for it in named] == [it.arg for it in node.args.args], node.name
                defaults = [it.default for it in named if it.default is not it.empty]
                assert defaults == [ast.literal_eval(it) for it in node.args.defaults], node.name


@pytest.mark.parametrize(
    ("script", "code", "expected"),
    [
        ("demo2", "print(experiment(), actr.mp_time())", r"\nv 1.035\n$"),
        ("sperling", "experiment(1)", r"0.819\n.* 0.581\n.*\n.* 4.00 .*\n.* 2.00 .*\n.* 2.00 .*\n.*sec. +2.00 "),
        ("pm_issues", "print(task(), actr.mp_time())", r"\['previous', False\] 2.475\n$"),
        ("grouped", "print(*recall())", r"\n1 2 3 4 6 5 7 8\n$"),
        ("ul_issues", "actr.run(34); actr.spp(['choose-a', 'choose-b'], ':u')", r"(?s):U -2.272.*:U -1.818"),
        ("past_tense", "trials(250)", r"(?:.*not receive a reward.*\n)+ +250 +0.000 +0.000 +1.000"),
    ],
)
def test_a_seeded_task_does_what_it_does_in_act_r(script: str, code: str, expected: str) -> None:
    assert re.search(expected, printed(script, code))


@pytest.mark.parametrize(
    ("script", "code", "expected"),
    [
        ("paired", "experiment(2)", [0.974, 0.171, 0.983, 0.094]),
        ("fan", "experiment()", [0.864, 0.053]),
        ("fan_no_pm", "experiment()", [0.864, 0.053]),
    ],
)
def test_a_repeatable_experiment_has_act_rs_fit(script: str, code: str, expected: list[float]) -> None:
    text = printed(script, code)
    assert fits(text) == expected
    assert "(False" not in text


def paired_with(model: str) -> str:
    seeding = "actr.set_parameter_value(':seed', [1, 0])"
    return f"actr.load_act_r_model('ACT-R:tutorial;{model}-model.lisp'); {seeding}; experiment(5)"


@pytest.mark.parametrize(
    ("script", "code", "bounds"),
    [
        ("zbrodoff", "compare(1)", [(0.27, 0.31), (1.53, 1.55)]),
        ("siegler", "experiment(100)", [(0.94, 0.99), (0.04, 0.08)]),
        ("bst", "experiment(20)", [(0.2, 1), (8, 35)]),
        ("bst_ppm", "experiment(20)", [(0.51, 1), (6, 28)]),
        ("paired", paired_with("unit7;paired-learning"), [(0.97, 1), (0.04, 0.14), (0.96, 1), (0, 0.11)]),
        ("paired", paired_with("unit8;paired-dynamic"), [(0.97, 1), (0.07, 0.15), (0.96, 1), (0, 0.11)]),
    ],
)
def test_a_noisy_experiment_has_a_fit_in_act_rs_range(script: str, code: str, bounds: list[Bounds]) -> None:
    assert_within(fits(printed(script, code, seed=1)), bounds)


def test_blackjack_is_won_as_often_as_in_act_r() -> None:
    code = "print(learning(20, False)[0])"
    quarters = ast.literal_eval(printed("onehit", code, seed=1).splitlines()[-1])
    assert_within([quarters[0], quarters[3]], [(0.22, 0.38)] * 2)


def test_compilation_raises_the_score_and_the_speed_as_in_act_r() -> None:
    *_, scores, _, seconds = (line.split() for line in printed("pcomp_issues", "game(5)", seed=1).splitlines())
    figures = [float(row[block]) for row in (scores, seconds) for block in (0, -1)]
    assert_within(figures, [(-3.4, 8.9), (5.4, 10), (4.6, 11.2), (1.05, 1.42)])
