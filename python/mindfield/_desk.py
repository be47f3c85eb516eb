"""The person at the terminal or the notebook: whether one is there, and sending them to a page."""

import os
import sys

# A forked worker inherits the notebook's shell, but not its user.
_PROCESS = os.getpid()


def _in_notebook() -> bool:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return hasattr(shell, "kernel") and os.getpid() == _PROCESS


def _at_terminal() -> bool:
    return all(stream and not stream.closed and stream.isatty() for stream in (sys.stdin, sys.stderr))


def is_attended() -> bool:
    """Whether a person could be asked to do a task."""
    return _in_notebook() or _at_terminal()


def invite(address: str) -> None:
    """Give a task's address, and open it in the browser if a person is there to see it."""
    print(f"The task is at {address}", file=sys.stderr, flush=True)
    if is_attended():
        import webbrowser

        webbrowser.open(address)
