"""A session's replay, and a task that is done through its page."""

import html
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from websockets.sync.client import connect

import mindfield

SCRIPT = """
import actr

response = False

def respond(model, key):
    global response
    response = (model, key, actr.get_time(False) - start)

actr.session.record()
window = actr.open_exp_window("Letter")
actr.add_text_to_exp_window(window, "K", x=125, y=150)
actr.add_command("respond", respond)
actr.monitor_command("output-key", "respond")
start = actr.get_time(False)
actr.visible_virtuals_available()
while not response:
    actr.process_events()
print(*response[:2], round(response[2], -4), *actr.session.responses[0].values())
"""


def runs_of(page: str) -> Any:
    return json.loads(page.split('type="application/json">')[1].split("<")[0])["runs"]


def test_a_notebook_shows_what_was_recorded_and_a_fork_has_its_own_replay() -> None:
    session = mindfield.Session("counting", record=True, output=False)
    session.reset()
    session.run(0.1)
    fork = session.fork()
    fork.run(10)
    for each in (session, fork):
        fired = [name for run in runs_of(each.replay()) for _, name in run["mind"]["firings"]]
        assert fired == [row["production"] for row in each.firings]
    assert len(fork.firings) > len(session.firings) > 0
    assert html.escape(fork.replay()) in str(fork._repr_html_())


def test_without_a_record_a_notebook_shows_the_present() -> None:
    session = mindfield.Session("counting", output=False)
    assert "record=True" in str(session._repr_html_())
    with pytest.raises(mindfield.Error, match="record=True"):
        session.replay()
    assert mindfield.Session()._repr_html_() is None


def start(folder: Path, person: str) -> "subprocess.Popen[str]":
    (folder / "task.py").write_text(SCRIPT)
    words, pipe = [sys.executable, "-m", "mindfield", folder / "task.py"], subprocess.PIPE
    settings = {**os.environ, "MINDFIELD_PERSON": person}
    return subprocess.Popen(
        words, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True, env=settings, cwd=folder
    )


def test_a_key_from_the_page_reaches_a_scripts_monitor_and_the_table(tmp_path: Path) -> None:
    with start(tmp_path, "1") as task:
        try:
            assert task.stderr
            with connect(task.stderr.readline().split()[-1].replace("http", "ws"), proxy=None) as tab:
                shown = json.loads(tab.recv(60))
                assert shown["windows"][0]["items"][0]["text"] == "K"
                tab.send(json.dumps({"screen": shown["screen"], "after": 70_000, "key": "k"}))
                printed = task.communicate(timeout=60)[0].split()
        finally:
            task.kill()
    assert printed[:5] + printed[6:] == ["None", "k", "70000", "1", "None", "key", "k", "None", "None"]


def test_a_script_that_waits_for_nobody_is_stopped(tmp_path: Path) -> None:
    task = start(tmp_path, "")
    printed, said = task.communicate(timeout=100)
    assert "no person is there" in printed
    assert task.returncode == 1 and "waits for a person" in said
