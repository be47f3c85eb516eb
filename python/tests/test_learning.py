"""Scenarios as environments for learning algorithms."""

import copy
import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import mindfield
from mindfield import learning

SHORT = {"end.time": 5}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("scenario", "control"), [("hallway", "attackers"), ("hallway", "everyone")])
def test_pettingzoo_accepts_it(scenario, control):
    parallel_api_test(learning.parallel_env(scenario, control=control, set=SHORT), num_cycles=100)
    parallel_seed_test(lambda: learning.parallel_env(scenario, control=control, set=SHORT), num_cycles=100)


@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it():
    check_env(learning.env("hallway", control="attackers-1"))
    assert gymnasium.make("mindfield/Scenario-v0", scenario="hallway", control="defenders-2").reset(seed=1)


@pytest.mark.parametrize("scenario", ["adaptive", "patrol", "search", "floors"])
def test_any_agents_of_any_scenario_take_any_action(scenario):
    env = learning.parallel_env(scenario, control="everyone")
    env.reset(seed=1)
    for _ in range(20):
        observations, *_ = env.step({name: env.action_space(name).sample() for name in env.agents})
        assert all(env.observation_space(name).contains(row) for name, row in observations.items())


def test_a_pickle_goes_on_as_the_original_does_without_its_files(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text('version = 2\nbase = "bundled:hallway.toml"\n')
    env = learning.env(file, control="attackers-1")
    env.reset(seed=4)
    env.action_space.seed(1)
    actions = [env.action_space.sample() for _ in range(40)]
    for action in actions[:20]:
        env.step(action)
    saved = pickle.dumps(env)
    file.unlink()
    runs = [
        [*(each.step(action)[0] for action in actions[20:]), each.reset()[0]]
        for each in [pickle.loads(saved), copy.deepcopy(env), env]
    ]
    assert np.array_equal(runs[0], runs[2])
    assert np.array_equal(runs[1], runs[2])


def test_copies_run_as_single_environments_do():
    options = {"set": {"end.time": 1}, "ticks": 5, "reward": "duration"}
    copies = learning.vector_env("hallway", "attackers-1", 3, **options)
    single = learning.env("hallway", "attackers-1", **options)
    action = single.action(move="step 0")
    assert np.array_equal(copies.reset(seed=5)[0][2], single.reset(seed=7)[0])
    for _ in range(2):
        *results, info = pickle.loads(pickle.dumps(copies)).step([action] * 3)
        copies.step([action] * 3)
        assert all(np.array_equal(rows[2], own) for rows, own in zip(results, single.step(action), strict=False))
    assert (results[1].tolist(), results[3].all(), info["metrics"]["duration"][0]) == ([0.5] * 3, True, 1)
    assert np.array_equal(copies.step([action] * 3)[0][2], single.reset()[0])


def test_a_fallen_learner_gets_the_reward_that_is_decided_later():
    options = {"control": "defenders-1", "reward": {"cleared": -1}}
    env, returns = learning.env("hallway", **options), []
    idle = env.action()
    for trial in range(1, 5):
        env.reset(seed=1, options={"trial": trial})
        total, is_over = 0.0, False
        while not is_over:
            _, reward, terminated, truncated, info = env.step(idle)
            total, is_over = total + reward, terminated or truncated
        assert info["metrics"]["cleared"] == -total
        returns.append(-total)
    whole = learning.evaluate(lambda _: idle, "hallway", control="defenders-1", trials=4)
    assert returns == [row["cleared"] for row in whole]
    assert any(returns)


def test_it_renders_and_replays():
    env = learning.env("hallway", control="attackers-1", render_mode="rgb_array")
    env.reset(seed=1)
    before = env.render()
    for _ in range(10):
        env.step(env.action(move="step 0", pace="run"))
    assert before.shape == (512, 512, 3)
    assert not np.array_equal(before, env.render())
    assert "<html" in env.replay()


def test_a_policy_file_gives_the_trials_that_the_same_function_does(tmp_path: Path):
    env, settings = learning.parallel_env("hallway", control="defenders"), {"end.time": 30}
    enemy = env.observation_names.index("figure1.enemy")
    choices = [{"face": "turn 15"}, {"face": "target", "attack": "hasty"}]
    layer = {"weights": [[0], [1]], "biases": [0.5, 0]}
    network = {"version": 1, "ticks": 2, "inputs": ["figure1.enemy"], "layers": [layer], "heads": [choices]}
    (tmp_path / "policy.json").write_text(json.dumps(network))

    def policy(observation):
        return env.action(**choices[int(observation[enemy])])

    outside = learning.evaluate(policy, "hallway", "defenders", trials=3, ticks=2, set=settings)
    settings["policy.defenders.file"] = str(tmp_path / "policy.json")
    for row in outside:
        inside = mindfield.Simulation("hallway", set=settings, trial=row.pop("trial"))
        inside.run()
        assert inside.metrics == row


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"control": "attacker"}, "attackers"),
        ({"control": "attackers"}, "parallel_env"),
        ({"control": "civilians"}, "nobody to control"),
        ({"control": "attackers-1", "reward": "clear"}, "cleared"),
    ],
)
def test_a_wrong_option_is_explained(options, message):
    with pytest.raises(mindfield.Error, match=message):
        learning.env("hallway", **options)


def test_a_wrong_action_is_explained():
    env = learning.env("hallway", control="attackers-1")
    with pytest.raises(mindfield.Error, match="`reset`"):
        env.step(env.action())
    env.reset(seed=1)
    with pytest.raises(mindfield.Error, match="`pace` of `attackers-1` cannot be 3"):
        env.step([0, 3, 0, 0, 0, 0, 0, 0, 0])
    with pytest.raises(ValueError, match="9 parts"):
        env.step([0])
