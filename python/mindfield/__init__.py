"""Run, sweep and fit ACT-R models in this process, alone or embodied in a 2D training world.

>>> import mindfield
>>> session = mindfield.Session("forgetting", seed=1)
>>> len(session.call("experiment", 10)[1])
7
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from ._debugging import check
from ._native import VERSION, Error, LispObject
from .results import Comparison, Explanation, Findings, Fit, Sweep, Table
from .session import Session
from .values import ModelWarning, Text

if TYPE_CHECKING:
    from .fitting import fit
    from .simulation import Agent, Simulation
    from .studies import compare, sweep
    from .trials import Likelihood, TrialFit, likelihood, recover

# A task's script needs none of these, and importing them would take as long as many an experiment.
_LATER = {
    "fitting": ["fit"],
    "simulation": ["Agent", "Simulation"],
    "studies": ["compare", "sweep"],
    "trials": ["Likelihood", "TrialFit", "likelihood", "recover"],
}

__version__ = VERSION
__all__ = [
    "Agent",
    "Comparison",
    "Error",
    "Explanation",
    "Findings",
    "Fit",
    "Likelihood",
    "LispObject",
    "ModelWarning",
    "Session",
    "Simulation",
    "Sweep",
    "Table",
    "Text",
    "TrialFit",
    "check",
    "compare",
    "fit",
    "likelihood",
    "recover",
    "replace_actr",
    "sweep",
]


def __getattr__(name: str) -> Any:
    for module, names in _LATER.items():
        if name in names:
            return getattr(importlib.import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def replace_actr() -> None:
    """Make `import actr` give `mindfield.actr` from now on, with whatever a project's own `actr.py` adds to ACT-R's."""
    from . import _own_actr, actr

    sys.modules.pop("actr", None)
    if not any(isinstance(finder, _own_actr.Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _own_actr.Finder(actr))
