"""The tutorial's Python tasks here, against its Lisp ones in ACT-R: `python python/benches/tutorial.py 'COMMAND'`.

`COMMAND` loads the file named after it in ACT-R and exits. It needs `ACTR_HOME`. Times are the least CPU time of three
whole processes.
"""

import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TASKS = {
    "paired": ("experiment(100)", "(paired-experiment 100)"),
    "siegler": ("experiment(300)", "(siegler-experiment 300)"),
    "bst": ("experiment(30)", "(bst-experiment 30)"),
    "zbrodoff": ("compare(10)", "(zbrodoff-compare 10)"),
}


def seconds(*command: str | Path) -> float:
    def once() -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)

    return min(once() for _ in range(3))


def main(actr: str) -> None:
    """Print each task's times, and the geometric mean of their ratios."""
    scripts, ratios = Path(os.environ["ACTR_HOME"]).resolve() / "tutorial" / "python", []
    for name, (python, lisp) in TASKS.items():
        with tempfile.NamedTemporaryFile("w", suffix=".lisp") as file:
            print(f'(actr-load "ACT-R:tutorial;lisp;{name}.lisp") {lisp}', file=file, flush=True)
            theirs = seconds(*shlex.split(actr), file.name)
        ours = seconds(sys.executable, "-m", "mindfield", "-c", python, scripts / f"{name}.py")
        ratios.append(theirs / ours)
        print(f"{name:10}{ours:8.3f} s{theirs:8.3f} s{ratios[-1]:6.1f} times")
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
