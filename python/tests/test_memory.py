"""Sessions, and what crosses between them and Python, are freed."""

import gc
import subprocess
import sys
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from mindfield import Session

Hook = Callable[..., Any]
ATTACHMENTS: list[Callable[[Session, Hook], object]] = [
    lambda session, hook: session.monitor("output-key")(hook),
    lambda session, hook: session.command("answer")(hook),
    lambda session, hook: session.schedule(1, hook),
    lambda session, hook: session.set_parameters(sim_hook=hook),
    lambda session, hook: session.call("add-post-event-hook", hook),
]


class Subject:
    """An object that its own session calls back."""

    def __init__(self, attach: Callable[[Session, Hook], object]) -> None:
        self.session = Session("forgetting", output=False)
        self.calls = 0
        attach(self.session, self.called)

    def called(self, *_: Any) -> None:
        self.calls += 1


@pytest.mark.parametrize("attach", ATTACHMENTS)
def test_a_session_that_refers_to_its_owner_is_collected(attach: Callable[[Session, Hook], object]) -> None:
    subject = Subject(attach)
    vars(subject)["fork"] = subject.session.fork()
    subject.session.run(0.5, full_time=True)
    watched = [weakref.ref(subject), weakref.ref(subject.session)]
    del subject
    gc.collect()
    assert [it() for it in watched] == [None, None]


def test_dead_sessions_do_not_pile_up() -> None:
    # In a process of its own, where no other test's sessions have raised the limit.
    script = """
import weakref, mindfield
alive, most = weakref.WeakSet(), 0
for _ in range(100):
    session = mindfield.Session()
    session.command("reset-this")(session.reset)
    alive.add(session)
    most = max(most, len(alive))
print(most)"""
    assert int(subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent)) < 25


def test_a_fork_keeps_the_functions_that_it_inherited() -> None:
    subject = Subject(lambda session, hook: session.schedule(1, hook))
    fork, watched = subject.session.fork(), weakref.ref(subject)
    del subject
    gc.collect()
    fork.run(2)
    assert getattr(watched(), "calls", None) == 1


def test_functions_that_lisp_has_done_with_are_let_go() -> None:
    session, seen = Session("forgetting"), []
    session.command("lasting")(lambda _: 7)
    alive: weakref.WeakSet[Hook] = weakref.WeakSet()
    for number in range(2000):

        def event(_: Session, number: int = number) -> None:
            seen.append(number)

        alive.add(event)
        session.schedule(0.001, event)
        session.run(0.001)
        # Lisp collects when it has allocated enough.
        session.eval("(length (make-array 1000))")
    assert seen == list(range(2000))
    assert len(alive) < 1000
    assert session.call("lasting") == 7


def test_lisp_objects_that_python_has_done_with_are_let_go() -> None:
    session = Session()
    kept = session.eval("(let ((table (make-hash-table))) (setf (gethash 1 table) 2) table)")
    # Together these are twice what a session may hold.
    for _ in range(50):
        session.eval("(let ((big (make-array 1000000))) (lambda () big))")
    assert session.call("gethash", 1, kept) == 2
