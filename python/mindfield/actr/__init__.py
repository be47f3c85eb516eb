"""The functions of ACT-R's `actr.py`, with the same names, arguments and results, run in this process.

Names are strings, and come back in upper case. Where a value could be either, a Lisp string is `"'quoted'"`. A
command that fails prints why and returns `False`. An exception in a script's own command stops the run, and
reaches the caller. `session` is the `mindfield.Session` behind all this.
"""

from ._commands import *  # noqa: F403
from ._history import *  # noqa: F403
from ._link import session as session
from ._minds import *  # noqa: F403
from ._running import *  # noqa: F403
from ._tasks import *  # noqa: F403
