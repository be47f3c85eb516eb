"""Run, sweep and fit ACT-R models in this process, alone or embodied in a 2D training world.

>>> import mindfield
>>> session = mindfield.Session("forgetting", seed=1)
>>> len(session.call("experiment", 10)[1])
7
"""

import sys

from ._native import VERSION, Error, LispObject
from .fitting import fit
from .results import Comparison, Fit, Sweep, Table
from .session import Session
from .simulation import Agent, Simulation
from .studies import compare, sweep
from .values import ModelWarning, Text

__version__ = VERSION
__all__ = [
    "Agent",
    "Comparison",
    "Error",
    "Fit",
    "LispObject",
    "ModelWarning",
    "Session",
    "Simulation",
    "Sweep",
    "Table",
    "Text",
    "compare",
    "fit",
    "replace_actr",
    "sweep",
]


def replace_actr() -> None:
    """Make `import actr` give `mindfield.actr` from now on, with whatever a project's own `actr.py` adds to ACT-R's."""
    from . import _own_actr, actr

    sys.modules.pop("actr", None)
    if not any(isinstance(finder, _own_actr.Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _own_actr.Finder(actr))
