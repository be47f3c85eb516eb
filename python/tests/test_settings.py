"""Seeds, `set=` and `set_parameters`."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import mindfield
from mindfield import Session, actr

TASK = """
(defvar *noise* 0.5)
(defvar *doubled* (* 2 *noise*))
(define-model m (sgp :v nil :esc t) (sgp-fct (list :ans *noise*)))"""
MODELS = "(define-model one (sgp :v nil)) (define-model two (sgp :v nil))"


def draws(evaluate: Callable[[str], Any], function: str) -> set[int]:
    return set(evaluate(f"(loop repeat 50 collect ({function} 1000000000))"))


def streams(session: Session) -> list[set[int]]:
    found = [draws(session.eval, "random")]
    for model in session.call("mp-models"):
        session.choose_model(model)
        found.append(draws(session.eval, "act-r-random"))
    return found


def assert_apart(found: list[set[int]]) -> None:
    assert len(set().union(*found)) == 50 * len(found)


def with_models(seed: int | None) -> Session:
    session = Session(seed=seed)
    session.eval(MODELS)
    return session


def test_the_streams_of_sessions_share_nothing() -> None:
    assert_apart([stream for seed in (1, 2, 3, None, None) for stream in streams(with_models(seed))[seed is None :]])
    assert streams(with_models(1)) == streams(with_models(1))


def test_the_streams_of_forks_share_nothing() -> None:
    session = with_models(7)
    assert streams(session.fork(1)) == streams(session.fork(1))
    assert_apart([stream for fork in (*map(session.fork, (1, 2, 3, 2**32 + 1)), session) for stream in streams(fork)])


def test_a_forks_seed_holds_after_a_reset_of_a_model_that_seeds_itself() -> None:
    session = Session()
    session.eval("(define-model m (sgp :v nil :seed (5 0)))")
    forks = [session.fork(1), session.fork(2), session]
    for fork in forks:
        fork.reset()
    assert_apart([draws(fork.eval, "act-r-random") for fork in forks])


def test_the_streams_of_agents_share_nothing() -> None:
    trials = [mindfield.Simulation("hallway", seed=seed, trial=trial) for seed, trial in [(1, 1), (1, 2), (2, 1)]]
    agents = [agent for trial in trials for agent in trial.agents("attackers")]
    assert_apart([draws(agent.eval, function) for agent in agents for function in ("random", "act-r-random")])


def test_the_streams_of_a_script_share_nothing() -> None:
    actr.session.eval(f"(clear-all) {MODELS}")
    assert_apart(streams(actr.session))
    actr.call_command("clear-all")


@pytest.mark.skipif(sys.platform != "linux", reason="processes start as copies only where they can be forked")
def test_the_workers_of_a_script_simulate_different_subjects_unless_the_model_is_seeded(tmp_path: Path) -> None:
    (tmp_path / "task.py").write_text("""
import actr, multiprocessing
actr.session.eval("(define-model free) (define-model seeded (sgp :seed (1 0)))")
def subject(model):
    actr.set_current_model(model)
    return actr.random(10**9)
with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    print(*(len(set(pool.map(subject, [model] * 4, chunksize=1))) for model in ("free", "seeded")))
""")
    assert subprocess.check_output([sys.executable, "-m", "mindfield", "task.py"], cwd=tmp_path, text=True) == "4 1\n"


def test_a_variable_that_nothing_has_defined_is_refused_when_the_model_runs() -> None:
    session = Session(set={"*nosie*": 0.3}, output=False)
    session.eval(TASK)
    with pytest.raises(mindfield.Error, match=r"did you mean `\*noise\*`"):
        session.run(1, full_time=True)


def test_a_variable_is_set_from_its_definition_on(tmp_path: Path) -> None:
    (tmp_path / "task.lisp").write_text(TASK)
    session = Session(tmp_path / "task.lisp", set={"*noise*": 0.3})
    assert (session.eval("*doubled*"), session.parameter(":ans")) == (0.6, 0.3)
    fork = session.fork(set={"*noise*": 0.1})
    fork.reset()
    assert (fork.eval("*noise*"), fork.parameter(":ans"), session.eval("*noise*")) == (0.1, 0.1, 0.3)


def test_the_later_value_of_a_fixed_parameter_wins_and_holds() -> None:
    session = Session("forgetting", set={":ans": 0.2})
    session.set_parameters(ans=0.6)
    assert session.parameter(":ans") == 0.6
    with pytest.raises(mindfield.Error, match="cannot be `-1`"):
        session.set_parameters(ans=-1)
    session.reset()
    assert session.parameter(":ans") == 0.6


def test_one_of_several_models_cannot_leave_a_fixed_value() -> None:
    session = with_models(1).fork(set={":lf": 0.2})
    session.choose_model("one")
    with pytest.raises(mindfield.Error, match=r"fork\(set="):
        session.set_parameters(lf=0.6)


def test_a_fork_fixes_values_of_its_own_and_keeps_its_streams() -> None:
    session = Session("forgetting", seed=1, set={":ans": 0.2})
    fork = session.fork(set={":ans": 0.6, ":rt": -1})
    assert fork.call("experiment", 5) == Session("forgetting", seed=1, set={":ans": 0.6, ":rt": -1}).call(
        "experiment", 5
    )
    assert [(it.parameter(":ans"), it.parameter(":rt")) for it in (fork, session)] == [(0.6, -1), (0.2, -1.2)]


def test_a_task_that_resets_first_runs_with_the_values_that_were_set_for_it() -> None:
    session = Session("forgetting", seed=1)
    session.set_parameters(ans=0.6)
    fork = session.fork()
    assert session.call("experiment", 5) == Session("forgetting", seed=1, set={":ans": 0.6}).call("experiment", 5)
    session.set_parameters(ans=0.7)
    for it in (session, fork):
        it.call("experiment", 1)
    assert (session.parameter(":ans"), fork.parameter(":ans")) == (0.7, 0.6)
    session.reset()
    assert session.parameter(":ans") == 0.3


def test_a_reset_undoes_values_that_have_been_used() -> None:
    session = Session("forgetting")
    session.set_parameters(ans=0.6)
    session.reset()
    assert session.parameter(":ans") == 0.3
    session.set_parameters(ans=0.6)
    session.run(1, full_time=True)
    session.call("trial", 1)
    assert session.parameter(":ans") == 0.3


@pytest.mark.parametrize("trials_between", [0, 1])
def test_a_later_sgp_wins_over_set_parameters(trials_between: int) -> None:
    session = Session("forgetting")
    session.set_parameters(ans=0.6)
    session.eval(f"(dotimes (i {trials_between}) (trial 1))")
    session.eval("(sgp :ans 0.2)")
    assert session.parameter(":ans") == 0.2
    session.call("trial", 1)
    assert session.parameter(":ans") == 0.3


def test_a_hook_serves_every_trial_of_a_task() -> None:
    fired: list[str] = []
    sessions = [Session("forgetting", set={":cycle-hook": lambda _, name: fired.append(name)}), Session("forgetting")]
    sessions[1].set_parameters(cycle_hook=lambda _, name: fired.append(name))
    for session in sessions * 2:
        session.eval("(trial 1) (trial 2)")
    assert fired.count("ask-memory") == 8
