"""Scenarios as environments for learning algorithms. docs/world/learning.md describes the spaces and the rewards.

>>> import mindfield.learning
>>> env = mindfield.learning.env("hallway", control="attackers-1")
>>> observation, info = env.reset(seed=1)
>>> observation, reward, terminated, truncated, info = env.step(env.action(move="step 0", pace="run"))
"""

try:
    from ._parallel import ParallelEnv, evaluate
    from ._single import Env
    from ._vector import VectorEnv
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(f"{missing}: install `mindfield[learning]`", name=missing.name) from missing

env = Env
parallel_env = ParallelEnv
vector_env = VectorEnv

__all__ = ["Env", "ParallelEnv", "VectorEnv", "env", "evaluate", "parallel_env", "vector_env"]
