"""A project's own copy of `actr.py`, and scripts that reach past its functions."""

import subprocess
import sys
from pathlib import Path

import pytest

COPY = """
import socket

current_connection = None

class actr:
    def evaluate_twice(self, *params):
        return [self.evaluate_single(*params) for _ in range(2)]

def connection():
    raise OSError("no socket is to be opened")

current_connection = connection()

def queue_length():
    return current_connection.evaluate_single("mp-queue-count")

def mp_time(scale=1):
    return scale * current_connection.evaluate_single("mp-time")
"""
MODEL = """
(clear-all)
(define-model m
  (sgp :v nil :style-warnings nil)
  (chunk-type job step)
  (p begin ?goal> buffer empty ==> +goal> step 1))"""


def printed(folder: Path, script: str) -> str:
    (folder / "model.lisp").write_text(MODEL)
    # From the folder above, `-m` would find the sources in place of the installed package.
    command = [sys.executable, "-m", "mindfield", str(folder / "task.py")]
    load = f"actr.load_act_r_model({str(folder / 'model.lisp')!r})"
    (folder / "task.py").write_text(script.replace("LOAD", load))
    return subprocess.check_output(command, text=True, cwd=Path(__file__).parent)


@pytest.mark.parametrize(("file", "line"), [("actr.py", "import actr"), ("lib/actr.py", "from lib import actr")])
def test_what_a_copy_adds_or_changes_works(tmp_path: Path, file: str, line: str) -> None:
    (tmp_path / "lib").mkdir()
    (tmp_path / file).write_text(COPY)
    script = f"""{line}
LOAD
assert actr.queue_length() > 0
actr.run(1)
print(actr.mp_time(1000), actr.current_connection.evaluate_twice("mp-time-ms"))"""
    assert printed(tmp_path, script) == "50.0 [50, 50]\n"


def test_each_port_of_the_class_is_an_act_r_of_its_own(tmp_path: Path) -> None:
    script = """import actr
first, second = actr.actr("127.0.0.1", 2650), actr.actr("127.0.0.1", 2651)
LOAD
print(first.interface.send("evaluate", "current-model", False), second.evaluate("mp-models"))
first.interface.add_command("twice", lambda n: 2 * n)
print(first.interface.send("add", "double", "twice"), first.interface.send("evaluate", "double", "m", 4))
print(second.interface.send("check", "double"))"""
    assert printed(tmp_path, script) == "[True, 'M'] [None]\n[True, 'double'] [True, 8]\n[True, None]\n"


def test_a_built_in_module_is_replaced(tmp_path: Path) -> None:
    script = """import actr
assert actr.undefine_module("goal") and actr.remove_command("goal-focus")
def request(instance, buffer, spec):
    print(instance, buffer, actr.chunk_spec_to_chunk_def(spec))
    actr.schedule_set_buffer_chunk("goal", spec, 0.2, module="goal")
    actr.pdisable("begin")
for name, function in [("make", lambda model: "mine"), ("ask", request), ("query", lambda *_: True)]:
    actr.add_command(name, function)
actr.define_module("goal", [["goal", [":ga", 0]]], None, [["creation", "make"], ["request", "ask"], ["query", "query"]])
LOAD
print(actr.run(1)[0], actr.buffer_slot_value("goal", "step"))"""
    assert printed(tmp_path, script) == "mine GOAL ['STEP', 1]\n0.25 1\n"
