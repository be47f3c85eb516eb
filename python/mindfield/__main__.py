"""`python -m mindfield SCRIPT.py`: run a script that was written for ACT-R's `actr.py`."""

import argparse
import code
import sys
from pathlib import Path
from types import ModuleType

from . import __version__, replace_actr


def main() -> None:
    """Run the script as Python would, and then any code given after it."""
    parser = argparse.ArgumentParser(
        prog="python -m mindfield",
        description="Run a Python script in which `import actr` gives mindfield.actr. Without one, open a prompt.",
        epilog="Example: python -m mindfield -c 'experiment()' fan.py",
    )
    parser.add_argument("--version", action="version", version=f"mindfield {__version__}")
    parser.add_argument("-c", metavar="CODE", action="append", default=[], help="code to run after the script")
    parser.add_argument("-i", action="store_true", help="open a prompt afterwards")
    parser.add_argument("script", nargs="?", type=Path, help="the script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="the script's own arguments")
    options = parser.parse_args()
    if options.script and not options.script.is_file():
        parser.exit(1, f"there is no file `{options.script}`\n")

    replace_actr()
    # Unlike `runpy`, this leaves the script's module in place, for the code and the prompt that come after it.
    module = sys.modules["__main__"] = ModuleType("__main__")
    names = vars(module)
    if options.script:
        sys.argv = [str(options.script), *options.arguments]
        sys.path.insert(0, str(options.script.resolve().parent))
        module.__file__ = str(options.script)
        exec(compile(options.script.read_bytes(), options.script, "exec"), names)
    for statement in options.c:
        exec(statement, names)
    if options.i or not (options.script or options.c):
        code.interact(f"mindfield {__version__}", local=names, exitmsg="")


if __name__ == "__main__":
    main()
