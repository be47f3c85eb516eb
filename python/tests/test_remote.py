"""How `mindfield.actr` reads and gives values. The expected ones are those of ACT-R 7.27.7's commands."""

from collections.abc import Iterator
from typing import Any

import pytest

from mindfield import actr

MODEL = """
(clear-all)
(define-model m
  (sgp :esc t :v nil :cmdt nil :mas 2 :mp 1)
  (chunk-type job step word n)
  (define-chunks (one) (two) (loose n 4) (twin step two word "hi there" n 2.5))
  (add-dm (fact word "hi there" step two n 2.5) (other word one step two)))"""


@pytest.fixture(autouse=True)
def model() -> Iterator[None]:
    actr.session.eval(MODEL)
    yield
    actr.call_command("clear-all")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(text, 7) for text in ("7", " 7", "7\n", "7.", "+7", "007", "7 up")],
        ("-1.5", -1.5),
        (".5", 0.5),
        ("1e3", 1000.0),
        ("1/2", 0.5),
        ("'7'", "'7'"),
        ("nil", None),
        ("t", True),
        *[(text, text.upper()) for text in ("7up", "3-4", "1e99", "1_0", "inf", "1/0", "-")],
    ],
)
def test_text_is_a_number_if_lisp_would_read_one(text: str, expected: Any) -> None:
    actr.define_chunks(["defined", "n", text])
    actr.mod_chunk("loose", "n", text)
    actr.set_chunk_slot_value("twin", "n", text)
    for chunk in ("defined", "loose", "twin"):
        found = actr.chunk_slot_value(chunk, "n")
        assert (found, type(found)) == (expected, type(expected))


def test_numeric_text_is_found_by_a_search_and_sets_a_parameter() -> None:
    actr.add_dm(["seven", "n", "7"])
    assert actr.sdm("n", 7) == actr.sdm("n", "7") == ["SEVEN"]
    assert actr.set_parameter_value(":rt", "-1.5") == -1.5


def test_a_production_binds_numeric_text_from_a_command_as_a_number() -> None:
    actr.add_command("read-cell", lambda: "7")
    actr.session.eval('(p read =goal> n 4 !bind! =cell ("read-cell") ==> =goal> n =cell) (goal-focus loose)')
    actr.run(1)
    assert actr.buffer_slot_value("goal", "n") == 7
    actr.remove_command("read-cell")


def test_digits_stay_text_where_a_command_takes_only_text() -> None:
    window, seen = actr.open_exp_window("7"), []
    actr.install_device(window)
    actr.add_text_to_exp_window(window, "7")
    actr.new_word_sound("7")
    assert actr.call_command("start-hand-at-key", "right", "7")
    actr.add_command("note", seen.append)
    actr.schedule_event_now("note", params=["7"])
    actr.run(1)
    assert seen == ["7"]
    assert '"7"' in actr.printed_visicon()
    assert '"7"' in actr.printed_audicon()
    actr.remove_command("note")


@pytest.mark.parametrize(
    ("command", "arguments", "expected"),
    [
        ("add-dm-fct", [[["added", "n", "1"]]], ["ADDED"]),
        ("add-dm-chunks-fct", [["loose"]], ["LOOSE"]),
        ("merge-dm-fct", [[["added", "n", 1]]], ["ADDED"]),
        ("merge-dm-chunks-fct", [["twin"]], ["TWIN"]),
        ("add-sji-fct", [[["one", "fact", "0.5"]]], [0.5]),
        ("set-similarities-fct", [[["one", "two", -0.5]]], [-0.5]),
        ("set-base-levels-fct", [[["fact", 1.5]]], [1.5]),
        ("get-base-level-fct", [["fact"]], [0]),
        ("simulate-retrieval-request-fct", [["n", "2.5"]], ["FACT"]),
        ("simulate-retrieval-request-plus-seed-fct", [["n", 2.5]], ["FACT"]),
        ("chunk-slot-value-fct", ["fact", "word"], "'hi there'"),
        ("chunk-type", [["pair", "left", ["right", "2"]]], "PAIR"),
        ("copy-chunk-to-chunk-fct", ["fact", "loose"], "LOOSE"),
        ("define-chunk-spec-fct", [["unheard-of", 1], False], None),
        ("set-hand-location-fct", ["left", [3, 4], ["motor", "keyboard"]], True),
    ],
)
def test_a_command_that_takes_lists_reads_the_names_in_them(command: str, arguments: list[Any], expected: Any) -> None:
    actr.install_device(["motor", "keyboard"])
    assert actr.call_command(command, *arguments) == expected


def test_specs_are_made_and_matched() -> None:
    assert sorted(actr.call_command("chunk-type-possible-slot-names-fct", "job")) == ["N", "STEP", "WORD"]
    spec = actr.call_command("define-chunk-spec-fct", ["isa", "job", "word", "'hi there'", "<", "n", "3"], False)
    assert sorted(actr.call_command("find-matching-chunks", spec)) == ["FACT", "TWIN"]
    assert actr.call_command("find-matching-chunks", spec, ["fact", "other"]) == ["FACT"]
    assert not actr.call_command("printed-chunk-spec", spec).startswith("'")
    changes = actr.chunk_spec_to_chunk_def(actr.call_command("chunk-difference-to-chunk-spec", "other", "fact"))
    assert dict(zip(changes[::2], changes[1::2], strict=True)) == {"WORD": "ONE", "STEP": "TWO", "N": None}


def test_a_spec_that_a_script_is_given_keeps_its_strings() -> None:
    actr.add_command("describe", lambda spec: actr.chunk_spec_to_chunk_def(spec) == ["WORD", "'7'"])
    assert actr.session.eval('(call-act-r-command "describe" (define-chunk-spec word "7"))')
    actr.remove_command("describe")


def test_system_parameters_are_read_and_set() -> None:
    version = actr.call_command("act-r-version")
    assert actr.call_command("written-for-act-r-version", version)
    assert actr.get_system_parameter_value(":act-r-version") == f"'{version}'"
    assert actr.get_system_parameter_value(":nothing") == ":BAD-PARAMETER-NAME"
    assert actr.set_system_parameter_value(":mcts", "30") == actr.get_system_parameter_value(":mcts") == 30
    assert actr.set_system_parameter_value(":starting-parameters", [":rt", "-2"]) == [":RT", -2]
    actr.reset()
    assert actr.get_parameter_value(":rt") == -2
    actr.set_system_parameter_value(":starting-parameters", None)


def test_text_is_printed_as_it_stands(capsys: pytest.CaptureFixture[str]) -> None:
    actr.call_command("act-r-output", "about ~50%")
    assert capsys.readouterr().out == "about ~50%\n"
