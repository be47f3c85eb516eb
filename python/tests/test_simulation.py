"""`mindfield.Simulation`: stepping a scenario and steering an agent."""

import copy
from pathlib import Path

import pytest

import mindfield

SCENARIO = '''
version = 1
[map]
grid = """
############
#S.........#
#..........#
############
"""
[agents.walker]
rules = "walker.lisp"
at = "S"
[metrics]
duration = "time"
[end]
time = 20
'''
RULES = """
(define-model walker
  (chunk-type errand x y)
  (p go =goal> isa errand x =x y =y ==> -goal> +body> isa move x =x y =y))"""


@pytest.fixture
def simulation(tmp_path: Path) -> mindfield.Simulation:
    (tmp_path / "room.toml").write_text(SCENARIO)
    (tmp_path / "walker.lisp").write_text(RULES)
    return mindfield.Simulation(tmp_path / "room.toml", set={"end.time": 12})


def test_an_agent_is_steered_by_its_goal_or_by_a_request(simulation: mindfield.Simulation) -> None:
    simulation.step(3)
    fork, idle = simulation.fork(), simulation.fork()
    simulation.agent("walker").give_goal(isa="errand", x=9, y=2)
    fork.agent("walker").request("body", x=5, y=2, isa="move")
    assert [it.run() for it in (simulation, fork, idle)] == [{"duration": 12}] * 3
    ends = [it.agent("walker").position[0] for it in (simulation, fork, idle)]
    assert ends == pytest.approx([9, 5, 1.5], abs=0.6)
    assert simulation.over
    assert simulation.states[0]["firings"] == 1
    assert simulation.tracks.to_pandas().x.is_monotonic_increasing


def test_a_mind_is_inspected_and_kept_in_its_body(simulation: mindfield.Simulation) -> None:
    walker = simulation.agent("walker")
    walker.remember(isa="errand", x=3)
    assert list(walker.memory().values()) == [{"x": 3}]
    with pytest.raises(mindfield.Error, match="did you mean `errand`"):
        walker.give_goal(isa="erand")
    with pytest.raises(mindfield.Error, match="reset or replaced"):
        walker.eval("(clear-all)")
    with pytest.raises(mindfield.Error, match="cannot be run by itself"):
        walker.eval("(run-full-time 5)")
    assert walker.eval("(mp-time)") == 0
    simulation.run(1)
    assert (simulation.time, walker.productions()) == (1, ["go"])


def test_stepping_gives_the_trial_of_a_comparison() -> None:
    simulation = mindfield.Simulation("hallway", condition="empty", seed=4, trial=2, set={"end.time": 10})
    while not simulation.over:
        simulation.step()
    row = mindfield.compare("hallway", conditions=["empty"], seed=4, trials=2, set={"end.time": 10})[1]
    assert {name: row[name] for name in simulation.metrics} == simulation.metrics


def test_a_notebook_shows_the_replay(simulation: mindfield.Simulation) -> None:
    simulation.run(1)
    assert "<canvas" in simulation.replay()
    assert str(simulation._repr_html_()).startswith('<iframe srcdoc="&lt;!')


def test_a_copy_runs_apart_from_its_original(simulation: mindfield.Simulation) -> None:
    session = mindfield.Session("forgetting")
    for make in (copy.copy, copy.deepcopy):
        make(simulation).run(1)
        make(session).run(1, full_time=True)
    assert (simulation.time, session.time) == (0, 0)


@pytest.mark.parametrize(("step", "count"), [(0.05, 100), (0.02, 250), (0.25, 20), (1 / 3, 15)])
def test_small_steps_add_up(simulation: mindfield.Simulation, step: float, count: int) -> None:
    for _ in range(count):
        simulation.run(step)
        simulation = simulation.fork()
    assert simulation.time == 5


def test_an_agent_reads_text_as_a_session_does(simulation: mindfield.Simulation) -> None:
    walker = simulation.agent("walker")
    walker.remember(isa="errand", x="3", y=mindfield.Text("Far"))
    assert list(walker.memory().values()) == [{"x": 3, "y": "Far"}]
    walker.give_goal(isa="errand", x="9", y="2.0")
    simulation.run()
    assert walker.position[0] == pytest.approx(9, abs=0.6)


def test_an_agents_parameter_is_set_over_the_scenarios() -> None:
    lead = mindfield.Simulation("hallway", set={":lf": 0.3, ":dat": 0.06}).agent("attackers-1")
    lead.set_parameters(lf=0.6, dat=0.07)
    assert (lead.parameter(":lf"), lead.parameter(":dat")) == (0.6, 0.07)
