"""`mindfield.Session`: values, inspection, forks, callbacks, threads and Ctrl-C."""

import io
import signal
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas
import pytest

import mindfield
from mindfield import Session, Text

COUNTER = """
(define-model counter
  (sgp :v nil)
  (chunk-type tally count)
  (p tick =goal> count =n !bind! =next ("next" =n) ==> =goal> count =next)
  (goal-focus (count 0)))"""
SPINNER = "(define-model spinner (sgp :v nil) (p spin ==>))"


def counter(step: Any = lambda _, count: count + 1) -> Session:
    session = Session()
    session.command("next")(step)
    session.eval(COUNTER)
    return session


def test_a_model_file_is_loaded_run_and_inspected(tmp_path: Path) -> None:
    file = tmp_path / "a model é.lisp"
    file.write_text("""(define-model m (sgp :esc t :lf 0.2) (chunk-type fact key word) (add-dm (one key 1 word "Hi"))
                       (p ask ?retrieval> state free buffer empty ==> +retrieval> key 1))""")
    output = io.StringIO()
    session = Session(file, set={":lf": 0.5}, output=output)
    assert session.buffer("retrieval") is None
    assert session.run(10) == session.time == 0.55
    assert session.buffer("retrieval") == session.memory()["one"] == {"key": 1, "word": "Hi"}
    assert (session.productions(), session.parameter("lf")) == (["ask"], 0.5)
    assert "PRODUCTION-FIRED ASK" in output.getvalue()
    session.reset()
    session.set_parameters(rt=1, trace_detail="low")
    assert (session.time, session.parameter(":rt")) == (0, 1)


def test_values_make_the_round_trip() -> None:
    session = Session()
    values = [None, True, 7, 0.05, "name", Text("Some Text"), [1, ["two"]]]
    assert session.call("identity", values) == values
    kinds = [session.call("stringp", value) for value in ("a", "'a'", Text("a"), session.eval('"a"'))]
    assert kinds == [None, True, True, True]
    assert session.eval("(list 1/4 (expt 10 30) #(1 2) '(1 . 2))") == [0.25, 10**30, [1, 2], [1, 2]]
    assert session.call("reduce", "+", pandas.Series([1, 2, 3]), initial_value=4) == 10
    table = session.eval("(make-hash-table)")
    assert session.fork().call("hash-table-count", table) == 0
    with pytest.raises(ValueError, match="another session"):
        Session().call("hash-table-count", table)


def test_bad_values_and_faults_are_explained() -> None:
    session, circle = counter(), [0]
    circle[0] = circle
    for value, kind in [(float("nan"), ValueError), (circle, ValueError), (object(), TypeError)]:
        with pytest.raises(kind):
            session.call("identity", value)
    with pytest.raises(mindfield.Error, match="did you mean `reset`"):
        session.eval("(resett)")
    with pytest.raises(mindfield.Error, match="cannot read"):
        Session("no-such-file.lisp")
    with pytest.warns(mindfield.ModelWarning, match="a number above 0") as caught, pytest.raises(mindfield.Error):
        session.set_parameters(ans=-1)
    assert caught[0].filename == __file__


def test_a_fork_has_the_same_future_unless_it_is_given_a_seed() -> None:
    session = Session("forgetting", seed=3)
    session.call("experiment", 1)
    results = [it.call("experiment", 2) for it in (session.fork(), session.fork(1), session.fork(2), session)]
    assert results[0] == results[3] != results[1] != results[2]


def test_a_callback_is_given_the_session_that_is_running_and_can_use_it() -> None:
    session = counter(lambda running, count: count + running.eval("*step*"))
    session.eval("(defvar *step* 1)")
    fork = session.fork()
    fork.eval("(setf *step* 10)")
    fork.run(0.5)
    session.run(0.25)
    assert (fork.buffer("goal"), session.buffer("goal")) == ({"count": 100}, {"count": 5})


