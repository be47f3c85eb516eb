"""Sweeps, comparisons and fits, here and on executors."""

import os
import shutil
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas
import pytest
from distributed import Client, LocalCluster

import mindfield

GRID: dict[str, Any] = {"eval": "(trial)", "vary": {":ans": [0.1, 0.5], "*n*": "1:3:1"}, "runs": 6}


@pytest.fixture
def model(tmp_path: Path) -> Path:
    """A task in a folder of its own, which loads a model, and loads one more file in each run."""
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "mind.lisp").write_text("(define-model m (sgp :esc t))")
    (folder / "late.lisp").write_text("(defvar *noise* (act-r-noise (get-parameter-value :ans)))")
    (folder / "task.lisp").write_text(
        '(load "mind.lisp") (defvar *n* 0) (defvar *noise*)'
        '(defun trial () (load "late.lisp") (list :x (* *n* *noise*)))'
    )
    return folder / "task.lisp"


class Watched(Executor):
    """An executor that does something ahead of the first job, and keeps every future."""

    def __init__(self, inner: Executor, first: Callable[[], object]) -> None:
        self.inner, self.first = inner, first
        self.futures: list[Future[Any]] = []

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        if not self.futures:
            self.first()
        self.futures.append(self.inner.submit(function, *arguments, **keywords))
        return self.futures[-1]

    def did_every_run(self) -> bool:
        """Whether no run was handed back to be done at home."""
        return bool(self.futures) and all('"returned":[]' in future.result() for future in self.futures)


def test_a_sweep_gives_the_rows_of_its_file(model: Path, tmp_path: Path) -> None:
    rows = mindfield.sweep(model, **GRID, csv=tmp_path / "rows.csv", report=tmp_path / "page.html")
    columns = [":ans", "*n*", "run", "seed", "x"]
    pandas.testing.assert_frame_equal(pandas.DataFrame(rows)[columns], pandas.read_csv(tmp_path / "rows.csv")[columns])
    assert len(rows) == 36
    assert repr(rows).startswith("task: 36 runs")
    assert (tmp_path / "page.html").read_text() == rows.report


def test_jobs_carry_their_sources_to_other_processes(model: Path) -> None:
    expected = mindfield.sweep(model, **GRID, threads=1)
    with ProcessPoolExecutor(2) as pool:
        executor = Watched(pool, lambda: shutil.rmtree(model.parent))
        with pytest.warns(mindfield.ModelWarning, match="changed during the sweep"):
            assert mindfield.sweep(model, **GRID, executor=executor) == expected
    assert executor.did_every_run()


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_rows(model: Path, tmp_path: Path) -> None:
    mindfield.sweep(model, **GRID, csv=tmp_path / "here.csv")
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=loopback
    )
    with cluster, Client(cluster) as client:
        victim, unfinished = min(client.run(os.getpid).values()), []

        def kill(_: object) -> None:
            unfinished.append(sum(not future.done() for future in executor.futures))
            os.kill(victim, signal.SIGKILL)

        class Killing(Watched):
            def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
                future = super().submit(function, *arguments, **keywords)
                if len(self.futures) == 4:
                    future.add_done_callback(kill)
                return future

        executor = Killing(client.get_executor(), lambda: shutil.rmtree(model.parent))
        with pytest.warns(mindfield.ModelWarning, match="changed during the sweep"):
            mindfield.sweep(model, **GRID, csv=tmp_path / "there.csv", executor=executor, job_size=1)
        assert unfinished[0] > 0
        assert executor.did_every_run()
        assert (tmp_path / "there.csv").read_text() == (tmp_path / "here.csv").read_text()
        assert (
            len(mindfield.compare("hallway", trials=2, conditions="empty", set={"end.time": 1}, executor=client)) == 2
        )


def test_a_comparison_is_the_same_on_an_executor() -> None:
    request: dict[str, Any] = {"trials": 3, "conditions": "empty", "set": {"end.time": 5}, "vary": {":egs": [0.1, 1]}}
    expected = mindfield.compare("hallway", **request)
    with ThreadPoolExecutor(2) as pool:
        comparison = mindfield.compare("hallway", **request, executor=pool, job_size=2)
    assert (comparison, comparison.summary) == (expected, expected.summary)
    assert list(comparison.to_pandas().trial) == [1, 2, 3] * 2


