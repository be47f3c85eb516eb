"""The `mindfield` command, as the wheel installs it."""

import signal
import sys

from . import _native


def main() -> int:
    """Hand the process over to the command line, and give its exit status."""
    # Python's own handler would only note Ctrl-C, for an interpreter that does not run again until the end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv[1:])
