"""Having Python collect garbage before dead sessions pile up.

Python decides when to look for cycles by counting objects, and a session of megabytes counts as one.
"""

import gc
import weakref

_MIN_LIMIT = 16
_sessions: weakref.WeakValueDictionary[int, object] = weakref.WeakValueDictionary()
_limit = _MIN_LIMIT


def note_session(session: object) -> None:
    """Count a new session, and collect if their number has doubled since the last time."""
    global _limit
    if len(_sessions) >= _limit and gc.isenabled():
        gc.collect()
        _limit = 2 * len(_sessions) + _MIN_LIMIT
    _sessions[id(session)] = session
