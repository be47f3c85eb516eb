"""The part of a session that explains, checks and debugs it."""

import json
import os
import sys
from collections import deque

from . import _native
from ._native import Core, is_unfinished
from .results import Explanation, Findings
from .values import File

GREETING = "`help` lists the commands, `continue` goes on with the script, and `quit` leaves the debugger."


def check(file: File) -> Findings:
    """What `mindfield check` finds in a model file, a rule file or a scenario, by its path or its bundled name."""
    return Findings(_native.check(os.fspath(file)))


class Debugged(Core):
    """A session under the debugger, whose commands come from Python's `input`."""

    _commands: "deque[str] | None" = None
    """What is to be typed, where nobody is asked."""

    def debug(self, *commands: str) -> None:
        """Open the debugger's prompt here, or give it these commands and then `quit`.

        After `continue` the script goes on, and its runs stop at the breakpoints. The commands that are left are then
        given there.
        """
        self._commands = deque(commands) if commands else None
        if not commands:
            print(GREETING)
        self._debug(True)

    def why(self, *productions: str) -> Explanation:
        """Why the model has stopped or what it waits for; or, of the productions named, why each does not match."""
        return self._explain("whynot" if productions else "why", productions)

    def why_retrieved(self, *chunks: str) -> Explanation:
        """The parts of each activation in the last retrieval or blend, and what became of the chunks named."""
        return self._explain("why-retrieved", chunks)

    def _explain(self, command: str, names: tuple[str, ...]) -> Explanation:
        text, reply = json.loads(self._ask(" ".join([command, *names])))
        return Explanation(text.rstrip(), reply["data"])

    def check(self) -> Findings:
        """What the lints of `mindfield check` find in the models as they now stand."""
        return Findings(self._check())

    def _next_command(self, prompt: str) -> str:
        if self._commands is not None:
            if not self._commands:
                return "quit"
            print(prompt + self._commands[0])
            return self._commands.popleft()
        while True:
            try:
                command = input(prompt)
                while is_unfinished(command):
                    command += "\n" + input()
            except KeyboardInterrupt:
                print()
            except EOFError:
                print()
                return "quit"
            else:
                return command

    def _show(self, output: str, errors: str) -> None:
        sys.stdout.write(output)
        if errors:
            sys.stdout.flush()
            sys.stderr.write(errors)
