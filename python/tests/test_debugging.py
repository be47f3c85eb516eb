import subprocess
import sys

import pytest

import mindfield

MODEL = """
(define-model m (sgp :v nil :esc t :egs 1) (chunk-type g step)
  (define-chunks ask done) (goal-focus (step ask))
  (p ask =goal> step ask ==> !bind! =n ("draw") =goal> step =n)
  (p answer =goal> > step 0 ==> =goal> step done))
"""


def task():
    session, drawn = mindfield.Session(seed=1), []

    @session.command("draw")
    def draw(session):
        drawn.append(session.time)
        return len(drawn)

    session.eval(MODEL)
    return session, drawn


def trials(session):
    for _ in range(3):
        session.run(1, full_time=True)
        session.call("mod-focus", "step", "ask")
    return session.time, session.parameter(":seed")


def test_going_back_through_a_script_s_runs_calls_no_python_twice_and_changes_nothing(capsys):
    (plain, expected), (session, drawn) = task(), task()
    commands = ["break answer", "continue", "run", "run", "buffers goal", "back 4", "buffers goal", "(sgp :egs 2)"]
    session.debug(*commands, "goto 1.5", "unbreak", "step 2", "continue")
    assert (trials(session), drawn) == (trials(plain), expected)
    said, errors = capsys.readouterr()
    stops = [line for line in said.splitlines() if line.startswith(("At ", "goal "))]
    assert [line.split(",")[0].split(";")[0].strip() for line in stops] == [
        "At 0.000", "At 0.050", "At 1.050", "At 2.050", "goal  step 3", "At 0.050", "goal  step 1",
        "At 1.500", "At 2.100",
    ]  # fmt: skip
    assert "the past cannot be changed" in errors


def test_a_change_at_a_breakpoint_reaches_the_script_even_after_looking_back():
    session, drawn = task()
    session.debug("break 0.5", "continue", "(mod-focus step ask)", "back 2")
    session.run(1, full_time=True)
    assert (drawn, session.time) == ([0.05, 0.55], 1.0)


def test_the_prompt_runs_a_session_itself_and_leaves_it_there(capsys):
    session, _ = task()
    session.debug("step 2", "(reset)", "save run.json")
    assert (session.time, session.buffer("goal")) == (0.1, {"step": "done"})
    assert capsys.readouterr().err.count("while a script has the session") == 2


def test_an_exception_in_a_command_still_reaches_the_script():
    session, _ = task()
    session.command("draw")(lambda session: 1 / 0)
    session.debug("continue")
    with pytest.raises(ZeroDivisionError):
        session.run(1)


def test_a_model_s_file_is_written_once_and_whole(tmp_path):
    def written(name, *commands):
        session, _ = task()
        session.set_parameters(v=mindfield.Text(str(tmp_path / name)))
        if commands:
            session.debug(*commands)
        trials(session)
        session.eval("(clear-all)")
        del session
        return (tmp_path / name).read_text()

    plain = written("plain.txt")
    assert plain.count("PRODUCTION-FIRED") == 6
    assert written("debugged.txt", "break 1.07", "continue", "back 2", "run", "goto 0.07", "unbreak", "run") == plain


def test_why_and_check_answer_as_text_and_as_data():
    session, _ = task()
    session.run(1)
    assert session.why().data["activity"] == {"kind": "stopped"}
    assert "must be `ask`, and is `done`" in session.why("ask")
    assert "no retrieval request" in session.why_retrieved()
    assert not session.check()
    session.eval("(p press =goal> step done ==> +manual> cmd presskey key a)")
    assert "lint::refused_request" in [row["code"] for row in session.check()]
    assert "press-key" in repr(session.check())
    with pytest.raises(mindfield.Error, match="ask"):
        session.why("aks")


def test_a_file_is_checked_without_a_session(tmp_path):
    (tmp_path / "m.lisp").write_text("(define-model m\n (p a =gaol> ==>))")
    (finding,) = mindfield.check(tmp_path / "m.lisp")
    assert (finding["line"], finding["severity"], finding["help"]) == (2, "error", "did you mean `goal`?")


def test_a_table_in_a_notebook_is_short_and_its_text_stays_text():
    page = mindfield.Table(["<b>"], [["<i>"], [0.123456789], *[[None]] * 100])._repr_html_()
    assert "<b>" not in page and "&lt;i&gt;" in page and "0.123457" in page
    assert page.count("<tr>") < 30 and "102 rows" in page


def test_a_script_takes_a_seed_settings_and_the_debugger(tmp_path):
    (tmp_path / "m.lisp").write_text(MODEL)
    (tmp_path / "task.py").write_text(
        "import actr\nactr.add_command('draw', lambda: 1)\nactr.load_act_r_model('m.lisp')\nactr.run(1)\n"
        "print('got', actr.get_parameter_value(':egs'), actr.random(10**6))"
    )

    def run(*options, typed=""):
        command = [sys.executable, "-m", "mindfield", *options, "task.py"]
        return subprocess.run(command, cwd=tmp_path, input=typed, capture_output=True, text=True, check=False)

    first = run("--seed", "3", "--set", ":egs=0.5").stdout
    assert "got 0.5" in first and first != run("--seed", "4", "--set", ":egs=0.5").stdout
    debugged = run("--seed", "3", "--set", ":egs=0.5", "--debug", typed="break answer\nrun\nwhy\nrun\nback\n").stdout
    assert first in debugged and "answer has been selected" in debugged
    assert debugged.index("The script has ended") < debugged.rindex("after firing 1 (ask)")
    for wrong, cause in ((":eggs=1", ":egs"), ("*never*=1", "never")):
        refused = run("--set", wrong)
        assert refused.returncode == 1 and cause in refused.stderr.lower() and "Traceback" not in refused.stderr