def test_ctrl_c_stops_a_sweep_and_resume_goes_on(tmp_path: Path) -> None:
    hold, csv = tmp_path / "hold", tmp_path / "rows.csv"
    hold.touch()
    form = f'(progn (loop while (and (= *n* 2) (probe-file "{hold}"))) *n*)'

    def interrupt() -> None:
        while not csv.exists():
            threading.Event().wait(0.01)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        mindfield.sweep("forgetting", form, vary={"*n*": [1, 2, 3]}, csv=csv, threads=1)
    assert list(pandas.read_csv(csv).value) == [1]
    hold.unlink()
    rows = mindfield.sweep("forgetting", form, vary={"*n*": [1, 2, 3]}, csv=csv, resume=True)
    assert [row["value"] for row in rows] == [1, 2, 3]


def test_a_sweeps_cells_keep_their_types_also_through_its_file(tmp_path: Path) -> None:
    form = '(list :id "007" :hit (= *n* 1) :count *n* :rt (and (= *n* 1) 0.1) :name \'Red)'
    for _ in ("at first", "from the file"):
        rows = mindfield.sweep("counting", form, vary={"*n*": [1, 2]}, csv=tmp_path / "rows.csv", resume=True)
        cells = [[row[name] for name in ("id", "hit", "count", "rt", "name")] for row in rows]
        assert repr(cells) == "[['007', True, 1, 0.1, 'red'], ['007', False, 2, None, 'red']]"


def test_failures_and_mistakes_are_reported() -> None:
    with pytest.warns(mindfield.ModelWarning, match="1 of 2 runs failed"):
        assert mindfield.sweep("forgetting", "(/ 1 *n*)", vary={"*n*": [0, 2]})[1]["value"] == 0.5
    with pytest.raises(mindfield.Error, match="did you mean `:ans`"):
        mindfield.sweep("forgetting", "1", vary={":anss": [1]})
    with pytest.raises(ValueError, match="`runs` must be"):
        mindfield.sweep("forgetting", "1", runs=0)


def test_a_fit_gives_its_values_and_its_predictions(tmp_path: Path) -> None:
    (tmp_path / "line.lisp").write_text("(defun line (slope) (list slope (* 2 slope)))")
    (tmp_path / "data.csv").write_text("x,y\n1,3\n2,6\n")
    fit = mindfield.fit(tmp_path / "line.lisp", "(line *a*)", data=tmp_path / "data.csv", vary={"*a*": (0, 9)}, runs=1)
    assert fit.parameters == {"*a*": pytest.approx(3, abs=0.1)}
    assert list(fit.to_pandas().model) == pytest.approx([3, 6], abs=0.2)


def test_a_comparison_warns_of_what_loading_its_rules_did(tmp_path: Path) -> None:
    (tmp_path / "a.lisp").write_text("(define-model m (sgp :anss 1))")
    (tmp_path / "s.toml").write_text(
        "version = 1\nmap.size = [9, 9]\nend.time = 1\nagents.a = { rules = 'a.lisp', at = [2, 3] }"
    )
    with pytest.warns(mindfield.ModelWarning, match="did you mean `:ans`"):
        mindfield.compare(tmp_path / "s.toml", trials=1)


def test_ctrl_c_stops_a_comparison_in_the_middle_of_a_trial(tmp_path: Path) -> None:
    (tmp_path / "a.lisp").write_text("(define-model m (p spin ==>))")
    (tmp_path / "s.toml").write_text(
        "version = 1\nmap.size = [9, 9]\nend.time = 1e7\nagents.a = { rules = 'a.lisp', at = [2, 3], count = 4 }"
    )
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        mindfield.compare(tmp_path / "s.toml", trials=1)


def test_texts_single_values_and_spelled_shards_mean_what_they_say() -> None:
    text = mindfield.Text('a,"b"\n\\c')
    rows = mindfield.sweep("counting", "*x*", set={"*x*": text}, vary={":lf": 0.5}, runs=20, shard="12/20")
    assert [(row[":lf"], row["run"], row["value"]) for row in rows] == [(0.5, 12, text)]