def test_monitors_events_and_hooks_can_be_written_in_python() -> None:
    session, seen = counter(), []
    session.monitor("next")(lambda running, count: seen.append((running.time, count)))
    session.schedule(0.07, lambda running, count: running.call("mod-buffer-chunk", "goal", ["note", count]), 1)
    session.call("extend-possible-slots", "note")
    session.set_parameters(cycle_hook=lambda _, production: seen.append(production))
    session.run(0.09)
    assert seen == [(0, 0), "tick", (0.05, 1)]
    assert session.buffer("goal") == {"count": 1, "note": 1}


def test_an_exception_in_a_callback_reaches_the_caller_with_its_traceback() -> None:
    def faulty(_: Session, count: int) -> int:
        return count + 1 + 0 // (3 - count)

    session = counter(faulty)
    with pytest.raises(ZeroDivisionError) as caught:
        session.eval("(ignore-errors (run 1))")
    assert "faulty" in [frame.name for frame in traceback.extract_tb(caught.tb)]
    session.reset()
    assert session.run(0.05) == 0.05


def test_a_callback_can_neither_run_nor_fork() -> None:
    with pytest.raises(mindfield.Error, match="inside another run"):
        counter(lambda session, _: session.run(1)).run(1)
    with pytest.raises(RuntimeError, match="forked during a run"):
        counter(lambda session, _: session.fork()).run(1)


def test_other_threads_go_on_during_a_run_and_ctrl_c_stops_it() -> None:
    session = Session()
    session.eval(SPINNER)

    def interrupt() -> None:
        # This gets as far as the signal only if the run has let go of the GIL.
        while True:
            time.sleep(0.01)
            try:
                session.eval("1")
            except RuntimeError:
                signal.raise_signal(signal.SIGINT)
                return

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        session.run(1e9)
    assert session.run(1) == 1


def test_forks_run_side_by_side() -> None:
    session = counter()
    forks = [session.fork() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Session.run, forks, [1, 2, 3, 4]))
    assert [fork.buffer("goal") for fork in forks] == [{"count": 20 * n} for n in (1, 2, 3, 4)]


def test_what_a_model_did_goes_into_pandas() -> None:
    session = Session("forgetting", seed=1, record=True)
    session.call("trial", 2)
    fork = session.fork()
    fork.call("trial", 4)
    assert list(pandas.DataFrame(session.firings).production) == ["ask-memory", "answer"]
    assert list(fork.retrievals.to_pandas().requested) == [2.05, 4.05]
    assert fork.retrievals.to_pandas().activation.dtype == float
    assert list(session.responses.to_pandas().columns[:4]) == ["run", "model", "time", "kind"]


def test_text_that_spells_a_number_is_that_number() -> None:
    session = counter(lambda _, count: str(count + 1))
    session.run(0.1)
    assert session.buffer("goal") == {"count": 2}
    assert session.call("list", "-1.5", Text("7"), "'7'", "7up") == [-1.5, "7", "7", "7up"]
    with pytest.warns(mindfield.ModelWarning, match='"1,000" is read as the number 1,'):
        session.call("identity", "1,000")


@pytest.mark.parametrize(("step", "count"), [(1 / 60, 600), (0.0004, 25_000), (0.0015, 2000), (10_000.001, 2)])
def test_small_steps_add_up(step: float, count: int) -> None:
    session = Session("forgetting")
    elapsed = sum(session.run(step, full_time=True) for _ in range(count))
    assert session.time == round(elapsed, 3) == round(step * count, 3)


def test_two_objects_monitor_with_the_same_method() -> None:
    class Log(list[int]):
        def note(self, _: Session, count: int) -> None:
            self.append(count)

    session, logs = counter(), [Log(), Log()]
    for log in [*logs, *logs]:
        session.monitor("next")(log.note)
    session.run(0.01)
    assert logs == [[0], [0]]


def test_a_file_that_a_task_leaves_open_is_finished_with_its_session(tmp_path: Path) -> None:
    file = tmp_path / "results.txt"
    file.write_text("old")
    session = Session()
    session.eval(
        "(defvar *out*) (defun start (path) (setf *out* (open path :direction :output :if-exists :supersede)))"
    )
    session.call("start", Text(file))
    session.fork()
    session.eval('(princ "new" *out*)')
    del session
    assert [it.read_text() for it in tmp_path.iterdir()] == ["new"]
