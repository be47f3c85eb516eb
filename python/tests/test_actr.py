"""`mindfield.actr`: the conventions of ACT-R's remote interface."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

from mindfield import actr

MODEL = """
(clear-all)
(define-model reader
  (sgp :v nil :seed (1 0))
  (chunk-type note word size)
  (p find ?manual> state free =visual-location> ?visual> state free
   ==> +visual> cmd move-attention screen-pos =visual-location)
  (p type =visual> value =letter ==> +manual> cmd press-key key =letter))"""


@pytest.fixture(autouse=True)
def model(tmp_path: Path) -> Iterator[None]:
    (tmp_path / "reader.lisp").write_text(MODEL)
    assert actr.load_act_r_model(tmp_path / "reader.lisp")
    yield
    actr.call_command("clear-all")


def test_a_task_shows_a_letter_and_hears_the_key() -> None:
    pressed = []
    window = actr.open_exp_window("Task")
    actr.add_text_to_exp_window(window, "q", x=100, y=100, font_size=14)
    actr.install_device(window)
    assert actr.add_command("heard", lambda model, key: pressed.append((model, key, actr.get_time()))) == "heard"
    assert actr.monitor_command("output-key", "heard")
    seconds, _, broke = actr.run(10)
    assert pressed == [("READER", "q", 585)]
    assert (seconds, broke) == (actr.mp_time(), None)
    assert actr.remove_command_monitor("output-key", "heard")
    assert actr.remove_command("heard")


def test_strings_stand_for_names_unless_they_are_quoted() -> None:
    assert actr.define_chunks(["first", "word", "'Some Text'", "size", 0.1], ["second", "word", "first"]) == [
        "FIRST",
        "SECOND",
    ]
    slots = [("first", "word"), ("first", "size"), ("second", "word"), ("second", "size")]
    assert [actr.chunk_slot_value(*slot) for slot in slots] == ["'Some Text'", 0.1, "FIRST", None]
    spec = actr.define_chunk_spec("word", "'Text'")
    assert actr.chunk_spec_to_chunk_def(spec) == ["WORD", "'Text'"]


def test_events_pass_their_parameters_as_they_are() -> None:
    seen = []
    actr.add_command("note", lambda *given: seen.append(given))
    actr.schedule_event_relative(500, "note", params=["Mixed", 2], time_in_ms=True, details="a note")
    actr.call_command("schedule-event", 1, "note", {"params": [["x"]], "priority": ":max"})
    actr.run(2)
    assert seen == [("Mixed", 2), (["x"],)]
    actr.remove_command("note")


def test_a_failure_is_printed_but_a_scripts_own_exception_is_raised(capsys: pytest.CaptureFixture[str]) -> None:
    assert actr.load_act_r_model("no-such-file.lisp") is False
    assert actr.chunk_slot_value("nothing", "word") is None
    actr.hide_output()
    actr.print_warning("hidden")
    actr.unhide_output()
    actr.print_warning("100~ shown")
    printed = capsys.readouterr().out
    assert "cannot read" in printed
    assert "hidden" not in printed
    assert printed.endswith("#|Warning: 100~ shown |#\n")
    actr.add_command("faulty", lambda: {}["key"])
    actr.schedule_event_now("faulty")
    with pytest.raises(KeyError):
        actr.run(1)
    actr.remove_command("faulty")


def test_chance_comes_from_the_models_stream() -> None:
    expected = actr.session.eval("(list (permute-list '(a b c d)) (act-r-random 100))")
    actr.reset()
    assert [actr.permute_list(["a", "b", "c", "d"]), actr.random(100)] == expected


def test_parameters_and_modules_are_described() -> None:
    assert actr.set_parameter_value(":rt", -1.5) == actr.get_parameter_value(":rt") == -1.5
    assert ":RT" in actr.modules_parameters("declarative")
    assert "DECLARATIVE" in set(actr.modules_with_parameters()) & set(actr.sorted_module_names())
    assert actr.printed_parameter_details(":rt").startswith(":RT -1.5")
    assert sorted(actr.used_production_buffers()) == ["MANUAL", "VISUAL", "VISUAL-LOCATION"]


def test_a_module_is_written_in_python_and_serves_the_chosen_model() -> None:
    requests = []
    actr.call_command("clear-all")
    actr.add_command("echo-query", lambda _, buffer, slot, value: value == "FREE")
    actr.add_command("echo-request", lambda _, buffer, spec: requests.append((actr.current_model(), buffer)))
    assert actr.define_module("echo", [["echo"]], None, [["query", "echo-query"], ["request", "echo-request"]])
    actr.session.eval("""(define-model one (sgp :v nil)) (define-model two (sgp :v nil) (chunk-type say word)
                           (p speak =goal> word 1 ==> -goal> +echo> word 2))""")
    actr.set_current_model("two")
    actr.goal_focus(actr.define_chunks(["word", 1])[0])
    actr.set_current_model("one")
    actr.run(1)
    assert (requests, actr.current_model()) == ([("TWO", "ECHO")], "ONE")
    actr.call_command("clear-all")
    assert actr.undefine_module("echo")


def test_a_script_runs_unchanged_beside_another_actr_py(tmp_path: Path) -> None:
    (tmp_path / "actr.py").write_text("raise SystemExit('the wrong actr')")
    (tmp_path / "task.py").write_text(
        "import actr, sys\nactr.load_act_r_model('reader.lisp')\nprint(__name__, sys.argv[1:], actr.mp_models())"
    )
    command = [sys.executable, "-m", "mindfield", "-c", "print(actr.get_time())", "task.py", "--fast"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "__main__ ['--fast'] ['READER']\n0\n"


def test_a_modules_work_is_recorded_and_predicts_a_bold_response(tmp_path: Path) -> None:
    actr.record_history("buffer-trace", "production", "visual")
    actr.add_visicon_features(["screen-x", 10, "screen-y", 10])
    actr.run_full_time(6)
    actr.stop_recording_history("production", "visual")
    assert actr.history_data_available("buffer-trace")
    assert json.loads(actr.get_history_data("buffer-trace"))[0][0] == 0
    assert dict(json.loads(actr.process_history_data("module-demand-times")))["VISUAL"] == [[0.05, 0.135]]
    assert {row[0] for row in actr.predict_bold_response()} == {"PRODUCTION", "VISUAL"}
    assert actr.save_history_data("buffer-trace", str(tmp_path / "trace.json"))
    assert "PRODUCTION" in (tmp_path / "trace.json").read_text()
